"""Digits that number the lines or the page, and are no part of the text."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from verify.release.manuscript.pdf.glyphs import Glyph
from verify.release.manuscript.pdf.lines import SMALLER, WIDE, Line, size_of, text_of, trim

_MOST_DIGITS = 5
_STEPS = (1, 2, 5, 10)  # Not every line need bear its number.
_WIDEST = 15_000  # points; no PDF's page is wider


class _Label(NamedTuple):
    """A whole number that stands apart at one end of a line, or alone."""

    row: int
    glyphs: Line
    is_small: bool

    @property
    def value(self) -> int:
        return int("".join(glyph.text for glyph in self.glyphs))


def without_line_numbers(lines: list[Line]) -> list[Line]:
    """They show two of three marks: smaller type, a strip of the page to themselves, counting up.

    A table's first or last column may show any one.
    """
    if not lines:
        return []
    usual = size_of([glyph for line in lines for glyph in line])
    labels = [label for row, line in enumerate(lines) for label in _labels(row, line, usual)]
    rest = _without(lines, labels)
    crossings = _crossings(rest)
    found: list[_Label] = []
    for column in _columns(labels):
        middle = round((column[0].glyphs[0].left + column[0].glyphs[-1].right) / 2)
        is_clear = crossings.get(middle, 0) <= len(column) // 10  # A wide table may stick out.
        steps = [after.value - before.value for before, after in pairwise(column)]
        counts_up = bool(steps) and 4 * sum(step in _STEPS for step in steps) >= 3 * len(steps)
        beside = [rest[label.row] for label in column if rest[label.row]]
        is_in_table = bool(beside) and not any(map(_is_prose, beside))
        if all(label.is_small for label in column):
            is_numbering = counts_up or (is_clear and (len(column) == 1 or not is_in_table))
        else:
            is_numbering = counts_up and is_clear and not is_in_table
        found += column if is_numbering else []
    # The next column may have a single number, and a line that sticks out into its strip.
    following = {(round(e.glyphs[0].size), e.value + step) for e in found for step in _STEPS}
    found += [e for e in labels if e.is_small and (round(e.glyphs[0].size), e.value) in following]
    return [line for line in _without(lines, found) if line]


def without_page_number(lines: list[Line]) -> list[Line]:
    """It stands alone, well above or below all else."""
    heights = sorted(line[0].baseline for line in lines)

    def is_page_number(line: Line) -> bool:
        if len(line) > _MOST_DIGITS or not text_of(line).isdecimal():
            return False
        height, apart = line[0].baseline, 1.8 * line[0].size
        if len(heights) == 1:
            return True
        return height < heights[1] - apart or height > heights[-2] + apart

    return [line for line in lines if not is_page_number(line)]


def _labels(row: int, line: Line, usual_size: float) -> Iterator[_Label]:
    for glyphs in (line, line[::-1]):
        run = glyphs[:1]
        for glyph in glyphs[1 : _MOST_DIGITS + 1]:
            if glyph.text.isspace() or _distance(run[-1], glyph) > 0.1 * min(
                glyph.size, run[0].size
            ):
                break
            if abs(glyph.size - run[0].size) > 0.1:
                break
            run.append(glyph)
        if len(run) > _MOST_DIGITS or not all(glyph.text.isdecimal() for glyph in run):
            continue
        rest = trim(glyphs[len(run) :])
        if not rest:
            yield _Label(row, line, run[0].size < SMALLER * usual_size)
            return
        is_small = run[0].size < SMALLER * size_of(rest)
        if _distance(run[-1], rest[0]) > (WIDE / 2 if is_small else WIDE) * rest[0].size:
            yield _Label(row, run if glyphs is line else run[::-1], is_small)


def _distance(one: Glyph, other: Glyph) -> float:
    return max(one.left - other.right, other.left - one.right)


def _columns(labels: list[_Label]) -> Iterator[list[_Label]]:
    """Labels of one size that stand above each other, in the file's order."""
    column: list[_Label] = []
    reach = 0.0
    for label in sorted(labels, key=lambda each: (round(each.glyphs[0].size), each.glyphs[0].left)):
        first = label.glyphs[0]
        if column and (first.left > reach or round(first.size) != round(column[0].glyphs[0].size)):
            yield sorted(column, key=lambda each: each.row)
            column = []
        reach = max(reach, label.glyphs[-1].right) if column else label.glyphs[-1].right
        column.append(label)
    if column:
        yield sorted(column, key=lambda each: each.row)


def _crossings(lines: list[Line]) -> dict[int, int]:
    """How many lines cross each whole point from the left."""
    changes: Counter[int] = Counter()
    for line in filter(None, lines):
        changes[round(max(-_WIDEST, min(glyph.left for glyph in line)))] += 1
        changes[round(min(_WIDEST, max(glyph.right for glyph in line))) + 1] -= 1
    points = range(min(changes, default=0), max(changes, default=0))
    return dict(zip(points, accumulate(changes[point] for point in points), strict=True))


def _is_prose(line: Line) -> bool:
    words = text_of(line).split()
    return sum(word.isalpha() for word in words) > max(3, len(words) / 2)


def _without(lines: list[Line], labels: list[_Label]) -> list[Line]:
    dropped = {id(glyph) for label in labels for glyph in label.glyphs}
    return [trim([glyph for glyph in line if id(glyph) not in dropped]) for line in lines]
