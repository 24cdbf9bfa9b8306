"""The opponent, derived again in games that the kit played and in changed copies of them."""

import json
import shlex
from random import Random

import pytest

import verify
from replay.moves import legal_moves
from replay.uci import write_uci
from tests.builders import codes, edit_design, game, play, play_on, release
from tests.reference import ROOT
from verify.experiment.players import load_player
from verify.play.match import play_game
from verify.release.design import OPPONENTS
from verify.verdict.run import examine

KITS = {"harness": "verify-release 0.9.1"}


def turns_of(seed, color="white", max_plies=40, opponent="tier1"):
    plies = play_game(load_player("tier1"), color, seed, max_plies, False, opponent)["plies"]
    return [f"{ply['shift']}>{ply['move']}" if "shift" in ply else ply["move"] for ply in plies]


def logged(turns, seed, name="A-1", **keys):
    return game(" ".join(turns), name, **{"seed": seed, "revisions": KITS} | keys)


def rerun(folder, *games, **design):
    return verify.check(release(folder, games, **design), rerun_opponent=True)


def derived(report):
    return report.to_json()["basis"]["opponent_rerun"]


def mismatches(report):
    return [(one.game, one.ply) for one in report.findings if one.code == "opponent-mismatch"]


def test_simulates_games_are_derived_again_turn_for_turn(cli, tmp_path):
    cli("simulate", out := tmp_path / "r", "--games", 4, "--seed", 2, "--max-plies", 50, "-j1")
    assert verify.open_release(out).design.conditions["A"].opponent == "tier1"
    games = map(json.loads, (out / "games/A.jsonl").read_bytes().splitlines())
    turns = sum((len(each["plies"]) + (each["model_color"] == "black")) // 2 for each in games)
    alone, shared = (cli("check", out, "--rerun-opponent", "--json", "-j", n) for n in (1, 2))
    assert (alone.code, alone.out) == (0, shared.out)
    assert json.loads(alone.out)["basis"]["opponent_rerun"] == {"games": 4, "turns": turns}
    assert verify.check(out).to_json()["basis"]["opponent_rerun"] == {"games": 4, "turns": turns}
    assert verify.check(out).to_json()["basis"]["derived_calls"] is None


def test_a_release_that_the_kit_did_not_play_is_not_read_again(tmp_path):
    report = verify.check(release(tmp_path, [logged(turns_of(1)[:6], 2, revisions=None)]))
    assert (report.stages.rederived, report.to_json()["basis"]["opponent_rerun"]) == (None, None)


def test_only_a_verdict_derives_games_and_only_of_the_conditions_asked_for(tmp_path):
    games = logged(turns_of(1)[:6], 1), logged(turns_of(1)[:8], 2, "B-1")
    folder = release(tmp_path, games, claims="a,games,A,,games,1\nb,games,B,,games,1")
    assert mismatches(verify.recompute(folder, "a")) == []
    assert [name for name, _ in mismatches(verify.recompute(folder, "b"))] == ["B-1"]
    assert examine(verify.open_release(folder)).stages.rederived is None


@pytest.mark.parametrize("played", OPPONENTS)
def test_each_opponent_is_told_from_the_others(tmp_path, played):
    turns = turns_of(5, max_plies=20, opponent=played)
    for declared in OPPONENTS:
        config = {"instrument": {"opponent": declared}}
        report = rerun(tmp_path / declared, logged(turns, 5, config=config))
        assert bool(mismatches(report)) == (declared != played)


def test_the_games_of_the_first_version_are_too():
    report = verify.check(ROOT / "tests/promises/stored/study", rerun_opponent=True)
    assert (report.verdict, derived(report)["games"]) == ("verified", 4)


@pytest.mark.parametrize("seed", range(8))
def test_another_legal_move_is_found_at_its_ply_with_or_without_the_flag(tmp_path, seed):
    random, color = Random(seed), "white" if seed % 2 else "black"
    turns = turns_of(seed, color)
    ply = random.randrange(2 if color == "white" else 1, 12, 2)
    shift, arrow, move = turns[ply - 1].rpartition(">")
    before = play_on(play(" ".join(turns[: ply - 1])), shift + arrow)
    others = sorted({*map(write_uci, legal_moves(before.position, before.mover.mode))} - {move})
    changed = [*turns[: ply - 1], shift + arrow + random.choice(others)]
    games = (
        logged(turns[:12], seed, model_color=color),
        logged(changed, seed, "A-2", model_color=color),
    )
    report = rerun(tmp_path, *games)
    assert (codes(report.findings), mismatches(report)) == (["opponent-mismatch"], [("A-2", ply)])
    assert f"plays {move}" in report.findings[0].message
    assert verify.check(tmp_path).findings == report.findings


@pytest.mark.parametrize("change", ["dropped", "elsewhere", "added"])
def test_so_is_another_shift(tmp_path, change):
    turns = turns_of(1)
    first = next(n for n, turn in enumerate(turns) if n % 2 and ">" in turn)
    assert first > 7
    at = 7 if change == "added" else first
    turns[at] = ("" if change == "dropped" else "e8>") + turns[at].rpartition(">")[2]
    report = rerun(tmp_path, logged(turns[: at + 1], 1, source={"file": "raw.json"}))
    assert mismatches(report) == [("A-1", at + 1)]
    [finding] = [each for each in report.findings if each.code == "opponent-mismatch"]
    stated = "does not shift" if change == "dropped" else "shifts to e8"
    assert finding.message.startswith(f"The opponent {stated} and plays ")
    assert (finding.file, finding.line, finding.condition) == ("games/A.jsonl", 1, "A")
    assert "raw.json" in finding.source


def test_a_win_by_a_checkmate_that_tier1_escapes_is_found(cli, tmp_path):
    won = logged(turns_of(281)[:9], 281, result=("checkmate", "white"))
    folder = tmp_path / "r"
    assert mismatches(rerun(folder, won)) == [("A-1", 10)]
    told = cli("check", folder, "--html", tmp_path / "page.html")
    assert (told.code, "has no move" in " ".join(told.out.split())) == (1, True)
    suggested = told.out.partition("verify-release replay")[2].splitlines()[0]
    assert cli("replay", *shlex.split(suggested)).code != 2


@pytest.mark.parametrize(
    "result", [("forfeit", "white"), ("unfinished", "white"), ("unfinished", "black")]
)
def test_the_kit_awards_no_win_that_the_board_did_not_give(tmp_path, result):
    report = verify.check(release(tmp_path, [logged(turns_of(1)[:7], 1, result=result)]))
    assert (codes(report.findings), mismatches(report)) == (["opponent-mismatch"], [("A-1", 8)])
    assert f"is {result[0]}, won by {result[1].title()}. In the kit's" in report.findings[0].message


def test_a_condition_may_not_name_two_opponents(tmp_path):
    games = [logged(turns_of(1)[:6], 1, config={"instrument": {"opponent": "tier2"}})]
    folder = release(tmp_path, games, declared={"opponent": "tier1"})
    [finding] = verify.check(folder).findings
    assert (finding.code, finding.file, finding.condition) == (
        "design-mismatch",
        "release.json",
        "A",
    )
    assert finding.message == "A declares tier1 as its opponent, and records tier2."


def test_another_seed_gives_one_finding_a_game_and_no_talk_of_an_adapter(tmp_path):
    games = [logged(turns_of(seed)[:20], seed + 100, f"A-{seed}") for seed in range(4)]
    report = rerun(tmp_path, *games)
    assert [name for name, _ in mismatches(report)] == ["A-0", "A-1", "A-2", "A-3"]
    assert not {"likely-conversion", "cause-failed"} & set(codes(report.notes))


def test_letter_case_is_no_difference(tmp_path):
    report = rerun(tmp_path, logged([turn.upper() for turn in turns_of(1)[:30]], 1))
    assert (report.findings, derived(report)) == ([], {"games": 1, "turns": 15})


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"seed": None}, "no seed"),
        ({"revisions": None}, "revisions.harness"),
        ({"revisions": {"harness": "verify-release-fork 1"}}, "revisions.harness"),
        ({"revisions": {"harness": ["verify-release 1"]}}, "revisions.harness"),
    ],
)
def test_a_game_that_cannot_be_rerun_is_a_gap_and_no_finding(tmp_path, keys, cause):
    other = logged(["e2e4", "h7h5"], 1, "B-1") | keys
    report = rerun(tmp_path, logged(turns_of(1)[:6], 1), other, claims="n,games,A+B,,games,2")
    [gap] = report.gaps
    assert codes(report.gap_details) == ["opponent-not-rerun"]
    assert (report.verdict, "1 game of B" in gap, cause in gap) == ("incomplete", True, True)
    # The kit always logs a seed, so its own game without one is a gap by default too.
    assert verify.check(tmp_path).verdict == ("incomplete" if "seed" in keys else "verified")


def test_a_log_that_cannot_be_read_or_replayed_is_never_counted_as_rerun(tmp_path):
    games = logged(["e2e5", "e7e5"], 1), logged([], 1, "B-1"), logged([], 1, "C-1", plies=3)
    report = rerun(tmp_path, *games, files={"games/B.jsonl": None})
    assert (report.verdict, mismatches(report)) == ("failed", [])
    assert derived(report) == {"games": 0, "turns": 0}
    assert any("1 game of A: the replay stops" in gap for gap in report.gaps)


def test_a_missing_log_keeps_no_other_from_being_rerun(tmp_path):
    games = (logged(turns_of(1)[:6], 1, name) for name in ("A-1", "B-1"))
    report = rerun(tmp_path, *games, files={"games/A.jsonl": None})
    assert derived(report) == {"games": 1, "turns": 3}


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"seed": None}, "no seed is logged"),
        ({"revisions": None}, "`revisions.harness` does not say that the kit played"),
        ({"plies": [{"ply": 1, "move": "e2e5"}]}, "the replay stops under the kit's rules"),
    ],
)
def test_a_gap_counts_its_games(tmp_path, keys, reason):
    report = rerun(tmp_path, *(logged(["e2e4"], n, f"A-{n}") | keys for n in (1, 2)))
    [gap] = report.stages.rederived.gaps
    assert (gap.code, gap.condition) == ("opponent-not-rerun", "A")
    assert gap.message == f"The opponent was not rerun in 2 games of A: {reason}."


def test_unless_it_is_demanded_a_game_with_an_illegal_move_has_its_finding_and_no_more(tmp_path):
    report = verify.check(release(tmp_path, [logged(["e2e5"], 1)]))
    assert (codes(report.findings), report.stages.rederived.gaps) == (["illegal-move"], ())


def test_the_games_of_a_log_that_breaks_off_are_counted_as_not_rerun(tmp_path):
    games = [logged(["e2e4"], 1), logged(["d2d4"], 2, "B-1"), logged(["c2c4"], 3, "B-2")]
    folder = edit_design(
        release(tmp_path, games),
        lambda design: design["conditions"]["B"]["logs"].append("games/lost.jsonl"),
    )
    [gap] = verify.check(folder, rerun_opponent=True).stages.rederived.gaps
    assert (gap.code, " in 2 games: " in gap.message) == ("opponent-not-rerun", True)
    assert verify.check(folder).stages.rederived.gaps == ()


def test_a_game_is_derived_only_as_far_as_its_declared_horizon(tmp_path):
    games = [logged(turns_of(1, max_plies=4), 1)]
    report = verify.check(release(tmp_path, games, declared={"max_plies": 2}))
    assert derived(report) == {"games": 0, "turns": 1}


def test_with_no_games_a_demanded_rerun_counts_none(tmp_path):
    assert derived(rerun(tmp_path)) == {"games": 0, "turns": 0}
