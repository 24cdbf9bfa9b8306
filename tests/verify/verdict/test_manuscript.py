import json
import re
import subprocess
import sys

import pytest

import verify
from tests.builders import HEADER, release, said, saved
from tests.manual import blocks, run
from tests.manuscripts import latex, pdf, searched, text
from tests.reference import ROOT
from verify.manuscript.document import UNREADABLE

CLAIMS = "A/games,games,A,,games,1\nbudget,stated,,,,0.75\n"


def of_manuscript(findings):
    return [(finding.code, finding.cell) for finding in findings if "manuscript" in finding.code]


@pytest.mark.parametrize(("words", "missing"), [("1 game", []), ("2 games", ["A/games"])])
def test_only_a_compared_cell_that_the_text_lacks_is_a_gap(tmp_path, words, missing):
    folder, draft = release(tmp_path / "r", claims=CLAIMS), saved(tmp_path / "m.md", words)
    report = verify.check(folder, manuscript=draft)
    assert report.verdict == ("incomplete" if missing else "verified")
    assert [cell for _, cell in of_manuscript(report.gap_details)] == missing
    assert [cell for _, cell in of_manuscript(report.notes)] == ["budget"]
    assert of_manuscript(report.reservations) == []


@pytest.mark.parametrize(
    ("claimed", "words", "gaps", "notes"),
    [
        ("-0.1069", "-0.1069 and +0.1069", ["sign-differs"], []),
        ("0.1069", "0.1069 and −0.1069", ["sign-differs"], []),
        ("24.3%", "24.3% and -24.3", ["sign-differs"], []),
        ("-0.1069", "-0.1069, a fall of 0.1069", [], ["sign-differs"]),
        ("-0.1069", "-0.1069 and $x + 0.1069$", [], ["sign-differs"]),
        ("0.1069", "0.1069 and $x - 0.1069$, or 0.1069–0.1069", [], []),
        ("-0.1069", "-0.1069\n+ 0.1069 is an item", [], ["sign-differs"]),
        ("-0.1069 +0.1069", "-0.1069 and +0.1069", [], []),
        ("-0.012", "-0.012, a fall of 0.012", [], []),
        ("-0.012", "-0.012 and +0.012", [], ["number-not-claimed"]),
        ("100", "100 and -100", [], []),
        ("1.00", "1.00 and -1.00", ["sign-differs"], []),
        ("100%", "100% and -100%", [], ["number-not-claimed"]),
        ("-0.012 0.5", "-0.012 and +0.012", ["claim-not-in-manuscript"], ["number-not-claimed"]),
        ("0,35", "0,35", [], []),
        ("-0.1069", "+0.1069", ["claim-not-in-manuscript"], []),
    ],
)
def test_a_compared_number_may_not_also_stand_with_the_other_sign(
    tmp_path, claimed, words, gaps, notes
):
    stage = searched([saved(tmp_path / "m.md", words)], claimed, verdict="match")
    assert [gap.code for gap in stage.gaps] == gaps
    assert [note.code for note in stage.notes] == notes


@pytest.mark.parametrize(
    ("claimed", "source", "message"),
    [
        (
            "0.25",
            "0.26",
            "The manuscript does not print 0.25. "
            "If the paper leaves this number out, write `unprinted` in its row.",
        ),
        (
            "0.25%",
            r"0.25\texttimes",
            "The manuscript does not print 0.25%. It prints 0.25, on line 1. The unit differs.",
        ),
        (
            "0.25",
            r"\aside{0.25}",
            "The manuscript may not print 0.25. Its source has 0.25, on line 1. "
            r"The check cannot tell what \aside prints. Give the PDF instead.",
        ),
        (
            "0.25",
            f"{UNREADABLE}0.25",
            "The manuscript may not print 0.25. It prints 0.25, on line 1. "
            "The character before those digits has no text, so the sign cannot be read.",
        ),
        (
            "-0.125",
            "-0.125 or 0.125\nor +0.125",
            "The manuscript prints -0.125. It also prints +0.125, on line 2. "
            "No row claims the opposite sign.",
        ),
        (
            "-0.125",
            "-0.125 or 0.125",
            "The manuscript prints -0.125. It also prints 0.125, on line 1. That copy has no sign.",
        ),
        ("", "0.5", "The manuscript prints 1 decimal or percentage that no row claims: 0.5."),
        (
            "",
            r"0.5, 2\%",
            "The manuscript prints 2 decimals or percentages that no row claims: 0.5, 2%.",
        ),
    ],
)
def test_users_are_told_what_the_text_has_instead(tmp_path, claimed, source, message):
    stage = searched([saved(tmp_path / "m.tex", source)], claimed, verdict="mismatch")
    first, *_ = *stage.gaps, *stage.reservations, *stage.notes
    assert first.message == message


def test_the_numbers_are_counted(tmp_path):
    draft = saved(tmp_path / "m.tex", "0.1, 0.2, 0.2, 0.3 and 0.4")
    stage = searched([draft], "0.1 0.5", verdict="mismatch")
    assert [gap.cell for gap in stage.gaps] == ["0.5"]
    assert stage.counts == {
        "files": [str(draft)],
        "cells": 2,
        "cells_found": 1,
        "blank_cells": 0,
        "blank_cells_found": 0,
        "numbers": 4,
        "numbers_unclaimed": 3,
    }
    assert stage.files_read == (draft.resolve(),)


def test_the_other_sign_counts_even_where_it_may_be_hidden(tmp_path):
    draft = saved(tmp_path / "m.tex", r"0.125 \aside{$-0.125$}")
    assert [gap.code for gap in searched([draft], "0.125", "match").gaps] == ["sign-differs"]


def test_the_other_sign_of_a_number_that_was_not_compared_is_no_gap(tmp_path):
    stage = searched([saved(tmp_path / "m.md", "-0.1069 and +0.1069")], "-0.1069")
    assert (stage.gaps, stage.counts["cells_found"]) == ((), 1)


def test_a_blank_cell_is_looked_for_as_the_tables_print_it(tmp_path, cli):
    claims = "games,games,A,,games,\ndraws,games,A,,draws,\nagain,games,A,,games,1\n"
    arguments = ["check", release(tmp_path / "r", claims=claims), "--manuscript"]
    arguments.append(saved(tmp_path / "m.md", "1 game"))
    report = json.loads(cli(*arguments, "--json").out)
    assert [(cell["verdict"], cell["in_manuscript"]) for cell in report["cells"]] == [
        ("unchecked", True),
        ("unchecked", False),
        ("match", None),
    ]
    assert not any(
        "manuscript" in each["code"] for each in report["reservations"] + report["notes"]
    )
    shown = " ".join(cli(*arguments).out.split())
    assert "draws 0 no games 1 yes" in shown


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("$-0.25$", "does not print 0.25. It prints −0.25, on line 4. The sign differs."),
        (r"0.25\%", "does not print 0.25. It prints 0.25%, on line 4. The unit differs."),
        (r"\input{part}", "It prints −0.25, on line 2 of part.tex."),
        (r"\input{gone}", "What could be read of the manuscript does not print 0.25."),
    ],
)
def test_an_absent_number_is_told_from_a_wrong_sign_or_unit_or_an_unread_part(
    tmp_path, body, words
):
    saved(tmp_path / "part.tex", "\n$-0.25$")
    stage = searched([saved(tmp_path / "m.tex", latex(body))], "0.25")
    [message] = said(stage.notes, "claim-not-in-manuscript")
    assert words in message
    assert (stage.counts["cells"], stage.counts["cells_found"]) == (1, 0)


def test_a_sign_that_cannot_be_read_is_named(tmp_path):
    stage = searched([pdf(tmp_path / "m.pdf", text("The gap is \0010.25 here"))], "-0.25")
    [message] = said(stage.notes, "claim-not-in-manuscript")
    assert "on page 1" in message
    assert "the sign cannot be read" in message


def test_a_mismatch_that_the_text_lacks_is_a_gap_with_its_rows_note(tmp_path):
    rows = HEADER.strip() + ",note\nn,games,A,,games,7,from Table 2"
    folder = release(tmp_path / "r", files={"claims.csv": rows})
    report = verify.check(folder, manuscript=saved(tmp_path / "m.md", "1 game"))
    [message] = said(report.gap_details, "claim-not-in-manuscript")
    assert message.endswith("from Table 2")


def test_a_number_that_no_cell_covers_is_shown_once_where_it_first_stands(tmp_path):
    far = "word " * 12
    draft = saved(tmp_path / "m.md", f"First 0.5 {far}\n{far}then 0.75 {far}and 0.75 again")
    stage = searched([draft])
    notes = stage.notes
    assert [(warning.code, warning.file, warning.line) for warning in stage.reservations] == [
        ("number-not-claimed", str(draft), 1)
    ]
    assert [(note.code, note.file, note.line) for note in notes] == [
        ("number-not-claimed", str(draft), line) for line in (1, 2)
    ]
    assert said(notes, "number-not-claimed") == [
        f"0.5 is printed, but no row claims it. The text reads “…First 0.5 {'word ' * 9}word…”",
        "0.75 is printed 2 times, but no row claims it. The text reads "
        f"“…{'word ' * 9}then 0.75 {'word ' * 9}word…”",
    ]


def test_in_a_pdf_it_is_shown_with_its_page(tmp_path):
    [note] = searched([pdf(tmp_path / "m.pdf", text("None"), text("Both 0.5 and 0.5"))]).notes
    assert note.message.startswith("0.5 is printed 2 times, but no row claims it. Page 2 reads")


VALUES = ["-0.0242", "+0.0128", "24.3%", '"6,611"', "4.2×", ">=80%", "1.1e-14", '"0,35"', "−1.5pp"]


def paper_with_macros(tmp_path, cli, claims, body):
    folder = release(tmp_path / "r", claims=claims)
    assert cli("cells", folder, "--latex", "--out", tmp_path / "results.tex").code == 0
    return saved(tmp_path / "main.tex", latex(body, r"\input{results}"))


@pytest.mark.parametrize("form", [r"\result{t/%d_x}", r"$x = \result{t/%d_x}$"])
def test_a_result_prints_its_cell(tmp_path, cli, form):
    claims = "".join(f"t/{n}_x,stated,,,,{value}\n" for n, value in enumerate(VALUES))
    body = " and ".join(form % n for n in range(len(VALUES)))
    main = paper_with_macros(tmp_path, cli, claims + "idle,stated,,,,0.99\n", body)
    stage = searched([main, tmp_path / "results.tex"], " ".join(VALUES).replace('"', "") + " 0.99")
    assert ([note.cell for note in stage.notes], stage.gaps) == (["0.99"], ())


def test_a_stale_file_of_macros_is_caught(tmp_path, cli):
    main = paper_with_macros(tmp_path, cli, "A/games,games,A,,games,7\n", r"\result{A/games}")
    report = verify.check(release(tmp_path / "new"), manuscript=main)
    assert of_manuscript(report.gap_details) == [("claim-not-in-manuscript", "A/games")]


@pytest.mark.parametrize("name", ["blank", "no/such"])
def test_a_result_with_no_value_is_named(tmp_path, cli, name):
    main = paper_with_macros(tmp_path, cli, "blank,games,A,,games,\n", rf"\result{{{name}}}")
    [unread] = searched([main]).gaps
    assert (unread.code, unread.file, unread.line) == ("manuscript-unread", str(main), 4)
    assert name in unread.message


def test_a_releases_text_stays_text_in_the_macros(tmp_path, cli):
    claims = "a}%#,stated,,,,\\input{x}$\nb\\input,stated,,,,1\nc^^5c,stated,,,,1\n"
    ran = cli("cells", release(tmp_path / "r", claims=claims), "--latex")
    assert ran.out.endswith(
        "\n\\defineresult{a\\}\\%\\#}{\\mbox{\\textbackslash{}input\\{x\\}\\$}}%\n"
    )
    assert ran.out.count("\n\\defineresult") == 1
    assert ran.err.count("is left out") == 2


def test_an_invalid_claim_that_gets_no_macro_is_named(tmp_path, cli):
    ran = cli("cells", release(tmp_path / "r", claims="n,games,A,,gmaes,1\n"), "--latex")
    assert "\n\\defineresult" not in ran.out
    assert "claims.csv:2" in ran.err
    assert "gmaes" in ran.err


@pytest.mark.slow
def test_the_manuals_workflow_passes_a_right_paper_and_no_other(tmp_path):
    workflow = dict(blocks(ROOT / "docs/author.md"))["yaml"]
    macros, check = re.findall("run: (verify-release .*)", workflow)
    release(tmp_path / "study", claims="A/games,games,A,,games,1\n")
    (tmp_path / "paper").mkdir()
    main = saved(tmp_path / "paper/main.tex", latex(r"\result{A/games}", r"\input{results}"))
    run("verify-release cells study --latex --out paper/results.tex", tmp_path)
    run(f"{macros} && {check}", tmp_path)
    results = main.with_name("results.tex")
    saved(results, results.read_text().replace("games}{1}", "games}{2}"))
    run(f"{macros} # exits 1", tmp_path)
    run(f"{check} # exits 3", tmp_path)


@pytest.mark.slow
def test_a_check_without_a_manuscript_loads_no_reader(tmp_path):
    program = "import sys, verify; verify.check(sys.argv[1]).to_json(); print(*sys.modules)"
    command = [sys.executable, "-c", program, release(tmp_path / "r")]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT).stdout
    assert "verify.verdict.run" in loaded
    assert not any(word in loaded for word in ("pylatexenc", "pypdfium2"))
