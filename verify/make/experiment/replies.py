"""What a player answered, as the log takes it."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from recipes.observed.payload import find_payload
from replay import san
from replay.board import SQUARES_IN_ANY_CASE, Square
from replay.game import Game
from replay.moves import has_legal_move, is_legal
from replay.position import Move
from replay.refusals import IllegalMove
from replay.uci import PASS, parse_uci
from verify.make.writer.conversion import as_payload
from verify.release.validation import schema

_MOST_RAW = schema("game")["$defs"]["belief"]["properties"]["raw"]["maxLength"]


class Turn(NamedTuple):
    shift: Any
    move: Any


class Unusable(Exception):
    def __init__(self, status: str) -> None:
        self.status = status


def logged_belief(reply: Any) -> dict[str, Any]:
    """Always as `raw`, so that the check classifies it, and no value can break the log."""
    is_cut = False
    if isinstance(reply, Mapping) and "raw" in reply:
        reply, is_cut = reply["raw"], bool(reply.get("truncated"))
    if isinstance(reply, Mapping):
        reply = json.dumps(as_payload(reply), default=_plain, skipkeys=True)
    raw = "" if reply is None else str(reply)
    return {"raw": raw[:_MOST_RAW], "truncated": is_cut or len(raw) > _MOST_RAW}


def read_turn(reply: Any) -> Turn:
    """A move alone; a mapping of `move` and `shift`; or text that ends in one, as JSON."""
    if isinstance(reply, Mapping) and "raw" in reply:
        reply = reply["raw"]
    if isinstance(reply, str):
        reply = find_payload(reply[-_MOST_RAW:], "move") or {"move": reply}
    if not isinstance(reply, Mapping):
        return Turn(None, None)
    return Turn(reply.get("shift") or None, reply.get("move"))


def read_shift(text: Any) -> Square:
    if not isinstance(text, str) or text.strip() not in SQUARES_IN_ANY_CASE:
        raise Unusable("malformed")
    return SQUARES_IN_ANY_CASE[text.strip()]


def read_move(text: Any, game: Game) -> Move | None:
    """In UCI or SAN. None is a pass."""
    position, mode = game.position, game.mover.mode
    if not isinstance(text, str) or len(text := text.strip()) > 20:
        raise Unusable("malformed")
    if text in (PASS, san.PASS):
        if has_legal_move(position, mode):
            raise Unusable("illegal")
        return None
    try:
        move = parse_uci(text)
    except ValueError:
        try:
            return san.parse_san(position, text, mode)
        except IllegalMove:
            raise Unusable("illegal" if san.is_san(text) else "malformed") from None
    if not is_legal(position, move, mode):
        raise Unusable("illegal")
    return move


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
