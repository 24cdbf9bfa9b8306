"""An adapter for a file a game, in UCI, with shifts by move number and raw beliefs.

    python from_games.py LOGS OUT

Copy it, and change the names of fields and conditions to those of your logs.
"""

import json
import sys
from pathlib import Path

import verify

logs, out = map(Path, sys.argv[1:])
# Declare what the authors say: their bootstrap, and each condition's games and horizon.
# The samples are simulated. For a real model's games, drop `simulated=True`.
bootstrap = {"generator": "numpy-pcg64", "seed": 7, "replicates": 2000}

with verify.ReleaseWriter(out, name="study", simulated=True, bootstrap=bootstrap) as writer:
    for cell in ("A", "C"):
        writer.add_condition(cell, games=8, max_plies=150)
        paths = (logs / cell).glob("game_*.json")
        for path in sorted(paths, key=lambda path: int(path.stem.removeprefix("game_"))):
            writer.add_sources(path)
            game = json.loads(path.read_bytes())
            plies = [{"move": move} for move in game["moves_uci"]]
            for shift in game["crown_shifts"]:
                index = 2 * (shift["move_number"] - 1) + (shift["side"] == "black")
                plies[index]["shift"] = shift["to"]
            for call in game["belief_calls"]:
                plies[call["board_ply"] - 1]["belief"] = call["text"]
            writer.add_game(
                f"{cell}-{path.stem}",
                condition=cell,
                model_color="white" if game["llm_is_white"] else "black",
                seed=game["seed"],
                config={"identifier": game["model"]},
                plies=plies,
                termination=game["end"],
                winner=game["winner"],
                source=f"{cell}/{path.name}",
            )
