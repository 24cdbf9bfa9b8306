"""Small plans, made without a file or a server."""

from verify.play.frozen import freeze

RULES = "Rules,\nin two lines.\n"
CONDITION = {"model": "m", "transport": "openai", "base_url": "u", "max_output_tokens": 64}


def plan_of(conditions=None, **top):
    """`conditions` gives each condition's settings beyond the required ones."""
    given = {name: CONDITION | more for name, more in (conditions or {"A": {}}).items()}
    document = {"name": "n", "serving_period": "now", "seed": 3, "games": 2, "limits": {"calls": 9}}
    return freeze(document | {"conditions": given} | top, dict.fromkeys(given, RULES))
