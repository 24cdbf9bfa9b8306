"""The second promise: what version 1.0.0 stored still opens whole."""

import json
import shutil

import pytest

import verify
from tests.promises.observe import PLAN, STORED
from verify.release.validation import schema_fault

REPORT = json.loads((STORED / "report.json").read_bytes())
CACHED = json.loads(STORED.with_name("recorded.json").read_bytes())["cached"]


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def turns(release, game):
    return [(ply["shift"], ply["move"]) for ply in verify.replay_game(release, game).plies]


def test_a_report_still_fits_the_schema():
    assert schema_fault(REPORT, "report") is None


def test_a_simulated_release_still_verifies_with_the_same_numbers():
    report = verify.check("study").to_json()
    for key in ("format", "verdict", "fingerprint", "findings", "gaps"):
        assert report[key] == REPORT[key]
    for key in ("files", "games", "plies", "positions", "decisions"):
        assert report["basis"][key] == REPORT["basis"][key]
    for now, then in zip(report["cells"], REPORT["cells"], strict=True):
        for key in ("cell", "printed", "computed", "verdict"):
            assert now[key] == pytest.approx(then[key], abs=1e-12)


def test_a_cached_download_opens_with_no_connection(tmp_path, monkeypatch, cli):
    assert cli("check", CACHED, "--offline").code == 2
    monkeypatch.setenv("VERIFY_RELEASE_CACHE", str(tmp_path / "cache"))
    assert cli("check", CACHED, "--offline", "--expect", REPORT["fingerprint"]).code == 0


def test_a_stopped_run_is_finished(cli):
    assert cli("simulate", "stopped", "--games", 4, *PLAN.split()).code == 0
    assert verify.check("stopped").verdict == "verified"
    for game in ("A-0001", "A-0002", "A-0003"):
        assert turns("stopped", game) == turns("study", game)


def test_its_finished_games_are_read_and_not_played_again(tmp_path, cli):
    shutil.move(tmp_path / "stopped.partial/3.json", tmp_path / "stopped.partial/1.json")
    assert cli("simulate", "stopped", "--games", 2, *PLAN.split()).code == 0
    assert turns("stopped", "A-0001") == turns("study", "A-0003") != turns("study", "A-0001")
