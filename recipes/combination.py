"""How the fields of single pools combine: contrasts, extremes and shares."""

from collections.abc import Callable, Sequence
from typing import cast

from recipes.grammar.fields import Attenuation, Quotient, Share, Value, divide
from recipes.grammar.intervals import FromInterval
from recipes.quantity import Quantity

Reduce = Callable[[Quantity], Value]  # a field of one pool's rows


def combine(quantity: Quantity, reduce: Reduce) -> Value:
    """Any field that needs no interval. What is computed from an undefined value is undefined."""

    def number(part: Quantity) -> float | None:
        return cast(float | None, combine(part, reduce))

    def share(field: Share) -> float | None:
        part = quantity.at(field.of)
        return divide(number(part), number(part.without(field.without)))

    field, (form, pools) = quantity.declared, quantity.of
    members = [quantity.of_pool(pool) for pool in pools]
    if form in ("min", "max"):
        return extreme(form, [number(member) for member in members])
    if isinstance(field, Quotient):
        return divide(*(number(member.at(field.of)) for member in members))
    if isinstance(field, Attenuation):
        kept = share(field)
        return None if kept is None else 1 - kept
    if form == "pool":
        return share(field) if isinstance(field, Share) else reduce(quantity)
    x, y = (number(member) for member in members)
    return None if x is None or y is None else x - y


def extreme(form: str, values: Sequence[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    if len(defined) < len(values):
        return None
    return min(defined) if form == "min" else max(defined)


def estimate(quantity: Quantity) -> Quantity:
    """For a field of an interval, the difference that it is about."""
    field = quantity.declared
    return quantity.at(field.of) if isinstance(field, FromInterval) else quantity


def parts(quantity: Quantity) -> list[Quantity]:
    """The single-pool fields that a quantity rests on."""
    found: list[Quantity] = []
    combine(estimate(quantity), found.append)
    return list(dict.fromkeys(found))
