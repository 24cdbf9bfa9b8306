"""Reads HTML as a browser shows it: no attribute, script or hidden text, and each formula once.

Nothing is fetched and no script is run. The styles that count are those in the page, and those in
linked files within the page's folder.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from verify.files import Unreadable, read_text
from verify.findings import Finding
from verify.limits import format_size
from verify.manuscript import css
from verify.manuscript.document import (
    BULLET,
    GAP,
    LIMITS,
    RAISED,
    THIN,
    Manuscript,
    TextOrigin,
    as_operator,
    normalise,
)
from verify.manuscript.formulas import FORMULA, resolve_formula
from verify.manuscript.html_tree import BLOCK_TAGS, Element, TextNode, name_set, parse_html

_UNSHOWN_TAGS = name_set(
    "script style template noscript noembed noframes title iframe object video audio canvas "
    "select datalist meter progress rp desc metadata defs symbol annotation annotation-xml "
    "mphantom del s strike"
)
# Classes whose meaning lies in a stylesheet that is usually on a server.
_UNSHOWN_CLASSES = name_set(
    "sr-only visually-hidden visuallyhidden screen-reader-text d-none hidden ltx_phantom ltx_rdf "
    "ltx_nodisplay ltx_ulem_sout ltx_ulem_xout"
)
# KaTeX and MathJax draw a formula, and keep its MathML out of sight. Only the MathML is read.
_DRAWN_FORMULAS = name_set("katex-html mjx-math mathjax_preview")
_READ_THOUGH_HIDDEN = name_set(
    "katex-mathml mjx-assistive-mml mjx_assistive_mathml mwe-math-mathml-a11y "
    "ltx_note_outer ltx_note_content"  # arXiv's footnotes, which open under the pointer
)
# arXiv and pandoc mark the numbers of sections, references, citations and lines.
_LABEL_CLASSES = name_set(
    "ltx_tag ltx_ref ltx_cite ltx_note_mark ltx_bibliography ltx_linenumber "
    "header-section-number toc-section-number"
)
_AUTHORS_LABELS = name_set("ltx_tag_item ltx_href")  # These hold the authors' own words.

_HEADINGS = name_set("h1 h2 h3 h4 h5 h6")
_CELLS = name_set("td th mtd ltx_td text foreignobject")
_SET_APART = name_set("img input button textarea rt")  # though they are inline
_SCRIPTS = {"sup": RAISED, "sub": "_"}
_MATH_SCRIPTS = {"msup": [RAISED], "msub": ["_"], "msubsup": ["_", RAISED]}
_MATH_STACKS = name_set("mfrac mroot munder mover munderover mmultiscripts mfenced")
_MATH_TOKENS = name_set("mi mn mo")
_CLOSING_OPERATORS = name_set(") ] } ⟩ ⌋ ⌉ ! % ′")
_BARS = name_set("| ∣ ‖ ∥")

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SPACES = re.compile(r"[ \t\n\f]+")
_CSS_MINUS = re.compile(r"""["'](?:[-−]|\\0*2212 ?)["']""")


class _Context(NamedTuple):
    """What an element passes on to its contents."""

    style: css.Style
    line_start: str = "\n"  # with a bullet, inside a list's item
    is_math: bool = False
    is_in_cell: bool = False
    keeps_spaces: bool = False
    is_doubtful: bool = False  # A rule that is not understood may hide it.


class _Renderer:
    """Writes out the text that a tree of elements shows."""

    def __init__(self, file: str, source: str) -> None:
        self.pieces: list[TextNode] = []
        self.unread: dict[Finding, None] = {}  # in order, and each once
        self.files_read = [Path(file).resolve()]
        self._file = file
        self._styles = css.Stylesheet()
        self._linked_size = 0
        self._line = 1
        self._ending = "\n"  # the last characters written
        self._is_after_operand = False

        self.root, unfinished = parse_html(source)
        if unfinished:
            self._complain("A tag or comment never ends. What follows it was not read.", unfinished)
        for element in self.root.descendants():
            self._add_styles(element)

    def _complain(self, message: str, line: int) -> None:
        self.unread[Finding("manuscript-unread", message, self._file, line)] = None

    def _add_styles(self, element: Element) -> None:
        """Add the rules of a `<style>`, or of a `<link>` to a stylesheet."""
        attributes = element.attributes
        if element.parent and element.parent.tag in ("noscript", "template"):
            return
        if element.tag == "style":
            self._styles.add(element.own_text, attributes.get("media", ""))
        elif element.tag == "link" and attributes.get("rel", "").lower() == "stylesheet":
            try:
                linked = self._linked_stylesheet(attributes.get("href", ""))
            except Unreadable as error:
                self._complain(f"A linked stylesheet was not read. {error}", element.line)
            else:
                self._styles.add(linked, attributes.get("media", ""))

    def _linked_stylesheet(self, address: str) -> str:
        """Return the text of a `.css` file in the page's folder, or "" for another address."""
        name = unquote(address.partition("?")[0])
        if not name.isprintable() or name.startswith(("/", "\\")) or ":" in name:
            return ""
        folder = self.files_read[0].parent
        path = Path(os.path.realpath(folder / name))
        is_allowed = path.is_relative_to(folder) and path.suffix == ".css"
        if not is_allowed or path in self.files_read or not os.path.isfile(path):  # noqa: PTH113
            return ""
        self._linked_size += path.stat().st_size
        if self._linked_size > LIMITS.css_bytes:
            raise Unreadable(
                f"The stylesheets are over the limit of {format_size(LIMITS.css_bytes)}."
            )
        self.files_read.append(path)
        return read_text(path)

    def _write(self, text: str) -> None:
        """Add text from the current line. A space that follows another is dropped."""
        if self._ending[-1] in " \t\n":
            text = text.removeprefix(" ")
        if text:
            self.pieces.append(TextNode(text, self._line))
            self._ending = (self._ending + text)[-2:]

    def _end_number(self) -> None:
        """Separate a number from the next digits. A sign stays with what follows it."""
        if self._ending[-1].isdigit():
            self._write(" ")

    def render(self, element: Element, outer: _Context) -> None:
        """Write an element, unless it is hidden."""
        self._line = max(self._line, element.line)
        labels = {element.tag, *(name.lower() for name in element.classes)}
        style, is_doubtful = self._styles.style_of(element)
        if labels & _READ_THOUGH_HIDDEN:
            style, is_doubtful = {}, False
        elif _is_unshown(element, labels) or css.removes_text(style):
            return
        if labels & _LABEL_CLASSES and not labels & _AUTHORS_LABELS:
            self._write("[?]" if labels & {"ltx_ref", "ltx_cite"} else " ")
            return

        if element.tag == "svg":
            style = {"background": "unknown", **style}  # Its text may lie on any shape.
        context = _Context(
            style=css.inherit(outer.style, style),
            line_start=f"\n{BULLET}" if element.tag == "li" else outer.line_start,
            is_math=outer.is_math or element.tag == "math",
            is_in_cell=outer.is_in_cell or bool(labels & _CELLS),
            keeps_spaces=outer.keeps_spaces or element.tag == "pre",
            is_doubtful=outer.is_doubtful or is_doubtful,
        )
        before, after = _surroundings(element, labels, style, context)
        self._write(before)
        if _CSS_MINUS.fullmatch(style.get(css.BEFORE, "")):
            self._write("−")
        if context.is_math:
            self._render_math(element, context)
        elif "math" in labels and not element.elements:  # TeX, which a script will typeset
            formula = resolve_formula(_SPACES.sub(" ", element.own_text))
            self._render_text(TextNode(formula, element.line), context)
        else:
            self._render_children(_shown_children(element), context)
        self._write(after)

    def _render_children(self, children: list[Element | TextNode], context: _Context) -> None:
        for child in children:
            if isinstance(child, Element):
                self.render(child, context)
            else:
                self._render_text(child, context)

    def _render_text(self, node: TextNode, context: _Context) -> None:
        """Write text that is visible. If that is in doubt, report its numbers as not read."""
        if css.is_invisible(context.style):
            self._end_number()
        elif context.is_doubtful and any(map(str.isdigit, node.text)):
            message = (
                "The check cannot tell whether a style hides the numbers on this line. "
                "They were not read. Give the PDF instead."
            )
            self._complain(message, node.line)
            self._write(" ")
        else:
            text = node.text
            if not context.keeps_spaces:
                text = FORMULA.sub(lambda formula: resolve_formula(formula[0]), text)
            for offset, line in enumerate(_LINE.findall(text)):
                self._line = node.line + offset
                self._write(normalise(line if context.keeps_spaces else _SPACES.sub(" ", line)))

    def _render_math(self, element: Element, context: _Context) -> None:
        """Write a part of a formula, and keep track of whether it ends with an operand."""
        tag, parts = element.tag, element.elements
        if tag in _MATH_TOKENS and not parts:
            self._render_token(element, context)
        elif tag == "mspace":
            is_thin = element.attributes.get("width", "").startswith(("0.1", "thin"))
            self._write(THIN if is_thin else " ")
        elif tag in _MATH_SCRIPTS or tag in _MATH_STACKS:
            marks = ["", *_MATH_SCRIPTS.get(tag, [])]
            for index, part in enumerate(parts):
                self._write(marks[index] if index < len(marks) else " ")
                self._is_after_operand = False
                self.render(part, context)
            self._write(" ")
            self._is_after_operand = True
        elif parts and tag != "mtext":
            # A row that opens with a sign is a signed number. A row of one operator is not.
            if tag in ("math", "mtd") or len(parts) > 1:
                self._is_after_operand = False
            for part in parts[:1] if tag in ("semantics", "maction") else parts:
                self.render(part, context)
        else:
            self._render_children(element.children, context._replace(is_math=False))
            if element.own_text.strip():
                self._is_after_operand = element.own_text[-1].isalnum()

    def _render_token(self, token: Element, context: _Context) -> None:
        """Write an identifier, a number or an operator."""
        text = token.own_text.strip(" \t\n")
        if text in ("-", "−", "+"):
            text = text.replace("-", "−")
            if self._is_after_operand and token.attributes.get("form") != "prefix":
                text = as_operator(text, self._ending)
            self._is_after_operand = False
        elif text == "," and token.parent and _is_interval(token.parent):
            text, self._is_after_operand = ", ", False  # [120,345] is two numbers.
        elif text not in _BARS and normalise(text):
            self._is_after_operand = token.tag != "mo" or text in _CLOSING_OPERATORS
        self._render_text(TextNode(text, token.line), context)


def read_html(file: str, source: str) -> Manuscript:
    """Return the text that a page shows. Raise `Unreadable` if none of it can be used."""
    renderer = _Renderer(file, source)
    renderer.render(renderer.root, _Context({}))
    places = [TextOrigin(0, file, 1)]
    start = 0
    for text, line in renderer.pieces:
        if line != places[-1].line:
            places.append(TextOrigin(start, file, line))
        start += len(text)
    text = "".join(piece.text for piece in renderer.pieces)
    if not (text.strip() or renderer.unread):
        raise Unreadable("Its HTML shows no text. If a script writes the page, save it as PDF.")
    files_read, unread = tuple(renderer.files_read), tuple(renderer.unread)
    return Manuscript(file, text, places, files_read, unread, is_typeset=False)


def resolve_inline_html(file: str, source: str) -> tuple[str, tuple[Finding, ...]]:
    """Return Markdown with its HTML resolved, and what was not read. Each line keeps its number."""
    renderer = _Renderer(file, source)
    renderer.render(renderer.root, _Context({}, line_start=" ", keeps_spaces=True))
    parts = []
    current_line = 1
    for text, line in renderer.pieces:
        if line > current_line:
            parts.append("\n" * (line - current_line))
            current_line = line
        elif text == "\n":
            parts.append(" ")  # A block may end without ending its line.
        parts.append(text.removesuffix("\n").replace("\n", " "))
    return "".join(parts), tuple(renderer.unread)


def _is_unshown(element: Element, labels: set[str]) -> bool:
    """Tell whether an element's tag, class or attributes keep it off the page."""
    tag, attributes = element.tag, element.attributes
    return (
        tag in _UNSHOWN_TAGS
        or bool(labels & _UNSHOWN_CLASSES or labels & _DRAWN_FORMULAS)
        or "hidden" in attributes
        or "popover" in attributes
        or (tag == "dialog" and "open" not in attributes)
        or (tag == "menclose" and "strike" in attributes.get("notation", ""))
        or (tag == "nobr" and attributes.get("aria-hidden") == "true")  # as MathJax 2 draws
    )


def _is_interval(row: Element) -> bool:
    """Tell whether a row of a formula opens with a square bracket."""
    first = next(child for child in row.children if isinstance(child, Element))
    return first.own_text == "["


def _shown_children(element: Element) -> list[Element | TextNode]:
    if element.tag == "details" and "open" not in element.attributes:
        return [child for child in element.elements if child.tag == "summary"]
    return element.children


def _surroundings(
    element: Element, labels: set[str], style: css.Style, context: _Context
) -> tuple[str, str]:
    """Return what is written before and after an element, to set it apart from its neighbours."""
    tag = element.tag
    if labels & _CELLS:
        return "", GAP
    if tag in _SCRIPTS:
        return _SCRIPTS[tag], " "
    if "ltx_note" in labels:
        return " (", ") "
    if tag in _HEADINGS:
        return "\n# ", "\n"
    if tag in ("tr", "mtr", "svg"):
        return "\n", "\n"
    display = style.get("display", "block" if tag in BLOCK_TAGS or tag == "br" else "inline")
    if display == "inline" or (display == "inline-block" and tag not in BLOCK_TAGS):
        return (" ", " ") if tag in _SET_APART or "ltx_p" in labels else ("", "")
    return (GAP, GAP) if context.is_in_cell else (context.line_start, context.line_start)
