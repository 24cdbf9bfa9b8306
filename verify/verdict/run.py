"""The check. All that decides a verdict is in this function, or is imported from here.

Each stage returns a frozen value, and no finding stops a later stage. Every command that says
anything about a release calls `check`, on all of its conditions or on some.
"""

from collections.abc import Collection, Sequence
from functools import partial

from recipes.calculator import Calculator
from verify.manuscript.document import Manuscript
from verify.release.claims import CLAIMS
from verify.release.design import DESIGN
from verify.release.ledger import Ledger
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.verdict.cells import judge_claims
from verify.verdict.conclusions import judge_conclusions
from verify.verdict.consequences import with_consequences
from verify.verdict.design import compare_designs
from verify.verdict.files import hash_files
from verify.verdict.logs import replay_logs
from verify.verdict.manuscript import find_in_manuscript
from verify.verdict.omissions import find_omissions
from verify.verdict.open_readings import excuse_cells, excuse_games
from verify.verdict.opponent import audit_opponent, declaring_tier1
from verify.verdict.rederive import rederive_games
from verify.verdict.relations import judge_relations
from verify.verdict.report import Report, Stages
from verify.verdict.request import Request
from verify.verdict.reservations import find_reservations
from verify.workers import Progress, no_progress


def check(
    release: Release, ledger: Ledger, manuscripts: Sequence[Manuscript], request: Request
) -> Report:
    """Check a release's files and games, and the ledger's numbers and conclusions.

    With `request.only`, the check is partial. It reads only those conditions, and skips the
    cross-checks and conclusions, which reach across the whole study.
    """
    request.validate()
    design, is_whole = release.design, request.only is None
    tier1 = declaring_tier1(design, *ledger.designs)

    files = hash_files(release, _files_to_hash(release, request), request.progress)
    watched = design.conditions if request.opponent else tier1
    replay = partial(replay_logs, files=files, request=request, watched=watched)
    logs = excuse_games(release, ledger, replay(release), replay)
    conducts = {name: totals.conduct for name, totals in logs.totals.items()}
    opponents = audit_opponent(
        conducts, tier1 - logs.chess, of_every_believer=bool(request.opponent)
    )
    rederived = rederive_games(release, logs, request)
    studies = compare_designs(design, ledger, logs, is_whole)

    calculator = Calculator(logs.conditions, design.bootstrap)
    cells = judge_claims(ledger.claims, logs, calculator, request.progress, studies.foreign)
    logs, cells = excuse_cells(release, logs, cells, replay)
    relations = judge_relations(cells.cells, studies.games, logs.chess) if is_whole else None
    conclusions = judge_conclusions(ledger.conclusion_rows, cells.cells) if is_whole else None
    cells = with_consequences(cells, conclusions.judged if conclusions else ())
    in_manuscript = find_in_manuscript(cells.cells, manuscripts) if manuscripts else None
    omissions = find_omissions(release, files, logs, ledger, cells.cells)
    reservations = find_reservations(design, logs, ledger, cells, conclusions)

    stages = Stages(
        files=files,
        logs=logs,
        opponents=opponents,
        rederived=rederived,
        studies=studies,
        ledger=ledger,
        cells=cells,
        omissions=omissions,
        reservations=reservations,
        relations=relations,
        conclusions=conclusions,
        manuscript=in_manuscript,
    )
    return Report(
        release,
        stages.allowing(request.allow),
        is_strict=request.strict,
        is_partial=not is_whole,
        allowed=tuple(sorted(request.allow)),
    )


def examine(
    release: Release,
    only: Collection[str] | None = None,
    jobs: int | None = 1,
    progress: Progress = no_progress,
) -> Report:
    """Check a release with no claims, for the commands that only show or write its numbers."""
    return check(release, Ledger(), (), Request(jobs, progress, only=only, derives_games=False))


def _files_to_hash(release: Release, request: Request) -> set[str] | None:
    """Return the files that a partial check reads, or None for all."""
    if request.only is None:
        return None
    files = {DESIGN, CLAIMS, MANIFEST}
    for name, condition in release.design.conditions.items():
        if request.wants(name):
            files.update(condition.files)
    return files
