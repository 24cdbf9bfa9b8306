import json

import pytest

import verify
from tests.builders import game, release
from tests.server import files_of
from verify.inquire.selftest.faults import KINDS
from verify.inquire.selftest.trials import run_selftest
from verify.verdict.logs import replaying


def test_every_sure_kind_is_caught_and_located_in_example():
    result = run_selftest(verify.open_release("example"), 2 * len(KINDS), seed=1)
    for name, kind in KINDS.items():
        assert result.tally(name)["planted"] == 2
        assert not kind.is_sure or result.tally(name)["located"] == 2, name
    assert result.exit_code == 0
    assert not any("digest-mismatch" in trial.codes for trial in result.trials)


def test_what_goes_unseen_is_shown_and_the_release_is_untouched(tmp_path, cli):
    games = [game(name=f"A-{number}") for number in range(3)]
    folder = release(tmp_path, games, "x,games,A,,win_rate,100%\n", declared={"games": None})
    before = files_of(folder)
    ran = cli("selftest", folder, "--faults", 14)
    assert ran.code == 1
    assert "Unseen: dropped game" in ran.out
    assert "(not tested)" in ran.out
    assert files_of(folder) == before
    reports = [cli("selftest", folder, "--faults", 14, "--json", "-j", jobs).out for jobs in (1, 2)]
    assert reports[0] == reports[1]
    assert len(json.loads(reports[0])["faults"]) == 14


def test_a_check_that_is_switched_off_shows(tmp_path, monkeypatch):
    fen = {1: {"fen": "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"}}
    opened = verify.open_release(release(tmp_path, [game(at=fen)]))
    assert run_selftest(opened, 8, seed=0).tally("stored position")["caught"] == 1
    monkeypatch.setattr(replaying, "position_fault", lambda stored, position: None)
    blind = run_selftest(opened, 8, seed=0)
    assert (blind.tally("stored position")["caught"], blind.exit_code) == (0, 1)


@pytest.mark.parametrize(("games", "cause"), [([game("e2e5")], "already has"), (None, "no logs")])
def test_it_needs_a_clean_release_with_logs(tmp_path, cli, games, cause):
    ran = cli("selftest", release(tmp_path, games) if games else "paper")
    assert ran.code == 2
    assert cause in ran.err
