"""The conclusions as the page shows them, each with its numbers and how firmly it stands."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from recipes.calculator import Calculator
from recipes.grammar.fields import Label, Lower, Upper
from recipes.quantity import Quantity
from verify.explain.robustness import Overturning, endpoint_of, what_would_overturn
from verify.render.html import Anchors
from verify.render.page_findings import ListedFinding
from verify.verdict.cells import Cell
from verify.verdict.conclusions import Judged, TermPair, exactly
from verify.verdict.report import Report
from verify.verdict.reservations import games_behind

MOST_ENDPOINTS = 150  # over all conclusions: each costs a dozen bootstraps


class ShownConclusion(NamedTuple):
    """A conclusion with its cells, and what would change the labels that it is based on."""

    judged: Judged
    anchor: str
    cells: list[Cell]
    warnings: list[ListedFinding]
    decisive: list[Overturning]  # The test asks for these labels, so it falls with any of them.
    others: list[Overturning]  # It only compares their values.
    is_cut: bool  # Its endpoints are past the limit.

    @property
    def is_failing(self) -> bool:
        """Whether it fails, as printed or from the logs, or its test is invalid."""
        return _is_failing(self.judged)

    @property
    def is_prominent(self) -> bool:
        """Whether it stands outside the fold: it is a main conclusion, or something is wrong."""
        return self.judged.conclusion.rank == "main" or self.is_failing


def shown_conclusions(
    report: Report, warnings: Sequence[ListedFinding]
) -> Iterator[ShownConclusion]:
    """Yield the conclusions as the page shows them: those that fail, then the main ones."""
    calculator, anchors, room = report.calculator, Anchors(), MOST_ENDPOINTS
    tried = cache(lambda endpoint: what_would_overturn(endpoint, calculator))
    named = [(one, anchors.new("conclusion", one.conclusion.name)) for one in report.conclusions]
    for judged, anchor in sorted(named, key=lambda pair: _urgency(pair[0])):
        endpoints = _endpoints(judged)
        is_cut = len(endpoints) > room
        if is_cut:
            endpoints = {}
        room -= len(endpoints)
        decisive = [tried(endpoint) for endpoint, decides in endpoints.items() if decides]
        others = [tried(endpoint) for endpoint, decides in endpoints.items() if not decides]
        cells = {cell.cell: cell for pair in judged.pairs for cell in pair.pair.cells}
        own = _warnings_about(judged, cells, warnings, calculator)
        yield ShownConclusion(judged, anchor, [*cells.values()], own, decisive, others, is_cut)


def _is_failing(judged: Judged) -> bool:
    return bool(judged.problem) or "fails" in (judged.printed, judged.recomputed)


def _urgency(judged: Judged) -> tuple[bool, bool, bool]:
    return not judged.is_at_fault, not _is_failing(judged), judged.conclusion.rank != "main"


def _warnings_about(
    judged: Judged,
    cells: Mapping[str, Cell],
    warnings: Sequence[ListedFinding],
    calculator: Calculator,
) -> list[ListedFinding]:
    """Return the warnings that name a conclusion, one of its cells, or the few games behind one."""
    naming = [
        warning
        for warning in warnings
        if warning.finding.conclusion == judged.conclusion.name or warning.finding.cell in cells
    ]
    # One warning of few games stands for every interval from the same games.
    of_games = {
        games_behind(warning.cell, calculator): warning
        for warning in (*warnings, *naming)
        if warning.finding.code == "few-games" and warning.cell
    }
    for cell in cells.values():
        if of_games and cell.is_sound and cell.quantity.is_resampled:
            warning = of_games.get(games_behind(cell, calculator))
            if warning and warning not in naming:
                naming.append(warning)
    return naming


def _endpoints(judged: Judged) -> dict[Quantity, bool]:
    """Map each endpoint of a test to whether it is decisive. Only what holds can be overturned."""
    endpoints: dict[Quantity, bool] = {}
    for judged_pair in judged.pairs:
        is_decisive = judged.recomputed == "holds" and _asks_for_a_label(judged_pair.pair)
        for cell in judged_pair.pair.cells:
            endpoint = endpoint_of(cell.quantity) if cell.is_sound else None
            if endpoint:
                endpoints[endpoint] = endpoints.get(endpoint, False) or is_decisive
    return endpoints


def _asks_for_a_label(pair: TermPair) -> bool:
    """Whether a pair asks for a label by its word, or for an interval on one side of zero."""
    if len(pair.cells) != 1 or pair.cells[0].claim.quantity is None:
        return False
    declared = pair.cells[0].quantity.declared
    constant = pair.right if pair.left.cell else pair.left
    if constant.values.recomputed != exactly(0.0):
        return isinstance(declared, Label)
    is_above = pair.relation in ((">", ">=") if pair.left.cell else ("<", "<="))
    return isinstance(declared, Lower if is_above else Upper)
