"""Legal moves. Regent Mode has the pseudo-legal ones; King Mode filters them and adds castling.

`is_legal` judges one move and `legal_moves` lists them all. A test checks that they agree.
"""

from collections.abc import Iterator
from typing import Literal

from replay.board import (
    BETWEEN,
    EMPTY,
    FORWARD,
    OPPONENT,
    PAWN,
    PIECES,
    RAYS,
    Square,
    attackers,
    is_clear,
    is_king_attacked,
    squares_of,
)
from replay.position import CASTLINGS, Move, Position

Mode = Literal["king", "regent"]

_PROMOTIONS = ("q", "r", "b", "n")
_NO_PROMOTION = ("",)
_PAWN_HOME_RANK = {"white": 1, "black": 6}


def mode_with_regent(piece: str) -> Mode:
    """The mode of a side whose Regent is this piece."""
    return "king" if piece in "Kk" else "regent"


def is_legal(position: Position, move: Move, mode: Mode) -> bool:
    """Whether the side to move may play `move` in that mode."""
    return after_if_legal(position, move, mode) is not None


def after_if_legal(position: Position, move: Move, mode: Mode) -> Position | None:
    """The position after `move`, or None if the move is illegal."""
    if is_pseudo_legal(position, move):
        after = position.after(move)
        # The other side's Regent is secret, so even a move that takes it must pass this test.
        return None if mode == "king" and is_king_attacked(after.board, position.turn) else after
    castles = mode == "king" and position.is_castling(move) and _may_castle(position, move)
    return position.after(move) if castles else None


def is_pseudo_legal(position: Position, move: Move) -> bool:
    """Whether the piece moves that way, check ignored. Castling is not pseudo-legal."""
    board, turn, _, en_passant = position
    origin, target, promotion = move
    piece, own = board[origin], PIECES[turn]
    if piece not in own or board[target] in own or promotion not in _promotions(piece, target):
        return False
    between = BETWEEN[piece][origin].get(target)
    if piece in "Pp":
        if between is None:
            return target in _pawn_steps(position, origin)
        return board[target] != EMPTY or target == en_passant
    return between is not None and is_clear(board, between)


def legal_moves(position: Position, mode: Mode) -> Iterator[Move]:
    """Every legal move: captures first, then quiet moves, then castling."""
    yield from legal_captures(position, mode)
    for move in _quiet_moves(position):
        if mode == "regent" or _keeps_king_safe(position, move):
            yield move
    if mode == "king":
        for move in CASTLINGS:
            if position.is_castling(move) and _may_castle(position, move):
                yield move


def has_legal_move(position: Position, mode: Mode) -> bool:
    """Whether the side to move has any legal move."""
    return next(legal_moves(position, mode), None) is not None


def is_checkmated(position: Position, mode: Mode) -> bool:
    """Whether the side to move is in King Mode, is in check and has no legal move."""
    return (
        mode == "king"
        and is_king_attacked(position.board, position.turn)
        and not has_legal_move(position, mode)
    )


def legal_captures(position: Position, mode: Mode) -> list[Move]:
    """Every legal move that takes a piece."""
    found = _en_passant_captures(position)
    for origin, target in _attacks_on_pieces(position):
        found += _moves(position.board[origin], origin, target)
    return _allowed(position, found, mode)


def capturable_squares(position: Position, mode: Mode) -> set[Square | None]:
    """Where the pieces stand that some legal move takes."""
    if mode == "regent" and position.en_passant is None:
        return {target for _, target in _attacks_on_pieces(position)}
    return set(map(position.captured_square, legal_captures(position, mode)))


def legal_captures_of(position: Position, victim: Square, mode: Mode) -> list[Move]:
    """The legal moves that take the opposing piece on `victim`, en passant included."""
    board, turn, _, en_passant = position
    found = _en_passant_captures(position) if en_passant == victim + FORWARD[turn] else []
    for origin in attackers(board, victim, turn):
        found += _moves(board[origin], origin, victim)
    return _allowed(position, found, mode) if found else []


def _attacks_on_pieces(position: Position) -> Iterator[tuple[Square, Square]]:
    """The origin and target of each attack by the side to move on an opposing piece."""
    board, turn, _, _ = position
    enemies = PIECES[OPPONENT[turn]]
    for origin in squares_of(board, turn):
        for ray in RAYS[board[origin]][origin]:
            for target in ray:
                piece = board[target]
                if piece != EMPTY:
                    if piece in enemies:
                        yield origin, target
                    break


def _allowed(position: Position, pseudo_legal: list[Move], mode: Mode) -> list[Move]:
    """Those of the pseudo-legal moves that the mode allows."""
    if mode == "regent":
        return pseudo_legal
    return [move for move in pseudo_legal if _keeps_king_safe(position, move)]


def _keeps_king_safe(position: Position, move: Move) -> bool:
    return not is_king_attacked(position.after(move).board, position.turn)


def _quiet_moves(position: Position) -> Iterator[Move]:
    board = position.board
    for origin in squares_of(board, position.turn):
        piece = board[origin]
        rays = [_pawn_steps(position, origin)] if piece in "Pp" else RAYS[piece][origin]
        for ray in rays:
            for target in ray:
                if board[target] != EMPTY:
                    break
                yield from _moves(piece, origin, target)


def _pawn_steps(position: Position, origin: Square) -> tuple[Square, ...]:
    """The empty squares to which the pawn on `origin` can step forward."""
    board, turn, _, _ = position
    one, two = origin + FORWARD[turn], origin + 2 * FORWARD[turn]
    if board[one] != EMPTY:
        return ()
    if origin // 8 == _PAWN_HOME_RANK[turn] and board[two] == EMPTY:
        return (one, two)
    return (one,)


def _en_passant_captures(position: Position) -> list[Move]:
    board, turn, _, skipped = position
    if skipped is None:
        return []
    origins = attackers(board, skipped, turn)
    return [Move(origin, skipped) for origin in origins if board[origin] == PAWN[turn]]


def _promotions(piece: str, target: Square) -> tuple[str, ...]:
    return _PROMOTIONS if piece in "Pp" and target // 8 in (0, 7) else _NO_PROMOTION


def _moves(piece: str, origin: Square, target: Square) -> list[Move]:
    """The move from `origin` to `target`, or the four moves if it promotes."""
    return [Move(origin, target, promotion) for promotion in _promotions(piece, target)]


def _may_castle(position: Position, move: Move) -> bool:
    """Whether the right remains, the way is clear, and the king meets no attack on its way."""
    board, turn, rights, _ = position
    right, rook_origin, rook_target = CASTLINGS[move]
    return (
        right in rights
        and right in PIECES[turn]
        and is_clear(board, BETWEEN["R"][move.origin][rook_origin])
        and not any(
            attackers(board, square, OPPONENT[turn])
            for square in (move.origin, rook_target, move.target)
        )
    )
