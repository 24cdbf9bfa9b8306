"""How a recipe is declared: the kinds of field, and the kinds of recipe.

A field's class says how its value is computed, how it is printed, and how it is cross-checked
against other fields. The validation of claims, `explain` and the manual all read these
declarations.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from inspect import cleandoc
from math import inf
from typing import ClassVar, Literal

from recipes.grammar.options import LABELS, RULINGS, SCORING_READINGS, STANDINGS, Option, Options
from recipes.grammar.rows import Rows
from recipes.intervals import Bootstrap, Clusters
from recipes.observed.corpus import Condition, Corpus
from replay.rules import Variant

Value = int | float | str | None  # None is undefined
Kind = Literal["count", "rate", "number", "word"]
Sum = tuple[str, Sequence[str]]  # the name of a total, and those of its parts

TIE = 1e-12  # In inequalities, labels and rulings, values this close are equal.
INFERENTIAL_GAMES = 100

Span = tuple[float, float]  # the least and the greatest value
ANY_NUMBER: Span = (-inf, inf)
NOT_NEGATIVE: Span = (0, inf)

SIGNED, PERCENT, TIMES = "{:+.4f}", "{:.1%}", "{:.2f}×"

# The readings that decide which beliefs are eligible, and what they state.
ELIGIBLE_READINGS = ("first_ply", "dead_squares", "probabilities")


def divide(numerator: float | None, denominator: float | None) -> float | None:
    """The quotient, or None if either number is undefined or the denominator is 0."""
    return None if numerator is None or not denominator else numerator / denominator


@dataclass(eq=False)
class Field:
    """One value that a recipe gives.

    The recipe computes a plain `Field` itself. Most subclasses say how theirs is computed.
    """

    about: str
    _: KW_ONLY
    form: str = "{:.4f}"  # how the paper prints it
    span: Span = ANY_NUMBER  # what it can be, where its class does not already say
    words: tuple[str, ...] = ()
    rests_on_draws: bool = False
    kind: ClassVar[Kind] = "number"


class Word(Field):
    """A word that the recipe computes itself, one of `words`."""

    kind = "word"


class Tally(Field):
    """A count that the recipe computes itself."""

    kind = "count"


class Fraction(Field):
    """A rate that the recipe computes itself."""

    kind = "rate"


class RulesTally(Tally):
    """A count that needs the conditions' rules documents."""


class Reduction(Field):
    """A field that is computed from the rows of one pool."""

    def reduce(self, rows: Rows) -> Value:
        """The field's value for these rows, or None if it is undefined."""
        raise NotImplementedError


@dataclass(eq=False)
class Count(Reduction):
    """The sum of a column of whole numbers, or the number of rows if no column is given."""

    column: str | None = None
    kind = "count"

    def reduce(self, rows: Rows) -> int:
        """Add up the column."""
        return round(rows.total(self.column))


@dataclass(eq=False)
class Total(Reduction):
    """The sum of a column whose values need not be whole."""

    column: str

    def reduce(self, rows: Rows) -> float:
        """Add up the column."""
        return rows.total(self.column)


@dataclass(eq=False)
class Games(Reduction):
    """The number of games with a row, or with a row at which the column `among` is true."""

    among: str | None = None
    kind = "count"

    def reduce(self, rows: Rows) -> int:
        """Count the games."""
        return rows.games(self.among)


@dataclass(eq=False)
class Mean(Reduction):
    """The mean of a column, weighted by the column `weight` if one is given."""

    column: str
    weight: str | None = None

    def reduce(self, rows: Rows) -> float | None:
        """The mean, or None if the rows weigh nothing."""
        return divide(rows.total(self.column, self.weight), rows.total(None, self.weight))


class Rate(Mean):
    """The count of `column` over the count of `weight`, or of the rows."""

    kind = "rate"


class MeanScore(Mean):
    """The mean of scores from 0 to 1. It is printed as a rate, but is no count over a base."""

    kind = "rate"


class Difference(Mean):
    """One field minus another, taken row by row in the column `delta`."""

    def __init__(self, first: str, second: str, weight: str | None = None) -> None:
        super().__init__(f"{first} − {second}", "delta", weight, form=SIGNED)
        self.terms = first, second


@dataclass(eq=False)
class RelativeSize(Reduction):
    """The size of one column's total, over another column's total."""

    numerator: str
    denominator: str

    def reduce(self, rows: Rows) -> float | None:
        """The quotient, or None if the second total is 0."""
        return divide(abs(rows.total(self.numerator)), rows.total(self.denominator))


class Ratio(RelativeSize):
    """One loss over another. Each is a field, and a column of the same name."""

    def __init__(self, numerator: str, denominator: str) -> None:
        super().__init__(f"{numerator} / {denominator}", numerator, denominator, form=TIMES)


@dataclass(eq=False)
class Ranked(Reduction):
    """The median, least or greatest of a column, over the rows at which `among` is true."""

    rank: Literal["median", "least", "greatest"]
    column: str
    among: str | None = None

    def reduce(self, rows: Rows) -> float | None:
        """The value of that rank, or None if there is no row."""
        ordered = rows.ordered(self.column, self.among)
        size = len(ordered)
        if not size:
            return None
        if self.rank == "median":
            return (ordered[(size - 1) // 2] + ordered[size // 2]) / 2
        return float(ordered[0 if self.rank == "least" else size - 1])


class Standing(Reduction):
    """Whether enough games contribute for the paper to draw an inference."""

    kind = "word"

    def __init__(self) -> None:
        about = "`inferential` from 100 contributing games, else `instrument-limited`"
        super().__init__(about, words=STANDINGS)

    def reduce(self, rows: Rows) -> str:
        """The word for the number of games that have a row."""
        return "inferential" if rows.games() >= INFERENTIAL_GAMES else "instrument-limited"


@dataclass(eq=False)
class Share(Field):
    """The field `of`, over the same field with the options `without` at their defaults."""

    of: Field
    without: Mapping[str, Option]
    kind: ClassVar[Kind] = "rate"


class Attenuation(Share):
    """One minus such a share. Only a contrast has it."""

    kind = "number"


@dataclass(eq=False)
class Quotient(Field):
    """In a contrast, X's field over Y's."""

    of: Field


class FromInterval(Field):
    """A field that is computed from the 95% interval of the difference `of`."""

    def __init__(self, of: Difference) -> None:
        self.of, self.rests_on_draws = of, True

    def from_bounds(self, lo: float, hi: float, options: Options) -> float | str:
        """The field's value for the interval from `lo` to `hi`."""
        raise NotImplementedError


class Bound(FromInterval):
    """One end of the interval."""

    form = SIGNED


class Lower(Bound):
    """The interval's lower bound."""

    about = "the lower bound of `delta`'s 95% interval"

    def from_bounds(self, lo: float, hi: float, options: Options) -> float:
        """Return `lo`."""
        return lo


class Upper(Bound):
    """The interval's upper bound."""

    about = "its upper bound"

    def from_bounds(self, lo: float, hi: float, options: Options) -> float:
        """Return `hi`."""
        return hi


class HalfWidth(FromInterval):
    """Half the width of the interval."""

    about = "(hi − lo) / 2"

    def from_bounds(self, lo: float, hi: float, options: Options) -> float:
        """Half the distance between the bounds."""
        return (hi - lo) / 2


class Decided(FromInterval, Word):
    """A word for the side of a line on which the interval lies."""

    def side(self, lo: float, hi: float, line: float) -> str:
        """The word for an interval that lies above `line`, below it or across it."""
        above, below, across = self.words
        if lo > line + TIE:
            return above
        return below if hi < line - TIE else across


class Label(Decided):
    """The paper's word for where the interval lies against zero."""

    about = "`replicates` if lo > 0, `contradicts` if hi < 0, else `unresolved`"
    words = LABELS

    def from_bounds(self, lo: float, hi: float, options: Options) -> str:
        """The word for this interval."""
        return self.side(lo, hi, 0.0)


class Ruling(Decided):
    """The paper's word for where the interval lies against the option `margin`."""

    about = "`GO` if lo > margin, `NO-GO` if hi < margin, else `unresolved`"
    words = RULINGS

    def from_bounds(self, lo: float, hi: float, options: Options) -> str:
        """The word for this interval and margin."""
        return self.side(lo, hi, options["margin"])


def with_interval(delta: Difference) -> dict[str, Field]:
    """A difference and the four fields of its interval, by their usual names."""
    bounds = {"lo": Lower(delta), "hi": Upper(delta), "half_width": HalfWidth(delta)}
    return {"delta": delta, **bounds, "label": Label(delta)}


def clusters_of(delta: Difference, rows: Rows, options: Options) -> Clusters:
    """What the bootstrap resamples for a difference: each game's sum and its count of events."""
    sums, counts = rows.per_game(delta.column, delta.weight), rows.per_game(None, delta.weight)
    drawn = (counts > 0) | (options.get("clusters") == "all")
    return Clusters(sums[drawn], counts[drawn])


@dataclass(frozen=True, eq=False, kw_only=True)
class Recipe:
    """What every recipe declares: its name, text, fields, options and cross-checks."""

    name: str
    doc: str | None  # its first paragraph is the recipe in a sentence
    fields: Mapping[str, Field]
    options: Mapping[str, Option] = field(default_factory=dict)
    readings: tuple[str, ...] = tuple(SCORING_READINGS)  # those that can change it
    contrast: Mapping[str, Field] = field(default_factory=dict)  # fields that only X vs Y has
    sums: Sequence[Sum] = ()
    chess_sums: Sequence[Sum] | None = None  # those under ordinary chess, if they differ
    chains: Sequence[Sequence[str]] = ()  # each field is at most every later one
    is_related: bool = True  # if not, a printed value is cross-checked only with its own repeats
    takes_contrast: bool = True
    is_from_paper: bool = True  # False for the kit's own measures of robustness

    def sums_under(self, variants: Collection[Variant]) -> Sequence[Sum]:
        """The sums that hold of a pool whose conditions have these variants."""
        if self.chess_sums is None or "chess" not in variants:
            return self.sums
        if "regent" not in variants:
            return self.chess_sums
        return [declared for declared in self.sums if declared in self.chess_sums]

    def name_of(self, wanted: Field) -> str:
        """The name under which the recipe declares this field."""
        return next(name for name, declared in self.fields.items() if declared is wanted)

    def span_of(self, declared: Field) -> Span:
        """The least and the greatest value that one of its fields can have for a pool."""
        if isinstance(declared, Bound):
            return self.span_of(declared.of)
        if isinstance(declared, Difference):
            first, second = (self.span_of(self.fields[name]) for name in declared.terms)
            return first[0] - second[1], first[1] - second[0]
        if declared.kind == "count" or isinstance(declared, RelativeSize):
            return NOT_NEGATIVE
        return (0, 1) if declared.kind == "rate" else declared.span

    def count_of(self, column: str | None) -> str | None:
        """The name of the field that counts a column. With None, the one that counts the rows."""
        for name, declared in self.fields.items():
            if isinstance(declared, Count) and declared.column == column:
                return name
        return None

    @property
    def is_endpoint(self) -> bool:
        """Whether this is an endpoint, such as R1. Only an endpoint's contrast has an interval."""
        return bool(self.contrast)

    @property
    def text(self) -> str:
        """The recipe's whole description, as `explain` prints it."""
        return cleandoc(self.doc or "")

    @property
    def sentence(self) -> str:
        """The first paragraph of the description, on one line."""
        return " ".join(self.text.split("\n\n")[0].split())


@dataclass(frozen=True, eq=False, kw_only=True)
class RowRecipe(Recipe):
    """A recipe that selects rows from a condition's games. Each field reduces those rows."""

    select: Callable[[Corpus, Options], Rows]
    row: str  # what the rows are, in the plural


@dataclass(frozen=True, eq=False, kw_only=True)
class ProcedureRecipe(RowRecipe):
    """A recipe that scores a pool several times over.

    Its `procedure` is given a function that returns the pool's rows under changed options.
    """

    procedure: Callable[[Callable[..., Rows], Options, Bootstrap], Mapping[str, Value]]


@dataclass(frozen=True, eq=False, kw_only=True)
class PairRecipe(Recipe):
    """A recipe that compares what two conditions declare."""

    compare: Callable[[Condition, Condition], Mapping[str, Value]]
