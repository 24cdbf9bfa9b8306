"""One condition's batches, gathered as they come, and what they come to."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from recipes.observed.corpus import Condition, Corpus
from verify.release.design import DESIGN
from verify.release.opened import Release
from verify.terms.findings import Finding, Stage
from verify.terms.limits import LIMITS
from verify.terms.phrases import count
from verify.verdict.integrity import Files
from verify.verdict.logs.batch import Examined
from verify.verdict.logs.policy import Trials
from verify.verdict.logs.repeats import Repeats
from verify.verdict.logs.roster import Roster
from verify.verdict.logs.rules_document import compare_rules


class Census(NamedTuple):
    """Of all that was read of a condition, broken games included."""

    counts: Counter[str]
    white: int
    unread: int | None  # lines that might have been games; None for any number
    has_beliefs: bool  # declared or logged
    breaches: list[Finding]  # of the opponent's policy, where that was watched
    trials: Trials


@dataclass(frozen=True)
class Replayed(Stage):
    condition: Condition | None  # None if its logs are not published
    lack: str | None  # why it is not whole
    only_lacks_games: bool = False
    rules_lack: str | None = None
    census: Census | None = None


class Gathering:
    def __init__(self, roster: Roster, repeats: Repeats) -> None:
        self.roster, self._repeats = roster, repeats
        self.unread_logs: dict[str, Finding | None] = {}  # None: the first stage has said why
        self._parts: list[Corpus] = []
        self._findings: list[Finding] = []
        self._counts: Counter[str] = Counter()
        self._invalid_lines: Counter[str] = Counter()

    def has_given_up(self, file: str) -> bool:
        return self._invalid_lines[file] >= LIMITS.invalid_lines

    def add(self, examined: Examined) -> None:
        file = examined.context.file
        found = [each for header in examined.headers for each in self.roster.add(header, file)]
        self._findings += sorted(found + examined.findings, key=lambda finding: finding.line or 0)
        for header in examined.headers:
            self._repeats.add(header, examined.context.condition, file)
        self._parts.append(examined.corpus)
        self._counts.update(examined.counts)
        self._invalid_lines[file] += examined.counts["invalid_lines"]

    def conclude(self, release: Release, files: Files) -> Replayed:
        roster, design, name = self.roster, self.roster.design, self.roster.design.name
        if not design.logs:
            return Replayed(None, f"The logs of {name} are not published.")
        unread, invalid = self._unread(), self._counts["invalid_lines"]
        lack = None
        if unread:
            lack = f"A log of {name} is missing or unreadable."
        elif lost := invalid + self._counts["broken_games"]:
            lack = f"{count(lost, 'game')} of {name} could not be read or replayed."
        repeats = self._repeats.conclude(name, roster.games)
        notes = list(repeats.notes)
        if design.games is None:
            message = "It declares no `games`, so a dropped game would go unseen."
            notes.append(Finding("games-undeclared", message, DESIGN, condition=name))
        rules = compare_rules(release, files, design, roster.revisions)
        seeds = frozenset(seed for seed in roster.seeds if seed is not None)
        counts = self._counts + roster.counts + Counter(rules_documents=int(rules.is_compared))
        census = Census(
            counts=counts,
            white=roster.white,
            unread=None if unread else invalid,
            has_beliefs=design.beliefs or counts["decisions"] > counts["decisions_without_belief"],
            breaches=roster.breaches,
            trials=roster.trials,
        )
        return Replayed(
            Condition(Corpus.joined(self._parts), roster.config or {}, seeds, rules.lines),
            lack,
            only_lacks_games=bool(lack) and not unread,
            rules_lack=rules.lack,
            census=census,
            findings=(
                *self._findings,
                *filter(None, unread),
                *roster.against_design(census.unread),
                *filter(None, [rules.fault]),
            ),
            gaps=repeats.gaps,
            reservations=repeats.reservations,
            notes=tuple(notes),
        )

    def _unread(self) -> list[Finding | None]:
        design, unread = self.roster.design, dict(self.unread_logs)
        message = f"Reading stopped at the limit of {LIMITS.invalid_lines:,} invalid lines."
        for file in filter(self.has_given_up, design.logs):
            unread[file] = Finding("file-unreadable", message, file, condition=design.name)
        return [unread[file] for file in design.logs if file in unread]
