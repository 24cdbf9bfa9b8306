"""The values that a term of a test may have, and whether a relation is true of them all."""

from math import inf, nextafter
from typing import Literal, NamedTuple

from recipes.calculator import Spread
from recipes.grammar.fields import TIE, Value
from recipes.intervals.bands import Band
from verify.release.claims.printed import plain_word
from verify.verdict.cells.cell import Cell

Relation = Literal["<", "<=", "=", ">=", ">"]
Values = Spread | None  # a range of numbers, a set of words, or none


class Sides(NamedTuple):
    printed: Values
    recomputed: Values


def exactly(value: Value) -> Values:
    if isinstance(value, str):
        return frozenset([plain_word(value)])
    return None if value is None else Band(value, value)


def as_printed(cell: Cell) -> Values:
    claim, number = cell.claim, cell.claim.number
    if claim.quantity is None or not claim.is_printed:
        return None
    if number is None:
        return exactly(cell.printed)
    low, high = number.range
    if number.relation == ">":  # It leaves out all that counts as equal to its end.
        return Band(nextafter(low + 2 * TIE, inf), high)
    if number.relation == "<":
        return Band(low, nextafter(high - 2 * TIE, -inf))
    is_exact = claim.quantity.kind == "count" and not number.relation and number.last_place <= 1
    return exactly(number.value) if is_exact else Band(low, high)


def as_recomputed(cell: Cell) -> Values:
    if not cell.is_sound:
        return None
    return exactly(cell.computed) if cell.band is None else plainly(cell.band)


def plainly(spread: Values) -> Values:
    return frozenset(map(plain_word, spread)) if isinstance(spread, frozenset) else spread


def decide(left: Values, relation: Relation, right: Values) -> bool | None:
    """True if it is true of all these values, False if of none, and otherwise None."""
    if isinstance(left, frozenset) and isinstance(right, frozenset):
        return True if len(left | right) == 1 else False if left.isdisjoint(right) else None
    if not (isinstance(left, Band) and isinstance(right, Band)):
        return None
    below, above = left.high < right.low - TIE, right.high < left.low - TIE
    at_most, at_least = left.high <= right.low + TIE, right.high <= left.low + TIE
    always, never = {
        "<": (below, at_least),
        "<=": (at_most, above),
        "=": (at_most and at_least, below or above),
        ">=": (at_least, below),
        ">": (above, at_most),
    }[relation]
    return True if always else False if never else None
