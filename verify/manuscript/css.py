"""Applies as much of CSS as decides whether text is shown.

Selectors may use tags, classes, ids and attributes, joined by spaces or `>`. A rule with any other
selector is not applied. If it would hide text, the elements that it may select are doubtful.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from verify.files import Unreadable
from verify.manuscript.document import LIMITS
from verify.manuscript.html_tree import Element, name_set

Style = Mapping[str, str]  # values by property

BEFORE = "::before"  # as a property: the text that a rule puts before an element

_PROPERTIES = name_set(
    "display visibility content-visibility opacity font-size color background text-decoration "
    "clip clip-path transform text-indent left top width height max-width max-height overflow "
    "content"
)
_SYNONYMS = {"background-color": "background", "text-decoration-line": "text-decoration"}
# The attributes of SVG, MathML and old HTML that act as properties.
_ATTRIBUTES = {
    **{name: name for name in ("display", "visibility", "opacity", "color")},
    "bgcolor": "background",
    "mathcolor": "color",
    "mathbackground": "background",
}

_ZERO = re.compile(r"(?:0+(?:\.0*)?|\.0+)(?:[a-z]{1,4}|%)?")
_FAR_AWAY = r"-\d{3,}(?:\.\d+)?[a-z]+"
_HIDING_VALUES = {
    "display": "none",
    "content-visibility": "hidden",
    "opacity": _ZERO.pattern,
    "text-decoration": ".*line-through.*",
    "clip": r"rect\((?:[01](?:px)?[, ]{0,3}){4}\)",
    "clip-path": r"inset\((?:50|100)%\)",
    "transform": r"scale[xy]?\(0\)",
    "text-indent": _FAR_AWAY,
    "left": _FAR_AWAY,
    "top": _FAR_AWAY,
}
_CLEAR = re.compile(r"transparent|rgba\([^)]{0,30}, ?0(?:\.0+)?\)|#[0-9a-f]{6}00")
_COLOURS = {
    **dict.fromkeys(("#fff", "#ffffff", "rgb(255,255,255)"), "white"),
    **dict.fromkeys(("#000", "#000000", "rgb(0,0,0)"), "black"),
}

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BRACE = re.compile(r"([{}])")
_OTHER_MEDIUM = re.compile(r"\b(?:print|speech|max-width|prefers|keyframes|font-face|page)\b")
# Selectors of a state that the page does not open in, or of something other than its own text.
_NOT_APPLIED = re.compile(
    r"(?<!:not\():(?:hover|focus|active|target|checked|empty)|::|:(?:before|after)\b"
)
_BEFORE_SUFFIX = re.compile(r"::?before$")
_SIMPLE = re.compile(
    r"(?P<kind>[.#]?)(?P<name>[\w-]+)|\*|:root"
    r"|\[(?P<attribute>[\w-]+)(?:=[\"']?(?P<value>[^\]\"']*)[\"']?)?\]"
)
_COMPOUND = re.compile(rf"(?:{_SIMPLE.pattern})++")
_UNSUPPORTED = re.compile(r":[\w-]+(?:\([^()]*(?:\([^()]*\))?\))?|\[[^\[\]]*\]")
_LONGEST_SELECTOR = 1_000  # characters
_LONGEST_VALUE = 200


class _Rule(NamedTuple):
    """One selector, with the declarations of one importance."""

    is_important: bool
    priority: tuple[int, int]  # its specificity, and then its order
    steps: list[str]  # compound selectors, with ">" between a parent and its child
    style: Style
    is_doubtful: bool  # Its selector was not understood, so `steps` selects too much.


class Stylesheet:
    """The rules of a page that can hide text or show it again."""

    def __init__(self) -> None:
        self._rules: dict[str, list[_Rule]] = {}  # by a name that the selected element must have
        self._order = 0
        self._steps_left = LIMITS.css_steps

    def add(self, css: str, media: str = "") -> None:
        """Add the rules of one stylesheet, unless it is for another medium than a screen."""
        if _is_other_medium(media):
            return
        for selectors, declarations in _blocks(css):
            for is_important in (False, True):
                style = _declared(declarations, is_important)
                for selector in selectors.split(",") if style else ():
                    self._add_rule(selector.strip(), style, is_important)

    def style_of(self, element: Element) -> tuple[Style, bool]:
        """Return an element's own style, and whether a rule that is not understood may hide it."""
        attributes = element.attributes
        names = ["", element.tag, attributes.get("id", ""), *element.classes]
        keys = set(map(str.lower, names))
        candidates = [rule for key in keys for rule in self._rules.get(key, ())]
        rules = [rule for rule in candidates if self._selects(rule.steps, element)]
        certain = [rule for rule in rules if not rule.is_doubtful]
        certain.sort(key=lambda rule: rule.priority)

        style = {
            name: attributes[attribute].lower()
            for attribute, name in _ATTRIBUTES.items()
            if attribute in attributes
        }
        for is_important in (False, True):
            for rule in certain:
                if rule.is_important == is_important:
                    style.update(rule.style)
            style.update(_declared(attributes.get("style", ""), is_important))
        return style, len(certain) < len(rules)

    def _add_rule(self, selector: str, style: Style, is_important: bool) -> None:
        if _BEFORE_SUFFIX.search(selector) and "content" in style:
            selector, style = _BEFORE_SUFFIX.sub("", selector), {BEFORE: style["content"]}
        if _NOT_APPLIED.search(selector):
            return
        steps = selector[-_LONGEST_SELECTOR:].replace(">", " > ").split()
        if not steps:
            return
        is_doubtful = not all(step == ">" or _COMPOUND.fullmatch(step) for step in steps)
        if is_doubtful:
            if not (removes_text(style) or style.get("visibility") == "hidden"):
                return
            steps = _loosened(" ".join(steps))
        self._order += 1
        rule = _Rule(is_important, (_specificity(steps), self._order), steps, style, is_doubtful)
        names = [part["name"] for part in _SIMPLE.finditer(steps[-1]) if part["name"]]
        self._rules.setdefault(names[-1].lower() if names else "", []).append(rule)

    def _selects(self, steps: list[str], element: Element) -> bool:
        """Match a selector from its last step, which is the element's own, up to its first."""
        candidates: Iterable[Element] = [element]
        matched: list[Element] = []  # innermost first
        for step in reversed(steps):
            if step == ">":
                candidates = [child.parent for child in matched if child.parent]
                continue
            matched = [candidate for candidate in candidates if self._matches(step, candidate)]
            if not matched:
                return False
            candidates = matched[0].ancestors()
        return True

    def _matches(self, compound: str, element: Element) -> bool:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise Unreadable("Its styles take too long to apply. Give the PDF instead.")
        return all(_has(element, part) for part in _SIMPLE.finditer(compound))


def removes_text(style: Style) -> bool:
    """Tell whether a style hides or strikes out an element, with all that it contains."""
    for name, value in style.items():
        if name in _HIDING_VALUES and re.fullmatch(_HIDING_VALUES[name], value):
            return True
    sizes = (style.get(name, "") for name in ("width", "height", "max-width", "max-height"))
    return style.get("overflow") in ("hidden", "clip") and any(map(_ZERO.fullmatch, sizes))


def inherit(inherited: Style, own: Style) -> Style:
    """Return the properties that decide whether an element's text, and its children's, is seen."""
    updated = dict(inherited)
    for name in ("visibility", "font-size", "color", "background"):
        value = own.get(name, "inherit").replace(" ", "")
        is_see_through = name == "background" and (value == "none" or _CLEAR.fullmatch(value))
        if value != "inherit" and not is_see_through:
            updated[name] = _COLOURS.get(value, value)
    return updated


def is_invisible(inherited: Style) -> bool:
    """Tell whether text with these inherited properties leaves no mark on the page."""
    colour = inherited.get("color", "")
    return bool(
        inherited.get("visibility") in ("hidden", "collapse")
        or _ZERO.fullmatch(inherited.get("font-size", ""))
        or _CLEAR.fullmatch(colour)
        or colour == inherited.get("background", "white")
    )


def _is_other_medium(condition: str) -> bool:
    """Tell whether a `media` attribute or an `@` rule does not apply on a wide screen."""
    is_for_both = "screen" in condition and "print" in condition
    return bool(_OTHER_MEDIUM.search(condition)) and not (is_for_both or "not print" in condition)


def _blocks(css: str) -> Iterator[tuple[str, str]]:
    """Yield the selectors and declarations of each rule that applies on a screen."""
    headings: list[tuple[str, bool]] = []  # of the open blocks, and whether each applies
    pieces = _BRACE.split(_COMMENT.sub("", css))
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        # Declarations may also stand before a nested block, whose heading follows the last one.
        declarations, _, heading = text.rpartition(";") if brace == "{" else (text, "", "")
        selectors, applies = headings[-1] if headings else ("", True)
        if applies and not selectors.startswith("@"):
            yield selectors, declarations
        if brace == "{":
            heading = heading.strip()
            is_excluded = heading.startswith("@") and _is_other_medium(heading)
            headings.append((heading, applies and not is_excluded))
        elif headings:
            headings.pop()


def _declared(declarations: str, is_important: bool) -> Style:
    """Return the declarations of interest that are, or are not, marked `!important`."""
    style = {}
    for declaration in _COMMENT.sub("", declarations).lower().split(";"):
        name, _, value = declaration.partition(":")
        name = _SYNONYMS.get(name.strip(), name.strip())
        value, mark, _ = value.partition("!")
        if name in _PROPERTIES and bool(mark) == is_important:
            style[name] = value.strip()[:_LONGEST_VALUE]
    return style


def _loosened(selector: str) -> list[str]:
    """Return steps that select at least the elements that this selector does."""
    selector = _UNSUPPORTED.sub("*", selector)
    return re.split("[+~]", selector)[-1].split() or ["*"]


def _specificity(steps: list[str]) -> int:
    """Rank a selector by its ids, then by its classes and attributes, and then by its tags."""
    weights = {"#": 10_000, ".": 100, "": 1}
    total = 0
    for part in _SIMPLE.finditer(" ".join(steps)):
        if part["name"]:
            total += weights[part["kind"]]
        elif part["attribute"]:
            total += weights["."]
    return total


def _has(element: Element, part: re.Match[str]) -> bool:
    """Tell whether an element has the tag, class, id or attribute that a simple selector names."""
    if part["attribute"]:
        value = element.attributes.get(part["attribute"])
        return value is not None and part["value"] in (None, value)
    if part["kind"] == ".":
        return part["name"] in element.classes
    if part["kind"] == "#":
        return part["name"] == element.attributes.get("id")
    if part["name"]:
        return part["name"].lower() == element.tag
    return part[0] == "*" or element.tag == "html"
