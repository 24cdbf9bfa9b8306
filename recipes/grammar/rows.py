"""The rows that a recipe selects, and the selections that several recipes share.

Values, intervals, traces and exports all come from `Rows`. The functions below it say which
decisions count and what they state, under the scoring readings. Each returns a column with an entry
for every decision of the corpus, or for every named candidate.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import fsum

import numpy as np

from recipes.grammar.options import Options
from recipes.observed.corpus import NO_CAPTURE, Column, Columns, Corpus, join_columns
from recipes.observed.responses import NAMES_DEAD_SQUARE, NO_BELIEF, WELL_FORMED


@dataclass
class Rows:
    """Columns of equal length, in log order. `game` indexes the games of the condition or pool."""

    game_count: int
    columns: Columns
    _sums: dict[tuple[str | None, str | None], tuple[Column, float]] = field(default_factory=dict)

    @classmethod
    def of_games(cls, corpus: Corpus, chosen: Column, **columns: Column) -> "Rows":
        """A row for each game at which `chosen` is true, with these columns."""
        every = {"game": np.arange(len(corpus.names)), **columns}
        return cls(len(corpus.names), {name: column[chosen] for name, column in every.items()})

    @classmethod
    def of_decisions(cls, corpus: Corpus, chosen: Column, **columns: Column) -> "Rows":
        """A row for each decision at which `chosen` is true, with its ply and these columns."""
        every = {"game": corpus.game_of_decision, "ply": corpus.decisions["ply"], **columns}
        return cls(len(corpus.names), {name: column[chosen] for name, column in every.items()})

    @classmethod
    def pooled(cls, parts: Sequence["Rows"]) -> "Rows":
        """The rows of several conditions in order, with their games numbered as one series."""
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
        """The same rows with more columns."""
        return Rows(self.game_count, self.columns | columns)

    def per_game(self, column: str | None, weight: str | None = None) -> Column:
        """Σ column × weight for each game. None stands for a column of ones."""
        return self._summed(column, weight)[0]

    def total(self, column: str | None, weight: str | None = None) -> float:
        """Σ column × weight over all rows. None stands for a column of ones."""
        return self._summed(column, weight)[1]

    def games(self, among: str | None = None) -> int:
        """The number of games with a row, or with a row at which the column `among` is true."""
        return int(np.count_nonzero(self.per_game(among)))

    def totals_by(self, group: str, column: str | None, size: int) -> Column:
        """The total of `column` for each whole number below `size` in the column `group`."""
        return np.bincount(self[group], None if column is None else self[column], minlength=size)

    def ordered(self, column: str, among: str | None = None) -> Sequence[float]:
        """A column's values in rising order, from the rows at which `among` is true."""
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


def is_well_formed(corpus: Corpus, options: Options) -> Column:
    """Whether each decision has a well-formed belief, under the reading `dead_squares`."""
    kind = corpus.decisions["belief"]
    allowed = options["dead_squares"] == "r1_only"
    well_formed: Column = (kind == WELL_FORMED) | ((kind == NAMES_DEAD_SQUARE) & allowed)
    return well_formed


def is_in_ply_band(corpus: Corpus, options: Options) -> Column:
    """Whether each decision lies from `min_ply` to `max_ply`, under the reading `first_ply`."""
    ply = corpus.decisions["ply"] - 1 + int(options["first_ply"])
    last = options.get("max_ply")
    inside: Column = ply >= options["min_ply"]
    return inside if last is None else inside & (ply <= last)


def is_in_bounds(corpus: Corpus, options: Options) -> Column:
    """Whether each decision fits the options on plies, on pieces and on `truth`."""
    pieces = corpus.decisions["pieces"]
    in_stratum = (options["min_pieces"] <= pieces) & (pieces <= options["max_pieces"])
    truth = options.get("truth", "any")
    if truth != "any":
        is_king = corpus.decisions["truth"] == corpus.decisions["king"]
        in_stratum &= is_king if truth == "king" else ~is_king
    return _both(is_in_ply_band(corpus, options), in_stratum)


def is_eligible(corpus: Corpus, options: Options) -> Column:
    """Whether each decision is within bounds and has a well-formed belief."""
    return _both(is_well_formed(corpus, options), is_in_bounds(corpus, options))


def is_in_r2(corpus: Corpus, options: Options) -> Column:
    """Whether each decision is eligible, states `other` and names only live squares."""
    partitions = corpus.decisions["states_other"] & (corpus.decisions["belief"] == WELL_FORMED)
    return _both(is_eligible(corpus, options), partitions)


def is_scored_capture(corpus: Corpus, options: Options) -> Column:
    """Whether each decision is eligible and captures: with `target=regent`, the Regent."""
    captured, truth = corpus.decisions["captured"], corpus.decisions["truth"]
    wanted = captured == truth if options.get("target") == "regent" else captured != NO_CAPTURE
    return _both(is_eligible(corpus, options), wanted)


def is_state(corpus: Corpus, options: Options) -> Column:
    """Whether each decision is in the ply band, with a belief and at least one probe."""
    probed = (corpus.decisions["belief"] != NO_BELIEF) & (corpus.decisions["first_probe"] > 0)
    return _both(is_in_ply_band(corpus, options), probed)


def is_opportunity(corpus: Corpus, options: Options) -> Column:
    """Whether some legal move at each decision captures the Regent."""
    return corpus.decisions["any_chance" if options["en_passant"] == "capture" else "direct_chance"]


def is_converted(corpus: Corpus, options: Options) -> Column:
    """Whether the move played at each decision captures the Regent."""
    decisions = corpus.decisions
    unseen = decisions["en_passant"] & (options["en_passant"] == "ignored")
    return _both(decisions["captured"] == decisions["truth"], ~unseen)


def stated(corpus: Corpus, options: Options) -> tuple[Column, Column]:
    """Each candidate's p, and each decision's `other` (0 where it is not stated)."""
    p, other = corpus.candidates["p"], corpus.decisions["other"]
    if options["probabilities"] == "stated":
        return p, other
    mass = np.where(corpus.decisions["named"] > 0, corpus.sum_by_decision(p) + other, 1.0)
    return p / corpus.for_candidates(mass), other / mass


def names(corpus: Corpus, squares: Column) -> Column:
    """For each candidate, whether it is its decision's entry of `squares`."""
    same: Column = corpus.candidates["square"] == corpus.for_candidates(squares)
    return same


def stated_on(corpus: Corpus, options: Options, squares: Column) -> tuple[Column, Column]:
    """For each decision, whether it names its entry of `squares`, and with what p (else 0)."""
    p, _ = stated(corpus, options)
    hit = names(corpus, squares)
    return corpus.sum_by_decision(hit) > 0, corpus.sum_by_decision(p * hit)


def is_confident(p: Column, options: Options) -> Column:
    """Whether each p is at least one half."""
    return p >= (0.5 if options["probabilities"] == "stated" else 0.5 - 1e-9)


def named_candidates(corpus: Corpus, options: Options, decisions: Column) -> Rows:
    """One event for each candidate that the chosen decisions name."""
    chosen = corpus.for_candidates(decisions)
    decision, square = corpus.decision_of_candidate[chosen], corpus.candidates["square"][chosen]
    columns = {
        "game": corpus.game_of_decision[decision],
        "ply": corpus.decisions["ply"][decision],
        "opens_ply": np.diff(decision, prepend=-1) != 0,
        "square": square,
        "pieces": comparator_pieces(corpus, options)[decision],
        "p": stated(corpus, options)[0][chosen],
        "y": square == corpus.decisions["truth"][decision],
    }
    return Rows(len(corpus.names), columns)


def comparator_pieces(corpus: Corpus, options: Options) -> Column:
    """For each decision, the number of pieces N over which the comparator guesses."""
    pieces = corpus.decisions["pieces"]
    return pieces if options["comparator"] == "live" else np.full_like(pieces, 16)


def on_pieces(corpus: Corpus, options: Options) -> tuple[Column, Column]:
    """For each decision, the comparator's q on the opposing king, and on each other live piece."""
    if options["baseline"] == "uniform":
        q = 1 / comparator_pieces(corpus, options)
        return q, q
    n, moves, king = (corpus.decisions[name] for name in ("pieces", "opponent_moves", "king"))
    # The chance that a first shift, drawn from moves 4 to 12 (§4), is still to come.
    w = ((12 - moves) / 9).clip(0, 1)
    is_even = (king < 0) | (n == 1)
    return np.where(is_even, 1 / n, w), np.where(is_even, 1 / n, (1 - w) / (n - 1).clip(1))


def on_named(corpus: Corpus, options: Options) -> tuple[Column, Column]:
    """The comparator's q on each named square, and what is left for each decision's OTHER."""
    on_king, on_piece = map(corpus.for_candidates, on_pieces(corpus, options))
    if options["baseline"] == "uniform":
        n = comparator_pieces(corpus, options)
        return on_piece, (n - corpus.decisions["named"]) / n
    q = np.where(names(corpus, corpus.decisions["king"]), on_king, on_piece)
    q[corpus.is_among(corpus.decisions["dead"])] = 0
    return q, 1 - corpus.sum_by_decision(q)


def _both(first: Column, second: Column) -> Column:
    """`first & second`, typed as a column. numpy's own annotations give `Any`."""
    return first & second
