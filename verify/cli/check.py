"""The command `check`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.console import print_json, print_lines, progress_bar
from verify.cli.options import (
    OUTPUT,
    claims_option,
    jobs_option,
    json_option,
    map_option,
    opponent_option,
    strict_option,
    takes_release,
    verbose_option,
)

if TYPE_CHECKING:
    from verify.release.opened import Release


@click.command()
@takes_release
@claims_option
@map_option
@click.option(
    "--conclusions", multiple=True, metavar="FILE", help="Judge these conclusions too. Repeats."
)
@opponent_option
@click.option("--rerun-opponent", is_flag=True, help="Derive the kit's opponent from its seeds.")
@click.option(
    "--manuscript",
    "manuscripts",
    multiple=True,
    metavar="FILE",
    help="Hold the claims against this text, Markdown, LaTeX or PDF. Repeats.",
)
@click.option("--html", type=OUTPUT, metavar="FILE", help="Also write the report as one page.")
@click.option("--statement", type=OUTPUT, metavar="FILE", help="Also write a summary for a review.")
@strict_option
@jobs_option
@json_option
@verbose_option
def check(
    release: Release,
    claims: tuple[str, ...],
    names: dict[str, str],
    conclusions: tuple[str, ...],
    opponent: str | None,
    rerun_opponent: bool,
    manuscripts: tuple[str, ...],
    html: Path | None,
    statement: Path | None,
    strict: bool,
    jobs: int | None,
    as_json: bool,
    verbose: bool,
) -> int:
    """Check the files, replay every game and recompute every claimed number."""
    from verify.api import check_with_causes
    from verify.release.claims.ledger import read_ledger
    from verify.verdict.run import Request

    handouts = None
    if html or statement:
        from verify.cli.handouts import Handouts

        handouts = Handouts(release, html, statement)
    ledger = read_ledger(release, claims, conclusions, names)
    with progress_bar() as progress:
        report = check_with_causes(
            release, ledger, manuscripts, Request(jobs, progress, strict, opponent, rerun_opponent)
        )
        if handouts:
            handouts.write(report)
    if as_json:
        print_json(report.to_json())
    else:
        from verify.render.terminal import report_lines

        print_lines(report_lines(report, verbose))
    return report.exit_code
