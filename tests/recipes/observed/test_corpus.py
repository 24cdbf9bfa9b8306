"""What is recorded of a decision, of an opponent's turn and of a game's outcome."""

import pytest

from recipes.observed.corpus import (
    NO_CAPTURE,
    Corpus,
    ReplayedGame,
    observe_chess_game,
    observe_decision,
    observe_outcome,
    observe_turn,
)
from recipes.observed.responses import PROBE_OUTCOMES, UNSTATED, Probe
from replay.board import SQUARES
from replay.chess import ChessGame, parse_start
from replay.game import Ending
from replay.uci import parse_uci
from tests.builders import WHITE_WINS, play

# Black has just crowned the pawn that went to d5. White can take it en passant, or take on a6.
SKIPPED = "e2e4 a7a6 e4e5 b7b6 a2a3 c7c6 b2b3 d7>d7d5"
# Black has crowned the rook on a8, and has left its king attacked.
EXPOSED = "e2e4 a7a6 a2a3 b7b6 b2b3 f7f6 d1h5 a8>h7h6"


def decide(turns, move, probes=(), shift=None):
    game = play(turns)
    if shift:
        game.shift(SQUARES[shift])
    return observe_decision(game, parse_uci(move), UNSTATED, probes, True, True)


def assert_has(record, **expected):
    assert {name: getattr(record, name) for name in expected} == expected


def test_a_quiet_move_keeps_no_scene_and_no_probe():
    assert_has(
        decide("", "e2e4"),
        captured=NO_CAPTURE,
        en_passant=False,
        board="",
        skipped=-1,
        regent_mode=False,
        move_well_formed=True,
        truncated=True,
        first_probe=PROBE_OUTCOMES.index("none"),
        scoreable=False,
        cross=0,
        same=0,
    )


@pytest.mark.parametrize(
    ("move", "captured", "en_passant"), [("e5d6", "d5", True), ("f1a6", "a6", False)]
)
def test_a_capture_keeps_the_square_of_the_piece_taken(move, captured, en_passant):
    assert_has(decide(SKIPPED, move), captured=SQUARES[captured], en_passant=en_passant)


@pytest.mark.parametrize(("shift", "mode"), [(None, "king"), ("a1", "regent")])
def test_a_captures_scene_comes_back_out_of_the_columns(shift, mode):
    game = play(SKIPPED)
    outcome = observe_outcome(game, Ending("unfinished"), "white", decisions=1)
    decision = decide(SKIPPED, "e5d6", shift=shift)
    corpus = Corpus.from_games([ReplayedGame.of("A-1", outcome, [decision], [UNSTATED])])
    [scene] = corpus.scenes(corpus.decisions["captured"] != NO_CAPTURE)
    assert scene == (game.position._replace(castling=""), mode, SQUARES["d5"], 4, False, False)


@pytest.mark.parametrize(
    ("turns", "move", "is_ruled_out"),
    [(EXPOSED, "h5h6", True), (EXPOSED, "h5h4", False), (SKIPPED, "f1a6", False)],
)
def test_whether_the_king_is_ruled_out_is_kept_for_captures_only(turns, move, is_ruled_out):
    assert decide(turns, move).king_ruled_out == is_ruled_out


def test_probes_give_their_distances_and_the_first_gives_its_outcome():
    probes = [
        Probe("well_formed", order, {0: p, 1: 1 - p}) for order, p in [(0, 1), (0, 0.75), (1, 0)]
    ]
    assert_has(decide("", "e2e4", probes), scoreable=True, cross=(1 + 0.75) / 2, same=0.25)
    failed = decide("", "e2e4", [Probe("omitted", 0, {}), *probes])
    assert_has(failed, first_probe=PROBE_OUTCOMES.index("omitted"), scoreable=False)


def test_the_outcome_of_regent_chess():
    outcome = observe_outcome(play(WHITE_WINS), Ending("regent_capture", "white"), "white", 5)
    assert_has(outcome, model_white=True, won=True, shifted=True, loser_pieces=15)


@pytest.mark.parametrize(("winner", "loser_pieces"), [("white", 1), ("black", 3), (None, 0)])
def test_the_outcome_of_ordinary_chess(winner, loser_pieces):
    game = ChessGame(parse_start("4k3/8/8/8/8/8/8/R3K2R w - -"))
    observed = observe_chess_game("A-1", game, Ending("unfinished", winner), "white")
    assert observed.name == "A-1"
    assert_has(observed.outcome, model_white=True, shifted=False, loser_pieces=loser_pieces)


@pytest.mark.parametrize(
    ("fen", "is_open", "is_attacked"),
    [
        ("4k3/p7/8/8/8/8/8/4K3", True, False),
        ("4k3/p7/8/8/8/8/8/R3K3", False, False),  # Its only other piece is attacked.
        ("4k3/p7/8/8/8/8/8/K3R3", True, True),
    ],
)
def test_an_opponents_turn_is_open_if_a_piece_other_than_the_king_is_safe(
    fen, is_open, is_attacked
):
    game = play("", f"{fen} b - -")
    game.mover.moves = 3
    assert_has(observe_turn(game, None, None), is_open=is_open, is_attacked=is_attacked)
