"""The report as a page, for a referee who has ten minutes and has never seen the kit."""

import base64
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from verify.inquire.causes.consequence import describe_mismatch
from verify.inquire.robustness import OURS, endpoint_of, strata
from verify.inquire.tables.study import Study
from verify.release.design import COORDINATES
from verify.render import conversion, summary
from verify.render.cells import cell_facts
from verify.render.figures.drawing import draw_figures
from verify.render.page import tables
from verify.render.page.anchors import Anchors, anchor_of
from verify.render.page.conclusions import shown_conclusions
from verify.render.page.document import render
from verify.render.page.findings import Lister
from verify.render.page.viewer import MOST_GAMES, failing_games
from verify.render.public import Public
from verify.verdict.cells.cell import Cell
from verify.verdict.examination import Examination
from verify.verdict.report import Report

MOST_SOURCES = 2_000
MOST_REASONS = 10


def report_page(report: Report, public: Public) -> str:
    study = Study(Examination.behind(report), [cell.claim for cell in report.cells])
    games, anchors = failing_games(report), Anchors()
    lister = Lister(report, games, public)
    folded = [finding for group in report.causes.folded.values() for finding in group]
    reserved = {id(each) for each in report.reservations}
    notes = [n for n in report.notes if n.code != conversion.CODE and id(n) not in reserved]
    claims = public.words(summary.claims_arguments(report))
    reasons = Counter(_reason(cell) for cell in report.cells if cell.verdict == "unchecked")
    return render(
        "report.html",
        ["viewer.js", "report.js"],
        public.release,
        report=report,
        summary=summary,
        public=public,
        anchor_of=anchor_of,
        reservations=lister.groups("reservation", report.reservations),
        slips=conversion.notes_by_slip(report),
        findings=lister.groups("finding", conversion.unfolded(report, verbose=False)),
        folded=lister.groups("finding", folded),
        notes=lister.groups("note", notes),
        reasons=reasons.most_common(),
        most_reasons=MOST_REASONS,
        conclusions=list(shown_conclusions(report)),
        ours=OURS,
        tables=tables,
        grids=list(tables.grids(study, report.cells)),
        figures=[
            (each.title, base64.b64encode(each.content).decode())
            for each in draw_figures(study, "svg", stand_alone=False)
        ],
        cells=[(anchors.new("cell", cell.cell), cell) for cell in report.cells],
        facts=lambda cell: _facts(cell, report),
        recompute=lambda cell: public.release.command("recompute", cell.cell, *claims),
        coordinates={name: _coordinates(study.config(name)) for name in study.designs},
        most_sources=MOST_SOURCES,
        games=[{"back": "findings"} | game for game in games.values()],
        failing=len({(each.file, each.line) for each in report.findings if each.game}),
        most_games=MOST_GAMES,
    )


def _reason(cell: Cell) -> str:
    """The first sentence, where the rest would differ from cell to cell."""
    if cell.is_doubted:
        return "The row is marked uncertain, and would mismatch."
    return (cell.reason or "").split(". ")[0].removesuffix(".") + "."


def _facts(cell: Cell, report: Report) -> Iterator[tuple[str, str]]:
    if cell.verdict == "mismatch":
        yield "explanation", describe_mismatch(cell, bool(report.conclusions))
    yield from (fact for fact in cell_facts(cell) if fact[0] not in ("computed", "printed"))
    endpoint = endpoint_of(cell.quantity) if cell.is_sound else None
    if endpoint and endpoint.options["truth"] != "any":
        both = strata(endpoint, report.stages.cells.calculator)
        deltas = "; ".join(f"{each.what}, {each.result}" for each in both)
        yield "strata", f"Each is chosen by the outcome, so read the two together: {deltas}."
    if cell.claim.row.where:
        yield "in the paper", cell.claim.row.where


def _coordinates(config: Mapping[str, Any]) -> dict[str, list[str]]:
    """The paper's four (§9), each as lines of text."""
    return {key.replace("_", " "): summary.describe_setting(config.get(key)) for key in COORDINATES}
