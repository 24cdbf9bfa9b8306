"""Glyphs to lines, and a line to its text."""

from collections.abc import Iterable
from itertools import pairwise
from statistics import median_low

from verify.release.manuscript.document import GAP, RAISED, THIN, mark_superscripts
from verify.release.manuscript.pdf.glyphs import Glyph

Line = list[Glyph]

# In units of the font's size:
_NEW_LINE = 0.7  # No exponent is raised so far.
_SHIFT = 0.12  # of a baseline
_SPACE = 0.1
_WIDEST_THIN = 0.21  # A browser makes a thin space a fifth wide, as a shrunk word's space is.
WIDE = 0.55  # more than a word's space, unless the line is stretched
SMALLER = 0.86
# In widths of a digit. A thin space is a third; a word's space shrinks to 0.38 in Times.
_THIN_SPACE = 0.36


def into_lines(glyphs: Iterable[Glyph]) -> list[Line]:
    lines: list[Line] = []
    largest = None
    for glyph in glyphs:
        size = max(glyph.size, largest.size) if largest else 0
        if largest is None or abs(glyph.baseline - largest.baseline) > _NEW_LINE * size:
            lines.append([])
            largest = glyph
        elif glyph.size > largest.size:
            largest = glyph
        lines[-1].append(glyph)
    return [trimmed for line in lines if (trimmed := trim(_left_to_right(line)))]


def _left_to_right(line: Line) -> Line:
    """After a raised mark, the library may put the line's number in the midst of its words."""
    runs = [line[:1]]
    for before, glyph in pairwise(line):
        size = max(before.size, glyph.size)
        if not before.left - WIDE * size <= glyph.left <= before.right + WIDE * size:
            runs.append([])
        runs[-1].append(glyph)
    return [glyph for run in sorted(runs, key=lambda run: run[0].left) for glyph in run]


def trim(line: Line) -> Line:
    inked = [index for index, glyph in enumerate(line) if not glyph.text.isspace()]
    return line[inked[0] : inked[-1] + 1] if inked else []


def size_of(line: Line) -> float:
    return median_low(glyph.size for glyph in line)


def text_of(line: Line) -> str:
    largest = max(line, key=lambda glyph: glyph.size)
    word_space = _word_space(line)
    parts = [RAISED if _is_raised(line[0], largest) else "", line[0].text]
    for (before, glyph), after in zip(pairwise(line), [*line[2:], line[-1]], strict=False):
        is_thin = glyph.text == " " and after.left - before.right < _WIDEST_THIN * glyph.size
        parts += _between(before, glyph, word_space), THIN if is_thin else glyph.text
    return mark_superscripts("".join(parts))


def _is_raised(glyph: Glyph, beside: Glyph) -> bool:
    is_smaller = glyph.size < SMALLER * beside.size
    return is_smaller and glyph.baseline - beside.baseline > _SHIFT * beside.size


def _word_space(line: Line) -> float:
    gaps = (
        gap
        for before, glyph in pairwise(line)
        if glyph.text.isalpha() and (gap := glyph.left - before.right) > _SPACE * glyph.size
    )
    return min(gaps, default=0)


def _between(before: Glyph, glyph: Glyph, word_space: float) -> str:
    size = max(before.size, glyph.size)
    gap = glyph.left - before.right
    is_shifted = abs(glyph.baseline - before.baseline) > _SHIFT * size
    if gap > WIDE * size or (glyph.left < before.left - WIDE * size and not is_shifted):
        return GAP
    if is_shifted:
        return RAISED if _is_raised(glyph, before) and gap < 2 * _SPACE * size else " "
    if before.text.isspace() or glyph.text.isspace():
        return ""
    if before.text.isdigit() and glyph.text.isdigit():
        width = min(before.right - before.left, glyph.right - glyph.left)
        thin = max(_THIN_SPACE * width, _SPACE * size, min(_WIDEST_THIN * size, 0.85 * word_space))
        if min(before.size, glyph.size) < SMALLER * size or gap > thin:
            return " "
        return THIN if gap > _SPACE * size else ""
    return " " if gap > _SPACE * size else ""
