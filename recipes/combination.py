"""How the fields of single pools combine: contrasts, extremes and shares."""

from collections.abc import Callable, Sequence
from typing import cast

from recipes.grammar.fields import Value, divide
from recipes.quantity import Quantity

Reduce = Callable[[Quantity], Value]  # a field of one pool's rows


def combine(quantity: Quantity, reduce: Reduce) -> Value:
    """Any field that needs no interval. What is computed from an undefined value is undefined."""

    def number(part: Quantity) -> float | None:
        return cast(float | None, combine(part, reduce))

    form, pools = quantity.of
    members = [quantity.of_pool(pool) for pool in pools]
    if form in ("min", "max"):
        return extreme(form, [number(member) for member in members])
    if form == "pool":
        if quantity.field != "event_share":
            return reduce(quantity)
        events = quantity.with_field("events")
        return divide(number(events), number(events.without_piece_bounds()))
    if quantity.recipe.is_endpoint and quantity.field == "ratio":
        return divide(*(number(member.with_field("delta")) for member in members))
    if quantity.field == "attenuation":
        delta = quantity.with_field("delta")
        kept = divide(number(delta), number(delta.without_piece_bounds()))
        return None if kept is None else 1 - kept
    x, y = (number(member) for member in members)
    return None if x is None or y is None else x - y


def extreme(form: str, values: Sequence[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    if len(defined) < len(values):
        return None
    return min(defined) if form == "min" else max(defined)


def parts(quantity: Quantity) -> list[Quantity]:
    """The single-pool fields that a quantity rests on. An interval rests on `delta`."""
    found: list[Quantity] = []
    combine(quantity.with_field("delta") if quantity.is_resampled else quantity, found.append)
    return list(dict.fromkeys(found))
