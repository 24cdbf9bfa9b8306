"""The download cache, and the decision whether its copy of a source may be used.

A copy is used without asking the host only if the answer cannot matter: the source names a commit
or a version, or the copy has the expected fingerprint. `--offline` also forbids asking.

The layout and the keys must stay readable to later versions. A download becomes visible by one
rename of `entry.json`, so a killed run leaves nothing that looks whole. Folders are named for their
content, so a new download never changes one under a reader.
"""

import hashlib
import json
import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import filelock
import platformdirs

from verify.files import Folder, sha256_of
from verify.findings import Finding, VerifyError
from verify.release.design import DESIGN
from verify.release.manifest import MANIFEST
from verify.sources.access import HIDDEN, Access
from verify.sources.downloads import Download, download
from verify.sources.hosts.host import Address, Link, digest_of
from verify.sources.local import Found, SourceRequest, fitting
from verify.sources.records import listed_in
from verify.sources.refusals import Unreachable
from verify.sources.transfer import EntityTag
from verify.text import quote
from verify.writing import write_whole

_ENTRY = "entry.json"
_UNRECORDED = "?"  # the place of a release in an entry from before fragments picked folders


class _Copy(NamedTuple):
    """A download that is in the cache, and has not changed on this disk."""

    download: Download
    date: datetime  # of the download
    digests: dict[str, str]  # of its files, by name

    def with_note(self, code: str, message: str) -> "_Copy":
        """Return the copy with one more note, which is not stored."""
        found = self.download.found
        found = found._replace(notes=[*found.notes, Finding(code, message)])
        return self._replace(download=self.download._replace(found=found))

    def unconfirmed(self, reason: str) -> Found:
        """Return the release with the note that its source could not be asked for changes."""
        message = (
            f"The copy that was downloaded on {self.date:%Y-%m-%d at %H:%M} UTC was used. "
            f"The source may have changed since. {reason}"
        )
        return self.with_note("cached-copy", message).download.found


def cache_folder() -> Path:
    """Return the cache's folder: VERIFY_RELEASE_CACHE, or else the user's usual one."""
    moved = os.environ.get("VERIFY_RELEASE_CACHE")
    return Path(moved).expanduser() if moved else platformdirs.user_cache_path("verify-release")


def obtain(address: Address | Link, request: SourceRequest) -> Found:
    """Return the release that is at `address` now, downloading it unless the cache has it."""
    access, whole = request.access, _home(address.url)
    home = _home(f"{address.url}#{request.fragment}") if request.fragment else whole
    entry = _entry_in(home)
    copy = None if access.refresh else _stored(home) or _stored_as_part(whole, request)
    if copy and (access.offline or _is_settled(copy, address, request.expected)):
        return copy.download.found
    if access.offline:
        state = "is damaged in" if entry else "is not in"
        raise VerifyError(
            f"{request.source} {state} the cache ({cache_folder()}). --offline forbids a download. "
            "Run `verify-release fetch` on the source while online."
        )
    if _lacks_token(address):
        advice = f"Put the link's token back in place of {HIDDEN}: {request.source}"
        if copy:
            return copy.unconfirmed(f"The host cannot be asked without a token. {advice}")
        raise VerifyError(f"The link has a hidden value. {advice}")
    with _locked(home, access):
        # Another run may have downloaded the source while this one waited.
        fresh = None if access.refresh or _entry_in(home) == entry else _stored(home)
        return fresh.download.found if fresh else _update(address, request, home, copy)


def _is_settled(copy: _Copy, address: Address | Link, expected: tuple[str, ...]) -> bool:
    """Tell whether the copy may be used without asking the host."""
    if expected:
        is_wanted = all(digest == copy.digests.get(MANIFEST) for digest in expected)
    else:
        is_unpinned = any(note.code == "version-unnamed" for note in copy.download.found.notes)
        is_wanted = isinstance(address, Address) and not (address.IS_REPLACEABLE or is_unpinned)
    if not is_wanted:
        return False
    # Hosts let authors correct a broken upload, which changes neither version nor fingerprint.
    manifest = copy.download.found.root / MANIFEST
    listed = listed_in(manifest if MANIFEST in copy.digests else None)
    return all(copy.digests.get(name) == digest for name, digest in listed.items())


def _lacks_token(address: Address | Link) -> bool:
    """Tell whether the link was copied from the kit's own output, with its secrets hidden."""
    if isinstance(address, Address) and address.token == HIDDEN:
        return True
    return bool(re.search(rf"[=?&]{HIDDEN}\b|//{HIDDEN}@", address.url))


def _update(
    address: Address | Link, request: SourceRequest, home: Path, copy: _Copy | None
) -> Found:
    """Ask the host, and store what it gives. If it cannot be reached, use the copy."""
    scratch = home / "partial"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        result = download(address, request, scratch, copy.download if copy else None)
        return result.found if copy and result is copy.download else _store(result, home)
    except VerifyError as error:
        if copy and isinstance(error, Unreachable):
            return copy.unconfirmed(str(error))
        if copy:
            error.args = (f"{error} To use the copy from {copy.date:%Y-%m-%d}, add --offline.",)
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _store(result: Download, home: Path) -> Found:
    """Move a download into `home`, and then write the entry that names it."""
    found = result.found
    folder = home / _name_for(_digests_of(found.root))
    if _name_for(_digests_of(folder)) != folder.name:
        shutil.rmtree(folder, ignore_errors=True)
        found.root.rename(folder)
    entry = {
        "folder": folder.name,
        "notes": [(note.code, note.message, note.file) for note in found.notes],
        "place": found.place,
        "identity": result.identity,
        "tags": result.tags,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    write_whole(home / _ENTRY, json.dumps(entry))
    return found._replace(root=folder)


def _stored(home: Path) -> _Copy | None:
    """Return the cached copy, or None if there is none or it has changed on this disk.

    Entries of earlier versions have only `folder`, `notes` and perhaps `place`.
    """
    try:
        entry = json.loads(_entry_in(home))
        notes = [Finding(*note) for note in entry["notes"]]
        found = Found(home / entry["folder"], entry.get("place", _UNRECORDED), notes)
        tags = {name: EntityTag(*tag) for name, tag in entry.get("tags", {}).items()}
        if "date" in entry:
            date = datetime.fromisoformat(entry["date"])
        else:
            date = datetime.fromtimestamp((home / _ENTRY).stat().st_mtime, UTC)
        digests = _digests_of(found.root)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    if _name_for(digests) != entry["folder"]:
        return None
    return _Copy(Download(found, entry.get("identity", ""), tags), date, digests)


def _stored_as_part(whole: Path, request: SourceRequest) -> _Copy | None:
    """Return the copy cached for the link without its fragment, if the fragment must mean it."""
    copy = _stored(whole) if request.fragment else None
    if not copy or sum(posixpath.basename(name) == DESIGN for name in copy.digests) > 1:
        return None
    place = copy.download.found.place
    if place != _UNRECORDED:
        return copy if fitting([place], request.fragment) else None
    if not request.access.offline:
        return None
    message = (
        f"The link's {quote('#' + request.fragment)} was ignored, because an earlier version of "
        "the kit cached the link without it. Fetch the link again while online."
    )
    return copy.with_note("fragment-ignored", message)


@contextmanager
def _locked(home: Path, access: Access) -> Iterator[None]:
    """Let one run at a time write to `home`. The system frees the lock of a run that is killed."""
    lock = filelock.FileLock(home / "lock")
    try:
        home.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.5)
            except filelock.Timeout:
                access.progress("Waiting for another run's download", 0, None)
    except OSError as error:
        raise VerifyError(
            f"The cache ({cache_folder()}) cannot be written: {error.strerror}. Name another "
            "folder in VERIFY_RELEASE_CACHE, or add --offline to use what the cache holds."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _home(url: str) -> Path:
    """Return the folder that holds the entry, the lock and the copies of one address."""
    return cache_folder() / "v1" / hashlib.sha256(url.encode(errors="replace")).hexdigest()


def _entry_in(home: Path) -> bytes:
    try:
        return (home / _ENTRY).read_bytes()
    except OSError:
        return b""


def _digests_of(folder: Path) -> dict[str, str]:
    return {
        name: sha256_of(path)
        for name, path in Folder(folder).files.items()
        if path.name != ".DS_Store"  # Finder leaves this in any folder that a user looks at.
    }


def _name_for(digests: dict[str, str]) -> str:
    """Return the name that a folder has in the cache, which is a digest of its content."""
    return digest_of(list(digests.items()))[:32]
