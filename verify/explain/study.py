"""A replayed release as a study: its conditions, sorted by their part in the paper."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, islice
from typing import Any

from recipes.grammar.fields import Value
from recipes.grammar.options import split_options
from recipes.paper.design import compare_configs
from recipes.quantity import Quantity, parse_quantity
from verify.release.claims import Claim
from verify.release.ledger import release_defaults
from verify.verdict.cells import gap_of
from verify.verdict.report import Report

HISTORICAL = ("hist20", "hist60")
CONTROL_ARMS = (*HISTORICAL, "H-current", "R-current")
_PAPERS_CONTRASTS = {
    "persistence": {"4k": ("A", "C"), "16k": ("B", "D")},
    "replication": {"period": ("H-current", "hist60")},
    "sensitivity": {"configuration": ("H-current", "R-current")},
}
_MOST_PAIRED = 12  # conditions, where contrasts are found from their configurations


class Study:
    """A replayed release and its claims, with its conditions sorted by their part in the paper."""

    def __init__(self, report: Report, claims: Sequence[Claim] = ()) -> None:
        self.report, self.release = report, report.release
        self.designs = self.release.design.conditions
        self._defaults = release_defaults(self.release)
        self.by_cell: dict[str, Claim] = {}
        self.claims: dict[Quantity, Claim] = {}  # those that print a value, and not just a bound
        # Where a cell or a quantity is given twice, the first stands.
        for claim in reversed(claims):
            self.by_cell[claim.row.cell] = claim
            is_inequality = claim.number and claim.number.relation
            if claim.quantity and claim.is_printed and not is_inequality:
                self.claims[claim.quantity.without_idle_readings()] = claim

    @property
    def scored(self) -> list[str]:
        """The conditions whose beliefs are scored. A protocol study only compares formats."""
        believing = [name for name, design in self.designs.items() if design.beliefs]
        return [name for name in believing if not _is_protocol(name)] or believing

    @property
    def probed(self) -> list[str]:
        """The conditions that ask the model for a probability on every piece."""
        logs = self.report.logs.conditions
        return [
            name
            for name in self.designs
            if _is_protocol(name)
            or (name in logs and logs[name].corpus.decisions["first_probe"].any())
        ]

    @property
    def has_history(self) -> bool:
        """Whether the paper's two historical conditions are among the scored ones."""
        return set(HISTORICAL) <= set(self.scored)

    def config(self, name: str) -> Mapping[str, Any]:
        """Return a condition's settings, as declared or else as its first game records them."""
        logs = self.report.logs.conditions
        return self.designs[name].config or (logs[name].config if name in logs else {})

    def contrasts(self, question: str) -> dict[str, tuple[str, str]]:
        """Return the pairs that answer a question: the paper's own, or else any that can."""
        scored, papers = self.scored, _PAPERS_CONTRASTS[question]
        named = {name: pair for name, pair in papers.items() if set(pair) <= set(scored)}
        if named:
            return named
        return {
            f"{x}-vs-{y}": (x, y)
            for x, y in combinations(islice(scored, _MOST_PAIRED), 2)
            if compare_configs(self.config(x), self.config(y))["question"] == question
        }

    def quantity(self, recipe: str, of: str, options: str, field: str) -> Quantity:
        """Return a quantity, under the readings that the release declares."""
        return parse_quantity(recipe, of, self._defaults | split_options(options), field)

    def confers_label(self, quantity: Quantity) -> bool:
        """Whether the status of each of its conditions allows a quantity to have a label."""
        return all(self.designs[name].confers_label for name in quantity.of.conditions)

    def has_logs_for(self, quantity: Quantity) -> bool:
        """Whether the logs behind a quantity are published and replay whole."""
        return gap_of(quantity, self.report.logs) is None

    def prepare(self, quantities: Iterable[Quantity]) -> None:
        """Resample for many quantities at once, which is faster than one by one."""
        self.report.calculator.resample(filter(self.has_logs_for, quantities))

    def computed(self, quantity: Quantity) -> Value:
        """Return a quantity's value from the logs, or None if they cannot give it."""
        return self.report.calculator.value(quantity) if self.has_logs_for(quantity) else None

    def printed(self, quantity: Quantity) -> Value:
        """Return the value that the claims print for a quantity, or None."""
        claim = self.claims.get(quantity.without_idle_readings())
        if claim is None:
            return None
        return claim.number.value if claim.number else claim.row.printed


def _is_protocol(name: str) -> bool:
    return name.lower().startswith("protocol")
