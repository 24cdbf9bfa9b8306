"""One file over HTTP: the stored bytes, whole, or an error that does not blame the release."""

import hashlib
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import requests
import urllib3
from urllib3.util import Retry

from verify.files.compression import compression_of, over_size, read_pieces
from verify.files.diagnosis import WEB_PAGE, sha256_of, stand_in
from verify.files.text import Unreadable
from verify.sources.access import Access
from verify.terms.errors import VerifyError
from verify.terms.limits import MIB
from verify.terms.version import VERSION

RETRY = Retry(total=4, backoff_factor=0.5, status_forcelist=(408, 429, 500, 502, 503, 504))
SILENCE_SECONDS = 20.0
LONGEST_WAIT_SECONDS = 65  # Zenodo's rate limit runs by the minute.


class Wanted(NamedTuple):
    url: str
    name: str
    size: int | None = None
    md5: str | None = None  # the service's: other bytes are a failed transfer
    sha256: str | None = None  # the manifest's: other bytes may be the release's own fault


class Refused(VerifyError):
    def __init__(self, response: requests.Response, more: str = "") -> None:
        status = f"{response.status_code} {response.reason or ''}".strip()
        super().__init__(f"{response.url} answered {status}.{more}")
        self.status = response.status_code

    @property
    def is_absent(self) -> bool:
        return self.status in (404, 410)


class _TryAgain(Exception):
    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


class Client:
    """All that it downloads counts against one `max_size`."""

    def __init__(self, access: Access) -> None:
        self.access = access
        self.received = 0
        self.session = requests.Session()
        # Zenodo throttles the stock User-Agent. With `identity`, a digest is of the stored bytes.
        self.session.headers.update(
            {"User-Agent": f"verify-release/{VERSION}", "Accept-Encoding": "identity"}
        )
        self.session.hooks["response"].append(_skip_body_of_redirect)

    def download(self, wanted: Wanted, target: Path) -> str:
        """Returns the URL that the redirects led to."""
        self.require_room(wanted.size or 0, wanted.name)
        transfer, retry, furthest = _Transfer(self, wanted, target), RETRY, 0
        while True:
            try:
                url = transfer.attempt()
                self.received += target.stat().st_size
                return url
            except _TryAgain as fault:
                if transfer.has_resumed and transfer.kept > furthest:
                    retry, furthest = RETRY, transfer.kept  # It is getting somewhere.
                try:
                    retry = retry.increment()
                except urllib3.exceptions.MaxRetryError:
                    raise VerifyError(f"{wanted.url} could not be downloaded: {fault}.") from None
                self._wait(max(fault.wait, retry.get_backoff_time()), str(fault))

    def require_room(self, size: int, name: str) -> None:
        if self.received + size > self.access.max_size:
            raise over_size(f"The download of {name}", self.access.max_size)

    def _wait(self, seconds: float, reason: str) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.access.progress(f"Trying again in {left:.0f} s: {reason}", 0, None)
            time.sleep(min(left, 0.5))


def _skip_body_of_redirect(response: requests.Response, **_: Any) -> None:
    if response.is_redirect:  # requests would read it into memory, however long.
        response.raw.close()


class _Transfer:
    def __init__(self, client: Client, wanted: Wanted, target: Path) -> None:
        self.client, self.wanted, self.target = client, wanted, target
        self.kept = 0  # bytes on disk from which to resume
        self.has_resumed = False
        self._total: int | None = None
        self._validator: str | None = None
        self._unconfirmed: str | None = None

    def attempt(self) -> str:
        headers = {"Range": f"bytes={self.kept}-"} if self.kept else {}
        if self.kept and self._validator:
            headers["If-Range"] = self._validator
        url = self.wanted.url
        try:
            with self.client.session.get(
                url, headers=headers, stream=True, timeout=SILENCE_SECONDS
            ) as response:
                self._accept(response)
                self._receive(response)
        except requests.TooManyRedirects:
            raise VerifyError(f"{url} redirects in a loop.") from None
        except requests.exceptions.SSLError as error:
            raise VerifyError(f"{url} gave no secure connection: {_cause(error)}.") from None
        except ValueError as error:  # Both libraries' errors for a bad URL are of this kind.
            raise VerifyError(f"{url} is not, or does not lead to, a valid link: {error}") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise _TryAgain(f"the connection failed ({_cause(error)})") from None
        self.kept = 0
        self._undo_encoding(response.headers.get("Content-Encoding", "").lower())
        self._confirm(is_framed=self._total is not None or response.raw.chunked)
        return response.url

    def _accept(self, response: requests.Response) -> None:
        """Raises unless the body is the file, from the start or from what is kept of it."""
        status, headers = response.status_code, response.headers
        if RETRY.is_retry("GET", status):
            wait = 0.0
            with suppress(urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
                wait = RETRY.get_retry_after(response.raw) or 0
            if wait > LONGEST_WAIT_SECONDS:
                raise Refused(response, f" Its Retry-After is {headers['Retry-After']}; try later.")
            raise _TryAgain(f"it answered {status} {response.reason}", wait)
        if status == 202:
            raise Refused(response, " It sent no file, as a check for browsers does.")
        etag = headers.get("ETag", "W/")
        validator = headers.get("Last-Modified") if etag.startswith("W/") else etag
        if status in (206, 416):
            part = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", headers.get("Content-Range", ""))
            total = int(part[2]) if part and int(part[1]) == self.kept else None
            is_same = self._total in (None, total) and validator in (None, self._validator)
            if total is None or (self.kept and not is_same):
                self.kept = 0
                raise _TryAgain("it sent another part of the file than was asked for")
            self._total, self.has_resumed = total, True
        elif status == 200:
            self.kept, self.has_resumed, self._validator = 0, False, validator
            self._total = response.raw.length_remaining
        else:
            raise Refused(response)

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
            raise _TryAgain(f"{self.kept:,} of {self._total:,} bytes came")

    def _undo_encoding(self, encoding: str) -> None:
        """Servers label a stored .gz as encoded, and some compress though asked not to."""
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
        if self.wanted.md5 is None:
            return self.wanted.sha256 is not None and sha256_of(self.target) == self.wanted.sha256
        with self.target.open("rb") as file:
            md5 = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
        return md5.hexdigest() == self.wanted.md5

    def _confirm(self, is_framed: bool) -> None:
        wanted = self.wanted
        if self._is_vouched_for():
            return
        if stand_in(self.target) == WEB_PAGE and not wanted.name.endswith((".html", ".htm")):
            raise VerifyError(f"{wanted.url} gave a web page, not a file. Give a direct link.")
        if wanted.md5 is not None:
            raise _TryAgain("its MD5 is not the one that the service lists")
        if wanted.size not in (None, size := self.target.stat().st_size):
            raise _TryAgain(f"{size:,} bytes came, and the service lists {wanted.size:,}")
        if is_framed or wanted.size is not None:
            return
        # With no length announced, a dropped connection looks like the end of the file.
        if wanted.sha256 is not None:
            raise _TryAgain("it has no announced length and not its listed digest, so may be cut")
        earlier, self._unconfirmed = self._unconfirmed, sha256_of(self.target)
        if earlier != self._unconfirmed:
            raise _TryAgain("it has no announced length, and no two downloads have agreed")


def _cause(error: BaseException) -> str:
    """The innermost error, without the wrappers of two libraries."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
