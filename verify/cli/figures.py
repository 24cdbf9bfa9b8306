"""The command `figures`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.console import complain, print_lines, progress_bar
from verify.cli.options import (
    OUTPUT,
    claims_option,
    jobs_option,
    takes_release,
)
from verify.cli.status import exit_status
from verify.terms.errors import VerifyError
from verify.terms.phrases import shown

if TYPE_CHECKING:
    from verify.release.opened import Release


@click.command()
@takes_release
@click.option("--out", type=OUTPUT, metavar="DIR", required=True, help="The folder to write to.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["svg", "pdf", "png"], case_sensitive=False),
    default="svg",
    show_default=True,
)
@claims_option
@jobs_option
def figures(
    release: Release, out: Path, form: str, claims: tuple[str, ...], jobs: int | None
) -> int:
    """Draw the paper's Figures 1, 3 and 4, printed beside computed, and a calibration plot."""
    from verify.files.output import write_whole
    from verify.inquire.tables.study import Study
    from verify.release.claims.ledger import read_ledger
    from verify.render.figures.drawing import FIGURES, draw_figures
    from verify.verdict.examination import examine

    for name in FIGURES:
        release.guard_output(out / f"{name}.{form}", *claims)
    ledger = read_ledger(release, claims)
    for finding in ledger.findings:
        complain(f"warning: no printed value of {finding.file} is drawn. {finding.message}")
    for row, problem in ((claim.row, claim.problem) for claim in ledger.claims if claim.problem):
        complain(f"warning: {row.file}:{row.line}, cell {row.cell}, is left out. {problem}")
    with progress_bar() as progress:
        study = Study(examine(release, jobs=jobs, progress=progress), ledger.claims)
        drawn = list(draw_figures(study, form))
    if not drawn:
        raise VerifyError(f"{release.source} has no beliefs, logged or printed, to draw.")
    for figure in drawn:
        write_whole(out / figure.name, figure.content)
    lacking = [title for title, _ in FIGURES.values() if title not in {f.title for f in drawn}]
    print_lines(
        [shown(f"{out / figure.name}  {figure.title}") for figure in drawn]
        + [f"Not drawn, for lack of values: {title}" for title in lacking]
    )
    return exit_status(study.examination, not study.examination.logs.lacking)
