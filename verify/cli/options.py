"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from verify.cli.console import progress_bar
from verify.errors import VerifyError

claims_option = click.option(
    "--claims",
    multiple=True,
    metavar="FILE_OR_NAME",
    help="Take the printed numbers from here, not from the release. Repeats; later cells win.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
verbose_option = click.option("-v", "--verbose", is_flag=True, help="List every finding and note.")


def takes_release(command: Callable[..., int]) -> Callable[..., int]:
    """Adds the argument RELEASE, and hands the command that release, opened."""

    @click.argument("release")
    @functools.wraps(command)
    def opening(release: str, **others: Any) -> int:
        from verify.sources.opening import open_source

        with progress_bar():
            opened = open_source(release)
        return command(opened, **others)

    return opening


def parse_settings(pairs: tuple[str, ...]) -> dict[str, str]:
    from recipes.options import InvalidQuantity, split_options

    try:
        return split_options(" ".join(pairs))
    except InvalidQuantity as error:
        raise VerifyError(f"--set: {error}") from None
