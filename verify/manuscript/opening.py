"""Gives each manuscript file to the reader for its kind.

The PDF and LaTeX readers are imported on use, because their libraries are slow to load.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from verify.files import Unreadable, decode_text, read_bytes
from verify.findings import VerifyError
from verify.manuscript.document import Manuscript
from verify.manuscript.html import read_html
from verify.manuscript.text import read_plain

_LATEX_SUFFIXES = (".tex", ".ltx", ".sty")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_ARCHIVE_SUFFIXES = (".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".zip", ".7z", ".rar")

# arXiv's downloads often have no suffix, so a file is also known by how it begins.
_HTML_START = re.compile(
    r"\s*(?:<!--[^>]*>\s*){0,9}<(?:\?xml|!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE
)
_ARCHIVE_START = re.compile(
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar(?:\0|  \0)",
    re.DOTALL,
)
# RTF, Word before 2007, PostScript, and a web page that was saved as one file (MHTML).
_OTHER_FORMAT_START = re.compile(rb"\{\\rtf|\xd0\xcf\x11\xe0|%!PS|From: <Saved by|MIME-Version:")

_IS_ARCHIVE = "It is an archive. Unpack it, and give its main file."


def read_manuscripts(files: Sequence[str]) -> list[Manuscript]:
    """Read the files. Raise `VerifyError` if one of them cannot be used at all."""
    manuscripts: list[Manuscript] = []
    latex: dict[str, str] = {}  # LaTeX files may include each other, so they are read together.
    for file in dict.fromkeys(files):
        try:
            read = _read(file)
        except Unreadable as error:
            raise VerifyError(f"The manuscript {file} cannot be used. {error}") from None
        if isinstance(read, Manuscript):
            manuscripts.append(read)
        else:
            latex[file] = read
    if latex:
        from verify.manuscript.latex.documents import read_latex

        manuscripts += read_latex(latex)
    return manuscripts


def _read(file: str) -> Manuscript | str:
    """Read one file. For LaTeX, return only its source."""
    path = Path(file)
    suffix = path.suffix.lower()
    if suffix in _ARCHIVE_SUFFIXES and path.is_file():
        raise Unreadable(_IS_ARCHIVE)
    data = read_bytes(path)
    _refuse_other_formats(data)

    is_latex = suffix in _LATEX_SUFFIXES
    has_pdf_header = data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and not is_latex)
    if has_pdf_header or suffix == ".pdf":
        from verify.manuscript.pdf import read_pdf

        return read_pdf(file, data)

    text = decode_text(data)
    if suffix in _HTML_SUFFIXES or _HTML_START.match(text):
        return read_html(file, text)
    if is_latex or "\\begin{document}" in text:
        return text
    return read_plain(file, text)


def _refuse_other_formats(data: bytes) -> None:
    """Refuse a file whose markup or packing would be taken for its text."""
    if _ARCHIVE_START.match(data):
        raise Unreadable(_IS_ARCHIVE)
    if data.startswith(b"PK\3\4"):
        raise Unreadable(
            "It is a word processor's file or an archive. Save it as PDF or text, or unpack it."
        )
    if _OTHER_FORMAT_START.match(data):
        raise Unreadable("It is not PDF, LaTeX, HTML, Markdown or plain text. Save it as PDF.")
    if not data.strip():
        raise Unreadable("It is empty.")
