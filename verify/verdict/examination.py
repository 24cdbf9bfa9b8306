"""The same stages on part of a release, for `recompute` and for commands that only show numbers."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from recipes.calculator import Calculator
from verify.release.claims.ledger import Ledger
from verify.release.claims.table import CLAIMS
from verify.release.design import DESIGN
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.terms.findings import Finding
from verify.terms.phrases import count, some
from verify.terms.progress import Progress, no_progress
from verify.verdict.cells.stage import judge_claims
from verify.verdict.integrity import Files, hash_files
from verify.verdict.logs.stage import Logs, replay_logs
from verify.verdict.opponent.stage import audit_opponent, declaring_tier1
from verify.verdict.report import Report, Stages
from verify.verdict.reservations.stage import find_reservations
from verify.verdict.run import Request
from verify.verdict.study import compare_designs


def check_part(
    release: Release, ledger: Ledger, conditions: Collection[str], request: Request
) -> Report:
    """For `recompute`: the ledger's cells, from the logs of these conditions alone."""
    tier1 = declaring_tier1(release.design, *ledger.designs)
    _, files, logs, calculator = examine(release, conditions, request.jobs, request.progress, tier1)
    opponents = audit_opponent(logs, tier1)
    printed = [claim.quantity for claim in ledger.claims if claim.quantity and claim.is_printed]
    compared = {name for quantity in printed for name in quantity.of.conditions}
    studies = compare_designs(release.design, ledger, logs, compared)
    cells = judge_claims(ledger.claims, logs, calculator, request.progress, studies.foreign)
    leniency = find_reservations(release, files, logs, ledger, cells, conclusions=None)
    stages = Stages(files, logs, opponents, studies, ledger, cells, leniency)
    return Report(release, stages, is_strict=request.strict, is_partial=True)


class Examination(NamedTuple):
    """A release whose files and logs have been checked, ready to be asked for numbers."""

    release: Release
    files: Files
    logs: Logs
    calculator: Calculator

    @classmethod
    def behind(cls, report: Report) -> Examination:
        stages = report.stages
        return cls(report.release, stages.files, stages.logs, stages.cells.calculator)

    @property
    def findings(self) -> list[Finding]:
        opponents = audit_opponent(self.logs, declaring_tier1(self.release.design))
        return [*self.files.findings, *self.logs.findings, *opponents.findings]

    def describe_findings(self) -> str:
        kinds = some(dict.fromkeys(finding.code for finding in self.findings))
        return f"These logs have {count(len(self.findings), 'finding')} ({kinds})."


def examine(
    release: Release,
    only: Collection[str] | None = None,
    jobs: int | None = 1,
    progress: Progress = no_progress,
    watched: Collection[str] = (),
) -> Examination:
    """The first two stages. With `only`, just those conditions' files are hashed and read."""
    wanted = None
    if only is not None:
        designs = (each for name, each in release.design.conditions.items() if name in only)
        wanted = {DESIGN, CLAIMS, MANIFEST, *(file for each in designs for file in each.files)}
    files = hash_files(release, wanted, progress)
    logs = replay_logs(release, files, only, jobs, progress, watched)
    return Examination(release, files, logs, Calculator(logs.conditions, release.design.bootstrap))
