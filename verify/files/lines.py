"""A log's lines, in batches, read once and never held whole."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from verify.files.compression import read_pieces
from verify.files.stand_ins import misnamed_compression, stand_in
from verify.files.text import Unreadable
from verify.terms.limits import LIMITS, MIB, format_size

Line = tuple[int, bytes]  # numbered from 1, blank lines counted

_BATCH_BYTES = MIB // 2


def read_batches(path: Path, limit: int, trust_name: bool = True) -> Iterator[list[Line]]:
    """Every whole line before a fault is given, and then the fault is raised."""
    batch: list[Line] = []
    size = 0
    try:
        for line in read_lines(path, limit, trust_name):
            batch.append(line)
            size += len(line[1]) + 1024  # which also bounds the number of lines
            if size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    except Unreadable:
        yield batch
        raise
    yield batch


def read_lines(path: Path, limit: int, trust_name: bool = True) -> Iterator[Line]:
    """Without `trust_name`, the content alone says how the file is compressed."""
    try:
        misnamed = trust_name or path.stat().st_size == 0
        if cause := stand_in(path) or (misnamed and misnamed_compression(path)):
            raise Unreadable(cause)
    except OSError as error:
        raise Unreadable(f"It cannot be opened: {error.strerror}.") from None
    number = 0
    unfinished = bytearray()
    for piece in read_pieces(path, limit):
        for start in range(0, len(piece), MIB):
            part = piece[start : start + MIB]
            if number == 0 and not unfinished and part[:2] in (b"\xff\xfe", b"\xfe\xff"):
                raise Unreadable("It is in UTF-16, and logs must be in UTF-8.")
            # A final CR waits, since it may be half of a CRLF.
            end = max(part.rfind(b"\n"), part.rfind(b"\r", 0, -1)) + 1
            if end:
                whole = b"".join([unfinished, part[:end]])
                unfinished.clear()
                yield from _numbered(whole, number)
                number += _line_ends(whole)
            unfinished += part[end:]
            _check_length(unfinished, number + 1)
    yield from _numbered(bytes(unfinished), number)


def _line_ends(text: bytes) -> int:
    lone_returns = text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0
    return text.count(b"\n") + lone_returns


def _numbered(text: bytes, before: int) -> Iterator[Line]:
    if text.isspace():
        return
    lines = text.splitlines() if b"\r" in text else text.split(b"\n")  # which is quicker
    for number, line in enumerate(lines, start=before + 1):
        _check_length(line, number)
        # Logs joined with `cat` keep each part's byte-order mark.
        line = line.removeprefix(codecs.BOM_UTF8)
        if line and not line.isspace():
            yield number, line


def _check_length(line: bytes | bytearray, number: int) -> None:
    if len(line) > LIMITS.line_bytes:
        limit = format_size(LIMITS.line_bytes)
        raise Unreadable(f"The line is longer than the limit of {limit}.", number)
