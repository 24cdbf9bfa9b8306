"""CSV in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from verify.terms.phrases import shown

_NUMBER = re.compile(r"[+-]?[0-9][0-9.,]*(e[+-]?[0-9]+)?(%|pp|×|x)?")


def write_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running what looks like a formula."""
    if not isinstance(value, str):
        return value
    text = shown(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
