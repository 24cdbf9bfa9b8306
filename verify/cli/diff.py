"""The command `diff`."""

from __future__ import annotations

import click

from verify.cli.console import print_json, print_lines, progress_bar
from verify.cli.options import (
    claims_option,
    jobs_option,
    json_option,
    map_option,
    open_with_progress,
    takes_access,
)
from verify.sources.access import Access


@click.command()
@click.argument("old")
@click.argument("new")
@takes_access
@claims_option
@map_option
@jobs_option
@json_option
@click.option("-v", "--verbose", is_flag=True, help="List every change.")
def diff(
    old: str,
    new: str,
    access: Access,
    claims: tuple[str, ...],
    names: dict[str, str],
    jobs: int | None,
    as_json: bool,
    verbose: bool,
) -> int:
    """Say what a correction changed between two versions of a release.

    It goes by content: compression, file names, key order and the split into files are no change.

    Exit status: 0 no change, 1 some change, 3 none found, but a log could not be read.
    """
    from verify.inquire.diff.versions import compare_versions
    from verify.render.difference import difference_lines
    from verify.verdict.run import Request

    before, after = (open_with_progress(source, access) for source in (old, new))
    with progress_bar() as progress:
        difference = compare_versions(before, after, claims, Request(jobs, progress), names)
    if as_json:
        print_json(difference.to_json())
    else:
        print_lines(difference_lines(difference, verbose))
    return difference.exit_code
