"""From a host's list of files to the release among them. Only what it may need is downloaded."""

import filecmp
import posixpath
from collections.abc import Collection, Mapping
from pathlib import Path

from verify.files.folder import Folder, is_litter, sha256_of
from verify.release.design import DESIGN, read_design
from verify.release.manifest import MANIFEST
from verify.sources import layout
from verify.sources.archives import is_archive_name, unpack, unwrapped
from verify.sources.assembly import Expected, assemble, listed_in, safe_name
from verify.sources.copying import NoRelease, no_release
from verify.sources.hosts.host import Listing, require_few
from verify.sources.layout import Found, Place, Wish, below
from verify.sources.local import folder_at
from verify.sources.transfer import Client
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding
from verify.terms.phrases import some


def search_listing(listing: Listing, client: Client, wish: Wish) -> Found:
    record = _Record(listing, client, wish)
    found, notes = record.release(), record.pin_notes
    if not found and listing.otherwise:
        other = _Record(listing.otherwise(), client, wish)
        found = other.release()
        if found and record.names:
            message = f"The tag's tree was taken, as no release is among {some(record.names)}."
            notes.append(Finding("record-has-more", " ".join([message, *record.faults.values()])))
        record = record if record.names else other
    if not found:
        raise record.no_release()
    return found._replace(notes=notes + found.notes)


class _Record:
    def __init__(self, listing: Listing, client: Client, wish: Wish) -> None:
        require_few(len(listing.names))
        self.listing, self.client, self.wish = listing, client, wish
        self.folder, self.names = _linked_part(listing, wish.source)
        self.pin_notes = [Finding("version-unnamed", listing.unpinned)] if listing.unpinned else []
        self.faults: dict[str, str] = {}  # of the archives that cannot be unpacked
        self._fetched: dict[str, Path] = {}
        self._unpacked: dict[str, Folder] = {}

    def release(self) -> Found | None:
        loose, fragment = layout.places_among(self.names), self.wish.fragment
        if not loose or (fragment and not layout.fitting((p.path for p in loose), fragment)):
            archives = [name for name in self.names if _is_archive(name)]
            packed = self._packed(layout.fitting(archives, fragment) or archives)
            if packed and (not loose or layout.fitting((p.path for p in packed), fragment)):
                return self._from_archive(packed)
        return self._from_loose(loose) if loose else None

    def no_release(self) -> NoRelease:
        names, notes = self.names, self.pin_notes
        if self.faults and (self.wish.access.raw_out is None or len(names) == 1):
            raise VerifyError(" ".join(self.faults.values()))  # It may have held the release.
        if len(names) == len(self._unpacked) == 1:
            [folder] = self._unpacked.values()
            files = unwrapped(folder.files)
            return no_release(self.wish, files, lambda _: files, notes=notes)
        notes = notes + [Finding("record-has-more", fault) for fault in self.faults.values()]
        refused = self.listing.refused
        within = {inner: refused[name] for inner, name in names.items() if name in refused}
        members = {} if self.listing.is_repository else self._members_beside_their_archives()

        def fetch(wanted: Collection[str]) -> dict[str, Path]:
            return members | self._fetch([name for name in wanted if name not in members])

        return no_release(self.wish, [*names, *members], fetch, within, notes)

    def _members_beside_their_archives(self) -> dict[str, Path]:
        members: dict[str, Path] = {}
        taken = layout.folders_of(self.names) | self.names.keys()
        for archive, folder in self._unpacked.items():
            stem = archive.rpartition(".")[0].removesuffix(".tar")
            if posixpath.basename(stem) and stem not in taken:
                taken.add(stem)
                members |= {f"{stem}/{n}": path for n, path in unwrapped(folder.files).items()}
        return members

    def _fetch(self, names: Collection[str]) -> dict[str, Path]:
        new = {self.names[name]: name for name in names if name not in self._fetched}
        for name in new:
            if reason := self.listing.refused.get(name):
                raise VerifyError(f"{name} in {self.wish.source} cannot be used. {reason}")
        self._fetched |= {new[name]: path for name, path in self.listing.fetch(new).items()}
        return {name: self._fetched[name] for name in names}

    def _unpack(self, archives: list[str]) -> dict[str, Folder]:
        access = self.wish.access
        for name, path in self._fetch(archives).items():
            if name in self._unpacked or name in self.faults:
                continue
            share = access._replace(max_size=access.max_size // len(archives))
            try:
                root = unpack(path, self.client.new_path(), f"{name} in {self.wish.source}", share)
                self._unpacked[name] = Folder(root)
            except VerifyError as error:
                self.faults[name] = str(error)
        return {name: self._unpacked[name] for name in archives if name in self._unpacked}

    def _packed(self, archives: list[str]) -> dict[Place, tuple[str, str]]:
        """Each release in them, with its archive and folder. One packed twice counts once."""
        packed, first_in = {}, dict[str, str]()
        for archive, folder in self._unpack(archives).items():
            for place in layout.places_among(folder.files):
                fingerprint = self._fingerprint(archive, place.path)
                if not fingerprint or first_in.setdefault(fingerprint, archive) == archive:
                    path = f"{archive}/{place.path}".removesuffix("/")
                    packed[Place(path, place.is_whole)] = archive, place.path
        return packed

    def _from_archive(self, packed: Mapping[Place, tuple[str, str]]) -> Found:
        place, notes = layout.choose(list(packed), self.wish)
        archive, folder = packed[place]
        if others := [name for name in self.names if name != archive]:
            message = f"The release is {archive}. Not checked: {some(others)}."
            notes.append(Finding("record-has-more", message))
        if not place.is_whole:
            notes.append(layout.folder_note(place.path))
        return Found(folder_at(self._unpacked[archive], folder), place.path, notes)

    def _from_loose(self, places: list[Place]) -> Found:
        place, notes = layout.choose(places, self.wish)
        source, names = self.wish.source, below(self.names, place.path)
        paths = self._fetch(names.values())
        files = {inner: paths[name] for inner, name in names.items()}
        listed = listed_in(files.get(MANIFEST))
        archives = {names[name]: name for name in files if "/" not in name and _is_archive(name)}
        if DESIGN in files:
            named = read_design(files[DESIGN], f"{DESIGN} in {source}").files
            expected = Expected(listed or named, source)
            if not self.listing.is_repository:
                if packed := self._packed_in_full(files, named, list(archives)):
                    return self._from_archive(packed)
                files = expected.arrange(files, is_flat=not any("/" in name for name in files))
            unlisted = {path: name for path, name in archives.items() if name not in listed}
            files = self._with_members(files, unlisted, expected)
        if path := posixpath.join(self.folder, place.path).removesuffix("/"):
            notes.append(layout.folder_note(path))
        return Found(assemble(files, self.client.new_path(), source), place.path, notes)

    def _packed_in_full(
        self, loose: Mapping[str, Path], named: Collection[str], archives: list[str]
    ) -> dict[Place, tuple[str, str]]:
        """A record may show a release's files, or just some, beside the archive that holds it."""
        packed, base_names = self._packed(archives), set(map(posixpath.basename, loose))
        if MANIFEST not in loose or not base_names >= set(map(posixpath.basename, named)):
            return packed
        own = sha256_of(loose[MANIFEST])
        return {place: at for place, at in packed.items() if self._fingerprint(*at) == own}

    def _fingerprint(self, archive: str, folder: str) -> str | None:
        manifest = self._unpacked[archive].files.get(posixpath.join(folder, MANIFEST))
        return sha256_of(manifest) if manifest else None

    def _with_members(
        self, files: dict[str, Path], archives: Mapping[str, str], expected: Expected
    ) -> dict[str, Path]:
        """An unlisted archive that holds files of the release gives way to its members."""
        for archive, folder in self._unpack(list(archives)).items():
            members = expected.arrange(folder.files, is_flat=False)
            is_of_release = any(name in expected.names and name not in files for name in members)
            if is_of_release or archives[archive].lower().startswith("games."):
                for name, path in members.items():
                    if not filecmp.cmp(files.setdefault(name, path), path, shallow=False):
                        raise VerifyError(
                            f"{self.wish.source} has two different files for {name}, one of them "
                            f"in {archive}."
                        )
                files.pop(archives[archive], None)
        faults = [self.faults[archive] for archive in archives if archive in self.faults]
        if faults and not expected.names <= files.keys():
            raise VerifyError(" ".join(faults))  # What is missing may be in it.
        return files


def _linked_part(listing: Listing, source: str) -> tuple[str, dict[str, str]]:
    """The folder that the link names, and the host's name for each file by its name in there."""
    names = {safe_name(name, source): name for name in listing.names}
    if len(names) < len(listing.names):
        raise VerifyError(f"{source} has two files whose names differ only in their spelling.")
    within = listing.within and safe_name(listing.within, source)
    folder, file = posixpath.split(within)
    if within not in names:
        folder = within
    elif file not in (DESIGN, MANIFEST):
        return folder, {file: names[within]}
    inside = {inner: names[name] for inner, name in below(names, folder).items()}
    if folder and not inside:
        raise VerifyError(f"{source} has no folder or file {within}.")
    return folder, inside


def _is_archive(name: str) -> bool:
    return is_archive_name(name) and not is_litter(name)
