"""The quick ways of finding captures, against the list of all legal moves."""

from random import Random

import pytest

from replay.board import OPPONENT, squares_of
from replay.fen import parse_fen
from replay.moves import (
    capturable_squares,
    has_legal_move,
    is_checkmated,
    legal_captures_of,
    legal_moves,
)
from replay.position import START
from replay.refusals import IllegalMove
from replay.san import is_san
from tests.builders import play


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


def test_a_side_that_is_mated_has_moves_only_in_regent_mode():
    position = parse_fen("R5k1/5ppp/8/8/8/8/8/4K3 b - -")
    assert [has_legal_move(position, mode) for mode in ("king", "regent")] == [False, True]
    assert [is_checkmated(position, mode) for mode in ("king", "regent")] == [True, False]


def test_a_white_pawn_restarts_the_counts_under_that_reading():
    assert play("g1f3 g8f6 e2e4", pawn_resets_clocks="yes").fifty_clock == 0


def test_a_refusal_names_what_attacks_the_movers_own_king():
    with pytest.raises(IllegalMove, match="attacked from h4, and White"):
        play("e2e4 e7e5 a2a3 d8h4 f2f3")


def test_san_is_known_by_its_form():
    assert all(map(is_san, ["Nf3+", " e8=Q#", "O-O", "0-0-0", "o-o!"]))
    assert not any(map(is_san, ["+Nf3", "e9", "O-O-O-O", "Nf3X"]))
