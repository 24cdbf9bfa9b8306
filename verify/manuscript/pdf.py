"""Reads a PDF in a child process, so that a file that loops or fills memory ends only that process.

`read_pdf` runs in the parent. It starts this module as a program, whose `main` reads the pages.
"""

import faulthandler
import json
import os
import re
import subprocess
import sys
import time
import zlib
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from verify.files import Unreadable
from verify.findings import Finding
from verify.limits import MIB, format_size
from verify.manuscript.document import LIMITS, UNREADABLE, Manuscript, TextOrigin
from verify.manuscript.pdf_glyphs import largest_image, read_glyphs
from verify.manuscript.pdf_layout import (
    into_lines,
    size_of,
    text_of,
    without_line_numbers,
    without_page_number,
)

if sys.platform == "linux":
    import resource

# A minus that ends a line. It follows no digit or letter, and is not alone in a table's last cell.
_LOOSE_MINUS = re.compile(rf"(?<![\w%×)\]–−-])(?<![\d%–−—-]\t)[-–−{UNREADABLE}]$")
# TeX may break a formula after an operator, as in "x −".
_OPERATOR_LAST = re.compile(r"(?:(?<![\w'’])[b-zα-ω𝑎-𝑧]|\d) −$")
_NUMBER_FIRST = re.compile(r"\.?\d")
_PACKED = re.compile(
    rb"/Filter\s?\[?\s?/FlateDecode[^<>]{0,200}>>\s{0,9}stream\r?\n(?!\s*endstream)"
)
_MOST_SKIPPED = 30  # lines of footnotes between a minus and its number
_FOOTNOTE_SIZE = 0.93  # as a share of the size of the text
_SCAN_COVER = 0.7  # the share of its page that a scan covers
_STAMP = 200  # characters; a scan may bear so many as a header or a watermark


class _Line(NamedTuple):
    """One line of text on a page."""

    page: int
    text: str
    size: float
    is_outermost: bool  # the first or last of its page


def read_pdf(file: str, data: bytes) -> Manuscript:
    """Return the text of a PDF. Raise `Unreadable` if none of it can be used."""
    # The library would mend a file that is cut short, and show what pages are left.
    if b"%PDF-" not in data[:1024] or b"%%EOF" not in data[-4096:]:
        raise Unreadable("The PDF cannot be read. It is broken, cut short, or no PDF at all.")
    # -P, and no empty entry: nothing is imported from the folder that we happen to be in.
    path = os.pathsep.join(filter(None, sys.path))
    ran = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=data,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": path},
    )
    if ran.returncode:
        raise Unreadable(
            "The PDF cannot be read. It is broken, or reading it takes more than "
            f"{LIMITS.pdf_seconds} seconds or {format_size(LIMITS.pdf_memory)} of memory."
        )
    answer = json.loads(ran.stdout)
    if "refusal" in answer:
        raise Unreadable(answer["refusal"])
    starts = accumulate(map(len, answer["pages"][:-1]), initial=0)
    places = [TextOrigin(start, file, page=page) for page, start in enumerate(starts, 1)]
    unread = tuple(Finding("manuscript-unread", message, file) for message in answer["unread"])
    return Manuscript(file, "".join(answer["pages"]), places, (Path(file).resolve(),), unread)


def main() -> None:
    """Read a PDF from standard input, and print its text or a refusal as JSON."""
    _limit_memory()
    try:
        pages, unread = read_pages(sys.stdin.buffer.read())
        json.dump({"pages": pages, "unread": unread}, sys.stdout)
    except Unreadable as error:
        json.dump({"refusal": str(error)}, sys.stdout)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        cause = "encrypted. Save it with no password." if is_locked else "broken."
        json.dump({"refusal": f"The PDF cannot be read. It is {cause}"}, sys.stdout)


def read_pages(data: bytes) -> tuple[list[str], list[str]]:
    """Return the text of each page, and a sentence for each page that cannot be read."""
    started = time.monotonic()

    def allow_time(pages: int) -> None:
        # Its watchdog ends this process even in the midst of the library's own code.
        allowed = LIMITS.pdf_seconds + pages / 2 - (time.monotonic() - started)
        faulthandler.dump_traceback_later(max(allowed, 0.01), exit=True)

    allow_time(0)
    document = pypdfium2.PdfDocument(data)
    if len(document) > LIMITS.pdf_pages:
        raise Unreadable(f"It is over the limit of {LIMITS.pdf_pages:,} pages.")
    if raw.FPDF_GetSecurityHandlerRevision(document) < 0 and _is_damaged(data):
        raise Unreadable("The PDF cannot be read. It is broken: a part of it does not unpack.")
    rows: list[_Line] = []
    unread = []
    for index in range(len(document)):
        allow_time(index)
        page = document[index]
        on_page = _read_lines(page, index)
        cause = _why_unread(page, "".join(row.text for row in on_page))
        if cause:
            unread.append(f"Page {index + 1} of the manuscript was not read. {cause}")
        else:
            rows += on_page
        page.close()
    if not rows:
        raise Unreadable(
            "It holds no text that can be read, and may be a scan. Give the source instead."
        )
    pages: list[list[str]] = [[] for _ in range(len(document))]
    for row, text in zip(rows, _with_signs_carried(rows), strict=True):
        pages[row.page].append(text + "\n")
    return ["".join(page) for page in pages], unread


def _read_lines(page: pypdfium2.PdfPage, index: int) -> list[_Line]:
    lines = without_page_number(without_line_numbers(into_lines(read_glyphs(page))))
    return [
        _Line(index, text_of(line), size_of(line), is_outermost=row in (0, len(lines) - 1))
        for row, line in enumerate(lines)
    ]


def _limit_memory() -> None:
    """Cap this process's memory, on the one system where the cap is reliable."""
    if sys.platform == "linux":
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        most = LIMITS.pdf_memory if hard < 0 else min(hard, LIMITS.pdf_memory)
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _is_damaged(data: bytes) -> bool:
    """Tell whether a stream fails to unpack. The library would show an empty page for it."""
    for packed in _PACKED.finditer(data):
        end = data.find(b"endstream", packed.end())
        try:
            zlib.decompressobj().decompress(memoryview(data)[packed.end() : end], 4 * MIB)
        except zlib.error:
            return True
    return False


def _why_unread(page: pypdfium2.PdfPage, text: str) -> str | None:
    """Return why the page's text cannot be used, or None if it can."""
    if text.count(UNREADABLE) > len(text) / 2:
        return "Its fonts do not say which characters they draw."
    if len(text) < _STAMP and largest_image(page) > (_SCAN_COVER if text else 0):
        return "It is a picture, such as a scan."
    if not text and any(page.get_objects([raw.FPDF_PAGEOBJ_PATH])):
        return "It is a drawing with no text."
    return None


def _with_signs_carried(rows: list[_Line]) -> list[str]:
    """Move a minus that ends a line to the number that opens the next line.

    Footnotes and running headers between the two are passed over.
    """
    texts = [row.text for row in rows]
    shapes = [re.sub(r"\d+", "", text) for text in texts]
    repeated = Counter(shape for row, shape in zip(rows, shapes, strict=True) if row.is_outermost)
    for index, row in enumerate(rows):
        minus = _LOOSE_MINUS.search(texts[index])
        if not minus or _OPERATOR_LAST.search(texts[index]):
            continue
        for ahead in range(index + 1, min(index + _MOST_SKIPPED, len(rows))):
            is_header = rows[ahead].is_outermost and repeated[shapes[ahead]] > 1
            if is_header or rows[ahead].size < _FOOTNOTE_SIZE * row.size:
                continue
            if _NUMBER_FIRST.match(texts[ahead]):
                texts[index], texts[ahead] = texts[index][:-1], minus[0] + texts[ahead]
            break
    return texts


if __name__ == "__main__":
    main()
