"""A question to its answer: within the budget, tried again where that can help, and journalled."""

import random
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime

from verify.make.experiment.hosted.journal import Call, Journal
from verify.make.experiment.hosted.outcomes import TIMEOUT, Answer, Failure
from verify.make.experiment.hosted.plan import Plan
from verify.make.experiment.hosted.questions import Question
from verify.make.experiment.hosted.servers import Servers
from verify.make.experiment.results import Fixture
from verify.terms.errors import VerifyError
from verify.terms.phrases import clip, count

_LONGEST_BACKOFF = 60


class SetAside(Exception):
    """This game cannot go on now. The others can."""


def backoff(attempt: int) -> float:
    return min(2.0 ** (attempt - 1), _LONGEST_BACKOFF) * random.uniform(1, 1.25)


class Caller:
    """All the games' threads share one."""

    def __init__(
        self, plan: Plan, servers: Servers, journal: Journal, notify: Callable[[str], None]
    ) -> None:
        self.stopped = threading.Event()  # Once it is set, no call starts.
        self.spent: str | None = None  # which budget is, in words
        self._plan, self._servers, self._journal, self._notify = plan, servers, journal, notify
        self._in_flight = 0
        self._landed = threading.Condition()
        self._told: set[tuple[str, str]] = set()

    def ask(self, fixture: Fixture, question: Question, asked: Call) -> Call | None:
        """None if the run has stopped."""
        attempt = 0
        while self._take_off():
            attempt += 1
            try:
                outcome = self._try(fixture, question, asked, attempt)
            finally:
                self._land()
            if not isinstance(outcome, Failure):
                return outcome
            self._recover(fixture, outcome, attempt)
        return None

    def _try(self, fixture: Fixture, question: Question, asked: Call, tries: int) -> Call | Failure:
        ceiling = self._plan.conditions[fixture.condition].max_output_tokens
        began, clock = datetime.now(UTC), time.monotonic()
        outcome = self._servers.send(fixture.condition, question)
        if not isinstance(outcome, Answer):
            if outcome == TIMEOUT:
                self._journal.add(fixture, ceiling, None)
            elif outcome.remedy == "stop":
                self.stopped.set()
            return outcome
        call = asked | outcome._asdict()
        call |= {
            "time": f"{began:%Y-%m-%dT%H:%M:%SZ}",
            "seconds": round(time.monotonic() - clock, 3),
            "attempts": tries,
        }
        self._journal.add(fixture, call.pop("total_tokens") or ceiling, call)
        return call

    def _recover(self, fixture: Fixture, failure: Failure, attempt: int) -> None:
        message = clip(" ".join(failure.message.split()), 500)
        said = f"{failure.cause}: {message}" if message else failure.cause
        if failure.remedy == "stop":
            hint = "; check its base_url and model" if failure.cause == "HTTP 404" else ""
            raise VerifyError(f"The server of {fixture.condition} refuses the run{hint}. {said}")
        if failure.remedy == "set aside":
            raise SetAside(said)
        if attempt == self._plan.limits.attempts:
            raise SetAside(f"after {count(attempt, 'try', 'tries')}, {said}")
        wait = backoff(attempt) if failure.wait is None else failure.wait
        kind = fixture.condition, failure.cause
        if kind not in self._told or wait > 2 * _LONGEST_BACKOFF:
            self._told.add(kind)
            self._notify(f"{fixture.name} tries again in {wait:.0f} s, after {said}")
        self.stopped.wait(wait)

    def _take_off(self) -> bool:
        limits, journal = self._plan.limits, self._journal
        with self._landed:
            while not self.stopped.is_set():
                if limits.tokens is not None and journal.tokens >= limits.tokens:
                    self._spend(f"limits.tokens is {limits.tokens:,}; {journal.tokens:,} are used")
                elif limits.calls is None or journal.calls + self._in_flight < limits.calls:
                    self._in_flight += 1
                    return True
                elif self._in_flight:  # One of them may fail, and leave its place free.
                    self._landed.wait()
                else:
                    self._spend(f"limits.calls is {limits.calls:,}; {journal.calls:,} are used")
        return False

    def _land(self) -> None:
        with self._landed:
            self._in_flight -= 1
            self._landed.notify_all()

    def _spend(self, budget: str) -> None:
        self.spent = budget
        self.stopped.set()
