"""A plan's servers. Only this module sees a key, and nothing that it returns holds one."""

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Protocol

from verify.make.experiment.hosted.outcomes import Answer, Failure
from verify.make.experiment.hosted.plan import Condition, Plan
from verify.make.experiment.hosted.questions import Question
from verify.terms.errors import VerifyError

if TYPE_CHECKING:
    import httpx2

# The SDKs add headers from the environment, keys among them. Only these are let through.
_HEADERS = {
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "host",
    "user-agent",
    "x-server-timeout",
}
# A local server takes any word as a key, and to cut "none" or "1" from replies would change them.
_SHORTEST_SECRET = 6
_SURELY_A_SECRET = 16


class Transport(Protocol):
    def send(self, question: Question) -> Answer | Failure: ...


class Servers(ExitStack):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        keys = {name: _key(plan, name) for name in plan.conditions}
        secrets = {key for key in keys.values() if key and len(key) >= _SHORTEST_SECRET}
        self._secrets = sorted(secrets, key=len, reverse=True)
        try:
            self._transports = self._connect(plan, keys)
        except ModuleNotFoundError as error:
            raise VerifyError(
                f"`run` needs the extra `run`, and {error.name} is not installed. Install the kit "
                "again with it: in a clone, pip install '.[run]'; from Git, "
                "pip install 'verify-release[run] @ git+URL'"
            ) from None

    def send(self, condition: str, question: Question) -> Answer | Failure:
        outcome = self._transports[condition].send(question)
        return type(outcome)._make(map(self._without_keys, outcome))

    def _without_keys(self, value: Any) -> Any:
        for secret in self._secrets if isinstance(value, str) else ():
            value = value.replace(secret, "[key]")
        return value

    def _connect(self, plan: Plan, keys: dict[str, str | None]) -> dict[str, Transport]:
        """Each SDK takes a second to load, so only those that the plan names are."""
        import httpx2

        certificates = httpx2.create_ssl_context()
        transports: dict[str, Transport] = {}
        for name, condition in plan.conditions.items():
            http = httpx2.Client(
                verify=certificates,
                follow_redirects=False,  # The key goes to the plan's address and no other.
                limits=httpx2.Limits(max_connections=None),
                event_hooks={"request": [_Signature(condition, keys[name])]},
            )
            self.enter_context(http)
            if condition.transport == "openai":
                from verify.make.experiment.hosted.chat import Chat

                transports[name] = Chat(condition, http, plan.limits.timeout)
            else:
                from verify.make.experiment.hosted.gemini import Gemini

                transports[name] = Gemini(condition, http, plan.limits.timeout)
        return transports


class _Signature:
    """Gives a request the condition's key, and no other."""

    def __init__(self, condition: Condition, key: str | None) -> None:
        self._transport, self._key = condition.transport, key

    def __call__(self, request: "httpx2.Request") -> None:
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        if self._key and self._transport == "openai":
            request.headers["authorization"] = f"Bearer {self._key}"
        elif self._key:
            request.headers["x-goog-api-key"] = self._key


def _key(plan: Plan, name: str) -> str | None:
    if (variable := plan.conditions[name].key_env) is None:
        return None
    key = os.environ.get(variable, "").strip()
    whose = f"The variable {variable}, which conditions.{name}.key_env names,"
    if not key:
        raise VerifyError(f"{whose} is not set.")
    if not (key.isascii() and key.isprintable()):
        raise VerifyError(f"{whose} holds a character that no key has.")
    published = [plan.frozen_bytes.decode(), *(each.rules for each in plan.conditions.values())]
    if len(key) >= _SURELY_A_SECRET and any(key in text for text in published):
        raise VerifyError(f"{whose} holds a key that is in the plan too, and would be published.")
    return key
