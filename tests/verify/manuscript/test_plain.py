"""What is read from plain text and Markdown, and what every format has in common."""

# ruff: noqa: E501
import pytest
from matplotlib.figure import Figure

import verify
from tests.builders import release, saved
from tests.manuscripts import faults, searched
from verify.manuscript.document import AFTER_OPERATOR, TextOrigin
from verify.manuscript.text import read_plain

CLAIMS = (
    'delta,r1,A,,delta,−0.0242\nevents,r1,A,,events,"6,611"\nrate,format,A,,truncated_rate,24.3%\n'
    "label,r1,A,,label,replicates\ntiny,stated,,,,0.000001\n"
)
FORMS = {
    "plain.txt": "R1 is -0.0242 over 6611 events; 24.3 % are cut, to within 1e-6.",
    "marked.md": r"R1 is **−0\.0242** over 6,611 events; 24\.3–30 of them 24\.3%, to $10^{-6}$.",
    "source.tex": "\\documentclass{article}\\linespread{1.15}\n\\newcommand{\\n}{6{,}611}\n"
    "\\begin{document}\nR1 is $-0.0242$ over \\n; $24.3\\%$ to $10^{-6}$. % was 0.0250\n"
    "\\includegraphics[width=0.8\\textwidth]{f1.5.pdf}\\vspace{-1.5em}\\end{document}",
    "copied.txt": r"is−0\.0242\-0\.0242overn=6,611n=6\{,\}611,24\.3%24\.3\\%to10−610^\{\-6\}",
}


def notes_on(tmp_path, name, content, claims=CLAIMS):
    folder = release(tmp_path / "r", claims=claims)
    report = verify.check(folder, manuscript=saved(tmp_path / name, content))
    listed = (*report.gap_details, *report.notes)
    absent = [finding.cell for finding in listed if finding.code == "claim-not-in-manuscript"]
    return absent, [note for note in report.notes if note.code == "number-not-claimed"]


@pytest.mark.parametrize("name", FORMS)
def test_each_form_of_manuscript_covers_the_claims(tmp_path, name):
    assert notes_on(tmp_path, name, FORMS[name]) == ([], [])


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("printed", ["−0.0243", "+0.0242", "−0.024"])
def test_a_changed_digit_or_sign_shows(tmp_path, name, printed):
    assert notes_on(tmp_path, name, FORMS[name], CLAIMS.replace("−0.0242", printed))[0] == ["delta"]


def test_a_pdf_is_read_page_by_page(tmp_path):
    page = Figure()
    page.text(0, 0.5, "R1 is -0.0242 over 6,611 events; 24.3% to 1e-6, and 0.731 more.")
    page.savefig(tmp_path / "made.pdf")
    absent, [unclaimed] = notes_on(tmp_path, "paper.pdf", (tmp_path / "made.pdf").read_bytes())
    assert absent == []
    assert unclaimed.message.startswith("0.731 is printed, but no row claims it. Page 1 reads")


def test_names_are_not_results(tmp_path):
    text = (
        "## 2.1 Method\n3.2 Results\nSee §4.2, Section 5.1, Table 2.3 and A.11 "
        "(arXiv:2609.22478v2,\ndoi:10.17226/25303, https://example.org/v1.5). "
        "Gemini 3.1 and GPT-5.6 ran version 2.0 and\n"
        "1.26.4; the 3.1 cells have a 95% bootstrap CI. Mean 4.75 held in 12% of 300.\n"
        "## References\nVol. 12.5\n## Appendix\nAgain 4.75."
    )
    _, unclaimed = notes_on(tmp_path, "m.md", text)
    assert [(note.message.partition(",")[0], note.line) for note in unclaimed] == [
        ("4.75 is printed 2 times", 5),
        ("12% is printed", 5),
    ]
    assert "Mean 4.75 held" in unclaimed[0].message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.tex", r"A & --0.0176 \\"),
        ("m.tex", r"\textbf{--0.0176}"),
        ("m.tex", r"is \textminus0.0176"),
        ("m.tex", "\\newcommand{\\rC}{-0.0176}\n\\begin{document}\\rC"),
        ("m.tex", r"\begin{tabular}{S[table-format=-1.4]} \num{-0.0176}"),
        ("m.tex", r"$-1.76\times10^{-2}$"),
        ("m.tex", r"\SIrange{-1.76}{-1.76}{\percent}"),
        ("m.tex", "$-0.0176$ \\iffalse 0.0176 \\fi\n\\end{document}\n+0.0176"),
        ("m.tex", r"$-0.0176$ \begin{comment} 0.0176 \end{comment}"),
        ("m.md", "&minus;0.0176 <!-- 0.0176 -->"),
        ("m.md", "_-0.0176_"),
    ],
)
def test_a_minus_sign_is_read_however_it_is_set(tmp_path, name, text):
    assert faults(saved(tmp_path / name, text), "-0.0176", "+0.0176") == []


@pytest.mark.parametrize("text", ["0.12--0.34", "$0.12$--$0.34$", r"\num{0.12}--0.34"])
def test_a_dash_between_numbers_is_no_sign(tmp_path, text):
    assert faults(saved(tmp_path / "m.tex", text), "0.12 0.34", "-0.34") == []


# fmt: off
MARKDOWN = [
    (r"$x - 0.11$, $x -0.12$, $\Delta-0.13$, $x_{i}-0.14$, \(f(x) -0.15\), x − 0.16, x−0.17, 0.5 − 0.18", "0.11 0.12 0.13 0.14 0.15 0.16 0.17 0.5 0.18", "-0.11 -0.12 -0.13 -0.14 -0.15 -0.16 -0.17 -0.18"),
    (r"$x = - 0.21$, $x \approx -0.22$, $1e-6$, for $5 it is -0.23 and for $6 it is − 0.24", "-0.21 -0.22 1e-6 -0.23 -0.24", "0.21 0.22 0.23 0.24"),
    ("&#8722;0.31, &ndash;0.32, −\u20600.33, is -\u00a00.34, -*0.35*, is minus 0.36, ˗0.37, plus or minus 0.38", "-0.31 -0.32 -0.33 -0.34 -0.35 -0.36 -0.37 0.38", "0.31 0.32 0.33 0.34 0.35 0.36 0.37 -0.38"),
    ('~~0.41~~ 0.42 {--0.43--} {~~0.44~>0.45~~} ![a](f/0.46.png "0.47"){width=48%}\n[//]: # (0.49)', "0.42 0.45", "0.41 0.43 0.44 0.46 0.47 48% 0.49"),
    ('<del>0.51</del> <span style="display:none">0.52</span> <img width="53%"> 0.54<sup>7</sup> p <0.55 and `<s>` 0.56 </s>', "0.54 0.55 0.56", "0.51 0.52 53% 7"),
    ("| Gemma 26.9 | Gemini 2.5 Pro |\n\n- Qwen 31.4 on average\n\nMistral 44.8  40\n\nWe asked Claude 3.5 and Llama 3.1 70B.", "26.9 31.4 44.8", "2.5 3.1"),
    ("Gemma 26.9 plies (n = 40) against Phi 27.6. The judge was Gemini 2.5, with Python 3.11 and NumPy 1.26.", "26.9 27.6", "2.5 3.11 1.26"),
    (r"Both fell \(−0\.0131 and −0\.0104\)", "-0.0131 -0.0104", "0.0104"),
    (r"$-$`<!-- -->`{=html}0.61, \(-\)0.62, $|x| - 0.63$, $|-0.64|$, $\frac{12}{34}$, $2.1 \cdot 10^{-14}$", "-0.61 -0.62 0.63 -0.64 12 34 2.1e-14", "0.61 0.62 -0.63 0.64 1234 2.1"),
    (r"$-\,0.65$, $y = -\!0.66$, $0.024\,187$, $6,\!611$, $48\;716$, $12\:345$", "-0.65 -0.66 0.024187 6,611 48 716 12 345", "0.65 0.66 48,716 12,345"),
    ("*x*\u2005−\u20050.67, |*x*|\u2005−\u20050.68, loss\u2005−\u20050.69, is \u2005−\u20050.70, |\u2005−\u20050.71|", "0.67 0.68 0.69 -0.70 -0.71", "-0.67 -0.68 -0.69 0.70 0.71"),
    ("It grew 4.2× and the rate was\n1.7. Then it fell.\n## 24.3% of games", "4.2× 1.7 24.3%", "4.2%"),
]
# fmt: on


@pytest.mark.parametrize(("content", "printed", "absent"), MARKDOWN)
def test_a_number_in_markdown_is_found_only_as_it_prints(tmp_path, content, printed, absent):
    assert faults(saved(tmp_path / "m.md", content), printed, absent) == []


def test_a_score_after_a_models_name_is_not_reported_as_unclaimed(tmp_path):
    assert searched([saved(tmp_path / "m.md", "Gemma 31.4 and Qwen 27.65")]).notes == ()


def test_html_in_markdown_keeps_each_lines_number(tmp_path):
    content = "<div\nhidden>a\nb</div> 0.1\n\n<table><tr><td>0.2</td></tr>\n</table><p>0.3<br>0.4</p>\n0.5"
    notes = searched([saved(tmp_path / "m.md", content)]).notes
    assert [note.line for note in notes] == [3, 5, 6, 6, 7]


@pytest.mark.parametrize(
    ("content", "printed"),
    [
        ("a\r\nb\rc", "a\nb\nc"),
        ("a<!-- b\n\nc -->d", "a\n\nd"),
        ("a\n+ b **c** \\_d\\_ 10⁻⁶\u200b", "a\n• b c _d_ 10^−6"),
        ("<b>a</b> b\nc < d", "a b\nc < d"),
        ("a &amp; b", "a & b"),
        ("a<BR>b<P>c</P>d <I>e</I>", "a b c d e"),
        ("a<h2>b</h2>c<table><tr><td>d</td></tr></table>", "a # b c  d"),
        ("a <link> <b> <X>c</X>", "a <link> <b> <X>c</X>"),
        ("<b>a  $x -1$</b>", f"a  x −{AFTER_OPERATOR}1"),
        ("$y = - 1, 2e-6, 2e + 6$", "y = −1, 2e−6, 2e+6"),
    ],
)
def test_markdown_is_resolved_to_the_text_that_it_prints(content, printed):
    assert read_plain("m.md", content).text.rstrip() == printed


def test_a_text_is_its_own_origin_and_says_what_was_not_read(tmp_path):
    file = str(tmp_path / "m.md")
    manuscript = read_plain(file, "a\n<style>b + i{opacity:0}</style><i>0.5</i>")
    assert (manuscript.file, manuscript.files_read) == (file, ((tmp_path / "m.md").resolve(),))
    assert manuscript.place_at(0) == TextOrigin(0, file, 1)
    assert [(gap.code, gap.file, gap.line) for gap in manuscript.unread] == [
        ("manuscript-unread", file, 2)
    ]


@pytest.mark.parametrize(("content", "has_echoes"), [("is 0.250.25", True), ("is 0.25", False)])
def test_a_copy_with_each_formula_twice_is_known(content, has_echoes):
    manuscript = read_plain("m.txt", content)
    assert (manuscript.text, manuscript.has_echoes) == ("is 0.25", has_echoes)
