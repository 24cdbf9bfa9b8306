"""The ways in which rows reduce to a field. Each can say, for a spreadsheet, how it does so."""

from dataclasses import dataclass
from statistics import median
from typing import ClassVar, Literal

from recipes.grammar.rows import Rows

Value = int | float | str | None  # None is undefined
Kind = Literal["count", "number", "word"]

TIE = 1e-12  # In inequalities, labels and rulings, values this close are equal.
INFERENTIAL_GAMES = 100


def divide(numerator: float | None, denominator: float | None) -> float | None:
    return None if numerator is None or not denominator else numerator / denominator


@dataclass(frozen=True)
class Field:
    """With no `reduce` of its own, a field needs more than one set of rows: see `calculator`."""

    about: str
    kind: ClassVar[Kind] = "number"

    def reduce(self, rows: Rows) -> Value:
        raise NotImplementedError

    @property
    def formula(self) -> str:
        return self.about


def _where(among: str | None) -> str:
    return f" over the rows where {among} is 1" if among else ""


@dataclass(frozen=True)
class Count(Field):
    column: str | None = None
    kind: ClassVar[Kind] = "count"

    def reduce(self, rows: Rows) -> int:
        return round(rows.total(self.column))

    @property
    def formula(self) -> str:
        return f"the sum of {self.column}" if self.column else "the number of rows"


@dataclass(frozen=True)
class Games(Field):
    among: str | None = None
    kind: ClassVar[Kind] = "count"

    def reduce(self, rows: Rows) -> int:
        return rows.games(self.among)

    @property
    def formula(self) -> str:
        return f"the number of distinct games{_where(self.among)}"


@dataclass(frozen=True)
class Mean(Field):
    column: str
    weight: str | None = None

    def reduce(self, rows: Rows) -> float | None:
        return divide(rows.total(self.column, self.weight), rows.total(None, self.weight))

    @property
    def formula(self) -> str:
        return f"the mean of {self.column}" + (
            f", weighted by {self.weight}" if self.weight else ""
        )


@dataclass(frozen=True)
class Ratio(Field):
    """In size: the sign of the numerator is dropped."""

    numerator: str
    denominator: str

    def reduce(self, rows: Rows) -> float | None:
        return divide(abs(rows.total(self.numerator)), rows.total(self.denominator))

    @property
    def formula(self) -> str:
        return f"|the sum of {self.numerator}| over the sum of {self.denominator}"


@dataclass(frozen=True)
class Ranked(Field):
    rank: Literal["median", "least", "greatest"]
    column: str
    among: str | None = None

    def reduce(self, rows: Rows) -> float | None:
        values = rows.values(self.column, self.among).tolist()
        if not values:
            return None
        if self.rank == "median":
            return float(median(values))
        return float(min(values) if self.rank == "least" else max(values))

    @property
    def formula(self) -> str:
        return f"the {self.rank} of {self.column}{_where(self.among)}"


@dataclass(frozen=True)
class Word(Field):
    kind: ClassVar[Kind] = "word"


@dataclass(frozen=True)
class Tally(Field):
    """A count that comes from no rows."""

    kind: ClassVar[Kind] = "count"


@dataclass(frozen=True)
class Standing(Word):
    def reduce(self, rows: Rows) -> str:
        return "inferential" if rows.games() >= INFERENTIAL_GAMES else "instrument-limited"


STANDING = Standing("`inferential` from 100 contributing games, else `instrument-limited`")

INTERVAL: dict[str, Field] = {
    "lo": Field("the lower bound of `delta`'s 95% interval"),
    "hi": Field("its upper bound"),
    "half_width": Field("(hi − lo) / 2"),
    "label": Word("`replicates` if lo > 0, `contradicts` if hi < 0, else `unresolved`"),
}
INTERVAL_FIELDS = frozenset({*INTERVAL, "ruling"})

# Fields that only a contrast of `r1` or of `r2` has.
ENDPOINT_CONTRAST: dict[str, Field] = {
    "ratio": Field("X's delta over Y's"),
    "attenuation": Field("1 − the contrast's delta / the same without the two piece bounds"),
}


def classify(field: str, lo: float, hi: float, margin: float) -> str:
    """The `label` of an interval, or its `ruling` against a margin."""
    above, below, line = (
        ("replicates", "contradicts", 0.0) if field == "label" else ("GO", "NO-GO", margin)
    )
    if lo > line + TIE:
        return above
    return below if hi < line - TIE else "unresolved"
