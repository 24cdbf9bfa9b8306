"""Each case is a page's source, the numbers that a browser shows, and some that it does not."""

# ruff: noqa: E501
import pytest

from tests.builders import saved
from tests.manuscripts import faults, searched
from verify import VerifyError
from verify.files import Unreadable
from verify.manuscript import css, html, html_tree
from verify.manuscript.document import AFTER_OPERATOR, THIN, ManuscriptLimits
from verify.manuscript.html import read_html
from verify.manuscript.opening import read_manuscripts

MINUS = "<mo>−</mo>"

# fmt: off
PAGES = [
    ('<title>0.10</title><p id="p3.7" title="0.11" style="width:90%">0.12 <img alt="0.13"><!-- 0.14 --><script>a<b; x=0.15</script><style>p{margin:0.16em}</style>', "0.12", "0.10 3.7 0.11 90% 0.13 0.14 0.15 0.16"),
    ("<p hidden>0.21<p>0.22<template>0.23</template><noscript>0.24</noscript> <del>0.25</del><s>0.26</s><details><summary>0.27</summary>0.28</details><dialog>0.29</dialog>", "0.22 0.27", "0.21 0.23 0.24 0.25 0.26 0.28 0.29"),
    ('<i style="DISPLAY: None !important">0.31</i><i style="opacity:0">0.32</i><i style="font-size:0">0.33 <b style="font-size:9pt">0.34</b></i> <i style="visibility:hidden">0.35 <b style="visibility:visible">0.36</b></i>', "0.34 0.36", "0.31 0.32 0.33 0.35"),
    ('<i style="position:absolute;left:-9999px">0.41</i><p style="height:0;overflow:hidden">0.42</p><i style="text-decoration:line-through">0.43</i><i class="sr-only">0.44</i><i aria-hidden="true">0.45</i> <i style="color:transparent">0.46</i>', "0.45", "0.41 0.42 0.43 0.44 0.46"),
    ('<i style="color:#FFF">0.47</i><p style="background:navy"><i style="color:white">0.48</i>', "0.48", "0.47"),
    ('<p class="a">0.51<p class="a b">0.52<p id="c">0.53<div class="d"><b><i>0.54</i></b></div><i>0.55</i><p data-x="1">0.56</p><style>.a, #c, .d i, [data-x="1"] {display:none} .a.b{display:block}</style>', "0.52 0.55", "0.51 0.53 0.54 0.56"),
    ('<style>@media print{.a{display:none}} @media screen{.b{display:none}} .a:hover{opacity:0} div>i{display:none} .n::before{content:"\\2212"}</style><p class="a">0.57<p class="b">0.58<div><b><i>0.59</i></b></div><p class="n">0.60', "0.57 0.59 -0.60", "0.58 0.60"),
    ("<table><tr><td>12<td hidden>0.61<td>345<td>–<tr hidden><td>0.62<tr><td>0.63</table><ul><li hidden>0.64<li>0.65</ul>4<br>8", "12 345 0.63 0.65 4 8", "12,345 0.61 0.62 -0.63 0.64 48"),
    ('&minus;<b>0.71</b>, &#x2212;&#8288;0.72, 0.<b>73</b>, 6&thinsp;611, 24.3<sup>7</sup>, 1.1×10<sup>−14</sup>, <span style="visibility:hidden">−</span>0.74', "-0.71 -0.72 0.73 6,611 24.3 1.1e-14 0.74", "0.71 0.72 24.37 7 -0.74"),
    (f'<math alttext="0.80"><semantics><mrow>\n {MINUS}\n <mn>0.81</mn></mrow><annotation-xml><cn>0.81</cn></annotation-xml><annotation>0.81</annotation></semantics></math>, <math>{MINUS}</math>0.82, <math><mphantom>{MINUS}</mphantom><mn>0.83</mn></math>', "-0.81 -0.82 0.83", "0.80 0.81 0.82 -0.83"),
    (f"<math><mi>x</mi>{MINUS}<mn>0.84</mn></math> <math><msub><mi>x</mi><mn>1</mn></msub>{MINUS}<mn>0.85</mn></math> <math><mi>x</mi><mo>=</mo><mo>-</mo><mn>0.86</mn></math> <math><mrow><mo>(</mo><mi>x</mi><mo>)</mo></mrow>{MINUS}<mn>0.87</mn></math>", "0.84 0.85 -0.86 0.87", "-0.84 -0.85 0.86 -0.87"),
    (f"<math><mn>1.1</mn><mo>×</mo><msup><mn>10</mn><mrow>{MINUS}<mn>14</mn></mrow></msup></math> <math><mfrac><mn>12</mn><mn>34</mn></mfrac></math> <math><mn>58.3</mn><mo>%</mo></math> <math><mn>𝟒𝟖</mn></math>", "1.1e-14 12 34 58.3% 48", "1.1 1234 58.3"),
    (f'<style>.katex-mathml{{clip:rect(1px,1px,1px,1px)}}</style><span class="katex-mathml"><math>{MINUS}<mn>0.88</mn></math></span><span class="katex-html"><span>0.88</span></span>', "-0.88", "0.88"),
    ('<h2>3.1 Results</h2><h3><span class="ltx_tag">3.2 </span>Cost</h3><p>As <a class="ltx_ref">3.3</a> says, 0.91<span class="ltx_note"><sup class="ltx_note_mark">7</sup><span class="ltx_note_outer">0.92 too</span></span><section class="ltx_bibliography">12.5</section>', "0.91 0.92", "3.1 3.2 3.3 7 12.5"),
    ('<ul><li><p>Gemma 26.9 plies</p></ul><table><tr><td>Qwen 31.4</table><p>Gemini 2.5 judged.<svg><desc>0.93</desc><text x="0.94">5</text><text>6</text></svg>', "26.9 31.4 5 6", "2.5 0.93 0.94 56"),
    ("<math><mo>[</mo><mn>120</mn><mo>,</mo><mn>345</mn><mo>]</mo></math> <math><mn>6</mn><mo>,</mo><mn>611</mn></math> 4<button>8</button>", "120 345 6,611 4 8", "120,345 48"),
    # As pandoc writes formulas: for MathJax, for KaTeX, and with neither.
    ('<span class="math inline">\\(-\\)</span>0.11 <span class="math inline">\\(x\n-0.12\\)</span> <span class="math display">\\[-\\mathbf{0.13}\\]</span> <span class="math inline">\\(\\phantom{-}0.14 \\cancel{0.15}\\)</span>', "-0.11 0.12 -0.13 0.14", "0.11 -0.12 0.13 -0.14 0.15"),
    ('<span class="math inline">2.1\n\\times 10^{-14}</span> <span class="math inline">n = 6{,}611</span> <span class="math"><i>x</i><sup>2</sup>\u2005−\u20050.16</span> <span class="math">\u2005−\u20050.17</span>', "2.1e-14 6,611 0.16 -0.17", "2.1 611 -0.16 0.17"),
    (r"<p>$-$0.18, $x -0.19$, \(y = -\mathbf{0.20}\), $$\frac{12}{34}$$ for $5 or $6</p><pre>$x -0.21$</pre>", "-0.18 0.19 -0.20 12 34 5 6 -0.21", "0.18 -0.19 0.20 1234"),
    ('<li><span class="toc-section-number">2.1</span> Cost</li> <i class="ltx_nodisplay">0.22</i>', "", "2.1 0.22"),
    ('<style>.a > div i, B{display:none}</style><div class="a"><div><div><i>0.23</i></div></div></div><b>0.24</b> 0.25', "0.25", "0.23 0.24"),
    (f"<![odd[ 0.95 ]]> &#{'9' * 5000}; a 0.96", "0.96", "0.95"),
]
# fmt: on


@pytest.mark.parametrize(("page", "printed", "absent"), PAGES, ids=range(len(PAGES)))
def test_a_number_is_found_only_as_a_browser_shows_it(tmp_path, page, printed, absent):
    assert faults(saved(tmp_path / "m.html", page), printed, absent) == []


def printed_lines(page):
    """Return the lines that a page shows, with `|` between them."""
    lines = [line.strip(" ") for line in read_html("m.html", page).text.split("\n")]
    return "|".join(line for line in lines if line.strip())


# fmt: off
LAYOUT = [
    ("a \n <b> b</b>\tc<br>d<div>e</div>f", "a b c|d|e|f"),
    ("<pre>a  b\n<b>c  d</b></pre>", "a  b|c  d"),
    ("a<h2>b</h2>c", "a|# b|c"),
    ("<ul><li>a<p>b</ul>", "• a|• b|•|•"),
    ("a<table><tr><td>b<br>c<th> d<tr><td><p>e</table>f", "a|b\t\tc\td\t|\te\t\t|f"),
    ("a<svg><text>b</text></svg>c", "a|b\t|c"),
    ("a<sup>b</sup>c<sub>d</sub>e", "a^b c_d e"),
    ('a<img>b<i class="ltx_p">c</i>d', "a b c d"),
    ('a<i class="ltx_note">b</i>c', "a (b) c"),
    ('a<i class="ltx_ref">1</i>b<i class="ltx_cite">2</i>c<i class="ltx_tag">3</i>d', "a[?]b[?]c d"),
    ('<i class="ltx_tag ltx_tag_item">a</i><i class="ltx_ref ltx_href">b</i>', "ab"),
    ('a<p style="display:inline">b</p><i style="display:inline-block">c</i>d', "abcd"),
    ('a<p style="display:inline-block">b</p>c<i style="display:block">d</i>e', "a|b|c|d|e"),
    ('1<i style="color:white">0</i>2 −<i style="color:white">0</i>3', "1 2 −3"),
    ('a<i popover>b</i><i class="MathJax_Preview">c</i><mjx-math>d</mjx-math>', "a"),
    ("<dialog open>a</dialog><details open>b</details><details>c<p>d</details>", "a|b"),
    ('<nobr aria-hidden="true">a</nobr><nobr>b</nobr>', "b"),
    ('<p style="color:red" style="display:none">a', "a"),
    ('a<img src="data:image/png;base64,AAAA">b\rc', "a b c"),
    (f"a&#{'9' * 30};b", "a\ufffdb"),
    # An element ends where a browser ends it.
    ("<p hidden>a<div>b</div>", "b"),
    ("<div hidden><i>a</div>b", "b"),
    ("<div hidden><div>a</div>b</div>c", "c"),
    ("<i hidden>a</b>b</i>c</>", "c"),
    ("<br hidden>a<img hidden>b", "ab"),
    ("<dl><dt hidden>a<dd>b</dl>", "b"),
    ("<ul><li hidden><ul><li>a</ul></ul>b", "b"),
    ("<div hidden><table><td></div>a</table></div>b", "b"),
    ("<p hidden><object><div>a</div></object></p>b", "b"),
    ("<div hidden><object></div>a</object>b</div>c", "c"),
    ("<table><tr hidden><td>a</tr>b</table>", "b"),
    ("<table><td hidden><table></td>a</table></table>b", "b"),
    ("<x:y:del>a</x:y:del>b", "b"),
]
OPERATOR = f" −{AFTER_OPERATOR}"
FORMULAS = [
    (f"<mi> x\n</mi>{MINUS}<mn>1</mn>", f"x{OPERATOR}1"),
    ("<mi>x</mi><mo>+</mo><mo>-</mo><mn>1</mn>", f"x +{AFTER_OPERATOR}−1"),
    ('<mi>x</mi><mo form="prefix">−</mo><mn>1</mn>', "x−1"),
    (f"<mn>1</mn><mi>e</mi>{MINUS}<mn>6</mn>", "1e−6"),
    (f"<mi>x</mi><mrow>{MINUS}<mn>1</mn></mrow>", "x−1"),
    (f"<mi>x</mi><mrow>{MINUS}</mrow><mn>1</mn>", f"x{OPERATOR}1"),
    (f"<mi>x</mi></math><math>{MINUS}</math>1", "x−1"),
    (f"<mtable><mtr><mtd><mi>x</mi></mtd><mtd>{MINUS}</mtd></mtr><mtr><mtd><mn>1</mn></mtd></mtr></mtable>", "x\t−\t|1\t"),
    (f"<mo>‖</mo>{MINUS}<mn>1</mn><mo>‖</mo>{MINUS}<mn>2</mn>", f"‖−1‖{OPERATOR}2"),
    (f"<mi>x</mi><mo>\u2062</mo>{MINUS}<mn>1</mn>", f"x{OPERATOR}1"),
    (f"<mtext>a loss</mtext>{MINUS}<mn>1</mn>", f"a loss{OPERATOR}1"),
    (f"<mtext>loss is </mtext>{MINUS}<mn>1</mn>", "loss is −1"),
    (f"<mi>x</mi><mtext> </mtext>{MINUS}<mn>1</mn>", f"x{OPERATOR}1"),
    ("<mtext>a <b>b</b>c</mtext><mi><b>d</b></mi>", "a bcd"),
    ("<mtext><b>a <i>b</i> c</b></mtext>", "a b c"),
    (f"<mn>1</mn><mi>E</mi>{MINUS}<mn>6</mn>", "1E−6"),
    (f"<mo>[</mo><mn>1</mn><mo>,</mo>{MINUS}<mn>2</mn>", "[1, −2"),
    ("<mo>(</mo><mn>1</mn><mo>,</mo><mn>2</mn>", "(1,2"),
    ('<mn>1</mn><mspace width="0.167em"/><mn>2</mn><mspace width="thinmathspace"/><mn>3</mn><mspace width="1em"/><mn>4</mn><mspace/><mn>5</mn>', f"1{THIN}2{THIN}3 4 5"),
    (f"<msubsup><mi>x</mi><mn>1</mn>{MINUS}</msubsup><mn>2</mn>", "x_1^− 2"),
    (f"<mfrac><mn>1</mn><mn>2</mn></mfrac>{MINUS}<mn>3</mn>", f"1 2{OPERATOR}3"),
    ("<semantics><mn>1</mn><mn>2</mn></semantics><maction><mn>3</mn><mn>4</mn></maction>", "13"),
    ('<menclose notation="updiagonalstrike"><mn>1</mn></menclose><menclose><mn>2</mn></menclose>', "2"),
]
# fmt: on


@pytest.mark.parametrize(("page", "lines"), LAYOUT, ids=range(len(LAYOUT)))
def test_text_is_set_apart_as_a_browser_sets_it(page, lines):
    assert printed_lines(page) == lines


@pytest.mark.parametrize(("formula", "lines"), FORMULAS, ids=range(len(FORMULAS)))
def test_a_formulas_minus_is_a_sign_unless_it_follows_an_operand(formula, lines):
    assert printed_lines(f"<math>{formula}</math>") == lines


def test_each_character_keeps_its_file_and_line():
    page = 'a\nb<i\n>c</i>\n<math><mi>d</mi>\n<mi>e</mi></math>\n<i class="math">f</i>'
    manuscript = read_html("m.html", page)
    origins = [manuscript.place_at(manuscript.text.index(letter)) for letter in "abcdef"]
    assert [origin.line for origin in origins] == [1, 2, 3, 4, 5, 6]
    assert {manuscript.file, *(origin.file for origin in origins)} == {"m.html"}


def test_a_page_with_no_suffix_is_known_by_its_start_and_keeps_its_lines(tmp_path):
    page = '<!DOCTYPE html>\r\n<p id="p3.7"\r\n>a \\begin{document}\r\n0.5<p>\r\n\r\n<b>0.6</b>'
    notes = searched([saved(tmp_path / "2609.22478v1", page)]).notes
    assert [(note.message[:3], note.line) for note in notes] == [("0.5", 4), ("0.6", 6)]


IN_DOUBT = (
    "The check cannot tell whether a style hides the numbers on this line. "
    "They were not read. Give the PDF instead."
)
UNFINISHED = "A tag or comment never ends. What follows it was not read."


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("<style>td:nth-child(2){display:none}</style><table><tr><td>0.75</table>", IN_DOUBT),
        ("<style>b + i{display:none}</style><b></b>7<i>0.75</i>5", IN_DOUBT),
        ("<style>i:not(:hover){opacity:0}</style><i>0.75</i>", IN_DOUBT),
        ('<a href="0.75', UNFINISHED),
        ("<!-- 0.75", UNFINISHED),
    ],
)
def test_what_cannot_be_told_is_a_gap_and_is_not_found(tmp_path, ending, message):
    page = saved(tmp_path / "m.html", f"<p>0.25</p>\n{ending}")
    stage = searched([page], "0.25 0.75")
    [gap] = stage.gaps
    assert (gap.code, gap.file, gap.line) == ("manuscript-unread", str(page), 2)
    assert gap.message == message
    assert [note.cell for note in stage.notes] == ["0.75"]


def test_only_a_stylesheet_within_the_pages_folder_is_read(tmp_path):
    (tmp_path / "page/files").mkdir(parents=True)
    inside = saved(tmp_path / "page/files/a b.css", ".a{display:none}")
    outside = saved(tmp_path / "out.css", ".b{display:none}")
    others = [saved(tmp_path / "page" / name, ".b{display:none}") for name in ("b.txt", "b.css")]
    addresses = ["files/a%20b.css?v=1?", "files/a b.css?v=2", "../out.css", outside, *others]
    addresses += ["b.txt", "gone.css", "https:/../b.css", "b%00.css"]
    links = "".join(f'<link rel="StyleSheet" href="{address}">' for address in addresses)
    links += '<link rel="stylesheet"><link href="b.css"><a rel="stylesheet" href="b.css"></a>'
    page = saved(tmp_path / "page/m.html", links + '<p class="a">0.1<p class="b">0.2')
    assert faults(page, "0.2", "0.1") == []
    assert read_manuscripts([str(page)])[0].files_read == (page.resolve(), inside.resolve())


def test_stylesheets_past_their_limit_are_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr(html, "LIMITS", ManuscriptLimits(css_bytes=24))
    for tag in "biu":
        saved(tmp_path / f"{tag}.css", f"{tag}{{opacity:0}}")
    page = (
        '<link rel="stylesheet" href="b.css" media="print">\n'
        '<link rel="stylesheet" href="i.css">\n'
        '<link rel="stylesheet" href="u.css"><b>1</b><i>2</i><u>3</u>'
    )
    manuscript = read_html(str(tmp_path / "m.html"), page)
    [gap] = manuscript.unread
    assert (manuscript.text.strip(), gap.code, gap.line) == ("13", "manuscript-unread", 3)
    assert "24 bytes" in gap.message


@pytest.fixture
def limit(monkeypatch):
    def set_limits(**limits):
        for module in (css, html, html_tree):
            monkeypatch.setattr(module, "LIMITS", ManuscriptLimits(**limits))

    return set_limits


# fmt: off
OVER_LIMITS = [
    ("a" * 11, "html_bytes", "Its HTML is over the limit of 10 bytes."),
    ("a\n<a b c d e", "html_tag_bytes", "A tag or comment on line 2 is over the limit of 10 bytes."),
    ("<br>" * 11 + "a", "html_elements", "It is over the limit of 10 elements."),
    ("\n" + "<b>" * 11 + "a", "html_depth", "Its elements are nested past the limit of 10, on line 2."),
    ("<style>b{top:0}</style>" + "<b>" * 11 + "a", "css_steps", "Its styles take too long to apply. Give the PDF instead."),
]
# fmt: on


@pytest.mark.parametrize(("page", "name", "message"), OVER_LIMITS, ids=range(5))
def test_a_page_is_refused_just_past_each_limit(limit, page, name, message):
    limit(**{name: 11})
    assert "a" in read_html("m.html", page).text
    limit(**{name: 10})
    with pytest.raises(Unreadable) as refusal:
        read_html("m.html", page)
    assert str(refusal.value) == message


@pytest.mark.parametrize("tag", ["script", "style"])
def test_neither_a_long_script_nor_an_embedded_picture_is_over_a_limit(limit, tag):
    limit(html_tag_bytes=100, html_bytes=300_100)
    page = f'<p>a<img src="data:;base64,{"A" * 500}"><{tag}>{"b" * 300_000}</{tag}>c'
    assert printed_lines(page) == "a c"


def test_a_page_with_no_text_is_refused(tmp_path):
    with pytest.raises(VerifyError, match=r"m\.html cannot be used\. Its HTML shows no text"):
        searched([saved(tmp_path / "m.html", "<script>write(0.5)</script>")])


def test_a_page_that_is_nested_up_to_the_limit_is_read(tmp_path):
    page = "<math>" + "<mtext>" * (ManuscriptLimits().html_depth - 1) + "0.5"
    assert faults(saved(tmp_path / "m.html", page), "0.5") == []
