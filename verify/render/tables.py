"""Tables as Markdown, LaTeX, CSV or a claims.csv."""

import re
from collections.abc import Sequence

from recipes.quantity import in_words
from verify.explain.study import Study
from verify.explain.table_parts import Table, TableEntry, write_claims
from verify.release.printed import as_printed
from verify.render.latex import write_table
from verify.render.sentences import provenance, value_in_words
from verify.text import escape_controls
from verify.writing import write_csv

NO_LOGS = "n/a"
AS_PRINTED = "†"


def write_tables(study: Study, tables: Sequence[Table], form: str, blank: bool) -> str:
    """Return tables in one of the formats `markdown`, `latex`, `csv` and `claims`."""
    if form == "claims":
        return write_claims(study, tables, blank)
    study.prepare(entry.quantity for table in tables for entry in table.entries)
    write = {"markdown": _markdown, "latex": _latex, "csv": _csv}[form]
    return "\n".join(write(study, table) for table in tables)


def _text(study: Study, entry: TableEntry | None) -> str:
    """Return an entry's value from the logs. Without them, return any printed value, marked."""
    if entry is None:
        return ""
    quantity = entry.quantity
    if study.has_logs_for(quantity):
        text, mark = as_printed(quantity, study.computed(quantity)), ""
    else:
        claim = study.claims.get(quantity.without_idle_readings())
        if claim is None:
            return NO_LOGS
        text, mark = escape_controls(claim.row.printed), AS_PRINTED
    plain = value_in_words(quantity, text)
    if plain != text:
        is_papers_word = in_words(quantity, text) == text
        text = f"{plain} ({text})" if is_papers_word else str(plain)
    return re.sub("^-", "−", text) + mark


def _typeset(study: Study, table: Table) -> list[list[str]]:
    """Return the header and the rows as text, with real minus signs."""
    rows = [[*table.stubs]] + [[*map(escape_controls, stubs)] for stubs, _ in table.rows]
    for column in table.shown_columns():
        rows[0].append(column.heading)
        for row, entries in zip(rows[1:], column.rows, strict=True):
            texts = [_text(study, entry) for entry in entries]
            is_interval = len(texts) == 2 and not set(texts) <= {"", NO_LOGS, "undefined"}
            row.append(f"[{texts[0]}, {texts[1]}]" if is_interval else texts[-1])
    return rows


def _caption(study: Study, table: Table) -> str:
    lacks_logs = not all(study.has_logs_for(entry.quantity) for entry in table.entries)
    texts = [_text(study, entry) for entry in table.entries]
    has_printed = any(text.endswith(AS_PRINTED) for text in texts)
    is_resampled = any(entry.quantity.rests_on_draws for entry in table.entries)
    is_own = is_resampled and not lacks_logs and not study.report.calculator.bootstrap.is_seeded
    sentences = [
        table.note,
        f"{AS_PRINTED}: as printed, and not checked against logs." if has_printed else "",
        f"{NO_LOGS}: the logs are unpublished, missing or broken." if NO_LOGS in texts else "",
        "The release declares no seed, so the intervals are the kit's own." if is_own else "",
        provenance(study.report),
    ]
    return escape_controls(" ".join(filter(None, sentences)))


def _markdown(study: Study, table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_<>|&$~]|\](?=[(\[:])", r"\\\g<0>", text)

    header, *body = rows = [list(map(escaped, row)) for row in _typeset(study, table)]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    stubs = len(table.stubs)

    def line(row: list[str]) -> str:
        padded = [
            text.ljust(width) if index < stubs else text.rjust(width)
            for index, (text, width) in enumerate(zip(row, widths, strict=True))
        ]
        return f"| {' | '.join(padded)} |"

    # A colon at the end of a column's rule aligns it to the right.
    rule = ["-" * width for width in widths[:stubs]]
    rule += [":".rjust(width, "-") for width in widths[stubs:]]
    lines = [f"## {table.heading}", "", *map(line, [header, rule, *body]), ""]
    return "\n".join([*lines, escaped(_caption(study, table)), ""])


def _latex(study: Study, table: Table) -> str:
    rows, note = _typeset(study, table), _caption(study, table)
    return write_table(rows, len(table.stubs), table.heading, note, ("95% interval", "label"))


def _csv(study: Study, table: Table) -> str:
    """Return a table at full precision. What is undefined or has no logs is left empty."""
    is_simulated = study.release.design.simulated
    headings = [column.heading for column in table.columns]
    rows: list[Sequence[object]] = [
        ["table", *table.stubs, *headings, *(["data"] if is_simulated else [])]
    ]
    for stubs, entries in table.rows:
        values = [entry and study.computed(entry.quantity) for entry in entries]
        rows.append([table.title, *stubs, *values, *(["simulated"] if is_simulated else [])])
    return write_csv(rows)
