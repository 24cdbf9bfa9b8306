"""Robustness as a reader meets it, against the known answers of `releases/robustness`."""

import csv
import json

import pytest
from pytest import approx

import verify
from recipes.quantity import parse_quantity
from tests.reference import ROOT
from verify.explain.robustness import ask, calibration_bins, endpoint_of, what_would_overturn
from verify.explain.trace import trace, trace_procedure

RELEASE = ROOT / "tests/releases/robustness"


@pytest.fixture(scope="module")
def report():
    return verify.check(RELEASE)


@pytest.fixture(scope="module")
def calculator(report):
    return report.stages.cells.calculator


def known(report, cell):
    return next(found.computed for found in report.cells if found.cell == cell and found.agrees)


def test_a_trace_of_drop_names_its_games_in_order(report, calculator):
    cells = [c for c in report.cells if c.claim.row.field == "drop" and c.claim.row.note]
    assert len(cells) > 30
    for cell in cells:
        named = [step.game for step in trace_procedure(cell.quantity, calculator)]
        assert named == cell.claim.row.note.split(), cell.cell


def test_a_trace_of_the_readings_lists_four_with_the_claims_own_first(report, cli):
    asked = ["recompute", RELEASE, "--recipe", "all_readings", "--of", "weak", "--trace"]
    answer = json.loads(cli(*asked, "--set", "first_ply=0", "--json").out)
    [four] = answer["trace"].values()
    assert [(reading["first_ply"], reading["dead_squares"]) for reading in four] == [
        ("0", "incoherent"),
        ("1", "incoherent"),
        ("0", "r1_only"),
        ("1", "r1_only"),
    ]
    assert four[1]["lo"] == known(report, "r1/weak/lo")
    assert min(reading["delta"] for reading in four) == answer["fields"]["min_delta"]
    assert "ours, not the paper's" in cli(*asked).out


def test_a_term_of_calibration_is_traced_to_the_value_without_each_game(calculator):
    quantity = parse_quantity("calibration", "clock", {}, "resolution")
    rows, names = calculator.rows(quantity), calculator.conditions["clock"].corpus.names
    games = trace(quantity, calculator)
    assert len(games) == 6
    for step in games:
        kept = rows["game"] != names.index(step.game)
        rest = type(rows)(6, {name: column[kept] for name, column in rows.columns.items()})
        assert step.without == approx(quantity.declared.reduce(rest))


def test_what_would_overturn_a_label_is_said_in_a_sentence(calculator):
    endpoint = endpoint_of(parse_quantity("r1", "weak", {}, "lo"))
    found = what_would_overturn(endpoint, calculator)
    assert (found.title, found.label) == ("R1 of weak", "replicates")
    assert found.sentence == "dropping 6 of 30 games, picked to overturn it"
    results = {row.what: row[1:] for row in found.rows}
    clock = "+0.0437 [+0.0291, +0.0585]"
    assert results["measuring against the clock"] == (clock, False, "replicates")


def test_a_label_that_the_clock_changes_says_so(report, calculator):
    assert known(report, "r1/strong/label") != known(report, "r1/strong/baseline-clock/label")
    found = what_would_overturn(parse_quantity("r1", "strong", {}, "delta"), calculator)
    assert "measuring against the clock" in found.ways


def test_a_contrast_is_tried_in_the_ways_that_it_allows(report, calculator):
    endpoint = endpoint_of(parse_quantity("r2", "weak vs strong", {}, "lo"))
    rows = {row.what: row for row in what_would_overturn(endpoint, calculator).rows}
    assert rows["dropping games"][1:3] == ("not tried on a contrast", None)
    clock = calculator.value(endpoint.with_options(baseline="clock"))
    assert rows["measuring against the clock"].result.startswith(f"{clock:+.4f} [")


def test_a_reading_overturns_a_label_just_where_all_readings_says(report, calculator):
    cells = [c for c in report.cells if c.claim.row.field == "changed_by"]
    assert len({cell.computed for cell in cells}) > 2
    for cell in cells:
        endpoint = ask(cell.quantity, cell.quantity.options["endpoint"], "delta")
        ways = " ".join(what_would_overturn(endpoint, calculator).ways)
        assert ("plies" in ways) == (cell.computed in ("first_ply", "either", "both"))
        assert ("dead squares" in ways) == (cell.computed in ("dead_squares", "either", "both"))


def test_an_undefined_endpoint_has_nothing_to_overturn(calculator):
    found = what_would_overturn(parse_quantity("r2", "silent", {}, "delta"), calculator)
    assert (found.label, found.rows) == (None, [])


@pytest.mark.parametrize(
    "other", [("r1", "min(A B)", "lo"), ("r1", "A", "events"), ("tracker", "A", "label")]
)
def test_only_an_endpoint_of_some_games_is_questioned(other):
    recipe, of, field = other
    assert endpoint_of(parse_quantity(recipe, of, {}, field)) is None


def test_the_bins_hold_every_event_once(report, calculator):
    bins = calibration_bins(parse_quantity("r1", "weak", {}, "delta"), calculator)
    assert sum(tenth.events for tenth in bins) == known(report, "r1/weak/events")
    assert all(tenth.low - 1e-9 <= tenth.mean_p <= tenth.high for tenth in bins)


def test_the_table_holds_the_known_answers(report, cli):
    rows = list(
        csv.DictReader(cli("tables", RELEASE, "robustness", "--format", "csv").out.splitlines())
    )
    assert [row["condition"] for row in rows] == [
        "weak",
        "strong",
        "close",
        "clock",
        "short",
        "built",
    ]
    cells = {
        "R2 clock": "r2/weak/baseline-clock/delta",
        "brier": "brier/weak/delta",
        "R1 king": "r1/weak/truth-king/delta",
        "drop": "fragility/weak/drop",
        "needed": "tipping/weak/needed",
        "changed_by": "all_readings/weak/changed_by",
    }
    assert {key: rows[0][key] for key in cells} == {
        k: str(known(report, c)) for k, c in cells.items()
    }


@pytest.mark.parametrize("form", ["markdown", "latex", "csv", "claims"])
def test_the_table_says_whose_it_is(cli, form):
    assert "ours, not the paper's" in cli("tables", RELEASE, "robustness", "--format", form).out


def test_the_table_is_written_only_when_named(cli):
    assert "Robustness" not in cli("tables", RELEASE).out
