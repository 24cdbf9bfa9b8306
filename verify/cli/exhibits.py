"""The commands that redraw the paper, tables and figures, and the one that compares with it."""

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
    open_with_progress,
    takes_access,
    takes_release,
)
from verify.errors import VerifyError
from verify.phrases import some
from verify.render.text import shown
from verify.sources.access import Access

if TYPE_CHECKING:
    from verify.examination import Examination
    from verify.release import Release


@click.command()
@takes_release
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "csv", "latex", "claims"], case_sensitive=False),
    help="markdown by default; claims writes a claims.csv.",
)
@click.option("--blank", is_flag=True, help="With --format claims, leave `printed` empty.")
@click.option("--out", type=OUTPUT, metavar="FILE", help="Write to this file.")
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

    NAME is table1, control, depth, support, capture, richness, format, protocols, tracker or
    opportunities. With none, all are printed.
    """
    from verify.examination import examine
    from verify.exhibits.study import Study
    from verify.exhibits.tables import build_tables, table_names
    from verify.files.output import write_whole
    from verify.render.tables import write_tables

    form = form or ("claims" if blank else "markdown")
    if blank and form != "claims":
        raise click.UsageError("--blank goes with --format claims.")
    chosen = table_names(names)
    if out:
        release.guard_output(out)
        if form == "claims" and out.exists():
            raise VerifyError(f"{out} is there already, and may hold typed numbers. Name another.")
    with progress_bar() as progress:
        study = Study(examine(release, jobs=jobs, progress=progress))
        built = build_tables(study, chosen)
        text = write_tables(study, built, form, blank)
    if out:
        write_whole(out, text)
    else:
        click.echo(text, nl=False)
    quantities = (entry.quantity for table in built for entry in table.entries)
    return exit_status(study.examination, blank or all(map(study.has_logs_for, quantities)))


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
    """Draw the paper's Figures 1, 3 and 4, with printed values beside computed ones."""
    from verify.claims.ledger import read_ledger
    from verify.examination import examine
    from verify.exhibits.figures import FIGURES, draw_figures
    from verify.exhibits.study import Study
    from verify.files.output import write_whole

    for name in FIGURES:
        release.guard_output(out / f"{name}.{form}", *claims)
    ledger = read_ledger(release, claims)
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
    return exit_status(study.examination, not study.examination.logs.gaps)


@click.command()
@click.argument("sides", nargs=2, metavar="RELEASE:CONDITION RELEASE:CONDITION")
@takes_access
@json_option
def compare(sides: tuple[str, str], access: Access, as_json: bool) -> int:
    """Set two conditions side by side, and say which question the pair can answer.

    It gives no verdict. A side with no logs, such as paper:A, shows its printed values.
    """
    from verify.exhibits.comparison import compare_sides, open_side
    from verify.render.comparison import comparison_lines

    x, y = (open_side(side, lambda source: open_with_progress(source, access)) for side in sides)
    comparison = compare_sides(x, y)
    if as_json:
        print_json(comparison.to_json())
    else:
        print_lines(comparison_lines(comparison))
    return max(exit_status(side.study.examination, is_whole=True) for side in (x, y))


def exit_status(examination: Examination, is_whole: bool) -> int:
    """Of a job that shows numbers and compares none. It says on stderr why it is not 0."""
    if examination.findings:
        complain(f"{examination.describe_findings()} See: {examination.release.command('check')}")
        return 1
    if not is_whole:
        complain(f"Nothing is computed for {some(examination.logs.gaps)}: there are no logs.")
    return 0 if is_whole else 3


COMMANDS = [tables, figures, compare]
