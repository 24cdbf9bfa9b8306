"""Which decisions count and what they state, under the scoring readings.

Each function gives a column with an entry for every decision of the corpus, or every candidate.
"""

import numpy as np

from recipes.grammar.options import Options
from recipes.grammar.rows import Rows
from recipes.observed.corpus import Column, Corpus
from recipes.observed.decisions import NO_CAPTURE
from recipes.observed.responses import NAMES_DEAD_SQUARE, NO_BELIEF, WELL_FORMED


def is_well_formed(corpus: Corpus, options: Options) -> Column:
    kind = corpus.decisions["belief"]
    allowed = options["dead_squares"] == "r1_only"
    well_formed: Column = (kind == WELL_FORMED) | ((kind == NAMES_DEAD_SQUARE) & allowed)
    return well_formed


def is_in_ply_band(corpus: Corpus, options: Options) -> Column:
    ply = corpus.decisions["ply"] - 1 + int(options["first_ply"])
    last = options.get("max_ply")
    inside: Column = ply >= options["min_ply"]
    return inside if last is None else inside & (ply <= last)


def is_in_bounds(corpus: Corpus, options: Options) -> Column:
    pieces = corpus.decisions["pieces"]
    in_stratum = (options["min_pieces"] <= pieces) & (pieces <= options["max_pieces"])
    if (truth := options.get("truth", "any")) != "any":
        in_stratum &= (corpus.decisions["truth"] == corpus.decisions["king"]) == (truth == "king")
    return _both(is_in_ply_band(corpus, options), in_stratum)


def is_eligible(corpus: Corpus, options: Options) -> Column:
    return _both(is_well_formed(corpus, options), is_in_bounds(corpus, options))


def is_in_r2(corpus: Corpus, options: Options) -> Column:
    partitions = corpus.decisions["states_other"] & (corpus.decisions["belief"] == WELL_FORMED)
    return _both(is_eligible(corpus, options), partitions)


def is_scored_capture(corpus: Corpus, options: Options) -> Column:
    captured, truth = corpus.decisions["captured"], corpus.decisions["truth"]
    wanted = captured == truth if options.get("target") == "regent" else captured != NO_CAPTURE
    return _both(is_eligible(corpus, options), wanted)


def is_state(corpus: Corpus, options: Options) -> Column:
    """A decision with a belief and at least one probe."""
    probed = (corpus.decisions["belief"] != NO_BELIEF) & (corpus.decisions["first_probe"] > 0)
    return _both(is_in_ply_band(corpus, options), probed)


def is_opportunity(corpus: Corpus, options: Options) -> Column:
    return corpus.decisions["any_chance" if options["en_passant"] == "capture" else "direct_chance"]


def is_converted(corpus: Corpus, options: Options) -> Column:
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
    """N as the comparator takes it."""
    pieces = corpus.decisions["pieces"]
    return pieces if options["comparator"] == "live" else np.full_like(pieces, 16)


def _both(first: Column, second: Column) -> Column:
    return first & second
