"""A source in which the release must be sought: a pinned name, a path, a link or a DOI."""

import os
from pathlib import Path

from recipes.grammar.options import nearest
from verify.release.design import DESIGN
from verify.release.known import known_releases, pins
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.sources.access import Access
from verify.sources.layout import Wish
from verify.sources.local import open_found, open_local
from verify.sources.tokens import without_tokens
from verify.terms.errors import VerifyError


def find_release(source: str, access: Access) -> Release:
    if not (pin := pins().get(source)):
        return _find_local(source, access) or _find_remote(source, access)
    access = access._replace(raw_out=None)
    release = _find_local(pin.source, access) or _find_remote(pin.source, access)
    release.source, release.short_name, release.expected = source, None, [pin.fingerprint]
    release.default_claims = [source] if source in known_releases() else []
    return release


def _find_local(source: str, access: Access) -> Release | None:
    # A file's own name may hold a #, so the longest path that exists is taken.
    for end in [len(source), *(at for at in reversed(range(len(source))) if source[at] == "#")]:
        if os.path.exists(given := source[:end]):  # noqa: PTH110  (a URL may be too long)
            path = Path(given).parent if Path(given).name in (DESIGN, MANIFEST) else Path(given)
            release = open_local(path, Wish(given, source[end + 1 :], False, access))
            release.short_name = Path(os.path.abspath(path)).name + source[end:]  # noqa: PTH100
            return release
    return None


def _find_remote(source: str, access: Access) -> Release:
    from verify.sources.addresses import parse_remote  # It brings the library for HTTP.
    from verify.sources.cache import obtain

    if not (remote := parse_remote(source)):
        shown = without_tokens(source)
        hint = nearest(shown, [*known_releases(), *pins()])
        raise VerifyError(f"There is no folder, archive or known release {shown!r}. {hint}")
    fragment = without_tokens(f"#{remote.fragment}")[1:]
    wish = Wish(without_tokens(remote.link), fragment, True, access)
    return open_found(obtain(remote.address, wish), wish)
