import csv
import dataclasses

import pytest

import verify
from tests.builders import HEADER, codes, game, release, saved
from tests.reference import SHARED, known_answers, needs_reference
from verify.terms.limits import LIMITS
from verify.verdict.consistency import stage

# relation → the other cells, then one cell with a value that holds and a value that fails
CASES = [
    ("same", ["r1,A,,delta,0.0242"], "r1,A,min_ply=8,delta", "0.02", "0.03"),
    ("same", ["r1,A vs B,,label,unresolved"], "r1,A vs B,,label", "Unresolved", "replicates"),
    ("same", ["r1,A,,plies,40"], "support,A,population=r1,plies", "40", "41"),
    ("interval", ["r1,A,,delta,0.02"], "r1,A,,lo", "0.025", "0.026"),
    ("interval", ["r1,A vs B,,delta,0.02"], "r1,A vs B,,hi", "0.015", "0.014"),
    ("interval", ["r1,A,,lo,0.10", "r1,A,,hi,0.30"], "r1,A,,half_width", "0.105", "0.106"),
    ("label", ["r1,A,,hi,0.3", "r1,A,,label,replicates"], "r1,A,,lo", "−0.00", "−0.01"),
    (
        "label",
        ["feasibility,A,,lo,−0.14", "feasibility,A,,hi,0"],
        "feasibility,A,,ruling",
        "GO",
        "NO-GO",
    ),
    ("formula", ["r2,A,,model,0.50", "r2,A,,uniform,0.30"], "r2,A,,delta", "0.21", "0.22"),
    (
        "formula",
        ["tracker,A,,tracker,0.50", "tracker,A,,uniform,0.30"],
        "tracker,A,,delta",
        "0.2",
        "−0.2",
    ),
    (
        "formula",
        ["stability,A,,cross,0.50", "stability,A,,same,0.30"],
        "stability,A,,delta",
        "0.2",
        "0.8",
    ),
    (
        "formula",
        ["capture,A,,model,0.60", "capture,A,,uniform,0.30"],
        "capture,A,,ratio",
        "2×",
        "0.5×",
    ),
    (
        "formula",
        ["endings,min(A B),,capture_ordinal,13.0"],
        "endings,max(A B),,pieces_left",
        "4",
        "3",
    ),
    (
        "rate",
        ["format,A,,truncated,1", "format,A,,decisions,8"],
        "format,A,,truncated_rate",
        "12%",
        "14%",
    ),
    ("rate", ["format,A,,decisions,8"], "format,A,,move_well_formed_rate", "87.5%", "86.5%"),
    ("rate", ["format,A,,decisions,8"], "format,A,,truncated_rate", "100%", "125%"),
    ("rate", ["format,A,,truncated,2"], "format,A,,truncated_rate", "67%", "75%"),
    ("rate", ["format,A,,truncated,0"], "format,A,,truncated_rate", "0%", "1%"),
    ("rate", [], "games,A,,win_rate", "30%", "35%"),
    ("whole", ["r2,A,,plies,4"], "support,A,,mean_named", "2.25", "2.30"),
    ("sum", ["format,A,,incoherent,2", "format,A,,malformed,1"], "format,A,,failed", "3", "4"),
    ("sum", ["format,A,,incoherent,2"], "format,A,,failed", "9", "1"),
    ("sum", ["games,A,,wins,6"], "games,A,,losses", "4", "5"),
    ("sum", ["design,A vs B,,instrument_differences,4"], "design,A vs B,,differences", "6", "3"),
    ("pool", ["r1,A,,events,5", "r1,B,,events,6"], "r1,A+B,,events", "11", "12"),
    ("pool", ["r1,A,,events,5"], "r1,A+B,,events", "12", "4"),
    ("order", ["opportunity,A,,usable,5"], "opportunity,A,,confident", "5", "6"),
    ("order", ["endings,max(A B),,opportunities,2.0"], "endings,max(A B),,missed", "2", "3"),
    ("contrast", ["r1,A,,events,5", "r1,B,,events,6"], "r1,A vs B,,events", "−1", "1"),
    ("contrast", ["r1,A,,delta,0.20", "r1,B,,delta,0.40"], "r1,A vs B,,ratio", "≥0.5", "≥0.6"),
    (
        "contrast",
        ["r1,A vs B,,delta,0.40", "r1,A vs B,min_pieces=8,delta,0.30"],
        "r1,A vs B,min_pieces=8,attenuation",
        "25%",
        "75%",
    ),
    ("extreme", ["r1,A,,events,5", "r1,B,,events,6"], "r1,min(A B),,events", "5", "4"),
    ("extreme", ["r1,A,,events,5"], "r1,max(A B),,events", "9", "4"),
    ("extreme", ["r1,max(B A),,delta,0.20"], "r1,min(A B),,delta", "0.1", "0.3"),
    ("subset", ["r1,A,,plies,50"], "r2,A,min_ply=14 max_pieces=4,plies", "50", "51"),
    ("subset", ["format,A,,truncated,5"], "format,A,max_ply=90,truncated", "5", "6"),
    ("subset", ["capture,A,,captures,5"], "capture,A,target=regent,captures", "5", "6"),
    (
        "across",
        ["r1,A,,plies,4", "support,A,population=r1,mean_named,2.50"],
        "r1,A,,events",
        "10",
        "11",
    ),
    ("across", ["r2,A,,plies,4", "support,A,,mean_named,2.50"], "r1,A,,events", "11", "9"),
    ("across", ["feasibility,A,margin=0.1,states,4"], "stability,A,,states", "4", "5"),
    (
        "across",
        ["opportunity,A,,confident_converted,4"],
        "capture,A,min_ply=9,confident_correct",
        "4",
        "5",
    ),
    ("size", [], "r1,A+B,,games", "20", "21"),
    ("size", [], "games,A,,games", "10", "9"),
    ("size", ["games,A,,win_rate,30%"], "opportunity,A,,converted", "3", "4"),
    ("size", [], "format,A,max_ply=25,decisions", "130", "131"),
]


def without_logs(folder, rows):
    claims = "".join(f"c{index},{row}\n" for index, row in enumerate(rows))
    declared, files = {"logs": [], "games": 10}, {"games/A.jsonl": None, "games/B.jsonl": None}
    return verify.check(release(folder, [game(), game(name="B-1")], claims, declared, files))


@pytest.mark.parametrize(("relation", "others", "cell", "holds", "fails"), CASES)
def test_a_relation_holds_and_fails(tmp_path, relation, others, cell, holds, fails):
    good = without_logs(tmp_path / "good", [*others, f"{cell},{holds}"])
    assert good.findings == []
    assert good.relations[relation] >= 1
    bad = without_logs(tmp_path / "bad", [*others, f"{cell},{fails}"])
    [finding] = bad.findings
    assert (finding.code, finding.relation, finding.cell) == ("claim-inconsistent", relation, "c0")
    assert finding.cells == tuple(f"c{index}" for index in range(len(others) + 1))
    assert {cell.verdict for cell in bad.cells} == {"unchecked"}


@pytest.mark.parametrize(
    "rows",
    [
        ["r1,A,,delta,0.2", "r1,B,,delta,0.0", "r1,A vs B,,ratio,−7"],
        ["format,A,,decisions,0", "format,A,,truncated_rate,35%"],
        ["r1,A,min_ply=14,events,9", "r1,A,min_pieces=8,events,5"],
        ["r1,A,,delta,0.1", "r1,A,averaging=games,delta,0.3"],
        ["r1,A,,delta,0.1", "r1,A,,delta,"],
    ],
)
def test_what_bears_on_nothing_is_not_counted_as_tested(tmp_path, rows):
    report = without_logs(tmp_path, rows)
    assert (report.findings, report.relations.total()) == ([], 0)


def test_cells_that_all_match_their_logs_are_no_finding(tmp_path):
    folder = release(tmp_path, claims="n,games,A,,games,1\n", declared={"games": 2})
    assert codes(verify.check(folder).findings) == ["game-count"]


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
        "These cannot all be right, since they print the same quantity: a is 1, b is 2. A row "
        "is marked uncertain, so the fault may be in its mapping."
    )


def test_the_limit_on_tries_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "LIMITS", dataclasses.replace(LIMITS, relations=5))
    report = without_logs(tmp_path, ["r1,A,,delta,0.1"] * 10)
    assert report.relations["same"] == 5
    assert "relations-cut-short" in codes(report.notes)


def test_the_paper_has_every_kind_of_relation_and_none_fails(cli):
    report = verify.check("paper")
    assert report.findings == []
    assert list(report.relations.values()) == [4, 51, 14, 13, 10, 6, 12, 1, 35, 9, 13, 5, 6, 19]
    assert "198 relations" in cli("check", "paper").out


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
