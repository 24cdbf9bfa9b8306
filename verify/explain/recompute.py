"""Computes chosen numbers from only the logs that they need.

`recompute_cells` and `recompute_fields` run a partial check, and `inquire` adds what `--trace`,
`--sensitivity` and `--events` ask for.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from recipes.grammar.fields import Count, Difference, Mean, RowRecipe, Value
from recipes.grammar.options import READING_OPTIONS, InvalidQuantity, nearest
from recipes.quantity import Quantity, fields_of, find_recipe, parse_of, parse_quantity
from replay.rules import CHESS_TERMINATIONS, REGENT_TERMINATIONS
from verify.explain.causes import with_causes
from verify.explain.trace import (
    Combination,
    Influence,
    OtherReading,
    Part,
    is_from_procedure,
    parts_of,
    sensitivity,
    trace,
    trace_procedure,
)
from verify.findings import VerifyError
from verify.release.claims import Claim, require_conditions
from verify.release.ledger import Ledger, release_defaults, select_claims
from verify.release.opened import Release
from verify.text import Hints, some
from verify.verdict.cells import gap_of, is_provisional
from verify.verdict.report import Report
from verify.verdict.request import Request
from verify.verdict.run import check

# The columns of the recipe `games` that are always 0 in ordinary chess
_ONLY_IN_REGENT_CHESS = frozenset(
    {"shifted", "had_opportunity", *REGENT_TERMINATIONS}.difference(CHESS_TERMINATIONS)
)


class Recomputed(NamedTuple):
    """The partial check that `recompute` ran."""

    report: Report
    quantity: Quantity | None = None  # with --recipe, the quantity at its leading field
    provisional_fields: Mapping[str, Value] = {}  # its values without the broken games


@dataclass
class Inquiry:
    """What `--trace`, `--sensitivity` and `--events` add to recomputed numbers."""

    subjects: dict[str, Quantity] = field(default_factory=dict)  # by cell, those that have rows
    provisional: set[str] = field(default_factory=set)
    traces: dict[str, list[Influence] | list[Combination]] = field(default_factory=dict)
    sensitivities: dict[str, list[OtherReading]] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    events_file: Path | None = None
    provisional_fields: Mapping[str, Value] = field(default_factory=dict)

    @property
    def is_provisional(self) -> bool:
        """Whether some number leaves out a broken game."""
        return bool(self.provisional)

    def to_json(self) -> dict[str, Any]:
        """Return the keys that the inquiry adds to the JSON report."""
        document: dict[str, Any] = {}
        if self.provisional_fields:
            document["provisional_fields"] = dict(self.provisional_fields)
        if self.traces:
            document["trace"] = _as_records(self.traces)
        if self.sensitivities:
            document["sensitivity"] = _as_records(self.sensitivities)
        return document


def recompute_cells(
    release: Release,
    ledger: Ledger,
    names: Sequence[str],
    overrides: Mapping[str, str],
    request: Request,
) -> Recomputed:
    """Check the cells with these names or prefixes. `overrides` replaces their options."""
    chosen = _overridden(select_claims(ledger, names), overrides)
    needed: set[str] = set()
    for claim in chosen:
        if claim.quantity:
            needed.update(claim.quantity.of.conditions)
    cells = {claim.row.cell for claim in chosen}
    reservations = tuple(warning for warning in ledger.reservations if warning.cell in cells)
    ledger = replace(ledger, claims=tuple(chosen), reservations=reservations)
    report = check(release, ledger, (), request._replace(only=needed))
    return Recomputed(with_causes(replace(report, overrides=overrides)))


def recompute_fields(
    release: Release, recipe: str, of: str, overrides: Mapping[str, str], request: Request
) -> Recomputed:
    """Compute every field of a recipe for some conditions, whether or not it is claimed.

    If some of their games are broken, the values from the others are kept apart, as provisional.
    """
    quantity = unclaimed_quantity(release, recipe, of, overrides)
    report = check(release, Ledger(), (), request._replace(only=quantity.of.conditions))
    hidden = _hidden_columns(release, quantity.of.conditions)
    fields, provisional = {}, {}
    for name, declared in fields_of(quantity.recipe, quantity.of.form).items():
        of_field = quantity.with_field(name)
        if isinstance(declared, Count | Mean) and declared.column in hidden:
            continue
        if not gap_of(of_field, report.logs):
            fields[name] = report.calculator.value(of_field)
        elif is_provisional(of_field, report.logs):
            provisional[name] = report.calculator.value(of_field)
    population = report.calculator.population(quantity) if fields or provisional else []
    report = replace(report, overrides=overrides, fields=fields, population=population)
    return Recomputed(with_causes(report), quantity, provisional)


def unclaimed_quantity(
    release: Release, recipe: str, of: str, options: Mapping[str, str]
) -> Quantity:
    """Parse a quantity that the user names, with the release's readings as its defaults.

    Its field is the recipe's difference, such as `delta`, or else the recipe's first.
    """
    try:
        fields = fields_of(find_recipe(recipe), parse_of(of).form)
        given = {**release_defaults(release), **options}
        quantity = parse_quantity(recipe, of, given, next(iter(fields)))
        require_conditions(quantity, Hints(release.design.conditions))
    except InvalidQuantity as error:
        raise VerifyError(str(error)) from None
    return quantity.find(Difference) or quantity


def inquire(done: Recomputed, traces: bool, sensitivities: bool, events: Path | None) -> Inquiry:
    """Trace the recomputed numbers, vary them, or gather their rows for the file `events`."""
    logs, calculator = done.report.logs, done.report.calculator
    chosen = {cell.cell: cell.claim.quantity for cell in done.report.cells}
    if done.quantity:
        chosen = {f"{done.quantity.recipe.name} of {done.quantity.of}": done.quantity}
    inquiry = Inquiry(events_file=events, provisional_fields=done.provisional_fields)
    for name, quantity in chosen.items():
        if quantity is None or not isinstance(quantity.recipe, RowRecipe):
            continue
        if is_provisional(quantity, logs):
            inquiry.provisional.add(name)
        elif gap_of(quantity, logs):
            continue
        inquiry.subjects[name] = quantity
        if traces and is_from_procedure(quantity):
            inquiry.traces[name] = trace_procedure(quantity, calculator)
        elif traces:
            inquiry.traces[name] = trace(quantity, calculator)
        if sensitivities:
            inquiry.sensitivities[name] = sensitivity(quantity, calculator)
    if events:
        _require_one_recipe(inquiry, done)
        inquiry.parts = _parts_to_write(inquiry.subjects.values(), done.report)
    return inquiry


def _overridden(claims: Sequence[Claim], overrides: Mapping[str, str]) -> list[Claim]:
    """Return the claims with other options. Each option goes to those whose recipe has it."""
    known = dict(READING_OPTIONS)
    for claim in claims:
        if claim.quantity:
            known |= claim.quantity.recipe.options
    values = {}
    for key, text in overrides.items():
        if key not in known:
            raise VerifyError(
                f"None of the chosen numbers has the option {key!r}. {nearest(key, known)}"
            )
        try:
            values[key] = known[key].parse(key, text)
        except InvalidQuantity as error:
            raise VerifyError(str(error)) from None
    return [
        replace(
            claim,
            quantity=claim.quantity and claim.quantity.with_options(**values),
            own_options=claim.own_options.union(values),
        )
        for claim in claims
    ]


def _require_one_recipe(inquiry: Inquiry, done: Recomputed) -> None:
    recipes = sorted({quantity.recipe.name for quantity in inquiry.subjects.values()})
    if not recipes:
        why = done.report.gaps[0] if done.report.gaps else "These numbers have no rows."
        raise VerifyError(f"--events has no rows to write. {why}")
    if len(recipes) > 1:
        raise VerifyError(f"--events needs numbers of one recipe, but these use {some(recipes)}.")


def _parts_to_write(quantities: Iterable[Quantity], report: Report) -> list[Part]:
    """Return the rows behind some numbers. A hidden column stays if a number is made from it."""
    parts = [part for quantity in quantities for part in parts_of(quantity, report.calculator)]
    conditions = [name for part in parts for name in part.quantity.of.conditions]
    hidden = _hidden_columns(report.release, conditions)
    for part in parts:
        if isinstance(part.quantity.declared, Count | Mean):
            hidden -= {part.quantity.declared.column}
    return [replace(part, hidden=hidden) for part in parts]


def _hidden_columns(release: Release, conditions: Iterable[str]) -> frozenset[str]:
    """Return the columns to leave out, if all these conditions are of ordinary chess."""
    variants = {release.design.conditions[name].variant for name in conditions}
    return _ONLY_IN_REGENT_CHESS if variants == {"chess"} else frozenset()


def _as_records(by_cell: Mapping[str, Sequence[NamedTuple]]) -> dict[str, list[dict[str, Any]]]:
    return {name: [row._asdict() for row in rows] for name, rows in by_cell.items()}
