"""Labels, rulings and conclusions that rest on a frail interval."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recipes.calculator import Calculator
from recipes.grammar.intervals import Decided
from verify.terms.findings import Finding
from verify.terms.phrases import count, some
from verify.verdict.cells.cell import Cell
from verify.verdict.conclusions.stage import Judged
from verify.verdict.conclusions.tests import Pair, Term
from verify.verdict.conclusions.values import Values, decide, plainly

FEWEST_GAMES = 20  # With these, a 95% interval holds the truth about 91% of the time.


def no_seed(cells: Sequence[Cell]) -> Iterator[Finding]:
    if compatible := sum(cell.verdict == "compatible" for cell in cells):
        message = (
            f"No generator and seed are declared, so {count(compatible, 'cell')} could only be "
            "found within Monte Carlo error."
        )
        yield Finding("no-seed", message)


def labels_on_seed(
    cells: Sequence[Cell], conclusions: Sequence[Judged], calculator: Calculator
) -> Iterator[Finding]:
    labels, leanings = _labels(cells), _leanings(conclusions)
    calculator.resample((c.quantity for c in [*labels, *(e.cell for e in leanings)]), banded=True)
    said: dict[str, Finding] = {}  # once a cell, however many conclusions lean on it
    for cell in labels:
        words = calculator.spread(cell.quantity)
        if isinstance(words, frozenset) and len(words := words | {str(cell.computed)}) > 1:
            others = " or ".join(sorted(word for word in words if not cell.claim.matches(word)))
            message = f"Printed {cell.printed}, but another seed could give {others}."
            said[cell.cell] = cell.claim.finding("label-rests-on-seed", message)
    for name, pair, cell in leanings:
        left, right = (_under_any_seed(term, calculator) for term in (pair.left, pair.right))
        if cell.cell not in said and not decide(left, pair.relation, right):
            message = f"The conclusion {name} needs {pair}, which another seed could undo."
            said[cell.cell] = cell.claim.finding("label-rests-on-seed", message, conclusion=name)
    yield from said.values()


def few_games(
    cells: Sequence[Cell], conclusions: Sequence[Judged], calculator: Calculator
) -> Iterator[Finding]:
    """Where a label of the same games has the reservation, that names the conclusion too."""

    def games_of(cell: Cell) -> int:
        return min(calculator.contributing_games(cell.quantity))

    frail = {cell.cell: cell for cell in _labels(cells) if games_of(cell) < FEWEST_GAMES}
    by_games = {(cell.quantity.of, games_of(cell)): cell for cell in reversed(frail.values())}
    leaning: dict[str, dict[str, None]] = defaultdict(dict)
    for name, _, cell in _leanings(conclusions):
        if games_of(cell) < FEWEST_GAMES:
            named = frail.get(cell.cell) or by_games.get((cell.quantity.of, games_of(cell)), cell)
            frail[named.cell], leaning[named.cell][name] = named, None
    for cell in frail.values():
        message = (
            f"It rests on a 95% interval from {count(games_of(cell), 'game')}. With fewer than "
            f"{FEWEST_GAMES} games, such an interval is too narrow, and looks surer than it is."
        )
        if names := leaning[cell.cell]:
            message += f" Conclusions that rest on these games: {some(names)}."
        yield cell.claim.finding("few-games", message, conclusion=next(iter(names), None))


class _Leaning(NamedTuple):
    """A pair that holds, on a field of an interval."""

    conclusion: str
    pair: Pair
    cell: Cell


def _labels(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.agrees and isinstance(cell.quantity.declared, Decided)]


def _leanings(conclusions: Sequence[Judged]) -> list[_Leaning]:
    return [
        _Leaning(judged.conclusion.name, each.pair, cell)
        for judged in conclusions
        for each in judged.pairs
        for cell in each.pair.cells
        if each.recomputed == "holds" and cell.quantity.is_resampled
    ]


def _under_any_seed(term: Term, calculator: Calculator) -> Values:
    if term.cell and term.cell.quantity.is_resampled:
        return plainly(calculator.spread(term.cell.quantity))
    return term.values.recomputed
