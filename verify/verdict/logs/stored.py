"""What a log stores beside its moves, against the replay. None of it is used for scoring."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeGuard

import orjson

from recipes.observed.payload import find_payload
from recipes.observed.settings import is_same
from replay.board import EMPTY, SQUARES_IN_ANY_CASE
from replay.fen import is_placement_of, write_without_counters
from replay.position import Position
from verify.terms.phrases import quote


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


def hides_payload(record: Mapping[str, Any]) -> bool:
    """Where `raw` holds no payload: whether `text`, which is never scored, says otherwise."""
    payload = find_payload(text) if isinstance(text := record.get("text"), str) else None
    if payload is None:
        return False
    return record.get("candidates") is None or content_fault(record, payload) is not None


def spelling_of(record: Mapping[str, Any]) -> str:
    """For a response with no `raw`: text by which a copy of it is known."""
    try:
        stated = [record["candidates"], record.get("other")]
        return orjson.dumps(stated, option=orjson.OPT_SORT_KEYS).decode()
    except orjson.JSONEncodeError:
        return quote(stated)


def _same_candidates(logged: Any, in_raw: Any) -> bool:
    if not (isinstance(logged, list) and isinstance(in_raw, list)):
        return is_same(logged, in_raw)
    with suppress(orjson.JSONEncodeError):  # Nearly always, the two are spelt alike.
        spelt = orjson.dumps(logged)
        if spelt == orjson.dumps(in_raw) and b"null" not in spelt:  # It writes infinity as null.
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
