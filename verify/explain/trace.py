"""Follows a number back to its games, for `recompute --trace`, `--events` and `--sensitivity`.

A game's contribution to a number is the number minus its value without that game, and a ply's is
found in the same way. Leaving one out costs only its own rows, so all can be left out in turn.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from recipes.calculator import Calculator, combine, estimate, parts
from recipes.grammar.fields import (
    Count,
    Difference,
    Field,
    Games,
    Label,
    Lower,
    Mean,
    ProcedureRecipe,
    Ranked,
    Reduction,
    RelativeSize,
    Ruling,
    Standing,
    Upper,
    Value,
)
from recipes.grammar.options import ELIGIBILITY, SCORING_READINGS
from recipes.grammar.rows import Rows
from recipes.observed.corpus import Column
from recipes.quantity import Quantity
from recipes.robustness import all_readings, fragility
from replay.board import SQUARE_NAMES
from verify.explain.robustness import ask
from verify.verdict.readings import other_readings

CUTOFFS = (8, 10, 14)  # The first plies from which the paper scores beliefs (§8 and A.2).

GameKey = tuple[str, str]  # a condition, and the name of a game in it
GameIndex = tuple[str, int]  # a condition, and the place of a game in it


class WholeRows:
    """Some rows, with the totals and rankings that every view without one game shares."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self._starts = np.searchsorted(rows["game"], np.arange(rows.game_count + 1)).tolist()
        self.games = cache(rows.games)
        self.ranking = cache(self._ranking)
        self.totals_by = cache(rows.totals_by)

    def span(self, game: int) -> slice:
        """Return where a game's rows lie."""
        return slice(self._starts[game], self._starts[game + 1])

    def without(self, game: int) -> Rows:
        """Return a view of the rows that leaves one game out."""
        return _RowsWithout(self, game)

    def _ranking(self, column: str, among: str | None) -> tuple[list[float], Column]:
        """Return a column's values in order, and each row's place among them, or -1 for none."""
        values = self.rows[column]
        kept = np.arange(len(values)) if among is None else np.flatnonzero(self.rows[among])
        order = kept[np.argsort(values[kept], kind="stable")]
        places = np.full(len(values), -1)
        places[order] = np.arange(len(order))
        return values[order].tolist(), places


@dataclass
class Part:
    """The rows of one pool under one set of options."""

    quantity: Quantity
    rows: Rows
    games: list[GameKey]  # by the rows' `game`
    indexes: dict[GameIndex, int]  # the rows' `game` of each
    hidden: frozenset[str] = frozenset()  # columns that `records` leaves out

    @cached_property
    def whole(self) -> WholeRows:
        """The rows, ready to have a game left out."""
        return WholeRows(self.rows)

    @property
    def headings(self) -> list[str]:
        """The names of the values in each of `records`."""
        shown = [name for name in self.rows.columns if name != "game" and name not in self.hidden]
        return ["condition", "game", *shown]

    def records(self) -> Iterator[tuple[object, ...]]:
        """Yield the rows for a reader: games and squares by name, and true and false as 1 and 0."""
        columns = [self._readable(name) for name in self.headings[2:]]
        for game, *row in zip(self.rows["game"].tolist(), *columns, strict=True):
            yield *self.games[game], *row

    def without_game(self, place: GameIndex) -> Rows | None:
        """Return the rows without a game, or None if it is not in this pool."""
        index = self.indexes.get(place)
        return None if index is None else self.whole.without(index)

    def without_each_ply(self, place: GameIndex) -> dict[int, Rows]:
        """Return, for each ply of a game that has a row, the rows without that ply."""
        index = self.indexes.get(place)
        if index is None or "ply" not in self.rows.columns:
            return {}
        own = self.whole.span(index)
        plies, units = self.rows["ply"][own].tolist(), self._by_ply.rows["game"][own].tolist()
        unit_of = dict(zip(plies, units, strict=True))
        return {ply: self._by_ply.without(unit) for ply, unit in unit_of.items()}

    @cached_property
    def _by_ply(self) -> WholeRows:
        """The same rows with each ply numbered as a game of its own, so that it can be left out."""
        opens_game = np.diff(self.rows["game"], prepend=-1) != 0
        opens_ply = opens_game | (np.diff(self.rows["ply"], prepend=-1) != 0)
        columns = self.rows.columns | {"game": np.cumsum(opens_ply) - 1}
        return WholeRows(Rows(int(opens_ply.sum()), columns))

    def _readable(self, name: str) -> list[object]:
        column = self.rows[name]
        if name == "square":
            return [SQUARE_NAMES[square] for square in column.tolist()]
        if column.dtype == bool:
            column = column.astype(int)
        return list(column.tolist())


class Influence(NamedTuple):
    """What one game does to a number."""

    game: str
    condition: str
    rows: int
    contribution: float | None  # the value, minus the value without this game
    without: float | None
    ply: int | None  # the one that pulls hardest in the direction of the contribution


class Combination(NamedTuple):
    """An endpoint under one choice of the two open readings that can touch it."""

    of: str
    first_ply: str
    dead_squares: str
    delta: Value
    lo: Value
    hi: Value
    label: Value


class OtherReading(NamedTuple):
    """A number, with its interval and label, under one other cutoff or reading."""

    change: str | None  # key=value; None for the quantity as it stands
    ruled_out: bool
    value: Value
    lo: Value = None
    hi: Value = None
    label: Value = None


def is_from_procedure(quantity: Quantity) -> bool:
    """Tell whether a number comes from scoring a pool again and again, not from its rows."""
    is_reduced = isinstance(quantity.declared, Reduction)
    return isinstance(quantity.recipe, ProcedureRecipe) and not is_reduced


def traced(quantity: Quantity) -> Quantity:
    """Return the number to trace. For a bound or a word, that is the number it is based on."""
    if isinstance(quantity.declared, Standing):
        return quantity.find(Games) or quantity
    return estimate(quantity)


def parts_of(quantity: Quantity, calculator: Calculator) -> list[Part]:
    """Return the rows behind a number: one part for a pool, and more for a contrast."""
    return [part_of(pool, calculator) for pool in parts(traced(quantity))]


def part_of(pool: Quantity, calculator: Calculator) -> Part:
    """Return the rows of one pool, with their games' names."""
    games: list[GameKey] = []
    indexes = {}
    for condition in pool.of.conditions:
        for place, game in enumerate(calculator.conditions[condition].corpus.names):
            indexes[condition, place] = len(games)
            games.append((condition, game))
    return Part(pool, calculator.rows(pool), games, indexes)


def trace(quantity: Quantity, calculator: Calculator, most: int | None = None) -> list[Influence]:
    """Leave out each game that has a row, in turn. Return the `most` that matter most, in order."""
    tracer = _Tracer(traced(quantity), calculator)
    influences: dict[GameIndex, Influence] = {}
    for part in tracer.parts.values():
        for place, index in part.indexes.items():
            rows = int(part.rows.per_game(None)[index])
            if rows and place not in influences:
                condition, game = part.games[index]
                rest = tracer.without_game(place)
                influences[place] = Influence(game, condition, rows, tracer.pull(rest), rest, None)
    ranked = sorted(influences.items(), key=lambda item: -_size(item[1].contribution))
    return [
        influence._replace(ply=tracer.strongest_ply(place, influence.contribution))
        for place, influence in ranked[:most]
    ]


def formula_of(field: Field) -> str:
    """Say how a spreadsheet would get a field from its exported rows."""
    match field:
        case Count(column=column):
            return f"the sum of {column}" if column else "the number of rows"
        case Games(among=among):
            return f"the number of distinct games{_where(among)}"
        case Mean(column=column, weight=weight):
            return f"the mean of {column}" + (f", weighted by {weight}" if weight else "")
        case RelativeSize(numerator=numerator, denominator=denominator):
            return f"|the sum of {numerator}| over the sum of {denominator}"
        case Ranked(rank=rank, column=column, among=among):
            return f"the {rank} of {column}{_where(among)}"
    return field.about


def trace_procedure(
    quantity: Quantity, calculator: Calculator
) -> list[Influence] | list[Combination]:
    """Return the steps of `fragility` (the games it drops) or `all_readings` (its readings)."""
    pools = [quantity.of_pool(pool) for pool in quantity.of.pools]
    if quantity.recipe is fragility.RECIPE:
        return [game for pool in pools for game in _dropped(pool, calculator)]
    return [scored for pool in pools for scored in _four_readings(pool, calculator)]


def sensitivity(quantity: Quantity, calculator: Calculator) -> list[OtherReading]:
    """Compute a number as it stands, at the paper's other cutoffs, and under other readings."""
    changed: dict[str | None, Quantity] = {None: quantity}
    if quantity.recipe.options.get("min_ply") == ELIGIBILITY["min_ply"]:
        for cutoff in CUTOFFS:
            if cutoff != quantity.options["min_ply"]:
                changed[f"min_ply={cutoff}"] = quantity.with_options(min_ply=cutoff)
    changed.update(other_readings(quantity).items())
    interval = _interval_fields(quantity)
    calculator.resample(other.with_field(field) for other in changed.values() for field in interval)
    ruled_out = {
        f"{key}={reading.other}" for key, reading in SCORING_READINGS.items() if reading.ruled_out
    }
    variants = []
    for change, other in changed.items():
        values = [calculator.value(other.with_field(name)) for name in (quantity.field, *interval)]
        variants.append(OtherReading(change, change in ruled_out, *values))
    return variants


class _Tracer:
    """Computes one number again, with a game or a ply left out of all its parts."""

    def __init__(self, quantity: Quantity, calculator: Calculator) -> None:
        self.parts = {part.quantity: part for part in parts_of(quantity, calculator)}
        self._quantity, self._calculator = quantity, calculator
        self._value = cast(float | None, calculator.value(quantity))

    def without_game(self, place: GameIndex) -> float | None:
        """Return the number without one game."""
        return self._from({key: part.without_game(place) for key, part in self.parts.items()})

    def pull(self, rest: float | None) -> float | None:
        """Return the contribution of something, given the number without it."""
        return None if self._value is None or rest is None else self._value - rest

    def strongest_ply(self, place: GameIndex, contribution: float | None) -> int | None:
        """Return the ply of a game that pulls hardest in the direction of its contribution.

        If the contribution has no direction, it is the ply that pulls hardest either way.
        """
        rows_without: dict[int, dict[Quantity, Rows | None]] = {}
        for key, part in self.parts.items():
            for ply, rows in part.without_each_ply(place).items():
                rows_without.setdefault(ply, {})[key] = rows

        def strength(ply: int) -> float:
            pull = self.pull(self._from(rows_without[ply]))
            return pull * contribution if pull is not None and contribution else _size(pull)

        return max(rows_without, key=strength, default=None)

    def _from(self, changed: Mapping[Quantity, Rows | None]) -> float | None:
        """Compute the number with other rows for some of its parts."""

        def reduce(part: Quantity) -> Value:
            rows = changed.get(part)
            if rows is None:
                return self._calculator.value(part)
            return cast(Reduction, part.declared).reduce(rows)

        return cast(float | None, combine(self._quantity, reduce))


def _size(contribution: float | None) -> float:
    """Return the size of a contribution. A game without which there is no value weighs most."""
    return float("inf") if contribution is None else abs(contribution)


def _where(among: str | None) -> str:
    return f" over the rows where {among} is 1" if among else ""


def _dropped(pool: Quantity, calculator: Calculator) -> list[Influence]:
    """Return the games in the order they are dropped, each with its contribution to `delta`."""
    delta = ask(pool, pool.options["endpoint"], "delta")
    part = part_of(delta, calculator)
    found = fragility.search(part.rows, pool.options, calculator.bootstrap)
    influences = {(own.condition, own.game): own for own in trace(delta, calculator)}
    return [influences[part.games[index]] for index in found.games] if found else []


def _four_readings(pool: Quantity, calculator: Calculator) -> list[Combination]:
    """Score a pool's endpoint under each combination of the two readings, its own first."""
    scored = []
    for readings in all_readings.combinations(pool.options):
        delta = ask(pool, pool.options["endpoint"], "delta", **readings)
        values = map(calculator.value, map(delta.with_field, ("delta", "lo", "hi", "label")))
        scored.append(
            Combination(str(pool.of), readings["first_ply"], readings["dead_squares"], *values)
        )
    return scored


def _interval_fields(quantity: Quantity) -> list[str]:
    """Name the bounds and the word to show beside a difference, or a field of its interval."""
    if not (isinstance(quantity.declared, Difference) or quantity.is_resampled):
        return []
    ruling = None if isinstance(quantity.declared, Label) else quantity.find(Ruling)
    found = quantity.find(Lower), quantity.find(Upper), ruling or quantity.find(Label)
    return [related.field for related in found if related]


class _RowsWithout(Rows):
    """A view of all games' rows but one's. It has no columns, and answers only what fields ask."""

    def __init__(self, whole: WholeRows, game: int) -> None:
        self._whole, self._game = whole, game

    def total(self, column: str | None, weight: str | None = None) -> float:
        rows = self._whole.rows
        return rows.total(column, weight) - float(rows.per_game(column, weight)[self._game])

    def games(self, among: str | None = None) -> int:
        return self._whole.games(among) - bool(self._whole.rows.per_game(among)[self._game])

    def totals_by(self, group: str, column: str | None, size: int) -> Column:
        rows, span = self._whole.rows, self._whole.span(self._game)
        own = Rows(rows.game_count, {name: values[span] for name, values in rows.columns.items()})
        totals: Column = self._whole.totals_by(group, column, size)
        return np.subtract(totals, own.totals_by(group, column, size))

    def ordered(self, column: str, among: str | None = None) -> Sequence[float]:
        values, places = self._whole.ranking(column, among)
        own = places[self._whole.span(self._game)]
        return _Skipping(values, sorted(own[own >= 0].tolist()))


class _Skipping(Sequence[float]):
    """A view of a list that skips some places. The places are given in ascending order."""

    def __init__(self, values: list[float], skipped: list[int]) -> None:
        self._values, self._skipped = values, skipped

    def __len__(self) -> int:
        return len(self._values) - len(self._skipped)

    def __getitem__(self, index: Any) -> Any:
        for place in self._skipped:
            if place <= index:
                index += 1
        return self._values[index]
