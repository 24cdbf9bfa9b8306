"""What real model servers do, each in that service's own shape of reply."""

import json
import subprocess
import sys

import pytest

import verify
from tests.models import RETRY_INFO, Response, games_of

pytestmark = pytest.mark.usefixtures("backoffs")

TWO = {"A": {"model": "a"}, "B": {"model": "b"}}
QUOTA_FAILURE = "type.googleapis.com/google.rpc.QuotaFailure"


def serving(*names):
    """A script whose replies name these models in turn, and then the last of them."""
    return lambda request, number: request.answered(model=names[min(number, len(names)) - 1])


def openai_error(message, param=None, code=None):
    error = {"message": message, "type": "invalid_request_error", "param": param, "code": code}
    return Response(400, {"error": error})


def google_error(request, code, status, message, details=()):
    """Through Gemini's Chat endpoint, the same error stands in a list."""
    body = {"error": {"code": code, "message": message, "status": status, "details": details}}
    return Response(code, body if request.is_gemini else [body])


def test_a_name_routed_to_its_successor_stops_the_run_until_served_as_names_it(
    run, models, out, transport
):
    models.script = serving("flash-3.8")
    condition = {"model": "flash-3.7", "transport": transport}
    ran = run(condition=condition, max_plies=1)
    assert (ran.code, len(models.requests), out.exists()) == (2, 1, False)
    assert 'served_as = "flash-3.8"' in ran.err
    ran = run(condition=condition | {"served_as": "flash-3.8"}, max_plies=1)
    assert (ran.code, len(models.requests), len(games_of(out)[0]["calls"])) == (0, 3, 2)
    report = verify.check(out)
    assert report.verdict == "verified"
    assert report.release.design.conditions["A"].served_as == "flash-3.8"
    assert b"flash-3.8" not in (out / "plan.json").read_bytes()


@pytest.mark.parametrize(
    ("served", "is_same"),
    [
        *((name, True) for name in ("Big-4", "vendor/big-4", "models/big-4", "")),
        *((name, True) for name in ("big-4-2026-08-01", "big-4-001", "big-4-20260801")),
        *((name, False) for name in ("big-4-mini", "big-4.1", "big-4-01", "big-41", "big")),
        ("big-4-001-002", False),
    ],
)
def test_the_same_model_is_the_same_name_or_one_snapshot_of_it(run, models, served, is_same):
    models.script = serving(served)
    ran = run(condition={"model": "big-4"}, limits={"calls": 1})
    assert ran.code == (3 if is_same else 2)


def test_a_second_snapshot_is_another_model_even_after_resuming(run, models, out):
    models.script = serving("m", "m-001", "m-002")
    assert run(limits={"calls": 2}).code == 3
    assert (run().code, len(models.requests)) == (2, 3)
    ran = run(condition={"served_as": "m-002"})
    assert (ran.code, len(models.requests), "several models" in ran.out) == (0, 5, True)


@pytest.mark.parametrize("order", ["interleaved", "back-to-back"])
def test_a_refused_ceiling_field_costs_one_call_a_condition_and_the_cure_is_taken(
    run, models, order
):
    def reasoning_model(request, number):
        if request.model == "b" and "max_tokens" in request.body:
            said = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            return openai_error(said, "max_tokens", "unsupported_parameter")

    models.script = reasoning_model
    ran = run(conditions=TWO, games=3, order=order)
    assert (ran.code, [request.model for request in models.requests]) == (2, ["a", "b"])
    assert 'ceiling_field = "max_completion_tokens"' in ran.err
    cured = TWO | {"B": {"model": "b", "ceiling_field": "max_completion_tokens"}}
    ran = run(conditions=cured, games=3, order=order)
    assert (ran.code, len(models.requests), "afresh" in ran.err) == (0, 2 + 24, True)


def test_at_any_concurrency_no_second_call_comes_before_a_first(run, models):
    conditions = {name: {"model": name} for name in "abc"}
    run(conditions=conditions, games=4, order="back-to-back", limits={"concurrency": 8, "calls": 9})
    assert {request.model for request in models.requests[:3]} == set("abc")


@pytest.mark.parametrize(
    ("reason", "text"),
    [("abort", None), ("insufficient_system_resource", None), ("eos", ""), (None, " ")],
)
def test_a_servers_failure_in_a_200_is_tried_again_and_charged(run, models, out, reason, text):
    models.script = lambda request, number: request.finished(reason, text) if number == 1 else None
    assert (run(max_plies=1, limits={"calls": 2}).code, len(models.requests)) == (3, 2)
    assert (run(max_plies=1, limits={"calls": 3}).code, len(models.requests)) == (0, 3)
    logged = [(call["finish_reason"], call["attempts"]) for call in games_of(out)[0]["calls"]]
    assert logged == [("stop", 2), ("stop", 1)]


@pytest.mark.parametrize("reason", ["eos", None])
def test_an_unknown_finish_reason_with_text_is_an_answer_and_is_counted(run, models, reason):
    models.script = lambda request, _: request.finished(reason)
    ran = run(max_plies=1)
    assert (ran.code, len(models.requests)) == (0, 2)
    assert f"unknown finish reason: {reason or 'none'} (2 calls)" in ran.out


@pytest.mark.parametrize(
    ("transport", "reason"),
    [("gemini", "PUP_LIMITED_DISABLED"), ("openai", "content_filter: PUP_LIMITED_DISABLED")],
)
def test_a_disabled_account_stops_the_run(run, models, out, transport, reason):
    models.script = lambda request, _: request.finished(reason, "", finishMessage="See the terms.")
    ran = run(condition={"transport": transport})
    assert (ran.code, len(models.requests), out.exists(), reason in ran.err) == (2, 1, False, True)
    assert ("See the terms." in ran.err) == (transport == "gemini")


def test_a_wrong_key_at_geminis_chat_endpoint_stops_the_run_at_any_call(run, models):
    said = "Please pass a valid API key"
    models.script = lambda r, n: google_error(r, 400, "INVALID_ARGUMENT", said) if n > 2 else None
    ran = run(games=3)
    assert (ran.code, len(models.requests), said in ran.err) == (2, 3, True)


def test_a_ceiling_that_openai_reports_as_a_400_is_a_cut_off_answer(run, models, out):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    models.script = lambda *_: openai_error(said)
    ran = run(max_plies=1)
    assert (ran.code, len(models.requests), "2 cut off" in ran.out) == (0, 2, True)
    assert games_of(out)[0]["plies"][0]["belief"] == {"raw": "", "truncated": True}
    assert verify.check(out).verdict == "verified"


@pytest.mark.parametrize(("wait", "code", "requests"), [("0", 0, 3), (None, 2, 1)])
def test_a_402_is_waited_out_only_with_retry_after(run, models, wait, code, requests):
    models.script = lambda r, number: r.refused(402, wait=wait, code=402) if number == 1 else None
    assert (run(max_plies=1).code, len(models.requests)) == (code, requests)


@pytest.mark.parametrize(("period", "code", "requests"), [("Day", 2, 1), ("Minute", 0, 3)])
def test_a_daily_quota_stops_the_run_at_once(run, models, transport, period, code, requests):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    details = [
        {"@type": QUOTA_FAILURE, "violations": [violation]},
        RETRY_INFO | {"retryDelay": "0s"},
    ]
    models.script = lambda request, number: (
        google_error(request, 429, "RESOURCE_EXHAUSTED", "Over.", details) if number == 1 else None
    )
    ran = run(condition={"transport": transport}, max_plies=1)
    assert (ran.code, len(models.requests), "daily" in ran.err) == (code, requests, code == 2)


def test_a_draft_within_thought_is_not_played(run, models, out):
    text = '<thought>{"move": "a2a3", "candidates": []}</thought>e2e4'
    models.script = lambda request, _: request.answered(text)
    assert run(max_plies=1).code == 0
    [game] = games_of(out)
    assert (game["plies"][0]["move"], game["plies"][0]["belief"]["raw"]) == ("e2e4", "e2e4")
    assert game["revisions"]["harness"] != "verify-release 1.1.0"


@pytest.mark.parametrize("providers", [["One", "One"], ["One", "Two"]])
def test_a_routers_provider_is_logged_and_several_get_a_warning(run, models, out, providers):
    models.script = lambda request, number: request.answered(provider=providers[number - 1])
    ran = run(max_plies=1)
    assert [call["provider"] for call in games_of(out)[0]["calls"]] == providers
    assert ("several providers" in ran.out) == ("Two" in providers)


def test_a_socks_proxy_in_the_environment_is_no_obstacle(run, models, monkeypatch, transport):
    monkeypatch.setenv("ALL_PROXY", models.url.replace("http", "socks5"))
    assert run(condition={"transport": transport}, max_plies=1).code == 0


def test_the_mock_refuses_what_a_service_would(run, transport):
    ran = run(condition={"transport": transport, "sampling": {"temprature": 1}})
    assert (ran.code, "temprature" in ran.err) == (2, True)


@pytest.mark.slow
def test_a_run_needs_no_sdk(models, tmp_path, out):
    script = (
        "import sys; sys.modules.update(openai=None, google=None)\n"
        "from verify.cli.main import run\n"
        "sys.exit(run(sys.argv[1:]))"
    )
    conditions = {"A": {}, "B": {"transport": "gemini"}}
    plan = models.plan(tmp_path / "plan.toml", conditions=conditions)
    subprocess.run([sys.executable, "-c", script, "run", plan, out], check=True)
    assert list(json.loads((out / "release.json").read_bytes())["conditions"]) == ["A", "B"]
