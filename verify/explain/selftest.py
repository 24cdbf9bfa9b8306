"""`selftest`: plants faults in copies of a release, runs the check on each, and reads its verdict.

A copy is first checked only in the conditions where its fault should show, which is quick. If that
does not fail, the whole copy is checked, so a fault is never called unseen on a partial check.
"""

import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, get_args

from verify.explain.fault_kinds import DROPPED_GAME, KINDS, InGame, InSheet, Sign
from verify.explain.planting import Fault, GameTarget, Planted, plant_in_game, with_files
from verify.findings import Finding, Stage, VerifyError, by_code
from verify.release.claims import UNPRINTED, Claim
from verify.release.ledger import Ledger, read_ledger
from verify.release.opened import Release
from verify.release.printed import parse_printed
from verify.text import count
from verify.verdict.cells import Cell
from verify.verdict.reader import games_of
from verify.verdict.report import Report
from verify.verdict.request import Request
from verify.verdict.run import check
from verify.version import VERSION
from verify.workers import map_in_order, usable_cores


class FaultTrial(NamedTuple):
    """One planted fault, and what the check said of it that it did not say of the original."""

    kind: str
    fault: Fault
    codes: Sequence[str]  # of the findings
    is_located: bool  # by a finding
    gaps: Sequence[str]
    reservations: Sequence[str]
    is_named: bool  # by a gap or a reservation

    @property
    def sign(self) -> Sign:
        """The strongest thing that the check said."""
        if self.codes:
            return "finding"
        if self.gaps:
            return "gap"
        return "reservation" if self.reservations else "unseen"

    @property
    def falls_short(self) -> bool:
        """Whether the check said less than this kind of fault must always get."""
        always, signs = KINDS[self.kind].always, get_args(Sign)
        return always is not None and signs.index(self.sign) > signs.index(always)

    def to_json(self) -> dict[str, Any]:
        """Return the trial as the JSON lists it."""
        return {
            "kind": self.kind,
            **self.fault._asdict(),
            "codes": self.codes,
            "located": self.is_located,
            "gaps": self.gaps,
            "reservations": self.reservations,
            "named": self.is_named,
        }


@dataclass
class Selftest:
    """The result of `selftest`."""

    release: Release
    seed: int
    trials: list[FaultTrial]
    opponent_not_checked: Sequence[str]

    def tally(self, kind: str) -> dict[str, int]:
        """Count what became of the faults of one kind."""
        own = [trial for trial in self.trials if trial.kind == kind]
        signs = Counter(trial.sign for trial in own)
        return {
            "planted": len(own),
            "caught": signs["finding"],
            "located": sum(trial.is_located for trial in own),
            "gap": signs["gap"],
            "reservation": signs["reservation"],
            "named": sum(trial.is_named for trial in own),
            "unseen": signs["unseen"],
        }

    @property
    def exit_code(self) -> int:
        """1 if a fault got less than its kind must always get, and otherwise 0."""
        return int(any(trial.falls_short for trial in self.trials))

    def to_json(self) -> dict[str, Any]:
        """Return the result in the format `regent-selftest/1`."""
        return {
            "format": "regent-selftest/1",
            "version": VERSION,
            "fingerprint": self.release.fingerprint,
            "simulated": self.release.design.simulated,
            "seed": self.seed,
            "opponent_not_checked": list(self.opponent_not_checked),
            "kinds": {
                name: self.tally(name) | {"always": kind.always} for name, kind in KINDS.items()
            },
            "faults": [trial.to_json() for trial in self.trials],
        }


def run_selftest(release: Release, faults: int, seed: int, request: Request) -> Selftest:
    """Plant this many faults, taking the kinds that the release allows in turn."""
    clean = check(release, read_ledger(release), (), request)
    if clean.findings:
        opponent = ["--opponent", request.opponent] if request.opponent else []
        raise VerifyError(
            f"The release already has {count(len(clean.findings), 'finding')}, which would pass "
            f"for catches. See: {release.command('check', *opponent)}"
        )
    bench = _Bench(clean, targets_by_kind(clean), seed, request.opponent)
    kinds = [name for name in KINDS if bench.targets[name]]
    if not kinds:
        raise VerifyError(f"{release.source} has no logs to plant a fault in.")
    trials = []
    planned = enumerate(islice(cycle(kinds), faults))
    for trial in map_in_order(bench.run, planned, request.jobs or usable_cores()):
        trials.append(trial)
        request.progress("Planting faults", len(trials), faults)
    return Selftest(release, seed, trials, clean.stages.opponents.unchecked)


def targets_by_kind(clean: Report) -> dict[str, list[Any]]:
    """List, for each kind of fault, the games, claims or conclusions that can take it."""
    targets = {
        name: list(kind.change.targets(clean)) if isinstance(kind.change, InSheet) else []
        for name, kind in KINDS.items()
    }
    remarks = clean.reservations + clean.notes
    for condition in clean.release.design.conditions:
        reported = {remark.code for remark in remarks if remark.condition == condition}
        changes = {
            name: kind.change
            for name, kind in KINDS.items()
            if isinstance(kind.change, InGame) and reported.isdisjoint(kind.shows_as)
        }
        for game, line, context in games_of(clean.release, condition):
            for name, change in changes.items():
                plies = change.plies_in(game, context)
                if plies:
                    targets[name].append(GameTarget(condition, context.file, line, plies))
    return targets


class _Bench(NamedTuple):
    """All that a worker needs to run one trial."""

    clean: Report
    targets: dict[str, list[Any]]
    seed: int
    opponent: str | None

    def run(self, planned: tuple[int, str]) -> FaultTrial:
        """Plant the fault of this number and kind, and check the copy."""
        number, name = planned
        kind, random = KINDS[name], Random(f"{self.seed} {number}")
        target = random.choice(self.targets[name])
        with tempfile.TemporaryDirectory() as scratch:
            if isinstance(kind.change, InGame):
                change = kind.change.plant
                planted = plant_in_game(self.clean, change, target, random, Path(scratch))
            else:
                planted = kind.change.plant(self.clean, target, random, Path(scratch))
            news = _news(self._check_planted(planted, kind.reprints), self.clean)
        return FaultTrial(
            kind=name,
            fault=planted.fault,
            codes=list(by_code(news.findings)),
            is_located=any(_locates(finding, name, planted.fault) for finding in news.findings),
            gaps=[gap.message for gap in news.gaps],
            reservations=list(by_code(news.reservations)),
            is_named=_names(news, planted.fault),
        )

    def _check_planted(self, planted: Planted, reprints: bool) -> Report:
        """Check a copy in the fault's conditions, and then whole if that may show more."""
        ledger, only = planted.ledger, planted.conditions
        if only is not None:
            own_claims = [claim for claim in ledger.claims if _uses_only(claim, only)]
            report = self._check(planted.copy, replace(ledger, claims=tuple(own_claims)), only)
            if reprints:  # A forger also redoes the other numbers, so they cannot give it away.
                reprinted = tuple(_reprinted(cell) for cell in report.cells)
                return self._check(report.release, replace(ledger, claims=reprinted), only)
            if report.verdict == "failed":
                return report
        return self._check(planted.copy, ledger, None)

    def _check(self, copy: Release, ledger: Ledger, only: Collection[str] | None) -> Report:
        release = with_files(copy, self.clean.release, only)
        return check(release, ledger, (), Request(opponent=self.opponent, only=only))


def _uses_only(claim: Claim, conditions: Collection[str]) -> bool:
    """Tell whether a claim belongs in a check of only these conditions. A faulty row does."""
    if claim.quantity is None:
        return claim.problem is not None
    return all(name in conditions for name in claim.quantity.of.conditions)


def _reprinted(cell: Cell) -> Claim:
    """Return a cell's claim with the computed value printed in it, if it no longer matches."""
    if cell.verdict != "mismatch" and not cell.is_doubted:
        return cell.claim
    if cell.computed is None or isinstance(cell.computed, str):
        text, number = cell.computed or UNPRINTED, None
    else:
        text = f"{cell.computed:.8f}"
        number = parse_printed(text, is_count=False)
    return replace(cell.claim, row=cell.claim.row._replace(printed=text), number=number)


def _news(report: Report, clean: Report) -> Stage:
    """Return what a report says and the clean one does not, as far as its verdict bears it out."""
    if report.verdict == "failed":
        return Stage(findings=tuple(report.findings))
    known: set[tuple[str | None, ...]] = set()
    for remark in clean.gap_details + clean.reservations:
        known.update(_subjects(remark))

    def new(remarks: list[Finding]) -> tuple[Finding, ...]:
        return tuple(remark for remark in remarks if not known.issuperset(_subjects(remark)))

    # A condition may have no claim of its own, and that is no sign of the fault.
    gaps = [gap for gap in report.gap_details if gap.code != "nothing-compared"]
    return Stage(
        gaps=new(gaps) if report.verdict == "incomplete" else (),
        reservations=new(report.reservations),
    )


def _subjects(remark: Finding) -> Iterator[tuple[str | None, ...]]:
    """Yield what a gap or reservation is about. One more cut game is no new reservation."""
    for cell in remark.cells or [remark.cell]:
        yield remark.code, remark.test, remark.condition, cell


def _locates(finding: Finding, kind: str, fault: Fault) -> bool:
    """Tell whether a finding names the place of the fault.

    That is its cell, conclusion or game, or else its condition. A kind that must always be caught
    must be caught at its very ply.
    """
    if fault.condition is None:
        return (finding.cell, finding.conclusion) == (fault.cell, fault.conclusion)
    if fault.game is None or kind == DROPPED_GAME:
        return finding.condition == fault.condition
    is_at_ply = KINDS[kind].always is None or fault.ply in (None, finding.ply)
    return finding.game == fault.game and is_at_ply


def _names(news: Stage, fault: Fault) -> bool:
    """Tell whether a gap names the fault's cell or game, or a reservation its condition."""
    if fault.game is None:
        return any(fault.cell in gap.cells for gap in news.gaps)
    if news.gaps:
        return any(fault.game in gap.games for gap in news.gaps)
    return any(reservation.condition == fault.condition for reservation in news.reservations)
