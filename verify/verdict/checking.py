"""The whole check."""

from collections.abc import Sequence
from typing import NamedTuple

from verify.release.claims.ledger import read_ledger
from verify.release.opened import Release
from verify.terms.progress import Progress, no_progress
from verify.verdict.consistency.stage import check_consistency
from verify.verdict.report import Report
from verify.verdict.run import Examination, examine


class Checked(NamedTuple):
    report: Report
    examination: Examination


def check_release(
    release: Release,
    claims: Sequence[str] = (),
    manuscripts: Sequence[str] = (),
    jobs: int | None = 1,
    progress: Progress = no_progress,
) -> Checked:
    ledger = read_ledger(release, claims)
    if manuscripts:  # before the long work, since a file may be unusable
        from verify.verdict.manuscript import compare_manuscript

        compared, manuscript_notes = compare_manuscript(ledger.claims, manuscripts)
    examination = examine(release, jobs=jobs, progress=progress)
    report = examination.report(ledger, ledger.claims)
    consistency = check_consistency(report.cells, release.design)
    report.relations = consistency.tested
    report.findings += consistency.findings
    report.notes += consistency.notes
    if manuscripts:
        report.manuscript = compared
        report.notes += manuscript_notes
    return Checked(report, examination)
