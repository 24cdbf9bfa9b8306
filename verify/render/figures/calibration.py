"""Whether stated probabilities come true. The paper has no such figure."""

from math import ceil

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.inquire.robustness import Bin, calibration_bins
from verify.inquire.tables.study import Study
from verify.render.figures.marks import COMPUTED, FAINT, WIDTH, short_names

MOST_PANELS = 18

_TICKS = {0: "0", 0.5: "0.5", 1: "1"}


def calibration(study: Study) -> Figure | None:
    """No error bars: the events of one game are not independent."""
    binned = {
        name: bins
        for name in study.scored
        if study.has_logs_for(quantity := study.quantity("r1", name, "", "delta"))
        and (bins := calibration_bins(quantity, study.examination.calculator))
    }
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
        axes.set_xlabel("mean stated p" if place >= len(names) - columns else "")
    more = f" The first {MOST_PANELS} conditions." if len(binned) > MOST_PANELS else ""
    about = "R1's events in ten bins of stated p, each under its number of events."
    legend = f"On the dashed line, p comes true.{more}"
    figure.suptitle(f"{about}\n{legend}", x=0.01, ha="left", size=9)
    return figure


def _draw_bins(axes: Axes, bins: list[Bin]) -> None:
    axes.plot([0, 1], [0, 1], color=FAINT, linestyle="--", linewidth=0.8)
    stated, came_true = [each.mean_p for each in bins], [each.hit_rate for each in bins]
    axes.plot(stated, came_true, "o-", color=COMPUTED, markersize=3.5, linewidth=0.8)
    for each in bins:
        middle = (each.low + each.high) / 2
        axes.text(middle, 1.07, f"{each.events:,}", rotation=90, ha="center", va="bottom", size=7)
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.45))
    axes.set_xticks(list(_TICKS), _TICKS.values())
    axes.set_yticks(list(_TICKS), _TICKS.values())
    axes.spines["left"].set_bounds(-0.04, 1)
