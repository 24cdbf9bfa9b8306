"""Games that were sorted as text. Only the bounds of a seeded bootstrap can show it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from recipes.calculator import Calculator
from recipes.observed.corpus import Corpus
from verify.inquire.causes.conversion.undoing import text_order
from verify.verdict.cells.cell import Cell
from verify.verdict.cells.stage import agrees
from verify.verdict.report import Report

Ranking = Callable[[list[str]], list[int]]  # for each game in log order, its proper place


def _by_names(names: list[str]) -> list[int]:
    def as_numbers(name: str) -> str:
        return re.sub("[0-9]+", lambda digits: digits[0].rjust(20, "0"), name)

    proper = sorted(names, key=as_numbers) if names == sorted(names) else names
    places = {name: place for place, name in enumerate(proper)}
    return [places[name] for name in names]


# A name need not show the number that was sorted by.
_RANKINGS: list[Ranking] = [
    _by_names,
    lambda names: text_order(len(names), first=1),
    lambda names: text_order(len(names), first=0),
]


def sorted_as_text(report: Report) -> dict[str, list[Cell]]:
    """By condition, the mismatches that match once its games are in their numbers' order."""
    calculator = report.stages.cells.calculator
    if not calculator.bootstrap.is_seeded:
        return {}
    compared = (cell for cell in report.cells if cell.verdict in ("match", "mismatch"))
    seeded = [cell for cell in compared if cell.quantity.is_resampled]
    using: dict[str, list[Cell]] = {}
    for cell in seeded:
        for name in cell.quantity.of.conditions:
            using.setdefault(name, []).append(cell)
    witnesses = {name: _witnesses(cells) for name, cells in using.items()}
    suspects = {name: cells for name, cells in witnesses.items() if _is_order_plausible(cells)}
    conditions, found = dict(calculator.conditions), list[str]()
    for ranking in _RANKINGS:
        tried = dict(conditions)
        for name in suspects.keys() - found:
            places = ranking((corpus := conditions[name].corpus).names)
            if places != sorted(places):
                tried[name] = replace(conditions[name], corpus=_reordered(corpus, places))
        trial = Calculator(tried, calculator.bootstrap)
        for name, cells in suspects.items():
            if tried[name] is not conditions[name] and _is_cleared(cells, trial):
                conditions[name] = tried[name]
                found.append(name)
    mended = Calculator(conditions, calculator.bootstrap)
    wrong = {name: [cell for cell in using[name] if not cell.agrees] for name in found}
    mended.resample(cell.quantity for cells in wrong.values() for cell in cells)
    return {name: [c for c in cells if _agrees(c, mended)] for name, cells in wrong.items()}


def _witnesses(cells: list[Cell]) -> list[Cell]:
    """A contrast's mismatch may be the other side's, so a condition's own bounds go first."""
    own = [cell for cell in cells if len(cell.quantity.of.conditions) == 1]
    return own if any(cell.claim.number for cell in own) else cells


def _is_order_plausible(cells: Sequence[Cell]) -> bool:
    wrong = [cell for cell in cells if not cell.agrees]
    return 2 * sum(cell.is_within_band for cell in wrong) > len(wrong)


def _is_cleared(cells: Sequence[Cell], trial: Calculator) -> bool:
    """Another order hits one bound by luck often enough, so it takes two."""
    numbers = {cell.quantity for cell in cells if cell.claim.number}
    trial.resample(cell.quantity for cell in cells)
    remaining = [cell for cell in cells if not _agrees(cell, trial)]
    if len(numbers) < 2 or any(cell.agrees for cell in remaining):
        return False
    return 3 * len(remaining) < sum(not cell.agrees for cell in cells)


def _agrees(cell: Cell, calculator: Calculator) -> bool:
    return agrees(cell.claim, cell.quantity, calculator)


def _reordered(corpus: Corpus, places: list[int]) -> Corpus:
    of_games = np.array(places)
    of_decisions = of_games[corpus.game_of_decision]
    games, decisions, candidates = (
        np.argsort(ranks, kind="stable")
        for ranks in (of_games, of_decisions, corpus.for_candidates(of_decisions))
    )
    return replace(
        corpus,
        names=[corpus.names[index] for index in games],
        games={key: column[games] for key, column in corpus.games.items()},
        decisions={key: column[decisions] for key, column in corpus.decisions.items()},
        candidates={key: column[candidates] for key, column in corpus.candidates.items()},
    )
