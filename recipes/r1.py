"""The model's Brier loss on the squares that it names, minus that of a uniform guess.

Population: one event for each named candidate of each eligible decision.

Formula: `model` is the mean of (p − y)², `uniform` the mean of (1/N − y)², and `delta` their
difference. Above zero, the model does worse than the comparator.

Paper: §2 defines it as the primary endpoint; §5, §6, A.2 and A.3 report it.

Left open: whether plies count from 0 or 1 (`first_ply`); whether a square with no opposing piece
spoils a belief (`dead_squares`); the bootstrap's generator, seed and size. The paper applies
`standing` only to strata.
"""

from recipes.brier import ENDPOINT_FIELDS, ENDPOINT_READINGS, candidate_events, with_delta
from recipes.corpus import Corpus
from recipes.fields import STANDING, Count, Field, Games
from recipes.options import ELIGIBILITY, Options
from recipes.recipe import RowRecipe
from recipes.rows import Rows
from recipes.selection import is_eligible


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
