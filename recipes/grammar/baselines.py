"""What an endpoint measures the model against. The paper has only the uniform guess."""

import numpy as np

from recipes.grammar.options import Options
from recipes.grammar.selection import comparator_pieces, names
from recipes.observed.corpus import Column, Corpus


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
