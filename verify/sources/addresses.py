"""A link or a DOI, in the spellings that people paste."""

import os
import re
from typing import Literal, NamedTuple
from urllib.parse import unquote

from verify.terms.errors import VerifyError

_DOI = re.compile(
    r"(?:doi:? *)?(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/)?(10\.\d{4,9}/[^\s?#]+)(?:[?#].*)?",
    re.IGNORECASE,
)
_END = r"/?(?:[?#].*)?"
_SITE = r"(?:https?://)?(?:www\.)?"
_ZENODO = [
    r"10\.5281/zenodo\.(?P<id>\d+)/?",
    _SITE + r"(?P<sandbox>sandbox\.)?zenodo\.org/(?:(?:api/)?records?/|doi/10\.\d+/zenodo\.)"
    r"(?P<id>\d+)(?:/files(?:-archive|/release\.json(?:/content)?)?)?" + _END,
]
_FIGSHARE = [
    r"10\.6084/m9\.figshare\.(?P<id>\d+)(?:\.v(?P<version>\d+))?/?",
    _SITE + r"api\.figshare\.com/v2/articles/(?P<id>\d+)(?:/versions/(?P<version>\d+))?" + _END,
    _SITE + r"(?:[\w-]+\.)?figshare\.com/(?:ndownloader/)?articles/(?:[^/?#]+/){0,2}?"
    r"(?P<id>\d{5,})(?:/(?:versions/)?(?P<version>\d{1,4}))?" + _END,
]


class Address(NamedTuple):
    """For a record, `url` is its place in the service's API."""

    kind: Literal["file", "zenodo", "figshare"]
    url: str


def parse_address(source: str) -> Address | None:
    """None if the source does not look remote."""
    text = source.strip().strip("<>\"'")
    cited = unquote(text).rstrip(".,;)")  # as it stands at the end of a sentence
    doi = _DOI.fullmatch(cited)
    if record := _first_match(_ZENODO, doi[1] if doi else cited):
        api = f"https://{(record.get('sandbox') or '').lower()}zenodo.org/api"
        return Address("zenodo", f"{_api('ZENODO', api)}/records/{record['id']}")
    if article := _first_match(_FIGSHARE, doi[1] if doi else cited):
        version = f"/versions/{article['version']}" if article["version"] else ""
        api = _api("FIGSHARE", "https://api.figshare.com/v2")
        return Address("figshare", f"{api}/articles/{article['id']}{version}")
    if doi:
        raise VerifyError(
            f"{doi[1]} is not the DOI of a Zenodo record or a Figshare article. "
            "Open it in a browser, and give the link to the archive itself."
        )
    if re.match("https?://", text, re.IGNORECASE):
        return Address("file", text.partition("#")[0])
    return None


def _first_match(patterns: list[str], text: str) -> dict[str, str] | None:
    matches = (re.fullmatch(pattern, text, re.IGNORECASE | re.ASCII) for pattern in patterns)
    return next((match.groupdict() for match in matches if match), None)


def _api(service: str, default: str) -> str:
    return (os.environ.get(f"VERIFY_RELEASE_{service}_API") or default).rstrip("/")
