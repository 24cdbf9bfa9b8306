"""A file's content in pieces of bounded size. A stream that is cut or has junk after it fails."""

import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import zstandard

from verify.files.text import Unreadable
from verify.terms.errors import VerifyError
from verify.terms.limits import MIB, format_size

SUFFIXES = {".gz": "gzip", ".zst": "zstd"}

# No decompressor here caps its output, so the input is fed in pieces that give 32 MiB at most.
_PIECE = {"gzip": 16 << 10, "zstd": 1 << 10}
_SUSPICIOUS_RATIO = 200


def compression_of(path: Path) -> str | None:
    """By the first bytes, whatever the name says."""
    with path.open("rb") as file:
        head = file.read(4)
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    # pzstd opens with a skippable frame.
    is_zstd = head == zstandard.FRAME_HEADER or (head[1:] == b"\x2a\x4d\x18" and head[0] >> 4 == 5)
    return "zstd" if is_zstd else None


def read_pieces(
    path: Path, limit: int, shown_as: str = "", may_be_padded: bool = False
) -> Iterator[bytes]:
    """Some tar programs fill the last block with zeros after compressing it: `may_be_padded`."""
    name = shown_as or path.name
    try:
        suspicious: int | None = _SUSPICIOUS_RATIO * path.stat().st_size + 128 * MIB
        total = 0
        for piece in _within(limit, path, name, may_be_padded):
            total += len(piece)
            if suspicious is not None and total > suspicious:
                # Measuring is far quicker than using, so a bomb is refused before it costs much.
                for _ in _within(limit, path, name, may_be_padded):
                    pass
                suspicious = None
            yield piece
    except OSError as error:
        raise Unreadable(f"It cannot be read: {error.strerror}.") from None


def over_size(name: str, limit: int) -> VerifyError:
    return VerifyError(
        f"{name} comes to more than the limit of {format_size(limit)}. --max-size raises it."
    )


def _within(limit: int, path: Path, name: str, may_be_padded: bool) -> Iterator[bytes]:
    total = 0
    for piece in _decompressed(path, may_be_padded):
        total += len(piece)
        if total > limit:
            raise over_size(name, limit)
        yield piece


def _decompressed(path: Path, may_be_padded: bool) -> Iterator[bytes]:
    kind = compression_of(path)
    with path.open("rb") as file:
        if kind is None:
            yield from iter(lambda: file.read(MIB), b"")
            return
        zstd = zstandard.ZstdDecompressor(max_window_size=1 << 31)  # for `zstd --long=31`
        frame: Any = None
        frames = 0
        pending = b""
        while pending := pending or file.read(_PIECE[kind]):
            if frame is None and may_be_padded and pending[0] == 0:
                rest = chain([pending], iter(lambda: file.read(MIB), b""))
                if any(piece != bytes(len(piece)) for piece in rest):
                    raise Unreadable(f"Its {kind} stream has something else after its end.")
                return
            if frame is None:
                frame = zstd.decompressobj() if kind == "zstd" else zlib.decompressobj(wbits=31)
                frames += 1
            try:
                piece = frame.decompress(pending)
            except (zlib.error, zstandard.ZstdError):
                junk = ", or has something else after its end" if frames > 1 else ""
                raise Unreadable(f"Its {kind} stream is damaged{junk}.") from None
            if piece:
                yield piece
            pending = frame.unused_data if frame.eof else b""
            if frame.eof:
                frame = None
        if frame is not None:
            junk = ", or has stray bytes after its end" if frames > 1 else ""
            raise Unreadable(f"Its {kind} stream is cut short{junk}.")
