"""Checks the logs against the design of the study that given claims are about.

Logs of another study would mismatch through no fault of the printed numbers.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from recipes.observed.settings import is_same
from verify.findings import Finding, Stage
from verify.release.design import ConditionDesign, Design
from verify.release.ledger import Ledger
from verify.text import quote
from verify.verdict.logs import Counts, Logs
from verify.verdict.roster import contradicts

Setting = tuple[str, Any, Any]  # a key, its value here, and that of the claims


@dataclass(frozen=True)
class Studies(Stage):
    """The result of comparing the release's design with that of the claims."""

    foreign: frozenset[str] = frozenset()  # conditions of another study
    games: Mapping[str, int | None] = field(default_factory=dict)  # as the claims' study declares


def compare_designs(design: Design, ledger: Ledger, logs: Logs, is_whole: bool) -> Studies:
    """Compare each replayed condition with the design that the given claims declare.

    In a partial check, a difference in a condition that no printed number uses is only a gap.
    """
    printed = [claim.quantity for claim in ledger.claims if claim.quantity and claim.is_printed]
    compared = {name for quantity in printed for name in quantity.of.conditions}
    theirs = [condition for given in ledger.designs for condition in given.conditions.values()]
    differences: dict[str, list[str]] = defaultdict(list)
    unstated: dict[str, list[str]] = defaultdict(list)
    for their in theirs:
        name = their.name
        if name not in logs.totals:
            continue
        stated = _stated(design.conditions[name], logs.conditions[name].config, their)
        for key, ours, wanted in (*_counted(logs.totals[name], their), *stated):
            if ours is None:
                unstated[name].append(f"{key} {quote(wanted)}")
            elif not is_same(ours, wanted):
                differences[name].append(f"{key} is {quote(ours)}, not {quote(wanted)}")
    mismatches = [
        Finding("design-mismatch", _describe(name, said), condition=name)
        for name, said in differences.items()
    ]
    faults = [found for found in mismatches if is_whole or found.condition in compared]
    others = [found for found in mismatches if found not in faults]
    return Studies(
        foreign=frozenset(differences),
        games={one.name: one.games for one in (*design.conditions.values(), *theirs)},
        findings=tuple(faults),
        gaps=tuple(replace(found, code="design-differs") for found in others),
        reservations=tuple(
            Finding("design-unstated", _describe_unstated(keys), condition=name)
            for name, keys in unstated.items()
        ),
    )


def _counted(totals: Counts, their: ConditionDesign) -> Iterator[Setting]:
    """Yield each count of games that rules out the one in the claims' design."""
    if contradicts(their.games, totals.counts["games"], totals.unread):
        yield "games", totals.counts["games"], their.games
    if contradicts(their.model_white, totals.white, totals.unread):
        yield "model_white", totals.white, their.model_white


def _stated(
    our: ConditionDesign, config: Mapping[str, Any], their: ConditionDesign
) -> Iterator[Setting]:
    """Yield each setting that the two designs must share, whether or not they do."""
    yield "variant", our.variant, their.variant
    if their.max_plies is not None:
        yield "max_plies", our.max_plies, their.max_plies
    identifier = (their.config or {}).get("identifier")
    if identifier is not None and not their.is_identifier_inferred:
        yield "config.identifier", config.get("identifier"), identifier
    if our.opponent is not None and their.opponent is not None:
        yield "opponent", our.opponent, their.opponent


def _describe(name: str, differences: Collection[str]) -> str:
    listed = ", and ".join(dict.fromkeys(differences))  # Several designs may say the same.
    return f"The logs of {name} are of another study than the claims: {listed}."


def _describe_unstated(keys: Collection[str]) -> str:
    listed = " and ".join(dict.fromkeys(keys))
    return f"The claims are about games with {listed}. The release does not state that."
