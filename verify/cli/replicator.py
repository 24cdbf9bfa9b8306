"""The commands for those who replicate a study: `run`, `simulate` and `compare`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from verify.cli.console import complain, exit_status, print_json, print_lines, progress_bar
from verify.cli.options import (
    OUTPUT,
    example,
    jobs_option,
    json_option,
    open_with_progress,
    takes_access,
)
from verify.limits import LIMITS
from verify.sources.access import Access
from verify.text import escape_controls
from verify.workers import Progress, no_progress

_FIRST_LINE_SECONDS, _LINE_SECONDS = 5, 60


@click.command(epilog=example("verify-release run plan.toml my-study --dry-run"))
@click.argument("file", metavar="PLAN.toml", type=click.Path(path_type=Path))
@click.argument("out", type=OUTPUT)
@click.option(
    "--dry-run",
    is_flag=True,
    help="Make no call. Show the first prompts, what the plan can cost, and its digest.",
)
@click.option(
    "--seal-now",
    is_flag=True,
    help="Make no more calls, and write a release of what has been played so far.",
)
def run(file: Path, out: Path, dry_run: bool, seal_now: bool) -> int:
    """Play the study in PLAN.toml on real models, and write a sealed release to OUT.

    Every answer is kept in OUT.partial, so the same command resumes a stopped run. The exit
    status is 3 if the budget is spent, or if a game was set aside because its calls failed.
    """
    from verify.experiment import study
    from verify.experiment.dry_run import dry_run_lines
    from verify.experiment.plan_file import read_plan

    if dry_run and seal_now:
        raise click.UsageError("Give --dry-run or --seal-now, not both.")
    plan = read_plan(file)
    if dry_run:
        print_lines(map(escape_controls, dry_run_lines(plan)))
        return 0
    resuming = "Every answer is kept. Run the same command to go on."
    try:
        with _progress() as progress:
            if seal_now:
                summary = study.seal_now(plan, out)
            else:
                summary = study.run_plan(plan, out, progress, complain)
    except KeyboardInterrupt:
        complain(resuming)
        raise
    except study.StudyStopped as stopped:
        for line in (*stopped.causes, f"{resuming} To end the study here, add --seal-now."):
            complain(line)
        return 3
    _print_summary(out, summary)
    return 0


@click.command(
    context_settings={"show_default": True},
    epilog=example("verify-release simulate trial --games 20 --seed 1"),
)
@click.argument("out", type=OUTPUT)
@click.option(
    "--games",
    type=click.IntRange(1, LIMITS.simulated_games),
    required=True,
    metavar="N",
    help="Play this many games.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32),
    required=True,
    metavar="S",
    help="Derive every game's seed from this number.",
)
@click.option(
    "--player",
    default="tracker",
    metavar="NAME",
    help="Let this player stand for the model: tier1, uniform, tracker, overconfident, or your "
    "own as module:factory.",
)
@click.option(
    "--config",
    type=OUTPUT,
    metavar="FILE",
    help="Read the model's identifier and settings from this JSON file, and log them with "
    "every game.",
)
@click.option("--condition", default="A", metavar="NAME", help="Give the condition this name.")
@click.option(
    "--max-plies",
    type=click.IntRange(1, 10_000),
    default=150,
    metavar="N",
    help="End a game as a draw after this many plies.",
)
@click.option(
    "--opponent",
    type=click.Choice(("tier1", "tier1-hard", "tier2")),
    default="tier1",
    help="Play against this opponent. tier1 is the one in the paper's study.",
)
@click.option("--force", is_flag=True, help="Resume even if the code of --player has changed.")
@jobs_option
def simulate(
    out: Path,
    games: int,
    seed: int,
    player: str,
    config: Path | None,
    condition: str,
    max_plies: int,
    opponent: str,
    force: bool,
    jobs: int | None,
) -> None:
    """Play games with a built-in player or your own, and write a sealed release to OUT.

    Finished games are kept in OUT.partial, so the same command resumes a stopped run.
    """
    from recipes.quantity import CONDITION_NAME
    from verify.experiment import simulation

    if not CONDITION_NAME.fullmatch(condition):
        raise click.UsageError("--condition takes letters and digits, with _ . or - between them.")
    coordinates = simulation.read_config(config, player, opponent)
    arguments = simulation.Simulation(player, seed, condition, max_plies, coordinates, opponent)
    try:
        with progress_bar() as progress:
            summary = simulation.simulate(out, arguments, games, jobs, progress, force)
    except KeyboardInterrupt:
        complain("Finished games are kept. Run the same command to go on.")
        raise
    _print_summary(out, summary)


@click.command(epilog=example("verify-release compare example:A paper:A", about_release=True))
@click.argument("sides", nargs=2, metavar="RELEASE:CONDITION RELEASE:CONDITION")
@takes_access
@json_option
def compare(sides: tuple[str, str], access: Access, as_json: bool) -> int:
    """Set two conditions side by side, and say which question the pair can answer.

    This command gives no verdict. For a side with no logs, such as paper:A, it shows the
    printed numbers.
    """
    from verify.explain.comparison import compare_sides, open_side
    from verify.render.comparisons import comparison_lines

    x, y = (open_side(side, lambda source: open_with_progress(source, access)) for side in sides)
    comparison = compare_sides(x, y)
    if as_json:
        print_json(comparison.to_json())
    else:
        print_lines(comparison_lines(comparison))
    return max(exit_status(side.study.report, is_whole=True) for side in (x, y))


def _print_summary(out: Path, summary: list[str]) -> None:
    from verify.release.opened import Release
    from verify.render.layout import wrap
    from verify.render.terminal import heading

    release = Release.from_folder(out, str(out))
    lines = list(heading(release))
    for line in summary:
        text = line.lstrip(" ")
        indent = line.removesuffix(text)
        lines += wrap(text, indent, hanging=f"{indent}  ")
    print_lines([*lines, escape_controls(f"Next: {release.command('check')}")])


@contextmanager
def _progress() -> Iterator[Progress]:
    """Show a bar on a terminal. Elsewhere write a line a minute, since a run can take days."""
    due = time.monotonic() + _FIRST_LINE_SECONDS

    def write_line(task: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            click.echo(f"{done:,} of {total:,} games, {task}" if total else task, err=True)
            due = time.monotonic() + _LINE_SECONDS

    with progress_bar() as bar:
        yield write_line if bar is no_progress else bar
