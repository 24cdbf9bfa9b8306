"""Printed numbers as ranges, and the arithmetic that the cross-checks do on them.

A printed number stands for every value that rounds to it. A statement about printed numbers holds
if some values in their ranges satisfy it, so rounding never makes a cross-check fail.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import ceil, inf, isfinite
from typing import Any, NamedTuple

from recipes.catalogue import find_recipe
from recipes.grammar.fields import TIE
from recipes.quantity import Of, Quantity, parse_quantity
from replay.rules import Variant
from verify.release.claims import Claim
from verify.verdict.cells import is_exact_count


class MayBeZero(ArithmeticError):
    """A divisor's range holds 0, so the statement cannot be tested."""


@dataclass(frozen=True, slots=True)
class Range:
    """All values from `low` to `high`, ends included. `&` gives what two ranges share."""

    low: float
    high: float

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Range") -> "Range":
        return Range(self.low - other.high, self.high - other.low)

    def __mul__(self, other: "Range") -> "Range":
        corners = [
            x * y if x and y else 0.0  # Zero times an infinite end is zero here, not NaN.
            for x in (self.low, self.high)
            for y in (other.low, other.high)
        ]
        return Range(min(corners), max(corners))

    def __truediv__(self, other: "Range") -> "Range":
        if other.low <= 0 <= other.high:
            raise MayBeZero
        return self * Range(1 / other.high, 1 / other.low)

    def __and__(self, other: "Range") -> "Range":
        return Range(max(self.low, other.low), min(self.high, other.high))

    def may_be_at_most(self, other: "Range") -> bool:
        """Tell whether some value of this range is at most some value of the other."""
        return self.low <= other.high + _slack(other.high)

    def may_equal(self, other: "Range") -> bool:
        """Tell whether the two ranges share a value."""
        return self.may_be_at_most(other) and other.may_be_at_most(self)

    def may_be_whole(self) -> bool:
        """Tell whether the range holds a whole number."""
        if not isfinite(self.low):
            return self.low < 0
        return exactly(ceil(self.low - _slack(self.low))).may_be_at_most(self)


ANY_COUNT = Range(0, inf)


class PrintedValue(NamedTuple):
    """One printed value of a quantity. With no claim, it is a declared number of games."""

    claim: Claim | None
    value: Any  # a Range; for a word, its text


class Working(NamedTuple):
    """How to show the arithmetic by which a statement's first term follows from the others."""

    subject: str  # such as "A minus C"
    template: str  # such as "{} − {}", with a place for each of the other terms
    compute: Callable[..., Range]


class Statement(NamedTuple):
    """Something that must hold of a few quantities.

    `terms` has a list of printed values for each argument of `holds`. An instance takes one value
    from each list, so there is none if a list is empty.
    """

    text: str
    holds: Callable[..., bool]
    terms: list[list[PrintedValue]]
    working: Working | None = None


class PrintedNumbers:
    """All printed values by their quantity, and what the design declares of each condition."""

    def __init__(
        self, claims: Iterable[Claim], games: Mapping[str, int | None], chess: Collection[str]
    ) -> None:
        self._games, self._chess = games, chess
        self._terms: dict[Quantity, list[PrintedValue]] = {}
        for claim in claims:
            if claim.quantity is not None and claim.is_printed:
                term = PrintedValue(claim, _value(claim))
                self._terms.setdefault(_canonical(claim.quantity), []).append(term)

    def quantities(self, *forms: str) -> Iterator[Quantity]:
        """Yield the printed quantities of conditions and pools, and of the other forms given."""
        for quantity in self._terms:
            if quantity.recipe.is_related and quantity.of.form in ("pool", *forms):
                yield quantity

    def terms_by_quantity(self) -> Iterable[list[PrintedValue]]:
        """Return the printed values of each quantity."""
        return self._terms.values()

    def printed(self, quantity: Quantity, field: str = "") -> list[PrintedValue]:
        """Return the printed values of a quantity, or of another field of it."""
        return self._terms.get(_canonical(quantity.with_field(field or quantity.field)), [])

    def printed_or_declared(self, quantity: Quantity, field: str = "") -> list[PrintedValue]:
        """As `printed`, but the declared number of games stands in for an unprinted one."""
        is_games = quantity.recipe.name == (field or quantity.field) == "games"
        printed = self.printed(quantity, field)
        return self.declared(quantity) if is_games and not printed else printed

    def variants(self, quantity: Quantity) -> set[Variant]:
        """Return the variants that a quantity's conditions are played under."""
        return {"chess" if name in self._chess else "regent" for name in quantity.of.conditions}

    def declared(self, quantity: Quantity) -> list[PrintedValue]:
        """Return the number of games that release.json declares for a condition or pool."""
        games = [self._games.get(name) for name in quantity.of.conditions]
        if None in games or quantity.leaves_games_out:
            return []
        return [PrintedValue(None, exactly(sum(filter(None, games))))]


def exactly(value: float) -> Range:
    """Return the range of one value."""
    return Range(value, value)


def total(ranges: Iterable[Range]) -> Range:
    """Return the range of a sum."""
    return sum(ranges, exactly(0))


def in_recipe(quantity: Quantity, recipe: str, field: str) -> Quantity:
    """Return a field of another recipe, of the same games and with the same options.

    Options that the other recipe lacks are dropped, and its own take their defaults.
    """
    other = parse_quantity(recipe, "any", {}, next(iter(find_recipe(recipe).fields)))
    return other._replace(of=quantity.of, field=field).with_options(**quantity.options)


def _slack(value: float) -> float:
    """Return the room to leave for the rounding of our own arithmetic."""
    return TIE + abs(value) * 1e-14


def _canonical(quantity: Quantity) -> Quantity:
    """Return one form for all the ways to write the same quantity."""
    if quantity.of.form in ("min", "max"):
        quantity = quantity._replace(of=Of(quantity.of.form, tuple(sorted(quantity.of.pools))))
    if (quantity.recipe.name, quantity.field) == ("support", "plies"):
        return in_recipe(quantity, quantity.options["population"], "plies")
    return quantity


def _value(claim: Claim) -> Range | str:
    """Return a printed word, or the range of a printed number. A plain count is exact."""
    number = claim.number
    if number is None:
        return claim.row.printed
    if is_exact_count(claim):
        return exactly(number.value)
    low, high = number.range
    return Range(low - TIE, high + TIE)
