"""Lines for a terminal. Whatever came from a release passes through `shown`."""

from collections.abc import Iterable, Sequence

import click

from verify.terms.phrases import shown

COLORS = {
    **dict.fromkeys(("verified", "match", "compatible", "holds"), "green"),
    **dict.fromkeys(("failed", "mismatch", "invalid", "fails"), "red"),
    **dict.fromkeys(("incomplete", "unchecked", "cannot-tell"), "yellow"),
}


def bold(text: object) -> str:
    return click.style(shown(text), bold=True)


def colored(verdict: str, text: str = "") -> str:
    return click.style(shown(text or verdict), fg=COLORS.get(verdict), bold=True)


def columns(rows: Iterable[Sequence[object]], indent: str = "") -> list[str]:
    """Aligned, with the first row as the header. Nothing wraps, so `grep` finds whole rows."""
    table = [[shown("" if value is None else value) for value in row] for row in rows]
    widths = [min(60, max(map(len, column))) for column in zip(*table, strict=True)]
    lines = [indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    return [click.style(lines[0], bold=True), *lines[1:]]
