"""The command `run`: freezes the plan, plays it, and seals what the journal holds."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from verify.experiment.calls import Caller
from verify.experiment.journal import Journal
from verify.experiment.output import Experiment, write_release
from verify.experiment.partial import JOURNAL, clear, earlier_plan, locked, partial_of
from verify.experiment.servers import Servers
from verify.experiment.summary import Usage, summary_lines
from verify.experiment.tournament import Tournament
from verify.explain.tables import TABLES
from verify.findings import VerifyError
from verify.limits import LIMITS, MIB
from verify.play.interview import Call
from verify.play.plan import PLAN, Fixture, Plan
from verify.text import some
from verify.version import VERSION
from verify.workers import Progress
from verify.writing import require_vacant, write_whole

_ADDED_BY_THE_WRITER = MIB  # the most bytes by which the writer lengthens a game's line


class StudyStopped(Exception):
    """Not every game has ended, so there is no release yet."""

    def __init__(self, causes: list[str]) -> None:
        self.causes = causes


def run_plan(plan: Plan, out: Path, progress: Progress, notify: Callable[[str], None]) -> list[str]:
    """Play or resume a plan, write its release, and return the lines of its summary."""
    require_vacant(out)
    servers = Servers(plan)
    with _resumed(plan, out, on_restart=notify) as journal:
        if journal.version != VERSION:
            notify(
                f"Version {journal.version} began this run, and read text within <thought> as part "
                "of the answer. The run goes on in that way. Name another OUT to start again."
            )
        caller = Caller(plan, servers, journal, notify)
        causes = Tournament(plan, journal, caller, notify).play(progress)
        if causes:
            raise StudyStopped(causes)
        progress("Writing the release", 0, None)
        return _seal(plan, journal, out, is_early=False)


def seal_now(plan: Plan, out: Path) -> list[str]:
    """Write the release of a stopped run as it stands, and return the lines of its summary."""
    require_vacant(out)
    if earlier_plan(partial_of(out)) is None:
        raise VerifyError(f"There is nothing to seal: {partial_of(out)} holds no call.")
    with _resumed(plan, out, on_restart=None) as journal:
        return _seal(plan, journal, out, is_early=True)


@contextmanager
def _resumed(plan: Plan, out: Path, on_restart: Callable[[str], None] | None) -> Iterator[Journal]:
    """Open the journal in OUT.partial, and clear that folder if the block ends well.

    With `on_restart`, a changed plan starts afresh as long as no condition has a second answer.
    """
    with locked(out) as aside:
        earlier = earlier_plan(aside)
        changes = plan.changes_since(earlier) if earlier else []
        if changes:
            if on_restart is None or not _holds_only_first_answers(aside):
                raise VerifyError(
                    f"{aside} holds a run of another plan. What changed: {some(changes, 10)}. Only "
                    "limits and served_as may. Restore the plan to go on, or name another OUT to "
                    "start again."
                )
            on_restart(f"The run starts afresh, since the plan has changed: {some(changes, 10)}.")
            write_whole(aside / JOURNAL, b"")
        if changes or not earlier:
            write_whole(aside / PLAN, plan.frozen_bytes)
        with closing(Journal(aside / JOURNAL)) as journal:
            yield journal
    clear(aside, [aside / JOURNAL])


def _holds_only_first_answers(aside: Path) -> bool:
    if not (aside / JOURNAL).exists():  # The folder is one of `simulate`.
        return False
    with closing(Journal(aside / JOURNAL)) as journal:
        return max(journal.answers.values(), default=0) <= 1


def _seal(plan: Plan, journal: Journal, out: Path, is_early: bool) -> list[str]:
    """Write the journal's games as a release, and return the lines of its summary."""
    usages = {name: Usage(plan.conditions[name].max_output_tokens) for name in plan.conditions}

    def game_of(fixture: Fixture) -> dict[str, Any]:
        game = journal.play(plan, fixture)
        if len(json.dumps(game)) > LIMITS.line_bytes - _ADDED_BY_THE_WRITER:
            game["calls"] = list(map(_without_reasoning, game["calls"]))
        usages[fixture.condition].add(game)
        return game

    setups = {name: plan.setup(name) for name in plan.conditions}
    for name, setup in setups.items():
        if is_early and setup.status == "confirmatory":  # Whoever stops early may have chosen when.
            setups[name] = setup._replace(status="exploratory")
    models = dict.fromkeys(condition.model for condition in plan.conditions.values())
    experiment = Experiment(
        name=plan.name,
        players=some(models),
        simulated=plan.simulated,
        bootstrap=plan.bootstrap,
        conditions=setups,
        game_of=game_of,
        tables=list(TABLES),
        plan=plan,
        version=journal.version,
    )
    study = write_release(out, experiment)
    return list(summary_lines(plan, study, usages))


def _without_reasoning(call: Call) -> Call:
    """Shorten a call of a game that is too long for a line. No number depends on reasoning."""
    return call | {"reasoning": None, "reasoning_omitted": True} if call.get("reasoning") else call
