"""The quick ways of finding captures, against the list of all legal moves."""

from random import Random

import pytest

from replay.board import OPPONENT, squares_of
from replay.fen import parse_fen
from replay.moves import (
    capturable_squares,
    legal_captures_of,
    legal_moves,
)
from replay.position import START


@pytest.mark.parametrize("seed", range(4))
def test_captures_are_the_legal_moves_that_take_something(seed):
    random, position = Random(seed), START
    for _ in range(80):
        for mode in ("regent", "king"):
            moves = sorted(legal_moves(position, mode))
            taken = {position.captured_square(move) for move in moves} - {None}
            assert capturable_squares(position, mode) == taken
            for victim in squares_of(position.board, OPPONENT[position.turn]):
                taking = [move for move in moves if position.captured_square(move) == victim]
                assert sorted(legal_captures_of(position, victim, mode)) == taking
        if not moves:
            break
        position = position.after(random.choice(moves))


@pytest.mark.parametrize("mode", ["king", "regent"])
def test_black_takes_en_passant_the_pawn_beside_it(mode):
    assert capturable_squares(parse_fen("4k3/8/8/8/3pP3/8/8/4K3 b - e3"), mode) == {28}
