"""A few games of a condition, replayed as they are and with a slip undone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from recipes.observed.responses import INCOHERENT, NAMES_DEAD_SQUARE
from replay.board import SQUARES_IN_ANY_CASE
from replay.game import Game
from replay.moves import mode_with_regent
from replay.refusals import IllegalMove
from replay.san import parse_san
from replay.uci import PASS, parse_uci, write_uci
from verify.inquire.logged import games_of
from verify.release.opened import Release
from verify.release.records import Record
from verify.verdict.logs.replaying import LogContext, Replay

Item = TypeVar("Item")

SAMPLE = 7
# No finding, but a symptom: most beliefs are incoherent, and nothing says that the model's were.
UNEXPLAINED = "incoherent"


class Outcome(NamedTuple):
    codes: frozenset[str]
    is_broken: bool
    named: int  # beliefs whose numbers are sound
    dead: int  # those of them that name a square with no opposing piece


@dataclass
class Specimen:
    logged: Record
    context: LogContext

    @cached_property
    def as_logged(self) -> Outcome:
        return self.outcome(self.logged)

    def outcome(self, logged: Record) -> Outcome:
        replay = Replay(logged, 0, self.context)
        for record in logged["plies"]:
            if not replay.turn(in_uci(record, replay.game)):
                break
        replay.finish()
        codes: set[str] = {finding.code for finding in replay.findings}
        records = (logged["plies"][decision.ply - 1] for decision in replay.decisions)
        unexplained = sum(
            belief.kind == INCOHERENT and is_bare(record["belief"])
            for belief, record in zip(replay.beliefs, records, strict=True)
        )
        if 2 * unexplained > len(replay.beliefs):
            codes.add(UNEXPLAINED)
        return Outcome(
            frozenset(codes),
            replay.is_broken,
            named=sum(bool(belief.named) for belief in replay.beliefs),
            dead=sum(belief.kind == NAMES_DEAD_SQUARE for belief in replay.beliefs),
        )


def is_bare(belief: Record) -> bool:
    return belief.get("raw") is None and belief.get("status") is None


def in_uci(record: Record, game: Game) -> Record:
    """The writer leaves SAN as it is from the first move that a slip has made unplayable."""
    text, mode = record["move"], game.mover.mode
    if text in (None, PASS):
        return record
    with suppress(ValueError):
        parse_uci(text)
        return record
    if (shift := record.get("shift")) in SQUARES_IN_ANY_CASE:
        mode = mode_with_regent(game.position.board[SQUARES_IN_ANY_CASE[shift]])
    try:
        return record | {"move": write_uci(parse_san(game.position, text[:20], mode))}
    except IllegalMove:
        return record


def spread(items: Sequence[Item]) -> list[Item]:
    """From all over the log, so that its first games cannot speak for the rest."""
    size = min(SAMPLE, len(items))
    return [items[(2 * step + 1) * len(items) // (2 * size)] for step in range(size)]


def specimens(
    release: Release, condition: str, is_wanted: Callable[[int, str, int], bool]
) -> list[Specimen]:
    return [Specimen(game.record, game.context) for game in games_of(release, condition, is_wanted)]
