"""The download cache. docs/reference/sources.md gives its layout, which must stay readable.

A download becomes visible by one rename of `entry.json`, so a killed run leaves nothing that
looks whole. Folders are named for their content, so a refresh never changes one under a reader.
"""

import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import filelock
import platformdirs

from verify.files.diagnosis import sha256_of
from verify.files.folder import Folder
from verify.files.output import write_whole
from verify.sources.access import Access
from verify.sources.addresses import Address
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding


class Cached(NamedTuple):
    folder: Path
    notes: list[Finding]


def cache_folder() -> Path:
    moved = os.environ.get("VERIFY_RELEASE_CACHE")
    return Path(moved).expanduser() if moved else platformdirs.user_cache_path("verify-release")


def obtain(address: Address, source: str, access: Access) -> Cached:
    home = cache_folder() / "v1" / hashlib.sha256(address.url.encode(errors="replace")).hexdigest()
    if not access.refresh and (cached := _stored(home)):
        return cached
    if access.offline:
        state = "is damaged in" if (home / "entry.json").exists() else "is not in"
        raise VerifyError(
            f"{source} {state} the cache ({cache_folder()}), and --offline forbids a download. "
            "Run `verify-release fetch` on it while online."
        )
    home.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(home / "lock")  # The system frees it if its holder is killed.
    while not _acquire(lock):
        access.progress("Waiting for another run's download", 0, None)
    try:
        return (not access.refresh and _stored(home)) or _download(address, source, home, access)
    finally:
        shutil.rmtree(home / "partial", ignore_errors=True)
        lock.release()


def _acquire(lock: filelock.BaseFileLock) -> bool:
    try:
        return bool(lock.acquire(timeout=0.5))
    except filelock.Timeout:
        return False


def _stored(home: Path) -> Cached | None:
    """None, too, if the copy has changed on this disk: that is no fault of the authors."""
    try:
        entry = json.loads((home / "entry.json").read_bytes())
        cached = Cached(home / entry["folder"], [Finding(*note) for note in entry["notes"]])
        return cached if _name_for(cached.folder) == entry["folder"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _download(address: Address, source: str, home: Path, access: Access) -> Cached:
    from verify.sources.remote import Download

    scratch = home / "partial"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    download = Download(source, scratch, access)
    root = download.run(address)
    folder = home / _name_for(root)
    if _name_for(folder) != folder.name:
        shutil.rmtree(folder, ignore_errors=True)
        root.rename(folder)
    notes = [(note.code, note.message, note.file) for note in download.notes]
    write_whole(home / "entry.json", json.dumps({"folder": folder.name, "notes": notes}))
    return Cached(folder, download.notes)


def _name_for(folder: Path) -> str:
    # Finder leaves this in any folder that a user looks at.
    files = [item for item in Folder(folder).files.items() if item[1].name != ".DS_Store"]
    digests = [(name, sha256_of(path)) for name, path in files]
    return hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:32]
