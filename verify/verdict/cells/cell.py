"""A cell: a claim with its verdict."""

from dataclasses import dataclass, field
from typing import Any, Literal

from recipes.calculator import Spread
from recipes.grammar.fields import Value
from recipes.intervals.bands import Band
from recipes.quantity import Quantity, in_words
from verify.release.claims.claim import Claim
from verify.terms.phrases import clip, number

CellVerdict = Literal[
    "match", "compatible", "mismatch", "unchecked", "stated", "invalid", "unprinted"
]


@dataclass(frozen=True, repr=False)
class Cell:
    claim: Claim
    verdict: CellVerdict
    computed: Value = None  # in natural units: 0.243, not 24.3
    reason: str | None = None  # why it is unchecked or invalid
    population: list[dict[str, Any]] = field(default_factory=list)
    band: Spread | None = None
    provisional: Value = None  # of an unchecked cell: its value without the broken games
    is_sound: bool = False  # Whether `computed` is this study's value, and so may be built on.
    is_borne_out: bool = False  # The logs give the printed value, if only from a frail bootstrap.
    is_doubted: bool = False  # It would mismatch, but its row is `uncertain`.
    # Of a mismatch, in the copy that its causes annotate:
    explained_by: list[str] = field(default_factory=list)
    could_be_chance: bool = False
    last_places: float | None = None  # its size, in units of the last printed place
    changes: list[str] = field(default_factory=list)  # "sign", "label", "ruling" or another word
    is_within_band: bool = False
    conclusions: list[str] = field(default_factory=list)  # those that it changes

    def __repr__(self) -> str:
        return f"<Cell {clip(self.cell, 50)!r}: {self.verdict}>"

    @property
    def quantity(self) -> Quantity:
        """Not for a `stated` or `invalid` cell."""
        assert self.claim.quantity is not None
        return self.claim.quantity

    @property
    def cell(self) -> str:
        return self.claim.row.cell

    @property
    def printed(self) -> str:
        return self.claim.row.printed

    @property
    def agrees(self) -> bool:
        return self.verdict in ("match", "compatible")

    @property
    def is_ours(self) -> bool:
        return self.claim.quantity is not None and self.claim.quantity.is_ours

    def show(self, value: Value) -> str:
        """With enough digits to tell it from the printed value."""
        return number(value, max(6, min(17, sum(map(str.isdigit, self.printed)) + 1)))

    def in_unit(self, value: Value) -> str:
        """As it would be printed: 24.3%, or a contrast's label as "above zero"."""
        printed = self.claim.number
        if isinstance(value, int | float) and printed and printed.is_hundredths:
            return self.show(100.0 * value) + ("%" if "%" in self.printed else "pp")
        return self.show(in_words(self.quantity, value))

    def describe_band(self) -> str | None:
        if isinstance(self.band, Band):
            return " to ".join(map(self.in_unit, self.band))
        return None if self.band is None else " or ".join(map(self.in_unit, sorted(self.band)))

    def to_json(self) -> dict[str, Any]:
        row = self.claim.row
        band = None if self.band is None else sorted(self.band)
        return {
            "cell": self.cell,
            "printed": self.printed,
            "computed": self.computed,
            "verdict": self.verdict,
            "explained_by": self.explained_by,
            **{key: getattr(row, key) for key in ("recipe", "of", "options", "field", "where")},
            "reason": self.reason,
            "population": self.population,
            "band": band,
            "provisional": self.provisional,
            "last_places": self.last_places,
            "changes": self.changes,
            "could_be_chance": self.could_be_chance,
            "within_band": self.is_within_band,
            "conclusions": self.conclusions,
            "beyond_the_paper": self.is_ours,
        }
