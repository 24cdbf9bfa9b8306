"""A foreign game's plies in the format's own spelling. What is wrong in them stays wrong."""

from collections.abc import Iterable, Mapping
from typing import Any

from replay.board import SQUARES_IN_ANY_CASE, Color
from replay.moves import Mode, mode_with_regent
from replay.position import START, Position
from replay.refusals import IllegalMove
from replay.uci import PASS, write_uci
from verify.make.spellings import NotAMove, read_move
from verify.make.writer.responses import convert_response
from verify.make.writer.values import given, keys_of
from verify.terms.errors import VerifyError


def convert_plies(
    plies: Iterable[Mapping[str, Any]], game: str, believer: str | None = None
) -> list[dict[str, Any]]:
    """`believer` is the colour whose moves each have a belief, if there is one."""
    speller = _Speller()
    records = []
    for count, ply in enumerate(plies, start=1):
        place, position = f"ply {count} of game {game}", speller.position
        record: dict[str, Any] = {"ply": count} | given(ply, keys_of("ply"), place)
        if "move" not in ply:
            raise VerifyError(f"There is no `move` in {place}. A turn with none has move=None.")
        record["move"] = speller.in_uci(record.get("move"), record.get("shift"))
        mover = "white" if count % 2 else "black"
        if "belief" in record:
            belief = convert_response(record["belief"], "belief", place, position)
            # Where a belief is due, a blank one is the model's answer. Elsewhere it fills a table.
            is_due = mover == believer and record["move"] not in (None, PASS)
            if is_due or (record["belief"] != "" and belief):
                record["belief"] = belief
            else:
                del record["belief"]
        if "probes" in record:
            if not isinstance(probes := record["probes"], Iterable) or isinstance(probes, str):
                raise VerifyError(f"`probes` in {place} must be a list of responses.")
            record["probes"] = [
                convert_response(probe, "probe", place, position) for probe in probes
            ]
        records.append(record)
    return records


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
        try:
            move = read_move(text, position, self.modes[position.turn])
        except (NotAMove, IllegalMove):
            return text
        self.position = position.after_pass() if move is None else position.after(move)
        return PASS if move is None else write_uci(move)
