"""What the figures share: one look, and how computed and printed values are told apart."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from recipes.grammar.fields import Value
from recipes.quantity import Quantity, in_words
from verify.inquire.tables.study import Study

COMPUTED, PRINTED, FAINT, GRID = "#1b4f8a", "#c2570c", "#8a9099", "#e6e8eb"
WIDTH = 5.2  # inches: a paper's column, and still legible when a phone shows it whole
_NAME_LINE = 22  # characters
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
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
    """On two lines at most. Those that differ only in what is cut get their place in the list."""
    cut = {
        name: name if len(name) <= 2 * _NAME_LINE else f"{name[:21]}…{name[-_NAME_LINE:]}"
        for name in names
    }
    uses = Counter(cut.values())
    return {
        name: "\n".join(textwrap.wrap(text, _NAME_LINE, break_on_hyphens=False))
        + (f" ({place})" if uses[text] > 1 else "")
        for place, (name, text) in enumerate(cut.items(), start=1)
    }


class Source(NamedTuple):
    name: str
    color: str
    linestyle: Literal["-", ":"]
    value: Callable[[Quantity], Value]

    def number(self, quantity: Quantity, field: str) -> float | None:
        value = self.value(quantity.with_field(field))
        return None if isinstance(value, str) else value

    @property
    def key(self) -> Line2D:
        return Line2D([], [], color=self.color, linestyle=self.linestyle, label=self.name)


def sources(study: Study) -> list[Source]:
    return [
        Source("computed from the logs", COMPUTED, "-", study.computed),
        Source("as printed", PRINTED, ":", study.printed),
    ]


class ForestRow(NamedTuple):
    name: str
    quantity: Quantity
    word: str | None = None  # the field that stands to its right
    status: str | None = "confirmatory"


def lanes(present: Sequence[Source], place: int) -> Iterator[tuple[Source, float]]:
    """Each source's height within a row."""
    for index, source in enumerate(present):
        yield source, place + 0.4 * (index - (len(present) - 1) / 2)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(1, len(names)) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def write_beside(axes: Axes, y: float, text: str, color: str) -> None:
    across = axes.get_yaxis_transform()
    axes.text(1.02, y, text, transform=across, va="center", color=color, size=8)


def draw_forest(axes: Axes, study: Study, rows: Sequence[ForestRow]) -> list[Source]:
    """Each row's delta with its interval, computed above printed. Gives the sources drawn."""
    study.prepare(row.quantity.with_field("lo") for row in rows)
    present = [
        source
        for source in sources(study)
        if any(source.number(row.quantity, "delta") is not None for row in rows)
    ]
    for place, row in enumerate(rows):
        for source, y in lanes(present, place):
            delta, lo, hi = (source.number(row.quantity, field) for field in ("delta", "lo", "hi"))
            if lo is not None and hi is not None:
                axes.plot([lo, hi], [y, y], color=source.color, linestyle=source.linestyle)
            if delta is not None:
                axes.plot([delta], [y], color=source.color, ms=5, **STATUS_MARKERS[row.status])
            worded = row.quantity.with_field(row.word) if row.word else None
            if worded and (word := in_words(worded, source.value(worded))):
                write_beside(axes, y, str(word)[:14], source.color)
    name_rows(axes, [row.name for row in rows])
    axes.axvline(0, color=FAINT, linewidth=0.8, zorder=0)
    return present
