"""The check. All that decides a verdict is here, or is imported from here.

Each stage returns a frozen value. No finding stops a later stage.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from recipes.calculator import Calculator
from verify.release.claims.ledger import Ledger
from verify.release.opened import Release
from verify.terms.progress import Progress, no_progress
from verify.verdict.cells.stage import Cells, judge_claims
from verify.verdict.conclusions.stage import judge_conclusions
from verify.verdict.consistency.stage import judge_relations
from verify.verdict.integrity import hash_files
from verify.verdict.logs.stage import replay_logs
from verify.verdict.opponent.stage import audit_opponent, declaring_tier1
from verify.verdict.report import Report, Stages
from verify.verdict.reservations.stage import find_reservations
from verify.verdict.study import compare_designs

if TYPE_CHECKING:
    from verify.release.manuscript.document import Manuscript
    from verify.verdict.manuscript import InManuscript


class Request(NamedTuple):
    """How the user wants it checked."""

    jobs: int | None = 1  # None: as many as help
    progress: Progress = no_progress
    strict: bool = False  # A reservation then leaves it incomplete.
    opponent: str | None = None  # held against every condition with beliefs
    rerun_opponent: bool = False


def check(
    release: Release, ledger: Ledger, manuscripts: Sequence[Manuscript], request: Request
) -> Report:
    design, progress = release.design, request.progress
    tier1 = declaring_tier1(design, *ledger.designs)
    watched = design.conditions if request.opponent else tier1
    files = hash_files(release, progress=progress)
    logs = replay_logs(release, files, jobs=request.jobs, progress=progress, watched=watched)
    opponents = audit_opponent(logs, tier1, of_every_believer=bool(request.opponent))
    if request.rerun_opponent:
        from verify.verdict.opponent.rerun import with_rerun

        opponents = with_rerun(opponents, release, logs, request.jobs, progress)
    studies = compare_designs(design, ledger, logs)
    calculator = Calculator(logs.conditions, design.bootstrap)
    cells = judge_claims(ledger.claims, logs, calculator, progress, studies.foreign)
    relations = judge_relations(cells.cells, studies.games)
    conclusions = judge_conclusions(ledger.drawn, cells.cells)
    text = _find_in_manuscript(cells, manuscripts) if manuscripts else None
    leniency = find_reservations(release, files, logs, ledger, cells, conclusions)
    stages = Stages(
        files, logs, opponents, studies, ledger, cells, leniency, relations, conclusions, text
    )
    return Report(release, stages, is_strict=request.strict)


def _find_in_manuscript(cells: Cells, manuscripts: Sequence[Manuscript]) -> InManuscript:
    from verify.verdict.manuscript import find_in_manuscript  # Few checks have a manuscript.

    return find_in_manuscript(cells.cells, manuscripts)
