"""The ledger: the claims and conclusions that a check is to judge.

They are the release's own, or those that `--claims` gives in their place: a release known by
name, a folder or a file. Several given files are merged, and `--map` renames their conditions.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from recipes.grammar.options import SCORING_READINGS, near_key, nearest
from verify.files import Unreadable, sha256_of
from verify.findings import Finding, Stage, VerifyError
from verify.limits import LIMITS
from verify.release.claims import (
    CLAIMS,
    CONCLUSIONS,
    Claim,
    Origin,
    Renaming,
    merge_claims,
    parse_claim,
    read_rows,
)
from verify.release.conclusions import ConclusionRows, read_conclusions, read_file
from verify.release.design import DESIGN, Design, read_design
from verify.release.opened import PAPER, Release, known_releases
from verify.release.sheet import SheetFile
from verify.text import Hints

_TABLES = (".csv", ".tsv", ".csv.txt", ".xlsx", ".xls", ".ods")


class ReadFrom(NamedTuple):
    """A file of claims that was read, as the report records it."""

    source: str
    sha256: str
    built_in: bool


@dataclass(frozen=True)
class Ledger(Stage):
    """The claims and conclusions to be judged, and where they came from."""

    claims: tuple[Claim, ...] = ()
    caveats: tuple[str, ...] = ()
    read_from: tuple[ReadFrom, ...] = ()
    is_given: bool = False  # in place of the release's own
    designs: tuple[Design, ...] = ()  # of the studies that given claims are about
    names: Mapping[str, str] = field(default_factory=dict)  # --map: theirs → the release's
    conclusion_rows: ConclusionRows = field(default_factory=ConclusionRows)

    @property
    def sources(self) -> dict[str, str]:
        """The SHA-256 of each file of given claims."""
        return {file.source: file.sha256 for file in self.read_from if self.is_given}


class _ClaimSource(NamedTuple):
    """One place from which claims are read."""

    name: str  # as the user gave it
    origin: Origin
    is_built_in: bool
    claims: SheetFile
    conclusions: SheetFile | None = None
    design: Design | None = None  # of the study that given claims are about


def read_ledger(
    release: Release,
    given: Sequence[str] = (),
    conclusions: Sequence[str] = (),
    names: Mapping[str, str] | None = None,
) -> Ledger:
    """Read the claims and conclusions for a release.

    `given`, `conclusions` and `names` are the values of `--claims`, `--conclusions` and `--map`.
    """
    sources = [_given_source(name) for name in given or release.default_claims]
    if sources:
        ledger = _given_ledger(sources, release_defaults(release, for_given_claims=True))
        files = [source.conclusions for source in sources]
    else:
        ledger = _own_ledger(release)
        files = [_own_conclusions(release)]
        if not files[0]:
            ledger = _with_misnamed_conclusions(ledger, release)
    if names:
        ledger = _renamed(ledger, names, release)
    cells = {claim.row.cell for claim in ledger.claims}
    conclusion_rows = read_conclusions(
        list(filter(None, files)), conclusions, cells, are_own=not sources
    )
    return replace(ledger, conclusion_rows=conclusion_rows)


def release_defaults(release: Release, for_given_claims: bool = False) -> dict[str, str]:
    """Return the scoring readings that the release declares, as default options of its claims.

    Given claims do not take a reading that the paper rules out. Otherwise a release could make
    someone else's number match by declaring a mistake.
    """
    return {
        key: value
        for key, value in release.design.readings.items()
        if key in SCORING_READINGS and not (for_given_claims and SCORING_READINGS[key].ruled_out)
    }


def select_claims(ledger: Ledger, names: Iterable[str]) -> tuple[Claim, ...]:
    """Return the claims that a user names.

    A cell's name selects that cell. Any other name, or one that ends in `/`, selects every cell
    under it.
    """
    cells = {claim.row.cell for claim in ledger.claims}
    chosen: set[str] = set()
    for name in names:
        prefix = name.rstrip("/") + "/"
        found = {name} & cells or {cell for cell in cells if f"{cell}/".startswith(prefix)}
        if not found:
            known = [claim.row.cell for claim in ledger.claims]
            known += [cell.partition("/")[0] for cell in known]
            unread = "".join(f" {fault.file}: {fault.message}" for fault in ledger.findings)
            raise VerifyError(f"There is no cell {name!r}. {nearest(name, known)}{unread}")
        chosen |= found
    return tuple(claim for claim in ledger.claims if claim.row.cell in chosen)


def _own_ledger(release: Release) -> Ledger:
    path = release.folder.files.get(CLAIMS)
    if path is None:
        return Ledger(notes=tuple(_misnamed(release.folder.files, CLAIMS)))
    known = _known_name(release)
    origin: Origin = "paper" if known == PAPER else "own"
    source = _ClaimSource(CLAIMS, origin, bool(known), SheetFile(path, CLAIMS))
    try:
        return _read(source, release_defaults(release), Hints(release.design.conditions))
    except Unreadable as error:
        return Ledger(findings=(Finding("file-unreadable", str(error), CLAIMS, error.line),))


def _misnamed(files: Iterable[str], wanted: str) -> Iterator[Finding]:
    """Yield a note for each file whose name is close to claims.csv, or to conclusions.csv."""
    noun = Path(wanted).stem
    message = f"This file was not read. Name it {wanted}, or give it with --{noun}."
    for name in files:
        if noun[:4] in name.lower() and near_key(Path(name).stem, (noun, wanted)):
            yield Finding("claims-misnamed", message, name)


def _with_misnamed_conclusions(ledger: Ledger, release: Release) -> Ledger:
    """Add a note for each such file, and a gap for a table in which no header can be found.

    The check reports one that has the header as an `unread-file`.
    """
    files = release.folder.files
    notes = tuple(_misnamed(files, CONCLUSIONS))
    gaps: list[Finding] = []
    for name in _tables(notes):
        found = read_file(SheetFile(files[name], name))
        gaps += [gap for gap in found.gaps if gap.code == "conclusions-unread"]
    return replace(ledger, gaps=(*ledger.gaps, *gaps), notes=(*ledger.notes, *notes))


def _tables(misnamed: Iterable[Finding]) -> list[str]:
    return [note.file for note in misnamed if note.file and note.file.lower().endswith(_TABLES)]


def _own_conclusions(release: Release) -> SheetFile | None:
    if _known_name(release):
        return _if_present(_built_in_conclusions(release.folder.root), CONCLUSIONS)
    return _if_present(release.folder.files.get(CONCLUSIONS), CONCLUSIONS)


def _known_name(release: Release) -> str | None:
    """Return the name by which the kit knows this release, if it is one of the kit's own."""
    for name, path in known_releases().items():
        if path.resolve() == release.folder.root:
            return name
    return None


def _built_in_conclusions(folder: Path) -> Path:
    """Find a known release's conclusions.

    Those of `example` lie beside its folder, since adding them would change its fingerprint.
    """
    beside = folder.with_name(f"{folder.name}-{CONCLUSIONS}")
    return beside if beside.is_file() else folder / CONCLUSIONS


def _if_present(path: Path | None, shown_as: str) -> SheetFile | None:
    return SheetFile(path, shown_as) if path and path.is_file() else None


def _given_source(name: str) -> _ClaimSource:
    """Find what `--claims` names. A known name comes first, so no file can pose as the paper."""
    known = known_releases()
    path = known.get(name, Path(name))
    if path.is_file():
        return _ClaimSource(name, "given", False, SheetFile(path, name))
    if not (path / CLAIMS).is_file():
        raise VerifyError(f"--claims: there is no file {name!r}. {nearest(name, known)}")
    conclusions = _built_in_conclusions(path) if name in known else path / CONCLUSIONS
    if not conclusions.is_file():
        beside = sorted(file.name for file in path.iterdir())
        for file in _tables(_misnamed(beside, CONCLUSIONS)):
            raise VerifyError(f"--claims: {name}/{file} would not be read. Name it {CONCLUSIONS}.")
    has_design = (path / DESIGN).is_file()
    return _ClaimSource(
        name=name,
        origin="paper" if name == PAPER else "given",
        is_built_in=name in known,
        claims=SheetFile(path / CLAIMS, f"{name}/{CLAIMS}"),
        conclusions=_if_present(conclusions, f"{name}/{CONCLUSIONS}"),
        design=read_design(path / DESIGN, f"{DESIGN} in {name}") if has_design else None,
    )


def _given_ledger(sources: Sequence[_ClaimSource], defaults: Mapping[str, str]) -> Ledger:
    parts = [_read_given(source, defaults) for source in sources]
    claims, replaced = merge_claims([part.claims for part in parts])
    if len(claims) > LIMITS.claims:
        raise VerifyError(f"The files hold more than the limit of {LIMITS.claims:,} claims.")
    return Ledger(
        claims,
        caveats=tuple(caveat for source in sources for caveat in _caveats(source)),
        read_from=tuple(dict.fromkeys(file for part in parts for file in part.read_from)),
        is_given=True,
        designs=tuple(source.design for source in sources if source.design),
        gaps=tuple(gap for part in parts for gap in part.gaps),
        reservations=replaced,
        notes=tuple(note for part in parts for note in part.notes),
    )


def _caveats(source: _ClaimSource) -> Iterator[str]:
    if source.design and source.design.caveat:
        yield source.design.caveat
    if source.design and source.design.simulated:
        yield f"The claims of {source.name} are about simulated games."


def _read_given(source: _ClaimSource, defaults: Mapping[str, str]) -> Ledger:
    try:
        return _read(source, defaults, None)
    except Unreadable as error:
        file = source.claims.shown_as
        place = f"{file}:{error.line}" if error.line else file
        raise VerifyError(f"{place} cannot be used. {error}") from None


def _read(source: _ClaimSource, defaults: Mapping[str, str], conditions: Hints | None) -> Ledger:
    rows, header = read_rows(*source.claims)
    first_lines: dict[str, int | None] = {}
    claims = []
    for row in rows:
        if row.cell and row.cell in first_lines:
            problem = f"This name is already used on line {first_lines[row.cell]}."
            claims.append(Claim(row, problem=problem))
        else:
            first_lines[row.cell] = row.line
            claims.append(replace(parse_claim(row, defaults, conditions), origin=source.origin))
    read_from = ReadFrom(source.name, sha256_of(source.claims.path), source.is_built_in)
    return Ledger(tuple(claims), read_from=(read_from,), gaps=header.gaps, notes=header.notes)


def _renamed(ledger: Ledger, names: Mapping[str, str], release: Release) -> Ledger:
    if not ledger.is_given:
        raise VerifyError("--map renames the conditions of --claims, and none were given.")
    theirs: list[str] = []
    for claim in ledger.claims:
        if claim.quantity:
            theirs += claim.quantity.of.conditions
    for design in ledger.designs:
        theirs += design.conditions
    renaming = Renaming(names, dict.fromkeys(theirs), release.design.conditions)
    return replace(
        ledger,
        claims=tuple(map(renaming.claim, ledger.claims)),
        designs=tuple(map(renaming.design, ledger.designs)),
        names=names,
    )
