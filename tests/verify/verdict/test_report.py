"""Whole reports of small faulty releases: every place, count and sentence that a user relies on.

With REWRITE_REPORTS=1 the files in `reports` are written anew. Read the diff.
"""

import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

import verify
from recipes.intervals import Band
from tests.builders import (
    HEADER,
    QUIET,
    WHITE_WINS,
    belief,
    believing,
    game,
    log_of,
    release,
    saved,
)
from verify.verdict.report import Causes, CellCause

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"
MATED = "e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5f7"
RAW = json.dumps(belief(e8=0.5, d8=0.5))
SPREAD = belief(**{f"{file}{rank}": 1 / 16 for file in "abcdefgh" for rank in "78"})


def numbered(games):
    return [each | {"game": f"A-{n}"} for n, each in enumerate(games, start=1)]


def broken_games(folder):
    games = [
        game(at={5: {"ply": 6}}, source={"row": 3}),
        game(at={7: {"shift": "z9", "source": "row 9"}}),
        game(at={3: {"move": "Nf3"}}),
        game(at={3: {"move": "Nf6"}}),
        game(at={3: {"move": "pass"}}),
        game(QUIET, at={3: {"move": None}}),
        game(WHITE_WINS + " h7h6"),
        game(result=("regent_capture", "black")),
        game(QUIET, result=("checkmate", "white")),
        game(MATED, result=("checkmate", "white")),
        game(QUIET, result=("unfinished", "black")),
        game(QUIET + " >", result=("unfinished", "white")),
    ]
    log = log_of(numbered(games)) + b'{\n[\n[{"a": 1}]\n{"game": "\xff"}\n'
    claims = "n,games,A,,games,12\nw,games,A,,wins,\nwins,games,A,,wins,3"
    return verify.check(release(folder, games, claims, files={"games/A.jsonl": log}))


def stored_state(folder):
    records = [
        {"fen": START.replace("R", "Q")},
        {"fen": START + " b"},
        {"fen": START + " w KQk"},
        {"fen": START + " w KQkq e3"},
        {"belief": belief(e8=0.5) | {"status": "well_formed"}},
        {"belief": belief(e8=1) | {"status": "incoherent"}},
        {"probes": [SPREAD, belief(e8=1) | {"status": "well_formed"}, {"status": "incoherent"}]},
        {"belief": belief(e8=0.6, d8=0.4) | {"raw": RAW}},
        {"belief": belief(e8=0.5, d8=0.5, other=0) | {"raw": RAW}},
        {"belief": belief(e8=1) | {"raw": "prose"}},
        {"belief": {"candidates": "e8", "raw": RAW}},
        {"belief": {"raw": RAW, "truncated": True}, "probes": [SPREAD, SPREAD | {"order": 1}]},
    ]
    games = [game(at={1: each}) for each in records]
    games.append(game(at={n: {"opponent_regent": "a1", "fen": START} for n in (2, 3)}))
    claims = "t,format,A,,truncated,1\ns,stability,A,,scoreable,0"
    return verify.check(release(folder, numbered(games), claims))


def against_the_design(folder):
    rules = hashlib.sha256(b"a\n").hexdigest()
    embedded = {"config": {"a": {"b": 1}, "c": 2}, "revisions": {"rules": rules.upper()}}
    games = [
        game(seed=1, **embedded),
        game(QUIET, seed=5, source="row 2", config={"a": {"b": 2}, "d": None}, revisions={"x": 1}),
        game(name="B-1", revisions={"rules": "0"}),
        game(name="C-1", model_color="black"),
    ]
    shared = {"beliefs": False, "rules": "r.md"}
    conditions = {
        "A": {"games": 3, "model_white": 1, "seeds": [1, 2], "config": embedded["config"]},
        "B": {},
        "C": {"games": 1, "model_white": 0, "beliefs": True},
    }
    conditions = {k: shared | {"logs": [f"games/{k}.jsonl"]} | v for k, v in conditions.items()}
    claims = "h,design,A vs B,,rules_hunks,0\ns,design,A vs B,,shared_seeds,0"
    return verify.check(
        release(folder, games, claims, None, {"r.md": "a\r\n"}, conditions=conditions)
    )


def files_at_fault(folder):
    logs = {name: f"games/{name}.jsonl" for name in "ABCD"} | {"E": "games/E.jsonl.gz"}
    conditions = {name: {"logs": [log], "games": 1, "beliefs": False} for name, log in logs.items()}
    conditions["A"]["rules"], conditions["F"] = "rules/gone.md", {"logs": []}
    files = {
        "games/D.jsonl": "",
        "games/E.jsonl.gz": b"\x1f\x8b\x08\0\0\0\0\0\0\x03",
        "games/old.jsonl": log_of([game()]),
        "old.jsonl": "",
    }
    games = [game(name=f"{name}-1") for name in "ABC"]
    claims = "".join(f"{name},games,{name},,games,1\n" for name in conditions)
    release(
        folder, games, claims + "h,design,A vs D,,rules_hunks,0", None, files, conditions=conditions
    )
    (folder / "games/B.jsonl").rename(folder / "games/b.jsonl")
    (folder / "games/C.jsonl").rename(folder / "C.jsonl")
    for name in ("README.md", "extra.txt", ".git/HEAD", "games/A.jsonl.partial", "old.jsonl"):
        (folder / name).parent.mkdir(exist_ok=True)
        saved(folder / name, "new")
    with (folder / "SHA256SUMS").open("a", encoding="utf-8") as manifest:
        manifest.write(f"{'0' * 64}  SHA256SUMS\n")
    return verify.check(folder)


def no_manifest(folder):
    (release(folder) / "SHA256SUMS").rename(folder / "sha256sums.txt")
    return verify.check(folder)


def cells_that_differ(folder):
    rows = [
        "near,r1,A,,model,0.2051",
        "far,r2,A,,model,0.99",
        "word,r1,A,,label,replicates",
        "above,r1,A,,events,>5",
        "below,r1,A,,plies,<=1",
        "rate,games,A,,win_rate,50.0%",
        "undefined,r1,A,min_ply=99,delta,0",
        "zero,r1,A,,uniform,1",
        "blank,r1,A,,model,",
        "none,r1,A,,hi,unprinted",
        "lo,r1,A,,lo,0.5",
        "bad,r1,Z,,delta,0",
    ]
    bootstrap = {"replicates": 200}
    return verify.check(
        release(folder, believing([0.5, 0.6]), "\n".join(rows), bootstrap=bootstrap)
    )


def given_claims(folder):
    declared = {"opponent": "tier1", "max_plies": 9}
    keys = {"caveat": "Made up.", "readings": {"first_ply": "0"}, "converted_from": {"a": "0" * 64}}
    release(folder, believing([0.5, 0.6]) + believing([0.7], "B"), None, declared, **keys)
    saved(folder.parent / "mine.csv", HEADER + "e,r1,X,,events,2\nf,r1,Y,,events,2")
    asked = {"claims": "mine.csv", "names": {"X": "A"}, "strict": True}
    return verify.recompute(folder, ["e", "f"], options={"min_ply": 1}, **asked)


def as_text(report):
    """A line for each entry, without what is empty."""
    lines = []
    for key, value in report.to_json().items():
        entries = value.items() if key == "basis" else value if type(value) is list else [value]
        for entry in entries if key != "version" else ():
            if isinstance(entry, dict):
                entry = {k: v for k, v in entry.items() if v not in (None, [], "")}
            rounded = json.loads(json.dumps(entry), parse_float=lambda text: round(float(text), 9))
            lines.append(f"{key}: {json.dumps(rounded, ensure_ascii=False)}\n")
    return f"{report!r}, exit {report.exit_code}\n{''.join(lines)}"


CASES = [
    broken_games,
    stored_state,
    against_the_design,
    files_at_fault,
    no_manifest,
    cells_that_differ,
    given_claims,
]


@pytest.mark.parametrize("build", CASES, ids=lambda build: build.__name__)
def test_the_whole_report(build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, file = as_text(build(Path("r"))), Path(__file__).parent / f"reports/{build.__name__}.txt"
    if os.environ.get("REWRITE_REPORTS"):
        file.write_text(text, encoding="utf-8", newline="\n")
    assert text == file.read_text("utf-8")


def test_a_cause_is_added_to_a_mismatch_and_to_nothing_else(tmp_path):
    rows = "wrong,games,A,,games,2\nright,games,A,,wins,1\nwrong,games,A,,games,1"
    plain = replace(verify.check(release(tmp_path, claims=rows)), causes=Causes())
    cause = CellCause(("first_ply=0",), True, Band(1, 2), ("Perhaps so.",))
    report = replace(plain, causes=Causes({"wrong": cause, "right": cause}))

    expected = [
        f"{finding.message} Perhaps so." if finding.code == "claim-mismatch" else finding.message
        for finding in plain.findings
    ]
    assert [finding.message for finding in report.findings] == expected
    wrong, *others = report.cells
    assert (wrong.explained_by, wrong.band) == (["first_ply=0"], Band(1, 2))
    assert (wrong.could_be_chance, wrong.is_within_band) == (True, True)
    assert others == plain.cells[1:]


def test_a_report_has_no_truth_value(tmp_path):
    with pytest.raises(TypeError, match="verdict"):
        bool(verify.check(release(tmp_path)))
