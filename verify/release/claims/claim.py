"""A claim: a row that has been understood as a quantity and a printed value."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from recipes.grammar.fields import Value
from recipes.grammar.options import InvalidQuantity, split_options
from recipes.quantity import Quantity, parse_quantity
from verify.release.claims.printed import (
    NotANumber,
    Printed,
    is_split_by_comma,
    parse_printed,
    plain_word,
)
from verify.release.claims.table import Row
from verify.release.near_names import Hints
from verify.terms.findings import Code, Finding
from verify.terms.phrases import clip, quote, some

UNPRINTED = "unprinted"

Origin = Literal["own", "given", "paper"]  # the release's, from --claims, or the built-in ledger's


@dataclass(frozen=True)
class Claim:
    """With no quantity it is `stated`, or has a `problem`."""

    row: Row
    quantity: Quantity | None = None
    number: Printed | None = None  # None for a word, or where nothing is printed
    problem: str | None = None
    own_options: frozenset[str] = frozenset()  # those that the row sets itself
    origin: Origin = "own"

    @property
    def is_uncertain(self) -> bool:
        return self.row.mapping.lower() == "uncertain"

    @property
    def is_unprinted(self) -> bool:
        """The source prints no value. An empty `printed` says only that none is known yet."""
        return self.row.printed.lower() == UNPRINTED

    @property
    def is_printed(self) -> bool:
        return bool(self.row.printed) and not self.is_unprinted

    def matches(self, value: Value) -> bool:
        if value is None:
            return False
        if isinstance(value, str):
            return plain_word(value) == plain_word(self.row.printed)
        return self.number is not None and self.number.matches(value)

    def finding(self, code: Code, message: str, **more: Any) -> Finding:
        return Finding(code, message, self.row.file, self.row.line, cell=self.row.cell, **more)


def parse_claim(row: Row, defaults: Mapping[str, str], conditions: Hints | None) -> Claim:
    """`conditions` are those that the row may name; with None, it may name any."""
    try:
        return _understand(row, defaults, conditions)
    except (InvalidQuantity, NotANumber) as error:
        return Claim(row, problem=clip(str(error), 500))


def _understand(row: Row, defaults: Mapping[str, str], conditions: Hints | None) -> Claim:
    if row.flaw or not row.cell:
        raise InvalidQuantity(row.flaw or "The row has no name in `cell`.")
    if row.recipe.lower() == "stated":
        if row.of or row.field:
            raise InvalidQuantity("A stated number has an empty `of` and `field`.")
        return Claim(row)
    options = split_options(row.options)
    quantity = parse_quantity(row.recipe, row.of, {**defaults, **options}, row.field)
    if conditions is not None:
        require_conditions(quantity, conditions)
    form, pools = quantity.of
    if form == "vs" and (shared := [name for name in pools[0] if name in pools[1]]):
        raise InvalidQuantity(f"Both sides of the contrast hold the games of {some(shared)}.")
    claim = Claim(row, quantity, own_options=frozenset(options))
    if not claim.is_printed or quantity.kind == "word":
        return claim
    # An unquoted 0,0242 must not pass for a printed 0, which nearly anything would match.
    number = parse_printed(row.printed, is_count := quantity.kind == "count")
    may_be_split = not is_count or (number.relation and len(row.after_comma) == 3)
    if may_be_split and is_split_by_comma(row.printed, row.after_comma):
        raise NotANumber(
            f'A comma splits the printed number in two. Put it in quotes: "{row.printed},'
            f'{row.after_comma}", or "{row.printed}" if that is all of it.'
        )
    return replace(claim, number=number)


def require_conditions(quantity: Quantity, conditions: Hints) -> None:
    for name in quantity.of.conditions:
        if name not in conditions.known:
            raise InvalidQuantity(f"The release has no condition {quote(name)}. {conditions(name)}")
