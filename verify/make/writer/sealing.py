"""SHA256SUMS for a folder."""

from pathlib import Path
from typing import NamedTuple

from verify.files.folder import Folder, is_litter, leftover, sha256_of
from verify.files.json_text import json_text
from verify.files.output import write_whole
from verify.files.text import Unreadable, read_text
from verify.make.writer.drafting import draft_design
from verify.release.design import DESIGN, read_design
from verify.release.manifest import MANIFEST, parse_manifest, write_manifest
from verify.terms.errors import VerifyError
from verify.terms.phrases import quote, some


class Sealed(NamedTuple):
    name: str
    fingerprint: str
    files: dict[str, Path]  # SHA256SUMS too
    changes: list[str]  # since an earlier seal
    is_drafted: bool
    left_out: list[str]  # `.partial` files and folders


def seal_folder(root: Path, force: bool = False) -> Sealed:
    if not root.is_dir():
        raise VerifyError(f"{root} is not a folder.")
    folder = Folder(root)
    for name, reason in folder.refused.items():
        if not (is_litter(name) or leftover(name)):
            raise VerifyError(f"{name} in {root} cannot be sealed. {reason}")
    before, faults = _earlier_seal(folder)
    files = _files_to_seal(root, folder, before, force)
    left_out = {leftover(name) for name in (*folder.files, *folder.refused) if name not in files}
    digests = {name: sha256_of(path) for name, path in files.items()}
    changes = faults + [
        f"{name} ({'changed' if name in digests else 'removed'})"
        for name, digest in before.items()
        if digests.get(name) != digest
    ]
    if changes and not force:
        raise VerifyError(
            f"{root} is sealed, and differs from its seal: {some(changes, 20)}. If you meant "
            "that, seal it again with --force; its fingerprint will change."
        )
    _require_listable(digests)
    if is_drafted := DESIGN not in files:
        write_whole(root / DESIGN, json_text(draft_design(folder), indent=1) + "\n")
        files[DESIGN], digests[DESIGN] = root / DESIGN, sha256_of(root / DESIGN)
    design = read_design(files[DESIGN], f"{DESIGN} in {root}")
    if missing := [name for name in design.files if name not in files]:
        raise VerifyError(f"{DESIGN} in {root} names what is not there: {some(missing)}.")
    changes += [f"{name} (added)" for name in digests if before and name not in before]
    if changes or not before:  # A manifest that still holds keeps its bytes, and its signature.
        write_whole(root / MANIFEST, write_manifest(digests))
    files[MANIFEST] = root / MANIFEST
    return Sealed(
        design.name,
        sha256_of(files[MANIFEST]),
        files,
        changes,
        is_drafted,
        sorted(filter(None, left_out)),
    )


def _files_to_seal(
    root: Path, folder: Folder, before: dict[str, str], force: bool
) -> dict[str, Path]:
    """What an earlier seal holds stays in it, but for leftovers under --force."""
    design = folder.files.get(DESIGN)
    needed = read_design(design, f"{DESIGN} in {root}").files if design else {}

    def is_wanted(name: str) -> bool:
        if leftover(name):
            return name in needed or (name in before and not force)
        return name in before or not is_litter(name)

    return {
        name: path for name, path in folder.files.items() if name != MANIFEST and is_wanted(name)
    }


def _earlier_seal(folder: Folder) -> tuple[dict[str, str], list[str]]:
    if MANIFEST not in folder.files:
        return {}, []
    try:
        manifest = parse_manifest(read_text(folder.files[MANIFEST]))
    except Unreadable:
        return {}, [f"{MANIFEST} (unreadable)"]
    return manifest.digests, [f"{MANIFEST}:{each.line} (unreadable)" for each in manifest.findings]


def _require_listable(digests: dict[str, str]) -> None:
    for name, digest in digests.items():
        line = write_manifest({name: digest}).decode() if name.isprintable() else ""
        if parse_manifest(line).digests != {name: digest}:
            raise VerifyError(
                f"The name {quote(name)} cannot stand in {MANIFEST}. Rename the file."
            )
