"""How large a mismatch is, whether a conclusion hangs on it, and whether a seed could cause it."""

from collections.abc import Iterator, Sequence
from typing import cast

from recipes.calculator import Calculator
from recipes.grammar.fields import TIE, classify
from recipes.quantity import fields_of
from verify.verdict.cells.cell import Cell
from verify.verdict.cells.stage import is_within


def weigh_mismatches(cells: Sequence[Cell], calculator: Calculator) -> None:
    mismatches = [c for c in cells if c.verdict == "mismatch" and c.computed is not None]
    for cell in mismatches:
        if (number := cell.claim.number) and not isinstance(cell.computed, str | None):
            cell.last_places = abs(cell.computed - number.value) / number.last_place
        cell.changes = list(_changes(cell, calculator))
    if calculator.bootstrap.is_seeded:
        resampled = [cell for cell in mismatches if cell.quantity.is_resampled]
        calculator.resample((cell.quantity for cell in resampled), banded=True)
        for cell in resampled:
            band = calculator.spread(cell.quantity)
            cell.is_within_band = is_within(cell.claim, band)
            cell.band = band if cell.is_within_band else None


def _changes(cell: Cell, calculator: Calculator) -> Iterator[str]:
    quantity, number = cell.quantity, cell.claim.number
    if number is None:
        yield quantity.field
        return
    computed, (low, high) = cast(float, cell.computed), number.range
    if (low >= 0 and computed < -TIE) or (high <= 0 and computed > TIE):
        yield "sign"
    if quantity.field not in ("lo", "hi") or quantity.of.form in ("min", "max"):
        return
    bounds = {f: cast(float, calculator.value(quantity.with_field(f))) for f in ("lo", "hi")}
    margin = quantity.options.get("margin", 0.0)
    for word in ("label", "ruling"):
        if word in fields_of(quantity.recipe, quantity.of.form):
            # The printed bound takes the computed one's place, at either end of its range.
            given = [bounds | {quantity.field: end} for end in (low, high)]
            printed = {classify(word, each["lo"], each["hi"], margin) for each in given}
            if classify(word, bounds["lo"], bounds["hi"], margin) not in printed:
                yield word
