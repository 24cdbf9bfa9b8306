"""A plan's frozen form, plan.json: how it is made from a plan file, and read from a release.

In a release it is untrusted. It is checked against the schema and the limits here, so that
playing it takes time and memory in proportion to the calls that are logged.
"""

import json
from collections.abc import Mapping
from typing import Any

from verify.play.plan import Plan, PlannedCondition, Probes, RunLimits
from verify.play.questions import TEMPLATES
from verify.release.design import TIER1, rules_digest
from verify.release.validation import InvalidJson, leaves, schema, validate

PLAN_FORMAT = "regent-plan/1"
MOST_PROBES = schema("game")["$defs"]["ply"]["properties"]["probes"]["maxItems"]  # in one turn

_LONGEST_TEMPLATE = 10_000
_MOST_BRACES = 20  # in one template
# A plan that leaves these off has the same digest in every version of the kit.
_FROZEN_ONLY_WHEN_ON = {
    "belief_squares": "any",
    "call_seeds": False,
    "provenance": {},
    "opponent": TIER1,
}


def freeze(document: Mapping[str, Any], rules: Mapping[str, str]) -> Plan:
    """Make a plan of a valid plan file, given each condition's rules document."""
    settings = _with_defaults(document, schema("plan"))
    limits = RunLimits(**settings.pop("limits"))
    settings["bootstrap"] = {"seed": settings["seed"]} | settings["bootstrap"]
    inherited = {"games": settings.get("games"), "opponent": settings.pop("opponent", TIER1)}
    conditions = {}
    for name, given in settings["conditions"].items():
        served_as = given.pop("served_as", None)
        frozen = _completed(inherited | given)
        frozen["rules_sha256"] = rules_digest(rules[name].encode())
        settings["conditions"][name] = frozen
        conditions[name] = _condition(frozen)._replace(rules=rules[name], served_as=served_as)
    return _plan({"format": PLAN_FORMAT, **settings, "prompts": TEMPLATES}, conditions, limits)


def read_frozen(frozen: Any) -> Plan:
    """Make a plan of a release's plan.json, or raise `InvalidJson`.

    That file has only the digest of each rules document, so each condition's `rules` is empty.
    """
    leaves(frozen)
    if not isinstance(frozen, dict) or frozen.get("format") != PLAN_FORMAT:
        raise InvalidJson(f"Its format is not {PLAN_FORMAT}.")
    _require_templates(frozen.get("prompts"))
    settings = {key: value for key, value in frozen.items() if key not in ("format", "prompts")}
    given = settings.get("conditions")
    if not isinstance(given, dict) or not all(isinstance(one, dict) for one in given.values()):
        raise InvalidJson("Its conditions are not objects.")
    digests = {name: condition.pop("rules_sha256", None) for name, condition in given.items()}
    validate(settings | {"limits": {}}, "plan")
    settings = _with_defaults(settings, schema("plan"))
    conditions = {}
    for name, condition in settings["conditions"].items():
        if "games" not in condition or not isinstance(digests[name], str):
            raise InvalidJson("A condition lacks its games or its rules_sha256.")
        conditions[name] = _condition(condition | {"rules_sha256": digests[name]})
        probes = conditions[name].probes
        if probes and probes.most_per_turn > MOST_PROBES:
            raise InvalidJson(f"A condition is over the limit of {MOST_PROBES} probes a turn.")
    return _plan(settings | {"prompts": frozen["prompts"]}, conditions, RunLimits())


def _require_templates(templates: Any) -> None:
    for name in TEMPLATES:
        template = templates.get(name) if isinstance(templates, dict) else None
        if not isinstance(template, str):
            raise InvalidJson(f"It has no template prompts.{name}.")
        if len(template) > _LONGEST_TEMPLATE or template.count("{") > _MOST_BRACES:
            raise InvalidJson(
                f"prompts.{name} is over the limit of {_LONGEST_TEMPLATE:,} characters or "
                f"{_MOST_BRACES} opening braces."
            )
        if template.count("{rules}") > 1:
            raise InvalidJson(f"prompts.{name} holds the rules more than once.")


def _plan(
    frozen: Mapping[str, Any], conditions: Mapping[str, PlannedCondition], limits: RunLimits
) -> Plan:
    keys = ("name", "serving_period", "seed", "colors", "max_plies", "order", "simulated")
    settings = {key: frozen[key] for key in (*keys, "bootstrap")}
    return Plan(**settings, conditions=conditions, limits=limits, frozen=frozen)


def _condition(frozen: Mapping[str, Any]) -> PlannedCondition:
    probes = Probes(**frozen["probes"]) if "probes" in frozen else None
    return PlannedCondition(**{**frozen, "probes": probes, "rules": ""})


def _completed(given: dict[str, Any]) -> dict[str, Any]:
    """Fill in the default that depends on the transport, drop what is off, and sort the keys."""
    if given["transport"] == "openai":
        given.setdefault("ceiling_field", "max_tokens")
    for key, off in _FROZEN_ONLY_WHEN_ON.items():
        if given.get(key) == off:
            del given[key]
    return dict(sorted(given.items()))


def _with_defaults(value: Any, shape: Mapping[str, Any]) -> Any:
    """Fill in defaults and put keys in the schema's order, so that the digest ignores theirs."""
    if shape.get("type") == "integer":
        return int(value)
    if "properties" in shape:
        return {
            key: _with_defaults(value.get(key, part.get("default")), part)
            for key, part in shape["properties"].items()
            if key in value or "default" in part
        }
    member_shape = shape.get("additionalProperties")
    if member_shape:
        return {key: _with_defaults(member, member_shape) for key, member in value.items()}
    return json.loads(json.dumps(value, sort_keys=True))
