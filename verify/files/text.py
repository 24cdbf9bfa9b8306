"""Files that people edit, as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from verify.terms.errors import VerifyError
from verify.terms.limits import LIMITS, format_size


class Unreadable(Exception):
    """Why a file cannot be read, as a sentence, and on which line if that is known."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(LIMITS.table_bytes + 1)
    except OSError as error:
        raise Unreadable(f"It cannot be opened: {error.strerror}.") from None
    if len(data) > LIMITS.table_bytes:
        raise VerifyError(f"{path.name} is over the limit of {format_size(LIMITS.table_bytes)}.")
    return data


def read_text(path: Path) -> str:
    best = from_bytes(
        read_bytes(path),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # With next to nothing to sample, the first encoding that fits wins. Judged as prose, a
        # table in UTF-8 is often taken for Windows-1252, which garbles its minus signs.
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if best is None:
        raise Unreadable("It is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(best)
