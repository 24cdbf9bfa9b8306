"""The report as a page, for a referee who has ten minutes and has never seen the kit.

This module gathers what the templates show. The page is one file, small enough to send.
"""

import base64
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from verify.explain.robustness import OURS, endpoint_of, strata
from verify.explain.study import Study
from verify.release.design import COORDINATES
from verify.render import basis, overview, page_tables, sentences
from verify.render.cells import cell_facts
from verify.render.html import Anchors, render
from verify.render.page_conclusions import shown_conclusions
from verify.render.page_findings import MOST_ERRORS, Lister
from verify.render.page_games import MOST_FAILING, PageGames
from verify.render.page_tables import Grid, grids
from verify.render.public import Public
from verify.render.scores import score_table
from verify.render.viewer import viewer_scripts
from verify.text import count
from verify.verdict.cells import Cell
from verify.verdict.report import Report

MOST_SCORES = 12  # rows of the opening table
MOST_SOURCES = 2_000
MOST_REASONS = 10

# The games get what the rest of the page leaves of this, by a generous estimate of that rest.
_PAGE_BYTES = 2_900_000
_FIXED_BYTES = 600_000
_CELL_BYTES = 1_100
_ERROR_BYTES = 600
_LEAST_GAME_BYTES = 200_000


class ShownFigure(NamedTuple):
    """A figure, with the tables that hold its numbers."""

    title: str
    caption: str
    svg: str  # in base 64
    grids: Sequence[Grid]


def report_page(report: Report, public: Public) -> str:
    """Return the report as one HTML file."""
    study = Study(report, [cell.claim for cell in report.cells])
    scores = score_table(report, MOST_SCORES)
    games = PageGames(report, _room_for_games(report))
    failing_games = games.add_failing()
    r1_cells = [row.cell for row in scores.rows if row.cell] if scores else []
    weighty = games.add_weightiest([cell for cell in r1_cells if cell.population])
    lister = Lister(report, public, {place: game["anchor"] for place, game in games.games.items()})
    followers = dict(overview.folded_errors(report))
    warnings = lister.groups("reservation", report.reservations)
    notes = [note for note in report.notes if note.code != sentences.CONVERSION_CODE]
    listed_warnings = [warning for group in warnings for warning in group.listed]
    tables = list(grids(study, report.cells))
    claims = public.words(sentences.claims_arguments(report))
    unchecked = [cell for cell in report.cells if cell.verdict == "unchecked"]
    reasons = Counter(_reason(cell, study) for cell in unchecked)
    stages = overview.stage_lines(report)
    has_regents, anchors = sentences.has_regents(report.release), Anchors()
    scripts = viewer_scripts(has_regents) if games.games else ["elements.js"]
    return render(
        "report.html",
        [*scripts, "numbers.js", "report.js"],
        public.release,
        report=report,
        public=public,
        sentences=sentences,
        overview=overview,
        basis=basis,
        tables=page_tables,
        has_regents=has_regents,
        study=_describe_study(report),
        stages=stages,
        skipped=[stage for stage in stages if stage.status == "skip"],
        scores=scores,
        weighty=weighty,
        errors=lister.groups("finding", followers, followers),
        converted=lister.groups("finding", chain.from_iterable(report.causes.folded.values())),
        gaps=lister.groups("gap", report.gap_details),
        warnings=warnings,
        notes=lister.groups("note", notes),
        reasons=reasons.most_common(),
        conclusions=list(shown_conclusions(report, listed_warnings)),
        grids=tables,
        figures=list(_figures(study, tables)) if has_regents else [],
        cells=[(anchors.new("cell", cell.cell), cell) for cell in report.cells],
        facts=lambda cell: _facts(cell, report, public),
        recompute=lambda cell: public.release.command("recompute", cell.cell, *claims),
        settings=_settings(study),
        games=list(games.games.values()),
        failing_games=failing_games,
        failing=games.failing,
        ours=OURS,
        most={"games": MOST_FAILING, "reasons": MOST_REASONS, "sources": MOST_SOURCES},
    )


def _room_for_games(report: Report) -> int:
    errors = min(len(report.findings), MOST_ERRORS)
    rest = _FIXED_BYTES + _CELL_BYTES * len(report.cells) + _ERROR_BYTES * errors
    return max(_LEAST_GAME_BYTES, _PAGE_BYTES - rest)


def _describe_study(report: Report) -> str:
    conditions = report.release.design.conditions
    names = {"regent": "Regent Chess", "chess": "chess"}
    played = " and ".join(dict.fromkeys(names[own.variant] for own in conditions.values()))
    batches = count(len(conditions), "condition")
    if not report.counts["games"]:
        return f"A study of {played or 'games'} in {batches}, with no game to replay."
    return f"{count(basis.distinct_games(report), 'game')} of {played}, in {batches}."


def _figures(study: Study, tables: Sequence[Grid]) -> Iterator[ShownFigure]:
    from verify.render.figures import draw_figures  # It loads matplotlib.

    for _, kind, svg in draw_figures(study, "svg", stand_alone=False):
        anchors = [f"table-{name}" for name in kind.tables]
        own = [grid for grid in tables if grid.anchor in anchors]
        yield ShownFigure(kind.title, kind.caption, base64.b64encode(svg).decode(), own)


def _reason(cell: Cell, study: Study) -> str:
    """Say why a cell is unchecked, without what would differ from cell to cell."""
    if cell.is_doubted:
        return "The row is marked uncertain, and would not match."
    designs = [study.designs.get(name) for name in cell.quantity.of.conditions]
    if any(design and not design.logs for design in designs):
        return "The logs are not published."
    return (cell.reason or "").split(". ")[0].removesuffix(".") + "."


def _facts(cell: Cell, report: Report, public: Public) -> Iterator[tuple[str, str]]:
    """Yield what a number opens to. Its row already gives the value from the logs."""
    for label, text in cell_facts(cell):
        if label != "from logs":
            yield label, public(text) if label == "why" else text
    if cell.claim.row.where and not cell.claim.is_printed:
        yield "in the paper", cell.claim.row.where
    endpoint = endpoint_of(cell.quantity) if cell.is_sound else None
    if endpoint and endpoint.options["truth"] != "any":
        both = "; ".join(f"{row.what}, {row.result}" for row in strata(endpoint, report.calculator))
        yield "strata", f"Each is chosen by the outcome, so read the two together: {both}."


def _settings(study: Study) -> dict[str, Mapping[str, list[str]]]:
    """Return each of the paper's four settings (§9) that some condition gives, by condition."""
    settings: dict[str, Mapping[str, list[str]]] = {}
    for key in COORDINATES:
        lines = {
            name: sentences.describe_setting(study.config(name).get(key)) for name in study.designs
        }
        if any(lines.values()):
            settings[key.replace("_", " ")] = lines
    return settings
