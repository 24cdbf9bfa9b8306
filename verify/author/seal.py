"""Seal a folder as a release, and pack it as an archive.

Sealing writes SHA256SUMS. If the folder has no release.json, one is first drafted from the logs.
An archive holds no date, owner or order of the disk's, so the same files give the same bytes.
"""

import gzip
import re
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple

import zstandard

from recipes.quantity import CONDITION_NAME
from replay.rules import REGENT_TERMINATIONS
from verify.files import (
    Folder,
    Unreadable,
    is_litter,
    is_own_output,
    is_packaging,
    leftover,
    read_bytes,
    read_lines,
    read_text,
    sha256_of,
)
from verify.findings import VerifyError
from verify.limits import LIMITS
from verify.release.design import DESIGN, FORMAT, read_design, rules_digest
from verify.release.manifest import MANIFEST, parse_manifest, write_manifest
from verify.release.validation import InvalidJson, Record, parse_game
from verify.text import quote, some
from verify.writing import json_text, write_whole, written_aside

# A simulated game has this in its `revisions`, so the mark survives any copy of the game.
SIMULATED_MARK = {"simulated": True}

_LOG = re.compile(r".*\.jsonl(\.gz|\.zst)?", re.IGNORECASE)

Packer = Callable[[Mapping[str, Path], IO[bytes]], None]


class Sealed(NamedTuple):
    """A folder that has just been sealed."""

    name: str
    fingerprint: str
    files: dict[str, Path]  # SHA256SUMS too
    changes: list[str]  # since an earlier seal
    is_drafted: bool
    left_out: list[str]  # `.partial` files and folders


def seal_folder(root: Path, force: bool = False) -> Sealed:
    """Write SHA256SUMS for a folder. Files that differ from an earlier seal need `force`."""
    folder = _sealable_folder(root)
    before, changes = _earlier_seal(folder)
    files = _files_to_seal(root, folder, before, force)
    _refuse_hidden_files(root, files.keys() - before.keys())
    digests = {name: sha256_of(path) for name, path in files.items()}
    for name, digest in before.items():
        if digests.get(name) != digest:
            changes.append(f"{name} ({'changed' if name in digests else 'removed'})")
    if changes and not force:
        raise VerifyError(
            f"{root} is sealed, and differs from its seal: {some(changes, 20)}. If you meant "
            "that, seal it again with --force. Its fingerprint will then change."
        )
    _require_listable(digests)

    is_drafted = DESIGN not in files
    if is_drafted:
        write_design(root, _draft_design(folder.root.name, files))
        files[DESIGN] = root / DESIGN
        digests[DESIGN] = sha256_of(root / DESIGN)
    design = read_design(files[DESIGN], f"{DESIGN} in {root}")
    missing = [name for name in design.files if name not in files]
    if missing:
        raise VerifyError(f"{DESIGN} in {root} names what is not there: {some(missing)}.")

    changes += [f"{name} (added)" for name in digests if before and name not in before]
    if changes or not before:  # A manifest that still holds keeps its bytes, and its signature.
        write_whole(root / MANIFEST, write_manifest(digests))
    files[MANIFEST] = root / MANIFEST
    left_out = {leftover(name) for name in (*folder.files, *folder.refused) if name not in files}
    return Sealed(
        name=design.name,
        fingerprint=sha256_of(files[MANIFEST]),
        files=files,
        changes=changes,
        is_drafted=is_drafted,
        left_out=sorted(filter(None, left_out)),
    )


def write_design(root: Path, design: Record) -> None:
    """Write a folder's release.json."""
    write_whole(root / DESIGN, json_text(design, indent=1) + "\n")


def packer_for(archive: Path, root: Path) -> Packer:
    """Choose how to pack, by the archive's name. The archive must lie outside the release."""
    if archive.resolve().is_relative_to(root.resolve()):
        raise VerifyError(f"{archive} is within the release. Put the archive beside it.")
    for suffix, packer in _PACKERS.items():
        if archive.name.lower().endswith(suffix):
            return packer
    raise VerifyError(f"The name of the archive must end in {', '.join(_PACKERS)}.")


def pack(sealed: Sealed, archive: Path, packer: Packer) -> None:
    """Write a sealed release as an archive, with its files in a folder named after it."""
    top = re.sub(r"[^A-Za-z0-9_-]+", "-", sealed.name)[:60].strip("-_") or "release"
    with written_aside(archive) as aside, aside.open("wb") as file:
        packer({f"{top}/{name}": sealed.files[name] for name in sorted(sealed.files)}, file)


def is_simulated(game: Mapping[str, Any]) -> bool:
    """Tell whether a game is simulated: by its mark or, in older games, its player's identifier."""
    config, revisions = game.get("config"), game.get("revisions")
    if isinstance(revisions, dict) and revisions.get("simulated") is True:
        return True
    return isinstance(config, dict) and str(config.get("identifier")).startswith("simulated-")


def _sealable_folder(root: Path) -> Folder:
    if not root.is_dir():
        raise VerifyError(f"{root} is not a folder.")
    folder = Folder(root)
    for name, reason in folder.refused.items():
        if not (is_litter(name) or leftover(name)):
            raise VerifyError(f"{name} in {root} cannot be sealed. {reason}")
    return folder


def _earlier_seal(folder: Folder) -> tuple[dict[str, str], list[str]]:
    """Return the digests of the folder's SHA256SUMS, and the parts of it that cannot be read."""
    if MANIFEST not in folder.files:
        return {}, []
    try:
        manifest = parse_manifest(read_text(folder.files[MANIFEST]))
    except Unreadable:
        return {}, [f"{MANIFEST} (unreadable)"]
    faults = [f"{MANIFEST}:{fault.line} (unreadable)" for fault in manifest.findings]
    return manifest.digests, faults


def _files_to_seal(
    root: Path, folder: Folder, before: dict[str, str], force: bool
) -> dict[str, Path]:
    """Choose the files. Those of an earlier seal stay, except for leftovers under --force."""
    design = folder.files.get(DESIGN)
    needed = read_design(design, f"{DESIGN} in {root}").files if design else {}

    def is_wanted(name: str) -> bool:
        if leftover(name):
            return name in needed or (name in before and not force)
        if name in before:
            return True
        if is_litter(name) or is_own_output(folder.files[name]):
            return False
        return name in needed or not (_is_hidden(name) and is_packaging(name))

    return {
        name: path for name, path in folder.files.items() if name != MANIFEST and is_wanted(name)
    }


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") for part in name.split("/"))


def _refuse_hidden_files(root: Path, new_files: Iterable[str]) -> None:
    """Stop at a new hidden file, such as `.env`, which may hold a key that is not to be shared."""
    hidden = sorted(name for name in new_files if _is_hidden(name) and name != ".zenodo.json")
    if hidden:
        raise VerifyError(
            f"{root} was not sealed, because it holds hidden files: {some(hidden, 20)}. They may "
            "hold secrets. Move them elsewhere. To publish one, remove the dot from its name."
        )


def _require_listable(digests: dict[str, str]) -> None:
    """Refuse a file's name that would not be read back from SHA256SUMS as it was written."""
    for name, digest in digests.items():
        line = write_manifest({name: digest}).decode() if name.isprintable() else ""
        if parse_manifest(line).digests != {name: digest}:
            raise VerifyError(
                f"The name {quote(name)} cannot stand in {MANIFEST}. Rename the file."
            )


def _draft_design(name: str, files: Mapping[str, Path]) -> Record:
    """Draft release.json from the logs among the files to seal.

    No log holds the bootstrap or a condition's status.
    """
    conditions: dict[str, Record] = {}
    simulated = False
    for file, path in files.items():
        if _LOG.fullmatch(file) and not (is_litter(file) or leftover(file)):
            for game in _games(file, path):
                declared = conditions.setdefault(game["condition"], _declaration(game))
                _add_game(declared, game, file)
                simulated |= is_simulated(game)
    if not conditions:
        raise VerifyError(
            f"{name} has no {DESIGN}, and no games in a .jsonl, .jsonl.gz or .jsonl.zst file to "
            "draft one from. docs/converting.md says how to convert other logs."
        )
    rules_by_digest = {
        rules_digest(read_bytes(path)): file
        for file, path in files.items()
        if file.startswith("rules/")
    }
    for declared in conditions.values():
        if None in declared["seeds"]:
            del declared["seeds"]
        digest = str(declared.get("revisions", {}).get("rules")).lower()
        if digest in rules_by_digest:
            declared["rules"] = rules_by_digest[digest]
    mark = SIMULATED_MARK if simulated else {}
    return {"format": FORMAT, "name": name, **mark, "conditions": conditions}


def _declaration(first: Record) -> Record:
    """Start a condition's declaration, with the `config` and `revisions` of its first game."""
    embedded = {key: first[key] for key in ("config", "revisions") if first.get(key)}
    return {"logs": [], "games": 0, "model_white": 0, "seeds": [], "beliefs": False, **embedded}


def _add_game(declared: Record, game: Record, file: str) -> None:
    """Count a game in its condition's declaration."""
    if file not in declared["logs"][-1:]:
        declared["logs"].append(file)
    declared["games"] += 1
    declared["model_white"] += game["model_color"] == "white"
    declared["seeds"].append(game.get("seed"))
    declared["beliefs"] |= any(ply.get("belief") is not None for ply in game["plies"])
    if game["result"]["termination"] not in REGENT_TERMINATIONS:
        declared["variant"] = "chess"
    if game["result"]["termination"] == "horizon" and game["plies"]:
        declared.setdefault("max_plies", len(game["plies"]))


def _games(file: str, path: Path) -> Iterator[Record]:
    """Yield a log's games, or raise VerifyError unless all are valid and of one condition."""
    condition, number = None, None
    try:
        for number, line in read_lines(path, LIMITS.unpacked_bytes):  # noqa: B007
            game = parse_game(line, condition)
            condition = game["condition"]
            if not CONDITION_NAME.fullmatch(condition):
                raise InvalidJson(f"{quote(condition)} is not a valid name for a condition.")
            yield game
    except (Unreadable, InvalidJson, UnicodeDecodeError) as error:
        number = error.line if isinstance(error, Unreadable) else number
        place = f"{file}:{number}" if number else file
        raise VerifyError(f"No {DESIGN} can be drafted, because of {place}. {error}") from None


def _zip(files: Mapping[str, Path], file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, path in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, wherever it is packed
            member.external_attr = 0o100644 << 16  # a regular file that all may read
            member.compress_type = zipfile.ZIP_DEFLATED
            member.file_size = path.stat().st_size  # It decides whether ZIP64 is needed.
            with path.open("rb") as source, archive.open(member, "w") as target:
                shutil.copyfileobj(source, target)


def _tar(files: Mapping[str, Path], file: Any) -> None:
    with tarfile.open(fileobj=file, mode="w|") as archive:
        for name, path in files.items():
            member = tarfile.TarInfo(name)
            member.size = path.stat().st_size
            with path.open("rb") as source:
                archive.addfile(member, source)


def _tar_gz(files: Mapping[str, Path], file: IO[bytes]) -> None:
    with gzip.GzipFile(filename="", mode="wb", fileobj=file, mtime=0) as compressed:
        _tar(files, compressed)


def _tar_zst(files: Mapping[str, Path], file: IO[bytes]) -> None:
    with zstandard.ZstdCompressor(write_checksum=True).stream_writer(file, closefd=False) as stream:
        _tar(files, stream)


_PACKERS: dict[str, Packer] = {".zip": _zip, ".tar": _tar, ".tar.gz": _tar_gz, ".tar.zst": _tar_zst}
