"""The tables on the page, with each printed value above the one from the logs.

A table shows a cell as printed only if it is that table's: by its name, or by its place in the
paper. The same quantity in the abstract is another printed number, which may differ.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from recipes.grammar.options import LABELS
from recipes.quantity import Quantity
from verify.explain.robustness import OURS, binned_conditions
from verify.explain.study import Study
from verify.explain.table_parts import ShownColumn, Table, TableEntry, fields
from verify.explain.tables import NAMED_TABLES, default_tables
from verify.release.printed import as_printed
from verify.render.html import Anchors
from verify.render.sentences import value_in_words, without_guessing
from verify.verdict.cells import Cell

MOST_ROWS = 100


class GridValue(NamedTuple):
    """One place in a table: what is printed there, and what the logs give."""

    cell: Cell | None  # None where nothing is claimed
    printed: str
    computed: str

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to show."""
        return self.cell is None and not self.computed


class GridRow(NamedTuple):
    """One row of a table, with the words that name it."""

    stubs: Sequence[str]
    columns: list[list[GridValue]]  # An interval's column has two values.

    @property
    def values(self) -> list[GridValue]:
        """All the row's values, from left to right."""
        return [value for column in self.columns for value in column]

    @property
    def sides(self) -> list[str]:
        """Which of the lines `printed` and `computed` have something to show."""
        sides = []
        if any(value.cell for value in self.values):
            sides.append("printed")
        if any(value.computed for value in self.values):
            sides.append("computed")
        return sides


class Grid(NamedTuple):
    """A table as the page lays it out."""

    table: Table
    anchor: str
    headings: list[str]
    rows: list[GridRow]
    verdicts: Counter[str]  # of its cells
    left_out: list[Cell]  # the other cells of its section of the paper

    @property
    def wrong_left_out(self) -> int:
        """How many of the cells that it leaves out do not match."""
        return sum(cell.verdict == "mismatch" for cell in self.left_out)


def grids(study: Study, cells: Sequence[Cell]) -> Iterator[Grid]:
    """Lay out each table that has something to show."""
    claiming: dict[Quantity, list[Cell]] = defaultdict(list)
    for cell in cells:
        if cell.claim.quantity:
            claiming[cell.quantity.without_idle_readings()].append(cell)
    named = [
        (name, table)
        for name in default_tables(study.release)
        for table in NAMED_TABLES[name](study)
    ]
    named.append(("calibration", _calibration(study)))
    for _, table in named:
        rows = table.rows[:MOST_ROWS]
        study.prepare(entry.quantity for _, entries in rows for entry in entries if entry)
    anchors = Anchors()
    for name, table in named:
        headings, grid_rows = _laid_out(study, table, claiming)
        if not grid_rows:
            continue
        values = [value for row in grid_rows for value in row.values]
        shown = {value.cell.cell: value.cell for value in values if value.cell}
        verdicts = Counter[str](cell.verdict for cell in shown.values())
        others = [cell for cell in cells if cell.cell not in shown and _is_in_section(cell, table)]
        yield Grid(table, anchors.new("table", name), headings, grid_rows, verdicts, others)


def printed_text(cell: Cell) -> str:
    """Return a cell's printed value, with a label in plain words."""
    quantity = cell.claim.quantity
    return str(value_in_words(quantity, cell.printed)) if quantity else cell.printed


def computed_text(cell: Cell) -> str:
    """Return a cell's computed value in the printed unit, with more digits than are printed."""
    if not cell.population:
        return ""
    words = value_in_words(cell.quantity, cell.computed)
    return cell.in_unit(cell.computed) if words == cell.computed else str(words)


def _calibration(study: Study) -> Table:
    """Return the numbers behind the calibration plot."""
    columns = fields("calibration", events="events", mean_p="mean p", hit_rate="share true")
    note = f"Each square that the model names in a scored belief is one event. {OURS}"
    table = Table("Calibration", None, ["condition", "stated p"], columns, note)
    for name, bins in binned_conditions(study).items():
        for tenth in bins:
            stubs = [name, f"{tenth.low:g} to {tenth.high:g}"]
            prefix = f"calibration/{name}/{tenth.number}"
            table.add(study, stubs, prefix, name, f"bin={tenth.number}")
    return table


def _laid_out(
    study: Study, table: Table, claiming: Mapping[Quantity, Sequence[Cell]]
) -> tuple[list[str], list[GridRow]]:
    """Return the headings and the rows, without those that would be empty."""
    headings = []
    rows = [GridRow(stubs, []) for stubs, _ in table.rows[:MOST_ROWS]]
    for column in table.shown_columns():
        filled = []
        for entries in column.rows[:MOST_ROWS]:
            filled.append([_value(study, table, entry, claiming) for entry in entries])
        if not all(value.is_empty for values in filled for value in values):
            headings.append(_heading(column))
            for row, values in zip(rows, filled, strict=True):
                row.columns.append(values)
    is_all_words = not table.columns
    return headings, [row for row in rows if row.sides or is_all_words]


def _heading(column: ShownColumn) -> str:
    """Return a column's heading. Over the labels of a score, it completes "worse" or "better"."""
    first = next(entry for entries in column.rows for entry in entries if entry)
    words = value_in_words(first.quantity, LABELS[0])
    return column.heading if without_guessing(words) == words else "vs guessing"


def _value(
    study: Study,
    table: Table,
    entry: TableEntry | None,
    claiming: Mapping[Quantity, Sequence[Cell]],
) -> GridValue:
    if entry is None:
        return GridValue(None, "", "")
    quantity = entry.quantity
    cell = _own_cell(table, entry, claiming.get(quantity.without_idle_readings(), []))
    printed = cell.printed if cell and cell.claim.is_printed else ""
    computed = ""
    if study.has_logs_for(quantity):
        value = study.computed(quantity)
        if cell and cell.verdict == "mismatch" and not isinstance(value, str):
            computed = cell.as_in_paper(value)
        else:
            computed = as_printed(quantity, value)
    return GridValue(cell, _typeset(quantity, printed), _typeset(quantity, computed))


def _own_cell(table: Table, entry: TableEntry, claiming: Sequence[Cell]) -> Cell | None:
    """Of the cells that claim an entry's quantity, return the one that this table prints."""

    def is_own(cell: Cell) -> bool:
        return cell.cell == entry.cell or _is_in_section(cell, table)

    def rank(cell: Cell) -> tuple[bool, ...]:
        is_named = cell.cell == entry.cell
        return cell.claim.is_printed, is_named, is_own(cell), cell.verdict == "mismatch"

    def is_possible(cell: Cell) -> bool:
        # A cell with no place, or a table that is not the paper's, leaves no way to tell.
        return is_own(cell) or not (cell.claim.row.where and table.where)

    return max(filter(is_possible, claiming), key=rank, default=None)


def _is_in_section(cell: Cell, table: Table) -> bool:
    places = re.split("[;,]", cell.claim.row.where)
    return table.where in [place.strip() for place in places]


def _typeset(quantity: Quantity, text: str) -> str:
    """Give a number a real minus sign, and a label its plain words beside the paper's."""
    words = value_in_words(quantity, text) if text else text
    if words != text:
        return f"{without_guessing(words)} ({text})"
    return f"−{text[1:]}" if text.startswith("-") else text
