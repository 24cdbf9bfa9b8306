"""Why a file's digest is not the listed one, where that can be told from its bytes."""

import codecs
import hashlib
from collections.abc import Iterable
from pathlib import Path

from verify.files.compression import compression_of, read_pieces
from verify.files.stand_ins import misnamed_compression, stand_in
from verify.files.text import Unreadable
from verify.terms.limits import LIMITS


def why_digest_differs(path: Path, listed: str, limit: int) -> str:
    if cause := stand_in(path):
        return cause
    try:
        if compression_of(path):
            if _digest(read_pieces(path, limit)) == listed:
                return "The digest is that of its uncompressed content."
        elif cause := _as_saved_otherwise(path, listed, limit):
            return cause
    except Unreadable as error:
        return str(error)
    if cause := misnamed_compression(path):
        return f"{cause} It may have been compressed or uncompressed after it was sealed."
    return "It has changed since it was sealed."


def _as_saved_otherwise(path: Path, listed: str, limit: int) -> str | None:
    for ending, name in ((b"\n", "LF"), (b"\r\n", "CRLF")):
        if _digest(_with_line_ends(read_pieces(path, limit), ending)) == listed:
            return (
                f"It would match with {name} line ends. Git's autocrlf or an editor has probably "
                "changed them."
            )
    if path.stat().st_size <= LIMITS.table_bytes:
        data = path.read_bytes()
        if data.startswith(codecs.BOM_UTF8) and _digest([data[3:]]) == listed:
            return "It would match without the byte-order mark that an editor has added."
    return None


def _with_line_ends(pieces: Iterable[bytes], ending: bytes) -> Iterable[bytes]:
    held = b""  # A CR at the end of a piece may be half of a CRLF.
    for piece in pieces:
        piece = held + piece
        held = b"\r" if piece.endswith(b"\r") else b""
        yield piece.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\n", ending)
    yield held


def _digest(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()
