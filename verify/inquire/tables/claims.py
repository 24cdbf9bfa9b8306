"""Tables as a claims.csv."""

from collections.abc import Iterator, Sequence

from verify.files.spreadsheet import write_csv
from verify.inquire.tables.study import Study
from verify.inquire.tables.table import Table
from verify.release.claims.table import COLUMNS
from verify.release.precision import as_printed


def write_claims(study: Study, tables: Sequence[Table], blank: bool) -> str:
    if not blank:
        study.prepare(entry.quantity for table in tables for entry in table.entries)
    return write_csv([COLUMNS, *claim_rows(study, tables, blank)])


def claim_rows(study: Study, tables: Sequence[Table], blank: bool) -> Iterator[Sequence[str]]:
    """A value that is undefined is no claim. One with no logs is left blank."""
    note = "From simulated games." if study.release.design.simulated and not blank else ""
    for table in tables:
        mapping = "uncertain" if blank and table.is_reconstruction else ""
        for cell, quantity, options in table.entries:
            printed = ""
            if not blank and study.has_logs_for(quantity):
                if (value := study.computed(quantity)) is None:
                    continue
                printed = as_printed(quantity, value)
            what = quantity.recipe.name, str(quantity.of), options, quantity.field
            yield cell, *what, printed, table.where, mapping, note
