"""Lists what common LaTeX commands print.

A command that is listed nowhere, and that the manuscript does not define, may or may not print its
arguments. They are read, but a number in them does not show that a claim is printed.
"""

from typing import NamedTuple, TypeVar

from verify.manuscript.document import GAP, GREEK_LETTERS, THIN

T = TypeVar("T")


class Veil(NamedTuple):
    """Covers text that does not count as printed."""

    doubt: str = ""  # the message for digits behind it, or "" if they are surely hidden


def doubtful(subject: str) -> Veil:
    """Return the veil for something whose output cannot be told from the source."""
    return Veil(f"The check cannot tell what {subject} prints. Give the PDF instead.")


def command_table(meanings: dict[str, T]) -> dict[str, T]:
    """Give each name its backslash and its meaning. A key may list several names."""
    return {f"\\{name}": meaning for names, meaning in meanings.items() for name in names.split()}


def command_set(names: str) -> frozenset[str]:
    """Return the commands with these names, which spaces separate."""
    return frozenset(f"\\{name}" for name in names.split())


SYMBOLS = {"~": " ", "\\ ": " "} | command_table({
    "% percent textpercent": "%",
    "times texttimes": "×",
    "cdot": "·",
    "pm mp textpm": "±",
    "textminus minus": "−",
    "textplus": "+",
    "textendash": "–",
    "textemdash": "—",
    "S": "§",
    "le leq leqslant": "≤",
    "ge geq geqslant": "≥",
    "textless": "<",
    "textgreater": ">",
    "approx sim simeq": "≈",
    "to rightarrow": "→",
    "ldots dots": "…",
    ", thinspace": THIN,
    "quad qquad hfill newline": GAP,
    "! / - @ relax protect xspace allowbreak nobreak unskip ignorespaces left right "
    "bf it rm sf tt em bfseries itshape mdseries upshape rmfamily sffamily ttfamily normalfont "
    "boldmath tiny scriptsize footnotesize small normalsize large displaystyle textstyle "
    "scriptstyle mathbf mathrm mathit mathsf mathtt mathnormal boldsymbol bm mathord mathbin "
    "underline uline": "",
})  # fmt: skip

# In a formula, a minus after one of these is no sign.
OPERANDS = command_set(" ".join(GREEK_LETTERS) + " ell infty hbar prime rangle rfloor rceil } %")
# These change nothing about what came before them.
NEUTRAL = command_set(", ; : ! | vert rvert Vert rVert big Big bigr Bigr ensuremath") | {"\\ "}

TEXT_BOXES = command_set(
    "text mbox hbox emph textrm textbf textit textsf texttt textsc textup textnormal"
)

# Each sets its argument apart from the text around it.
HEADINGS = command_set(
    "part chapter section subsection subsubsection paragraph subparagraph caption"
)

# Text in braces after one of these is surely printed, as its argument or because it takes none.
PRINTING = OPERANDS | NEUTRAL | command_set(
    "textsl textmd MakeUppercase MakeLowercase uppercase lowercase fbox boxed centerline llap rlap "
    "clap hl ul uuline uwave enquote tcbox DIFadd DIFaddFL "
    "title subtitle abstract author date keywords marginpar "
    "captionof subcaption subfloat subfigure tablefootnote tablecaption tablecomments colhead "
    "subtable subcaptionbox afterpage "
    "frac dfrac tfrac nicefrac sfrac binom sqrt hat widehat bar overline tilde widetilde vec "
    "overbrace underbrace overset underset stackrel mathbb mathcal mathrel pmb operatorname "
    "in mid neq ne lt gt ll gg equiv propto lesssim gtrsim uparrow downarrow leftarrow Rightarrow "
    "log ln exp min max dagger ddagger ast star "
    "hline centering raggedright raggedleft noindent indent maketitle newpage clearpage "
    "smallskip medskip bigskip hfil selectfont sc sl scshape slshape Large LARGE huge Huge"
)  # fmt: skip

# Arguments that print nothing. s: a star; o: [optional]; p: (optional); m: {required}.
# `k` is a required argument that does print. What follows the arguments is read as usual.
UNPRINTED = command_table({
    "phantom hphantom vphantom label nocite index "
    "hspace vspace cline hhline noalign linespread setstretch url href hypertarget hyperlink "
    "bibliography bibliographystyle graphicspath pagestyle thispagestyle hypersetup tikzset "
    "pgfplotsset lstset geometry newgeometry message typeout wlog stepcounter refstepcounter "
    "enlargethispage addvspace needspace adjustbox value arabic orcid orcidlink "
    "ding newcounter special pdfinfo Description": "sm",
    "lstinputlisting verbatiminput mathcolor "
    "includegraphics includesvg colorbox pagecolor cellcolor arrayrulecolor "
    "rotatebox captionsetup setlist todo bibitem documentclass "
    "SetCell SetRow Block transparent": "soom",
    "rowcolor columncolor": "omoo",
    "rowcolors": "sommm",
    "put": "p",
    "scalebox": "mo",
    "raisebox": "moo",
    "parbox": "ooom",
    "multirow": "omomo",
    "cmidrule cdashline": "opm",
    "toprule midrule bottomrule addlinespace "
    "makebox framebox makecell thead shortstack footnotemark linebreak pagebreak nopagebreak "
    "hyperref smash hdashline": "soo",
    "rule resizebox setlength addtolength settowidth setcounter addtocounter fontsize fcolorbox "
    "colorlet PackageWarning PackageInfo crefrange": "somm",
    "definecolor specialrule addcontentsline @setfontsize": "ommm",
    "@startsection": "mmmmmm",
    "texorpdfstring": "km",
    "AtBeginDocument": "k",
})  # fmt: skip

# Each prints a name or a number that is no result.
REFERENCES = command_set(
    "ref eqref pageref autoref cref Cref nameref vref cite citep citet citealp citealt citeauthor "
    "citeyear parencite textcite autocite footcite"
)

# A number before one of these is a factor, and a number after one is its new value.
LENGTHS = command_set(
    "textwidth linewidth columnwidth textheight paperwidth paperheight hsize vsize baselineskip "
    "parindent parskip tabcolsep arraycolsep arrayrulewidth columnsep itemsep topsep fboxsep "
    "fboxrule unitlength abovedisplayskip belowdisplayskip abovecaptionskip belowcaptionskip "
    "textfloatsep extrarowheight emergencystretch height width depth"
)
TAKE_LENGTH = command_set(
    "vskip hskip kern mkern mskip raise lower hrule vrule penalty looseness tolerance hbadness "
    "clubpenalty widowpenalty hyphenpenalty interlinepenalty spacefactor char "
    "vbox vtop"
)

# The arguments of environments, in the letters of UNPRINTED. `c` is a table's columns.
ENVIRONMENTS = {
    **dict.fromkeys(("tabular", "array", "longtable", "supertabular", "NiceTabular"), "oc"),
    **dict.fromkeys(("tabular*", "tabularx", "tabulary", "xltabular"), "moc"),
    **dict.fromkeys(("minipage", "subfigure", "subtable", "adjustbox", "tblr"), "ooom"),
    **dict.fromkeys(("multicols", "spacing", "alignat", "alignat*", "turn"), "m"),
    **dict.fromkeys(("wrapfigure", "wraptable"), "omom"),
    **dict.fromkeys(("table", "table*", "figure", "figure*", "enumerate", "algorithmic"), "o"),
}
FORMULAS = ("math", "displaymath", "equation", "align", "alignat", "gather", "multline", "eqnarray")
PICTURES = ("tikzpicture", "pgfpicture", "picture", "pspicture", "circuitikz", "thebibliography")
