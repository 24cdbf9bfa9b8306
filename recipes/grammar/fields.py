"""The kinds of field. A field's class says how it is computed, printed and related to others."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal

from recipes.grammar.options import Option
from recipes.grammar.rows import Rows
from recipes.grammar.words import STANDINGS

Value = int | float | str | None  # None is undefined
Kind = Literal["count", "rate", "number", "word"]

TIE = 1e-12  # In inequalities, labels and rulings, values this close are equal.
INFERENTIAL_GAMES = 100
SIGNED, PERCENT, TIMES = "{:+.4f}", "{:.1%}", "{:.2f}×"


def divide(numerator: float | None, denominator: float | None) -> float | None:
    return None if numerator is None or not denominator else numerator / denominator


@dataclass(eq=False)
class Field:
    """A number that its recipe gives ready-made. The subclasses say how theirs is reached."""

    about: str
    _: KW_ONLY
    form: str = "{:.4f}"  # how the paper prints it
    words: tuple[str, ...] = ()
    rests_on_draws: bool = False
    kind: ClassVar[Kind] = "number"


class Word(Field):
    kind = "word"


class Tally(Field):
    kind = "count"


class RulesTally(Tally):
    """It needs the rules documents."""


class Reduction(Field):
    """A field of one pool's rows."""

    def reduce(self, rows: Rows) -> Value:
        raise NotImplementedError


@dataclass(eq=False)
class Count(Reduction):
    column: str | None = None
    kind = "count"

    def reduce(self, rows: Rows) -> int:
        return round(rows.total(self.column))


@dataclass(eq=False)
class Games(Reduction):
    among: str | None = None
    kind = "count"

    def reduce(self, rows: Rows) -> int:
        return rows.games(self.among)


@dataclass(eq=False)
class Mean(Reduction):
    column: str
    weight: str | None = None

    def reduce(self, rows: Rows) -> float | None:
        return divide(rows.total(self.column, self.weight), rows.total(None, self.weight))


class Rate(Mean):
    """The count of `column` over the count of `weight`, or of the rows."""

    kind = "rate"


class Difference(Mean):
    """One field minus another, taken row by row in the column `delta`."""

    def __init__(self, first: str, second: str, weight: str | None = None) -> None:
        super().__init__(f"{first} − {second}", "delta", weight, form=SIGNED)
        self.terms = first, second


@dataclass(eq=False)
class RelativeSize(Reduction):
    numerator: str
    denominator: str

    def reduce(self, rows: Rows) -> float | None:
        return divide(abs(rows.total(self.numerator)), rows.total(self.denominator))


class Ratio(RelativeSize):
    """One loss over another. Each is a field, and a column of the same name."""

    def __init__(self, numerator: str, denominator: str) -> None:
        super().__init__(f"{numerator} / {denominator}", numerator, denominator, form=TIMES)


@dataclass(eq=False)
class Ranked(Reduction):
    rank: Literal["median", "least", "greatest"]
    column: str
    among: str | None = None

    def reduce(self, rows: Rows) -> float | None:
        ordered = rows.ordered(self.column, self.among)
        if not (size := len(ordered)):
            return None
        if self.rank == "median":
            return (ordered[(size - 1) // 2] + ordered[size // 2]) / 2
        return float(ordered[0 if self.rank == "least" else size - 1])


class Standing(Reduction):
    kind = "word"

    def __init__(self) -> None:
        about = "`inferential` from 100 contributing games, else `instrument-limited`"
        super().__init__(about, words=STANDINGS)

    def reduce(self, rows: Rows) -> str:
        return "inferential" if rows.games() >= INFERENTIAL_GAMES else "instrument-limited"


@dataclass(eq=False)
class Share(Field):
    """A field, over the same field without some options."""

    of: Field
    without: Mapping[str, Option]
    kind: ClassVar[Kind] = "rate"


class Attenuation(Share):
    """1 − a share, of a contrast."""

    kind = "number"


@dataclass(eq=False)
class Quotient(Field):
    """In a contrast, X's field over Y's."""

    of: Field
