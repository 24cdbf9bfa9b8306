"""Printing, and progress."""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from verify.files.json_text import json_text
from verify.terms.phrases import clip, shown
from verify.terms.progress import Progress, no_progress

_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


def print_json(document: Any) -> None:
    click.echo(json_text(document, indent=1))


def complain(message: str) -> None:
    with suppress(OSError):  # The exit status still tells, where stderr is on a full disk too.
        click.echo(f"verify-release: {shown(message)}", err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On a terminal only, and only once the work has taken a moment."""
    if not (sys.stderr.isatty() and sys.stdout.isatty()):
        yield no_progress
        return
    width = min(80, shutil.get_terminal_size().columns) - 1  # A line that wraps cannot be wiped.
    wipe = f"\r{' ' * width}\r\033[?25h"  # It also shows the cursor, which click hides.
    due = first_due = time.monotonic() + _QUIET_SECONDS

    def show(task: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _REDRAW_SECONDS
            label = shown(task) + (f" ({done:,})" if done and not total else "")
            click.echo(wipe, err=True, nl=False)
            click.progressbar(
                length=total or 1,
                label=clip(label, max(1, width - 30) if total else width),
                bar_template="%(label)s  [%(bar)s]  %(info)s" if total else "%(label)s",
                width=20,
                show_eta=False,
                update_min_steps=0,
                file=sys.stderr,
            ).update(done)

    try:
        yield show
    finally:
        if due != first_due:
            click.echo(wipe, err=True, nl=False)
