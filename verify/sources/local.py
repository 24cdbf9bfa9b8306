"""Find the release in a folder or an archive on this disk.

A source may hold several releases, of which `SOURCE#folder` picks one, or none, in which case
`fetch --out` copies its raw files. Downloads use the same functions once their files are listed.
"""

import posixpath
import re
import shlex
import shutil
import tempfile
import weakref
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from verify.files import Folder, Forbidden, inner_name, is_litter, leftover
from verify.findings import Finding, VerifyError
from verify.release.design import DESIGN
from verify.release.opened import Release
from verify.sources.access import Access
from verify.sources.archives import (
    NotAnArchive,
    folders_of,
    is_archive_name,
    require_unpacked,
    unpack,
    unwrapped,
)
from verify.text import quote, some
from verify.writing import copy_files, written_aside

ADAPTERS = (
    "An adapter turns raw logs into a release: copy one from docs/examples, as "
    "docs/converting.md shows."
)

# Hidden folders and those of tools are not searched: an installed copy of the kit holds releases.
_OF_TOOLS = re.compile(r"(^|/)(\.[^/]+|site-packages|node_modules)/")
_PGN_SUFFIXES = (".pgn", ".pgn.gz", ".pgn.zst")
_MOST_NAMED = 100


class SourceRequest(NamedTuple):
    """What the user asked for: a source, the folder within it, and how it may be reached."""

    source: str  # without tokens or fragment
    fragment: str
    is_link: bool
    access: Access
    expected: tuple[str, ...] = ()  # fingerprints, from --expect and from a pinned name

    @property
    def with_fragment(self) -> str:
        """The source as the user gave it, but with its tokens hidden."""
        return f"{self.source}#{self.fragment}" if self.fragment else self.source


class ReleaseFolder(NamedTuple):
    """A folder of a source that has a release.json."""

    path: str
    is_whole: bool  # It is the root, or the one folder that wraps everything.


class Found(NamedTuple):
    """A release that was found: its folder on disk, and the notes on how it was chosen."""

    root: Path
    place: str  # where it stood in the source
    notes: list[Finding]


class NoRelease(VerifyError):
    """The source holds no release. `copied` counts the raw files that `fetch --out` copied."""

    def __init__(self, message: str, copied: int = 0, notes: Iterable[Finding] = ()) -> None:
        super().__init__(message)
        self.copied, self.notes = copied, list(notes)


def open_local(path: Path, request: SourceRequest) -> Release:
    """Open the release in a folder or an archive.

    An archive is unpacked into a temporary folder, which is removed with the release's `folder`.
    """
    if path.is_dir():
        folder = Folder(path)
        found = _search_folder(folder, request)
        if not found:
            if folder.forbidden:  # It may hold the release, or some of the raw files.
                raise Forbidden(folder.root / folder.forbidden[0])
            raise _no_release_in(request, folder.files, folder.refused)
        return open_found(found, request)
    if not path.is_file():
        raise VerifyError(
            f"{request.source} is a device or a pipe. Save the archive as a file first."
        )
    scratch = Path(tempfile.mkdtemp(prefix="verify-release-"))
    try:
        release = open_found(search_file(path, path.name, scratch, request), request)
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    weakref.finalize(release.folder, shutil.rmtree, scratch, ignore_errors=True)
    release.archive = path.resolve()
    return release


def open_found(found: Found, request: SourceRequest) -> Release:
    """Open a release that has been found, with the notes of the search."""
    release = Release.from_folder(found.root, request.with_fragment)
    release.notes = found.notes
    return release


def search_file(path: Path, name: str, scratch: Path, request: SourceRequest) -> Found:
    """Unpack the archive at `path` into `scratch`, and find the release in it."""
    try:
        folder = unpack(path, scratch, request.source, request.access)
    except NotAnArchive:
        is_raw = _is_pgn(name) or request.access.raw_out is not None
        if is_archive_name(name) or not is_raw:
            raise
        raise _no_release_in(request, {name: path}) from None
    found = _search_folder(folder, request)
    if found:
        require_unpacked(folder, found.place, request.source)
        return found
    if name.lower().endswith((".xlsx", ".ods", ".npz")):  # These formats are zips inside.
        raise _no_release_in(request, {name: path})
    files, refused = (folder.files, folder.refused) if request.fragment else unwrapped(folder)
    raise _no_release_in(request, files, refused)


def copy_release(release: Release, target: Path) -> None:
    """Copy every file of the release to the new folder `target`, as `fetch --out` does."""
    release.guard_output(target)
    if release.folder.forbidden:
        raise Forbidden(release.folder.root / release.folder.forbidden[0])
    if release.folder.refused:
        name, reason = next(iter(release.folder.refused.items()))
        raise VerifyError(f"{name} cannot be copied. {reason}")
    _copy(release.folder.files, target)


def places_among(names: Collection[str]) -> list[ReleaseFolder]:
    """Return the folders that hold a release.json, given the names of a source's files."""
    kept = [name for name in names if not is_litter(name)]
    tops = {name.partition("/")[0] for name in kept}
    designs = [name for name in kept if posixpath.basename(name).lower() == DESIGN]
    places = []
    for path in sorted(set(map(posixpath.dirname, designs))):
        is_whole = path == "" or tops == {path}
        if is_whole or not _OF_TOOLS.search(f"{path}/"):
            places.append(ReleaseFolder(path, is_whole))
    return places


def fitting(paths: Iterable[str], fragment: str) -> list[str]:
    """Return the paths that a `#fragment` picks.

    An exact match wins. Next come the paths that end with the fragment, and then those that lie
    below a folder of that name.
    """
    name, paths = inner_name(fragment.strip("/")), list(paths)
    if not name:
        return []
    return (
        [path for path in paths if path == name]
        or [path for path in paths if path.endswith(f"/{name}")]
        or [path for path in paths if f"/{name}/" in f"/{path}"]
    )


def choose(
    places: list[ReleaseFolder], request: SourceRequest
) -> tuple[ReleaseFolder, list[Finding]]:
    """Pick the release that the user means, with any note on the choice. Raise if it is unclear."""
    fits = set(fitting((place.path for place in places), request.fragment))
    candidates = [place for place in places if place.path in fits] or places
    wholes = [place for place in candidates if place.is_whole]
    candidates = [
        place for place in candidates if not any(_is_below(place, whole) for whole in wholes)
    ]
    is_unfit = bool(request.fragment) and not fits
    if is_unfit and not (request.is_link and len(candidates) == 1):
        raise VerifyError(
            f"{quote('#' + request.fragment)} fits no release in {request.source}. "
            f"These folders have a {DESIGN}: {_named(places)}."
        )
    if len(candidates) > 1:
        example = shlex.quote(f"{request.source}#{candidates[0].path}")
        raise VerifyError(
            f"{request.source} holds several releases: {_named(candidates)}. "
            f"Pick one, as in {example}."
        )
    return candidates[0], [unfit_note(request.fragment)] if is_unfit else []


def folder_at(folder: Folder, path: str) -> Path:
    """Return where the subfolder `path` is on disk.

    It is found by way of a file in it, since the disk may encode its accents differently.
    """
    prefix = f"{path}/" if path else ""
    for name, file in folder.files.items():
        if name.startswith(prefix):
            return file.parents[name.count("/") - prefix.count("/")]
    return folder.root / path


def unfit_note(fragment: str) -> Finding:
    """Return the note that a link's fragment was ignored."""
    message = f"The link's {quote('#' + fragment)} was ignored, because it fits no folder."
    return Finding("fragment-ignored", message)


def folder_note(path: str) -> Finding:
    """Return the note that the release is only one folder of its source."""
    message = f"The release is the folder {path}. Files outside it are not checked."
    return Finding("release-in-folder", message)


def below(names: Iterable[str], folder: str) -> dict[str, str]:
    """Return the names in `folder`, as a map from the name within it to the whole name."""
    prefix = f"{folder}/" if folder else ""
    return {name.removeprefix(prefix): name for name in names if name.startswith(prefix)}


def no_release(
    request: SourceRequest,
    names: Collection[str],
    fetch: Callable[[Collection[str]], Mapping[str, Path]],
    refused: Mapping[str, str] = {},
    notes: Iterable[Finding] = (),
) -> NoRelease:
    """Return the error for a source with no release, after copying its files if that is wanted.

    `fetch` gives the paths of some of the `names`. `refused` says why others cannot be had.
    """
    lack = f"{request.source} is not a release: it has no {DESIGN}."
    out = request.access.raw_out
    if not names:
        return NoRelease(f"{lack} It has no {'public file' if request.is_link else 'file'}.")
    if leftover(request.source) and not request.is_link:
        return NoRelease(
            f"{lack} A stopped run left this folder. Repeat that command to finish it."
        )
    if out is None and any(map(_is_pgn, names)):
        command = shlex.join(["verify-release", "convert", request.with_fragment, "release"])
        return NoRelease(f"{lack} It has chess games in PGN. `{command}` makes a release of them.")
    if out is None:
        command = shlex.join(["verify-release", "fetch", request.with_fragment, "--out", "raw"])
        how = f" `{command}` copies its files." if request.is_link else ""
        return NoRelease(f"{lack} Its files are {some(names)}.{how} {ADAPTERS}")
    folder, notes = _folder_to_copy(names, request), list(notes)
    if request.fragment and not folder:
        notes.append(unfit_note(request.fragment))
    inside = below(names, folder)
    taken = {inner: name for inner, name in inside.items() if name not in refused}
    for inner, name in inside.items():
        if name in refused:
            notes.append(Finding("file-ignored", f"{inner} was not copied. {refused[name]}", inner))
    if not taken:
        return NoRelease(f"{lack} None of its files can be copied: {some(inside)}.")
    paths = fetch(taken.values())
    _copy({inner: paths[name] for inner, name in taken.items()}, out)
    return NoRelease(lack, len(taken), notes)


def _copy(files: Mapping[str, Path], target: Path) -> None:
    """Copy files to a new folder, which appears whole or not at all."""
    for path in files.values():
        try:
            path.open("rb").close()  # Later, this failure would be blamed on the target.
        except PermissionError:
            raise Forbidden(path) from None
    with written_aside(target) as aside:
        copy_files(files, files, aside)


def _search_folder(folder: Folder, request: SourceRequest) -> Found | None:
    places = places_among([*folder.files, *folder.refused])
    if not places:
        return None
    place, notes = choose(places, request)
    if not place.is_whole:
        notes.append(folder_note(place.path))
    return Found(folder_at(folder, place.path), place.path, notes)


def _no_release_in(
    request: SourceRequest, files: Mapping[str, Path], refused: Mapping[str, str] = {}
) -> NoRelease:
    return no_release(request, [*files, *refused], lambda _: files, refused)


def _folder_to_copy(names: Collection[str], request: SourceRequest) -> str:
    """Return the folder of raw files that the fragment picks, or "" for the whole source."""
    fits = fitting(sorted(folders_of(names)), request.fragment)
    if len(fits) > 1 or (request.fragment and not fits and not request.is_link):
        which = f"several folders ({some(fits)})" if fits else "no folder"
        raise VerifyError(f"{quote('#' + request.fragment)} fits {which} in {request.source}.")
    return fits[0] if fits else ""


def _is_pgn(name: str) -> bool:
    return name.lower().endswith(_PGN_SUFFIXES) and not is_litter(name)


def _is_below(place: ReleaseFolder, other: ReleaseFolder) -> bool:
    return place != other and bool(below([place.path], other.path))


def _named(places: list[ReleaseFolder]) -> str:
    return some((place.path or "its root" for place in places), _MOST_NAMED)
