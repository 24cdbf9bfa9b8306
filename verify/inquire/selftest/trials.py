"""Planted faults against the check.

Each trial runs the check's own stages on the condition or the cell that was changed. What lies
in other files is as it was in the clean check, and is taken from there.
"""

import tempfile
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from recipes.calculator import Calculator
from verify.inquire.selftest.faults import DIGIT, KINDS
from verify.inquire.selftest.planting import (
    Fault,
    Place,
    places_by_kind,
    plant_in_claims,
    plant_in_game,
)
from verify.release.claims.claim import Claim
from verify.release.claims.ledger import read_ledger
from verify.release.opened import Release
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding
from verify.terms.phrases import count
from verify.terms.progress import Progress, no_progress
from verify.terms.version import VERSION
from verify.verdict.cells.stage import judge_claims
from verify.verdict.logs.workers import map_in_order, usable_cores
from verify.verdict.report import Report
from verify.verdict.run import Request, check, examine


class Trial(NamedTuple):
    fault: Fault
    codes: list[str]  # of the findings; with none, it went unseen
    is_located: bool


@dataclass
class Selftest:
    release: Release
    seed: int
    trials: list[Trial]

    def tally(self, kind: str) -> dict[str, int]:
        own = [trial for trial in self.trials if trial.fault.kind == kind]
        return {
            "planted": len(own),
            "caught": sum(bool(trial.codes) for trial in own),
            "located": sum(trial.is_located for trial in own),
        }

    @property
    def unseen(self) -> list[Fault]:
        return [trial.fault for trial in self.trials if not trial.codes]

    @property
    def exit_code(self) -> int:
        return int(any(KINDS[fault.kind].is_sure for fault in self.unseen))

    def to_json(self) -> dict[str, Any]:
        return {
            "format": "regent-selftest/1",
            "version": VERSION,
            "fingerprint": self.release.fingerprint,
            "simulated": self.release.design.simulated,
            "seed": self.seed,
            "kinds": {kind: self.tally(kind) for kind in KINDS},
            "faults": [
                trial.fault._asdict() | {"codes": trial.codes, "located": trial.is_located}
                for trial in self.trials
            ],
        }


def run_selftest(
    release: Release, faults: int, seed: int, jobs: int | None = 1, progress: Progress = no_progress
) -> Selftest:
    clean = check(release, read_ledger(release), (), Request(jobs, progress))
    if findings := clean.findings:
        raise VerifyError(
            f"The release already has {count(len(findings), 'finding')}, which would pass for "
            f"catches. See: {release.command('check')}"
        )
    bench = _Bench(clean, seed)
    kinds = [kind for kind in KINDS if bench.places[kind] or (kind == DIGIT and bench.numbers)]
    if not kinds:
        raise VerifyError(f"{release.source} has no logs to plant a fault in.")
    trials = []
    planned = enumerate(islice(cycle(kinds), faults))
    for trial in map_in_order(bench.run, planned, jobs or usable_cores()):
        trials.append(trial)
        progress("Planting faults", len(trials), faults)
    return Selftest(release, seed, trials)


class _Bench:
    def __init__(self, clean: Report, seed: int) -> None:
        self.release, self.seed = clean.release, seed
        self.logs, self.calculator = clean.stages.logs, clean.stages.cells.calculator
        self.claims = [cell.claim for cell in clean.cells]
        self.numbers = [c.claim for c in clean.cells if c.agrees and c.claim.number]
        self.places = places_by_kind(self.release)

    def run(self, planned: tuple[int, str]) -> Trial:
        number, kind = planned
        random = Random(f"{self.seed} {number}")
        with tempfile.TemporaryDirectory() as scratch:
            if kind == DIGIT:
                fault, findings = self._in_claims(
                    random.choice(self.numbers), random, Path(scratch)
                )
            else:
                place = random.choice(self.places[kind])
                fault, findings = self._in_game(kind, place, random, Path(scratch))
        codes: list[str] = list(dict.fromkeys(finding.code for finding in findings))
        return Trial(fault, codes, any(_locates(finding, fault) for finding in findings))

    def _in_claims(
        self, target: Claim, random: Random, scratch: Path
    ) -> tuple[Fault, list[Finding]]:
        fault, copy = plant_in_claims(self.release, self.claims, target, random, scratch)
        changed = read_ledger(copy).select([target.row.cell])
        return fault, list(judge_claims(changed, self.logs, self.calculator).findings)

    def _in_game(
        self, kind: str, place: Place, random: Random, scratch: Path
    ) -> tuple[Fault, list[Finding]]:
        fault, copy = plant_in_game(self.release, kind, place, random, scratch)
        examination = examine(copy, [place.condition])
        if examination.findings:
            return fault, examination.findings
        logs = replace(
            self.logs, conditions={**self.logs.conditions, **examination.logs.conditions}
        )
        bearing = [
            c for c in self.claims if c.quantity and place.condition in c.quantity.of.conditions
        ]
        calculator = Calculator(logs.conditions, copy.design.bootstrap)
        return fault, list(judge_claims(bearing, logs, calculator).findings)


def _locates(finding: Finding, fault: Fault) -> bool:
    """It names the cell; a dropped game's condition; or the game, and a sure kind's very ply."""
    kind = KINDS[fault.kind]
    if fault.cell is not None:
        return finding.cell == fault.cell
    if kind.copies == 0:
        return finding.condition == fault.condition
    return finding.game == fault.game and (not kind.is_sure or fault.ply in (None, finding.ply))
