"""Output that appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from verify.terms.errors import VerifyError


@contextmanager
def written_aside(target: Path) -> Iterator[Path]:
    """A path at which to make a file or a folder. It takes the target's place if all goes well."""
    target = Path(os.path.realpath(target))
    aside = target.parent / f".{target.name}.{secrets.token_hex(4)}.partial"
    try:
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise VerifyError(f"{target} is a device or a pipe. Name a regular file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield aside
        if aside.is_dir() and target.is_dir():
            target.rmdir()  # Windows renames onto no folder, not even an empty one.
        aside.replace(target)
    except OSError as error:
        raise VerifyError(f"{target} cannot be written: {error.strerror or error}.") from None
    finally:
        if aside.is_dir():
            shutil.rmtree(aside, ignore_errors=True)
        elif aside.exists():
            aside.unlink()


def write_whole(target: Path, content: bytes | str) -> None:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    with written_aside(target) as aside:
        aside.write_bytes(data)


def copy_files(paths: Mapping[str, Path], names: Iterable[str], target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(paths[name], target / name)


def require_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise VerifyError(f"{folder} is there already and is not an empty folder. Name another.")


def require_distinct(output: Path, inputs: Iterable[str]) -> None:
    in_folder = ("claims.csv", "conclusions.csv", "release.json")
    for each in map(Path, inputs):
        read = [each / name for name in in_folder] if each.is_dir() else [each]
        if output.exists() and any(path.exists() and output.samefile(path) for path in read):
            raise VerifyError(f"{output} is read by this command. Write to another file.")
