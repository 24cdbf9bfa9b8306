"""Parses HTML into a tree of elements, closing them where a browser would."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import NamedTuple

from verify.files import Unreadable
from verify.limits import format_size
from verify.manuscript.document import LIMITS, UNREADABLE


def name_set(text: str) -> frozenset[str]:
    """Return the set of the names in a text, which spaces separate."""
    return frozenset(text.split())


VOID_TAGS = name_set("area base br col embed hr img input link meta param source track wbr")
BLOCK_TAGS = name_set(
    "address article aside blockquote caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main menu nav ol p pre section "
    "summary table ul"
)

_TABLE_PARTS = name_set("table thead tbody tfoot tr td th")
# An end tag does not reach an element that lies outside one of these.
_WALLS = name_set("table td th caption template object foreignobject")
# For a start tag: the open elements that it ends, and those beyond which it does not look.
_IMPLIED_ENDS = {
    "li": (name_set("li"), name_set("ul ol menu") | _WALLS),
    **dict.fromkeys(("dt", "dd"), (name_set("dt dd"), name_set("dl") | _WALLS)),
    **dict.fromkeys(("td", "th"), (name_set("td th"), name_set("table"))),
    "tr": (name_set("tr"), name_set("table")),
    **dict.fromkeys(
        ("thead", "tbody", "tfoot"), (name_set("thead tbody tfoot"), name_set("table"))
    ),
}

_EMBEDDED_FILE = re.compile(r";base64,[A-Za-z0-9+/=]+")
_HUGE_CHARACTER_CODE = re.compile(r"&#\d{20,};?")
_CHUNK = 256 << 10  # characters that the parser is given at a time


class TextNode(NamedTuple):
    """The text between two tags, and the line on which it begins."""

    text: str
    line: int


@dataclass(slots=True, eq=False)
class Element:
    """An element, with its attributes and what it contains."""

    tag: str
    attributes: dict[str, str]
    line: int
    parent: Element | None = None
    children: list[Element | TextNode] = field(default_factory=list)

    @property
    def classes(self) -> list[str]:
        """Return the names in the `class` attribute."""
        return self.attributes.get("class", "").split()

    @property
    def elements(self) -> list[Element]:
        """Return the children that are elements."""
        return [child for child in self.children if isinstance(child, Element)]

    @property
    def own_text(self) -> str:
        """Return the text that stands directly in this element."""
        return "".join(child.text for child in self.children if isinstance(child, TextNode))

    def ancestors(self) -> Iterator[Element]:
        """Yield the elements that contain this one, starting with its parent."""
        ancestor = self.parent
        while ancestor:
            yield ancestor
            ancestor = ancestor.parent

    def descendants(self) -> Iterator[Element]:
        """Yield every element within this one, in the page's order."""
        waiting = self.elements[::-1]
        while waiting:
            element = waiting.pop()
            yield element
            waiting += element.elements[::-1]


def parse_html(source: str) -> tuple[Element, int | None]:
    """Return the root of the tree, and the line of a tag that never ends, if there is one.

    Raise `Unreadable` if the page is over a limit.
    """
    source = _EMBEDDED_FILE.sub("", re.sub("\r\n?", "\n", source))
    if len(source) > LIMITS.html_bytes:
        raise Unreadable(f"Its HTML is over the limit of {format_size(LIMITS.html_bytes)}.")
    # Some versions of the parser raise on these two. A browser takes `<![` for a comment.
    source = _HUGE_CHARACTER_CODE.sub(UNREADABLE, source.replace("<![", "<! [")) + "\n"

    builder = _TreeBuilder()
    for start in range(0, len(source), _CHUNK):
        builder.feed(source[start : start + _CHUNK])
        if len(builder.rawdata) > LIMITS.html_tag_bytes and not builder.is_in_script:
            raise Unreadable(
                f"A tag or comment on line {builder.getpos()[0]} is over the limit of "
                f"{format_size(LIMITS.html_tag_bytes)}."
            )
    # `close` is not called. It would show an unfinished tag as text, in quadratic time.
    return builder.root, builder.getpos()[0] if builder.rawdata.strip() else None


class _TreeBuilder(HTMLParser):
    """Adds each tag and text that the parser finds to the tree."""

    def __init__(self) -> None:
        super().__init__()
        self.root = Element("", {}, 1)
        self._open = [self.root]
        self._elements = 0

    @property
    def is_in_script(self) -> bool:
        return self._open[-1].tag in ("script", "style")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.rpartition(":")[2]  # <m:math> is <math>.
        if tag in _IMPLIED_ENDS:
            self._close(*_IMPLIED_ENDS[tag])
        if tag in BLOCK_TAGS:
            self._close(["p"], _WALLS)

        self._elements += 1
        if self._elements > LIMITS.html_elements:
            raise Unreadable(f"It is over the limit of {LIMITS.html_elements:,} elements.")
        if len(self._open) > LIMITS.html_depth:
            raise Unreadable(
                f"Its elements are nested past the limit of {LIMITS.html_depth}, "
                f"on line {self.getpos()[0]}."
            )
        # Of two attributes with one name, the first holds.
        attributes = {name: value or "" for name, value in reversed(attrs)}
        element = Element(tag, attributes, self.getpos()[0], self._open[-1])
        self._open[-1].children.append(element)
        if tag not in VOID_TAGS:
            self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        self._close([tag], ["table"] if tag in _TABLE_PARTS else _WALLS)

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(TextNode(data, self.getpos()[0]))

    def _close(self, tags: Collection[str], walls: Collection[str]) -> None:
        """End the innermost open element with one of these tags, unless a wall comes first."""
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].tag in tags:
                del self._open[depth:]
                return
            if self._open[depth].tag in walls:
                return
