"""Each slip, undone on a copy of one game. None says that the game cannot have had that slip."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from replay.board import OPPONENT, SQUARE_NAMES, SQUARES_IN_ANY_CASE, Square
from replay.game import Game
from replay.position import Position
from replay.uci import PASS, parse_uci
from verify.inquire.causes.conversion.specimens import Specimen, in_uci
from verify.inquire.logged import turn_only
from verify.release.records import Record
from verify.verdict.logs.replaying import Replay
from verify.verdict.logs.stored import position_fault

Undo = Callable[[Specimen], Record | None]


def text_order(count: int, first: int) -> list[int]:
    """For each place in a list that was sorted as text, the place that belongs there."""
    return sorted(range(count), key=lambda index: str(index + first))


def percentages(game: Specimen) -> Record:
    def hundredth(value: Any) -> Any:
        # Rounded, so that 7.000000000000001 equals the 0.07 of `raw` again.
        is_number = type(value) in (int, float) and 0 <= value <= 200
        return round(value / 100, 12) if is_number else value

    def scaled(response: Record) -> Record:
        if not isinstance(candidates := response.get("candidates"), list):
            return response
        entries = [
            each | {"p": hundredth(each.get("p"))} if isinstance(each, dict) else each
            for each in candidates
        ]
        return response | {"candidates": entries, "other": hundredth(response.get("other"))}

    plies = [
        ply | {"belief": ply.get("belief") and scaled(ply["belief"]), "probes": None}
        for ply in game.logged["plies"]
    ]
    return game.logged | {"plies": plies}


def plies_from_0(game: Specimen) -> Record:
    return game.logged | {"plies": [ply | {"ply": ply["ply"] + 1} for ply in game.logged["plies"]]}


def numbers_as_text(game: Specimen) -> Record | None:
    """The plies kept their numbers."""
    plies = game.logged["plies"]
    first = min((ply["ply"] for ply in plies), default=None)
    if first not in (0, 1):
        return None
    if [ply["ply"] - first for ply in plies] != text_order(len(plies), int(first)):
        return None
    return plies_as_text(game, int(first))


def plies_as_text(game: Specimen, first: int) -> Record | None:
    plies = game.logged["plies"]
    placed = dict(zip(text_order(len(plies), first), plies, strict=True))
    if list(placed) == sorted(placed):
        return None
    return game.logged | {"plies": [placed[index] | {"ply": index + 1} for index in sorted(placed)]}


class _Turn(NamedTuple):
    record: Record
    after: Position
    own: tuple[Square, ...]  # the mover's Regent before the turn, after its shift, after its move
    opposing: Square


def state_after_move(game: Specimen) -> Record | None:
    """After a turn, the waiting side is the one that moved; an adapter may mean either side."""
    turns = list(_turns(game))
    stored = [turn for turn in turns if turn.record.get("fen") is not None]
    if any(position_fault(turn.record["fen"], turn.after) for turn in stored):
        return None
    # The last turn is left out, since a Regent that was just taken has no square.
    is_own = _stores(turns[:-1], lambda turn: turn.own[-1])
    is_opposing = bool(stored) and not _differs(turns[:-1], lambda turn: turn.opposing)
    return _without(game, "fen", "opponent_regent") if is_own or is_opposing else None


def own_regent(game: Specimen, moment: int) -> Record | None:
    is_own = _stores(list(_turns(game)), lambda turn: turn.own[moment])
    return _without(game, "opponent_regent") if is_own else None


def shifts_moved(game: Specimen, late_by: int) -> Record:
    return game.logged | {"plies": _moved(game.logged["plies"], "shift", late_by, None)}


def shifts_left_out(game: Specimen) -> Record | None:
    """Each is read from the Regent that the next ply stores. A side that logs one is left alone."""
    plies = game.logged["plies"]
    silent = [not any(ply.get("shift") for ply in plies[side::2]) for side in (0, 1)]
    replay, mended = Replay(game.logged, 0, game.context), list(plies)
    for index, following in enumerate(plies[1:]):
        if silent[index % 2]:
            mended[index] = _with_shift(plies[index], following.get("opponent_regent"), replay.game)
        if not replay.turn(turn_only(in_uci(mended[index], replay.game))):
            break
    return None if mended == plies else game.logged | {"plies": mended}


def beliefs_moved(game: Specimen, late_by: int) -> Record:
    """A belief that fell off an end of the game is taken to have been there."""
    plies = _moved(game.logged["plies"], "belief", late_by, {})
    return game.logged | {"plies": [ply | {"probes": None} for ply in plies]}


def colour_swapped(game: Specimen) -> Record:
    return game.logged | {"model_color": OPPONENT[game.logged["model_color"]]}


def winner_swapped(game: Specimen) -> Record | None:
    result = game.logged["result"]
    if result.get("winner") is None:
        return None
    return game.logged | {"result": result | {"winner": OPPONENT[result["winner"]]}}


def _turns(game: Specimen) -> Iterator[_Turn]:
    replay = Replay(game.logged, 0, game.context)
    for record in game.logged["plies"]:
        mover, opposing = replay.game.mover, replay.game.waiting.regent
        before = mover.regent
        if not replay.turn(turn_only(record)):
            return
        shifted = SQUARES_IN_ANY_CASE.get(record.get("shift") or "", before)
        yield _Turn(record, replay.game.position, (before, shifted, mover.regent), opposing)


def _stores(turns: list[_Turn], square_of: Callable[[_Turn], Square]) -> bool:
    has_any = any(turn.record.get("opponent_regent") for turn in turns)
    return has_any and not _differs(turns, square_of)


def _differs(turns: list[_Turn], square_of: Callable[[_Turn], Square]) -> bool:
    return any(
        SQUARES_IN_ANY_CASE.get(stored) != square_of(turn)
        for turn in turns
        if (stored := turn.record.get("opponent_regent")) is not None
    )


def _without(game: Specimen, *keys: str) -> Record:
    return game.logged | {"plies": [ply | dict.fromkeys(keys) for ply in game.logged["plies"]]}


def _moved(plies: list[Record], key: str, late_by: int, lost: object) -> list[Record]:
    sources = (index + late_by for index in range(len(plies)))
    return [
        ply | {key: plies[source].get(key) if 0 <= source < len(plies) else lost}
        for ply, source in zip(plies, sources, strict=True)
    ]


def _with_shift(record: Record, stored: str | None, game: Game) -> Record:
    if stored not in SQUARES_IN_ANY_CASE:
        return record
    regent = SQUARES_IN_ANY_CASE[stored]
    text = in_uci(record | {"shift": stored}, game)["move"]
    if text not in (None, PASS):
        try:
            move = parse_uci(text)
        except ValueError:
            return record
        if move.target == regent:
            regent = move.origin
    return record if regent == game.mover.regent else record | {"shift": SQUARE_NAMES[regent]}
