"""How much more a full-support answer moves when the roster is reordered than when asked again.

Population: states, as in `feasibility`. One is scoreable when all its probes are well-formed, with
at least one pair of equal `order` and one of unequal.

Formula: with TV = ½ Σ|p − q|, *cross* is a state's mean TV over pairs of unequal order and *same*
over pairs of equal order. `delta` is the mean of cross − same.

Paper: §3 and A.7 (Protocol C, and D-F2).

Left open: the paper calls 0.1809 a mean distance, yet counts five negative states, which a distance
cannot have. It is read as `delta`. The paper does not define an informative state.
"""

import numpy as np

from recipes.grammar.fields import (
    NOT_NEGATIVE,
    TIMES,
    Count,
    Difference,
    Games,
    Mean,
    Ranked,
    Rate,
    RowRecipe,
    with_interval,
)
from recipes.grammar.options import PLY_BAND, Options
from recipes.grammar.rows import Rows, is_state
from recipes.observed.corpus import Corpus

ZERO = 1e-9  # Distances this close are equal.


def select(corpus: Corpus, options: Options) -> Rows:
    """A row for each state, with the distances between its probes."""
    scoreable, cross, same = (corpus.decisions[name] for name in ("scoreable", "cross", "same"))
    delta = cross - same
    informative = scoreable & (same > ZERO)
    return Rows.of_decisions(
        corpus,
        is_state(corpus, options),
        scoreable=scoreable,
        unscoreable=~scoreable,
        cross=cross,
        same=same,
        delta=delta,
        positive=scoreable & (delta > ZERO),
        zero=scoreable & (abs(delta) <= ZERO),
        negative=scoreable & (delta < -ZERO),
        informative=informative,
        ratio=np.divide(cross, same, out=np.zeros_like(same), where=informative),
    )


RECIPE = RowRecipe(
    name="stability",
    doc=__doc__,
    select=select,
    row="states",
    options=PLY_BAND,
    readings=("first_ply", "clusters"),
    sums=[
        ("states", ("scoreable", "unscoreable")),
        ("scoreable", ("positive", "zero", "negative")),
    ],
    chains=[("games", "states"), ("informative", "scoreable"), ("min_ratio", "max_ratio")],
    fields={
        "states": Count("states"),
        "scoreable": Count("scoreable states", "scoreable"),
        "unscoreable": Count("the other states", "unscoreable"),
        "scoreable_rate": Rate("scoreable / states", "scoreable"),
        "games": Games("games with a scoreable state", "scoreable"),
        "cross": Mean("the mean of cross", "cross", "scoreable", span=(0, 1)),
        "same": Mean("the mean of same", "same", "scoreable", span=(0, 1)),
        **with_interval(Difference("cross", "same", "scoreable")),
        "positive": Count("scoreable states with cross above same", "positive"),
        "zero": Count("those with the two within 1e-9", "zero"),
        "negative": Count("those with cross below same", "negative"),
        "informative": Count("scoreable states with same > 1e-9", "informative"),
        "min_ratio": Ranked(
            "the least cross / same of those",
            "least",
            "ratio",
            "informative",
            form=TIMES,
            span=NOT_NEGATIVE,
        ),
        "max_ratio": Ranked(
            "the greatest", "greatest", "ratio", "informative", form=TIMES, span=NOT_NEGATIVE
        ),
    },
)
