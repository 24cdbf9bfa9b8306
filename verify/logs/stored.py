"""What a log stores beside its moves, against the replay. None of it is used for scoring."""

import json
from collections.abc import Mapping
from typing import Any, TypeGuard

from recipes.settings import is_same
from replay.board import SQUARE_NAMES
from replay.fen import write_fen, write_placement
from replay.position import Position
from verify.phrases import quote


def position_fault(stored: str, position: Position) -> str | None:
    """Fields are compared as far as they are given, and the two counters never."""
    placement, *rest = stored.split() or [""]
    skipped = "-" if position.en_passant is None else SQUARE_NAMES[position.en_passant]
    if placement != write_placement(position.board):
        part = "placement"
    elif rest and rest[0] != position.turn[0]:
        part = "side to move"
    elif len(rest) > 1 and not _same_rights(rest[1], position.castling or "-"):
        part = "castling rights"
    elif len(rest) > 2 and rest[2].lower() not in ("-", skipped):
        part = "en-passant square"
    else:
        return None
    replayed = write_fen(position).rsplit(" ", 2)[0]
    return f'The stored position differs in its {part}: {quote(stored)}, replayed as "{replayed}".'


def _same_rights(stored: str, replayed: str) -> bool:
    return stored == replayed or sorted(stored) == sorted(replayed)


def content_fault(record: Mapping[str, Any], payload: Mapping[str, Any] | None) -> str | None:
    """For a response that has both `raw` and `candidates`."""
    logged = record["candidates"]
    if payload is None:
        return None if logged == [] else "It logs `candidates`, but `raw` holds no payload."
    try:
        if not _same_candidates(logged, payload["candidates"]):
            return (
                f"It logs the candidates {quote(logged)}; `raw` has {quote(payload['candidates'])}."
            )
        if not is_same(record.get("other"), payload.get("other")):
            other, in_raw = quote(record.get("other")), quote(payload.get("other"))
            return f"It logs `other` as {other}; `raw` has {in_raw}."
    except RecursionError:
        return "Its `candidates` or `other` are nested too deeply to compare with `raw`."
    return None


def _same_candidates(logged: Any, in_raw: Any) -> bool:
    if not (isinstance(logged, list) and isinstance(in_raw, list)):
        return is_same(logged, in_raw)
    if logged == in_raw:
        # Only a p of 0 or 1 can be a boolean on one side, and Python would call that equal.
        plain = all(type(each) is dict and each.get("p") not in (0, 1) for each in logged)
        if plain or is_same(logged, in_raw):
            return True
    return sorted(map(_spelling, logged)) == sorted(map(_spelling, in_raw))


def _spelling(candidate: Any) -> str:
    """Letter case, further keys and the way of writing a number aside."""
    if isinstance(candidate, dict):
        square, p = candidate.get("square"), candidate.get("p")
        square = square.lower() if isinstance(square, str) else square
        candidate = {"square": square, "p": p + 0.0 if _is_number(p) else p}
    return json.dumps(candidate, sort_keys=True)


def _is_number(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float)
