"""Looks for the causes of what a check found.

Causes are values beside the findings. They cannot add, drop or reorder a finding, so they cannot
change a verdict.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations
from math import prod

from recipes.calculator import Calculator, Spread
from recipes.grammar.fields import TIE
from recipes.grammar.options import SCORING_READINGS
from recipes.intervals import Band
from replay.rules import RULE_READINGS
from verify.explain.conversion import explain_conversion
from verify.explain.renaming import propose_names
from verify.findings import Finding
from verify.release.opened import Release
from verify.release.printed import Printed
from verify.text import clip, count, describe_reading
from verify.verdict.cells import Cell, is_within
from verify.verdict.readings import (
    RuleChange,
    breaks_a_cell,
    first_change_that_replays,
    games_against_the_rules,
    other_readings,
    readings_that_match,
)
from verify.verdict.report import Causes, CellCause, Explanation, Report

CHANCE = 0.01  # An explanation that luck would supply more often than this says so.


def explain_games(report: Report) -> Causes:
    """Find the fewest changes to the reading of the rules under which every game replays."""
    causes = report.causes
    change = first_change_that_replays(report.release, report.logs, _rule_changes(report.release))
    if change is None:
        return causes
    failed = len(games_against_the_rules(report.logs))
    readings = [f"{key}={value}" for key, value in change.items()]
    message = (
        f"Every game replays if {_describe_readings(readings, 'and')}. That includes the "
        f"{count(failed, 'game')} that failed. If the games were played so, declare it under "
        "`readings` in release.json."
    )
    if failed == 1:
        message += " With one game at stake, this could be chance."
    explanation = Explanation(" ".join(readings), "rules", failed, failed, failed == 1, message)
    return causes._replace(explanations=(*causes.explanations, explanation))


def explain_cells(report: Report) -> Causes:
    """Find each mismatch's likely cause, and the one reading that accounts for most of them."""
    calculator = report.calculator
    wrong = [cell for cell in report.cells if cell.verdict == "mismatch"]
    variants = [other_readings(cell.quantity).values() for cell in wrong]
    calculator.resample(chain.from_iterable(variants))
    calculator.resample((cell.quantity for cell in wrong if cell.computed is not None), banded=True)
    readings = {cell.cell: readings_that_match(cell, calculator) for cell in wrong}
    common = _common_explanation(report, wrong, readings)

    of_cells = {}
    for cell in wrong:
        matching = readings[cell.cell]
        if common and common.reading in matching:
            by_chance = common.could_be_chance
        else:
            by_chance = bool(matching) and _could_be_chance([cell])
        cause = CellCause(tuple(matching), by_chance, _band_that_holds(cell, calculator))
        of_cells[cell.cell] = cause._replace(sentences=tuple(_describe_cause(cell, cause)))
    explanations = report.causes.explanations + ((common,) if common else ())
    return report.causes._replace(of_cells=of_cells, explanations=explanations)


# They run in this order. Each returns the report's `causes` with its own added.
CAUSES: list[Callable[[Report], Causes]] = [
    explain_games,
    explain_cells,
    explain_conversion,
    propose_names,
]


def with_causes(report: Report) -> Report:
    """Return a copy of a report with its causes. A search that fails only adds a note."""
    for find_causes in CAUSES:
        try:
            causes = find_causes(report)
        except Exception as error:
            message = (
                f"The kit failed while it looked for causes ({type(error).__name__}: "
                f"{clip(str(error))}). The verdict stands, but an error may lack its explanation."
            )
            notes = (*report.causes.notes, Finding("cause-failed", message))
            causes = report.causes._replace(notes=notes)
        report = replace(report, causes=causes)
    return report


def _rule_changes(release: Release) -> Iterator[RuleChange]:
    """Yield every way to turn some readings of the rules around, the smallest first."""
    turned = []
    for key, reading in RULE_READINGS.items():
        is_default = release.design.reading(key) == reading.default
        turned.append((key, reading.other if is_default else reading.default))
    for size in range(1, len(turned) + 1):
        yield from map(dict, combinations(turned, size))


def _common_explanation(
    report: Report, wrong: Sequence[Cell], readings: Mapping[str, Sequence[str]]
) -> Explanation | None:
    """Find the reading that fixes the most mismatches and breaks no cell, if there is one.

    `readings` has, by cell, those under which it would match.
    """
    votes = Counter(chain.from_iterable(readings.values()))
    for reading, _ in votes.most_common():
        if not breaks_a_cell(reading, report.cells, report.calculator):
            explained = [cell for cell in wrong if reading in readings[cell.cell]]
            return _explanation(reading, len(explained), len(wrong), _could_be_chance(explained))
    return None


def _band_that_holds(cell: Cell, calculator: Calculator) -> Spread | None:
    """Return what other seeds give for a seeded bound, if its printed value lies within that."""
    is_seeded_bound = cell.quantity.is_resampled and calculator.bootstrap.is_seeded
    if not is_seeded_bound or cell.computed is None:
        return None
    band = calculator.spread(cell.quantity)
    return band if is_within(cell.claim, band) else None


def _describe_readings(readings: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(describe_reading(*reading.split("=")) for reading in readings)


def _describe_cause(cell: Cell, cause: CellCause) -> Iterator[str]:
    """Yield the sentences that follow a mismatch's message."""
    if cause.explained_by:
        chance = ", though that could be chance" if cause.could_be_chance else ""
        yield f"It would match if {_describe_readings(cause.explained_by, 'or')}{chance}."
    elif cell.claim.number and isinstance(cell.computed, int | float):
        mistake = _writing_mistake(cell.claim.number, cell.computed)
        if mistake:
            yield mistake
    if cause.band:
        likely = "could also be the cause" if cause.explained_by else "is the likely cause"
        band = replace(cell, band=cause.band).describe_band()
        yield (
            f"The printed value is within resampling noise ({band}), so the seed or the order "
            f"of games {likely}."
        )
    elif cell.band:
        yield f"Other seeds give {cell.describe_band()}."


def _writing_mistake(printed: Printed, value: float) -> str | None:
    """Name the mistake in writing down a value that would give the printed number, if any."""
    if printed.relation:
        return None
    if printed.matches(-value):
        return "It would match with the other sign."
    if not printed.is_hundredths and printed.value and printed.matches(value * 100):
        return "It would match as a percentage; the % may be missing."
    cut_off = abs(value) - abs(printed.value)
    if value * printed.value >= 0 and 0 < cut_off < printed.last_place - TIE:
        return "The digits look cut off, not rounded."
    return None


def _could_be_chance(explained: Sequence[Cell]) -> bool:
    """Estimate, roughly, whether some reading would match all these cells by luck."""
    distinct = {cell.quantity: cell for cell in explained}
    return len(SCORING_READINGS) * prod(map(_odds_of_a_hit, distinct.values())) > CHANCE


def _odds_of_a_hit(cell: Cell) -> float:
    """Divide the width of what would match by the width of a miss as large on either side."""
    number = cell.claim.number
    if number is None or number.relation or not isinstance(cell.computed, int | float):
        return 0.5
    width = number.last_place
    if isinstance(cell.band, Band):
        width += cell.band.high - cell.band.low
    return width / max(2 * width, 2 * abs(cell.computed - number.value))


def _explanation(reading: str, explained: int, mismatches: int, by_chance: bool) -> Explanation:
    if mismatches == 1:
        which = "The one wrong number"
    elif explained == mismatches:
        which = f"All {mismatches:,} wrong numbers"
    else:
        which = f"{explained:,} of the {mismatches:,} wrong numbers"
    key, _, value = reading.partition("=")
    declared = SCORING_READINGS[key]
    sentences = [f"{which} would match if {describe_reading(key, value)}.", "No other would break."]
    if value == declared.other:
        standing = "rules that reading out" if declared.ruled_out else "leaves that point open"
        sentences.append(f"The paper {standing}.")
    if by_chance:
        sentences.append("With so few digits at stake, this could be chance.")
    return Explanation(reading, "scoring", explained, mismatches, by_chance, " ".join(sentences))
