"""A manuscript as plain text, with its markup resolved. Every line keeps its number."""

import io
import logging
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from verify.files.text import Unreadable, read_bytes, read_text
from verify.terms.errors import VerifyError

_MARKDOWN_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_LATEX_COMMENT = re.compile(r"\\.|(%.*)")
_LATEX_PREAMBLE = re.compile(r"\A.*?(?=\\begin\{document\})", re.DOTALL)
# What is in the file but not on the page. One that is never closed runs to the end.
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|\\iffalse\b.*?(?:\\else\b|\\fi\b|\Z)"
    r"|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)|^\\end\{document\}.*",
    re.DOTALL | re.MULTILINE,
)
_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|def)\b")

# In order. Formulas are LaTeX in Markdown too.
_MARKUP = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\\(?:cite|ref|eqref|[cC]ref|autoref|label|url|input|include|[vh]space|setlength|"
         r"resizebox|scalebox|renewcommand\{\\arraystretch)"
         r"[a-z*}]{0,12}(?:\[[^]\n]{0,200}\]|\{[^}\n]{0,500}\}){1,2}", " "),
        (r"[\d.]{1,9} ?(?:\\(?:text|line|column|base)\w{1,9}|(?:pt|cm|mm|em|ex)\b)", " "),
        (r"\{,\}|(?<=\d)(?:\\,|[\u2009\u202f])(?=\d{3}(?!\d))", ","),
        (r"\{\.\}", "."),
        (r"table-format ?= ?[-+\d.e]{1,12}", " "),
        (r"\\(?:SI|qty)range\{([^}\n]{1,30})\}\{([^}\n]{1,30})\}", r" \1 to \2"),
        (r"\\percent(?![a-z])", "%"),
        (r"\\times(?![a-z]) ?", "×"),
        (r"\\pm(?![a-z])", "±"),
        (r"\\textminus(?![a-z]) ?|&minus;|\{-\}|(?<=\$)-(?!-) ?", "−"),
        (r"(?<=[{_])--?(?=[\d.])|(?<![\d%}$-])--(?=[\d.])", "−"),
        (r"\\S(?![a-zA-Z])", "§"),
        (r"\\(?=%)|\\(?:text|math)(?:bf|it|rm|sf|tt)?(?=\{)|\\(?:num|emph)(?=\{)|\$|\*\*", ""),
        (r"\\[,;:! ]|[~\u00a0\u2009\u202f]", " "),
        (r"(?<=[\d%])--(?=[\d.])", "–"),
        (r"[{}]", ""),
    ]
]  # fmt: skip

# Text copied from arXiv's HTML has each formula twice: as rendered, then as its source.
_ECHOES = [
    (re.compile(pattern), once)
    for pattern, once in [
        (r"((?:\d\.\d{1,9}×|\d×)?)10−(\d{1,3})(?=\1(?:10)\^[-−]\2(?!\d))", ""),
        (r"(?<![\d.])([+−]?(\d[\d,]{0,12}\.\d{1,30}[%×]?))[+-]?\2", r"\1"),
        (r"(?<![\d.,])(\d{1,3}(?:,\d{3}){1,4})\1", r"\1"),
        (r"(?<!\d)(\d{1,9})→(\d{1,9})\1\\(?:rightarrow|to) ?\2", r" \1 → \2 "),
    ]
]


@dataclass
class Manuscript:
    file: str
    text: str
    page_starts: list[int]  # of a PDF

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self.text))]

    def line_at(self, position: int) -> int | None:
        return None if self.page_starts else bisect_right(self._line_starts, position)

    def page_at(self, position: int) -> int | None:
        return bisect_right(self.page_starts, position) or None


def read_manuscript(file: str) -> Manuscript:
    path = Path(file)
    try:
        data = read_bytes(path)
        if data.startswith(b"PK\3\4"):
            raise Unreadable("It is a word processor's file or an archive. Save it as PDF or text.")
        if b"%PDF-" in data[:1024]:
            return _from_pages(file, _pdf_pages(data))
        text = re.sub("\r\n?", "\n", read_text(path))
        if not text.strip():
            raise Unreadable("It is empty.")
    except Unreadable as error:
        raise VerifyError(f"The manuscript {file} cannot be used. {error}") from None
    is_latex = path.suffix.lower() in (".tex", ".ltx") or "\\begin{document}" in text
    text = _latex_body(text) if is_latex else _MARKDOWN_ESCAPE.sub(r"\1", text)
    text = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), text)
    return Manuscript(file, _plain(text), [])


def _pdf_pages(data: bytes) -> list[str]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except Exception as error:  # pypdf documents that a broken file can raise anything.
        raise Unreadable(f"Its PDF cannot be read: {error}.") from None
    if not any(page.strip() for page in pages):
        raise Unreadable("It holds no text, as a scan does not. Give the source instead.")
    return pages


def _from_pages(file: str, pages: list[str]) -> Manuscript:
    # TeX sets a formula's point and comma in another font, and a reader puts a space by them.
    texts = [re.sub(r"(?<=\d) \.(?=\d)", ".", _plain(page)) + "\n" for page in pages]
    starts = [0]
    for text in texts[:-1]:
        starts.append(starts[-1] + len(text))
    return Manuscript(file, "".join(texts), starts)


def _latex_body(text: str) -> str:
    """Without comments, and of the preamble only the macros, which often hold the results."""

    def macros(preamble: re.Match[str]) -> str:
        return "\n".join(
            line if _DEFINITION.match(line) else "" for line in preamble[0].split("\n")
        )

    return _LATEX_PREAMBLE.sub(macros, _LATEX_COMMENT.sub(lambda m: "" if m[1] else m[0], text))


def _plain(text: str) -> str:
    for pattern, plain in _MARKUP + _ECHOES:
        text = pattern.sub(plain, text)
    return text
