"""A condition's games against each other, and against what release.json declares."""

import pytest

import verify
from tests.builders import QUIET, belief, codes, game, only_finding, release
from verify.verdict.chess import replay_of
from verify.verdict.reader import Log
from verify.verdict.roster import describe_changes, summarise


@pytest.mark.parametrize(
    ("declared", "code", "message"),
    [
        ({"games": 2}, "game-count", "release.json declares 2 games for A. The logs hold 1."),
        ({"games": 0}, "game-count", "release.json declares 0 games for A. The logs hold 1."),
        *(
            (
                {"model_white": white},
                "color-balance",
                f"release.json declares {white} games of A with the model as White. "
                "The logs hold 1.",
            )
            for white in (0, 2)
        ),
        (
            {"seeds": [8]},
            "seed-schedule",
            "These seeds are logged but not declared: 7. "
            "These seeds are declared but not logged: 8.",
        ),
    ],
)
def test_what_is_declared_is_set_beside_what_is_logged(tmp_path, declared, code, message):
    finding = only_finding(release(tmp_path, [game(seed=7)], declared=declared))
    assert (finding.code, finding.condition, finding.message) == (code, "A", message)


@pytest.mark.parametrize(
    ("key", "code"), [("config", "config-mismatch"), ("revisions", "revision-mismatch")]
)
def test_a_game_with_other_settings_is_found_at_its_place(tmp_path, key, code):
    other = game(QUIET, "A-2", source={"file": "raw.json"}, **{key: {"a": 2}})
    finding = only_finding(release(tmp_path, [game(**{key: {"a": 1}}), other]))
    place = (finding.file, finding.line, finding.game, finding.condition)
    assert (finding.code, place) == (code, ("games/A.jsonl", 2, "A-2", "A"))
    assert finding.message.endswith(f"the first game: {key}.a is 2, not 1.")
    assert "raw.json" in finding.source


@pytest.mark.parametrize(
    ("found", "expected", "changes"),
    [
        ({"a": 1.0}, {"a": 1}, ""),
        ({"a": {"b": True}}, {"a": {"b": 1}}, "a.b is true, not 1"),
        ({"a": None}, {}, "a is null, not absent"),
        ({}, {"a": "x"}, 'a is absent, not "x"'),
        (
            dict.fromkeys("abcd", 1),
            dict.fromkeys("abcd", 2),
            "a is 1, not 2, b is 1, not 2, c is 1, not 2 and 1 more",
        ),
    ],
)
def test_the_first_three_changed_settings_are_named(found, expected, changes):
    assert describe_changes(found, expected) == changes


def summaries(folder, games, **declared):
    log = Log(verify.open_release(release(folder, games, declared=declared)), "A", "games/A.jsonl")
    replays = [replay_of(*logged) for logged in log.games()]
    for replay in replays:
        replay.run()
    return [summarise(replay) for replay in replays]


def test_games_that_differ_in_a_shift_have_other_digests_and_letter_case_is_no_difference(tmp_path):
    stated = {1: {"belief": belief(e8=1) | {"raw": "e8"}}}
    turns = (QUIET, QUIET.upper(), QUIET.replace("h7h6", "a8>h7h6"))
    games = [game(played, f"A-{number}", stated) for number, played in enumerate(turns)]
    plain, upper, shifted = summaries(tmp_path, games)
    for digest in ("turns", "play", "wording"):
        assert getattr(plain, digest) == getattr(upper, digest) != getattr(shifted, digest)


@pytest.mark.parametrize(
    ("variant", "starts", "are_alike"),
    [
        ("chess", [f"4k3/8/8/8/8/8/4P3/{rank} w - - 0 1" for rank in ("K7", "7K")], False),
        ("regent", ["09:00", "10:00"], True),
    ],
)
def test_only_in_chess_does_the_start_tell_two_games_apart(tmp_path, variant, starts, are_alike):
    games = [game("e2e4", f"A-{number}", start=start) for number, start in enumerate(starts)]
    first, second = summaries(tmp_path, games, variant=variant)
    assert (first.turns == second.turns) == are_alike


def test_every_game_of_the_kit_is_counted(tmp_path):
    kits = {"harness": "verify-release 1.2.0"}
    games = [game("e2e4", "A-1", revisions=kits), game("d2d4", "A-2", revisions=kits)]
    report = verify.check(release(tmp_path, games))
    assert report.logs.counts["kit_games"] == 2
    assert codes(report.gap_details) == ["opponent-not-rerun"]  # They have no seed.
