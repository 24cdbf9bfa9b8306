"""Plays a plan's games in their order, several at once, until all end or the run must stop."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

from verify.experiment.calls import Caller, SetAside
from verify.experiment.journal import Journal
from verify.experiment.summary import ReplyTally
from verify.play.interview import Call
from verify.play.plan import Fixture, Plan
from verify.play.questions import Question
from verify.text import count, some
from verify.workers import Progress

_MOST_IN_A_ROW = 5
_EARLY_BELIEFS = 20
_PROGRESS_SECONDS = 0.25


class Tournament:
    """Plays the games of one run, and reports how far it is."""

    def __init__(
        self, plan: Plan, journal: Journal, caller: Caller, notify: Callable[[str], None]
    ) -> None:
        self._plan, self._journal, self._caller, self._notify = plan, journal, caller, notify
        self._games = sum(condition.games for condition in plan.conditions.values())
        self._tallies = {name: ReplyTally() for name in plan.conditions}
        self._lock = threading.Lock()
        self._finished: Counter[str] = Counter()  # games, by condition
        self._calls_of_finished: Counter[str] = Counter()
        self._in_a_row: Counter[str] = Counter()  # games set aside, by condition
        self._set_aside: dict[str, list[str]] = {}  # games, by cause
        self._failing: str | None = None  # the condition that stopped the run
        self._most_calls = {name: plan.most_calls(name) for name in plan.conditions}
        self._began, self._answers_before = time.monotonic(), journal.answers.total()

    def play(self, progress: Progress) -> list[str]:
        """Play until all games have ended or the run stops. Return why it stopped, if it did.

        Each condition's first call is made before any second one, so that a plan which a server
        refuses costs one call a condition.
        """
        untried = [name for name in self._plan.conditions if not self._journal.answers[name]]
        openers = [self._plan.fixture(name, 1) for name in untried]
        try:
            self._in_threads(self._make_first_call, openers, progress)
            set_aside = {game for games in self._set_aside.values() for game in games}
            waiting = [game for game in self._plan.schedule() if game.name not in set_aside]
            self._in_threads(self._play, waiting, progress)
        finally:
            self._caller.stopped.set()
        return self._causes() if self._finished.total() < self._games else []

    def _in_threads(
        self, task: Callable[[Fixture], None], fixtures: list[Fixture], progress: Progress
    ) -> None:
        """Do the task for each game. The calls in flight are awaited, except after Ctrl-C."""
        # Unlike those of ThreadPoolExecutor, these threads do not make an exit wait for a server.
        with ThreadPool(self._plan.limits.concurrency) as pool:
            work = pool.map_async(partial(self._attempt, task), fixtures, chunksize=1)
            work.wait(_PROGRESS_SECONDS)
            while not work.ready():
                with self._lock:
                    report = self._describe_progress(), self._finished.total(), self._games
                progress(*report)
                work.wait(_PROGRESS_SECONDS)
            work.get()

    def _attempt(self, task: Callable[[Fixture], None], fixture: Fixture) -> None:
        """Do the task for one game, unless the run has stopped. Any error stops the run."""
        if self._caller.stopped.is_set():
            return
        try:
            task(fixture)
        except SetAside as cause:
            self._put_aside(fixture, str(cause))
        except Exception:
            self._caller.stopped.set()
            raise

    def _make_first_call(self, fixture: Fixture) -> None:
        """Make a game's first call only. The game later takes the answer from the journal."""

        def ask_once(fixture: Fixture, question: Question, asked: Call) -> None:
            self._caller.ask(fixture, question, asked)

        self._journal.play(self._plan, fixture, ask_once)

    def _play(self, fixture: Fixture) -> None:
        name = fixture.condition
        on_decision = partial(self._count_decision, name)
        game = self._journal.play(self._plan, fixture, self._caller.ask, on_decision)
        if game["termination"] != "unfinished":
            with self._lock:
                self._finished[name] += 1
                self._calls_of_finished[name] += len(game["calls"])
                self._in_a_row[name] = 0

    def _put_aside(self, fixture: Fixture, cause: str) -> None:
        name = fixture.condition
        with self._lock:
            self._set_aside.setdefault(cause, []).append(fixture.name)
            self._in_a_row[name] += 1
            if self._in_a_row[name] == _MOST_IN_A_ROW:
                self._failing = name
                self._caller.stopped.set()

    def _count_decision(self, name: str, ply: dict[str, Any]) -> None:
        with self._lock:
            tally = self._tallies[name]
            tally.add(ply)
            if tally.decisions == _EARLY_BELIEFS and not tally.good_beliefs:
                [(cause, beliefs)] = tally.failures.most_common(1)
                self._notify(
                    f"Warning: none of the first {_EARLY_BELIEFS} beliefs of {name} can be scored. "
                    f"In {beliefs} of them, {cause}. Ctrl-C stops the run."
                )

    def _causes(self) -> list[str]:
        causes = [
            f"The run set aside {some(games)} after {why}" for why, games in self._set_aside.items()
        ]
        if self._failing:
            causes.append(f"{_MOST_IN_A_ROW} games in a row of {self._failing} were set aside.")
        if self._caller.spent:
            causes.append(f"The budget is spent: {self._caller.spent}. Raise it to go on.")
        return causes

    def _describe_progress(self) -> str:
        """Give the calls so far, the time left and the well-formed rates.

        A condition's games are taken to last as long as its finished ones, or else to the horizon.
        """
        finished, answers = self._finished, self._journal.answers
        left = 0.0
        for name, condition in self._plan.conditions.items():
            expected: float = self._most_calls[name]
            if finished[name]:
                expected = self._calls_of_finished[name] / finished[name] * condition.games
            left += max(expected - answers[name], condition.games - finished[name])
        is_measured = len(finished) == len(self._plan.conditions)
        answered = sum(answers[name] for name in self._plan.conditions)
        said = count(answered, "call")
        if answered != self._answers_before:
            seconds = left * (time.monotonic() - self._began) / (answered - self._answers_before)
            said += f", {'about' if is_measured else 'up to'} {_duration(seconds)} left"
        return said + self._describe_rates()

    def _describe_rates(self) -> str:
        rates = [
            f"{name} {tally.good_beliefs / tally.decisions:.0%}/"
            f"{tally.good_moves / tally.decisions:.0%}"
            for name, tally in self._tallies.items()
            if tally.decisions
        ]
        return f"; well-formed beliefs/moves: {', '.join(rates)}" if rates else ""


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"
