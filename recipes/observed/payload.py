"""The payload of a raw response: the last JSON object in it that has a `candidates` key."""

import json
import re
from typing import Any, NoReturn

import orjson

MAX_DEPTH = 200  # A more deeply nested object is passed over.

_OBJECT_START = re.compile(r'\{[ \t\n\r]*["}]')
_TOKEN = re.compile(
    r"""[ \t\n\r]*+(?:
      (?P<string>"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")
    | (?P<scalar>-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?|true|false|null)
    | (?P<mark>[][{}:,]))""",
    re.VERBOSE,
)
_VALUE = ("string", "scalar", "{", "[")


def _refuse_constant(token: str) -> NoReturn:
    raise ValueError(f"{token} is not JSON")


def _read_integer(digits: str) -> int | float:
    # `int` refuses thousands of digits. As a float, such a number is simply out of range.
    return int(digits) if len(digits) < 300 else float(digits)


def _read_as_orjson_does(digits: str) -> int | float:
    number = _read_integer(digits)
    return number if -(2**63) <= number < 2**64 else float(number)


# RFC 8259 with exact integers. orjson is faster, but rounds past 64 bits and refuses a lone
# surrogate, which a response cut off inside an emoji has.
EXACT_JSON = json.JSONDecoder(parse_constant=_refuse_constant, parse_int=_read_integer)
_PAYLOAD_JSON = json.JSONDecoder(parse_int=_read_as_orjson_does)


def find_payload(raw: str, key: str = "candidates") -> dict[str, Any] | None:
    """The usual response holds one shallow object, and then there is nothing to search for."""
    first = _OBJECT_START.search(raw)
    if first is None:
        return None
    text = raw[first.start() : raw.rfind("}") + 1]
    if len(text) > 2 * MAX_DEPTH and text.count("{") + text.count("[") > MAX_DEPTH:
        return search_payload(raw, key)
    try:
        only: dict[str, Any] = orjson.loads(text)
    except orjson.JSONDecodeError:
        return search_payload(raw, key)
    return only if key in only else None


def search_payload(raw: str, key: str) -> dict[str, Any] | None:
    payload = None
    broken: set[int] = set()
    position = 0
    while opening := _OBJECT_START.search(raw, position):
        start = opening.start()
        extent = None if start in broken else _measure_object(raw, start, broken)
        if extent is None:
            position = start + 1
            continue
        position, depth = extent
        if depth <= MAX_DEPTH and key in (found := _PAYLOAD_JSON.decode(raw[start:position])):
            payload = found
    return payload


def _measure_object(text: str, start: int, broken: set[int]) -> tuple[int, int] | None:
    """The end and the depth of the JSON object at `start`, if there is one.

    An object that breaks off takes with it all that are open inside it. They are added to
    `broken`, so the search stays linear; a decoder tried at every brace would be quadratic.
    """
    opened: list[int] = []
    expected: tuple[str, ...] = ("{",)
    at_key = False
    position, depth = start, 0
    while token := _TOKEN.match(text, position):
        kind = token["mark"] or token.lastgroup
        if kind not in expected:
            break
        position = token.end()
        if kind in ("{", "["):
            opened.append(position - 1)
            depth = max(depth, len(opened))
        elif kind in ("}", "]"):
            opened.pop()
            if not opened:
                return position, depth
        in_object = text[opened[-1]] == "{"
        if kind == "{":
            expected = ("string", "}")
        elif kind == "[":
            expected = (*_VALUE, "]")
        elif kind == ",":
            expected = ("string",) if in_object else _VALUE
        elif kind == ":":
            expected = _VALUE
        elif kind == "string" and at_key:
            expected = (":",)
        else:
            expected = (",", "}" if in_object else "]")
        at_key = in_object and kind in ("{", ",")
    broken.update(opened)
    return None
