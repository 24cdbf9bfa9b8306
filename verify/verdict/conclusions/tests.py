"""A conclusion's test, parsed into pairs of terms. It is never run as code.

test  = chain { "and" chain }
chain = term relation term { relation term }
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from recipes.grammar.words import WORDS
from verify.release.claims.printed import NotANumber, parse_printed, plain_word
from verify.release.near_names import Hints
from verify.terms.limits import LIMITS
from verify.terms.phrases import clip, quote
from verify.verdict.cells.cell import Cell
from verify.verdict.conclusions.values import Relation, Sides, as_printed, as_recomputed, exactly

_TOKEN = re.compile(r"[<>]=?|[=≤≥]|[^\s<>=≤≥]+")
_RELATIONS: dict[str, Relation] = {
    **{"<": "<", "<=": "<=", "=": "=", ">=": ">=", ">": ">"},
    **{"≤": "<=", "≥": ">="},
}
_PLAIN_WORDS = frozenset(map(plain_word, WORDS))


class InvalidTest(ValueError):
    pass


class Term(NamedTuple):
    text: str
    values: Sides
    cell: Cell | None = None

    @property
    def words(self) -> frozenset[str]:
        """Those that it could be. Empty for a number."""
        if self.cell:
            return frozenset(map(plain_word, self.cell.quantity.words))
        return _PLAIN_WORDS & {plain_word(self.text)}


class Pair(NamedTuple):
    left: Term
    relation: Relation
    right: Term

    def __str__(self) -> str:
        return f"{self.left.text} {self.relation} {self.right.text}"

    @property
    def cells(self) -> list[Cell]:
        return [term.cell for term in (self.left, self.right) if term.cell]


def parse_test(text: str, cells: Mapping[str, Cell], hints: Hints) -> list[Pair]:
    if len(text) > LIMITS.test_characters:
        raise InvalidTest(f"The test is over the limit of {LIMITS.test_characters:,} characters.")
    pairs: list[Pair] = []
    for chain in _chains(_TOKEN.findall(text)):
        terms = [_term(token, cells, hints) for token in chain[::2]]
        pairs += map(Pair, terms, (_RELATIONS[token] for token in chain[1::2]), terms[1:])
    for pair in pairs:
        if fault := _fault(pair):
            raise InvalidTest(f"{quote(str(pair))} {fault}.")
    return pairs


def _chains(tokens: list[str]) -> Iterator[list[str]]:
    groups = [list(group) for _, group in groupby(tokens, lambda token: token.lower() == "and")]
    if len(groups) % 2 == 0 or any(len(group) > 1 for group in groups[1::2]):
        raise InvalidTest('Each "and" must stand between two comparisons.')
    for chain in groups[::2]:
        for at, token in enumerate(chain):
            if (token in _RELATIONS) != (at % 2 == 1):
                wanted = "one of < <= = >= >" if at % 2 else "a number, a word or a cell"
                raise InvalidTest(f"The test has {quote(token)} where it needs {wanted}.")
        if len(chain) < 3 or len(chain) % 2 == 0:
            raise InvalidTest(f"The comparison that ends at {quote(chain[-1])} is not whole.")
        yield chain


def _term(text: str, cells: Mapping[str, Cell], hints: Hints) -> Term:
    value: float | str | None = text if plain_word(text) in _PLAIN_WORDS else None
    with suppress(NotANumber):
        value = value if "," in text else parse_printed(text, is_count=False).value
    if value is not None:
        return Term(text, Sides(exactly(value), exactly(value)))
    if (cell := cells.get(text)) is None:
        raise InvalidTest(f"{quote(text)} is no number, word or cell. {clip(hints(text), 400)}")
    if cell.verdict == "stated":
        raise InvalidTest(
            f"{quote(text)} is only stated, and cannot be recomputed. Write its number."
        )
    return Term(text, Sides(as_printed(cell), as_recomputed(cell)), cell)


def _fault(pair: Pair) -> str | None:
    left, relation, right = pair
    if not pair.cells:
        return "names no cell"
    if left.cell is right.cell:
        return "compares a cell with itself"
    if any(cell.verdict == "invalid" for cell in pair.cells):
        return None  # Its kind is not known, and it has a finding of its own.
    if bool(left.words) != bool(right.words):
        return "compares a word with a number"
    if left.words and relation != "=":
        return "orders words, which only = can compare"
    is_alike = left.words == right.words if len(pair.cells) == 2 else left.words & right.words
    return "compares words of different fields" if left.words and not is_alike else None
