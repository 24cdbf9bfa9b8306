"""Rows without one game. Each view costs only that game's rows, so all games can take a turn."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from recipes.grammar.rows import Rows
from recipes.observed.corpus import Column


class WholeRows:
    """What all the views of some rows share."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self._starts = np.searchsorted(rows["game"], np.arange(rows.game_count + 1)).tolist()
        self.games, self.ranking = cache(rows.games), cache(self._ranking)
        self.totals_by = cache(rows.totals_by)

    def span(self, game: int) -> slice:
        return slice(self._starts[game], self._starts[game + 1])

    def without(self, game: int) -> Rows:
        return _RowsWithout(self, game)

    def _ranking(self, column: str, among: str | None) -> tuple[list[float], Column]:
        """The values in order, and each row's place among them: -1 if it has none."""
        values = self.rows[column]
        kept = np.arange(len(values)) if among is None else np.flatnonzero(self.rows[among])
        order = kept[np.argsort(values[kept], kind="stable")]
        places = np.full(len(values), -1)
        places[order] = np.arange(len(order))
        return values[order].tolist(), places


class _RowsWithout(Rows):
    """It has no columns, and answers only what a field may ask."""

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
    """A list without some of its places, which are given in order."""

    def __init__(self, values: list[float], skipped: list[int]) -> None:
        self._values, self._skipped = values, skipped

    def __len__(self) -> int:
        return len(self._values) - len(self._skipped)

    def __getitem__(self, index: Any) -> Any:
        for place in self._skipped:
            if place <= index:
                index += 1
        return self._values[index]
