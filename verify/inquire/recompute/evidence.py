"""From a quantity to the rows behind it, and to the games that weigh most."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from recipes.calculator import Calculator
from recipes.combination import combine, estimate, parts
from recipes.grammar.fields import Games, Mean, Reduction, Standing, Value
from recipes.grammar.recipe import ProcedureRecipe
from recipes.grammar.rows import Rows
from recipes.quantity import Quantity
from replay.board import SQUARE_NAMES
from verify.inquire.recompute.leaving_out import WholeRows

GameKey = tuple[str, str]  # condition and name


@dataclass
class Part:
    """The rows of one pool under one set of options."""

    quantity: Quantity
    rows: Rows
    games: list[GameKey]  # by the rows' `game`
    indexes: dict[tuple[str, int], int]  # the same, by condition and place in it

    @cached_property
    def whole(self) -> WholeRows:
        return WholeRows(self.rows)

    @property
    def headings(self) -> list[str]:
        return ["condition", "game", *(name for name in self.rows.columns if name != "game")]

    def records(self) -> Iterator[tuple[object, ...]]:
        """The rows as a reader wants them: games and squares by name, and truth as 1 or 0."""

        def values(name: str) -> list[object]:
            column = self.rows[name]
            if name == "square":
                return [SQUARE_NAMES[square] for square in column.tolist()]
            return list((column.astype(int) if column.dtype == bool else column).tolist())

        columns = map(values, self.headings[2:])
        for game, *row in zip(self.rows["game"].tolist(), *columns, strict=True):
            yield *self.games[game], *row

    def weightiest_ply(self, index: int) -> int | None:
        field, rows, own = self.quantity.declared, self.rows, self.whole.span(index)
        if "ply" not in rows.columns:
            return None
        sizes = np.abs(rows[field.column][own].astype(float)) if isinstance(field, Mean) else [0]
        return int(rows["ply"][own][np.argmax(sizes)])


class Influence(NamedTuple):
    game: str
    condition: str
    rows: int
    contribution: float | None  # the value, minus the value without this game
    without: float | None
    ply: int | None  # where its largest row lies


class Combination(NamedTuple):
    """An endpoint under one choice of the two open readings that can touch it."""

    of: str
    first_ply: str
    dead_squares: str
    delta: Value
    lo: Value
    hi: Value
    label: Value


def is_from_procedure(quantity: Quantity) -> bool:
    is_reduced = isinstance(quantity.declared, Reduction)
    return isinstance(quantity.recipe, ProcedureRecipe) and not is_reduced


def traced(quantity: Quantity) -> Quantity:
    """A bound or a word is traced through the number that it rests on."""
    if isinstance(quantity.declared, Standing):
        return quantity.find(Games) or quantity
    return estimate(quantity)


def parts_of(quantity: Quantity, calculator: Calculator) -> list[Part]:
    return [part_of(each, calculator) for each in parts(traced(quantity))]


def part_of(pool: Quantity, calculator: Calculator) -> Part:
    names = {name: calculator.conditions[name].corpus.names for name in pool.of.conditions}
    games = [(condition, game) for condition, own in names.items() for game in own]
    places = [(condition, i) for condition, own in names.items() for i in range(len(own))]
    return Part(pool, calculator.rows(pool), games, {place: i for i, place in enumerate(places)})


def trace(quantity: Quantity, calculator: Calculator) -> list[Influence]:
    """Each game that has a row, left out in turn. The most influential comes first."""
    quantity = traced(quantity)
    by_quantity = {part.quantity: part for part in parts_of(quantity, calculator)}
    value = cast(float | None, calculator.value(quantity))

    def without(place: tuple[str, int]) -> float | None:
        def reduce(wanted: Quantity) -> Value:
            part = by_quantity[wanted]
            index = part.indexes.get(place)
            if index is None:
                return calculator.value(wanted)
            return cast(Reduction, wanted.declared).reduce(part.whole.without(index))

        return cast(float | None, combine(quantity, reduce))

    found: dict[tuple[str, int], Influence] = {}
    for part in by_quantity.values():
        for place, index in part.indexes.items():
            rows = int(part.rows.per_game(None)[index])
            if rows and place not in found:
                rest = without(place)
                change = None if value is None or rest is None else value - rest
                condition, game = part.games[index]
                ply = part.weightiest_ply(index)
                found[place] = Influence(game, condition, rows, change, rest, ply)
    return sorted(found.values(), key=lambda each: -_size(each.contribution))


def _size(contribution: float | None) -> float:
    """A game without which there is no value at all weighs most."""
    return float("inf") if contribution is None else abs(contribution)
