"""The third stage: each claim against the replayed games."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from recipes.bands import Band
from recipes.bootstrap import DEFAULT_REPLICATES, Bootstrap
from recipes.calculator import Calculator, Spread
from recipes.fields import TIE
from recipes.quantity import Quantity
from verify.claims.cell import Cell
from verify.claims.claim import Claim
from verify.design import Design
from verify.findings import Finding
from verify.logs.stage import Logs
from verify.progress import Progress, no_progress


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


def judge_claims(
    claims: Sequence[Claim], logs: Logs, calculator: Calculator, progress: Progress = no_progress
) -> list[Cell]:
    progress("Resampling games", 0, None)
    calculator.resample(c.quantity for c in claims if c.quantity and not gap_of(c.quantity, logs))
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
        return Cell(claim, "unchecked", reason=gap)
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


def claim_findings(cells: Sequence[Cell]) -> list[Finding]:
    invalid = [c.claim.finding("claim-invalid", c.claim.problem) for c in cells if c.claim.problem]
    mismatches = [cell for cell in cells if cell.verdict == "mismatch"]
    return invalid + [c.claim.finding("claim-mismatch", describe_mismatch(c)) for c in mismatches]


def describe_mismatch(cell: Cell) -> str:
    printed, computed = cell.claim.number, cell.computed
    if computed is None:
        return f"Printed {cell.printed}, but the quantity is undefined on these logs."
    sentences = [f"Printed {cell.printed}, computed {cell.show(computed)}."]
    if printed is not None and not isinstance(computed, str):
        sentences += [f"A match needs {printed.describe_range()}.", printed.hint(computed) or ""]
    return " ".join(filter(None, sentences))


def claim_notes(cells: Sequence[Cell]) -> Iterator[Finding]:
    places: dict[tuple[str, str], Counter[float]] = defaultdict(Counter)
    plain = [
        (cell, number, (quantity.recipe.name, quantity.field))
        for cell in cells
        if (number := cell.claim.number) and (quantity := cell.claim.quantity)
        if not number.relation and quantity.kind != "count"
    ]
    for _, number, kind in plain:
        places[kind][number.last_place] += 1
    for cell, number, kind in plain:
        if not cell.agrees or not isinstance(cell.computed, float):
            continue
        shown = f"Printed {cell.printed}, computed {cell.show(cell.computed)}."
        if number.value == 0 and abs(cell.computed) > TIE:
            yield cell.claim.finding("printed-zero", f"{shown} The value is not zero.")
        finer = sum(times for place, times in places[kind].items() if place < number.last_place)
        if 2 * finer > places[kind].total() - 1:
            message = f"{shown} Most cells of its kind have more decimals, and so a tighter test."
            yield cell.claim.finding("few-decimals", message)
    for cell in cells:
        was_compared = cell.verdict == "unchecked" and cell.population and cell.printed
        if was_compared and cell.reason:
            yield cell.claim.finding("mapping-uncertain", cell.reason)
