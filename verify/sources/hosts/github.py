"""A GitHub repository at one commit, or the assets of one of its releases."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import requests

from verify.files import read_bytes
from verify.findings import VerifyError
from verify.sources.archives import unpack_repository
from verify.sources.hosts import host
from verify.sources.refusals import Refused, Unreachable, quoted, status_of
from verify.sources.session import Service
from verify.sources.transfer import Checksum, Client, Received, RemoteFile

TOKEN = "GITHUB_TOKEN"
LFS_BATCH = 100  # objects a call, as Git LFS itself asks for

_SITE = "https://github.com"
_SPELLING = (
    host.SITE + r"github\.com/(?P<name>[\w-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/(?:tree|blob|commit)/(?P<path>.+)|/(?P<release>releases)(?:/latest|/tag/(?P<tag>.+))?)?"
)
_RAW_SITE = "https://raw.githubusercontent.com"
_RAW_FILE = r"(?:https?://)?raw\.githubusercontent\.com(/.+)"
_FILE = r"(/[\w-]+/[\w.-]+/(?:releases/(?:latest/)?download|archive|raw|blob)/.+)"
_ASSET = re.compile(
    r"/(?P<name>[\w-]+/[\w.-]+)/releases/(?:latest/download|download/(?P<tag>.+))/(?P<file>[^/]+)"
)
_SUBMODULE = re.compile(r"^[ \t]*path[ \t]*=(.+)$", re.MULTILINE)
_LFS_TYPE = "application/vnd.git-lfs+json"
_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*"
    rb"oid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*"
)


def parse(pasted: host.Pasted) -> host.Address | None:
    """Recognise a link to a repository, to a folder or commit of it, or to one of its releases."""
    link = pasted.match(_SPELLING)
    # With `raw`, a file's page gives the file, and so is a link like any other.
    if not link or "raw" in pasted.query:
        return None
    name, path, tag = link["name"], link["path"] or "HEAD", link["tag"]
    if link["release"]:
        return Assets(_release_url(name, tag), name, tag)
    return Repository(f"{_repository(name)}/commits/{path}", name, path)


def parse_link(link: str) -> host.Link | None:
    """Recognise a link to one file: an asset, an archive of a commit, or a raw file."""
    flags = re.IGNORECASE | re.ASCII
    raw = re.fullmatch(_RAW_FILE, link, flags)
    if raw:
        return GitHubLink(link, _RAW_SITE + raw[1])
    file = re.fullmatch(rf"(?:{host.SITE}github\.com|{re.escape(_site())}){_FILE}", link, flags)
    return GitHubLink(link, _site() + file[1]) if file else None


class GitHubLink(host.Link):
    """A link to one file on GitHub."""

    def download(self, client: Client, wanted: RemoteFile) -> Received:
        """Download the file with the user's token.

        The site answers 404 for an asset of a private repository, whatever the token. Such an
        asset is then asked of the API.
        """
        _sign_in(client, self.target)
        try:
            return client.download(wanted)
        except Refused as refusal:
            path = unquote(wanted.url.removeprefix(_site()).partition("?")[0])
            link = _ASSET.fullmatch(path)
            if not (link and refusal.is_absent and client.session.service.token):
                raise
            _sign_in(client, _api())
            for asset in client.json(_release_url(link["name"], link["tag"]))["assets"]:
                if asset["name"] == link["file"]:
                    return client.download(_asset(asset)._replace(known=wanted.known))
            raise


@dataclass(frozen=True)
class Repository(host.Address):
    """A repository at a branch, a tag or a commit."""

    SERVICE = "GitHub"
    name: str
    path: str  # a branch, tag or commit, and perhaps a folder

    def look_up(self, client: Client) -> host.Snapshot:
        """Find the revision's commit. Its archive is downloaded only when its files are listed."""
        _sign_in(client, _api())
        revision = _pin(client, self.name, self.path)
        page = f"{_SITE}/{self.name}"
        return host.snapshot_at(revision, page, lambda: _tree(client, self.name, revision))


@dataclass(frozen=True)
class Assets(host.Address):
    """The files that are attached to a release on GitHub."""

    SERVICE = "GitHub"
    IS_REPLACEABLE = True  # An asset can be uploaded again, and a tag can be moved.
    name: str
    tag: str  # none for the latest

    def look_up(self, client: Client) -> host.Snapshot:
        """List the assets, with the tag's tree as the place to look next."""
        _sign_in(client, _api())
        try:
            release = client.json(self.url)
        except Refused as refusal:
            if not (self.tag and refusal.is_absent):
                raise
            release = {"tag_name": self.tag, "assets": []}  # The site shows a bare tag here too.
        tag = release["tag_name"]
        files = [_asset(asset) for asset in release["assets"]]
        listing = host.listing_of(client, files)
        try:
            revision = _pin(client, self.name, tag)
            listing = listing._replace(otherwise=lambda: _tree(client, self.name, revision))
            commit = revision.commit
        except Refused:
            if not files:
                raise
            commit = ""  # The tag has been deleted, and its assets remain.
        # An asset that is uploaded again gets a new number, and so a new URL.
        assets = sorted([file.name, file.url, str(file.checksum)] for file in files)
        link = f"{_SITE}/{self.name}/releases/tag/{quote(tag)}"
        unpinned = "" if self.tag else host.newest_taken(link)
        return host.Snapshot(host.digest_of([tag, commit, assets]), lambda: listing, unpinned)


def _asset(asset: Any) -> RemoteFile:
    return RemoteFile(
        str(asset["url"]),
        str(asset["name"]),
        int(asset["size"]),
        host.labelled_checksum(asset.get("digest")),
        headers={"Accept": "application/octet-stream"},
    )


def _pin(client: Client, name: str, path: str) -> host.Revision:
    commits = f"{_repository(name)}/commits"
    return host.pin_revision(path, lambda ref: client.json(f"{commits}/{quote(ref)}"))


def _tree(client: Client, name: str, revision: host.Revision) -> host.Listing:
    """Download the archive of a commit, and list its files."""
    commit = revision.commit
    archive = client.download(RemoteFile(f"{_repository(name)}/tarball/{commit}", f"{name}.tar.gz"))
    files, refused = unpack_repository(archive.path, client.new_path(), name, client.access)
    archive.path.unlink()

    def fetch(names: Collection[str]) -> dict[str, Path]:
        paths = {wanted: files[wanted] for wanted in names}
        pointers = _pointers_among(paths)
        client.require_room(sum(pointer.size for pointer in pointers), "the files in Git LFS")
        # `_by_contents` costs a call for each file, which only the limit of a token allows.
        if client.session.service.token:
            large = _by_contents(client, name, commit, pointers)
        else:
            large = _by_batch(client, name, pointers)
        for file in large:
            paths[file.name] = client.download(file).path
        return paths

    def fetch_unlisted(path: str) -> Path | None:
        """Download a file that the archive leaves out because it is marked `export-ignore`."""
        _refuse_submodule(path, files.get(".gitmodules"))
        try:
            entry = client.json(_contents_url(name, path, commit))
        except Refused as refusal:
            if not refusal.is_absent:
                raise
            return None
        if isinstance(entry, list):  # It is a folder.
            return None
        return client.download(RemoteFile(entry["download_url"], path)).path

    return host.Listing(
        [*files, *refused],
        fetch,
        refused,
        within=revision.folder,
        is_repository=True,
        fetch_unlisted=fetch_unlisted,
    )


def _refuse_submodule(path: str, gitmodules: Path | None) -> None:
    """Raise if a file of the release is in a submodule, so that it is not reported as missing."""
    text = read_bytes(gitmodules).decode(errors="replace") if gitmodules else ""
    for submodule in map(str.strip, _SUBMODULE.findall(text)):
        if path.startswith(f"{submodule}/"):
            raise VerifyError(
                f"{path} is in the submodule {submodule}, which GitHub's archive leaves out. "
                "Clone the repository with `git clone --recurse-submodules`, and check the folder."
            )


@dataclass(frozen=True)
class _Pointer:
    """What an archive holds in place of a file that is kept in Git LFS."""

    name: str
    oid: str
    size: int

    def at(self, url: str) -> RemoteFile:
        """Describe the real file, which is to be had at `url`."""
        return RemoteFile(url, self.name, self.size, Checksum("sha256", self.oid))


def _pointers_among(paths: dict[str, Path]) -> list[_Pointer]:
    pointers = []
    for name, path in paths.items():
        with path.open("rb") as file:
            pointer = _POINTER.fullmatch(file.read(1024))
        if pointer:
            pointers.append(_Pointer(name, pointer[1].decode(), int(pointer[2])))
    return pointers


def _by_contents(
    client: Client, name: str, commit: str, pointers: list[_Pointer]
) -> Iterator[RemoteFile]:
    """Yield the files in Git LFS, with links from the API's `contents`."""
    for pointer in pointers:
        entry = client.json(_contents_url(name, pointer.name, commit))
        yield pointer.at(entry["download_url"])


def _by_batch(client: Client, name: str, pointers: list[_Pointer]) -> Iterator[RemoteFile]:
    """Yield the files in Git LFS. Links expire, so a batch is asked for only in its turn."""
    url = f"{_site()}/{name}.git/info/lfs/objects/batch"
    for start in range(0, len(pointers), LFS_BATCH):
        batch = pointers[start : start + LFS_BATCH]
        objects = [{"oid": pointer.oid, "size": pointer.size} for pointer in batch]
        asked = {"operation": "download", "transfers": ["basic"], "objects": objects}
        reply = client.json(url, {"Accept": _LFS_TYPE, "Content-Type": _LFS_TYPE}, asked)
        answers = {answer["oid"]: answer for answer in reply["objects"]}
        for pointer in batch:
            error = answers[pointer.oid].get("error")
            if error:
                words = quoted(str(error["message"]), [client.session.service.token])
                raise VerifyError(f"Git LFS did not give {pointer.name}. The server says: {words}")
            action = answers[pointer.oid]["actions"]["download"]
            yield pointer.at(action["href"])._replace(headers=action.get("header") or {})


def _sign_in(client: Client, url: str) -> None:
    """Let the user's token go to the host of `url`, which must be one of GitHub's own."""
    client.session.service = Service(url, host.token_in(TOKEN), "Authorization", advice=_advice)


def _advice(response: requests.Response) -> str:
    """Return the advice on a refusal, or raise if the hour's calls are used up."""
    status, headers = response.status_code, response.headers
    if status in (403, 429) and headers.get("x-ratelimit-remaining") == "0":
        reset, when = headers.get("x-ratelimit-reset", ""), "later"
        if re.fullmatch("[0-9]{1,10}", reset):
            when = f"after {datetime.fromtimestamp(int(reset), UTC):%Y-%m-%d %H:%M} UTC"
        whose = f"of {TOKEN}" if host.token_in(TOKEN) else f"without a token in {TOKEN}"
        # GitHub forbids asking again before the reset, so this is not left to the retries.
        raise Unreachable(
            f"{response.url} answered {status_of(response)}. This hour's calls {whose} are used "
            f"up. Try again {when}."
        )
    if status == 422:
        return host.NO_REVISION
    # Git LFS answers 403 when the owner's budget is spent, which no token will change.
    is_of_access = status in (401, 404) or (status == 403 and "/info/lfs/" not in response.url)
    return host.token_advice(TOKEN) if is_of_access else ""


def _release_url(name: str, tag: str | None) -> str:
    return f"{_repository(name)}/releases/" + (f"tags/{quote(tag)}" if tag else "latest")


def _contents_url(name: str, path: str, commit: str) -> str:
    return f"{_repository(name)}/contents/{quote(path)}?ref={commit}"


def _repository(name: str) -> str:
    return f"{_api()}/repos/{name}"


def _api() -> str:
    return host.api_of("GITHUB", "https://api.github.com")


def _site() -> str:
    return host.api_of("GITHUB", _SITE)
