"""Replayed games in columns: a row a game, a row a decision and a row a named candidate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recipes.observed.decisions import Decision, Outcome, ReplayedGame, Scene
from replay.moves import Mode
from replay.position import Position

Column = NDArray[Any]
Columns = dict[str, Column]

_WIDE = {"ply": "i4", "plies": "i4", "decisions": "i4", "opponent_moves": "i4", "dead": "u8"}
_BY_TYPE = {bool: "?", int: "i1", float: "f8", str: "O"}


def _columns(rows: Sequence[tuple[Any, ...]], types: Mapping[str, Any]) -> Columns:
    record = [(name, _WIDE.get(name, _BY_TYPE[kind])) for name, kind in types.items()]
    table = np.array(rows, dtype=record)
    return {name: table[name].copy() for name in types}


def join_columns(parts: Sequence[Columns]) -> Columns:
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@dataclass
class Corpus:
    names: list[str]
    games: Columns  # the fields of `Outcome`
    decisions: Columns  # the fields of `Decision`
    candidates: Columns  # square, p

    @classmethod
    def from_games(cls, games: Sequence[ReplayedGame]) -> "Corpus":
        return cls(
            [game.name for game in games],
            _columns([game.outcome for game in games], Outcome.__annotations__),
            _columns([row for game in games for row in game.decisions], Decision.__annotations__),
            {
                "square": np.array([s for game in games for s in game.squares], dtype="i1"),
                "p": np.array([p for game in games for p in game.probabilities], dtype="f8"),
            },
        )

    @classmethod
    def joined(cls, parts: Sequence["Corpus"]) -> "Corpus":
        if not parts:
            return cls.from_games([])
        return cls(
            [name for part in parts for name in part.names],
            join_columns([part.games for part in parts]),
            join_columns([part.decisions for part in parts]),
            join_columns([part.candidates for part in parts]),
        )

    @cached_property
    def game_of_decision(self) -> Column:
        return np.repeat(np.arange(len(self.names), dtype="i4"), self.games["decisions"])

    @cached_property
    def decision_of_candidate(self) -> Column:
        named = self.decisions["named"]
        return np.repeat(np.arange(len(named), dtype="i4"), named)

    def sum_by_decision(self, candidate_values: Column) -> Column:
        count = len(self.decisions["ply"])
        return np.bincount(self.decision_of_candidate, candidate_values, minlength=count)

    def sum_by_game(self, decision_values: Column) -> Column:
        return np.bincount(self.game_of_decision, decision_values, minlength=len(self.names))

    def for_candidates(self, decision_values: Column) -> Column:
        """Each decision's value, repeated for each candidate that it names."""
        return decision_values.repeat(self.decisions["named"])

    def is_among(self, squares: Column) -> Column:
        """For each candidate, whether its decision's set of squares has the bit of its square."""
        bits: Column = self.for_candidates(squares) >> self.candidates["square"].astype("u8")
        return (bits & 1).astype(bool)

    def scenes(self, captures: Column) -> Iterator[Scene]:
        """No castling captures, so the rights to it are not kept."""
        columns = (column[captures].tolist() for column in self.decisions.values())
        for each in map(Decision, *columns):
            skipped = each.skipped if each.skipped >= 0 else None
            position = Position(each.board, "white" if each.ply % 2 else "black", "", skipped)
            mode: Mode = "regent" if each.regent_mode else "king"
            yield Scene(position, mode, each.captured, each.opponent_moves, each.opponent_castled)


@dataclass
class Condition:
    """All that a recipe may know of a condition."""

    corpus: Corpus
    config: Mapping[str, Any] = field(default_factory=dict)
    seeds: frozenset[int] = frozenset()
    rules_lines: list[bytes] | None = None
