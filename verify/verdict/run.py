"""The check. All that decides a verdict is here, or is imported from here.

Each stage returns a frozen value. No finding stops a later stage.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from recipes.calculator import Calculator
from verify.release.claims.ledger import Ledger
from verify.release.claims.table import CLAIMS
from verify.release.design import DESIGN
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.terms.findings import Finding
from verify.terms.phrases import count, some
from verify.terms.progress import Progress, no_progress
from verify.verdict.cells.stage import Cells, judge_claims
from verify.verdict.consistency.stage import judge_relations
from verify.verdict.integrity import Files, hash_files
from verify.verdict.logs.stage import Logs, replay_logs
from verify.verdict.report import Report, Stages

if TYPE_CHECKING:
    from verify.release.manuscript.text import Manuscript
    from verify.verdict.manuscript import InManuscript


class Request(NamedTuple):
    """How the user wants it checked."""

    jobs: int | None = 1  # None: as many as help
    progress: Progress = no_progress
    strict: bool = False  # A reservation then leaves it incomplete.
    opponent: str | None = None  # held against every condition with beliefs


def check(
    release: Release, ledger: Ledger, manuscripts: Sequence[Manuscript], request: Request
) -> Report:
    files = hash_files(release, progress=request.progress)
    logs = replay_logs(release, files, jobs=request.jobs, progress=request.progress)
    calculator = Calculator(logs.conditions, release.design.bootstrap)
    cells = judge_claims(ledger.claims, logs, calculator, request.progress)
    relations = judge_relations(cells.cells, release.design)
    text = _find_in_manuscript(cells, manuscripts) if manuscripts else None
    return Report(
        release, Stages(files, logs, ledger, cells, relations, text), is_strict=request.strict
    )


def check_part(
    release: Release, ledger: Ledger, conditions: Collection[str], request: Request
) -> Report:
    """For `recompute`: the ledger's cells, from the logs of these conditions alone."""
    _, files, logs, calculator = examine(release, conditions, request.jobs, request.progress)
    cells = judge_claims(ledger.claims, logs, calculator, request.progress)
    return Report(
        release, Stages(files, logs, ledger, cells), is_partial=True, is_strict=request.strict
    )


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
        return [*self.files.findings, *self.logs.findings]

    def describe_findings(self) -> str:
        kinds = some(dict.fromkeys(finding.code for finding in self.findings))
        return f"These logs have {count(len(self.findings), 'finding')} ({kinds})."


def examine(
    release: Release,
    only: Collection[str] | None = None,
    jobs: int | None = 1,
    progress: Progress = no_progress,
) -> Examination:
    """The first two stages. With `only`, just those conditions' files are hashed and read."""
    wanted = None
    if only is not None:
        designs = (each for name, each in release.design.conditions.items() if name in only)
        wanted = {DESIGN, CLAIMS, MANIFEST, *(file for each in designs for file in each.files)}
    files = hash_files(release, wanted, progress)
    logs = replay_logs(release, files, only, jobs, progress)
    return Examination(release, files, logs, Calculator(logs.conditions, release.design.bootstrap))


def _find_in_manuscript(cells: Cells, manuscripts: Sequence[Manuscript]) -> InManuscript:
    from verify.verdict.manuscript import find_in_manuscript  # Few checks have a manuscript.

    return find_in_manuscript(cells.cells, manuscripts)
