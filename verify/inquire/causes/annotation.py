"""A copy of a report, with the causes of what it found."""

from collections.abc import Callable
from dataclasses import replace

from verify.inquire.causes.consequence import weigh_mismatches
from verify.inquire.causes.conversion.diagnosis import explain_conversion
from verify.inquire.causes.names import propose_names
from verify.inquire.causes.rules import explain_games
from verify.inquire.causes.scoring import explain_cells
from verify.terms.findings import Finding
from verify.terms.phrases import clip
from verify.verdict.report import Causes, Report

# In order. Each gives the report's `causes` with its own added, so none can touch a verdict.
CAUSES: list[Callable[[Report], Causes]] = [
    explain_games,
    explain_cells,
    weigh_mismatches,
    explain_conversion,
    propose_names,
]


def with_causes(report: Report) -> Report:
    for cause in CAUSES:
        try:
            causes = cause(report)
        except Exception as error:
            message = (
                f"The kit failed while it looked for causes ({type(error).__name__}: "
                f"{clip(str(error))}). The verdict stands, but a finding may lack its explanation."
            )
            notes = (*report.causes.notes, Finding("cause-failed", message))
            causes = report.causes._replace(notes=notes)
        report = replace(report, causes=causes)
    return report
