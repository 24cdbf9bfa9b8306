"""The command `seal`."""

import re
import shlex
from pathlib import Path

import click

from verify.cli.console import print_lines
from verify.cli.options import OUTPUT
from verify.terms.phrases import count, shown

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
    from verify.make.writer.packing import pack, packer_for
    from verify.make.writer.sealing import seal_folder

    packer = archive and packer_for(archive, folder)
    sealed = seal_folder(folder, force)
    if archive and packer:
        pack(sealed, archive, packer)
    lines = [
        *([_DRAFTED] if sealed.is_drafted else []),
        *sealed.changes,
        *(f"{name} was left out: a run that was stopped left it." for name in sealed.left_out),
        *(
            f"{name} looks like a hidden file or a backup. Is it meant to be published?"
            for name in sealed.files
            if re.search(r"(^|/)\.|(~|\.bak)$|\.partial(/|$)", name)
        ),
        f"Sealed {count(len(sealed.files) - 1, 'file')}"
        + (f", packed as {archive}" if archive else ""),
        f"Fingerprint {sealed.fingerprint}",
        f"Nothing is checked yet. Next: verify-release check {shlex.quote(str(archive or folder))}",
    ]
    print_lines(map(shown, lines))
