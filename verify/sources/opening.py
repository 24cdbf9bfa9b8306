"""Which kind of source the user has named."""

import os
import re
from pathlib import Path

from verify.release.design import DESIGN
from verify.release.known import known_releases, pins
from verify.release.opened import Release
from verify.sources.access import Access
from verify.terms.errors import VerifyError


def open_source(source: str, access: Access, expect: str | None = None) -> Release:
    if access.refresh and access.offline:
        raise VerifyError("--refresh needs a connection, which --offline forbids.")
    expected = [] if expect is None else [_parse_digest(expect)]
    if source and os.path.isfile(Path(source) / DESIGN):  # noqa: PTH113  (a URL may be too long)
        release = Release.from_folder(Path(source), source)
        release.short_name = Path(os.path.abspath(source)).name  # noqa: PTH100
    elif source in known_releases() and source not in pins():
        release = Release.from_folder(known_releases()[source], source)
    else:
        from verify.sources.searching import find_release

        release = find_release(source, access)
        expected += map(_parse_digest, release.expected)
    release.expected, release.max_size = expected, access.max_size
    return release


def _parse_digest(text: str) -> str:
    digest = re.fullmatch(r"(?:sha-?256[:= ] *)?([0-9a-f]{64})(?:\s.*)?", text.strip().lower())
    if digest is None:
        raise VerifyError(f"--expect takes a whole SHA-256, 64 hexadecimal digits, not {text!r}.")
    return digest[1]
