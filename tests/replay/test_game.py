import random

import pytest

from replay.board import SQUARES, is_king_attacked
from replay.clues import Clues
from replay.game import Ending
from replay.moves import has_legal_move, is_checkmated, legal_moves
from replay.refusals import IllegalMove, IllegalShift
from tests.builders import WHITE_WINS, play, play_on

OPENING = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5"
SCHOLARS_MATE = "e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5f7"
STALEMATED = "k7/8/1Q6/8/8/8/7P/7K b - -"
ROOKS = "r6k/p7/8/8/8/8/7P/K6R w - -"


def wander(game, plies):
    """Moves that take nothing, move no pawn, repeat nothing and give no check."""
    generator, seen = random.Random(1), set()
    for _ in range(plies):
        assert game.ending is None
        position = game.position
        quiet = [
            move
            for move in legal_moves(position, game.mover.mode)
            if position.captured_square(move) is None and position.board[move.origin] not in "Pp"
            if (after := position.after(move)) not in seen
            if not is_king_attacked(after.board, after.turn) and has_legal_move(after, "king")
        ]
        game.play(generator.choice(quiet))
        seen.add(game.position)
    return game


def test_capturing_the_regent_wins():
    assert play(WHITE_WINS).ending == Ending("regent_capture", "white")


def test_the_regent_can_be_captured_en_passant():
    game = play("e2e4 a7a6 e4e5 b7b6 a2a3 c7c6 b2b3 d7>d7d5 e5d6")
    assert game.ending == Ending("regent_capture", "white")


def test_a_demoted_king_is_captured_like_any_piece():
    game = play(
        "a7>h8h7 h2h3 h7h6 h3h4 h6h5 a1b1 h5h4 h1h4", ROOKS.replace(" w ", " b "), may_shift=True
    )
    assert game.ending is None
    assert (game.mover.pieces, game.waiting.pieces) == (2, 2)


def test_the_first_shift_needs_three_completed_moves():
    assert play(OPENING + " a1>a2a3").waiting.regent == SQUARES["a1"]
    with pytest.raises(IllegalShift) as refusal:
        play("e2e4 e7e5 g1f3 b8c6 f1c4 a8>f8c5")
    assert str(refusal.value) == "Black shifts to a8 after 2 completed moves, but needs 3."


@pytest.mark.parametrize(("cooldown", "turn"), [("15", 19), ("16", 20)])
def test_a_shift_on_turn_four_allows_the_next_after_the_cooldown(cooldown, turn):
    game = wander(play(OPENING + " h2>a2a3", cooldown=cooldown), 2 * turn - 11)
    assert not game.mover.may_shift
    with pytest.raises(IllegalShift, match=rf"needs {turn - 1} \(it shifted on ply 7\)"):
        game.shift(SQUARES["h2"])
    assert wander(game, 2).mover.may_shift


@pytest.mark.parametrize("target", ["e5", "d4"])
def test_a_shift_needs_a_piece_of_the_movers(target):
    with pytest.raises(IllegalShift, match=f"White shifts to {target}, but has no piece there"):
        play(f"{OPENING} {target}>a2a3")


def test_the_crown_follows_its_piece_through_promotion():
    game = play("a7>a7a8n", "7k/P7/8/8/8/8/8/7K w - -", may_shift=True)
    assert (game.waiting.regent, game.waiting.mode) == (SQUARES["a8"], "regent")


def test_the_crown_follows_a_castling_king():
    game = play(OPENING + " e1>e1g1")
    assert (game.waiting.regent, game.waiting.just_castled) == (SQUARES["g1"], True)
    assert game.position.castling == "kq"


def test_a_shift_costs_no_castling_right():
    assert play(OPENING + " h1>a2a3").position.castling == "KQkq"


def test_checkmate_before_any_shift_ends_the_game():
    assert play("f2f3 e7e5 g2g4 d8h4").ending == Ending("checkmate", "black")


def test_a_checkmated_side_with_a_shift_may_escape():
    game = play(SCHOLARS_MATE)
    assert game.ending is None
    assert game.is_checkmated()
    assert play_on(game, "a8>a7a6").ending is None


def test_a_shift_to_the_checkmated_king_loses():
    assert play(SCHOLARS_MATE + " e8>").ending == Ending("checkmate", "white")


def test_a_lone_king_has_no_escape():
    game = play("b1b7", "k7/8/2K5/8/8/8/8/1Q6 w - -", may_shift=True)
    assert game.ending == Ending("checkmate", "white")


def test_one_other_piece_is_enough_to_escape():
    assert play("b1b7", "k7/7p/2K5/8/8/8/8/1Q6 w - -", may_shift=True).ending is None


def test_regent_mode_knows_no_checkmate():
    game = play("h7>h7h6 b1b7", "k7/7p/2K5/8/8/8/8/1Q6 b - -", may_shift=True)
    assert is_checkmated(game.position, "king")
    assert game.ending is None


def test_a_side_with_no_move_passes_and_completes_no_move():
    game = play("0000", STALEMATED)
    assert (game.ending, game.waiting.moves, game.mover.color) == (None, 0, "white")
    assert (game.fifty_clock, game.backstop_clock) == (0, 1)


def test_passes_with_a_move_between_them_go_on():
    game = play("0000 h2h3 0000", STALEMATED)
    assert (game.ending, game.backstop_clock) == (None, 3)


def test_two_passes_in_a_row_draw():
    blocked = "kb6/p1p5/P1P5/8/8/5p1p/5P1P/6BK w - -"
    assert play("0000 0000", blocked).ending == Ending("double_pass")


def test_bare_kings_draw_but_a_lone_knight_plays_on():
    assert play("a1b2", "7k/8/8/8/8/8/1n6/K7 w - -").ending == Ending("bare_kings")
    assert play("a1b2", "6nk/8/8/8/8/8/1n6/K7 w - -").ending is None


def test_two_last_pieces_that_are_not_both_kings_play_on():
    game = play("h7>h7h6 a1b2", "8/7p/8/8/8/8/1k6/K7 b - -", may_shift=True)
    assert (game.ending, game.mover.pieces, game.waiting.pieces) == (None, 1, 1)


def test_the_start_counts_as_the_first_of_three_occurrences():
    assert play("g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 a8>f6g8").ending == Ending("repetition")


def test_repetition_ignores_an_en_passant_square_with_no_pawn_beside_it():
    dance = " g8f6 g1f3 f6g8 f3g1" * 2
    assert play("e2e4" + dance).ending == Ending("repetition")
    assert play("a2a3 d7d5 a3a4 d5d4 e2e4" + dance).ending is None
    assert play("a2a3 d7d5 a3a4 d5d4 c2c4" + dance).ending is None
    # The pawn on a5 is next to h4 in the board's numbering, but not on the board.
    assert play("b2b3 a7a5 h2h4" + dance).ending == Ending("repetition")


def test_a_hundred_moves_without_a_capture_or_shift_draw():
    assert wander(play("e2e4 e7e5"), 98).ending == Ending("fifty_moves")


def test_a_shift_restarts_the_fifty_moves_and_its_own_move_is_the_first():
    assert wander(play(OPENING + " h2>a2a3"), 99).ending == Ending("fifty_moves")


def test_a_pawn_move_restarts_the_counts_only_under_that_reading():
    game = play("g1f3 e7e5 b1c3", pawn_resets_clocks="yes")
    assert (game.fifty_clock, game.backstop_clock) == (1, 1)


@pytest.mark.parametrize(("backstop", "plies"), [("since_capture", 153), ("whole_game", 150)])
def test_no_shift_restarts_the_backstop(backstop, plies):
    game = wander(play("e2e4 d7d5 e4d5", backstop=backstop), 87)
    game.shift(SQUARES["h2"])
    assert wander(game, plies - 90).ending == Ending("backstop")


def test_the_horizon_comes_last():
    assert play("e2e4 e7e5", max_plies=2).ending == Ending("horizon")
    assert play(WHITE_WINS, max_plies=9).ending == Ending("regent_capture", "white")


@pytest.mark.parametrize(
    ("turns", "fen", "message"),
    [
        ("e3e4", None, "e3e4 starts from e3, which is empty; White is to move."),
        ("e7e5", None, "e7e5 starts from e7, which holds an opposing piece; White is to move."),
        (OPENING + " h1>e1e3", None, "e1e3 is not a move of the king on e1 in this position."),
        ("e2e5", None, "e2e5 is not a move of the pawn on e2 in this position."),
        ("e2e4q", None, "e2e4q names a piece but does not promote; write e2e4."),
        ("0000", None, "White passes, but has a legal move."),
        (SCHOLARS_MATE + " 0000", None, "Black passes, but is checkmated."),
        (
            SCHOLARS_MATE + " a7a6",
            None,
            "a7a6 is played, but Black is checkmated and has not shifted to another piece.",
        ),
        (
            OPENING + " h1>e1g1",
            None,
            "e1g1 castles, but White is in Regent Mode "
            "(its Regent is on h1, after a shift on ply 7).",
        ),
        (OPENING + " e1h1", None, "e1h1 is castling written as king takes rook; write e1g1."),
        ("e1g1", None, "e1g1 castles, but the way is blocked or the king meets an attack."),
        ("e1g1", "k7/8/8/8/8/8/8/4K2R w - -", "e1g1 castles, but White has lost that right."),
        (
            "a7a8",
            "7k/P7/8/8/8/8/8/7K w - -",
            "a7a8 promotes without naming the piece; write a7a8q (or r, b, n).",
        ),
        (
            "e2c3",
            "4r2k/8/8/b7/8/8/4N3/3QK3 w - -",
            "e2c3 leaves the king attacked from e8, and White is in King Mode.",
        ),
        (
            "h7h6",
            "k6R/7p/8/3B4/8/8/8/7K b - -",
            "h7h6 leaves the king attacked from h8 and d5, and Black is in King Mode.",
        ),
    ],
)
def test_a_refusal_says_why(turns, fen, message):
    with pytest.raises(IllegalMove) as refusal:
        play(turns, fen)
    assert str(refusal.value) == message


def test_a_pinned_piece_may_not_even_capture_the_regent():
    with pytest.raises(IllegalMove, match="leaves the king attacked"):
        play("c4>c4c3 e2c3", "4r2k/8/8/8/2p5/8/4N3/4K3 b - -", may_shift=True)


@pytest.mark.parametrize(
    ("logged", "allowed"),
    [
        (("forfeit", "white"), ("forfeit", "white")),
        (("forfeit", None), ("forfeit", "white")),
        (("error", "black"), ("error", None)),
        (("unfinished", "black"), ("unfinished", "black")),
        (("checkmate", "white"), None),
        (("stalemate", None), None),
    ],
)
def test_where_a_log_may_stop_before_the_rules_end_the_game(logged, allowed):
    assert play("e2e4").allowed_stop(Ending(*logged)) == allowed


def test_a_white_pawn_restarts_the_counts_under_that_reading():
    assert play("g1f3 g8f6 e2e4", pawn_resets_clocks="yes").fifty_clock == 0


def test_a_refusal_names_what_attacks_the_movers_own_king():
    with pytest.raises(IllegalMove, match="attacked from h4, and White"):
        play("e2e4 e7e5 a2a3 d8h4 f2f3")


def test_a_checkmated_side_that_could_shift_may_be_logged_as_checkmated_and_nothing_else():
    game = play(SCHOLARS_MATE)
    assert game.allowed_stop(Ending("checkmate")) == ("checkmate", "white")
    assert game.allowed_stop(Ending("repetition")) is None


@pytest.mark.parametrize(("turn", "fen"), [("e2e4", None), ("0000", STALEMATED)])
@pytest.mark.parametrize(("change_from", "is_ruled_out"), [(1, True), (0, False)])
def test_the_king_is_ruled_out_by_the_moves_completed_before_its_sides_last_turn(
    turn, fen, change_from, is_ruled_out
):
    game = play(turn, fen)  # No move was completed before this turn.
    game.waiting.clues = Clues(15, shown="regent", change_from=change_from)
    assert game.is_waiting_king_ruled_out() == is_ruled_out
