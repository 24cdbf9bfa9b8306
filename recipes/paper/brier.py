"""Brier losses of the model and of the matched-uniform comparator, shared by three recipes."""

import numpy as np

from recipes.grammar.fields import INTERVAL, Field, Mean
from recipes.grammar.options import Options
from recipes.grammar.recipe import ELIGIBLE_READINGS
from recipes.grammar.rows import Rows
from recipes.grammar.selection import comparator_pieces, stated
from recipes.observed.corpus import Column, Corpus

# Shared by `r1` and `r2`, whose rows both come from `with_delta`.
ENDPOINT_FIELDS: dict[str, Field] = {
    "model": Mean("the model's mean loss", "model", "weight"),
    "uniform": Mean("the comparator's mean loss", "uniform", "weight"),
    "delta": Mean("model − uniform", "delta", "weight"),
    **INTERVAL,
}
ENDPOINT_READINGS = (*ELIGIBLE_READINGS, "comparator", "averaging", "clusters")


def candidate_events(corpus: Corpus, options: Options, decisions: Column) -> Rows:
    """One event for each candidate that the chosen decisions name."""
    chosen = corpus.for_candidates(decisions)
    decision = corpus.decision_of_candidate[chosen]
    square = corpus.candidates["square"][chosen]
    rows = Rows(
        len(corpus.names),
        {
            "game": corpus.game_of_decision[decision],
            "ply": corpus.decisions["ply"][decision],
            "opens_ply": np.diff(decision, prepend=-1) != 0,
            "square": square,
            "pieces": comparator_pieces(corpus, options)[decision],
            "p": stated(corpus, options)[0][chosen],
            "y": square == corpus.decisions["truth"][decision],
        },
    )
    return with_losses(rows)


def with_losses(events: Rows) -> Rows:
    p, y = events["p"], events["y"]
    return events.add(model=(p - y) ** 2, uniform=(1 / events["pieces"] - y) ** 2)


def with_delta(events: Rows, options: Options) -> Rows:
    """Each event's difference, and its weight: under `averaging=games` a game weighs 1 in all."""
    if options["averaging"] == "games":
        weight = 1 / events.per_game(None)[events["game"]]
    else:
        weight = np.ones(len(events), dtype="i1")
    return events.add(delta=events["model"] - events["uniform"], weight=weight)
