"""Read untrusted files and folders.

Only a file that a `Folder` lists is opened, so no path leads out of a release. A log is read once,
in pieces of bounded size, and is never held whole. A compressed stream that is cut short, or has
junk after its end, is an error.
"""

import codecs
import hashlib
import io
import os
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import zstandard
from charset_normalizer import from_bytes

from verify.findings import VerifyError
from verify.limits import LIMITS, MIB, format_size

# The schemas and the known releases lie inside `verify/` in a wheel, and beside it in a checkout.
_PACKAGE = Path(__file__).resolve().parent
_HOME = _PACKAGE if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent
SCHEMAS = _HOME / "schemas"
MANIFESTS = _HOME / "manifests"

LEADS_OUT = "The path leads out of the release, and was not opened."
LFS_POINTER = "This is a Git LFS pointer, not the file itself. `git lfs pull` fetches the file."
WEB_PAGE = "This is a web page, not the file itself. You need to download the raw file."

SUFFIXES = {".gz": "gzip", ".zst": "zstd"}
# No decompressor here caps its output, so the input is fed in pieces that give 32 MiB at most.
_PIECE = {"gzip": 16 << 10, "zstd": 1 << 10}
_SUSPICIOUS_RATIO = 200

_LITTER = re.compile(
    r"(^|/)(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.gitattributes|\.gitignore)$"
    r"|(^|/)(~\$[^/]*|\.~lock\.[^/]*#)$"  # while a spreadsheet has a file open
    r"|(^|/)(__MACOSX|\.git)(/|$)",
    re.IGNORECASE,
)
# What hosts and authors put beside a sealed release. Nothing is ever read from it.
_PACKAGING = re.compile(
    r"(README|LICEN[SC]E|COPYING)(\.(md|txt|rst))?|CITATION\.cff|MANIFEST\.TXT|[^/]*\.pdf"
    r"|(\.github|\.cache/huggingface)/.*",
    re.IGNORECASE,
)
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b",
    re.IGNORECASE | re.DOTALL,
)

Line = tuple[int, bytes]  # numbered from 1, blank lines counted


class Unreadable(Exception):
    """A file cannot be read. The message says why, and `line` says where, if that is known."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class Forbidden(VerifyError):
    """The user may not read a file. That is no fault of the release, so the job stops."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"You have no permission to read {path}. Change that, and try again.")


class Folder:
    """The files under a folder, each by its name within it.

    A link that leads outside, a device and the like are put in `refused`, and are never opened. The
    contents of a `.git` folder are not listed.
    """

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.files: dict[str, Path] = {}
        self.refused: dict[str, str] = {}  # what is there but will not be opened, and why
        self.forbidden: list[str] = []  # what is refused only because the user may not read it
        self.repositories: list[str] = []
        pending, entries = [(self.root, "")], 0
        while pending:
            directory, prefix = pending.pop()
            try:
                paths = sorted(directory.iterdir())
                if paths:
                    paths[0].lstat()  # A folder may be listed, and yet not entered.
            except OSError as error:
                if isinstance(error, PermissionError):
                    self.forbidden.append(prefix or ".")
                self.refused[prefix or "."] = f"The folder cannot be listed: {error.strerror}."
                continue
            entries += len(paths)
            if entries > LIMITS.files:
                raise VerifyError(f"{root} holds more than the limit of {LIMITS.files:,} files.")
            for path in paths:
                name = prefix + unicodedata.normalize("NFC", path.name)
                if path.name == ".git" and path.is_dir():
                    self.repositories.append(name + "/")
                elif not path.is_symlink() and path.is_dir():
                    pending.append((path, name + "/"))
                else:
                    self._admit(name, path)
        self.files = dict(sorted(self.files.items()))

    def _admit(self, name: str, path: Path) -> None:
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(self.root):
            self.refused[name] = "This link leads out of the release, and was not opened."
        elif name in self.files:
            self.refused[name] = "Two files have this name, with its accents encoded differently."
        elif path.is_file():
            self.files[name] = path
        else:
            self.refused[name] = "This is neither a regular file nor a link to one."

    def refusal(self, name: str) -> str | None:
        """Say why this file, or a folder above it, will not be opened."""
        folders = [name[: slash.start()] for slash in re.finditer("/", name[:4096])]
        for place in (*folders, name):
            if place in self.refused:
                return self.refused[place]
        return None

    def near_match(self, name: str) -> str | None:
        """Find a file whose name differs only in letter case, or by a compression's suffix."""
        return self._by_loose_name.get(_loosely(name))

    @cached_property
    def _by_loose_name(self) -> dict[str, str]:
        return {_loosely(name): name for name in self.files}


def _loosely(name: str) -> str:
    return name.casefold().removesuffix(".gz").removesuffix(".zst")


# Names


def is_litter(name: str) -> bool:
    """Tell whether an operating system, an office program or Git left this file behind."""
    return bool(_LITTER.search(name))


def is_packaging(name: str) -> bool:
    """Tell whether this is a file that hosts and authors put beside a release, such as a README."""
    return bool(_PACKAGING.fullmatch(name))


def is_own_output(path: Path | None) -> bool:
    """Tell whether this process's standard output or error is redirected to this file."""
    for descriptor in (1, 2):
        with suppress(OSError):  # The stream may be closed.
            if path and os.path.samestat(path.stat(), os.fstat(descriptor)):
                return True
    return False


def leftover(name: str) -> str | None:
    """Return the `.partial` file or folder of a stopped run that this name is, or lies in."""
    head, suffix, _ = f"{name}/".partition(".partial/")
    return f"{head}.partial" if suffix else None


def inner_name(path: str) -> str | None:
    """Normalise a path within a release. Return None if it is absolute or has `..`."""
    # Finder stores accents decomposed, and other systems composed.
    path = unicodedata.normalize("NFC", path).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.startswith("/") or re.match("[A-Za-z]:", "/".join(parts)) or ".." in parts:
        return None
    return None if "\0" in path else "/".join(parts)


# Whole files


def sha256_of(path: Path) -> str:
    """Return the SHA-256 of a file's bytes, in hexadecimal."""
    with _open(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_bytes(path: Path) -> bytes:
    """Read a whole file, which must be within the limit for a table."""
    try:
        with _open(path) as file:
            data = file.read(LIMITS.table_bytes + 1)
    except OSError as error:
        raise Unreadable(f"The file cannot be opened: {error.strerror}.") from None
    if len(data) > LIMITS.table_bytes:
        raise VerifyError(f"{path.name} is over the limit of {format_size(LIMITS.table_bytes)}.")
    return data


def read_text(path: Path) -> str:
    """Read a whole file that people edit, in UTF-8, UTF-16 or Windows-1252."""
    return decode_text(read_bytes(path))


def decode_text(data: bytes) -> str:
    """Decode text in UTF-8, UTF-16 or Windows-1252, which covers the letters of Latin-1."""
    best = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # With next to nothing to sample, the first encoding that fits wins. Judged as prose, a
        # table in UTF-8 is often taken for Windows-1252, which garbles its minus signs.
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if best is None:
        raise Unreadable("The file is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(best)


def read_genuine_text(path: Path) -> str:
    """Read a file as `read_text` does, and refuse a Git LFS pointer or web page in its place."""
    text = read_text(path)
    cause = stand_in(path)
    if cause:
        raise Unreadable(cause)
    return text


def stand_in(path: Path) -> str | None:
    """Return a sentence if the file is a Git LFS pointer or a web page that took its place."""
    with _open(path) as file:
        head = file.read(1024)
    if head.startswith(b"version https://git-lfs.github.com/spec/"):
        return LFS_POINTER
    is_page = _WEB_PAGE.match(head) and path.suffix.lower() not in (".html", ".htm")
    return WEB_PAGE if is_page else None


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except PermissionError:
        raise Forbidden(path) from None


# Compressed streams


def compression_of(path: Path) -> str | None:
    """Return "gzip", "zstd" or None, going by the file's first bytes and not by its name."""
    with _open(path) as file:
        head = file.read(4)
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    # pzstd opens with a skippable frame.
    is_zstd = head == zstandard.FRAME_HEADER or (head[1:] == b"\x2a\x4d\x18" and head[0] >> 4 == 5)
    return "zstd" if is_zstd else None


def misnamed_compression(path: Path) -> str | None:
    """Return a sentence if the file's name promises another compression than its bytes have."""
    named, found = SUFFIXES.get(path.suffix.lower()), compression_of(path)
    if named == found:
        return None
    if path.stat().st_size == 0:
        return "The file is empty."
    content = f"compressed with {found}" if found else "uncompressed or damaged"
    return f"The file's name says {named or 'plain text'}, but its content is {content}."


def read_pieces(
    path: Path, limit: int, shown_as: str = "", may_be_padded: bool = False
) -> Iterator[bytes]:
    """Yield a file's uncompressed content in pieces, and refuse more than `limit` bytes.

    `may_be_padded` allows zeros after the stream, with which some tar programs fill the last block.
    """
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
        raise Unreadable(f"The file cannot be read: {error.strerror}.") from None


def over_size(name: str, limit: int) -> VerifyError:
    """Make the error for content that is over the limit which `--max-size` sets."""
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
    with _open(path) as file:
        if kind is None:
            yield from iter(lambda: file.read(MIB), b"")
            return
        zstd = zstandard.ZstdDecompressor(max_window_size=1 << 31)  # for `zstd --long=31`
        frame: Any = None
        frames = 0
        pending = b""
        while True:
            pending = pending or file.read(_PIECE[kind])
            if not pending:
                break
            if frame is None and may_be_padded and pending[0] == 0:
                rest = chain([pending], iter(lambda: file.read(MIB), b""))
                if any(piece != bytes(len(piece)) for piece in rest):
                    raise Unreadable(f"The file's {kind} stream has something else after its end.")
                return
            if frame is None:
                frame = zstd.decompressobj() if kind == "zstd" else zlib.decompressobj(wbits=31)
                frames += 1
            try:
                piece = frame.decompress(pending)
            except (zlib.error, zstandard.ZstdError):
                junk = ", or has something else after its end" if frames > 1 else ""
                raise Unreadable(f"The file's {kind} stream is damaged{junk}.") from None
            if piece:
                yield piece
            pending = frame.unused_data if frame.eof else b""
            if frame.eof:
                frame = None
        if frame is not None:
            junk = ", or has stray bytes after its end" if frames > 1 else ""
            raise Unreadable(f"The file's {kind} stream is cut short{junk}.")


# The lines of a log


def read_lines(path: Path, limit: int, trust_name: bool = True) -> Iterator[Line]:
    """Yield a log's lines with their numbers, leaving out blank ones.

    Without `trust_name`, the content alone says how the file is compressed.
    """
    try:
        cause = stand_in(path)
        if not cause and (trust_name or path.stat().st_size == 0):
            cause = misnamed_compression(path)
        if cause:
            raise Unreadable(cause)
    except OSError as error:
        raise Unreadable(f"The file cannot be opened: {error.strerror}.") from None
    number = 0
    unfinished = bytearray()
    for piece in read_pieces(path, limit):
        for start in range(0, len(piece), MIB):
            part = piece[start : start + MIB]
            if number == 0 and not unfinished and part[:2] in (b"\xff\xfe", b"\xfe\xff"):
                raise Unreadable("The file is in UTF-16. Save it in UTF-8.")
            # A final CR waits, since it may be half of a CRLF.
            end = max(part.rfind(b"\n"), part.rfind(b"\r", 0, -1)) + 1
            if end:
                whole = b"".join([unfinished, part[:end]])
                unfinished.clear()
                if whole.isspace():  # Millions of blank lines are counted, and never listed.
                    number += _line_ends(whole)
                else:
                    lines = _split_lines(whole)
                    yield from _numbered(lines, number)
                    number += len(lines)
            unfinished += part[end:]
            _check_length(unfinished, number + 1)
    yield from _numbered(_split_lines(bytes(unfinished)), number)


def _line_ends(text: bytes) -> int:
    lone_returns = text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0
    return text.count(b"\n") + lone_returns


def _split_lines(text: bytes) -> list[bytes]:
    if b"\r" in text:
        return text.splitlines()
    return [line.removesuffix(b"\n") for line in io.BytesIO(text)]  # It finds ends far quicker.


def _numbered(lines: list[bytes], before: int) -> Iterator[Line]:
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


# Digests that differ


def why_digest_differs(path: Path, listed: str, limit: int) -> str:
    """Say why a file's digest is not the listed one, as far as its bytes show."""
    cause = stand_in(path)
    if cause:
        return cause
    try:
        if compression_of(path):
            if _digest(read_pieces(path, limit)) == listed:
                return "The listed hash is that of the file's uncompressed content."
        elif cause := _as_saved_otherwise(path, listed, limit):
            return cause
    except Unreadable as error:
        return str(error)
    cause = misnamed_compression(path)
    if cause:
        return f"{cause} It may have been compressed or uncompressed after it was sealed."
    return "The file has changed since it was sealed."


def _as_saved_otherwise(path: Path, listed: str, limit: int) -> str | None:
    for ending, name in ((b"\n", "LF"), (b"\r\n", "CRLF")):
        if _digest(_with_line_ends(read_pieces(path, limit), ending)) == listed:
            return (
                f"The file would match with {name} line ends. Git's autocrlf or an editor has "
                "probably changed them."
            )
    if path.stat().st_size <= LIMITS.table_bytes:
        data = path.read_bytes()
        if data.startswith(codecs.BOM_UTF8) and _digest([data[3:]]) == listed:
            return "The file would match without the byte-order mark that an editor has added."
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
