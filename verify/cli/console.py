"""Printing, and progress."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from verify.terms.phrases import shown
from verify.terms.progress import Progress, no_progress

_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


def print_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=1, allow_nan=False))


def complain(message: str) -> None:
    click.echo(f"verify-release: {shown(message)}", err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On a terminal only, and only once the work has taken a moment."""
    if not (sys.stderr.isatty() and sys.stdout.isatty()):
        yield no_progress
        return
    import rich.console
    import rich.progress

    bar = rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        console=rich.console.Console(stderr=True),
        auto_refresh=False,  # That would start a thread, and workers are forked.
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    row = bar.add_task("", total=None)
    due = time.monotonic() + _QUIET_SECONDS

    def show(task: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            label = shown(task) + (f" ({done:,})" if done and not total else "")
            bar.update(row, description=label, completed=done if total else 0, total=total or 1)
            bar.start()
            bar.refresh()
            due = time.monotonic() + _REDRAW_SECONDS

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
