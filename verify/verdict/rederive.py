"""The stage that plays the kit's own games again, and checks that the logs are what comes out.

A game is derived again if its `revisions.harness` names this kit and it has a seed. That fixes
every turn of the opponent. A game of `run` also has a plan and its calls, which fix the model's
beliefs and moves. What is left on trust is that a model gave those answers.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from verify.findings import Code, Finding, Stage
from verify.play.plan import Fixture, Plan
from verify.release.design import DESIGN, OPPONENTS, TIER1, ConditionDesign, is_played_by_kit
from verify.release.model_names import distinct_models, is_same_model
from verify.release.opened import Release
from verify.release.validation import Record
from verify.text import count, quote, some
from verify.verdict.derivation import derive_from_calls, derive_opponent
from verify.verdict.game import LogContext, describe_source
from verify.verdict.logs import Logs, jobs_for
from verify.verdict.plans import Plans, find_plans
from verify.verdict.reader import Batch, logs_of, read_game
from verify.verdict.request import Request
from verify.workers import map_in_order

_NOT_THE_KITS = "`revisions.harness` does not say that the kit played"
_CALLS_OF_ANOTHER_HARNESS = "they have calls as `run` logs them, but name another harness"
_NO_SEED = "no seed is logged"
_REPLAY_STOPS = "the replay stops under the kit's rules"


@dataclass(frozen=True)
class Rederived(Stage):
    """How much was derived again."""

    games: int = 0
    turns: int = 0  # of the opponent, that are as logged
    games_with_calls: int = 0  # those of `games` that follow from their calls, to the end
    calls: int = 0  # of those games

    def opponent_counts(self) -> dict[str, int]:
        """Return the JSON report's `basis.opponent_rerun`."""
        return {"games": self.games, "turns": self.turns}

    def call_counts(self) -> dict[str, int] | None:
        """Return the JSON report's `basis.derived_calls`, or None if there were none."""
        if not self.games_with_calls:
            return None
        return {"games": self.games_with_calls, "calls": self.calls}


class _Obstacle(NamedTuple):
    """Why some of a condition's games were not derived, or not from their calls."""

    code: Code
    reason: str
    condition: str


@dataclass
class _Tally:
    """What some games came to. Workers return one for each batch."""

    counts: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    obstacles: Counter[_Obstacle] = field(default_factory=Counter)  # games
    served: Counter[tuple[str, str]] = field(default_factory=Counter)  # calls: condition, model

    def add(self, other: "_Tally") -> None:
        self.counts.update(other.counts)
        self.findings += other.findings
        self.obstacles.update(other.obstacles)
        self.served.update(other.served)


def rederive_games(release: Release, logs: Logs, request: Request) -> Rederived | None:
    """Derive the kit's games again. Return None if there is none, and none was demanded."""
    if not request.derives_games:
        return None
    plans = find_plans(release, logs, request)
    names = [name for name in logs.totals if request.rerun_opponent or _is_due(name, logs, plans)]
    # Where a log is missing or unreadable, there is a finding already.
    readable = [name for name in names if logs.totals[name].unread is not None]
    designs = {name: release.design.conditions[name] for name in readable}
    total = sum(logs.totals[name].counts["games"] for name in names)

    tally = _Tally()
    derive = partial(_derive_batch, designs, plans)
    jobs = jobs_for(release, designs.values(), request)
    for part in map_in_order(derive, _batches(release, readable, request), jobs):
        tally.add(part)
        request.progress("Deriving games from their seeds", tally.counts["read"], total)

    gaps = [*_obstacle_gaps(tally.obstacles, logs, request), *_served_gaps(tally, release, logs)]
    if request.rerun_opponent and tally.counts["read"] < total:
        unread = count(total - tally.counts["read"], "game")
        message = f"The opponent was not rerun in {unread}: a log could not be read."
        gaps.append(Finding("opponent-not-rerun", message))
    if not (request.rerun_opponent or logs.counts["kit_games"] or gaps or plans.findings):
        return None
    return Rederived(
        games=tally.counts["games"],
        turns=tally.counts["turns"],
        games_with_calls=tally.counts["games_with_calls"],
        calls=tally.counts["calls"],
        findings=(*plans.findings, *_two_opponents(designs, logs), *tally.findings),
        gaps=tuple(gaps),
    )


def _is_due(name: str, logs: Logs, plans: Plans) -> bool:
    """Tell whether a condition has anything that the kit may have played, and so is read again."""
    counts = logs.totals[name].counts
    return bool(counts["kit_games"] or counts["games_with_calls"] or name in plans.obstacles)


def _batches(release: Release, names: Collection[str], request: Request) -> Iterator[Batch]:
    for name in names:
        for log in logs_of(release, name, request.only_lines):
            yield from log.batches()


def _derive_batch(designs: Mapping[str, ConditionDesign], plans: Plans, batch: Batch) -> _Tally:
    tally, name = _Tally(), batch.context.condition
    for line, text in batch.lines:
        logged = read_game(text, line, batch.context)
        if isinstance(logged, Finding):
            continue
        tally.counts["read"] += 1
        tally.served.update((name, model) for model in _served_models(logged))
        if is_played_by_kit(logged.get("revisions")):
            _derive_game(logged, line, batch.context, designs[name], plans, tally)
            continue
        tally.obstacles[_Obstacle("opponent-not-rerun", _NOT_THE_KITS, name)] += 1
        if name in plans.obstacles or _has_calls_of_run(logged):
            reason = plans.obstacles.get(name, _CALLS_OF_ANOTHER_HARNESS)
            tally.obstacles[_Obstacle("calls-unchecked", reason, name)] += 1
    return tally


def _derive_game(
    logged: Record,
    line: int,
    context: LogContext,
    design: ConditionDesign,
    plans: Plans,
    tally: _Tally,
) -> None:
    """Derive a game from its calls if that can be done, or else its opponent alone."""
    name, plan = design.name, plans.playable.get(design.name)

    def report(code: Code, ply: int | None, message: str) -> None:
        place = context.file, line, logged["game"], ply, name
        tally.findings.append(Finding(code, message, *place, source=describe_source(logged)))

    fixture = _fixture_of(logged, plan, name)
    if fixture and fixture.color != logged["model_color"]:
        planned = fixture.color.title()
        report("design-mismatch", None, f"By the plan, the model is {planned} in this game.")
        fixture = None

    if plan and fixture and isinstance(logged.get("calls"), list):
        version = logged["revisions"]["harness"].partition(" ")[2]
        derivation = derive_from_calls(logged, plan, fixture, version)
        tally.counts.update(games_with_calls=derivation.departure is None, calls=derivation.calls)
    else:
        reason = _why_calls_are_unchecked(logged, plans, name)
        if reason:
            tally.obstacles[_Obstacle("calls-unchecked", reason, name)] += 1
        if logged.get("seed") is None:
            tally.obstacles[_Obstacle("opponent-not-rerun", _NO_SEED, name)] += 1
            return
        derivation = derive_opponent(logged, _opponent_of(logged, design), design.max_plies)

    tally.counts.update(games=derivation.is_whole, turns=derivation.turns)
    if derivation.departure:
        report(*derivation.departure)
    if not derivation.is_whole:
        tally.obstacles[_Obstacle("opponent-not-rerun", _REPLAY_STOPS, name)] += 1


def _fixture_of(logged: Record, plan: Plan | None, name: str) -> Fixture | None:
    """Return the planned game that has this game's seed."""
    if plan is None or logged.get("seed") is None:
        return None
    number = int(logged["seed"]) - plan.fixture(name, 0).seed
    return plan.fixture(name, number) if 1 <= number <= plan.conditions[name].games else None


def _why_calls_are_unchecked(logged: Record, plans: Plans, name: str) -> str | None:
    """Say why a game of the kit's cannot be played from its calls.

    Return None for a game that has neither `calls` nor a plan, as those of `simulate` do.
    """
    if name in plans.obstacles:
        return plans.obstacles[name]
    if name not in plans.playable:
        return None if logged.get("calls") is None else "no `revisions.plan` is logged"
    if not isinstance(logged.get("calls"), list):
        return "no list of `calls` is logged"
    return "the seed or the colour is not the plan's"


def _opponent_of(logged: Record, design: ConditionDesign) -> str:
    """Return the kit's opponent that is declared, or else recorded in `config`, or else Tier-1."""
    embedded = _opponent_in(logged.get("config") or {})
    return next(name for name in (design.opponent, embedded, TIER1) if name in OPPONENTS)


def _opponent_in(config: Mapping[str, Any]) -> Any:
    instrument = config.get("instrument")
    return instrument.get("opponent") if isinstance(instrument, dict) else None


def _two_opponents(designs: Mapping[str, ConditionDesign], logs: Logs) -> Iterator[Finding]:
    """Report each condition that declares one of the kit's opponents, and records another."""
    for name, design in designs.items():
        recorded = _opponent_in(logs.conditions[name].config)
        if design.opponent in OPPONENTS and recorded in OPPONENTS and design.opponent != recorded:
            message = f"{name} declares {design.opponent} as its opponent, and records {recorded}."
            yield Finding("design-mismatch", message, DESIGN, condition=name)


def _calls_of(logged: Record) -> list[Record]:
    """Return the entries of `calls` that are objects. Another harness may log anything there."""
    calls = logged.get("calls")
    return [call for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []


def _has_calls_of_run(logged: Record) -> bool:
    """Tell whether a game has a call that names its question by the keys which `run` uses."""
    return any(call.keys() >= {"ply", "purpose", "prompt_sha256"} for call in _calls_of(logged))


def _served_models(logged: Record) -> Iterator[str]:
    for call in _calls_of(logged):
        model = call.get("served_model")
        if isinstance(model, str) and model.strip():
            yield model


def _obstacle_gaps(
    obstacles: Counter[_Obstacle], logs: Logs, request: Request
) -> Iterator[Finding]:
    """Yield one gap for each reason, over all the conditions that it holds in."""
    grouped: defaultdict[tuple[Code, str], Counter[str]] = defaultdict(Counter)
    for (code, reason, name), games in obstacles.items():
        # A game of another harness is derived only on demand. One that does not replay at all
        # has its finding.
        is_broken = reason == _REPLAY_STOPS and logs.totals[name].counts["broken_games"]
        if request.rerun_opponent or not (reason == _NOT_THE_KITS or is_broken):
            grouped[code, reason][name] = games
    for (code, reason), by_condition in grouped.items():
        which = f"{count(by_condition.total(), 'game')} of {some(by_condition)}"
        if code == "calls-unchecked":
            message = f"The beliefs and moves in {which} were not checked against calls: {reason}."
        else:
            message = f"The opponent was not rerun in {which}: {reason}."
        condition = next(iter(by_condition)) if len(by_condition) == 1 else None
        yield Finding(code, message, condition=condition)


def _served_gaps(tally: _Tally, release: Release, logs: Logs) -> Iterator[Finding]:
    """Yield a gap for each condition whose calls name several models, or not the declared one."""
    by_condition: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for (name, model), calls in tally.served.items():
        by_condition[name][model] = calls
    for name, served in by_condition.items():
        identifier = logs.conditions[name].config.get("identifier")
        declared = (identifier, release.design.conditions[name].served_as)
        known = [model for model in declared if isinstance(model, str)]
        are_all_known = all(_is_one_of(model, known) for model in served)
        listed = some(f"{quote(model)} ({count(n, 'call')})" for model, n in served.items())
        if len(distinct_models(served)) > 1:
            message = f"Several models answered in {name}, so it does not measure one: {listed}."
        elif not are_all_known:
            message = (
                f"The calls of {name} were answered by {listed}, but its identifier is "
                f"{quote(identifier)}. If that is the model which the study means, declare it as "
                "the condition's `served_as`."
            )
        else:
            continue
        yield Finding("served-model", message, condition=name)


def _is_one_of(served: str, known: Collection[str]) -> bool:
    return any(is_same_model(model, served) for model in known)
