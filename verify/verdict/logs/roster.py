"""A condition's games against each other, and against what release.json declares."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from recipes.observed.settings import is_same
from verify.release.design import DESIGN, ConditionDesign
from verify.terms.findings import Code, Finding
from verify.terms.phrases import count, quote, some
from verify.verdict.logs.batch import Header
from verify.verdict.logs.policy import Trials

Places = dict[str, tuple[str, int]]  # where each game's name was first seen: file and line


class Roster:
    def __init__(self, design: ConditionDesign, places: Places) -> None:
        self.design = design
        self.config, self.revisions = design.config, design.revisions
        self.games = self.white = 0
        self.seeds: Counter[int | None] = Counter()
        self.counts: Counter[str] = Counter()
        self.breaches: list[Finding] = []
        self.trials: Trials = Counter()
        self._places = places

    def add(self, header: Header, file: str) -> list[Finding]:
        def at_game(code: Code, message: str) -> Finding:
            place = file, header.line, header.game
            return Finding(code, message, *place, condition=self.design.name, source=header.source)

        findings = []
        self.games += 1
        self.white += header.model_white
        self.seeds[header.seed] += 1
        if first := self._places.get(header.game):
            message = f"The game at {first[0]}:{first[1]} has the same name."
            findings.append(at_game("duplicate-game", message))
        self._places.setdefault(header.game, (file, header.line))
        self.breaches += filter(None, [header.breach])
        if header.seed is None or self.seeds[header.seed] == 1:  # Others may repeat its draws.
            self.trials.update(header.trials)
        if difference := self._compare_embedded("config", header.config):
            findings.append(at_game("config-mismatch", difference))
        if difference := self._compare_embedded("revisions", header.revisions):
            findings.append(at_game("revision-mismatch", difference))
        return findings

    def against_design(self, unread: int | None) -> Iterator[Finding]:
        design = self.design
        if contradicts(design.games, self.games, unread):
            message = (
                f"{DESIGN} declares {design.games}; the logs hold {count(self.games, 'game')}."
            )
            yield Finding("game-count", message, condition=design.name)
        if contradicts(design.model_white, self.white, unread):
            message = (
                f"{DESIGN} declares {design.model_white} with the model as White; "
                f"the logs hold {count(self.white, 'such game')}."
            )
            yield Finding("color-balance", message, condition=design.name)
        if design.seeds is not None:
            declared = Counter[int | None](design.seeds)
            surplus, absent = self.seeds - declared, declared - self.seeds
            if surplus or contradicts(absent.total(), 0, unread):
                lists = {"Logged but not declared": surplus, "Declared but not logged": absent}
                message = " ".join(
                    f"{label}: {some(map(quote, seeds.elements()))}."
                    for label, seeds in lists.items()
                    if seeds
                )
                yield Finding("seed-schedule", message, condition=design.name)

    def _compare_embedded(self, key: str, embedded: dict[str, Any]) -> str | None:
        expected = getattr(self, key)
        if expected is None:  # Undeclared, the first game stands for the declaration.
            setattr(self, key, embedded)
            return None
        self.counts[key] += bool(expected or embedded)
        if is_same(embedded, expected):
            return None
        origin = "the first game" if getattr(self.design, key) is None else DESIGN
        return f"It differs from {origin}: {some(_differences(key, embedded, expected), 3)}."


def contradicts(declared: int | None, found: int, unread: int | None) -> bool:
    """`unread` lines might have been games; None says that any number might be."""
    most = float("inf") if unread is None else found + unread
    return declared is not None and not found <= declared <= most


def _differences(path: str, found: Mapping[str, Any], expected: Mapping[str, Any]) -> Iterator[str]:
    for key in {**expected, **found}:
        here, there = found.get(key), expected.get(key)
        if isinstance(here, dict) and isinstance(there, dict):
            yield from _differences(f"{path}.{key}", here, there)
        elif (key in found) != (key in expected) or not is_same(here, there):
            is_now, was = (
                quote(side[key]) if key in side else "absent" for side in (found, expected)
            )
            yield f"{path}.{key} is {is_now}, not {was}"
