"""The causes that are given for a mismatch, or for games that do not replay."""

import json
import re
import shutil

import pytest

import verify
from tests.benchmarks.monte_carlo import measure
from tests.builders import (
    EXAMPLE,
    HEADER,
    belief,
    copy_of,
    edit_design,
    game,
    release,
    saved,
    seal,
)
from tests.reference import SHARED, known_answers, needs_reference
from verify.explain import causes
from verify.verdict.run import examine


def value_of(tmp_path, recipe, of, options, field):
    row = saved(tmp_path / "probe.csv", f"{HEADER}x,{recipe},{of},{options},{field},\n")
    return verify.recompute("example", "x", claims=row).cells[0].computed


def check_example(tmp_path, rows):
    return verify.recompute("example", "c", claims=saved(tmp_path / "c.csv", HEADER + rows))


@needs_reference
@pytest.mark.parametrize(("name", "slip"), known_answers("faults/slips/expected.json"))
@pytest.mark.slow
def test_a_scorers_slip_is_named(name, slip, tmp_path):
    folder = copy_of(SHARED / "releases" / slip["release"], tmp_path / "r")
    shutil.copyfile(SHARED / "faults/slips" / name, folder / "claims.csv")
    report = verify.check(seal(folder))
    mismatches = [cell for cell in report.cells if cell.verdict == "mismatch"]
    assert sorted(cell.cell for cell in mismatches) == sorted(slip["mismatch"])
    assert all(slip["option"] in cell.explained_by for cell in mismatches)
    [summary] = report.explanations
    assert (summary.reading, summary.accounts_for) == (slip["option"], len(mismatches))


@needs_reference
@pytest.mark.parametrize("name", ["backstop", "cooldown", "pawn-resets-clocks"])
def test_an_undeclared_reading_of_the_rules_is_named(name, tmp_path, cli):
    folder = copy_of(SHARED / f"releases/readings-{name}", tmp_path / "r")
    [(key, value)] = json.loads((folder / "release.json").read_bytes())["readings"].items()
    ran = cli("check", edit_design(folder, lambda design: design.pop("readings")))
    assert ran.code == 1
    assert re.search(rf"Every game replays if [^.]* \({key}={value}\)", " ".join(ran.out.split()))


def test_no_reading_is_offered_for_a_move_that_none_allows(tmp_path):
    assert verify.check(release(tmp_path, [game("e2e5")])).explanations == []


def test_a_reading_that_explains_every_mismatch_is_named_and_changes_no_verdict(tmp_path):
    rows = "".join(
        f"c/{of},r1,{of},,delta,{value_of(tmp_path, 'r1', of, 'averaging=games', 'delta'):.6f}\n"
        for of in "AB"
    )
    report = check_example(tmp_path, rows)
    assert [(c.verdict, c.explained_by) for c in report.cells] == [
        ("mismatch", ["averaging=games"])
    ] * 2
    [summary] = report.explanations
    assert summary.message.startswith("All 2 wrong numbers would match if each game is averaged")
    assert not summary.could_be_chance

    right = f"c/C,r1,C,,delta,{value_of(tmp_path, 'r1', 'C', '', 'delta'):.6f}\n"
    assert check_example(tmp_path, rows + right).explanations == []


def test_an_explanation_with_few_digits_says_that_it_could_be_chance(tmp_path):
    tie = game(at={9: {"belief": belief(d5=0.5, e8=0.5)}})
    report = verify.check(release(tmp_path, [tie], "top,opportunity,A,,top,0\n"))
    assert report.cells[0].explained_by == ["top_rank=unique"]
    assert "could be chance" in report.findings[0].message
    assert "could be chance" in report.explanations[0].message


def test_mismatches_that_change_a_conclusion_come_first(tmp_path):
    # delta, lo and hi are all (1 + 1) / 2 − ((1/16)² + (15/16)²) / 2 = 0.55859375
    games = [game(at={9: {"belief": belief(e8=1, d5=0)}})]
    claims = (
        "size,r1,A,,delta,0.5573\nsign,r1,A,min_ply=1,delta,−0.5586\n"
        "bound,r1,A,min_ply=2,lo,−0.1\nword,r1,A,min_ply=3,label,unresolved\n"
    )
    report = verify.check(release(tmp_path, games, claims))
    assert [finding.cell for finding in report.findings] == ["sign", "bound", "word", "size"]
    assert [cell.changes for cell in report.cells] == [[], ["sign"], ["sign", "label"], ["label"]]
    assert report.cells[0].last_places == pytest.approx(12.9375)
    assert report.findings[-1].message == "The paper prints 0.5573. The logs give 0.5586."


def test_a_bound_from_another_seed_is_a_mismatch_within_the_band(tmp_path):
    folder = copy_of(EXAMPLE, tmp_path / "r")
    edit_design(folder, lambda design: design["bootstrap"].update(seed=99))
    report = verify.recompute(folder, "table1/A/r1/lo")
    assert (report.cells[0].verdict, report.cells[0].is_within_band) == ("mismatch", True)
    assert "the seed or the order of games" in report.findings[0].message
    assert not check_example(tmp_path, "c,r1,A,,lo,0.9\n").cells[0].is_within_band


def test_a_compatible_cell_shows_its_band(tmp_path, cli):
    folder = edit_design(copy_of(EXAMPLE, tmp_path / "r"), lambda d: d["bootstrap"].pop("seed"))
    [cell] = verify.recompute(folder, "table1/A/r1/lo").cells
    assert cell.band.low < cell.computed < cell.band.high
    assert cell.describe_band() in cli("recompute", folder, cell.cell).out


def test_correct_unseeded_bounds_pass_and_narrow_ones_are_caught():
    conditions = examine(verify.open_release("example"), ["A"]).logs.conditions
    assert measure(conditions, "correct", 500, 1000, 1000, [("r1", "A")])["bad_bounds"] == 0
    narrow = measure(conditions, "90% interval", 5, 10_000, 10_000, [("r2", "A")])
    assert narrow["bad_intervals"] == 5


def test_a_cause_that_raises_leaves_the_verdict_with_a_note(tmp_path, monkeypatch, cli):
    def broken(report):
        raise KeyError("x")

    folder = release(tmp_path, claims="n,games,A,,games,2")
    before = verify.check(folder)
    monkeypatch.setattr(causes, "CAUSES", [broken, *causes.CAUSES])
    after = verify.check(folder)
    assert (after.verdict, after.findings) == ("failed", before.findings)
    assert [note.code for note in after.notes] == ["cause-failed"]
    assert cli("check", folder).code == 1
