import itertools
import json
import random
import re

import chess
import pytest
import zstandard

from replay.board import SQUARES, is_king_attacked
from replay.fen import parse_fen, write_fen
from replay.moves import has_legal_move, is_checkmated, is_legal, legal_captures_of, legal_moves
from replay.position import START, Move
from replay.san import parse_san, write_san
from replay.uci import parse_uci, write_uci
from tests.reference import IN_CI, SHARED, needs_reference

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"
PROMOTIONS = "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -"
PINNED_PAWN = "8/8/8/K2pP2r/8/8/8/7k w - d6"
PERFT_NODES = 25_000 if IN_CI else 2_000  # for each position


def moves(fen, mode="king"):
    return sorted(map(write_uci, legal_moves(parse_fen(fen), mode)))


def perft(position, depth):
    if depth == 1:
        return sum(1 for _ in legal_moves(position, "king"))
    return sum(perft(position.after(move), depth - 1) for move in legal_moves(position, "king"))


@pytest.mark.parametrize(
    ("fen", "nodes"),
    [(write_fen(START), 8902), (KIWIPETE, 97862), (PROMOTIONS, 9467)],
)
def test_the_well_known_perft_counts_hold_at_depth_three(fen, nodes):
    assert perft(parse_fen(fen), 3) == nodes


@pytest.mark.parametrize("mode", ["king", "regent"])
@pytest.mark.parametrize(
    "fen", [KIWIPETE, KIWIPETE.replace(" w ", " b "), PROMOTIONS.replace(" w ", " b "), PINNED_PAWN]
)
def test_judging_one_move_agrees_with_listing_them_all(fen, mode):
    position = parse_fen(fen)
    every = itertools.starmap(Move, itertools.product(range(64), range(64), ["", *"qrbn"]))
    judged = [move for move in every if is_legal(position, move, mode)]
    assert sorted(judged) == sorted(legal_moves(position, mode))


def test_regent_mode_ignores_check_and_never_castles():
    assert "e5d6" not in moves(PINNED_PAWN)
    assert "e5d6" in moves(PINNED_PAWN, "regent")
    assert set(moves(KIWIPETE)) - set(moves(KIWIPETE, "regent")) == {"e1g1", "e1c1"}


@pytest.mark.parametrize(
    ("fen", "castlings"),
    [
        ("4k3/8/8/8/8/8/8/R3K2R w KQ -", ["e1c1", "e1g1"]),
        ("4k3/8/8/8/8/8/8/R3K2R w Q -", ["e1c1"]),
        ("4k3/8/8/8/8/8/8/RN2K2R w KQ -", ["e1g1"]),
        ("1r2k3/8/8/8/8/8/8/R3K2R w KQ -", ["e1c1", "e1g1"]),
        ("3rk3/8/8/8/8/8/8/R3K2R w KQ -", ["e1g1"]),
        ("4k1r1/8/8/8/8/8/8/R3K2R w KQ -", ["e1c1"]),
        ("k3r3/8/8/8/8/8/8/R3K2R w KQ -", []),
    ],
)
def test_castling_needs_the_right_a_clear_way_and_no_attack(fen, castlings):
    assert [move for move in moves(fen) if move in ("e1c1", "e1g1")] == castlings


def test_an_en_passant_capture_takes_the_pawn_beside_it():
    position = parse_fen(PINNED_PAWN)
    assert position.captured_square(parse_uci("e5d6")) == SQUARES["d5"]
    assert legal_captures_of(position, SQUARES["d5"], "regent") == [parse_uci("e5d6")]
    assert legal_captures_of(position, SQUARES["d5"], "king") == []


def test_a_captured_king_is_not_attacked():
    assert not is_king_attacked(parse_fen("7r/8/8/8/8/8/8/K6Q w - -").board, "black")


@pytest.mark.parametrize("seed", range(12))
def test_random_games_agree_with_python_chess(seed):
    generator, board, position = random.Random(seed), chess.Board(), START
    while board.ply() < 200 and any(board.legal_moves):
        assert write_fen(position).split()[:4] == board.fen(en_passant="fen").split()[:4]
        assert moves(write_fen(position)) == sorted(move.uci() for move in board.legal_moves)
        assert moves(write_fen(position), "regent") == sorted(
            move.uci() for move in board.pseudo_legal_moves if not board.is_castling(move)
        )
        theirs = generator.choice(sorted(board.legal_moves, key=str))
        ours = parse_uci(theirs.uci())
        assert write_san(position, ours, "king") == board.san(theirs).replace("#", "+")
        assert parse_san(position, board.san(theirs), "king") == ours
        board.push(theirs)
        position = position.after(ours)
    assert is_checkmated(position, "king") == board.is_checkmate()


@pytest.mark.slow
@needs_reference
def test_legal_moves_equal_the_reference_positions():
    with zstandard.open(SHARED / "positions.jsonl.zst", "rt") as lines:
        cases = [json.loads(line) for line in lines]
    assert len(cases) == 5000
    for case in cases:
        position, mode = parse_fen(case["fen"]), case["mode"]
        assert moves(case["fen"], mode) == case["moves"], case
        assert is_checkmated(position, mode) == case["checkmated"], case
        assert all(is_legal(position, parse_uci(move), mode) for move in case["moves"]), case


def perft_cases(suite):
    """Each valid position, with its published node count at each depth."""
    for line in (SHARED / "public/perft" / f"{suite}.epd").read_text().splitlines():
        fen = line.partition(";")[0].strip()
        counts = {int(depth): int(nodes) for depth, nodes in re.findall(r"D(\d+) +(\d+)", line)}
        if fen and not chess.Board(fen).was_into_check():
            yield parse_fen(fen), counts


@pytest.mark.slow
@needs_reference
@pytest.mark.parametrize("suite", ["ethereal-standard", "marcel", "whittington-perft"])
def test_perft_equals_the_published_counts_on_every_position(suite):
    """At the greatest published depth that is affordable; failing that, against python-chess."""
    cases = list(perft_cases(suite))
    assert len(cases) > 100
    for position, counts in cases:
        if depths := [depth for depth in counts if counts[depth] <= PERFT_NODES]:
            assert perft(position, max(depths)) == counts[max(depths)], write_fen(position)
        else:
            assert_same_moves_as_python_chess(position)


@pytest.mark.slow
@needs_reference
def test_perft_equals_the_published_en_passant_counts():
    """Only depth 4 is published, some billions of nodes in all. The smallest go that deep."""
    cases = list(perft_cases("ferdy-enpassant"))
    assert len(cases) > 3000
    for position, counts in cases:
        if counts[4] <= PERFT_NODES:
            assert perft(position, 4) == counts[4], write_fen(position)
        assert_same_moves_as_python_chess(position)


def assert_same_moves_as_python_chess(position):
    fen = write_fen(position)
    assert moves(fen) == sorted(move.uci() for move in chess.Board(fen).legal_moves)


def test_a_side_that_is_mated_has_moves_only_in_regent_mode():
    position = parse_fen("R5k1/5ppp/8/8/8/8/8/4K3 b - -")
    assert [has_legal_move(position, mode) for mode in ("king", "regent")] == [False, True]
    assert [is_checkmated(position, mode) for mode in ("king", "regent")] == [True, False]
