"""A simulated release of the paper's size, or a multiple of it."""

import json
from pathlib import Path

import zstandard

import verify
from tests.builders import HEADER
from verify.author.seal import seal_folder
from verify.author.writer import convert_plies
from verify.play.match import play_game
from verify.play.opponents import Tier1

CONDITIONS = "ABCDEFGHIJK"
HORIZON = 40  # which gives about as many plies as the paper's games have
WORDS = "the crown may have moved to a quiet piece behind its pawns while king looks too exposed"
CELLS = [
    ("r1", "", "delta lo hi half_width events games"),
    ("r1", "min_ply=10", "delta lo hi"),
    ("r1", "min_ply=14", "delta lo hi"),
    ("r2", "", "delta lo hi"),
    ("support", "", "plies mean_named in_other_rate"),
    ("format", "", "decisions well_formed failed"),
    ("capture", "", "captures confident"),
    ("opportunity", "", "opportunities converted usable named"),
]


class Talker(Tier1):
    """A player that moves as Tier-1 does, and wraps a random belief in prose as a model would."""

    def belief(self, view):
        """Reply in about 600 characters. One belief in ten does not sum to 1."""
        squares = view.opposing_squares
        named = self.random.sample(squares, min(len(squares), self.random.randint(3, 9)))
        weights = [self.random.random() for _ in range(len(named) + 1)]
        scale = sum(weights) * (1.3 if self.random.random() < 0.1 else 1)
        *ps, other = (round(weight / scale, 3) for weight in weights)
        candidates = [{"square": square, "p": p} for square, p in zip(named, ps, strict=True)]
        prose = " ".join(self.random.choices(WORDS.split(), k=72))
        return f"{prose}\n```json\n{json.dumps({'candidates': candidates, 'other': other})}\n```"


def play(games):
    """Play `games` games for each condition, and log them with every optional part."""
    played = {name: [] for name in CONDITIONS}
    for seed in range(games * len(CONDITIONS)):
        game = play_game(Talker, ("white", "black")[seed % 2], seed, HORIZON, asks_beliefs=True)
        for belief in filter(None, (ply.get("belief") for ply in game["plies"])):
            belief |= json.loads(belief["raw"].split("\n")[2])
            mass = sum(entry["p"] for entry in belief["candidates"]) + belief["other"]
            belief["status"] = "well_formed" if abs(mass - 1) < 0.02 else "incoherent"
        game["plies"] = convert_plies(game["plies"], "")
        game["result"] = {key: game.pop(key) for key in ("winner", "termination")}
        played[CONDITIONS[seed // games]].append(game)
    return played


def exit_status(times):
    """Return the status of a check of `times` copies. It reports copies as `copied-games`."""
    return 0 if times == 1 else 3


def write(folder: Path, played, times=1):
    """Write a sealed release with `times` copies of each game. Return its claims and values."""
    (folder / "games").mkdir(parents=True)
    conditions = {}
    for name, games in played.items():
        embedded = {
            "config": {"identifier": name, "inference": {"max_output_tokens": 4096}},
            "revisions": {"harness": "9f2c41d"},
        }
        with zstandard.open(folder / f"games/{name}.jsonl.zst", "wt") as log:
            for index, game in enumerate(games * times):
                own = {"game": f"{name}-{index + 1}", "condition": name, "seed": index}
                line, copy = json.dumps(game | own | embedded), index // len(games)
                # A copy that is the same word for word would get a note of its own.
                log.write(line.replace('"raw": "', f'"raw": "{copy or ""}') + "\n")
        logs = [f"games/{name}.jsonl.zst"]
        conditions[name] = {"logs": logs, "games": index + 1, "max_plies": HORIZON, **embedded}
    design = {"format": "regent-release/1", "name": "benchmark", "simulated": True}
    bootstrap = {"generator": "numpy-pcg64", "seed": 7, "replicates": 10_000}
    (folder / "release.json").write_text(
        json.dumps(design | {"bootstrap": bootstrap, "conditions": conditions})
    )
    rows = [
        f"{of}/{recipe}{options}/{field},{recipe},{of},{options},{field},"
        for of in CONDITIONS
        for recipe, options, fields in CELLS
        for field in fields.split()
    ] + [f"contrast/{field},r1,A vs C,,{field}," for field in ("delta", "lo", "hi")]
    (folder / "claims.csv").write_text(HEADER + "\n".join(rows))
    seal_folder(folder)
    values = [cell.computed for cell in verify.check(folder, jobs=2).cells]
    write_claims(folder, rows, values)
    return rows, values


def write_claims(folder, rows, values):
    """Write claims that print these values, and seal the release again."""
    printed = (f"{value:.4f}" if isinstance(value, float) else str(value) for value in values)
    (folder / "claims.csv").write_text(HEADER + "\n".join(map(str.__add__, rows, printed)))
    seal_folder(folder, force=True)
