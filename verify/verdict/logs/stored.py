"""What a log stores beside its moves, against the replay. None of it is used for scoring."""

import json
from collections.abc import Mapping
from operator import itemgetter
from typing import Any, TypeGuard

from recipes.observed.settings import is_same
from replay.board import EMPTY, SQUARES_IN_ANY_CASE
from replay.fen import is_placement_of, write_without_counters
from replay.position import Position
from verify.terms.phrases import quote

_BOOLEAN_VALUES, _P = {0, 1}, itemgetter("p")


def position_fault(stored: str, position: Position) -> str | None:
    """Fields are compared as far as they are given, and the two counters never."""
    board, turn, castling, en_passant = position
    placement, side, rights, skipped, *_ = *stored.split(), "", "", "", ""
    if EMPTY in placement or not is_placement_of(board, placement):
        part = "placement"
    elif side and side != turn[0]:
        part = "side to move"
    elif rights not in (castling or "-", "") and sorted(rights) != sorted(castling):
        part = "castling rights"
    elif skipped not in ("-", "") and SQUARES_IN_ANY_CASE.get(skipped, -1) != en_passant:
        part = "en-passant square"
    else:
        return None
    replayed = write_without_counters(position)
    return f'The stored position differs in its {part}: {quote(stored)}, replayed as "{replayed}".'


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
    if logged == in_raw and _has_only_fractions(logged):
        return True
    return sorted(map(_spelling, logged)) == sorted(map(_spelling, in_raw))


def _has_only_fractions(candidates: list[Any]) -> bool:
    """Python holds true equal to 1, so `==` settles only a list with no p of 0 or 1."""
    try:
        return _BOOLEAN_VALUES.isdisjoint(map(_P, candidates))
    except (KeyError, TypeError):
        return False


def _spelling(candidate: Any) -> str:
    """Letter case, further keys and the way of writing a number aside."""
    if isinstance(candidate, dict):
        square, p = candidate.get("square"), candidate.get("p")
        square = square.lower() if isinstance(square, str) else square
        candidate = {"square": square, "p": p + 0.0 if _is_number(p) else p}
    return json.dumps(candidate, sort_keys=True)


def _is_number(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float)
