"""A foreign game's plies in the format's own spelling. What is wrong in them stays wrong."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from recipes.grammar.options import nearest
from replay import san
from replay.board import SQUARES_IN_ANY_CASE, Color
from replay.moves import Mode, is_legal, mode_with_regent
from replay.position import START, Position
from replay.refusals import IllegalMove
from replay.uci import PASS, parse_uci, write_uci
from verify.release.validation import schema
from verify.terms.errors import VerifyError
from verify.terms.phrases import quote

_KEYS = {part: list(shape["properties"]) for part, shape in schema("game")["$defs"].items()}


def convert_plies(plies: Iterable[Mapping[str, Any]], game: str) -> list[dict[str, Any]]:
    speller = _Speller()
    records = []
    for number, ply in enumerate(plies, start=1):
        place = f"ply {number} of game {game}"
        record: dict[str, Any] = {"ply": number} | given(ply, _KEYS["ply"], place)
        if "move" not in ply:
            raise VerifyError(f"There is no `move` in {place}. A turn with none has move=None.")
        record["move"] = speller.in_uci(ply["move"], record.get("shift"))
        if "belief" in record:
            record["belief"] = _response(record["belief"], "belief", place)
        if "probes" in record:
            record["probes"] = [_response(probe, "probe", place) for probe in record["probes"]]
        records.append(record)
    return records


def given(values: Mapping[str, Any], known: Collection[str], place: str) -> dict[str, Any]:
    """Without what is None. A mistyped key would be a check that silently never runs."""
    if not isinstance(values, Mapping):
        raise VerifyError(f"Expected a mapping for {place}, not a {type(values).__name__}.")
    for key in values:
        if key not in known:
            raise VerifyError(
                f"{quote(str(key))} is not known in {place}. {nearest(str(key), known)}"
            )
    return {key: value for key, value in values.items() if value is not None}


def as_payload(response: Mapping[str, Any]) -> dict[str, Any]:
    """`candidates` may be a mapping, whose key `other` is no square, or a list of pairs."""
    payload, candidates = dict(response), response.get("candidates")
    if isinstance(candidates, Mapping):
        candidates = list(candidates.items())
        others = [pair for pair in candidates if str(pair[0]).lower() == "other"]
        if others and payload.get("other") is None:
            candidates.remove(others[0])
            payload["other"] = others[0][1]
    if isinstance(candidates, list | tuple):
        payload["candidates"] = [
            {"square": each[0], "p": each[1]} if _is_pair(each) else each for each in candidates
        ]
    return payload


def _is_pair(entry: object) -> bool:
    return isinstance(entry, list | tuple) and len(entry) == 2


def _response(response: Mapping[str, Any] | str, part: str, place: str) -> dict[str, Any]:
    if isinstance(response, str):
        return {"raw": response}
    record = given(response, _KEYS[part], f"the {part} of {place}")
    # Beside `raw`, pairs may be the response's own incoherent shape, and must stay equal to it.
    is_as_it_came = "raw" in record and _has_lists(record.get("candidates"))
    return record if is_as_it_came else as_payload(record)


def _has_lists(candidates: object) -> bool:
    return isinstance(candidates, list) and any(isinstance(each, list) for each in candidates)


class _Speller:
    """Follows the position and the modes only as far as SAN needs, and judges nothing.

    After a move that cannot be played, later moves are kept as they are: the check stops there.
    """

    def __init__(self) -> None:
        self.position: Position | None = START
        self.modes: dict[Color, Mode] = {"white": "king", "black": "king"}

    def in_uci(self, text: object, shift: object) -> object:
        position, self.position = self.position, None
        if position is None or not isinstance(text, str):
            return text
        if isinstance(shift, str) and shift in SQUARES_IN_ANY_CASE:
            self.modes[position.turn] = mode_with_regent(position.board[SQUARES_IN_ANY_CASE[shift]])
        if text in (PASS, san.PASS):
            self.position = position.after_pass()
            return PASS
        mode = self.modes[position.turn]
        with suppress(IllegalMove):
            try:
                move = parse_uci(text)
            except ValueError:
                move = san.parse_san(position, text, mode)
            self.position = position.after(move) if is_legal(position, move, mode) else None
            return write_uci(move)
        return text
