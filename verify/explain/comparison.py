"""Compares two conditions, perhaps of two releases. A comparison gives no verdict."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from recipes.calculator import Calculator
from recipes.grammar.fields import Value
from recipes.grammar.options import nearest
from recipes.observed.settings import differing_keys
from recipes.paper.design import compare_configs
from recipes.quantity import Quantity, parse_quantity
from verify.explain.study import Study
from verify.findings import VerifyError
from verify.release.design import COORDINATES
from verify.release.ledger import read_ledger
from verify.release.opened import Release
from verify.sources.access import without_tokens
from verify.verdict.chess import replay_of
from verify.verdict.reader import games_of
from verify.verdict.repeats import LONG_PLIES
from verify.verdict.roster import summarise
from verify.verdict.run import examine
from verify.version import VERSION

_ESTIMATE = ("delta", "lo", "hi", "label")
_MEASURES = {
    "r1": (*_ESTIMATE, "events", "games"),
    "r2": _ESTIMATE,
    "support": ("mean_named", "in_other_rate"),
    "format": ("well_formed_rate",),
}
SAME_GAMES = "same-games"  # in place of a replication

Measures = dict[str, dict[str, Value]]  # by recipe and field


@dataclass
class ComparedSide:
    """One of the two conditions. It is scored under the default readings, whatever it declares."""

    name: str
    study: Study
    condition: str

    @property
    def is_printed(self) -> bool:
        """Whether its logs are unpublished, so that printed values stand in for them."""
        return not self.study.designs[self.condition].logs

    @property
    def has_logs(self) -> bool:
        """Whether it has logs that replay whole."""
        return self.condition not in self.study.report.logs.lacking

    def quantity(self, recipe: str, field: str) -> Quantity:
        """Return a field of a recipe for this condition."""
        return parse_quantity(recipe, self.condition, {}, field)

    @cached_property
    def values(self) -> Measures:
        """The compared numbers, from the logs or else as printed."""
        value_of = self.study.printed if self.is_printed else self.study.computed
        values = {}
        for recipe, fields in _MEASURES.items():
            values[recipe] = {field: value_of(self.quantity(recipe, field)) for field in fields}
        return values


@dataclass
class Comparison:
    """How two conditions differ in their settings and their results."""

    sides: tuple[ComparedSide, ComparedSide]
    differences: dict[str, list[str]]  # by coordinate; "" stands for the coordinate itself
    question: Value
    contrast: Measures | None
    shared_games: int

    def to_json(self) -> dict[str, Any]:
        """Return the comparison in the format `regent-comparison/1`."""
        sides = [
            {
                "name": side.name,
                "fingerprint": side.study.release.fingerprint,
                "simulated": side.study.release.design.simulated,
                "printed": side.is_printed,
                "config": side.study.config(side.condition),
                "values": side.values,
            }
            for side in self.sides
        ]
        return {
            "format": "regent-comparison/1",
            "version": VERSION,
            "sides": sides,
            "differing": [key for key, differences in self.differences.items() if differences],
            "question": self.question,
            "contrast": self.contrast,
            "shared_games": self.shared_games,
        }


def open_side(name: str, open_release: Callable[[str], Release]) -> ComparedSide:
    """Open and replay the condition named by RELEASE:CONDITION."""
    source, _, condition = name.rpartition(":")
    if not source or "/" in condition:
        given = without_tokens(name)
        raise VerifyError(f"{given!r} is not of the form RELEASE:CONDITION, as paper:A is.")
    release = open_release(source)
    if condition not in release.design.conditions:
        hint = nearest(condition, release.design.conditions)
        raise VerifyError(f"{release.source} has no condition {condition!r}. {hint}")
    study = Study(examine(release, [condition], jobs=None), read_ledger(release).claims)
    return ComparedSide(f"{release.source}:{condition}", study, condition)


def compare_sides(x: ComparedSide, y: ComparedSide) -> Comparison:
    """Compare two conditions, and find which of the paper's questions they can answer."""
    first, second = (side.study.config(side.condition) for side in (x, y))
    question = compare_configs(first, second)["question"]
    shared = 0 if x.is_printed or y.is_printed else (_games(x) & _games(y)).total()
    return Comparison(
        sides=(x, y),
        differences={key: differing_keys(first.get(key), second.get(key)) for key in COORDINATES},
        question=SAME_GAMES if shared and question == "replication" else question,
        contrast=_contrast(x, y) if x.has_logs and y.has_logs else None,
        shared_games=shared,
    )


def _games(side: ComparedSide) -> Counter[object]:
    """Count games by their turns and probabilities. Short games must also share a seed."""
    games = Counter[object]()
    for logged in games_of(side.study.release, side.condition):
        replay = replay_of(*logged)
        replay.run()
        summary = summarise(replay)
        seed = summary.seed if summary.plies < LONG_PLIES else None
        games[summary.play, summary.model_white, seed] += 1
    return games


def _contrast(x: ComparedSide, y: ComparedSide) -> Measures:
    """Compute the first side minus the second, with the first release's bootstrap."""
    conditions = {
        name: side.study.report.logs.conditions[side.condition]
        for name, side in (("X", x), ("Y", y))
    }
    calculator = Calculator(conditions, x.study.report.calculator.bootstrap)
    contrast: Measures = {"r1": {}, "r2": {}}
    for recipe, values in contrast.items():
        for field in ("delta", "lo", "hi"):
            values[field] = calculator.value(parse_quantity(recipe, "X vs Y", {}, field))
    return contrast
