"""The OSF Storage of a project or a registration on OSF. Only a registration is frozen."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from verify.findings import VerifyError
from verify.sources.hosts import host
from verify.sources.session import Service
from verify.sources.transfer import Client, RemoteFile

PAGE_SIZE = 100  # the most that its API allows

_SPELLINGS = (
    r"10\.17605/osf\.io/(?P<id>[a-z0-9]+)",
    host.SITE + r"osf\.io/(?P<id>[a-z0-9]+)(?:/overview|/files(?:/osfstorage)?)?",
)
_UNPINNED = "OSF keeps no versions of a project, so it can still change. Cite the fingerprint."


def parse(pasted: host.Pasted) -> host.Address | None:
    """Recognise an OSF link or DOI, with the token of a view-only link."""
    link = pasted.match(*_SPELLINGS)
    if not link:
        return None
    api = host.api_of("OSF", "https://api.osf.io/v2")
    return Guid(f"{api}/guids/{link['id'].lower()}/", api, token=pasted.token("view_only"))


@dataclass(frozen=True)
class Guid(host.Address):
    """One of OSF's short identifiers, which may name a project, a registration or a file."""

    SERVICE = "OSF"
    api: str

    def look_up(self, client: Client) -> host.Snapshot:
        """Ask what the identifier names, and list the files in its OSF Storage."""
        advice = host.link_advice(self.token)
        client.session.service = Service(self.api, self.token, parameter="view_only", advice=advice)
        named = client.json(self.url)["data"]
        kind = named["type"]
        if kind == "files":
            file = _file(named)._replace(name=named["attributes"]["name"])
            return host.snapshot_of(client, [file], _UNPINNED)
        if kind not in ("nodes", "registrations"):
            raise VerifyError(
                f"{self.url} is one of OSF's {kind}, not a project. Give the project's own link."
            )
        files = _walk(client, f"{self.api}/{kind}/{named['id']}/files/osfstorage/")
        return host.snapshot_of(client, files, _UNPINNED if kind == "nodes" else "")


def _walk(client: Client, root: str) -> list[RemoteFile]:
    """Return the files in a folder and in all its subfolders."""
    files, folders, seen = [], [root], {root}
    for folder in folders:  # The list grows as subfolders are found.
        for url, entry in _entries(client, folder).items():
            if entry["attributes"]["kind"] == "file":
                files.append(_file(entry))
            elif url not in seen:
                seen.add(url)
                folders.append(url)
            host.require_few(len(files) + len(folders))
    return files


def _entries(client: Client, folder: str) -> dict[str, Any]:
    """Return a folder's entries by their URLs, and make sure that none has been dropped."""
    totals = set()

    def read_page(url: str) -> tuple[list[Any], str | None]:
        page = client.json(_sorted_and_long(url))
        # Version 2.0 of the API states the total under `links`, and later ones beside it.
        for meta in (page["links"].get("meta"), page.get("meta")):
            if meta and "total" in meta:
                totals.add(int(meta["total"]))
        return page["data"], page["links"].get("next")

    entries = {_url_of(entry): entry for entry in host.entries_from(folder, read_page)}
    for total in totals:
        if total != len(entries):
            raise VerifyError(
                f"The list of files at {folder} is not reliable. The host says that it has "
                f"{total:,} entries, but {len(entries):,} different ones arrived. Try again."
            )
    return entries


def _url_of(entry: Any) -> str:
    if entry["attributes"]["kind"] == "file":
        return str(entry["links"]["download"])
    return str(entry["relationships"]["files"]["links"]["related"]["href"])


def _file(entry: Any) -> RemoteFile:
    about = entry["attributes"]
    hashes = about["extra"]["hashes"]
    return RemoteFile(
        _url_of(entry),  # It holds `view_only` already.
        about["materialized_path"].removeprefix("/"),
        None if about["size"] is None else int(about["size"]),
        host.checksum("sha256", hashes.get("sha256")) or host.checksum("md5", hashes.get("md5")),
    )


def _sorted_and_long(url: str) -> str:
    """Ask for long pages in order of name. Unsorted, OSF's pages repeat rows and drop others."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query)) | {"page[size]": str(PAGE_SIZE), "sort": "name"}
    return parts._replace(query=urlencode(query)).geturl()
