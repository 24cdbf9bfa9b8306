"""Reads PLAN.toml into a plan, and names whatever is wrong with it before any call is made."""

import io
import json
import math
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from recipes.quantity import CONDITION_NAME
from verify.experiment.gemini import THINKING_LEVELS
from verify.experiment.output import LONGEST_CONDITION_NAME
from verify.files import Unreadable, read_text
from verify.findings import VerifyError
from verify.limits import LIMITS
from verify.play.frozen import MOST_PROBES, freeze
from verify.play.plan import Plan, Probes
from verify.play.questions import RULES
from verify.release.validation import InvalidJson, all_faults, leaves, schema
from verify.text import quote

_MOST_FAULTS = 20
# A long name in mixed case is far more likely to be the key itself.
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*|[a-z_][a-z_]*|[A-Za-z_][A-Za-z0-9_]{0,23}")
_SET_BY_THE_KIT = re.compile(
    "model|messages|contents|stream.*|max(completion|output)?tokens|reasoningeffort"
    "|thinking(config|level)|response(format|mimetype|(json)?schema)"
)


class _PlanFault(Exception):
    """A plan or its rules document cannot be read."""


def read_plan(file: Path) -> Plan:
    """Read a plan, or raise an error that names every fault that can be seen in it."""
    try:
        document = _parse(_read_with_lf(file))
    except (Unreadable, InvalidJson, _PlanFault) as error:
        raise VerifyError(f"{file} cannot be used. {error}") from None
    faults = list(dict.fromkeys(_faults(document, file.parent)))
    if len(faults) > 1:
        numbered = [f"({number}) {fault}" for number, fault in enumerate(faults, start=1)]
        faults = [f"It has {len(faults)} mistakes.", *numbered[:_MOST_FAULTS]]
    if faults:
        raise VerifyError(f"{file} cannot be used. {' '.join(faults)}")
    rules = {
        name: _rules(file.parent / given["rules"]) if "rules" in given else RULES
        for name, given in document["conditions"].items()
    }
    return freeze(document, rules)


def _parse(text: str) -> Any:
    """Parse TOML into JSON's types, so that a date which was left unquoted is text."""
    try:
        document = tomllib.loads(text, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise _PlanFault(f"It is not TOML: {reason}.{_odd_character(text, error)}") from None
    leaves(document)
    return json.loads(json.dumps(document, default=str))


def _odd_character(text: str, error: Exception) -> str:
    """Name the character at a syntax error, since a pasted no-break space or quote looks right."""
    place = re.search(r"at line (\d+), column (\d+)", str(error))
    if not place:
        return ""
    line, column = int(place[1]), int(place[2])
    found = text.split("\n")[line - 1][column - 1 : column]
    if found.isascii():
        return ""
    return f" The character there is U+{ord(found):04X}, {unicodedata.name(found, 'unnamed')}."


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise _PlanFault(f"It holds {text}, which is no finite number.")
    return number


def _read_with_lf(file: Path) -> str:
    return io.StringIO(read_text(file), newline=None).read()


def _faults(document: dict[str, Any], folder: Path) -> Iterator[str]:
    """Yield the faults against the schema, then those of the values that the schema accepts."""
    against_schema = list(all_faults(document, schema("plan")))
    yield from (sentence for _, sentence in against_schema)
    faulty = {tuple(path[:3]) for path, _ in against_schema}

    limits = document.get("limits")
    if isinstance(limits, dict) and not limits.keys() & {"calls", "tokens"}:
        yield "limits needs a budget: calls, tokens or both."
    conditions = document.get("conditions")
    names: set[str] = set()
    games = 0
    for name, given in conditions.items() if isinstance(conditions, dict) else ():
        if not CONDITION_NAME.fullmatch(name) or len(name) > LONGEST_CONDITION_NAME:
            yield (
                f"The condition {quote(name)} needs a name of up to {LONGEST_CONDITION_NAME} "
                "letters and digits, with _ . or - between them."
            )
        if name.lower() in names:
            yield f"Two conditions are named {quote(name)}, letter case aside."
        names.add(name.lower())
        if not isinstance(given, dict):
            continue
        if "games" not in given and "games" not in document:
            yield f"conditions.{name}.games is not given, there or at the top of the plan."
        valid = {
            key: value for key, value in given.items() if ("conditions", name, key) not in faulty
        }
        games += valid.get("games", 0 if ("games",) in faulty else document.get("games", 0))
        yield from (f"conditions.{name}.{fault}" for fault in _condition_faults(valid, folder))
    if games > LIMITS.simulated_games:
        yield f"Its games are over the limit of {LIMITS.simulated_games:,} in all."


def _condition_faults(given: Mapping[str, Any], folder: Path) -> Iterator[str]:
    # Neither of the first two values is quoted, since it may hold a secret.
    if "base_url" in given and not _is_plain_address(given["base_url"]):
        yield "base_url must be an http:// or https:// address with no password or query."
    if "key_env" in given and not _VARIABLE.fullmatch(given["key_env"]):
        yield "key_env must be a variable's name, such as MY_API_KEY, and never the key."
    if given.get("transport") == "gemini":
        if "ceiling_field" in given:
            yield 'ceiling_field is only for the transport "openai".'
        if re.search(r"[\s?&#]|\.\.", given.get("model", "")):
            yield f"model is {quote(given['model'])}, which cannot stand in an address."
        if "thinking" in given and given["thinking"].lower() not in THINKING_LEVELS:
            levels = ", ".join(THINKING_LEVELS)
            yield f"thinking is {quote(given['thinking'])}, but Gemini's levels are {levels}."
    for key in given.get("sampling", ()):
        if _SET_BY_THE_KIT.fullmatch(key.replace("_", "").lower()):
            yield f"sampling has {quote(key)}, a field that the kit sets."
        if key == "seed" and given.get("call_seeds"):
            yield 'sampling has "seed", but call_seeds gives each call its own. Keep one of them.'
    if not given.get("constrained"):
        if given.get("belief_squares") == "live":
            yield "belief_squares needs constrained = true, since it is part of the schema."
        if "max_candidates" in given:
            yield "max_candidates needs constrained = true, since it is part of the schema."
    if "protocol" in given.get("probes", ()):
        probes = given["probes"]
        orders, repeats = probes.get("orders", 1), probes.get("repeats", 1)
        if Probes(probes["protocol"], orders, repeats, 1).most_per_turn > MOST_PROBES:
            yield f"probes has orders × repeats over the limit of {MOST_PROBES} a turn."
    if "rules" in given:
        try:
            _rules(folder / given["rules"])
        except _PlanFault as fault:
            yield str(fault)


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
        rules = _read_with_lf(file)
    except (Unreadable, ValueError) as error:
        raise _PlanFault(f"rules names {file}, which cannot be used. {error}") from None
    if not rules.strip():
        raise _PlanFault(f"rules names {file}, which is empty.")
    return rules
