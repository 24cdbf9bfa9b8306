"""The replay of one logged game, in either variant: what it keeps, and what users are told."""

import json

import pytest

from replay.rules import Rules
from tests.builders import QUIET, belief, game
from verify.verdict.chess import replay_of
from verify.verdict.game import LogContext, describe_source

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"
PINNED = "e2e4 e7e5 b1c3 f8b4 d2d3 a7a6"  # White's knight on c3 is pinned.
LIVE = [f"{file}{rank}" for file in "abcdefgh" for rank in "78"]  # Black's, on the first ply
NOT_ENDED = "but the rules have not ended it that way."
NOT_SHOWN = "but its last position does not show that."


def replay(logged, variant="regent", max_plies=None, expects_beliefs=False):
    rules = Rules.from_readings({}, max_plies)
    context = LogContext("A.jsonl", "A", rules, expects_beliefs, "incoherent", variant=variant)
    replayed = replay_of(logged, 7, context)
    replayed.run()
    return replayed


def places(replayed):
    return [(finding.code, finding.ply) for finding in replayed.findings]


def moving(text, turns=QUIET):
    """A game in which the move after these turns is written as `text`."""
    return game(f"{turns} a1a1", at={len(turns.split()) + 1: {"move": text}})


@pytest.mark.parametrize(
    ("logged", "declared", "message"),
    [
        (
            game(QUIET, result=("horizon", None)),
            {},
            f"The game is logged as horizon, with no winner, {NOT_ENDED} If games stop at a move "
            "limit, declare it as the condition's `max_plies`.",
        ),
        (
            game(QUIET, result=("horizon", None)),
            {"max_plies": 50},
            f"The game is logged as horizon, with no winner, {NOT_ENDED}",
        ),
        (
            game(QUIET, result=("stalemate", None)),
            {},
            f"The game is logged as stalemate, with no winner, {NOT_ENDED} If this is ordinary "
            'chess, declare the condition\'s `variant` as "chess".',
        ),
        (
            game(QUIET, result=("stalemate", None)),
            {"variant": "chess"},
            f"The game is logged as stalemate, with no winner, {NOT_SHOWN}",
        ),
        (
            game(QUIET, result=("error", "white")),
            {"variant": "chess"},
            "The game is logged as error, won by White, but that termination has no winner.",
        ),
        (
            game("f2f3 e7e5 g2g4 d8h4", result=(None, None)),
            {"variant": "chess"},
            "The game is logged as a draw, but replays as checkmate, won by Black.",
        ),
        (
            game("f2f3 e7e5 g2g4 d8h4", result=(None, "white")),
            {"variant": "chess"},
            "The game is logged as won by White, but replays as checkmate, won by Black.",
        ),
        (
            game(QUIET),
            {"variant": "chess", "max_plies": 8},
            "The game ended on ply 8 (horizon, with no winner), but the log goes on.",
        ),
        (moving("Ne2", PINNED), {}, '"Ne2" is not UCI. In UCI, write g1e2.'),
        (moving("Ne2", PINNED), {"variant": "chess"}, '"Ne2" is not UCI. In UCI, write g1e2.'),
        (
            game(QUIET, at={3: {"shift": "a1"}}),
            {"variant": "chess"},
            "The ply has a `shift`, which ordinary chess does not allow.",
        ),
        (
            moving("0000"),
            {"variant": "chess"},
            "Black passes, which ordinary chess does not allow.",
        ),
        (
            game(QUIET, at={3: {"move": None}}),
            {"variant": "chess"},
            "The move is null. Only a game's last move may be null, in a game logged as error, "
            "unfinished or forfeit.",
        ),
        (
            game("e2e4 e7e5"),
            {"variant": "chess", "expects_beliefs": True},
            "The condition declares `beliefs`, but the model moves and states none.",
        ),
    ],
)
def test_what_a_fault_is_told_as(logged, declared, message):
    [finding] = replay(logged, **declared).findings
    assert (finding.file, finding.line, finding.game) == ("A.jsonl", 7, "A-1")
    assert finding.message == message


def test_a_games_findings_are_in_the_order_of_its_plies():
    at = {1: {"belief": {"status": "well_formed"}}, 2: {"opponent_regent": "a1"}, 3: {"fen": START}}
    assert places(replay(game(QUIET, at=at))) == [
        ("belief-status", 1),
        ("regent-mismatch", 2),
        ("position-mismatch", 3),
    ]


@pytest.mark.parametrize("variant", ["regent", "chess"])
def test_the_position_stored_with_an_illegal_move_is_compared_too(variant):
    replayed = replay(game("e2e4 e7e4", at={2: {"fen": START}}), variant)
    assert places(replayed) == [("position-mismatch", 2), ("illegal-move", 2)]
    assert (replayed.is_broken, replayed.ending) == (True, None)


def test_in_chess_only_the_models_moves_need_a_belief():
    replayed = replay(game("e2e4 e7e5", model_color="black"), "chess", expects_beliefs=True)
    assert places(replayed) == [("belief-missing", 2)]


@pytest.mark.parametrize(
    ("logged", "variant", "counted"),
    [
        (game(QUIET, result=("unfinished", "black")), "regent", ["winners_on_trust"]),
        (game(QUIET), "regent", []),
        (game(), "regent", []),
        (game(QUIET), "chess", ["unexplained_stops"]),
        (
            game("g1f3 g8f6 f3g1 f6g8 " * 4, result=("forfeit", "black")),
            "chess",
            ["won_past_draw"],
        ),
    ],
)
def test_a_result_that_the_board_does_not_settle_is_counted_once(logged, variant, counted):
    counts = replay(logged, variant).counts
    kinds = ("winners_on_trust", "unexplained_stops", "won_past_draw")
    assert {kind: counts[kind] for kind in kinds if counts[kind]} == dict.fromkeys(counted, 1)


def test_a_game_of_chess_is_scored_under_its_name():
    assert replay(game(QUIET), "chess").finish().name == "A-1"


@pytest.mark.parametrize(
    ("keys", "is_well_formed"),
    [({"substituted": True}, False), ({"substituted": False}, True), ({"substituted": "a"}, True)],
)
def test_a_substituted_move_is_not_well_formed(keys, is_well_formed):
    [decision] = replay(game("e2e4", at={1: keys})).decisions
    assert decision.move_well_formed == is_well_formed


def test_a_probe_with_no_order_has_order_zero():
    def sure_of(square, **keys):
        return belief(**dict.fromkeys(LIVE, 0) | {square: 1}) | keys

    probes = [sure_of("e8"), sure_of("e8", order=0), sure_of("a8", order=1)]
    [decision] = replay(game("e2e4", at={1: {"probes": probes}})).decisions
    assert (decision.scoreable, decision.cross, decision.same) == (True, 1, 0)


def test_a_source_of_any_type_is_text_of_at_most_300_characters():
    assert describe_source({"source": {"row": 7}}) == json.dumps({"row": 7})
    assert describe_source({"source": "x" * 300}) == "x" * 300
    assert len(describe_source({"source": "x" * 301})) == 300
