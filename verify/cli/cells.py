"""The command `cells`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.console import complain, print_lines
from verify.cli.options import (
    OUTPUT,
    claims_option,
    takes_release,
)

if TYPE_CHECKING:
    from verify.release.claims.claim import Claim
    from verify.release.opened import Release


@click.command()
@takes_release
@click.argument("prefix", required=False)
@claims_option
@click.option("--latex", is_flag=True, help="Print macros, for \\result{CELL} in a manuscript.")
@click.option("--out", type=OUTPUT, metavar="FILE", help="With --latex, write to this file.")
def cells(
    release: Release, prefix: str | None, claims: tuple[str, ...], latex: bool, out: Path | None
) -> int:
    """List the claimed cells, without checking them."""
    from verify.release.claims.ledger import read_ledger
    from verify.release.claims.selection import select_claims
    from verify.render.cells import claim_lines
    from verify.render.summary import SIMULATED

    if out and not latex:
        raise click.UsageError("--out goes with --latex.")
    if out:
        release.guard_output(out, *claims)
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
    from verify.files.output import write_whole
    from verify.render.latex import has_typable_name, write_macros

    for claim in claims:
        if not has_typable_name(claim):
            complain(f"The cell {claim.row.cell} is left out: LaTeX cannot take its name.")
        elif claim.problem:
            place = f"{claim.row.file}:{claim.row.line}"
            complain(f"{place}, cell {claim.row.cell}, is left out. {claim.problem}")
    origin = "Written by `verify-release cells --latex`. Change the claims, and write it again."
    text = write_macros(filter(has_typable_name, claims), [origin, *remarks])
    if out:
        write_whole(out, text)
    else:
        click.echo(text, nl=False)
