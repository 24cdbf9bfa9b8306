"""From an address to a folder: an archive, a release.json with its files beside it, or a record."""

import posixpath
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from verify.files.folder import inner_name
from verify.files.text import Unreadable, read_text
from verify.release.claims.table import CLAIMS
from verify.release.design import DESIGN, read_design
from verify.release.manifest import MANIFEST, parse_within_limit
from verify.release.opened import Release
from verify.release.validation import InvalidJson, decode_exactly
from verify.sources.access import Access
from verify.sources.addresses import Address
from verify.sources.archives import is_archive_name, unpack
from verify.sources.records import list_record
from verify.sources.transfer import Client, Refused, Wanted
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding
from verify.terms.limits import LIMITS
from verify.terms.phrases import some


class Download:
    """Works in a scratch folder, and gives a folder within it that holds a usable release."""

    def __init__(self, source: str, scratch: Path, access: Access) -> None:
        self.source, self.scratch, self.access = source, scratch, access
        self.client = Client(access)
        self.notes: list[Finding] = []
        self._folder = scratch / "release"
        self._names = (scratch / str(number) for number in range(1 << 62))

    def run(self, address: Address) -> Path:
        with self.client.session:
            folder = self._file(address.url) if address.kind == "file" else self._record(address)
        return Release.from_folder(folder, self.source).folder.root

    def _fetch(self, wanted: Wanted) -> Path:
        self.client.download(wanted, path := next(self._names))
        return path

    def _file(self, url: str) -> Path:
        path = next(self._names)
        name = unquote(urlsplit(url).path.rpartition("/")[2]) or url
        redirected = self.client.download(Wanted(url, name), path)
        with path.open("rb") as file:
            is_json = file.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
        if name != DESIGN and not is_json:
            return unpack(path, next(self._names), url, self.access)
        # A link may redirect to a signed address, beside which nothing lies.
        return self._with_siblings(path, [url, redirected] if name == DESIGN else [redirected])

    def _with_siblings(self, design: Path, bases: list[str]) -> Path:
        named = read_design(design, bases[0]).files
        self._put(design, DESIGN)
        with_manifest = (url for url in dict.fromkeys(bases) if self._fetch_beside(url, MANIFEST))
        base = next(with_manifest, bases[0])
        listed = self._listed(self._folder / MANIFEST)
        for name in dict.fromkeys([*listed, *named, CLAIMS]):
            if name in (DESIGN, MANIFEST) or not inner_name(name):
                continue
            if not self._fetch_beside(base, name, listed.get(name)) and name in listed:
                message = "The server does not have it. If that has been mended, use --refresh."
                self.notes.append(Finding("not-served", message, name))
        return self._folder

    def _fetch_beside(self, base: str, name: str, digest: str | None = None) -> bool:
        try:
            self._put(self._fetch(Wanted(urljoin(base, quote(name)), name, sha256=digest)), name)
        except Refused as refusal:
            # Object stores answer 403 for a file that is not there.
            if refusal.is_absent or (refusal.status == 403 and name == CLAIMS and digest is None):
                return False
            raise
        return True

    def _record(self, address: Address) -> Path:
        files, newest = list_record(address, self._get_json)
        if len(files) > LIMITS.files:
            raise VerifyError(f"{self.source} has more than the limit of {LIMITS.files:,} files.")
        if newest:
            message = f"The source names no version, so its newest was taken. Cite {newest}."
            self.notes.append(Finding("version-unnamed", message))
        archives = [file for file in files if is_archive_name(file.name)]
        is_loose = any(file.name == DESIGN for file in files)
        needed = files if is_loose else archives
        if not needed:
            held = some(file.name for file in files) or "no public file"
            raise VerifyError(f"{self.source} has no archive and no {DESIGN}. It has {held}.")
        self.client.require_room(sum(file.size or 0 for file in needed), self.source)
        paths = {file: self._fetch(file) for file in needed}
        releases, faults = self._releases_in({file: paths[file] for file in archives})
        if len({release.fingerprint for release in releases.values()}) > 1:
            links = some(file.url for file in releases)
            raise VerifyError(f"{self.source} holds several releases. Give one's link: {links}")
        if not releases:
            if is_loose:
                return self._place_loose(paths)
            raise VerifyError(" ".join(faults))
        taken, release = next(iter(releases.items()))
        if others := [file.name for file in files if file != taken]:
            message = f"The release is {taken.name}. Not checked: {some(others)}."
            self.notes.append(Finding("record-has-more", message))
        return release.folder.root

    def _releases_in(self, archives: dict[Wanted, Path]) -> tuple[dict[Wanted, Release], list[str]]:
        releases, faults = {}, []
        for file, path in archives.items():
            shown_as = f"{file.name} in {self.source}"
            share = self.access._replace(max_size=self.access.max_size // len(archives))
            try:
                folder = unpack(path, next(self._names), shown_as, share)
                releases[file] = Release.from_folder(folder, shown_as)
            except VerifyError as error:
                faults.append(str(error))
        return releases, faults

    def _place_loose(self, paths: dict[Wanted, Path]) -> Path:
        """The services keep no folders, so each file goes where its base name is listed."""
        by_name = {file.name: path for file, path in paths.items()}
        if twice := [name for name, n in Counter(file.name for file in paths).items() if n > 1]:
            raise VerifyError(f"{self.source} has two files named {twice[0]}. Use an archive.")
        named = read_design(by_name[DESIGN], f"{DESIGN} in {self.source}").files
        places: dict[str, list[str]] = {}
        for place in self._listed(by_name.get(MANIFEST)) or named:
            places.setdefault(posixpath.basename(place), []).append(place)
        for name, path in by_name.items():
            place, *others = places.get(inner_name(name) or name, [name])
            if others:
                raise VerifyError(
                    f"{name} in {self.source} fits two places, {place} and {others[0]}. "
                    "Such a release must be deposited as an archive."
                )
            self._put(path, place)
        return self._folder

    def _listed(self, manifest: Path | None) -> dict[str, str]:
        """A fault in the manifest is left for the check to report."""
        try:
            return parse_within_limit(read_text(manifest)).digests if manifest else {}
        except Unreadable:
            return {}

    def _put(self, path: Path, place: str) -> None:
        name = inner_name(place)
        if not name or name.count("/") > LIMITS.nesting or (self._folder / name).exists():
            raise VerifyError(f"{place!r} in {self.source} has no place of its own in a release.")
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.rename(self._folder / name)

    def _get_json(self, url: str) -> Any:
        try:
            return decode_exactly(read_text(self._fetch(Wanted(url, "the list of files"))))
        except (Unreadable, InvalidJson) as error:
            raise VerifyError(f"The reply of {url} cannot be used. {error}") from None
