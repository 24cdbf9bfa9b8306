"""The words that a scrap of LaTeX prints, and what is said when they cannot be told."""

import pytest

from verify import VerifyError
from verify.manuscript.document import AFTER_OPERATOR, GAP, PARAGRAPH, THIN, ManuscriptLimits
from verify.manuscript.latex import tokens
from verify.manuscript.latex.documents import read_latex

# In the cases, | parts two cells, ¶ two paragraphs and · is a thin space. An operator is followed
# by ␣, and a sign stands directly before its number.
VISIBLE = str.maketrans({GAP: " | ", PARAGRAPH: " ¶ ", THIN: "·", AFTER_OPERATOR: "␣"})


def read(source):
    [manuscript] = read_latex({"m.tex": source})
    return manuscript


def words(manuscript):
    return " ".join(manuscript.text.translate(VISIBLE).split()).strip("¶ ")


def table(columns, rows):
    return rf"\begin{{tabular}}{{{columns}}}{rows}\end{{tabular}}"


TEXT = [
    ("1-2--3---4~5", "1-2–3—4 5"),
    (r"1\par 2\item 3\\*[2pt]4", "1 ¶ 2 ¶ • 3 ¶ 4"),
    (r"1\section*{Run-2}3\caption[4]{5}6", "1 Run-2 3 5 6"),
    (r"$1\par-2", "1 ¶ -2"),
    (r"1\ref{a}2\LaTeX 3\label{a}4", "1[?]2 3 4"),
    (r"5\%\label{a}6 X\label{a}7", "5% 6 X7"),
    (r"1\textsuperscript{a}2\footnote[9]{3}4", "1^a 2 (3) 4"),
    (r"\frac{1}{2} {3}{,}4 {5}6 {(}{7}", "1 2 3,4 56 (7"),
    (r"\frac{X}{X} {1}{2,}", "X X 1 2,"),
    (r"\advance\count by 1 2", "2"),
    (r"{\newlength\w}0.5\w 2", "2"),
    (r"\begin{multicols}{2}3\end{multicols}\begin{box}{2cm}[a b=1]4\end{box}", "3 ¶ ¶ 4"),
    (r"\title[1]{2}3\begin{document}4\end{document}5", "2 ¶ 4"),
    ("1\\endinput\n2", "1"),
    (r"\includeonly{a}\include{b}1", "1"),
    (r"\IfFileExists{none}{1}{2}", "2"),
]
FORMULAS = [
    ("-1 $-2$", "-1 −2"),
    ("$x-1 − 2+3$", "x −␣1 −␣2 +␣3"),
    (r"\(-1\)2\[-3\]4$$-5$$6", "−12 −3 4 −5 6"),
    ("$(1,2, 3{,}4)$", "(1,2, 3,4)"),
    ("$x^{a=}-1_2$", "x^a= −␣1_2"),
    ("$x^-1$", "x^− 1"),
    ("$(x)-1=-2$", "(x) −␣1=−2"),
    ("$|x| -1$", "|x| −␣1"),
    ("$X-1{x}-2$", "X −␣1x −␣2"),
    ("$x{-}1 x{-2}$", "x −␣1x−2"),
    (r"$\alpha-1\approx-2$", "−␣1≈−2"),
    (r"$x\displaystyle\label{a}\;-1$", "x −␣1"),
    (r"x\ensuremath{-1} $x\ensuremath{-2}$", "x−1 x −␣2"),
    (r"$4\times-5$", "4× −5"),
    (r"\ifmmode 1\else 2\fi$\ifmmode 3\fi$", "23"),
]
DEFINITIONS = [
    (r"\begingroup\def\x{1}\endgroup\providecommand\x{2}\x", "2"),
    (r"\def\x{1}{\global\let\y\x}\y", "1"),
    (r"\csdef{a}{1}\csuse{a}\def\b{2}\csname b\endcsname", "12"),
    (r"\NewDocumentCommand\x{O{1} +m !o}{#2#1\IfNoValueF{#3}{#3}}\x{2} \x[3]{4}[5]", "21 435"),
    (r"\NewDocumentCommand\x{s}{\IfBooleanTF{#1}{1}{2}}\x*\x", "12"),
    (r"\NewDocumentEnvironment{e}{m b}{#2}{#1}\begin{e}{1}2\end{e}", "21"),
    (r"\newenvironment{e}[1]{#1}{3}\begin{e}{1}2\end{e}", "123"),
    (r"\let\x= {}\def\y{2}\y", "2"),
]
CONDITIONALS = [
    (r"\def\x{}\ifdef{\x}{1}{2}\ifdef{\y}{3}{4}", "14"),
    (r"\def\x{}\ifcsdef{x}{1}{2}\ifcsdef{y}{3}{4}", "14"),
    (r"\def\x{}\makeatletter\@ifundefined{x}{1}{2}\@ifundefined{y}{3}{4}", "23"),
    (r"\def\x{a}\ifthenelse{\equal{\x}{a}}{1}{2}\ifthenelse{\equal{\x}{b}}{3}{4}", "14"),
    (r"\ifnum 2 < 10 1\else 2\fi\ifnum1=1X\fi", "1X"),
    (r"\unless\iffalse 1\fi", "1"),
    (r"\ifpdf a\else b\fi\ifthenelse{x}{{c}}{d}1", "a b c d1"),
    (r"\IfSubStr{a}{b}{c}{d}1", "a b c d 1"),
]
HIDING = [
    (r"\usepackage{changes}\replaced[id=a]{1}{2}\textbf{3}", "13"),
    (r"\comment{1}\begin{center}\comment{2}3\end{center}", "3"),
    (r"\newenvironment{e}{\comment}{}\begin{e}12\end{e}3", "3"),
    (r"\begin{CCSXML}1\end{CCSXML}2", "2"),
    (r"\number\day\the\year 1", "1"),
    (r"\tikz\node at (1,2) {3};\tikz{\draw (4,5) node {6};}7", "3 | 6 | 7"),
    (r"\savebox\a[1cm][l]{-1}\setbox0=\hbox{2}$\usebox\a\box0\box9$", "-1 2"),
    (r"\sbox1{3}\setbox0\box1{2}\setbox2\copy0 \box2", "2 3"),
    (r"\setbox0\lastbox{1}", "1"),
    (r"\setbox0\other\par{2}\setbox", "2"),
    (r"\textcolor{white}{$-0$}1\textcolor{white}{X}", "1"),
    (r"\textcolor[rgb]{1, 1, 1}{a}b", "b"),
    (r"\pagecolor{black}\small\textcolor{white}{1}", "1"),
    (r"\begin{tcolorbox}\begin{center}\textcolor{white}{1}", "1"),
    (r"\tikz{}\textcolor{white}{1}", "1"),
    (r"\pagecolor{black}" + table("l", r"\textcolor{white}{1}"), "1"),
    (table(r">{\columncolor{black}}l", r"\textcolor{white}{1}"), "1"),
]
HIDDEN_COLUMN = r">{\setbox0=\hbox\bgroup}c<{\egroup}"
TABLES = [
    ("1&2", "1 | 2"),
    (table("ll", r"1\par 2&3\\4"), "1 | 2 | 3 | 4"),
    (table(f"{HIDDEN_COLUMN}l", r"1&2\\\multicolumn{1}{c}{3}&4"), "| 2 | 3 | 4"),
    (table(f"l{HIDDEN_COLUMN}l", r"\multicolumn{1}{c}{1}&2&3"), "1 | | 3"),
    (table(f"l{HIDDEN_COLUMN}l", r"\multicolumn{2}{c}{1}&2"), "1 | 2"),
    (table(r">{\sbox0\bgroup}>{\bf}c", "1"), ""),
    (table(r">{\sbox0\bgroup}c<{\egroup\usebox0}", "1"), "1"),
    (table(r"<{a}l{}X{}n", "1&2&3"), "1 | 2 | 3"),
    (table("l", r"\multicolumn{1}{S[round-mode=places]}{0.123}"), "0.12"),
    (table("S", r"1.5\%"), "1.5 %"),
    (r"{\color{white}" + table("l", r"\multicolumn{1}{c}{a}") + "}b", "b"),
    (r"\begin{array}{l}\multicolumn{1}{c}{-1}\end{array}", "−1"),
]
SIUNITX = [
    (r"\usepackage[round-mode={places}]{siunitx}{\num{0.123}}", "0.12"),
    (r"\sisetup{round-mode=places}\num{-0.123}", "−0.12"),
    (r"\qtylist{1;2}{m} \numproduct{3x4}", "1·m; 2·m 3; 4"),
    (r"$x\num{-1.5(2)}$", "x−1.5 ± 0.2"),
    (r"\num{-a}", "−a"),
]


@pytest.mark.parametrize(
    ("source", "printed"), TEXT + FORMULAS + DEFINITIONS + CONDITIONALS + HIDING + TABLES + SIUNITX
)
def test_a_scrap_prints_these_words(source, printed):
    manuscript = read(source)
    assert (words(manuscript), manuscript.unread) == (printed, ())


def cannot_tell(subject):
    return f"The check cannot tell what {subject} prints. Give the PDF instead."


BRANCH = "The check cannot tell which branch of a conditional prints. Both were read."


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\numprint{1}", cannot_tell(r"\numprint")),
        (r"\foreach\x in {1}", cannot_tell(r"\foreach")),
        (r"\number\numexpr 1+2", cannot_tell("this calculation")),
        (r"\num[evaluate-expression]{1+2}", cannot_tell("this calculation")),
        (r"\setbox0\hbox\bgroup 1\egroup", cannot_tell("a saved box")),
        (r"\tikz{\pie{1/a}}", cannot_tell("this plot")),
        (r"\begin{luacode}\end{luacode}", cannot_tell("the environment luacode")),
        (r"\begin{center}\color{white}1\end{center}", cannot_tell("white text")),
        (table("N{1}{1}", "1"), cannot_tell("this table's column")),
        (table(r">{\sbox0\bgroup}c<{\egroup\other}", "1"), cannot_tell("this table's column")),
        ("\\ifpdf a\n1\\fi", BRANCH),
        ("\\num{\\ifpdf%\n1\\fi}", BRANCH),
        (r"\newif\ifa\atrue\ifpdf\afalse\fi\ifa 1\fi", BRANCH),
        ("\\iffalse a\n1", r"A conditional has no \fi. What follows it was not read."),
        ("\\begin{CCSXML}a\n1", r"An argument or environment is never closed by \end{CCSXML}."),
        (r"\PackageError{a}{No value.}{b}", "LaTeX would stop with an error: No value."),
        (r"\errmessage{No value}", "LaTeX would stop with an error: No value."),
    ],
)
def test_what_cannot_be_told_is_named_at_the_line_where_it_starts(source, message):
    [gap] = read(f"\n{source}").unread
    assert (gap.code, gap.file, gap.line, gap.message) == ("manuscript-unread", "m.tex", 2, message)


def test_a_name_with_digits_in_an_undecided_branch_is_no_doubt():
    assert read(r"\ifpdf\textcolor{red!20}{a}\fi").unread == ()


def test_verbatim_text_stands_on_its_own_line():
    manuscript = read("a\n\\verb|1|")
    assert manuscript.place_at(manuscript.text.index("1")).line == 2


@pytest.mark.parametrize(
    ("source", "culprit"),
    [(r"\def\m{\m}\m", r"The macro \m"), (r"\sbox0{\box0}\box0", r"The box of \box")],
)
def test_a_loop_is_refused_with_its_name_and_line(monkeypatch, source, culprit):
    monkeypatch.setattr(tokens, "LIMITS", ManuscriptLimits(expansion=100))
    with pytest.raises(VerifyError) as refusal:
        read(f"\n{source}")
    assert f"m.tex cannot be used. {culprit} on line 2 loops" in str(refusal.value)
