"""Ordinary chess in the check, and `forfeit` in both variants."""

import json
import re

import pytest

import verify
from tests.builders import QUIET, belief, codes, game, release
from tests.reference import SHARED, needs_reference

CHESS = {"variant": "chess", "beliefs": None}
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
MATED = "e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5f7"
BACK_AND_FORTH = "g1f3 g8f6 f3g1 f6g8 "  # Each one brings the first position back.
BEFORE_STALEMATE = "7k/8/5K2/8/8/8/8/6Q1 w - - 0 1"  # g1g6 stalemates.
BLACK_TO_MOVE = "4k3/8/8/8/8/8/4P3/4K3 b - - 0 1"
ONE_KNIGHT = "4k3/8/8/8/8/8/8/4K1N1 w - - 0 1"
WORDS_OF_REGENT_CHESS = re.compile("regent|shift|belief|crown|king mode", re.IGNORECASE)


def check(folder, *games, claims=None, **declared):
    return verify.check(release(folder, list(games), claims, CHESS | declared))


def places(report):
    return [(finding.code, finding.ply) for finding in report.findings]


def scored(termination, wins=0, draws=0, losses=0):
    counts = {termination: 1, "wins": wins, "draws": draws, "losses": losses}
    return "".join(f"{field},games,A,,{field},{value}\n" for field, value in counts.items())


def reference_cases():
    path = SHARED / "chess" / "expected.json"
    return json.loads(path.read_bytes())["releases"].items() if path.is_file() else [("", None)]


@needs_reference
@pytest.mark.parametrize(("name", "expected"), reference_cases())
def test_each_reference_release_gives_its_known_result(cli, name, expected):
    ran = cli("check", SHARED / "chess" / "releases" / name, "--json", "-j1")
    assert ran.code == expected["exit"]
    if ran.code == 2:
        assert all(words in ran.err for words in expected["says"])
        return
    report = json.loads(ran.out)
    findings = [found for found in report["findings"] if found["code"] != "claim-inconsistent"]
    assert len(findings) == len(expected["findings"])
    for wanted in expected["findings"]:
        stated = {key: value for key, value in wanted.items() if value is not None}
        assert any(stated.items() <= found.items() for found in findings), wanted
    others = {cell["cell"]: cell["verdict"] for cell in report["cells"]}
    assert {cell: said for cell, said in others.items() if said != "match"} == expected["cells"]
    if "reservations" in expected:
        judged = ("cut-games", "played-past-draw", "repeated-game")
        found = [(one["code"], one["condition"]) for one in report["reservations"]]
        wanted = [(one["code"], one["condition"]) for one in expected["reservations"]]
        assert sorted(one for one in found if one[0] in judged) == sorted(wanted)
        assert report["basis"]["winners_on_trust"] == expected["winners_on_trust"]


@pytest.mark.parametrize(
    ("logged", "claims"),
    [
        (game(MATED, result=(None, "white")), scored("checkmate", wins=1)),
        (game("g1g6", result=(None, None), start=BEFORE_STALEMATE), scored("stalemate", draws=1)),
        (game(BACK_AND_FORTH * 2, result=(None, None)), scored("repetition", draws=1)),
        (game(BACK_AND_FORTH * 2, result=(None, "black")), scored("unfinished", losses=1)),
        (game(BACK_AND_FORTH * 2 + MATED, result=(None, "white")), scored("checkmate", wins=1)),
        (game("", result=(None, None), start=ONE_KNIGHT), scored("insufficient_material", draws=1)),
        (game("", result=("unfinished", None), start=ONE_KNIGHT), scored("unfinished", draws=1)),
        (game(QUIET, result=("error", None), start=None), scored("error")),
        (game(QUIET, result=("forfeit", "white")), scored("forfeit", wins=1)),
        (game(QUIET + " >", result=("forfeit", "white")), scored("forfeit", wins=1)),
        (
            game("e8d8", result=("forfeit", "black"), start=BLACK_TO_MOVE),
            scored("forfeit", 0, 0, 1),
        ),
    ],
)
def test_a_right_result_is_scored(tmp_path, logged, claims):
    assert check(tmp_path, logged, claims=claims).verdict == "verified"


@pytest.mark.parametrize(
    ("logged", "claims"),
    [
        (game(MATED, result=(None, "black")), scored("checkmate", wins=1)),
        (game(MATED, result=("forfeit", "white")), scored("checkmate", wins=1)),
        (game(MATED, result=("regent_capture", "white")), scored("checkmate", wins=1)),
        (game(QUIET, result=("repetition", None)), scored("unfinished", draws=1)),
        (game(QUIET, result=("horizon", None)), scored("unfinished", draws=1)),
        (game(QUIET, result=("forfeit", "black")), scored("unfinished", losses=1)),
        (game(QUIET, result=("error", "white")), scored("unfinished", wins=1)),
    ],
)
def test_a_wrong_result_is_scored_by_the_first_row_that_holds(tmp_path, logged, claims):
    assert places(check(tmp_path, logged, claims=claims)) == [("result-mismatch", None)]


@pytest.mark.parametrize(
    ("turns", "result", "words"),
    [
        (MATED, (None, None), "replays as checkmate, won by White"),
        (QUIET, ("repetition", None), "does not show that"),
        (BACK_AND_FORTH * 2, ("repetition", "white"), "has no winner"),
        (QUIET, ("forfeit", "black"), "the one to move, Black"),
    ],
)
def test_a_wrong_result_says_what_is_wrong_with_it(tmp_path, turns, result, words):
    [finding] = check(tmp_path, game(turns, result=result)).findings
    assert words in finding.message


BROKEN = [
    (game(QUIET, at={3: {"ply": 4}}), "ply-sequence", 3),
    (game(QUIET, at={3: {"move": "0000"}}), "illegal-move", 3),
    (game(QUIET, at={3: {"move": "e1e3"}}), "illegal-move", 3),
    (game(QUIET, at={3: {"move": "Nf3"}}), "illegal-move", 3),
    (game(QUIET, at={3: {"move": "Nf6"}}), "illegal-move", 3),
    (game(QUIET, at={3: {"move": "resigns"}}), "illegal-move", 3),
    (game(QUIET, at={3: {"move": None}}), "illegal-move", 3),
    (game(QUIET + " >", result=(None, None)), "illegal-move", 10),
    (game("e2e4 f7f6 d1h5 a7a6"), "illegal-move", 4),
    (game(MATED + " e8f7"), "result-mismatch", 8),
    (game(MATED + " 0000"), "result-mismatch", 8),
    (game(MATED + " >"), "result-mismatch", 8),
    (game(MATED + " a7a6", at={8: {"fen": START}}), "result-mismatch", 8),
    (game(QUIET, start="startpos"), "schema", None),
    (game(QUIET, start=17), "schema", None),
    (game(QUIET, start=START.replace("k", "q", 1)), "schema", None),
]


@pytest.mark.parametrize(("logged", "code", "ply"), BROKEN)
def test_a_broken_game_stops_there_and_no_word_is_of_regent_chess(tmp_path, logged, code, ply):
    copies = [logged | {"game": f"A-{number}"} for number in range(3)]
    report = check(tmp_path, *copies)
    assert places(report) == [(code, ply)] * 3
    assert report.cells[0].verdict == "unchecked"
    said = [remark.message for remark in (*report.findings, *report.notes)]
    assert not WORDS_OF_REGENT_CHESS.search(" ".join([*said, *report.gaps]))


def test_a_shift_is_illegal_however_late(tmp_path):
    assert places(check(tmp_path, game(QUIET + " a8>h6h5"))) == [("illegal-shift", 10)]


def test_the_limit_on_plies_stops_the_game(tmp_path):
    at_limit = game(QUIET, result=(None, None))
    report = check(tmp_path / "at", at_limit, claims=scored("horizon", draws=1), max_plies=9)
    assert report.verdict == "verified"
    assert places(check(tmp_path / "past", at_limit, max_plies=8)) == [("result-mismatch", 9)]


def test_stored_state_is_compared_from_the_games_own_start(tmp_path):
    at = {1: {"fen": BLACK_TO_MOVE, "opponent_regent": "e1"}, 2: {"fen": BLACK_TO_MOVE}}
    at[3] = {"opponent_regent": "e1"}
    report = check(tmp_path, game("e8d8 e1d1 d8e8", at=at, start=BLACK_TO_MOVE))
    assert places(report) == [("position-mismatch", 2), ("regent-mismatch", 3)]


def test_beliefs_are_expected_only_where_they_are_declared(tmp_path):
    logged = game("e2e4 e7e5 g1f3 b8c6 >", at={1: {"belief": belief(e8=1)}})
    assert places(check(tmp_path / "default", logged)) == []
    assert places(check(tmp_path / "declared", logged, beliefs=True)) == [("belief-missing", 3)]


@pytest.mark.parametrize(
    ("rounds", "winner", "is_warned"), [(3, "white", False), (4, "white", True), (4, None, False)]
)
def test_a_win_after_a_fifth_occurrence_is_a_warning(tmp_path, rounds, winner, is_warned):
    report = check(tmp_path, game(BACK_AND_FORTH * rounds + "e2e4", result=(None, winner)))
    assert report.verdict == "verified"
    assert ("played-past-draw" in codes(report.reservations)) == is_warned


@pytest.mark.parametrize(
    ("winner", "reason", "is_cut"),
    [(None, None, True), (None, "agreed", False), ("white", "", False)],
)
def test_an_unfinished_game_is_cut_only_if_nothing_explains_it(tmp_path, winner, reason, is_cut):
    logged = game(QUIET, result=("unfinished", winner))
    logged["result"]["reason"] = reason
    assert ("cut-games" in codes(check(tmp_path, logged).reservations)) == is_cut


def test_no_reading_of_the_rules_excuses_a_game_or_explains_it(tmp_path):
    report = check(tmp_path, game(QUIET + " a8>h6h5"))  # It would be legal in Regent Chess.
    assert (report.verdict, report.explanations) == ("failed", [])


def test_a_converted_release_is_not_excused_by_an_open_reading_either(tmp_path):
    logged = game(QUIET + " a8>h6h5")
    report = verify.check(release(tmp_path, [logged], None, CHESS, converted_from={}))
    assert places(report) == [("illegal-shift", 10)]


def test_no_opponents_policy_applies(tmp_path):
    folder = release(tmp_path, [game(QUIET)], None, CHESS | {"opponent": "tier1"})
    report = verify.check(folder)
    assert (report.verdict, report.to_json()["opponents"]) == ("verified", {"A": None})


def test_a_recipe_of_regent_chess_leaves_its_number_unchecked(tmp_path):
    report = check(tmp_path, game(QUIET), claims="n,format,A,,decisions,5\n")
    assert (report.verdict, report.cells[0].verdict) == ("incomplete", "unchecked")


def test_the_same_moves_from_another_start_are_another_game(tmp_path):
    starts = [ONE_KNIGHT, ONE_KNIGHT.replace("4k3", "3k4")]
    games = [game("g1f3", f"A-{n}", start=start) for n, start in enumerate(starts)]
    report = check(tmp_path, *games)
    assert not {"game-repeated", "repeated-game"} & {*codes(report.notes + report.reservations)}


def test_the_cross_checks_know_that_an_error_is_no_draw_and_that_games_can_be_left_out(tmp_path):
    rows = ["games,A,,games,10", "games,A,,wins,4", "games,A,,draws,2", "games,A,,losses,3"]
    rows.append("games,A,without=forfeit,games,8")
    claims = "".join(f"c{index},{row}\n" for index, row in enumerate(rows))
    unpublished, files = {"logs": [], "games": 10}, {"games/A.jsonl": None}
    chess = verify.check(release(tmp_path / "chess", None, claims, unpublished | CHESS, files))
    regent = verify.check(release(tmp_path / "regent", None, claims, unpublished, files))
    assert chess.findings == []
    assert [found.cells for found in regent.findings] == [("c0", "c1", "c2", "c3")]


@pytest.mark.parametrize(
    ("logged", "found"),
    [
        (game(QUIET, result=("forfeit", "white")), []),
        (game(QUIET + " >", result=("forfeit", "white")), []),
        (game(QUIET, start="2026-03-01T10:00"), []),
        (game(QUIET, start={"clock": 600}), []),
        (game(QUIET, result=("forfeit", "black")), [("result-mismatch", None)]),
        (game(QUIET, result=("forfeit", None)), [("result-mismatch", None)]),
        (game(result=("forfeit", "white")), [("result-mismatch", None)]),
        (game(QUIET, result=("stalemate", None)), [("result-mismatch", None)]),
        (game(QUIET, result=(None, None)), [("schema", None)]),
        (game(QUIET, start=START), [("schema", None)]),
    ],
)
def test_regent_chess_takes_a_forfeit_and_nothing_else_of_ordinary_chess(tmp_path, logged, found):
    assert places(verify.check(release(tmp_path, [logged]))) == found


@pytest.mark.parametrize(("logs", "claims"), [(CHESS, None), (None, CHESS)])
def test_games_of_the_other_variant_are_of_another_study(tmp_path, logs, claims):
    study = release(tmp_path / "study", [game(QUIET)], None, claims)
    report = verify.check(release(tmp_path / "logs", [game(QUIET)], "", logs), claims=study)
    [finding] = report.findings
    assert (finding.code, finding.condition) == ("design-mismatch", "A")
    assert "variant is" in finding.message
    assert report.cells[0].verdict == "unchecked"
