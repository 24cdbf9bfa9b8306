"""Both versions checked, one after the other, and all that differs between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from recipes.grammar.fields import TIE, Value
from verify.inquire.diff.design import Declared, compare_designs, compare_other_files
from verify.inquire.diff.games import GameChanges, compare_games
from verify.release.claims.ledger import Ledger, read_ledger
from verify.release.claims.origins import CONCLUSIONS
from verify.release.opened import Release
from verify.terms.version import VERSION
from verify.verdict.run import Request, check


class Values(NamedTuple):
    printed: str
    computed: Value
    quantity: object
    is_due: bool

    def to_json(self) -> dict[str, Any]:
        return {"printed": self.printed, "computed": self.computed}

    def is_like(self, other: "Values") -> bool:
        if (self.printed, self.quantity) != (other.printed, other.quantity):
            return False
        if isinstance(self.computed, float) and isinstance(other.computed, float):
            return abs(self.computed - other.computed) <= TIE  # Sums depend on the games' order.
        return self.computed == other.computed


class Judgements(NamedTuple):
    printed: str
    recomputed: str


class Version(NamedTuple):
    """What is kept of a check, so that only one's columns are in memory at a time."""

    release: Release
    verdict: str
    findings: int
    cells: Mapping[str, Values]
    conclusions: Mapping[str, Judgements]


@dataclass(frozen=True)
class Difference:
    old: Version
    new: Version
    design: list[Declared]
    games: GameChanges
    cells: list[str]
    conclusions: list[str]
    other_files: list[str]

    @property
    def has_changes(self) -> bool:
        games = self.games.added, self.games.removed, self.games.changed
        return any((self.design, *games, self.cells, self.conclusions))

    @property
    def exit_code(self) -> int:
        """What was not read is never reported as the same."""
        if self.has_changes:
            return 1
        return 3 if self.games.unread else 0

    def to_json(self) -> dict[str, Any]:
        sides = {"old": self.old, "new": self.new}
        return {
            "format": "regent-diff/1",
            "version": VERSION,
            "releases": {key: _described(side) for key, side in sides.items()},
            "design": [each._asdict() for each in self.design],
            "games": {
                "added": self.games.added,
                "removed": self.games.removed,
                "changed": [each._asdict() for each in self.games.changed],
            },
            "cells": [
                {"cell": name}
                | {
                    k: s.cells[name].to_json() if name in s.cells else None
                    for k, s in sides.items()
                }
                for name in self.cells
            ],
            "conclusions": [
                {"conclusion": name} | {k: _judgements(side, name) for k, side in sides.items()}
                for name in self.conclusions
            ],
            "reordered": self.games.reordered,
            "other_files": self.other_files,
            "unread": self.games.unread,
        }


def compare_versions(
    old: Release, new: Release, claims: Sequence[str], request: Request, names: Mapping[str, str]
) -> Difference:
    ledgers = [read_ledger(release, claims, names=names) for release in (old, new)]
    if not any(CONCLUSIONS in release.folder.files for release in (old, new)):
        # Those of `example` lie outside its files, so a copy of it has not dropped them.
        drawn = max((ledger.drawn for ledger in ledgers), key=lambda each: len(each.conclusions))
        ledgers = [replace(ledger, drawn=drawn) for ledger in ledgers]
    before, after = _checked(old, ledgers[0], request), _checked(new, ledgers[1], request)
    alike = {
        name
        for name, values in before.cells.items()
        if name in after.cells and values.is_like(after.cells[name])
    }
    return Difference(
        before,
        after,
        design=compare_designs(old, new),
        games=compare_games(old, new, request),
        cells=[name for name in {**before.cells, **after.cells} if name not in alike],
        conclusions=[
            name
            for name in {**before.conclusions, **after.conclusions}
            if before.conclusions.get(name) != after.conclusions.get(name)
        ],
        other_files=compare_other_files(old, new),
    )


def _checked(release: Release, ledger: Ledger, request: Request) -> Version:
    report = check(release, ledger, [], request)
    cells: dict[str, Values] = {}
    for cell in report.cells:
        quantity = cell.claim.quantity
        # The release's own readings show in its design, and in the values that they change.
        meaning = quantity and (quantity.recipe.name, quantity.of, quantity.field)
        own = quantity and {key: quantity.options[key] for key in cell.claim.own_options}
        values = Values(cell.printed, cell.computed, (meaning, own), is_due=quantity is not None)
        cells.setdefault(cell.cell, values)
    # Where a name is repeated, the first row is the conclusion.
    conclusions: dict[str, Judgements] = {}
    for judged in report.conclusions:
        judgements = Judgements(judged.printed, judged.recomputed)
        conclusions.setdefault(judged.conclusion.name, judgements)
    return Version(release, report.verdict, len(report.findings), cells, conclusions)


def _described(version: Version) -> dict[str, Any]:
    design = version.release.design
    return {
        "name": design.name,
        "fingerprint": version.release.fingerprint,
        "simulated": design.simulated,
        "verdict": version.verdict,
        "findings": version.findings,
    }


def _judgements(version: Version, name: str) -> dict[str, str] | None:
    return version.conclusions[name]._asdict() if name in version.conclusions else None
