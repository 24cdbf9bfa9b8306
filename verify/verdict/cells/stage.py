"""The third stage: each claim against the replayed games."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from recipes.calculator import Calculator, Spread
from recipes.grammar.fields import RulesTally
from recipes.grammar.recipe import RowRecipe
from recipes.intervals.bands import Band
from recipes.quantity import Quantity
from verify.release.claims.claim import Claim
from verify.terms.findings import Stage
from verify.terms.phrases import count, some
from verify.terms.progress import Progress, no_progress
from verify.verdict.cells.cell import Cell
from verify.verdict.cells.findings import claim_findings, claim_gaps, claim_notes
from verify.verdict.logs.stage import Logs

FEWEST_REPLICATES = 200  # With fewer, a release could shop for the interval that it wants.


@dataclass(frozen=True)
class Cells(Stage):
    cells: tuple[Cell, ...]
    calculator: Calculator


def judge_claims(
    claims: Sequence[Claim],
    logs: Logs,
    calculator: Calculator,
    progress: Progress = no_progress,
    foreign: Collection[str] = (),
) -> Cells:
    """`foreign` conditions are of another study than the claims."""
    progress("Resampling games", 0, None)
    quantities = (claim.quantity for claim in claims if claim.quantity)
    calculator.resample(q for q in quantities if not gap_of(q, logs) or is_provisional(q, logs))
    cells = []
    for done, claim in enumerate(claims):
        progress("Recomputing cells", done, len(claims))
        cells.append(_judge(claim, logs, calculator, foreign))
    cells = _with_twins(cells)
    return Cells(
        tuple(cells),
        calculator,
        findings=tuple(claim_findings(cells)),
        gaps=tuple(claim_gaps(cells)),
        notes=tuple(claim_notes(cells)),
    )


def _judge(claim: Claim, logs: Logs, calculator: Calculator, foreign: Collection[str]) -> Cell:
    """A pass is earned: it is the last way out."""
    quantity = claim.quantity
    if quantity is None:
        return Cell(claim, "invalid" if claim.problem else "stated", reason=claim.problem)
    cell = Cell(claim, "unprinted" if claim.is_unprinted else "unchecked")
    if gap := gap_of(quantity, logs):
        provisional = calculator.value(quantity) if is_provisional(quantity, logs) else None
        return replace(cell, reason=gap, provisional=provisional)
    is_unseeded = quantity.is_resampled and not calculator.bootstrap.is_seeded
    cell = replace(
        cell,
        computed=calculator.value(quantity),
        population=calculator.population(quantity),
        band=calculator.spread(quantity) if is_unseeded else None,
    )
    if others := [name for name in quantity.of.conditions if name in foreign]:
        return replace(cell, reason=f"The logs of {some(others)} are of another study.")
    if quantity.rests_on_draws and not quantity.is_resampled and not calculator.bootstrap.is_seeded:
        return replace(
            cell, reason="It rests on the draws, and no generator and seed are declared."
        )
    if claim.is_printed and not agrees(claim, quantity, calculator):
        return _disagreement(cell)
    cell = replace(cell, is_borne_out=claim.is_printed)
    if quantity.rests_on_draws and calculator.bootstrap.replicates < FEWEST_REPLICATES:
        few = count(calculator.bootstrap.replicates, "replicate")
        return replace(cell, reason=f"It rests on {few}, and needs {FEWEST_REPLICATES}.")
    if not claim.is_printed:
        reason = None if claim.is_unprinted else "No printed value is known."
        return replace(cell, reason=reason, is_sound=True)
    return replace(cell, verdict="compatible" if is_unseeded else "match", is_sound=True)


def _disagreement(cell: Cell) -> Cell:
    if not cell.claim.is_uncertain:
        return replace(cell, verdict="mismatch", is_sound=True)
    reason = (
        f"Printed {cell.printed}, computed {cell.in_unit(cell.computed)}. The row is marked "
        "uncertain, so the fault may be in its mapping."
    )
    return replace(cell, reason=reason, is_doubted=True)


def _with_twins(cells: list[Cell]) -> list[Cell]:
    """A blank cell names another that prints its quantity. The value is never copied in."""
    twins = {cell.claim.quantity: cell for cell in reversed(cells) if cell.claim.is_printed}
    return [
        replace(cell, reason=f"{cell.reason} Its twin {twin.cell} is printed as {twin.printed}.")
        if not cell.printed and cell.claim.quantity and (twin := twins.get(cell.quantity))
        else cell
        for cell in cells
    ]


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
