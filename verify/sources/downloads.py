"""Download the release at an address into a scratch folder, unless the cache's copy is current.

An address is either a place on a host that can list its files, or a link to one file: an archive,
or a release.json with its files beside it. A host says what it holds now before anything is
downloaded. A linked file is asked for with the `ETag` of the copy. No token leaves this module in
an error or a note.
"""

import posixpath
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from verify.files import inner_name
from verify.findings import Finding, VerifyError
from verify.limits import LIMITS
from verify.release.claims import CLAIMS
from verify.release.design import DESIGN, read_design
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.sources.access import without_tokens
from verify.sources.hosts.host import Address, Link, Snapshot
from verify.sources.local import Found, SourceRequest, search_file, unfit_note
from verify.sources.records import assemble, listed_in, search_listing
from verify.sources.refusals import Refused, Unreachable
from verify.sources.transfer import Client, EntityTag, NotModified, Received, RemoteFile

# What Python raises when a host's reply has another shape than its module expects.
_ODD_REPLY = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError)
_ARCHIVE = ""  # the key in `tags` of a linked archive, which is no file of the release


class Download(NamedTuple):
    """A downloaded release, with what it takes to ask later whether the source has changed."""

    found: Found
    identity: str = ""  # of the host's snapshot
    tags: Mapping[str, EntityTag] = {}  # of linked files, by their names in the release


def download(
    address: Address | Link, request: SourceRequest, scratch: Path, earlier: Download | None
) -> Download:
    """Download the release into `scratch`, or return `earlier` if the source has not changed.

    `Unreachable` is raised only while there is no sign of a change, so that the caller may use
    `earlier` then. Once the source has begun to give something else, a failure is a plain error.
    """
    client = Client(scratch, request.access, has_copy=earlier is not None)
    try:
        with client.session:
            result = _ask(address, client, request, earlier)
        Release.from_folder(result.found.root, request.source)  # Only what opens is cached.
    except VerifyError as error:
        error.args = (client.hidden(str(error)),)
        raise error from None
    if result is earlier:
        return result
    notes = [replace(note, message=client.hidden(note.message)) for note in result.found.notes]
    return result._replace(found=result.found._replace(notes=notes))


def _ask(
    address: Address | Link, client: Client, request: SourceRequest, earlier: Download | None
) -> Download:
    """Ask the host for the release. A reply of an unexpected shape becomes a plain error."""
    snapshot = None
    try:
        if isinstance(address, Link):
            return _LinkedFiles(address, client, request, earlier).release()
        snapshot = address.look_up(client)
        if earlier and _is_current(earlier, snapshot):
            return earlier
        notes = [Finding("version-unnamed", snapshot.unpinned)] if snapshot.unpinned else []
        found = search_listing(snapshot.list_files(), client, request, notes)
        return Download(found, snapshot.identity)
    except Unreachable as error:
        if snapshot or (isinstance(address, Link) and client.has_answer):
            raise VerifyError(str(error)) from None
        raise
    except _ODD_REPLY as error:
        service = "the host" if isinstance(address, Link) else address.SERVICE
        raise VerifyError(
            f"The reply for {address.url} is not in the form that {service} uses ({error!r})."
        ) from None


def _is_current(earlier: Download, snapshot: Snapshot) -> bool:
    """Tell whether the host still holds what was downloaded earlier."""
    if earlier.identity:
        return earlier.identity == snapshot.identity
    # An entry of an earlier version of the kit has its commit or version only in a note.
    ending = f"Cite {snapshot.citation}."
    return bool(snapshot.citation) and any(
        note.message.endswith(ending) for note in earlier.found.notes
    )


class _LinkedFiles:
    """The file that a link names and, if that is a release.json, the files beside it.

    The link's query may give access to them all, or to none but the first.
    """

    def __init__(
        self, link: Link, client: Client, request: SourceRequest, earlier: Download | None
    ) -> None:
        self.link, self.client, self.request, self.earlier = link, client, request, earlier
        self.known = earlier.tags if earlier else {}
        self.tags: dict[str, EntityTag] = {}
        self.beside = link.target  # the URL beside which the other files lie
        self.trusted = urlsplit(link.target).query  # the query whose refusals are believed

    def release(self) -> Download:
        """Download the linked file, and find the release in it or beside it."""
        url = self.client.session.link = self.link.target
        last_part = unquote(without_tokens(url).partition("?")[0].rpartition("/")[2])
        name = posixpath.basename(inner_name(last_part) or "download")
        cached_as = DESIGN if DESIGN in self.known else _ARCHIVE
        try:
            received = self._get(RemoteFile(url, name), cached_as)
        except NotModified:
            assert self.earlier is not None  # A tag is known only from an earlier download.
            return self.earlier
        if name != DESIGN and not _is_design(received.path):
            found = search_file(received.path, name, self.client.new_path(), self.request)
            return Download(found, tags={_ARCHIVE: received.tag} if received.tag else {})
        self.tags = {DESIGN: received.tag} if received.tag else {}
        # A link may redirect to a signed address, beside which nothing lies.
        links = [url, received.url] if name == DESIGN else [received.url]
        found = self._with_siblings(received.path, list(dict.fromkeys(links)))
        return Download(found, tags=self.tags)

    def _with_siblings(self, design: Path, links: list[str]) -> Found:
        """Download the files that belong with a release.json, and put the release together."""
        source, fragment = self.request.source, self.request.fragment
        named = read_design(design, source).files
        files = {DESIGN: design}
        notes = [unfit_note(fragment)] if fragment else []
        manifest = self._find_manifest(links)
        if manifest:
            files[MANIFEST] = manifest
        listed = listed_in(manifest)
        names = dict.fromkeys([DESIGN, MANIFEST, *listed, *named, CLAIMS])
        base_names = Counter(map(posixpath.basename, names))
        for name in names:
            if name in (DESIGN, MANIFEST) or not inner_name(name):
                continue
            loose = posixpath.basename(name)
            spellings = [name, loose] if loose != name and base_names[loose] == 1 else [name]
            path = self._fetch(spellings, listed.get(name))
            if path:
                files[name] = path
            elif name in listed:
                notes.append(Finding("not-served", f"The server does not have {name}.", name))
        return Found(assemble(files, self.client.new_path(), source), "", notes)

    def _find_manifest(self, links: list[str]) -> Path | None:
        """Download SHA256SUMS if there is one, and remember the link and query that gave it."""
        self.beside, self.trusted = links[0], urlsplit(links[0]).query
        refusals = []
        for link in links:
            for query in _queries(link):
                try:
                    path = self._get(_sibling(link, query, MANIFEST, None), MANIFEST).path
                except Refused as refusal:
                    refusals.append(refusal)
                else:
                    self.beside, self.trusted = link, query
                    return path
        if not refusals[0].is_absent:
            raise refusals[0]
        if without_tokens(self.beside) != self.beside:  # Some hosts answer 404 to a wrong token.
            raise VerifyError(
                f"{refusals[0]} The link's token may open {DESIGN} alone. Link to an archive."
            )
        return None

    def _fetch(self, spellings: list[str], digest: str | None) -> Path | None:
        """Download a file under the first of its spellings that is served. None if it is absent."""
        refusals = {}
        for name in spellings:
            for query in _queries(self.beside):
                try:
                    return self._get(_sibling(self.beside, query, name, digest), spellings[0]).path
                except Refused as refusal:
                    refusals[name, query] = refusal
        believed = refusals[spellings[0], self.trusted]
        # Object stores answer 403 for a file that is not there.
        is_optional = spellings == [CLAIMS] and digest is None
        if believed.is_absent or (believed.status == 403 and is_optional):
            return None
        raise believed

    def _get(self, wanted: RemoteFile, name: str) -> Received:
        """Download the release's file `name`, or take it from the copy if it has not changed.

        An archive is not kept in the copy, so for an unchanged one `NotModified` is passed on.
        """
        known = self.known.get(name)
        try:
            received = self.link.download(self.client, wanted._replace(known=known))
        except NotModified as unchanged:
            if name == _ARCHIVE or self.earlier is None:
                raise
            path = self.client.new_path()
            shutil.copyfile(self.earlier.found.root / (inner_name(name) or ""), path)
            received = Received(path, unchanged.url, None, known)
        if received.tag:
            self.tags[name] = received.tag
        return received


def _sibling(link: str, query: str, name: str, digest: str | None) -> RemoteFile:
    url = urljoin(link, quote(name)) + (f"?{query}" if query else "")
    return RemoteFile(url, name, sha256=digest)


def _queries(link: str) -> list[str]:
    """Return the queries to try for a file beside the link: the link's own, and then none."""
    query = urlsplit(link).query
    return [query, ""] if query else [""]


def _is_design(path: Path) -> bool:
    """Tell by its content whether a file is a release.json."""
    with path.open("rb") as file:
        head = file.read(1024)
        is_json = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
        return is_json and b'"regent-release' in head + file.read(LIMITS.table_bytes)
