"""All of `simulate`. Each finished game is kept aside at once, so a stopped run resumes."""

import json
import shutil
from functools import partial
from pathlib import Path

from verify.files.output import require_vacant, write_whole
from verify.make.experiment.match import play_game
from verify.make.experiment.partial import PLAN, earlier_plan, locked, partial_of
from verify.make.experiment.plan import Plan
from verify.make.experiment.players import is_built_in, load_player
from verify.make.experiment.prompts import RULES
from verify.make.experiment.results import REPLICATES, Experiment, Series, write_release
from verify.terms.errors import VerifyError
from verify.terms.phrases import count, some
from verify.terms.progress import Progress, no_progress
from verify.verdict.logs.workers import map_in_order, usable_cores

_TABLES = ["table1", "depth", "support", "capture", "format", "opportunities"]


def simulate(
    out: Path, plan: Plan, games: int, jobs: int | None = None, progress: Progress = no_progress
) -> None:
    require_vacant(out)
    load_player(plan.player)
    # A user's player may call a service that limits its rate.
    jobs = jobs or (usable_cores() if is_built_in(plan.player) else 1)
    aside = partial_of(out)
    with locked(aside):
        _keep_plan(aside, plan)
        numbers = range(1, games + 1)
        waiting = [number for number in numbers if not _kept(aside, number).exists()]
        try:
            finished = map_in_order(partial(_play_and_keep, plan, aside), waiting, jobs)
            for done, _ in enumerate(finished, start=games - len(waiting) + 1):
                progress("Playing games", done, games)
        except VerifyError as error:
            kept = count(sum(_kept(aside, number).exists() for number in numbers), "finished game")
            advice = f"{aside.name} keeps {kept}; the same command goes on from there."
            raise VerifyError(f"{error} ({advice})") from None
        write_release(out.resolve(), _experiment(plan, aside, numbers))
        has_more = any(int(path.stem) > games for path in aside.glob("[0-9]*.json"))
    if not has_more:
        shutil.rmtree(aside)


def _keep_plan(aside: Path, plan: Plan) -> None:
    if (earlier := earlier_plan(aside)) is not None and (
        others := [key for key, value in plan._asdict().items() if earlier.get(key) != value]
    ):
        raise VerifyError(
            f"{aside} holds games of a run with another {some(others)}. Give the same "
            "arguments to go on with it, or remove that folder to start again."
        )
    write_whole(aside / PLAN, json.dumps(plan._asdict()))


def _kept(aside: Path, number: int) -> Path:
    return aside / f"{number}.json"


def _play_and_keep(plan: Plan, aside: Path, number: int) -> None:
    fixture = plan.fixture(number)
    try:
        factory = load_player(plan.player)
        played = play_game(factory, fixture.color, fixture.seed, plan.max_plies, plan.asks_beliefs)
    except VerifyError as error:
        raise VerifyError(f"In game {fixture.name}, {error}") from None
    write_whole(_kept(aside, number), json.dumps(played))


def _experiment(plan: Plan, aside: Path, numbers: range) -> Experiment:
    series = Series(
        fixtures=[plan.fixture(number) for number in numbers],
        played=(json.loads(_kept(aside, number).read_bytes()) for number in numbers),
        status="descriptive",
        max_plies=plan.max_plies,
        beliefs=plan.asks_beliefs,
        config=plan.config,
        rules=RULES,
        revisions={},
    )
    return Experiment(
        name=f"{plan.condition}-seed-{plan.seed}",
        title=f"{plan.player} against Tier-1",
        simulated=is_built_in(plan.player),
        bootstrap={"seed": plan.seed, "replicates": REPLICATES},
        conditions={plan.condition: series},
        tables=_TABLES if plan.asks_beliefs else [],
        files={},
    )
