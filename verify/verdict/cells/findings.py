"""What the cells' verdicts come to: findings, and notes on lax or doubtful rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from recipes.grammar.fields import TIE
from verify.terms.findings import Finding
from verify.verdict.cells.cell import Cell


def claim_findings(cells: Sequence[Cell]) -> list[Finding]:
    """Mismatches that change a conclusion come first."""
    invalid = [c.claim.finding("claim-invalid", c.claim.problem) for c in cells if c.claim.problem]
    mismatches = sorted((c for c in cells if c.verdict == "mismatch"), key=lambda c: not c.changes)
    return invalid + [c.claim.finding("claim-mismatch", describe_mismatch(c)) for c in mismatches]


def describe_mismatch(cell: Cell) -> str:
    return " ".join(filter(None, [*_difference(cell), *_causes(cell)]))


def _difference(cell: Cell) -> Iterator[str | None]:
    printed = cell.claim.number
    if cell.computed is None:
        yield f"Printed {cell.printed}, but the quantity is undefined on these logs."
        return
    size = ""
    if (places := cell.last_places) is not None:
        size = f": off by {places:,.{0 if places >= 10 else 1}f} in the last printed place"
    yield f"Printed {cell.printed}, computed {cell.show(cell.computed)}{size}."
    if printed is not None:
        yield f"A match needs {printed.describe_range()}."
    if cell.changes:
        yield f"It changes the {' and the '.join(cell.changes)}."
    else:
        yield "No sign, label or ruling changes."


def _causes(cell: Cell) -> Iterator[str | None]:
    if cell.explained_by:
        chance = ", though that could be chance" * cell.could_be_chance
        yield f"It would match with {' or '.join(cell.explained_by)}{chance}."
    elif cell.claim.number and isinstance(cell.computed, int | float):
        yield cell.claim.number.hint(cell.computed)
    if cell.is_within_band:
        likely = "could also be the cause" if cell.explained_by else "is the likely cause"
        yield (
            f"It lies within Monte Carlo error ({cell.describe_band()}), so the seed or the order "
            f"of games {likely}."
        )
    elif cell.band:
        yield f"Other seeds give {cell.describe_band()}."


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
