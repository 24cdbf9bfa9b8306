"""The reader of logs: which lines it gives, where they stand, and why a line is no game."""

import gzip
import json

import pytest

import verify
from replay.rules import Rules
from tests.builders import QUIET, game, log_of, release, with_log
from verify.limits import MIB
from verify.verdict.game import LogContext
from verify.verdict.reader import Log, games_of, logs_of, read_game, turn_only

FIRST, SECOND = "games/1.jsonl", "games/2.jsonl"
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
CONTEXT = LogContext(FIRST, "A", Rules.from_readings({}), False, "incoherent")
ONLY_IN_CHESS = 'which is allowed only where the condition declares `variant` as "chess".'


@pytest.fixture
def opened(tmp_path):
    """Two logs. The first has a blank line, and then a line of junk, between its two games."""
    files = {
        "games/A.jsonl": None,
        FIRST: log_of([game(name="A-1")]) + b"\njunk\n" + log_of([game(name="A-2")]),
        SECOND: log_of([game(name="A-3")]),
    }
    declared = {"logs": [FIRST, SECOND], "max_plies": 50, "beliefs": True, "opponent": "tier1"}
    readings = {"dead_squares": "r1_only"}
    return verify.open_release(release(tmp_path, None, None, declared, files, readings=readings))


def places(games):
    return [(logged.record["game"], logged.context.file, logged.line) for logged in games]


def test_a_log_carries_what_its_condition_declares(opened):
    rules = Rules.from_readings({}, max_plies=50)
    assert Log(opened, "A", FIRST).context == (FIRST, "A", rules, True, "r1_only", True, "regent")


def test_valid_games_come_in_order_with_their_files_and_lines(opened):
    expected = [("A-1", FIRST, 1), ("A-2", FIRST, 4), ("A-3", SECOND, 1)]
    assert places(games_of(opened, "A")) == expected
    log = Log(opened, "A", FIRST)
    assert (places(log.games()), log.fault) == (expected[:2], None)


@pytest.mark.parametrize("wanted", [(0, FIRST, 1), (2, FIRST, 4), (3, SECOND, 1)])
def test_a_game_is_chosen_by_its_index_among_the_lines_and_by_its_place(opened, wanted):
    [(_, file, line)] = places(games_of(opened, "A", lambda *place: place == wanted))
    assert (file, line) == wanted[1:]


def test_only_the_lines_asked_for_are_read(opened):
    first, second = logs_of(opened, "A", only_lines={(FIRST, 3), (SECOND, 4)})
    assert [(number, line.strip()) for number, line in first.lines()] == [(3, b"junk")]
    assert list(second.lines()) == []


def test_a_missing_log_has_no_lines_and_says_why(opened):
    log = Log(opened, "A", "games/3.jsonl")
    assert (list(log.lines()), str(log.fault)) == ([], "The log is missing.")


def test_compression_under_another_name_is_a_fault_only_if_the_name_is_trusted(tmp_path):
    opened = verify.open_release(with_log(tmp_path, FIRST, gzip.compress(log_of([game()]))))
    assert places(Log(opened, "A", FIRST).games()) == [("A-1", FIRST, 1)]
    trusting = Log(opened, "A", FIRST, trust_name=True)
    assert list(trusting.games()) == []
    assert trusting.fault is not None


@pytest.mark.parametrize(("line_bytes", "lines"), [(2, 1200), (MIB // 4, 5)])
def test_batches_are_bounded_whether_lines_are_tiny_or_long(tmp_path, line_bytes, lines):
    log = (b"x" * (line_bytes - 1) + b"\n") * lines
    batches = Log(verify.open_release(with_log(tmp_path, FIRST, log)), "A", FIRST).batches()
    sizes = [len(batch.lines) for batch in batches]
    assert (len(sizes), sum(sizes)) == (3, lines)


@pytest.mark.parametrize(
    ("variant", "logged", "message"),
    [
        ("regent", game(result=(None, None)), f"result.termination is null, {ONLY_IN_CHESS}"),
        (
            "regent",
            game(start=START),
            f"The game gives a starting position in `start`, {ONLY_IN_CHESS}",
        ),
        ("chess", game(QUIET, start=17), "start is 17, but must be a FEN."),
        ("chess", game(QUIET, start="e4"), 'start is "e4". The starting position is not a FEN.'),
    ],
)
def test_a_game_that_does_not_fit_its_variant_is_told_why(variant, logged, message):
    found = read_game(json.dumps(logged).encode(), 7, CONTEXT._replace(variant=variant))
    assert (found.code, found.file, found.line, found.condition) == ("schema", FIRST, 7, "A")
    assert found.message == message


def test_a_game_of_another_condition_is_no_game_of_this_log():
    assert read_game(log_of([game(name="B-1")]), 1, CONTEXT).code == "schema"


def test_a_bare_turn_keeps_only_its_number_shift_and_move():
    ply = {"ply": 3, "move": "a2a3", "fen": START, "belief": {"raw": ""}}
    assert turn_only(ply) == {"ply": 3, "shift": None, "move": "a2a3"}
