"""Each case is its source, the numbers that it prints, and some that it does not."""

# ruff: noqa: E501
from pathlib import Path

import pytest

from tests.builders import saved
from tests.manuscripts import faults, latex, searched
from verify import VerifyError
from verify.manuscript.document import LIMITS
from verify.manuscript.opening import read_manuscripts

# fmt: off
MARKUP = [
    (r"$-$0.11, \(-\)0.12, \(-0.13\), $- 0.14$, \textbf{$-$0.15}, $-$\textbf{0.16}", "-0.11 -0.12 -0.13 -0.14 -0.15 -0.16", "0.11 0.12 0.13 0.14 0.15 0.16"),
    (r"is --0.21, \textminus0.22, \textminus{}0.23, $\mathbf{-0.24}$, ${-}0.25$, -0.26", "-0.21 -0.22 -0.23 -0.24 -0.25 -0.26", "0.21 0.22 0.23 0.24 0.25 0.26"),
    (r"a gain---0.31---and \textemdash0.32, or --- 0.33", "0.31 0.32 0.33", "-0.31 -0.32 -0.33"),
    (r"0.12--0.34, $0.41$--$0.42$, 4.5\%--4.6\%, 0.51\,--\,0.52, $0.61-0.62$", "0.12 0.34 0.41 0.42 4.5% 4.6% 0.51 0.52 0.61 0.62", "-0.34 -0.42 -4.6% -0.52 -0.62"),
    (r"$-0.41\pm0.05$, 24.3\,$\pm$\,1.2\%, $0.31_{\pm 0.02}$, $0.71^{+0.03}_{-0.04}$", "-0.41 0.05 24.3% 1.2% 0.31 0.02 0.71 +0.03 -0.04", "-0.05 -0.02"),
    (r"$[-0.03,-0.01]$, $[0.11,0.12]$, $0.2\to-0.3$, $0.4\leq0.5$, $[120, 345]$", "-0.03 -0.01 0.11 0.12 0.2 -0.3 0.4 0.5 120 345", "0.01 0.3 120,345"),
    (r"6{,}611 and $12{,}345$ and 23\,456 and 0.024\,187 and 48 716", "6,611 12,345 23,456 0.024187 48 716", "611 345 456 0.024 48,716"),
    (r"$1.1\times10^{-14}$, $2.5 \cdot 10^{-3}$, $10^{-6}$, 3.2\texttimes10\textsuperscript{4}", "1.1e-14 2.5e-3 1e-6 3.2e4", "1.1 2.5 3.2 14"),
    (r"24.3\textsuperscript{7}, 0.51$^{8}$, $0.52^{**}$, 120\footnote{35 were cut.}, 10$^2$", "24.3 0.51 0.52 120 35 10", "24.37 7 8 12,035 102"),
    (r"\phantom{-}0.11 \hphantom{$-$}0.12 $\phantom{-}0.13$ $-$\phantom{1}8.6 0.5\phantom{0}", "0.11 0.12 0.13 -8.6 0.5", "-0.11 -0.12 -0.13 -18.6 0.50"),
    (r"\definecolor{a}{rgb}{0.1,0.2,0.3}\textcolor{red!60}{$-0.41$} {\color[gray]{0.85}0.42} \colorbox{blue!15}{0.43}", "-0.41 0.42 0.43", "60 15 0.85"),
    (r"\vspace{-1.5em}\hspace*{0.3cm}0.51\vskip 2.5pt plus 1.5pt\kern-0.7em 0.52\\[-0.4ex]\parindent=1.2em 0.53", "0.51 0.52 0.53", "-0.51 -0.52 1.5"),
    (r"\setlength{\tabcolsep}{4.5pt}\renewcommand{\arraystretch}{1.15}\scalebox{0.9}{0.61}\resizebox{0.95\linewidth}{!}{0.62}\raisebox{-0.5ex}{0.63}", "0.61 0.62 0.63", "0.9 1.15"),
    (r"\begin{minipage}[t]{0.48\textwidth}0.71\end{minipage}\parbox{2.5cm}{0.72} \fontsize{9.5}{11.5}\selectfont 24.3 in all", "0.71 0.72 24.3", "0.48 9.5"),
    (r"\label{tab:1.5}\ref{tab:1.5} \cite[p.~4.5]{a2.5} \url{http://x.org/a%20b/3.5} 0.81 \verb|50%| 0.82", "0.81 50% 0.82", "1.5 4.5"),
    (r"$\frac{12}{34}$ and 45\% % was 46.5\%" "\n" r"0.02%" "\n" r"42 \\% 0.7" "\n", "12 34 45% 0.0242", "1234 46.5% 0.7"),
    (r"\begin{tabular}{p{2.5cm}*{2}{>{$}r<{$}}@{\hspace{0.5em}}l}\toprule\rowcolor{gray!20}\multirow{3}{*}{A} & 0.11 & -0.12 & -- \\ \cmidrule(lr){2-3} 0.13 & \multicolumn{2}{p{1.5cm}}{17} & \cellcolor[gray]{0.9}0.14\\\cline{1-4} $-$ & 0.15\end{tabular}", "0.11 -0.12 0.13 17 0.14 0.15", "2 3 4 20 -0.13 -0.15"),
    (r"\begin{tabular}{lr@{.}l} A & $-$0&0242 \end{tabular}", "-0.0242", "242"),
    (r"\begin{tikzpicture}[scale=0.8]\draw (0.1,0.2) -- (1.5,2.5) node[pos=0.5] {0.91}; \node at (0.3,0.4) {$-0.92$};\end{tikzpicture}", "0.91 -0.92", "0.8 1.5"),
    (r"\begin{equation} x = - 0.11 \end{equation} $$-0.12$$ \[ -0.13 \] a - 0.14", "-0.11 -0.12 -0.13 0.14", "-0.14"),
    (r"\textcolor{white}{$-$}0.11 \colorbox{black}{\textcolor{white}{0.12}} $-$\textcolor[rgb]{0.5,0.5,0.5}{0.13} $\mathcolor{red!20}{-0.14}$", "0.11 0.12 -0.13 -0.14", "-0.11 20"),
    (r"\newlength\w 0.21\hskip0.6\w\w=0.3\textwidth 0.22 \hbox to 2.5cm{0.23} \advance\w by 1.5pt 0.7\textheight 0.24", "0.21 0.22 0.23 0.24", "0.6 0.3 2.5 1.5 0.7"),
    (r"In Section~\ref{a} 2.5, in Figure~\ref{b} 17; Table 1 and 0.31, GPT 0.32, Claude 12.5\%, 90\% of intervals", "2.5 17 0.31 0.32 12.5% 90%", "1"),
    (r"$x - 0.11$, $\Delta-0.12$, $f(x) -0.13$, $x_1 - 0.14$, $x^{2}-0.15$, $\hat{p} - 0.16$, $\frac{a}{b}-0.17$, $|x| - 0.18$", "0.11 0.12 0.13 0.14 0.15 0.16 0.17 0.18", "-0.11 -0.12 -0.13 -0.14 -0.15 -0.16 -0.17 -0.18"),
    (r"$\text{loss} - 0.21$, $x{-}0.22$, $x\;-\;0.23$, $0.5 − 0.24$, $\left(x\right) - \mathbf{0.25}$, $x$ $-$ 0.26, $5\% - 0.27$", "0.21 0.22 0.23 0.5 0.24 0.25 0.26 5% 0.27", "-0.21 -0.22 -0.23 -0.24 -0.25 -0.26 -0.27"),
    (r"$x \approx -0.31$, $x - (-0.32)$, $|-0.33|$, $x^{-0.34}$, $\frac{x}{-0.35}$, $x\quad-0.36$, $2\times-0.36$, $x\in[-0.37, 1]$, x $-0.38$, $\text{it is } -0.39$, $1e-6$", "-0.31 -0.32 -0.33 -0.34 -0.35 -0.36 -0.37 -0.38 -0.39 1e-6", "0.31 0.32 0.33 0.34 0.35 0.36 0.37 0.38 0.39"),
    (r"\begin{tabular}{ll}Gemma 26.9 & Gemini 2.5 Flash\\ GPT-5.6 & a\end{tabular}\begin{itemize}\item For Qwen 31.4 plies\end{itemize} We asked Claude 3.5.\\ It said", "26.9 31.4", "2.5 5.6 3.5"),
    (r"\hl{0.11} \noindent{0.12} $\alpha{0.13}$ \{{0.14}\} \subfloat[0.15]{a} \aside{a}0.16 $\subset[0.17, 1)$ \aside{0.18} 0.18", "0.11 0.12 0.13 0.14 0.15 0.16 0.17 0.18", ""),
    (r"\begin{tabular}{}\multicolumn{0}{c}{0.11}\end{tabular}", "0.11", "0"),
]
HIDDEN = [
    (r"\sout{0.11}0.12 \st{$-0.13$} \xout{0.14} $\cancel{0.15}\cancelto{0.16}{0.17}$ \censor{0.18}", "0.12 0.16", "0.11 -0.13 0.14 0.15 0.17 0.18"),
    (r"\added[id=a,comment={0.20}]{0.21} \deleted[id=a]{0.22} \chreplaced{0.23}{0.24} \comment{0.25} \pdftooltip{0.26}{0.27}", "0.21 0.23 0.26", "0.20 0.22 0.24 0.25 0.27"),
    (r"\providecommand{\DIFdel}[1]{{\scriptsize #1}}\DIFdelbegin \DIFdel{0.31}\DIFdelend \DIFaddbegin \DIFadd{0.32}\DIFaddend", "0.32", "0.31"),
    (r"\excludecomment{old}\includecomment{new}\begin{old}0.41\end{old}\begin{new}0.42\end{new}", "0.42", "0.41"),
    (r"\NewEnviron{no}{}\NewEnviron{yes}[1]{#1 \BODY}\begin{no}0.43\end{no}\begin{yes}{0.44}0.45\end{yes}", "0.44 0.45", "0.43"),
    (r"\newenvironment{old}{\comment}{\endcomment}\begin{old}0.46\end{old}\NewDocumentEnvironment{no}{+b}{}{}\begin{no}0.47\end{no}0.48", "0.48", "0.46 0.47"),
    (r"\sbox0{0.51}\savebox{\a}{0.52}\usebox{\a} \setbox2=\hbox{0.53}\begin{lrbox}{\b}0.54\end{lrbox}\begin{lrbox}{\c}0.55\end{lrbox}\usebox\c", "0.52 0.55", "0.51 0.53 0.54"),
    (r"\makeatletter\let\old\@gobble\makeatother\old{0.56} 0.57", "0.57", "0.56"),
    (r"\newcolumntype{H}{>{\setbox0=\hbox\bgroup}c<{\egroup}@{}}\begin{tabular}{lHr}0.61 & \textbf{0.62} & 0.63\\ A & \multicolumn{1}{c}{0.64} & 0.65\end{tabular}", "0.61 0.63 0.64 0.65", "0.62"),
    (r"\begin{tabular}{>{\lrbox{\a}}c<{\endlrbox}>{\sbox0\bgroup}c<{\egroup}r}0.66 & 0.67 & 0.68\end{tabular}", "0.68", "0.66 0.67"),
    (r"\pgfmathparse{0.71*2}\pgfmathsetmacro{\x}{0.72}\FPeval\y{0.73+1}\cellcolor{red!\x}0.74 \tikz\draw (0.75,0.76) node {0.77};", "0.74 0.77", "0.71 0.72 0.73 0.75"),
    (r"\begin{tabular}{ll}\color{white}a & 0.81\\ \color{white}a\\ 0.82 & \color{white}a\color{red}0.83\end{tabular}", "0.81 0.82 0.83", ""),
]
# What these print cannot be told. Each is given 0.75.
DOUBTFUL = [
    r"\replaced{0.75}{0.75}", r"\change[ed]{0.75}{0.75}", r"\opt{long}{0.75}", r"\numprint{0.75}", r"\def\x{0.75}\np\x",
    r"\pgfmathparse{0.75}\pgfmathresult", r"\def\x{0.75}\pgfmathsetmacro{\x}{\x*2}\x", r"\FPmul\x{0.75}{2}\num{\x}", r"\MULTIPLY{0.75}{2}{\x}\x",
    r"\the\dimexpr 0.75pt*2\relax", r"\num[evaluate-expression]{0.75*2}", r"\foreach \x in {0.75,2} {a}", r"\StrLeft{0.75}{3}", r"\directlua{tex.print(0.75*2)}",
    r"\textcolor{white}{0.75}", r"{\color[HTML]{FFFFFF}0.75}", r"\setbox0\vbox\bgroup 0.75\egroup",
    r"\begin{tabular}{n{1}{1}}0.75\end{tabular}", r"\begin{tabular}{>{\collectcell\f}c<{\endcollectcell}}0.75\end{tabular}", r"\begin{tabular}{>{$-$}r}0.75\end{tabular}",
    r"\begin{tikzpicture}\begin{axis}[ybar, nodes near coords]\addplot coordinates {(1,0.75)};\end{axis}\end{tikzpicture}",
    r"\begin{tabular}{l}\color{white}\textbf{0.75}\end{tabular}",
    r"\begin{spreadtab}{{tabular}{l}}0.75*2\end{spreadtab}",
]
# Each of these may print 0.75, or may not. The second item is the command that decides it.
UNSURE = [
    (r"\aside{0.75}", r"\aside"),
    (r"\aside*[left]{a} {\textbf{0.75}}", r"\aside"),
    (r"\NewDocumentCommand\x{d<> m}{#1}\x{0.75}", r"\x"),
    (r"\aside[0.75]{a}", r"\aside"),
    (r"\aside{\frac{a}{b} \inner{c} \num{0.75}}", r"\aside"),
    (r"$+$\aside{0.75}\,", r"\aside"),
    (r"\def\x{0.75}\aside{\x}", r"\aside"),
    (r"\def\x#1{\aside{#1}}\x{0.75}", r"\aside"),
    (r"\aside{\input{part}}", r"\aside"),
    (r"\ifpdf\def\x{0.5}\else\def\x{0.75}\fi\x", r"\x"),
    (r"\def\x{1}\ifpdf\def\x{0.75}\fi\qty{\x}{m}", r"\x"),
    (r"\def\x#1{}\ifpdf\renewcommand\x[1]{#1}\fi\x{0.75}", r"\x"),
    (r"\def\x{0.5}\def\y{0.75}\ifpdf\let\x\y\fi\x", r"\x"),
]
MACROS = [
    (r"\newcommand{\x}{0.11}\x\ \renewcommand{\x}{0.12}\x\ \renewcommand{\x}{0.13}", "0.11 0.12", "0.13"),
    (r"\newcommand\x{0.21}\providecommand\x{0.22}{\renewcommand\x{0.23}}\x", "0.21", "0.22 0.23"),
    (r"\def\x{0.24}{\gdef\x{0.25}\global\let\y\x}\x\ \y", "0.25", "0.24"),
    (r"\newcommand{\loss}[1]{$-#1$}\newcommand{\pc}[2][3]{#1.#2\%}\loss{0.31} \pc{4} \pc[5]{6}", "-0.31 3.4% 5.6%", "0.31"),
    (r"\newcommand{\drop}[1]{}\newcommand{\pick}[2]{#2}\drop{0.41}\pick{0.42}{0.43}", "0.43", "0.41 0.42"),
    (r"\newcommand{\x}{0.51}\newcommand{\y}{\ensuremath{-\x}}\let\z\x\edef\w{\x7}\renewcommand{\x}{0.52}\y, \z, \w", "-0.52 0.51 0.517", "-0.51"),
    (r"\def\pair(#1,#2){#1 and $-#2$}\pair(0.61,0.62)", "0.61 -0.62", "0.62"),
    (r"\NewDocumentCommand{\x}{s o m}{\IfBooleanT{#1}{$-$}#3\IfNoValueF{#2}{ (#2)}}\x*{0.71}, \x[0.72]{0.73}", "-0.71 0.72 0.73", "0.71 -0.73"),
    (r"\newenvironment{lost}[1]{$-#1$ }{ 0.82}\begin{lost}{0.81}a\end{lost}", "-0.81 0.82", "0.81"),
    (r"\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}}\be - 0.83 \ee", "-0.83", "0.83"),
    (r"\expandafter\def\csname r/1\endcsname{0.91}\makeatletter\@namedef{r/2}{0.92}\def\a@b{0.93}\makeatother\csname r/1\endcsname", "0.91", "0.92 0.93"),
    (r"\let\old\textbf\renewcommand{\textbf}[1]{\old{$-$#1}}\textbf{0.94}", "-0.94", "0.94"),
    (r"\newif\ifdraft\ifdraft 0.11 \iftrue 0.12\fi \else 0.13\fi\ \drafttrue\ifdraft 0.14\else 0.15\fi\ \iffalse 0.16\fi", "0.13 0.14", "0.11 0.12 0.15 0.16"),
    (r"\def\n{2}\ifnum\n>1 0.21\else 0.22\fi\ \ifdefined\no 0.23\else 0.24\fi\ \ifx\no\undefined 0.25\fi\ \if0 0.26\fi", "0.21 0.24 0.25", "0.22 0.23 0.26"),
    (r"\newtoggle{long}\iftoggle{long}{0.31}{0.32} \newboolean{b}\setboolean{b}{true}\ifthenelse{\boolean{b}}{0.33}{0.34}", "0.32 0.33", "0.31 0.34"),
    (r"\unless\iftrue 0.11\else 0.12\fi\ \unless\ifnum1>2 0.13\fi\ \ifdim 1.5pt<2pt 0.14\else 0.15\fi", "0.12 0.13 0.14", "0.11 0.15"),
    (r"\def\y{0.22}\ifpdf\def\x{0.21}\def\y{0.22}\fi\x\ \y", "0.21 0.22", ""),
    ("0.41\n\\begin{comment}\n0.42 \\input{none}\n\\end{comment}\n", "0.41", "0.42"),
    (r"\IfFileExists{none.tex}{\input{none}0.51}{0.52} \IfFileExists{m.tex}{0.53}{0.54} \InputIfFileExists{none}{0.55}{0.56}", "0.52 0.53 0.56", "0.51 0.54 0.55"),
]
SIUNITX = [
    (r"\num{0,35} \num{-.5} \num{12345.6} \num{0.614(27)} \num{12.3 +- 0.4} \num{1.5e3} \num{e-6}", "0.35 -0.5 12,345.6 0.614 0.027 12.3 0.4 1.5e3 1e-6", "35"),
    (r"\numlist{0.1;-0.2;0.3} \numrange{-0.5}{-0.4} \qtyrange{1.5}{2.5}{\percent} \SIlist{3.5;4.5}{\percent} \qty{4.2}{\second}", "0.1 -0.2 0.3 -0.5 -0.4 1.5% 2.5% 3.5% 4.5% 4.2", "0.2 0.4 1.5"),
    (r"\sisetup{round-mode=places, round-precision=3}\num{0.12345} \num{0.5} \num{0.0125} \num[round-precision=1]{7.25} \num[round-mode=none]{0.98765} \num{12}", "0.123 0.500 0.013 7.3 0.98765 12.000", "0.12345 0.5 0.012"),
    (r"\sisetup{round-mode=figures}\num{0.024187} \num{0.996} \num{1234} \num[round-precision=4]{0.5} \num[round-precision=4,round-pad=false]{0.7}", "0.024 1.0 1,200 0.5000 0.7", "1,234 0.996"),
    (r"{\sisetup{round-mode=places}\num{0.111}} \num{0.222} \begin{center}\sisetup{round-mode=places}\end{center}\num{0.333}", "0.11 0.222 0.333", "0.111 0.22 0.33"),
    (r"\sisetup{round-mode=places,round-half=even}\num{0.125} \num{0.614(27)} \num[round-minimum=0.01]{0.0004} \num[round-mode=uncertainty,round-precision=1]{0.714(37)}", "0.12 0.614 0.027 <0.01 0.71 0.04", "0.13 0.61"),
    (r"\num[exponent-mode=scientific]{0.00123} \num[exponent-mode=fixed,fixed-exponent=0]{2.5e-2} \num[minimum-decimal-digits=2]{0.5}", "1.23e-3 0.025 0.50", "0.5"),
    (r"\newcommand{\x}{0.024187}\newcommand{\pc}[1]{\qty[round-mode=places,round-precision=1]{#1}{\percent}}\num[round-mode=places]{\x} \pc{45.26}", "0.02 45.3%", "0.024187 45.26%"),
    (r"\begin{tabular}{l*{2}{S[round-mode=places]}r}\toprule 0.111 & 0.222 & -0,333 & 0.444\\\midrule \multicolumn{2}{l}{0.555} & \bfseries 0.666 & 0.777\\ A & {0.888} & 0.994\textsuperscript{a}\end{tabular}", "0.111 0.22 -0.33 0.444 0.555 0.67 0.777 0.888 0.99", "0.222 0.666 0.44 0.89"),
    (r"\newcolumntype{d}[1]{S[table-format=#1,table-auto-round]}\def\x{0.12345}\begin{tabular}{d{1.3}d{2.1}S}\x & 45 & 0.614(27)\\[2pt] -0.5 & 52.46 & 0.71 \pm 0.02\end{tabular}", "0.123 45.0 0.614 0.027 -0.500 52.5 0.71 0.02", "0.12345 52.46"),
]
# fmt: on


@pytest.mark.parametrize(("body", "printed", "absent"), MARKUP + HIDDEN + MACROS + SIUNITX)
def test_a_number_is_found_only_as_it_prints(tmp_path, body, printed, absent):
    assert faults(saved(tmp_path / "m.tex", latex(body)), printed, absent) == []


@pytest.mark.parametrize("body", DOUBTFUL)
def test_what_may_be_hidden_or_computed_is_a_gap_and_is_not_found(tmp_path, body):
    stage = searched([saved(tmp_path / "m.tex", latex(body + "\n0.25"))], "0.25 0.75")
    assert [(gap.code, gap.line) for gap in stage.gaps] == [("manuscript-unread", 4)]
    assert [note.cell for note in stage.notes] == ["0.75"]


@pytest.mark.parametrize(("body", "command"), UNSURE)
def test_a_claim_that_only_an_unsure_command_holds_is_not_found_or_denied(tmp_path, body, command):
    saved(tmp_path / "part.tex", "\n\n0.75%")
    main = saved(tmp_path / "m.tex", latex(body + " and 0.5"))
    stage = searched([main], "0.5 0.75", verdict="match")
    [gap] = stage.gaps
    assert (gap.code, gap.cell) == ("claim-not-in-manuscript", "0.75")
    assert "may not print" in gap.message
    assert f" {command} " in gap.message
    assert stage.counts["cells_found"] == 1


def test_the_mark_of_an_unknown_command_ends_with_its_arguments(tmp_path):
    assert faults(saved(tmp_path / "m.tex", latex(r"\def\x{\aside{a} 0.25}\x")), "0.25") == []


def test_with_the_changes_package_only_the_new_text_of_a_replacement_prints(tmp_path):
    text = latex(r"\replaced[id=a]{0.1}{0.2}", r"\usepackage{changes}")
    assert faults(saved(tmp_path / "m.tex", text), "0.1", "0.2") == []


def test_of_the_preamble_only_the_title_prints(tmp_path):
    preamble = r"\usepackage[margin=1.1in]{geometry}\odd{0.5}\title{A gain of \x}\def\x{0.25}"
    text = latex(r"\maketitle", preamble) + "0.75"
    assert faults(saved(tmp_path / "m.tex", text), "0.25", "0.5 0.75") == []


def test_a_definition_that_waits_for_the_document_holds_in_it(tmp_path):
    text = latex(r"\x", r"\newcommand\x{0.1}\AtBeginDocument{\renewcommand\x{0.2}}")
    assert faults(saved(tmp_path / "m.tex", text), "0.2", "0.1") == []


def files(folder, **texts):
    for name, text in texts.items():
        path = folder / (name.replace("__", "/") + ".tex")
        path.parent.mkdir(parents=True, exist_ok=True)
        saved(path, text)
    return folder / "main.tex"


def places(findings):
    return [(Path(finding.file).name, finding.line) for finding in findings]


def test_includes_are_followed_from_the_main_folder_and_named_in_notes(tmp_path):
    main = files(
        tmp_path / "paper",
        main=latex(r"\def\part#1{\input{a/#1}}\part{one} \input ../out \subfile{sub} 0.5"),
        a__one="\n\\input{a/two.tex}\n0.1\n\\endinput\n0.9",
        a__two="\r\n\r\n0.2",
        sub=latex("0.4", "0.8"),
    )
    saved(tmp_path / "out.tex", "0.3")
    stage = searched([main])
    assert stage.gaps == ()
    assert [note.message[:3] for note in stage.notes] == ["0.2", "0.1", "0.3", "0.4", "0.5"]
    lines = [("two.tex", 3), ("one.tex", 3), ("out.tex", 1), ("sub.tex", 4), ("main.tex", 4)]
    assert places(stage.notes) == lines


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"\input{none}", "none was not read. There is no such file"),
        (r"\input{main}", "includes itself"),
        (r"\input{../notes.txt}", "only a .tex file"),
        (r"\input{FOLDER/out.tex}", "only a relative path"),
        (r"\input{|date}", "no such file"),
        (r"\input{..}", "no such file"),
        (rf"\input{{{'x' * 5000}}}", "no such file"),
        (r"\result{a/b}", "a/b"),
        (r"\fpeval{0.1+0.2}", "fpeval"),
        (r"\ifpdf 7 \fi", "which branch"),
        (r"\unless\ifpdf 7 \fi", "which branch"),
        (r"\ifdim 2pt>1cm 7 \fi", "which branch"),
        (r"\ifdim 1pt<0.5\textwidth 7 \fi", "which branch"),
        (r"\newif\ifa\ifpdf\atrue\fi\ifa\else 7 \fi", "which branch"),
        (r"\newbool{a}\ifpdf\booltrue{a}\fi\ifbool{a}{}{7}", "which branch"),
        (r"\num{\ifpdf 7\fi}", "which branch"),
        (r"\IfSubStr{a}{b}{7}{8}", "which branch"),
        (r"\label{open", "never closed"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_is_a_gap_and_the_rest_is_read(tmp_path, command, words):
    saved(tmp_path / "notes.txt", "0.9")
    saved(tmp_path / "out.tex", "0.9")
    body = command.replace("FOLDER", tmp_path.as_posix()) + "\n0.25"
    stage = searched([files(tmp_path / "paper", main=latex(body))], "0.25")
    assert stage.notes == ()
    assert places(stage.gaps) == [("main.tex", 4)]
    assert stage.gaps[0].code == "manuscript-unread"
    assert words in stage.gaps[0].message


@pytest.mark.parametrize(
    ("body", "printed"),
    [(r"\InputIfFileExists{a/one}{0.2 }{0.3}", "0.1 0.2"), (r"\import{a}{one}", "0.1")],
)
def test_other_commands_include_a_file_too(tmp_path, body, printed):
    assert faults(files(tmp_path, main=body, a__one="0.1"), printed) == []


def test_a_file_that_includes_itself_through_another_is_a_gap(tmp_path):
    stage = searched([files(tmp_path, main=r"\input{part}", part="\n\\input{main}")])
    assert places(stage.gaps) == [("part.tex", 2)]


def test_files_that_are_nested_too_deeply_are_a_gap(tmp_path):
    nested = {f"f{n}": rf"\input{{f{n + 1}}}" for n in range(1, LIMITS.include_depth + 2)}
    [gap] = searched([files(tmp_path, main=r"\input{f1}", **nested)]).gaps
    assert places([gap]) == [(f"f{LIMITS.include_depth}.tex", 1)]
    assert f"limit of {LIMITS.include_depth}" in gap.message


def test_every_file_that_was_read_is_listed(tmp_path):
    saved(tmp_path / "ours.sty", r"\newcommand\old[1]{\@bsphack\@esphack}")
    body = latex(r"\input{a/one}\old{0.5}", r"\usepackage{ours}")
    main = files(tmp_path, main=body, a__one=r"\input{two}", two="a", idle="b")
    [manuscript] = read_manuscripts([str(main)])
    names = ("main.tex", "a/one.tex", "two.tex", "ours.sty")
    assert set(manuscript.files_read) == {(tmp_path / name).resolve() for name in names}
    assert "0.5" not in manuscript.text


def test_a_link_does_not_lead_out_to_another_kind_of_file(tmp_path):
    main = files(tmp_path / "paper", main=latex(r"\input{link}"))
    (main.parent / "link.tex").symlink_to(saved(tmp_path / "notes.txt", "0.9"))
    stage = searched([main])
    assert (stage.notes, len(stage.gaps)) == ((), 1)


@pytest.mark.parametrize("preamble", [r"\input{macros}", ""])
@pytest.mark.parametrize("order", [1, -1])
def test_a_file_of_macros_that_is_given_too_prints_only_what_is_used(tmp_path, preamble, order):
    main = files(tmp_path, main=latex(r"\used", preamble), macros=r"\def\used{0.1}\def\idle{0.2}")
    stage = searched([main, tmp_path / "macros.tex"][::order], "0.1 0.2")
    assert [note.cell for note in stage.notes] == ["0.2"]


def test_a_style_of_the_authors_gives_its_macros_and_not_its_internals(tmp_path):
    style = r"\newcommand\gain{0.1}\def\small{\@size\small{9.5}}\if@final\PackageError{a}{b}{c}\fi"
    saved(tmp_path / "ours.sty", style)
    assert (
        faults(files(tmp_path, main=latex(r"\small\gain", r"\usepackage{url,ours}")), "0.1") == []
    )


@pytest.mark.parametrize(
    ("style", "body", "printed"),
    [
        (r"\def\textbf#1{\@bold{#1}}", r"\textbf{0.1}", "0.1"),
        (r"\def\textbf{\@bold}", r"\textbf{0.1}", "0.1"),
        (r"\def\old(#1){\@gone}", r"\old(0.1)0.2", "0.2"),
        (r"\def\old 9#1{\@gone}", r"\old 9{0.1}0.2", "0.2"),
    ],
)
def test_a_macro_of_internals_counts_only_if_it_drops_its_arguments(tmp_path, style, body, printed):
    saved(tmp_path / "ours.sty", style)
    assert faults(files(tmp_path, main=latex(body, r"\usepackage{ours}")), printed) == []


@pytest.mark.parametrize("trick", [r"\iffalse\ifodd\fi", r"\def\a#1;{}\a", r"\label{"])
def test_a_styles_trick_does_not_swallow_the_document(tmp_path, trick):
    saved(tmp_path / "ours.sty", rf"\def\gain{{0.1}}{trick} x")
    assert faults(files(tmp_path, main=latex(r"\gain;", r"\usepackage{ours}")), "0.1") == []


DOUBLING = "".join(rf"\def\m{'i' * n}{{\m{'i' * (n + 1)}\m{'i' * (n + 1)}}}" for n in range(40))


@pytest.mark.parametrize(
    "body",
    [
        r"\def\m{\m}\m",
        r"\def\m#1{\m{#1#1}}\m1",
        r"\def\m{\csname\m\endcsname}\m",
        DOUBLING + r"\m",
        r"\newcolumntype{L}{LL}\begin{tabular}{L}",
        r"\sbox0{\usebox0\usebox0}\usebox0",
        r"\input{f}",
    ],
    ids=lambda text: text[:20],
)
@pytest.mark.slow
def test_what_loops_or_swells_is_refused(tmp_path, body):
    swelling = {"f" * n: rf"\input{{{'f' * (n + 1)}}}" * 9 for n in range(1, 20)}
    with pytest.raises(VerifyError, match=r"on line \d loops, or expands past the limit"):
        searched([files(tmp_path, main=latex(body), **swelling)])
