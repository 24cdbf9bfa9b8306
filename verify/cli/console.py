"""What every command needs to talk to its user: output, complaints and a progress bar."""

from __future__ import annotations

import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from verify.findings import describe_log_findings
from verify.text import clip, escape_controls, some
from verify.workers import Progress, no_progress
from verify.writing import json_text

if TYPE_CHECKING:
    from verify.verdict.report import Report


_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1


def print_lines(lines: Iterable[str]) -> None:
    """Print lines on stdout, all at once."""
    click.echo("\n".join(lines))


def print_json(document: Any) -> None:
    """Print a JSON document on stdout."""
    click.echo(json_text(document, indent=1))


def complain(message: str) -> None:
    """Print a message on stderr, after the name of the program."""
    with suppress(OSError):  # The exit status still tells, where stderr is on a full disk too.
        click.echo(f"verify-release: {escape_controls(message)}", err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress on a terminal once the work has taken a moment, and wipe it at the end."""
    if not (sys.stderr.isatty() and sys.stdout.isatty()):
        yield no_progress
        return

    from tqdm import tqdm  # Output to a pipe or file should not wait for it to load.

    # The workers are forked while the bar is up, so it may start no thread and share no lock.
    tqdm.monitor_interval = 0
    tqdm.set_lock(threading.RLock())
    width = min(80, shutil.get_terminal_size().columns) - 1  # A line that wraps cannot be wiped.
    with tqdm(
        leave=False,
        delay=_QUIET_SECONDS,
        mininterval=_REDRAW_SECONDS,
        miniters=0,
        ncols=width,
        nrows=2,  # tqdm hides the bar on a terminal that reports no height.
    ) as bar:

        def show(task: str, done: int, total: int | None) -> None:
            label = escape_controls(task) + (f" ({done:,})" if done and not total else "")
            bar.desc = clip(label, max(1, width - 30) if total else width)
            bar.bar_format = "{desc}  |{bar:20}| {percentage:3.0f}%" if total else "{desc}"
            bar.total = total
            bar.update(done - bar.n)

        yield show


def exit_status(report: Report, is_whole: bool) -> int:
    """Return the status of a command that only shows numbers, and say why if it is not 0."""
    if report.log_findings:
        complain(
            f"{describe_log_findings(report.log_findings)} See: {report.release.command('check')}"
        )
        return 1
    if not is_whole:
        complain(f"Nothing is computed for {some(report.logs.lacking)}: there are no logs.")
    return 0 if is_whole else 3
