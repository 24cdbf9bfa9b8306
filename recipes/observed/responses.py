"""What a belief or a probe is: well-formed, incoherent or malformed (the paper's A.4)."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import fsum
from typing import Any, NamedTuple

from replay.board import SQUARES_IN_ANY_CASE, Board, Square

Payload = Mapping[str, Any]

MASS_TOLERANCE = 0.02 + 1e-9
_FEW_PROBES = 12  # Up to here, each pair is taken in turn.

# What a belief is. NAMES_DEAD_SQUARE is well-formed but for naming a square with no opposing
# piece; the reading `dead_squares` settles it later.
NO_BELIEF, WELL_FORMED, NAMES_DEAD_SQUARE, INCOHERENT, MALFORMED = range(5)

PROBE_FAILURES = ("malformed", "not_live", "omitted", "mass")
PROBE_OUTCOMES = ("none", "well_formed", *PROBE_FAILURES)


class Belief(NamedTuple):
    kind: int
    named: dict[Square, float]  # empty for an incoherent or malformed belief
    other: float | None = None
    flaw: str = ""
    dead: int = 0  # a bit for each named square that has no opposing piece

    def status(self, dead_squares: str) -> str:
        if self.kind == WELL_FORMED:
            return "well_formed"
        if self.kind == NAMES_DEAD_SQUARE and dead_squares == "r1_only":
            return "well_formed"
        return "malformed" if self.kind == MALFORMED else "incoherent"


class Probe(NamedTuple):
    outcome: str
    order: int
    named: dict[Square, float]

    @property
    def status(self) -> str:
        return self.outcome if self.outcome in ("well_formed", "malformed") else "incoherent"


def read_belief(payload: Payload | None, board: Board, opposing: str) -> Belief:
    """`opposing` holds the letters of the other side's pieces."""
    if payload is None:
        return Belief(MALFORMED, {}, flaw="it has no payload")
    named = _named_squares(payload["candidates"])
    if not named:
        return Belief(INCOHERENT, {}, flaw="it lists no square, or a repeated or invalid one")
    other = payload.get("other")
    if flaw := _mass_flaw([*named.values(), 0.0 if other is None else other]):
        return Belief(INCOHERENT, {}, flaw=flaw)
    for square in named:
        if board[square] not in opposing:
            dead = sum(1 << each for each in named if board[each] not in opposing)
            flaw = "a named square has no opposing piece"
            return Belief(NAMES_DEAD_SQUARE, named, other, flaw, dead)
    return Belief(WELL_FORMED, named, other)


def read_probe(payload: Payload | None, order: int, live: Sequence[Square]) -> Probe:
    """A probe must name every live square. Its `other` is ignored."""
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
    """Mean total variation across orders, and within an order. None if not scoreable."""
    if any(probe.outcome != "well_formed" for probe in probes):
        return None
    if len(probes) > _FEW_PROBES:
        from recipes.observed.many_probes import distances_by_sorting

        return distances_by_sorting([(probe.order, probe.named) for probe in probes])
    cross: list[float] = []
    same: list[float] = []
    for first, second in combinations(probes, 2):
        distance = fsum(abs(p - second.named[square]) for square, p in first.named.items()) / 2
        (same if first.order == second.order else cross).append(distance)
    if not cross or not same:
        return None
    return fsum(cross) / len(cross), fsum(same) / len(same)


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
    for mass in masses:
        # Exact types, since a boolean is an int to Python.
        if (type(mass) is not float and type(mass) is not int) or not 0.0 <= mass <= 1.0:
            return "a probability is not a number from 0 to 1"
    total = fsum(masses)
    return f"its mass sums to {total:.6g}" if abs(total - 1) > MASS_TOLERANCE else ""
