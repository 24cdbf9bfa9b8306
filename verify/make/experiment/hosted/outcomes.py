"""What can come of one request, in words that both APIs share."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal, NamedTuple

_LONGEST_WAIT = 86_400


class Answer(NamedTuple):
    """A refusal, and an empty or cut-off reply, are answers too."""

    text: str
    reasoning: str | None
    refusal: str | None
    finish_reason: str | None
    truncated: bool
    input_tokens: int | None
    output_tokens: int | None  # thinking included
    reasoning_tokens: int | None
    id: str | None
    served_model: str | None
    fingerprint: str | None
    total_tokens: int | None


class Failure(NamedTuple):
    remedy: Literal["retry", "set aside", "stop"]
    cause: str  # ours: "HTTP 429"
    message: str = ""  # the server's
    wait: float | None = None  # seconds, if the server asked for them


TIMEOUT = Failure("retry", "no answer in time")


def part(document: Any, *path: str | int) -> Any:
    """None where a server has left it out, or has sent another shape."""
    with suppress(KeyError, IndexError, TypeError):
        for step in path:
            document = document[step]
        return document
    return None


def text_at(document: Any, *path: str | int) -> str | None:
    return found if isinstance(found := part(document, *path), str) else None


def list_at(document: Any, *path: str | int) -> list[Any]:
    return found if isinstance(found := part(document, *path), list) else []


def count_at(document: Any, *path: str | int) -> int | None:
    found = part(document, *path)
    return int(found) if type(found) in (int, float) and 0 <= found < 2**53 else None


def output_and_total(
    input_tokens: int | None, stated_output: int | None, total: int | None
) -> tuple[int | None, int | None]:
    """Gemini leaves thinking out of the stated output, through both APIs, but not of the total."""
    if input_tokens is None:
        return stated_output, total
    if total is not None and total >= input_tokens:
        return total - input_tokens, total
    return stated_output, None if stated_output is None else input_tokens + stated_output


def parse_body(body: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(body)
    return None


def failure_of(status: int, headers: Mapping[str, str], body: str) -> Failure:
    """For any response that holds no answer, one with the status 200 too."""
    document = parse_body(body)
    # Gemini's Chat Completions endpoint puts its error in a list.
    error = part(document, "error") or part(document, 0, "error") or document
    message = text_at(error, "message") or text_at(error) or body
    details = list_at(error, "details")
    reasons = [part(error, "code"), part(error, "type"), *(part(d, "reason") for d in details)]
    cause = "HTTP 200 with no answer" if status == 200 else f"HTTP {status}"
    if 300 <= status < 400:
        return Failure("stop", cause, f"It redirects to {headers.get('location')}")
    # Gemini gives a wrong key the status 400.
    is_unpaid = status == 429 and "insufficient_quota" in reasons
    if 401 <= status <= 404 or is_unpaid or "API_KEY_INVALID" in reasons:
        return Failure("stop", cause, message)
    if 400 <= status < 500 and status not in (408, 429):
        return Failure("set aside", cause, message)
    asked = [headers.get("retry-after"), *(text_at(each, "retryDelay") for each in details)]
    waits = [wait for text in asked if text and (wait := _seconds(text)) is not None]
    return Failure("retry", cause, message, min(max(waits), _LONGEST_WAIT) if waits else None)


def _seconds(text: str) -> float | None:
    """From "30", a date as HTTP writes it, or Google's "30.5s"."""
    if number := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)s?", text.strip()):
        return float(number[1])
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(text).timestamp() - time.time())
    return None
