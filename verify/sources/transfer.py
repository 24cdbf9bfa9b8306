"""Download one file over HTTP, with retries and resuming.

The result is the stored bytes, whole. Anything less is an error of the download, and is never
passed on to the check, which would blame the release for it.
"""

import hashlib
import re
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urljoin

import requests
import urllib3
from urllib3.util import Retry

from verify.files import (
    WEB_PAGE,
    Unreadable,
    compression_of,
    over_size,
    read_pieces,
    read_text,
    sha256_of,
    stand_in,
)
from verify.findings import VerifyError
from verify.limits import MIB
from verify.release.validation import InvalidJson, decode_exactly
from verify.sources.access import Access, secrets_in, without_tokens
from verify.sources.refusals import Refused, Unreachable, explanation_of, status_of
from verify.sources.session import Session

RETRY = Retry(total=4, backoff_factor=0.5, status_forcelist=(408, 429, 500, 502, 503, 504))
SILENCE_SECONDS = 20.0
LONGEST_WAIT_SECONDS = 65  # Zenodo's rate limit runs by the minute.

_DROPPED_HANDSHAKE = (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError)


class Checksum(NamedTuple):
    """A file's digest, as a service lists it."""

    algorithm: str  # as hashlib names it
    digest: str


class EntityTag(NamedTuple):
    """A file's `ETag`, which tells one content from another only at the same URL."""

    etag: str
    place: str  # a digest of that URL, after redirects and without its query


class RemoteFile(NamedTuple):
    """A file to download, with what is known of it beforehand."""

    url: str
    name: str
    size: int | None = None
    checksum: Checksum | None = None  # the service's: other bytes are a failed transfer
    sha256: str | None = None  # the manifest's: other bytes may be the release's own fault
    headers: Mapping[str, str] = {}  # for the host of `url` alone
    posted: Any = None  # JSON to POST
    known: EntityTag | None = None  # of a copy that the cache holds


class Received(NamedTuple):
    """A file that has arrived whole."""

    path: Path
    url: str  # that the redirects led to
    next_page: str | None  # by the header `Link`
    tag: EntityTag | None


class NotModified(Exception):
    """The file still has the tag that it was asked for with, so it was not downloaded."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url = url  # that the redirects led to


class _TryAgain(Exception):
    """An attempt failed in a way that may pass. `wait` is the seconds that the server asks for."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


class _Busy(_TryAgain):
    """The server answered that it cannot serve the request now."""


class _NoConnection(_TryAgain):
    """The connection could not be made, or was lost."""


class Client:
    """Downloads files into a scratch folder. Together they must stay within `max_size`."""

    def __init__(self, scratch: Path, access: Access, has_copy: bool = False) -> None:
        self.access = access
        self.has_copy = has_copy  # The cache has a copy to use if the host cannot be reached.
        self.has_answer = False  # Some server has begun to send a file or a list.
        self.received = 0
        self.session = Session()
        self._paths = (scratch / str(number) for number in count())
        self._started = time.monotonic()

    def new_path(self) -> Path:
        """Return an unused path in the scratch folder."""
        return next(self._paths)

    def download(self, wanted: RemoteFile) -> Received:
        """Download a file, trying again after a fault that may pass.

        Raise `NotModified` if the file still has the tag `wanted.known`.
        """
        self.require_room(wanted.size or 0, wanted.name)
        transfer = _Transfer(self, wanted, self.new_path())
        retry, furthest = RETRY, 0
        while True:
            try:
                received = transfer.attempt()
                self.received += received.path.stat().st_size
                return received
            except _TryAgain as fault:
                if transfer.has_resumed and transfer.kept > furthest:
                    retry, furthest = RETRY, transfer.kept  # Progress earns fresh tries.
                if retry.total == 0 or (retry.history and self._is_not_worth_waiting(fault)):
                    kind = Unreachable if isinstance(fault, _Busy | _NoConnection) else VerifyError
                    raise kind(f"{wanted.url} could not be downloaded. {fault}") from None
                retry = retry.increment()
                self._wait(max(fault.wait, retry.get_backoff_time()), self.hidden(str(fault)))

    def json(self, url: str, headers: Mapping[str, str] = {}, posted: Any = None) -> Any:
        """Return a reply in JSON. With `posted`, the request is a POST of that document."""
        return self.page(url, headers, posted)[0]

    def page(
        self, url: str, headers: Mapping[str, str] = {}, posted: Any = None
    ) -> tuple[Any, str | None]:
        """Return a reply in JSON, and the URL of its next page if it has one."""
        reply = self.download(RemoteFile(url, "the list of files", headers=headers, posted=posted))
        try:
            return decode_exactly(read_text(reply.path)), reply.next_page
        except (Unreadable, InvalidJson) as error:
            raise VerifyError(f"The reply of {url} cannot be used. {error}") from None
        finally:
            reply.path.unlink()  # Its links may hold a token, and a killed run leaves its scratch.

    def require_room(self, size: int, name: str) -> None:
        """Raise if `size` more bytes would pass the limit."""
        if self.received + size > self.access.max_size:
            raise over_size(f"The download of {name}", self.access.max_size)

    def hidden(self, text: str) -> str:
        """Return `text` without the service's token or any secret of a link."""
        return without_tokens(text, [self.session.service.token])

    @property
    def patience(self) -> float:
        """The longest wait, in seconds, that a server may ask for.

        Giving up loses all that has come, so it grows with the time that the download has taken.
        """
        return max(LONGEST_WAIT_SECONDS, time.monotonic() - self._started)

    def _is_not_worth_waiting(self, fault: _TryAgain) -> bool:
        """Tell whether the user seems to have no network, and has a copy to go on with."""
        return isinstance(fault, _NoConnection) and self.has_copy and not self.has_answer

    def _wait(self, seconds: float, reason: str) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.access.progress(f"Trying again in {left:.0f} s. {reason}", 0, None)
            time.sleep(min(left, 0.5))


class _Transfer:
    """The attempts to download one file. Each resumes where the last one stopped, if it can."""

    def __init__(self, client: Client, wanted: RemoteFile, target: Path) -> None:
        self.client, self.wanted, self.target = client, wanted, target
        self.kept = 0  # bytes on disk from which to resume
        self.has_resumed = False
        self._total: int | None = None  # the file's length, if the server has announced it
        self._validator: str | None = None  # its `ETag` or date, so that parts are of one version
        self._unconfirmed: str | None = None  # the digest of an attempt that may have been cut
        self._known = wanted.known

    def attempt(self) -> Received:
        """Make one request. Raise `_TryAgain` if another might succeed."""
        headers = dict(self.wanted.headers)
        if self.kept:
            headers["Range"] = f"bytes={self.kept}-"
        if self.kept and self._validator:
            headers["If-Range"] = self._validator
        if self._known:
            headers["If-None-Match"] = self._known.etag
        url, posted = self.wanted.url, self.wanted.posted
        method = "GET" if posted is None else "POST"
        try:
            with self.client.session.request(
                method, url, headers=headers, json=posted, stream=True, timeout=SILENCE_SECONDS
            ) as response:
                self._accept(response)
                self._receive(response)
        except requests.TooManyRedirects:
            raise VerifyError(f"{url} redirects in a loop.") from None
        except requests.exceptions.SSLError as error:
            if isinstance(_innermost(error), _DROPPED_HANDSHAKE):
                raise _NoConnection(f"The connection was dropped ({_cause(error)}).") from None
            raise Unreachable(f"{url} gave no secure connection: {_cause(error)}.") from None
        except ValueError as error:  # Both libraries' errors for a bad URL are of this kind.
            raise VerifyError(f"{url} does not lead to a valid link ({error}).") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise _NoConnection(f"The connection failed ({_cause(error)}).") from None
        self.kept = 0
        self._undo_encoding(response.headers.get("Content-Encoding", "").lower())
        self._confirm(is_framed=self._total is not None or response.raw.chunked)
        following = response.links.get("next", {}).get("url")
        next_page = following and urljoin(response.url, following)
        return Received(self.target, response.url, next_page, _tag_of(response))

    def _accept(self, response: requests.Response) -> None:
        """Raise unless the body is the file, from its start or from what is kept of it."""
        status, headers = response.status_code, response.headers
        if self._known and status in (200, 304):
            self._require_modified(response, self._known)
        etag = headers.get("ETag", "W/")
        validator = headers.get("Last-Modified") if etag.startswith("W/") else etag
        if status == 200:
            self.client.has_answer = True
            self.kept, self.has_resumed, self._validator = 0, False, validator
            self._total = response.raw.length_remaining
        elif status in (206, 416):
            part = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", headers.get("Content-Range", ""))
            total = int(part[2]) if part and int(part[1]) == self.kept else None
            is_same = self._total in (None, total) and validator in (None, self._validator)
            if total is None or (self.kept and not is_same):
                self.kept = 0
                raise _TryAgain("The server sent another part of the file than was asked for.")
            self._total, self.has_resumed = total, True
        else:
            raise self._refusal(response)

    def _require_modified(self, response: requests.Response, known: EntityTag) -> None:
        """Raise `NotModified` if the reply is about the very file that the cache holds."""
        if response.status_code == 304:
            is_same = _place_of(response.url) == known.place
        else:
            is_same = _tag_of(response) == known  # Not every server heeds If-None-Match.
        if is_same:
            raise NotModified(response.url)
        self._known = None
        if response.status_code == 304:
            raise _TryAgain("The link now leads to another file.")

    def _refusal(self, response: requests.Response) -> Exception:
        """Return the error for a reply that has no file, with the server's reason and advice."""
        if response.status_code == 202:
            return Refused(response, " The server sent no file. It may admit only browsers.")
        session = self.client.session
        more = explanation_of(response, [session.service.token, *secrets_in(session.link)])
        if response.status_code >= 400 and session.is_own(response.url):
            more += session.service.advice(response)
        if not RETRY.is_retry("GET", response.status_code):
            return Refused(response, more)
        status, wait = status_of(response), _wait_asked_for(response)
        if wait > self.client.patience:
            return Unreachable(
                f"{response.url} answered {status}. The server asks for a wait of {wait:.0f} "
                f"seconds. Try again later.{more}"
            )
        return _Busy(f"The server answered {status}.{more}", wait)

    def _receive(self, response: requests.Response) -> None:
        client, name = self.client, self.wanted.name
        client.require_room(self._total or 0, name)
        with self.target.open("ab") as file:
            file.truncate(self.kept)
            while piece := response.raw.read1(MIB, decode_content=False):
                client.require_room(self.kept + len(piece), name)
                self.kept += file.write(piece)
                client.access.progress(f"Downloading {name}", self.kept, self._total)
        if self._total not in (None, self.kept):
            raise _TryAgain(f"Only {self.kept:,} of {self._total:,} bytes arrived.")

    def _undo_encoding(self, encoding: str) -> None:
        """Remove a gzip encoding that the server added, but not one that the file is stored in.

        Servers label a stored .gz as encoded, and some compress though asked not to.
        """
        if encoding not in ("gzip", "x-gzip") or self._is_vouched_for():
            return
        decoded = self.target.with_name(self.target.name + ".decoded")
        try:
            with decoded.open("wb") as file:
                room = self.client.access.max_size - self.client.received
                file.writelines(read_pieces(self.target, room, self.wanted.name))
            is_stored_gzip = self.wanted.name.lower().endswith((".gz", ".tgz"))
            if not is_stored_gzip or compression_of(decoded) == "gzip":
                decoded.replace(self.target)
        except Unreadable:
            pass  # Left as it came, it fails its digest or its unpacking, which says why.
        finally:
            decoded.unlink(missing_ok=True)

    def _is_vouched_for(self) -> bool:
        """Tell whether the bytes have the service's checksum, or else the manifest's digest."""
        listed = self.wanted.checksum
        if listed is None:
            return self.wanted.sha256 is not None and sha256_of(self.target) == self.wanted.sha256
        with self.target.open("rb") as file:
            found = hashlib.file_digest(
                file, lambda: hashlib.new(listed.algorithm, usedforsecurity=False)
            )
        return found.hexdigest() == listed.digest

    def _confirm(self, is_framed: bool) -> None:
        """Raise unless the file is known to be whole. `is_framed` says that its end was marked."""
        wanted, size = self.wanted, self.target.stat().st_size
        if self._is_vouched_for() or (wanted.checksum is None and wanted.size == size):
            return
        if stand_in(self.target) == WEB_PAGE and not wanted.name.endswith((".html", ".htm")):
            raise VerifyError(f"{wanted.url} gave a web page, not a file. Give a direct link.")
        if wanted.checksum is not None:
            algorithm = wanted.checksum.algorithm.upper()
            raise _TryAgain(f"The file's {algorithm} is not the one that the service lists.")
        if wanted.size is not None:
            raise _TryAgain(f"The file has {size:,} bytes, but the service lists {wanted.size:,}.")
        if is_framed:
            return
        # With no length announced, a dropped connection looks like the end of the file.
        doubt = "The file may be cut short. The server gave no length for it"
        if wanted.sha256 is not None:
            raise _TryAgain(f"{doubt}, and it does not match SHA256SUMS.")
        earlier, self._unconfirmed = self._unconfirmed, sha256_of(self.target)
        if earlier != self._unconfirmed:
            raise _TryAgain(f"{doubt}, and no two downloads were the same.")


def _tag_of(response: requests.Response) -> EntityTag | None:
    """Return the reply's `ETag`, unless it has none that could be sent back in a header."""
    etag = response.headers.get("ETag", "")
    is_usable = re.fullmatch("[!-~]{1,200}", etag) and etag != "*"
    return EntityTag(etag, _place_of(response.url)) if is_usable else None


def _place_of(url: str) -> str:
    """Return a digest of a URL without its query, whose signature changes with each request."""
    return hashlib.sha256(url.partition("?")[0].encode()).hexdigest()


def _wait_asked_for(response: requests.Response) -> float:
    """Return the seconds that the server asks to wait, by `Retry-After` or by `RateLimit`."""
    with suppress(urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        seconds = RETRY.get_retry_after(response.raw)
        if seconds:
            return seconds
    window = re.search(r"\bt=(\d{1,9})", response.headers.get("RateLimit", ""))
    return int(window[1]) if window and response.status_code == 429 else 0


def _innermost(error: BaseException) -> BaseException:
    """Return the first cause of an error, without the wrappers of requests and urllib3."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return error


def _cause(error: BaseException) -> str:
    error = _innermost(error)
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
