"""Logs against the design of the study that given claims are about."""

import pytest

import verify
from tests.builders import QUIET, believing, codes, edit_design, game, release, said

CONFIG = {"identifier": "model-1"}
DESIGN = {"model_white": 2, "max_plies": 300, "config": CONFIG, "opponent": "stockfish"}
ROWS = "e,r1,A,,events,2\nblank,r1,A,,plies,"


@pytest.fixture
def study(tmp_path):
    return release(tmp_path / "study", believing([0.5, 0.6], config=CONFIG), ROWS, DESIGN)


def rerun(folder, chances=(0.3, 0.4), condition="A", **changes):
    declared = {key: value for key, value in (DESIGN | changes).items() if value is not None}
    games = believing(chances, condition, config=declared.get("config"))
    return release(folder / "rerun", games, "", declared)


@pytest.mark.parametrize(
    ("changes", "differences"),
    [
        ({"max_plies": 80}, "max_plies is 80, not 300"),
        ({"config": {"identifier": "model-2"}}, 'config.identifier is "model-2", not "model-1"'),
        ({"opponent": "random"}, 'opponent is "random", not "stockfish"'),
        ({"chances": [0.3], "model_white": 1}, "games is 1, not 2, and model_white is 1, not 2"),
    ],
)
def test_logs_of_another_study_accuse_no_printed_number(tmp_path, study, changes, differences):
    report = verify.check(rerun(tmp_path, **changes), claims=study)
    assert [(f.code, f.condition, f.message) for f in report.findings] == [
        (
            "design-mismatch",
            "A",
            f"The logs of A are of another study than the claims: {differences}.",
        )
    ]
    cell = report.cells[0]
    assert (cell.verdict, cell.reason) == ("unchecked", "The logs of A are of another study.")
    assert cell.computed == len(changes.get("chances", "ab"))


def test_recompute_has_the_finding_only_for_a_printed_cell(tmp_path, study):
    folder = rerun(tmp_path, max_plies=80)
    printed = verify.recompute(folder, "e", claims=study)
    assert (codes(printed.findings), printed.cells[0].verdict) == (["design-mismatch"], "unchecked")
    blank = verify.recompute(folder, "blank", claims=study)
    assert (blank.verdict, "another study" in blank.gaps[0]) == ("incomplete", True)


def test_what_the_release_does_not_state_is_a_reservation(tmp_path, study):
    report = verify.check(rerun(tmp_path, max_plies=None, config=None, opponent=None), claims=study)
    assert (report.findings, report.cells[0].verdict) == ([], "match")
    assert [
        (e.condition, e.message) for e in report.reservations if e.code == "design-unstated"
    ] == [
        (
            "A",
            'The claims are about games with max_plies 300 and config.identifier "model-1". '
            "The release does not state that.",
        )
    ]


def test_an_identifier_that_the_ledger_inferred_is_left_out(tmp_path, study):
    edit_design(study, lambda design: design["conditions"]["A"].update(identifier_inferred=True))
    folder = rerun(tmp_path, config={"identifier": "model-2"})
    assert verify.check(folder, claims=study).findings == []


def test_a_plain_file_of_claims_has_no_design(tmp_path, study):
    assert verify.check(rerun(tmp_path, max_plies=80), claims=study / "claims.csv").findings == []


def test_map_gives_the_claims_conditions_the_releases_names(tmp_path, study, cli):
    folder = rerun(tmp_path, condition="mine", max_plies=80)
    assert verify.check(folder, claims=study).findings == []
    mapped = verify.check(folder, claims=study, names={"A": "mine"})
    assert "max_plies is 80" in said(mapped.findings, "design-mismatch")[0]
    assert mapped.to_json()["basis"]["map"] == {"A": "mine"}
    for pair, words in [("B=mine", "claims have no condition"), ("A=A", "logs have no condition")]:
        ran = cli("check", folder, "--claims", study, "--map", pair)
        assert (ran.code, words in ran.err) == (2, True)


def test_the_example_is_not_taken_for_the_papers_logs():
    report = verify.check("example", claims="paper")
    with_logs = list(report.conditions)
    assert [(f.code, f.condition) for f in report.findings] == [
        ("design-mismatch", name) for name in with_logs
    ]
    assert not any(cell.agrees or cell.verdict == "mismatch" for cell in report.cells)


@pytest.mark.parametrize("name", ["claims.csv", "conclusions.csv", "release.json"])
def test_no_output_takes_the_place_of_what_the_claims_bring(tmp_path, study, cli, name):
    (study / "conclusions.csv").write_text("conclusion,where,statement,test")
    ran = cli("check", rerun(tmp_path), "--claims", study, "--html", study / name)
    assert (ran.code, "is read by this command" in ran.err) == (2, True)


TWO_GAMES = [game(), game(QUIET, "A-2")]


@pytest.fixture
def blank_study(tmp_path):
    """A study of two games, whose only claim has no printed value."""
    return release(tmp_path / "study", TWO_GAMES, "blank,games,A,,wins,\n")


def test_another_number_of_games_is_an_error_even_if_nothing_is_printed(tmp_path, blank_study):
    report = verify.check(release(tmp_path / "logs", claims=""), claims=blank_study)
    [finding] = report.findings
    assert (finding.code, "games is 1, not 2" in finding.message) == ("design-mismatch", True)


def test_in_a_partial_check_it_is_only_a_gap_if_nothing_is_printed(tmp_path, blank_study):
    report = verify.recompute(release(tmp_path / "logs", claims=""), "blank", claims=blank_study)
    assert (report.findings, "design-differs" in codes(report.gap_details)) == ([], True)


def test_the_same_number_of_games_is_no_difference(tmp_path, blank_study):
    assert (
        verify.check(release(tmp_path / "logs", TWO_GAMES, ""), claims=blank_study).findings == []
    )
