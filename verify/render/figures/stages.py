"""The paper's Figure 4: what the model believed when it could have captured the Regent."""

from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from recipes.grammar.fields import divide
from recipes.quantity import Of, Quantity
from verify.inquire.tables.paper import opportunity_rows
from verify.inquire.tables.study import Study
from verify.render.figures.marks import Source, sources
from verify.terms.phrases import clip

STAGES = {"named_rate": "named", "top_rate": "top-ranked", "confident_rate": "p ≥ 0.5"}
MOST_SERIES = 16

_COLORS = ("#555555", "#0072b2", "#56b4e9", "#d55e00", "#e69f00", "#009e73", "#7a5195", "#cc79a7")
_PRINTED_MARK: dict[str, Any] = {"marker": "x", "linestyle": "", "markersize": 7}
_BESIDE = 0.13


def opportunity_stages(study: Study) -> Figure | None:
    figure = Figure(figsize=(8.6, 4.4), layout="constrained")
    stages, conversion = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    computed, printed = sources(study)
    series = list(opportunity_rows(study).items())[:MOST_SERIES]
    keys: list[Any] = []
    ticks: list[str] = []
    for (name, of), color in zip(series, cycle(_COLORS)):
        quantity = study.quantity("opportunity", of, "", "confident")
        look = {"color": color, **_look(study, quantity)}
        shares, as_printed = _shares(computed, quantity), _shares(printed, quantity)
        if not shares and not as_printed and printed.value(quantity) is None:
            continue
        stages.plot(list(shares), list(shares.values()), **look)
        stages.plot(
            [x + _BESIDE for x in as_printed],
            list(as_printed.values()),
            color=color,
            **_PRINTED_MARK,
        )
        if (rate := _conversion(computed, quantity)) is not None:
            conversion.plot([len(ticks) - _BESIDE], [rate], **look)
        if (rate := _conversion(printed, quantity)) is not None:
            conversion.plot([len(ticks) + _BESIDE], [rate], color=color, **_PRINTED_MARK)
        ticks.append(clip(name, 14))
        n = (computed if shares else printed).number(quantity, "confident")
        size = "" if n is None else f", n = {n:,.0f}" + (" as printed" if not shares else "")
        key = look if shares else {"color": color, **_PRINTED_MARK}
        keys.append(Line2D([], [], label=clip(name, 20) + size, **key))
    keys += _draw_printed_ranges(stages, study, printed)
    if not keys:
        return None
    if any(
        line.get_marker() == "x" and len(line.get_xydata())
        for line in conversion.lines + stages.lines
    ):
        keys.append(Line2D([], [], color="#222", label="as printed", **_PRINTED_MARK))
    stages.set(xlim=(-0.4, 2.4), ylim=(-0.03, 1.03), title="(a) The truth, in usable beliefs")
    stages.set_xticks(range(len(STAGES)), STAGES.values())
    stages.yaxis.set_major_formatter("{x:.0%}")
    conversion.set(xlim=(-0.6, max(1, len(ticks)) - 0.4), title="(b) Converted, at p ≥ 0.5")
    conversion.set_xticks(range(len(ticks)), ticks, rotation=45, ha="right", rotation_mode="anchor")
    for axes in (stages, conversion):
        axes.grid(axis="y", color="#e6e8eb")
        axes.set_axisbelow(True)
    figure.legend(handles=keys, loc="outside right center")
    return figure


def _shares(source: Source, quantity: Quantity) -> dict[int, float]:
    found = enumerate(source.number(quantity, field) for field in STAGES)
    return {place: share for place, share in found if share is not None}


def _conversion(source: Source, quantity: Quantity) -> float | None:
    rate = source.number(quantity, "confident_conversion_rate")
    counts = (source.number(quantity, field) for field in ("confident_converted", "confident"))
    return divide(*counts) if rate is None else rate


def _look(study: Study, quantity: Quantity) -> dict[str, Any]:
    """A square for the larger output ceiling, a triangle for a transport, hollow if exploratory."""
    name = quantity.of.conditions[0]
    status, inference = study.designs[name].status, study.config(name).get("inference")
    is_16k = isinstance(inference, dict) and inference.get("max_output_tokens") == 16384
    look = {"marker": "^" if status == "transport" else "s" if is_16k else "o", "markersize": 5.5}
    return look | (
        {"markerfacecolor": "white", "linestyle": "--"} if status == "exploratory" else {}
    )


def _draw_printed_ranges(axes: Axes, study: Study, printed: Source) -> list[Any]:
    """The paper's text gives some stages only as the least and greatest over conditions."""
    bars = {}
    for least in study.claims:
        if least.of.form == "min" and least.field in STAGES:
            greatest = least._replace(of=Of("max", least.of.pools))
            low, high = printed.number(least, least.field), printed.number(greatest, least.field)
            if low is not None and high is not None:
                label = f"range of {clip(' '.join(least.of.conditions), 20)}, as printed"
                x = list(STAGES).index(least.field) + 2 * _BESIDE
                bars[label] = axes.bar(x, high - low, 0.1, low, color="#b9bec6", label=label)
    return list(bars.values())
