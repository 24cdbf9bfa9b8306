"""Tables as Markdown, LaTeX, CSV or a claims.csv."""

import re
from collections.abc import Sequence

from recipes.grammar.intervals import Label, Lower, Upper
from recipes.quantity import in_words
from verify.files.spreadsheet import write_csv
from verify.inquire.tables.claims import write_claims
from verify.inquire.tables.study import Study
from verify.inquire.tables.table import Entry, Table
from verify.release.precision import as_printed
from verify.render.latex_table import write_table
from verify.render.summary import provenance
from verify.terms.phrases import shown

NO_LOGS = "n/a"

_HEADINGS: dict[type, str] = {Lower: "95% interval", Label: "label"}


def write_tables(study: Study, tables: Sequence[Table], form: str, blank: bool) -> str:
    if form == "claims":
        return write_claims(study, tables, blank)
    study.prepare(entry.quantity for table in tables for entry in table.entries)
    write = {"markdown": _markdown, "latex": _latex, "csv": _csv}[form]
    return "\n".join(write(study, table) for table in tables)


def _text(study: Study, entry: Entry | None) -> str:
    if entry is None:
        return ""
    if not study.has_logs_for(entry.quantity):
        return NO_LOGS
    return as_printed(entry.quantity, in_words(entry.quantity, study.computed(entry.quantity)))


def _typeset(study: Study, table: Table) -> list[list[str]]:
    """The header and the rows, with each pair of bounds in one column and a real minus sign."""
    rows = [[*table.stubs]] + [[*stubs] for stubs, _ in table.rows]
    for index, column in enumerate(table.columns):
        texts = [re.sub("^-", "−", _text(study, entries[index])) for _, entries in table.rows]
        if isinstance(column.declared, Upper):
            for row, hi in zip(rows[1:], texts, strict=True):
                row[-1] = f"[{row[-1]}, {hi}]" if hi.startswith(("+", "−")) else hi
        elif any(texts):
            heading = _HEADINGS.get(type(column.declared), column.heading)
            for row, text in zip(rows, [heading, *texts], strict=True):
                row.append(text)
    return rows


def _caption(study: Study, table: Table) -> str:
    lacks_logs = not all(study.has_logs_for(entry.quantity) for entry in table.entries)
    is_own = any(entry.quantity.rests_on_draws for entry in table.entries) and not (
        lacks_logs or study.examination.calculator.bootstrap.is_seeded
    )
    sentences = [
        table.note,
        f"{NO_LOGS}: the logs are unpublished, missing or broken." if lacks_logs else "",
        "The release declares no seed, so the intervals are the kit's own." if is_own else "",
        provenance(study.examination),
    ]
    return shown(" ".join(filter(None, sentences)))


def _markdown(study: Study, table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_<>|&$~]|\](?=[(\[:])", r"\\\g<0>", text)

    header, *body = rows = [list(map(escaped, row)) for row in _typeset(study, table)]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    is_text = [index < len(table.stubs) for index in range(len(header))]

    def line(row: list[str]) -> str:
        padded = zip(row, widths, is_text, strict=True)
        return "| " + " | ".join(t.ljust(w) if left else t.rjust(w) for t, w, left in padded) + " |"

    rule = ["-" * (w - 1) + ("-" if left else ":") for w, left in zip(widths, is_text, strict=True)]
    lines = [f"## {table.heading}", "", *map(line, [header, rule, *body]), ""]
    return "\n".join([*lines, escaped(_caption(study, table)), ""])


def _latex(study: Study, table: Table) -> str:
    rows, note = _typeset(study, table), _caption(study, table)
    return write_table(rows, len(table.stubs), table.heading, note, _HEADINGS.values())


def _csv(study: Study, table: Table) -> str:
    """At full precision, in natural units. What is undefined or has no logs is empty."""
    is_simulated = study.release.design.simulated
    headings = [column.heading for column in table.columns]
    rows: list[Sequence[object]] = [
        ["table", *table.stubs, *headings, *(["data"] if is_simulated else [])]
    ]
    for stubs, entries in table.rows:
        values = [entry and study.computed(entry.quantity) for entry in entries]
        rows.append([table.title, *stubs, *values, *(["simulated"] if is_simulated else [])])
    return write_csv(rows)
