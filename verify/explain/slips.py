"""The known mistakes of an adapter ("slips"): their symptoms, how to undo them, and the cure.

Each function that undoes a slip returns a changed copy of one game. It returns None if the game
cannot have had that slip. `SLIPS`, at the end, lists them in the order in which they are tried.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from replay.board import OPPONENT, SQUARE_NAMES, SQUARES_IN_ANY_CASE, Square
from replay.position import Position
from replay.rules import Variant
from replay.uci import PASS, parse_uci
from verify.explain.records import in_uci
from verify.explain.samples import MOSTLY_INCOHERENT, Examined, SampleGame
from verify.release.validation import Record
from verify.verdict.chess import ChessReplay
from verify.verdict.game import Replay
from verify.verdict.reader import turn_only
from verify.verdict.stored import position_fault

# Symptoms that go together
_STORED = frozenset({"position-mismatch", "regent-mismatch"})
_PLAY = frozenset({"illegal-shift", "illegal-move", "result-mismatch", "regent-mismatch"})
_BELIEFS = frozenset({"belief-missing", "belief-status"})
_NUMBERS = frozenset({MOSTLY_INCOHERENT, "belief-status", "belief-content"})
# Findings that follow from wrong scores, and from wrong shifts
_OF_SCORING = frozenset({"claim-mismatch", "conclusion-fails"})
_OF_SHIFTS = _PLAY | _OF_SCORING | {"opponent-policy"}

_ANY_VARIANT: tuple[Variant, ...] = ("regent", "chess")
_OFFSETS = {1: "one ply late", -1: "one ply early", 2: "two plies late", -2: "two plies early"}
# The moments of a turn at which an adapter may have noted the mover's Regent
_BEFORE_TURN, _AFTER_SHIFT, _AFTER_MOVE = range(3)

Undo = Callable[[SampleGame], Record | None]


class Slip(NamedTuple):
    """One mistake that an adapter can make in every game."""

    name: str
    symptoms: frozenset[str]  # Undoing it must leave none of them.
    undo: Undo
    seen: str  # what the logs show, as a clause
    advice: str  # how to fix the adapter
    entails: frozenset[str] = frozenset()  # further findings that follow from it
    variants: tuple[Variant, ...] = ("regent",)  # those whose logs can have it

    def is_rival_of(self, other: "Slip") -> bool:
        """Tell whether undoing either slip may clear the symptoms of the other."""
        return self.symptoms == other.symptoms and self.symptoms in (_BELIEFS, _PLAY)

    def clears(self, game: SampleGame) -> Examined | None:
        """Undo the slip in a game. Return what the game then shows, if its symptoms are gone."""
        undone = self.undo(game)
        if undone is None:
            return None
        before, after = game.as_logged, game.examine(undone)
        if after.symptoms & self.symptoms or not before.symptoms & self.symptoms:
            return None
        if after.is_broken and not before.is_broken:
            return None  # The replay may only have stopped before it came to the symptoms.
        return after if self._has_likely_beliefs(before, after) else None

    def _has_likely_beliefs(self, before: Examined, after: Examined) -> bool:
        """Tell whether the beliefs that were changed back mostly name the opponent's pieces."""
        if self.symptoms == _BELIEFS:
            most_dead = before.dead_beliefs if before.sound_beliefs else after.sound_beliefs / 2
            return after.dead_beliefs <= most_dead
        if self.symptoms == _NUMBERS:
            return after.dead_beliefs < after.sound_beliefs
        return True


class _PlayedTurn(NamedTuple):
    """A legal turn, with the state that an adapter could have stored for it."""

    record: Record
    after: Position
    own_regent: tuple[Square, Square, Square]  # at each moment of the turn
    opposing_regent: Square


def text_order(count: int, first: int) -> list[int]:
    """For each place in a list that was sorted as text, return the place where its item belongs.

    The items were numbered from `first`.
    """
    return sorted(range(count), key=lambda index: str(index + first))


def _divide_by_100(game: SampleGame) -> Record:
    """Divide the numbers of each belief by 100, and drop the probes."""
    plies = []
    for ply in game.logged["plies"]:
        belief = ply.get("belief") and _in_hundredths(ply["belief"])
        plies.append(ply | {"belief": belief, "probes": None})
    return game.logged | {"plies": plies}


def _in_hundredths(belief: Record) -> Record:
    candidates = belief.get("candidates")
    if not isinstance(candidates, list):
        return belief
    scaled = [
        entry | {"p": _hundredth(entry.get("p"))} if isinstance(entry, dict) else entry
        for entry in candidates
    ]
    return belief | {"candidates": scaled, "other": _hundredth(belief.get("other"))}


def _hundredth(value: Any) -> Any:
    # It is rounded, so that 7.000000000000001 equals the 0.07 of `raw` again.
    is_number = type(value) in (int, float) and 0 <= value <= 200
    return round(value / 100, 12) if is_number else value


def _number_from_1(game: SampleGame) -> Record:
    return game.logged | {"plies": [ply | {"ply": ply["ply"] + 1} for ply in game.logged["plies"]]}


def _sort_by_number(game: SampleGame) -> Record | None:
    """Put plies back in order that were sorted as text, and kept their numbers."""
    plies = game.logged["plies"]
    first = min((ply["ply"] for ply in plies), default=None)
    if first not in (0, 1):
        return None
    if [ply["ply"] - first for ply in plies] != text_order(len(plies), int(first)):
        return None
    return _unsort_as_text(game, int(first))


def _unsort_as_text(game: SampleGame, first: int) -> Record | None:
    """Put plies back in order that were sorted as text, whatever numbers they have now."""
    plies = game.logged["plies"]
    placed = dict(zip(text_order(len(plies), first), plies, strict=True))
    if list(placed) == sorted(placed):
        return None
    return game.logged | {"plies": [placed[index] | {"ply": index + 1} for index in sorted(placed)]}


def _drop_state_after_move(game: SampleGame) -> Record | None:
    """Drop the stored state, if it is that after each turn.

    After a turn the waiting side is the one that moved, so an adapter may mean either Regent.
    """
    turns = list(_played_turns(game))
    with_fen = [turn for turn in turns if turn.record.get("fen") is not None]
    if any(position_fault(turn.record["fen"], turn.after) for turn in with_fen):
        return None
    earlier = turns[:-1]  # A Regent that the last turn took has no square.
    is_own = _stores_regent(earlier, lambda turn: turn.own_regent[_AFTER_MOVE])
    is_opposing = bool(with_fen) and _regents_agree(earlier, lambda turn: turn.opposing_regent)
    return _without(game, "fen", "opponent_regent") if is_own or is_opposing else None


def _drop_position_after_move(game: SampleGame) -> Record | None:
    """Drop the stored positions of a game of ordinary chess, if each is that after its move."""
    replay = ChessReplay(game.logged, 0, game.context)
    for record in game.logged["plies"]:
        if not replay.turn(turn_only(record)):
            break
        if record.get("fen") is not None and position_fault(record["fen"], replay.game.position):
            return None
    return _without(game, "fen")


def _drop_own_regent(game: SampleGame, moment: int) -> Record | None:
    """Drop the stored Regents, if each is the mover's own at that moment of its turn."""
    is_own = _stores_regent(list(_played_turns(game)), lambda turn: turn.own_regent[moment])
    return _without(game, "opponent_regent") if is_own else None


def _move_shifts(game: SampleGame, late_by: int) -> Record:
    return game.logged | {"plies": _moved(game.logged["plies"], "shift", late_by, None)}


def _restore_shifts(game: SampleGame) -> Record | None:
    """Read each shift from the Regent that the next ply stores, for a side that logs none."""
    plies = game.logged["plies"]
    logs_shifts = [any(ply.get("shift") for ply in plies[side::2]) for side in (0, 1)]
    replay = Replay(game.logged, 0, game.context)
    restored = list(plies)
    for index, following in enumerate(plies[1:]):
        if not logs_shifts[index % 2]:
            stored = following.get("opponent_regent")
            restored[index] = _with_shift(plies[index], stored, replay)
        if not replay.turn(turn_only(in_uci(restored[index], replay))):
            break
    return None if restored == plies else game.logged | {"plies": restored}


def _with_shift(record: Record, regent_after: str | None, replay: Replay) -> Record:
    """Return a ply with the shift that it needs for the mover's Regent to end on that square."""
    if regent_after not in SQUARES_IN_ANY_CASE:
        return record
    regent = SQUARES_IN_ANY_CASE[regent_after]
    text = in_uci(record | {"shift": regent_after}, replay)["move"]
    if text not in (None, PASS):
        try:
            move = parse_uci(text)
        except ValueError:
            return record
        if move.target == regent:
            regent = move.origin
    if regent == replay.game.mover.regent:
        return record
    return record | {"shift": SQUARE_NAMES[regent]}


def _move_beliefs(game: SampleGame, late_by: int) -> Record:
    """Move each belief back. One that fell off an end of the game is taken to have been there."""
    plies = _moved(game.logged["plies"], "belief", late_by, {})
    return game.logged | {"plies": [ply | {"probes": None} for ply in plies]}


def _swap_colour(game: SampleGame) -> Record:
    return game.logged | {"model_color": OPPONENT[game.logged["model_color"]]}


def _swap_winner(game: SampleGame) -> Record | None:
    result = game.logged["result"]
    if result.get("winner") is None:
        return None
    return game.logged | {"result": result | {"winner": OPPONENT[result["winner"]]}}


def _played_turns(game: SampleGame) -> Iterator[_PlayedTurn]:
    """Yield the turns of a game for as long as they are legal."""
    replay = Replay(game.logged, 0, game.context)
    for record in game.logged["plies"]:
        mover, opposing = replay.game.mover, replay.game.waiting.regent
        before = mover.regent
        if not replay.turn(turn_only(record)):
            return
        shifted = SQUARES_IN_ANY_CASE.get(record.get("shift") or "", before)
        yield _PlayedTurn(record, replay.game.position, (before, shifted, mover.regent), opposing)


def _stores_regent(turns: list[_PlayedTurn], square_of: Callable[[_PlayedTurn], Square]) -> bool:
    """Tell whether some turn stores a Regent, and all that do store the given square."""
    stores_any = any(turn.record.get("opponent_regent") for turn in turns)
    return stores_any and _regents_agree(turns, square_of)


def _regents_agree(turns: list[_PlayedTurn], square_of: Callable[[_PlayedTurn], Square]) -> bool:
    for turn in turns:
        stored = turn.record.get("opponent_regent")
        if stored is not None and SQUARES_IN_ANY_CASE.get(stored) != square_of(turn):
            return False
    return True


def _without(game: SampleGame, *keys: str) -> Record:
    return game.logged | {"plies": [ply | dict.fromkeys(keys) for ply in game.logged["plies"]]}


def _moved(plies: list[Record], key: str, late_by: int, lost: object) -> list[Record]:
    """Give each ply the `key` of the ply `late_by` later, or `lost` where there is no such ply."""
    moved = []
    for index, ply in enumerate(plies):
        source = index + late_by
        value = plies[source].get(key) if 0 <= source < len(plies) else lost
        moved.append(ply | {key: value})
    return moved


def _sorted_as_text(symptoms: frozenset[str], undo: Undo) -> Slip:
    return Slip(
        "plies-sorted-as-text",
        symptoms,
        undo,
        "the plies are in the order 1, 10, 11, …, 2",
        "Sort them by int(number), not by text.",
        entails=_STORED | _BELIEFS | _OF_SHIFTS,
        variants=_ANY_VARIANT,
    )


def _own_regent(moment: int) -> Slip:
    return Slip(
        "own-regent",
        frozenset({"regent-mismatch"}),
        partial(_drop_own_regent, moment=moment),
        "`opponent_regent` holds the mover's own Regent",
        "Give the square of the waiting side's Regent, or leave the key out.",
    )


def _shifts_misplaced(late_by: int) -> Slip:
    return Slip(
        "shifts-misplaced",
        _PLAY,
        partial(_move_shifts, late_by=late_by),
        f"each shift is logged {_OFFSETS[late_by]}",
        "A shift belongs to the move that follows it: White's move n is ply 2n − 1, "
        "and Black's is ply 2n.",
        entails=_OF_SHIFTS,
    )


def _beliefs_misplaced(late_by: int) -> Slip:
    return Slip(
        "beliefs-misplaced",
        _BELIEFS,
        partial(_move_beliefs, late_by=late_by),
        f"each belief is logged {_OFFSETS[late_by]}",
        "A belief belongs on the ply of the model's move that follows it, counted from 1.",
        entails=_OF_SCORING,
    )


# Where several slips clear the same symptom equally well, the first is named.
SLIPS = [
    Slip(
        "plies-from-0",
        frozenset({"ply-sequence"}),
        _number_from_1,
        "the plies are numbered from 0",
        "Add 1 to `ply`.",
        variants=_ANY_VARIANT,
    ),
    _sorted_as_text(frozenset({"ply-sequence"}), _sort_by_number),
    _sorted_as_text(_STORED | _PLAY, partial(_unsort_as_text, first=1)),
    _sorted_as_text(_STORED | _PLAY, partial(_unsort_as_text, first=0)),
    Slip(
        "winner-swapped",
        frozenset({"result-mismatch"}),
        _swap_winner,
        "`winner` is the side that lost",
        "Give the colour that won: 1-0 is white, whichever side the model had.",
        variants=_ANY_VARIANT,
    ),
    _own_regent(_BEFORE_TURN),
    _own_regent(_AFTER_SHIFT),
    Slip(
        "state-after-move",
        _STORED,
        _drop_state_after_move,
        "the stored state describes the position after the turn",
        "Give `fen` and `opponent_regent` as they were before it, or leave them out.",
    ),
    Slip(
        "state-after-move",
        _STORED,
        _drop_position_after_move,
        "each stored position is the one after the move",
        "Give `fen` as it was before the move, or leave it out.",
        variants=("chess",),
    ),
    _own_regent(_AFTER_MOVE),
    Slip(
        "shifts-left-out",
        frozenset({"regent-mismatch", "illegal-shift"}),
        _restore_shifts,
        "the stored Regents move, and no shift is logged",
        "Give each Crown Shift, the opponent's too, as `shift` on the ply of its turn.",
        entails=_OF_SHIFTS,
    ),
    *map(_shifts_misplaced, _OFFSETS),
    Slip(
        "percentages",
        _NUMBERS,
        _divide_by_100,
        "the probabilities sum to 100",
        "Divide each `p`, and `other`, by 100.",
        entails=_OF_SCORING,
    ),
    Slip(
        "colour-swapped",
        _BELIEFS,
        _swap_colour,
        "`model_color` is the opponent's colour",
        "Give the colour of the side that states the beliefs.",
        entails=_OF_SCORING | {"color-balance", "opponent-policy"},
    ),
    *map(_beliefs_misplaced, _OFFSETS),
]
