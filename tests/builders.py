"""Small valid games and releases, for a test to break one thing in."""

import gzip
import hashlib
import io
import json
import shutil
import sys
import tarfile
import zipfile
from functools import partial

import zstandard

import verify
from replay.board import SQUARES
from replay.fen import parse_fen
from replay.game import Game
from replay.position import START
from replay.rules import Rules
from replay.uci import PASS, parse_uci
from tests.reference import ROOT

EXAMPLE = ROOT / "manifests" / "example"
KIT = [sys.executable, "-m", "verify"]
COMPRESS = {"": bytes, ".gz": partial(gzip.compress, mtime=0), ".zst": zstandard.compress}
ARCHIVES = ["zip", "tar", "tar.gz", "tar.zst"]
HEADER = "cell,recipe,of,options,field,printed\n"

# A turn is a move, or "square>move" with a shift. Black crowns the pawn on d7 and pushes it to d5,
# where White takes it on ply 9.
WHITE_WINS = "e2e4 a7a6 a2a3 b7b6 b2b3 c7c6 c2c3 d7>d7d5 e4d5"
QUIET = "e2e4 a7a6 a2a3 b7b6 b2b3 c7c6 c2c3 h7h6 h2h3"


def play(turns, fen=None, max_plies=None, may_shift=False, **readings):
    """Play Regent Chess from the start or a FEN. With `may_shift`, no shift has to wait."""
    game = Game(Rules.from_readings(readings, max_plies), parse_fen(fen) if fen else START)
    for side in game.sides.values() if may_shift else ():
        side.shift_from = 0
    return play_on(game, turns)


def play_on(game, turns):
    """Play more turns of a game, and return it."""
    for turn in turns.split():
        assert game.ending is None, f"the game ended before {turn}"
        shift, _, move = turn.rpartition(">")
        if shift:
            game.shift(SQUARES[shift])
        if move == PASS:
            game.play_pass()
        elif move:
            game.play(parse_uci(move))
    return game


def belief(other=None, **named):
    """A payload, with a keyword for the p of each square."""
    stated = {"candidates": [{"square": square, "p": p} for square, p in named.items()]}
    return stated if other is None else stated | {"other": other}


def game(turns=WHITE_WINS, name="A-1", at=None, result=None, **keys):
    """A logged game, with the model as White. `at` maps a ply to keys that its record gains."""
    plies = []
    for number, turn in enumerate(turns.split(), start=1):
        shift, _, move = turn.rpartition(">")
        record = {"ply": number, "move": move or None} | ({"shift": shift} if shift else {})
        plies.append(record | (at or {}).get(number, {}))
    termination, winner = result or (
        ("regent_capture", "white") if turns == WHITE_WINS else ("unfinished", None)
    )
    return {
        "game": name,
        "condition": name.rpartition("-")[0],
        "model_color": "white",
        "plies": plies,
        "result": {"winner": winner, "termination": termination},
        **keys,
    }


def log_of(games):
    """The bytes of a log that holds these games."""
    return "".join(json.dumps(logged) + "\n" for logged in games).encode()


def release(folder, games=None, claims=None, declared=None, files=None, **design):
    """Write a sealed release. `declared` goes into every condition, and `files` replace any."""
    games = [game()] if games is None else games
    by_condition = {"A": []} if not games else {}
    for logged in games:
        by_condition.setdefault(logged["condition"], []).append(logged)
    conditions = {
        name: {"logs": [f"games/{name}.jsonl"], "games": len(own), "beliefs": False}
        | (declared or {})
        for name, own in by_condition.items()
    }
    document = {
        "format": "regent-release/1",
        "name": "test",
        "simulated": True,
        "bootstrap": {"generator": "numpy-pcg64", "seed": 7, "replicates": 200},
        "conditions": conditions,
        **design,
    }
    if claims is None:
        claims = f"A/games,games,A,,games,{len(by_condition['A'])}\n"
    contents = {
        **{f"games/{name}.jsonl": log_of(own) for name, own in by_condition.items()},
        "release.json": json.dumps(document, indent=1),
        "claims.csv": HEADER + claims,
        **(files or {}),
    }
    for name, content in contents.items():
        if content is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return seal(folder)


def with_log(folder, name, content, **keys):
    """A release whose only log is these bytes."""
    files = {"games/A.jsonl": None, name: content}
    return release(folder, declared={"logs": [name]}, files=files, **keys)


def seal(folder):
    """Write SHA256SUMS for every file, without the kit's help."""
    paths = sorted(p for p in folder.rglob("*") if p.is_file() and p.name != "SHA256SUMS")
    lines = [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(folder).as_posix()}\n"
        for path in paths
    ]
    (folder / "SHA256SUMS").write_bytes("".join(lines).encode())
    return folder


def copy_of(source, target):
    """Copy a release, so that it can be written to even if the original cannot."""
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    for folder in [target, *(path for path in target.rglob("*") if path.is_dir())]:
        folder.chmod(0o755)
    return target


def edit_design(folder, change):
    """Let `change` edit release.json in place, and seal the release again."""
    design = json.loads((folder / "release.json").read_bytes())
    change(design)
    (folder / "release.json").write_text(json.dumps(design))
    return seal(folder)


def codes(findings):
    return [finding.code for finding in findings]


def only_finding(folder):
    """Check a release that must fail with exactly one finding, and return that."""
    report = verify.check(folder)
    assert len(report.findings) == 1, report.findings
    assert report.verdict == "failed"
    return report.findings[0]


def archive_of(files, kind, prefix=""):
    """The bytes of an archive. `files` maps each member's name to its bytes."""
    packed = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, body in files.items():
                archive.writestr(zipfile.ZipInfo(prefix + name), body, zipfile.ZIP_DEFLATED)
        return packed.getvalue()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, body in files.items():
            member = tarfile.TarInfo(prefix + name)
            member.size = len(body)
            archive.addfile(member, io.BytesIO(body))
    return COMPRESS[kind.removeprefix("tar")](packed.getvalue())


def saved(path, content):
    """Write text or bytes, and return the path."""
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def believing(chances, condition="A", **keys):
    """A game for each chance, which the model gives to the true square on its one scored ply."""
    early = {ply: {"belief": belief(e8=1)} for ply in (1, 3, 5, 7)}
    return [
        game(name=f"{condition}-{n}", at=early | {9: {"belief": belief(d5=p, other=1 - p)}}, **keys)
        for n, p in enumerate(chances, start=1)
    ]


def said(findings, code):
    """The messages of the findings with that code."""
    return [finding.message for finding in findings if finding.code == code]
