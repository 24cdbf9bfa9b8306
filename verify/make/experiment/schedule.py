"""A whole experiment. Each finished game is kept aside at once, so a stopped run resumes."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from verify.files.output import require_vacant, write_whole
from verify.make.experiment.match import play_game
from verify.make.experiment.plan import Plan
from verify.make.experiment.players import is_built_in, load_player
from verify.make.experiment.results import write_release
from verify.terms.errors import VerifyError
from verify.terms.phrases import count, some
from verify.terms.progress import Progress, no_progress
from verify.verdict.logs.workers import map_in_order, usable_cores


def simulate(
    out: Path, plan: Plan, games: int, jobs: int | None = None, progress: Progress = no_progress
) -> None:
    require_vacant(out)
    load_player(plan.player)
    # A user's player may call a service that limits its rate.
    jobs = jobs or (usable_cores() if is_built_in(plan.player) else 1)
    out = out.resolve()
    aside = out.with_name(f"{out.name}.partial")
    with _resumed(aside, plan):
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
        played = (json.loads(_kept(aside, number).read_bytes()) for number in numbers)
        write_release(out, plan, games, played)
        has_more = any(int(path.stem) > games for path in aside.glob("[0-9]*.json"))
    if not has_more:
        shutil.rmtree(aside)


@contextmanager
def _resumed(aside: Path, plan: Plan) -> Iterator[None]:
    planned = aside / "plan.json"
    if aside.exists() and not (aside / "lock").exists() and not planned.exists():
        require_vacant(aside)
    aside.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(aside / "lock", timeout=2):
            if planned.exists() and any(aside.glob("[0-9]*.json")):
                earlier = json.loads(planned.read_bytes())
                if others := [k for k, v in plan._asdict().items() if earlier.get(k) != v]:
                    raise VerifyError(
                        f"{aside} holds games of a run with another {some(others)}. Give the same "
                        "arguments to go on with it, or remove that folder to start again."
                    )
            write_whole(planned, json.dumps(plan._asdict()))
            yield
    except Timeout:
        raise VerifyError(f"Another run is at work in {aside}.") from None


def _kept(aside: Path, number: int) -> Path:
    return aside / f"{number}.json"


def _play_and_keep(plan: Plan, aside: Path, number: int) -> None:
    try:
        played = play_game(
            load_player(plan.player),
            "white" if number % 2 else "black",
            plan.game_seed(number),
            plan.max_plies,
            plan.asks_beliefs,
        )
    except VerifyError as error:
        raise VerifyError(f"In game {plan.game_name(number)}, {error}") from None
    write_whole(_kept(aside, number), json.dumps(played))
