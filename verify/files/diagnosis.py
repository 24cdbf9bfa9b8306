"""What happened to a file on its way, where that can be told from its bytes."""

import codecs
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from verify.files.compression import SUFFIXES, compression_of, read_pieces
from verify.files.text import Unreadable, read_text
from verify.terms.limits import LIMITS

LFS_POINTER = "It is a Git LFS pointer, not the file itself; `git lfs pull` fetches that."
WEB_PAGE = "It is a web page, not the file itself; download the raw file."

_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b",
    re.IGNORECASE | re.DOTALL,
)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stand_in(path: Path) -> str | None:
    """A sentence, if something else has taken the file's place."""
    with path.open("rb") as file:
        head = file.read(1024)
    if head.startswith(b"version https://git-lfs.github.com/spec/"):
        return LFS_POINTER
    is_page = _WEB_PAGE.match(head) and path.suffix.lower() not in (".html", ".htm")
    return WEB_PAGE if is_page else None


def read_genuine_text(path: Path) -> str:
    """The text of a file whose place nothing else has taken."""
    text = read_text(path)
    if cause := stand_in(path):
        raise Unreadable(cause)
    return text


def misnamed_compression(path: Path) -> str | None:
    """A sentence, if the name promises another compression than the bytes have."""
    named, found = SUFFIXES.get(path.suffix.lower()), compression_of(path)
    if named == found:
        return None
    if path.stat().st_size == 0:
        return "It is empty."
    content = f"compressed with {found}" if found else "uncompressed or damaged"
    return f"Its name says {named or 'plain text'}, but its content is {content}."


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
