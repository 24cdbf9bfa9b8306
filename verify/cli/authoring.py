"""The author's and the replicator's commands: seal and simulate."""

import re
import shlex
from pathlib import Path

import click

from verify.cli.console import complain, print_lines, progress_bar
from verify.cli.options import OUTPUT, jobs_option
from verify.limits import LIMITS
from verify.phrases import count
from verify.render.text import shown

_DRAFTED = (
    "release.json was drafted from the logs, so it agrees with them by construction. Put in what "
    "was planned, each condition's status and the bootstrap, then seal again with --force."
)


@click.command()
@click.argument("folder", type=OUTPUT, metavar="DIR")
@click.option(
    "--archive", type=OUTPUT, metavar="FILE", help="Pack it: .zip, .tar, .tar.gz, .tar.zst."
)
@click.option("--force", is_flag=True, help="Seal again, though sealed files have changed.")
def seal(folder: Path, archive: Path | None, force: bool) -> None:
    """Write SHA256SUMS and print the fingerprint. With no release.json, draft one."""
    from verify.authoring.packing import pack, packer_for
    from verify.authoring.sealing import seal_folder

    packer = archive and packer_for(archive, folder)
    sealed = seal_folder(folder, force)
    if archive and packer:
        pack(sealed, archive, packer)
    lines = [
        *[_DRAFTED] * sealed.is_drafted,
        *sealed.changes,
        *(
            f"{name} looks like a hidden file or a backup. Is it meant to be published?"
            for name in sealed.files
            if re.search(r"(^|/)\.|(~|\.bak)$", name)
        ),
        f"Sealed {count(len(sealed.files) - 1, 'file')}"
        + (f", packed as {archive}" if archive else ""),
        f"Fingerprint {sealed.fingerprint}",
        f"Nothing is checked yet. Next: verify-release check {shlex.quote(str(archive or folder))}",
    ]
    print_lines(map(shown, lines))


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
    from verify.simulation import schedule
    from verify.simulation.plan import Plan, read_config
    from verify.simulation.results import summary_lines

    if not CONDITION_NAME.fullmatch(condition):
        raise click.UsageError("--condition takes letters, digits, and within them _ . and -")
    plan = Plan(player, seed, condition, max_plies, read_config(config, player))
    try:
        with progress_bar() as progress:
            schedule.simulate(out, plan, games, jobs, progress)
    except KeyboardInterrupt:
        complain("Finished games are kept; the same command goes on from there.")
        raise
    print_lines(summary_lines(out, plan))


COMMANDS = [seal, simulate]
