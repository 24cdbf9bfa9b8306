"""Each row of the manual's table of events, through both APIs."""

import json
import threading
from email.utils import formatdate
from time import time

import pytest

from tests.models import KEY, RETRY_INFO, Response, games_of
from verify.experiment import calls as calling
from verify.experiment.outcomes import read_error

PASSING = {
    **{status: lambda r, status=status: r.refused(status) for status in (408, 429, 500, 503)},
    "a proxy's page": lambda r: Response(502, "<html>Bad Gateway</html>"),
    "lost connection": lambda r: False,
    "200 with an error": lambda r: r.answered(error={"message": "upstream", "code": 502}),
    "200 with no choice": lambda r: r.answered(choices=[], candidates=[]),
    "200 that is not JSON": lambda r: Response(200, "<html>"),
    "finish reason error": lambda r: r.answered(
        choices=[{"message": {"content": "e4"}, "finish_reason": "error"}],
        candidates=[{"finishReason": "error"}],
    ),
}


def at_first(times, respond):
    return lambda request, number: respond(request) if number <= times else None


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_tried_again_by_the_kit_alone(
    run, models, out, transport, fault, backoffs
):
    models.script = at_first(2, PASSING[fault])
    ran = run(condition={"transport": transport}, max_plies=1)
    assert ran.code == 0, ran.err
    assert [call["attempts"] for call in games_of(out)[0]["calls"]] == [3, 1]
    assert len(models.requests) == 4
    assert backoffs == ([] if isinstance(fault, int) else [1, 2])
    assert ran.err.count("tries again") == 1


def test_the_backoff_doubles_up_to_a_minute_with_jitter():
    for attempt, least in {1: 1, 2: 2, 3: 4, 6: 32, 7: 60, 1000: 60}.items():
        waits = {calling.backoff(attempt) for _ in range(20)}
        assert len(waits) > 1
        assert least <= min(waits) <= max(waits) <= 1.25 * least


@pytest.mark.parametrize("told", [{"wait": "0.3"}, {"wait": None, "details": [RETRY_INFO]}])
def test_the_servers_delay_is_waited_for(run, models, transport, told, backoffs):
    models.script = at_first(1, lambda request: request.refused(429, **told))
    assert run(condition={"transport": transport}, max_plies=1).code == 0
    assert models.requests[1].time - models.requests[0].time >= 0.3
    assert backoffs == []


def test_a_delay_may_be_a_date_or_stand_in_a_list_and_nonsense_is_none():
    assert read_error(503, {"retry-after": formatdate(time() + 100, usegmt=True)}, "").wait > 90
    assert read_error(429, {}, json.dumps([{"error": {"details": [RETRY_INFO]}}])).wait == 0.3
    assert {read_error(429, {"retry-after": text}, "").wait for text in ("-1", "nan")} == {None}


def test_a_timeout_is_tried_again_and_counts_against_the_budget_ever_after(
    run, models, out, transport, backoffs
):
    over = threading.Event()
    models.script = at_first(1, lambda request: over.wait(30) and None)
    plan = {"condition": {"transport": transport}, "max_plies": 1}
    assert run(limits={"timeout": 0.2, "calls": 1}, **plan).code == 3
    over.set()
    assert (run(limits={"calls": 2}, **plan).code, len(models.requests)) == (3, 2)
    assert (run(limits={"calls": 3}, **plan).code, len(models.requests)) == (0, 3)
    assert backoffs == [1]


@pytest.mark.parametrize(("status", "tries"), [(503, 3), (400, 1), (413, 1), (422, 1)])
def test_a_game_is_set_aside_while_the_others_go_on_and_resuming_tries_it_again(
    run, models, out, transport, status, tries
):
    failing = range(2, 2 + tries)
    models.script = lambda r, number: r.refused(status, "too long") if number in failing else None
    plan = {"condition": {"transport": transport}, "games": 2, "limits": {"attempts": 3}}
    ran = run(**plan)
    assert (ran.code, out.exists(), len(models.requests)) == (3, False, 1 + tries + 4)
    assert "set aside A-0001" in ran.err
    assert f"HTTP {status}: too long" in ran.err
    assert (run(**plan).code, len(models.requests)) == (0, tries + 8)
    assert models.requests[1].prompt == models.requests[1 + tries + 4].prompt


def test_only_five_in_a_row_in_one_condition_stop_the_run(run, models, out):
    plan = {"games": 9, "max_plies": 2, "conditions": {"A": {"model": "bad"}, "B": {}}}
    models.script = lambda r, number: r.refused(400) if r.model == "bad" and number > 1 else None
    ran = run(**plan)
    assert (ran.code, len(models.requests)) == (3, 1 + 5 + 4 * 2)
    assert "5 games in a row of A" in ran.err
    models.requests.clear()
    models.script = lambda r, number: None if number in (1, 6, 7) else r.refused(400)
    ran = run(games=9, max_plies=2, out=out.with_name("other"))
    assert (ran.code, len(models.requests), "in a row" in ran.err) == (3, 11, False)


@pytest.mark.parametrize(
    ("status", "error"),
    [
        *((status, {}) for status in (401, 402, 403, 404)),
        (429, {"code": "insufficient_quota", "type": "insufficient_quota"}),
        (400, {"details": [{"reason": "API_KEY_INVALID"}]}),
    ],
)
def test_a_refusal_of_the_whole_run_stops_it_with_the_servers_words(
    run, models, out, transport, status, error
):
    models.script = lambda request, _: request.refused(status, f"{KEY} is wrong", None, **error)
    ran = run(condition={"transport": transport, "key_env": "MOCK_KEY"}, games=3)
    assert (ran.code, len(models.requests), out.exists()) == (2, 1, False)
    assert f"HTTP {status}: [key] is wrong" in ran.err
    assert ("base_url and model" in ran.err) == (status == 404)


def test_a_redirect_is_not_followed(run, models, transport):
    models.script = lambda *_: Response(307, "", (("Location", f"{models.url}/elsewhere"),))
    ran = run(condition={"transport": transport})
    assert (ran.code, len(models.requests), "/elsewhere" in ran.err) == (2, 1, True)


@pytest.mark.parametrize(
    ("respond", "logged"),
    [
        (lambda r: r.answered(""), {"text": "", "refusal": None, "truncated": False}),
        (lambda r: r.answered('{"cand', is_cut=True), {"text": '{"cand', "truncated": True}),
        (
            lambda r: r.answered(
                choices=[{"message": {"content": None, "refusal": "SAFETY"}}],
                candidates=None,
                promptFeedback={"blockReason": "SAFETY"},
            ),
            {"text": "", "refusal": "SAFETY", "finish_reason": None, "truncated": False},
        ),
        (
            lambda r: r.answered(
                choices=[{"message": {}, "finish_reason": "SAFETY"}],
                candidates=[{"finishReason": "SAFETY"}],
                usage=None,
                usageMetadata=None,
            ),
            {"text": "", "finish_reason": "SAFETY", "output_tokens": None, "truncated": False},
        ),
    ],
    ids=["empty", "truncated", "refused", "filtered"],
)
def test_a_poor_answer_is_logged_and_never_asked_again(
    run, models, out, transport, respond, logged
):
    models.script = lambda request, _: respond(request)
    assert run(condition={"transport": transport}, max_plies=1).code == 0
    [game] = games_of(out)
    assert [{key: call[key] for key in logged} for call in game["calls"]] == [logged] * 2
    [ply] = game["plies"]
    assert ply["belief"] == {"raw": logged["text"], "truncated": logged["truncated"]}
    assert (ply["move_status"], ply["substituted"], len(models.requests)) == ("malformed", True, 2)


def test_the_budget_of_calls_is_exact_at_any_concurrency_and_over_resumptions(
    run, models, out, transport
):
    models.script = at_first(3, lambda request: request.refused(429))
    for calls, code in ((7, 3), (7, 3), (13, 3), (24, 0)):
        limits = {"calls": calls, "concurrency": 6}
        ran = run(condition={"transport": transport}, games=6, limits=limits)
        assert (ran.code, len(models.requests), out.exists()) == (code, 3 + calls, code == 0)
        assert ("The budget is spent" in ran.err) == (code == 3)


@pytest.mark.parametrize(("usage", "calls"), [({}, 2), ({"usage": None, "usageMetadata": None}, 5)])
def test_tokens_are_the_servers_totals_or_else_the_ceiling(run, models, transport, usage, calls):
    models.script = lambda request, _: request.answered(**usage)
    for _ in range(2):
        limits = {"calls": None, "tokens": 300}
        ran = run(condition={"transport": transport}, games=3, limits=limits)
        assert (ran.code, len(models.requests)) == (3, calls)


def test_the_key_is_sent_and_is_nowhere_else(run, models, tmp_path, transport):
    def echoing(request, number):
        said = f"your key is {KEY}"
        if number in (1, 4):
            return request.refused(429 if number == 1 else 400, said)
        return request.answered(said, system_fingerprint=KEY, id=KEY, responseId=KEY)

    models.script = echoing
    for code in (3, 0):
        ran = run(condition={"transport": transport, "key_env": "MOCK_KEY"})
        files = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert (ran.code, b"your key is [key]" in files) == (code, True)
        assert KEY not in ran.out + ran.err + files.decode()
    header, value = ("authorization", f"Bearer {KEY}")
    if transport == "gemini":
        header, value = "x-goog-api-key", KEY
    assert {request.headers[header] for request in models.requests} == {value}


def test_no_other_key_is_sent(run, models, monkeypatch, transport):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "api-key: ambient")
    assert run(condition={"transport": transport}, max_plies=1).code == 0
    for request in models.requests:
        assert "ambient" not in str(request)
        assert not request.headers.keys() & {"authorization", "x-goog-api-key"}


def test_chat_completions_gets_what_the_plan_gives_and_no_more(run, models, out):
    given = {"ceiling_field": "max_completion_tokens", "thinking": "high", "constrained": True}
    conditions = {"A": {}, "B": given | {"sampling": {"temperature": 0.7, "top_p": 0.9}}}
    assert run(conditions=conditions, max_plies=1).code == 0
    bare, full, _, _ = models.requests
    asked = {"model": "m", "messages": [{"role": "user", "content": bare.prompt}]}
    assert bare.body == asked | {"max_tokens": 64}
    form = full.body.pop("response_format")
    assert (form["type"], form["json_schema"]["strict"]) == ("json_schema", True)
    assert form["json_schema"]["schema"]["required"] == ["candidates", "other"]
    sent = {"max_completion_tokens": 64, "reasoning_effort": "high"}
    assert full.body == asked | sent | conditions["B"]["sampling"]


def test_generate_content_gets_what_the_plan_gives_and_no_more(run, models, out):
    given = {"thinking": "medium", "constrained": True, "sampling": {"topK": 4}}
    given["base_url"] = f"{models.url}/v1beta"
    conditions = {"A": {"transport": "gemini"}, "B": {"transport": "gemini"} | given}
    assert run(conditions=conditions, max_plies=1).code == 0
    bare, full, _, _ = models.requests
    assert bare.body == {
        "contents": [{"role": "user", "parts": [{"text": bare.prompt}]}],
        "generationConfig": {"maxOutputTokens": 64},
    }
    assert full.path == "/v1beta/models/m:generateContent"
    config = full.body["generationConfig"]
    assert config.pop("responseJsonSchema")["required"] == ["candidates", "other"]
    assert list(config.pop("thinkingConfig").values()) == ["MEDIUM"]
    assert config == {"maxOutputTokens": 64, "topK": 4, "responseMimeType": "application/json"}
