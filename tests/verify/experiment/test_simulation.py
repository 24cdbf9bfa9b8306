import json
import signal
import subprocess
import time

import pytest
from scipy.stats import binomtest

import verify
from tests.builders import KIT, saved
from verify.cli import replicator
from verify.experiment.summary import wilson_interval
from verify.release.design import OPPONENTS
from verify.release.validation import schema


def simulate(cli, folder, *arguments, games=6):
    ran = cli("simulate", folder, "--games", games, "--seed", 3, "--max-plies", 40, *arguments)
    assert ran.code == 0, ran.err
    report = verify.check(folder)
    assert report.verdict == "verified"
    return report


@pytest.fixture
def stopped(tmp_path):
    """The folder of a stopped run to `r`, whose plan.json names no opponent."""
    arguments = {"player": "tracker", "seed": 3, "condition": "A", "max_plies": 40}
    arguments["config"] = {"identifier": "simulated-tracker"}
    (tmp_path / "r.partial").mkdir()
    return saved(tmp_path / "r.partial/plan.json", json.dumps(arguments)).parent


def computed(report):
    return {cell.cell: cell.computed for cell in report.cells}


def test_the_uniform_believer_scores_zero(tmp_path, cli):
    report = simulate(cli, tmp_path / "r", "--player", "uniform")
    assert abs(computed(report)["table1/A/r1"]) < 1e-12
    assert abs(computed(report)["table1/A/r2"]) < 1e-12
    assert report.release.design.simulated
    assert report.release.design.conditions["A"].model_white == 3
    assert report.release.design.bootstrap == ("numpy-pcg64", 3, 10_000)


def test_the_overconfident_believer_replicates(tmp_path, cli):
    report = simulate(cli, tmp_path / "r", "--player", "overconfident")
    assert computed(report)["table1/A/r1/label"] == "replicates"


def test_the_tracking_believer_states_what_the_recipe_tracks(tmp_path, cli):
    simulate(cli, tmp_path / "r", "--player", "tracker")
    stated, tracked = (
        verify.events(tmp_path / "r", recipe=name) for name in ("capture", "tracker")
    )
    assert [row["p"] for row in stated] == [row["p"] for row in tracked] != []


@pytest.mark.slow
def test_one_seed_gives_one_fingerprint_for_any_workers_killed_or_not(tmp_path, cli):
    alone = simulate(cli, tmp_path / "alone", "-j1", games=60)
    arguments = ["--games", "60", "--seed", "3", "--max-plies", "40", "-j2"]
    running = subprocess.Popen([*KIT, "simulate", tmp_path / "out", *arguments])
    while running.poll() is None and not (tmp_path / "out.partial/3.json").exists():
        time.sleep(0.002)
    running.kill()
    assert running.wait() == -signal.SIGKILL
    assert not (tmp_path / "out").exists()
    assert (
        "another player" in cli("simulate", tmp_path / "out", *arguments, "--player", "tier1").err
    )
    assert simulate(cli, tmp_path / "out", "-j3", games=60).fingerprint == alone.fingerprint
    assert not (tmp_path / "out.partial").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--player", "unifrom"], "Did you mean uniform"),
        (["--player", "no_such_module:player"], "cannot be loaded"),
        (["--condition", "../A"], "--condition"),
        (["--condition", "A" * 101], "--condition"),
        (["--config", "misspelt.json"], "serving_period"),
        (["--config", "tier2.json"], "--opponent tier2"),
        (["--config", "tier2.json", "--opponent", "tier1-hard"], "--opponent tier2"),
    ],
)
def test_a_mistaken_argument_is_refused_before_any_game(
    tmp_path, cli, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "misspelt.json", '{"serving-period": "now"}')
    saved(tmp_path / "tier2.json", '{"instrument": {"opponent": "tier2"}}')
    ran = cli("simulate", "out", "--games", 1, "--seed", 1, *arguments)
    assert (ran.code, len(list(tmp_path.iterdir()))) == (2, 2)
    assert cause in ran.err


@pytest.mark.parametrize("opponent", ["tier1-hard", "tier2"])
def test_a_stronger_opponent_is_declared_embedded_and_derived_again(tmp_path, cli, opponent):
    report = simulate(cli, tmp_path / "r", "--opponent", opponent, "-j1", games=2)
    condition = report.release.design.conditions["A"]
    assert (condition.opponent, condition.config["instrument"]) == (
        opponent,
        {"opponent": opponent},
    )
    basis = report.to_json()["basis"]
    assert (basis["opponent_rerun"]["games"], basis["opponent_not_checked"]) == (2, [])


def test_the_options_name_every_opponent():
    [option] = [option for option in replicator.simulate.params if option.name == "opponent"]
    in_a_plan = schema("plan")["properties"]["opponent"]["enum"]
    assert tuple(option.type.choices) == tuple(in_a_plan) == OPPONENTS


def test_a_stopped_run_goes_on_only_with_its_own_opponent(tmp_path, cli, stopped):
    saved(stopped / "9.json", "{}")
    arguments = "--games 1 --seed 3 --max-plies 40 --opponent tier2"
    ran = cli("simulate", tmp_path / "r", *arguments.split())
    assert (ran.code, "opponent" in ran.err) == (2, True)
    simulate(cli, tmp_path / "r", games=1)


@pytest.mark.parametrize("content", ["", "{}", "[1]", '{"player_files": 1}'])
def test_a_damaged_game_is_named_and_can_be_played_again(tmp_path, cli, stopped, content):
    damaged = saved(stopped / "1.json", content)
    ran = cli("simulate", tmp_path / "r", "--games", 1, "--seed", 3, "--max-plies", 40)
    assert (ran.code, str(damaged) in ran.err) == (2, True)
    damaged.unlink()
    simulate(cli, tmp_path / "r", games=1)


def test_a_strangers_files_are_kept_and_what_a_kill_left_is_removed(tmp_path, cli):
    theirs = ["r.partial/notes.txt", "r.partial/2024-notes.json", ".r2.0123abcd.partial/x"]
    left = [".r.0123abcd.partial/x", "..r.0123abcd.partial.4567abcd.partial/games/x"]
    for name in (*theirs, *left, "r.partial/.1.json.0123abcd.partial", "r.partial/lock"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        saved(tmp_path / name, "")
    simulate(cli, tmp_path / "r", games=1)
    files = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.as_posix() for path in files if path.parts[0] != "r"} == set(theirs)


def test_the_wilson_interval_is_scipys():
    expected = binomtest(13, 20).proportion_ci(method="wilson")
    assert wilson_interval(13 / 20, 20) == pytest.approx(tuple(expected))
