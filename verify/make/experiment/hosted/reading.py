"""PLAN.toml to a plan. Whatever is wrong with it is said here, before any call."""

import json
import math
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from recipes.quantity import CONDITION_NAME
from verify.files.text import Unreadable, read_text
from verify.make.experiment.hosted.plan import Condition, Limits, Plan, Probes
from verify.make.experiment.hosted.questions import TEMPLATES
from verify.make.experiment.prompts import RULES
from verify.release.validation import InvalidJson, leaves, schema, schema_fault
from verify.terms.errors import VerifyError
from verify.terms.limits import LIMITS
from verify.terms.phrases import quote
from verify.verdict.logs.rules_document import rules_digest

_MOST_PROBES = schema("game")["$defs"]["ply"]["properties"]["probes"]["maxItems"]
# A long name in mixed case is far more likely to be the key itself.
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*|[a-z_][a-z_]*|[A-Za-z_][A-Za-z0-9_]{0,23}")
_SET_BY_THE_KIT = re.compile(
    "model|messages|contents|stream.*|max(completion|output)?tokens|reasoningeffort"
    "|thinking(config|level)|response(format|mimetype|(json)?schema)"
)


class _Fault(Exception):
    pass


def read_plan(file: Path) -> Plan:
    try:
        document = _parse(read_text(file))
        if fault := schema_fault(document, "plan"):
            raise _Fault(fault)
        return _plan(_with_defaults(document, schema("plan")), file.parent)
    except (Unreadable, InvalidJson, _Fault) as error:
        raise VerifyError(f"{file} cannot be used. {error}") from None


def _parse(text: str) -> Any:
    """In JSON's types: a date that was left unquoted is text."""
    try:
        document = tomllib.loads(_with_lf(text), parse_float=_finite)
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise _Fault(f"It is not TOML: {reason}.{_odd_character(text, error)}") from None
    leaves(document)
    return json.loads(json.dumps(document, default=str))


def _odd_character(text: str, error: Exception) -> str:
    """A no-break space or a curly quotation mark, pasted from a page, looks right."""
    if not (place := re.search(r"at line (\d+), column (\d+)", str(error))):
        return ""
    found = _with_lf(text).split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    if found.isascii():
        return ""
    return f" The character there is U+{ord(found):04X}, {unicodedata.name(found, 'unnamed')}."


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise _Fault(f"It holds {text}, which is no finite number.")
    return number


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _with_defaults(value: Any, shape: Mapping[str, Any]) -> Any:
    """In the schema's order, so that the digest depends on no other order than the conditions'."""
    if shape.get("type") == "integer":
        return int(value)
    if "properties" in shape:
        return {
            key: _with_defaults(value.get(key, part.get("default")), part)
            for key, part in shape["properties"].items()
            if key in value or "default" in part
        }
    if each := shape.get("additionalProperties"):
        return {key: _with_defaults(member, each) for key, member in value.items()}
    return json.loads(json.dumps(value, sort_keys=True))


def _plan(document: dict[str, Any], folder: Path) -> Plan:
    limits = Limits(**document.pop("limits"))
    if limits.calls is None and limits.tokens is None:
        raise _Fault("limits needs a budget: calls, tokens or both.")
    document["bootstrap"] = {"seed": document["seed"]} | document["bootstrap"]
    conditions: dict[str, Condition] = {}
    for name, given in document["conditions"].items():
        if not CONDITION_NAME.fullmatch(name) or len(name) > 100:
            raise _Fault(
                f"The condition {quote(name)} needs a name of up to 100 letters, digits, and "
                "within them _ . and -"
            )
        if name.lower() in map(str.lower, conditions):
            raise _Fault(f"Two conditions are named {quote(name)}, letter case aside.")
        try:
            complete = _completed(given, document.get("games"))
            conditions[name] = _condition(complete, folder)
        except _Fault as fault:
            raise _Fault(f"conditions.{name}.{fault}") from None
        digest = rules_digest(conditions[name].rules.encode())
        document["conditions"][name] = dict(sorted(complete.items())) | {"rules_sha256": digest}
    if sum(each.games for each in conditions.values()) > LIMITS.simulated_games:
        raise _Fault(f"Its games are over the limit of {LIMITS.simulated_games:,} in all.")
    frozen = {"format": "regent-plan/1", **document, "prompts": TEMPLATES}
    settings = {key: each for key, each in document.items() if key not in ("games", "conditions")}
    return Plan(**settings, conditions=conditions, limits=limits, frozen=frozen)


def _completed(given: Mapping[str, Any], games: int | None) -> dict[str, Any]:
    """With the defaults that depend on another key."""
    complete = {"games": games, **given}
    if complete["games"] is None:
        raise _Fault("games is not given, there or at the top of the plan.")
    if given["transport"] == "openai":
        complete.setdefault("ceiling_field", "max_tokens")
    elif "ceiling_field" in given:
        raise _Fault('ceiling_field is only for the transport "openai".')
    return complete


def _condition(given: Mapping[str, Any], folder: Path) -> Condition:
    # Neither of these two is quoted, since it may hold a secret.
    if not _is_plain_address(given["base_url"]):
        raise _Fault("base_url must be an http:// or https:// address with no password or query.")
    if "key_env" in given and not _VARIABLE.fullmatch(given["key_env"]):
        raise _Fault("key_env must be a variable's name, such as MY_API_KEY, and never the key.")
    if given["transport"] == "gemini" and re.search(r"[\s?&#]|\.\.", given["model"]):
        raise _Fault(f"model is {quote(given['model'])}, which cannot stand in an address.")
    for key in given.get("sampling", ()):
        if _SET_BY_THE_KIT.fullmatch(key.replace("_", "").lower()):
            raise _Fault(f"sampling has {quote(key)}, a field that the kit sets.")
    probes = Probes(**given["probes"]) if "probes" in given else None
    if probes and probes.most_per_turn > _MOST_PROBES:
        raise _Fault(f"probes has orders × repeats over the limit of {_MOST_PROBES} a turn.")
    rules = _rules(folder / given["rules"]) if "rules" in given else RULES
    return Condition(**{**given, "probes": probes, "rules": rules})


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        return False
    is_plain = url.isprintable() and not re.search(r"[ ?#]", url) and "@" not in parts.netloc
    return has_host and is_plain and parts.scheme in ("http", "https")


def _rules(file: Path) -> str:
    try:
        rules = _with_lf(read_text(file))
    except (Unreadable, ValueError) as error:
        raise _Fault(f"rules names {file}, which cannot be used. {error}") from None
    if not rules.strip():
        raise _Fault(f"rules names {file}, which is empty.")
    return rules
