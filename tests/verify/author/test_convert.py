"""`convert`, from a source to a release that is checked."""

import gzip
import json
import shlex

import pytest

import verify
from tests.builders import HEADER, archive_of, saved
from tests.reference import SHARED, needs_reference

MATE = '[White "Lark (2)"] [Black "fish"] [Round "1"]\nf3 e5 g4 Qh4# 0-1\n'
FORFEIT = '[White "fish"] [Black "Moss,A"] [Termination "No reply"]\ne4 *\n'


def logs_of(out):
    conditions = json.loads((out / "release.json").read_bytes())["conditions"]
    return {
        name: [json.loads(line) for line in (out / declared["logs"][0]).read_text().splitlines()]
        for name, declared in conditions.items()
    }


def sides_of(out):
    return {
        name: [f"{game['source']} {game['model_color']}" for game in games]
        for name, games in logs_of(out).items()
    }


def test_each_player_becomes_a_condition_that_verifies(tmp_path, cli):
    source, out = saved(tmp_path / "g.pgn", MATE + FORFEIT), tmp_path / "out"
    claims = saved(tmp_path / "c.csv", HEADER + "w,games,fish,,wins,2\nf,games,Moss-A,,forfeits,1")
    ran = cli("convert", source, out, "--claims", claims, "--forfeit", "termination=no repl?")
    assert ran.code == 0
    assert sides_of(out) == {
        "Lark-2": ["g.pgn:1 white"],
        "fish": ["g.pgn:1 black", "g.pgn:3 white"],
        "Moss-A": ["g.pgn:3 black"],
    }
    assert verify.check(out).verdict == "verified"


def test_conditions_take_the_sides_that_fit_in_an_archive(tmp_path, cli):
    files = {"b/1.PGN": MATE.encode(), "a/2.pgn.gz": gzip.compress(FORFEIT.encode() * 2)}
    files |= {"a/._2.pgn": b"\0", "notes.txt": b"e4", "c.pgn": b"d4 1-0"}
    source = saved(tmp_path / "g.zip", archive_of(files, "zip", prefix="study/"))
    rules = ["A:player=moss,a,path=a/*", "A:Round=*,color=white", "B:opponent=Lark (?)"]
    options = [word for rule in rules for word in ("--condition", rule)]
    assert cli("convert", source, tmp_path / "out", *options).code == 0
    assert sides_of(tmp_path / "out") == {
        "A": ["a/2.pgn.gz:1 black", "a/2.pgn.gz:3 black", "b/1.PGN:1 white"],
        "B": ["b/1.PGN:1 black"],
    }
    design = json.loads((tmp_path / "out/release.json").read_bytes())
    assert list(design["converted_from"]) == ["a/2.pgn.gz", "b/1.PGN", "c.pgn"]
    assert "1 of" in design["caveat"]


def test_a_link_is_converted_like_a_file(tmp_path, cli, server):
    server.put("/games.pgn", MATE.encode())
    assert cli("convert", f"{server.url}/games.pgn?token=SECRET", tmp_path / "out").code == 0
    assert sides_of(tmp_path / "out")["fish"] == ["games.pgn:1 black"]
    assert "SECRET" not in (tmp_path / "out/release.json").read_text()


@pytest.mark.parametrize(
    ("text", "options", "named"),
    [
        (MATE + "e4 {", [], "g.pgn:3"),
        (MATE + '[White "lark 2"] e4 *', [], "Lark (2)"),
        (MATE + "Nf3 Nf6 Ng1 Ng8 " * 2501, [], "10,000"),
        ("{nothing}", [], "g.pgn"),
        (MATE, ["--condition", "A:player=Lark"], "fish"),
        (MATE, ["--condition", "../A:player=*"], "../A"),
        (MATE, ["--condition", "A:player=*", "--condition", "a:player=*"], "letter case"),
        (MATE, ["--condition", "player=*"], "NAME:KEY=PATTERN"),
        (MATE, ["--forfeit", "illegal"], "TAG=PATTERN"),
        (MATE, ["--claims", "absent.csv"], "absent.csv"),
    ],
    ids=range(10),
)
def test_a_refusal_names_its_cause_and_writes_nothing(tmp_path, cli, text, options, named):
    source = saved(tmp_path / "g.pgn", text)
    ran = cli("convert", source, tmp_path / "out", *options)
    assert (ran.code, named in ran.err, list(tmp_path.iterdir())) == (2, True, [source])


def test_a_link_that_leads_out_of_the_source_is_not_followed(tmp_path, cli):
    (tmp_path / "source").mkdir()
    saved(tmp_path / "source/a.pgn", MATE)
    (tmp_path / "source/b.pgn").symlink_to(saved(tmp_path / "private.pgn", MATE))
    ran = cli("convert", tmp_path / "source", tmp_path / "out")
    assert (ran.code, "b.pgn" in ran.err) == (2, True)


def test_the_writer_follows_ordinary_chess_from_its_start(tmp_path):
    claims = saved(tmp_path / "c.csv", HEADER + "s,games,A,,stalemate,1")
    with verify.ReleaseWriter(tmp_path / "out", name="n", claims=claims) as writer:
        writer.add_condition("A", variant="chess", games=1)
        writer.add_game(
            "A-1",
            condition="A",
            model_color="black",
            start="3k3K/8/8/8/8/8/q7/8 b - - 0 84",
            plies=[{"move": "Qf7"}],
            termination=None,
            reason="no move",
        )
    [game] = logs_of(tmp_path / "out")["A"]
    assert (game["plies"][0]["move"], game["result"]["reason"]) == ("a2f7", "no move")
    assert verify.check(tmp_path / "out").verdict == "verified"


def shared_cases():
    path = SHARED / "chess/expected.json"
    return json.loads(path.read_bytes())["pgn"] if path.is_file() else {}


@needs_reference
@pytest.mark.parametrize("name", shared_cases())
def test_the_reference_cases(tmp_path, cli, monkeypatch, name):
    expected, out = shared_cases()[name], tmp_path / "out"
    monkeypatch.chdir(SHARED / "chess")
    ran = cli("convert", f"pgn/{name}", out, *expected["args"])
    assert ran.code == expected["exit"]
    if ran.code:
        assert all(str(word) in ran.err for word in expected["says"]) and not out.exists()
        return
    assert sides_of(out) == {
        name: wanted["sides"] for name, wanted in expected["conditions"].items()
    }
    design = json.loads((out / "release.json").read_bytes())
    assert sorted(design["converted_from"].values()) == sorted(expected["digests"])
    assert ("caveat" in design) == bool(expected["left_out"])
    for games in logs_of(out).values():
        for game in games:
            wanted, result = expected["games"][game["source"]], game["result"]
            assert [ply["move"] for ply in game["plies"]] == wanted["moves"].split()
            assert (game.get("start"), result["winner"]) == (wanted["start"], wanted["winner"])
            assert wanted["termination"] in (None, result["termination"])
            if wanted["reason"] is not None:
                assert set(wanted["reason"].split()) <= set(result["reason"].split())

    report = verify.check(out)
    found = [(finding.code, finding.condition, finding.line) for finding in report.findings]
    assert found == [(f["code"], f["condition"], f["line"]) for f in expected["findings"]]
    if "reservations" in expected:
        kinds = ("cut-games", "played-past-draw", "repeated-game")
        found = [(r.code, r.condition) for r in report.reservations if r.code in kinds]
        assert sorted(found) == sorted(
            (r["code"], r["condition"]) for r in expected["reservations"]
        )
        assert report.to_json()["basis"]["winners_on_trust"] == expected["winners_on_trust"]


@needs_reference
@pytest.mark.parametrize(("name", "matches"), [("llm-chess", 10), ("chess-llm-benchmark", 40)])
@pytest.mark.slow
def test_a_public_benchmark_verifies_by_its_readme(tmp_path, cli, monkeypatch, name, matches):
    monkeypatch.chdir(SHARED / "public" / name)
    readme = (SHARED / "public" / name / "README.md").read_text().replace("\\\n", "")
    command = next(line for line in readme.splitlines() if "verify-release convert" in line)
    _, *arguments = shlex.split(command)
    assert cli(*(tmp_path / "out" if word == "OUT" else word for word in arguments)).code == 0
    report = verify.check(tmp_path / "out")
    assert report.verdict == "verified"
    assert [cell.verdict for cell in report.cells].count("match") == matches
