"""The third stage: each claim against the replayed games."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from recipes.calculator import Calculator, Spread
from recipes.grammar.fields import RulesTally
from recipes.grammar.recipe import RowRecipe
from recipes.intervals.bands import Band
from recipes.quantity import Quantity
from verify.release.claims.claim import Claim
from verify.terms.findings import Stage
from verify.terms.progress import Progress, no_progress
from verify.verdict.cells.cell import Cell
from verify.verdict.cells.findings import claim_findings, claim_gaps, claim_notes
from verify.verdict.logs.stage import Logs


@dataclass(frozen=True)
class Cells(Stage):
    cells: tuple[Cell, ...]
    calculator: Calculator


def judge_claims(
    claims: Sequence[Claim], logs: Logs, calculator: Calculator, progress: Progress = no_progress
) -> Cells:
    progress("Resampling games", 0, None)
    quantities = (claim.quantity for claim in claims if claim.quantity)
    calculator.resample(q for q in quantities if not gap_of(q, logs) or is_provisional(q, logs))
    cells = []
    for done, claim in enumerate(claims):
        progress("Recomputing cells", done, len(claims))
        cells.append(_judge(claim, logs, calculator))
    return Cells(
        tuple(cells),
        calculator,
        findings=tuple(claim_findings(cells)),
        gaps=tuple(claim_gaps(cells)),
        notes=tuple(claim_notes(cells)),
    )


def _judge(claim: Claim, logs: Logs, calculator: Calculator) -> Cell:
    """A pass is earned: it is the last way out."""
    quantity = claim.quantity
    if quantity is None:
        return Cell(claim, "invalid" if claim.problem else "stated", reason=claim.problem)
    if gap := gap_of(quantity, logs):
        provisional = calculator.value(quantity) if is_provisional(quantity, logs) else None
        return Cell(claim, "unchecked", reason=gap, provisional=provisional)
    is_unseeded = quantity.is_resampled and not calculator.bootstrap.is_seeded
    cell = Cell(
        claim,
        "unchecked",
        computed=calculator.value(quantity),
        population=calculator.population(quantity),
        band=calculator.spread(quantity) if is_unseeded else None,
    )
    if not claim.row.printed:
        return replace(cell, reason="No printed value is known.")
    if not agrees(claim, quantity, calculator):
        return _disagreement(cell)
    return replace(cell, verdict="compatible" if is_unseeded else "match")


def _disagreement(cell: Cell) -> Cell:
    if not cell.claim.is_uncertain:
        return replace(cell, verdict="mismatch")
    reason = (
        f"Printed {cell.printed}, computed {cell.show(cell.computed)}. The row is marked "
        "uncertain, so the fault may be in its mapping."
    )
    return replace(cell, reason=reason)


def gap_of(quantity: Quantity, logs: Logs) -> str | None:
    """Why the logs cannot give this quantity."""
    for name in quantity.of.conditions:
        if name in logs.lacking:
            return logs.lacking[name]
        if name not in logs.conditions:
            return f"The release has no condition {name}."
        if isinstance(quantity.declared, RulesTally) and name in logs.lacking_rules:
            return logs.lacking_rules[name]
    return None


def is_provisional(quantity: Quantity, logs: Logs) -> bool:
    """Whether all that the logs lack for it is some broken games."""
    names = quantity.of.conditions
    lacking = [name for name in names if name in logs.lacking or name not in logs.conditions]
    has_rows = isinstance(quantity.recipe, RowRecipe)
    return has_rows and bool(lacking) and logs.only_lack_games.issuperset(lacking)


def agrees(claim: Claim, quantity: Quantity, calculator: Calculator) -> bool:
    """Whether the printed value is right for `quantity`, as far as can be known."""
    if quantity.is_resampled and not calculator.bootstrap.is_seeded:
        return is_within(claim, calculator.spread(quantity))
    return claim.matches(calculator.value(quantity))


def is_within(claim: Claim, spread: Spread | None) -> bool:
    if isinstance(spread, Band):
        return claim.number is not None and claim.number.meets(*spread)
    return any(map(claim.matches, spread or ()))
