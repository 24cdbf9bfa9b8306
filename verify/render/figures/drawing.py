"""The paper's Figures 1 and 3, from their captions, and every figure as a file's bytes."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from verify.inquire.robustness import OURS
from verify.inquire.tables.paper import feasibility_rows
from verify.inquire.tables.study import Study
from verify.render.figures.calibration import calibration
from verify.render.figures.marks import (
    FAINT,
    STATUS_MARKERS,
    STYLE,
    WIDTH,
    ForestRow,
    draw_forest,
    lanes,
    name_rows,
    short_names,
    sources,
)
from verify.render.figures.stages import opportunity_stages
from verify.render.summary import provenance
from verify.terms.phrases import shown

MOST_ROWS = 60

_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


class Drawn(NamedTuple):
    name: str
    title: str
    content: bytes


def protocols(study: Study) -> Figure | None:
    """Only the first band, on which the paper's decision rests."""
    names = short_names(study.probed)
    feasible = [
        ForestRow(
            f"{names[name]}\nturns: {turns}",
            study.quantity("feasibility", name, options, "delta"),
            "ruling",
        )
        for name, (band, (turns, options)) in feasibility_rows(study)
        if band in ("early", "feasibility")
    ][:MOST_ROWS]
    stable = [
        ForestRow(names[name], quantity)
        for name in study.probed[:MOST_ROWS]
        for quantity in [study.quantity("stability", name, "", "delta")]
        if any(source.value(quantity) is not None for source in sources(study))
    ]
    if not feasible and not stable:
        return None
    heights = [max(1, len(feasible)), max(1, len(feasible)), max(1, len(stable))]
    figure = Figure(figsize=(WIDTH, 3.3 + 0.45 * sum(heights)), layout="constrained")
    rates, paired, reordered = figure.subplots(3, height_ratios=heights)
    present = draw_forest(paired, study, feasible) if feasible else []
    for place, row in enumerate(feasible):
        for source, y in lanes(present, place):
            topk, full = (source.number(row.quantity, each) for each in ("topk_rate", "full_rate"))
            if topk is not None and full is not None:
                rates.plot([topk, full], [y, y], color=source.color, linestyle=source.linestyle)
                rates.plot([topk], [y], "s", color=source.color, ms=5)
                rates.plot([full], [y], "X", color=source.color, ms=6)
    rates.set(xlim=(-0.03, 1.03), xlabel="■ top-k   ✖ full support")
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
    rows, names = [], short_names(study.scored)
    for name in study.scored[:MOST_ROWS]:
        quantity = study.quantity("r1", name, "", "delta")
        word = "label" if study.confers_label(quantity) else None
        rows.append(ForestRow(names[name], quantity, word, study.designs[name].status))
    figure = Figure(figsize=(WIDTH, 2.3 + 0.36 * len(rows)), layout="constrained")
    axes = figure.subplots()
    if not rows or not (present := draw_forest(axes, study, rows)):
        return None
    more = f"\n(the first {MOST_ROWS} conditions)" if len(study.scored) > MOST_ROWS else ""
    axes.set_title(f"R1 from ply 8, with 95% interval{more}")
    axes.set_xlabel("model − uniform\n← better than uniform    worse →")
    statuses = [
        Line2D([], [], color="#333", linestyle="", ms=5, label=status or "no status", **marker)
        for status, marker in STATUS_MARKERS.items()
        if any(row.status == status for row in rows)
    ]
    keys = [source.key for source in present] + statuses
    figure.legend(handles=keys, loc="outside upper right", ncols=3, columnspacing=1)
    return figure


FIGURES: dict[str, tuple[str, Callable[[Study], Figure | None]]] = {
    "figure1": ("Figure 1. Elicitation protocols", protocols),
    "figure3": ("Figure 3. R1 in every condition", endpoints),
    "figure4": ("Figure 4. Stages of an opportunity", opportunity_stages),
    "calibration": ("Calibration of the stated probabilities", calibration),
}


def draw_figures(study: Study, form: str, stand_alone: bool = True) -> Iterator[Drawn]:
    """Those that have a value to show. One that travels alone says where its numbers come from."""
    for name, (title, draw) in FIGURES.items():
        content = io.BytesIO()
        with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # in a release's name
            if (figure := draw(study)) is None:
                continue
            sentences = [f"{title}.", provenance(study.examination)] if stand_alone else []
            if not stand_alone and study.release.design.simulated:
                sentences.append("SIMULATED DATA.")
            if draw is calibration:
                sentences.append(OURS)
            footer = textwrap.fill(shown(" ".join(sentences)), 88)
            figure.supxlabel(footer, x=0.01, ha="left", size=7.5, color="#444")
            figure.savefig(content, format=form, dpi=200, metadata=_UNDATED[form])
        yield Drawn(f"{name}.{form}", title, content.getvalue())
