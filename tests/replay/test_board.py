"""The tables that `board` builds when it is imported, with python-chess as the judge."""

import chess
import pytest

from replay import board


@pytest.mark.parametrize(
    ("letter", "directions", "reach"),
    [
        ("P", [(-1, 1), (1, 1)], 1),
        ("N", board._JUMPS, 1),
        ("Q", board._STRAIGHT + board._DIAGONAL, 7),
        ("p", [(-1, -1), (1, -1)], 1),
    ],
)
def test_rays_cover_what_a_lone_piece_attacks_and_know_the_squares_between(
    letter, directions, reach
):
    by_square = board._rays(directions, reach)
    assert by_square == board.RAYS[letter]
    for square, rays in enumerate(by_square):
        alone = chess.Board.empty()
        alone.set_piece_at(square, chess.Piece.from_symbol(letter))
        between = board._squares_between(rays)
        assert set(between) == set(alone.attacks(square))
        for target, squares in between.items():
            assert set(squares) == set(chess.SquareSet.between(square, target))


def test_each_kind_of_a_sides_pieces_has_a_bit_and_nothing_else_has():
    translated = b"pnbrqk.PK".translate(board._kind_bits("black"))
    assert list(translated) == [1, 2, 4, 8, 16, 32, 0, 0, 0]
