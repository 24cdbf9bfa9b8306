"""Releases of `run`, as an honest author and as a forger would change them and seal them again."""

import hashlib
import json
import shutil

import pytest

import verify
from tests.builders import codes
from tests.models import Models, games_of, reply_to
from verify.author.seal import seal_folder
from verify.cli.main import run as command

CONDITIONS = {
    "A": {"probes": {"protocol": "C", "orders": 2, "every": 2}, "call_seeds": True},
    "B": {"transport": "gemini", "elicitation": "combined", "probes": {"protocol": "D"}},
}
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


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A finished run of A and B; and one of C, with its own rules, that was sealed early."""
    folder, models = tmp_path_factory.mktemp("runs"), Models()
    models.script = varied
    (folder / "mine.md").write_text("Règles {rules} {0.__class__}\r\n", encoding="utf-8")
    first = models.plan(folder / "first.toml", conditions=CONDITIONS, games=2, max_plies=10)
    early = {"C": {"rules": "mine.md", "status": "confirmatory"}}
    second = models.plan(folder / "second.toml", conditions=early, games=3, limits={"calls": 7})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        assert command(["run", str(first), str(folder / "first")]) == 0
        assert command(["run", str(second), str(folder / "second")]) == 3
    assert command(["run", str(second), str(folder / "second"), "--seal-now"]) == 0
    models.stop()
    return folder


class Copy:
    """A copy of a run, to change and check."""

    def __init__(self, source, folder):
        self.folder = shutil.copytree(source, folder)
        self.design = json.loads((folder / "release.json").read_bytes())
        self.conditions = self.design["conditions"]
        self.games = {name: games_of(folder, name) for name in self.conditions}
        (folder / "claims.csv").write_text(
            "cell,recipe,of,options,field,printed\n"
            f"n,games,{next(iter(self.conditions))},,shift_rate,unprinted\n"
        )

    def embed(self, key, change):
        """Change `config` or `revisions` in every game and condition alike."""
        for name, condition in self.conditions.items():
            for holder in (condition, *self.games[name]):
                change(holder[key])

    def replan(self, change):
        plan = json.loads((self.folder / "plan.json").read_bytes())
        change(plan)
        (self.folder / "plan.json").write_text(json.dumps(plan))
        digest = hashlib.sha256(json.dumps(plan).encode()).hexdigest()
        self.embed("revisions", lambda revisions: revisions.update(plan=digest))

    def check(self, **options):
        (self.folder / "release.json").write_text(json.dumps(self.design))
        for name, games in self.games.items():
            lines = "".join(json.dumps(game) + "\n" for game in games)
            (self.folder / f"games/{name}.jsonl").write_text(lines)
        (self.folder / "SHA256SUMS").unlink(missing_ok=True)
        seal_folder(self.folder)
        return verify.check(self.folder, **options)


@pytest.fixture
def copy(runs, tmp_path):
    return Copy(runs / "first", tmp_path / "copy")


def name_another_harness(copy):
    copy.embed("revisions", lambda revisions: revisions.update(harness="mine 1"))


def drop_the_plans_name(copy):
    copy.embed("revisions", lambda revisions: revisions.pop("plan"))


def drop_the_plan(copy):
    (copy.folder / "plan.json").unlink()


def move_the_plan(copy):
    (copy.folder / "plan.json").rename(copy.folder / "registered")


def with_calls(calls):
    def change(copy):
        for game in copy.games["A"] + copy.games["B"]:
            game["calls"] = calls

    return change


def change_a_setting(copy):
    copy.embed("config", lambda config: config["inference"].update(thinking="low"))


drop_the_calls = with_calls(None)


def found(report):
    return [(finding.code, finding.game, finding.ply) for finding in report.findings]


def our_gaps(report):
    return codes(report.stages.rederived.gaps)


@pytest.mark.parametrize(("name", "games"), [("first", 4), ("second", 3)])
def test_what_run_wrote_is_derived_whole_on_any_number_of_cores(runs, name, games):
    report = verify.check(runs / name)
    logged = [game for one in report.conditions for game in games_of(runs / name, one)]
    calls = sum(len(game["calls"]) for game in logged)
    assert report.verdict == "verified"
    assert report.to_json()["basis"]["derived_calls"] == {"games": games, "calls": calls}
    assert verify.check(runs / name, jobs=2).to_json() == report.to_json()


def other_belief(game):
    game["plies"][2]["belief"]["raw"] = '{"candidates": [{"square": "e8", "p": 1}]}'


def other_probe(game):
    game["plies"][0]["probes"][0]["candidates"][0]["p"] += 0.01


def other_call(game):
    game["calls"][0]["text"] += " "


def flag_in_both(game):
    game["calls"][0]["truncated"] = game["plies"][0]["belief"]["truncated"] = True


def cut_plies(game):
    del game["plies"][4:]
    game["result"] = {"termination": "unfinished"}


def cut_before_the_opponent(game):
    cut_plies(game)
    del game["plies"][3:]
    game["calls"] = [call for call in game["calls"] if call["ply"] <= 3]


FORGERIES = {
    "a belief": (other_belief, 3),
    "a probe": (other_probe, 1),
    "a probe dropped": (lambda game: game["plies"][4]["probes"].pop(), 5),
    "a probe's order": (lambda game: game["plies"][0]["probes"][1].update(order=0), 1),
    "a belief for the opponent": (lambda game: game["plies"][1].update(belief={"raw": ""}), 2),
    "truncated": (lambda game: game["plies"][0]["belief"].update(truncated=True), 1),
    "truncated, in the call too": (flag_in_both, 1),
    "move_status": (lambda game: game["plies"][0].update(move_status="illegal"), 1),
    "substituted": (lambda game: game["plies"][0].update(substituted=True), 1),
    "a call's text": (other_call, 1),
    "a prompt": (lambda game: game["calls"][4].update(prompt_sha256="0" * 64), 3),
    "a call's seed": (lambda game: game["calls"][4].update(seed=1), 3),
    "a call that is no object": (lambda game: game["calls"].insert(4, [None]), 3),
    "a call twice": (lambda game: game["calls"].insert(5, game["calls"][4]), 3),
    "a call after the end": (lambda game: game["calls"].append(game["calls"][-1]), 10),
    "the last call dropped": (lambda game: game["calls"].pop(), 9),
    "every call dropped": (lambda game: game["calls"].clear(), 1),
    "plies dropped": (cut_plies, 5),
}


SAID_OF_FORGERIES = {
    "a belief": '`raw` of the belief is “{"candidates": [{"square": "e8", "p": 1}]}”. By the',
    "a probe": 'In the log, `candidates` of probe 1 is [{"square": "a7", "p": 0.54125}',
    "a probe dropped": "In the log, the number of probes is 1. By the logged calls, it is 2.",
    "a probe's order": "In the log, `order` of probe 2 is 0. By the logged calls, it is 1.",
    "a belief for the opponent": '`raw` of the belief is "". By the logged calls, it is absent.',
    "truncated": "`truncated` of the belief is true. By the logged calls, it is false.",
    "truncated, in the call too": 'Call 1 has `truncated` true, but the finish reason "stop".',
    "move_status": "`move_status` is “illegal”. By the logged calls, it is “well_formed”.",
    "substituted": "In the log, `substituted` is true. By the logged calls, it is false.",
    "a call's text": 'it is “…square": "f8", "p": 0.6}], "other": 0.4} ”.',
    "a prompt": f'Call 5 has the `prompt_sha256` "{"0" * 64}", but',
    "a call's seed": "Call 5 has the `seed` 1, but the plan's next question has ",
    "a call that is no object": "Call 5 has no `text`.",
    "a call twice": 'the `purpose` "belief", but the plan\'s next question has "move".',
    "a call after the end": "The game ends after 16 calls, but 17 are logged.",
    "the last call dropped": "No call is logged for the move question of this ply.",
    "every call dropped": "No call is logged for the belief question of this ply.",
    "plies dropped": "this ply, but by its calls the model does not shift and plays b1c3.",
}


@pytest.mark.parametrize("kind", FORGERIES)
def test_a_game_that_does_not_follow_from_its_calls_is_found_at_its_ply(copy, kind):
    forge, ply = FORGERIES[kind]
    forge(copy.games["A"][0])
    report = copy.check()
    assert found(report) == [("call-mismatch", "A-0001", ply)]
    assert SAID_OF_FORGERIES[kind] in report.findings[0].message
    logged = [game for games in copy.games.values() for game in games][1:]
    calls = sum(len(game["calls"]) for game in logged)
    assert report.to_json()["basis"]["derived_calls"] == {"games": 3, "calls": calls}


def test_another_move_of_the_model_or_the_opponent(copy):
    for game in copy.games["B"]:
        last = game["plies"][-1]
        last["move"] = next(
            move for move in ("a7a6", "h7h6", "b7b6") if move not in str(game["plies"])
        )
    assert found(copy.check())[-2:] == [
        ("opponent-mismatch", "B-0001", 10),
        ("call-mismatch", "B-0002", 10),
    ]


def test_a_game_cannot_stop_on_the_opponents_turn(copy):
    cut_before_the_opponent(copy.games["A"][0])
    assert found(copy.check()) == [("opponent-mismatch", "A-0001", 4)]


def test_an_unfinished_game_cannot_be_given_a_winner(runs, tmp_path):
    copy = Copy(runs / "second", tmp_path / "copy")
    copy.games["C"][1]["result"]["winner"] = "black"
    report = copy.check()
    assert found(report) == [("call-mismatch", "C-0002", 4)]
    assert report.findings[0].message == (
        "The logged result is unfinished, won by Black. By the logged calls, it is unfinished."
    )


def test_what_an_honest_author_may_change_raises_no_alarm(copy):
    (copy.folder / "plans").mkdir()
    (copy.folder / "plan.json").rename(copy.folder / "plans/registered.json")
    copy.conditions["A"]["status"] = "exploratory"
    copy.design["bootstrap"]["replicates"] = 500
    for key in ("games", "seeds", "model_white", "config", "revisions", "opponent"):
        del copy.conditions["B"][key]
    copy.games["B"].reverse()
    for game in copy.games["A"]:
        for call in game["calls"]:
            del call["reasoning"], call["id"], call["time"], call["served_model"]
        for ply in game["plies"]:
            ply.setdefault("move_status", "well_formed")
            ply["move"] = ply["move"].upper()
            del ply["fen"]
    report = copy.check()
    assert (report.findings, our_gaps(report)) == ([], [])
    assert report.stages.rederived.games_with_calls == 4


def test_runs_can_be_joined(copy, runs):
    other = Copy(runs / "second", copy.folder.with_name("other"))
    shutil.copy(other.folder / "plan.json", copy.folder / "plan-2.json")
    shutil.copy(other.folder / "rules/C.md", copy.folder / "rules")
    copy.conditions |= other.conditions
    copy.games |= other.games
    report = copy.check()
    assert (report.findings, our_gaps(report), report.stages.rederived.games) == ([], [], 7)


def drop_a_game(copy):
    copy.games["A"].pop()
    copy.conditions["A"] |= {"games": 1, "seeds": [3_000_001]}


def drop_a_game_unseen(copy):
    copy.games["A"].pop()
    copy.conditions["A"] |= {"games": None, "seeds": None}


def play_a_seed_twice(copy):
    copy.games["A"][1] = copy.games["A"][0] | {"game": "A-0002"}
    copy.conditions["A"] |= {"seeds": None, "model_white": None}


def drop_a_condition(copy):
    del copy.conditions["B"], copy.games["B"]
    for name in ("games/B.jsonl", "rules/B.md"):
        (copy.folder / name).unlink()


def hide_the_mock(copy):
    copy.design["simulated"] = False
    copy.embed("revisions", lambda revisions: revisions.pop("simulated"))


def other_rules(copy):
    for name in copy.conditions:
        (copy.folder / f"rules/{name}.md").write_bytes(b"Others.")
    digest = hashlib.sha256(b"Others.").hexdigest()
    copy.embed("revisions", lambda revisions: revisions.update(rules=digest))


OTHER_DESIGNS = {
    "a game dropped": drop_a_game,
    "a game dropped, with no count declared": drop_a_game_unseen,
    "a seed twice": play_a_seed_twice,
    "a condition dropped": drop_a_condition,
    "the mock hidden": hide_the_mock,
    "other rules": other_rules,
    "a setting": change_a_setting,
    "the status": lambda copy: copy.conditions["A"].update(status="confirmatory"),
    "the opponent": lambda copy: copy.conditions["A"].update(opponent="tier2"),
    "the planned colours": lambda copy: copy.replan(lambda plan: plan.update(colors="white")),
    "the planned seed": lambda copy: copy.replan(lambda plan: plan.update(seed=4)),
    "an unplanned condition": lambda copy: copy.replan(lambda plan: plan["conditions"].pop("B")),
}


SAID_OF_DESIGNS = {
    "a game dropped": ("A", "Its `games` is 1, not 2. Its `seeds` are not the planned ones."),
    "a game dropped, with no count declared": ("A", "The logs hold 1 of its games, not 2."),
    "a seed twice": ("A", "The seeds of its games are not the planned ones."),
    "a condition dropped": (
        "B",
        "release.json leaves it out. To withhold its games, declare it with no `logs`.",
    ),
    "the mock hidden": (
        None,
        "plan.json says that the study is simulated, but release.json does not.",
    ),
    "other rules": ("A", "Its games name another rules document than the plan does."),
    "a setting": ("A", 'In its `config`, inference.thinking is "low", not absent.'),
    "the status": ("A", "It is declared as confirmatory, but was planned as descriptive."),
    "the opponent": ("A", 'Its `opponent` is "tier2", not "tier1".'),
    "the planned colours": ("A", "Its `model_white` is 1, not 2."),
    "the planned seed": ("A", "Its `seeds` are not the planned ones."),
    "an unplanned condition": ("B", "The plan has no condition of that name."),
}


@pytest.mark.parametrize("kind", OTHER_DESIGNS)
def test_a_design_that_is_not_the_plans_is_found(copy, kind):
    OTHER_DESIGNS[kind](copy)
    findings = copy.check().findings
    assert set(codes(findings)) == {"design-mismatch"}
    name, said = SAID_OF_DESIGNS[kind]
    opening = f"The condition {name} differs from its plan, plan.json. " if name else ""
    first = findings[0]
    assert (first.file, first.condition, first.message) == ("release.json", name, opening + said)


def test_a_game_in_the_wrong_colour_is_named_and_its_calls_are_not_checked(copy):
    OTHER_DESIGNS["the planned colours"](copy)
    report = copy.check()
    last, [gap] = report.findings[-1], report.stages.rederived.gaps
    assert (last.file, last.line, last.game) == ("games/B.jsonl", 2, "B-0002")
    assert last.message == "By the plan, the model is White in this game."
    assert (gap.condition, gap.message) == (
        None,
        "The beliefs and moves in 2 games of A, B were not checked against calls: the seed or the "
        "colour is not the plan's.",
    )


def test_so_is_another_horizon(copy):
    copy.conditions["A"]["max_plies"] = 12
    assert "design-mismatch" in codes(copy.check().findings)


def test_a_condition_of_the_plan_may_be_declared_with_no_logs(copy):
    drop_a_condition(copy)
    copy.conditions["B"] = {"logs": []}
    assert copy.check().findings == []


@pytest.mark.parametrize("change", ["edited", "unnamed"])
def test_a_plan_that_the_games_do_not_name_is_found(copy, change):
    if change == "edited":
        (copy.folder / "plan.json").write_bytes((copy.folder / "plan.json").read_bytes() + b"\n")
    else:
        drop_the_plans_name(copy)
    report = copy.check()
    assert (codes(report.findings), our_gaps(report)) == (
        ["revision-mismatch"] * 2,
        ["calls-unchecked"],
    )
    first = report.findings[0]
    digest = copy.conditions["A"]["revisions"].get("plan")
    said = f'name the plan "{digest}"' if digest else "its games have no `revisions.plan`"
    assert (first.file, first.condition, said in first.message) == ("plan.json", "A", True)


def drop_the_plan_and_its_name(copy):
    drop_the_plan(copy)
    drop_the_plans_name(copy)


def with_template(text):
    return lambda copy: copy.replan(lambda plan: plan["prompts"].update(prompt=text))


UNCHECKABLE = {
    "no plan": drop_the_plan,
    "calls, but no word of a plan": drop_the_plan_and_its_name,
    "no calls": lambda copy: copy.games["A"][1].pop("calls"),
    "calls that are no list": lambda copy: copy.games["A"][1].update(calls="withheld"),
    "a later format": lambda copy: copy.replan(lambda plan: plan.update(format="regent-plan/2")),
    "no conditions": lambda copy: copy.replan(lambda plan: plan.update(conditions=[])),
    "a seed that is text": lambda copy: copy.replan(lambda plan: plan.update(seed="3")),
    "endless probes": lambda copy: copy.replan(
        lambda plan: plan["conditions"]["A"]["probes"].update(orders=10**9)
    ),
    "no template": with_template(None),
    "a template that multiplies": with_template("{rules}" * 2),
    "a long template": with_template("x" * 10_001),
}


REASONS = {
    "no plan": "the release has no file with the SHA-256 of the plan",
    "calls, but no word of a plan": "no `revisions.plan` is logged",
    "no calls": "1 game of A were not checked against calls: no list of `calls` is logged",
    "calls that are no list": "no list of `calls` is logged",
    "a later format": "plan.json cannot be read as a plan. Its format is not regent-plan/1",
    "no conditions": "Its conditions are not objects",
    "a seed that is text": 'seed is "3", but must be of type integer',
    "endless probes": "over the limit of 256 probes a turn",
    "no template": "It has no template prompts.prompt",
    "a template that multiplies": "holds the rules more than once",
    "a long template": "over the limit of 10,000 characters or 20 opening braces",
}


@pytest.mark.parametrize("kind", UNCHECKABLE)
def test_calls_that_cannot_be_checked_are_a_gap_and_the_opponent_is_still_derived(copy, kind):
    UNCHECKABLE[kind](copy)
    report = copy.check()
    assert (report.findings, our_gaps(report)) == ([], ["calls-unchecked"])
    assert report.stages.rederived.gaps[0].message.endswith(f" {REASONS[kind]}.")
    assert report.stages.rederived.games == 4 > report.stages.rederived.games_with_calls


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
def test_a_run_that_is_disguised_does_not_pass_with_its_calls_unread(copy, changes, reason):
    for change in changes:
        change(copy)
    report = copy.check()
    [gap] = report.stages.rederived.gaps
    assert (report.verdict, gap.code) == ("incomplete", "calls-unchecked")
    assert gap.message.endswith(f"4 games of A, B were not checked against calls: {reason}.")


@pytest.mark.parametrize("calls", [None, "withheld", [7, {"ply": 1, "prompt_sha256": "0" * 64}]])
def test_another_harness_may_have_a_plan_json_and_calls_of_its_own(copy, calls):
    name_another_harness(copy)
    with_calls(calls)(copy)
    copy.replan(lambda plan: plan.update(format="mine/1"))
    assert copy.check().stages.rederived is None


def test_a_plan_of_other_settings_is_not_taken_for_that_of_games_with_none(copy):
    for change in (drop_the_calls, move_the_plan, drop_the_plans_name, change_a_setting):
        change(copy)
    report = copy.check()
    assert (report.findings, our_gaps(report), report.stages.rederived.games) == ([], [], 4)


def test_prompts_come_from_the_plans_templates_in_which_only_plain_names_are_filled(copy):
    with_template("{ply} {{ply}} {fen.__class__} {ply:>999999999} {unknown}")(copy)
    assert set(codes(copy.check().findings)) == {"call-mismatch"}
    for game in copy.games["A"] + copy.games["B"]:
        for call in game["calls"]:
            prompt = str(call["ply"]) + " {ply} {fen.__class__} {ply:>999999999} {unknown}"
            call["prompt_sha256"] = hashlib.sha256(prompt.encode()).hexdigest()
    assert copy.check().findings == []


@pytest.mark.parametrize(("version", "is_honest"), [("1.1.0", True), ("1.2.0", False)])
def test_replies_are_read_as_the_games_version_read_them(copy, version, is_honest):
    copy.embed("revisions", lambda revisions: revisions.update(harness=f"verify-release {version}"))
    move = copy.games["A"][0]["calls"][3]
    move["text"] = f"<thought>{move['text']}</thought>"
    assert (copy.check().findings == []) == is_honest


@pytest.mark.parametrize(
    ("served", "served_as", "is_gap"),
    [
        (["M", "vendor/m-001"], None, False),
        ([None, ""], None, False),
        (["m-001", "m-002"], None, True),
        (["n", "n"], None, True),
        (["n", "n-2026-08-01"], "n", False),
        (["m", "n"], "n", True),
    ],
)
def test_the_calls_must_name_one_model_and_the_declared_one(copy, served, served_as, is_gap):
    copy.conditions["A"]["served_as"] = served_as
    for game, model in zip(copy.games["A"], served, strict=True):
        for call in game["calls"]:
            call["served_model"] = model
    report = copy.check()
    assert (report.findings, our_gaps(report)) == ([], ["served-model"] * is_gap)
    for gap in report.stages.rederived.gaps:
        assert (gap.condition, f'"{served[0]}" (' in gap.message) == ("A", True)
        assert ("`served_as`" in gap.message) == (served[0] == served[1])
