"""The claims to be checked: the release's own, or those given in their place."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from recipes.grammar.options import SCORING_READINGS, nearest
from verify.files.diagnosis import read_genuine_text, sha256_of
from verify.files.text import Unreadable
from verify.release.claims.claim import Claim, parse_claim
from verify.release.claims.table import CLAIMS, Row, parse_table
from verify.release.design import DESIGN, read_design
from verify.release.known import known_releases
from verify.release.opened import Release
from verify.release.validation import near_key
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding, Stage
from verify.terms.limits import LIMITS


@dataclass(frozen=True)
class Ledger(Stage):
    claims: tuple[Claim, ...] = ()
    caveats: tuple[str, ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)  # given claims: each file's SHA-256

    def select(self, names: Iterable[str]) -> tuple[Claim, ...]:
        """A cell's name takes that cell. Any other, or one ending in `/`, takes all under it."""
        cells = {claim.row.cell for claim in self.claims}
        chosen: set[str] = set()
        for name in names:
            prefix = name.rstrip("/") + "/"
            found = {name} & cells or {cell for cell in cells if f"{cell}/".startswith(prefix)}
            if not found:
                known = [claim.row.cell for claim in self.claims]
                known += [cell.partition("/")[0] for cell in known]
                unread = "".join(f" {each.file}: {each.message}" for each in self.findings)
                raise VerifyError(f"There is no cell {name!r}. {nearest(name, known)}{unread}")
            chosen |= found
        return tuple(claim for claim in self.claims if claim.row.cell in chosen)


def release_defaults(release: Release, for_given_claims: bool = False) -> dict[str, str]:
    """A release cannot make someone else's number match by declaring a slip."""
    return {
        key: value
        for key, value in release.design.readings.items()
        if key in SCORING_READINGS and not (for_given_claims and SCORING_READINGS[key].ruled_out)
    }


def read_ledger(release: Release, given: Sequence[str] = ()) -> Ledger:
    given = given or release.default_claims
    if not given:
        return _own_ledger(release)
    defaults = release_defaults(release, for_given_claims=True)
    parts = [_given_ledger(source, defaults) for source in given]
    by_cell: dict[str, list[Claim]] = {}
    for part in parts:
        in_file: dict[str, list[Claim]] = {}
        for claim in part.claims:
            in_file.setdefault(claim.row.cell, []).append(claim)
        by_cell |= in_file
    claims = tuple(claim for claims in by_cell.values() for claim in claims)
    if len(claims) > LIMITS.claims:
        raise VerifyError(f"Together these hold more than the limit of {LIMITS.claims:,} claims.")
    return Ledger(
        claims,
        caveats=tuple(caveat for part in parts for caveat in part.caveats),
        sources={name: digest for part in parts for name, digest in part.sources.items()},
        notes=tuple(note for part in parts for note in part.notes),
    )


def _own_ledger(release: Release) -> Ledger:
    files = release.folder.files
    if CLAIMS not in files:
        message = f"It was not read. Name it {CLAIMS}, or give it with --claims."
        misnamed = (
            Finding("claims-misnamed", message, name)
            for name in files
            if "clai" in name.lower() and near_key(Path(name).stem, ("claims", CLAIMS))
        )
        return Ledger(notes=tuple(misnamed))
    try:
        rows, notes = _read_rows(files[CLAIMS], CLAIMS)
    except Unreadable as error:
        return Ledger(findings=(Finding("file-unreadable", str(error), CLAIMS, error.line),))
    claims = _parse_claims(rows, release_defaults(release), release.design.conditions)
    return Ledger(tuple(claims), notes=tuple(notes))


def _given_ledger(source: str, defaults: Mapping[str, str]) -> Ledger:
    path, known, shown_as = Path(source), known_releases(), source
    caveats = []
    if not path.is_file():
        is_known = source in known and not (path / CLAIMS).is_file()
        path, shown_as = (known[source] if is_known else path) / CLAIMS, f"{source}/{CLAIMS}"
        if not path.is_file():
            raise VerifyError(f"--claims: there is no file {source!r}. {nearest(source, known)}")
        if (beside := path.with_name(DESIGN)).is_file():
            design = read_design(beside, f"{DESIGN} in {source}")
            if design.caveat:
                caveats.append(design.caveat)
            if design.simulated:
                caveats.append(f"The claims of {source} are about simulated games.")
    try:
        rows, notes = _read_rows(path, shown_as)
    except Unreadable as error:
        place = f"{shown_as}:{error.line}" if error.line else shown_as
        raise VerifyError(f"{place} cannot be used. {error}") from None
    claims = tuple(_parse_claims(rows, defaults, None))
    return Ledger(claims, tuple(caveats), {source: sha256_of(path)}, notes=tuple(notes))


def _read_rows(path: Path, shown_as: str) -> tuple[list[Row], list[Finding]]:
    text = read_genuine_text(path)
    if text.startswith("PK\3\4"):
        raise Unreadable("It is a spreadsheet's own file or an archive. Save it as CSV.")
    return parse_table(text, shown_as)


def _parse_claims(
    rows: list[Row], defaults: Mapping[str, str], conditions: Mapping[str, object] | None
) -> list[Claim]:
    first: dict[str, Row] = {}
    return [
        parse_claim(row, defaults, conditions)
        if first.setdefault(row.cell, row) is row or not row.cell
        else Claim(row, problem=f"The cell is already named on line {first[row.cell].line}.")
        for row in rows
    ]
