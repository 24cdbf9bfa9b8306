"""Picks a few games of a condition, and replays them as logged or with a change.

The search for an adapter's mistake tries each known mistake on these games only, so its cost does
not grow with the release.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from recipes.observed.responses import INCOHERENT, NAMES_DEAD_SQUARE
from verify.explain.records import in_uci, is_bare
from verify.release.opened import Release
from verify.release.validation import Record
from verify.verdict.chess import replay_of
from verify.verdict.game import LogContext
from verify.verdict.reader import games_of

SAMPLE_SIZE = 7
# A symptom that is no finding: most of a game's beliefs are incoherent, and neither a `raw` nor a
# `status` shows that the model's own numbers were.
MOSTLY_INCOHERENT = "incoherent"

_Sampled = TypeVar("_Sampled")


class Examined(NamedTuple):
    """What the replay of one sample game showed."""

    symptoms: frozenset[str]  # the codes of its findings, and perhaps MOSTLY_INCOHERENT
    is_broken: bool
    sound_beliefs: int  # those whose numbers are probabilities that sum to 1
    dead_beliefs: int  # those of them that name a square with no opposing piece


@dataclass
class SampleGame:
    """A logged game on which a mistake can be undone, to see whether its symptoms go."""

    logged: Record
    context: LogContext

    @cached_property
    def as_logged(self) -> Examined:
        """What the game shows with nothing changed."""
        return self.examine(self.logged)

    def examine(self, logged: Record) -> Examined:
        """Replay a version of this game, and say what it shows."""
        replay = replay_of(logged, 0, self.context)
        for record in logged["plies"]:
            if not replay.turn(in_uci(record, replay)):
                break
        replay.finish()
        symptoms: set[str] = {finding.code for finding in replay.findings}
        incoherent = 0
        for belief, decision in zip(replay.beliefs, replay.decisions, strict=True):
            record = logged["plies"][decision.ply - 1]
            incoherent += belief.kind == INCOHERENT and is_bare(record["belief"])
        if 2 * incoherent > len(replay.beliefs):
            symptoms.add(MOSTLY_INCOHERENT)
        return Examined(
            frozenset(symptoms),
            replay.is_broken,
            sound_beliefs=sum(bool(belief.named) for belief in replay.beliefs),
            dead_beliefs=sum(belief.kind == NAMES_DEAD_SQUARE for belief in replay.beliefs),
        )


def read_samples(
    release: Release, condition: str, is_wanted: Callable[[int, str, int], bool]
) -> list[SampleGame]:
    """Read the wanted games of a condition. `is_wanted` is as for `games_of`."""
    games = games_of(release, condition, is_wanted)
    return [SampleGame(game.record, game.context) for game in games]


def pick_evenly(items: Sequence[_Sampled]) -> list[_Sampled]:
    """Pick a sample from all over a list, so that a log's first games cannot speak for the rest."""
    size = min(SAMPLE_SIZE, len(items))
    return [items[(2 * step + 1) * len(items) // (2 * size)] for step in range(size)]
