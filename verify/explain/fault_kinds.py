"""The kinds of fault that `selftest` plants.

What a kind must always give is what the manual promises for it.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple

from verify.explain import faults, planting
from verify.explain.faults import Site
from verify.explain.planting import Planted
from verify.findings import Code
from verify.release.validation import Record
from verify.verdict.game import LogContext
from verify.verdict.report import Report

Sign = Literal["finding", "gap", "reservation", "unseen"]  # the strongest first


class InGame(NamedTuple):
    """A change to one game, with the tests of which games and plies can take it."""

    plant: Callable[[Site], str]
    fits_ply: Callable[[Record], object] | None = None  # None: it is in the game as a whole
    fits_game: Callable[[Record, LogContext], object] = lambda *_: True
    needs_decision: bool = False  # The ply must be a move of the model's.

    def plies_in(self, game: Record, context: LogContext) -> Sequence[int | None]:
        """Return the plies of a game that can take the change. None stands for the whole game."""
        if not self.fits_game(game, context):
            return []
        if self.fits_ply is None:
            return [None]
        if self.needs_decision and context.variant == "chess":  # No belief or flag is read there.
            return []
        return [
            number
            for number, ply in enumerate(game["plies"], start=1)
            if (not self.needs_decision or faults.is_decision(game, ply)) and self.fits_ply(ply)
        ]


class InSheet(NamedTuple):
    """A change to the claims, the conclusions or the design, with what it can be made in."""

    plant: Callable[[Report, Any, Random, Path], Planted]
    targets: Callable[[Report], Sequence[object]]


class FaultKind(NamedTuple):
    """One kind of fault, and what the check must say of it."""

    about: str
    always: Sign | None  # the least that a release which declares its design must get for it
    change: InGame | InSheet
    reprints: bool = False  # Claims and conclusions are redone to fit, and do not give it away.
    shows_as: tuple[Code, ...] = ()  # A condition that has one of these already could show no more.


def _decision(plant: Callable[[Site], str], fits: Callable[[Record], object]) -> InGame:
    return InGame(plant, fits, needs_decision=True)


def _stored(plant: Callable[[Site], str], key: str) -> InGame:
    return InGame(plant, lambda ply: ply.get(key))


def _embedded(part: str) -> InGame:
    return InGame(faults.other_embedded(part), fits_game=lambda game, _: game.get(part))


_FORGED_BELIEF = _decision(faults.forged_belief, faults.states_unequal_numbers)
_FLAG = _decision(faults.other_flag, faults.has_move)

DROPPED_GAME = "dropped game"
DELETED_SHIFTS = "deleted shifts"
FORGED_BELIEF = "forged belief"

KINDS = {
    "move": FaultKind("another legal move", None, InGame(faults.other_move, faults.has_move)),
    "shift": FaultKind("to another piece, or left out", None, _stored(faults.other_shift, "shift")),
    "stored Regent": FaultKind(
        "another live piece", "finding", _stored(faults.other_regent, "opponent_regent")
    ),
    "stored position": FaultKind(
        "one piece elsewhere", "finding", _stored(faults.other_position, "fen")
    ),
    "probability": FaultKind(
        "one number of a belief",
        None,
        _decision(faults.other_probability, faults.stated_probabilities),
    ),
    FORGED_BELIEF: FaultKind("two numbers swapped, in raw too", None, _FORGED_BELIEF),
    "status": FaultKind(
        "of a belief or probe",
        "finding",
        _decision(faults.other_status, faults.responses_with_status),
    ),
    "flag": FaultKind("truncated or move_status", None, _FLAG),
    "result": FaultKind(
        "winner or termination",
        "finding",
        InGame(faults.other_result, fits_game=faults.is_ended_by_the_board),
    ),
    "revision": FaultKind("one embedded value", "finding", _embedded("revisions")),
    "configuration": FaultKind("one embedded value", "finding", _embedded("config")),
    DROPPED_GAME: FaultKind("a line left out", "finding", InGame(faults.dropped)),
    "doubled game": FaultKind("a line twice", "finding", InGame(faults.doubled)),
    "printed digit": FaultKind(
        "of a compared cell", "finding", InSheet(planting.other_digit, planting.matching_numbers)
    ),
    DELETED_SHIFTS: FaultKind(
        "all the opponent's, in a game that still replays",
        None,
        InGame(faults.deleted_shifts, fits_game=faults.replays_without_shifts),
        reprints=True,
    ),
    "copied game": FaultKind(
        "under a new name and seed, and declared",
        "gap",
        InGame(faults.copied, fits_game=faults.is_long_and_answered),
        reprints=True,
        shows_as=("game-repeated",),
    ),
    "cut loss": FaultKind(
        "a lost game stops early, as unfinished",
        "reservation",
        InGame(faults.cut_short, fits_game=faults.is_lost),
        reprints=True,
        shows_as=("cut-games",),
    ),
    "flipped conclusion": FaultKind(
        "one relation turned around",
        "finding",
        InSheet(planting.flipped, planting.conclusions_that_hold),
    ),
    "row above header": FaultKind(
        "with a wrong digit", "finding", InSheet(planting.above_header, planting.plain_numbers)
    ),
    "few replicates": FaultKind(
        "too few to trust an interval",
        "gap",
        InSheet(planting.few_replicates, planting.resampled_numbers),
        reprints=True,
    ),
    "belief against call": FaultKind(
        "a forged belief, whose logged call is left as it was",
        "finding",
        _FORGED_BELIEF._replace(fits_game=faults.has_calls),
        reprints=True,
    ),
    "flag against call": FaultKind(
        "truncated or move_status, in a game with logged calls",
        "finding",
        _FLAG._replace(fits_game=faults.has_calls),
        reprints=True,
    ),
    "design against plan": FaultKind(
        "a condition is called confirmatory, or its plan is edited",
        "finding",
        InSheet(planting.against_plan, planting.planned_conditions),
    ),
}
