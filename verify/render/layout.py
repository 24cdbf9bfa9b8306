"""Lays out text for a terminal: colour, columns and wrapping.

Every function here spells out control characters, so a release's text cannot drive the terminal.
"""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

import click

from verify.text import escape_controls

_COLORS = {
    **dict.fromkeys(("verified", "match", "compatible", "holds", "ok"), "green"),
    **dict.fromkeys(("failed", "mismatch", "invalid", "fails", "FAIL", "finding"), "red"),
    **dict.fromkeys(("incomplete", "unchecked", "cannot-tell", "skip"), "yellow"),
    **dict.fromkeys(("gap", "reservation"), "yellow"),
}
_PIPED_WIDTH = 80
_LEAST_WIDTH = 40
_WIDEST_COLUMN = 60
# What is never broken: `code`, an interval, and a command with all that follows it.
_UNBROKEN = r"`[^`]*`|\[[^\s,]{1,20}, [^\s,]{1,20}\]|(?<=: )verify-release .*"
_GLUE = "\0"  # It stands for a space that may not be broken. Escaped text never holds it.


def line_width() -> int:
    """Return the terminal's width, or 80 if the output goes to a pipe or a file."""
    if not sys.stdout.isatty():
        return _PIPED_WIDTH
    return max(_LEAST_WIDTH, shutil.get_terminal_size().columns)


def bold(text: object) -> str:
    """Return text in bold."""
    return click.style(escape_controls(text), bold=True)


def colored(verdict: str, text: str = "") -> str:
    """Return a verdict, or other text, in that verdict's colour."""
    return click.style(escape_controls(text or verdict), fg=_COLORS.get(verdict), bold=True)


def wrap(text: str, indent: str = "", hanging: str = "", paths: Iterable[str] = ()) -> list[str]:
    """Break plain text into lines that fit. No word, command or one of the `paths` is broken.

    The first line starts with `indent`, and each later one with `hanging`, or else `indent`.
    """
    spaced = [re.escape(escape_controls(path)) for path in paths if " " in path]
    glued = re.sub(
        "|".join([_UNBROKEN, *spaced]),
        lambda found: found[0].replace(" ", _GLUE),
        escape_controls(text),
    )
    lines = textwrap.wrap(
        glued,
        line_width(),
        initial_indent=indent,
        subsequent_indent=hanging or indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace(_GLUE, " ") for line in lines]


def labelled(
    label: str, text: str, color: str = "", hanging: str = "  ", paths: Iterable[str] = ()
) -> list[str]:
    """Wrap text after a label, which is bold and in the colour of the verdict `color`."""
    label = escape_controls(label)
    first, *rest = wrap(text, f"{label} ", hanging, paths) or [label]
    return [colored(color, label) + first[len(label) :], *rest]


def facts(pairs: Iterable[tuple[str, str]], indent: str = "") -> list[str]:
    """List names and their texts in two columns, wrapping the texts."""
    listed = list(pairs)
    width = max((len(name) for name, _ in listed), default=0) + 2
    lines = []
    for name, text in listed:
        lines += wrap(text, indent + name.ljust(width), indent + " " * width)
    return lines


def columns(rows: Iterable[Sequence[object]], indent: str = "") -> list[str]:
    """Align rows under the first, their header. Nothing wraps, so `grep` finds whole rows."""
    table = [[escape_controls("" if value is None else value) for value in row] for row in rows]
    widths = [min(_WIDEST_COLUMN, max(map(len, column))) for column in zip(*table, strict=True)]
    lines = [indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    return [click.style(lines[0], bold=True), *lines[1:]]


def paragraphs(*blocks: Iterable[str]) -> list[str]:
    """Join blocks of lines with a blank line between them, leaving out the empty ones."""
    lines: list[str] = []
    for block in map(list, blocks):
        if lines and block:
            lines.append("")
        lines += block
    return lines


def first_that_fits(versions: Iterable[list[str]], most_rows: int) -> list[str]:
    """Return the first version that takes at most so many rows, or else the last."""
    lines: list[str] = []
    for lines in versions:
        if len(lines) <= most_rows:
            break
    return lines


def more_line(left_out: int, noun: str = "") -> list[str]:
    """Return a line that counts what a list leaves out, or nothing if it is whole."""
    if left_out <= 0:
        return []
    more = f"{left_out:,} more {noun}".rstrip()
    return [f"… and {more}. -v lists them all."]
