"""One game's opponent against Tier-1's policy: a breach of it, and the trials of its rates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from recipes.observed.turns import Turn

LAST_FIRST_SHIFT = 12
LATER_CHANCE = 0.15

Test = Literal["first", "later", "king"]


class Group(NamedTuple):
    """Trials of one test that share the range of chances which the policy allows."""

    test: Test
    least: float
    most: float


Trials = Counter[tuple[Group, bool]]  # by whether each was a hit


def first_breach(turns: Sequence[Turn]) -> tuple[int, str] | None:
    """Its ply, and what was due."""
    has_shifted = False
    for turn in turns:
        if turn.shifts:
            has_shifted = True
        elif turn.is_threat:
            return turn.ply, "The opponent's Regent can be taken, so Tier-1 would shift."
        elif turn.is_open and not has_shifted and turn.move > LAST_FIRST_SHIFT:
            return turn.ply, (
                f"The opponent has not shifted by its move {turn.move}. "
                f"Tier-1 does by move {LAST_FIRST_SHIFT}."
            )
    return None


def trials_of(turns: Sequence[Turn]) -> Trials:
    return Counter([*_first(turns), *_later(turns), *_king(turns)])


def _first(turns: Sequence[Turn]) -> Iterator[tuple[Group, bool]]:
    """A uniform draw from moves 4 to 12, or from 5 to 13 if they were counted from 0."""
    for turn in turns:
        if not turn.is_quiet or turn.move > LAST_FIRST_SHIFT:
            return
        left = LAST_FIRST_SHIFT + 1 - turn.move
        yield Group("first", 0 if turn.is_fresh else 1 / (left + 1), 1 / left), turn.shifts
        if turn.shifts:
            return


def _later(turns: Sequence[Turn]) -> Iterator[tuple[Group, bool]]:
    has_chosen = False  # A provoked shift may leave the drawn first one still due.
    for turn in turns:
        if has_chosen and turn.is_quiet:
            yield Group("later", 0 if turn.is_fresh else LATER_CHANCE, LATER_CHANCE), turn.shifts
        has_chosen = has_chosen or (turn.shifts and not turn.is_attacked)


def _king(turns: Sequence[Turn]) -> Iterator[tuple[Group, bool]]:
    if first := next((turn for turn in turns if turn.shifts), None):
        yield Group("king", 0, 1 / 2), first.shifts_to_king
