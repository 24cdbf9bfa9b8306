"""What --trace, --sensitivity and --events add to recomputed cells."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recipes.grammar.recipe import RowRecipe
from recipes.quantity import Quantity
from verify.inquire.recompute.chosen import Recomputed
from verify.inquire.recompute.evidence import (
    Combination,
    Influence,
    Part,
    is_from_procedure,
    parts_of,
    trace,
)
from verify.inquire.recompute.sensitivity import Variant, sensitivity
from verify.terms.errors import VerifyError
from verify.terms.phrases import some
from verify.verdict.cells.stage import gap_of, is_provisional


@dataclass
class Inquiry:
    subjects: dict[str, Quantity] = field(default_factory=dict)  # by cell; those that have rows
    provisional: set[str] = field(default_factory=set)
    traces: dict[str, list[Influence] | list[Combination]] = field(default_factory=dict)
    sensitivities: dict[str, list[Variant]] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    events_file: Path | None = None

    @property
    def is_provisional(self) -> bool:
        return bool(self.provisional)

    def to_json(self) -> dict[str, Any]:
        asked: dict[str, Any] = {"trace": self.traces, "sensitivity": self.sensitivities}
        return {
            key: {name: [row._asdict() for row in rows] for name, rows in by_cell.items()}
            for key, by_cell in asked.items()
            if by_cell
        }


def inquire(done: Recomputed, traces: bool, sensitivities: bool, events: Path | None) -> Inquiry:
    logs, calculator = done.report.stages.logs, done.report.stages.cells.calculator
    chosen = {cell.cell: cell.claim.quantity for cell in done.report.cells}
    if done.quantity:
        chosen = {f"{done.quantity.recipe.name} of {done.quantity.of}": done.quantity}
    inquiry = Inquiry(events_file=events)
    for name, quantity in chosen.items():
        if quantity is None or not isinstance(quantity.recipe, RowRecipe):
            continue
        if is_provisional(quantity, logs):
            inquiry.provisional.add(name)
        elif gap_of(quantity, logs):
            continue
        inquiry.subjects[name] = quantity
        if traces and is_from_procedure(quantity):
            from verify.inquire.recompute.procedures import trace_procedure

            inquiry.traces[name] = trace_procedure(quantity, calculator)
        elif traces:
            inquiry.traces[name] = trace(quantity, calculator)
        if sensitivities:
            inquiry.sensitivities[name] = sensitivity(quantity, calculator)
    if events:
        _require_one_recipe(inquiry, done)
        inquiry.parts = [p for q in inquiry.subjects.values() for p in parts_of(q, calculator)]
    return inquiry


def _require_one_recipe(inquiry: Inquiry, done: Recomputed) -> None:
    recipes = sorted({quantity.recipe.name for quantity in inquiry.subjects.values()})
    if not recipes:
        why = done.report.gaps[0] if done.report.gaps else "No game's rows lie behind these cells."
        raise VerifyError(f"--events has no rows to write. {why}")
    if len(recipes) > 1:
        raise VerifyError(f"--events takes cells of one recipe, and these have {some(recipes)}.")
