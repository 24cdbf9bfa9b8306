"""The slips that games show: their symptoms, the ways to undo them, and what to change."""

from functools import partial
from typing import NamedTuple

from verify.inquire.causes.conversion import undoing
from verify.inquire.causes.conversion.specimens import UNEXPLAINED, Outcome, Specimen
from verify.inquire.causes.conversion.undoing import Undo

_STORED = frozenset({"position-mismatch", "regent-mismatch"})
_PLAY = frozenset({"illegal-shift", "illegal-move", "result-mismatch", "regent-mismatch"})
_BELIEFS = frozenset({"belief-missing", "belief-status"})
_NUMBERS = frozenset({UNEXPLAINED, "belief-status", "belief-content"})
_OF_SCORING = frozenset({"claim-mismatch", "conclusion-fails"})
_OF_SHIFTS = _PLAY | _OF_SCORING | {"opponent-policy"}
_OFFSETS = {1: "one ply late", -1: "one ply early", 2: "two plies late", -2: "two plies early"}


class Slip(NamedTuple):
    name: str
    symptoms: frozenset[str]  # Undoing it must leave none of them.
    undo: Undo
    seen: str
    advice: str
    entails: frozenset[str] = frozenset()  # further findings that follow from it

    def is_rival_of(self, other: "Slip") -> bool:
        return self.symptoms == other.symptoms and self.symptoms in (_BELIEFS, _PLAY)

    def undone(self, game: Specimen) -> Outcome | None:
        """The game's outcome without the slip, if that clears it."""
        if (logged := self.undo(game)) is None:
            return None
        after = game.outcome(logged)
        if after.codes & self.symptoms or not (before := game.as_logged).codes & self.symptoms:
            return None
        if after.is_broken and not before.is_broken:
            return None  # Its symptoms may only be out of sight.
        if self.symptoms == _BELIEFS:
            # A belief is in its place where it names the opponent's pieces as they stand.
            most_dead = before.dead if before.named else after.named / 2
            return after if after.dead <= most_dead else None
        return after if self.symptoms != _NUMBERS or after.named > after.dead else None


def _sorted_as_text(symptoms: frozenset[str], undo: Undo) -> Slip:
    return Slip(
        "plies-sorted-as-text",
        symptoms,
        undo,
        "the plies stand in the order 1, 10, 11, …, 2",
        "Sort them by int(number), not by text.",
        entails=_STORED | _BELIEFS | _OF_SHIFTS,
    )


def _own_regent(moment: int) -> Slip:
    return Slip(
        "own-regent",
        frozenset({"regent-mismatch"}),
        partial(undoing.own_regent, moment=moment),
        "`opponent_regent` holds the mover's own Regent",
        "Give the square of the waiting side's Regent, or leave the key out.",
    )


# Where several clear the same symptom equally well, the first stands.
SLIPS = [
    Slip(
        "plies-from-0",
        frozenset({"ply-sequence"}),
        undoing.plies_from_0,
        "the plies are numbered from 0",
        "Add 1 to `ply`.",
    ),
    _sorted_as_text(frozenset({"ply-sequence"}), undoing.numbers_as_text),
    *(
        _sorted_as_text(_STORED | _PLAY, partial(undoing.plies_as_text, first=first))
        for first in (1, 0)
    ),
    Slip(
        "winner-swapped",
        frozenset({"result-mismatch"}),
        undoing.winner_swapped,
        "`winner` is the side that lost",
        "Give the colour that won: 1-0 is white, whichever side the model had.",
    ),
    _own_regent(moment=0),
    _own_regent(moment=1),
    Slip(
        "state-after-move",
        _STORED,
        undoing.state_after_move,
        "the stored state describes the position after the turn",
        "Give `fen` and `opponent_regent` as they were before it, or leave them out.",
    ),
    _own_regent(moment=2),
    Slip(
        "shifts-left-out",
        frozenset({"regent-mismatch", "illegal-shift"}),
        undoing.shifts_left_out,
        "the stored Regents move, and no shift is logged",
        "Give each Crown Shift, the opponent's too, as `shift` on the ply of its turn.",
        entails=_OF_SHIFTS,
    ),
    *(
        Slip(
            "shifts-misplaced",
            _PLAY,
            partial(undoing.shifts_moved, late_by=offset),
            f"each shift stands {words}",
            "A shift belongs to the move that follows it: White's move n is ply 2n − 1, "
            "and Black's is ply 2n.",
            entails=_OF_SHIFTS,
        )
        for offset, words in _OFFSETS.items()
    ),
    Slip(
        "percentages",
        _NUMBERS,
        undoing.percentages,
        "the probabilities sum to 100",
        "Divide each `p`, and `other`, by 100.",
        entails=_OF_SCORING,
    ),
    Slip(
        "colour-swapped",
        _BELIEFS,
        undoing.colour_swapped,
        "`model_color` is the opponent's colour",
        "Give the colour of the side that states the beliefs.",
        entails=_OF_SCORING | {"color-balance", "opponent-policy"},
    ),
    *(
        Slip(
            "beliefs-misplaced",
            _BELIEFS,
            partial(undoing.beliefs_moved, late_by=offset),
            f"each belief stands {words}",
            "A belief belongs on the ply of the model's move that follows it, counted from 1.",
            entails=_OF_SCORING,
        )
        for offset, words in _OFFSETS.items()
    ),
]
