"""The files of a Zenodo record or a Figshare article, as the services' APIs list them."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from verify.sources.addresses import Address
from verify.sources.transfer import Refused, Wanted
from verify.terms.errors import VerifyError
from verify.terms.limits import LIMITS

GetJson = Callable[[str], Any]

FIGSHARE_PAGE = 1000  # the most that its API allows


class Listing(NamedTuple):
    files: list[Wanted]
    newest: str | None  # the version's own DOI, where the address names no version


def list_record(address: Address, get: GetJson) -> Listing:
    try:
        return (_zenodo if address.kind == "zenodo" else _figshare)(address.url, get)
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError) as error:
        raise VerifyError(
            f"{address.url} did not answer as {address.kind.title()} does ({error!r})."
        ) from None


def _zenodo(url: str, get: GetJson) -> Listing:
    try:
        record = get(url)  # The number of a concept redirects to its newest version.
    except Refused as refusal:
        if refusal.status != 404:
            raise
        record = get(f"{url}/versions/latest")  # At times it has answered 404 instead.
    files = [
        Wanted(
            str(file["links"]["self"]),
            str(file["key"]),
            int(file["size"]),
            file["checksum"][4:].lower() if file["checksum"].startswith("md5:") else None,
        )
        for file in record.get("files") or ()
    ]
    names_version = url.endswith(f"/{record['id']}")
    return Listing(files, None if names_version else str(record["doi"]))


def _figshare(url: str, get: GetJson) -> Listing:
    newest = None
    if "/versions/" not in url:
        article = get(url)
        if version := int(article.get("version") or 0):
            url = f"{url}/versions/{version}"  # A new version must not change the later pages.
            doi = str(article.get("doi") or f"10.6084/m9.figshare.{article['id']}")
            newest = doi if doi.endswith(f".v{version}") else f"{doi}.v{version}"
    listed: dict[Any, Any] = {}  # The article's own reply stops at ten files.
    for page in count(1):
        known = len(listed)
        listed |= {f["id"]: f for f in get(f"{url}/files?page={page}&page_size={FIGSHARE_PAGE}")}
        if len(listed) == known or len(listed) > LIMITS.files:
            break
    files = [
        Wanted(
            str(file["download_url"]),
            str(file["name"]),
            int(file["size"]),
            (file.get("computed_md5") or "").lower() or None,
        )
        for file in listed.values()
        if not file.get("is_link_only")
    ]
    return Listing(files, newest)
