"""`simulate` with a player of the user's own, which may fail and be edited between runs."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import verify
from tests.builders import KIT, saved
from tests.models import games_of
from verify.experiment.players import own_player

ARGUMENTS = ("simulate", "out", "--games", "3", "--seed", "1", "--max-plies", "2")
FILES = {
    "mine.py": """
import os, pathlib, sys
sys.path += map(os.path.abspath, [".", "../common", "env/site-packages"])
import mine_early, mine_installed, mine_outside
from verify.experiment.players import Uniform

class Mine(Uniform):
    def move(self, view):
        import mine_package.late
        with open("begun", "a") as begun:
            begun.write(".")
        if pathlib.Path("begun").stat().st_size == int(os.environ.get("FAIL_AT", 0)):
            raise TimeoutError("the service is down")
        return super().move(view)
""",
    "mine_early.py": "",
    "mine_package/late.py": "",
    "../common/mine_outside.py": "",
    "env/site-packages/mine_installed.py": "",
    "analysis.py": "",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name, content in FILES.items():
        file = (tmp_path / "project" / name).resolve()
        file.parent.mkdir(parents=True, exist_ok=True)
        saved(file, content)
    monkeypatch.chdir(tmp_path / "project")


@pytest.fixture
def simulate(cli, monkeypatch):
    """Runs the command, and then forgets the player, as the end of a process does."""

    def call(*flags, player="mine.py:Mine", fail_at=0):
        with monkeypatch.context() as patch:
            patch.setenv("FAIL_AT", str(fail_at))
            patch.setattr(sys, "path", list(sys.path))
            ran = cli(*ARGUMENTS, "--player", player, *flags)
        own_player.cache_clear()
        for name in list(sys.modules):
            if name.startswith(("mine", "players_")):
                del sys.modules[name]
        return ran

    return call


def edit(name):
    saved(Path(name), Path(name).read_text() + "# Another version.\n")


def games_begun():
    return len(Path("begun").read_text())


def says_that_the_player_changed():
    return "two players" in verify.open_release("out").design.caveat


def test_a_player_that_raises_stops_the_run_and_no_finished_game_is_lost(simulate):
    config = {"identifier": "my-model", "inference": {"max_output_tokens": 4096}}
    saved(Path("config.json"), json.dumps(config))
    stopped = simulate("--config", "config.json", player="mine:Mine", fail_at=3)
    assert stopped.code == 2
    for part in ("A-0003", "TimeoutError", "mine.py:", "keeps 2 finished games"):
        assert part in stopped.err
    assert (simulate("--config", "config.json", player="mine:Mine").code, games_begun()) == (0, 4)
    report = verify.check("out")
    assert (report.verdict, report.release.design.simulated) == ("verified", False)
    assert report.release.design.conditions["A"].config == config
    assert "mine_early" not in json.dumps(games_of(Path("out")))


@pytest.mark.parametrize("player", ["mine.py:Mine", "mine:Mine"])
@pytest.mark.parametrize(
    "name", ["mine.py", "mine_early.py", "mine_package/late.py", "../common/mine_outside.py"]
)
def test_a_run_does_not_resume_until_a_changed_file_is_restored(simulate, player, name):
    assert simulate(player=player, fail_at=2).code == 2
    edit(name)
    refused = simulate(player=player)
    assert (refused.code, name.removeprefix("..") in refused.err, games_begun()) == (2, True, 2)
    saved(Path(name), FILES[name])
    assert (simulate(player=player).code, says_that_the_player_changed()) == (0, False)


def test_force_resumes_with_a_changed_player_and_the_caveat_says_so(simulate):
    assert simulate(fail_at=2).code == 2
    edit("mine_package/late.py")
    assert (simulate("--force", fail_at=4).code, games_begun()) == (2, 4)
    assert (simulate().code, says_that_the_player_changed()) == (0, True)


def test_installed_packages_and_files_that_were_not_imported_may_change(simulate):
    assert simulate(fail_at=2).code == 2
    edit("env/site-packages/mine_installed.py")
    edit("analysis.py")
    assert (simulate().code, says_that_the_player_changed()) == (0, False)


def test_the_players_own_file_is_compared_even_if_it_is_installed(simulate):
    installed = Path("mine.py").rename("env/site-packages/mine.py")
    assert simulate(player=f"{installed}:Mine", fail_at=2).code == 2
    edit(installed)
    assert (simulate(player=f"{installed}:Mine").code, games_begun()) == (2, 2)


def test_an_edit_made_while_a_game_is_played_is_noticed_on_resuming(simulate):
    editing = 'open("mine_early.py", "w").write("# Another version.")'
    saved(Path("mine_package/late.py"), editing)
    assert simulate(fail_at=2).code == 2
    assert "mine_early.py" in simulate().err


def test_the_files_are_compared_where_the_project_now_is(simulate, tmp_path, monkeypatch):
    assert simulate(fail_at=2).code == 2
    monkeypatch.chdir(tmp_path)
    monkeypatch.chdir(Path("project").rename("moved"))
    edit("mine_early.py")
    assert "mine_early.py" in simulate().err


def test_a_path_that_names_no_file_does_not_load_another_of_that_name(simulate, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    ran = simulate(player="v2/mine.py:Mine")
    assert (ran.code, "no file v2/mine.py" in ran.err) == (2, True)


def test_a_file_named_like_the_kit_is_still_the_users_own(simulate):
    Path("mine.py").rename("verify.py")
    assert simulate(player="verify.py:Mine").code == 0
    assert not verify.open_release("out").design.simulated


@pytest.mark.slow
def test_a_module_that_only_workers_import_is_compared_too():
    def run():
        command = [*KIT, *ARGUMENTS, "--player", "mine.py:Mine", "-j2"]
        return subprocess.run(command, capture_output=True, text=True)

    only_white = 'assert view.color == "white"; return'
    saved(Path("mine.py"), FILES["mine.py"].replace("return", only_white))
    assert "A-0002" in run().stderr
    edit("mine_package/late.py")
    assert "mine_package/late.py" in run().stderr
