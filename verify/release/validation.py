"""JSON, decoded within the limits and held to a schema by a fast validator."""

import json
import re
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

import jsonschema_rs

from recipes.observed.payload import EXACT_JSON
from recipes.observed.settings import is_same
from verify.terms.data import SCHEMAS
from verify.terms.limits import LIMITS
from verify.terms.phrases import quote

_TOO_DEEP = f"It is nested more deeply than the limit of {LIMITS.nesting} levels."
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{,]')


class InvalidJson(ValueError):
    pass


@cache
def schema(name: str) -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads((SCHEMAS / f"{name}.json").read_bytes())
    return loaded


@cache
def _gate(name: str, is_closed: bool) -> Any:
    return jsonschema_rs.validator_for(_closed(schema(name)) if is_closed else schema(name))


def _closed(shape: Any) -> Any:
    if not isinstance(shape, dict):
        return shape
    inner = {key: _closed(value) for key, value in shape.items()}
    return {"additionalProperties": False} | inner if "properties" in shape else inner


def passes(document: Any, name: str, is_closed: bool = False) -> bool:
    """A closed schema allows no unknown key. After a no, only `validate` is sure."""
    try:
        return bool(_gate(name, is_closed).is_valid(document))
    except ValueError:  # The gate cannot take a lone surrogate or very deep nesting.
        return False


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader would see the first value, and the kit would check the last."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if not is_same(found.setdefault(key, value), value):
            raise InvalidJson(f"The key {quote(key)} stands twice in one object, with two values.")
    return found


ONE_VALUE_A_KEY = json.JSONDecoder(
    parse_constant=EXACT_JSON.parse_constant,
    parse_int=EXACT_JSON.parse_int,
    object_pairs_hook=_unique_keys,
)


def decode_exactly(text: str, decoder: json.JSONDecoder = EXACT_JSON) -> Any:
    # Parsed, a token takes some 50 times its bytes, so they are counted first.
    most = LIMITS.json_tokens
    if len(text) > most and next(islice(_TOKEN.finditer(text), most, None), None):
        raise InvalidJson(f"It has more than the limit of {most:,} strings, lists and entries.")
    try:
        return decoder.decode(text)
    except InvalidJson:
        raise
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        reason = error.msg.removesuffix(" at")
        raise InvalidJson(f"It is not JSON: {reason} at {line}column {error.colno}.") from None
    except ValueError as error:
        raise InvalidJson(f"The bare token {error}.") from None
    except RecursionError:
        raise InvalidJson(_TOO_DEEP) from None


def validate(document: Any, name: str) -> None:
    if not passes(document, name) and (fault := schema_fault(document, name)):
        raise InvalidJson(fault)


def schema_fault(document: Any, name: str) -> str | None:
    from verify.release.schema_faults import first_fault  # It is slow to load.

    try:
        return first_fault(document, schema(name))
    except RecursionError:
        return _TOO_DEEP


def leaves(value: Any, depth: int = 0) -> Iterable[Any]:
    """Every scalar within a value, which must not be nested past the limit."""
    if depth > LIMITS.nesting:
        raise InvalidJson(_TOO_DEEP)
    if not isinstance(value, dict | list):
        return (value,)
    inside = value.values() if isinstance(value, dict) else value
    return [leaf for member in inside for leaf in leaves(member, depth + 1)]
