"""The stage that replays the logs: what it counts, what it lacks, and where it stops reading."""

import gzip
import hashlib
from dataclasses import replace

import pytest

import verify
from tests.builders import QUIET, belief, believing, codes, game, log_of, release, saved, with_log
from verify.limits import LIMITS
from verify.verdict import logs as stage
from verify.verdict import reader
from verify.verdict.files import hash_files
from verify.verdict.request import Request

LOG = "games/A.jsonl"
BROKEN = game("e2e5", "A-broken")


def replayed(folder, watched=(), **request):
    opened = verify.open_release(folder)
    return stage.replay_logs(opened, hash_files(opened), Request(**request), watched)


def places(findings):
    return [(found.code, found.file, found.line, found.condition) for found in findings]


@pytest.fixture
def line_batches(monkeypatch):
    """Make each line a batch of its own."""
    monkeypatch.setattr(reader, "_BATCH_BYTES", 1)


def test_games_are_counted_by_what_became_of_them(tmp_path):
    log = log_of([game(calls=[{}]), game(QUIET, "A-2", model_color="black"), BROKEN]) + b"junk"
    logs = replayed(with_log(tmp_path, LOG, log))
    totals = logs.totals["A"]
    expected = {"games": 3, "games_with_calls": 1, "broken_games": 1, "invalid_lines": 1}
    assert expected.items() <= totals.counts.items()
    assert (totals.white, totals.unread, totals.conduct.games) == (2, 1, 3)
    assert logs.conditions["A"].corpus.names == ["A-1", "A-2"]
    assert logs.lacking == {"A": "2 games of A did not replay to the end."}
    assert logs.only_lack_games == {"A"}


def test_a_log_is_read_up_to_a_line_that_is_too_long(tmp_path, monkeypatch):
    monkeypatch.setattr("verify.files.LIMITS", replace(LIMITS, line_bytes=1000))
    logs = replayed(with_log(tmp_path, LOG, log_of([game()]) + b"x" * 1001))
    assert places(logs.findings) == [("file-unreadable", LOG, 2, "A")]
    assert (logs.counts["games"], logs.totals["A"].unread) == (1, None)
    assert logs.only_lack_games == set()


def test_a_logs_name_is_trusted_unless_the_log_has_changed_since_it_was_sealed(tmp_path):
    packed = gzip.compress(log_of([game()]))
    assert codes(replayed(with_log(tmp_path, LOG, packed)).findings) == ["file-unreadable"]
    saved(release(tmp_path) / LOG, packed)
    assert replayed(tmp_path).conditions["A"].corpus.names == ["A-1"]


def test_a_missing_log_is_not_reported_again(tmp_path):
    logs = replayed(release(tmp_path, files={LOG: None}))
    assert (logs.findings, list(logs.lacking)) == ((), ["A"])


def test_a_condition_without_logs_lacks_them(tmp_path):
    logs = replayed(release(tmp_path, declared={"logs": []}, files={LOG: None}))
    assert (codes(logs.gaps), list(logs.lacking)) == (["logs-unpublished"], ["A"])


@pytest.mark.parametrize(("document", "compared"), [("rules", 1), (None, 0)])
def test_a_rules_document_is_counted_or_lacking(tmp_path, document, compared):
    games = [game(revisions={"rules": hashlib.sha256(b"rules").hexdigest()})]
    declared = {"rules": "rules.md", "revisions": games[0]["revisions"]}
    logs = replayed(release(tmp_path, games, None, declared, {"rules.md": document}))
    assert (logs.counts["rules_documents"], logs.counts["revisions"]) == (compared, 1)
    assert ("A" in logs.lacking_rules) == (document is None)


def test_copied_games_are_a_gap_of_the_stage(tmp_path):
    assert codes(replayed(release(tmp_path, believing([0.5, 0.5]))).gaps) == ["copied-games"]


def test_only_the_conditions_and_lines_asked_for_are_replayed(tmp_path):
    folder = release(tmp_path, [game(), game(QUIET, "A-2"), game(name="B-1")])
    logs = replayed(folder, only=["A"], only_lines={(LOG, 2)})
    assert {name: found.corpus.names for name, found in logs.conditions.items()} == {"A": ["A-2"]}


@pytest.mark.parametrize("batch_bytes", [1, 100_000])
def test_findings_come_in_the_order_of_the_log(tmp_path, monkeypatch, batch_bytes):
    monkeypatch.setattr(reader, "_BATCH_BYTES", batch_bytes)
    games = [BROKEN, game(), game(QUIET), game("e2e6", "A-2"), game("e2e4")]
    assert places(replayed(release(tmp_path, games)).findings) == [
        ("illegal-move", LOG, 1, "A"),
        ("duplicate-game", LOG, 3, "A"),
        ("illegal-move", LOG, 4, "A"),
        ("duplicate-game", LOG, 5, "A"),
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_reading_stops_at_the_limit_of_invalid_lines(tmp_path, monkeypatch, line_batches, jobs):
    monkeypatch.setattr(stage, "LIMITS", replace(LIMITS, invalid_lines=2))
    logs = replayed(with_log(tmp_path, LOG, b"junk\n" * 5 + log_of([game()])), jobs=jobs)
    assert places(logs.findings) == [
        ("schema", LOG, 1, "A"),
        ("schema", LOG, 2, "A"),
        ("file-unreadable", LOG, None, "A"),
    ]
    assert logs.counts["games"] == 0


@pytest.mark.parametrize(("declared", "total"), [({}, 3), ({"games": None}, None)])
def test_progress_counts_games_against_the_declared_total(tmp_path, line_batches, declared, total):
    folder = release(tmp_path, [game(), game(QUIET, "A-2"), game(name="B-1")], None, declared)
    steps = []
    replayed(folder, progress=lambda *step: steps.append(step))
    assert list(dict.fromkeys(steps)) == [("Replaying games", done, total) for done in (1, 2, 3)]


@pytest.mark.parametrize(
    ("asked", "log_bytes", "cores", "jobs"),
    [(3, 10, 2, 3), (None, 99_999, 4, 1), (None, 100_000, 4, 4), (None, 100_000, 64, 8)],
)
def test_small_logs_get_one_job_and_others_the_cores_up_to_eight(
    tmp_path, monkeypatch, asked, log_bytes, cores, jobs
):
    monkeypatch.setattr(stage, "usable_cores", lambda: cores)
    opened = verify.open_release(with_log(tmp_path, LOG, b"\n" * log_bytes))
    assert stage.jobs_for(opened, opened.design.conditions.values(), Request(asked)) == jobs


def test_the_number_of_jobs_need_not_be_given(tmp_path):
    assert replayed(release(tmp_path), jobs=None).counts["games"] == 1


@pytest.mark.parametrize(
    ("color", "turns", "believing", "is_counted"),
    [
        ("white", "e2e4 e7e5", [2], True),
        ("white", QUIET, [4], True),
        ("black", QUIET, [1], True),
        ("black", QUIET, [3], True),
        ("white", QUIET, [], False),
        ("white", QUIET, [1, 2], False),
        ("black", "e2e4", [1], False),  # The model never had to move.
    ],
)
def test_a_game_in_which_only_the_opponent_has_beliefs_is_counted(
    tmp_path, color, turns, believing, is_counted
):
    at = {ply: {"belief": belief(e8=1)} for ply in believing}
    logs = replayed(release(tmp_path, [game(turns, at=at, model_color=color)]))
    assert logs.counts["other_side_believes"] == is_counted


@pytest.mark.parametrize(
    ("declared", "at", "has_beliefs"),
    [
        ({}, {}, False),
        ({}, {1: {"belief": belief(e8=1)}}, True),
        ({"beliefs": True}, {}, True),
        ({"beliefs": True, "variant": "chess"}, {}, False),
    ],
)
def test_a_condition_has_beliefs_if_it_declares_or_states_any(tmp_path, declared, at, has_beliefs):
    logs = replayed(release(tmp_path, [game(QUIET, at=at)], None, declared))
    assert logs.totals["A"].conduct.has_beliefs == has_beliefs


@pytest.mark.parametrize(("watched", "threats"), [((), 0), (("A",), 1)])
def test_the_opponents_turns_are_kept_only_where_it_is_watched(tmp_path, watched, threats):
    ignores_a_check = "e2e4 a7a6 a2a3 b7b6 b2b3 c7c6 c2c3 f7f6 d1h5 g7g6"
    conduct = replayed(release(tmp_path, [game(ignores_a_check)]), watched).totals["A"].conduct
    assert conduct.threats == threats
    assert [(found.code, found.ply) for found in conduct.breaches] == threats * [
        ("opponent-policy", 10)
    ]


def test_each_misspelt_key_is_reported_once_at_its_first_line(tmp_path, line_batches):
    misspelt = {1: {"FEN": "x"}}
    games = [game(), game(QUIET, "A-2", misspelt), game("e2e4", "A-3", misspelt, Seed=1)]
    logs = replayed(release(tmp_path, games))
    assert places(logs.gaps) == [("key-ignored", LOG, 2, "A"), ("key-ignored", LOG, 3, "A")]
    assert ["FEN" in logs.gaps[0].message, "Seed" in logs.gaps[1].message] == [True, True]


@pytest.mark.parametrize(
    ("second", "listed_again"),
    [
        ({"model_color": "black"}, {"A": 1}),
        ({"condition": "B"}, {"B": 1}),
        ({}, {}),
        ({"model_color": "black", "source": "games.pgn:9"}, {}),
        ({"model_color": "black", "plies": []}, {}),
    ],
)
def test_a_game_of_chess_that_is_only_listed_again_is_counted(tmp_path, second, listed_again):
    first = game(QUIET, source="games.pgn:1")
    games = [first, first | {"game": "again"} | second, game("d2d4", "A-3", source="games.pgn:5")]
    logs = replayed(release(tmp_path, games, None, {"variant": "chess"}))
    counts = {name: totals.counts["listed_again"] for name, totals in logs.totals.items()}
    assert {name: count for name, count in counts.items() if count} == listed_again
