"""The Brier loss of a tracker that sees only public play, minus that of a uniform guess.

Population: the captured-square events of `capture`.

Formula: the tracker is uniform over the pieces that may hold the crown. That is the king alone if
the opponent has completed fewer than 4 moves or has just castled; else every live piece but the
king, if that king is now attacked; else every live piece.

Paper: A.9 and §8.

Left open: this is a reconstruction from prose. The paper's tracker had a memory and this one has
none, so the ledger marks its scores `uncertain`.
"""

from recipes.grammar.fields import INTERVAL, Count, Games, Mean, Ratio
from recipes.grammar.options import ELIGIBILITY, TARGET, Options
from recipes.grammar.recipe import RowRecipe
from recipes.grammar.rows import Rows
from recipes.grammar.selection import is_scored_capture
from recipes.observed.corpus import Corpus


def select(corpus: Corpus, options: Options) -> Rows:
    decisions = corpus.decisions
    y = decisions["captured"] == decisions["truth"]
    tracker, uniform = (decisions["tracker"] - y) ** 2, (1 / decisions["pieces"] - y) ** 2
    return Rows.of_decisions(
        corpus,
        is_scored_capture(corpus, options),
        square=decisions["captured"],
        pieces=decisions["pieces"],
        p=decisions["tracker"],
        y=y,
        tracker=tracker,
        uniform=uniform,
        delta=tracker - uniform,
    )


RECIPE = RowRecipe(
    name="tracker",
    doc=__doc__,
    select=select,
    row="events",
    options={**ELIGIBILITY, **TARGET},
    readings=("first_ply", "dead_squares", "clusters"),
    fields={
        "tracker": Mean("the tracker's mean loss", "tracker"),
        "uniform": Mean("the comparator's mean loss", "uniform"),
        "delta": Mean("tracker − uniform", "delta"),
        **INTERVAL,
        "relative": Ratio("the size of delta, over uniform", "delta", "uniform"),
        "events": Count("captures"),
        "games": Games("games with an event"),
    },
)
