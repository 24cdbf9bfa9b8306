"""The second stage: every log of the chosen conditions, replayed and held against the design."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from recipes.observed.corpus import Condition, Corpus
from verify.files.lines import read_batches
from verify.files.text import Unreadable, read_bytes
from verify.release.design import DESIGN, ConditionDesign
from verify.release.opened import Release
from verify.terms.findings import Finding
from verify.terms.limits import LIMITS
from verify.terms.phrases import count
from verify.terms.progress import Progress, no_progress
from verify.verdict.integrity import Integrity
from verify.verdict.logs.batch import Batch, Examined, examine_batch
from verify.verdict.logs.replaying import LogContext
from verify.verdict.logs.roster import Places, Roster
from verify.verdict.logs.rules_document import rules_fault
from verify.verdict.logs.workers import map_in_order, usable_cores

_SMALL_LOGS_BYTES = 100_000
_MOST_JOBS = 8


@dataclass
class ConditionLogs:
    roster: Roster
    parts: list[Corpus] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    unread_logs: dict[str, Finding | None] = field(default_factory=dict)
    invalid_lines: Counter[str] = field(default_factory=Counter)


@dataclass
class Logs:
    """`conditions` holds the games that replay. Only one with no entry in `gaps` is whole."""

    conditions: dict[str, Condition] = field(default_factory=dict)
    gaps: dict[str, str] = field(default_factory=dict)
    only_lack_games: set[str] = field(default_factory=set)  # gaps that are single games
    rules_gaps: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


def log_context(release: Release, condition: str, file: str) -> LogContext:
    design = release.design
    beliefs = design.conditions[condition].beliefs
    return LogContext(
        file, condition, design.rules_of(condition), beliefs, design.reading("dead_squares")
    )


def check_logs(
    release: Release,
    integrity: Integrity,
    names: Iterable[str],
    jobs: int | None = 1,
    progress: Progress = no_progress,
) -> Logs:
    places: Places = {}
    designs = [release.design.conditions[name] for name in names]
    states = {design.name: ConditionLogs(Roster(design, places)) for design in designs}
    declared = [design.games for design in designs if design.logs]
    total = None if None in declared else sum(filter(None, declared))
    logs, done = Logs(), 0
    jobs = jobs or _jobs_that_help(release, designs)
    ignored_keys: dict[str, Finding] = {}
    for examined in map_in_order(examine_batch, _batches(release, integrity, states), jobs):
        file, condition, *_ = examined.context
        state = states[condition]
        if state.invalid_lines[file] >= LIMITS.invalid_lines:
            continue  # Workers may have run ahead of the limit, and the report must not show it.
        _gather(state, examined)
        for message, line in examined.ignored_keys.items():
            note = Finding("key-ignored", message, file, line, condition=condition)
            ignored_keys.setdefault(message, note)
        done += examined.counts["games"]
        progress("Replaying games", done, total)
    logs.notes += ignored_keys.values()
    for state in states.values():
        _conclude(release, integrity, state, logs)
    return logs


def _jobs_that_help(release: Release, designs: list[ConditionDesign]) -> int:
    """One process reads and gathers for all the others, so more than a few would only wait."""
    paths = filter(None, (release.folder.files.get(log) for each in designs for log in each.logs))
    is_small = sum(path.stat().st_size for path in paths) < _SMALL_LOGS_BYTES
    return 1 if is_small else min(usable_cores(), _MOST_JOBS)


def _batches(
    release: Release, integrity: Integrity, states: dict[str, ConditionLogs]
) -> Iterator[Batch]:
    for name, state in states.items():
        for file in state.roster.design.logs:
            if file in integrity.unusable:
                state.unread_logs[file] = None
                continue
            path, context = release.folder.files[file], log_context(release, name, file)
            try:
                for lines in read_batches(path, release.max_size, file not in integrity.changed):
                    if state.invalid_lines[file] >= LIMITS.invalid_lines:
                        break
                    yield Batch(context, lines)
            except Unreadable as error:
                fault = Finding("file-unreadable", str(error), file, error.line, condition=name)
                state.unread_logs[file] = fault


def _gather(state: ConditionLogs, examined: Examined) -> None:
    file = examined.context.file
    found = [each for header in examined.headers for each in state.roster.add(header, file)]
    state.findings += sorted(found + examined.findings, key=lambda finding: finding.line or 0)
    state.parts.append(examined.corpus)
    state.counts.update(examined.counts)
    state.invalid_lines[file] += examined.counts["invalid_lines"]


def _conclude(release: Release, integrity: Integrity, state: ConditionLogs, logs: Logs) -> None:
    roster, name = state.roster, state.roster.design.name
    if not roster.design.logs:
        logs.gaps[name] = f"The logs of {name} are not published."
        return
    for file, invalid in state.invalid_lines.items():
        if invalid >= LIMITS.invalid_lines:
            message = f"Reading stopped at the limit of {LIMITS.invalid_lines:,} invalid lines."
            state.unread_logs[file] = Finding("file-unreadable", message, file, condition=name)
    unread = [state.unread_logs[file] for file in roster.design.logs if file in state.unread_logs]
    invalid = state.counts["invalid_lines"]
    logs.findings += [*state.findings, *filter(None, unread)]
    logs.findings += roster.against_design(None if unread else invalid)
    logs.notes += roster.notes
    logs.counts.update(state.counts + roster.counts)
    if roster.design.games is None:
        message = "It declares no `games`, so a dropped game would go unseen."
        logs.notes.append(Finding("games-undeclared", message, DESIGN, condition=name))
    if unread:
        logs.gaps[name] = f"A log of {name} is missing or unreadable."
    elif lost := invalid + state.counts["broken_games"]:
        logs.gaps[name] = f"{count(lost, 'game')} of {name} could not be read or replayed."
        logs.only_lack_games.add(name)
    logs.conditions[name] = Condition(
        Corpus.joined(state.parts),
        roster.config or {},
        frozenset(seed for seed in roster.seeds if seed is not None),
        _check_rules(release, integrity, roster, logs),
    )
    state.parts.clear()


def _check_rules(
    release: Release, integrity: Integrity, roster: Roster, logs: Logs
) -> list[bytes] | None:
    """The lines of the condition's rules document, if they can be had."""
    name, file = roster.design.name, roster.design.rules
    if file is None:
        return None
    logs.rules_gaps[name] = f"The rules document of {name} is missing or unreadable."
    if file in integrity.unusable:
        return None
    try:
        document = read_bytes(release.folder.files[file])
    except Unreadable as error:
        logs.findings.append(Finding("file-unreadable", str(error), file, condition=name))
        return None
    if roster.revisions is not None:
        logs.counts["rules_documents"] += 1
        if fault := rules_fault(document, roster.revisions):
            logs.findings.append(Finding("rules-digest", fault, file, condition=name))
    if len(lines := document.splitlines()) > LIMITS.rules_lines:
        logs.rules_gaps[name] = f"{file} is over the limit of {LIMITS.rules_lines:,} lines."
        return None
    del logs.rules_gaps[name]
    return lines
