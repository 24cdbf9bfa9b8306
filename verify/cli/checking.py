"""The reviewer's commands: check, replay, recompute, cells, fetch, selftest and explain."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.console import complain, print_json, print_lines, progress_bar
from verify.cli.options import (
    OUTPUT,
    claims_option,
    jobs_option,
    json_option,
    parse_settings,
    takes_release,
    verbose_option,
)
from verify.files.output import write_whole

if TYPE_CHECKING:
    from verify.release import Release


@click.command()
@takes_release
@claims_option
@click.option(
    "--manuscript",
    "manuscripts",
    multiple=True,
    metavar="FILE",
    help="Hold the claims against this text, Markdown, LaTeX or PDF. Repeats.",
)
@click.option("--html", type=OUTPUT, metavar="FILE", help="Also write the report as one page.")
@jobs_option
@json_option
@verbose_option
def check(
    release: Release,
    claims: tuple[str, ...],
    manuscripts: tuple[str, ...],
    html: Path | None,
    jobs: int | None,
    as_json: bool,
    verbose: bool,
) -> int:
    """Check the files, replay every game and recompute every claimed number."""
    from verify.checking import check_release
    from verify.render.terminal import report_lines

    if html:
        release.guard_output(html, *claims, *manuscripts)
    with progress_bar() as progress:
        report, examination = check_release(release, claims, manuscripts, jobs, progress)
        if html:
            from verify.render.page import report_page

            write_whole(html, report_page(report, examination))
    if as_json:
        print_json(report.to_json())
    else:
        print_lines(report_lines(report, verbose))
    return report.exit_code


@click.command()
@takes_release
@click.argument("game")
@click.option("--ply", type=int, metavar="N", help="Draw the board before this ply.")
@json_option
@click.option("--pgn", is_flag=True, help="Print PGN.")
@click.option(
    "--html", type=OUTPUT, metavar="FILE", help="Also write a page that steps through it."
)
def replay(
    release: Release, game: str, ply: int | None, as_json: bool, pgn: bool, html: Path | None
) -> int:
    """Show one game ply by ply: moves, Regents, beliefs and their scores."""
    from verify.render.game import game_lines
    from verify.render.pgn import write_pgn
    from verify.viewing.search import find_game

    if as_json and pgn:
        raise click.UsageError("Give --json or --pgn, not both.")
    story = find_game(release, game)
    story.require_ply(ply)
    if html:
        from verify.render.page import game_page

        release.guard_output(html)
        write_whole(html, game_page(story, ply))
    if as_json:
        print_json(story.to_json())
    elif pgn:
        click.echo(write_pgn(story))
    else:
        print_lines(game_lines(story, ply))
    return story.exit_code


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
    jobs: int | None,
    as_json: bool,
    verbose: bool,
) -> int:
    """Recompute named cells. A prefix such as table1 takes all the cells under it."""
    from verify.explaining.inquiry import inquire
    from verify.recomputing import recompute_cells, recompute_fields
    from verify.render.evidence import events_csv
    from verify.render.recomputed import recomputed_lines

    overrides = parse_settings(settings)
    if events:
        release.guard_output(events, *claims)
    with progress_bar() as progress:
        if cells and recipe is None and of is None:
            done = recompute_cells(release, cells, claims, overrides, jobs, progress)
        elif not cells and recipe is not None and of is not None:
            done = recompute_fields(release, recipe, of, overrides, jobs, progress)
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


@click.command()
@takes_release
@click.argument("prefix", required=False)
@claims_option
def cells(release: Release, prefix: str | None, claims: tuple[str, ...]) -> int:
    """List the claimed cells, without checking them."""
    from verify.claims.ledger import read_ledger
    from verify.render.cells import claim_lines
    from verify.render.summary import SIMULATED

    ledger = read_ledger(release, claims)
    findings = release.unexpected + ledger.findings
    for finding in findings:
        complain(f"{finding.code} in {finding.file}. {finding.message}")
    chosen = ledger.select([prefix.rstrip("/") + "/"]) if prefix else ledger.claims
    print_lines([SIMULATED] * release.design.simulated + claim_lines(chosen))
    return 1 if findings else 0


@click.command()
@takes_release
@click.option("--out", type=OUTPUT, metavar="DIR", help="Also copy it to this new folder.")
def fetch(release: Release, out: Path | None) -> int:
    """Download a release into the cache, so that it can be checked offline."""
    from verify.render.terminal import fetched_lines
    from verify.sources.opening import copy_release

    if out is not None and not release.unexpected:
        copy_release(release, out)
    print_lines(fetched_lines(release, out))
    return 1 if release.unexpected else 0


@click.command(context_settings={"show_default": True})
@takes_release
@click.option(
    "--faults", type=click.IntRange(1, 1_000_000), default=140, metavar="N", help="How many."
)
@click.option("--seed", type=int, default=0, metavar="S", help="Which ones.")
@jobs_option
@json_option
@verbose_option
def selftest(
    release: Release, faults: int, seed: int, jobs: int | None, as_json: bool, verbose: bool
) -> int:
    """Plant single faults in temporary copies of a release, and count those that are caught.

    It exits with 1 if a kind of fault that should always be caught goes unseen.
    """
    from verify.render.selftest import selftest_lines
    from verify.selftest.trials import run_selftest

    with progress_bar() as progress:
        result = run_selftest(release, faults, seed, jobs, progress)
    if as_json:
        print_json(result.to_json())
    else:
        print_lines(selftest_lines(result, verbose))
    return result.exit_code


@click.command()
@click.argument("topic", required=False)
def explain(topic: str | None) -> None:
    """Explain a recipe, a reading, a finding's code or a verdict."""
    from verify.render import topics

    click.echo(topics.explain(topic) if topic else topics.list_topics())


COMMANDS = [check, replay, recompute, cells, fetch, selftest, explain]
