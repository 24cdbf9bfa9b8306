"""The files of a release. Only what this listing holds is ever opened, so no path leads out."""

import hashlib
import os
import re
import unicodedata
from functools import cached_property
from pathlib import Path

from verify.terms.errors import VerifyError
from verify.terms.limits import LIMITS

_LITTER = re.compile(
    r"(^|/)(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.gitattributes|\.gitignore)$"
    r"|(^|/)(~\$[^/]*|\.~lock\.[^/]*#)$"  # while a spreadsheet has a file open
    r"|(^|/)(__MACOSX|\.git)(/|$)",
    re.IGNORECASE,
)
LEADS_OUT = "The path leads out of the release, and was not opened."


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_litter(name: str) -> bool:
    """Left behind by an operating system, an office program or Git."""
    return bool(_LITTER.search(name))


def leftover(name: str) -> str | None:
    """The `.partial` file or folder, left by a run that was stopped, which this is or lies in."""
    head, suffix, _ = f"{name}/".partition(".partial/")
    return f"{head}.partial" if suffix else None


def inner_name(path: str) -> str | None:
    """One spelling for a path within the release. None if it is absolute or has `..`."""
    # Finder stores accents decomposed, and other systems composed.
    path = unicodedata.normalize("NFC", path).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.startswith("/") or re.match("[A-Za-z]:", "/".join(parts)) or ".." in parts:
        return None
    return None if "\0" in path else "/".join(parts)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.files: dict[str, Path] = {}
        self.refused: dict[str, str] = {}  # what is there but will not be opened, and why
        self.repositories: list[str] = []
        pending, entries = [(self.root, "")], 0
        while pending:
            directory, prefix = pending.pop()
            try:
                paths = sorted(directory.iterdir())
            except OSError as error:
                self.refused[prefix or "."] = f"The folder cannot be listed: {error.strerror}."
                continue
            if (entries := entries + len(paths)) > LIMITS.files:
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
            self.refused[name] = "It is a link that leads out of the release, and was not opened."
        elif name in self.files:
            self.refused[name] = "Two files have this name, with its accents encoded differently."
        elif path.is_file():
            self.files[name] = path
        else:
            self.refused[name] = "It is neither a regular file nor a link to one."

    def refusal(self, name: str) -> str | None:
        """Why the file, or a folder above it, will not be opened."""
        places = [name[: slash.start()] for slash in re.finditer("/", name[:4096])]
        return next((self.refused[p] for p in (*places, name) if p in self.refused), None)

    def near_match(self, name: str) -> str | None:
        """A file whose name differs only in letter case, or by a compression's suffix."""
        return self._by_loose_name.get(_loosely(name))

    @cached_property
    def _by_loose_name(self) -> dict[str, str]:
        return {_loosely(name): name for name in self.files}


def _loosely(name: str) -> str:
    return name.casefold().removesuffix(".gz").removesuffix(".zst")
