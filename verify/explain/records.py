"""Reads single parts of a logged game, for the questions that look at a log outside the check."""

from typing import Any

from recipes.observed.responses import find_payload
from replay.board import SQUARES_IN_ANY_CASE
from replay.moves import Mode, mode_with_regent
from replay.refusals import IllegalMove
from replay.uci import PASS, write_uci
from verify.play.spellings import NotAMove, read_move
from verify.release.validation import InvalidJson, Record, decode_line
from verify.verdict.game import BaseReplay


def named_game(line: bytes) -> Record | None:
    """Return a line's game, even if it does not fit the schema. Return None if it names no game."""
    try:
        game = decode_line(line)
    except (InvalidJson, UnicodeDecodeError):
        return None
    return game if isinstance(game, dict) and isinstance(game.get("game"), str) else None


def payload_of(response: Record) -> Record | None:
    """Return what a belief or probe states: the payload of its `raw`, or else the record itself."""
    if response.get("raw") is not None:
        return find_payload(response["raw"])
    return None if response.get("candidates") is None else response


def is_bare(belief: Record) -> bool:
    """Tell whether a belief is logged with neither the model's reply nor a status."""
    return belief.get("raw") is None and belief.get("status") is None


def is_probability(value: Any) -> bool:
    """Tell whether a value is a number from 0 to 1. A boolean is not."""
    return type(value) in (int, float) and 0 <= value <= 1


def mode_of(ply: Record, replay: BaseReplay) -> Mode:
    """Return the mode in which a replay's next ply moves, which is that after its shift."""
    shift = ply.get("shift")
    if shift not in SQUARES_IN_ANY_CASE:
        return replay.mode
    return mode_with_regent(replay.game.position.board[SQUARES_IN_ANY_CASE[shift]])


def in_uci(ply: Record, replay: BaseReplay) -> Record:
    """Return a replay's next ply with its move in UCI, if it spells a legal move in any way.

    The writer leaves each move as it is spelt, from the first that a mistake has made unplayable.
    """
    if ply["move"] is None:
        return ply
    try:
        move = read_move(ply["move"], replay.game.position, mode_of(ply, replay))
    except (NotAMove, IllegalMove):
        return ply
    return ply | {"move": PASS if move is None else write_uci(move)}
