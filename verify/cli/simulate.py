"""The command `simulate`."""

from pathlib import Path

import click

from verify.cli.console import complain, print_lines, progress_bar
from verify.cli.options import OUTPUT, jobs_option
from verify.terms.limits import LIMITS


@click.command(context_settings={"show_default": True})
@click.argument("out", type=OUTPUT)
@click.option("--games", type=click.IntRange(1, LIMITS.simulated_games), required=True, metavar="N")
@click.option("--seed", type=click.IntRange(0, 2**32), required=True, metavar="S")
@click.option(
    "--player",
    default="tracker",
    metavar="NAME",
    help="tier1, uniform, tracker, overconfident, or your own as module:factory.",
)
@click.option("--config", type=OUTPUT, metavar="FILE", help="JSON with the coordinates to embed.")
@click.option("--condition", default="A", metavar="NAME", help="The condition's name.")
@click.option(
    "--max-plies", type=click.IntRange(1, 10_000), default=150, metavar="N", help="The horizon."
)
@jobs_option
def simulate(
    out: Path,
    games: int,
    seed: int,
    player: str,
    config: Path | None,
    condition: str,
    max_plies: int,
    jobs: int | None,
) -> None:
    """Play against the paper's Tier-1 opponent, and write a sealed release to OUT.

    Finished games are kept in OUT.partial, and the same command resumes a stopped run.
    """
    from recipes.quantity import CONDITION_NAME
    from verify.make.experiment import schedule
    from verify.make.experiment.plan import Plan, read_config
    from verify.release.opened import Release
    from verify.render.outcomes import outcome_lines

    if not CONDITION_NAME.fullmatch(condition):
        raise click.UsageError("--condition takes letters, digits, and within them _ . and -")
    plan = Plan(player, seed, condition, max_plies, read_config(config, player))
    try:
        with progress_bar() as progress:
            schedule.simulate(out, plan, games, jobs, progress)
    except KeyboardInterrupt:
        complain("Finished games are kept; the same command goes on from there.")
        raise
    print_lines(outcome_lines(Release.from_folder(out, str(out)), condition))
