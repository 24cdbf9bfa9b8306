"""Judges each conclusion's test, on the printed numbers and on those from the logs.

A test is parsed into pairs of terms, and is never run as code:

    test  = chain { "and" chain }
    chain = term relation term { relation term }

A printed number stands for every value that rounds to it. A comparison holds if it is true of all
such values, and fails if it is true of none.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from math import inf, nextafter
from typing import Any, Literal, NamedTuple

from recipes.calculator import Spread
from recipes.grammar.fields import TIE, Value
from recipes.grammar.options import WORDS
from recipes.intervals import Band
from verify.findings import Finding, Stage
from verify.limits import LIMITS
from verify.release.conclusions import Conclusion, ConclusionRows
from verify.release.printed import NotANumber, parse_printed, plain_word
from verify.text import Hints, clip, count, quote, some
from verify.verdict.cells import Cell, is_exact_count

Relation = Literal["<", "<=", "=", ">=", ">"]
Judgement = Literal["holds", "fails", "cannot-tell", "unchecked", "invalid"]
PossibleValues = Spread | None  # a range of numbers, a set of words, or none

_TOKEN = re.compile(r"[<>]=?|[=≤≥]|[^\s<>=≤≥]+")
_RELATIONS: dict[str, Relation] = {
    "<": "<",
    "<=": "<=",
    "≤": "<=",
    "=": "=",
    ">=": ">=",
    "≥": ">=",
    ">": ">",
}
_PLAIN_WORDS = frozenset(map(plain_word, WORDS))


class TermValues(NamedTuple):
    """The values that a term may have, as printed and from the logs."""

    printed: PossibleValues
    recomputed: PossibleValues


def exactly(value: Value) -> PossibleValues:
    """Return the one value that a computed number or word can have."""
    if isinstance(value, str):
        return frozenset([plain_word(value)])
    return None if value is None else Band(value, value)


def _as_printed(cell: Cell) -> PossibleValues:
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
    return exactly(number.value) if is_exact_count(claim) else Band(low, high)


def _as_recomputed(cell: Cell) -> PossibleValues:
    if not cell.is_sound:
        return None
    return exactly(cell.computed) if cell.band is None else plainly(cell.band)


def plainly(spread: PossibleValues) -> PossibleValues:
    """Spell the words of a spread in one way, so that they can be compared."""
    return frozenset(map(plain_word, spread)) if isinstance(spread, frozenset) else spread


def decide(left: PossibleValues, relation: Relation, right: PossibleValues) -> bool | None:
    """Return True if a relation holds for all these values, False if for none, or else None."""
    if isinstance(left, frozenset) and isinstance(right, frozenset):
        if left.isdisjoint(right):
            return False
        return True if len(left | right) == 1 else None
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
    return always if always or never else None


class InvalidTest(ValueError):
    """A conclusion's test cannot be read."""


class Term(NamedTuple):
    """One side of a comparison: a number, a word or a cell."""

    text: str
    values: TermValues
    cell: Cell | None = None

    @property
    def words(self) -> frozenset[str]:
        """The words that the term could be. Empty for a number."""
        if self.cell:
            return frozenset(map(plain_word, self.cell.quantity.words))
        return _PLAIN_WORDS & {plain_word(self.text)}


class TermPair(NamedTuple):
    """One comparison of a test."""

    left: Term
    relation: Relation
    right: Term

    def __str__(self) -> str:
        return f"{self.left.text} {self.relation} {self.right.text}"

    @property
    def cells(self) -> list[Cell]:
        """The cells that the comparison names."""
        return [term.cell for term in (self.left, self.right) if term.cell]


def parse_test(text: str, cells: Mapping[str, Cell], hints: Hints) -> list[TermPair]:
    """Parse a test into its comparisons, or raise `InvalidTest`."""
    if len(text) > LIMITS.test_characters:
        raise InvalidTest(f"The test is over the limit of {LIMITS.test_characters:,} characters.")
    pairs: list[TermPair] = []
    for chain in _chains(_TOKEN.findall(text)):
        terms = [_term(token, cells, hints) for token in chain[::2]]
        relations = [_RELATIONS[token] for token in chain[1::2]]
        pairs += map(TermPair, terms, relations, terms[1:])
    for pair in pairs:
        fault = _fault(pair)
        if fault:
            raise InvalidTest(f"{quote(str(pair))} {fault}.")
    return pairs


def _chains(tokens: list[str]) -> Iterator[list[str]]:
    """Split tokens at each "and". Yield each chain, in which terms and relations alternate."""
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
    """Read a term as a number, a word or a cell, in that order."""
    value = _number_or_word(text)
    if value is not None:
        return Term(text, TermValues(value, value))
    cell = cells.get(text)
    if cell is None:
        raise InvalidTest(f"{quote(text)} is no number, word or cell. {clip(hints(text), 400)}")
    if cell.verdict == "stated":
        raise InvalidTest(
            f"No recipe computes {quote(text)}, so a test cannot use it. Write its number."
        )
    return Term(text, TermValues(_as_printed(cell), _as_recomputed(cell)), cell)


def _number_or_word(text: str) -> PossibleValues:
    if "," not in text:  # A comma could mark either thousands or decimals.
        with suppress(NotANumber):
            return exactly(parse_printed(text, is_count=False).value)
    return exactly(text) if plain_word(text) in _PLAIN_WORDS else None


def _fault(pair: TermPair) -> str | None:
    """Say why a comparison makes no sense, if it does not."""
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


class JudgedPair(NamedTuple):
    """One comparison, judged as printed and from the logs."""

    pair: TermPair
    printed: Judgement
    recomputed: Judgement
    is_excused: bool  # It would fail, but a row is marked uncertain.

    @property
    def cells(self) -> list[str]:
        """The names of the cells that it compares."""
        return [cell.cell for cell in self.pair.cells]

    @property
    def is_at_fault(self) -> bool:
        """Whether it is an error. Where the logs could be used, they decide."""
        if self.recomputed == "unchecked":
            return self.printed == "fails"
        return self.recomputed == "fails"

    def to_json(self) -> dict[str, Any]:
        """Return the comparison as the JSON report holds it."""
        judgements = {"printed": self.printed, "recomputed": self.recomputed}
        return {"pair": str(self.pair), "cells": self.cells, **judgements}


@dataclass(frozen=True, repr=False)
class Judged:
    """One conclusion, judged as printed and from the logs."""

    conclusion: Conclusion
    printed: Judgement = "invalid"
    recomputed: Judgement = "invalid"
    pairs: tuple[JudgedPair, ...] = ()
    problem: str = ""

    def __repr__(self) -> str:
        judgements = f"{self.printed} as printed, {self.recomputed} as recomputed"
        return f"<Conclusion {clip(self.conclusion.name, 30)!r}: {judgements}>"

    @property
    def cells(self) -> list[Cell]:
        """The cells that its comparisons name, in order and with repeats."""
        return [cell for judged in self.pairs for cell in judged.pair.cells]

    @property
    def is_uncertain(self) -> bool:
        """Whether its row, or that of a cell which it uses, is marked `uncertain`."""
        return self.conclusion.is_uncertain or any(cell.claim.is_uncertain for cell in self.cells)

    @property
    def is_at_fault(self) -> bool:
        """Whether any of its comparisons is an error."""
        return any(pair.is_at_fault for pair in self.pairs)

    def to_json(self) -> dict[str, Any]:
        """Return the conclusion as the JSON report holds it."""
        row = self.conclusion
        return {
            "conclusion": row.name,
            **{key: getattr(row, key) for key in ("rank", "where", "statement", "test")},
            "uncertain": self.is_uncertain,
            "printed": self.printed,
            "recomputed": self.recomputed,
            "pairs": [pair.to_json() for pair in self.pairs],
        }


@dataclass(frozen=True)
class Conclusions(Stage):
    """The result of judging the conclusions."""

    judged: tuple[Judged, ...] = ()


def judge_conclusions(rows: ConclusionRows, cells: Sequence[Cell]) -> Conclusions:
    """Judge each conclusion on these cells."""
    by_name = {cell.cell: cell for cell in reversed(cells)}
    hints = Hints(by_name)
    all_judged = tuple(_judge(conclusion, by_name, hints) for conclusion in rows.conclusions)
    findings, gaps, notes = list(rows.findings), list(rows.gaps), list(rows.notes)
    unchecked = []
    for judged in all_judged:
        findings += _findings(judged)
        notes += _notes(judged)
        if judged.recomputed == "unchecked" and not judged.is_at_fault:
            unchecked.append(judged.conclusion.name)
    if unchecked:
        how_many = count(len(unchecked), "conclusion")
        message = f"{how_many} could not be checked: {some(unchecked, 3)}."
        gaps.append(Finding("conclusions-unchecked", message))
    return Conclusions(
        all_judged,
        findings=tuple(findings),
        gaps=tuple(gaps),
        notes=tuple(notes),
    )


def _judge(conclusion: Conclusion, cells: Mapping[str, Cell], hints: Hints) -> Judged:
    if conclusion.flaw:
        return Judged(conclusion, problem=conclusion.flaw)
    try:
        parsed = parse_test(conclusion.test, cells, hints)
    except InvalidTest as error:
        return Judged(conclusion, problem=str(error).strip())
    pairs = tuple(_judge_pair(pair, conclusion.is_uncertain) for pair in parsed)
    printed = _together([pair.printed for pair in pairs], "cannot-tell")
    recomputed = _together([pair.recomputed for pair in pairs], "unchecked")
    return Judged(conclusion, printed, recomputed, pairs)


def _judge_pair(pair: TermPair, is_uncertain: bool) -> JudgedPair:
    left, relation, right = pair
    is_guess = is_uncertain or any(cell.claim.is_uncertain for cell in pair.cells)
    printed = decide(left.values.printed, relation, right.values.printed)
    recomputed = decide(left.values.recomputed, relation, right.values.recomputed)

    def judgement(is_true: bool | None, otherwise: Judgement) -> Judgement:
        if is_true is None or (is_guess and not is_true):
            return otherwise
        return "holds" if is_true else "fails"

    is_excused = is_guess and False in (printed, recomputed)
    return JudgedPair(
        pair, judgement(printed, "cannot-tell"), judgement(recomputed, "unchecked"), is_excused
    )


def _together(judgements: list[Judgement], otherwise: Judgement) -> Judgement:
    if "fails" in judgements:
        return "fails"
    return "holds" if set(judgements) == {"holds"} else otherwise


def _findings(judged: Judged) -> Iterator[Finding]:
    if judged.problem:
        yield judged.conclusion.finding("conclusion-invalid", judged.problem)
    failing = [pair for pair in judged.pairs if pair.is_at_fault]
    if failing:
        said = some(f"{pair.pair} fails {_sides(pair)} ({_values(pair.pair)})" for pair in failing)
        cells = tuple(dict.fromkeys(name for pair in failing for name in pair.cells))
        yield judged.conclusion.finding("conclusion-fails", f"The comparison {said}.", cells=cells)


def _notes(judged: Judged) -> Iterator[Finding]:
    excused = [pair.pair for pair in judged.pairs if pair.is_excused]
    if excused:
        said = some(f"{pair} would fail ({_values(pair)})" for pair in excused)
        message = f"The comparison {said}. A row is marked uncertain, so the mistake may be there."
        yield judged.conclusion.finding("mapping-uncertain", message)


def _sides(judged: JudgedPair) -> str:
    sides = {"as printed": judged.printed, "from the logs": judged.recomputed}
    return " and ".join(side for side, judgement in sides.items() if judgement == "fails")


def _values(pair: TermPair) -> str:
    return "; ".join(f"{clip(cell.cell)}: {_values_of(cell)}" for cell in pair.cells)


def _values_of(cell: Cell) -> str:
    """Say what is printed for a cell and what the logs give, as far as each is known."""
    if cell.verdict == "invalid":
        return "invalid"
    sides = []
    if cell.claim.is_printed:
        sides.append(f"printed {clip(cell.printed)}")
    if cell.is_sound:
        sides.append(f"logs {cell.describe_band() or cell.in_unit(cell.computed)}")
    return ", ".join(sides) or "unknown"
