"""Tables as a claims.csv."""

from collections.abc import Iterator, Sequence

from verify.files.spreadsheet import write_csv
from verify.inquire.robustness import OURS
from verify.inquire.tables.study import Study
from verify.inquire.tables.table import Entry, Table
from verify.release.claims.table import COLUMNS
from verify.release.precision import as_printed


def write_claims(study: Study, tables: Sequence[Table], blank: bool) -> str:
    if not blank:
        study.prepare(entry.quantity for table in tables for entry in table.entries)
    return write_csv([COLUMNS, *_rows(study, tables, blank)])


def _rows(study: Study, tables: Sequence[Table], blank: bool) -> Iterator[Sequence[str]]:
    """A value that is undefined is no claim. One with no logs is left blank."""
    simulated = ["From simulated games."] if study.release.design.simulated and not blank else []
    for table in tables:
        note = " ".join(simulated if table.where else [OURS, *simulated])
        for entry in table.entries:
            cell, quantity, options = entry
            printed, mapping = _to_fill_in(study, table, entry) if blank else ("", "")
            if not blank and study.has_logs_for(quantity):
                if (value := study.computed(quantity)) is None:
                    continue
                printed = as_printed(quantity, value)
            what = quantity.recipe.name, str(quantity.of), options, quantity.field
            yield cell, *what, printed, table.where or "", mapping, note


def _to_fill_in(study: Study, table: Table, entry: Entry) -> tuple[str, str]:
    """`printed` and `mapping`. The row will replace the ledger's, so it keeps what that knows."""
    claim = study.by_cell.get(entry.cell)
    if claim is None or claim.quantity != entry.quantity:
        return "", "uncertain" if table.is_reconstruction else ""
    return claim.row.printed if claim.is_unprinted else "", claim.row.mapping
