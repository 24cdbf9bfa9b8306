"""How many games, once dropped, change an endpoint's label.

Population: the n games that contribute to `endpoint`.

Formula: order them by their sums, to 9 decimals and with ties in log order. The largest come first
if the label is `replicates`, or `unresolved` with a delta below zero; else the smallest. If the
label changes without the first ⌊n/2⌋, halve the range from 0 to there until one number is left.

Paper: none; this is ours, not the paper's.

Left open: `drop` is an upper bound, for a smaller set may do it; undefined, it means only that this
order found none. The games are chosen for their results, so `new_label` is no test of anything.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from recipes.grammar.fields import (
    PERCENT,
    SIGNED,
    TIE,
    Field,
    Fraction,
    Games,
    ProcedureRecipe,
    Tally,
    Value,
    Word,
    clusters_of,
)
from recipes.grammar.options import LABELS, Options
from recipes.grammar.rows import Rows
from recipes.intervals import Bootstrap, Clusters
from recipes.paper.endpoint import DELTA, READINGS
from recipes.robustness.endpoints import OPTIONS, Estimate, estimates, select


class Drop(NamedTuple):
    """Games whose removal changes the label, and the estimate without them."""

    games: list[int]  # of the pool, in the order in which they go
    rest: Estimate


def search(rows: Rows, options: Options, bootstrap: Bootstrap) -> Drop | None:
    """Find games whose removal changes the label, or return None if this order finds none."""
    every = clusters_of(DELTA, rows, {"clusters": "all"})

    def without(games: list[int]) -> Estimate | None:
        kept = (every.counts > 0) | (options["clusters"] == "all")
        kept[games] = False
        return estimates([Clusters(every.sums[kept], every.counts[kept])], bootstrap)[0]

    own = without([])
    if own is None:
        return None
    largest_first = own.label == "replicates" or (own.label == "unresolved" and own.delta < -TIE)
    sums = [round(total, 9) for total in every.sums.tolist()]
    order = sorted(
        np.flatnonzero(every.counts).tolist(), key=sums.__getitem__, reverse=largest_first
    )

    @cache
    def change(k: int) -> Drop | None:
        rest = without(order[:k])
        return Drop(order[:k], rest) if rest and rest.label != own.label else None

    low, high = 0, len(order) // 2
    while change(high) and high - low > 1:
        middle = (low + high) // 2
        if change(middle):
            high = middle
        else:
            low = middle
    return change(high)


def procedure(rows: Callable[[], Rows], options: Options, bootstrap: Bootstrap) -> dict[str, Value]:
    """The fields that follow from the search."""
    events = rows()
    found = search(events, options, bootstrap)
    if found is None:
        return dict.fromkeys(("drop", "drop_rate", "new_delta", "new_label"))
    return {
        "drop": len(found.games),
        "drop_rate": len(found.games) / events.games(),
        "new_delta": found.rest.delta,
        "new_label": found.rest.label,
    }


RECIPE = ProcedureRecipe(
    name="fragility",
    doc=__doc__,
    is_from_paper=False,
    select=select,
    procedure=procedure,
    row="events",
    options=OPTIONS,
    readings=READINGS,
    is_related=False,
    takes_contrast=False,
    fields={
        "drop": Tally("games whose loss changes the label; fewer may do", rests_on_draws=True),
        "games": Games("games with an event"),
        "drop_rate": Fraction("drop / games", form=PERCENT, rests_on_draws=True),
        "new_delta": Field(
            "the delta without them", form=SIGNED, rests_on_draws=True, span=(-2, 2)
        ),
        "new_label": Word("the label without them", words=LABELS, rests_on_draws=True),
    },
)
