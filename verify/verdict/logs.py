"""The second stage: replays every log of the chosen conditions, and checks it against the design.

Each log is streamed once. Batches of lines are replayed by a pure function, so any process can do
it, and their results are added up in log order. The result never depends on the number of workers.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from recipes.observed.corpus import Condition, Corpus
from verify.findings import Finding, Stage
from verify.limits import LIMITS
from verify.release.design import DESIGN, ConditionDesign
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.release.validation import IgnoredKey, uses_key
from verify.text import count, some
from verify.verdict.chess import replay_of
from verify.verdict.files import Files
from verify.verdict.game import BaseReplay, LogContext
from verify.verdict.opponent import Conduct
from verify.verdict.reader import Batch, Log, read_game_and_keys
from verify.verdict.repeats import Repeats
from verify.verdict.request import Request
from verify.verdict.roster import GamePlaces, GameSummary, Roster, compare_rules, summarise
from verify.workers import map_in_order, usable_cores

_SMALL_LOGS_BYTES = 100_000
_MOST_JOBS = 8  # One process reads and adds up for all the others, so more would only wait.


_IgnoredKeys = dict[tuple[str, str], dict[IgnoredKey, int]]  # first lines, by condition and file


class Counts(NamedTuple):
    """Totals over all that was read of a condition, broken games included."""

    counts: Counter[str]
    white: int  # games in which the model is White
    unread: int | None  # lines that might have been games; None for any number
    conduct: Conduct
    revisions: Mapping[str, Any]  # as declared, or else as the first game records them


@dataclass(frozen=True)
class Logs(Stage):
    """The replayed conditions. One is complete only if it has no entry in `lacking`."""

    conditions: Mapping[str, Condition]  # the games that replay
    lacking: Mapping[str, str]  # why a condition is not complete
    only_lack_games: frozenset[str]  # conditions that lack single games, and no whole log
    lacking_rules: Mapping[str, str]  # why a rules document cannot be compared
    totals: Mapping[str, Counts]  # for each condition that has logs
    chess: frozenset[str]  # the conditions of ordinary chess, with logs or without

    @property
    def counts(self) -> Counter[str]:
        """The counts of all conditions together."""
        together: Counter[str] = Counter()
        for totals in self.totals.values():
            together.update(totals.counts)
        return together


@dataclass
class _ReplayedBatch:
    context: LogContext
    corpus: Corpus = field(default_factory=lambda: Corpus.from_games([]))
    summaries: list[GameSummary] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    ignored_keys: dict[IgnoredKey, int] = field(default_factory=dict)  # the first line of each


@dataclass(frozen=True)
class _ReplayedCondition(Stage):
    condition: Condition | None  # None if its logs are not published
    lack: str | None  # why it is not complete
    only_lacks_games: bool = False
    rules_lack: str | None = None
    totals: Counts | None = None


def replay_logs(release: Release, files: Files, request: Request, watched: Collection[str]) -> Logs:
    """Replay the logs. The opponent's turns are kept for the `watched` conditions."""
    designs = [
        design for design in release.design.conditions.values() if request.wants(design.name)
    ]
    declared_games = [design.games for design in designs if design.logs]
    total = None if None in declared_games else sum(filter(None, declared_games))
    places: GamePlaces = {}
    repeats = Repeats()
    accumulators = {
        design.name: _Accumulator(Roster(design, places), repeats) for design in designs
    }
    ignored_keys: _IgnoredKeys = {}

    done = 0
    batches = _batches(release, files, request, accumulators, watched)
    for batch in map_in_order(_replay_batch, batches, jobs_for(release, designs, request)):
        file, condition = batch.context.file, batch.context.condition
        if accumulators[condition].has_given_up(file):
            continue  # Workers may have run ahead of the limit, and the report must not show it.
        accumulators[condition].add(batch)
        for key, line in batch.ignored_keys.items():
            ignored_keys.setdefault((condition, file), {}).setdefault(key, line)
        done += batch.counts["games"]
        request.progress("Replaying games", done, total)

    # Each accumulator is dropped as it is finished, which frees its parts.
    replayed = {name: accumulators.pop(name).finish(release, files) for name in list(accumulators)}
    chess = frozenset(design.name for design in designs if design.variant == "chess")
    return _join_conditions(replayed, chess, files, _judge_ignored_keys(release, ignored_keys))


def jobs_for(release: Release, designs: Iterable[ConditionDesign], request: Request) -> int:
    """Return the number of processes that the user asked for, or as many as these logs can use."""
    if request.jobs:
        return request.jobs
    paths = [release.folder.files.get(log) for design in designs for log in design.logs]
    size = sum(path.stat().st_size for path in paths if path)
    return 1 if size < _SMALL_LOGS_BYTES else min(usable_cores(), _MOST_JOBS)


class _Accumulator:
    """Adds up the replayed batches of one condition."""

    def __init__(self, roster: Roster, repeats: Repeats) -> None:
        self.roster, self._repeats = roster, repeats
        self.unread_logs: dict[str, Finding | None] = {}  # None: the first stage has said why
        self._parts: list[Corpus] = []
        self._findings: list[Finding] = []
        self._counts: Counter[str] = Counter()
        self._invalid_lines: Counter[str] = Counter()

    def has_given_up(self, file: str) -> bool:
        """Tell whether a log has so many invalid lines that the rest is not read."""
        return self._invalid_lines[file] >= LIMITS.invalid_lines

    def add(self, batch: _ReplayedBatch) -> None:
        """Add the next batch, in log order."""
        file, findings = batch.context.file, []
        is_chess = batch.context.variant == "chess"
        for summary in batch.summaries:
            findings += self.roster.add(summary, file)
            self._repeats.add(summary, batch.context.condition, file, is_chess)
        self._findings += sorted(findings + batch.findings, key=lambda finding: finding.line or 0)
        self._parts.append(batch.corpus)
        self._counts.update(batch.counts)
        self._invalid_lines[file] += batch.counts["invalid_lines"]

    def finish(self, release: Release, files: Files) -> _ReplayedCondition:
        """Check the whole condition against its design."""
        roster, design, name = self.roster, self.roster.design, self.roster.design.name
        if not design.logs:
            return _ReplayedCondition(None, f"The logs of {name} are not published.")
        unread_logs = self._unread_logs()
        lost_games = self._counts["invalid_lines"] + self._counts["broken_games"]
        lack = None
        if unread_logs:
            lack = f"A log of {name} is missing or unreadable."
        elif lost_games:
            lack = f"{count(lost_games, 'game')} of {name} did not replay to the end."

        notes = []
        if design.games is None:
            message = f"{name} does not declare its `games`, so a dropped game would go unseen."
            notes.append(Finding("games-undeclared", message, DESIGN, condition=name))
        rules = compare_rules(release, files, design, roster.revisions)
        counts = self._counts + roster.counts
        counts["rules_documents"] = int(rules.is_compared)
        counts["listed_again"] = self._repeats.listed_again[name]
        states_beliefs = counts["decisions"] > counts["decisions_without_belief"]
        has_beliefs = design.variant == "regent" and (design.beliefs or states_beliefs)
        repeats = self._repeats.conclude(name, roster.games, has_beliefs)
        conduct = replace(
            roster.conduct, games=roster.games, threats=counts["threats"], has_beliefs=has_beliefs
        )
        totals = Counts(
            counts=counts,
            white=roster.white,
            unread=None if unread_logs else counts["invalid_lines"],
            conduct=conduct,
            revisions=roster.revisions or {},
        )
        findings = [
            *self._findings,
            *unread_logs,
            *roster.against_design(totals.unread),
            rules.fault,
        ]
        seeds = frozenset(seed for seed in roster.seeds if seed is not None)
        return _ReplayedCondition(
            Condition(Corpus.joined(self._parts), roster.config or {}, seeds, rules.lines),
            lack,
            only_lacks_games=bool(lack) and not unread_logs,
            rules_lack=rules.lack,
            totals=totals,
            findings=tuple(finding for finding in findings if finding),
            gaps=repeats.gaps,
            reservations=repeats.reservations,
            notes=(*repeats.notes, *notes),
        )

    def _unread_logs(self) -> list[Finding | None]:
        """Return an entry for each log that was not read to its end, in the design's order."""
        design, unread = self.roster.design, dict(self.unread_logs)
        message = f"Reading stopped at the limit of {LIMITS.invalid_lines:,} invalid lines."
        for file in filter(self.has_given_up, design.logs):
            unread[file] = Finding("file-unreadable", message, file, condition=design.name)
        return [unread[file] for file in design.logs if file in unread]


def _batches(
    release: Release,
    files: Files,
    request: Request,
    accumulators: dict[str, _Accumulator],
    watched: Collection[str],
) -> Iterator[Batch]:
    """Yield the lines of every log, and tell its accumulator of a log that cannot be read."""
    for name, accumulator in accumulators.items():
        for file in accumulator.roster.design.logs:
            if file in files.unusable:
                accumulator.unread_logs[file] = None
                continue
            log = Log(release, name, file, file not in files.changed, request.only_lines)
            if name in watched:
                log.context = log.context._replace(watches_opponent=True)
            for batch in log.batches():
                if accumulator.has_given_up(file):
                    break
                yield batch
            if log.fault:
                accumulator.unread_logs[file] = Finding(
                    "file-unreadable", str(log.fault), file, log.fault.line, condition=name
                )


def _replay_batch(batch: Batch) -> _ReplayedBatch:
    """Read and replay some lines. This is what a worker runs."""
    result, games = _ReplayedBatch(batch.context), []
    for number, line in batch.lines:
        logged, ignored_keys = read_game_and_keys(line, number, batch.context)
        if isinstance(logged, Finding):
            result.findings.append(logged)
            result.counts["invalid_lines"] += 1
            continue
        replay = replay_of(logged, number, batch.context)
        game = replay.run()
        if game:
            games.append(game)
        result.findings += replay.findings
        result.summaries.append(summarise(replay))
        result.counts.update(replay.counts)
        result.counts.update(
            games=1,
            games_with_calls=bool(logged.get("calls")),
            broken_games=replay.is_broken,
            plies=replay.game.plies,
            decisions=len(replay.decisions),
            other_side_believes=_only_the_opponent_has_beliefs(replay),
            threats=sum(turn.is_threat for turn in replay.opposing_turns),
        )
        for key in ignored_keys:
            result.ignored_keys.setdefault(key, number)
    result.corpus = Corpus.from_games(games)
    return result


def _only_the_opponent_has_beliefs(replay: BaseReplay) -> bool:
    """Tell whether the beliefs are all on the other side, as when `model_color` is wrong."""
    silent = replay.counts["decisions_without_belief"]
    is_model_silent = silent > 0 and silent == len(replay.decisions)
    first_opposing = 1 if replay.logged["model_color"] == "white" else 0
    opposing_plies = replay.logged["plies"][first_opposing::2]
    return is_model_silent and any(ply.get("belief") for ply in opposing_plies)


def _judge_ignored_keys(release: Release, ignored: _IgnoredKeys) -> Stage:
    """Report each misspelt key once: as a gap if some log never uses the right spelling.

    This reads those logs again, which spares every other release the cost of watching each key.
    """
    gaps: dict[IgnoredKey, Finding] = {}
    notes: dict[IgnoredKey, Finding] = {}
    for (condition, file), first_lines in ignored.items():
        never_used = {(key.part, key.known) for key in first_lines}
        for game in Log(release, condition, file).games():
            never_used = {known for known in never_used if not uses_key(game.record, *known)}
            if not never_used:
                break
        for key, line in first_lines.items():
            found = gaps if (key.part, key.known) in never_used else notes
            found.setdefault(
                key, Finding("key-ignored", key.message, file, line, condition=condition)
            )
    only_noted = tuple(note for key, note in notes.items() if key not in gaps)
    return Stage(gaps=tuple(gaps.values()), notes=only_noted)


def _join_conditions(
    replayed: dict[str, _ReplayedCondition],
    chess: frozenset[str],
    files: Files,
    ignored_keys: Stage,
) -> Logs:
    named, parts = replayed.items(), replayed.values()
    return Logs(
        conditions={name: part.condition for name, part in named if part.condition},
        lacking={name: part.lack for name, part in named if part.lack},
        only_lack_games=frozenset(name for name, part in named if part.only_lacks_games),
        lacking_rules={name: part.rules_lack for name, part in named if part.rules_lack},
        totals={name: part.totals for name, part in named if part.totals},
        chess=chess,
        findings=tuple(finding for part in parts for finding in part.findings),
        gaps=(*_gaps(replayed, files), *ignored_keys.gaps),
        reservations=tuple(reservation for part in parts for reservation in part.reservations),
        notes=(*ignored_keys.notes, *(note for part in parts for note in part.notes)),
    )


def _gaps(replayed: dict[str, _ReplayedCondition], files: Files) -> Iterator[Finding]:
    unpublished = [name for name, part in replayed.items() if part.condition is None]
    if unpublished:
        yield Finding("logs-unpublished", f"The logs of {some(unpublished)} are not published.")
    empty = []
    for name, part in replayed.items():
        if part.condition and part.lack:
            yield Finding("logs-incomplete", part.lack, condition=name)
        elif part.condition and not part.condition.corpus.names:
            empty.append(name)
    if empty:
        yield Finding("logs-empty", f"The logs of {some(empty)} hold no game.")
    for part in replayed.values():
        yield from part.gaps
    if files.orphan_logs:
        orphans = some(files.orphan_logs)
        message = f"{MANIFEST} lists {orphans}, which no condition names. It was not replayed."
        yield Finding("unread-file", message, files.orphan_logs[0])
