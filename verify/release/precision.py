"""How the paper prints each kind of value."""

from recipes.grammar.fields import Value
from recipes.quantity import Quantity

_FORMS = {
    **dict.fromkeys(("delta", "lo", "hi"), "{:+.4f}"),
    **dict.fromkeys(("event_share", "attenuation", "relative"), "{:.1%}"),
    **dict.fromkeys(("ratio", "min_ratio", "max_ratio"), "{:.2f}×"),
    "mean_named": "{:.2f}",
    "median_named": "{:.1f}",
}


def as_printed(quantity: Quantity, value: Value) -> str:
    """At the paper's precision."""
    if value is None or isinstance(value, str):
        return value or "undefined"
    if quantity.kind == "count":
        return f"{value:,}"
    if quantity.field.endswith("_rate"):
        return f"{100 * value:+.1f}pp" if quantity.of.form == "vs" else f"{value:.1%}"
    return _FORMS.get(quantity.field, "{:.4f}").format(value)
