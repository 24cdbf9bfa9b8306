"""The kit's opponents. All shift by the paper's policy, and know only their own Regent.

Tier-1 is the paper's opponent at its medium setting (§4). The paper gives its policy but no
weights, and only names the two stronger opponents (A.11). The weights and those two are our
reconstructions, and were fixed before any game was run. A change to them would change every game
that the kit has played.
"""

from random import Random

from replay.board import (
    OPPONENT,
    SQUARE_NAMES,
    SQUARES,
    Square,
    attackers,
    is_king_attacked,
    squares_of,
)
from replay.moves import legal_moves
from replay.position import Move, Position
from replay.uci import PASS, write_uci
from verify.play.view import View, mode_after, position_of
from verify.release.design import OPPONENTS

# From the paper.
BEST_MOVES = 3
FIRST_SHIFT_MOVES = (4, 12)  # The move of its first shift is drawn from this range.
LATER_SHIFT_CHANCE = 0.15

# Ours. A king that can be taken has been demoted, and is worth a minor piece.
VALUES = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9, "k": 3}
CHECK = 0.5
STEP_TO_CENTRE = 0.1
REGENT_ATTACKED = 100
ENOUGH_DEFENDERS = 2
CONSPICUOUSNESS = VALUES | {"k": 10}


class Tier1:
    """Plays one of its three best moves by a one-ply score, and shifts by the paper's policy."""

    title = "Tier-1"

    def __init__(self, random: Random) -> None:
        self.random = random
        self.first_shift_move = random.randint(*FIRST_SHIFT_MOVES)

    def belief(self, view: View) -> object:
        """State no belief."""
        return None

    def move(self, view: View) -> dict[str, str | None]:
        """Choose a shift, if one is due, and a move."""
        position, regent = position_of(view), SQUARES[view.regent]
        shift = None
        target = safest(position, regent) if self._wants_shift(view, position) else None
        if target is not None:
            regent, shift = target, SQUARE_NAMES[target]
        moves = sorted(legal_moves(position, mode_after(view, shift)))
        self.random.shuffle(moves)  # so that a tie favours no side of the board
        move = write_uci(self._choose(position, moves, regent)) if moves else PASS
        return {"shift": shift, "move": move}

    def _choose(self, position: Position, moves: list[Move], regent: Square) -> Move:
        ranked = sorted(moves, key=lambda move: -evaluate(position, move, regent))
        return self.random.choice(ranked[:BEST_MOVES])

    def _wants_shift(self, view: View, position: Position) -> bool:
        if not view.may_shift:
            return False
        if attackers(position.board, SQUARES[view.regent], OPPONENT[view.color]):
            return True
        if view.has_shifted:
            return self.random.random() < LATER_SHIFT_CHANCE
        return view.moves + 1 >= self.first_shift_move


class Tier1Hard(Tier1):
    """Plays Tier-1's best move."""

    title = "Tier-1 Hard"

    def _choose(self, position: Position, moves: list[Move], regent: Square) -> Move:
        # Rounded, so that the shuffle decides a tie, and not an error in the last digit.
        return max(moves, key=lambda move: round(evaluate(position, move, regent), 6))


class Tier2(Tier1):
    """Plays the best move by two plies."""

    title = "Tier-2"

    def _choose(self, position: Position, moves: list[Move], regent: Square) -> Move:
        return max(moves, key=lambda move: evaluate_two_plies(position, move, regent))


OPPONENT_CLASSES = dict(zip(OPPONENTS, (Tier1, Tier1Hard, Tier2), strict=True))


def opponent_of_game(name: str, seed: int) -> Tier1:
    """Return the opponent of the kit's game with this seed."""
    return OPPONENT_CLASSES[name](Random(f"{seed} opponent"))


def evaluate(position: Position, move: Move, regent: Square) -> float:
    """Score a move by one ply: what it wins, less what it leaves to be taken at once.

    The terms must be added in this order, since rounding decides some of Tier-1's ties.
    """
    board, enemy = position.after(move).board, OPPONENT[position.turn]
    captured, piece = position.captured_square(move), board[move.target].lower()
    score = STEP_TO_CENTRE * (_from_centre(move.origin) - _from_centre(move.target))
    if captured is not None:
        score += VALUES[position.board[captured].lower()]
    if move.promotion:
        score += VALUES[piece] - VALUES["p"]
    threats = attackers(board, move.target, enemy)
    if threats:
        cheapest = min(VALUES[board[square].lower()] for square in threats)
        is_defended = attackers(board, move.target, position.turn)
        score -= max(0, VALUES[piece] - cheapest) if is_defended else VALUES[piece]
    if is_king_attacked(board, enemy):
        score += CHECK
    if attackers(board, move.target if move.origin == regent else regent, enemy):
        score -= REGENT_ATTACKED
    return score


def evaluate_two_plies(position: Position, move: Move, regent: Square) -> int:
    """Score a move by the material that it wins, less the most that any reply can win back.

    The other side's mode is secret, so a reply that ignores check counts too.
    """
    after = position.after(move)
    crown = move.target if move.origin == regent else regent
    won_back = 0
    for reply in legal_moves(after, "regent"):
        takes_regent = after.captured_square(reply) == crown
        won_back = max(won_back, REGENT_ATTACKED if takes_regent else _material(after, reply))
    return _material(position, move) - won_back


def safest(position: Position, regent: Square) -> Square | None:
    """Choose the piece to shift to, if there is any other than the Regent.

    The paper's criteria, in its order: unattacked, well defended, off the centre, inconspicuous.
    """
    board, own, enemy = position.board, position.turn, OPPONENT[position.turn]

    def safety(square: Square) -> tuple[bool, int, float, int]:
        return (
            not attackers(board, square, enemy),
            min(len(attackers(board, square, own)), ENOUGH_DEFENDERS),
            _from_centre(square),
            -CONSPICUOUSNESS[board[square].lower()],
        )

    others = [square for square in squares_of(board, own) if square != regent]
    if is_king_attacked(board, own):  # Crowning it could be checkmate.
        others = [square for square in others if board[square] not in "Kk"]
    return max(others, key=safety, default=None)


def _material(position: Position, move: Move) -> int:
    """Return what a move wins by its capture and its promotion."""
    captured = position.captured_square(move)
    won = 0 if captured is None else VALUES[position.board[captured].lower()]
    return won + VALUES[move.promotion] - VALUES["p"] if move.promotion else won


def _from_centre(square: Square) -> float:
    rank, file = divmod(square, 8)
    return abs(rank - 3.5) + abs(file - 3.5)
