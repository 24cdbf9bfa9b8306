"""The command `compare`."""

from __future__ import annotations

import click

from verify.cli.console import print_json, print_lines
from verify.cli.options import (
    json_option,
    open_with_progress,
    takes_access,
)
from verify.cli.status import exit_status
from verify.sources.access import Access


@click.command()
@click.argument("sides", nargs=2, metavar="RELEASE:CONDITION RELEASE:CONDITION")
@takes_access
@json_option
def compare(sides: tuple[str, str], access: Access, as_json: bool) -> int:
    """Set two conditions side by side, and say which question the pair can answer.

    It gives no verdict. A side with no logs, such as paper:A, shows its printed values.
    """
    from verify.inquire.tables.comparison import compare_sides, open_side
    from verify.render.comparison import comparison_lines

    x, y = (open_side(side, lambda source: open_with_progress(source, access)) for side in sides)
    comparison = compare_sides(x, y)
    if as_json:
        print_json(comparison.to_json())
    else:
        print_lines(comparison_lines(comparison))
    return max(exit_status(side.study.examination, is_whole=True) for side in (x, y))
