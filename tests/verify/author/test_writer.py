"""`ReleaseWriter`, and the manual's adapters that use it."""

import hashlib
import json
import os
import subprocess
import sys

import numpy as np
import pytest

import verify
from tests.builders import (
    WHITE_WINS,
    belief,
    copy_of,
    game,
    release,
    saved,
)
from tests.reference import ROOT, SHARED, known_answers, needs_reference

SAN = ["e4", "a6", "a3", "b6", "b3", "c6", "c3", "d5", "exd5"]


def write(folder, plies, **keys):
    with verify.ReleaseWriter(folder, name="test") as writer:
        writer.add_condition("A", games=1, beliefs=False)
        keys = {"termination": "unfinished", "model_color": "white"} | keys
        writer.add_game("A-1", condition="A", plies=plies, **keys)
    return json.loads((folder / "games/A.jsonl").read_bytes())


def adapt(script, source, folder):
    command = [sys.executable, ROOT / "docs/examples" / script, source, folder / "out"]
    subprocess.run(command, check=True)
    return folder / "out"


@needs_reference
@pytest.mark.parametrize(("layout", "fault"), known_answers("foreign/expected.json"))
@pytest.mark.slow
def test_the_manuals_adapters_give_the_expected_cells_and_faults(layout, fault, tmp_path_factory):
    script = {"per-ply": "from_plies.py", "per-game": "from_games.py"}[layout]
    clean, faulty = (
        verify.check(
            adapt(script, SHARED / "foreign" / layout / kind, tmp_path_factory.mktemp(kind)),
            claims=SHARED / "foreign/claims.csv",
        )
        for kind in ("clean", "faulty")
    )
    assert (clean.verdict, {cell.verdict for cell in clean.cells}) == ("verified", {"match"})
    [finding] = faulty.findings
    assert fault.items() <= finding.to_json().items()
    assert "C" in finding.source


@pytest.mark.parametrize(
    ("script", "source"),
    [
        ("from_plies.py", "per-ply"),
        ("from_games.py", "per-game"),
        ("from_table.py", "table.csv.gz"),
    ],
)
@pytest.mark.slow
def test_each_sample_gives_the_same_numbers(tmp_path, script, source):
    out = adapt(script, ROOT / "docs/samples" / source, tmp_path)
    report = verify.check(out, claims=ROOT / "docs/samples/claims.csv")
    assert (report.verdict, {cell.verdict for cell in report.cells}) == ("verified", {"match"})


@needs_reference
def test_a_real_log_of_two_language_models_replays(tmp_path):
    log = SHARED / "public/llm/kaggle-chess-replay.json"
    report = verify.check(adapt("from_kaggle.py", log, tmp_path))
    assert report.findings == []
    assert report.counts["plies"] == report.counts["positions"] == 50
    assert report.counts["winners_on_trust"] == 0


def test_san_becomes_uci_and_nothing_is_added(tmp_path):
    plies = [{"move": move, "shift": "d7" if move == "d5" else None} for move in SAN]
    logged = write(tmp_path / "r", plies, termination="regent_capture", winner="white")
    assert logged == game(WHITE_WINS)


def test_san_is_read_in_the_movers_mode(tmp_path):
    moves = ["e4", "e5", "a3", "a6", "b3", "Qh4"]
    pinned = [{"move": move} for move in [*moves, "f3"]]
    assert write(tmp_path / "king", pinned)["plies"][-1]["move"] == "f3"
    pinned[-1]["shift"] = "a1"
    assert write(tmp_path / "regent", pinned)["plies"][-1]["move"] == "f2f3"


@pytest.mark.parametrize(
    ("given", "logged"),
    [
        ({"candidates": {"e8": 0.5, "OTHER": 0.5}}, belief(0.5, e8=0.5)),
        ({"candidates": [("e8", np.float32(0.5))], "other": 0.5}, belief(0.5, e8=0.5)),
        ({"candidates": {"e8": 1}, "other": None}, belief(e8=1)),
        (belief(e8=7), belief(e8=7)),
        ("any text", {"raw": "any text"}),
    ],
)
def test_each_form_of_a_belief(tmp_path, given, logged):
    [ply] = write(tmp_path / "r", [{"move": "e4", "belief": given, "probes": [given]}])["plies"]
    assert ply["belief"] == ply["probes"][0] == logged


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ({"move": "Nf6"}, "illegal-move"),
        ({"move": "d2d5"}, "illegal-move"),
        ({"shift": "a1"}, "illegal-shift"),
        ({"opponent_regent": "d8"}, "regent-mismatch"),
        ({"ply": 4}, "ply-sequence"),
        ({"belief": {"candidates": {"e8": 0.5}, "status": "well_formed"}}, "belief-status"),
    ],
)
def test_a_fault_in_the_source_reaches_the_check_with_its_place(tmp_path, fault, code):
    plies = [{"move": "e4"}, {"move": "e5"}, {"move": "d4", "source": "log:3"} | fault]
    write(tmp_path / "r", [*plies, {"move": "exd4"}])
    [finding] = verify.check(tmp_path / "r").findings
    assert (finding.code, finding.ply, finding.source) == (code, 3, "log:3")


@pytest.mark.parametrize(
    ("plies", "keys", "error", "message"),
    [
        ([{"move": "e4", "shfit": "a1"}], {}, verify.VerifyError, "ply 1 of game A-1.*shift"),
        ([{"move": "e4", "belief": {"e8": 1}}], {}, verify.VerifyError, "belief of ply 1"),
        ([{"fen": "8/8"}], {}, verify.VerifyError, "no `move`"),
        ([{"move": object()}], {}, verify.VerifyError, "not JSON"),
        ([], {"colour": "white"}, TypeError, "colour"),
        (map(open, ["no such file"]), {}, FileNotFoundError, "no such file"),
    ],
)
def test_a_failure_is_named_and_leaves_nothing(tmp_path, plies, keys, error, message):
    with pytest.raises(error, match=message):
        write(tmp_path / "r", plies, **keys)
    assert list(tmp_path.iterdir()) == []


def test_the_writer_refuses_a_full_folder_a_bad_name_and_an_empty_release(tmp_path):
    with pytest.raises(verify.VerifyError, match="there already"):
        write(release(tmp_path / "full"), [])
    refused = pytest.raises(verify.VerifyError, match=r"not valid|not a valid")
    with refused, verify.ReleaseWriter(tmp_path / "r", name="test") as writer:
        writer.add_condition("../out")
    with pytest.raises(verify.VerifyError), verify.ReleaseWriter(tmp_path / "r", name="test"):
        pass
    assert os.listdir(tmp_path) == ["full"]  # noqa: PTH208


def test_sources_are_recorded_shown_and_held_to_their_own_manifest(tmp_path, cli):
    source = copy_of(ROOT / "docs/samples/per-ply", tmp_path / "source")
    digest = hashlib.sha256((source / "results.csv").read_bytes()).hexdigest()
    out = adapt("from_plies.py", source, tmp_path)
    assert verify.check(out).to_json()["basis"]["converted_from"]["results.csv"] == digest
    assert "MANIFEST.sha256" in cli("check", out, "-v").out
    saved(source / "results.csv", "changed")
    refused = pytest.raises(verify.VerifyError, match=r"results.csv \(another digest\)")
    with refused, verify.ReleaseWriter(tmp_path / "r", name="test") as writer:
        writer.add_sources(source.iterdir(), manifest=source / "MANIFEST.sha256")
