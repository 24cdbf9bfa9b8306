"""A release as the paper's tables see it: its kinds of condition, its contrasts and its values."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, islice
from typing import Any

from recipes.grammar.fields import Value
from recipes.grammar.options import split_options
from recipes.paper.design import compare_configs
from recipes.quantity import Quantity, parse_quantity
from verify.release.claims.claim import Claim
from verify.release.claims.ledger import release_defaults
from verify.verdict.cells.stage import gap_of
from verify.verdict.examination import Examination

HISTORICAL = ("hist20", "hist60")
CONTROL_ARMS = (*HISTORICAL, "H-current", "R-current")
PAPERS_CONTRASTS = {
    "persistence": {"4k": ("A", "C"), "16k": ("B", "D")},
    "replication": {"period": ("H-current", "hist60")},
    "sensitivity": {"configuration": ("H-current", "R-current")},
}
_MOST_PAIRED = 12  # conditions, where contrasts are found from their configurations


class Study:
    def __init__(self, examination: Examination, claims: Sequence[Claim] = ()) -> None:
        self.examination, self.release = examination, examination.release
        self.designs = self.release.design.conditions
        self._defaults = release_defaults(self.release)
        self.by_cell = {claim.row.cell: claim for claim in reversed(claims)}
        # Where a quantity is printed twice, the first stands.
        self.claims = {
            claim.quantity.without_idle_readings(): claim
            for claim in reversed(claims)
            if claim.quantity and claim.is_printed and not (claim.number and claim.number.relation)
        }

    @property
    def scored(self) -> list[str]:
        """The conditions whose beliefs are scored. A protocol study only compares formats."""
        believing = [name for name, design in self.designs.items() if design.beliefs]
        return [name for name in believing if not _is_protocol(name)] or believing

    @property
    def probed(self) -> list[str]:
        logs = self.examination.logs.conditions
        return [
            name
            for name in self.designs
            if _is_protocol(name)
            or (name in logs and logs[name].corpus.decisions["first_probe"].any())
        ]

    @property
    def has_history(self) -> bool:
        return set(HISTORICAL) <= set(self.scored)

    def config(self, name: str) -> Mapping[str, Any]:
        logs = self.examination.logs.conditions
        return self.designs[name].config or (logs[name].config if name in logs else {})

    def contrasts(self, question: str) -> dict[str, tuple[str, str]]:
        """The paper's own, or under other names, the pairs that can answer the question."""
        scored, papers = self.scored, PAPERS_CONTRASTS[question]
        if named := {name: pair for name, pair in papers.items() if set(pair) <= set(scored)}:
            return named
        return {
            f"{x}-vs-{y}": (x, y)
            for x, y in combinations(islice(scored, _MOST_PAIRED), 2)
            if compare_configs(self.config(x), self.config(y))["question"] == question
        }

    def quantity(self, recipe: str, of: str, options: str, field: str) -> Quantity:
        return parse_quantity(recipe, of, self._defaults | split_options(options), field)

    def confers_label(self, quantity: Quantity) -> bool:
        return all(self.designs[name].confers_label for name in quantity.of.conditions)

    def has_logs_for(self, quantity: Quantity) -> bool:
        return gap_of(quantity, self.examination.logs) is None

    def prepare(self, quantities: Iterable[Quantity]) -> None:
        self.examination.calculator.resample(filter(self.has_logs_for, quantities))

    def computed(self, quantity: Quantity) -> Value:
        return self.examination.calculator.value(quantity) if self.has_logs_for(quantity) else None

    def printed(self, quantity: Quantity) -> Value:
        claim = self.claims.get(quantity.without_idle_readings())
        if claim is None:
            return None
        return claim.number.value if claim.number else claim.row.printed


def _is_protocol(name: str) -> bool:
    return name.lower().startswith("protocol")
