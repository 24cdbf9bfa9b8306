"""Which folder of a source holds the release."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from verify.files.folder import inner_name, is_litter
from verify.release.design import DESIGN
from verify.sources.access import Access
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding
from verify.terms.phrases import quote, some

# An installed copy of the kit holds releases too.
_OF_TOOLS = re.compile(r"(^|/)(\.[^/]+|site-packages|node_modules)/")
_MOST_NAMED = 100


class Wish(NamedTuple):
    """What the user asked for."""

    source: str  # without tokens or fragment
    fragment: str
    is_link: bool
    access: Access

    @property
    def with_fragment(self) -> str:
        return f"{self.source}#{self.fragment}" if self.fragment else self.source


class Place(NamedTuple):
    """A folder with a release.json."""

    path: str
    is_whole: bool  # It is the root, or the one folder that wraps everything.


class Found(NamedTuple):
    root: Path
    place: str  # where it stood in the source
    notes: list[Finding]


def places_among(names: Collection[str]) -> list[Place]:
    kept = [name for name in names if not is_litter(name)]
    tops = {name.partition("/")[0] for name in kept}
    designs = (name for name in kept if posixpath.basename(name).lower() == DESIGN)
    places = (
        Place(path, path == "" or tops == {path})
        for path in sorted(set(map(posixpath.dirname, designs)))
    )
    return [place for place in places if place.is_whole or not _OF_TOOLS.search(f"{place.path}/")]


def fitting(paths: Iterable[str], fragment: str) -> list[str]:
    """The path that the fragment is; else those that end with it; else those below such a one."""
    name, paths = inner_name(fragment.strip("/")), list(paths)
    if not name:
        return []
    return (
        [path for path in paths if path == name]
        or [path for path in paths if path.endswith(f"/{name}")]
        or [path for path in paths if f"/{name}/" in f"/{path}"]
    )


def choose(places: list[Place], wish: Wish) -> tuple[Place, list[Finding]]:
    fits = set(fitting((place.path for place in places), wish.fragment))
    pool = [place for place in places if place.path in fits] or places
    wholes = [place for place in pool if place.is_whole]
    pool = [place for place in pool if not any(_is_below(place, whole) for whole in wholes)]
    is_unfit = bool(wish.fragment) and not fits
    if is_unfit and not (wish.is_link and len(pool) == 1):
        raise VerifyError(
            f"{quote('#' + wish.fragment)} fits no release in {wish.source}, which has "
            f"{DESIGN} in: {_named(places)}."
        )
    if len(pool) > 1:
        example = shlex.quote(f"{wish.source}#{pool[0].path}")
        raise VerifyError(
            f"{wish.source} holds several releases: {_named(pool)}. Pick one, as in {example}."
        )
    return pool[0], [unfit_note(wish.fragment)] if is_unfit else []


def unfit_note(fragment: str) -> Finding:
    message = f"The link's {quote('#' + fragment)} fits no folder, and was ignored."
    return Finding("fragment-ignored", message)


def folder_note(path: str) -> Finding:
    message = f"The release is the folder {path}. Files outside it are not checked."
    return Finding("release-in-folder", message)


def below(names: Iterable[str], folder: str) -> dict[str, str]:
    """Those in the folder, by their names within it."""
    prefix = f"{folder}/" if folder else ""
    return {name.removeprefix(prefix): name for name in names if name.startswith(prefix)}


def folders_of(names: Iterable[str]) -> set[str]:
    return {name[: slash.start()] for name in names for slash in re.finditer("/", name)}


def _is_below(place: Place, other: Place) -> bool:
    return place != other and bool(below([place.path], other.path))


def _named(places: list[Place]) -> str:
    return some((place.path or "its root" for place in places), _MOST_NAMED)
