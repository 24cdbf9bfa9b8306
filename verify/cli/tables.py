"""The command `tables`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.console import progress_bar
from verify.cli.options import (
    OUTPUT,
    jobs_option,
    takes_release,
)
from verify.cli.status import exit_status
from verify.terms.errors import VerifyError

if TYPE_CHECKING:
    from verify.release.opened import Release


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
    opportunities. With none, all these are printed. NAME may also be robustness, a table of our
    own on how firmly each label stands.
    """
    from verify.files.output import write_whole
    from verify.inquire.tables.paper import build_tables, table_names
    from verify.inquire.tables.study import Study
    from verify.release.claims.ledger import read_ledger
    from verify.render.tables import write_tables
    from verify.verdict.examination import examine

    form = form or ("claims" if blank else "markdown")
    if blank and form != "claims":
        raise click.UsageError("--blank goes with --format claims.")
    chosen = table_names(names)
    if out:
        release.guard_output(out)
        if form == "claims" and out.exists():
            raise VerifyError(f"{out} is there already, and may hold typed numbers. Name another.")
    claims = read_ledger(release).claims if blank else ()
    with progress_bar() as progress:
        study = Study(examine(release, jobs=jobs, progress=progress), claims)
        built = build_tables(study, chosen)
        text = write_tables(study, built, form, blank)
    if out:
        write_whole(out, text)
    else:
        click.echo(text, nl=False)
    quantities = (entry.quantity for table in built for entry in table.entries)
    return exit_status(study.examination, blank or all(map(study.has_logs_for, quantities)))
