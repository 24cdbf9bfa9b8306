"""Chosen cells, or a quantity that no claim names, from only the logs that they need."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from recipes.grammar.fields import Difference
from recipes.grammar.options import READING_OPTIONS, InvalidQuantity, nearest
from recipes.quantity import Quantity, fields_of, find_recipe, parse_of, parse_quantity
from verify.inquire.causes.annotation import with_causes
from verify.release.claims.claim import Claim, require_conditions
from verify.release.claims.ledger import Ledger, release_defaults
from verify.release.claims.selection import select_claims
from verify.release.near_names import Hints
from verify.release.opened import Release
from verify.terms.errors import VerifyError
from verify.verdict.cells.stage import gap_of
from verify.verdict.examination import Examination, check_part
from verify.verdict.report import Report
from verify.verdict.run import Request


class Recomputed(NamedTuple):
    report: Report
    quantity: Quantity | None = None  # the unclaimed one, at its leading field


def recompute_cells(
    release: Release,
    ledger: Ledger,
    names: Sequence[str],
    overrides: Mapping[str, str],
    request: Request,
) -> Recomputed:
    chosen = _overridden(select_claims(ledger, names), overrides)
    needed = {name for each in chosen if each.quantity for name in each.quantity.of.conditions}
    cells = {claim.row.cell for claim in chosen}
    replaced = tuple(each for each in ledger.reservations if each.cell in cells)
    ledger = replace(ledger, claims=tuple(chosen), reservations=replaced)
    report = check_part(release, ledger, needed, request)
    return Recomputed(with_causes(replace(report, overrides=overrides)))


def recompute_fields(
    release: Release, recipe: str, of: str, overrides: Mapping[str, str], request: Request
) -> Recomputed:
    quantity = unclaimed_quantity(release, recipe, of, overrides)
    report = check_part(release, Ledger(), quantity.of.conditions, request)
    _, _, logs, calculator = Examination.behind(report)
    each_field = map(quantity.with_field, fields_of(quantity.recipe, quantity.of.form))
    fields = {each.field: calculator.value(each) for each in each_field if not gap_of(each, logs)}
    population = calculator.population(quantity) if fields else []
    report = replace(report, overrides=overrides, fields=fields, population=population)
    return Recomputed(with_causes(report), quantity)


def unclaimed_quantity(
    release: Release, recipe: str, of: str, options: Mapping[str, str]
) -> Quantity:
    try:
        fields = fields_of(find_recipe(recipe), parse_of(of).form)
        given = {**release_defaults(release), **options}
        quantity = parse_quantity(recipe, of, given, next(iter(fields)))
        require_conditions(quantity, Hints(release.design.conditions))
    except InvalidQuantity as error:
        raise VerifyError(str(error)) from None
    return quantity.find(Difference) or quantity


def _overridden(claims: Sequence[Claim], overrides: Mapping[str, str]) -> list[Claim]:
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
