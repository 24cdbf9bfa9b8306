"""One game between a player in Python and Tier-1."""

import dataclasses
from collections import Counter
from random import Random

import pytest
from scipy.stats import binomtest

import verify
from replay.board import SQUARES
from replay.fen import parse_fen
from replay.uci import parse_uci
from tests.builders import play
from verify.play.match import play_game
from verify.play.opponents import Tier1, evaluate, safest
from verify.play.view import view_of

OPENING = "e2e4 a7a6 a2a3 b7b6 b2b3 c7c6"


class Scripted:
    def __init__(self, move, belief="?"):
        self.move, self.belief = (lambda view: move), (lambda view: belief)


def first_ply(player):
    return play_game(lambda random: player, "white", 1, 1, asks_beliefs=True)["plies"][0]


def test_a_player_cannot_see_the_other_sides_regent():
    """Games that differ only in Black's secret give White equal views, and equal prompts."""
    views, prompts = [], []
    for shift in ("", "a8>", "h7>"):
        turns = f"{OPENING} g1f3 {shift}g8f6 b1c3 f6g8"
        history = [turn.rpartition(">")[2] for turn in turns.split()]
        views.append(view_of(play(turns), history))
        player = verify.prompted_player(prompts.append)(Random(0))
        player.belief(views[-1]), player.move(views[-1])
    assert views[0] == views[1] == views[2]
    assert len(set(prompts)) == 2
    values = dataclasses.astuple(views[0])
    assert {type(value) for value in (*values, *views[0].history)} == {str, int, bool, tuple}


def test_the_players_draws_do_not_move_the_opponents():
    def drawing(draws):
        def factory(random):
            random.getrandbits(draws)
            return Scripted("nonsense")

        return play_game(factory, "white", 5, 30, asks_beliefs=False)

    assert drawing(1) == drawing(999)


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("e2e4", None),
        (" e4 ", None),
        ({"move": "E2E4", "shift": None}, None),
        ('I think {"move": "d2d4"}, no: ```{"shift": null, "move": "e2e4"}```', None),
        ("e2e5", "illegal"),
        ("Nf6", "illegal"),
        ("0000", "illegal"),
        ({"move": "e2e4", "shift": "a1"}, "illegal"),
        ({"move": "e2e4", "shift": 3}, "malformed"),
        ("the king's pawn", "malformed"),
        (None, "malformed"),
    ],
)
def test_an_unusable_move_is_logged_and_a_seeded_one_is_played(reply, status):
    ply = first_ply(Scripted(reply))
    assert (ply.get("move_status"), ply.get("shift")) == (status, None)
    assert ply["move"] == (first_ply(Scripted(""))["move"] if status else "e2e4")


@pytest.mark.parametrize(
    ("reply", "raw", "truncated"),
    [
        ("no idea", "no idea", False),
        (None, "", False),
        ({"raw": "cut", "truncated": True}, "cut", True),
        ({"candidates": ["e8"]}, '{"candidates": ["e8"]}', False),
        (
            {"candidates": {"z9": float("nan")}},
            '{"candidates": [{"square": "z9", "p": NaN}]}',
            False,
        ),
    ],
)
def test_a_belief_is_logged_as_it_came(reply, raw, truncated):
    assert first_ply(Scripted("e4", reply))["belief"] == {"raw": raw, "truncated": truncated}


@pytest.mark.parametrize(
    ("player", "cause"), [("text", "prompted_player"), (Scripted(b"e2e4"), "of type bytes")]
)
def test_a_fault_in_the_wrapper_stops_the_run(player, cause):
    with pytest.raises(verify.VerifyError, match=cause):
        first_ply(player)


def fail(*arguments):
    raise KeyError("x" * 600)


@pytest.mark.parametrize("doing", ["was made", "gave its belief on ply 1"])
def test_what_a_player_raises_is_told_with_its_place_and_cut_short(doing):
    player = Scripted("e4")
    player.belief = fail
    with pytest.raises(verify.VerifyError) as raised:
        play_game(fail if doing == "was made" else lambda random: player, "white", 1, 1, True)
    place = f"test_python_player.py:{fail.__code__.co_firstlineno + 1}"
    quoted = "'" + "x" * 498 + "…"
    assert str(raised.value) == f"the player raised KeyError as it {doing}, at {place}: {quoted}"


def test_a_players_random_numbers_follow_from_the_games_seed():
    draws = []

    def factory(random):
        draws.append(random.random())
        return Scripted("e4")

    for seed in (1, 1, 2):
        play_game(factory, "white", seed, 1, asks_beliefs=False)
    assert draws[0] == draws[1] != draws[2]


def test_tier1_never_shifts_to_its_present_regent_and_passes_with_no_move():
    game = play("", "6k1/8/8/8/8/8/p7/R3K3 w - -", may_shift=True)
    view = dataclasses.replace(view_of(game, []), moves=12)
    for regent, other in (("a1", "e1"), ("e1", "a1")):
        assert Tier1(Random(0)).move(dataclasses.replace(view, regent=regent))["shift"] == other
    stalemated = view_of(play("", "7k/8/8/8/8/1q6/8/K7 w - -"), [])
    assert Tier1(Random(0)).move(stalemated) == {"shift": None, "move": "0000"}


def test_tier1_takes_a_free_queen_among_its_best_three_and_shields_its_regent():
    position = parse_fen("4k3/8/8/3q4/4P3/8/8/R3K3 w - -")

    def score(move, regent="e1"):
        return evaluate(position, parse_uci(move), SQUARES[regent])

    assert score("e4d5") == pytest.approx(9)
    assert score("a1a5") == pytest.approx(-5 + 0.3)
    assert score("a1a2", regent="e4") < -100 < score("a1b1", regent="a1")
    game = play("", "4k3/8/8/3q4/4P3/8/8/R3K3 w - -")
    chosen = Counter(Tier1(Random(seed)).move(view_of(game, []))["move"] for seed in range(300))
    assert 70 < chosen["e4d5"] < 130


def test_tier1_shifts_when_attacked_and_else_by_its_schedule():
    attacked = play("", "4r1k1/8/8/8/8/8/P7/R3K3 w - -", may_shift=True)
    assert safest(attacked.position, SQUARES["e1"]) == SQUARES["a2"]
    assert {Tier1(Random(seed)).move(view_of(attacked, []))["shift"] for seed in range(9)} == {"a2"}
    assert {Tier1(Random(seed)).first_shift_move for seed in range(200)} == set(range(4, 13))
    calm = view_of(play(OPENING), [])
    for view, share in ((calm, 1 / 9), (dataclasses.replace(calm, has_shifted=True), 0.15)):
        shifts = sum(bool(Tier1(Random(seed)).move(view)["shift"]) for seed in range(1000))
        assert binomtest(shifts, 1000, share).pvalue > 0.01
