"""Printing, and progress."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import click

from verify.files.json_text import json_text
from verify.terms.phrases import shown
from verify.terms.progress import Progress, no_progress


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


def print_json(document: Any) -> None:
    click.echo(json_text(document, indent=1))


def complain(message: str) -> None:
    with suppress(OSError):  # The exit status still tells, where stderr is on a full disk too.
        click.echo(f"verify-release: {shown(message)}", err=True)


def progress_bar() -> AbstractContextManager[Progress]:
    if not (sys.stderr.isatty() and sys.stdout.isatty()):
        return nullcontext(no_progress)
    from verify.cli.bar import drawn_bar

    return drawn_bar()
