"""The exit status of a command that shows numbers and compares none."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.cli.console import complain
from verify.terms.phrases import some

if TYPE_CHECKING:
    from verify.verdict.examination import Examination


def exit_status(examination: Examination, is_whole: bool) -> int:
    """It says on stderr why it is not 0."""
    if examination.findings:
        complain(f"{examination.describe_findings()} See: {examination.release.command('check')}")
        return 1
    if not is_whole:
        complain(f"Nothing is computed for {some(examination.logs.lacking)}: there are no logs.")
    return 0 if is_whole else 3
