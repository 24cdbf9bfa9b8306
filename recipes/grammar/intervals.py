"""The fields of a difference's 95% interval."""

from recipes.grammar.fields import SIGNED, TIE, Difference, Field, Word
from recipes.grammar.options import Options
from recipes.grammar.rows import Rows
from recipes.grammar.words import LABELS, RULINGS
from recipes.intervals.bootstrap import Clusters


class FromInterval(Field):
    def __init__(self, of: Difference) -> None:
        self.of, self.rests_on_draws = of, True

    def from_bounds(self, lo: float, hi: float, options: Options) -> float | str:
        raise NotImplementedError


class Bound(FromInterval):
    form = SIGNED


class Lower(Bound):
    about = "the lower bound of `delta`'s 95% interval"

    def from_bounds(self, lo: float, hi: float, options: Options) -> float:
        return lo


class Upper(Bound):
    about = "its upper bound"

    def from_bounds(self, lo: float, hi: float, options: Options) -> float:
        return hi


class HalfWidth(FromInterval):
    about = "(hi − lo) / 2"

    def from_bounds(self, lo: float, hi: float, options: Options) -> float:
        return (hi - lo) / 2


class Decided(FromInterval, Word):
    """A word for the side of a line on which the interval lies."""

    def side(self, lo: float, hi: float, line: float) -> str:
        above, below, across = self.words
        if lo > line + TIE:
            return above
        return below if hi < line - TIE else across


class Label(Decided):
    about = "`replicates` if lo > 0, `contradicts` if hi < 0, else `unresolved`"
    words = LABELS

    def from_bounds(self, lo: float, hi: float, options: Options) -> str:
        return self.side(lo, hi, 0.0)


class Ruling(Decided):
    about = "`GO` if lo > margin, `NO-GO` if hi < margin, else `unresolved`"
    words = RULINGS

    def from_bounds(self, lo: float, hi: float, options: Options) -> str:
        return self.side(lo, hi, options["margin"])


def with_interval(delta: Difference) -> dict[str, Field]:
    bounds = {"lo": Lower(delta), "hi": Upper(delta), "half_width": HalfWidth(delta)}
    return {"delta": delta, **bounds, "label": Label(delta)}


def clusters_of(delta: Difference, rows: Rows, options: Options) -> Clusters:
    sums, counts = rows.per_game(delta.column, delta.weight), rows.per_game(None, delta.weight)
    drawn = (counts > 0) | (options.get("clusters") == "all")
    return Clusters(sums[drawn], counts[drawn])
