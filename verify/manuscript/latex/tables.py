"""Reads a table's column formats, as far as they change what its cells print."""

import re
from dataclasses import dataclass

from verify.manuscript.document import GAP
from verify.manuscript.latex.definitions import COLUMN_TYPE
from verify.manuscript.latex.macros import Expander, Macro
from verify.manuscript.latex.tokens import to_text
from verify.manuscript.latex.vocabulary import Veil, doubtful

# How many arguments each letter of a column format takes.
_ARGUMENTS = {**dict.fromkeys("pmb!", 1), "w": 2, "W": 2, "D": 3}

# What a column may put around its cells: a box that is saved, one that is printed, and others.
_BOXING = re.compile(r"\\(?:setbox|sbox|savebox|lrbox|begin\{lrbox\})")
_UNBOXING = re.compile(r"\\(?:usebox|box|copy|unhbox|unhcopy|unvbox)(?![a-z])")
_REWRITING = re.compile(r"\\(?:collectcell|[hv]?phantom(?!\{)|iffalse|nullfont|@gobble)|^\$?-\$?$")
_BOX_ENDS = ("", "\\egroup", "\\end{lrbox}", "\\endlrbox")
_UNKNOWN_COLUMN = doubtful("this table's column")


@dataclass
class TabularColumn:
    """How one column prints its cells."""

    options: str | None = None  # of an S column
    after: str = GAP  # With r@{.}l, two columns print one number.
    veil: Veil | None = None


@dataclass
class Tabular:
    """A table that is being read, and the cell that the reader has reached."""

    columns: list[TabularColumn]
    index: int = 0
    has_number: bool = False  # siunitx formats only the first in a cell
    veil: Veil | None = None  # of the rest of the cell

    @property
    def column(self) -> TabularColumn:
        """Return the format of the current cell's column."""
        return self.columns[self.index] if self.index < len(self.columns) else TabularColumn()

    def move_to(self, index: int) -> None:
        """Begin a new cell in this column."""
        self.index, self.has_number, self.veil = index, False, None


def count_in(word: str) -> int:
    """Return the count that a word spells, or 1 if it spells none below 1,000."""
    return int(word) if word.isdecimal() and len(word) < 4 else 1


def read_columns(tex: Expander) -> Tabular:
    """Take a column format such as `{l*{2}{S}r}`, and return its table."""
    stream = tex.stream
    columns: list[TabularColumn] = []
    before = ""  # what `>{…}` puts before the cells of the next column
    last_before = ""  # and what it put before those of the last one
    with stream.only(stream.argument()):
        while letter := tex.take():
            defined = tex.meanings.of(COLUMN_TYPE + letter)
            if isinstance(defined, Macro):
                stream.culprit = f"The column type {letter}"
                stream.put(defined.expand(stream))
            elif letter == "*":
                times, repeated = count_in(tex.word()), stream.argument()
                stream.charge(times * len(repeated))
                stream.put(times * repeated)
            elif letter == "{":
                stream.until("}")
            elif letter == ">":
                before += to_text(stream.argument())
            elif letter == "<":
                after = to_text(stream.argument())
                if columns and last_before:
                    columns[-1].veil = _column_veil(last_before, after)
            elif letter == "@":
                if to_text(stream.argument()) == "." and columns:
                    columns[-1].after = "."
            else:
                for _ in range(_ARGUMENTS.get(letter, 0)):
                    stream.argument()
                if letter.isalpha():
                    options = to_text(tex.expanded(stream.optional() or []))
                    is_numprint = letter in "nN" and stream.peek() == "{"
                    veil = _UNKNOWN_COLUMN if is_numprint else _column_veil(before, "")
                    columns.append(TabularColumn(options if letter == "S" else None, veil=veil))
                    before, last_before = "", before
    return Tabular(columns)


def _column_veil(before: str, after: str) -> Veil | None:
    """Return the veil of a column, given what `>{…}` and `<{…}` put around each of its cells."""
    if _BOXING.search(before) and not _UNBOXING.search(after):
        return Veil() if after in _BOX_ENDS else _UNKNOWN_COLUMN
    return _UNKNOWN_COLUMN if _REWRITING.search(before) else None
