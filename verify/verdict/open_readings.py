"""Keeps the kit's own guess at an open point of the paper from becoming an accusation.

The kit's default settles each point that the paper leaves open. Authors who write a release for the
kit accept those defaults, or declare others. But logs that a reader converted, and the paper's own
numbers, never met them. If one other reading clears every error of a kind there, and causes none,
the errors become the gap `open-reading`.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from recipes.grammar.options import SCORING_READINGS
from replay.rules import RULE_READINGS, Reading
from verify.findings import Finding
from verify.release.design import DESIGN
from verify.release.ledger import Ledger
from verify.release.opened import Release
from verify.text import count, describe_reading, some
from verify.verdict.cells import Cell, Cells, stage_of
from verify.verdict.logs import Logs
from verify.verdict.readings import (
    breaks_a_cell,
    first_change_that_replays,
    games_against_the_rules,
    readings_that_match,
)

Replayer = Callable[[Release], Logs]  # replays the logs of a release, as the check just did


def excuse_games(release: Release, ledger: Ledger, logs: Logs, replay: Replayer) -> Logs:
    """Replace the errors against the rules by a gap, if one open reading clears them all."""
    is_papers = any(claim.origin == "paper" for claim in ledger.claims)
    if not (release.design.is_converted or is_papers):
        return logs
    changes = [{key: value} for key, value in _undeclared(release, RULE_READINGS).items()]
    change = first_change_that_replays(release, logs, changes)
    if change is None:
        return logs
    [(key, value)] = change.items()
    failed = games_against_the_rules(logs).values()
    conditions = list(dict.fromkeys(str(finding.condition) for finding in failed))
    message = (
        f"Under the kit's default rules, {count(len(failed), 'game')} of {some(conditions)} "
        f"would not replay. Every game does if {describe_reading(key, value)}. "
        + _advice(key, value)
    )
    games = tuple(str(finding.game) for finding in failed)
    gap = Finding("open-reading", message, DESIGN, games=games)
    reason = f"Its games replay only with {key}={value}, which the release does not declare."
    # Replayed under that reading, the games show any other errors that lay past the stop.
    replayed = replay(_declaring(release, key, value))
    lacking = dict.fromkeys(conditions, reason) | dict(replayed.lacking)
    return replace(replayed, lacking=lacking, gaps=(*replayed.gaps, gap))


def excuse_cells(
    release: Release, logs: Logs, stage: Cells, replay: Replayer
) -> tuple[Logs, Cells]:
    """Replace the mismatches by a gap, if one open scoring reading clears all and breaks none."""
    wrong = [cell for cell in stage.cells if cell.verdict == "mismatch"]
    statuses = _wrong_statuses(logs)
    is_papers = {cell.claim.origin for cell in wrong or stage.cells} == {"paper"}
    if not (wrong or statuses) or not (release.design.is_converted or is_papers):
        return logs, stage
    for key, value in _undeclared(release, SCORING_READINGS).items():
        if not _clears_all(key, value, wrong, stage):
            continue
        remaining = statuses
        if key == "dead_squares" and statuses:  # It is the one reading that changes a status.
            remaining = _wrong_statuses(replay(_declaring(release, key, value)))
        cleared = statuses - remaining
        if not wrong and (not cleared or remaining - statuses):
            continue
        findings = [finding for finding in logs.findings if finding not in cleared]
        excused = _unchecked(stage, key, value, len(cleared))
        return replace(logs, findings=tuple(findings)), excused
    return logs, stage


def _undeclared(release: Release, readings: Mapping[str, Reading]) -> dict[str, str]:
    """Return the other value of each open reading of which the release says nothing."""
    return {
        key: reading.other
        for key, reading in readings.items()
        if not reading.ruled_out and key not in release.design.declared_readings
    }


def _declaring(release: Release, key: str, value: str) -> Release:
    design = replace(release.design, readings={**release.design.readings, key: value})
    return replace(release, design=design)


def _wrong_statuses(logs: Logs) -> set[Finding]:
    return {finding for finding in logs.findings if finding.code == "belief-status"}


def _clears_all(key: str, value: str, wrong: list[Cell], stage: Cells) -> bool:
    """Tell whether a reading makes every wrong cell match, and breaks no matching one."""
    reading = f"{key}={value}"
    for cell in wrong:
        if key in cell.claim.own_options:
            return False
        if reading not in readings_that_match(cell, stage.calculator):
            return False
    return not breaks_a_cell(reading, stage.cells, stage.calculator)


def _unchecked(stage: Cells, key: str, value: str, statuses: int) -> Cells:
    """Turn each mismatch into an unchecked cell, and add the gap that names the reading."""
    reason = f"It matches only with {key}={value}, which the release does not declare."
    names = tuple(cell.cell for cell in stage.cells if cell.verdict == "mismatch")
    cells = [
        replace(cell, verdict="unchecked", reason=reason, is_sound=False)
        if cell.verdict == "mismatch"
        else cell
        for cell in stage.cells
    ]
    wrong = [count(len(names), "printed number")] if names else []
    if statuses:
        wrong.append(count(statuses, "logged status", "logged statuses"))
    subject = " and ".join(wrong)
    message = (
        f"Under the kit's default scoring, {subject} would be wrong. All agree if "
        f"{describe_reading(key, value)}. {_advice(key, value)}"
    )
    result = stage_of(cells, stage.calculator)
    gap = Finding("open-reading", message, DESIGN, cells=names)
    return replace(result, gaps=(gap, *result.gaps))


def _advice(key: str, value: str) -> str:
    return (
        "The paper leaves that point open, and the default is only the kit's guess. If the "
        f'authors read it so, add "readings": {{"{key}": "{value}"}} to {DESIGN}.'
    )
