"""The model's Brier loss on the squares that it names, minus that of a uniform guess.

Population: one event for each named candidate of each eligible decision.

Formula: `model` is the mean of (p − y)², `uniform` the mean of (1/N − y)², and `delta` their
difference. Above zero, the model does worse than the comparator.

Paper: §2 defines it as the primary endpoint; §5, §6, A.2 and A.3 report it.

Left open: whether plies count from 0 or 1 (`first_ply`); whether a square with no opposing piece
spoils a belief (`dead_squares`); the bootstrap's generator, seed and size. The paper applies
`standing` only to strata.
"""

from recipes.grammar.fields import STANDING, Count, Field, Games
from recipes.grammar.options import ELIGIBILITY, Options
from recipes.grammar.recipe import RowRecipe
from recipes.grammar.rows import Rows
from recipes.grammar.selection import is_eligible
from recipes.observed.corpus import Corpus
from recipes.paper.brier import ENDPOINT_FIELDS, ENDPOINT_READINGS, candidate_events, with_delta


def select(corpus: Corpus, options: Options) -> Rows:
    return with_delta(candidate_events(corpus, options, is_eligible(corpus, options)), options)


RECIPE = RowRecipe(
    name="r1",
    doc=__doc__,
    select=select,
    row="events",
    options=ELIGIBILITY,
    readings=ENDPOINT_READINGS,
    is_endpoint=True,
    fields={
        **ENDPOINT_FIELDS,
        "events": Count("named candidates"),
        "plies": Count("eligible decisions", "opens_ply"),
        "games": Games("games with an event"),
        "event_share": Field("events over the events without the two piece bounds"),
        "standing": STANDING,
    },
)
