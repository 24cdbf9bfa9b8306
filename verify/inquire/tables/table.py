"""A table: rows of named quantities, and how the paper would print each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from recipes.grammar.fields import Field
from recipes.grammar.intervals import Label
from recipes.quantity import Quantity, fields_of, find_recipe, parse_of
from verify.inquire.tables.study import Study


class Column(NamedTuple):
    heading: str
    cell: str  # what follows the row's prefix in the cell's name
    recipe: str
    field: str
    options: str = ""

    @property
    def declared(self) -> Field:
        recipe = find_recipe(self.recipe)
        return {**recipe.fields, **recipe.contrast}[self.field]


class Entry(NamedTuple):
    cell: str
    quantity: Quantity
    options: str


@dataclass
class Table:
    title: str
    where: str | None  # in the paper; None for one of ours
    stubs: Sequence[str]  # the headings of the columns that name a row
    columns: Sequence[Column]
    note: str = ""
    is_reconstruction: bool = False  # Its recipe is our guess at what the paper did.
    rows: list[tuple[Sequence[str], list[Entry | None]]] = field(default_factory=list)

    def add(
        self, study: Study, stubs: Sequence[str], prefix: str, of: str, options: str = ""
    ) -> None:
        """A column is left empty where `of` lacks its field, or has no right to a label."""
        entries: list[Entry | None] = []
        for column in self.columns:
            entries.append(None)
            if column.field in fields_of(find_recipe(column.recipe), parse_of(of).form):
                both = f"{options} {column.options}".strip()
                quantity = study.quantity(column.recipe, of, both, column.field)
                if not isinstance(quantity.declared, Label) or study.confers_label(quantity):
                    entries[-1] = Entry(f"{prefix}/{column.cell}".rstrip("/"), quantity, both)
        self.rows.append((stubs, entries))

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.where})" if self.where else self.title

    @property
    def entries(self) -> Iterator[Entry]:
        return (entry for _, entries in self.rows for entry in entries if entry)


def fields(recipe: str, **headings: str) -> list[Column]:
    return [Column(heading, name, recipe, name) for name, heading in headings.items()]


def estimate(heading: str, cell: str, recipe: str, word: str = "") -> list[Column]:
    """A delta with its bounds and, if asked for, its label or ruling."""
    return [
        Column(heading, cell, recipe, "delta"),
        *(
            Column(f"{heading} {name}", f"{cell}/{name}".lstrip("/"), recipe, name)
            for name in filter(None, ("lo", "hi", word))
        ),
    ]
