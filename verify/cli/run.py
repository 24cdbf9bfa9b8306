"""The command `run`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from verify.cli.console import complain, print_lines, progress_bar
from verify.cli.options import OUTPUT
from verify.terms.phrases import shown
from verify.terms.progress import Progress, no_progress

_FIRST_LINE_SECONDS, _LINE_SECONDS = 5, 60


@click.command()
@click.argument("file", metavar="PLAN.toml", type=click.Path(path_type=Path))
@click.argument("out", type=OUTPUT)
@click.option("--dry-run", is_flag=True, help="Print the digest and the first prompts, and stop.")
@click.option("--seal-now", is_flag=True, help="Make no more calls: seal what has been played.")
def run(file: Path, out: Path, dry_run: bool, seal_now: bool) -> int:
    """Play a whole design on real models against Tier-1, and write a sealed release to OUT.

    Every answer is kept in OUT.partial, and the same command resumes a stopped run. It exits
    with 3 if the budget is spent or a game was set aside.
    """
    from verify.make.experiment.hosted import study
    from verify.make.experiment.hosted.reading import read_plan
    from verify.make.experiment.hosted.summary import dry_run_lines
    from verify.release.opened import Release
    from verify.render.terminal import heading

    if dry_run and seal_now:
        raise click.UsageError("Give --dry-run or --seal-now, not both.")
    plan = read_plan(file)
    if dry_run:
        print_lines(map(shown, dry_run_lines(plan)))
        return 0
    resuming = "Every answer is kept; the same command goes on from there."
    try:
        with _progress() as progress:
            if seal_now:
                summary = study.seal_now(plan, out)
            else:
                summary = study.run_plan(plan, out, progress, complain)
    except KeyboardInterrupt:
        complain(resuming)
        raise
    except study.Stopped as stopped:
        for line in (*stopped.causes, f"{resuming} --seal-now ends the study as it stands."):
            complain(line)
        return 3
    release = Release.from_folder(out, str(out))
    following = f"Next: {release.command('check')} --rerun-opponent"
    print_lines([*heading(release), *map(shown, [*summary, following])])
    return 0


@contextmanager
def _progress() -> Iterator[Progress]:
    """A run can take days, so with no terminal for a bar, it writes a line now and then."""
    due = time.monotonic() + _FIRST_LINE_SECONDS

    def write_line(task: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            click.echo(f"{done:,} of {total:,} games, {task}" if total else task, err=True)
            due = time.monotonic() + _LINE_SECONDS

    with progress_bar() as bar:
        yield write_line if bar is no_progress else bar
