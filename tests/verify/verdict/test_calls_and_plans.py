"""Releases of `run`, as an honest author and as a forger would change them and seal them again."""

import hashlib

import pytest

import verify
from tests.builders import codes, said
from tests.models import Models, games_of, reply_to
from tests.verify.play.plans import RULES, plan_of
from tests.verify.verdict.runs import Run
from verify.limits import MIB
from verify.release.ledger import Ledger
from verify.verdict.request import Request
from verify.verdict.run import check


@pytest.fixture
def run(tmp_path):
    """A finished run of two games in each of A and B."""
    conditions = {"A": {}, "B": {"transport": "gemini", "elicitation": "combined"}}
    return Run(plan_of(conditions, max_plies=4, simulated=True), tmp_path / "run")


def name_another_harness(run):
    run.embed("revisions", lambda revisions: revisions.update(harness="mine 1"))


def drop_the_plans_name(run):
    run.embed("revisions", lambda revisions: revisions.pop("plan"))


def drop_the_plan(run):
    (run.folder / "plan.json").unlink()


def move_the_plan(run):
    (run.folder / "plan.json").rename(run.folder / "registered")


def with_calls(calls):
    def change(run):
        for game in run.games["A"] + run.games["B"]:
            game["calls"] = calls

    return change


def change_a_setting(run):
    run.embed("config", lambda config: config["inference"].update(thinking="low"))


drop_the_calls = with_calls(None)


def found(report):
    return [(finding.code, finding.game, finding.ply) for finding in report.findings]


def our_gaps(report):
    return codes(report.stages.rederived.gaps)


ODD_PROBES = ['{"probabilities": ["0.5", null, 7]}', '{"probabilities": []}', "", "<think>a"]


def varied(request, number):
    """Mostly good replies, with drafts, cut-off ones, illegal moves and odd probes among them."""
    if number % 7 == 0:
        return request.answered('{"candi', is_cut=True)
    if number % 5 == 0:
        return request.answered(f"<think>a1</think>{reply_to(request.prompt)}")
    if number > 3 and number % 3 and '"probabilities"' in request.prompt:
        return request.answered(ODD_PROBES[number % 4])
    return request.answered('{"move": "a1h8"}') if number % 11 == 0 else None


@pytest.mark.slow
def test_what_run_wrote_is_derived_whole_on_any_number_of_cores(tmp_path, cli, monkeypatch):
    """One run is finished. The other has its own rules, and is sealed early."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    models = Models()
    models.script = varied
    (tmp_path / "mine.md").write_text("Règles {rules} {0.__class__}\r\n", encoding="utf-8")
    probed = {
        "A": {"probes": {"protocol": "C", "orders": 2, "every": 2}, "call_seeds": True},
        "B": {"transport": "gemini", "elicitation": "combined", "probes": {"protocol": "D"}},
    }
    first = models.plan(tmp_path / "first.toml", conditions=probed, games=2, max_plies=10)
    early = {"C": {"rules": "mine.md", "status": "confirmatory"}}
    second = models.plan(tmp_path / "second.toml", conditions=early, games=3, limits={"calls": 7})
    assert cli("run", first, tmp_path / "first").code == 0
    assert cli("run", second, tmp_path / "second").code == 3
    assert cli("run", second, tmp_path / "second", "--seal-now").code == 0
    models.stop()
    for folder, games in ((tmp_path / "first", 4), (tmp_path / "second", 3)):
        report = verify.check(folder)
        logged = [game for name in report.conditions for game in games_of(folder, name)]
        calls = sum(len(game["calls"]) for game in logged)
        assert report.verdict == "verified"
        assert report.to_json()["basis"]["derived_calls"] == {"games": games, "calls": calls}
        assert verify.check(folder, jobs=2).to_json() == report.to_json()


def test_a_forged_game_is_found_at_its_place_and_is_not_counted_as_derived_from_calls(run):
    run.games["A"][1]["plies"][3]["belief"]["raw"] = '{"candidates": [{"square": "e1", "p": 1}]}'
    report = run.check()
    [finding] = report.findings
    assert found(report) == [("call-mismatch", "A-0002", 4)]
    assert (finding.file, finding.line, finding.condition) == ("games/A.jsonl", 2, "A")
    basis = report.to_json()["basis"]
    assert basis["derived_calls"] == {"games": 3, "calls": 4 + 2 + 2}
    assert basis["opponent_rerun"] == {"games": 4, "turns": 8}


def test_what_an_honest_author_may_change_raises_no_alarm(run):
    (run.folder / "plans").mkdir()
    (run.folder / "plan.json").rename(run.folder / "plans/registered.json")
    (run.folder / "rules/A.md").write_bytes(RULES.replace("\n", "\r\n").encode())
    (run.folder / "rules/B.md").write_bytes(RULES.replace("\n", "\r").encode())
    upper = {key: run.games["A"][0]["revisions"][key].upper() for key in ("plan", "rules")}
    run.embed("revisions", lambda revisions: revisions.update(upper))
    run.conditions["A"]["status"] = "exploratory"
    for key in ("games", "seeds", "model_white", "config", "revisions", "opponent"):
        del run.conditions["B"][key]
    run.games["B"].reverse()
    for game in run.games["A"]:
        for call in game["calls"]:
            del call["finish_reason"], call["served_model"]
    report = run.check()
    assert (report.verdict, report.stages.rederived.games_with_calls) == ("verified", 4)


@pytest.mark.parametrize("colors", ["alternate", "white", "black"])
def test_runs_can_be_joined(run, colors):
    other = plan_of({"C": {"status": "confirmatory"}}, games=3, max_plies=2, seed=4, colors=colors)
    run.add(other, "plan-2.json")
    report = run.check()
    assert (report.verdict, report.stages.rederived.games_with_calls) == ("verified", 7)


def drop_a_game(run):
    run.games["A"].pop()
    run.conditions["A"] |= {"games": 1, "seeds": [3_000_001]}


def drop_a_game_unseen(run):
    run.games["A"].pop()
    run.conditions["A"] |= {"games": None, "seeds": None}


def play_a_seed_twice(run):
    run.games["A"][1] = run.games["A"][0] | {"game": "A-0002"}
    run.conditions["A"] |= {"seeds": None, "model_white": None}


def drop_a_condition(run):
    del run.conditions["B"], run.games["B"]
    (run.folder / "rules/B.md").unlink()


def hide_the_mock(run):
    run.design["simulated"] = False


def change_a_setting_unseen(run):
    change_a_setting(run)
    del run.conditions["A"]["config"]


def other_rules(run):
    for name in run.conditions:
        (run.folder / f"rules/{name}.md").write_bytes(b"Others.")
    digest = hashlib.sha256(b"Others.").hexdigest()
    run.embed("revisions", lambda revisions: revisions.update(rules=digest))


def declaring(**keys):
    return lambda run: run.conditions["A"].update(keys)


def planning(**keys):
    return lambda run: run.replan(lambda plan: plan.update(keys))


def unplan_a(run):
    run.replan(lambda plan: plan["conditions"].pop("A"))


@pytest.mark.parametrize(
    ("change", "name", "words"),
    [
        (drop_a_game, "A", "Its `games` is 1, not 2. Its `seeds` are not the planned ones."),
        (drop_a_game_unseen, "A", "The logs hold 1 of its games, not 2."),
        (play_a_seed_twice, "A", "The seeds of its games are not the planned ones."),
        (
            drop_a_condition,
            "B",
            "release.json leaves it out. To withhold its games, declare it with no `logs`.",
        ),
        (
            hide_the_mock,
            None,
            "plan.json says that the study is simulated, but release.json does not.",
        ),
        (other_rules, "A", "Its games name another rules document than the plan does."),
        (change_a_setting, "A", 'In its `config`, inference.thinking is "low", not absent.'),
        (change_a_setting_unseen, "A", 'In its `config`, inference.thinking is "low", not absent.'),
        (
            declaring(status="confirmatory"),
            "A",
            "It is declared as confirmatory, but was planned as descriptive.",
        ),
        (declaring(opponent="tier2"), "A", 'Its `opponent` is "tier2", not "tier1".'),
        (planning(colors="white"), "A", "Its `model_white` is 1, not 2."),
        (planning(seed=4), "A", "Its `seeds` are not the planned ones."),
        (unplan_a, "A", "The plan has no condition of that name."),
    ],
)
def test_a_design_that_is_not_the_plans_is_found(run, change, name, words):
    change(run)
    findings = run.check().findings
    assert set(codes(findings)) == {"design-mismatch"}
    opening = f"The condition {name} differs from its plan, plan.json. " if name else ""
    first = findings[0]
    assert (first.file, first.condition, first.message) == ("release.json", name, opening + words)


def test_a_game_in_the_wrong_colour_is_named_and_its_calls_are_not_checked(run):
    planning(colors="white")(run)
    report = run.check()
    last, [gap] = report.findings[-1], report.stages.rederived.gaps
    assert (last.file, last.line, last.game) == ("games/B.jsonl", 2, "B-0002")
    assert last.message == "By the plan, the model is White in this game."
    assert (gap.condition, gap.message) == (
        None,
        "The beliefs and moves in 2 games of A, B were not checked against calls: the seed or the "
        "colour is not the plan's.",
    )


def test_another_horizon_is_found(run):
    run.conditions["A"]["max_plies"] = 12
    [message] = said(run.check().findings, "design-mismatch")
    assert message.endswith("Its `max_plies` is 12, not 4.")


@pytest.mark.parametrize("seed", [3_000_000, 3_000_003])
def test_a_game_with_a_seed_outside_the_plan_is_not_played_from_its_calls(run, seed):
    run.games["A"][0]["seed"] = seed
    [gap] = run.check().stages.rederived.gaps
    assert gap.condition == "A"
    assert gap.message.endswith(": the seed or the colour is not the plan's.")


def test_a_line_that_cannot_be_read_is_not_also_taken_for_a_dropped_game(run):
    run.conditions["A"] |= {"games": None, "seeds": None, "config": None, "revisions": None}
    run.games["A"][0]["plies"] = 7
    report = run.check()
    assert (codes(report.findings), report.stages.rederived.games_with_calls) == (["schema"], 3)


def test_a_check_of_some_lines_derives_those_alone_and_misses_no_other_game(run):
    run.conditions["A"] |= {"games": None, "seeds": None, "model_white": None}
    drop_a_condition(run)
    request = Request(only=["A"], only_lines=[("games/A.jsonl", 2)])
    derived = check(verify.open_release(run.write()), Ledger(), (), request).stages.rederived
    assert (derived.games_with_calls, derived.findings) == (1, ())


def test_progress_counts_the_games_that_are_derived(run):
    steps = []
    request = Request(progress=lambda *step: steps.append(step))
    check(verify.open_release(run.write()), Ledger(), (), request)
    derived = [step for step in steps if step[0] == "Deriving games from their seeds"]
    assert [step[1:] for step in derived] == [(2, 4), (4, 4)]


def test_a_condition_of_the_plan_may_be_declared_with_no_logs(run):
    drop_a_condition(run)
    run.conditions["B"] = {"logs": []}
    assert run.check().findings == []


@pytest.mark.parametrize("change", ["edited", "unnamed"])
def test_a_plan_that_the_games_do_not_name_is_found(run, change):
    if change == "edited":
        (run.folder / "plan.json").write_bytes((run.folder / "plan.json").read_bytes() + b"\n")
    else:
        drop_the_plans_name(run)
    report = run.check()
    assert (codes(report.findings), our_gaps(report)) == (
        ["revision-mismatch"] * 2,
        ["calls-unchecked"],
    )
    first = report.findings[0]
    digest = run.conditions["A"]["revisions"].get("plan")
    words = f'name the plan "{digest}"' if digest else "its games have no `revisions.plan`"
    assert (first.file, first.condition, words in first.message) == ("plan.json", "A", True)


def drop_the_plan_and_its_name(run):
    drop_the_plan(run)
    drop_the_plans_name(run)


def with_template(text):
    return lambda run: run.replan(lambda plan: plan["prompts"].update(prompt=text))


def pad_the_plan(size):
    return lambda run: run.replace_plan((run.folder / "plan.json").read_bytes().ljust(size))


def repeat_a_key(run):
    plan = (run.folder / "plan.json").read_bytes()
    run.replace_plan(plan.replace(b'"seed": 3,', b'"seed": 3, "seed": 4,', 1))


def drop_the_rules(run):
    for condition in run.conditions.values():
        (run.folder / condition.pop("rules")).unlink()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (drop_the_plan, "the release has no file with the SHA-256 of the plan."),
        (drop_the_plan_and_its_name, "no `revisions.plan` is logged."),
        (drop_the_calls, "no list of `calls` is logged."),
        (with_calls("withheld"), "no list of `calls` is logged."),
        (drop_the_rules, "the plan's rules document is missing, or is over the limit of 1 MiB."),
        (
            planning(format="regent-plan/2"),
            "plan.json cannot be read as a plan. Its format is not regent-plan/1.",
        ),
        (planning(seed="3"), 'plan.json cannot be read as a plan. seed is "3", but must be of'),
        (repeat_a_key, "plan.json cannot be read as a plan. "),
        (lambda run: run.replace_plan(b"\xff"), "plan.json cannot be read as a plan. "),
        (
            pad_the_plan(4 * MIB + 1),
            "plan.json cannot be read as a plan. It is over the limit of 4 MiB.",
        ),
    ],
)
def test_calls_that_cannot_be_checked_are_a_gap_and_the_opponent_is_still_derived(
    run, change, reason
):
    change(run)
    report = run.check()
    derived = report.stages.rederived
    assert (report.findings, our_gaps(report)) == ([], ["calls-unchecked"])
    assert f"4 games of A, B were not checked against calls: {reason}" in derived.gaps[0].message
    assert (derived.games, derived.games_with_calls) == (4, 0)


def test_a_game_that_does_not_replay_hides_no_other_games_missing_calls(run):
    run.games["A"][0]["plies"][0]["move"] = "e2e5"
    del run.games["A"][1]["calls"]
    assert our_gaps(run.check()) == ["calls-unchecked"]


def test_a_plan_at_the_limit_is_played_under_any_name(run):
    pad_the_plan(4 * MIB)(run)
    move_the_plan(run)
    assert run.check().stages.rederived.games_with_calls == 4


def test_a_condition_that_its_plan_lacks_is_not_played_from_its_calls(run):
    unplan_a(run)
    [gap] = run.check().stages.rederived.gaps
    assert (gap.condition, gap.message.endswith(": the plan has no such condition.")) == ("A", True)


def test_games_without_a_plan_may_be_joined_to_a_run(run):
    run.replan(lambda plan: plan["conditions"].pop("A"))
    for holder in (run.conditions["A"], *run.games["A"]):
        del holder["revisions"]["plan"]
        holder.pop("calls", None)
    report = run.check()
    assert (report.verdict, report.stages.rederived.games_with_calls) == ("verified", 2)


def test_calls_of_run_are_a_gap_in_any_harness_even_if_they_only_name_their_question(run):
    name_another_harness(run)
    drop_the_plan(run)
    with_calls([{"ply": 1, "purpose": "move", "prompt_sha256": ""}])(run)
    assert our_gaps(run.check()) == ["calls-unchecked"]


PLAN_OF_ANOTHER = "they have a plan of the kit's, but name another harness"
CALLS_OF_ANOTHER = "they have calls as `run` logs them, but name another harness"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ([name_another_harness], PLAN_OF_ANOTHER),
        ([name_another_harness, drop_the_plan], CALLS_OF_ANOTHER),
        ([name_another_harness, drop_the_plan, drop_the_plans_name], CALLS_OF_ANOTHER),
        # Each of these has one sign of the plan left: its file name, its digest or its settings.
        ([name_another_harness, drop_the_plans_name, change_a_setting], PLAN_OF_ANOTHER),
        ([name_another_harness, drop_the_calls, move_the_plan, change_a_setting], PLAN_OF_ANOTHER),
        (
            [name_another_harness, drop_the_calls, move_the_plan, drop_the_plans_name],
            PLAN_OF_ANOTHER,
        ),
        (
            [drop_the_calls, move_the_plan, drop_the_plans_name],
            "they have a plan of the kit's, but log no `revisions.plan`",
        ),
        ([with_calls([]), drop_the_plan, drop_the_plans_name], "no `revisions.plan` is logged"),
    ],
)
def test_a_run_that_is_disguised_does_not_pass_with_its_calls_unread(run, changes, reason):
    for change in changes:
        change(run)
    report = run.check()
    [gap] = report.stages.rederived.gaps
    assert (report.verdict, gap.code) == ("incomplete", "calls-unchecked")
    assert gap.message.endswith(f" 4 games of A, B were not checked against calls: {reason}.")


@pytest.mark.parametrize("calls", [None, "withheld", [7, {"ply": 1, "prompt_sha256": "0" * 64}]])
def test_another_harness_may_have_a_plan_json_and_calls_of_its_own(run, calls):
    name_another_harness(run)
    with_calls(calls)(run)
    run.replan(lambda plan: plan.update(format="mine/1"))
    assert run.check().stages.rederived is None


def test_a_plan_of_other_settings_is_not_taken_for_that_of_games_with_none(run):
    for change in (drop_the_calls, move_the_plan, drop_the_plans_name, change_a_setting):
        change(run)
    report = run.check()
    assert (report.findings, our_gaps(report), report.stages.rederived.games) == ([], [], 4)


def test_prompts_come_from_the_plans_templates_in_which_only_plain_names_are_filled(run):
    with_template("{ply} {{ply}} {fen.__class__} {ply:>999999999} {unknown}")(run)
    assert set(codes(run.check().findings)) == {"call-mismatch"}
    for game in run.games["A"] + run.games["B"]:
        for call in game["calls"]:
            prompt = str(call["ply"]) + " {ply} {fen.__class__} {ply:>999999999} {unknown}"
            call["prompt_sha256"] = hashlib.sha256(prompt.encode()).hexdigest()
    assert run.check().findings == []


@pytest.mark.parametrize(("version", "is_honest"), [("1.1.0", True), ("1.2.0", False)])
def test_replies_are_read_as_the_games_version_read_them(run, version, is_honest):
    run.embed("revisions", lambda revisions: revisions.update(harness=f"verify-release {version}"))
    move = run.games["A"][0]["calls"][1]
    move["text"] = f"<thought>{move['text']}</thought>"
    assert (run.check().findings == []) == is_honest


@pytest.mark.parametrize(
    ("served", "served_as", "is_gap"),
    [
        (["M", "vendor/m-001"], None, False),
        ([None, " "], None, False),
        (["m-001", "m-002"], None, True),
        (["n", "n"], None, True),
        (["n", "n-2026-08-01"], "n", False),
        (["m", "n"], "n", True),
    ],
)
def test_the_calls_must_name_one_model_and_the_declared_one(run, served, served_as, is_gap):
    run.conditions["A"]["served_as"] = served_as
    for game, model in zip(run.games["A"], served, strict=True):
        for call in game["calls"]:
            call["served_model"] = model
    report = run.check()
    assert (report.findings, our_gaps(report)) == ([], ["served-model"] * is_gap)
    for gap in report.stages.rederived.gaps:
        assert gap.condition == "A"
        if served[0] == served[1]:
            assert '"n" (8 calls), but its identifier is "m"' in gap.message
        else:
            assert gap.message.endswith(f': "{served[0]}" (4 calls), "{served[1]}" (4 calls).')
