"""Every instance of every relation, tested."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from verify.release.design import DESIGN
from verify.terms.findings import Finding, Stage
from verify.terms.limits import LIMITS
from verify.terms.phrases import clip, some
from verify.verdict.cells.cell import Cell
from verify.verdict.consistency import between, within
from verify.verdict.consistency.page import Page, Statement, Term
from verify.verdict.consistency.ranges import MayBeZero

RELATIONS = {
    "same": within.same,
    "interval": within.interval,
    "label": within.label,
    "formula": within.formula,
    "rate": within.rate,
    "whole": within.whole,
    "sum": within.sums,
    "pool": between.pool,
    "order": within.order,
    "contrast": between.contrast,
    "extreme": between.extreme,
    "subset": between.subset,
    "across": between.across,
    "size": between.size,
}

_TIMES_NAMED = 3  # A cell that fails with every other would fill the report with their pairs.

Instance = tuple[Statement, tuple[Term, ...]]


@dataclass(frozen=True)
class Relations(Stage):
    tested: Counter[str]  # instances, by relation


def judge_relations(cells: Sequence[Cell], games: Mapping[str, int | None]) -> Relations:
    page = Page((cell.claim for cell in cells), games)
    place = {id(cell.claim): index for index, cell in enumerate(cells)}
    tested: Counter[str] = Counter()
    findings, notes = list[Finding](), list[Finding]()
    for relation, statements in RELATIONS.items():
        tries = _instances(statements(page))
        failed: dict[tuple[int, ...], Instance | None] = {}  # by the cells, which count once
        for instance in filter(None, islice(tries, LIMITS.relations)):
            statement, terms = instance
            try:
                holds = statement.holds(*(term.value for term in terms))
            except MayBeZero:
                continue
            key = tuple(sorted({place[id(term.claim)] for term in terms if term.claim}))
            failed[key] = failed.get(key) or (None if holds else instance)
        tested[relation] = len(failed)
        times_named: Counter[tuple[bool, int]] = Counter()
        for key, failure in failed.items():
            named = [cells[index] for index in key]
            if failure is None or all(cell.is_borne_out for cell in named):
                continue
            is_guess = any(cell.claim.is_uncertain and cell.claim.origin != "own" for cell in named)
            if any(times_named[is_guess, index] < _TIMES_NAMED for index in key):
                times_named.update((is_guess, index) for index in key)
                (notes if is_guess else findings).append(
                    _finding(relation, failure, named, is_guess)
                )
        if next(tries, False) is not False:
            message = f"Testing `{relation}` stopped at the limit of {LIMITS.relations:,} tries."
            notes.append(Finding("relations-cut-short", message))
    return Relations(tested, findings=tuple(findings), notes=tuple(notes))


def _instances(statements: Iterable[Statement]) -> Iterator[Instance | None]:
    """None for a statement with no instance, so that the limit bounds all the work."""
    for statement in statements:
        if not all(statement.terms):
            yield None
        for terms in product(*statement.terms):
            yield statement, terms


def _finding(relation: str, instance: Instance, cells: list[Cell], is_guess: bool) -> Finding:
    """A guess of the kit's or of a reader's must not accuse the authors."""
    statement, terms = instance
    values = [f"{clip(cell.cell)} is {clip(cell.printed)}" for cell in cells]
    if declared := [f"{term.value.low:,}" for term in terms if term.claim is None]:
        values.append(f"{DESIGN} declares {some(declared)} games")
    excuse = " A row is marked uncertain, so the fault may be in its mapping." if is_guess else ""
    return cells[0].claim.finding(
        "mapping-uncertain" if is_guess else "claim-inconsistent",
        f"These cannot all be right, since {statement.text}: {some(values, 12)}.{excuse}",
        relation=relation,
        cells=tuple(cell.cell for cell in cells),
    )
