"""One game, found in its log."""

import pytest

import verify
from tests.builders import codes, game, release


@pytest.mark.parametrize("condition", ["A", "B"])
def test_replay_fails_a_game_that_is_logged_twice_as_check_does(tmp_path, cli, condition):
    again = game("e2e4") | {"condition": condition}
    folder = release(tmp_path, [game(), game("d2d4", name="A-2"), again])
    [found] = verify.replay_game(folder, "A-1").findings
    [checked] = [finding for finding in verify.check(folder).findings if finding.game]
    assert (found.code, found.file, found.line) == ("duplicate-game", checked.file, checked.line)
    assert (cli("replay", folder, "A-1").code, cli("replay", folder, "A-2").code) == (1, 0)


def test_replay_holds_a_declared_opponent_to_its_policy(tmp_path):
    # Black is past its 13th move, and has never shifted.
    pawns = [f"{file}2{file}3 {file}7{file}6" for file in "abcdefgh"]
    turns = " ".join([*pawns, *(f"{file}3{file}4 {file}6{file}5" for file in "abcdefg")])
    for opponent, expected in (("tier1", ["opponent-policy"]), (None, [])):
        declared = {"opponent": opponent} if opponent else {}
        folder = release(tmp_path / str(opponent), [game(turns)], declared=declared)
        assert codes(verify.replay_game(folder, "A-1").findings) == expected


def test_the_last_board_does_not_bracket_the_capturer_as_a_regent(tmp_path, cli):
    out = cli("replay", release(tmp_path), "A-1", "--ply", 10).out
    assert "[P]" not in out
    assert "Black captured on d5" in out
