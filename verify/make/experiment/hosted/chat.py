"""OpenAI's Chat Completions, which local servers and most hosts speak too."""

from typing import Any

import httpx2
import openai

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


class Chat:
    def __init__(self, condition: Condition, http: httpx2.Client, timeout: float) -> None:
        self._condition = condition
        self._client = openai.OpenAI(
            base_url=condition.base_url,
            api_key="unused",  # `http` adds the key.
            http_client=http,
            timeout=timeout,
            max_retries=0,  # It would resend after a timeout, unseen by the budget.
        )

    def send(self, question: Question) -> Answer | Failure:
        try:
            # Untyped, since servers differ in their fields, and the typed call loads slowly.
            response = self._client.post(
                "/chat/completions", body=self._body(question), cast_to=httpx2.Response
            )
        except openai.APIStatusError as error:
            response = error.response
        except openai.APITimeoutError:
            return TIMEOUT
        except openai.APIConnectionError as error:
            return Failure("retry", "no connection", str(error.__cause__ or ""))
        answer = _answer(parse_body(response.text)) if response.is_success else None
        return answer or failure_of(response.status_code, response.headers, response.text)

    def _body(self, question: Question) -> dict[str, Any]:
        condition = self._condition
        body: dict[str, Any] = {
            "model": condition.model,
            "messages": [{"role": "user", "content": question.prompt}],
            str(condition.ceiling_field): condition.max_output_tokens,
            **(condition.sampling or {}),
        }
        if condition.thinking is not None:
            body["reasoning_effort"] = condition.thinking
        if question.schema is not None:
            shape = {"name": question.purpose, "strict": True, "schema": question.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return body


def _answer(body: Any) -> Answer | None:
    choice, usage = part(body, "choices", 0), part(body, "usage")
    message, finish = part(choice, "message"), text_at(choice, "finish_reason")
    has_failed = part(body, "error") or part(choice, "error") or finish == "error"
    if has_failed or not isinstance(choice, dict):
        return None
    pieces = (text_at(piece, "text") or "" for piece in list_at(message, "content"))
    input_tokens = count_at(usage, "prompt_tokens")
    output_tokens, total_tokens = output_and_total(
        input_tokens, count_at(usage, "completion_tokens"), count_at(usage, "total_tokens")
    )
    return Answer(
        text=text_at(message, "content") or "".join(pieces),
        reasoning=text_at(message, "reasoning_content") or text_at(message, "reasoning"),
        refusal=text_at(message, "refusal"),
        finish_reason=finish,
        truncated=finish == "length",
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        reasoning_tokens=count_at(usage, "completion_tokens_details", "reasoning_tokens"),
        id=text_at(body, "id"),
        served_model=text_at(body, "model"),
        fingerprint=text_at(body, "system_fingerprint"),
        total_tokens=total_tokens,
    )
