"""What the figures share: one look, and how computed and printed values are told apart."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from recipes.grammar.fields import Value
from recipes.quantity import Quantity
from verify.explain.study import Study
from verify.render.sentences import value_in_words, without_guessing

COMPUTED, PRINTED, FAINT, GRID = "#1b4f8a", "#c2570c", "#8a9099", "#e6e8eb"
WIDTH = 5.2  # inches: a paper's column, and still legible when a phone shows it whole
_NAME_LINE = 22  # characters
_LONGEST_WORD = 14  # characters, beside a plot
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # Left to itself, matplotlib measures every tick again to place a title.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": FAINT,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "text.parse_math": False,  # A release's name stays text.
    "text.usetex": False,
    "svg.hashsalt": "verify-release",
    "pdf.fonttype": 42,
}
STATUS_MARKERS: dict[str | None, dict[str, Any]] = {
    "confirmatory": {"marker": "o"},
    "descriptive": {"marker": "D"},
    "exploratory": {"marker": "o", "markerfacecolor": "white"},
    "transport": {"marker": "^"},
    None: {"marker": "s"},
}


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Shorten names to two lines at most. Names that then look alike are numbered."""
    cut = {}
    for name in names:
        fits = len(name) <= 2 * _NAME_LINE
        cut[name] = name if fits else f"{name[: _NAME_LINE - 1]}…{name[-_NAME_LINE:]}"
    uses = Counter(cut.values())
    short = {}
    for place, (name, text) in enumerate(cut.items(), start=1):
        lines = textwrap.wrap(text, _NAME_LINE, break_on_hyphens=False)
        short[name] = "\n".join(lines) + (f" ({place})" if uses[text] > 1 else "")
    return short


class ValueSource(NamedTuple):
    """Where a figure's values come from, the logs or the paper, and how they are drawn."""

    name: str
    color: str
    linestyle: Literal["-", ":"]
    value: Callable[[Quantity], Value]

    def number(self, quantity: Quantity, field: str) -> float | None:
        """Return one field of a quantity, or None if it is unknown or is a word."""
        value = self.value(quantity.with_field(field))
        return None if isinstance(value, str) else value

    @property
    def key(self) -> Line2D:
        """The entry for this source in a legend."""
        return Line2D([], [], color=self.color, linestyle=self.linestyle, label=self.name)


def value_sources(study: Study) -> list[ValueSource]:
    """Return the computed source and the printed one, in that order."""
    return [
        ValueSource("computed from the logs", COMPUTED, "-", study.computed),
        ValueSource("as printed", PRINTED, ":", study.printed),
    ]


class ForestRow(NamedTuple):
    """One estimate in a plot of intervals."""

    name: str
    quantity: Quantity
    word: str | None = None  # the field that stands to its right
    status: str | None = "confirmatory"


def lanes(present: Sequence[ValueSource], place: int) -> Iterator[tuple[ValueSource, float]]:
    """Yield each source with the height at which it is drawn in the row at `place`."""
    for index, source in enumerate(present):
        yield source, place + 0.4 * (index - (len(present) - 1) / 2)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label the rows of a plot, from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(1, len(names)) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def write_beside(axes: Axes, y: float, text: str, color: str) -> None:
    """Write text to the right of a plot, at the height `y`."""
    across = axes.get_yaxis_transform()
    axes.text(1.02, y, text, transform=across, va="center", color=color, size=8)


def draw_forest(axes: Axes, study: Study, rows: Sequence[ForestRow]) -> list[ValueSource]:
    """Draw each row's delta and interval, computed above printed. Return the sources drawn."""
    study.prepare(row.quantity.with_field("lo") for row in rows)
    present = [
        source
        for source in value_sources(study)
        if any(source.number(row.quantity, "delta") is not None for row in rows)
    ]
    for place, row in enumerate(rows):
        for source, y in lanes(present, place):
            delta, lo, hi = (source.number(row.quantity, field) for field in ("delta", "lo", "hi"))
            if lo is not None and hi is not None:
                axes.plot([lo, hi], [y, y], color=source.color, linestyle=source.linestyle)
            if delta is not None:
                axes.plot([delta], [y], color=source.color, ms=5, **STATUS_MARKERS[row.status])
            if row.word:
                worded = row.quantity.with_field(row.word)
                word = value_in_words(worded, source.value(worded))
                if word:
                    write_beside(axes, y, without_guessing(word)[:_LONGEST_WORD], source.color)
    name_rows(axes, [row.name for row in rows])
    # Few ticks, and a power of ten for tiny values, so that their labels never touch.
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    axes.ticklabel_format(axis="x", scilimits=(-4, 4), useOffset=False)
    axes.tick_params(axis="x", labelsize=8)
    axes.axvline(0, color=FAINT, linewidth=0.8, zorder=0)
    return present
