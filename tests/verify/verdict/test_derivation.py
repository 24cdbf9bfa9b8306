"""One game of the kit, changed in one way, and what is said of its first difference."""

import copy
import json

import pytest

from tests.verify.play.plans import plan_of
from tests.verify.verdict.runs import logged_game
from verify.verdict.derivation import Derivation, derive_from_calls, derive_opponent

BELIEF = '{"candidates": [{"square": "e8", "p": 1}]}'
MOVES = {1: "e2e4", 3: "a2a3", 2: "e7e5", 4: "a7a6"}


def answer(fixture, question, call):
    texts = {"belief": BELIEF, "probe": '{"probabilities": [1]}', "move": MOVES[call["ply"]]}
    return call | {"text": texts[question.purpose], "truncated": False}


# The model is asked on plies 1 and 3: for a belief, two probes and a move.
PLAN = plan_of({"A": {"probes": {"protocol": "C", "orders": 2}, "call_seeds": True}}, max_plies=4)


@pytest.fixture
def game():
    return logged_game(PLAN, ask=answer)


def from_calls(game, plan=PLAN, number=1):
    return derive_from_calls(game, plan, plan.fixture("A", number), "1.2.0")


def setting(*path, **values):
    """Return a change that gives these values to the object at this path of a game."""

    def change(game):
        for key in path:
            game = game[key]
        game.update(values)

    return change


def cutting(key, length):
    return lambda game: game.update({key: game[key][:length]})


def differs(key, found, due):
    return f"In the log, {key} is {found}. By the logged calls, it is {due}."


@pytest.mark.parametrize("number", [1, 2])
def test_an_unchanged_game_is_derived_whole_in_either_colour(number):
    game = logged_game(PLAN, number=number, ask=answer)
    assert from_calls(game, number=number) == Derivation(turns=2, calls=8)
    assert derive_opponent(game, "tier1", 4) == Derivation(turns=2)


BELIEF_AT, PROBE_AT = ("plies", 2, "belief"), ("plies", 2, "probes", 1)
CALL_MISMATCHES = [
    (setting(*BELIEF_AT, raw="?"), 3, differs("`raw` of the belief", "“?”", f"“{BELIEF}”")),
    (setting(*BELIEF_AT, text="?"), 3, differs("`text` of the belief", '"?"', "absent")),
    (setting(*BELIEF_AT, truncated=True), 3, differs("`truncated` of the belief", "true", "false")),
    (
        setting("plies", 2, belief=None),
        3,
        differs("`raw` of the belief", "absent", json.dumps(BELIEF)),
    ),
    (setting("plies", 1, belief={"raw": ""}), 2, differs("`raw` of the belief", '""', "absent")),
    (setting(*PROBE_AT, order=0), 3, differs("`order` of probe 2", 0, 1)),
    (
        setting("plies", 0, "probes", 0, candidates=[]),
        1,
        differs("`candidates` of probe 1", "[]", '[{"square": "a7", "p": 1}]'),
    ),
    (setting("plies", 2, probes=None), 3, differs("the number of probes", 0, 2)),
    (setting("plies", 2, move="a2a4"), 3, differs("the move", "“a2a4”", "“a2a3”")),
    (setting("plies", 2, shift="A1"), 3, differs("the shift", '"a1"', "absent")),
    (
        setting("plies", 0, move_status="illegal"),
        1,
        differs("`move_status`", "“illegal”", "“well_formed”"),
    ),
    (setting("plies", 0, substituted=True), 1, differs("`substituted`", "true", "false")),
    (
        cutting("plies", 2),
        3,
        "The log ends before this ply, but by its calls the model does not shift and plays a2a3.",
    ),
    (
        lambda game: game["plies"].append({"move": "h2h3"}),
        4,
        "By its calls the game ends here (horizon), but the log goes on.",
    ),
    (
        setting("result", winner="black"),
        4,
        "The logged result is horizon, won by Black. By the logged calls, it is horizon.",
    ),
    (
        setting("result", termination="error"),
        4,
        "The logged result is error. By the logged calls, it is horizon.",
    ),
    (cutting("calls", 0), 1, "No call is logged for the belief question of this ply."),
    (cutting("calls", 7), 3, "No call is logged for the move question of this ply."),
    (lambda game: game["calls"].append({}), 4, "The game ends after 8 calls, but 9 are logged."),
    (lambda game: game["calls"].insert(4, [None]), 3, "Call 5 has no `text`."),
    (setting("calls", 4, text=7), 3, "Call 5 has no `text`."),
    (setting("calls", 4, truncated=0), 3, "Call 5 has no `truncated`."),
    (
        setting("calls", 1, purpose="move"),
        1,
        'Call 2 has the `purpose` "move", but the plan\'s next question has "probe".',
    ),
    (setting("calls", 4, ply=5), 3, "Call 5 has the `ply` 5, but the plan's next question has 3."),
]


@pytest.mark.parametrize(("change", "ply", "message"), CALL_MISMATCHES)
def test_the_first_difference_from_the_calls_is_told_with_its_ply(game, change, ply, message):
    change(game)
    assert from_calls(game) == Derivation(ply // 2, departure=("call-mismatch", ply, message))


@pytest.mark.parametrize("key", ["prompt_sha256", "seed"])
def test_a_call_must_answer_the_very_question_that_is_due(game, key):
    game["calls"][4][key] = game["calls"][0][key]
    code, ply, message = from_calls(game).departure
    assert (code, ply, f"Call 5 has the `{key}`" in message) == ("call-mismatch", 3, True)


@pytest.mark.parametrize(
    ("transport", "truncated", "reason", "is_contradicted"),
    [
        ("openai", True, "stop", True),
        ("gemini", True, "STOP", True),
        ("openai", False, "length", True),
        ("gemini", False, "MAX_TOKENS", True),
        ("openai", True, "length", False),
        ("openai", False, "stop", False),
        ("openai", False, "MAX_TOKENS", False),
    ],
)
def test_a_calls_flag_must_agree_with_its_finish_reason(
    transport, truncated, reason, is_contradicted
):
    plan = plan_of({"A": {"transport": transport}}, max_plies=1)
    game = logged_game(plan, ask=answer)
    game["calls"][1].update(truncated=truncated, finish_reason=reason)
    said = f'Call 2 has `truncated` {json.dumps(truncated)}, but the finish reason "{reason}".'
    departure = from_calls(game, plan).departure
    assert departure == (("call-mismatch", 1, said) if is_contradicted else None)


@pytest.mark.parametrize(("alike", "mark"), [(40, ""), (41, "…")])
def test_long_replies_are_shown_from_forty_characters_before_they_differ(game, alike, mark):
    game["calls"][0]["text"] = "x" * alike + "a."
    game["plies"][0]["belief"]["raw"] = "x" * alike + "b."
    found, due = (f"“{mark}{'x' * 40}{end}”" for end in ("b.", "a."))
    assert from_calls(game).departure.message == differs("`raw` of the belief", found, due)


def test_defaults_letter_case_and_what_the_replay_checks_are_no_difference(game):
    for ply in game["plies"]:
        ply.update(move=ply["move"].upper(), move_status="well_formed", substituted=False)
    game["plies"][0]["belief"].update(text="", truncated=None, candidates=[])
    game["plies"][0]["probes"][0].update(order=None)
    assert from_calls(game).departure is None


def test_a_game_whose_calls_run_out_is_unfinished_and_has_no_winner(game):
    game.update(plies=[], calls=game["calls"][:1], result={"termination": "unfinished"})
    assert from_calls(game) == Derivation(turns=0, calls=1)
    game["result"]["winner"] = "white"
    assert from_calls(game).departure[:2] == ("call-mismatch", 1)


@pytest.mark.parametrize(
    ("change", "logged"),
    [
        (setting("plies", 3, move="h8h1"), "does not shift and plays h8h1"),
        (setting("plies", 3, shift="E8", move="0000"), "shifts to e8 and has no move"),
        (
            setting("plies", 3, shift="s" * 21, move="m" * 21),
            f"shifts to {'s' * 19}… and plays {'m' * 19}…",
        ),
    ],
)
def test_another_turn_of_the_opponent_is_found_with_or_without_calls(game, change, logged):
    due = game["plies"][3]["move"]
    change(game)
    message = (
        f"The opponent {logged}. From the game's seed, the kit's Tier-1 does not shift and "
        f"plays {due}."
    )
    expected = Derivation(turns=1, departure=("opponent-mismatch", 4, message))
    assert from_calls(game) == derive_opponent(game, "tier1", 4) == expected


def test_the_model_may_be_black_and_may_shift():
    def shifting(fixture, question, call):
        move = {2: "a7a6", 4: "b7b6", 6: "g7g6", 8: "h7h6"}[call["ply"]]
        reply = {"move": move, "shift": "a8" if call["ply"] == 8 else None}
        return call | {"text": json.dumps(reply), "truncated": False}

    game = logged_game(plan_of({"A": {"opponent": "tier2"}}, max_plies=9), number=2, ask=shifting)
    assert game["plies"][7]["shift"] == "a8"
    assert derive_opponent(game, "tier2", 9) == Derivation(turns=5)


def test_a_game_of_a_plan_cannot_stop_on_the_opponents_turn(game):
    del game["plies"][3:]
    code, ply, message = from_calls(game).departure
    assert (code, ply) == ("opponent-mismatch", 4)
    assert message.startswith("The opponent does not shift and has no move. ")


def test_without_calls_a_game_may_stop_anywhere_but_not_as_a_win(game):
    del game["plies"][3:]
    for result in ({"termination": "unfinished"}, {"termination": "forfeit", "winner": None}):
        assert derive_opponent(game | {"result": result}, "tier1", 4) == Derivation(turns=1)
    for termination in ("unfinished", "forfeit"):
        game["result"] = {"termination": termination, "winner": "white"}
        message = (
            f"The logged result is {termination}, won by White. In the kit's own games no side "
            "forfeits or resigns, so play would have gone on from here."
        )
        expected = Derivation(turns=1, departure=("opponent-mismatch", 4, message))
        assert derive_opponent(game, "tier1", 4) == expected


def test_a_checkmate_of_an_opponent_that_would_have_moved_is_found(game):
    game.update(plies=game["plies"][:3], result={"termination": "checkmate", "winner": "white"})
    assert derive_opponent(game, "tier1", 4).departure[:2] == ("opponent-mismatch", 4)


def test_a_last_ply_with_no_turn_is_where_the_game_broke_off(game):
    game["plies"][3]["move"] = None
    game["result"] = {"termination": "error"}
    assert derive_opponent(game, "tier1", 4) == Derivation(turns=1)


def test_turns_of_the_model_that_cannot_be_played_stop_the_derivation_and_accuse_nobody(game):
    stopped = Derivation(turns=1, is_whole=False)
    assert derive_opponent(game, "tier1", max_plies=3) == stopped
    for change in (setting("plies", 2, move="a2a5"), setting("plies", 2, shift="a1")):
        changed = copy.deepcopy(game)
        change(changed)
        assert derive_opponent(changed, "tier1", 4) == stopped
