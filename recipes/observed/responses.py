"""Reads a model's responses: finds the payload in the text, and judges the belief or the probe.

The payload of a raw response is the last JSON object in it that has a `candidates` key. A belief or
a probe is then well-formed, incoherent or malformed, as in the paper's A.4.
"""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import comb, fsum
from typing import Any, NamedTuple, NoReturn

import orjson

from replay.board import SQUARES_IN_ANY_CASE, Board, Square

Payload = Mapping[str, Any]

MASS_TOLERANCE = 0.02 + 1e-9
WRONG_SUM = "its mass sums to"  # how that flaw begins

# What a belief is. NAMES_DEAD_SQUARE is well-formed but for naming a square with no opposing
# piece; the reading `dead_squares` settles it later.
NO_BELIEF, WELL_FORMED, NAMES_DEAD_SQUARE, INCOHERENT, MALFORMED = range(5)

PROBE_FAILURES = ("malformed", "not_live", "omitted", "mass")
PROBE_OUTCOMES = ("none", "well_formed", *PROBE_FAILURES)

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


class Belief(NamedTuple):
    """A belief as the kit judges it: its kind, and the p of each square that it names."""

    kind: int
    named: dict[Square, float]  # empty for an incoherent or malformed belief
    other: float | None = None
    flaw: str = ""  # why it is not well-formed
    dead: int = 0  # a bit for each named square that has no opposing piece

    def status(self, dead_squares: str) -> str:
        """The status that a log should give this belief, under the reading `dead_squares`."""
        if self.kind == WELL_FORMED:
            return "well_formed"
        if self.kind == NAMES_DEAD_SQUARE and dead_squares == "r1_only":
            return "well_formed"
        return "malformed" if self.kind == MALFORMED else "incoherent"


UNSTATED = Belief(NO_BELIEF, {})  # that of a decision with no belief


class Probe(NamedTuple):
    """An answer over all live squares, as the kit judges it. `order` is that of its roster."""

    outcome: str
    order: int
    named: dict[Square, float]

    @property
    def status(self) -> str:
        """The status that a log should give this probe."""
        return self.outcome if self.outcome in ("well_formed", "malformed") else "incoherent"


def read_belief(payload: Payload | None, board: Board, opposing: str) -> Belief:
    """Judge a belief's payload. `opposing` holds the letters of the other side's pieces."""
    if payload is None:
        return Belief(MALFORMED, {}, flaw="it has no payload")
    named = _named_squares(payload["candidates"])
    if not named:
        return Belief(INCOHERENT, {}, flaw="it lists no square, or a repeated or invalid one")
    other = payload.get("other")
    flaw = _mass_flaw([*named.values(), 0.0 if other is None else other])
    if flaw:
        return Belief(INCOHERENT, {}, flaw=flaw)
    dead = 0
    for square in named:
        if board[square] not in opposing:
            dead |= 1 << square
    if dead:
        return Belief(NAMES_DEAD_SQUARE, named, other, "a named square has no opposing piece", dead)
    return Belief(WELL_FORMED, named, other)


def read_probe(payload: Payload | None, order: int, live: Sequence[Square]) -> Probe:
    """Judge a probe's payload. It must name every live square, and its `other` is ignored."""
    if payload is None:
        return Probe("malformed", order, {})
    named = _named_squares(payload["candidates"])
    if named is None or not named.keys() <= set(live):
        return Probe("not_live", order, {})
    if len(named) < len(live):
        return Probe("omitted", order, {})
    if _mass_flaw([*named.values()]):
        return Probe("mass", order, {})
    return Probe("well_formed", order, named)


def probe_distances(probes: Sequence[Probe]) -> tuple[float, float] | None:
    """The mean total variation between probes of unequal order, and between those of equal order.

    Return None unless all the probes are well-formed and there is a pair of each kind.
    """
    if any(probe.outcome != "well_formed" for probe in probes):
        return None
    by_order = defaultdict(list)
    for probe in probes:
        by_order[probe.order].append(probe)
    same_pairs = sum(comb(len(group), 2) for group in by_order.values())
    cross_pairs = comb(len(probes), 2) - same_pairs
    if not cross_pairs or not same_pairs:
        return None
    same = fsum(map(_total_distance, by_order.values()))
    cross = _total_distance(probes) - same
    return cross / cross_pairs, same / same_pairs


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
    """The last JSON object in `raw` that has `key`, or None if there is none.

    The usual response holds one shallow object, which is decoded without a search.
    """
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
    """Do what `find_payload` does for any text, by measuring each object in turn."""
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
        if depth <= MAX_DEPTH:
            found = _PAYLOAD_JSON.decode(raw[start:position])
            if key in found:
                payload = found
    return payload


def _named_squares(candidates: Any) -> dict[Square, Any] | None:
    """Each square's `p`, not yet judged. None unless these are objects with distinct squares."""
    if type(candidates) is not list:
        return None
    try:
        named = {SQUARES_IN_ANY_CASE[entry["square"]]: entry.get("p") for entry in candidates}
    except (KeyError, TypeError):
        return None
    return named if len(named) == len(candidates) else None


def _mass_flaw(masses: list[Any]) -> str:
    """Why these are not probabilities that sum to 1, or an empty string if they are."""
    for mass in masses:
        # Exact types, since a boolean is an int to Python.
        if (type(mass) is not float and type(mass) is not int) or not 0.0 <= mass <= 1.0:
            return "a probability is not a number from 0 to 1"
    total = fsum(masses)
    return f"{WRONG_SUM} {total:.6g}" if abs(total - 1) > MASS_TOLERANCE else ""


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


def _total_distance(probes: Sequence[Probe]) -> float:
    """The total variation summed over all pairs of probes, without taking each pair in turn.

    Among a square's n values in rising order, k(n − k) pairs lie across the step after the k-th.
    """
    terms = []
    for square in probes[0].named:
        values = sorted([probe.named[square] for probe in probes])
        for k, (below, above) in enumerate(pairwise(values), start=1):
            terms.append(k * (len(values) - k) * (above - below))
    return fsum(terms) / 2
