"""What is kept of the opponent's turns, to hold its shifts against the policy of the paper's §4.

Each term leaves room for any fair reading of that policy: docs/reference/opponent.md.
"""

from typing import NamedTuple

from replay.board import KING, Square, attackers, squares_of
from replay.game import Game
from replay.moves import has_legal_move, legal_captures_of

FIRST_SHIFT = 4  # the earliest move
COOLDOWN = 15  # whatever the release's reading


class Turn(NamedTuple):
    """A played ply of the opponent's on which it might shift, as it stood before any shift."""

    ply: int
    move: int  # its completed moves plus 1
    is_fresh: bool  # the first move on which it might
    is_open: bool  # it has somewhere safe to shift to, and is asked
    is_attacked: bool  # its Regent is, as in chess
    is_threatened: bool  # by a piece that is not pinned
    shifts: bool
    shifts_to_king: bool

    @property
    def is_quiet(self) -> bool:
        return self.is_open and not self.is_attacked

    @property
    def is_threat(self) -> bool:
        return self.is_open and not self.is_fresh and self.is_threatened


def observe_turn(game: Game, shift: Square | None, last_shift: int | None) -> Turn | None:
    """None where it is too early to shift. `last_shift` is that shift's move."""
    side, position, enemy = game.mover, game.position, game.waiting.color
    move, fresh = side.moves + 1, FIRST_SHIFT if last_shift is None else last_shift + COOLDOWN
    if move < fresh:
        return None
    board = position.board
    king = board.find(KING[side.color])
    hideouts = (each for each in squares_of(board, side.color) if each not in (side.regent, king))
    has_hideout = any(not attackers(board, each, enemy) for each in hideouts)
    return Turn(
        ply=game.plies + 1,
        move=move,
        is_fresh=move == fresh,
        is_open=has_hideout and (has_legal_move(position, side.mode) or game.is_checkmated()),
        is_attacked=bool(attackers(board, side.regent, enemy)),
        is_threatened=bool(legal_captures_of(position.after_pass(), side.regent, "king")),
        shifts=shift is not None,
        shifts_to_king=shift == king,
    )
