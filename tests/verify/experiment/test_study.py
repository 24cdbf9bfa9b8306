import hashlib
import json
import os
import re
import signal
import subprocess
import threading
from collections import Counter
from random import Random

import pytest

import verify
from tests.builders import KIT, saved
from tests.models import games_of, reply_to, timeless
from tests.reference import ROOT
from verify.experiment import tournament
from verify.experiment.plan_file import read_plan
from verify.experiment.study import run_plan
from verify.limits import LIMITS, MIB
from verify.play.match import play_game

BOTH = {
    "A": {"probes": {"protocol": "C", "orders": 2, "every": 3}},
    "B": {"transport": "gemini", "elicitation": "combined"},
}


def test_a_call_is_logged_with_all_that_the_server_said(run, models, out, transport):
    ran = run(condition={"transport": transport, "thinking": "low"}, max_plies=1)
    [game] = games_of(out)
    call, prompt = game["calls"][1], models.requests[1].prompt
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", call.pop("time"))
    assert call.pop("seconds") >= 0
    assert call == {
        "ply": 1,
        "purpose": "move",
        "prompt_sha256": hashlib.sha256(prompt.encode()).hexdigest(),
        "text": reply_to(prompt),
        "reasoning": "hm",
        "refusal": None,
        "finish_reason": "stop" if transport == "openai" else "STOP",
        "truncated": False,
        "input_tokens": 100,
        "output_tokens": 50,
        "reasoning_tokens": 30,
        "id": "id-1",
        "served_model": "m",
        "fingerprint": "fp-1" if transport == "openai" else None,
        "attempts": 1,
    }
    assert game["config"]["inference"] == {"max_output_tokens": 64, "thinking": "low"}
    assert "A: 1 game, 2 calls, 0 cut off; 200 tokens in, 100 out" in ran.out
    assert "100.0% of the player's beliefs, 100.0% of its moves" in ran.out
    assert "Warning" not in ran.out
    assert not out.with_name("out.partial").exists()


def test_the_summary_warns_of_several_models_and_of_output_past_the_ceiling(run, models):
    models.script = lambda request, number: request.answered(model="mn"[number % 2])
    told = run(condition={"max_output_tokens": 49, "served_as": "n"}).out
    assert "n (2 calls), m (2 calls)" in told
    assert "4 calls went past the ceiling of 49 tokens" in told


@pytest.mark.parametrize(
    ("order", "calls"), [("interleaved", "ababaabbbb"), ("back-to-back", "abaaabbbbb")]
)
def test_games_are_played_in_the_plans_order_and_colours(run, models, out, order, calls):
    conditions = {
        "A": {"model": "a", "elicitation": "combined"},
        "B": {"model": "b", "elicitation": "combined", "games": 3},
    }
    run(conditions=conditions, games=2, max_plies=4, order=order, colors="black")
    assert "".join(request.model for request in models.requests) == calls
    played = [(game["seed"], game["model_color"]) for game in games_of(out, "B")]
    assert played == [(3_000_001, "black"), (3_000_002, "black"), (3_000_003, "black")]


def test_run_plays_simulates_games_from_the_same_replies(run, out):
    run(games=2, max_plies=40)
    for game in games_of(out):
        player = verify.prompted_player(reply_to)
        simulated = play_game(player, game["model_color"], game["seed"], 40, asks_beliefs=True)
        assert game["plies"] == [{"ply": n} | ply for n, ply in enumerate(simulated["plies"], 1)]


def killed_at(moment, models, command):
    models.script = lambda _, number: running.kill() if number >= moment else None
    running = subprocess.Popen(command)
    return running.wait()


@pytest.mark.slow
def test_after_kill_9_only_the_calls_in_flight_are_repeated(
    run, models, tmp_path, out, monkeypatch
):
    keyed = {name: condition | {"key_env": "MOCK_KEY"} for name, condition in BOTH.items()}
    plan = {"conditions": keyed, "games": 3, "max_plies": 16, "limits": {"concurrency": 3}}
    assert run(out=tmp_path / "unbroken", **plan).code == 0
    needed, journal = len(models.requests), tmp_path / "out.partial/journal.jsonl"
    models.requests.clear()
    for moment in sorted(Random(15).sample(range(1, needed - 10), 3)):
        status = killed_at(moment, models, [*KIT, "run", tmp_path / "plan.toml", out])
        assert (status, out.exists()) == (-signal.SIGKILL, False)
        with journal.open("ab") as torn:
            torn.write(b'{"game": "A-00')
    models.script = lambda *_: None
    assert len(models.requests) - journal.read_bytes().count(b"\n") <= 3 * 3
    kept = journal.read_bytes().count(b"\n")
    # The mock may still be reading a killed run's request, so the last run has a key of its own.
    monkeypatch.setenv("MOCK_KEY", "last-run")
    assert run(**plan).code == 0
    resumed = [request for request in models.requests if "last-run" in str(request.headers)]
    assert len(resumed) == needed - kept
    for name in BOTH:
        assert timeless(games_of(out, name)) == timeless(games_of(tmp_path / "unbroken", name))


@pytest.mark.slow
def test_a_second_process_is_refused_and_ctrl_c_awaits_no_server(run, models, tmp_path, out):
    called, over = threading.Event(), threading.Event()
    models.script = lambda *_: called.set() or (over.wait(60) and None)
    command = [*KIT, "run", models.plan(tmp_path / "plan.toml"), out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as running:
        assert called.wait(60)
        second = run()
        running.terminate()
        assert "same command" in running.communicate()[1]
    over.set()
    assert (running.returncode, second.code, len(models.requests)) == (143, 2, 1)
    assert "Another run" in second.err


def test_only_the_limits_may_change_once_there_is_a_second_answer(run, cli, models, tmp_path, out):
    models.script = lambda request, number: request.refused(404) if number == 1 else None
    assert run(condition={"model": "mistyped"}).code == 2
    saved(tmp_path / "rules.md", "One.")
    assert run(condition={"rules": "rules.md"}, limits={"calls": 2}).code == 3
    saved(tmp_path / "rules.md", "Two.")
    ran = run(condition={"rules": "rules.md", "sampling": {"top_p": 1}}, seed=4)
    assert (ran.code, len(models.requests)) == (2, 3)
    assert "seed, bootstrap.seed, conditions.A.rules_sha256, conditions.A.sampling." in ran.err
    assert cli("simulate", out, "--games", 1, "--seed", 3).code == 2
    saved(tmp_path / "rules.md", "One.")
    assert (run(condition={"rules": "rules.md"}).code, len(models.requests)) == (0, 5)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b'"text"', b"\0", "journal.jsonl:1 is damaged"), (b'"belief"', b'"move"', "ply 1 of A-0001")],
)
def test_a_damaged_journal_is_refused(run, models, tmp_path, old, new, cause):
    run(limits={"calls": 2})
    journal = tmp_path / "out.partial/journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(old, new, 1))
    ran = run()
    assert (ran.code, len(models.requests), cause in ran.err) == (2, 2, True)


def test_seal_now_makes_no_call_and_lowers_the_status(run, models, out, monkeypatch):
    condition = {"status": "confirmatory", "key_env": "MOCK_KEY"}
    plan = {"condition": condition, "games": 4, "limits": {"calls": 7}}
    assert "nothing to seal" in run("--seal-now", **plan).err
    assert run(**plan).code == 3
    monkeypatch.delenv("MOCK_KEY")
    ran = run("--seal-now", **plan)
    assert (ran.code, len(models.requests), "(3 unfinished)" in ran.out) == (0, 7, True)
    games = games_of(out)
    assert [game["result"]["termination"] for game in games] == ["horizon"] + ["unfinished"] * 3
    assert [len(game["calls"]) for game in games] == [4, 3, 0, 0]
    report = verify.check(out)
    assert report.verdict == "verified"
    assert report.release.design.conditions["A"].status == "exploratory"


def test_progress_gives_the_time_left(models, tmp_path, out, monkeypatch):
    monkeypatch.setattr(tournament, "_PROGRESS_SECONDS", 0.001)
    told, heard = [], threading.Event()

    def progress(task, done, total):
        told.append(f"{done}/{total} {task}")
        heard.set()

    models.script = lambda *_: [heard.clear() or heard.wait(60) for _ in range(2)] and None
    run_plan(read_plan(models.plan(tmp_path / "plan.toml", games=2)), out, progress, print)
    assert re.search(
        r"^0/2 2 calls, up to \d+ s left; .* A 100%/100%$", "\n".join(told), re.MULTILINE
    )
    assert re.search(
        r"^1/2 6 calls, about \d+ s left; .* A 100%/100%$", "\n".join(told), re.MULTILINE
    )


@pytest.mark.slow
def test_the_papers_plan_verifies_and_fills_every_table(cli, models, tmp_path, out, monkeypatch):
    plan = (ROOT / "docs/examples/paper.toml").read_text("utf-8")
    plan = re.sub(r'https://[^"]*/openai/', f"{models.url}/v1", plan)
    plan = re.sub(r'https://[^"]*', models.url, plan)
    plan = re.sub(r"(?m)^games = \d+", "games = 2", plan)
    plan = re.sub(r"(?m)^max_plies = \d+", "max_plies = 40\nsimulated = true", plan)
    file = saved(tmp_path / "plan.toml", plan)
    assert {each.base_url.removesuffix("/v1") for each in read_plan(file).conditions.values()} == {
        models.url
    }
    monkeypatch.setenv("GEMINI_API_KEY", os.environ["MOCK_KEY"])
    assert cli("run", file, out).code == 0
    checked = cli("check", out, "--rerun-opponent", "--json")
    report = json.loads(checked.out)
    assert (checked.code, report["verdict"]) == (0, "verified")
    cells = {cell["cell"]: cell for cell in report["cells"]}
    assert set(Counter(name.split("/")[0] for name in cells)) >= {
        *("outcomes", "table1", "contrast", "replication", "depth", "support", "capture"),
        *("richness", "format", "protocol-B", "protocol-C", "protocol-D", "tracker", "stages"),
    }
    questions = [cells[f"contrast/{name}/question"] for name in ("4k", "16k", "configuration")]
    assert [cell["computed"] for cell in questions] == ["persistence"] * 2 + ["sensitivity"]
    assert cells["protocol-D/feasibility/full_rate"]["computed"] == 1
    assert cells["protocol-C/stability/delta"]["computed"] == pytest.approx(0.5, abs=0.15)
    ledger = verify.open_release("paper").design.conditions
    assert verify.open_release(out).design.conditions.keys() <= ledger.keys()
    assert cli("compare", f"{out}:A", "paper:A").code == 0


ODD_REPLIES = {
    "half a character": "\ud83d",
    "controls": "a\0b\x1b[2J",
    "odd values": '{"probabilities": [1e999, "\\ud800", true], "move": "\\ud800", "shift": [1]}',
    "a long number": f'{{"probabilities": [1{"0" * 40}, 1{"0" * 5000}]}}',
    "a long list": json.dumps({"probabilities": [0] * 5000}),
    "a long text": "x" * 1_100_000,
}


@pytest.mark.parametrize("text", ODD_REPLIES.values(), ids=ODD_REPLIES)
def test_no_reply_keeps_a_paid_run_from_its_release(run, models, out, text):
    models.script = lambda request, _: request.answered(text, id=text[:30])
    ran = run(conditions=BOTH, max_plies=1)
    assert (ran.code, "\x1b" in ran.out) == (0, False)
    assert games_of(out)[0]["calls"][0]["text"] == text
    assert verify.check(out).verdict == "verified"


@pytest.fixture
def short_lines(monkeypatch):
    monkeypatch.setitem(vars(LIMITS), "line_bytes", 4 * MIB)


def test_reasoning_gives_way_in_a_game_too_long_for_a_line(run, models, out, short_lines):
    def at_length(request, _):
        response = request.answered()
        response.body["choices"][0]["message"]["reasoning_content"] = "hm " * 800_000
        return response

    models.script = at_length
    assert "the reasoning of 2 calls is too long" in run(max_plies=1).out
    calls = games_of(out)[0]["calls"]
    assert [(call["reasoning"], call["reasoning_omitted"]) for call in calls] == [(None, True)] * 2
    assert verify.check(out).verdict == "verified"


def test_answers_too_long_for_a_line_stay_in_the_journal(run, models, out, short_lines):
    models.script = lambda request, _: request.answered("hm " * 800_000)
    ran = run(max_plies=1)
    assert (ran.code, out.exists(), "4 MiB" in ran.err) == (2, False, True)
    assert (out.with_name("out.partial") / "journal.jsonl").stat().st_size > 4 * MIB
