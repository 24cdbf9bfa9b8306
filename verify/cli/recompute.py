"""The command `recompute`."""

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
    strict_option,
    takes_release,
    verbose_option,
)
from verify.files.output import write_whole
from verify.terms.errors import VerifyError

if TYPE_CHECKING:
    from verify.release.opened import Release


@click.command()
@takes_release
@click.argument("cells", nargs=-1, metavar="[CELL]...")
@click.option("--recipe", metavar="NAME", help="With --of, every field of a quantity, for no CELL.")
@click.option("--of", metavar="OF", help='A, A+B, "A vs C", "min(A B)" or "max(A B)".')
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="An option or reading.")
@click.option("--trace", is_flag=True, help="List each game's contribution, the largest first.")
@click.option("--events", type=OUTPUT, metavar="FILE.csv", help="Write the rows behind the value.")
@click.option("--sensitivity", is_flag=True, help="Show it under other readings and cutoffs.")
@claims_option
@map_option
@strict_option
@jobs_option
@json_option
@verbose_option
def recompute(
    release: Release,
    cells: tuple[str, ...],
    recipe: str | None,
    of: str | None,
    settings: tuple[str, ...],
    trace: bool,
    events: Path | None,
    sensitivity: bool,
    claims: tuple[str, ...],
    names: dict[str, str],
    strict: bool,
    jobs: int | None,
    as_json: bool,
    verbose: bool,
) -> int:
    """Recompute named cells. A prefix such as table1 takes all the cells under it."""
    from verify.inquire.recompute.chosen import recompute_cells, recompute_fields
    from verify.inquire.recompute.inquiry import inquire
    from verify.release.claims.ledger import read_ledger
    from verify.render.evidence import events_csv
    from verify.render.recomputed import recomputed_lines
    from verify.verdict.run import Request

    overrides = _parse_settings(settings)
    if events:
        release.guard_output(events, *claims)
    with progress_bar() as progress:
        request = Request(jobs, progress, strict)
        if cells and recipe is None and of is None:
            ledger = read_ledger(release, claims, names=names)
            done = recompute_cells(release, ledger, cells, overrides, request)
        elif not cells and recipe is not None and of is not None:
            done = recompute_fields(release, recipe, of, overrides, request)
        else:
            raise click.UsageError("Name some cells, or give both --recipe and --of.")
        inquiry = inquire(done, trace, sensitivity, events)
    if events:
        write_whole(events, events_csv(inquiry.parts, inquiry.is_provisional))
    if as_json:
        print_json(done.report.to_json() | inquiry.to_json())
    else:
        print_lines(recomputed_lines(done, inquiry, verbose))
    return done.report.exit_code


def _parse_settings(pairs: tuple[str, ...]) -> dict[str, str]:
    from recipes.grammar.options import InvalidQuantity, split_options

    try:
        return split_options(" ".join(pairs))
    except InvalidQuantity as error:
        raise VerifyError(f"--set: {error}") from None
