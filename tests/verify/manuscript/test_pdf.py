"""What is read from a PDF. Most tests run the reader's program in the test's own process."""

import io
import os
import subprocess
import sys
from contextlib import closing, redirect_stdout
from types import SimpleNamespace

import pypdfium2
import pytest

from tests.builders import saved
from tests.manuscripts import faults, pdf, searched, stream, text
from verify import VerifyError
from verify.limits import GIB
from verify.manuscript import pdf as reading
from verify.manuscript import pdf_glyphs
from verify.manuscript.document import ManuscriptLimits
from verify.manuscript.opening import read_manuscripts

PROSE = "and so the score in that arm comes to"
SCAN = "q 600 0 0 800 0 0 cm /Image Do Q\n"


def lines(*rows, x=100, y=700, size=10):
    return "".join(text(row, x, y - 12 * n, size) for n, row in enumerate(rows))


def numbered(x, size, first=36, step=1):
    rows = [f"{PROSE} 0.0242", f"{PROSE} 150000", f"{PROSE} -", "0.0136 or so, as is said above"]
    return "".join(
        text(str(first + n * step), x, 700 - 12 * n, size) + text(row, y=700 - 12 * n)
        for n, row in enumerate(rows)
    )


def row(y, *cells):
    return "".join(text(cell, 100 + 60 * n, y) for n, cell in enumerate(cells))


RULER = lines("036", "037", "038", x=60, y=703, size=8)
RAISED = text("24.3") + text("7", 124, 704, 7) + text("1.1×10", 140) + text("-14", 176, 704, 7)
MIDST = text("38", 80, 676, 5) + text("in all", 150, 676)
CASES = {
    "small numbers at the left": ([numbered(80, 5)], "0.0242 150,000 -0.0136", "36 37 39"),
    "small numbers at the right": ([numbered(370, 5)], "0.0242 150,000 -0.0136", "36 38 0.0136"),
    "numbers as large as the text": ([numbered(70, 10)], "0.0242 -0.0136", "36 37 39"),
    "every fifth number": ([numbered(380, 10, 5, 5)], "0.0242 -0.0136", "5 10 15"),
    "a ruler": ([RULER + lines("is 0.0242", "of 150")], "0.0242 150", "36 37"),
    "a table that counts": ([row(700, "36", "A", "48") + row(688, "37", "B", "49")], "36 49", ""),
    "raised digits": ([RAISED], "24.3 1.1e-14", "24.37 7 1.1"),
    "thin spaces": ([text(["12", 167, "345 or 0.024", 167, "187"])], "12,345 0.024187", "345"),
    "a space drawn thin": ([text(["12 ", -400, "345 or 48 ", -350, "716"])], "12,345 716", "345"),
    "a number drawn amid its line": (
        [lines(PROSE, PROSE) + text("is 0.5", y=676) + text("7", 136, 680, 7) + MIDST],
        "0.5",
        "7 38",
    ),
    "a lone number between two columns": (
        [numbered(80, 5, 5, 5) + text("25", 340, 500, 5) + text("is 0.5 in all", 360, 500)],
        "0.0242 -0.0136 0.5",
        "5 20 25",
    ),
    "a thin space beside the line's words": (
        ["80 Tz " + text(["12", 250, "345", 320, "of"]) + text(["48", 250, "716", 250, "of"], y=9)],
        "12,345 48 716",
        "345 48,716",
    ),
    "wider spaces": ([text(["48", 250, "716 or 12 345"])], "48 716 12 345", "48,716 12,345"),
    "a range and a hyphen": ([lines("0.1–", "0.2 top-", "0.3 or —", "0.4")], "0.1 0.2 0.3 0.4", ""),
    "an empty last cell": ([row(700, "0.1", "–") + row(688, "0.2", "0.3")], "0.1 0.2 0.3", "-0.2"),
    "a minus that ends a column": ([lines("a", "is -") + lines("0.5", x=320)], "-0.5", "0.5"),
    "a minus that ends a page": (
        [
            text("Draft 1", y=760) + text("is -") + text("A note.", y=90, size=8) + text("7", y=50),
            text("Draft 2", y=760) + text("0.5 in all") + text("8", y=50),
        ],
        "-0.5",
        "0.5 7 8",
    ),
    "a sideways table": (["0 1 -1 0 800 0 cm " + row(700, "-0.25", "48", "716")], "-0.25 716", ""),
    "a scaled font": (["10 0 0 10 0 0 cm " + text("is -0.25 of 48", 9, 70, 1)], "-0.25 48", ""),
    "what is not shown": ([text("0.1") + text("0.2", 900) + "3 Tr " + text("0.3")], "0.1", "0.3"),
    "white text": (
        ["90 690 60 30 re f 1 g " + text("0.1") + text("0.2", y=600) + "0 g " + text("a", y=500)],
        "0.1",
        "0.2",
    ),
    "headings": (
        [lines("3.1. Results", "3.2 Cost", "It is 0.5.", "3.3. Setup. We use it.", "4. Outlook")],
        "0.5",
        "3.1 3.2 3.3 4",
    ),
    "a sentence that ends on the next line": (
        [lines("The rate was", "1.7. Then it fell to", "48. It stayed there.")],
        "1.7 48",
        "",
    ),
    "a blank page": ([text("0.1"), ""], "0.1", ""),
}


@pytest.fixture
def in_process(monkeypatch):
    """Run the child's program here, and record the limits that it would have set for itself."""
    child = SimpleNamespace(deadlines=[], limits={})

    def run(command, input, **options):
        child.command, child.environment = command, options["env"]
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(input)))
        with redirect_stdout(io.StringIO()) as output:
            reading.main()
        return subprocess.CompletedProcess(command, 0, output.getvalue())

    def set_deadline(seconds, exit):
        assert exit
        child.deadlines.append(seconds)

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(reading.faulthandler, "dump_traceback_later", set_deadline)
    if sys.platform == "linux":
        monkeypatch.setattr(reading.resource, "setrlimit", child.limits.__setitem__)
    return child


def read(tmp_path, *pages, **parts):
    [manuscript] = read_manuscripts([str(pdf(tmp_path / "m.pdf", *pages, **parts))])
    return manuscript


@pytest.mark.parametrize("case", CASES)
def test_a_number_is_found_only_as_a_reader_sees_it(tmp_path, in_process, case):
    contents, printed, absent = CASES[case]
    assert faults(pdf(tmp_path / "m.pdf", *contents), printed, absent) == []


def test_after_a_glyph_with_no_text_neither_sign_is_found(tmp_path, in_process):
    stage = searched([pdf(tmp_path / "m.pdf", text("is \1" + "0.25 or so"))], "+0.25 -0.25")
    assert ["the sign cannot be read" in note.message for note in stage.notes] == [True, True]


def test_a_scanned_page_is_named_and_the_rest_is_read(tmp_path, in_process):
    stage = searched([pdf(tmp_path / "m.pdf", SCAN + text("Copy"), text("0.25"))], "0.5")
    [unread] = stage.gaps
    assert unread.code == "manuscript-unread"
    assert "Page 1" in unread.message
    assert "What could be read" in stage.notes[0].message
    assert "Page 2" in stage.notes[1].message


def test_a_child_process_reads_the_pages_and_imports_nothing_from_here(tmp_path, monkeypatch):
    saved(tmp_path / "pypdfium2.py", "raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    manuscript = read(tmp_path, text("a"), "", lines("b", "c"))
    file = str(tmp_path / "m.pdf")
    assert (manuscript.file, manuscript.text) == (file, "a\nb\nc\n")
    assert manuscript.files_read == ((tmp_path / "m.pdf").resolve(),)
    origins = [manuscript.place_at(position) for position in (0, 1, 2, 5)]
    assert [(origin.file, origin.page) for origin in origins] == [(file, 1)] * 2 + [(file, 3)] * 2


def test_the_child_imports_from_where_its_parent_does(tmp_path, in_process, monkeypatch):
    monkeypatch.setattr(sys, "path", ["", "first", "second"])
    read(tmp_path, text("a"))
    assert in_process.command == [sys.executable, "-P", "-m", "verify.manuscript.pdf"]
    assert in_process.environment["PYTHONPATH"].split(os.pathsep) == ["first", "second"]


def test_a_child_that_dies_gives_a_refusal_with_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: SimpleNamespace(returncode=1))
    with pytest.raises(VerifyError, match="10 seconds or 1 GiB"):
        read(tmp_path, text("a"))


def test_each_page_adds_half_a_second_to_the_time_allowed(tmp_path, in_process, monkeypatch):
    clock = iter([100, 100, 101, 102, 103, 150])
    monkeypatch.setattr(reading, "time", SimpleNamespace(monotonic=clock.__next__))
    read(tmp_path, *[text("a")] * 4)
    assert in_process.deadlines == [10, 9, 8.5, 8, pytest.approx(0, abs=0.1)]


@pytest.mark.skipif(sys.platform != "linux", reason="Memory is capped only on Linux.")
@pytest.mark.parametrize(("hard", "cap"), [(-1, GIB), (2 * GIB, GIB), (GIB // 2, GIB // 2)])
def test_the_child_caps_its_memory_and_dumps_no_core(tmp_path, in_process, monkeypatch, hard, cap):
    resource = reading.resource
    monkeypatch.setattr(resource, "getrlimit", {resource.RLIMIT_AS: (1, hard)}.get)
    read(tmp_path, text("a"))
    assert in_process.limits == {resource.RLIMIT_AS: (cap, cap), resource.RLIMIT_CORE: (0, 0)}


def picture(width, height):
    return f"q {width} 0 0 {height} 10 20 cm /Image Do Q\n"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (picture(10, 10), "It is a picture, such as a scan."),
        (picture(10, 10) + picture(580, 590) + text("Copy"), "It is a picture, such as a scan."),
        (picture(580, 570) + text("Copy"), None),
        (SCAN + lines(*["a" * 50] * 3, "a" * 49), "It is a picture, such as a scan."),
        (SCAN + lines(*["a" * 50] * 4), None),
        ("90 690 60 30 re f", "It is a drawing with no text."),
        ("90 690 60 30 re f " + text("a", y=500), None),
        ("3 Tr " + text("a"), None),
        (text("ab\1\1\1"), "Its fonts do not say which characters they draw."),
        (text("ab\1\1"), None),
    ],
    ids=range(10),
)
def test_a_page_that_cannot_be_read_is_named_with_the_cause(tmp_path, in_process, page, cause):
    manuscript = read(tmp_path, text("first"), page, text("last"))
    message = f"Page 2 of the manuscript was not read. {cause}"
    expected = [("manuscript-unread", manuscript.file, message)] if cause else []
    assert [(gap.code, gap.file, gap.message) for gap in manuscript.unread] == expected
    assert manuscript.text.endswith("last\n")


NOTES = lines(*["A note."] * 28, y=500, size=9)


@pytest.mark.parametrize(
    ("pages", "is_carried"),
    [
        ([lines("is -", "0.5")], True),
        ([lines("is -", "about", "0.5")], False),
        ([lines("is -", "about") + text("0.5", y=90)], False),
        ([lines("is -", "-", "0.5")], True),
        ([lines("is -") + text("A note.", y=90, size=9.5), text("0.5")], False),
        ([lines("is -") + NOTES, text("0.5")], True),
        ([lines("is -") + NOTES + text("One more.", y=90, size=9), text("0.5")], False),
        ([lines("a", "is -", "Page 9"), lines("0.5", "Page 10")], True),
        ([lines("a", "is -", "Page 9"), lines("0.5", "Page 10", "b")], False),
        ([lines("Draft", "is -", "Draft", "0.5", "Draft")], False),
        ([lines("top-", "is -", "0.5")], True),
    ],
    ids=range(11),
)
def test_a_minus_is_carried_only_over_footnotes_and_headers(
    tmp_path, in_process, pages, is_carried
):
    printed = read(tmp_path, *pages).text
    assert ("\n-0.5\n" in printed) == is_carried
    assert printed.count("-") == "".join(pages).count("-")


def test_a_formulas_letters_are_read_so_that_its_minus_is_no_sign(tmp_path, in_process):
    characters = stream("2 beginbfchar <78> <D835DC65> <2D> <2212> endbfchar")
    page = lines("x - 0.25 and x -", "0.5")
    manuscript = read(tmp_path, page, objects=[characters], font="/ToUnicode 5 0 R")
    assert manuscript.text == "𝑥 − 0.25 and 𝑥 −\n0.5\n"
    assert faults(tmp_path / "m.pdf", "0.25 0.5", "-0.25 -0.5") == []


def test_half_of_a_character_is_a_glyph_with_no_text(tmp_path, in_process):
    characters = stream("1 beginbfchar <78> <D835> endbfchar")
    manuscript = read(tmp_path, text("axb"), objects=[characters], font="/ToUnicode 5 0 R")
    assert manuscript.text == "a\ufffdb\n"


def glyphs_of(tmp_path, content, **parts):
    with closing(pypdfium2.PdfDocument(pdf(tmp_path / "m.pdf", content, **parts))) as document:
        return list(pdf_glyphs.read_glyphs(document[0]))


@pytest.mark.parametrize(
    ("matrix", "left", "baseline", "size"),
    [
        ("1 0 0 1 0 0", 100, 200, 10),
        ("2 0 0 2 0 0", 200, 400, 20),
        ("0 1 -1 0 600 0", 100, -400, 10),
        ("0 -1 1 0 0 800", -700, 200, 10),
        ("-1 0 0 -1 600 800", -500, -600, 10),
    ],
)
def test_a_glyph_is_placed_along_its_own_line(tmp_path, matrix, left, baseline, size):
    [glyph] = glyphs_of(tmp_path, f"{matrix} cm {text('7', 100, 200)}")
    assert glyph.text == "7"
    assert glyph[1:] == pytest.approx((left, left + 0.6 * size, baseline, size), abs=0.01)


CLEAR = "/Subtype /Form /BBox [0 0 600 800] /Resources << /ExtGState << /G << /ca 0 >> >> >>"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (text("a", 0, 0) + text("b", 600, 800), "ab"),
        (text("a", -20) + text("b", y=-20) + text("c", 620) + text("d", y=820) + text("e"), "e"),
        ("1 g " + text("a") + "0 g " + text("b", y=600), "b"),
        ("1 1 0 rg " + text("a") + "0 1 1 rg " + text("b", y=600), "ab"),
        ("1 g 1 Tr " + text("a"), "a"),
        (picture(200, 700) + "1 g " + text("a") + text("b", 300) + text("c", y=600), "ac"),
        ("/X0 Do " + text("b", y=600), "b"),
        (text("a\xadb\1"), "a-b\ufffd"),
        (lines("well-", "known"), "well-known"),
    ],
    ids=range(9),
)
def test_only_the_glyphs_that_can_be_seen_are_read(tmp_path, content, shown):
    glyphs = glyphs_of(tmp_path, content, objects=[stream("/G gs " + text("a"), CLEAR)])
    assert "".join(sorted(glyph.text for glyph in glyphs)) == "".join(sorted(shown))


def test_a_pdf_is_read_up_to_its_limits_and_refused_past_them(tmp_path, in_process, monkeypatch):
    for module in (reading, pdf_glyphs):
        monkeypatch.setattr(module, "LIMITS", ManuscriptLimits(pdf_pages=2, page_glyphs=3))
    assert read(tmp_path, text("abc"), text("d")).text == "abc\nd\n"
    with pytest.raises(VerifyError, match="limit of 2 pages"):
        read(tmp_path, *[text("a")] * 3)
    with pytest.raises(VerifyError, match="limit of 3 characters"):
        read(tmp_path, text("abcd"))


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >>"
IS_SCAN = "It holds no text that can be read, and may be a scan. Give the source instead."
IS_CUT = "The PDF cannot be read. It is broken, cut short, or no PDF at all."
UNUSABLE = {
    "a scan": (lambda path: pdf(path, SCAN), IS_SCAN),
    "a scan with guessed text": (lambda path: pdf(path, f"{SCAN}3 Tr {text('0.5')}"), IS_SCAN),
    "encrypted": (
        lambda path: pdf(path, text("0.5"), trailer=LOCK),
        "The PDF cannot be read. It is encrypted. Save it with no password.",
    ),
    "cut short": (lambda path: saved(path, pdf(path, text("0.5")).read_bytes()[:-99]), IS_CUT),
    "garbled": (
        lambda path: pdf(path, text("0.5"), b"x\x9c" + b"\xff" * 50),
        "The PDF cannot be read. It is broken: a part of it does not unpack.",
    ),
    "hollow": (
        lambda path: saved(path, b"%PDF-1.4\n%%EOF"),
        "The PDF cannot be read. It is broken.",
    ),
    "a web page": (lambda path: saved(path, "<html>Not found</html>%%EOF"), IS_CUT),
}


@pytest.mark.parametrize("case", UNUSABLE)
def test_an_unusable_pdf_is_named_as_such(tmp_path, in_process, case):
    make, cause = UNUSABLE[case]
    file = make(tmp_path / "m.pdf")
    with pytest.raises(VerifyError) as refusal:
        searched([file])
    assert str(refusal.value) == f"The manuscript {file} cannot be used. {cause}"


@pytest.mark.parametrize(("name", "before"), [("2609.22478v1", b"junk\n"), ("m.tex", b"")])
def test_a_pdf_is_known_by_its_header_under_any_name(tmp_path, in_process, name, before):
    data = pdf(tmp_path / "m.pdf", text("is 0.5")).read_bytes()
    [manuscript] = read_manuscripts([str(saved(tmp_path / name, before + data))])
    assert manuscript.text == "is 0.5\n"


@pytest.mark.slow
def test_a_pdf_that_swells_is_refused(tmp_path):
    form = "/Subtype /Form /BBox [0 0 600 800]"
    forms = [stream(f"/X{n + 1} Do " * 10, form) for n in range(12)] + [stream(text("1"), form)]
    with pytest.raises(VerifyError, match="reading it takes more than"):
        searched([pdf(tmp_path / "m.pdf", "/X0 Do", objects=forms)])
