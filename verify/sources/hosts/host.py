"""What the hosts' modules share.

Each module gives `parse(pasted)`, which returns an `Address` if the link or DOI is its host's.
Looking the address up gives a `Snapshot`, which tells the cache whether its copy is still current.
If it is not, `records.py` finds the release in the snapshot's `Listing`.
"""

import hashlib
import json
import os
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from verify.findings import VerifyError
from verify.limits import LIMITS
from verify.sources.refusals import Refused
from verify.sources.session import checked_token
from verify.sources.transfer import Checksum, Client, Received, RemoteFile

SITE = r"(?:https?://)?(?:www\.)?"
DRAFT_TAKEN = "The source is an unpublished draft, which can still change. Cite the fingerprint."
NO_REVISION = " The repository has no such branch, tag or commit."

_DIGITS = {"md5": 32, "sha1": 40, "sha256": 64, "sha512": 128}
_MOST_EMPTY_PAGES = 10


class Pasted(NamedTuple):
    """A link or a DOI, split into the parts that a host's `parse` looks at."""

    place: str  # a bare DOI, or the link up to its query; decoded, with no closing slash
    query: Mapping[str, str]
    is_doi: bool

    def match(self, *patterns: str) -> dict[str, str] | None:
        """Return the groups of the first pattern that fits the whole place, or None."""
        for pattern in patterns:
            fit = re.fullmatch(pattern, self.place, re.IGNORECASE | re.ASCII)
            if fit:
                return fit.groupdict("")
        return None

    def token(self, name: str) -> str:
        """Return the token in the query parameter `name`, or "" if there is none."""
        return checked_token(self.query.get(name, ""), f"The link's {name}")


class Revision(NamedTuple):
    """The branch, tag or commit that a link names, and the folder that follows it there."""

    name: str
    commit: str
    folder: str


class Listing(NamedTuple):
    """A source's files by their paths. None is downloaded until it is asked for."""

    names: Collection[str]
    fetch: Callable[[Collection[str]], dict[str, Path]]
    refused: Mapping[str, str] = {}  # what is there but cannot be had, and why
    within: str = ""  # the folder or file that the link names
    is_repository: bool = False  # Its files stand where they would in a clone.
    otherwise: Callable[[], "Listing"] | None = None  # where to look if it holds no release
    # Asked for a file of the release that is not among `names`, in case the list leaves it out.
    fetch_unlisted: Callable[[str], Path | None] = lambda _: None


class Snapshot(NamedTuple):
    """What an address stands for at this moment. Nothing has been downloaded yet."""

    identity: str  # It changes whenever the files do. It is "" if the host gives no way to tell.
    list_files: Callable[[], Listing]
    unpinned: str = ""  # the note on what was taken, where the address names no commit or version
    citation: str = ""  # the link or DOI in that note, if it will always give these files


@dataclass(frozen=True)
class Link:
    """A link to one file, on any host."""

    url: str  # as given, by which the cache knows it
    target: str  # what to ask for

    def download(self, client: Client, wanted: RemoteFile) -> Received:
        """Download the linked file, or one beside it. A host's subclass adds its token."""
        return client.download(wanted)


@dataclass(frozen=True)
class Address(ABC):
    """A place on a host that holds files, such as a record, a dataset or a repository."""

    SERVICE: ClassVar[str]
    IS_REPLACEABLE: ClassVar[bool] = False  # Its files can change even if it names a version.
    url: str  # its place in the service's API, by which the cache knows it
    token: str = field(default="", repr=False, kw_only=True)  # from the link

    @abstractmethod
    def look_up(self, client: Client) -> Snapshot:
        """Ask the host what is at this address now.

        A reply of an unexpected shape may raise KeyError or the like, which the caller explains.
        """


def api_of(service: str, default: str) -> str:
    """Return the base URL of a service's API, which an environment variable may replace."""
    return (os.environ.get(f"VERIFY_RELEASE_{service}_API") or default).rstrip("/")


def token_in(variable: str) -> str:
    """Return the token in an environment variable, or "" if it is not set."""
    return checked_token(os.environ.get(variable, ""), variable)


def token_advice(variable: str) -> str:
    """Return the advice on a refusal by a service whose token is in `variable`."""
    if token_in(variable):
        return f" Check the link. If it is right, {variable} has expired or gives no access to it."
    return f" Check the link. A private source needs a token in {variable}."


def link_advice(token: str) -> Callable[[Any], str]:
    """Return a function that advises on a refusal by a service whose tokens come in links."""
    if token:
        advice = " The link's token may have expired or been withdrawn. Ask for a new link."
    else:
        advice = " If the source is private, give the link that was shared, with its token."
    return lambda response: advice if response.status_code in (401, 403, 404) else ""


def checksum(algorithm: str, digest: str | None) -> Checksum | None:
    """Return a listed checksum, or None if its kind is unknown or the service withholds it."""
    name, digits = algorithm.lower().replace("-", ""), (digest or "").lower()
    is_usable = len(digits) == _DIGITS.get(name) and re.fullmatch("[0-9a-f]+", digits)
    return Checksum(name, digits) if is_usable else None


def labelled_checksum(text: str | None) -> Checksum | None:
    """Read a checksum that is written with its kind, as in `md5:…`."""
    algorithm, _, digest = (text or "").partition(":")
    return checksum(algorithm, digest)


def snapshot_of(
    client: Client, files: list[RemoteFile], unpinned: str = "", citation: str = ""
) -> Snapshot:
    """Return the snapshot of a host that lists its files with their checksums.

    `citation` names the newest version, where that was taken because the address names none.
    """
    described = sorted([file.name, str(file.size), str(file.checksum)] for file in files)
    can_tell = citation or all(file.checksum for file in files)
    identity = digest_of([described, citation, bool(unpinned)]) if can_tell else ""
    note = newest_taken(citation) if citation else unpinned
    return Snapshot(identity, lambda: listing_of(client, files), note, citation)


def snapshot_at(revision: Revision, site: str, list_files: Callable[[], Listing]) -> Snapshot:
    """Return the snapshot of a repository, whose page is `site`, at one commit."""
    name, commit = revision.name, revision.commit
    if len(name) >= 7 and commit.startswith(name.lower()):
        return Snapshot(commit, list_files)
    citation = f"{site}/tree/{commit}/{revision.folder}".removesuffix("/")
    note = f"The source names no commit. {name} was taken as it was when downloaded."
    return Snapshot(commit, list_files, f"{note} Cite {citation}.", citation)


def digest_of(description: Any) -> str:
    """Return the SHA-256 of a description in JSON. The cache stores such digests."""
    return hashlib.sha256(json.dumps(description).encode()).hexdigest()


def listing_of(client: Client, files: list[RemoteFile]) -> Listing:
    """Return the listing of files that each have a URL of their own."""
    by_name = {file.name: file for file in files}
    uses = Counter(file.name for file in files)
    twice = [name for name in uses if uses[name] > 1]

    def fetch(names: Collection[str]) -> dict[str, Path]:
        return download_all(client, [by_name[name] for name in names])

    return Listing(by_name, fetch, dict.fromkeys(twice, "Two files have this name."))


def download_all(client: Client, files: list[RemoteFile]) -> dict[str, Path]:
    """Download the files, unless their listed sizes together pass the limit."""
    client.require_room(sum(file.size or 0 for file in files), "the files")
    return {file.name: client.download(file).path for file in files}


def entries_from(
    url: str | None, read_page: Callable[[str], tuple[list[Any], str | None]]
) -> Iterator[Any]:
    """Yield the entries of a list whose pages each name the next."""
    seen: set[str] = set()
    total = empty = 0
    while url:
        if url in seen or empty > _MOST_EMPTY_PAGES:
            raise VerifyError(f"The pages of the list of files at {url} never end.")
        seen.add(url)
        entries, url = read_page(url)
        total += len(entries)
        empty = 0 if entries else empty + 1
        require_few(total)
        yield from entries


def require_few(files: int) -> None:
    """Raise if a source has more files than the limit."""
    if files > LIMITS.files:
        raise VerifyError(f"The source has more than the limit of {LIMITS.files:,} files.")


def pin_revision(path: str, ask: Callable[[str], Any]) -> Revision:
    """Split `REVISION/folder`, and find the revision's commit.

    Both parts may hold slashes, so `ask` is called with ever longer revisions until one is known.
    """
    parts, refusals = path.split("/"), []
    for split in range(1, len(parts) + 1):
        revision = "/".join(parts[:split])
        try:
            commit = ask(revision)["sha"]
        except Refused as refusal:
            if refusal.status not in (404, 422):
                raise
            refusals.append(refusal)
        else:
            if not re.fullmatch("[0-9a-f]{40,64}", commit):
                raise ValueError("its sha is no commit")
            return Revision(revision, commit, "/".join(parts[split:]))
    raise refusals[0]


def newest_taken(citation: str) -> str:
    """Return the note that the newest version was taken, with the way to cite it."""
    return (
        "The source names no version. The one that was newest when downloaded was taken. "
        f"Cite {citation}."
    )
