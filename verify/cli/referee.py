"""The commands for referees: `check`, `fetch`, `explain` and `selftest`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.console import print_json, print_lines, progress_bar
from verify.cli.options import (
    INPUT,
    OUTPUT,
    allow_option,
    claims_option,
    complete_release,
    example,
    expect_option,
    jobs_option,
    json_option,
    map_option,
    open_with_progress,
    opponent_option,
    quiet_option,
    starting_with,
    strict_option,
    takes_access,
    takes_release,
    verbose_option,
)
from verify.sources.access import Access
from verify.text import count
from verify.writing import require_vacant

if TYPE_CHECKING:
    from verify.release.opened import Release


@click.command(
    epilog=example(
        "verify-release check example",
        "verify-release check example --html report.html --statement review.md",
        about_release=True,
    )
)
@claims_option
@map_option
@click.option(
    "--conclusions",
    multiple=True,
    type=INPUT,
    metavar="FILE",
    help="Also test the conclusions in this CSV file. Can be given more than once.",
)
@opponent_option
@click.option(
    "--rerun-opponent",
    is_flag=True,
    help="Require that every game can be derived again from its seed. Games that the kit played "
    "are derived again even without this.",
)
@click.option(
    "--manuscript",
    "manuscripts",
    multiple=True,
    type=INPUT,
    metavar="FILE",
    help="Check that this paper prints the listed numbers. It may be text, Markdown, HTML, LaTeX "
    "or PDF. Can be given more than once.",
)
@click.option("--html", type=OUTPUT, metavar="FILE", help="Also write the report as one web page.")
@click.option(
    "--statement",
    type=OUTPUT,
    metavar="FILE",
    help="Also write a short summary to paste into a review.",
)
@strict_option
@allow_option
@jobs_option
@json_option
@verbose_option
@quiet_option
@takes_release
def check(
    release: Release,
    claims: tuple[str, ...],
    names: dict[str, str],
    conclusions: tuple[str, ...],
    opponent: str | None,
    rerun_opponent: bool,
    manuscripts: tuple[str, ...],
    html: Path | None,
    statement: Path | None,
    strict: bool,
    allow: tuple[str, ...],
    jobs: int | None,
    as_json: bool,
    verbose: bool,
    quiet: bool,
) -> int:
    """Replay a study's games, and check its printed numbers and conclusions.

    The last line is the verdict: verified (exit status 0), failed (1), or incomplete (3) if
    something could not be checked.
    """
    from verify.api import check_with_causes
    from verify.cli.outputs import OutputFiles
    from verify.release.ledger import read_ledger
    from verify.render.terminal import report_lines, verdict_line
    from verify.verdict.request import Request

    output_files = OutputFiles(release, html, statement) if html or statement else None
    ledger = read_ledger(release, claims, conclusions, names)
    with progress_bar() as progress:
        request = Request(
            jobs,
            progress,
            strict=strict,
            allow=frozenset(allow),
            opponent=opponent,
            rerun_opponent=rerun_opponent,
        )
        report = check_with_causes(release, ledger, manuscripts, request)
        if output_files:
            output_files.write(report)
    if as_json:
        print_json(report.to_json())
    else:
        print_lines([verdict_line(report)] if quiet else report_lines(report, verbose))
    return report.exit_code


@click.command(epilog=example("verify-release fetch example --out my-copy", about_release=True))
@click.argument("source", metavar="RELEASE", shell_complete=complete_release)
@expect_option
@takes_access
@click.option(
    "--out",
    type=OUTPUT,
    metavar="DIR",
    help="Also copy it to this new folder. Raw logs that are not yet a release are copied too.",
)
def fetch(source: str, expect: str | None, access: Access, out: Path | None) -> int:
    """Download a release, so that it can be checked offline."""
    from verify.render.layout import wrap
    from verify.render.sentences import place_of
    from verify.render.terminal import fetched_lines
    from verify.sources.local import ADAPTERS, NoRelease, copy_release

    if out is not None:
        require_vacant(out)
    try:
        release = open_with_progress(
            source, access._replace(raw_out=None if expect else out), expect
        )
    except NoRelease as raw:
        if not raw.copied:
            raise
        notes = [f"note: {note.code}  {place_of(note)} {note.message}" for note in raw.notes]
        copied = f"{count(raw.copied, 'file')} in {out}, as they were. Nothing is checked."
        for text in (str(raw), *notes, copied, ADAPTERS):
            print_lines(wrap(text, paths=[source, str(out)]))
        return 0
    if out is not None and not release.unexpected:
        copy_release(release, out)
    print_lines(fetched_lines(release, out))
    return 1 if release.unexpected else 0


def _complete_topic(context: click.Context, argument: click.Parameter, start: str) -> list[str]:
    from verify.render.topics import topic_names

    return starting_with(start, [name for name in topic_names() if " " not in name])


@click.command(epilog=example("verify-release explain r1", "verify-release explain few-games"))
@click.argument("words", nargs=-1, metavar="[TOPIC]", shell_complete=_complete_topic)
def explain(words: tuple[str, ...]) -> None:
    """Explain a word or code from a report, and say what to do about it.

    TOPIC is a word of the glossary, the code of an error or warning, a verdict, a recipe or a
    reading. With no TOPIC, all of them are listed.
    """
    from verify.render import topics

    print_lines(topics.explain(" ".join(words)) if words else topics.list_topics())


@click.command(
    context_settings={"show_default": True},
    epilog=example("verify-release selftest example --faults 20", about_release=True),
)
@takes_release
@click.option(
    "--faults",
    type=click.IntRange(1, 1_000_000),
    default=140,
    metavar="N",
    help="Plant this many faults, one in each copy.",
)
@click.option(
    "--seed", type=int, default=0, metavar="S", help="Choose the faults by this random seed."
)
@opponent_option
@jobs_option
@json_option
@verbose_option
def selftest(
    release: Release,
    faults: int,
    seed: int,
    opponent: str | None,
    jobs: int | None,
    as_json: bool,
    verbose: bool,
) -> int:
    """Plant faults in copies of a release, and count how many the check catches.

    Use it to learn how much a pass on this release is worth. The release itself is not changed.
    The exit status is 1 if a kind of fault that should always be noticed is not.
    """
    from verify.explain.selftest import run_selftest
    from verify.render.selftest import selftest_lines
    from verify.verdict.request import Request

    with progress_bar() as progress:
        result = run_selftest(release, faults, seed, Request(jobs, progress, opponent=opponent))
    if as_json:
        print_json(result.to_json())
    else:
        print_lines(selftest_lines(result, verbose))
    return result.exit_code
