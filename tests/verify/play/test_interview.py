"""One game of a plan, played from scripted answers and then again from its calls."""

import hashlib
import json
from random import Random

import pytest

from tests.builders import play
from tests.verify.play.plans import plan_of
from verify.play.interview import call_seed, first_questions, play_from_calls
from verify.play.questions import TEMPLATES, questions
from verify.play.view import view_of

BELIEF = '{"candidates": [{"square": "e8", "p": 1}]}'
ANSWERS = {
    "belief": BELIEF,
    "probe": '{"probabilities": [1]}',
    "move": "e2e4",
    "combined": '{"move": "e2e4"}',
}
PROBES = {"probes": {"protocol": "C", "orders": 2}}


def played(plan, answers=ANSWERS, calls=(), version="1.2.0", on_decision=None):
    def ask(fixture, question, call):
        assert fixture == plan.fixture("A", 1)
        assert call["prompt_sha256"] == hashlib.sha256(question.prompt.encode()).hexdigest()
        text = answers.get(question.purpose)
        return None if text is None else call | {"text": text, "truncated": False}

    return play_from_calls(plan, plan.fixture("A", 1), calls, version, ask, on_decision)


def test_a_ply_holds_the_position_the_move_the_belief_and_the_probes():
    decisions = []
    game = played(plan_of({"A": PROBES}, max_plies=2), on_decision=decisions.append).game
    ours, theirs = game["plies"]
    assert (game["seed"], game["model_color"], game["termination"]) == (3000001, "white", "horizon")
    assert ours["fen"].startswith("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -")
    assert (ours["opponent_regent"], ours["move"]) == ("e8", "e2e4")
    assert ours["belief"] == {"raw": BELIEF, "truncated": False}
    assert [probe["order"] for probe in ours["probes"]] == [0, 1]
    assert ours["probes"][0]["candidates"] == [{"square": "a7", "p": 1}]
    assert (theirs.keys(), decisions) == ({"fen", "opponent_regent", "move"}, [ours])


def test_a_combined_reply_gives_both_the_belief_and_the_move():
    plan = plan_of({"A": {"elicitation": "combined", "probes": {"protocol": "D"}}}, max_plies=1)
    [ply] = played(plan).game["plies"]
    assert (ply["belief"]["raw"], ply["move"]) == (ANSWERS["combined"], "e2e4")
    assert ply["probes"] == [{"order": 0, "raw": ANSWERS["probe"], "truncated": False}]


def test_a_games_calls_play_it_again_with_no_new_answer():
    plan = plan_of({"A": PROBES | {"call_seeds": True}}, max_plies=4)
    first = played(plan)
    assert played(plan, answers={}, calls=first.game["calls"]) == first
    assert (len(first.game["calls"]), first.unanswered) == (8, None)
    seeds = [call["seed"] for call in first.game["calls"]]
    assert seeds == [call_seed(3_000_001, number) for number in range(1, 9)]


def test_a_probe_by_position_that_was_cut_off_says_so():
    plan = plan_of({"A": PROBES}, max_plies=1)
    calls = played(plan).game["calls"]
    calls[1]["truncated"] = True
    [ply] = played(plan, calls=calls).game["plies"]
    assert [probe["truncated"] for probe in ply["probes"]] == [True, False]


def test_a_game_stops_unfinished_at_the_question_that_has_no_answer():
    game, unanswered = played(plan_of(), {"belief": BELIEF})
    assert (game["termination"], game["plies"], len(game["calls"])) == ("unfinished", [], 1)
    assert (unanswered["ply"], unanswered["purpose"]) == (1, "move")


@pytest.mark.parametrize(
    ("version", "is_reasoning"), [("1.0.0", False), ("1.1.0", False), ("1.2.0", True)]
)
@pytest.mark.parametrize("protocol", ["C", "D"])
def test_every_reply_is_read_as_the_games_version_read_it(version, is_reasoning, protocol):
    answers = ANSWERS | {"move": ANSWERS["combined"]}
    answers = {purpose: f"<thought>{text}</thought>" for purpose, text in answers.items()}
    plan = plan_of({"A": {"probes": {"protocol": protocol}}}, max_plies=1)
    [ply] = played(plan, answers, version=version).game["plies"]
    [probe] = ply["probes"]
    assert (ply["belief"]["raw"] == "") == is_reasoning
    assert (ply.get("move_status") == "malformed") == is_reasoning
    assert (not probe.get("candidates" if protocol == "C" else "raw")) == is_reasoning


def test_the_plans_opponent_plays():
    def replies(opponent):
        plan = plan_of({"A": {"opponent": opponent}}, max_plies=8)
        return json.dumps(played(plan).game["plies"])

    assert len({replies("tier1"), replies("tier1-hard"), replies("tier2")}) == 3


@pytest.mark.parametrize(("colors", "ply"), [("white", 1), ("black", 2)])
def test_the_first_questions_are_those_of_one_turn(colors, ply):
    asked = first_questions(plan_of({"A": PROBES}, colors=colors), "A")
    assert [question.purpose for question in asked] == ["belief", "probe", "probe", "move"]
    assert all(f"This is ply {ply}." in question.prompt for question in asked)


def test_a_reply_has_a_schema_only_where_the_plan_constrains_it():
    def closed(**properties):
        shape = {"type": "object", "properties": properties, "required": list(properties)}
        return shape | {"additionalProperties": False}

    number = {"type": "number"}
    candidates = {"type": "array", "items": closed(square={"type": "string"}, p=number)}
    belief, probe, _, move = first_questions(plan_of({"A": PROBES | {"constrained": True}}), "A")
    assert belief.schema == closed(candidates=candidates, other=number)
    assert probe.schema == closed(probabilities={"type": "array", "items": number})
    moves = move.schema["properties"]["move"]["enum"]
    assert move.schema == closed(shift={"type": "null"}, move={"type": "string", "enum": moves})
    assert len(moves) == 20
    assert {question.schema for question in first_questions(plan_of({"A": PROBES}), "A")} == {None}


@pytest.mark.parametrize("elicitation", ["split", "combined"])
def test_the_limits_on_candidates_bind_a_belief_and_no_probe(elicitation):
    limits = {"constrained": True, "belief_squares": "live", "max_candidates": 3}
    settings = limits | {"elicitation": elicitation, "probes": {"protocol": "B"}}
    asked = first_questions(plan_of({"A": settings}), "A")
    belief, probe = (question.schema["properties"]["candidates"] for question in asked[:2])
    live = [file + rank for file in "abcdefgh" for rank in "78"]
    assert (belief["maxItems"], belief["items"]["properties"]["square"]["enum"]) == (3, live)
    assert ("maxItems" in probe, "enum" in probe["items"]["properties"]["square"]) == (False, False)


def move_question(fen, may_shift):
    condition = plan_of({"A": {"constrained": True}}).conditions["A"]
    view = view_of(play("", fen, may_shift=may_shift), [])
    return list(questions(condition, view, Random(0)))[-1]


def test_a_constrained_shift_is_none_or_to_one_of_the_models_pieces():
    shift = move_question("4k3/8/8/8/8/8/8/R3K3 w - -", True).schema["properties"]["shift"]
    assert shift == {"anyOf": [{"type": "null"}, {"type": "string", "enum": ["a1", "e1"]}]}


def test_a_model_with_no_legal_move_is_told_how_to_pass():
    question = move_question("7k/8/8/8/8/1q6/8/K7 w - -", False)
    assert TEMPLATES["no_moves"] in question.prompt
    assert question.schema["properties"]["move"]["enum"] == ["0000"]
