"""A file that is not what its name says: a pointer, a web page, or another compression."""

import re
from pathlib import Path

from verify.files.compression import SUFFIXES, compression_of
from verify.files.text import Unreadable, read_text

LFS_POINTER = "It is a Git LFS pointer, not the file itself; `git lfs pull` fetches that."
WEB_PAGE = "It is a web page, not the file itself; download the raw file."

_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b",
    re.IGNORECASE | re.DOTALL,
)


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
