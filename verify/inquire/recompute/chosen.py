"""Chosen cells, or a quantity that no claim names, from only the logs that they need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from recipes.grammar.options import READING_OPTIONS, InvalidQuantity, nearest
from recipes.quantity import Quantity, fields_of, find_recipe, parse_of, parse_quantity
from verify.release.claims.claim import Claim, require_conditions
from verify.release.claims.ledger import Ledger, read_ledger, release_defaults
from verify.release.opened import Release
from verify.terms.errors import VerifyError
from verify.terms.progress import Progress, no_progress
from verify.verdict.cells.stage import gap_of
from verify.verdict.report import Report
from verify.verdict.run import Examination, examine


@dataclass
class Recomputed:
    report: Report
    examination: Examination
    quantity: Quantity | None = None  # the unclaimed one, at its leading field


def recompute_cells(
    release: Release,
    names: Sequence[str],
    claims: Sequence[str],
    overrides: Mapping[str, str],
    jobs: int | None = 1,
    progress: Progress = no_progress,
) -> Recomputed:
    ledger = read_ledger(release, claims)
    chosen = _overridden(ledger.select(names), overrides)
    needed = {name for each in chosen if each.quantity for name in each.quantity.of.conditions}
    examination = examine(release, needed, jobs, progress)
    report = examination.report(ledger, chosen)
    report.overrides = dict(overrides)
    return Recomputed(report, examination)


def recompute_fields(
    release: Release,
    recipe: str,
    of: str,
    overrides: Mapping[str, str],
    jobs: int | None = 1,
    progress: Progress = no_progress,
) -> Recomputed:
    quantity = unclaimed_quantity(release, recipe, of, overrides)
    examination = examine(release, quantity.of.conditions, jobs, progress)
    report = examination.report(Ledger(), [])
    report.overrides = dict(overrides)
    each_field = map(quantity.with_field, fields_of(quantity.recipe, quantity.of.form))
    report.fields = {
        each.field: examination.calculator.value(each)
        for each in each_field
        if not gap_of(each, examination.logs)
    }
    if report.fields:
        report.population = examination.calculator.population(quantity)
    return Recomputed(report, examination, quantity)


def unclaimed_quantity(
    release: Release, recipe: str, of: str, options: Mapping[str, str]
) -> Quantity:
    try:
        fields = fields_of(find_recipe(recipe), parse_of(of).form)
        leading = "delta" if "delta" in fields else next(iter(fields))
        quantity = parse_quantity(recipe, of, {**release_defaults(release), **options}, leading)
        require_conditions(quantity, release.design.conditions)
    except InvalidQuantity as error:
        raise VerifyError(str(error)) from None
    return quantity


def _overridden(claims: list[Claim], overrides: Mapping[str, str]) -> list[Claim]:
    """Each option goes to the cells whose recipe has it."""
    known = dict(READING_OPTIONS)
    for claim in claims:
        known |= claim.quantity.recipe.options if claim.quantity else {}
    values = {}
    for key, text in overrides.items():
        if key not in known:
            raise VerifyError(f"No chosen cell has the option {key!r}. {nearest(key, known)}")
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
