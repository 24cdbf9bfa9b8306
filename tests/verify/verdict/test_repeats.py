"""Games that repeat earlier ones: which are copies, which only warn, and which are innocent."""

import json
from types import SimpleNamespace

import pytest

import verify
from tests.builders import belief, believing, codes, game, release, said
from verify.findings import Stage
from verify.verdict.repeats import Repeats

PAWNS = [f"{file}2{file}3 {file}7{file}6" for file in "abcdefgh"]
LONG = " ".join([*PAWNS, "a3a4 a6a5 b3b4 b6b5"])  # 20 plies


def long_game(name, raw="I pass", turns=LONG, **keys):
    at = {} if raw is None else {ply: {"belief": {"raw": raw}} for ply in range(1, 21, 2)}
    return game(turns, name, at, **keys)


def check(folder, games):
    """Eight other games keep the share of repeats under a fifth."""
    return verify.check(release(folder, believing(n / 10 for n in range(1, 9)) + games))


@pytest.mark.parametrize(
    ("name", "seeds"), [("A-y", (1, 2)), ("A-y", (1, 1)), ("B-y", (1, 2)), ("B-y", (None, None))]
)
def test_a_copy_is_a_gap_that_names_both_games(tmp_path, name, seeds):
    report = check(tmp_path, [long_game("A-x", seed=seeds[0]), long_game(name, seed=seeds[1])])
    assert (report.verdict, said(report.reservations, "repeated-game")) == ("incomplete", [])
    [gap] = report.gap_details
    assert (gap.code, gap.condition, gap.games) == ("copied-games", name[0], (name, "A-x"))
    [note] = report.notes
    assert (note.code, "A-x" in note.message) == ("game-repeated", True)
    assert (note.file, note.game, note.condition) == (f"games/{name[0]}.jsonl", name, name[0])
    assert note.line == (10 if name[0] == "A" else 1)


@pytest.mark.parametrize(
    "twins",
    [
        [long_game("A-x", seed=1), long_game("B-y", seed=1)],
        [long_game("B-x", None, seed=1), long_game("B-y", None, seed=2)],
    ],
)
def test_a_seed_in_two_conditions_or_a_game_without_responses_may_repeat(tmp_path, twins):
    report = check(tmp_path, twins)
    [reservation] = [each for each in report.reservations if each.code == "repeated-game"]
    name = twins[1]["game"]
    assert (report.verdict, reservation.condition) == ("verified", name[0])
    assert f"{name} repeats {twins[0]['game']}." in reservation.message


def test_a_rerun_in_another_condition_excuses_no_copy_within_it(tmp_path):
    report = check(tmp_path, [long_game(name, seed=1) for name in ("A-x", "B-y", "B-z")])
    assert "B-z repeats B-y." in report.gaps[0]


@pytest.mark.parametrize(
    "twins",
    [
        [long_game("A-x", seed=1), long_game("A-y", "I fold", seed=2)],
        [long_game(f"A-x{seed}", turns=LONG[:-5], seed=seed) for seed in (1, 2)],
    ],
)
def test_other_words_or_a_short_game_are_no_copy(tmp_path, twins):
    report = check(tmp_path, twins)
    assert (report.verdict, report.notes) == ("verified", [])
    assert "repeated-game" not in codes(report.reservations)


def test_a_copy_without_raw_is_known_however_it_is_spelt(tmp_path):
    beliefs = belief(e8=0.5, other=0.5), dict(reversed(belief(e8=0.5, other=0.5).items()))
    twins = [
        game(turns, f"A-x{seed}", {ply: {"belief": stated} for ply in range(1, 21, 2)}, seed=seed)
        for seed, (turns, stated) in enumerate(zip((LONG, LONG.upper()), beliefs, strict=True))
    ]
    assert "A-x1 repeats A-x0" in check(tmp_path, twins).gaps[0]


@pytest.mark.parametrize(("games", "is_too_many"), [(10, False), (9, True)])
def test_more_than_a_fifth_with_the_same_probabilities(tmp_path, games, is_too_many):
    chances = [0.1, 0.1, *(n / 10 for n in range(1, games - 1))]
    report = verify.check(release(tmp_path, believing(chances)))
    assert [gap.games for gap in report.gap_details] == is_too_many * [("A-2", "A-1", "A-3")]
    assert report.reservations == []


def test_games_that_break_at_the_same_ply_are_not_called_alike(tmp_path):
    games = [game(f"e2e5 {reply}", f"A-{reply}") for reply in ("a7a6", "b7b6")]
    report = verify.check(release(tmp_path, games))
    assert (codes(report.findings), report.reservations) == (2 * ["illegal-move"], [])


def test_a_condition_copied_from_another_in_other_words(tmp_path):
    report = check(tmp_path, [long_game("A-x", seed=1), long_game("B-y", "I fold", seed=2)])
    assert [(gap.code, gap.condition) for gap in report.gap_details] == [("copied-games", "B")]


def test_long_games_need_only_the_same_turns_and_short_ones_only_repeat_their_own(tmp_path):
    reworded = [
        long_game(f"A-x{n}", json.dumps(belief(e8=n / 10, other=1 - n / 10))) for n in range(4)
    ]
    assert codes(check(tmp_path, reworded).gap_details) == ["copied-games"]
    assert check(tmp_path, believing([0.1, 0.2], "B")).gaps == []


def test_games_without_beliefs_or_a_rerun_of_their_seeds_only_warn(tmp_path):
    engines = [long_game(f"B-{seed}", None, seed=seed) for seed in range(4)]
    rerun = [long_game("A-x", seed=1), long_game("B-y", "I fold", seed=1)]
    for games in (engines, rerun):
        report = check(tmp_path, games)
        assert (report.gaps, len(said(report.reservations, "repeated-game"))) == ([], 1)


def test_games_that_the_kit_played_from_their_own_seeds_only_warn(tmp_path, cli):
    arguments = ["--games", 30, "--seed", 1, "--max-plies", 1, "--player", "uniform", "-j", 1]
    assert cli("simulate", tmp_path / "out", *arguments).code == 0
    report = verify.check(tmp_path / "out")
    assert (
        "copied-games" in codes(report.gap_details),
        "repeated-game" in codes(report.reservations),
    ) == (False, True)


def add_games(*games, is_chess=False, plies=20, has_beliefs=True, among=10):
    """Add games with the same turns, and conclude on the last one's condition, of `among` games.

    Each game is given by the ways in which its summary differs from a plain one.
    """
    repeats = Repeats()
    for line, changes in enumerate(games, start=1):
        summary = {"game": f"g{line}", "line": line, "plies": plies, "condition": "A"}
        summary |= {"seed": None, "source": None, "model_white": True, "is_from_kit": False}
        summary |= {"turns": b"", "play": b"", "wording": b"", "has_responses": True} | changes
        repeats.add(SimpleNamespace(**summary), summary["condition"], "log", is_chess)
    return repeats.conclude(summary["condition"], among, has_beliefs)


KIT = {"is_from_kit": True}
LISTED = {"source": "games.pgn:1"}


@pytest.mark.parametrize(
    ("first", "second", "is_chess", "outcome"),
    [
        ({"seed": 1}, {"seed": 2}, False, "copied-games"),
        (KIT | {"seed": 1}, KIT | {"seed": 2}, False, "repeated-game"),
        (KIT | {"seed": 1}, KIT | {"seed": 1}, False, "copied-games"),
        (KIT | {"seed": 1}, KIT, False, "copied-games"),
        ({"seed": 1}, {"seed": 1, "condition": "B"}, False, "repeated-game"),
        ({}, {"condition": "B"}, False, "copied-games"),
        ({}, {"turns": b"other", "play": b"other", "wording": b"other"}, False, None),
        (LISTED, LISTED | {"model_white": False}, True, None),
        (LISTED, LISTED | {"condition": "B"}, True, None),
        (LISTED, LISTED, True, "copied-games"),
        (LISTED, LISTED | {"model_white": False}, False, "copied-games"),
        (LISTED, {"source": "games.pgn:9", "model_white": False}, True, "copied-games"),
        ({}, {"model_white": False}, True, "copied-games"),
    ],
)
def test_what_excuses_a_long_game_that_repeats_another(first, second, is_chess, outcome):
    found = add_games(first, second, is_chess=is_chess)
    assert codes(found.gaps + found.reservations) == ([outcome] if outcome else [])
    notes = [(note.game, note.file, note.line, note.source) for note in found.notes]
    assert notes == ([("g2", "log", 2, second.get("source"))] if outcome else [])


def test_short_games_that_the_kit_played_from_their_own_seeds_are_no_suspects():
    found = add_games(KIT | {"seed": 1}, KIT | {"seed": 2}, plies=19, among=2)
    assert (codes(found.gaps), codes(found.reservations)) == ([], ["repeated-game"])


@pytest.mark.parametrize(
    ("second", "plies"), [({"turns": b"other", "wording": b"other"}, 20), ({"condition": "B"}, 19)]
)
def test_other_turns_or_a_short_game_of_another_condition_repeat_nothing(second, plies):
    assert add_games({}, second, plies=plies, among=1) == Stage()


def test_a_fifth_of_the_games_may_be_alike():
    found = add_games({"seed": 1}, {"seed": 2}, plies=19, among=5)
    assert (found.gaps, found.reservations) == ((), ())


SILENT = {"has_responses": False}


@pytest.mark.parametrize(
    ("games", "among", "message"),
    [
        (
            [{}] * 2,
            10,
            "In A, 1 game cannot be counted as new, having the turns and responses of another, "
            "word for word: g2 repeats g1.",
        ),
        ([SILENT] * 2, 10, "In A, 1 game was played before, turn for turn: g2 repeats g1."),
        (
            [SILENT] * 3,
            3,
            "In A, 2 games were played before, turn for turn: g2 repeats g1, g3 repeats g1. "
            "2 of the 3 games of A have the moves of an earlier game: g2, g3.",
        ),
    ],
)
def test_what_repeats_are_told_as(games, among, message):
    found = add_games(*games, has_beliefs=False, among=among)
    assert [told.message for told in found.gaps + found.reservations] == [message]


def test_ten_copies_are_named():
    [gap] = add_games(*[{}] * 13).gaps
    assert (gap.message.count("repeats"), len(gap.games)) == (10, 13)


def test_the_other_side_of_a_game_of_chess_is_no_repeat(tmp_path):
    white = game(LONG, source="games.pgn:1")
    games = [white, white | {"game": "A-2", "model_color": "black"}]
    assert verify.check(release(tmp_path, games, None, {"variant": "chess"})).notes == []
