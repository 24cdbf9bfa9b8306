"""Listed files that hold games, claims or conclusions, and were only hashed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from verify.files.lines import read_lines
from verify.files.text import Unreadable
from verify.release import sheet
from verify.release.claims.conclusions import conclusions_layout
from verify.release.claims.table import claims_layout
from verify.release.opened import Release
from verify.release.validation import InvalidJson, decode_exactly, passes
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding

_PROSE = (".md", ".rst", ".tex", ".html", ".py", ".pdf")  # These may quote a header.


def unread_files(release: Release, names: Sequence[str], has_own_claims: bool) -> Iterator[Finding]:
    for name in names:
        path = release.folder.files[name]
        if _starts_with_a_game(path, release.max_size):
            message = "It holds games, but no condition names it, so they were not replayed."
            yield Finding("unread-file", message, name)
        elif has_own_claims and (noun := _rows_in(path)):
            message = f"It holds {noun}, which were not checked: only {noun}.csv is read."
            yield Finding("unread-file", message, name)


def _starts_with_a_game(path: Path, limit: int) -> bool:
    with suppress(Unreadable, VerifyError, InvalidJson, UnicodeDecodeError):
        for _, line in read_lines(path, limit, trust_name=False):
            return b'"plies"' in line and passes(decode_exactly(line.decode()), "game")
    return False


def _rows_in(path: Path) -> str | None:
    with suppress(Unreadable, VerifyError):
        lines = [] if path.suffix.lower() in _PROSE else sheet.read_lines(path, path.name)
        for layout in (claims_layout(), conclusions_layout()):
            with suppress(sheet.NoHeader):
                sheet.find_header(lines, layout)
                return layout.noun
    return None
