"""The parts of a table, and a table written as claims.

A table holds quantities, not values. It can be written as Markdown, on the page, or as claims.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from recipes.grammar.fields import Field, Label, Lower, Upper
from recipes.quantity import Quantity, fields_of, find_recipe, parse_of
from verify.explain.study import Study
from verify.release.claims import COLUMNS
from verify.release.printed import as_printed
from verify.writing import write_csv

_HEADINGS: dict[type, str] = {Lower: "95% interval", Label: "label"}


class TableColumn(NamedTuple):
    """One field of a recipe, to be given for each row of a table."""

    heading: str
    cell: str  # what follows the row's prefix in the cell's name
    recipe: str
    field: str
    options: str = ""

    @property
    def declared(self) -> Field:
        """The field as its recipe declares it."""
        recipe = find_recipe(self.recipe)
        return {**recipe.fields, **recipe.contrast}[self.field]


class TableEntry(NamedTuple):
    """One number of a table: its cell's name, and the quantity that it shows."""

    cell: str
    quantity: Quantity
    options: str


class ShownColumn(NamedTuple):
    """A column as a reader sees it. Each row has one entry, or two for an interval's bounds."""

    heading: str
    rows: list[list[TableEntry | None]]


@dataclass
class Table:
    """A table of quantities. Each row has the words that name it, and an entry for each column."""

    title: str
    where: str | None  # in the paper; None for one of ours
    stubs: Sequence[str]  # the headings of the columns that name a row
    columns: Sequence[TableColumn]
    note: str = ""
    is_reconstruction: bool = False  # Its recipe is our guess at what the paper did.
    claims_note: str = ""  # for each of its rows in a claims.csv
    rows: list[tuple[Sequence[str], list[TableEntry | None]]] = field(default_factory=list)

    def add(
        self, study: Study, stubs: Sequence[str], prefix: str, of: str, options: str = ""
    ) -> None:
        """Add a row for the conditions `of`. The names of its cells begin with `prefix`."""
        entries = [_entry(study, column, prefix, of, options) for column in self.columns]
        self.rows.append((stubs, entries))

    @property
    def heading(self) -> str:
        """The title, with its place in the paper."""
        return f"{self.title} ({self.where})" if self.where else self.title

    @property
    def entries(self) -> Iterator[TableEntry]:
        """Every entry, row by row."""
        return (entry for _, entries in self.rows for entry in entries if entry)

    def shown_columns(self) -> list[ShownColumn]:
        """Join each pair of bounds into one column, and leave out the columns with no entry."""
        shown: list[ShownColumn] = []
        for index, column in enumerate(self.columns):
            if not isinstance(column.declared, Upper):
                heading = _HEADINGS.get(type(column.declared), column.heading)
                shown.append(ShownColumn(heading, [[] for _ in self.rows]))
            for shown_row, (_, entries) in zip(shown[-1].rows, self.rows, strict=True):
                shown_row.append(entries[index])
        return [column for column in shown if any(map(any, column.rows))]


def _entry(
    study: Study, column: TableColumn, prefix: str, of: str, row_options: str
) -> TableEntry | None:
    """Return a row's entry in a column, or None if `of` lacks the field or may not have a label."""
    if column.field not in fields_of(find_recipe(column.recipe), parse_of(of).form):
        return None
    options = f"{row_options} {column.options}".strip()
    quantity = study.quantity(column.recipe, of, options, column.field)
    if isinstance(quantity.declared, Label) and not study.confers_label(quantity):
        return None
    return TableEntry(f"{prefix}/{column.cell}".rstrip("/"), quantity, options)


def fields(recipe: str, **headings: str) -> list[TableColumn]:
    """Return a column for each named field of a recipe, under the given heading."""
    return [TableColumn(heading, name, recipe, name) for name, heading in headings.items()]


def estimate(heading: str, cell: str, recipe: str, word: str = "") -> list[TableColumn]:
    """Return the columns for a difference, its bounds, and the label or ruling named by `word`."""
    columns = [TableColumn(heading, cell, recipe, "delta")]
    for name in ("lo", "hi", word) if word else ("lo", "hi"):
        columns.append(TableColumn(f"{heading} {name}", f"{cell}/{name}".lstrip("/"), recipe, name))
    return columns


def write_claims(study: Study, tables: Sequence[Table], blank: bool) -> str:
    """Return tables as a claims.csv. With `blank`, the numbers are left for the user to type."""
    if not blank:
        study.prepare(entry.quantity for table in tables for entry in table.entries)
    return write_csv([COLUMNS, *_rows(study, tables, blank)])


def _rows(study: Study, tables: Sequence[Table], blank: bool) -> Iterator[Sequence[str]]:
    """Yield a claim for each entry that is not undefined. One with no logs is left blank."""
    simulated = ["From simulated games."] if study.release.design.simulated and not blank else []
    for table in tables:
        note = " ".join([table.claims_note, *simulated]).strip()
        for entry in table.entries:
            cell, quantity, options = entry
            printed, mapping = "", ""
            if blank:
                printed, mapping = _to_fill_in(study, table, entry)
            elif study.has_logs_for(quantity):
                value = study.computed(quantity)
                if value is None:
                    continue
                printed = as_printed(quantity, value)
            what = quantity.recipe.name, str(quantity.of), options, quantity.field
            yield cell, *what, printed, table.where or "", mapping, note


def _to_fill_in(study: Study, table: Table, entry: TableEntry) -> tuple[str, str]:
    """Return `printed` and `mapping` for a blank row, keeping what the release's own row says."""
    claim = study.by_cell.get(entry.cell)
    if claim is None or claim.quantity != entry.quantity:
        return "", "uncertain" if table.is_reconstruction else ""
    printed = claim.row.printed if claim.is_unprinted else ""
    return printed, claim.row.mapping
