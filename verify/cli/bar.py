"""A progress bar that appears once the work has taken a moment, and is wiped at its end."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from verify.terms.phrases import clip, shown
from verify.terms.progress import Progress

_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1


@contextmanager
def drawn_bar() -> Iterator[Progress]:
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
