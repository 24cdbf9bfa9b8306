"""The command `fetch`."""

from pathlib import Path

import click

from verify.cli.console import print_lines
from verify.cli.options import OUTPUT, open_with_progress, takes_access
from verify.files.output import require_vacant
from verify.sources.access import Access
from verify.terms.phrases import count, shown


@click.command()
@click.argument("source", metavar="RELEASE")
@click.option("--expect", metavar="DIGEST", help="Fail unless this is the fingerprint.")
@takes_access
@click.option(
    "--out",
    type=OUTPUT,
    metavar="DIR",
    help="Also copy it to this new folder. Raw logs that are no release are copied too.",
)
def fetch(source: str, expect: str | None, access: Access, out: Path | None) -> int:
    """Download a release into the cache, so that it can be checked offline."""
    from verify.render.terminal import fetched_lines
    from verify.sources.copying import ADAPTERS, NoRelease, copy_release

    if out is not None:
        require_vacant(out)
    try:
        release = open_with_progress(
            source, access._replace(raw_out=None if expect else out), expect
        )
    except NoRelease as raw:
        if not raw.copied:
            raise
        notes = [
            f"note: {note.file + ': ' if note.file else ''}{note.message}" for note in raw.notes
        ]
        copied = f"{count(raw.copied, 'file')} in {out}, as they were. Nothing is checked."
        print_lines(map(shown, [str(raw), *notes, copied, ADAPTERS]))
        return 0
    if out is not None and not release.unexpected:
        copy_release(release, out)
    print_lines(fetched_lines(release, out))
    return 1 if release.unexpected else 0
