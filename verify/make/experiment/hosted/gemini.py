"""Gemini's own API: generateContent."""

import re
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from verify.make.experiment.hosted.outcomes import (
    TIMEOUT,
    Answer,
    Failure,
    count_at,
    failure_of,
    list_at,
    output_and_total,
    parse_body,
    part,
    text_at,
)
from verify.make.experiment.hosted.plan import Condition
from verify.make.experiment.hosted.questions import Question
from verify.terms.errors import VerifyError
from verify.terms.phrases import quote


class Gemini:
    def __init__(self, condition: Condition, http: httpx2.Client, timeout: float) -> None:
        self._condition = condition
        root, *version = re.split(r"/(v[0-9]\w*)/?$", condition.base_url)
        options = types.HttpOptions(
            base_url=root,
            api_version=version[0] if version else None,
            httpx_client=http,
            timeout=round(timeout * 1000),
            retry_options=types.HttpRetryOptions(attempts=1),  # It ignores the server's delay.
            extra_body={"generationConfig": dict(condition.sampling or {})},
        )
        # `http` adds the key.
        self._client = genai.Client(vertexai=False, api_key="unused", http_options=options)
        self._config = types.GenerateContentConfig(
            max_output_tokens=condition.max_output_tokens,
            # Either of these could turn one call into several.
            automatic_continuation=False,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            should_return_http_response=True,  # The parsed one drops an `error` in a 200.
        )
        if condition.thinking is not None:
            self._config.thinking_config = _thinking(condition.thinking)

    def send(self, question: Question) -> Answer | Failure:
        config = self._config.model_copy()
        if question.schema is not None:
            config.response_mime_type = "application/json"
            config.response_json_schema = question.schema
        try:
            response = self._client.models.generate_content(
                model=self._condition.model, contents=question.prompt, config=config
            ).sdk_http_response
        except errors.APIError as error:
            refused: Any = error.response
            return failure_of(refused.status_code, refused.headers, refused.text)
        except httpx2.TimeoutException:
            return TIMEOUT
        except httpx2.RequestError as error:
            return Failure("retry", "no connection", str(error))
        assert response is not None
        body = response.body or ""
        return _answer(parse_body(body)) or failure_of(200, response.headers or {}, body)


def _thinking(level: str) -> types.ThinkingConfig:
    """The levels are those of the installed SDK, which only warns of another."""
    known = {each.value.lower(): each for each in types.ThinkingLevel}
    del known["thinking_level_unspecified"]
    if level.lower() not in known:
        raise VerifyError(
            f"The plan has thinking = {quote(level)}, but Gemini's levels are {', '.join(known)}."
        )
    return types.ThinkingConfig(thinking_level=known[level.lower()])


def _answer(body: Any) -> Answer | None:
    candidate, usage = part(body, "candidates", 0), part(body, "usageMetadata")
    blocked = text_at(body, "promptFeedback", "blockReason")
    finish = text_at(candidate, "finishReason")
    has_failed = part(body, "error") or finish in ("error", "ERROR")
    if has_failed or not (blocked or isinstance(candidate, dict)):
        return None
    said, thought = list[str](), list[str]()
    for piece in list_at(candidate, "content", "parts"):
        (thought if part(piece, "thought") else said).append(text_at(piece, "text") or "")
    input_tokens = count_at(usage, "promptTokenCount")
    stated = [count_at(usage, key) for key in ("candidatesTokenCount", "thoughtsTokenCount")]
    output_tokens, total_tokens = output_and_total(
        input_tokens, sum(filter(None, stated)) or None, count_at(usage, "totalTokenCount")
    )
    return Answer(
        text="".join(said),
        reasoning="".join(thought) or None,
        refusal=blocked,
        finish_reason=finish,
        truncated=finish in ("MAX_TOKENS", "CONTINUATION"),
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        reasoning_tokens=stated[1],
        id=text_at(body, "responseId"),
        served_model=text_at(body, "modelVersion"),
        fingerprint=None,
        total_tokens=total_tokens,
    )
