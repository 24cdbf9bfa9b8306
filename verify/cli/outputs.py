"""The files that commands write. None may replace a file that the command reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import click

from verify.cli.options import INPUT
from verify.release.opened import Release, known_releases
from verify.render.public import Public
from verify.render.statement import today, write_statement
from verify.verdict.report import Report
from verify.writing import require_distinct, write_whole

# Every other option of `check` may bear on the result, and so is needed to repeat it.
_INCIDENTAL = {
    "expect",
    "refresh",
    "offline",
    "html",
    "statement",
    "jobs",
    "as_json",
    "verbose",
    "quiet",
}


class OutputFiles:
    """The files that `check` is to write. A wrong name is refused before the work begins."""

    def __init__(self, release: Release, html: Path | None, statement: Path | None) -> None:
        given = list(_given_options())
        inputs = [words[-1] for option, words in given if option.type is INPUT]
        self._outputs = [path for path in (html, statement) if path]
        for output in self._outputs:
            guard_output(release, output, inputs)
        if html and statement and os.path.realpath(html) == os.path.realpath(statement):
            raise click.UsageError("--html and --statement name the same file.")
        self._html = html
        self._statement = (statement, today()) if statement else None
        self._public = Public(release, inputs, [word for _, words in given for word in words])

    def write(self, report: Report) -> None:
        """Write the page and the statement, if they were asked for."""
        manuscript = report.stages.manuscript  # Only now is it known which files it includes.
        if manuscript:
            for output in self._outputs:
                require_distinct(output, map(str, manuscript.files_read))
        if self._html:
            from verify.render.page import report_page

            write_whole(self._html, report_page(report, self._public))
        if self._statement:
            path, day = self._statement
            write_whole(path, write_statement(report, self._public, day))


def guard_output(release: Release, output: Path, inputs: Iterable[str] = ()) -> None:
    """Refuse an output that lies in the release, or would replace one of the other inputs.

    An input is a file, a folder of claims, or the name of a built-in release.
    """
    known = known_releases()
    names = [*inputs, *release.default_claims]
    release.guard_output(output, *(str(known.get(name, name)) for name in names), *names)


def _given_options() -> Iterator[tuple[click.Option, list[str]]]:
    """Yield each option that bears on the result, with the words that would give it again."""
    context = click.get_current_context()
    for option in context.command.params:
        if not isinstance(option, click.Option) or option.name in _INCIDENTAL:
            continue
        flag, value = option.opts[-1], context.params.get(option.name or "")
        if isinstance(value, Mapping):
            yield from ((option, [flag, "=".join(pair)]) for pair in value.items())
        elif isinstance(value, tuple):
            yield from ((option, [flag, item]) for item in value)
        elif value:
            yield option, [flag] if option.is_flag else [flag, str(value)]
