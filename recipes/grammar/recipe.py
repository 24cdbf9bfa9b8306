"""A recipe's one declaration. Validation, `explain` and the manual all come from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import cleandoc

from recipes.grammar.fields import Field, Value
from recipes.grammar.options import Option, Options
from recipes.grammar.rows import Rows
from recipes.observed.corpus import Condition, Corpus


@dataclass(frozen=True, eq=False, kw_only=True)
class Recipe:
    name: str
    doc: str | None  # its first paragraph is the recipe in a sentence
    fields: Mapping[str, Field]
    options: Mapping[str, Option] = field(default_factory=dict)
    readings: tuple[str, ...] = ()  # those that can change it; the rest are accepted and idle
    is_endpoint: bool = False  # a contrast then has an interval, a ratio and an attenuation

    @property
    def text(self) -> str:
        return cleandoc(self.doc or "")

    @property
    def sentence(self) -> str:
        return " ".join(self.text.split("\n\n")[0].split())


@dataclass(frozen=True, eq=False, kw_only=True)
class RowRecipe(Recipe):
    """Selects rows from the games of a condition; each field reduces them."""

    select: Callable[[Corpus, Options], Rows]
    row: str  # what the rows are, in the plural


@dataclass(frozen=True, eq=False, kw_only=True)
class PairRecipe(Recipe):
    """Compares what two conditions declare."""

    compare: Callable[[Condition, Condition], Mapping[str, Value]]


ELIGIBLE_READINGS = ("first_ply", "dead_squares", "probabilities")
