"""The first stage: the files against SHA256SUMS and release.json."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from verify.files.diagnosis import read_genuine_text, sha256_of, stand_in, why_digest_differs
from verify.files.folder import LEADS_OUT, inner_name, is_litter
from verify.files.text import Unreadable
from verify.release.design import DESIGN
from verify.release.manifest import MANIFEST, parse_within_limit
from verify.release.opened import Release
from verify.terms.findings import Finding
from verify.terms.progress import Progress, no_progress

_LOG = re.compile(r"games/.*\.jsonl(\.gz|\.zst)?", re.IGNORECASE)
_LIKE_A_LOG = re.compile(r"^games/|\.jsonl(\.gz|\.zst)?$", re.IGNORECASE)


@dataclass
class Integrity:
    findings: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    compared: int = 0
    changed: set[str] = field(default_factory=set)  # files whose digest is wrong
    unusable: set[str] = field(default_factory=set)  # files already reported, not to be read
    orphan_logs: list[str] = field(default_factory=list)  # listed, but named by no condition

    def add(self, code: str, file: str, message: str) -> None:
        self.findings.append(Finding(code, message, file))
        if code in ("file-missing", "file-unreadable"):
            self.unusable.add(file)


def check_files(
    release: Release, only: Collection[str] | None = None, progress: Progress = no_progress
) -> Integrity:
    """`only` limits the stage to some files, for a job that reads no others."""
    result = Integrity()
    folder, needed = release.folder, release.design.files
    listed = _read_manifest(release, result)
    result.findings += release.unexpected
    names = dict.fromkeys([*(listed or {}), *needed, *folder.files, *folder.refused])
    # A file under a near name is named in the finding for the missing one, and not again.
    near_names = {folder.near_match(name) for name in names if name not in folder.files}
    stand_for_missing = near_names - needed.keys()
    for done, name in enumerate(names):
        if only is not None and name not in only:
            continue
        progress("Hashing files", done, len(names))
        is_listed = listed is not None and name in listed
        if not is_listed and name not in needed and is_litter(name):
            result.notes.append(Finding("file-ignored", "It is not listed, and was ignored.", name))
        elif refusal := LEADS_OUT if inner_name(name) is None else folder.refusal(name):
            result.add("file-unreadable", name, refusal)
        elif name not in folder.files:
            near = folder.near_match(name)
            hint = f" There is {near}, but the name must be exact." if near else ""
            if not near and (loose := name.rpartition("/")[2]) in folder.files:
                hint = f" There is a loose {loose}: Zenodo keeps no folders, so give the DOI."
            namer = MANIFEST if is_listed else DESIGN
            result.add("file-missing", name, f"{namer} names it, but it is not there.{hint}")
        elif listed is not None and is_listed:
            _compare(release, name, listed[name], result)
        elif listed is not None and name != MANIFEST and name not in stand_for_missing:
            result.add("file-unlisted", name, f"It is not in {MANIFEST}.")
    if only is None:
        result.notes += [
            Finding("file-ignored", "Git's own folder was ignored.", name)
            for name in folder.repositories
        ]
        unnamed = [name for name in listed or {} if name not in needed and not is_litter(name)]
        result.orphan_logs = list(filter(_LOG.fullmatch, unnamed))
        result.notes += [
            Finding("log-unnamed", "No condition names it, so it was not replayed.", name)
            for name in unnamed
            if _LIKE_A_LOG.search(name) and not _LOG.fullmatch(name)
        ]
    return result


def _read_manifest(release: Release, result: Integrity) -> dict[str, str] | None:
    folder = release.folder
    if MANIFEST not in folder.files:
        if MANIFEST not in folder.refused:
            near = [name for name in folder.files if name.upper().startswith(MANIFEST)]
            hint = f" There is {near[0]}, but the name must be exact." if near else ""
            result.add("file-missing", MANIFEST, f"No file's digest could be checked.{hint}")
        return None
    try:
        text = read_genuine_text(folder.files[MANIFEST])
    except Unreadable as error:
        result.add("file-unreadable", MANIFEST, str(error))
        return None
    manifest = parse_within_limit(text)
    result.findings += manifest.findings
    if manifest.is_signed:
        message = "Its PGP signature was not checked; `gpg --verify` does that."
        result.notes.append(Finding("signature-unchecked", message, MANIFEST))
    return manifest.digests


def _compare(release: Release, name: str, listed: str, result: Integrity) -> None:
    path = release.folder.files[name]
    try:
        found = sha256_of(path)
    except OSError as error:
        result.add("file-unreadable", name, f"It cannot be opened: {error.strerror}.")
        return
    result.compared += 1
    if found == listed:
        return
    if name == MANIFEST:
        cause = "A manifest cannot hold its own digest; leave that line out."
    else:
        cause = why_digest_differs(path, listed, release.max_size)
    result.add("digest-mismatch", name, f"Its SHA-256 is {found}, not {listed}. {cause}")
    result.changed.add(name)
    if stand_in(path):
        result.unusable.add(name)
