"""Arithmetic on ranges of numbers, ends included."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, inf, isfinite

from recipes.grammar.fields import TIE


class MayBeZero(ArithmeticError):
    """A divisor's range holds 0, so the statement says nothing."""


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    high: float

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Range") -> "Range":
        return Range(self.low - other.high, self.high - other.low)

    def __mul__(self, other: "Range") -> "Range":
        corners = [
            x * y if x and y else 0.0  # not NaN, where the other end is infinite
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
        return self.low <= other.high + _slack(other.high)

    def may_equal(self, other: "Range") -> bool:
        return self.may_be_at_most(other) and other.may_be_at_most(self)

    def may_be_whole(self) -> bool:
        if not isfinite(self.low):
            return self.low < 0
        return exactly(ceil(self.low - _slack(self.low))).may_be_at_most(self)


def exactly(value: float) -> Range:
    return Range(value, value)


def total(ranges: Iterable[Range]) -> Range:
    return sum(ranges, exactly(0))


ANY_COUNT = Range(0, inf)


def _slack(value: float) -> float:
    """For the rounding of our own arithmetic."""
    return TIE + abs(value) * 1e-14
