"""Find the release among the files that a host lists, and put it together on disk.

Only the files that the release may need are downloaded. Authors deposit a release in many ways: as
loose files that have lost their folders, as one archive, or as some of each.
"""

import filecmp
import posixpath
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from verify.files import Folder, Unreadable, inner_name, is_litter, read_text, sha256_of
from verify.findings import Finding, VerifyError
from verify.limits import LIMITS
from verify.release.design import DESIGN, read_design
from verify.release.manifest import MANIFEST, parse_within_limit
from verify.sources.archives import folders_of, is_archive_name, require_unpacked, unpack, unwrapped
from verify.sources.hosts.host import Listing, require_few
from verify.sources.local import (
    Found,
    NoRelease,
    ReleaseFolder,
    SourceRequest,
    below,
    choose,
    fitting,
    folder_at,
    folder_note,
    no_release,
    places_among,
)
from verify.sources.transfer import Client
from verify.text import some


def search_listing(
    listing: Listing, client: Client, request: SourceRequest, notes: list[Finding]
) -> Found:
    """Find the release among the files that a host lists, and download it.

    `notes` are those on the version that was taken. They come first among the result's notes.
    """
    search = _ListingSearch(listing, client, request)
    found = search.release()
    if not found and listing.otherwise:
        fallback = _ListingSearch(listing.otherwise(), client, request)
        found = fallback.release()
        if found and search.names:
            message = (
                "The release was taken from the repository at this tag. The files attached to "
                f"the tag hold no release: {some(search.names)}."
            )
            more = Finding("record-has-more", " ".join([message, *search.faults.values()]))
            notes = [*notes, more]
        if not search.names:
            search = fallback
    if not found:
        raise search.no_release(notes)
    return found._replace(notes=notes + found.notes)


def listed_in(manifest: Path | None) -> dict[str, str]:
    """Return the digests in a manifest, by file name. Its faults are left for the check."""
    try:
        return parse_within_limit(read_text(manifest)).digests if manifest else {}
    except Unreadable:
        return {}


def assemble(files: Mapping[str, Path], root: Path, source: str) -> Path:
    """Move the downloaded files to their places below `root`, and return `root`."""
    for place, path in files.items():
        target = root / _safe_name(place, source)
        if target.exists() or any(folder.is_file() for folder in target.parents):
            raise _no_place(place, source)
        target.parent.mkdir(parents=True, exist_ok=True)
        path.rename(target)
    return root


class _ExpectedNames:
    """The names that a release lists, used to place files that lost their folders or gained one."""

    def __init__(self, names: Collection[str], source: str) -> None:
        self.names, self.source = set(names), source
        self._by_ending: dict[str, list[str]] = {}
        for name in names:
            for ending in _endings(name):
                self._by_ending.setdefault(ending, []).append(name)

    def arrange(self, files: Mapping[str, Path], is_flat: bool) -> dict[str, Path]:
        """Return the files under the names that the release expects, where one fits."""
        arranged: dict[str, Path] = {}
        for name, path in files.items():
            fits = [] if name in self.names and not is_flat else self._fits(name, files)
            if len(fits) > 1:
                raise VerifyError(
                    f"{name} in {self.source} fits two places, {fits[0]} and {fits[1]}. "
                    "Ask the authors to deposit the release as one archive."
                )
            place = fits[0] if fits and fits[0] not in arranged else name
            arranged[place] = path
        return arranged

    def _fits(self, name: str, present: Collection[str]) -> list[str]:
        """Return the free names that `name` may have had, with more folders or with fewer."""
        longer = self._by_ending.get(name, [])
        shorter = [ending for ending in _endings(name) if ending in self.names][:1]
        return [place for place in longer or shorter if place == name or place not in present]


class _ListingSearch:
    """The search of one listing. No file is downloaded or unpacked twice."""

    def __init__(self, listing: Listing, client: Client, request: SourceRequest) -> None:
        require_few(len(listing.names))
        self.listing, self.client, self.request = listing, client, request
        self.folder, self.names = _linked_part(listing, request.source)
        self.faults: dict[str, str] = {}  # of the archives that cannot be unpacked
        self._fetched: dict[str, Path] = {}
        self._unpacked: dict[str, Folder] = {}

    def release(self) -> Found | None:
        """Return the release, or None. Loose files come first, unless the fragment is packed."""
        loose, fragment = places_among(self.names), self.request.fragment
        if not loose or (fragment and not _fits_any(loose, fragment)):
            archives = [name for name in self.names if _is_archive(name)]
            packed = self._packed(fitting(archives, fragment) or archives)
            if packed and (not loose or _fits_any(packed, fragment)):
                return self._from_archive(packed)
        return self._from_loose(loose) if loose else None

    def no_release(self, notes: list[Finding]) -> NoRelease:
        """Return the error for a listing with no release, after copying its files if wanted."""
        names = self.names
        if self.faults and (self.request.access.raw_out is None or len(names) == 1):
            raise VerifyError(" ".join(self.faults.values()))  # It may have held the release.
        if len(names) == len(self._unpacked) == 1:
            [folder] = self._unpacked.values()
            files, links = unwrapped(folder)
            return no_release(self.request, [*files, *links], lambda _: files, links, notes)
        notes = notes + [Finding("record-has-more", fault) for fault in self.faults.values()]
        refused = self.listing.refused
        within = {inner: refused[name] for inner, name in names.items() if name in refused}
        members, links = self._members_beside_their_archives()

        def fetch(wanted: Collection[str]) -> dict[str, Path]:
            return members | self._fetch([name for name in wanted if name not in members])

        return no_release(self.request, [*names, *members, *links], fetch, within | links, notes)

    def _members_beside_their_archives(self) -> tuple[dict[str, Path], dict[str, str]]:
        """Return the files and refused links of a record's archives, in folders named for them."""
        members: dict[str, Path] = {}
        links: dict[str, str] = {}
        if self.listing.is_repository:
            return members, links
        taken = folders_of(self.names) | self.names.keys()
        for archive, folder in self._unpacked.items():
            stem = archive.rpartition(".")[0].removesuffix(".tar")
            if posixpath.basename(stem) and stem not in taken:
                taken.add(stem)
                files, refused = unwrapped(folder)
                members |= {f"{stem}/{name}": path for name, path in files.items()}
                links |= {f"{stem}/{name}": reason for name, reason in refused.items()}
        return members, links

    def _fetch(self, names: Collection[str]) -> dict[str, Path]:
        """Return the paths of these files, and download those that are not here yet."""
        new = {self.names[name]: name for name in names if name not in self._fetched}
        for name in new:
            reason = self.listing.refused.get(name)
            if reason:
                raise VerifyError(f"{name} in {self.request.source} cannot be used. {reason}")
        self._fetched |= {new[name]: path for name, path in self.listing.fetch(new).items()}
        return {name: self._fetched[name] for name in names}

    def _unpack(self, archives: list[str]) -> dict[str, Folder]:
        """Download and unpack archives, which share the size limit. Failures go to `faults`."""
        access = self.request.access
        for name, path in self._fetch(archives).items():
            if name in self._unpacked or name in self.faults:
                continue
            share = access._replace(max_size=access.max_size // len(archives))
            try:
                shown_as = f"{name} in {self.request.source}"
                self._unpacked[name] = unpack(path, self.client.new_path(), shown_as, share)
            except VerifyError as error:
                self.faults[name] = str(error)
        return {name: self._unpacked[name] for name in archives if name in self._unpacked}

    def _packed(self, archives: list[str]) -> dict[ReleaseFolder, tuple[str, str]]:
        """Return each release in the archives, with its archive and folder. Copies count once."""
        packed = {}
        first_in: dict[str, str] = {}  # the first archive that has each fingerprint
        for archive, folder in self._unpack(archives).items():
            for place in places_among([*folder.files, *folder.refused]):
                fingerprint = self._fingerprint(archive, place.path)
                if not fingerprint or first_in.setdefault(fingerprint, archive) == archive:
                    path = f"{archive}/{place.path}".removesuffix("/")
                    packed[ReleaseFolder(path, place.is_whole)] = archive, place.path
        return packed

    def _from_archive(self, packed: Mapping[ReleaseFolder, tuple[str, str]]) -> Found:
        """Pick one of the packed releases, with notes on what lies outside it."""
        place, notes = choose(list(packed), self.request)
        archive, folder = packed[place]
        require_unpacked(self._unpacked[archive], folder, f"{archive} in {self.request.source}")
        others = [name for name in self.names if name != archive]
        if others:
            message = f"The release is in {archive}. These were not checked: {some(others)}."
            notes.append(Finding("record-has-more", message))
        if not place.is_whole:
            notes.append(folder_note(place.path))
        return Found(folder_at(self._unpacked[archive], folder), place.path, notes)

    def _from_loose(self, places: list[ReleaseFolder]) -> Found:
        """Put together a release whose release.json is one of the listed files."""
        place, notes = choose(places, self.request)
        source, names = self.request.source, below(self.names, place.path)
        paths = self._fetch(names.values())
        files = {inner: paths[name] for inner, name in names.items()}
        folder = posixpath.join(self.folder, place.path).removesuffix("/")
        files |= self._left_out(folder, {MANIFEST} - files.keys())
        listed = listed_in(files.get(MANIFEST))
        archives = {names[name]: name for name in files if "/" not in name and _is_archive(name)}
        if DESIGN in files:
            named = read_design(files[DESIGN], f"{DESIGN} in {source}").files
            expected = _ExpectedNames(listed or named, source)
            if not self.listing.is_repository:
                packed = self._packed_in_full(files, named, list(archives))
                if packed:
                    return self._from_archive(packed)
                files = expected.arrange(files, is_flat=not any("/" in name for name in files))
            unlisted = {path: name for path, name in archives.items() if name not in listed}
            files = self._with_members(files, unlisted, expected)
            files |= self._left_out(folder, expected.names - files.keys())
        if folder:
            notes.append(folder_note(folder))
        return Found(assemble(files, self.client.new_path(), source), place.path, notes)

    def _left_out(self, folder: str, names: set[str]) -> dict[str, Path]:
        """Download those of a release's files that the host has, though it did not list them."""
        files = {}
        for name in sorted(names):
            if inner_name(name) == name:
                path = self.listing.fetch_unlisted(posixpath.join(folder, name))
                if path:
                    files[name] = path
        return files

    def _packed_in_full(
        self, loose: Mapping[str, Path], named: Collection[str], archives: list[str]
    ) -> dict[ReleaseFolder, tuple[str, str]]:
        """Return the packed releases to use in place of the loose files.

        A record may show a release's files, or just some, beside the archive that holds it whole.
        """
        packed, base_names = self._packed(archives), set(map(posixpath.basename, loose))
        if MANIFEST not in loose or not base_names >= set(map(posixpath.basename, named)):
            return packed
        own = sha256_of(loose[MANIFEST])
        return {place: at for place, at in packed.items() if self._fingerprint(*at) == own}

    def _fingerprint(self, archive: str, folder: str) -> str | None:
        manifest = self._unpacked[archive].files.get(posixpath.join(folder, MANIFEST))
        return sha256_of(manifest) if manifest else None

    def _with_members(
        self, files: dict[str, Path], archives: Mapping[str, str], expected: _ExpectedNames
    ) -> dict[str, Path]:
        """Replace each unlisted archive that holds files of the release with its members."""
        for archive, folder in self._unpack(list(archives)).items():
            members = expected.arrange(folder.files, is_flat=False)
            is_of_release = any(name in expected.names and name not in files for name in members)
            if is_of_release or archives[archive].lower().startswith("games."):
                require_unpacked(folder, "", f"{archive} in {self.request.source}")
                for name, path in members.items():
                    if not filecmp.cmp(files.setdefault(name, path), path, shallow=False):
                        raise VerifyError(
                            f"{self.request.source} has two different files for {name}, "
                            f"one of them in {archive}."
                        )
                files.pop(archives[archive], None)
        faults = [self.faults[archive] for archive in archives if archive in self.faults]
        if faults and not expected.names <= files.keys():
            raise VerifyError(" ".join(faults))  # What is missing may be in it.
        return files


def _linked_part(listing: Listing, source: str) -> tuple[str, dict[str, str]]:
    """Return the folder that the link names, and a map from each name in it to the host's name."""
    names = {_safe_name(name, source): name for name in listing.names}
    if len(names) < len(listing.names):
        raise VerifyError(f"{source} has two files whose names stand for the same path.")
    within = listing.within and _safe_name(listing.within, source)
    folder, file = posixpath.split(within)
    if within not in names:
        folder = within
    elif file not in (DESIGN, MANIFEST):
        return folder, {file: names[within]}
    inside = {inner: names[name] for inner, name in below(names, folder).items()}
    if folder and not inside:
        raise VerifyError(f"{source} has no folder or file {within}.")
    return folder, inside


def _endings(name: str) -> list[str]:
    """Return the path with 0, 1, 2… of its leading folders removed, down to its base name."""
    parts = name.split("/")[-LIMITS.nesting :]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _safe_name(place: str, source: str) -> str:
    name = inner_name(place)
    if not name or name.count("/") > LIMITS.nesting:
        raise _no_place(place, source)
    return name


def _no_place(place: str, source: str) -> VerifyError:
    return VerifyError(
        f"The file name {place!r} in {source} cannot be used. "
        "It leads outside the release, is nested too deeply, or clashes with another name."
    )


def _fits_any(places: Iterable[ReleaseFolder], fragment: str) -> bool:
    return bool(fitting((place.path for place in places), fragment))


def _is_archive(name: str) -> bool:
    return is_archive_name(name) and not is_litter(name)
