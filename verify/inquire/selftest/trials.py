"""Planted faults against the check, kind after kind, and what became of each."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, get_args

from verify.inquire.logged import games_of
from verify.inquire.selftest.kinds import DROPPED_GAME, KINDS, InGame, InSheet, Sign
from verify.inquire.selftest.planting import Fault, Place, plant_in_game
from verify.inquire.selftest.recheck import News, recheck
from verify.release.claims.ledger import read_ledger
from verify.release.opened import Release
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding, by_code
from verify.terms.phrases import count
from verify.terms.version import VERSION
from verify.verdict.logs.workers import map_in_order, usable_cores
from verify.verdict.report import Report
from verify.verdict.run import Request, check


class Trial(NamedTuple):
    kind: str
    fault: Fault
    codes: Sequence[str]  # of the findings
    is_located: bool  # by a finding
    gaps: Sequence[str]
    reservations: Sequence[str]
    is_named: bool  # by a gap or a reservation

    @property
    def sign(self) -> Sign:
        if self.codes:
            return "finding"
        return "gap" if self.gaps else "reservation" if self.reservations else "unseen"

    @property
    def falls_short(self) -> bool:
        always, signs = KINDS[self.kind].always, get_args(Sign)
        return always is not None and signs.index(self.sign) > signs.index(always)

    def to_json(self) -> dict[str, Any]:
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
    release: Release
    seed: int
    trials: list[Trial]
    opponent_not_checked: Sequence[str]

    def tally(self, kind: str) -> dict[str, int]:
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
        return int(any(trial.falls_short for trial in self.trials))

    def to_json(self) -> dict[str, Any]:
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
    clean = check(release, read_ledger(release), (), request)
    if findings := clean.findings:
        opponent = ["--opponent", request.opponent] if request.opponent else []
        raise VerifyError(
            f"The release already has {count(len(findings), 'finding')}, which would pass for "
            f"catches. See: {release.command('check', *opponent)}"
        )
    bench = _Bench(clean, targets_by_kind(clean), seed, request.opponent)
    if not (kinds := [name for name in KINDS if bench.targets[name]]):
        raise VerifyError(f"{release.source} has no logs to plant a fault in.")
    trials = []
    planned = enumerate(islice(cycle(kinds), faults))
    for trial in map_in_order(bench.run, planned, request.jobs or usable_cores()):
        trials.append(trial)
        request.progress("Planting faults", len(trials), faults)
    return Selftest(release, seed, trials, clean.stages.opponents.unchecked)


def targets_by_kind(clean: Report) -> dict[str, list[Any]]:
    found = {
        name: list(kind.change.targets(clean)) if isinstance(kind.change, InSheet) else []
        for name, kind in KINDS.items()
    }
    remarks = clean.reservations + clean.notes
    for condition in clean.release.design.conditions:
        has = {remark.code for remark in remarks if remark.condition == condition}
        changes = {
            name: kind.change
            for name, kind in KINDS.items()
            if isinstance(kind.change, InGame) and has.isdisjoint(kind.shows_as)
        }
        for game, line, context in games_of(clean.release, condition):
            for name, change in changes.items():
                if plies := change.plies_in(game, context):
                    found[name].append(Place(condition, context.file, line, plies))
    return found


class _Bench(NamedTuple):
    clean: Report
    targets: dict[str, list[Any]]
    seed: int
    opponent: str | None

    def run(self, planned: tuple[int, str]) -> Trial:
        number, name = planned
        kind, random = KINDS[name], Random(f"{self.seed} {number}")
        target, release = random.choice(self.targets[name]), self.clean.release
        with tempfile.TemporaryDirectory() as scratch:
            if isinstance(kind.change, InGame):
                planted = plant_in_game(release, kind.change.plant, target, random, Path(scratch))
            else:
                planted = kind.change.plant(self.clean, target, random, Path(scratch))
            news = recheck(self.clean, planted, kind.reprints, self.opponent)
        return Trial(
            kind=name,
            fault=planted.fault,
            codes=list(by_code(news.findings)),
            is_located=any(_locates(finding, name, planted.fault) for finding in news.findings),
            gaps=news.gaps,
            reservations=list(by_code(news.reservations)),
            is_named=_names(news, planted.fault),
        )


def _locates(finding: Finding, kind: str, fault: Fault) -> bool:
    """It names the cell, conclusion or game; a dropped game's condition; a sure kind's very ply."""
    if fault.game is None:
        return (finding.cell, finding.conclusion) == (fault.cell, fault.conclusion)
    if kind == DROPPED_GAME:
        return finding.condition == fault.condition
    is_at_ply = KINDS[kind].always is None or fault.ply in (None, finding.ply)
    return finding.game == fault.game and is_at_ply


def _names(news: News, fault: Fault) -> bool:
    """A gap names the cell or the game, or a reservation the game's condition."""
    if fault.game is None:
        return fault.cell in news.unchecked
    if news.gaps:
        return any(fault.game in gap for gap in news.gaps)
    return any(each.condition == fault.condition for each in news.reservations)
