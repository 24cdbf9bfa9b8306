"""A release put together from files that were downloaded one by one."""

from collections.abc import Collection, Mapping
from pathlib import Path

from verify.files.folder import inner_name
from verify.files.text import Unreadable, read_text
from verify.release.manifest import parse_within_limit
from verify.terms.errors import VerifyError
from verify.terms.limits import LIMITS


class Expected:
    """The names that a release lists, for files that have lost their folders or gained one."""

    def __init__(self, names: Collection[str], source: str) -> None:
        self.names, self.source = set(names), source
        self._by_ending: dict[str, list[str]] = {}
        for name in names:
            for ending in _endings(name):
                self._by_ending.setdefault(ending, []).append(name)

    def arrange(self, files: Mapping[str, Path], is_flat: bool) -> dict[str, Path]:
        arranged: dict[str, Path] = {}
        for name, path in files.items():
            fits = [] if name in self.names and not is_flat else self._fits(name, files)
            if len(fits) > 1:
                raise VerifyError(
                    f"{name} in {self.source} fits two places, {fits[0]} and {fits[1]}. "
                    "Such a release must be deposited as an archive."
                )
            arranged[fits[0] if fits and fits[0] not in arranged else name] = path
        return arranged

    def _fits(self, name: str, present: Collection[str]) -> list[str]:
        longer = self._by_ending.get(name, [])
        shorter = [ending for ending in _endings(name) if ending in self.names][:1]
        return [place for place in longer or shorter if place == name or place not in present]


def _endings(name: str) -> list[str]:
    """The whole path first, and its base name last."""
    parts = name.split("/")[-LIMITS.nesting :]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def listed_in(manifest: Path | None) -> dict[str, str]:
    """A fault in the manifest is left for the check to report."""
    try:
        return parse_within_limit(read_text(manifest)).digests if manifest else {}
    except Unreadable:
        return {}


def safe_name(place: str, source: str) -> str:
    name = inner_name(place)
    if not name or name.count("/") > LIMITS.nesting:
        raise _no_place(place, source)
    return name


def assemble(files: Mapping[str, Path], root: Path, source: str) -> Path:
    for place, path in files.items():
        target = root / safe_name(place, source)
        if target.exists() or any(folder.is_file() for folder in target.parents):
            raise _no_place(place, source)
        target.parent.mkdir(parents=True, exist_ok=True)
        path.rename(target)
    return root


def _no_place(place: str, source: str) -> VerifyError:
    return VerifyError(f"{place!r} in {source} has no place of its own in a release.")
