"""The kinds of fault. What each must always give was taken from the manual, before measuring."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple

from verify.inquire.selftest import games, sheets
from verify.inquire.selftest.games import Site
from verify.inquire.selftest.planting import Planted
from verify.release.records import Record
from verify.terms.findings import Code
from verify.verdict.logs.replaying import LogContext
from verify.verdict.report import Report

Sign = Literal["finding", "gap", "reservation", "unseen"]  # the strongest first


class InGame(NamedTuple):
    """A change to one game. Of the model's plies, only those with a move take one."""

    plant: Callable[[Site], str]
    fits_ply: Callable[[Record], object] | None = None  # None: it is in the game as a whole
    fits_game: Callable[[Record, LogContext], object] = lambda *_: True
    needs_decision: bool = False

    def plies_in(self, game: Record, context: LogContext) -> Sequence[int | None]:
        if not self.fits_game(game, context):
            return []
        if self.fits_ply is None:
            return [None]
        return [
            number
            for number, ply in enumerate(game["plies"], start=1)
            if (not self.needs_decision or games.is_decision(game, ply)) and self.fits_ply(ply)
        ]


class InSheet(NamedTuple):
    """A change to what the release says of its games."""

    plant: Callable[[Report, Any, Random, Path], Planted]
    targets: Callable[[Report], Sequence[object]]


class Kind(NamedTuple):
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
    return InGame(games.other_embedded(part), fits_game=lambda game, _: game.get(part))


DROPPED_GAME = "dropped game"
DELETED_SHIFTS = "deleted shifts"
FORGED_BELIEF = "forged belief"

KINDS = {
    "move": Kind("another legal move", None, InGame(games.other_move, games.has_move)),
    "shift": Kind("to another piece, or left out", None, _stored(games.other_shift, "shift")),
    "stored Regent": Kind(
        "another live piece", "finding", _stored(games.other_regent, "opponent_regent")
    ),
    "stored position": Kind("one piece elsewhere", "finding", _stored(games.other_position, "fen")),
    "probability": Kind(
        "one number of a belief", None, _decision(games.other_probability, games.stated)
    ),
    FORGED_BELIEF: Kind(
        "two numbers swapped, in raw too",
        None,
        _decision(games.forged_belief, lambda ply: len(set(games.stated(ply))) > 1),
    ),
    "status": Kind(
        "of a belief or probe", "finding", _decision(games.other_status, games.with_status)
    ),
    "flag": Kind("truncated or move_status", None, _decision(games.other_flag, games.has_move)),
    "result": Kind("winner or termination", "finding", InGame(games.other_result)),
    "revision": Kind("one embedded value", "finding", _embedded("revisions")),
    "configuration": Kind("one embedded value", "finding", _embedded("config")),
    DROPPED_GAME: Kind("a line left out", "finding", InGame(games.dropped)),
    "doubled game": Kind("a line twice", "finding", InGame(games.doubled)),
    "printed digit": Kind(
        "of a compared cell", "finding", InSheet(sheets.other_digit, sheets.numbers)
    ),
    DELETED_SHIFTS: Kind(
        "all the opponent's, in a game that still replays",
        None,
        InGame(games.deleted_shifts, fits_game=games.replays_without_shifts),
        reprints=True,
    ),
    "copied game": Kind(
        "under a new name and seed, and declared",
        "gap",
        InGame(games.copied, fits_game=games.is_long_and_answered),
        reprints=True,
        shows_as=("game-repeated",),
    ),
    "cut loss": Kind(
        "a lost game stops early, as unfinished",
        "reservation",
        InGame(games.cut_short, fits_game=games.is_lost),
        reprints=True,
        shows_as=("cut-games",),
    ),
    "flipped conclusion": Kind(
        "one relation turned around",
        "finding",
        InSheet(sheets.flipped, sheets.conclusions_that_hold),
    ),
    "row above header": Kind(
        "with a wrong digit", "finding", InSheet(sheets.above_header, sheets.plain_numbers)
    ),
    "few replicates": Kind(
        "too few to trust an interval",
        "gap",
        InSheet(sheets.few_replicates, sheets.resampled),
        reprints=True,
    ),
}
