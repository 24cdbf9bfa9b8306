"""Reads from pypdfium2 what a page of a PDF shows: its glyphs and its pictures."""

import math
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from ctypes import addressof, c_double, c_uint
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from verify.files import Unreadable
from verify.manuscript.document import LIMITS, UNREADABLE

_Bounds = tuple[float, float, float, float]  # left, bottom, right, top

# The library gives a character past U+FFFF, such as a formula's 𝑥, as its two halves in UTF-16.
_CHARACTER = re.compile(r"[\ud800-\udbff][\udc00-\udfff]|.", re.DOTALL)


class Glyph(NamedTuple):
    """One character on a page.

    Positions are in points, along and across the glyph's own line, so that a sideways table reads
    as any other.
    """

    text: str
    left: float
    right: float
    baseline: float
    size: float


class _Setting(NamedTuple):
    """What the glyphs of one text object share."""

    size: float
    cosine: float
    sine: float
    is_visible: bool
    is_white: bool


def read_glyphs(page: pypdfium2.PdfPage) -> Iterator[Glyph]:
    """Yield the visible glyphs of a page, in the file's order."""
    with closing(page.get_textpage()) as text_page:
        handle = text_page.raw
        page_bounds = page.get_bbox()
        x, y, box = c_double(), c_double(), raw.FS_RECTF()
        backgrounds: list[_Bounds] | None = None  # found when first needed
        settings: dict[int, _Setting] = {}
        for index, text in _characters(text_page):
            text_object = raw.FPDFText_GetTextObject(handle, index)
            if not text_object:
                continue
            key = addressof(text_object.contents)
            if key not in settings:
                settings[key] = _setting(text_page, index)
            size, cosine, sine, is_visible, is_white = settings[key]
            raw.FPDFText_GetCharOrigin(handle, index, x, y)
            if not (is_visible and _contains(page_bounds, x.value, y.value)):
                continue
            if is_white:
                backgrounds = _backgrounds(page) if backgrounds is None else backgrounds
                if not any(_contains(bounds, x.value, y.value) for bounds in backgrounds):
                    continue
            raw.FPDFText_GetLooseCharBox(handle, index, box)
            yield Glyph(
                text=text,
                left=x.value * cosine + y.value * sine,
                right=max(box.left * cosine, box.right * cosine)
                + max(box.bottom * sine, box.top * sine),
                baseline=y.value * cosine - x.value * sine,
                size=size,
            )


def largest_image(page: pypdfium2.PdfPage) -> float:
    """Return the share of the page that its largest picture covers."""
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    areas = ((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return float(max(areas, default=0) / max(1, width * height))


def _setting(text_page: pypdfium2.PdfTextPage, index: int) -> _Setting:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
    angle = math.atan2(matrix.b, matrix.a)
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text_page, index))
    is_visible = size > 0 and mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE  # as a scan's guessed text
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint()
    has_colour = raw.FPDFText_GetFillColor(text_page, index, red, green, blue, alpha)
    is_only_filled = bool(has_colour) and mode == raw.FPDF_TEXTRENDERMODE_FILL
    is_clear = is_only_filled and alpha.value == 0
    is_white = is_only_filled and red.value == green.value == blue.value == 255
    return _Setting(size, math.cos(angle), math.sin(angle), is_visible and not is_clear, is_white)


def _backgrounds(page: pypdfium2.PdfPage) -> list[_Bounds]:
    """Return the bounds of each shape, picture and figure, on which white text may be seen."""
    objects = page.get_objects(max_depth=1)
    return [drawn.get_bounds() for drawn in objects if drawn.type != raw.FPDF_PAGEOBJ_TEXT]


def _contains(bounds: _Bounds, x: float, y: float) -> bool:
    left, bottom, right, top = bounds
    return left <= x <= right and bottom <= y <= top


def _characters(text_page: pypdfium2.PdfTextPage) -> Iterator[tuple[int, str]]:
    """Yield each glyph's index and character. That is `UNREADABLE` if its font gives none."""
    count = text_page.count_chars()
    if count > LIMITS.page_glyphs:
        raise Unreadable(f"A page is over the limit of {LIMITS.page_glyphs:,} characters.")
    handle = text_page.raw
    codes = [min(raw.FPDFText_GetUnicode(handle, index), sys.maxunicode) for index in range(count)]
    for found in _CHARACTER.finditer("".join(map(chr, codes))):
        index = found.start()
        if raw.FPDFText_IsGenerated(handle, index):
            continue  # the library's guess at a space or a line's end
        text = found[0].encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        if unicodedata.category(text).startswith("C"):
            is_hyphen = text == "\xad" or raw.FPDFText_IsHyphen(handle, index)
            text = "-" if is_hyphen else UNREADABLE
        yield index, text
