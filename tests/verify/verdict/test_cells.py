"""What a cell says of itself, and what may be built on it."""

from dataclasses import replace

import pytest

import verify
from tests.builders import HEADER, QUIET, believing, codes, game, release
from verify.release.claims import ClaimRow, parse_claim
from verify.verdict.cells import Cell, is_exact_count, why_too_wide

# The model's loss is 0.205, and the uniform one 0.8789.
GAMES = believing([0.5, 0.6])
SEEDED = {"generator": "numpy-pcg64", "seed": 7}
UNSEEDED = {"replicates": 200}


def only_cell(folder, row, games=GAMES, **keys):
    files = {"claims.csv": f"{HEADER.strip()},mapping\nc,{row}"}
    [cell] = verify.check(release(folder, games, files=files, **keys)).cells
    return cell


@pytest.mark.parametrize(
    ("row", "replicates", "verdict", "is_sound", "is_borne_out"),
    [
        ("r1,A,,model,0.205", 200, "match", True, True),
        ("r1,A,,model,0.3", 200, "mismatch", True, False),
        ("r1,A,,model,", 200, "unchecked", True, False),
        ("r1,A,,model,unprinted", 200, "unprinted", True, False),
        ("r1,A,,model,0.3,uncertain", 200, "unchecked", False, False),
        ("r1,A,,label,contradicts", 199, "unchecked", False, True),
        ("r1,A,,label,unprinted", 199, "unprinted", False, False),
    ],
)
def test_what_may_be_built_on(tmp_path, row, replicates, verdict, is_sound, is_borne_out):
    cell = only_cell(tmp_path, row, bootstrap=SEEDED | {"replicates": replicates})
    assert (cell.verdict, cell.is_sound, cell.is_borne_out) == (verdict, is_sound, is_borne_out)


@pytest.mark.parametrize(
    ("bootstrap", "reason"),
    [
        (UNSEEDED, "It depends on the resampling, for which no seed is declared."),
        (SEEDED | UNSEEDED, None),
    ],
)
def test_a_count_that_rests_on_the_draws_has_no_band_to_pass_in(tmp_path, bootstrap, reason):
    cell = only_cell(tmp_path, "fragility,A,,drop,unprinted", bootstrap=bootstrap)
    assert (cell.reason, cell.is_sound) == (reason, reason is None)


@pytest.mark.parametrize(
    ("row", "shown"),
    [
        ("games,A,,win_rate,1%", "66.6667%"),
        ("r1,A,,delta,1pp", "-67.3906pp"),
        ("games,A,,win_rate,0.1", "0.666667"),
        ("games,A,,win_rate,0.1234567", "0.666666667"),
        (f"games,A,,win_rate,0.{'1' * 20}", "0.66666666666666663"),
    ],
)
def test_a_value_is_shown_in_the_printed_unit_and_a_digit_further(tmp_path, row, shown):
    cell = only_cell(tmp_path, row, [*GAMES, game(QUIET, "A-3")])
    assert cell.in_unit(cell.computed) == shown


@pytest.mark.parametrize(
    ("row", "value", "shown"),
    [
        ("r1,A,,delta,+0.0310", 0.04567, "+0.0457"),
        ("r1,A,,delta,−0.0310", 0.04567, "+0.0457"),
        ("r1,A,,delta,-0.0310", 0.04567, "+0.0457"),
        ("r1,A,,delta,0.0310", 0.04567, "0.0457"),
        ("r1,A,,delta,+3.1pp", 0.04567, "+4.6pp"),
        ("r1,A,,delta,3%", 0.04567, "5%"),
        ("r1,A,,delta,3.10%", 0.5, "50.00%"),
        ("capture,A,,ratio,2.5×", 3.14, "3.1×"),
        ("capture,A,,ratio,2.5x", 3.14, "3.1×"),
        ("r1,A,,events,+3", 1200, "1,200"),
        ("r1,A,,events,3e2", 1234, "1,234"),
        ("r1,A,,events,>5000000", 1234567, "1,234,567"),
        ("r1,A,,delta,<0", 0.04567, "0.04567"),
        ("r1,A,,delta,0.5", 0.0, "0.0"),
        ("r1,A,,delta,0.5", 0.003, "0.003"),  # 0.0 and 0.00 would read as zero.
        ("r1,A,,delta,50%", 0.0003, "0.03%"),
        ("r1,A,,delta,0%", 0.00504, "1%"),
        ("r1,A,,delta,2%", 0.025004, "3%"),
        ("r1,A,,delta,0.5", 1.0, "1.0"),
        ("r1,A,,delta,0.0", 0.003, "0.0"),  # It matches, so it may look the same.
        ("r1,A,,delta,0.5", 1e-20, "0.000000000000000"),
        ("r1,A,,delta,1e-20", 0.5, "0.500000000000000"),
        ("r1,A,,delta,0.5", None, "undefined"),
        ("r1,A,,delta,", 0.04567, "0.04567"),
        ("r1,A,,label,replicates", "unresolved", "unresolved"),
        ("tracker,A,,label,replicates", "unresolved", "spans zero"),
    ],
)
def test_a_value_is_written_as_the_paper_writes_its_own(row, value, shown):
    claim = parse_claim(ClaimRow("c", *row.split(",")), {}, None)
    assert Cell(claim, "mismatch").as_in_paper(value) == shown


@pytest.mark.parametrize(
    ("row", "computed", "why"),
    [
        ("r1,A,,delta,0.0", 0.001, "would match either sign, though the value is 0.001"),
        ("r1,A,,hi,0%", -0.004, "would match either sign, though the value is -0.4%"),
        ("r1,A,,delta,0.0", 0.0009, None),
        ("r1,A,,delta,>0", 0.5, None),
        ("r1,A,,delta,<0", -0.5, None),
        ("r1,A,,model,0.0", 0.04, None),
        ("games,A,,win_rate,<=1", 0.5, "nearly any value would match"),
        ("games,A,,win_rate,<1", 0.5, None),
        ("r1,A,,events,<=1000000", 2, "nearly any value would match"),
        ("r1,A,,events,<1000000", 2, None),
        ("games,A,,win_rate,1", 0.7, "half of all rates would match, though the value is 0.7"),
        ("games,A,,win_rate,1", 1.0, None),
        ("games,A,,win_rate,>0", 0.7, None),
        ("r1,A,,model,1", 0.7, None),
    ],
)
def test_a_number_is_too_wide_if_very_different_values_would_match(row, computed, why):
    claim = parse_claim(ClaimRow("c", *row.split(",")), {}, None)
    assert why_too_wide(Cell(claim, "match", computed)) == why


@pytest.mark.parametrize(
    ("row", "is_exact"),
    [
        ("events,20", True),
        ("events,2e1", False),
        ("events,>20", False),
        ("events,", False),
        ("model,1", False),
    ],
)
def test_only_a_count_printed_in_full_is_exact(row, is_exact):
    claim = parse_claim(ClaimRow("c", "r1", "A", "", *row.split(",")), {}, None)
    assert is_exact_count(claim) == is_exact


def test_a_blank_cell_points_to_the_first_that_prints_its_quantity(tmp_path):
    rows = "blank,games,A,,games,\nfirst,games,A,,games,1\nsecond,games,A,,games,1"
    blank = verify.check(release(tmp_path, claims=rows)).cells[0]
    assert blank.verdict == "unchecked"
    assert blank.reason.endswith("Its twin first is printed as 1.")


def test_an_agreement_that_shows_nothing_says_why_and_keeps_its_value(tmp_path):
    cell = only_cell(tmp_path, "r1,A,,events,>=0")
    assert (cell.verdict, cell.computed, cell.is_sound) == ("unchecked", 2, True)
    assert cell.reason == (
        "It is printed as >=0, which every possible value meets. Its agreement shows nothing."
    )


@pytest.mark.parametrize(("recipe", "verdict"), [("r1", "unchecked"), ("games", "match")])
def test_ordinary_chess_has_games_but_no_beliefs_to_score(tmp_path, recipe, verdict):
    games, declared = [game(QUIET)], {"variant": "chess"}
    cell = only_cell(tmp_path, f"{recipe},A,,games,1", games, declared=declared)
    assert cell.verdict == verdict
    assert cell.agrees or cell.reason == "The recipe r1 is not for ordinary chess (A)."


def test_a_broken_game_leaves_only_a_provisional_value(tmp_path):
    cell = only_cell(tmp_path, "r1,A,,events,2", [*GAMES, game("e2e5", "A-3")])
    assert (cell.verdict, cell.computed, cell.provisional) == ("unchecked", None, 2)
    assert cell.reason


def test_a_band_of_words_lists_them(tmp_path):
    cell = only_cell(tmp_path, "r1,A,,label,", believing([0.5, 0.06]), bootstrap=UNSEEDED)
    assert cell.describe_band() == "unresolved"
    both = replace(cell, band=frozenset(["unresolved", "contradicts"]))
    assert both.describe_band() == "contradicts or unresolved"


def test_a_cell_and_a_report_fit_on_a_line(tmp_path):
    report = verify.check(release(tmp_path, GAMES, f"{'c' * 60},games,A,,games,2", name="n" * 60))
    assert repr(report.cells[0]) == f"<Cell '{'c' * 49}…': match>"
    assert repr(report) == f"<Report on '{'n' * 29}…': verified; 0 findings, 1 cell>"


def test_the_json_of_a_mismatch_gives_its_cause_and_what_it_changes(tmp_path):
    files = {"conclusions.csv": "conclusion,where,statement,test\nk,,s,e = 10"}
    report = verify.check(release(tmp_path, GAMES, "e,r1,A,min_ply=9,events,10", files=files))
    [cell] = report.to_json()["cells"]
    assert (cell["verdict"], cell["conclusions"]) == ("mismatch", ["k"])
    assert cell["joint_conclusions"] == []
    explained = replace(report.cells[0], explained_by=["top_rank=unique"])
    assert (cell["explained_by"], explained.to_json()["explained_by"]) == ([], ["top_rank=unique"])


def test_the_gaps_count_the_blank_cells_apart(tmp_path):
    files = {"claims.csv": f"{HEADER.strip()},mapping\nc,r1,A,,model,0.3,uncertain"}
    report = verify.check(release(tmp_path, GAMES, files=files))
    assert codes(report.gap_details) == ["cells-unchecked", "nothing-compared"]
    assert report.gaps == [
        "1 number could not be checked.",
        "No printed number was compared with the logs.",
    ]
    assert [(note.code, note.cell, note.message) for note in report.notes] == [
        (
            "mapping-uncertain",
            "c",
            "The paper prints 0.3. The logs give 0.2. The row is marked uncertain, so the mistake "
            "may be in the row.",
        )
    ]


FEW = "Most numbers of its kind have more decimals, and so a tighter test."


@pytest.mark.parametrize(
    ("rows", "notes"),
    [
        ("model,0", ["The paper prints 0. The logs give 0.205. That is not zero."]),
        ("model,0.2 model,0.205", [f"The paper prints 0.2. The logs give 0.205. {FEW}"]),
        ("model,0.2 model,0.2 model,0.205", []),
        ("model,0.2 uniform,0.8789", []),
        ("model,0.2 model,>0.100", []),
        ("events,2 events,2.0", []),
        (
            "model,0.9 model,0.2 model,0.205 model,0.205",
            [f"The paper prints 0.2. The logs give 0.205. {FEW}"],
        ),
    ],
)
def test_a_note_on_a_lax_value_compares_like_with_like(tmp_path, rows, notes):
    claims = "".join(f"c{n},r1,A,,{row}\n" for n, row in enumerate(rows.split()))
    assert [note.message for note in verify.check(release(tmp_path, GAMES, claims)).notes] == notes


def test_a_true_zero_gets_no_note(tmp_path):
    assert verify.check(release(tmp_path, believing([1]), "c,r1,A,,model,0")).notes == []


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("delta,+0.0310,Table 1", "Table 1 prints +0.0310. The logs give -0.6739."),
        ("model,21.5%,§6; A.2", "The paper prints 21.5% (§6; A.2). The logs give 20.5%."),
        ("events,3,Appendix A.2", "Appendix A.2 prints 3. The logs give 2."),
        ("events,3,Table 1; §6", "The paper prints 3 (Table 1; §6). The logs give 2."),
        (f"events,3,{'w' * 61}", f"The paper prints 3 ({'w' * 59}…). The logs give 2."),
        ("events,3,", "The paper prints 3. The logs give 2."),
        ("model,1,", "The paper prints 1. The logs give 0.2."),
        ("model,>0.3,", "The paper prints >0.3. The logs give 0.205."),
    ],
)
def test_a_mismatch_gives_both_values_as_the_paper_would_print_them(tmp_path, row, message):
    claims = f"cell,recipe,of,field,printed,where\nc,r1,A,{row}"
    folder = release(tmp_path, believing([0.5, 0.6]), files={"claims.csv": claims})
    assert verify.check(folder).findings[0].message.startswith(message)
