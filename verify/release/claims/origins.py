"""Where claims come from: the release itself, a release known by name, a folder or a file."""

from pathlib import Path
from typing import NamedTuple

from recipes.grammar.options import nearest
from verify.release.claims.claim import Origin
from verify.release.claims.table import CLAIMS
from verify.release.design import DESIGN, Design, read_design
from verify.release.known import PAPER, known_releases
from verify.release.opened import Release
from verify.terms.errors import VerifyError

CONCLUSIONS = "conclusions.csv"


class Sheet(NamedTuple):
    path: Path
    shown_as: str


class Source(NamedTuple):
    name: str  # as the user gave it
    origin: Origin
    is_built_in: bool
    claims: Sheet | None
    conclusions: Sheet | None = None
    design: Design | None = None  # of the study that given claims are about


def own_source(release: Release) -> Source:
    root, files = release.folder.root, release.folder.files
    known = next((name for name, path in known_releases().items() if path.resolve() == root), None)
    claims = Sheet(files[CLAIMS], CLAIMS) if CLAIMS in files else None
    conclusions = _conclusions_of(root) if known else files.get(CONCLUSIONS)
    origin: Origin = "paper" if known == PAPER else "own"
    return Source(CLAIMS, origin, bool(known), claims, _sheet(conclusions, CONCLUSIONS))


def given_source(name: str) -> Source:
    """A known name is never taken for a file or folder, which could then pose as the paper."""
    known = known_releases()
    path = known.get(name, Path(name))
    if path.is_file():
        return Source(name, "given", False, Sheet(path, name))
    if not (path / CLAIMS).is_file():
        raise VerifyError(f"--claims: there is no file {name!r}. {nearest(name, known)}")
    conclusions = _conclusions_of(path) if name in known else path / CONCLUSIONS
    has_design = (path / DESIGN).is_file()
    return Source(
        name=name,
        origin="paper" if name == PAPER else "given",
        is_built_in=name in known,
        claims=Sheet(path / CLAIMS, f"{name}/{CLAIMS}"),
        conclusions=_sheet(conclusions, f"{name}/{CONCLUSIONS}"),
        design=read_design(path / DESIGN, f"{DESIGN} in {name}") if has_design else None,
    )


def _conclusions_of(built_in: Path) -> Path:
    """Those of `example` lie outside its seal, since its fingerprint is released."""
    beside = built_in.with_name(f"{built_in.name}-{CONCLUSIONS}")
    return beside if beside.is_file() else built_in / CONCLUSIONS


def _sheet(path: Path | None, shown_as: str) -> Sheet | None:
    return Sheet(path, shown_as) if path and path.is_file() else None
