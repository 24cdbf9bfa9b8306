"""Cross-checks the printed numbers against each other, with no need of logs.

Every instance of every relation in `statements` is tested. An instance is one statement, with one
printed value for each of its quantities.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from verify.findings import Finding, Stage
from verify.limits import LIMITS
from verify.release.design import DESIGN
from verify.text import clip, some
from verify.verdict.cells import Cell
from verify.verdict.ranges import (
    MayBeZero,
    PrintedNumbers,
    PrintedValue,
    Statement,
    exactly,
)
from verify.verdict.statements import RELATIONS

# A failure is left out if all its cells are already named this often under its relation. Cells
# that all contradict each other would otherwise fill the report with their pairs.
_TIMES_NAMED = 3

_Instance = tuple[Statement, tuple[PrintedValue, ...]]


@dataclass(frozen=True)
class Relations(Stage):
    """The result of the cross-checks."""

    tested: Counter[str]  # instances, by relation


def judge_relations(
    cells: Sequence[Cell], games: Mapping[str, int | None], chess: Collection[str]
) -> Relations:
    """Test every instance of every relation.

    `games` is each condition's declared number, and `chess` names those of ordinary chess.
    """
    numbers = PrintedNumbers((cell.claim for cell in cells), games, chess)
    places = {id(cell.claim): index for index, cell in enumerate(cells)}
    tested: Counter[str] = Counter()
    findings: list[Finding] = []
    notes: list[Finding] = []
    for relation, statements in RELATIONS.items():
        instances = _instances(statements(numbers))
        failures = _test(islice(instances, LIMITS.relations), places)
        tested[relation] = len(failures)
        for finding in _report(relation, failures, cells):
            if finding.code == "mapping-uncertain":
                notes.append(finding)
            else:
                findings.append(finding)
        has_more = next(instances, False) is not False
        if has_more:
            message = (
                f"The cross-check `{relation}` stopped at its limit of {LIMITS.relations:,} tries."
            )
            notes.append(Finding("relations-cut-short", message))
    return Relations(tested, findings=tuple(findings), notes=tuple(notes))


def _instances(statements: Iterable[Statement]) -> Iterator[_Instance | None]:
    """Yield each instance. A statement with none yields None, so that it counts to the limit."""
    for statement in statements:
        if not all(statement.terms):
            yield None
        for terms in product(*statement.terms):
            yield statement, terms


def _test(
    instances: Iterable[_Instance | None], places: Mapping[int, int]
) -> dict[tuple[int, ...], _Instance | None]:
    """Test instances. Return, by the places of their cells, the first that fails or else None."""
    failures: dict[tuple[int, ...], _Instance | None] = {}
    for instance in filter(None, instances):
        statement, terms = instance
        try:
            holds = statement.holds(*(term.value for term in terms))
        except MayBeZero:
            continue
        key = tuple(sorted({places[id(term.claim)] for term in terms if term.claim}))
        if failures.get(key) is None:
            failures[key] = None if holds else instance
    return failures


def _report(
    relation: str, failures: Mapping[tuple[int, ...], _Instance | None], cells: Sequence[Cell]
) -> Iterator[Finding]:
    """Yield a finding for each failure, unless the logs confirm all its cells."""
    times_named: Counter[tuple[bool, int]] = Counter()
    for key, failure in failures.items():
        named = [cells[index] for index in key]
        if failure is None or all(cell.is_borne_out for cell in named):
            continue
        is_guess = any(cell.claim.is_uncertain and cell.claim.origin != "own" for cell in named)
        if any(times_named[is_guess, index] < _TIMES_NAMED for index in key):
            times_named.update((is_guess, index) for index in key)
            yield _finding(relation, failure, named, is_guess)


def _finding(relation: str, instance: _Instance, cells: list[Cell], is_guess: bool) -> Finding:
    """Describe a failure. It is only a note if it is based on the kit's or a reader's guess."""
    message = _show_working(instance, cells) or _state_rule(instance, cells)
    if is_guess:
        message += " A row is marked uncertain, so the mistake may be in that row."
    return cells[0].claim.finding(
        "mapping-uncertain" if is_guess else "claim-inconsistent",
        message,
        relation=relation,
        cells=tuple(cell.cell for cell in cells),
    )


def _show_working(instance: _Instance, cells: list[Cell]) -> str | None:
    """Do the arithmetic that a printed number fails, if it is made from plain numbers."""
    statement, (result, *inputs) = instance
    working = statement.working
    printed = [_plain_number(term) for term in inputs]
    if working is None or result.claim is None or None in printed:
        return None
    texts, values = zip(*filter(None, printed), strict=True)
    cell = next(cell for cell in cells if cell.claim is result.claim)
    value = working.compute(*map(exactly, values)).low
    # A signed number gets brackets after an operator, as in 1 − (−2).
    later = [f"({text})" if text[0] in "+-−" else text for text in texts[1:]]
    sources = [clip(term.claim.row.cell) if term.claim else DESIGN for term in inputs]
    return (
        f"{working.subject} is {working.template.format(texts[0], *later)} = "
        f"{cell.as_in_paper(value)}, but {clip(cell.cell)} is printed as {clip(cell.printed)}. "
        f"The other numbers come from {some(dict.fromkeys(sources), 12)}."
    )


def _plain_number(term: PrintedValue) -> tuple[str, float] | None:
    """Return a term's text and value, or None if it is a word or an inequality."""
    if term.claim is None:
        return f"{term.value.low:,}", term.value.low
    number = term.claim.number
    if number is None or number.relation:
        return None
    return clip(term.claim.row.printed), number.value


def _state_rule(instance: _Instance, cells: list[Cell]) -> str:
    statement, terms = instance
    values = [f"{clip(cell.cell)} as {clip(cell.printed)}" for cell in cells]
    sentences = [f"The paper prints {some(values, 12)}."]
    declared = [f"{term.value.low:,}" for term in terms if term.claim is None]
    if declared:
        sentences.append(f"{DESIGN} declares {some(declared)} games.")
    return " ".join([*sentences, f"That breaks the rule that {statement.text}."])
