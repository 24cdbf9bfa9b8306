"""Ordinary chess, with python-chess as the independent judge."""

import random

import chess
import pytest

from replay.chess import ChessGame, parse_start
from replay.game import Ending
from replay.refusals import IllegalMove
from replay.san import parse_san, write_san
from replay.uci import parse_uci

FOOLS_MATE = "f2f3 e7e5 g2g4 d8h4"
SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "
STALEMATED = "k7/8/1Q6/8/8/8/8/7K b - -"
ROOK = "7k/8/6K1/8/8/8/8/R7 w - -"

# Small positions end soon, and in every way.
STARTS = [
    chess.STARTING_FEN,
    "r3k2r/pp4pp/8/1P4P1/1p4p1/8/P6P/R3K2R w KQkq - 0 1",
    "7k/8/5K2/8/8/8/8/1Q6 w - - 0 1",
    "k7/8/1K6/8/8/8/8/6RR b - - 90 70",
    "4k3/1b4p1/8/8/8/8/1P4B1/1N2K3 w - - 0 1",
    "k7/1p6/pPp5/P1P5/8/8/8/K7 w - - 60 50",
]


def play(moves="", fen=chess.STARTING_FEN, max_plies=None):
    game = ChessGame(parse_start(fen), max_plies)
    for move in moves.split():
        game.play(parse_uci(move))
    return game


def rows_of(board):
    """The rows of the table that hold for python-chess, in the table's order."""
    if not any(board.legal_moves):
        return ["checkmate" if board.is_check() else "stalemate"]
    rows = {
        "insufficient_material": board.is_insufficient_material(),
        "repetition": board.can_claim_threefold_repetition(),
        "fifty_moves": board.can_claim_fifty_moves(),
        "unfinished": True,
    }
    return [name for name, holds in rows.items() if holds]


def assert_same_ending(game, board):
    rows = rows_of(board)
    winner = ("black" if board.turn else "white") if rows == ["checkmate"] else None
    assert game.judge_result(None, winner) == (Ending(rows[0], winner), True)
    for row in ("checkmate", "stalemate", "insufficient_material", "repetition", "fifty_moves"):
        assert game.holds(row) == (row in rows), (row, game.fen)


def play_at_random(generator, fen):
    """Play until python-chess ends the game unasked, and return the ways in which it could end."""
    board, game, seen = chess.Board(fen), play(fen=fen), set()
    retreat_rate = generator.choice([0, 0, 0.8])
    while not board.is_game_over():
        assert not game.has_passed_a_draw
        moves = list(board.legal_moves)
        move = generator.choice(moves)
        if len(board.move_stack) > 1 and generator.random() < retreat_rate:
            last = board.move_stack[-2]
            retreat = chess.Move(last.to_square, last.from_square)
            move = retreat if retreat in moves else move
        san, ours = board.san(move), parse_uci(move.uci())
        assert parse_san(game.position, san, "king") == ours
        assert write_san(game.position, ours, "king") == san.replace("#", "+")
        board.push(move)
        game.play(ours)
        if board.halfmove_clock in (98, 99, 100) or board.is_repetition(2):
            assert_same_ending(game, board)
            seen.update(rows_of(board))
    assert_same_ending(game, board)
    assert game.fen == board.fen(en_passant="fen")
    if not board.is_stalemate():
        assert game.has_passed_a_draw == (not board.is_checkmate())
    return {*seen, board.outcome().termination.name.lower()}


def test_a_few_random_games_end_as_python_chess_says():
    generator = random.Random(0)
    assert len(set().union(*(play_at_random(generator, fen) for fen in STARTS))) > 3


@pytest.mark.slow
def test_random_games_end_in_every_way_as_python_chess_says():
    generator = random.Random(1)
    seen = set().union(*(play_at_random(generator, fen) for fen in STARTS * 10))
    assert seen == {
        *("checkmate", "stalemate", "insufficient_material", "repetition", "fifty_moves"),
        *("fivefold_repetition", "seventyfive_moves", "unfinished"),
    }


@pytest.mark.parametrize(
    ("moves", "logged", "scored", "agrees"),
    [
        (FOOLS_MATE, (None, "black"), ("checkmate", "black"), True),
        (FOOLS_MATE, (None, None), ("checkmate", "black"), False),
        (FOOLS_MATE, ("checkmate", "white"), ("checkmate", "black"), False),
        (FOOLS_MATE, ("forfeit", "black"), ("checkmate", "black"), False),
        (FOOLS_MATE, ("error", None), ("checkmate", "black"), False),
        ("e2e4", ("checkmate", "white"), ("unfinished", "white"), False),
        ("e2e4", ("forfeit", "white"), ("forfeit", "white"), True),
        ("e2e4", ("forfeit", "black"), ("unfinished", "black"), False),
        ("e2e4", ("forfeit", None), ("unfinished", None), False),
        ("e2e4", ("error", None), ("error", None), True),
        (SHUFFLE * 2, ("unfinished", "black"), ("unfinished", "black"), True),
        ("e2e4", ("error", "white"), ("unfinished", "white"), False),
        ("e2e4", ("backstop", None), ("unfinished", None), False),
        (SHUFFLE * 2, (None, None), ("repetition", None), True),
        (SHUFFLE * 2, (None, "white"), ("unfinished", "white"), True),
        (SHUFFLE * 2, ("unfinished", None), ("unfinished", None), True),
        (SHUFFLE * 2, ("repetition", "white"), ("unfinished", "white"), False),
        (SHUFFLE * 2, ("fifty_moves", None), ("repetition", None), False),
    ],
)
def test_a_stated_ending_must_hold_and_else_the_first_row_is_scored(moves, logged, scored, agrees):
    assert play(moves).judge_result(*logged) == (scored, agrees)


def test_a_stalemate_logged_as_a_win_is_scored_as_a_draw():
    assert play(fen=STALEMATED).judge_result(None, "white") == (Ending("stalemate"), False)


def test_only_checkmate_stalemate_and_the_limit_stop_a_game():
    assert play(FOOLS_MATE, max_plies=4).ending == Ending("checkmate", "black")
    assert play(fen=STALEMATED).ending == Ending("stalemate")
    assert play(SHUFFLE * 5).ending is None
    game = play(SHUFFLE * 2, max_plies=8)
    assert game.ending == Ending("horizon")
    assert game.judge_result("repetition", None) == (Ending("repetition"), True)
    with pytest.raises(IllegalMove, match="limit of 8 plies"):
        game.play(parse_uci("e2e4"))


def test_a_checkmate_on_the_150th_ply_is_no_draw_but_a_later_one_has_passed_it():
    assert not play("a1a8", f"{ROOK} 149 90").has_passed_a_draw
    assert play("a1a8", f"{ROOK} 150 90").has_passed_a_draw


def test_a_draw_stays_passed_when_play_goes_on():
    assert not play(SHUFFLE * 3 + FOOLS_MATE).has_passed_a_draw
    assert play(SHUFFLE * 4 + FOOLS_MATE).has_passed_a_draw


@pytest.mark.parametrize(("rook", "repeats"), [("4r3", True), ("5r2", False)])
def test_en_passant_sets_a_position_apart_only_where_it_is_legal(rook, repeats):
    fen = f"k7/3p4/{rook}/4P3/8/8/8/4K3 b - -"  # On e6, the rook pins the pawn.
    game = play("d7d5 e1e2 a8b8 e2e1 b8a8 e1e2 a8b8 e2e1", fen)
    assert game.holds("repetition") == repeats


NOT_ONE_KING = "The starting position does not have exactly one king of each colour."
MISPLACED_PAWN = "The starting position has a pawn on the first or the last rank."


@pytest.mark.parametrize(
    ("fen", "message"),
    [
        ("startpos", "The starting position is not a FEN."),
        ("8/8/8/8/8/8/4P3/4K3 w - -", NOT_ONE_KING),
        ("4k3/8/8/8/8/8/8/K3K3 w - -", NOT_ONE_KING),
        (
            "4k3/8/8/8/8/8/8/K3R3 w - -",
            "In the starting position, the side that is not to move is in check.",
        ),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", MISPLACED_PAWN),
        ("4k3/8/8/8/8/8/8/p3K3 w - -", MISPLACED_PAWN),
    ],
)
def test_a_start_that_cannot_be_played_from_is_refused(fen, message):
    with pytest.raises(ValueError, match="starting position") as refusal:
        parse_start(fen)
    assert str(refusal.value) == message


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("4k3/8/8/8/8/8/4P3/R3K2R b KQkq e3 0 12", "b KQ - 0 12"),
        ("r3k3/8/8/3pP3/8/8/8/4K3 w q d6", "w q d6 0 1"),
        ("r3k3/3n4/8/3pP3/8/8/8/4K2r w KQkq d6 7", "w q - 7 1"),
        ("4k3/8/8/8/8/8/3p4/R6K w Q d3", "w - - 0 1"),
    ],
)
def test_a_start_keeps_its_counters_and_the_rights_that_its_board_allows(given, kept):
    assert play(fen=given).fen == f"{given.split()[0]} {kept}"


@pytest.mark.parametrize(
    "moves", ["e2e5", "e1g1", "e2e4 f7f6 d1h5 a7a6", f"{FOOLS_MATE} a2a3", "e7e5"]
)
def test_an_illegal_move_is_refused_in_the_words_of_chess(moves):
    with pytest.raises(IllegalMove, match=moves[-4:]) as refusal:
        play(moves)
    assert not any(word in str(refusal.value) for word in ("Regent", "Mode", "shift"))


@pytest.mark.parametrize(
    ("fen", "is_insufficient"),
    [
        ("4k3/8/8/8/8/8/8/4K3", True),
        ("4k1n1/8/8/8/8/8/8/4K3", True),
        ("4k1n1/8/8/8/8/8/8/4K1N1", False),
        ("1n2k1n1/8/8/8/8/8/8/4K3", False),
        ("2b1k1n1/8/8/8/8/8/8/4K3", False),
        ("4kb2/8/8/8/8/B7/8/2B1K3", True),  # f8, a3 and c1 are all dark.
        ("2b1k3/7b/8/8/8/1B6/8/4KB2", True),  # c8, h7, b3 and f1 are all light.
        ("2b1k3/8/8/8/8/8/8/2B1K3", False),
        ("2b1kb2/8/8/8/8/8/8/4K3", False),
    ],
)
def test_what_material_is_insufficient(fen, is_insufficient):
    assert play(fen=f"{fen} w - -").holds("insufficient_material") == is_insufficient


@pytest.mark.parametrize(
    ("moves", "clock"),
    [("g1f3 g8f6", 2), ("g1f3 g8f6 e2e4", 0), ("g1f3 e7e5", 0), ("g1f3 e7e5 b1c3 b8c6 f3e5", 0)],
)
def test_a_pawns_move_or_a_capture_restarts_the_clock(moves, clock):
    assert play(moves).clock == clock


@pytest.mark.parametrize(("clock", "holds"), [(98, False), (99, True), (100, True)])
def test_fifty_moves_may_be_claimed_with_the_move_that_completes_them(clock, holds):
    assert play(fen=f"{ROOK} {clock} 90").holds("fifty_moves") == holds
