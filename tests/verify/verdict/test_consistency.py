import csv
import dataclasses
from math import inf

import pytest

import verify
from tests.builders import HEADER, codes, game, release, said, saved
from tests.reference import SHARED, known_answers, needs_reference
from tests.verify.verdict.relation_cases import CASES
from verify.limits import LIMITS
from verify.verdict import relations as stage
from verify.verdict.ranges import Range


def without_logs(folder, rows):
    claims = "".join(f"c{index},{row}\n" for index, row in enumerate(rows))
    declared, files = {"logs": [], "games": 10}, {"games/A.jsonl": None, "games/B.jsonl": None}
    return verify.check(release(folder, [game(), game(name="B-1")], claims, declared, files))


@pytest.mark.parametrize(
    ("relation", "rule", "others", "cell", "holds", "fails"),
    [(*key, *case) for key, cases in CASES.items() for case in cases],
)
def test_a_relation_holds_and_fails(tmp_path, relation, rule, others, cell, holds, fails):
    good = without_logs(tmp_path / "good", [*others, f"{cell},{holds}"])
    assert good.findings == []
    assert good.relations[relation] >= 1
    bad = without_logs(tmp_path / "bad", [*others, f"{cell},{fails}"])
    [finding] = bad.findings
    assert (finding.code, finding.relation, finding.cell) == ("claim-inconsistent", relation, "c0")
    assert finding.cells == tuple(f"c{index}" for index in range(len(others) + 1))
    is_worked_out = "The other numbers come from" in finding.message
    assert is_worked_out or finding.message.endswith(f"the rule that {rule}.")
    assert {cell.verdict for cell in bad.cells} == {"unchecked"}


def test_a_finding_names_the_declared_games_that_it_rests_on(tmp_path):
    [finding] = without_logs(tmp_path, ["games,A,,games,9"]).findings
    assert finding.message.startswith("The paper prints c0 as 9. release.json declares 10 games.")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            ["r1,A,,delta,+0.0310", "r1,B,,delta,−0.0180", "r1,A vs B,,delta,+0.0482"],
            "A minus B is +0.0310 − (−0.0180) = +0.0490, but c2 is printed as +0.0482. "
            "The other numbers come from c0, c1.",
        ),
        (
            ["games,A,,wins,4", "games,A,,win_rate,30%"],
            "For A, wins / games is 4 / 10 = 40%, but c1 is printed as 30%. "
            "The other numbers come from c0, release.json.",
        ),
        (
            ["r1,A,,events,5", "r1,B,,events,6", "r1,A+B,,events,12"],
            "The sum over A, B is 5 + 6 = 11, but c2 is printed as 12. "
            "The other numbers come from c0, c1.",
        ),
        (
            ["r1,A,,delta,-0.2", "r1,B,,delta,-0.4", "r1,A vs B,,ratio,2.0×"],
            "A over B is -0.2 / (-0.4) = 0.5×, but c2 is printed as 2.0×. "
            "The other numbers come from c0, c1.",
        ),
        (
            ["r1,A,,model,0.5", "r1,A,,uniform,+0.1", "r1,A,,delta,0.1"],
            "For A, model − uniform is 0.5 − (+0.1) = 0.4, but c2 is printed as 0.1. "
            "The other numbers come from c0, c1.",
        ),
        (
            ["format,A,,incoherent,2", "format,A,,malformed,1", "format,A,,failed,4"],
            "For A, incoherent + malformed is 2 + 1 = 3, but c2 is printed as 4. "
            "The other numbers come from c0, c1.",
        ),
        (
            [f"feasibility,A,,{row}" for row in ("full,3", "topk,7", "states,10", "delta,+0.4")],
            "For A, (full − topk) / states is (3 − 7) / 10 = -0.4, but c3 is printed as +0.4. "
            "The other numbers come from c0, c1, c2.",
        ),
        (
            ["r1,A,,events,>5", "r1,B,,events,6", "r1,A+B,,events,10"],
            "The paper prints c0 as >5, c1 as 6, c2 as 10. "
            "That breaks the rule that a pool's count is the sum of its conditions'.",
        ),
        (
            ["r1,A,,events,>5", "r1,B,,events,1", "r1,A vs B,,events,1"],
            "The paper prints c0 as >5, c1 as 1, c2 as 1. "
            "That breaks the rule that a contrast is one side's value minus the other's.",
        ),
        (
            ["r1,A,,delta,>0.5", "r1,B,,delta,0.10", "r1,A vs B,,ratio,1"],
            "The paper prints c0 as >0.5, c1 as 0.10, c2 as 1. "
            "That breaks the rule that a ratio is one side's delta over the other's.",
        ),
        (
            ["r1,A,,model,>0.5", "r1,A,,uniform,0.10", "r1,A,,delta,0.1"],
            "The paper prints c0 as >0.5, c1 as 0.10, c2 as 0.1. "
            "That breaks the rule that delta = model − uniform.",
        ),
    ],
)
def test_a_message_shows_the_arithmetic_of_plain_numbers(tmp_path, rows, message):
    assert [finding.message for finding in without_logs(tmp_path, rows).findings] == [message]


@pytest.mark.parametrize(
    ("chess", "of", "is_wrong"),
    [("", "A", True), ("A", "A", False), ("A", "A+B", False), ("AB", "A+B", False)],
)
def test_an_error_is_a_draw_except_in_ordinary_chess(tmp_path, chess, of, is_wrong):
    """Six of the seven games are won, lost or drawn, and one ended in an error."""
    counts = {"games": 7, "wins": 3, "losses": 2, "draws": 1, "error": 1}
    rows = "".join(f"{field},games,{of},,{field},{n}\n" for field, n in counts.items())
    conditions = {
        name: {"logs": [], "variant": "chess" if name in chess else "regent"} for name in "AB"
    }
    files = {"games/A.jsonl": None}
    report = verify.check(release(tmp_path, claims=rows, files=files, conditions=conditions))
    assert [finding.relation for finding in report.findings] == is_wrong * ["sum"]


def test_zero_times_an_open_range_is_zero():
    assert Range(0, 0) * Range(-inf, inf) == Range(0, 0)


def test_a_division_by_zero_hides_no_later_failure(tmp_path):
    rows = ["format,A,,decisions,0", "format,A,,truncated_rate,35%", "games,A,,win_rate,35%"]
    assert [finding.cells for finding in without_logs(tmp_path, rows).findings] == [("c2",)]


@pytest.mark.parametrize(
    "rows",
    [
        ["r1,A,,delta,0.2", "r1,B,,delta,0.0", "r1,A vs B,,ratio,−7"],
        ["format,A,,decisions,0", "format,A,,truncated_rate,35%"],
        ["r1,A,min_ply=14,events,9", "r1,A,min_pieces=8,events,5"],
        ["r1,A,,delta,0.1", "r1,A,averaging=games,delta,0.3"],
        ["r1,A,,delta,0.1", "r1,A,,delta,"],
        ["games,A,without=error,games,9"],
        ["capture,A,,captures,5", "capture,A,en_passant=ignored,captures,6"],
    ],
)
def test_what_bears_on_nothing_is_not_counted_as_tested(tmp_path, rows):
    report = without_logs(tmp_path, rows)
    assert (report.findings, report.relations.total()) == ([], 0)


def test_cells_that_all_match_their_logs_are_no_finding(tmp_path):
    folder = release(tmp_path, claims="n,games,A,,games,1\n", declared={"games": 2})
    assert codes(verify.check(folder).findings) == ["game-count"]


@pytest.mark.slow
def test_findings_grow_with_the_cells_and_not_with_their_pairs(tmp_path):
    report = without_logs(tmp_path, [f"r1,A,,delta,0.{n:03}0" for n in range(300)])
    assert report.relations["same"] == 300 * 299 // 2
    assert len({cell for finding in report.findings for cell in finding.cells}) == 300
    assert len(report.findings) <= 3 * 300


def test_an_uncertain_row_accuses_only_in_a_releases_own_claims(tmp_path):
    rows = HEADER.strip() + ",mapping\na,r1,A,,events,1,uncertain\nb,r1,A,,events,2,"
    folder = release(
        tmp_path, declared={"logs": []}, files={"games/A.jsonl": None, "claims.csv": rows}
    )
    assert codes(verify.check(folder).findings) == ["claim-inconsistent"]
    given = verify.check(folder, claims=folder / "claims.csv")
    assert (given.findings, codes(given.notes)) == ([], ["mapping-uncertain"])
    assert given.notes[0].message == (
        "The paper prints a as 1, b as 2. That breaks the rule that one quantity has one value. "
        "A row is marked uncertain, so the mistake may be in that row."
    )


def test_the_limit_on_tries_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "LIMITS", dataclasses.replace(LIMITS, relations=5))
    report = without_logs(tmp_path, ["r1,A,,delta,0.1"] * 10)
    assert report.relations["same"] == 5
    assert "`same` stopped at its limit of 5" in said(report.notes, "relations-cut-short")[0]


def test_the_paper_has_every_kind_of_relation_and_none_fails(cli):
    report = verify.check("paper")
    assert report.findings == []
    assert list(report.relations.values()) == [4, 51, 14, 13, 10, 6, 12, 1, 35, 9, 13, 5, 6, 19]
    assert "198 tests" in cli("check", "paper").out


def test_protocol_b_cannot_be_banded_by_board_plies(tmp_path):
    row = "protocol-B/early/states,feasibility,protocol-B,max_ply=25,states,334\n"
    report = verify.check("paper", claims=["paper", saved(tmp_path / "band.csv", HEADER + row)])
    assert [(f.relation, f.cell) for f in report.findings] == [("size", "protocol-B/early/states")]


@needs_reference
@pytest.mark.parametrize(("number", "change"), known_answers("faults-paper/planted.json"))
def test_a_change_to_the_papers_numbers_is_caught(number, change, tmp_path):
    with (SHARED / "releases/paper/claims.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    next(row for row in rows if row["cell"] == change["cell"])["printed"] = change["printed"]
    with (tmp_path / "changed.csv").open("w", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    report = verify.check("paper", claims=tmp_path / "changed.csv")
    assert set(codes(report.findings)) == {"claim-inconsistent"}
    # A relation with one of the ledger's guesses in it is a note.
    named = {cell for each in report.findings + report.notes for cell in each.cells}
    assert named == set(change["must_name"])
