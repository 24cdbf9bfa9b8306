"""An opened release, and the releases that the kit knows by name."""

import json
import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from verify.files import MANIFESTS, Folder, Forbidden, is_litter, sha256_of
from verify.findings import Finding, VerifyError
from verify.limits import LIMITS
from verify.release.design import DESIGN, Design, read_design
from verify.release.manifest import MANIFEST
from verify.text import clip
from verify.writing import require_distinct

PAPER = "paper"  # the built-in ledger
PINS = MANIFESTS / "pins.json"


@dataclass(repr=False)
class Release:
    """A folder with a usable release.json. Nothing in it has been checked yet."""

    source: str  # as the user named it, but for any token
    folder: Folder
    design: Design
    fingerprint: str | None  # the SHA-256 of SHA256SUMS
    expected: list[str] = field(default_factory=list)  # fingerprints, from --expect and a pin
    max_size: int = LIMITS.unpacked_bytes
    notes: list[Finding] = field(default_factory=list)
    default_claims: list[str] = field(default_factory=list)  # in place of its own
    archive: Path | None = None  # the local file that it was unpacked from
    short_name: str | None = None  # of a local source: the last part of its path

    def __repr__(self) -> str:
        fingerprint = (self.fingerprint or "none")[:12]
        return f"<Release {clip(self.design.name, 40)!r}, fingerprint {fingerprint}>"

    @classmethod
    def from_folder(cls, root: Path, source: str) -> "Release":
        """Open the release in a folder, or raise VerifyError if it has no usable release.json."""
        folder = Folder(root)
        for name in folder.forbidden:
            if not is_litter(name):
                raise Forbidden(root / name)
        if DESIGN not in folder.files:
            near = folder.near_match(DESIGN)
            misnamed = f"The file is named {near}, but the name must be exact." if near else None
            reason = folder.refusal(DESIGN) or misnamed or "The file is not there."
            raise VerifyError(f"{DESIGN} in {source} cannot be used. {reason}")
        design = read_design(folder.files[DESIGN], f"{DESIGN} in {source}")
        manifest = folder.files.get(MANIFEST)
        return cls(source, folder, design, sha256_of(manifest) if manifest else None)

    @property
    def unexpected(self) -> list[Finding]:
        """A finding for each expected fingerprint that the release does not have."""
        found = self.fingerprint or "absent"
        return [
            Finding("digest-mismatch", f"The fingerprint is {found}, not {digest}.", MANIFEST)
            for digest in dict.fromkeys(self.expected)
            if digest != found
        ]

    def command(self, name: str, *arguments: object) -> str:
        """Return a command about this release, ready to paste into a shell."""
        return shlex.join(["verify-release", name, self.source, *map(str, arguments)])

    @property
    def public_source(self) -> str:
        """The source's name without the user's folders, for output that is passed on."""
        return self.short_name or self.source

    def guard_output(self, path: Path, *other_inputs: str) -> None:
        """Raise VerifyError if an output would change the release, or replace another input."""
        require_distinct(path, other_inputs)
        target = Path(os.path.realpath(path))
        if target.is_relative_to(self.folder.root) or target == self.archive:
            raise VerifyError(
                f"{path} is within the release, which is never written to. Write it elsewhere; "
                "to add it to a release of your own, move it in and run `verify-release seal`."
            )


class Pin(NamedTuple):
    """Where a release that is known by name is archived, and its fingerprint."""

    source: str
    fingerprint: str


def known_releases() -> dict[str, Path]:
    """Return the folder of each release that comes with the kit, by name."""
    return {path.parent.name: path.parent for path in sorted(MANIFESTS.glob(f"*/{DESIGN}"))}


def pins() -> dict[str, Pin]:
    """Return the releases that are known by name but archived elsewhere."""
    return {name: Pin(**pin) for name, pin in json.loads(PINS.read_bytes()).items()}
