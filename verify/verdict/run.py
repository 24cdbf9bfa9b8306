"""The stages in order: files, logs, claims. No finding stops a later stage."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from recipes.calculator import Calculator
from verify.inquire.causes.consequence import weigh_mismatches
from verify.inquire.causes.rules import explain_games
from verify.inquire.causes.scoring import explain_cells
from verify.release.claims.claim import Claim
from verify.release.claims.ledger import Ledger
from verify.release.claims.table import CLAIMS
from verify.release.design import DESIGN
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.terms.findings import Finding
from verify.terms.phrases import count, some
from verify.terms.progress import Progress, no_progress
from verify.verdict.cells.cell import Cell
from verify.verdict.cells.findings import claim_findings, claim_notes
from verify.verdict.cells.stage import calculator_for, judge_claims
from verify.verdict.integrity import Integrity, check_files
from verify.verdict.logs.stage import Logs, check_logs
from verify.verdict.report import Report


@dataclass
class Examination:
    """A release whose files and logs have been checked, ready to be asked for numbers."""

    release: Release
    integrity: Integrity
    logs: Logs
    calculator: Calculator
    is_partial: bool
    progress: Progress

    @property
    def findings(self) -> list[Finding]:
        """Of the files and the logs."""
        return self.integrity.findings + self.logs.findings

    def describe_findings(self) -> str:
        kinds = some(dict.fromkeys(finding.code for finding in self.findings))
        return f"These logs have {count(len(self.findings), 'finding')} ({kinds})."

    def report(self, ledger: Ledger, claims: Sequence[Claim]) -> Report:
        release, integrity, logs = self.release, self.integrity, self.logs
        cells = judge_claims(claims, logs, self.calculator, self.progress)
        self.progress("Trying other readings", 0, None)
        explanations = explain_games(release, logs.findings, list(logs.conditions))
        explanations += explain_cells(cells, self.calculator)
        weigh_mismatches(cells, self.calculator)
        unread_claims = [] if CLAIMS in integrity.unusable else ledger.findings
        return Report(
            release,
            findings=self.findings + unread_claims + claim_findings(cells),
            notes=[
                *release.notes,
                *release.design.notes,
                *integrity.notes,
                *logs.notes,
                *ledger.notes,
                *claim_notes(cells),
            ],
            cells=cells,
            counts=logs.counts + Counter(files=integrity.compared),
            gaps=list(self._gaps(cells)),
            caveats=list(dict.fromkeys(filter(None, [release.design.caveat, *ledger.caveats]))),
            claim_sources=ledger.sources,
            explanations=explanations,
            is_partial=self.is_partial,
        )

    def _gaps(self, cells: Sequence[Cell]) -> Iterator[str]:
        logs, designs = self.logs, self.release.design.conditions
        if unpublished := [name for name in logs.gaps if not designs[name].logs]:
            yield f"The logs of {some(unpublished)} are not published."
        yield from (gap for name, gap in logs.gaps.items() if designs[name].logs)
        whole = {name: each for name, each in logs.conditions.items() if name not in logs.gaps}
        if empty := [name for name, condition in whole.items() if not condition.corpus.names]:
            yield f"The logs of {some(empty)} hold no game."
        if orphans := self.integrity.orphan_logs:
            yield f"{MANIFEST} lists {some(orphans)}, which no condition names: not replayed."
        if unchecked := [cell for cell in cells if cell.verdict == "unchecked"]:
            blank = sum(not cell.printed for cell in unchecked)
            of_them = f", {blank:,} of them with no printed value" if blank else ""
            yield f"{count(len(unchecked), 'cell')} could not be checked{of_them}."
        if not any(cell.agrees or cell.verdict == "mismatch" for cell in cells):
            yield "No printed number was compared with the logs."


def examine(
    release: Release,
    only: Collection[str] | None = None,
    jobs: int | None = 1,
    progress: Progress = no_progress,
) -> Examination:
    """With `only`, just those conditions' files are hashed and read."""
    designs = release.design.conditions
    names = [name for name in designs if only is None or name in only]
    files = {DESIGN, CLAIMS, MANIFEST, *(file for name in names for file in designs[name].files)}
    integrity = check_files(release, None if only is None else files, progress)
    logs = check_logs(release, integrity, names, jobs, progress)
    calculator = calculator_for(release.design, logs)
    return Examination(release, integrity, logs, calculator, only is not None, progress)
