"""A folder or a file on this disk, in which the release has to be looked for."""

import shutil
import tempfile
import weakref
from pathlib import Path

from verify.files.folder import Folder
from verify.release.opened import Release
from verify.sources.archives import NotAnArchive, is_archive_name, unpack, unwrapped
from verify.sources.copying import no_release_in
from verify.sources.layout import Found, Wish, choose, folder_note, places_among
from verify.terms.errors import VerifyError


def open_local(path: Path, wish: Wish) -> Release:
    if path.is_dir():
        folder = Folder(path)
        if not (found := search_folder(folder, wish)):
            raise no_release_in(wish, folder.files, folder.refused)
        return open_found(found, wish)
    if not path.is_file():
        raise VerifyError(f"{wish.source} is a device or a pipe. Save the archive as a file first.")
    scratch = Path(tempfile.mkdtemp(prefix="verify-release-"))
    try:
        release = open_found(search_file(path, path.name, scratch, wish), wish)
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    weakref.finalize(release.folder, shutil.rmtree, scratch, ignore_errors=True)
    release.archive = path.resolve()
    return release


def open_found(found: Found, wish: Wish) -> Release:
    release = Release.from_folder(found.root, wish.with_fragment)
    release.notes = found.notes
    return release


def search_folder(folder: Folder, wish: Wish) -> Found | None:
    if not (places := places_among([*folder.files, *folder.refused])):
        return None
    place, notes = choose(places, wish)
    if not place.is_whole:
        notes.append(folder_note(place.path))
    return Found(folder_at(folder, place.path), place.path, notes)


def search_file(path: Path, name: str, scratch: Path, wish: Wish) -> Found:
    """The release in an archive, whatever its name."""
    try:
        folder = Folder(unpack(path, scratch, wish.source, wish.access))
    except NotAnArchive:
        if is_archive_name(name) or wish.access.raw_out is None:
            raise
        raise no_release_in(wish, {name: path}) from None
    if found := search_folder(folder, wish):
        return found
    if name.lower().endswith((".xlsx", ".ods", ".npz")):  # which are zips within
        raise no_release_in(wish, {name: path})
    raise no_release_in(wish, folder.files if wish.fragment else unwrapped(folder.files))


def folder_at(folder: Folder, path: str) -> Path:
    """By way of a file in it, since the disk may spell its accents otherwise."""
    prefix = f"{path}/" if path else ""
    for name, file in folder.files.items():
        if name.startswith(prefix):
            return file.parents[name.count("/") - prefix.count("/")]
    return folder.root / path
