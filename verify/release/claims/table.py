"""claims.csv as rows of text."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from recipes.catalogue import RECIPES
from verify.release.sheet import Layout, parse_sheet, read_lines
from verify.terms.findings import Finding
from verify.terms.limits import LIMITS

CLAIMS = "claims.csv"
COLUMNS = ("cell", "recipe", "of", "options", "field", "printed", "where", "mapping", "note")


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
    after_comma: str = ""  # the field after `printed`, where a comma parts the two


def _is_claim(texts: Mapping[str, str]) -> bool:
    recipe = texts["recipe"].lower()
    return (
        recipe == "stated" or recipe in RECIPES or bool(recipe and texts["of"] and texts["field"])
    )


def claims_layout() -> Layout:
    required = ("cell", "recipe", "of", "field", "printed")
    return Layout("claims", COLUMNS, required, LIMITS.claims, _is_claim)


def read_rows(path: Path, file: str) -> tuple[list[Row], list[Finding]]:
    """The rows, and notes on the header."""
    if not (lines := read_lines(path, file)):
        return [], []
    entries, notes = parse_sheet(lines, file, claims_layout())
    rows = [
        Row(**texts, file=file, line=line, flaw=flaw, after_comma=after_comma.get("printed", ""))
        for line, texts, after_comma, flaw in entries
    ]
    return rows, notes
