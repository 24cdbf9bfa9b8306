"""Joins a page's glyphs into lines of text, and removes line numbers and page numbers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from statistics import median_low
from typing import NamedTuple

from verify.manuscript.document import GAP, RAISED, THIN, normalise
from verify.manuscript.pdf_glyphs import Glyph

GlyphLine = list[Glyph]

# In units of the font's size:
_NEW_LINE = 0.7  # No exponent is raised so far.
_SHIFT = 0.12  # of a baseline
_SPACE = 0.1
_WIDEST_THIN = 0.21  # A browser makes a thin space a fifth wide, as a shrunk word's space is.
_WIDE = 0.55  # more than a word's space, unless the line is stretched
_SMALLER = 0.86  # Type below this size is an exponent's, a mark's or a line number's.
# In widths of a digit. A thin space is a third; a word's space shrinks to 0.38 in Times.
_THIN_SPACE = 0.36

_MOST_DIGITS = 5  # of a line's or a page's number
_STEPS = (1, 2, 5, 10)  # Not every line need bear its number.
_WIDEST = 15_000  # points; no PDF's page is wider


class _MarginNumber(NamedTuple):
    """A whole number that stands apart at one end of a line, or alone."""

    row: int
    glyphs: GlyphLine
    is_small: bool

    @property
    def size(self) -> int:
        return round(self.glyphs[0].size)

    @property
    def value(self) -> int:
        return int("".join(glyph.text for glyph in self.glyphs))


def into_lines(glyphs: Iterable[Glyph]) -> list[GlyphLine]:
    """Group glyphs into lines. A new line begins where the baseline jumps."""
    lines: list[GlyphLine] = []
    largest = None
    for glyph in glyphs:
        size = max(glyph.size, largest.size) if largest else 0
        if largest is None or abs(glyph.baseline - largest.baseline) > _NEW_LINE * size:
            lines.append([])
            largest = glyph
        elif glyph.size > largest.size:
            largest = glyph
        lines[-1].append(glyph)
    trimmed = [_trim(_left_to_right(line)) for line in lines]
    return [line for line in trimmed if line]


def size_of(line: GlyphLine) -> float:
    """Return the usual font size of a line."""
    return median_low(glyph.size for glyph in line)


def text_of(line: GlyphLine) -> str:
    """Return a line's text, with its spaces, thin spaces, table gaps and raised text marked."""
    largest = max(line, key=lambda glyph: glyph.size)
    word_space = _word_space(line)
    parts = [RAISED if _is_raised(line[0], largest) else "", line[0].text]
    for (before, glyph), after in zip(pairwise(line), [*line[2:], line[-1]], strict=False):
        is_thin = glyph.text == " " and after.left - before.right < _WIDEST_THIN * glyph.size
        parts += _between(before, glyph, word_space), THIN if is_thin else glyph.text
    return normalise("".join(parts))


def without_line_numbers(lines: list[GlyphLine]) -> list[GlyphLine]:
    """Remove the line numbers of a review copy."""
    if not lines:
        return []
    usual = size_of([glyph for line in lines for glyph in line])
    labels = [label for row, line in enumerate(lines) for label in _labels(row, line, usual)]
    rest = _without(lines, labels)
    crossings = _crossings(rest)
    found: list[_MarginNumber] = []
    for column in _columns(labels):
        if _is_numbering(column, rest, crossings):
            found += column
    # The next column may have a single number, and a line that sticks out into its strip.
    following = {(label.size, label.value + step) for label in found for step in _STEPS}
    found += [
        label for label in labels if label.is_small and (label.size, label.value) in following
    ]
    return [line for line in _without(lines, found) if line]


def without_page_number(lines: list[GlyphLine]) -> list[GlyphLine]:
    """Remove a number that stands alone, well above or below all other lines."""
    heights = sorted(line[0].baseline for line in lines)

    def is_page_number(line: GlyphLine) -> bool:
        if len(line) > _MOST_DIGITS or not text_of(line).isdecimal():
            return False
        height, apart = line[0].baseline, 1.8 * line[0].size
        if len(heights) == 1:
            return True
        return height < heights[1] - apart or height > heights[-2] + apart

    return [line for line in lines if not is_page_number(line)]


def _trim(line: GlyphLine) -> GlyphLine:
    """Return the line without the spaces at its ends."""
    inked = [index for index, glyph in enumerate(line) if not glyph.text.isspace()]
    return line[inked[0] : inked[-1] + 1] if inked else []


def _left_to_right(line: GlyphLine) -> GlyphLine:
    """Sort a line's runs of glyphs by position.

    After a raised mark, the library may put the line's number in the midst of its words.
    """
    runs = [line[:1]]
    for before, glyph in pairwise(line):
        size = max(before.size, glyph.size)
        if not before.left - _WIDE * size <= glyph.left <= before.right + _WIDE * size:
            runs.append([])
        runs[-1].append(glyph)
    return [glyph for run in sorted(runs, key=lambda run: run[0].left) for glyph in run]


def _is_raised(glyph: Glyph, beside: Glyph) -> bool:
    is_smaller = glyph.size < _SMALLER * beside.size
    return is_smaller and glyph.baseline - beside.baseline > _SHIFT * beside.size


def _word_space(line: GlyphLine) -> float:
    """Return the narrowest space before a word of this line, or 0 if there is none."""
    spaces = []
    for before, glyph in pairwise(line):
        gap = glyph.left - before.right
        if glyph.text.isalpha() and gap > _SPACE * glyph.size:
            spaces.append(gap)
    return min(spaces, default=0)


def _between(before: Glyph, glyph: Glyph, word_space: float) -> str:
    """Return what separates two neighbouring glyphs: nothing, a space, a gap or a raise."""
    size = max(before.size, glyph.size)
    gap = glyph.left - before.right
    is_shifted = abs(glyph.baseline - before.baseline) > _SHIFT * size
    if gap > _WIDE * size or (glyph.left < before.left - _WIDE * size and not is_shifted):
        return GAP
    if is_shifted:
        return RAISED if _is_raised(glyph, before) and gap < 2 * _SPACE * size else " "
    if before.text.isspace() or glyph.text.isspace():
        return ""
    if before.text.isdigit() and glyph.text.isdigit():
        width = min(before.right - before.left, glyph.right - glyph.left)
        thin = max(_THIN_SPACE * width, _SPACE * size, min(_WIDEST_THIN * size, 0.85 * word_space))
        if min(before.size, glyph.size) < _SMALLER * size or gap > thin:
            return " "
        return THIN if gap > _SPACE * size else ""
    return " " if gap > _SPACE * size else ""


def _labels(row: int, line: GlyphLine, usual_size: float) -> Iterator[_MarginNumber]:
    """Yield the whole numbers that stand apart at either end of a line."""
    for glyphs in (line, line[::-1]):
        run = glyphs[:1]
        for glyph in glyphs[1 : _MOST_DIGITS + 1]:
            is_apart = _distance(run[-1], glyph) > _SPACE * min(glyph.size, run[0].size)
            if glyph.text.isspace() or is_apart or abs(glyph.size - run[0].size) > 0.1:
                break
            run.append(glyph)
        if len(run) > _MOST_DIGITS or not all(glyph.text.isdecimal() for glyph in run):
            continue
        rest = _trim(glyphs[len(run) :])
        if not rest:
            yield _MarginNumber(row, line, run[0].size < _SMALLER * usual_size)
            return
        is_small = run[0].size < _SMALLER * size_of(rest)
        if _distance(run[-1], rest[0]) > (_WIDE / 2 if is_small else _WIDE) * rest[0].size:
            yield _MarginNumber(row, run if glyphs is line else run[::-1], is_small)


def _distance(one: Glyph, other: Glyph) -> float:
    """Return the space between two glyphs of a line, whichever comes first."""
    return max(one.left - other.right, other.left - one.right)


def _columns(labels: list[_MarginNumber]) -> Iterator[list[_MarginNumber]]:
    """Group numbers of one size that stand above each other. Each group is in the file's order."""
    column: list[_MarginNumber] = []
    reach = 0.0
    for label in sorted(labels, key=lambda label: (label.size, label.glyphs[0].left)):
        if column and (label.glyphs[0].left > reach or label.size != column[0].size):
            yield sorted(column, key=lambda label: label.row)
            column = []
        reach = max(reach, label.glyphs[-1].right) if column else label.glyphs[-1].right
        column.append(label)
    if column:
        yield sorted(column, key=lambda label: label.row)


def _is_numbering(
    column: list[_MarginNumber], lines: list[GlyphLine], crossings: dict[int, int]
) -> bool:
    """Tell whether a column of numbers counts the page's lines, which are given without them.

    Line numbers show two of three signs: smaller type, a strip of the page to themselves, and
    counting up. A table's first or last column may show any one.
    """
    middle = round((column[0].glyphs[0].left + column[0].glyphs[-1].right) / 2)
    is_clear = crossings.get(middle, 0) <= len(column) // 10  # A wide table may stick out.
    steps = [after.value - before.value for before, after in pairwise(column)]
    counts_up = bool(steps) and sum(step in _STEPS for step in steps) >= 0.75 * len(steps)
    beside = [lines[label.row] for label in column if lines[label.row]]
    is_in_table = bool(beside) and not any(map(_is_prose, beside))
    if all(label.is_small for label in column):
        return counts_up or (is_clear and (len(column) == 1 or not is_in_table))
    return counts_up and is_clear and not is_in_table


def _crossings(lines: list[GlyphLine]) -> dict[int, int]:
    """Count the lines that cross each whole point, measured from the left of the page."""
    changes: Counter[int] = Counter()
    for line in filter(None, lines):
        changes[round(max(-_WIDEST, min(glyph.left for glyph in line)))] += 1
        changes[round(min(_WIDEST, max(glyph.right for glyph in line))) + 1] -= 1
    points = range(min(changes, default=0), max(changes, default=0))
    return dict(zip(points, accumulate(changes[point] for point in points), strict=True))


def _is_prose(line: GlyphLine) -> bool:
    words = text_of(line).split()
    return sum(word.isalpha() for word in words) > max(3, len(words) / 2)


def _without(lines: list[GlyphLine], labels: list[_MarginNumber]) -> list[GlyphLine]:
    """Return the lines without the glyphs of these numbers. A line may become empty."""
    dropped = {id(glyph) for label in labels for glyph in label.glyphs}
    return [_trim([glyph for glyph in line if id(glyph) not in dropped]) for line in lines]
