"""Compares two versions of a release: their designs, games, numbers and conclusions.

Each version gets a whole check. How its files are named, split or compressed makes no difference.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from recipes.grammar.fields import TIE, Value
from recipes.observed.settings import changed_values
from verify.explain.pairing import GameChanges, compare_games
from verify.files import Unreadable, is_litter, read_bytes, sha256_of
from verify.release.claims import CLAIMS, CONCLUSIONS, Claim
from verify.release.design import DESIGN, ConditionDesign, rules_digest
from verify.release.ledger import Ledger, read_ledger
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.verdict.reader import design_document
from verify.verdict.request import Request
from verify.verdict.run import check
from verify.version import VERSION


class ChangedDeclaration(NamedTuple):
    """A value of release.json that differs, at a path such as `conditions/A/games`."""

    path: str
    old: Any
    new: Any


class CellValues(NamedTuple):
    """What one version prints for a cell, what its logs give, and what the cell is said to be."""

    printed: str
    computed: Value
    meaning: object
    is_due: bool  # A recipe should compute it.

    def is_like(self, other: "CellValues") -> bool:
        """Tell whether the cell is the same in both versions."""
        if (self.printed, self.meaning) != (other.printed, other.meaning):
            return False
        if isinstance(self.computed, float) and isinstance(other.computed, float):
            return abs(self.computed - other.computed) <= TIE  # Sums depend on the games' order.
        return self.computed == other.computed


class Judgements(NamedTuple):
    """Whether a conclusion holds of the printed numbers, and of those from the logs."""

    printed: str
    recomputed: str


class CheckedVersion(NamedTuple):
    """What is kept of one version's check, so that only one's games are in memory at a time."""

    release: Release
    verdict: str
    findings: int
    cells: Mapping[str, CellValues]
    conclusions: Mapping[str, Judgements]
    tests: Mapping[str, tuple[str, bool]]  # by conclusion: its test, and whether it is `uncertain`


@dataclass(frozen=True)
class ReleaseChanges:
    """All that differs between two versions. Cells, conclusions and files are given by name."""

    old: CheckedVersion
    new: CheckedVersion
    design: list[ChangedDeclaration]
    games: GameChanges
    cells: list[str]
    conclusions: list[str]
    other_files: list[str]

    @property
    def has_changes(self) -> bool:
        """Whether anything differs that counts. The order of games and other files do not."""
        games = self.games.added, self.games.removed, self.games.changed
        return any((self.design, *games, self.cells, self.conclusions))

    @property
    def exit_code(self) -> int:
        """1 for a change, 0 for none, and 3 if none was found but a log was not read whole."""
        if self.has_changes:
            return 1
        return 3 if self.games.unread else 0

    def to_json(self) -> dict[str, Any]:
        """Return the document that `diff --json` prints."""
        old, new = self.old, self.new
        return {
            "format": "regent-diff/1",
            "version": VERSION,
            "releases": {"old": _version_json(old), "new": _version_json(new)},
            "design": [change._asdict() for change in self.design],
            "games": {
                "added": self.games.added,
                "removed": self.games.removed,
                "changed": [change._asdict() for change in self.games.changed],
            },
            "cells": [
                {"cell": name, "old": _cell_json(old, name), "new": _cell_json(new, name)}
                for name in self.cells
            ],
            "conclusions": [
                {
                    "conclusion": name,
                    "old": _conclusion_json(old, name),
                    "new": _conclusion_json(new, name),
                }
                for name in self.conclusions
            ],
            "reordered": self.games.reordered,
            "other_files": self.other_files,
            "unread": self.games.unread,
        }


def compare_versions(
    old: Release, new: Release, claims: Sequence[str], request: Request, names: Mapping[str, str]
) -> ReleaseChanges:
    """Check two versions and compare them. `claims` and `names` are `--claims` and `--map`."""
    ledgers = [read_ledger(release, claims, names=names) for release in (old, new)]
    if not any(CONCLUSIONS in release.folder.files for release in (old, new)):
        # The conclusions of `example` lie outside its files, so a copy of it has not dropped them.
        conclusion_rows = max(
            (ledger.conclusion_rows for ledger in ledgers), key=lambda rows: len(rows.conclusions)
        )
        ledgers = [replace(ledger, conclusion_rows=conclusion_rows) for ledger in ledgers]
    before = _check_version(old, ledgers[0], request)
    after = _check_version(new, ledgers[1], request)
    return ReleaseChanges(
        before,
        after,
        design=_changed_declarations(old, new),
        games=compare_games(old, new, request),
        cells=_changed_cells(before.cells, after.cells),
        conclusions=_changed_conclusions(before, after),
        other_files=_changed_other_files(old, new),
    )


def _check_version(release: Release, ledger: Ledger, request: Request) -> CheckedVersion:
    """Check one version. Where a cell's or a conclusion's name repeats, the first row counts."""
    report = check(release, ledger, [], request)
    cells: dict[str, CellValues] = {}
    for cell in report.cells:
        is_due = cell.claim.quantity is not None
        values = CellValues(cell.printed, cell.computed, _meaning(cell.claim), is_due)
        cells.setdefault(cell.cell, values)
    conclusions: dict[str, Judgements] = {}
    tests: dict[str, tuple[str, bool]] = {}
    for judged in report.conclusions:
        row = judged.conclusion
        conclusions.setdefault(row.name, Judgements(judged.printed, judged.recomputed))
        tests.setdefault(row.name, ("".join(row.test.split()), row.is_uncertain))
    return CheckedVersion(release, report.verdict, len(report.findings), cells, conclusions, tests)


def _meaning(claim: Claim) -> object:
    """Return what a claim's own row says that it is, and whether it calls that `uncertain`.

    The release's readings are left out. They show in its design, and in the values they change.
    """
    quantity = claim.quantity
    if quantity is None:
        return None
    own_options = {key: quantity.options[key] for key in claim.own_options}
    return quantity.recipe.name, quantity.of, quantity.field, own_options, claim.is_uncertain


def _changed_cells(old: Mapping[str, CellValues], new: Mapping[str, CellValues]) -> list[str]:
    alike = {name for name in old.keys() & new.keys() if old[name].is_like(new[name])}
    return [name for name in {**old, **new} if name not in alike]


def _changed_conclusions(old: CheckedVersion, new: CheckedVersion) -> list[str]:
    changed = []
    for name in {**old.conclusions, **new.conclusions}:
        is_judged_alike = old.conclusions.get(name) == new.conclusions.get(name)
        if not is_judged_alike or old.tests[name] != new.tests[name]:
            changed.append(name)
    return changed


def _changed_declarations(old: Release, new: Release) -> list[ChangedDeclaration]:
    return [
        ChangedDeclaration("/".join(path), _without_nulls(before), _without_nulls(after))
        for path, before, after in changed_values(_declarations(old), _declarations(new))
    ]


def _declarations(release: Release) -> dict[str, Any]:
    """Return release.json with each default in one spelling, and without the names of files."""
    design, document = release.design, design_document(release)
    conditions = {
        name: declared | _condition_in_full(release, design.conditions[name])
        for name, declared in document["conditions"].items()
    }
    return document | {
        "simulated": design.simulated,
        "bootstrap": design.bootstrap._asdict(),
        "readings": design.readings,
        "converted_from": None,
        "conditions": conditions,
    }


def _condition_in_full(release: Release, condition: ConditionDesign) -> dict[str, Any]:
    """Return the keys of a condition that can be spelt in several ways, each in one of them."""
    is_chess = condition.variant == "chess"
    return {
        "logs": None,
        "variant": "chess" if is_chess else None,
        "beliefs": None if is_chess and not condition.beliefs else condition.beliefs,
        "seeds": None if condition.seeds is None else sorted(condition.seeds),
        "rules": condition.rules and _describe_rules(release, condition.rules),
    }


def _describe_rules(release: Release, file: str) -> str:
    try:
        return f"sha256:{rules_digest(read_bytes(release.folder.files[file]))}"
    except (KeyError, Unreadable):
        return f"{file}, which cannot be read"


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if item is not None}


def _changed_other_files(old: Release, new: Release) -> list[str]:
    """Name the further files whose bytes the other version does not have, under any name."""
    before, after = _other_digests(old), _other_digests(new)
    in_both = set(before.values()) & set(after.values())
    files = [*before.items(), *after.items()]
    return sorted({name for name, digest in files if digest not in in_both})


def _other_digests(release: Release) -> dict[str, str]:
    """Return the digest of each file that is neither design, log, rules nor claims."""
    compared = {DESIGN, MANIFEST, CLAIMS, *release.design.files}
    return {
        name: sha256_of(path)
        for name, path in release.folder.files.items()
        if name not in compared and not is_litter(name)
    }


def _version_json(version: CheckedVersion) -> dict[str, Any]:
    design = version.release.design
    return {
        "name": design.name,
        "fingerprint": version.release.fingerprint,
        "simulated": design.simulated,
        "verdict": version.verdict,
        "findings": version.findings,
    }


def _cell_json(version: CheckedVersion, name: str) -> dict[str, Any] | None:
    values = version.cells.get(name)
    return {"printed": values.printed, "computed": values.computed} if values else None


def _conclusion_json(version: CheckedVersion, name: str) -> dict[str, str] | None:
    judgements = version.conclusions.get(name)
    return judgements._asdict() if judgements else None
