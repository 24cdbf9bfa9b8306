"""Reads plain text and Markdown, with the formulas and the HTML that they may hold."""

import re
from pathlib import Path

from verify.findings import Finding
from verify.manuscript.document import BULLET, Manuscript, TextOrigin, normalise
from verify.manuscript.formulas import FORMULA, STRUCK_OUT, resolve_notation, resolve_signs
from verify.manuscript.html import resolve_inline_html
from verify.manuscript.html_tree import BLOCK_TAGS, VOID_TAGS, name_set

_UNSHOWN = re.compile(
    r"`<!-- -->`\{=html\}"  # which pandoc puts between a formula and a digit
    r"|<!--(?s:.*?)(?:-->|\Z)"
    r"|(?<![{~])~~(?=[^\s~])[^~]{1,2000}(?<=\S)~~"  # struck out
    r"|\{--[^{}]{0,2000}--\}|\{>>[^{}]{0,2000}<<\}|\{~~[^{}~]{0,2000}~>"  # CriticMarkup
    rf"|{STRUCK_OUT.pattern}"
    r"|(?<=\]\()(?=[\d.]{0,99}[A-Za-z/#])[^\s()]{1,2000}(?: \"[^\"\n]{0,999}\")?(?=\))"  # a link
    r"|\{(?:[#.][\w:-]{1,99} )?(?:width|height)=[^{}\n]{0,200}\}"  # a picture's size
    r"|^\[[^\]^\n]{1,99}\]: (?:#|<>) .*",  # a comment in the form of a link's definition
    re.MULTILINE,
)

_HTML_TAGS = (BLOCK_TAGS | VOID_TAGS) | name_set(
    "a b i u s em strong span font small sup sub del ins strike mark code script style template "
    "thead tbody tfoot tr td th math semantics annotation mrow mi mn mo mtext msup msub mfrac"
)
_TAG = re.compile(r"</?(?P<name>[a-z][a-z0-9]*)(?:\s[^<>]{0,2000})?/?>", re.IGNORECASE)
_CODE_OR_TAG = re.compile(rf"`[^`\n]{{1,500}}`|{_TAG.pattern}|<", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{2,8};")

# Markdown's own markup and what it prints, applied in this order.
_MARKUP = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\\\(([-+])\\\)(?=\.?\d)", r"$\1$"),
        (r"\\([\"-+\-./<-@\[-`{-~])", r"\1"),  # an escape, but none of TeX's spaces, such as \,
        (r"(?m)^( {0,9})\+ ", rf"\1{BULLET}"),
        (r"\*\*|(?<=[-−+])[*_`](?=\.?\d)", ""),
    ]
]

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


def read_plain(file: str, text: str) -> Manuscript:
    """Return the text with its markup resolved. Every line keeps its number."""
    text = re.sub("\r\n?", "\n", text)
    text = _UNSHOWN.sub(lambda unshown: "\n" * unshown[0].count("\n"), text)
    text, unread = _without_html(file, text)
    text = normalise(FORMULA.sub(lambda formula: resolve_signs(formula[0]), text))
    for pattern, plain in _MARKUP:
        text = pattern.sub(plain, text)
    text = resolve_notation(text)
    with_echoes = text
    for pattern, once in _ECHOES:
        text = pattern.sub(once, text)

    starts = [0, *(end.end() for end in re.finditer("\n", text))]
    places = [TextOrigin(start, file, line) for line, start in enumerate(starts, 1)]
    files_read = (Path(file).resolve(),)
    return Manuscript(
        file, text, places, files_read, unread, is_typeset=False, has_echoes=text != with_echoes
    )


def _without_html(file: str, text: str) -> tuple[str, tuple[Finding, ...]]:
    """Resolve tags and entities. A `<` in code, or one that opens no known element, is text."""
    closed = {tag["name"].lower() for tag in _TAG.finditer(text) if tag[0].startswith("</")}
    known = (closed & _HTML_TAGS) | (VOID_TAGS - {"link"})

    def escape_unless_tag(found: re.Match[str]) -> str:
        is_tag = (found["name"] or "").lower() in known
        return found[0] if is_tag else found[0].replace("<", "&lt;")

    source = _CODE_OR_TAG.sub(escape_unless_tag, text)
    if "<" not in source and not _ENTITY.search(text):
        return text, ()
    return resolve_inline_html(file, source)
