"""A sealed release as an archive. No date, owner or order of the disk's goes into it."""

import gzip
import re
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

import zstandard

from verify.files.output import written_aside
from verify.make.writer.sealing import Sealed
from verify.terms.errors import VerifyError

Packer = Callable[[Mapping[str, Path], IO[bytes]], None]


def packer_for(archive: Path, root: Path) -> Packer:
    if archive.resolve().is_relative_to(root.resolve()):
        raise VerifyError(f"{archive} is within the release. Put the archive beside it.")
    for suffix, packer in _PACKERS.items():
        if archive.name.lower().endswith(suffix):
            return packer
    raise VerifyError(f"The name of the archive must end in {', '.join(_PACKERS)}.")


def pack(sealed: Sealed, archive: Path, packer: Packer) -> None:
    top = re.sub(r"[^A-Za-z0-9_-]+", "-", sealed.name)[:60].strip("-_") or "release"
    with written_aside(archive) as aside, aside.open("wb") as file:
        packer({f"{top}/{name}": sealed.files[name] for name in sorted(sealed.files)}, file)


def _zip(files: Mapping[str, Path], file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, path in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, path.stat().st_size
            with path.open("rb") as source, archive.open(member, "w") as target:
                shutil.copyfileobj(source, target)


def _tar(files: Mapping[str, Path], file: Any) -> None:
    with tarfile.open(fileobj=file, mode="w|") as archive:
        for name, path in files.items():
            member = tarfile.TarInfo(name)
            member.size = path.stat().st_size
            with path.open("rb") as source:
                archive.addfile(member, source)


def _tar_gz(files: Mapping[str, Path], file: IO[bytes]) -> None:
    with gzip.GzipFile(filename="", mode="wb", fileobj=file, mtime=0) as compressed:
        _tar(files, compressed)


def _tar_zst(files: Mapping[str, Path], file: IO[bytes]) -> None:
    with zstandard.ZstdCompressor(write_checksum=True).stream_writer(file, closefd=False) as stream:
        _tar(files, stream)


_PACKERS: dict[str, Packer] = {".zip": _zip, ".tar": _tar, ".tar.gz": _tar_gz, ".tar.zst": _tar_zst}
