"""The paper's Figures 1 and 3, a calibration plot, and every figure as a file's bytes.

The paper's figures are reconstructed from their captions. `opportunities` draws Figure 4.
"""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator
from math import ceil
from typing import NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from verify.explain.robustness import OURS, Bin, binned_conditions
from verify.explain.study import Study
from verify.explain.tables import feasibility_rows
from verify.render.opportunities import opportunity_stages
from verify.render.plotting import (
    COMPUTED,
    FAINT,
    STATUS_MARKERS,
    STYLE,
    WIDTH,
    ForestRow,
    draw_forest,
    lanes,
    name_rows,
    short_names,
    value_sources,
)
from verify.render.sentences import provenance
from verify.text import escape_controls

MOST_ROWS = 60
MOST_PANELS = 18

_TICKS = {0: "0", 0.5: "0.5", 1: "1"}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


class FigureKind(NamedTuple):
    """One of the figures that the kit can draw."""

    title: str
    draw: Callable[[Study], Figure | None]
    caption: str  # on the page
    tables: tuple[str, ...]  # the names of those that hold its numbers


class FigureFile(NamedTuple):
    """A drawn figure, as a file's name and bytes."""

    name: str
    kind: FigureKind
    content: bytes


def protocols(study: Study) -> Figure | None:
    """Draw Figure 1. It shows only the first band of turns, which the paper's decision uses."""
    names = short_names(study.probed)
    feasible: list[ForestRow] = []
    for name, (band, (turns, options)) in feasibility_rows(study):
        if band in ("early", "feasibility") and len(feasible) < MOST_ROWS:
            quantity = study.quantity("feasibility", name, options, "delta")
            feasible.append(ForestRow(f"{names[name]}\n{_span(turns)}", quantity, "ruling"))
    stable = []
    for name in study.probed[:MOST_ROWS]:
        quantity = study.quantity("stability", name, "", "delta")
        if any(source.value(quantity) is not None for source in value_sources(study)):
            stable.append(ForestRow(names[name], quantity))
    if not feasible and not stable:
        return None
    heights = [max(1, len(feasible)), max(1, len(feasible)), max(1, len(stable))]
    figure = Figure(figsize=(WIDTH, 3.3 + 0.45 * sum(heights)), layout="constrained")
    rates, paired, reordered = figure.subplots(3, height_ratios=heights)
    present = draw_forest(paired, study, feasible) if feasible else []
    for place, row in enumerate(feasible):
        for source, y in lanes(present, place):
            topk = source.number(row.quantity, "topk_rate")
            full = source.number(row.quantity, "full_rate")
            if topk is not None and full is not None:
                rates.plot([topk, full], [y, y], color=source.color, linestyle=source.linestyle)
                rates.plot([topk], [y], "s", color=source.color, ms=5)
                rates.plot([full], [y], "X", color=source.color, ms=6)
    rates.set(xlim=(-0.03, 1.03), xlabel="■ top-k, ✖ full support")
    name_rows(rates, [row.name for row in feasible])
    rates.xaxis.set_major_formatter("{x:.0%}")
    rates.set_title("(a) Well-formed answers")
    margin = study.quantity("feasibility", "any", "", "delta").options["margin"]
    paired.axvline(margin, color=FAINT, linestyle="--", linewidth=1, zorder=0)
    paired.set_xlabel("full − top-k; dashed, the margin")
    paired.set_title("Their difference, with 95% interval")
    present += draw_forest(reordered, study, stable) if stable else []
    reordered.set(xlabel="total variation, across orders − within one", visible=bool(stable))
    reordered.set_title("(b) Under reordering, with 95% interval")
    keys = {source.name: source.key for source in present}
    figure.legend(handles=list(keys.values()), loc="outside upper right", ncols=2)
    return figure if present else None


def endpoints(study: Study) -> Figure | None:
    """Draw Figure 3: R1 with its interval, in every condition."""
    rows, names = [], short_names(study.scored)
    for name in study.scored[:MOST_ROWS]:
        quantity = study.quantity("r1", name, "", "delta")
        word = "label" if study.confers_label(quantity) else None
        rows.append(ForestRow(names[name], quantity, word, study.designs[name].status))
    figure = Figure(figsize=(WIDTH, 2.3 + 0.36 * len(rows)), layout="constrained")
    axes = figure.subplots()
    present = draw_forest(axes, study, rows) if rows else []
    if not present:
        return None
    more = f"\n(the first {MOST_ROWS} conditions)" if len(study.scored) > MOST_ROWS else ""
    axes.set_title(f"R1 from ply 8, with 95% interval{more}")
    axes.set_xlabel("model − uniform\n← better than guessing | worse →")
    statuses = [
        Line2D([], [], color="#333", linestyle="", ms=5, label=status or "no status", **marker)
        for status, marker in STATUS_MARKERS.items()
        if any(row.status == status for row in rows)
    ]
    keys = [source.key for source in present] + statuses
    figure.legend(handles=keys, loc="outside upper right", ncols=3, columnspacing=1)
    return figure


def calibration(study: Study) -> Figure | None:
    """Draw how often stated probabilities come true. The paper has no such figure.

    It has no error bars, since the events of one game are not independent.
    """
    binned = binned_conditions(study)
    if not binned:
        return None
    names = list(short_names(binned).items())[:MOST_PANELS]
    columns = min(3, len(names))
    rows = ceil(len(names) / columns)
    figure = Figure(figsize=(WIDTH, 1.4 + rows * (0.9 + 2.7 / columns)), layout="constrained")
    for place, (name, short) in enumerate(names):
        axes = figure.add_subplot(rows, columns, place + 1)
        _draw_bins(axes, binned[name])
        axes.set_title(short, size=8.5)
        axes.set_ylabel("share true" if place % columns == 0 else "")
        axes.tick_params(labelleft=place % columns == 0)
        axes.set_xlabel("mean stated p" if place >= len(names) - columns else "")
    more = f" The first {MOST_PANELS} conditions." if len(binned) > MOST_PANELS else ""
    about = "R1's events in ten bins of stated p, each under its number of events."
    legend = f"On the dashed line, p comes true.{more}"
    figure.suptitle(f"{about}\n{legend}", x=0.01, ha="left", size=9)
    return figure


FIGURES = {
    "figure1": FigureKind(
        "Figure 1. Elicitation protocols",
        protocols,
        "How often the model answers in a usable form when it names its best few squares (top-k), "
        "and when it must give every piece a probability (full support). The last panel asks "
        "whether the order of the pieces changes its answer.",
        ("protocols", "protocols;2"),
    ),
    "figure3": FigureKind(
        "Figure 3. R1 in every condition",
        endpoints,
        "Each condition's score, with its 95% interval. Left of the line, the model's beliefs are "
        "better than a uniform guess. An interval that crosses the line is unclear.",
        ("table1", "control"),
    ),
    "figure4": FigureKind(
        "Figure 4. Stages of an opportunity",
        opportunity_stages,
        "On turns where the model could capture the Regent: (a) how often it named that piece, "
        "ranked it first, or gave it at least 0.5, and (b) how often it then captured it.",
        ("opportunities",),
    ),
    "calibration": FigureKind(
        "Calibration of the stated probabilities",
        calibration,
        "How often a named square held the Regent, by the probability that the model gave it. "
        "Points below the dashed line are overconfident.",
        ("calibration",),
    ),
}


def draw_figures(study: Study, form: str, stand_alone: bool = True) -> Iterator[FigureFile]:
    """Draw each figure that has a value to show, as `svg`, `pdf` or `png`.

    A figure that will `stand_alone`, outside the page, says where its numbers come from.
    """
    # In the page, the browser sets the text. That is smaller and faster than drawing each letter.
    style = STYLE if stand_alone else STYLE | {"svg.fonttype": "none"}
    for name, kind in FIGURES.items():
        content = io.BytesIO()
        with matplotlib.style.context(["default", style]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # in a release's name
            figure = kind.draw(study)
            if figure is None:
                continue
            sentences = [f"{kind.title}.", provenance(study.report)] if stand_alone else []
            if not stand_alone and study.release.design.simulated:
                sentences.append("SIMULATED DATA.")
            if kind.draw is calibration:
                sentences.append(OURS)
            footer = textwrap.fill(escape_controls(" ".join(sentences)), 88)
            figure.supxlabel(footer, x=0.01, ha="left", size=7.5, color="#444")
            # With the layout still on, saving would first draw the whole figure in vain.
            ConstrainedLayoutEngine().execute(figure)
            figure.set_layout_engine(None)
            figure.savefig(content, format=form, dpi=200, metadata=_UNDATED[form])
        yield FigureFile(f"{name}.{form}", kind, content.getvalue())


def _span(band: str) -> str:
    """Name a band of a table's column of turns, so that it can stand without that heading."""
    if band == "all":
        return "all turns"
    return band if band.startswith("plies") else f"turns {band}"


def _draw_bins(axes: Axes, bins: list[Bin]) -> None:
    axes.plot([0, 1], [0, 1], color=FAINT, linestyle="--", linewidth=0.8)
    stated = [group.mean_p for group in bins]
    came_true = [group.hit_rate for group in bins]
    axes.plot(stated, came_true, "o-", color=COMPUTED, markersize=3.5, linewidth=0.8)
    for group in bins:
        middle = (group.low + group.high) / 2
        size = axes.text(middle, 1.07, f"{group.events:,}", rotation=90, ha="center", va="bottom")
        size.set(size=7, in_layout=False)  # It lies within the panel, and measuring it is slow.
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.45))
    axes.set_xticks(list(_TICKS), _TICKS.values())
    axes.set_yticks(list(_TICKS), _TICKS.values())
    axes.spines["left"].set_bounds(-0.04, 1)
