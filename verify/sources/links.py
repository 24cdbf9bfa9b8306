"""A link to one file: an archive, or a release.json with its files beside it."""

import posixpath
from collections import Counter
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

from verify.files.folder import inner_name
from verify.release.claims.table import CLAIMS
from verify.release.design import DESIGN, read_design
from verify.release.manifest import MANIFEST
from verify.sources.assembly import assemble, listed_in
from verify.sources.layout import Found, Wish, unfit_note
from verify.sources.local import search_file
from verify.sources.tokens import without_tokens
from verify.sources.transfer import Client, Refused, Wanted
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding
from verify.terms.limits import LIMITS

_NOT_SERVED = "The server does not have it. If that has been mended, use --refresh."


def follow_link(url: str, client: Client, wish: Wish) -> Found:
    client.session.link = url
    last_part = unquote(without_tokens(url).partition("?")[0].rpartition("/")[2])
    name = posixpath.basename(inner_name(last_part) or "download")
    received = client.download(Wanted(url, name))
    if name != DESIGN and not _is_design(received.path):
        return search_file(received.path, name, client.new_path(), wish)
    # A link may redirect to a signed address, beside which nothing lies.
    links = [url, received.url] if name == DESIGN else [received.url]
    return _with_siblings(received.path, links, client, wish)


def _is_design(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(1024)
        is_json = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
        return is_json and b'"regent-release' in head + file.read(LIMITS.table_bytes)


def _with_siblings(design: Path, links: list[str], client: Client, wish: Wish) -> Found:
    named = read_design(design, wish.source).files
    files, notes = {DESIGN: design}, [unfit_note(wish.fragment)] if wish.fragment else []
    siblings = _Siblings(client, links)
    if manifest := siblings.find_manifest():
        files[MANIFEST] = manifest
    listed = listed_in(manifest)
    names = dict.fromkeys([DESIGN, MANIFEST, *listed, *named, CLAIMS])
    base_names = Counter(map(posixpath.basename, names))
    for name in names:
        if name in (DESIGN, MANIFEST) or not inner_name(name):
            continue
        loose = posixpath.basename(name)
        spellings = [name, loose] if loose != name and base_names[loose] == 1 else [name]
        if path := siblings.fetch(spellings, listed.get(name)):
            files[name] = path
        elif name in listed:
            notes.append(Finding("not-served", _NOT_SERVED, name))
    return Found(assemble(files, client.new_path(), wish.source), "", notes)


class _Siblings:
    """The files beside a link. Its query may open them all, or that one file alone."""

    def __init__(self, client: Client, links: list[str]) -> None:
        self.client, self.links = client, list(dict.fromkeys(links))
        self.link = links[0]
        self.trusted = urlsplit(self.link).query  # the query whose refusals are believed

    def find_manifest(self) -> Path | None:
        refusals = []
        for link in self.links:
            for query in _queries(link):
                try:
                    path = self._download(link, query, MANIFEST, None)
                except Refused as refusal:
                    refusals.append(refusal)
                else:
                    self.link, self.trusted = link, query
                    return path
        if not refusals[0].is_absent:
            raise refusals[0]
        if without_tokens(self.link) != self.link:  # Some hosts answer 404 to a wrong token.
            raise VerifyError(
                f"{refusals[0]} The link's token may open {DESIGN} alone. Link to an archive."
            )
        return None

    def fetch(self, spellings: list[str], digest: str | None) -> Path | None:
        refusals = {}
        for name in spellings:
            for query in _queries(self.link):
                try:
                    return self._download(self.link, query, name, digest)
                except Refused as refusal:
                    refusals[name, query] = refusal
        believed = refusals[spellings[0], self.trusted]
        # Object stores answer 403 for a file that is not there.
        is_optional = spellings == [CLAIMS] and digest is None
        if believed.is_absent or (believed.status == 403 and is_optional):
            return None
        raise believed

    def _download(self, link: str, query: str, name: str, digest: str | None) -> Path:
        url = urljoin(link, quote(name)) + (f"?{query}" if query else "")
        return self.client.download(Wanted(url, name, sha256=digest)).path


def _queries(link: str) -> list[str]:
    query = urlsplit(link).query
    return [query, ""] if query else [""]
