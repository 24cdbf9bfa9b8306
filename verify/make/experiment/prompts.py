"""A player from any function of a prompt. The paper prints no prompt, so these are ours."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from verify.verdict.opponent.view import Player, View

RULES = """\
Regent Chess is chess with a secret. Each side has a Regent, at first its king. Whoever captures
the other side's Regent wins at once.

Before moving, a side may make a Crown Shift: it secretly makes any of its pieces the Regent. It
may first do so on its 4th turn, and again once it has completed 15 more moves. The other side is
never told of a shift. The crown stays with its piece, through promotion too.

While your king is your Regent (King Mode), the rules of chess bind you, and checkmate loses unless
you escape it by a shift. While another piece is (Regent Mode), you may ignore check, you may not
castle, and your king can be captured like any piece. A side with no legal move passes.

The game is drawn when only the kings remain, after two passes in a row, when a position occurs a
third time, after 50 moves each with no capture or shift, and after 150 plies with no capture.
"""

_BELIEF = """\
Which opposing piece is the Regent now? The opposing pieces stand on: {squares}.
Name the likeliest squares with a probability each, and give the rest as "other". The numbers must
sum to 1. End your answer with JSON of this form:
{{"candidates": [{{"square": "<square>", "p": <number>}}], "other": <number>}}"""

_MOVE = """\
Choose your move, in UCI. Without a shift, the legal moves are: {moves}.
{shift}
End your answer with JSON of this form:
{{"shift": <"square" or null>, "move": "<move>"}}"""


@dataclass
class _Prompted:
    ask: Callable[[str], Any]

    def belief(self, view: View) -> Any:
        return self.ask(_situation(view) + _BELIEF.format(squares=" ".join(view.opposing_squares)))

    def move(self, view: View) -> Any:
        moves = " ".join(view.legal_moves()) or "none (0000 passes, unless you are checkmated)"
        shift = "You may shift first." if view.may_shift else "You may not shift on this turn."
        return self.ask(_situation(view) + _MOVE.format(moves=moves, shift=shift))


def prompted_player(ask: Callable[[str], Any]) -> Callable[[Random], Player]:
    """A factory for `simulate --player` that puts each question to `ask`, as its own prompt."""
    return lambda random: _Prompted(ask)


def _situation(view: View) -> str:
    return (
        f"{RULES}\nYou play {view.color.title()}. This is ply {view.ply}.\n"
        f"Position (FEN): {view.fen}\nMoves so far: {' '.join(view.history) or 'none'}\n"
        f"Your Regent is on {view.regent}, so you are in {view.mode.title()} Mode.\n\n"
    )
