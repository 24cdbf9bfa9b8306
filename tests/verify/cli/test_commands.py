"""What the commands do: their output, their exit status, and what they refuse."""

import io
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import chess.pgn
import pytest

import verify
from tests.builders import KIT, QUIET, belief, believing, game, release, saved
from verify.release.validation import schema_fault

SCORED = game(at={9: {"belief": belief(d5=0.5, e8=0.3, other=0.2)}})


def test_findings_come_a_few_of_each_unless_all_are_asked_for(tmp_path, cli):
    folder = release(tmp_path, [game(name=f"A-{n}", at={3: {"move": "a2a5"}}) for n in range(5)])
    brief = cli("check", folder).out
    assert "illegal-move  games/A.jsonl:1  game A-0, ply 3" in brief
    assert f"See it: verify-release replay {folder} A-0 --ply 3" in brief
    assert "2 more illegal-move" in brief
    assert cli("check", folder, "-v").out.count("See it:") == 5


def test_replay_tells_each_ply(tmp_path, cli):
    folder = release(tmp_path, [SCORED])
    told = verify.replay_game(folder, "A-1").plies
    assert (told[7]["shift"], told[8]["san"], told[8]["opportunity"]) == ("d7", "exd5", "taken")
    assert told[8]["regents"] == {"white": "e1", "black": "d5"}
    assert told[8]["r1"] == {"events": 2, "delta": pytest.approx(0.34 - 226 / 256)}
    assert "*d5 0.5, e8 0.3, other 0.2" in cli("replay", folder, "A-1").out
    assert "5  .  .  . [p] .  .  .  ." in cli("replay", folder, "A-1", "--ply", 9).out


def test_replay_shows_the_board_where_a_game_breaks(tmp_path, cli):
    folder = release(tmp_path, [game(at={3: {"move": "a2a5"}}), game(QUIET, "A-2")])
    ran = cli("replay", folder, "A-1")
    assert ran.code == 1
    assert "Before ply 3" in ran.out
    assert "a2a5 is not a move of the pawn" in ran.out
    assert cli("replay", folder, "A-2").code == 0


def test_replay_and_recompute_check_the_digests_of_what_they_read(tmp_path, cli):
    folder = release(tmp_path, [game(), game(name="B-1")])
    with (folder / "games/B.jsonl").open("a") as log:
        log.write("\n")
    assert (cli("replay", folder, "A-1").code, cli("replay", folder, "B-1").code) == (0, 1)
    assert cli("recompute", folder, "A/games").code == 0
    assert cli("recompute", folder, "--recipe", "games", "--of", "B").code == 1


def test_pgn_is_read_by_python_chess(tmp_path, cli):
    read = chess.pgn.read_game(io.StringIO(cli("replay", release(tmp_path), "A-1", "--pgn").out))
    assert (read.errors, read.headers["Result"], read.end().ply()) == ([], "1-0", 9)


def test_recompute_takes_a_prefix_and_prints_the_reports_shape(cli):
    report = json.loads(cli("recompute", "example", "table1/E", "--json").out)
    assert schema_fault(report, "report") is None
    assert (report["verdict"], len(report["cells"]), report["basis"]["games"]) == (
        "verified",
        8,
        24,
    )


def test_recompute_shows_value_population_and_recipe(tmp_path, cli):
    folder = release(tmp_path, believing([0.5]), "m,r1,A,,model,0.25")
    out = cli("recompute", folder, "m").out
    assert "A: 1 game, 1 ply, 1 event" in out
    assert "Brier loss on the squares that it names" in out
    assert "Set by hand: min_ply=10" in cli("recompute", folder, "m", "--set", "min_ply=10").out
    fields = cli("recompute", folder, "--recipe", "r1", "--of", "A", "--json")
    assert (fields.code, json.loads(fields.out)["fields"]["events"]) == (0, 1)


def test_cells_lists_those_under_a_prefix(cli):
    lines = cli("cells", "example", "table1/A/r1").out.splitlines()
    assert [line.split()[0] for line in lines[2:]] == [
        f"table1/A/r1{end}" for end in ("", "/lo", "/hi", "/label")
    ]
    assert len(cli("cells", "example", "table1/A/events").out.splitlines()) == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "exampel"], "Did you mean example"),
        (["check", "example", "--claims", "papr"], "Did you mean paper?"),
        (["replay", "example", "A-001"], "Did you mean A-0"),
        (["replay", "example", "hist20-0001", "--ply", "999"], "There is no ply 999"),
        (["replay", "paper", "A-0001"], "not published"),
        (["recompute", "example", "tabel1"], "Did you mean table1"),
        (["recompute", "example", "table1", "--set", "minply=3"], "Did you mean min_ply"),
        (["recompute", "example", "--recipe", "captur", "--of", "A"], "Did you mean capture"),
        (["recompute", "example", "--recipe", "r1", "--of", "tera"], "Did you mean terra"),
        (["recompute", "example"], "Name some cells"),
        (["explain", "ilegal-move"], "Did you mean illegal-move"),
        (["check", "example", "--jsn"], "--json"),
    ],
)
def test_an_unknown_name_gets_the_nearest(cli, arguments, words):
    ran = cli(*arguments)
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err


def test_a_crash_never_passes_for_a_verdict(tmp_path, cli, monkeypatch):
    monkeypatch.delenv("VERIFY_RELEASE_DEBUG", raising=False)
    monkeypatch.setattr("verify.verdict.run.replay_logs", lambda *_: 1 / 0)
    ran = cli("check", release(tmp_path))
    assert (ran.code, ran.out) == (4, "")
    assert "Traceback" not in ran.err


def test_help_does_not_import_numpy():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", *KIT[1:], "--help"], capture_output=True
    )
    assert ran.returncode == 0
    assert b"click" in ran.stderr
    assert b"numpy" not in ran.stderr


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*KIT, "cells", "paper"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")


@pytest.mark.slow
def test_a_terminal_gets_progress_and_ctrl_c_ends_quietly(tmp_path):
    folder = release(tmp_path, [game(name=f"A-{n}") for n in range(40_000)])
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(
        [*KIT, "check", folder],
        stdout=theirs,
        stderr=theirs,
        env=environment,
        # Tests that were started in the background hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    seen = b""
    while b"Replaying games" not in seen:
        seen += os.read(ours, 4096)
    process.send_signal(signal.SIGINT)
    with suppress(OSError):  # how a terminal tells of its end
        while chunk := os.read(ours, 4096):
            seen += chunk
    os.close(ours)
    assert (process.wait(), b"Traceback" in seen) == (130, False)


@pytest.mark.parametrize(
    "command",
    [
        "check example --claims mine.csv --html mine.csv",
        "check example --manuscript mine.csv --html ./mine.csv",
        "recompute example a --claims mine.csv --events mine.csv",
        "tables paper --blank --out mine.csv",
    ],
)
def test_no_output_replaces_what_a_user_typed(tmp_path, cli, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    typed = "cell,recipe,of,options,field,printed\na,r1,A,,delta,+0.0301\n"
    (tmp_path / "mine.csv").write_text(typed)
    assert cli(*command.split()).code == 2
    assert (tmp_path / "mine.csv").read_text() == typed


@pytest.mark.parametrize("option", ["--html", "--statement"])
def test_no_output_replaces_a_file_that_the_manuscript_includes(tmp_path, cli, option):
    part = saved(tmp_path / "part.tex", "We played 1 game.")
    main = saved(tmp_path / "main.tex", r"\begin{document}\input{part}\end{document}")
    ran = cli("check", release(tmp_path / "r"), "--manuscript", main, option, part)
    assert (ran.code, part.read_text()) == (2, "We played 1 game.")


def test_no_output_replaces_built_in_claims_or_given_conclusions(tmp_path, cli, monkeypatch):
    built_in = release(tmp_path / "built-in")
    known = verify.release.opened.known_releases() | {"mine": built_in}
    monkeypatch.setattr("verify.cli.outputs.known_releases", lambda: known)
    given = saved(tmp_path / "c.csv", "conclusion,statement,test\nc,So.,A/games > 0")
    folder = release(tmp_path / "r")
    for arguments in (
        ["--claims", "mine", "--statement", built_in / "claims.csv"],
        ["--conclusions", given, "--statement", given],
    ):
        ran = cli("check", folder, *arguments)
        assert (ran.code, "is read by this command" in ran.err) == (2, True)


def test_an_option_set_by_hand_is_marked_and_repeated_in_the_next_command(cli):
    ran = cli("recompute", "example", "table1/A/r1", "--set", "averaging=games")
    assert "The paper rules it out" in " ".join(ran.out.split())
    assert "recompute example table1/A/r1 --set averaging=games" in ran.out


def test_the_next_step_is_about_what_the_user_now_has(tmp_path, cli):
    copy, stopped = tmp_path / "copy", tmp_path / "study.partial"
    assert f"check {copy}\n" in cli("fetch", release(tmp_path / "r"), "--out", copy).out
    stopped.mkdir()
    (stopped / "plan.json").write_text("{}")
    assert "Repeat that command" in cli("check", stopped).err
