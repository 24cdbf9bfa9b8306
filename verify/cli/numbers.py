"""The commands for a closer look: `cells`, `recompute`, `replay`, `tables` and `figures`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.console import complain, exit_status, print_json, print_lines, progress_bar
from verify.cli.options import (
    OUTPUT,
    allow_option,
    claims_option,
    example,
    jobs_option,
    json_option,
    map_option,
    quiet_option,
    starting_with,
    strict_option,
    takes_release,
    verbose_option,
)
from verify.findings import VerifyError
from verify.text import escape_controls
from verify.writing import write_whole

if TYPE_CHECKING:
    from verify.release.claims import Claim
    from verify.release.opened import Release


@click.command(epilog=example("verify-release cells example table1/A", about_release=True))
@takes_release
@click.argument("prefix", required=False)
@claims_option
@click.option(
    "--latex",
    is_flag=True,
    help="Print LaTeX macros, so that a manuscript can write \\result{CELL} for each number.",
)
@click.option(
    "--out", type=OUTPUT, metavar="FILE", help="With --latex, write the macros to this file."
)
def cells(
    release: Release, prefix: str | None, claims: tuple[str, ...], latex: bool, out: Path | None
) -> int:
    """List the printed numbers and their names, without checking them.

    Each number's name is its cell, such as table1/A/r1. PREFIX chooses those under it.
    """
    from verify.cli.outputs import guard_output
    from verify.release.ledger import read_ledger, select_claims
    from verify.render.cells import claim_lines
    from verify.render.sentences import SIMULATED

    if out and not latex:
        raise click.UsageError("--out goes with --latex.")
    if out:
        guard_output(release, out, claims)
    ledger = read_ledger(release, claims)
    findings = [*release.unexpected, *ledger.findings]
    for finding in findings:
        complain(f"{finding.code} in {finding.file}. {finding.message}")
    chosen = select_claims(ledger, [prefix.rstrip("/") + "/"]) if prefix else ledger.claims
    remarks = [SIMULATED] if release.design.simulated else []
    if not latex:
        print_lines(remarks + claim_lines(chosen))
    elif not release.unexpected:
        _write_macros(chosen, remarks, out)
    return 1 if findings else 0


def _write_macros(claims: Sequence[Claim], remarks: list[str], out: Path | None) -> None:
    from verify.render.latex import has_typable_name, write_macros

    for claim in claims:
        if not has_typable_name(claim):
            complain(f"The number {claim.row.cell} is left out: LaTeX cannot take its name.")
        elif claim.problem:
            complain(_left_out(claim))
    origin = "Written by `verify-release cells --latex`. Change the claims, and write it again."
    _write_or_print(write_macros(filter(has_typable_name, claims), [origin, *remarks]), out)


def _left_out(claim: Claim) -> str:
    row = claim.row
    return f"{row.file}:{row.line}, number {row.cell}, is left out. {claim.problem}"


def _write_or_print(text: str, out: Path | None) -> None:
    if out:
        write_whole(out, text)
    else:
        click.echo(text, nl=False)


@click.command(
    epilog=example(
        "verify-release recompute example table1/A/r1 --trace",
        "verify-release recompute example --recipe r1 --of 'A vs C'",
        about_release=True,
    )
)
@takes_release
@click.argument("cells", nargs=-1, metavar="[CELL]...")
@click.option(
    "--recipe",
    metavar="NAME",
    help="Compute every value of this recipe, such as `r1`, in place of a CELL. It needs --of.",
)
@click.option(
    "--of",
    metavar="OF",
    help="Give the conditions for --recipe: one (A), several pooled (A+B), a difference "
    '("A vs C"), "min(A B)" or "max(A B)".',
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change an option or a reading, as in `--set min_ply=14`. Can be given more than once.",
)
@click.option(
    "--trace", is_flag=True, help="Show how much each game adds to the number, the largest first."
)
@click.option(
    "--events",
    type=OUTPUT,
    metavar="FILE.csv",
    help="Write the rows behind the number to this file, to check it in a spreadsheet.",
)
@click.option(
    "--sensitivity",
    is_flag=True,
    help="Show how the number changes if scoring starts later, or the method is read otherwise.",
)
@claims_option
@map_option
@strict_option
@allow_option
@jobs_option
@json_option
@verbose_option
@quiet_option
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
    allow: tuple[str, ...],
    jobs: int | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> int:
    """Recompute some of the printed numbers from the logs.

    CELL is a number's name, as `verify-release cells` lists it. A prefix such as table1 takes all
    the numbers under it. Only the logs that these numbers need are read.
    """
    from verify.cli.outputs import guard_output
    from verify.explain.recompute import inquire, recompute_cells, recompute_fields
    from verify.release.ledger import read_ledger
    from verify.render.recomputed import events_csv, recomputed_lines
    from verify.render.terminal import verdict_line
    from verify.verdict.request import Request

    overrides = _parse_settings(settings)
    if events:
        guard_output(release, events, claims)
    with progress_bar() as progress:
        request = Request(jobs, progress, strict=strict, allow=frozenset(allow))
        if cells and recipe is None and of is None:
            ledger = read_ledger(release, claims, names=names)
            done = recompute_cells(release, ledger, cells, overrides, request)
        elif not cells and recipe is not None and of is not None:
            done = recompute_fields(release, recipe, of, overrides, request)
        else:
            raise click.UsageError(
                "Name some cells, or give both --recipe and --of. "
                f"To list the cells: {release.command('cells')}"
            )
        inquiry = inquire(done, trace, sensitivity, events)
    if events:
        write_whole(events, events_csv(inquiry.parts, inquiry.is_provisional))
    if as_json:
        print_json(done.report.to_json() | inquiry.to_json())
    elif quiet:
        print_lines([verdict_line(done.report)])
    else:
        print_lines(recomputed_lines(done, inquiry, verbose))
    return done.report.exit_code


def _parse_settings(pairs: tuple[str, ...]) -> dict[str, str]:
    from recipes.grammar.options import InvalidQuantity, split_options

    try:
        return split_options(" ".join(pairs))
    except InvalidQuantity as error:
        raise VerifyError(f"--set: {error}") from None


@click.command(
    epilog=example(
        "verify-release replay example A --sort r1",
        "verify-release replay example A-0002 --ply 20",
        about_release=True,
    )
)
@takes_release
@click.argument("name", required=False, metavar="[GAME_OR_CONDITION]")
@click.option("--ply", type=int, metavar="N", help="Draw the board as it stood before this turn.")
@click.option(
    "--sort",
    type=click.Choice(["r1"], case_sensitive=False),
    help="Sort the list of games by their score, the model's best game first.",
)
@json_option
@click.option("--pgn", is_flag=True, help="Print the game as PGN, for a chess program.")
@click.option(
    "--html", type=OUTPUT, metavar="FILE", help="Also write a web page that steps through the game."
)
def replay(
    release: Release,
    name: str | None,
    ply: int | None,
    sort: str | None,
    as_json: bool,
    pgn: bool,
    html: Path | None,
) -> int:
    """List the games, or show one of them turn by turn.

    With a game's name, it shows each move, and any belief with its score. With a condition's name,
    or with no name, it lists the games.
    """
    from verify.cli.outputs import guard_output
    from verify.explain.game import find_game
    from verify.render.game import game_lines, write_pgn

    if as_json and pgn:
        raise click.UsageError("Give --json or --pgn, not both.")
    try:
        story = None if name is None else find_game(release, name)
    except VerifyError:
        if name not in release.design.conditions:  # A game may have a condition's name.
            raise
        story = None
    if story is None:
        if as_json or pgn or html or ply is not None:
            raise click.UsageError("--ply, --json, --pgn and --html need the name of a game.")
        return _list_games(release, name, by_r1=bool(sort))
    if sort:
        raise click.UsageError("--sort is for a list of games. Name a condition, or nothing.")
    story.require_ply(ply)
    if html:
        from verify.render.viewer import game_page

        guard_output(release, html)
        write_whole(html, game_page(story, ply))
    if as_json:
        print_json(story.to_json())
    elif pgn:
        click.echo(write_pgn(story))
    else:
        print_lines(game_lines(story, ply))
    return story.exit_code


def _list_games(release: Release, condition: str | None, by_r1: bool) -> int:
    from verify.explain.game_list import list_games
    from verify.explain.study import Study
    from verify.render.game_list import game_list_lines
    from verify.verdict.run import examine

    with progress_bar() as progress:
        report = examine(release, [condition] if condition else None, None, progress)
    games = list_games(Study(report))
    if games:
        print_lines(game_list_lines(release, games, by_r1))
    return exit_status(report, is_whole=not report.logs.lacking)


def _complete_table(context: click.Context, argument: click.Parameter, start: str) -> list[str]:
    from verify.explain.tables import NAMED_TABLES

    return starting_with(start, NAMED_TABLES)


@click.command(
    epilog=example(
        "verify-release tables paper table1 design",
        "verify-release tables example --format latex --out tables.tex",
        about_release=True,
    )
)
@takes_release
@click.argument("names", nargs=-1, metavar="[NAME]...", shell_complete=_complete_table)
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "csv", "latex", "claims"], case_sensitive=False),
    help="Write in this format. The default is `markdown`, and `claims` gives a claims.csv.",
)
@click.option(
    "--blank",
    is_flag=True,
    help="Write a claims.csv with the numbers left out, to be typed in from the paper.",
)
@click.option("--out", type=OUTPUT, metavar="FILE", help="Write to this file, and print nothing.")
@jobs_option
def tables(
    release: Release,
    names: tuple[str, ...],
    form: str | None,
    blank: bool,
    out: Path | None,
    jobs: int | None,
) -> int:
    """Print the paper's tables, computed from the logs.

    NAME is table1, control, depth, support, capture, richness, format, protocols, tracker,
    opportunities or design. With no NAME, all of these are printed. Where there are no logs, the
    printed values are shown, and marked.

    Two more tables are the kit's own. `results` counts wins, draws and losses, and is the default
    for a release with no beliefs. `robustness` shows how firmly each result stands.
    """
    from verify.cli.outputs import guard_output
    from verify.explain.study import Study
    from verify.explain.tables import build_tables, default_tables, table_names
    from verify.release.ledger import read_ledger
    from verify.render.tables import write_tables
    from verify.verdict.run import examine

    form = form or ("claims" if blank else "markdown")
    if blank and form != "claims":
        raise click.UsageError("--blank goes with --format claims.")
    chosen = table_names(names) if names else default_tables(release)
    if out:
        guard_output(release, out)
        if form == "claims" and out.exists():
            raise VerifyError(f"{out} is there already, and may hold typed numbers. Name another.")
    claims = read_ledger(release).claims
    with progress_bar() as progress:
        study = Study(examine(release, jobs=jobs, progress=progress), claims)
        built = build_tables(study, chosen)
        text = write_tables(study, built, form, blank)
    _write_or_print(text, out)
    quantities = (entry.quantity for table in built for entry in table.entries)
    return exit_status(study.report, blank or all(map(study.has_logs_for, quantities)))


@click.command(epilog=example("verify-release figures example --out figures", about_release=True))
@takes_release
@click.option(
    "--out", type=OUTPUT, metavar="DIR", required=True, help="Write the figures to this folder."
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["svg", "pdf", "png"], case_sensitive=False),
    default="svg",
    show_default=True,
    help="Write files of this type.",
)
@claims_option
@jobs_option
def figures(
    release: Release, out: Path, form: str, claims: tuple[str, ...], jobs: int | None
) -> int:
    """Draw the paper's figures from the logs, with the printed values beside them.

    These are Figures 1, 3 and 4, and a calibration plot of the kit's own.
    """
    from verify.cli.outputs import guard_output
    from verify.explain.study import Study
    from verify.release.ledger import read_ledger
    from verify.render.figures import FIGURES, draw_figures
    from verify.verdict.run import examine

    for name in FIGURES:
        guard_output(release, out / f"{name}.{form}", claims)
    ledger = read_ledger(release, claims)
    for finding in ledger.findings:
        complain(f"warning: no printed value of {finding.file} is drawn. {finding.message}")
    for claim in ledger.claims:
        if claim.problem:
            complain(f"warning: {_left_out(claim)}")
    with progress_bar() as progress:
        study = Study(examine(release, jobs=jobs, progress=progress), ledger.claims)
        drawn = list(draw_figures(study, form))
    if not drawn:
        raise VerifyError(f"{release.source} has no beliefs, logged or printed, to draw.")
    for figure in drawn:
        write_whole(out / figure.name, figure.content)
    lines = [escape_controls(f"{out / figure.name}  {figure.kind.title}") for figure in drawn]
    for kind in FIGURES.values():
        if all(figure.kind != kind for figure in drawn):
            lines.append(f"Not drawn, for lack of values: {kind.title}")
    print_lines(lines)
    return exit_status(study.report, not study.report.logs.lacking)
