"""The third stage: each claim against the replayed games."""

from collections.abc import Sequence

from recipes.calculator import Calculator, Spread
from recipes.grammar.recipe import RowRecipe
from recipes.intervals.bands import Band
from recipes.intervals.bootstrap import DEFAULT_REPLICATES, Bootstrap
from recipes.quantity import Quantity
from verify.release.claims.claim import Claim
from verify.release.design import Design
from verify.terms.progress import Progress, no_progress
from verify.verdict.cells.cell import Cell
from verify.verdict.logs.stage import Logs


def calculator_for(design: Design, logs: Logs) -> Calculator:
    replicates = design.replicates or DEFAULT_REPLICATES
    return Calculator(logs.conditions, Bootstrap(design.generator, design.seed, replicates))


def gap_of(quantity: Quantity, logs: Logs) -> str | None:
    """Why the logs cannot give this quantity."""
    for name in quantity.of.conditions:
        if name in logs.gaps:
            return logs.gaps[name]
        if name not in logs.conditions:
            return f"The release has no condition {name}."
        if quantity.field == "rules_hunks" and name in logs.rules_gaps:
            return logs.rules_gaps[name]
    return None


def is_provisional(quantity: Quantity, logs: Logs) -> bool:
    """Whether all that the logs lack for it is some broken games."""
    names = quantity.of.conditions
    lacking = [name for name in names if name in logs.gaps or name not in logs.conditions]
    has_rows = isinstance(quantity.recipe, RowRecipe)
    return has_rows and bool(lacking) and logs.only_lack_games.issuperset(lacking)


def judge_claims(
    claims: Sequence[Claim], logs: Logs, calculator: Calculator, progress: Progress = no_progress
) -> list[Cell]:
    progress("Resampling games", 0, None)
    quantities = (claim.quantity for claim in claims if claim.quantity)
    calculator.resample(q for q in quantities if not gap_of(q, logs) or is_provisional(q, logs))
    cells = []
    for done, claim in enumerate(claims):
        progress("Recomputing cells", done, len(claims))
        cells.append(_judge(claim, logs, calculator))
    return cells


def agrees(claim: Claim, quantity: Quantity, calculator: Calculator) -> bool:
    """Whether the printed value is right for `quantity`, as far as can be known."""
    if quantity.is_resampled and not calculator.bootstrap.is_seeded:
        return is_within(claim, calculator.spread(quantity))
    return claim.matches(calculator.value(quantity))


def is_within(claim: Claim, spread: Spread | None) -> bool:
    if isinstance(spread, Band):
        return claim.number is not None and claim.number.meets(*spread)
    return any(map(claim.matches, spread or ()))


def _judge(claim: Claim, logs: Logs, calculator: Calculator) -> Cell:
    quantity = claim.quantity
    if quantity is None:
        return Cell(claim, "invalid" if claim.problem else "stated", reason=claim.problem)
    if gap := gap_of(quantity, logs):
        cell = Cell(claim, "unchecked", reason=gap)
        if is_provisional(quantity, logs):
            cell.provisional = calculator.value(quantity)
        return cell
    cell = Cell(claim, "match", calculator.value(quantity))
    cell.population = calculator.population(quantity)
    if quantity.is_resampled and not calculator.bootstrap.is_seeded:
        cell.verdict, cell.band = "compatible", calculator.spread(quantity)
    if not claim.row.printed:
        cell.verdict, cell.reason = "unchecked", "No printed value is known."
    elif not agrees(claim, quantity, calculator):
        cell.verdict = "mismatch"
        if claim.is_uncertain:
            cell.verdict = "unchecked"
            cell.reason = (
                f"Printed {cell.printed}, computed {cell.show(cell.computed)}. The row is marked "
                "uncertain, so the fault may be in its mapping."
            )
    return cell
