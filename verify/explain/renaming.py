"""Proposes a `--map` where the claims and the release name their conditions differently.

The map is only proposed. The kit never applies one by itself.
"""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

from recipes.observed.settings import is_same
from recipes.quantity import CONDITION_NAME
from verify.findings import Finding
from verify.release.ledger import Ledger
from verify.release.model_names import bare_name
from verify.text import some
from verify.verdict.report import Causes, Report

_MOST_PAIRS = 10_000  # With more pairs of names than this, nothing is proposed.


class _Profile(NamedTuple):
    """What is known of a condition, apart from its name."""

    config: Mapping[str, Any]
    games: float | None
    beliefs: bool | None

    @property
    def identifier(self) -> str:
        """The model's letters and digits, without a provider's prefix such as `google/`."""
        name = self.config.get("identifier")
        return "".join(_words(bare_name(name))) if isinstance(name, str) else ""

    @property
    def settings(self) -> dict[str, Any]:
        """The settings of the instrument and of inference, and the serving period."""
        settings: dict[str, Any] = {}
        for key in ("instrument", "inference"):
            group = self.config.get(key)
            if isinstance(group, dict):
                settings |= group
        return settings | {"serving_period": self.config.get("serving_period")}


class _Likeness(NamedTuple):
    """How alike two conditions are. It sorts as a tuple, so the weightiest evidence comes first."""

    has_related_model: bool  # One identifier contains the other.
    has_same_model: bool
    has_same_ceiling: bool
    has_same_size: bool
    agreeing_settings: int
    is_named_alike: bool


def propose_names(report: Report) -> Causes:
    """Return the report's causes, with a `map-proposed` note if some names are left over."""
    if report.is_partial or not report.stages.ledger.is_given:
        return report.causes
    claimed, logged = _unmatched(report)
    if not 0 < len(claimed) * len(logged) <= _MOST_PAIRS:
        return report.causes
    pairs, doubts = _pair(claimed, logged)
    unused = [name for name in logged if name not in report.stages.studies.foreign]
    if not (pairs or unused):
        return report.causes
    if pairs:
        flags = " ".join(f"--map {name}={pairs[name]}" for name in claimed if name in pairs)
        message = (
            "The logs may give the paper's conditions other names. Their models, token limits "
            f"and sizes suggest {flags} (not applied: add it to the command if it is right)."
        )
    else:
        message = (
            f"No printed number uses {some(unused)}, and the release has no {some(claimed)}. If "
            "these are the same conditions under other names, say so with --map CLAIMED=LOGGED."
        )
    message += "".join(f" {name} could be {some(rivals)}." for name, rivals in doubts.items())
    return report.causes._replace(notes=(*report.causes.notes, Finding("map-proposed", message)))


def _unmatched(report: Report) -> tuple[dict[str, _Profile], dict[str, _Profile]]:
    """Return the claims' conditions that the release lacks, and the release's that no claim uses.

    A name that both sides have, but for different designs, is unmatched on both.
    """
    ledger, own_designs = report.stages.ledger, report.release.design.conditions
    sizes = _claimed_sizes(ledger)
    shared = (sizes.keys() & own_designs.keys()) - set(report.stages.studies.foreign)
    matched = shared | set(ledger.names.values())

    claimed_designs = {}
    for design in ledger.designs:
        claimed_designs.update(design.conditions)
    claimed = {}
    for name, size in sizes.items():
        # A name that no condition may have is one that --map has displaced.
        if name in matched or not CONDITION_NAME.fullmatch(name):
            continue
        declared = claimed_designs.get(name)
        if declared:
            games = declared.games or size
            claimed[name] = _Profile(declared.config or {}, games, declared.beliefs)
        else:
            claimed[name] = _Profile({}, size, None)

    logged = {}
    for name, condition in report.logs.conditions.items():
        if name not in matched:
            games = own_designs[name].games or len(condition.corpus.names)
            logged[name] = _Profile(condition.config, games, own_designs[name].beliefs)
    return claimed, logged


def _claimed_sizes(ledger: Ledger) -> dict[str, float | None]:
    """Return every condition that the claims name, with its number of games if that is printed."""
    sizes: dict[str, float | None] = {}
    for claim in ledger.claims:
        quantity = claim.quantity
        if quantity is None:
            continue
        names = quantity.of.conditions
        for name in names:
            sizes.setdefault(name, None)
        counts_games = quantity.recipe.name == quantity.field == "games"
        if counts_games and len(names) == 1 and claim.number:
            sizes[names[0]] = claim.number.value
    return sizes


def _pair(
    claimed: Mapping[str, _Profile], logged: Mapping[str, _Profile]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Pair the conditions, the most alike first.

    Return the logged name for each claimed one, and the claimed names that tie for a logged one.
    The conditions of a tie take no lesser match.
    """
    by_likeness: dict[_Likeness, list[tuple[str, str]]] = {}
    for claimed_name, logged_name in product(claimed, logged):
        likeness = _likeness(claimed_name, claimed[claimed_name], logged_name, logged[logged_name])
        if likeness and claimed_name != logged_name:
            by_likeness.setdefault(likeness, []).append((claimed_name, logged_name))

    pairs: dict[str, str] = {}
    doubts: dict[str, list[str]] = {}
    claimed_uses: Counter[str] = Counter()
    logged_uses: Counter[str] = Counter()
    for likeness in sorted(by_likeness, reverse=True):
        free = [
            (claimed_name, logged_name)
            for claimed_name, logged_name in by_likeness[likeness]
            if not claimed_uses[claimed_name] and not logged_uses[logged_name]
        ]
        claimed_uses.update(name for name, _ in free)
        logged_uses.update(name for _, name in free)
        for claimed_name, logged_name in free:
            if claimed_uses[claimed_name] == logged_uses[logged_name] == 1:
                pairs[claimed_name] = logged_name
            else:
                doubts.setdefault(logged_name, []).append(claimed_name)
    return pairs, doubts


def _likeness(
    claimed_name: str, claimed: _Profile, logged_name: str, logged: _Profile
) -> _Likeness | None:
    """Measure how alike two conditions are. Return None if they cannot be one, or show nothing."""
    shorter, longer = sorted((claimed.identifier, logged.identifier), key=len)
    if shorter not in longer or claimed.beliefs not in (None, logged.beliefs):
        return None
    first, second = claimed.settings, logged.settings
    agreeing = {
        key for key, value in first.items() if value is not None and is_same(value, second.get(key))
    }
    ceiling = "max_output_tokens"
    if None not in (first.get(ceiling), second.get(ceiling)) and ceiling not in agreeing:
        return None
    likeness = _Likeness(
        has_related_model=bool(shorter),
        has_same_model=bool(shorter) and shorter == longer,
        has_same_ceiling=ceiling in agreeing,
        has_same_size=claimed.games == logged.games,
        agreeing_settings=len(agreeing),
        is_named_alike=set(_words(claimed_name)) <= set(_words(logged_name)),
    )
    if likeness.has_related_model or likeness.has_same_size or likeness.is_named_alike:
        return likeness
    return None


def _words(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", text.lower())
