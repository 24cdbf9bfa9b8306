"""Games that do not replay, under the other readings of the rules."""

from collections.abc import Iterator
from itertools import chain, combinations

from replay.rules import RULE_READINGS, Rules
from verify.inquire.logged import games_of, turn_only
from verify.release.opened import Release
from verify.release.records import Record
from verify.terms.phrases import count
from verify.verdict.logs.replaying import LogContext, Replay
from verify.verdict.report import Causes, Explanation, Report

_RULE_FAULTS = ("illegal-shift", "illegal-move", "result-mismatch")


def explain_games(report: Report) -> Causes:
    """The fewest changes of reading under which every game that was read replays."""
    release, causes, logs = report.release, report.causes, report.stages.logs
    findings, conditions = logs.findings, list(logs.conditions)
    failed = {(each.file, each.line): each for each in findings if each.code in _RULE_FAULTS}
    if not failed:
        return causes
    place, first = next(iter(failed.items()))
    candidates = list(_changes(release))
    # A game that failed goes first, since it usually rules out every candidate at once.
    suspect = games_of(release, str(first.condition), lambda _, file, line: (file, line) == place)
    for logged, _, context in chain(suspect, *(games_of(release, name) for name in conditions)):
        candidates = [each for each in candidates if _replays(release, logged, context, each)]
        if not candidates:
            return causes
    reading = " ".join(f"{key}={value}" for key, value in candidates[0].items())
    by_chance = len(failed) == 1
    message = (
        f"Every game replays with {reading}, the {count(len(failed), 'game')} that failed "
        "included. If the games were played so, declare it under `readings` in release.json."
    )
    if by_chance:
        message += " With one game at stake, this could be chance."
    explanation = Explanation(reading, "rules", len(failed), len(failed), by_chance, message)
    return causes._replace(explanations=(*causes.explanations, explanation))


def _changes(release: Release) -> Iterator[dict[str, str]]:
    turned = [
        (key, reading.other if release.design.reading(key) == reading.default else reading.default)
        for key, reading in RULE_READINGS.items()
    ]
    for size in range(1, len(turned) + 1):
        yield from map(dict, combinations(turned, size))


def _replays(release: Release, logged: Record, context: LogContext, change: dict[str, str]) -> bool:
    rules = Rules.from_readings(release.design.readings | change, context.rules.max_plies)
    turns = [turn_only(ply) for ply in logged["plies"]]
    replay = Replay(logged | {"plies": turns}, 0, context._replace(rules=rules))
    replay.run()
    return not any(finding.code in _RULE_FAULTS for finding in replay.findings)
