"""The command `cells`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from verify.cli.console import complain, print_lines
from verify.cli.options import (
    claims_option,
    takes_release,
)

if TYPE_CHECKING:
    from verify.release.opened import Release


@click.command()
@takes_release
@click.argument("prefix", required=False)
@claims_option
def cells(release: Release, prefix: str | None, claims: tuple[str, ...]) -> int:
    """List the claimed cells, without checking them."""
    from verify.release.claims.ledger import read_ledger
    from verify.render.cells import claim_lines
    from verify.render.summary import SIMULATED

    ledger = read_ledger(release, claims)
    findings = [*release.unexpected, *ledger.findings]
    for finding in findings:
        complain(f"{finding.code} in {finding.file}. {finding.message}")
    chosen = ledger.select([prefix.rstrip("/") + "/"]) if prefix else ledger.claims
    print_lines(([SIMULATED] if release.design.simulated else []) + claim_lines(chosen))
    return 1 if findings else 0
