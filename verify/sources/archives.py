"""Unpack a zip or tar archive that is not trusted.

Only folders and regular files are made, and only inside the target folder. Sizes and counts are
checked against the limits before anything is written. A link to another member becomes a copy. Any
other link is skipped and listed in the folder's `refused`: it matters only if it is in the release,
and not in the code beside it.
"""

import io
import posixpath
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from verify.files import Folder, Unreadable, inner_name, is_litter, over_size, read_pieces, stand_in
from verify.findings import VerifyError
from verify.limits import LIMITS, MIB
from verify.sources.access import Access
from verify.text import quote

_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.zst", ".tzst")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError)
_ODD_HEADERS = (ValueError, OverflowError, IndexError, NotImplementedError, RecursionError)
_BY_HAND = "Unpack it with another program, and give the folder."
_TOO_MANY = f"The archive holds more than the limit of {LIMITS.files:,} files."


class NotAnArchive(VerifyError):
    """The file is of no kind that can be unpacked."""


def unpack(archive: Path, target: Path, shown_as: str, access: Access) -> Folder:
    """Unpack `archive` below `target`, and return the folder that has its content.

    An archive that holds only another archive is unpacked once more, since Zenodo's "Download all"
    zips whatever a record has. Messages call the archive `shown_as`.
    """
    folder = _unpack(archive, _Destination(target / "1", shown_as, access))
    entries = [path for path in folder.root.iterdir() if not is_litter(path.name)]
    if len(entries) == 1 and entries[0].is_file() and is_archive_name(entries[0].name):
        inner = _Destination(target / "2", f"{entries[0].name} in {shown_as}", access)
        return _unpack(entries[0], inner)
    return folder


def unpack_repository(
    archive: Path, target: Path, shown_as: str, access: Access
) -> tuple[dict[str, Path], dict[str, str]]:
    """Unpack the archive of a repository. Return the files and refused links in its top folder."""
    folder = _unpack(archive, _Destination(target, shown_as, access))
    files = {name.partition("/")[2]: path for name, path in folder.files.items()}
    return files, {name.partition("/")[2]: why for name, why in folder.refused.items()}


def unwrapped(folder: Folder) -> tuple[dict[str, Path], dict[str, str]]:
    """Return the files and the refused links, without any one folder that holds them all."""
    names = [name for name in (*folder.files, *folder.refused) if not is_litter(name)]
    tops = {name[: name.find("/") + 1] for name in names}
    top = tops.pop() if len(tops) == 1 else ""
    files = {
        name.removeprefix(top): path for name, path in folder.files.items() if name.startswith(top)
    }
    return files, {name.removeprefix(top): why for name, why in folder.refused.items()}


def require_unpacked(folder: Folder, path: str, shown_as: str) -> None:
    """Raise if a link in the subfolder `path` of an unpacked archive could not be copied."""
    for name, reason in folder.refused.items():
        if not path or name.startswith(f"{path}/"):
            raise VerifyError(f"{name} in {shown_as} cannot be used. {reason}")


def is_archive_name(name: str) -> bool:
    """Tell whether the name ends like that of an archive that can be unpacked."""
    return name.lower().endswith(_SUFFIXES)


def folders_of(names: Iterable[str]) -> set[str]:
    """Return every folder, at any depth, that holds one of the files."""
    return {name[: slash.start()] for name in names for slash in re.finditer("/", name)}


def _unpack(archive: Path, destination: "_Destination") -> Folder:
    """Unpack one archive, and turn whatever goes wrong into an error that names it."""
    destination.root.mkdir(parents=True)
    shown_as = destination.shown_as
    try:
        cause = stand_in(archive)
        if cause:
            raise Unreadable(cause)
        with archive.open("rb") as file:
            is_zip = file.read(4) in (b"PK\3\4", b"PK\5\6")
        if is_zip:
            _read_zip(archive, destination)
        else:
            _read_tar(archive, destination)
        destination.copy_links()
    except Unreadable as error:
        raise VerifyError(f"{shown_as} cannot be unpacked. {error}") from None
    except (*_DAMAGE, *_ODD_HEADERS) as error:
        raise VerifyError(f"{shown_as} is damaged or cut short ({error}).") from None
    except OSError as error:
        raise VerifyError(f"{shown_as} cannot be unpacked: {error.strerror or error}.") from None
    folder = Folder(destination.root)
    folder.refused |= destination.skipped
    return folder


def _read_zip(path: Path, destination: "_Destination") -> None:
    # ZipFile loads the whole directory at once, so its entries are counted first.
    entries = sum(piece.count(b"PK\1\2") for piece in read_pieces(path, 1 << 62))
    if entries > LIMITS.files + 1000:
        raise Unreadable(_TOO_MANY)
    with zipfile.ZipFile(path) as archive:
        members = [(destination.place(_zip_name(member)), member) for member in archive.infolist()]
        # ZipFile reads no more of a member than its declared size.
        destination.reserve(sum(member.file_size for _, member in members))
        for name, member in members:
            if member.filename.endswith(("/", "\\")):
                continue
            if member.flag_bits & 1:
                raise Unreadable(f"The archive needs a password. {_BY_HAND}")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Unreadable(f"The archive uses an unsupported compression. {_BY_HAND}")
            with archive.open(member) as content:
                if stat.S_ISLNK(member.external_attr >> 16):
                    destination.link(name, content.read(4096).decode(), posixpath.dirname(name))
                else:
                    destination.write(name, content)


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Decode a member's name. Finder and Info-ZIP write UTF-8 without the flag that says so."""
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _read_tar(path: Path, destination: "_Destination") -> None:
    limit = destination.access.max_size
    if path.stat().st_size > limit:  # Zeros after a compressed stream unpack to nothing.
        raise over_size(destination.shown_as, limit)
    stream = _TarStream(read_pieces(path, limit, destination.shown_as, may_be_padded=True))
    try:
        archive = tarfile.open(fileobj=stream, mode="r|", encoding="utf-8")  # noqa: SIM115
    except tarfile.ReadError:
        kinds = "It is not a .zip, .tar, .tar.gz or .tar.zst archive."
        raise NotAnArchive(f"{destination.shown_as} cannot be unpacked. {kinds}") from None
    with archive:
        for member in archive:
            name = destination.place(member.name)
            destination.reserve(max(member.size, 0))
            stream.allowance += member.size + 4096
            if member.issym() or member.islnk():
                start = posixpath.dirname(name) if member.issym() else ""
                destination.link(name, member.linkname, start)
            elif member.isfile() and (content := archive.extractfile(member)):
                destination.write(name, content)
            elif not member.isdir():
                raise Unreadable(f"The archive's file {quote(name)} is a device or a pipe.")
            member.pax_headers = {}
        # tarfile takes a cut or garbled header for the end, so the true end is looked for here.
        stream.drain()
        if not stream.last_content <= archive.offset <= stream.length - tarfile.BLOCKSIZE:
            raise tarfile.ReadError("it does not end as a tar archive does")


class _Destination:
    """The folder in which members land. Each is counted against the limits before it is written."""

    def __init__(self, root: Path, shown_as: str, access: Access) -> None:
        self.root, self.shown_as, self.access = root, shown_as, access
        self.skipped: dict[str, str] = {}
        self.size = self.members = 0
        self.folders: set[str] = set()
        self.links: dict[str, str] = {}

    def place(self, path: str) -> str:
        """Count a member, and return the safe name under which it will be written."""
        name = inner_name(path)
        if name is None:
            raise Unreadable(f"The archive's file {quote(path)} would land outside it.")
        if name.count("/") > LIMITS.nesting:
            raise Unreadable(
                f"The archive's folders nest deeper than the limit of {LIMITS.nesting}."
            )
        self.members += 1
        self.folders |= folders_of([name])
        if max(self.members, len(self.folders)) > LIMITS.files:
            raise Unreadable(_TOO_MANY)
        return name

    def reserve(self, size: int) -> None:
        """Count `size` more bytes against the limit."""
        self.size += size
        if self.size > self.access.max_size:
            raise over_size(self.shown_as, self.access.max_size)

    def write(self, name: str, content: IO[bytes]) -> None:
        """Write a member as a new regular file."""
        self.access.progress("Unpacking files", self.members, None)
        try:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            with (self.root / name).open("xb") as file:
                shutil.copyfileobj(content, file, MIB)
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise Unreadable(f"Two of its members have the same path, {quote(name)}.") from None

    def link(self, name: str, target: str, start: str) -> None:
        """Remember a link, whose `target` is relative to the folder `start`."""
        inside = inner_name(posixpath.normpath(posixpath.join(start, target.replace("\\", "/"))))
        if inside is None:
            self.skipped[name] = "It is a link that leads out of the archive."
        else:
            self.links[name] = inside

    def copy_links(self) -> None:
        """Make each link a copy of its target. Call it after all members have been written."""
        for name, target in self.links.items():
            for _ in range(40):  # as many hops as Linux follows
                target = self.links.get(target, target)
            path = self.root / target
            if not path.is_file():
                self.skipped[name] = "It is a link to a folder, or to no regular file."
                continue
            self.reserve(path.stat().st_size)
            with path.open("rb") as content:
                self.write(name, content)


class _TarStream(io.RawIOBase):
    """The bytes of a tar archive, given out only as far as its members account for them.

    tarfile holds a header in memory, so without `allowance` one huge header could exhaust it.
    """

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self.allowance = MIB
        self.length = 0  # bytes taken from `pieces` so far
        self.last_content = 0  # the offset just after the last byte that is not zero
        self._pieces = pieces
        self._piece = io.BytesIO()

    def readinto(self, buffer: Any) -> int:
        """Fill `buffer` from the current piece, and charge those bytes to the allowance."""
        size = self._piece.readinto(buffer)
        while not size and self._advance():
            size = self._piece.readinto(buffer)
        self.allowance -= size
        if self.allowance < 0:
            raise Unreadable("The archive's headers are far larger than any tar program writes.")
        return size

    def drain(self) -> None:
        """Read to the end, so that `length` and `last_content` describe the whole archive."""
        while self._advance():
            pass

    def _advance(self) -> bool:
        piece = next(self._pieces, b"")
        if piece != bytes(len(piece)):  # Comparing with zeros is far quicker than stripping.
            self.last_content = self.length + len(piece.rstrip(b"\0"))
        self.length += len(piece)
        self._piece = io.BytesIO(piece)
        return bool(piece)
