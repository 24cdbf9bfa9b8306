"""The tables: which numbers they hold, and how each format writes them."""

import csv
import io
import re

import pytest

import verify
from tests.builders import copy_of, edit_design, saved
from tests.reference import ROOT
from tests.verify.render.studies import scored_game, scored_release, study_of
from verify.explain.contrasts import design_rows
from verify.explain.tables import TABLES, build_tables
from verify.render.tables import write_tables

HOSTILE = r"=1+1 <img src=x> \input{/etc/passwd} $x^$ [a](b) 50% é"


def written(study, form, *names, blank=False):
    return write_tables(study, build_tables(study, names or list(TABLES)), form, blank)


def test_the_tables_of_example_equal_its_own_claims(example):
    entries = [entry for table in build_tables(example, list(TABLES)) for entry in table.entries]
    own = {claim.row.cell: claim for claim in example.claims.values()}
    shared = 0
    for cell, quantity, _ in entries:
        if claim := example.claims.get(quantity.without_idle_readings()):
            assert claim.matches(example.computed(quantity)), cell
            shared += 1
        assert cell not in own or own[cell].quantity == quantity
    assert shared > 350


@pytest.mark.slow
def test_claims_written_from_the_tables_verify(example, tmp_path):
    report = verify.check("example", claims=saved(tmp_path / "c.csv", written(example, "claims")))
    assert (report.verdict, report.notes) == ("verified", [])
    assert len(report.cells) > 700


def test_protocol_b_is_shown_in_the_bands_that_are_claimed(example):
    table = build_tables(example, ["protocols"])[0]
    rows = [(stubs[1], entries) for stubs, entries in table.rows if stubs[0] == "protocol-B"]
    assert [band for band, _ in rows] == ["plies 1 to 25", "plies 26 to 50", "plies 51 on"]
    assert all(example.printed(entries[-1].quantity) for _, entries in rows)
    papers = build_tables(study_of("paper"), ["protocols"])[0]
    assert [stubs[1] for stubs, _ in papers.rows[:3]] == ["1 to 25", "26 to 50", "51 on"]


def test_labels_need_a_status_and_thin_strata_are_marked(example):
    rows = {
        row["cell"]: row["printed"]
        for row in csv.DictReader(io.StringIO(written(example, "claims")))
    }
    assert [name for name in "ABCDEF" if f"table1/{name}/r1/label" in rows] == [*"ABCD"]
    assert "table1/terra/r1/label" not in rows
    assert rows["richness/A/high/standing"] == "inferential"
    assert rows["richness/A/low/standing"] == "instrument-limited"


@pytest.mark.parametrize("form", ["markdown", "latex", "csv", "claims"])
def test_every_form_says_that_the_data_is_simulated(example, form):
    text = written(example, form, "table1")
    assert "simulated" in text.lower()
    assert "0.0301" in text


def test_the_papers_ledger_has_every_blank_cell_of_its_tables(cli):
    ran = cli("tables", "paper", "--format", "claims", "--blank")
    assert ran.code == 0
    with (ROOT / "manifests/paper/claims.csv").open(encoding="utf-8") as file:
        ledger = {row["cell"]: row for row in csv.DictReader(file)}
    for row in csv.DictReader(io.StringIO(ran.out)):
        own = ledger[row["cell"]]
        assert row["printed"] == (own["printed"] if own["printed"] == "unprinted" else "")
        assert row["mapping"] == own["mapping"]
        assert all(
            row[key] == ledger[row["cell"]][key] for key in ("recipe", "of", "options", "field")
        )
    [cell] = verify.recompute("example", "table1/E/r1/lo", claims="paper").cells
    assert (cell.verdict, round(cell.computed, 4)) == ("unchecked", -0.0227)


def test_tables_without_logs_show_printed_values_marked_so_and_end_incomplete(cli):
    ran = cli("tables", "paper", "table1")
    assert ran.code == 3
    assert "+0.0242†" in ran.out
    assert not re.search(r"\d\.\d{4}(?![†\d])", ran.out)
    assert "†: as printed, and not checked against logs." in ran.out
    assert r"+0.0242\dag{}" in cli("tables", "paper", "table1", "--format", "latex").out
    assert "0.0242" not in cli("tables", "paper", "table1", "--format", "csv").out
    assert "Did you mean depth" in cli("tables", "paper", "dept").err


def test_the_table_of_designs_says_what_each_of_the_papers_contrasts_varies(cli):
    rows = {row.contrast: row for row in design_rows(study_of("paper"))}
    questions = [
        rows[name].question.partition(":")[0]
        for name in ("H-current vs hist60", "H-current vs R-current", "A vs C")
    ]
    assert questions == ["Replication", "Sensitivity", "Persistence"]
    assert "serving period" in rows["H-current vs hist60"].varies
    bundle = rows["H-current vs R-current"]
    assert "instrument (transport, elicitation, own_state, rules_revision)" in bundle.varies
    assert "inference (thinking, sampling_forwarding)" in bundle.varies
    assert "identifier (gemini-3.1-flash-lite)" in bundle.fixed
    assert rows["A vs C"].varies == "identifier (gemini-3.1-flash-lite vs gemini-3.7-flash)"
    assert "status (confirmatory vs descriptive)" in rows["B vs D"].varies
    ran = cli("tables", "paper", "design")
    assert (ran.code, "(Figure 2)" in ran.out) == (0, True)


def test_tables_of_faulty_logs_say_so(tmp_path, cli):
    folder = scored_release(tmp_path, [scored_game(result=("regent_capture", "black"))])
    ran = cli("tables", folder, "table1")
    assert ran.code == 1
    assert "Its check fails" in ran.out


def test_contrasts_are_found_from_the_configurations(tmp_path, cli):
    games = [scored_game(name=f"{name}-1", config={"identifier": name}) for name in ("A", "new")]
    assert "A vs new" in cli("tables", scored_release(tmp_path, games), "table1").out


def test_a_releases_name_stays_text(tmp_path):
    study = study_of(scored_release(tmp_path, name=HOSTILE))
    assert r"\<img src=x\> \\input{/etc/passwd} \$x^\$ [a\](b)" in written(
        study, "markdown", "table1"
    )
    latex = written(study, "latex", "table1")
    assert r"\textbackslash{}input\{/etc/passwd\} \$x\textasciicircum{}\$" in latex
    assert r"50\%" in latex
    assert latex.isascii()


def test_unseeded_intervals_are_called_the_kits_own(tmp_path, cli):
    folder = copy_of(scored_release(tmp_path / "r"), tmp_path / "unseeded")
    edit_design(folder, lambda design: design.pop("bootstrap"))
    assert "the intervals are the kit's own" in cli("tables", folder, "table1").out


def test_a_blank_table_keeps_the_ledgers_mapping_and_unprinted(tmp_path, cli):
    rows = [
        "cell,recipe,of,options,field,printed,mapping",
        "table1/A/r1,r1,A,,delta,+0.1,uncertain",
        "table1/A/r2,r2,A,,delta,unprinted,",
        "tracker/A/events,tracker,A,,events,1,",
    ]
    folder = scored_release(tmp_path, files={"claims.csv": "\n".join(rows)})
    blank = csv.DictReader(io.StringIO(cli("tables", folder, "--blank").out))
    found = {row["cell"]: (row["printed"], row["mapping"]) for row in blank}
    assert [found[row.split(",")[0]] for row in rows[1:]] == [
        ("", "uncertain"),
        ("unprinted", ""),
        ("", ""),
    ]
    assert found["tracker/A/games"] == ("", "uncertain")


def test_a_table_shows_a_contrasts_label_in_plain_words_and_claims_it_in_the_papers(example):
    scores, contrasts = written(example, "markdown", "table1").split("## Between")
    assert "worse than guessing (replicates)" in scores
    assert "higher" in contrasts
    assert "higher" not in written(example, "claims", "table1")
