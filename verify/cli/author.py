"""The commands for an author who makes or corrects a release: `convert`, `seal` and `diff`."""

import re
import shlex
from pathlib import Path
from typing import Any

import click

from verify.cli.console import print_json, print_lines, progress_bar
from verify.cli.options import (
    OUTPUT,
    claims_option,
    example,
    jobs_option,
    json_option,
    map_option,
    open_with_progress,
    takes_access,
)
from verify.sources.access import Access
from verify.text import count, escape_controls

_DRAFTED = (
    "release.json was drafted from the logs, so it cannot show a mistake in them yet. Add what "
    "you planned, each condition's status and the bootstrap. Then seal again with --force."
)
_HIDDEN_OR_BACKUP = re.compile(r"(^|/)\.(?!zenodo\.json$)|(~|\.bak)$|\.partial(/|$)")


@click.command(epilog=example("verify-release convert games.pgn study --claims claims.csv"))
@click.argument("source")
@click.argument("out", type=OUTPUT)
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    metavar="NAME:KEY=PATTERN",
    help="Put each side of a game that fits into the condition NAME, as in 'gpt:player=GPT-4*,"
    "color=white'. KEY is player, opponent, color, path or a tag. Can be given more than once.",
)
@click.option(
    "--forfeit",
    "forfeits",
    multiple=True,
    metavar="TAG=PATTERN",
    help="Also count the games that fit as forfeits, as in 'Termination=no reply'. Games whose "
    "Termination or Result says 'illegal' always count. Can be given more than once.",
)
@click.option(
    "--claims", type=OUTPUT, metavar="FILE", help="Copy in this file of printed numbers to check."
)
@click.option("--name", help="Give the release this name. The default is the name of OUT.")
@takes_access
def convert(source: str, out: Path, access: Access, **options: Any) -> int:
    """Turn games of ordinary chess, in PGN, into a release that can be checked.

    SOURCE is a file, a folder, an archive or a link. Every .pgn file in it is read. OUT is the new
    folder to write. Without --condition, each player becomes a condition.
    """
    from verify.author import convert as pgn

    with progress_bar() as progress:
        converted = pgn.convert(source, out, access._replace(progress=progress), **options)
    lines = [*converted.unread, f"Wrote {count(len(converted.games), 'condition')} to {out}:"]
    width = max(map(len, converted.games))
    for condition, games in converted.games.items():
        lines.append(f"  {condition:{width}}  {count(games, 'game')}")
    lines += [
        f"Left out: {count(converted.left_out, 'game')} that no condition took.",
        f"Fingerprint {converted.fingerprint}",
        f"Nothing is checked yet. Next: verify-release check {shlex.quote(str(out))}",
    ]
    print_lines(map(escape_controls, lines))
    return 0


@click.command(epilog=example("verify-release seal my-study --archive my-study.zip"))
@click.argument("folder", type=OUTPUT, metavar="DIR")
@click.option(
    "--archive",
    type=OUTPUT,
    metavar="FILE",
    help="Also pack the release into this .zip, .tar, .tar.gz or .tar.zst file.",
)
@click.option(
    "--force",
    is_flag=True,
    help="Seal again even if sealed files have changed. The fingerprint will change too.",
)
def seal(folder: Path, archive: Path | None, force: bool) -> None:
    """Record the hash of every file in a release, and print its fingerprint.

    The hashes go in SHA256SUMS. If DIR has no release.json, one is drafted from its logs.
    """
    from verify.author.seal import pack, packer_for, seal_folder

    packer = archive and packer_for(archive, folder)
    sealed = seal_folder(folder, force)
    if archive and packer:
        pack(sealed, archive, packer)
    lines = [_DRAFTED] if sealed.is_drafted else []
    lines += sealed.changes
    for name in sealed.left_out:
        lines.append(f"{name} was left out, because it belongs to a run that was stopped.")
    for name in filter(_HIDDEN_OR_BACKUP.search, sealed.files):
        lines.append(f"{name} looks like a hidden file or a backup. Is it meant to be published?")
    packed = f", packed as {archive}" if archive else ""
    lines += [
        f"Sealed {count(len(sealed.files) - 1, 'file')}{packed}",
        f"Fingerprint {sealed.fingerprint}",
        f"Nothing is checked yet. Next: verify-release check {shlex.quote(str(archive or folder))}",
    ]
    print_lines(map(escape_controls, lines))


@click.command(epilog=example("verify-release diff study-v1.zip study-v2.zip", about_release=True))
@click.argument("old")
@click.argument("new")
@takes_access
@claims_option
@map_option
@jobs_option
@json_option
@click.option("-v", "--verbose", is_flag=True, help="List every change.")
def diff(
    old: str,
    new: str,
    access: Access,
    claims: tuple[str, ...],
    names: dict[str, str],
    jobs: int | None,
    as_json: bool,
    verbose: bool,
) -> int:
    """Say what a correction changed between two versions of a release.

    Only content is compared. Compression, file names, the order of keys and the way that games are
    split into files do not count as changes.

    The exit status is 0 for no change and 1 for some change. It is 3 if no change was found but a
    log could not be read.
    """
    from verify.explain.diff import compare_versions
    from verify.render.comparisons import difference_lines
    from verify.verdict.request import Request

    before, after = (open_with_progress(source, access) for source in (old, new))
    with progress_bar() as progress:
        difference = compare_versions(before, after, claims, Request(jobs, progress), names)
    if as_json:
        print_json(difference.to_json())
    else:
        print_lines(difference_lines(difference, verbose))
    return difference.exit_code
