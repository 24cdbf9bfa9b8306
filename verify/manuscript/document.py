"""What every reader returns, and the limits under which it reads an untrusted manuscript."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from verify.findings import Finding
from verify.limits import GIB, MIB

# Every reader writes these characters with the same meaning.
THIN = "\u2009"  # a thin space, which may separate groups of digits within one number
GAP = "\t"  # between two cells of a table
PARAGRAPH = "\u2029"  # between two paragraphs, in a text whose lines are not known
BULLET = "• "  # before an item of a list
AFTER_OPERATOR = "\u205f"  # the space after a plus or minus that is no sign, as in x − 0.13
UNREADABLE = "\ufffd"  # a glyph with no text
RAISED = "^"  # before an exponent or a footnote's mark

GREEK_LETTERS = re.findall(
    r"\w+",
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi "
    "pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
)

_ZERO_WIDTH = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴-⁹]+")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "−0123456789")


@dataclass(frozen=True)
class ManuscriptLimits:
    """How large a manuscript may be, and how much work reading it may take."""

    latex_bytes: int = 4 * MIB  # of a manuscript with all that it includes
    include_depth: int = 50
    expansion: int = 500_000  # tokens that macros may add, and ten more for each of the source's
    html_bytes: int = 16 * MIB  # without the pictures that are embedded in it
    html_tag_bytes: int = MIB
    html_elements: int = 500_000
    html_depth: int = 150
    css_bytes: int = 4 * MIB  # of the stylesheets that a page links to
    css_steps: int = 5_000_000  # comparisons of a selector with an element
    pdf_pages: int = 1_000
    page_glyphs: int = 100_000
    pdf_seconds: int = 10  # and half a second more for each page that has been read
    pdf_memory: int = GIB


LIMITS = ManuscriptLimits()


class TextOrigin(NamedTuple):
    """The file, and the line or page, from which a stretch of a manuscript's text came."""

    start: int  # in the text
    file: str
    line: int | None = None
    page: int | None = None
    command: str = ""  # in LaTeX, the command that this text comes from, if it may not print it


@dataclass(frozen=True)
class Manuscript:
    """The text that a manuscript prints, where it came from, and what could not be read."""

    file: str
    text: str
    places: list[TextOrigin]  # in order
    files_read: tuple[Path, ...]  # resolved: the file itself, and each one that it includes
    unread: tuple[Finding, ...] = ()
    is_typeset: bool = True  # LaTeX or PDF
    has_echoes: bool = False  # Each formula stands twice, so 12 reads 1212.

    def place_at(self, position: int) -> TextOrigin:
        """Return the origin of the character at this position in the text."""
        following = bisect_right(self.places, position, key=lambda origin: origin.start)
        return self.places[following - 1]


def normalise(text: str) -> str:
    """Drop characters that have no width, and mark superscripts, so that 10⁻¹⁴ becomes 10^−14."""
    text = _ZERO_WIDTH.sub("", text)
    return _SUPERSCRIPTS.sub(lambda raised: f"{RAISED}{raised[0].translate(_LOWERED)} ", text)


def as_operator(sign: str, before: str) -> str:
    """Return the text for a plus or minus that follows an operand in a formula.

    `before` is the last two characters that were printed. In 1e-6 the minus is still a sign.
    """
    return sign if re.fullmatch(r"\d[eE]", before) else f" {sign}{AFTER_OPERATOR}"
