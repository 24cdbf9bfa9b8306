"""The rows that a recipe selects. Values, intervals, traces and exports all come from these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import fsum

import numpy as np

from recipes.observed.corpus import Column, Columns, Corpus, join_columns


@dataclass
class Rows:
    """Columns of equal length, in log order. `game` indexes the games of the condition or pool."""

    game_count: int
    columns: Columns
    _sums: dict[tuple[str | None, str | None], tuple[Column, float]] = field(default_factory=dict)

    @classmethod
    def of_games(cls, corpus: Corpus, chosen: Column, **columns: Column) -> "Rows":
        every = {"game": np.arange(len(corpus.names)), **columns}
        return cls(len(corpus.names), {name: column[chosen] for name, column in every.items()})

    @classmethod
    def of_decisions(cls, corpus: Corpus, chosen: Column, **columns: Column) -> "Rows":
        every = {"game": corpus.game_of_decision, "ply": corpus.decisions["ply"], **columns}
        return cls(len(corpus.names), {name: column[chosen] for name, column in every.items()})

    @classmethod
    def pooled(cls, parts: Sequence["Rows"]) -> "Rows":
        shifted, games = [], 0
        for part in parts:
            shifted.append({**part.columns, "game": part.columns["game"] + games})
            games += part.game_count
        return cls(games, join_columns(shifted))

    def __getitem__(self, column: str) -> Column:
        return self.columns[column]

    def __len__(self) -> int:
        return len(self.columns["game"])

    def add(self, **columns: Column) -> "Rows":
        return Rows(self.game_count, self.columns | columns)

    def per_game(self, column: str | None, weight: str | None = None) -> Column:
        """Σ column × weight for each game. None stands for a column of ones."""
        return self._summed(column, weight)[0]

    def total(self, column: str | None, weight: str | None = None) -> float:
        return self._summed(column, weight)[1]

    def games(self, among: str | None = None) -> int:
        return int(np.count_nonzero(self.per_game(among)))

    def totals_by(self, group: str, column: str | None, size: int) -> Column:
        return np.bincount(self[group], None if column is None else self[column], minlength=size)

    def ordered(self, column: str, among: str | None = None) -> Sequence[float]:
        return sorted((self[column] if among is None else self[column][self[among]]).tolist())

    def _summed(self, column: str | None, weight: str | None) -> tuple[Column, float]:
        if (column, weight) not in self._sums:
            values = None if column is None else self[column]
            if weight is not None:
                values = self[weight] if values is None else values * self[weight]
            # bincount adds in row order and fsum is exact, so no platform gives other digits.
            per_game = np.bincount(self["game"], values, minlength=self.game_count)
            self._sums[column, weight] = per_game, fsum(per_game.tolist())
        return self._sums[column, weight]
