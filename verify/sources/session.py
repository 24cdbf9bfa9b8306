"""Who is told what. A token or a login goes to its own host alone, after any redirect too."""

import netrc
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

import requests
from requests.auth import HTTPBasicAuth

from verify.terms.errors import VerifyError
from verify.terms.version import VERSION

_FOR_ANY_HOST = re.compile(
    r"user-agent|accept(-encoding)?|connection|(if-)?range|content-(type|length)"
    r"|cookie|proxy-authorization",  # requests has just made these two anew
    re.IGNORECASE,
)


class Service(NamedTuple):
    """The host that a source is kept on, and the token that it may be sent."""

    url: str
    token: str = ""
    header: str = ""  # that carries the token, or else
    parameter: str = ""  # that does
    advice: Callable[[requests.Response], str] = lambda _: ""  # on a refusal


class Session(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        self.service = Service("")
        self.link = ""  # as the user gave it, perhaps with a login
        # Zenodo throttles the stock User-Agent. With `identity`, a digest is of the stored bytes.
        self.headers.update(
            {"User-Agent": f"verify-release/{VERSION}", "Accept-Encoding": "identity"}
        )
        self.hooks["response"].append(_skip_body_of_redirect)
        # With no `auth`, requests would send the `default` login of ~/.netrc to any host.
        self.auth = self._authorize

    def is_own(self, url: str) -> bool:
        return self._is_same_host(self.service.url, url)

    def rebuild_auth(self, prepared_request: Any, response: Any) -> None:
        """On a redirect. requests itself drops only `Authorization`."""
        if not self._is_same_host(response.request.url, prepared_request.url):
            for name in list(prepared_request.headers):
                if not _FOR_ANY_HOST.fullmatch(name):
                    del prepared_request.headers[name]
        self._authorize(prepared_request)

    def _is_same_host(self, first: str, second: str) -> bool:
        """With the same port, and no step down from https."""
        return not self.should_strip_auth(first, second)  # type: ignore[no-untyped-call]

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        url, service = request.url or "", self.service
        if service.token and self.is_own(url):
            if service.header:
                scheme = "Bearer " if service.header == "Authorization" else ""
                request.headers.setdefault(service.header, scheme + service.token)
            elif service.parameter not in parse_qs(urlsplit(url).query):
                request.prepare_url(url, {service.parameter: service.token})
        elif "Authorization" not in request.headers and (login := self._login(url)):
            HTTPBasicAuth(*(part.encode() for part in login))(request)
        return request

    def _login(self, url: str) -> tuple[str, str] | None:
        given = urlsplit(self.link if self._is_same_host(self.link, url) else url)
        if given.username:
            return unquote(given.username), unquote(given.password or "")
        return _netrc_logins().get(given.hostname or "")


def checked_token(token: str, origin: str) -> str:
    """A library that refuses a header quotes it."""
    if not re.fullmatch("[!-~]*", token.strip()):
        raise VerifyError(f"{origin} holds a space or another character that no token has.")
    return token.strip()


def _netrc_logins() -> Mapping[str, tuple[str, str]]:
    for name in [os.environ["NETRC"]] if "NETRC" in os.environ else ["~/.netrc", "~/_netrc"]:
        with suppress(OSError, RuntimeError, UnicodeError, netrc.NetrcParseError):
            machines = netrc.netrc(Path(name).expanduser()).hosts
            return {
                host.lower(): (login or account or "", password or "")
                for host, (login, account, password) in machines.items()
                if host != "default"
            }
    return {}


def _skip_body_of_redirect(response: requests.Response, **_: Any) -> None:
    if response.is_redirect:  # requests would read it into memory, however long.
        response.raw.close()
