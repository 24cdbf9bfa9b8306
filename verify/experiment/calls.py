"""Gets the answer to a question: within the budget, with retries, and kept in the journal."""

import random
import re
import threading
import time
from collections.abc import Callable, Collection
from datetime import UTC, datetime

from verify.experiment.journal import Journal
from verify.experiment.outcomes import Answer, Failure
from verify.experiment.servers import Servers
from verify.findings import VerifyError
from verify.play.interview import Call
from verify.play.plan import Fixture, Plan, PlannedCondition
from verify.play.questions import Question
from verify.release.model_names import bare_name, is_same_model
from verify.text import clip, count, quote, some

_LONGEST_BACKOFF = 60
_UNKNOWN_FIELD = re.compile(
    "unsupported|not supported|unrecogni[sz]ed|unknown|not permitted|extra_forbidden", re.IGNORECASE
)


class SetAside(Exception):
    """This game cannot go on now. The others can."""


class Caller:
    """Makes the calls of one run. All the games' threads share it."""

    def __init__(
        self, plan: Plan, servers: Servers, journal: Journal, notify: Callable[[str], None]
    ) -> None:
        self.stopped = threading.Event()  # Once it is set, no call starts.
        self.spent: str | None = None  # which budget is spent, in words
        self._plan, self._servers, self._journal, self._notify = plan, servers, journal, notify
        self._in_flight = 0
        self._call_ended = threading.Condition()
        self._served = {name: set(journal.served[name]) for name in plan.conditions}
        self._served_lock = threading.Lock()
        self._told: set[tuple[str, str]] = set()  # conditions and causes of retries

    def ask(self, fixture: Fixture, question: Question, asked: Call) -> Call | None:
        """Return the call that answers a question, or None if the run has stopped."""
        attempt = 0
        while self._reserve_call():
            attempt += 1
            try:
                outcome = self._try(fixture, question, asked, attempt)
            finally:
                self._release_call()
            if not isinstance(outcome, Failure):
                return outcome
            self._wait_to_retry(fixture, outcome, attempt)
        return None

    def _try(self, fixture: Fixture, question: Question, asked: Call, tries: int) -> Call | Failure:
        """Make one request and charge it to the budget. Raise if the whole run must stop."""
        name = fixture.condition
        condition = self._plan.conditions[name]
        began, clock = datetime.now(UTC), time.monotonic()
        outcome = self._servers.send(name, question, asked.get("seed"))
        tokens = outcome.total_tokens or condition.max_output_tokens

        if isinstance(outcome, Failure):
            if outcome.is_charged:
                self._journal.add(fixture, tokens, {"unused": outcome.cause})
            # If a condition's first call is refused, the plan is at fault and not this game.
            is_first = not self._journal.answers[name]
            if outcome.remedy == "stop" or (outcome.remedy == "set aside" and is_first):
                self.stopped.set()
                hint = _hint(outcome, condition)
                raise VerifyError(f"The server of {name} refuses the run{hint}. {_said(outcome)}")
            return outcome

        refusal = self._refuse_other_model(name, outcome)
        if refusal:
            self.stopped.set()
            self._journal.add(fixture, tokens, {"unused": "another model answered"})
            raise VerifyError(refusal)

        timing = {
            "time": f"{began:%Y-%m-%dT%H:%M:%SZ}",
            "seconds": round(time.monotonic() - clock, 3),
            "attempts": tries,
        }
        call = asked | outcome.as_logged() | timing
        self._journal.add(fixture, tokens, call)
        return call

    def _refuse_other_model(self, name: str, answer: Answer) -> str | None:
        """Say why a reply cannot be used, if it names another model than the condition's."""
        condition, served = self._plan.conditions[name], answer.served_model
        if not served or served.isspace():
            return None
        accepted = filter(None, (condition.model, condition.served_as))
        with self._served_lock:
            earlier = self._served[name]
            if any(_answers_as(model, served, earlier) for model in accepted):
                earlier.add(served)
                return None
            expected = some(sorted(earlier)) or condition.served_as or condition.model
        return (
            f"Another model answered for {name}. The reply names {quote(served)}, not {expected}, "
            f"so it was not used. To measure that model, add served_as = {quote(served)} to "
            f"conditions.{name}, and run again."
        )

    def _wait_to_retry(self, fixture: Fixture, failure: Failure, attempt: int) -> None:
        """Wait before the next try, or raise `SetAside` if there is to be none."""
        if failure.remedy == "set aside":
            raise SetAside(_said(failure))
        if attempt == self._plan.limits.attempts:
            raise SetAside(f"{count(attempt, 'try', 'tries')}. The last gave {_said(failure)}")
        wait = backoff(attempt) if failure.wait is None else failure.wait
        kind = fixture.condition, failure.cause
        if kind not in self._told or wait > 2 * _LONGEST_BACKOFF:
            self._told.add(kind)
            self._notify(f"{fixture.name} tries again in {wait:.0f} s, after {_said(failure)}")
        self.stopped.wait(wait)

    def _reserve_call(self) -> bool:
        """Take a place in the budget for one call. Return False if the run has stopped."""
        limits, journal = self._plan.limits, self._journal
        with self._call_ended:
            while not self.stopped.is_set():
                if limits.tokens is not None and journal.tokens >= limits.tokens:
                    self._stop_for_budget("tokens", limits.tokens, journal.tokens)
                elif limits.calls is None or journal.calls + self._in_flight < limits.calls:
                    self._in_flight += 1
                    return True
                elif self._in_flight:  # One of them may fail, and leave its place free.
                    self._call_ended.wait()
                else:
                    self._stop_for_budget("calls", limits.calls, journal.calls)
        return False

    def _release_call(self) -> None:
        with self._call_ended:
            self._in_flight -= 1
            self._call_ended.notify_all()

    def _stop_for_budget(self, key: str, limit: int, used: int) -> None:
        self.spent = f"limits.{key} is {limit:,}; {used:,} are used"
        self.stopped.set()


def backoff(attempt: int) -> float:
    """Return the seconds to wait after a failed try: 1, 2, 4 and so on to 60, with jitter."""
    return min(2.0 ** (attempt - 1), _LONGEST_BACKOFF) * random.uniform(1, 1.25)


def _answers_as(model: str, served: str, earlier: Collection[str]) -> bool:
    """Tell whether `served` is the name `model`, or the first of its snapshots to answer."""
    if not is_same_model(model, served):
        return False
    snapshots = {bare_name(name) for name in earlier if is_same_model(model, name)}
    snapshots.discard(bare_name(model))
    return not snapshots or bare_name(served) in {bare_name(model), *snapshots}


def _said(failure: Failure) -> str:
    """Give a failure's cause with the server's own words, on one line."""
    message = clip(" ".join(failure.message.split()), 500)
    return f"{failure.cause}: {message}" if message else failure.cause


def _hint(failure: Failure, condition: PlannedCondition) -> str:
    """Name the setting of the plan that a refusal points to, if any."""
    if failure.cause == "HTTP 404":
        return "; check its base_url and model"
    sent = condition.ceiling_field
    if sent and sent in failure.message and _UNKNOWN_FIELD.search(failure.message):
        other = "max_completion_tokens" if sent == "max_tokens" else "max_tokens"
        return f'; give it ceiling_field = "{other}"'
    return ""
