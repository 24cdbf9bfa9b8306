"""Which kind of source the user has named."""

import os
import re
from pathlib import Path

from verify.release.design import DESIGN
from verify.release.known import known_releases, pins
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.sources.access import Access
from verify.terms.errors import VerifyError


def open_source(source: str, access: Access, expect: str | None = None) -> Release:
    if access.refresh and access.offline:
        raise VerifyError("--refresh needs a connection, which --offline forbids.")
    expected = [] if expect is None else [_parse_digest(expect)]
    is_shadowed = os.path.isfile(Path(source) / DESIGN)  # noqa: PTH113  (a URL may be too long)
    if not is_shadowed and (pin := pins().get(source)):
        release = _open(pin.source, access._replace(raw_out=None))
        release.source, release.short_name = source, None
        release.default_claims = [source] if source in known_releases() else []
        expected.append(_parse_digest(pin.fingerprint))
    elif not is_shadowed and source in known_releases():
        release = Release.from_folder(known_releases()[source], source)
    else:
        release = _open(source, access)
    release.expected, release.max_size = expected, access.max_size
    return release


def _open(source: str, access: Access) -> Release:
    path = Path(source).parent if Path(source).name in (DESIGN, MANIFEST) else Path(source)
    if os.path.exists(source) and (path / DESIGN).is_file():  # noqa: PTH110
        release = Release.from_folder(path, source)
        release.short_name = Path(os.path.abspath(path)).name  # noqa: PTH100
        return release
    from verify.sources.searching import find_release

    return find_release(source, access)


def _parse_digest(text: str) -> str:
    digest = re.fullmatch(r"(?:sha-?256[:= ] *)?([0-9a-f]{64})(?:\s.*)?", text.strip().lower())
    if digest is None:
        raise VerifyError(f"--expect takes a whole SHA-256, 64 hexadecimal digits, not {text!r}.")
    return digest[1]
