"""The whole check."""

from collections.abc import Sequence
from typing import NamedTuple

from verify.claims.ledger import read_ledger
from verify.examination import Examination, examine
from verify.progress import Progress, no_progress
from verify.release import Release
from verify.report import Report


class Checked(NamedTuple):
    report: Report
    examination: Examination


def check_release(
    release: Release, claims: Sequence[str] = (), jobs: int = 1, progress: Progress = no_progress
) -> Checked:
    ledger = read_ledger(release, claims)
    examination = examine(release, jobs=jobs, progress=progress)
    return Checked(examination.report(ledger, ledger.claims), examination)
