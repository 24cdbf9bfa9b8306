"""A plan's games in their order, several at once, until all have ended or the run must stop."""

import threading
import time
from collections import Counter, deque
from queue import Empty, SimpleQueue

from verify.make.experiment.hosted.calling import Caller, SetAside
from verify.make.experiment.hosted.interview import Interview
from verify.make.experiment.hosted.journal import Journal
from verify.make.experiment.hosted.plan import Plan
from verify.make.experiment.results import Fixture
from verify.terms.phrases import count, some
from verify.terms.progress import Progress

_MOST_IN_A_ROW = 5
_PROGRESS_SECONDS = 0.25


class Tournament:
    def __init__(self, plan: Plan, journal: Journal, caller: Caller) -> None:
        self._plan, self._journal, self._caller = plan, journal, caller
        self._waiting = deque(plan.schedule())
        self._games = len(self._waiting)
        self._lock = threading.Lock()
        self._finished: Counter[str] = Counter()  # games, by condition
        self._their_calls: Counter[str] = Counter()
        self._in_a_row: Counter[str] = Counter()
        self._set_aside: dict[str, list[str]] = {}  # games, by cause
        self._failing: str | None = None  # the condition that stopped the run
        self._most_calls = {name: plan.most_calls(name) for name in plan.conditions}
        self._began, self._answers_before = time.monotonic(), journal.answers.total()

    def play(self, progress: Progress) -> list[str]:
        """Why not every game has ended, if so. The calls in flight are awaited, but for Ctrl-C."""
        ended: SimpleQueue[BaseException | None] = SimpleQueue()
        results: list[BaseException | None] = []
        threads = min(self._plan.limits.concurrency, self._games)
        try:
            for _ in range(threads):
                # Daemons, or Ctrl-C would wait for a slow server.
                threading.Thread(target=self._work, args=(ended,), daemon=True).start()
            while len(results) < threads:
                try:
                    results.append(ended.get(timeout=_PROGRESS_SECONDS))
                except Empty:
                    with self._lock:
                        report = self._describe_progress(), self._finished.total(), self._games
                    progress(*report)
        finally:
            self._caller.stopped.set()
        for error in filter(None, results):
            raise error
        return self._causes() if self._finished.total() < self._games else []

    def _work(self, ended: SimpleQueue[BaseException | None]) -> None:
        try:
            while fixture := self._next():
                self._play(fixture)
        except BaseException as error:
            self._caller.stopped.set()
            ended.put(error)
        else:
            ended.put(None)

    def _next(self) -> Fixture | None:
        with self._lock:
            has_next = self._waiting and not self._caller.stopped.is_set()
            return self._waiting.popleft() if has_next else None

    def _play(self, fixture: Fixture) -> None:
        name = fixture.condition
        try:
            game = Interview(self._plan, fixture, self._journal, self._caller.ask).play()
        except SetAside as cause:
            with self._lock:
                self._set_aside.setdefault(str(cause), []).append(fixture.name)
                self._in_a_row[name] += 1
                if self._in_a_row[name] == _MOST_IN_A_ROW:
                    self._failing = name
                    self._caller.stopped.set()
            return
        if game["termination"] != "unfinished":
            with self._lock:
                self._finished[name] += 1
                self._their_calls[name] += len(game["calls"])
                self._in_a_row[name] = 0

    def _causes(self) -> list[str]:
        causes = [f"Set aside: {some(games)}: {why}" for why, games in self._set_aside.items()]
        if self._failing:
            causes.append(f"{_MOST_IN_A_ROW} games in a row of {self._failing} were set aside.")
        if self._caller.spent:
            causes.append(f"The budget is spent: {self._caller.spent}. Raise it to go on.")
        return causes

    def _describe_progress(self) -> str:
        """A condition's games are taken to last as its finished ones did, or to the horizon."""
        finished, answers = self._finished, self._journal.answers
        left = 0.0
        for name, condition in self._plan.conditions.items():
            expected: float = self._most_calls[name]
            if finished[name]:
                expected = self._their_calls[name] / finished[name] * condition.games
            left += max(expected - answers[name], condition.games - finished[name])
        is_measured = len(finished) == len(self._plan.conditions)
        answered = sum(answers[name] for name in self._plan.conditions)
        said = count(answered, "call")
        if answered == self._answers_before:
            return said
        seconds = left * (time.monotonic() - self._began) / (answered - self._answers_before)
        return f"{said}, {'about' if is_measured else 'up to'} {_duration(seconds)} left"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"
