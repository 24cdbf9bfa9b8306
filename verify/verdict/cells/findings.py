"""What the cells' verdicts come to: findings, gaps, and notes on lax or doubtful rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from recipes.grammar.fields import TIE
from verify.terms.findings import Finding
from verify.terms.phrases import count
from verify.verdict.cells.cell import Cell


def claim_findings(cells: Sequence[Cell]) -> Iterator[Finding]:
    for cell in cells:
        if cell.claim.problem:
            yield cell.claim.finding("claim-invalid", cell.claim.problem)
    for cell in cells:
        if cell.verdict == "mismatch":
            yield cell.claim.finding("claim-mismatch", describe_difference(cell))


def describe_difference(cell: Cell) -> str:
    if cell.computed is None:
        return f"Printed {cell.printed}, but the quantity is undefined on these logs."
    said = f"Printed {cell.in_unit(cell.printed)}, computed {cell.in_unit(cell.computed)}"
    number = cell.claim.number
    if number is None:
        return f"{said}."
    if number.relation:
        side = "above" if number.relation[0] == ">" else "below"
        return f"{said}, which is not {side} {cell.in_unit(number.value)}."
    if (places := cell.last_places) is not None:
        said += f": off by {places:,.{0 if places >= 10 else 1}f} in the last printed place"
    return f"{said}. A match needs {' to '.join(map(cell.in_unit, number.range))}."


def claim_gaps(cells: Sequence[Cell]) -> Iterator[str]:
    if unchecked := [cell for cell in cells if cell.verdict == "unchecked"]:
        blank = sum(not cell.printed for cell in unchecked)
        of_them = f", {blank:,} of them with no printed value" if blank else ""
        yield f"{count(len(unchecked), 'cell')} could not be checked{of_them}."
    if not any(cell.agrees or cell.verdict == "mismatch" for cell in cells):
        yield "No printed number was compared with the logs."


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
        shown = f"Printed {cell.printed}, computed {cell.in_unit(cell.computed)}."
        if number.value == 0 and abs(cell.computed) > TIE:
            yield cell.claim.finding("printed-zero", f"{shown} The value is not zero.")
        finer = sum(times for place, times in places[kind].items() if place < number.last_place)
        if 2 * finer > places[kind].total() - 1:
            message = f"{shown} Most cells of its kind have more decimals, and so a tighter test."
            yield cell.claim.finding("few-decimals", message)
    for cell in cells:
        if cell.is_doubted and cell.reason:
            yield cell.claim.finding("mapping-uncertain", cell.reason)
