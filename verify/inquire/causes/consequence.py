"""How large a mismatch is, whether a conclusion hangs on it, and whether a seed could cause it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from recipes.calculator import Calculator
from recipes.grammar.fields import TIE
from recipes.grammar.intervals import Decided, Lower, Upper
from recipes.quantity import fields_of
from verify.release.claims.printed import Printed
from verify.terms.phrases import some
from verify.verdict.cells.cell import Cell
from verify.verdict.cells.findings import describe_difference
from verify.verdict.cells.stage import is_within
from verify.verdict.conclusions.stage import Judged
from verify.verdict.report import Causes, Report


def weigh_mismatches(report: Report) -> Causes:
    """It also words each finding anew. First come those that change a conclusion, then a sign."""
    stage = report.annotated.cells
    calculator = stage.calculator
    calculator.resample((cell.quantity for cell in stage.cells if _has_size(cell)), banded=True)
    cells = tuple(_weighed(cell, calculator) if _has_size(cell) else cell for cell in stage.cells)
    changed = _changed_conclusions(report.conclusions)
    cells = tuple(
        replace(c, conclusions=changed[c.cell])
        if c.cell in changed and c.verdict == "mismatch"
        else c
        for c in cells
    )
    mismatches = [cell for cell in cells if cell.verdict == "mismatch"]
    mismatches.sort(key=lambda cell: (not cell.conclusions, not cell.changes))
    messages = (describe_mismatch(cell, bool(report.conclusions)) for cell in mismatches)
    findings = (
        *(finding for finding in stage.findings if finding.code != "claim-mismatch"),
        *(
            cell.claim.finding("claim-mismatch", text)
            for cell, text in zip(mismatches, messages, strict=True)
        ),
    )
    return report.causes._replace(cells=replace(stage, cells=cells, findings=findings))


def describe_mismatch(cell: Cell, has_conclusions: bool) -> str:
    consequence = _consequence(cell, has_conclusions)
    return " ".join(filter(None, [describe_difference(cell), *consequence, *_causes(cell)]))


def _changed_conclusions(conclusions: Sequence[Judged]) -> dict[str, list[str]]:
    """By cell, those in which one of its pairs holds on one side and fails on the other."""
    changed: dict[str, list[str]] = {}
    for judged in conclusions:
        turned = [p for p in judged.pairs if {p.printed, p.recomputed} == {"holds", "fails"}]
        for cell in dict.fromkeys(cell for pair in turned for cell in pair.cells):
            changed.setdefault(cell, []).append(judged.conclusion.name)
    return changed


def _has_size(cell: Cell) -> bool:
    return cell.verdict == "mismatch" and cell.computed is not None


def _weighed(cell: Cell, calculator: Calculator) -> Cell:
    cell = replace(cell, changes=list(_changes(cell, calculator)))
    if (number := cell.claim.number) and isinstance(cell.computed, int | float):
        cell = replace(cell, last_places=abs(cell.computed - number.value) / number.last_place)
    if cell.quantity.is_resampled and calculator.bootstrap.is_seeded:
        band = calculator.spread(cell.quantity)
        if is_within(cell.claim, band):
            return replace(cell, is_within_band=True, band=band)
    return cell


def _changes(cell: Cell, calculator: Calculator) -> Iterator[str]:
    quantity, number = cell.quantity, cell.claim.number
    if number is None:
        yield quantity.field
        return
    computed, (low, high) = cast(float, cell.computed), number.range
    if (low >= 0 and computed < -TIE) or (high <= 0 and computed > TIE):
        yield "sign"
    lower, upper = quantity.find(Lower), quantity.find(Upper)
    if not (lower and upper and quantity in (lower, upper)):
        return
    lo, hi = (cast(float, calculator.value(each)) for each in (lower, upper))
    # The printed bound takes the computed one's place, at either end of its range.
    given = [(end, hi) if quantity == lower else (lo, end) for end in (low, high)]
    for name, field in fields_of(quantity.recipe, quantity.of.form).items():
        if isinstance(field, Decided):
            printed = {field.from_bounds(*each, quantity.options) for each in given}
            if field.from_bounds(lo, hi, quantity.options) not in printed:
                yield name


def _consequence(cell: Cell, has_conclusions: bool) -> Iterator[str]:
    if names := cell.conclusions:
        yield f"It changes the conclusion{'s' if len(names) > 1 else ''} {some(names, 20)}."
    elif has_conclusions:
        yield "It changes no conclusion."
    if cell.changes:
        yield f"It changes the {' and the '.join(cell.changes)}."
    elif cell.computed is not None:
        yield "No sign, label or ruling changes."


def _causes(cell: Cell) -> Iterator[str | None]:
    if cell.explained_by:
        chance = ", though that could be chance" if cell.could_be_chance else ""
        yield f"It would match with {' or '.join(cell.explained_by)}{chance}."
    elif cell.claim.number and isinstance(cell.computed, int | float):
        yield _slip_of_the_pen(cell.claim.number, cell.computed)
    if cell.is_within_band:
        likely = "could also be the cause" if cell.explained_by else "is the likely cause"
        yield (
            f"It lies within Monte Carlo error ({cell.describe_band()}), so the seed or the order "
            f"of games {likely}."
        )
    elif cell.band:
        yield f"Other seeds give {cell.describe_band()}."


def _slip_of_the_pen(printed: Printed, value: float) -> str | None:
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
