"""A table's columns, as far as they change what its cells print."""

from dataclasses import dataclass

from verify.release.manuscript.document import GAP
from verify.release.manuscript.latex.definitions import COLUMN_TYPE
from verify.release.manuscript.latex.expansion import Expander
from verify.release.manuscript.latex.macros import Macro
from verify.release.manuscript.latex.tokens import spelt

_ARGUMENTS = {**dict.fromkeys("pmb><!", 1), "w": 2, "W": 2, "D": 3}


@dataclass
class Column:
    options: str | None = None  # of an S column
    after: str = GAP  # With r@{.}l, two columns print one number.


@dataclass
class Table:
    columns: list[Column]
    index: int = 0
    has_number: bool = False  # siunitx formats only the first in a cell

    @property
    def column(self) -> Column:
        return self.columns[self.index] if self.index < len(self.columns) else Column()

    def move_to(self, index: int) -> None:
        self.index, self.has_number = index, False


def count_in(word: str) -> int:
    return int(word) if word.isdecimal() and len(word) < 4 else 1


def read_columns(tex: Expander) -> Table:
    stream = tex.stream
    columns: list[Column] = []
    with stream.only(stream.argument()):
        while letter := tex.take():
            if isinstance(defined := tex.meanings.of(COLUMN_TYPE + letter), Macro):
                stream.culprit = f"The column type {letter}"
                defined.expand(stream)
            elif letter == "*":
                times, repeated = count_in(tex.word()), stream.argument()
                stream.charge(times * len(repeated))
                stream.put(times * repeated)
            elif letter == "{":
                stream.until("}")
            elif letter == "@":
                if spelt(stream.argument()) == "." and columns:
                    columns[-1].after = "."
            else:
                for _ in range(_ARGUMENTS.get(letter, 0)):
                    stream.argument()
                if letter.isalpha():
                    options = spelt(tex.expanded(stream.optional() or []))
                    columns.append(Column(options if letter == "S" else None))
    return Table(columns)
