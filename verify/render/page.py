"""The report, and one game, as self-contained pages. Jinja escapes whatever a release says."""

import base64
import hashlib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from verify.inquire.causes.consequence import describe_mismatch
from verify.inquire.story.story import GameStory
from verify.inquire.tables.study import Study
from verify.release.design import COORDINATES
from verify.release.opened import Release
from verify.render import summary
from verify.render.cells import cell_facts, describe_computed
from verify.render.meanings import MEANINGS
from verify.render.viewer import MOST_GAMES, failing_games, viewer_data
from verify.terms.findings import Finding, by_code
from verify.terms.phrases import describe_setting, shown
from verify.terms.version import VERSION
from verify.verdict.cells.cell import Cell
from verify.verdict.report import Report
from verify.verdict.run import Examination

MOST_FINDINGS = 200  # of one code
MOST_SOURCES = 2_000

# No verdict is told by colour alone.
_SIGNS = {
    **dict.fromkeys(("verified", "match"), "✓"),
    **dict.fromkeys(("failed", "mismatch"), "✗"),
    **dict.fromkeys(("incomplete", "unchecked"), "?"),
    **{"compatible": "≈", "stated": "•", "invalid": "!"},
}


def report_page(report: Report) -> str:
    from verify.render.figures.drawing import draw_figures

    release, claims = report.release, report.claims_arguments
    study = Study(Examination.behind(report), [cell.claim for cell in report.cells])
    games = failing_games(report)
    game_links = {place: index for index, place in enumerate(games)}
    cell_links = {cell.cell: index for index, cell in reversed(list(enumerate(report.cells)))}

    def link(finding: Finding) -> str | None:
        if (index := game_links.get((finding.file, finding.line))) is not None and finding.game:
            return f"#game-{index + 1}-ply-{finding.ply or 'end'}"
        return f"#cell-{cell_links[finding.cell] + 1}" if finding.cell in cell_links else None

    def facts(cell: Cell) -> Iterator[tuple[str, str]]:
        if cell.verdict == "mismatch":
            yield "explanation", describe_mismatch(cell)
        yield from (fact for fact in cell_facts(cell) if fact[0] not in ("computed", "printed"))
        if cell.claim.row.where:
            yield "in the paper", cell.claim.row.where

    return _render(
        "report.html",
        ["viewer.js", "cells.js"],
        release,
        report=report,
        summary=summary,
        findings=by_code(report.findings),
        notes=by_code(report.notes),
        meanings=MEANINGS,
        most_findings=MOST_FINDINGS,
        most_sources=MOST_SOURCES,
        link=link,
        command=lambda finding: summary.command_for(finding, release, claims),
        recompute=lambda cell: release.command("recompute", cell.cell, *claims),
        facts=facts,
        computed=_in_printed_unit,
        coordinates={name: _coordinates(study.config(name)) for name in study.designs},
        figures=[
            (each.title, base64.b64encode(each.content).decode())
            for each in draw_figures(study, "svg")
        ],
        games=list(games.values()),
        failing=len({(each.file, each.line) for each in report.findings if each.game}),
        most_games=MOST_GAMES,
    )


def game_page(story: GameStory, ply: int | None) -> str:
    opens_at = ply or next((finding.ply for finding in story.findings if finding.ply), 1)
    games = [viewer_data(story, story.findings) | {"opensAt": opens_at}]
    return _render("game.html", ["viewer.js"], story.release, story=story, games=games)


def _in_printed_unit(cell: Cell) -> str:
    number = cell.claim.number
    if number and number.is_hundredths and isinstance(cell.computed, float):
        return cell.show(100 * cell.computed) + ("%" if "%" in cell.printed else "pp")
    return describe_computed(cell)


def _coordinates(config: Mapping[str, Any]) -> dict[str, list[str]]:
    """The paper's four (§9), each as lines of text."""

    return {key.replace("_", " "): describe_setting(config.get(key)) for key in COORDINATES}


def _render(template: str, scripts: list[str], release: Release, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("verify.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else shown(value),
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    folder = files("verify.render") / "templates"
    script = "".join((folder / name).read_text(encoding="utf-8") for name in scripts)
    return environment.get_template(template).render(
        release=release,
        version=VERSION,
        signs=_SIGNS,
        simulated=summary.SIMULATED,
        script=Markup(script),
        # The page's policy lets only this script run, and lets nothing be fetched.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
