"""Handles the LaTeX that hides, strikes out or computes what it is given.

None of it is interpreted. Text that is surely hidden is dropped. Text that may be hidden is put
behind a veil: it is dropped too, and any digit in it is reported as not read.
"""

import re

from verify.manuscript.latex.arguments import (
    kept_argument,
    node_labels,
    skip_arguments,
    take_arguments,
)
from verify.manuscript.latex.macros import Expander, Meaning
from verify.manuscript.latex.output import Output
from verify.manuscript.latex.tokens import Token, as_tokens, braced, end_of, to_text
from verify.manuscript.latex.vocabulary import PICTURES, command_set, command_table, doubtful

# In the letters of `vocabulary.UNPRINTED`, where `k` is the argument that still prints.
HIDDEN = command_table({
    "sout xout st textst strikeThrough cancel bcancel xcancel deleted chdeleted remove "
    "censor blackout xblackout censorbox invisible chcomment missingfigure markoverwith "
    "fxnote fxwarning fxerror fxfatal pdfcomment pdfmargincomment BeginAccSupp @gobble "
    "pgfmathparse pgfkeys pgfplotstableset nprounddigits npdecimalsign npthousandsep": "som",
    "@gobbletwo settoheight settodepth pdfbookmark pgfplotstableread pgfmathsetlength": "omm",
    "added chadded": "ok",
    "chreplaced pdftooltip annote cancelto @firstoftwo": "okm",
    "@secondoftwo": "mk",
})  # fmt: skip

# latexdiff defines these with \providecommand, in some styles as no more than a colour.
PREDEFINED: dict[str, Meaning] = {"\\DIFdel": "\\sout", "\\DIFdelFL": "\\sout"}

# Packages disagree on which argument of these is the new text, or on whether it prints at all.
DOUBTFUL = command_set(
    "replaced replace substitute change note explain opt tagged untagged showto only alt "
    "texttransparent ULon pgfplotsinvokeforeach StrLeft StrRight StrMid StrBefore StrBehind "
    "StrSubstitute StrGobbleLeft StrGobbleRight StrDel numprint np numprintdigits"
)

# What these print is computed, or comes from a file that is not LaTeX.
COMPUTED = command_set(
    "fpeval inteval dimeval fp pgfmathresult pgfmathprint pgfmathprintnumber pgfplotsretval "
    "pgfplotstabletypeset pgfplotstabletypesetfile FPprint xinteval xintfloateval xintieval "
    "xintRound csvautotabular csvautobooktabular csvreader csvloop DTLdisplaydb DTLforeach "
    "DTLfetch includepdf Sexpr directlua luaexec luadirect py pyc sage"
)

# These compute a number and store it in a macro, which is the argument at `k`.
STORING = command_table({
    "pgfmathsetmacro pgfmathtruncatemacro FPeval FPset FPclip FPabs FPneg FPupn": "km",
    "FPadd FPsub FPmul FPdiv FPround FPtrunc FPpow FProot FPmin FPmax "
    "DTLadd DTLsub DTLmul DTLdiv DTLround": "kmm",
    "ADD SUBTRACT MULTIPLY DIVIDE POWER": "mmk",
    "ROUND TRUNCATE pgfmathprintnumberto": "omk",
})  # fmt: skip

HIDDEN_ENVIRONMENTS = ("CCSXML", "invisibleenv")
COMPUTED_ENVIRONMENTS = (
    *("spreadtab", "luacode", "luacode*", "pycode", "sagesilent", "gnuplot", "asy"),
    *("taggedblock", "untaggedblock", "shownto"),
)
BOX_PRINTING = command_set("usebox box copy unhbox unhcopy unvbox unvcopy")
PLOTS = command_set("addplot pie bcbar datavisualization")
BACKGROUNDS = command_set(
    "cellcolor rowcolor rowcolors columncolor colorbox fcolorbox pagecolor tcbox tcbset "
    "newtcolorbox SetCell SetRow"
)

# A conditional whose test and branches are all arguments, such as \ifstrequal or \IfSubStr.
CHOICE = re.compile(r"\\[iI]f[A-Za-z]{2,}")

_EXPRESSIONS = ("\\numexpr", "\\dimexpr")
_EXPRESSION_ENDS = ("\\relax", "}", "$", "&", "\\par", "\\\\")
_COMPUTED_VALUE = "\\pgfmathresult"  # the meaning of any macro that holds a computed number
_WHITE_SPELLINGS = {
    ("", "white"),
    ("HTML", "ffffff"),
    ("RGB", "255,255,255"),
    ("rgb", "1,1,1"),
    ("gray", "1"),
}
_WHITE = doubtful("white text")
_LONGEST_FORMAT = 200  # tokens in the column format of a table


class Hiding:
    """Carries out the commands and environments of this module's tables."""

    def __init__(self, tex: Expander, output: Output) -> None:
        self.packages: set[str] = set()  # those that the manuscript has loaded
        self._tex = tex
        self._stream = tex.stream
        self._output = output
        self._has_backgrounds = False  # White text may then be seen.
        self._boxes: dict[str, list[Token]] = {}  # saved, to be printed later or never

    def carry_out(self, name: str) -> bool:
        """Carry out a command that hides or computes text. Return False for any other."""
        self._has_backgrounds |= name in BACKGROUNDS
        if self._strike(name) or self._compute(name) or self._box(name):
            self._output.end_number()
            return True
        return self._colour(name)

    def begin(self, environment: str) -> bool:
        """Take the body of an environment that does not print it. Return False for any other."""
        self._has_backgrounds |= environment == "tcolorbox"
        if environment in PICTURES:
            self._picture(self._take_body(environment))
        elif environment in HIDDEN_ENVIRONMENTS:
            self._take_body(environment)
        elif environment in COMPUTED_ENVIRONMENTS:
            self._output.doubt(doubtful(f"the environment {environment}").doubt)
            self._take_body(environment)
        elif environment == "lrbox":
            box = to_text(self._stream.argument())
            self._boxes[box] = self._take_body(environment)
        else:
            return False
        return True

    def note_column_colours(self) -> None:
        """Look in the column format that comes next for a background colour."""
        self._has_backgrounds |= "\\columncolor" in self._stream.preview(_LONGEST_FORMAT)

    def _strike(self, name: str) -> bool:
        """Carry out a command that strikes out or hides text. Return False for any other."""
        stream, environment = self._stream, self._output.group.environment
        if name in HIDDEN:
            skip_arguments(stream, HIDDEN[name])
        elif name == "\\replaced" and "changes" in self.packages:
            skip_arguments(stream, "okm")
        elif name in DOUBTFUL:
            self._output.put_behind(doubtful(name), take_arguments(stream) or stream.argument())
        elif name == "\\comment" and environment and stream.peek() != "{":
            self._take_body(environment)  # It opens an environment that is built on `comment`.
        elif name == "\\comment":
            skip_arguments(stream, "om")
        else:
            return False
        return True

    def _compute(self, name: str) -> bool:
        """Carry out a command that computes or draws. Return False for any other."""
        stream, output = self._stream, self._output
        if name in COMPUTED:
            output.doubt(doubtful(name).doubt)
            take_arguments(stream)
        elif name in STORING:
            macro = to_text(kept_argument(stream, STORING[name])).removeprefix("\\")
            self._tex.meanings.define(f"\\{macro}", _COMPUTED_VALUE)
        elif name in ("\\the", "\\number"):
            if to_text(stream.argument()) in _EXPRESSIONS:
                output.doubt(doubtful("this calculation").doubt)
                self._skip_to(*_EXPRESSION_ENDS)
        elif name in _EXPRESSIONS:
            self._skip_to(*_EXPRESSION_ENDS)
        elif name == "\\foreach":
            self._skip_to("{")
            output.put_behind(doubtful(name), take_arguments(stream))
        elif name == "\\tikz":
            stream.optional()
            self._picture(stream.argument() if stream.peek() == "{" else stream.until(";"))
        else:
            return False
        return True

    def _box(self, name: str) -> bool:
        """Carry out a command that saves a box or prints one. Return False for any other."""
        stream = self._stream
        if name in ("\\sbox", "\\savebox"):
            box = to_text(stream.argument())
            self._boxes[box] = kept_argument(stream, "ook")
        elif name == "\\setbox":
            self._set_box(to_text(stream.argument()))
        elif name in BOX_PRINTING:
            stream.culprit = f"The box of {name}"
            stream.put(braced(self._take_saved_box(), "\\mbox"))
        else:
            return False
        return True

    def _set_box(self, box: str) -> None:
        """Take what `\\setbox` saves in this box."""
        self._skip_to("{", "\\bgroup", "\\box", "\\copy", "\\lastbox", "\\par")
        match self._stream.take().text:
            case "{":
                self._boxes[box] = self._stream.until("}")
            case "\\box" | "\\copy":
                self._boxes[box] = self._take_saved_box()
            case "\\bgroup":
                self._output.open_group(veil=doubtful("a saved box"))

    def _take_saved_box(self) -> list[Token]:
        """Take the name of a box, and return what was saved in it."""
        return self._boxes.get(to_text(self._stream.argument()), [])

    def _colour(self, name: str) -> bool:
        """Carry out a change of colour. White text may be seen only on a background."""
        if name not in ("\\color", "\\textcolor"):
            return False
        stream, group = self._stream, self._output.group
        model = to_text(stream.optional() or [])
        is_white = (model, self._tex.word().replace(" ", "").lower()) in _WHITE_SPELLINGS
        is_unseen = is_white and not self._has_backgrounds
        if name == "\\color":
            scope = group.table or group  # In a table, a colour ends with its cell.
            if scope.veil in (None, _WHITE):
                scope.veil = _WHITE if is_unseen else None
            return True
        text = stream.argument()
        if is_white and not to_text(text).strip("$+-−0"):
            return True  # It only lines up a column.
        if is_unseen:
            self._output.put_behind(_WHITE, text)
        else:
            stream.put(braced(text))
        return True

    def _picture(self, drawing: list[Token]) -> None:
        """Print a picture's labels. Those of a plot are computed, so they are reported."""
        self._has_backgrounds = True
        if any(token.text in PLOTS for token in drawing):
            self._output.doubt(doubtful("this plot").doubt)
        self._stream.put(node_labels(self._stream, drawing))

    def _take_body(self, environment: str) -> list[Token]:
        """Take the rest of an environment, and leave its end to be read."""
        body = self._stream.until(*end_of(environment))
        self._stream.put(as_tokens(*end_of(environment)))
        return body

    def _skip_to(self, *endings: str) -> None:
        """Drop tokens until one of the endings comes next, or none is left."""
        while self._stream.peek() not in (*endings, ""):
            self._stream.take()
