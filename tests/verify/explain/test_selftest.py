"""`selftest`: the faults that it plants, and how it counts what the check says of them."""

import hashlib
import json
from random import Random

import pytest

import verify
from tests.builders import belief, codes, game, release
from tests.server import files_of
from tests.slips import example_games
from verify.explain import selftest as trials
from verify.explain.fault_kinds import KINDS
from verify.explain.planting import plant_in_game, with_files
from verify.release import sheet
from verify.verdict import cells as stage
from verify.verdict import repeats, reservations, stored
from verify.verdict.report import Stages
from verify.verdict.request import Request

WITH_A_PLAN = ["belief against call", "flag against call", "design against plan"]
WITHOUT_A_PLAN = [kind for kind in KINDS if kind not in WITH_A_PLAN]
CONCLUSION = "conclusion,where,statement,test\nmany,,It has games.,A/games > 1 and A/games = 8\n"


def study(folder, **declared):
    """Eight games that the rules ended. Three would replay without the opponent's shifts."""
    ended = [logged for logged in example_games("A", 20) if logged["result"]["winner"]][-8:]
    rows = ["A/games,games,A,,games,", "A/r1,r1,A,,delta,", "A/hi,r1,A,,hi,"]
    declared |= {"seeds": [logged["seed"] for logged in ended]}
    declared |= {key: ended[0][key] for key in ("config", "revisions")}
    cells = verify.check(release(folder, ended, "\n".join(rows), declared)).cells
    claims = "\n".join(f"{row}{cell.computed:.6g}" for row, cell in zip(rows, cells, strict=True))
    return release(folder, ended, claims, declared, {"conclusions.csv": CONCLUSION})


def run(folder, faults, **request):
    return trials.run_selftest(verify.open_release(folder), faults, 0, Request(**request))


@pytest.fixture
def only(monkeypatch):
    return lambda kind: monkeypatch.setattr(trials, "KINDS", {kind: KINDS[kind]})


def test_each_kind_gives_what_it_always_should_and_names_the_place(tmp_path):
    result = run(study(tmp_path), 2 * len(WITHOUT_A_PLAN))
    for trial in result.trials:
        if always := KINDS[trial.kind].always:
            assert trial.sign == always, trial
            assert (trial.is_located, trial.is_named) == (always == "finding", always != "finding")
    assert {result.tally(kind)["planted"] for kind in WITHOUT_A_PLAN} == {2}
    assert result.exit_code == 0
    assert not any("digest-mismatch" in trial.codes for trial in result.trials)


def test_a_gap_or_a_reservation_is_not_counted_as_caught(tmp_path, cli):
    kinds = json.loads(cli("selftest", study(tmp_path), "--faults", 20, "--json").out)["kinds"]
    common = {"planted": 1, "caught": 0, "located": 0, "named": 1, "unseen": 0}
    assert kinds["copied game"] == common | {"gap": 1, "reservation": 0, "always": "gap"}
    assert kinds["cut loss"] == common | {"gap": 0, "reservation": 1, "always": "reservation"}


def test_deleted_shifts_are_seen_only_where_the_opponent_is_checked(tmp_path, only, cli):
    only("deleted shifts")
    silent, declared = study(tmp_path / "a"), study(tmp_path / "b", opponent="tier1")
    assert run(silent, 4).tally("deleted shifts")["unseen"] == 4
    assert "opponent is not checked in A" in cli("selftest", silent, "--faults", 1).out
    for result in (run(declared, 4), run(silent, 4, opponent="tier1")):
        assert {code for trial in result.trials for code in trial.codes} == {"opponent-policy"}
        assert result.tally("deleted shifts")["located"] > 0


def test_a_reservation_that_was_there_before_is_no_catch(tmp_path, only):
    cut = game("e2e4 e7e5", at={1: {"belief": belief(e8=0.9, d8=0.1)}})
    folder = release(tmp_path, [cut, game(name="A-2", model_color="black")])
    assert codes(verify.check(folder).reservations) == ["cut-games"]
    assert run(folder, 20).tally("cut loss")["planted"] == 0
    only("forged belief")
    assert run(folder, 2).tally("forged belief")["unseen"] == 2


def test_a_forger_who_reprints_the_claims_is_not_caught(tmp_path, cli):
    def stating(folder, right, wrong, printed):
        stated = {ply: {"belief": belief(e8=1)} for ply in (1, 3, 5, 7)}
        stated[9] = {"belief": belief(d5=right, e8=wrong)}
        return release(folder, [game(at=stated)], f"x,r1,A,,model,{printed}\n")

    honest = stating(tmp_path / "a", 0.2, 0.8, "0.64")
    assert verify.check(stating(tmp_path / "b", 0.8, 0.2, "0.64")).verdict == "failed"
    assert verify.check(stating(tmp_path / "c", 0.8, 0.2, "0.04")).verdict == "verified"
    assert "is never caught" in " ".join(cli("selftest", honest, "--faults", 6).out.split())


@pytest.mark.parametrize("kind", ["copied game", "cut loss", "deleted shifts"])
def test_the_whole_check_of_a_planted_copy_says_the_same(tmp_path, kind):
    clean = verify.check(study(tmp_path / "a"))
    place = trials.targets_by_kind(clean)[kind][0]
    planted = plant_in_game(clean, KINDS[kind].change.plant, place, Random(0), tmp_path / "b")
    report = verify.check(with_files(planted.copy, clean.release, None))
    assert report.log_findings == []
    assert ("copied-games" in codes(report.gap_details)) == (kind == "copied game")
    assert ("cut-games" in codes(report.reservations)) == (kind == "cut loss")


def test_what_goes_unseen_is_shown_and_the_release_is_untouched(tmp_path, cli):
    games = [game(name=f"A-{number}") for number in range(3)]
    folder = release(tmp_path, games, "x,games,A,,win_rate,100%\n", declared={"games": None})
    before = files_of(folder)
    ran = cli("selftest", folder, "--faults", 14)
    assert ran.code == 1
    assert "Unseen: dropped game" in ran.out
    assert "Not tested" in ran.out
    assert files_of(folder) == before
    reports = [cli("selftest", folder, "--faults", 14, "--json", "-j", jobs).out for jobs in (1, 2)]
    assert reports[0] == reports[1]
    assert len(json.loads(reports[0])["faults"]) == 14


@pytest.mark.parametrize(
    ("kind", "owner", "name", "blind"),
    [
        ("stored position", stored, "position_fault", lambda *_: None),
        ("copied game", repeats, "LONG_PLIES", 1000),
        ("cut loss", reservations, "cut_games", lambda _: ()),
        ("row above header", sheet._Sheet, "above", lambda *_: ()),
        ("few replicates", stage, "FEWEST_REPLICATES", 1),
    ],
)
def test_a_check_that_is_switched_off_shows(tmp_path, monkeypatch, only, kind, owner, name, blind):
    only(kind)
    monkeypatch.setattr(owner, name, blind)
    result = run(study(tmp_path), 1)
    assert (result.trials[0].falls_short, result.exit_code) == (True, 1)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*WITH_A_PLAN, "forged belief", "flag"])
def test_in_a_real_study_each_edit_against_a_call_or_the_plan_is_located(only, kind):
    only(kind)
    assert run("smollm2", 4).tally(kind)["located"] == 4


@pytest.mark.parametrize("plan", [b"no JSON", b"{}"])
def test_no_fault_is_planted_against_a_plan_that_cannot_be_read(tmp_path, plan):
    revisions = {"harness": "verify-release", "plan": hashlib.sha256(plan).hexdigest()}
    games, declared = [game(revisions=revisions)], {"revisions": revisions}
    clean = verify.check(release(tmp_path, games, None, declared, {"plan.json": plan}))
    assert clean.findings == []
    assert trials.targets_by_kind(clean)["design against plan"] == []


def test_on_ordinary_chess_what_must_be_caught_is(tmp_path):
    mate = game("f2f3 e7e5 g2g4 d8h4", result=("checkmate", "black"))
    resigned = game("e2e4 e7e5", "A-2", result=("unfinished", "white"))
    result = run(release(tmp_path, [mate, resigned], declared={"variant": "chess"}), 28)
    assert (result.exit_code, result.tally("result")["located"] > 0) == (0, True)


def test_with_the_verdict_forced_to_verified_it_fails(tmp_path, monkeypatch, cli):
    folder = study(tmp_path)
    monkeypatch.setattr(Stages, "verdict", lambda *_: "verified")
    ran = cli("selftest", folder, "--faults", len(KINDS), "--json", "-j", 1)
    kinds = json.loads(ran.out)["kinds"].values()
    assert (ran.code, sum(kind["caught"] + kind["gap"] for kind in kinds)) == (1, 0)


@pytest.mark.parametrize(("games", "cause"), [([game("e2e5")], "already has"), (None, "no logs")])
def test_it_needs_a_clean_release_with_logs(tmp_path, cli, games, cause):
    ran = cli("selftest", release(tmp_path, games) if games else "paper")
    assert ran.code == 2
    assert cause in ran.err
