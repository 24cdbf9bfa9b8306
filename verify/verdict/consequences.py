"""Says what each wrong number does to the paper: how far off it is, and what it changes.

This changes no verdict. It words each `claim-mismatch`, and puts first those that matter most.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from recipes.calculator import Calculator
from recipes.grammar.fields import TIE, Decided, Lower, Upper
from recipes.quantity import fields_of
from verify.text import some
from verify.verdict.cells import Cell, Cells, describe_difference
from verify.verdict.conclusions import Judged, JudgedPair, decide

_ByCell = dict[str, list[str]]


def with_consequences(stage: Cells, conclusions: Sequence[Judged]) -> Cells:
    """Weigh each mismatch. First come those that change a conclusion, then a sign or label."""
    alone, together = _changed_conclusions(conclusions)
    cells = list(stage.cells)
    for index, cell in enumerate(cells):
        if cell.verdict == "mismatch":
            cell = replace(
                cell, conclusions=alone[cell.cell], joint_conclusions=together[cell.cell]
            )
            cells[index] = _weighed(cell, stage.calculator)
    mismatches = [cell for cell in cells if cell.verdict == "mismatch"]
    mismatches.sort(
        key=lambda cell: (not cell.conclusions, not cell.joint_conclusions, not cell.changes)
    )
    findings = [finding for finding in stage.findings if finding.code != "claim-mismatch"]
    for cell in mismatches:
        message = " ".join([describe_difference(cell), *_consequences(cell, bool(conclusions))])
        findings.append(cell.claim.finding("claim-mismatch", message))
    return replace(stage, cells=tuple(cells), findings=tuple(findings))


def _changed_conclusions(conclusions: Sequence[Judged]) -> tuple[_ByCell, _ByCell]:
    """List the conclusions that each wrong number changes alone, and only together with another.

    A conclusion is changed if one of its comparisons holds as printed and fails from the logs, or
    the reverse.
    """
    alone: _ByCell = defaultdict(list)
    together: _ByCell = defaultdict(list)
    for judged in conclusions:
        culprits: set[str] = set()
        accomplices: set[str] = set()
        for pair in judged.pairs:
            if {pair.printed, pair.recomputed} != {"holds", "fails"}:
                continue
            wrong = [cell.cell for cell in pair.pair.cells if cell.verdict == "mismatch"]
            enough = wrong if len(wrong) < 2 else _each_enough_alone(pair)
            culprits.update(enough)
            if not enough:
                accomplices.update(wrong)
        for name in culprits:
            alone[name].append(judged.conclusion.name)
        for name in accomplices - culprits:
            together[name].append(judged.conclusion.name)
    return alone, together


def _each_enough_alone(judged: JudgedPair) -> list[str]:
    """Of two wrong cells, return each that would turn the comparison if the other were right."""
    left, relation, right = judged.pair
    with_one_misprint = (
        decide(left.values.printed, relation, right.values.recomputed),
        decide(left.values.recomputed, relation, right.values.printed),
    )
    as_printed = judged.printed == "holds"
    outcomes = zip(judged.cells, with_one_misprint, strict=True)
    return [name for name, outcome in outcomes if outcome == as_printed]


def _weighed(cell: Cell, calculator: Calculator) -> Cell:
    if cell.computed is None:
        return cell
    cell = replace(cell, changes=list(_changes(cell, calculator)))
    number = cell.claim.number
    if number and isinstance(cell.computed, int | float):
        cell = replace(cell, last_places=abs(cell.computed - number.value) / number.last_place)
    return cell


def _changes(cell: Cell, calculator: Calculator) -> Iterator[str]:
    """Yield "sign", and the name of each word, such as a label, that the printed value changes."""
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
    lo, hi = cast(float, calculator.value(lower)), cast(float, calculator.value(upper))
    # The printed bound takes the computed one's place, at either end of its rounding.
    printed_intervals = [(end, hi) if quantity == lower else (lo, end) for end in (low, high)]
    for name, field in fields_of(quantity.recipe, quantity.of.form).items():
        if isinstance(field, Decided):
            words = {field.from_bounds(*ends, quantity.options) for ends in printed_intervals}
            if field.from_bounds(lo, hi, quantity.options) not in words:
                yield name


def _consequences(cell: Cell, has_conclusions: bool) -> Iterator[str]:
    if cell.conclusions:
        yield f"This changes {_name_conclusions(cell.conclusions)}."
    if cell.joint_conclusions:
        names = _name_conclusions(cell.joint_conclusions)
        yield f"Together with another wrong number, this changes {names}."
    if cell.changes:
        yield f"It changes the {' and the '.join(cell.changes)}."
    if has_conclusions and not (cell.conclusions or cell.joint_conclusions):
        yield "It changes no conclusion."


def _name_conclusions(names: Sequence[str]) -> str:
    quoted = [f"“{name}”" for name in names]
    return f"the {'conclusions' if len(names) > 1 else 'conclusion'} {some(quoted, 20)}"
