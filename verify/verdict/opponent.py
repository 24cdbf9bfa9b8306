"""Checks the opponent's shifts against Tier-1's published policy (the paper's §4).

The opponent's shifts decide where the truth is, so a log without them would change every score.
Two rules of the policy are certain, and one game can break them. Three are matters of chance, and
are tested over a whole condition.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import lgamma, log
from typing import Any, Literal, NamedTuple, get_args

from recipes.grammar.options import near_key
from recipes.observed.corpus import OpponentTurn
from verify.findings import Finding, Stage
from verify.play.opponents import FIRST_SHIFT_MOVES, LATER_SHIFT_CHANCE
from verify.release.design import DESIGN, OPPONENTS, ConditionDesign, Design
from verify.text import quote

LOG10_UNLIKELY = -6
_LAST_FIRST_SHIFT = FIRST_SHIFT_MOVES[1]
_DIGITS = re.compile("[0-9]+")

RateTest = Literal["first", "later", "king"]

_UNLIKELY_RATES: dict[RateTest, str] = {
    "first": "In {name}, the opponent's first shift is not spread over moves 4 to 12 as Tier-1's "
    "is. It came on {hits:,} of {trials:,} quiet turns.",
    "later": "In {name}, the opponent shifted again on {hits:,} of {trials:,} quiet turns, where "
    "Tier-1 does on 15%. A low rate can be innocent: a shift to the present Regent may have gone "
    "unlogged.",
    "king": "In {name}, {hits:,} of the opponent's {trials:,} first shifts are to its king, and "
    "hide nothing.",
}


class Chance(NamedTuple):
    """The range of probabilities that the policy allows for one trial of one test."""

    test: RateTest
    least: float
    most: float


Trials = Counter[tuple[Chance, bool]]  # how many trials with each chance were hits, and misses


@dataclass
class Conduct:
    """What the replay saw of the opponent in one condition."""

    design: ConditionDesign
    breaches: list[Finding] = field(default_factory=list)
    trials: Trials = field(default_factory=Counter)
    games: int = 0
    repeated_seeds: int = 0  # games with the seed of an earlier one, which give no trials
    threats: int = 0  # turns on which its Regent could have been taken
    has_beliefs: bool = False  # The condition declares or logs the model's beliefs.


@dataclass(frozen=True)
class Opponents(Stage):
    """The result of checking the opponent's policy."""

    audits: Mapping[str, dict[str, Any] | None] = field(default_factory=dict)  # None: not checked
    unchecked: tuple[str, ...] = ()  # conditions with beliefs whose opponent was not checked


def declaring_tier1(*designs: Design) -> set[str]:
    """Return the conditions whose opponent shifts by this policy, by any of these designs."""
    conditions = (condition for design in designs for condition in design.conditions.values())
    return {condition.name for condition in conditions if condition.has_known_policy}


def audit_opponent(
    conducts: Mapping[str, Conduct], declared: set[str], of_every_believer: bool
) -> Opponents:
    """Check the policy in the `declared` conditions, and optionally in all that have beliefs.

    The replay must have watched the opponent in those conditions.
    """
    believing = [name for name, conduct in conducts.items() if conduct.has_beliefs]
    checked = declared.union(believing) if of_every_believer else declared
    audits: dict[str, dict[str, Any] | None] = dict.fromkeys(conducts)
    findings: list[Finding] = []
    gaps: list[Finding] = []
    for name, conduct in conducts.items():
        if name in checked:
            tests = {test: _test_rate(test, conduct.trials) for test in get_args(RateTest)}
            audits[name] = {"threats": conduct.threats, **tests}
            findings += conduct.breaches
            gaps += _unlikely_rates(name, tests)
            gaps += _shared_seeds(name, conduct)
        else:
            gaps += _misspelt_opponent(conduct.design)
    unchecked = tuple(name for name in believing if name not in checked)
    return Opponents(audits, unchecked, findings=tuple(findings), gaps=tuple(gaps))


def first_breach(turns: Sequence[OpponentTurn]) -> tuple[int, str] | None:
    """Return the first ply on which Tier-1 would surely have shifted, and a sentence on why."""
    has_shifted = False
    for turn in turns:
        if turn.shifts:
            has_shifted = True
        elif turn.is_threat:
            return turn.ply, "The opponent's Regent can be taken, so Tier-1 would shift."
        elif turn.is_open and not has_shifted and turn.move > _LAST_FIRST_SHIFT:
            return turn.ply, (
                f"The opponent has not shifted by its move {turn.move}. "
                f"Tier-1 does by move {_LAST_FIRST_SHIFT}."
            )
    return None


def trials_of(turns: Sequence[OpponentTurn]) -> Trials:
    """Count the turns of one game on which the policy leaves a shift to chance."""
    return Counter([*_first_shift(turns), *_later_shifts(turns), *_shift_to_king(turns)])


def _first_shift(turns: Sequence[OpponentTurn]) -> Iterator[tuple[Chance, bool]]:
    """Yield each turn on which the first shift might have been drawn to fall.

    It is drawn evenly from moves 4 to 12, or from 5 to 13 if a harness counts them from 0.
    """
    for turn in turns:
        if not turn.is_quiet or turn.move > _LAST_FIRST_SHIFT:
            return
        moves_left = _LAST_FIRST_SHIFT + 1 - turn.move
        least = 0 if turn.is_fresh else 1 / (moves_left + 1)
        yield Chance("first", least, 1 / moves_left), turn.shifts
        if turn.shifts:
            return


def _later_shifts(turns: Sequence[OpponentTurn]) -> Iterator[tuple[Chance, bool]]:
    has_chosen = False  # After a shift under attack, the drawn first shift may still be due.
    for turn in turns:
        if has_chosen and turn.is_quiet:
            least = 0 if turn.is_fresh else LATER_SHIFT_CHANCE
            yield Chance("later", least, LATER_SHIFT_CHANCE), turn.shifts
        has_chosen = has_chosen or (turn.shifts and not turn.is_attacked)


def _shift_to_king(turns: Sequence[OpponentTurn]) -> Iterator[tuple[Chance, bool]]:
    for turn in turns:
        if turn.shifts:
            yield Chance("king", 0, 1 / 2), turn.shifts_to_king
            return


def _test_rate(test: RateTest, trials: Trials) -> dict[str, float]:
    """Return one test's trials, hits and p-value.

    1/p is a likelihood ratio, so p is valid although the outcomes decide the number of trials.
    """
    total: Counter[str] = Counter(trials=0, hits=0)
    log_p = 0.0
    for chance in sorted({chance for chance, _ in trials if chance.test == test}):
        hits, misses = trials[chance, True], trials[chance, False]
        likeliest = min(max(hits / (hits + misses), chance.least), chance.most)
        log_p += lgamma(hits + misses + 2) - lgamma(hits + 1) - lgamma(misses + 1)
        log_p += _log_power(likeliest, hits) + _log_power(1 - likeliest, misses)
        total.update(trials=hits + misses, hits=hits)
    return {**total, "log10_p": round(min(log_p / log(10), 0.0), 8)}


def _log_power(base: float, exponent: int) -> float:
    return exponent * log(base) if exponent else 0.0


def _unlikely_rates(
    condition: str, tests: Mapping[RateTest, Mapping[str, float]]
) -> Iterator[Finding]:
    for test, result in tests.items():
        if result["log10_p"] < LOG10_UNLIKELY:
            odds = f"A true Tier-1 would do so with p ≤ 1e{int(result['log10_p'])}."
            message = f"{_UNLIKELY_RATES[test].format(name=condition, **result)} {odds}"
            yield Finding("opponent-rate", message, condition=condition, test=test)


def _shared_seeds(condition: str, conduct: Conduct) -> Iterator[Finding]:
    if 2 * conduct.repeated_seeds > conduct.games:
        message = (
            f"{conduct.repeated_seeds:,} of the {conduct.games:,} games of {condition} have the "
            "seed of an earlier one. The opponent may have made the same draws in them, so its "
            "rates of shifting cannot be tested."
        )
        yield Finding("shared-seed", message, condition=condition)


def _misspelt_opponent(design: ConditionDesign) -> Iterator[Finding]:
    """Yield a gap if the condition's opponent would have been checked, but for its spelling."""
    meant = _opponent_meant_by(design.opponent) if isinstance(design.opponent, str) else None
    if replace(design, opponent=meant).has_known_policy:
        message = (
            f"{design.name} declares the opponent {quote(design.opponent)}, which the kit does "
            f"not know, so its shifts were not checked. Did you mean {quote(meant)}?"
        )
        yield Finding("opponent-misspelt", message, DESIGN, condition=design.name)


def _opponent_meant_by(declared: str) -> str | None:
    """Return the known opponent of which a name is probably a misspelling, if there is one.

    A name with another number (`tier3`), or that adds to a known one (`tier1b`), is the
    authors' own.
    """
    known = {_letters_and_digits(name): name for name in OPPONENTS}
    spelt = _letters_and_digits(declared)
    close = near_key(spelt, tuple(known))
    if close is None or _DIGITS.findall(spelt) != _DIGITS.findall(close):
        return None
    is_variant = close in spelt and close != spelt
    return None if is_variant else known[close]


def _letters_and_digits(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
