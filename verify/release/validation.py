"""JSON against the schemas: a fast validator as the gate, a slow one to word a failure."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

import jsonschema_rs

from recipes.grammar.options import nearest
from recipes.observed.payload import EXACT_JSON
from verify.terms.data import SCHEMAS
from verify.terms.limits import LIMITS
from verify.terms.phrases import clip, quote

_TOO_DEEP = f"It is nested more deeply than the limit of {LIMITS.nesting} levels."


class InvalidJson(ValueError):
    pass


@cache
def schema(name: str) -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads((SCHEMAS / f"{name}.json").read_bytes())
    return loaded


@cache
def _gate(name: str) -> Any:
    return jsonschema_rs.validator_for(schema(name))


def decode_exactly(text: str) -> Any:
    try:
        return EXACT_JSON.decode(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        reason = error.msg.removesuffix(" at")
        raise InvalidJson(f"It is not JSON: {reason} at {line}column {error.colno}.") from None
    except ValueError as error:
        raise InvalidJson(f"The bare token {error}.") from None
    except RecursionError:
        raise InvalidJson(_TOO_DEEP) from None


def validate(document: Any, name: str) -> None:
    try:
        if _gate(name).is_valid(document):
            return
    except ValueError:
        pass  # The gate cannot take a lone surrogate or very deep nesting. The other decides.
    if fault := schema_fault(document, name):
        raise InvalidJson(fault)


def schema_fault(document: Any, name: str) -> str | None:
    import jsonschema

    try:
        error = next(jsonschema.Draft202012Validator(schema(name)).iter_errors(document), None)
    except RecursionError:
        return _TOO_DEEP
    if error is None:
        return None
    place = clip(error.json_path.removeprefix("$").removeprefix(".")) or "The top level"
    return f"{place} {_complaint(str(error.validator), error.validator_value, error)}"


def _complaint(keyword: str, wanted: Any, error: Any) -> str:
    found = error.instance
    match keyword:
        case "required":
            missing = next(key for key in wanted if key not in found)
            close = near_key(missing, tuple(found))
            return f'has no "{missing}"' + (f" (but has {quote(close)})." if close else ".")
        case "type":
            kinds = " or ".join([wanted] if isinstance(wanted, str) else wanted)
            return f"is {quote(found)}, but must be of type {kinds}."
        case "enum":
            return f"is {quote(found)}, but must be {' or '.join(map(quote, wanted))}."
        case "maxItems" | "maxLength":
            unit = "entries" if keyword == "maxItems" else "characters"
            return f"has {len(found):,} {unit}, over the limit of {wanted:,}."
        case "maximum":
            return f"is {quote(found)}, over the limit of {wanted:,}."
        case "additionalProperties":
            known = error.schema["properties"]
            unknown = next(key for key in found if key not in known)
            return f"has the unknown key {quote(unknown)}. {nearest(unknown, known)}"
    return f"is not valid: {clip(error.message)}."


def leaves(value: Any, depth: int = 0) -> Iterable[Any]:
    """Every scalar within a value, which must not be nested past the limit."""
    if depth > LIMITS.nesting:
        raise InvalidJson(_TOO_DEEP)
    if not isinstance(value, dict | list):
        return (value,)
    inside = value.values() if isinstance(value, dict) else value
    return [leaf for member in inside for leaf in leaves(member, depth + 1)]


@lru_cache(maxsize=4096)
def near_key(key: str, known: tuple[str, ...]) -> str | None:
    """The known key that `key` may be a slip for."""
    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(key.lower()[:100], by_lower, n=1, cutoff=0.75)
    return by_lower[close[0]] if close else None


def ignored_key_message(key: str, known: Iterable[str], within: str) -> str | None:
    close = near_key(key, tuple(known))
    return close and f'{quote(key)} in {within} was ignored. Did you mean "{close}"?'
