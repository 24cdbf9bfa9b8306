"""The command `selftest`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from verify.cli.console import print_json, print_lines, progress_bar
from verify.cli.options import (
    jobs_option,
    json_option,
    opponent_option,
    takes_release,
    verbose_option,
)

if TYPE_CHECKING:
    from verify.release.opened import Release


@click.command(context_settings={"show_default": True})
@takes_release
@click.option(
    "--faults", type=click.IntRange(1, 1_000_000), default=140, metavar="N", help="How many."
)
@click.option("--seed", type=int, default=0, metavar="S", help="Which ones.")
@opponent_option
@jobs_option
@json_option
@verbose_option
def selftest(
    release: Release,
    faults: int,
    seed: int,
    opponent: str | None,
    jobs: int | None,
    as_json: bool,
    verbose: bool,
) -> int:
    """Plant single faults in temporary copies of a release, and count those that are caught.

    Those that give only a gap or a reservation are counted apart. It exits with 1 if a fault gives
    less than its kind always should.
    """
    from verify.inquire.selftest.trials import run_selftest
    from verify.render.selftest import selftest_lines
    from verify.verdict.run import Request

    with progress_bar() as progress:
        result = run_selftest(release, faults, seed, Request(jobs, progress, opponent=opponent))
    if as_json:
        print_json(result.to_json())
    else:
        print_lines(selftest_lines(result, verbose))
    return result.exit_code
