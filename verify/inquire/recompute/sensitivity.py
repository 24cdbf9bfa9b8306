"""A quantity under each other reading, and at the paper's other cutoffs."""

from typing import NamedTuple

from recipes.calculator import Calculator
from recipes.grammar.fields import Difference, Value
from recipes.grammar.intervals import Label, Lower, Ruling, Upper
from recipes.grammar.options import ELIGIBILITY, SCORING_READINGS
from recipes.quantity import Quantity
from verify.inquire.causes.scoring import other_readings

CUTOFFS = (8, 10, 14)  # §8 and A.2


class Variant(NamedTuple):
    change: str | None  # key=value; None for the quantity as it stands
    ruled_out: bool
    value: Value
    lo: Value = None
    hi: Value = None
    label: Value = None


def sensitivity(quantity: Quantity, calculator: Calculator) -> list[Variant]:
    variants: dict[str | None, Quantity] = {None: quantity}
    if quantity.recipe.options.get("min_ply") == ELIGIBILITY["min_ply"]:
        for cutoff in CUTOFFS:
            if cutoff != quantity.options["min_ply"]:
                variants[f"min_ply={cutoff}"] = quantity.with_options(min_ply=cutoff)
    variants.update(other_readings(quantity).items())
    interval = _interval_fields(quantity)
    calculator.resample(each.with_field(field) for each in variants.values() for field in interval)
    ruled_out = {f"{key}={each.other}" for key, each in SCORING_READINGS.items() if each.ruled_out}
    return [
        Variant(
            change,
            change in ruled_out,
            *(calculator.value(each.with_field(field)) for field in (quantity.field, *interval)),
        )
        for change, each in variants.items()
    ]


def _interval_fields(quantity: Quantity) -> list[str]:
    """The bounds and the word to show beside a difference, or beside a field of its interval."""
    if not (isinstance(quantity.declared, Difference) or quantity.is_resampled):
        return []
    ruling = None if isinstance(quantity.declared, Label) else quantity.find(Ruling)
    found = quantity.find(Lower), quantity.find(Upper), ruling or quantity.find(Label)
    return [each.field for each in found if each]
