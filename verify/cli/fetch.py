"""The command `fetch`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.console import print_lines
from verify.cli.options import (
    OUTPUT,
    takes_release,
)

if TYPE_CHECKING:
    from verify.release.opened import Release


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
