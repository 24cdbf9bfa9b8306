"""Finds results that are right but weak. Each is a reservation, which changes no verdict.

With `--strict`, a reservation leaves the release incomplete.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from recipes.calculator import Calculator
from recipes.grammar.fields import TIE, Decided, Ruling
from recipes.grammar.options import SCORING_READINGS, split_options
from recipes.grammar.rows import is_well_formed
from recipes.observed.corpus import Corpus
from recipes.observed.responses import NO_BELIEF
from recipes.quantity import Of
from replay.rules import TERMINATIONS
from verify.findings import Finding, Stage
from verify.release.design import Design
from verify.release.ledger import Ledger
from verify.text import count, describe_reading, some
from verify.verdict.cells import Cell, Cells, why_too_wide
from verify.verdict.conclusions import (
    Conclusions,
    Judged,
    PossibleValues,
    Term,
    TermPair,
    decide,
    plainly,
)
from verify.verdict.logs import Logs

FEWEST_GAMES = 20  # With these, a 95% interval holds the truth about 91% of the time.
MOST_AT_HORIZON = 1 / 5
CUTS = {  # The rules end a game in every other way.
    "horizon": "stopped at the move limit",
    "error": "ended in an error",
    "unfinished": "stayed unfinished",
}
_RECIPES_OF_PLAY = ("capture", "alignment", "tracker", "opportunity", "endings", "games")
# The parts of `config` that these fields of the recipe `design` compare.
_COMPARED_SETTINGS = {"question": ("instrument", "inference"), "same_period": ("serving_period",)}


class GamesBehind(NamedTuple):
    """The games that an interval is based on."""

    of: Of
    games: int  # those that contribute; in a contrast, on its smaller side

    @property
    def are_few(self) -> bool:
        """Whether they are too few to trust the interval."""
        return self.games < FEWEST_GAMES


class _Dependence(NamedTuple):
    """A true comparison of a conclusion that uses a field of an interval."""

    conclusion: str
    pair: TermPair
    cell: Cell


def find_reservations(
    design: Design, logs: Logs, ledger: Ledger, stage: Cells, conclusions: Conclusions | None
) -> Stage:
    """Collect the reservations. With no `conclusions`, only some cells were asked for."""
    cells, calculator = stage.cells, stage.calculator
    is_whole = conclusions is not None
    judged = conclusions.judged if conclusions else ()
    reservations = (
        *_ruled_out_readings(cells),
        *_weak_claims(cells, judged, calculator),
        *(_mostly_stated(cells) if is_whole else ()),
        *(_unclaimed_conditions(cells, logs) if is_whole and not ledger.is_given else ()),
        *_no_seed(cells),
        *_labels_that_depend_on_the_seed(cells, judged, calculator),
        *_few_games(cells, judged, calculator),
        *_few_beliefs(logs, design),
        *cut_games(logs),
        *_played_past_draw(logs),
        *_substituted_moves(logs, cells),
    )
    return Stage(reservations=reservations)


def games_behind(cell: Cell, calculator: Calculator) -> GamesBehind:
    """Return the games behind a cell that is a field of an interval."""
    return GamesBehind(cell.quantity.of, min(calculator.contributing_games(cell.quantity)))


def endings_of(corpus: Corpus) -> Counter[str]:
    """Count a condition's games by how they ended."""
    return Counter(TERMINATIONS[index] for index in corpus.games["termination"].tolist())


def cut_games(logs: Logs) -> Iterator[Finding]:
    """Yield a reservation for each condition in which games stop before the rules end them."""
    for name, condition in logs.conditions.items():
        ended, games = endings_of(condition.corpus), len(condition.corpus.names)
        if name in logs.chess:  # Resignations and agreed draws are ordinary there.
            ended["unfinished"] = logs.totals[name].counts["unexplained_stops"]
        if ended["error"] or ended["unfinished"] or ended["horizon"] > MOST_AT_HORIZON * games:
            cuts = ", ".join(f"{ended[cut]:,} {how}" for cut, how in CUTS.items() if ended[cut])
            message = (
                f"Of the {count(games, 'game')} of {name}, {cuts}. Where a game stops decides "
                "what is scored."
            )
            yield Finding("cut-games", message, condition=name)


def _played_past_draw(logs: Logs) -> Iterator[Finding]:
    for name, totals in logs.totals.items():
        games = totals.counts["won_past_draw"]
        if games:
            message = (
                f"In {count(games, 'game')} of {name}, a side won after a position that is an "
                "automatic draw: too little material, a fifth occurrence, or 75 moves with no "
                "capture or pawn move. The logged winner is scored."
            )
            yield Finding("played-past-draw", message, condition=name)


def _ruled_out_readings(cells: Sequence[Cell]) -> Iterator[Finding]:
    for key, reading in SCORING_READINGS.items():
        names = [cell.cell for cell in cells if _asks_for_ruled_out(cell, key)]
        if names:
            message = (
                f"For {count(len(names), 'number')}, {describe_reading(key, reading.other)}. "
                f"The paper rules that out: {some(names, 3)}."
            )
            yield Finding("ruled-out-reading", message, cells=tuple(names))


def _asks_for_ruled_out(cell: Cell, key: str) -> bool:
    if not (cell.is_computed_as_ruled_out(key) and key in cell.claim.own_options):
        return False
    # The paper prints some uncorrected counts beside the corrected ones, and says so.
    return not (cell.claim.origin == "paper" and key in split_options(cell.claim.row.options))


def _weak_claims(
    cells: Sequence[Cell], conclusions: Sequence[Judged], calculator: Calculator
) -> Iterator[Finding]:
    used = {cell.cell for judged in conclusions for cell in judged.cells}
    for cell in cells:
        if cell.agrees:
            subject = f"It is printed as {cell.printed}, which"
            too_wide = None if cell.claim.origin == "paper" else why_too_wide(cell)
            why = too_wide or _why_word_is_easy(cell, calculator)
        elif cell.is_sound and cell.cell in used:
            subject = "A conclusion uses this number, which"
            why = _why_word_is_easy(cell, calculator)
        else:
            continue
        if why:
            yield cell.claim.finding("weak-claim", f"{subject} {why}.")


def _why_word_is_easy(cell: Cell, calculator: Calculator) -> str | None:
    """Say why a ruling, or a comparison of two designs, was easy to get, if it was."""
    quantity = cell.quantity
    if isinstance(quantity.declared, Ruling):
        margin, papers = quantity.options["margin"], quantity.recipe.options["margin"].default
        if margin < papers - TIE:
            return f"is based on a margin of {margin:g}, where the paper's is {papers:g}"
    for name in quantity.of.conditions:
        config = calculator.conditions[name].config
        compared = _COMPARED_SETTINGS.get(quantity.field, ())
        lacking = [key for key in compared if config.get(key) is None]
        if lacking:
            return f"compares nothing: the config of {name} has no {' or '.join(lacking)}"
    return None


def _mostly_stated(cells: Sequence[Cell]) -> Iterator[Finding]:
    stated = sum(cell.verdict == "stated" for cell in cells)
    if stated > sum(cell.verdict not in ("stated", "unprinted") for cell in cells):
        message = (
            f"No recipe computes {stated:,} of the {count(len(cells), 'number')}, so those were "
            "not compared."
        )
        yield Finding("mostly-stated", message)


def _unclaimed_conditions(cells: Sequence[Cell], logs: Logs) -> Iterator[Finding]:
    used: set[str] = set()
    for cell in cells:
        if cell.claim.quantity and not cell.claim.is_unprinted:
            used.update(cell.quantity.of.conditions)
    for name, totals in logs.totals.items():
        games = totals.counts["games"]
        if games and name not in used:
            message = f"No printed number is based on the {count(games, 'game')} of {name}."
            yield Finding("unclaimed-condition", message, condition=name)


def _few_beliefs(logs: Logs, design: Design) -> Iterator[Finding]:
    reading = {"dead_squares": design.reading("dead_squares")}
    for name, condition in logs.conditions.items():
        stated = int((condition.corpus.decisions["belief"] != NO_BELIEF).sum())
        usable = int(is_well_formed(condition.corpus, reading).sum())
        if 2 * usable < stated:
            message = (
                f"Only {usable:,} of the {count(stated, 'belief')} of {name} are well-formed. "
                "The others are not scored."
            )
            yield Finding("few-beliefs", message, condition=name)


def _substituted_moves(logs: Logs, cells: Sequence[Cell]) -> Iterator[Finding]:
    scored: set[str] = set()
    for cell in cells:
        if cell.claim.quantity and cell.quantity.recipe.name in _RECIPES_OF_PLAY:
            scored.update(cell.quantity.of.conditions)
    for name, condition in logs.conditions.items():
        is_own = condition.corpus.decisions["move_well_formed"]
        others = int((~is_own).sum())
        if others and name in scored:
            message = (
                f"In {name}, {others:,} of the model's {count(len(is_own), 'move')} could not be "
                "played, and others were played for it. Numbers about its play count those too."
            )
            yield Finding("substituted-moves", message, condition=name)


def _no_seed(cells: Sequence[Cell]) -> Iterator[Finding]:
    compatible = sum(cell.verdict == "compatible" for cell in cells)
    if compatible:
        message = (
            f"The release declares no resampling seed, so {count(compatible, 'number')} could "
            "only be checked to within resampling noise."
        )
        yield Finding("no-seed", message)


def _labels_that_depend_on_the_seed(
    cells: Sequence[Cell], conclusions: Sequence[Judged], calculator: Calculator
) -> Iterator[Finding]:
    labels, dependences = _labels(cells), _dependences(conclusions)
    resampled = [*labels, *(dependence.cell for dependence in dependences)]
    calculator.resample((cell.quantity for cell in resampled), banded=True)
    found: dict[str, Finding] = {}  # one for a cell, however many conclusions use it
    for cell in labels:
        spread = calculator.spread(cell.quantity)
        words = spread | {str(cell.computed)} if isinstance(spread, frozenset) else frozenset()
        if len(words) > 1:
            others = " or ".join(sorted(word for word in words if not cell.claim.matches(word)))
            message = f"It is printed as {cell.printed}, but another seed could give {others}."
            found[cell.cell] = cell.claim.finding("label-rests-on-seed", message)
    for name, pair, cell in dependences:
        left = _under_any_seed(pair.left, calculator)
        right = _under_any_seed(pair.right, calculator)
        if cell.cell not in found and not decide(left, pair.relation, right):
            message = f"The conclusion {name} needs {pair}, which another seed could undo."
            found[cell.cell] = cell.claim.finding("label-rests-on-seed", message, conclusion=name)
    yield from found.values()


def _few_games(
    cells: Sequence[Cell], conclusions: Sequence[Judged], calculator: Calculator
) -> Iterator[Finding]:
    """Yield a reservation for each label, ruling or conclusion that is based on few games.

    A conclusion is named in the reservation of a label from the same games, if there is one. A
    printed bound from which nothing is concluded gets no reservation.
    """
    source_of = partial(games_behind, calculator=calculator)
    weak = {cell.cell: cell for cell in _labels(cells) if source_of(cell).are_few}
    first_label = {source_of(cell): cell for cell in reversed(weak.values())}
    conclusions_of: dict[str, list[str]] = defaultdict(list)
    for name, _, cell in _dependences(conclusions):
        if source_of(cell).are_few:
            named = weak.get(cell.cell) or first_label.get(source_of(cell), cell)
            weak[named.cell] = named
            conclusions_of[named.cell].append(name)
    for cell in weak.values():
        of, games = source_of(cell)
        message = (
            f"The 95% interval of {of} is based on {count(games, 'game')}. "
            f"With fewer than {FEWEST_GAMES}, an interval looks surer than it is."
        )
        names = list(dict.fromkeys(conclusions_of[cell.cell]))
        if names:
            message += f" These conclusions use it: {some(names)}."
        yield cell.claim.finding("few-games", message, conclusion=names[0] if names else None)


def _labels(cells: Sequence[Cell]) -> list[Cell]:
    """Return the matching cells that print a word which an interval decides."""
    return [cell for cell in cells if cell.agrees and isinstance(cell.quantity.declared, Decided)]


def _dependences(conclusions: Sequence[Judged]) -> list[_Dependence]:
    """Return each use of an interval by a comparison that holds on the logs."""
    dependences = []
    for judged in conclusions:
        true_pairs = [compared.pair for compared in judged.pairs if compared.recomputed == "holds"]
        for pair in true_pairs:
            for cell in pair.cells:
                if cell.quantity.is_resampled:
                    dependences.append(_Dependence(judged.conclusion.name, pair, cell))
    return dependences


def _under_any_seed(term: Term, calculator: Calculator) -> PossibleValues:
    if term.cell and term.cell.quantity.is_resampled:
        return plainly(calculator.spread(term.cell.quantity))
    return term.values.recomputed
