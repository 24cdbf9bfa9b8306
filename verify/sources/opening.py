"""Which kind of source the user has named."""

import os
import re
import shutil
import tempfile
import weakref
from pathlib import Path

from recipes.grammar.options import nearest
from verify.files.output import require_vacant, written_aside
from verify.release.design import DESIGN
from verify.release.known import known_releases, pins
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.sources.access import Access
from verify.sources.addresses import parse_address
from verify.terms.errors import VerifyError


def open_source(source: str, access: Access, expect: str | None = None) -> Release:
    if access.refresh and access.offline:
        raise VerifyError("--refresh needs a connection, which --offline forbids.")
    expected = [] if expect is None else [_parse_digest(expect)]
    is_shadowed = os.path.isfile(Path(source) / DESIGN)  # noqa: PTH113  (a URL may be too long)
    if not is_shadowed and (pin := pins().get(source)):
        release = _open(pin.source, access)
        release.source, release.short_name = source, None
        release.default_claims = [source] if source in known_releases() else []
        expected.append(_parse_digest(pin.fingerprint))
    elif not is_shadowed and source in known_releases():
        release = Release.from_folder(known_releases()[source], source)
    else:
        release = _open(source, access)
    release.expected, release.max_size = expected, access.max_size
    return release


def copy_release(release: Release, target: Path) -> None:
    release.guard_output(target)
    require_vacant(target)
    if refused := list(release.folder.refused.items()):
        raise VerifyError("{} cannot be copied. {}".format(*refused[0]))
    with written_aside(target) as aside:
        release.folder.copy(release.folder.files, aside)


def _open(source: str, access: Access) -> Release:
    path = Path(source)
    if source and os.path.exists(source):  # noqa: PTH110
        path = path.parent if path.name in (DESIGN, MANIFEST) else path
        is_folder = path.is_dir()
        release = (
            Release.from_folder(path, source) if is_folder else _open_archive(path, source, access)
        )
        release.short_name = Path(os.path.abspath(path)).name  # noqa: PTH100
        return release
    if address := parse_address(source):
        from verify.sources.cache import obtain
        from verify.sources.tokens import without_tokens

        folder, notes = obtain(address, source, access)
        release = Release.from_folder(folder, without_tokens(source))
        release.notes = notes
        return release
    hint = nearest(source, [*known_releases(), *pins()])
    raise VerifyError(f"There is no folder, archive or known release {source!r}. {hint}")


def _open_archive(path: Path, source: str, access: Access) -> Release:
    from verify.sources.archives import unpack

    if not path.is_file():
        raise VerifyError(f"{source} is a device or a pipe. Save the archive as a file first.")
    scratch = Path(tempfile.mkdtemp(prefix="verify-release-"))
    try:
        release = Release.from_folder(unpack(path, scratch, source, access), source)
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    weakref.finalize(release.folder, shutil.rmtree, scratch, ignore_errors=True)
    release.archive = path.resolve()
    return release


def _parse_digest(text: str) -> str:
    digest = re.fullmatch(r"(?:sha-?256[:= ] *)?([0-9a-f]{64})(?:\s.*)?", text.strip().lower())
    if digest is None:
        raise VerifyError(f"--expect takes a whole SHA-256, 64 hexadecimal digits, not {text!r}.")
    return digest[1]
