"""A check of part of a release has the same stages as a whole one, and says how far it is."""

import json

import pytest

import verify
from tests.builders import believing, codes, game, release, saved
from verify.findings import describe_log_findings
from verify.release.ledger import read_ledger
from verify.verdict.request import Request
from verify.verdict.run import check, examine

GAMES = believing([0.5, 0.6]) + believing([0.7], "B")
ROWS = "a,r1,A,,label,contradicts\nb,games,B,,games,1"
CELLS = [("Resampling games", 0, None), ("Recomputing cells", 0, 2), ("Recomputing cells", 1, 2)]


@pytest.fixture
def opened(tmp_path):
    return verify.open_release(release(tmp_path, GAMES, ROWS))


def test_progress_counts_files_games_and_cells(opened):
    whole, part = [], []
    ledger = read_ledger(opened)
    check(opened, ledger, [], Request(progress=lambda *step: whole.append(step)))
    check(opened, ledger, [], Request(only=["B"], progress=lambda *step: part.append(step)))
    assert whole == [
        *[("Hashing files", done, 5) for done in range(5)],
        *[("Replaying games", done, 3) for done in (2, 3)],
        *CELLS,
    ]
    assert part == [
        *[("Hashing files", done, 5) for done in (0, 2, 3, 4)],
        ("Replaying games", 1, 1),
        *CELLS,
    ]


def test_examining_some_conditions_replays_only_those(opened):
    steps = []
    report = examine(opened, ["B"], progress=lambda *step: steps.append(step))
    assert (list(report.conditions), report.is_partial, report.cells) == (["B"], True, [])
    assert ("Replaying games", 1, 1) in steps


def test_a_part_reads_only_its_own_logs_and_keeps_their_reservations(tmp_path):
    saved(release(tmp_path, GAMES, ROWS) / "games/B.jsonl", "")
    report = verify.recompute(tmp_path, "a")
    assert (report.verdict, codes(report.reservations)) == ("verified", ["few-games"])
    assert verify.recompute(tmp_path, "b").verdict == "failed"


def test_a_partial_check_names_each_kind_of_finding_once(tmp_path):
    folder = release(tmp_path, [game("e2e5"), game("e2e6", "A-2")])
    saved(folder / "claims.csv", "")
    assert describe_log_findings(examine(verify.open_release(folder)).log_findings) == (
        "These logs have 3 errors (digest-mismatch, illegal-move)."
    )


def test_an_unclaimed_quantity_has_its_fields_in_the_json(tmp_path, cli):
    folder = release(tmp_path, GAMES, ROWS, title="A title")
    ran = cli("recompute", folder, "--recipe", "r1", "--of", "A", "--json")
    document = json.loads(ran.out)
    assert (ran.code, document["release"]["title"]) == (0, "A title")
    assert document["fields"]["model"] == pytest.approx(0.205)
    assert document["population"] == [{"of": "A", "games": 2, "plies": 2, "events": 2}]
    assert (document["explanations"], document["conclusions"]) == ([], [])
