"""Finds the conditions whose games an adapter sorted as text: 1, 10, 11, …, 2.

Only the bounds of a seeded bootstrap depend on the order of games, so only they can show it.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from recipes.calculator import Calculator
from recipes.observed.corpus import Corpus
from verify.explain.slips import text_order
from verify.verdict.cells import Cell, agrees
from verify.verdict.report import Report

# Takes the games' names in the log's order, and guesses the place where each game belongs.
_OrderGuess = Callable[[list[str]], list[int]]


def sorted_as_text(report: Report) -> dict[str, list[Cell]]:
    """Return, by condition, the mismatches that match with its games in their numbers' order."""
    calculator = report.calculator
    if not calculator.bootstrap.is_seeded:
        return {}
    bounds = _bounds_by_condition(report.cells)
    witnesses = {name: _witnesses(cells) for name, cells in bounds.items()}
    suspects = {name: cells for name, cells in witnesses.items() if _may_be_the_order(cells)}

    conditions = dict(calculator.conditions)
    found: list[str] = []
    for guess_order in _ORDER_GUESSES:
        tried = dict(conditions)
        for name in suspects.keys() - found:
            corpus = conditions[name].corpus
            places = guess_order(corpus.names)
            if places != sorted(places):
                tried[name] = replace(conditions[name], corpus=_reordered(corpus, places))
        trial = Calculator(tried, calculator.bootstrap)
        for name, cells in suspects.items():
            if tried[name] is not conditions[name] and _is_cleared(cells, trial):
                conditions[name] = tried[name]
                found.append(name)

    in_order = Calculator(conditions, calculator.bootstrap)
    explained = {}
    for name in found:
        wrong = [cell for cell in bounds[name] if not cell.agrees]
        in_order.resample(cell.quantity for cell in wrong)
        explained[name] = [cell for cell in wrong if agrees(cell.claim, cell.quantity, in_order)]
    return explained


def _bounds_by_condition(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Return the compared cells that come from the bootstrap, under each condition they use."""
    bounds: dict[str, list[Cell]] = {}
    for cell in cells:
        if cell.verdict in ("match", "mismatch") and cell.quantity.is_resampled:
            for name in cell.quantity.of.conditions:
                bounds.setdefault(name, []).append(cell)
    return bounds


def _witnesses(cells: list[Cell]) -> list[Cell]:
    """Prefer a condition's own bounds, since a contrast's mismatch may be the other side's."""
    own = [cell for cell in cells if len(cell.quantity.of.conditions) == 1]
    return own if any(cell.claim.number for cell in own) else cells


def _may_be_the_order(cells: Sequence[Cell]) -> bool:
    """Tell whether most of the mismatches are small enough to come from other random draws."""
    wrong = [cell for cell in cells if not cell.agrees]
    return 2 * sum(cell.is_within_band for cell in wrong) > len(wrong)


def _is_cleared(cells: Sequence[Cell], trial: Calculator) -> bool:
    """Tell whether another order breaks no cell, and fixes over two thirds of the mismatches.

    Another order hits one bound by luck often enough, so it takes at least two printed numbers.
    """
    numbers = {cell.quantity for cell in cells if cell.claim.number}
    trial.resample(cell.quantity for cell in cells)
    remaining = [cell for cell in cells if not agrees(cell.claim, cell.quantity, trial)]
    if len(numbers) < 2 or any(cell.agrees for cell in remaining):
        return False
    return 3 * len(remaining) < sum(not cell.agrees for cell in cells)


def _reordered(corpus: Corpus, places: list[int]) -> Corpus:
    """Return a copy of a corpus with each game, and all its rows, moved to the given place."""
    game_places = np.array(places)
    decision_places = game_places[corpus.game_of_decision]
    games = np.argsort(game_places, kind="stable")
    decisions = np.argsort(decision_places, kind="stable")
    candidates = np.argsort(corpus.for_candidates(decision_places), kind="stable")
    return replace(
        corpus,
        names=[corpus.names[index] for index in games],
        games={key: column[games] for key, column in corpus.games.items()},
        decisions={key: column[decisions] for key, column in corpus.decisions.items()},
        candidates={key: column[candidates] for key, column in corpus.candidates.items()},
    )


def _by_numbers_in_names(names: list[str]) -> list[int]:
    """If the names are sorted as text, place each by its numbers. Otherwise leave them in place."""

    def padded(name: str) -> str:
        return re.sub("[0-9]+", lambda digits: digits[0].rjust(20, "0"), name)

    proper = sorted(names, key=padded) if names == sorted(names) else names
    places = {name: place for place, name in enumerate(proper)}
    return [places[name] for name in names]


# A name need not show the number that the games were sorted by.
_ORDER_GUESSES: list[_OrderGuess] = [
    _by_numbers_in_names,
    lambda names: text_order(len(names), first=1),
    lambda names: text_order(len(names), first=0),
]
