"""The kit's default at an open point accuses nobody who never agreed to it."""

from functools import cache
from random import Random

import pytest

import verify
from recipes.quantity import parse_quantity
from replay.board import SQUARE_NAMES
from replay.moves import legal_moves
from replay.uci import write_uci
from tests.builders import (
    WHITE_WINS,
    belief,
    believing,
    codes,
    edit_design,
    game,
    play,
    play_on,
    release,
)
from tests.verify.verdict.origins import check_as
from verify.verdict.readings import other_readings

CONVERTED = {"converted_from": {"logs.csv": "0" * 64}}
GAMES = believing([0.5, 0.6])
# Ply 9 is the last scored one. Counted from 0 it is ply 8, so `min_ply=9` then leaves it out.
FROM_ZERO = "z,r1,A,min_ply=9,plies,0\n"
FROM_ONE = "o,r1,A,min_ply=9,plies,2\n"
SIZE = "n,games,A,,games,2\n"


def test_numbers_that_one_open_reading_clears_are_unchecked(tmp_path):
    report = verify.check(release(tmp_path, GAMES, SIZE + FROM_ZERO, **CONVERTED))
    assert (report.verdict, [cell.verdict for cell in report.cells]) == (
        "incomplete",
        ["match", "unchecked"],
    )
    gap, unchecked = report.gap_details
    assert (gap.code, gap.file, gap.cells) == ("open-reading", "release.json", ("z",))
    assert gap.message == (
        "Under the kit's default scoring, 1 printed number would be wrong. All agree if plies are "
        "counted from 0 (first_ply=0). The paper leaves that point open, and the default is only "
        'the kit\'s guess. If the authors read it so, add "readings": {"first_ply": "0"} to '
        "release.json."
    )
    assert (unchecked.code, unchecked.cells) == ("cells-unchecked", ("z",))
    assert ("first_ply=0" in report.cells[1].reason, report.cells[1].is_sound) == (True, False)
    assert report.calculator.value(report.cells[1].quantity) == 2
    declared = release(tmp_path, GAMES, SIZE + FROM_ZERO, readings={"first_ply": "0"}, **CONVERTED)
    assert verify.check(declared).verdict == "verified"


@pytest.mark.parametrize(
    ("rows", "design"),
    [
        (FROM_ZERO, {}),
        (FROM_ZERO, CONVERTED | {"readings": {"first_ply": "1"}}),
        (FROM_ZERO + FROM_ONE, CONVERTED),
        (FROM_ZERO + "n,games,A,,games,3", CONVERTED),
        ("z,r1,A,min_ply=9 first_ply=1,plies,0", CONVERTED),
    ],
    ids=["the authors' own", "declared", "another breaks", "another stays wrong", "the row says"],
)
def test_otherwise_they_stay_errors(tmp_path, rows, design):
    report = verify.check(release(tmp_path, GAMES, rows, **design))
    assert (report.verdict, report.cells[0].verdict) == ("failed", "mismatch")
    assert "open-reading" not in codes(report.gap_details)


def test_a_reading_that_the_paper_rules_out_excuses_nothing(tmp_path):
    games = [game(f"{WHITE_WINS[:-13]} d7d5 e4d5 d8d5 a3a4", at={11: {"belief": belief(e8=1)}})]
    report = verify.check(release(tmp_path, games, "u,r1,A,,uniform,0.878906", **CONVERTED))
    assert (report.verdict, report.cells[0].explained_by) == ("failed", ["comparator=sixteen"])


def naming_an_empty_square(*statuses):
    games = believing(n / 10 for n in range(1, len(statuses) + 1))
    for logged, status in zip(games, statuses, strict=True):
        logged["plies"][8]["belief"]["candidates"][0]["square"] = "h4"
        logged["plies"][8]["belief"]["status"] = status
    return games


@pytest.mark.parametrize(
    ("rows", "wrong"),
    [
        (SIZE, "2 logged statuses"),
        (SIZE + "p,r1,A,,plies,2", "1 printed number and 2 logged statuses"),
    ],
)
def test_the_gap_takes_in_the_statuses_that_the_reading_clears(tmp_path, rows, wrong):
    games = naming_an_empty_square("well_formed", "well_formed")
    assert set(codes(verify.check(release(tmp_path, games, rows)).findings)) >= {"belief-status"}
    report = verify.check(release(tmp_path, games, rows, **CONVERTED))
    assert (report.findings, report.gap_details[0].code) == ([], "open-reading")
    assert f"scoring, {wrong} would be wrong" in report.gaps[0]
    assert "dead_squares=r1_only" in report.gaps[0]


def test_the_gap_takes_in_no_other_error(tmp_path):
    games = naming_an_empty_square("well_formed", "well_formed")
    report = verify.check(release(tmp_path, games, declared={"games": 3}, **CONVERTED))
    assert codes(report.findings) == ["game-count"]


@pytest.mark.parametrize(("origin", "verdict"), [("paper", "unchecked"), ("given", "mismatch")])
def test_the_papers_numbers_never_met_our_defaults(tmp_path, origin, verdict):
    folder = release(tmp_path, GAMES, FROM_ZERO)
    assert check_as(origin, folder).cells[0].verdict == verdict


def test_the_other_reading_of_a_declared_one_is_the_default():
    quantity = parse_quantity("r1", "A", {"first_ply": "0"}, "plies")
    assert other_readings(quantity)["first_ply=1"] == parse_quantity("r1", "A", {}, "plies")


def test_a_row_that_sets_the_reading_itself_is_not_broken_by_it(tmp_path):
    rows = FROM_ZERO + "o,r1,A,min_ply=9 first_ply=1,events,2"
    report = verify.check(release(tmp_path, GAMES, rows, **CONVERTED))
    assert [cell.verdict for cell in report.cells] == ["unchecked", "match"]


def test_statuses_that_fit_neither_reading_stay_errors(tmp_path):
    games = naming_an_empty_square("well_formed", "incoherent")
    assert codes(verify.check(release(tmp_path, games, **CONVERTED)).findings) == ["belief-status"]


@cache
def drawn_by_the_backstop(name):
    """It is logged as drawn on ply 150, though there was a capture on ply 3."""
    turns, random = ["e2e4", "d7d5", "e4d5"], Random(1)
    played = play(" ".join(turns))
    while played.plies < 150:
        position = played.position
        quiet = [
            m
            for m in sorted(legal_moves(position, played.mover.mode))
            if position.captured_square(m) is None
        ]
        turn = write_uci(random.choice(quiet))
        if played.plies == 80:
            turn = f"{SQUARE_NAMES[position.board.index('K')]}>{turn}"
        play_on(played, turn)
        turns.append(turn)
    return game(" ".join(turns), name, result=("backstop", None))


def test_games_that_one_open_reading_of_the_rules_clears(tmp_path):
    games = [drawn_by_the_backstop("A-1"), game(name="B-1")]
    rows = "a,games,A,,games,1\nb,games,B,,games,1"
    assert codes(verify.check(release(tmp_path, games, rows)).findings) == ["result-mismatch"]
    report = verify.check(release(tmp_path, games, rows, **CONVERTED))
    assert (report.findings, [cell.verdict for cell in report.cells]) == (
        [],
        ["unchecked", "match"],
    )
    gap = report.gap_details[0]
    assert (gap.code, gap.file, gap.games) == ("open-reading", "release.json", ("A-1",))
    assert gap.message.startswith(
        "Under the kit's default rules, 1 game of A would not replay. Every game does if a game is "
        "drawn 150 plies after its start (backstop=whole_game). "
    )
    assert '{"backstop": "whole_game"}' in gap.message
    assert "backstop=whole_game" in report.cells[0].reason


@pytest.mark.parametrize(("origin", "verdict"), [("paper", "incomplete"), ("given", "failed")])
def test_the_papers_games_never_met_our_rules(tmp_path, origin, verdict):
    assert check_as(origin, release(tmp_path, [drawn_by_the_backstop("A-1")])).verdict == verdict


def test_a_game_that_stops_at_its_horizon_replays_under_the_other_reading_too(tmp_path):
    def declare_horizon(design):
        design["conditions"]["B"]["max_plies"] = 2

    games = [drawn_by_the_backstop("A-1"), game("e2e4 e7e5", "B-1", result=("horizon", None))]
    report = verify.check(edit_design(release(tmp_path, games, **CONVERTED), declare_horizon))
    assert (report.findings, report.gap_details[0].code) == ([], "open-reading")


def test_a_game_of_ordinary_chess_has_no_bearing_on_a_reading(tmp_path):
    def declare_chess(design):
        design["conditions"]["B"]["variant"] = "chess"

    games = [drawn_by_the_backstop("A-1"), game("e2e5", "B-1")]
    report = verify.check(edit_design(release(tmp_path, games, **CONVERTED), declare_chess))
    assert [(finding.code, finding.game) for finding in report.findings] == [
        ("illegal-move", "B-1")
    ]
    assert [gap.games for gap in report.gap_details if gap.code == "open-reading"] == [("A-1",)]


@pytest.mark.parametrize(
    ("others", "readings"),
    [([game("e2e5", "A-2")], {}), ([game("e2e5", "B-1")], {}), ([], {"backstop": "since_capture"})],
)
def test_not_if_a_game_stays_broken_or_the_reading_is_declared(tmp_path, others, readings):
    games = [drawn_by_the_backstop("A-1"), *others]
    report = verify.check(release(tmp_path, games, readings=readings, **CONVERTED))
    assert (report.findings[0].code, report.findings[0].game) == ("result-mismatch", "A-1")
