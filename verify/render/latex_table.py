"""A table as LaTeX that fits an article's page with no package: in several parts, if need be."""

from collections.abc import Collection, Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import TypeVar

from verify.render.latex import escape

T = TypeVar("T")
Rows = Sequence[Sequence[str]]

# How many digits fill a line of the class `article`, whether at 10, 11 or 12 points.
_SIZES = {r"\small": 72, r"\footnotesize": 77, r"\scriptsize": 84}
_BETWEEN_COLUMNS = 1.5  # digits
_MOST_LINES = 36  # of one part
_MOST_CHARACTERS = 24  # on one line of a cell


def write_table(rows: Rows, stubs: int, title: str, note: str, followers: Collection[str]) -> str:
    """The first row is the header. A column headed by a follower stays with the one before it."""
    header, *body = map(_wrapped, rows)
    lines = [line for row in (header, *body) for line in row]
    widths = [max(map(_width, column)) + _BETWEEN_COLUMNS for column in zip(*lines, strict=True)]
    size = next((size for size, room in _SIZES.items() if sum(widths) <= room), r"\scriptsize")
    runs: list[list[int]] = []
    for index in range(stubs, len(widths)):
        if not runs or rows[0][index] not in followers:
            runs.append([])
        runs[-1].append(index)
    room = _SIZES[size] - sum(widths[:stubs])
    panels = _packed(runs, [sum(widths[index] for index in run) for run in runs], room)
    pages = _packed(body, [len(row) for row in body], _MOST_LINES)
    parts = [([*range(stubs), *panel], page) for panel in panels for page in pages]
    captions = [f"{title}. {note}", *[f"{title}, continued. {note}"] * (len(parts) - 1)]

    def typeset(lines: Rows, columns: list[int]) -> list[str]:
        return [" & ".join(escape(line[index]) for index in columns) + r" \\" for line in lines]

    return "".join(
        f"{line}\n"
        for (columns, page), caption in zip(parts, captions, strict=True)
        for line in (
            rf"\begin{{table}}[htbp]\centering{size}\setlength{{\tabcolsep}}{{3pt}}",
            rf"\caption{{{escape(caption)}}}",
            rf"\begin{{tabular}}{{{'l' * stubs}{'r' * (len(columns) - stubs)}}}",
            *(r"\hline", *typeset(header, columns), r"\hline", *typeset(page, columns), r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        )
    )


def _wrapped(row: Sequence[str]) -> list[tuple[str, ...]]:
    return list(zip_longest(*(wrap(cell, _MOST_CHARACTERS) or [""] for cell in row), fillvalue=""))


def _width(text: str) -> float:
    """In digits of Computer Modern, and rather too much than too little."""
    spelt = "".join(each if each in "−×≥" else ascii(each)[1:-1] for each in text)
    wide = sum(each.isupper() or each in "+−×≥%<>=&#@mw" for each in spelt)
    narrow = sum(each in ".,[]-ijl " for each in spelt)
    return len(spelt) + 0.65 * wide - 0.3 * narrow


def _packed(runs: Sequence[list[T]], sizes: Sequence[float], room: float) -> list[list[T]]:
    """The runs, joined for as long as they fit."""
    parts: list[list[T]] = [[]]
    used = 0.0
    for run, size in zip(runs, sizes, strict=True):
        if parts[-1] and used + size > room:
            parts.append([])
            used = 0
        parts[-1] += run
        used += size
    return parts
