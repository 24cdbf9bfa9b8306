"""claims.csv as rows of text, however a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from recipes.catalogue import RECIPES
from verify.files.text import Unreadable
from verify.release.validation import ignored_key_message
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding
from verify.terms.limits import LIMITS

CLAIMS = "claims.csv"
COLUMNS = ("cell", "recipe", "of", "options", "field", "printed", "where", "mapping", "note")

_REQUIRED = ("cell", "recipe", "of", "field", "printed")
_TITLE_LINES = 200
_END = "\uffff"  # a row added after the last, which only an unclosed quote can swallow


class Row(NamedTuple):
    cell: str
    recipe: str
    of: str
    options: str
    field: str
    printed: str
    where: str = ""
    mapping: str = ""
    note: str = ""
    file: str = CLAIMS
    line: int | None = None
    flaw: str = ""  # why its columns cannot be trusted


def parse_table(text: str, file: str) -> tuple[list[Row], list[Finding]]:
    """The rows, and notes on the header."""
    if not text.strip():
        return [], []
    lines = io.StringIO(f"{text}\n{_END}", newline="")
    header, delimiter, header_line = _find_header(lines)
    rows = []
    for line, values in _records(lines, delimiter, header_line, len(header)):
        if any(values) and [value.lower() for value in values] != header:
            named = dict(zip(header, values, strict=False))
            texts = {column: named.get(column, "") for column in COLUMNS}
            rows.append(Row(**texts, file=file, line=line, flaw=_flaw(header, values, delimiter)))
            if len(rows) > LIMITS.claims:
                raise VerifyError(f"{file} holds more than the limit of {LIMITS.claims:,} claims.")
    unknown = [name for name in header[:100] if name and name not in COLUMNS]
    messages = filter(None, (ignored_key_message(name, COLUMNS, "the header") for name in unknown))
    return rows, [Finding("key-ignored", message, file, header_line) for message in messages]


def _find_header(lines: io.StringIO) -> tuple[list[str], str, int]:
    lacking: tuple[list[str], int | None] = (list(_REQUIRED), None)
    for number, line in zip(range(1, _TITLE_LINES + 1), lines, strict=False):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            header = [name.strip().lower() for name in cells]
            missing = [name for name in _REQUIRED if name not in header]
            if not missing:
                if twice := [name for name in COLUMNS if header.count(name) > 1]:
                    raise Unreadable(f"Its header has the column {twice[0]} twice.", number)
                return header, delimiter, number
            if len(missing) < len(lacking[0]):
                lacking = missing, number
    raise Unreadable(f"It has no header with the columns {', '.join(lacking[0])}.", lacking[1])


def _records(
    lines: io.StringIO, delimiter: str, before: int, width: int
) -> Iterator[tuple[int, list[str]]]:
    texts = lines.readlines()
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for values in reader:
            line, own = before + start + 1, texts[start : reader.line_num]
            if values == [_END] and reader.line_num == len(texts):
                return
            if any(_END in value for value in values):
                raise Unreadable("A quotation mark opens a field that is never closed.", line)
            # Otherwise the rows between two stray marks would silently go unchecked.
            if len(own) > 1 and sum(_is_like_a_row(text, delimiter, width) for text in own) > 1:
                last = before + reader.line_num
                raise Unreadable(
                    f"A quotation mark opens a field that takes in the rows up to line {last}.",
                    line,
                )
            yield line, [value.strip() for value in values]
            start = reader.line_num
    except csv.Error as error:
        raise Unreadable(f"The row cannot be read: {error}.", before + start + 1) from None


def _is_like_a_row(text: str, delimiter: str, width: int) -> bool:
    parts = [part.strip(' "\r\n').lower() for part in text.split(delimiter)]
    names_a_recipe = any(part in RECIPES or part == "stated" for part in parts)
    return len(parts) >= (len(_REQUIRED) if names_a_recipe else width)


def _flaw(header: list[str], values: list[str], delimiter: str) -> str:
    """An unquoted 0,0242 must not pass for a printed 0, which nearly anything would match."""
    at = header.index("printed")
    if len(values) <= max(header.index(name) for name in _REQUIRED):
        return f"The row has {len(values)} of the header's {len(header)} columns."
    pair = ",".join(values[at : at + 2])
    is_long = len(values) > len(header)
    split = r"\D*\d+,\d+\D{0,3}" if is_long else r"\D*0,\d{3,}"
    if delimiter == "," and re.fullmatch(split, pair[:100]):
        return f'A comma splits the printed number in two. Put it in quotes: "{pair}".'
    if any(values[len(header) :]):
        return f"The row has more columns than the header. Put text with {delimiter!r} in quotes."
    return ""
