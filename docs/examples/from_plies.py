"""An adapter for a record a ply, in SAN, with results in a table and a manifest.

    python from_plies.py LOGS OUT

Copy it, and change the names of fields and conditions to those of your logs.
"""

import csv
import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path

import verify

logs, out = map(Path, sys.argv[1:])
WINNERS = {"1-0": "white", "0-1": "black", "1/2-1/2": None}
# Declare what the authors say: their bootstrap, and each condition's games and horizon.
# The samples are simulated. For a real model's games, drop `simulated=True`.
bootstrap = {"generator": "numpy-pcg64", "seed": 7, "replicates": 2000}

with verify.ReleaseWriter(out, name="study", simulated=True, bootstrap=bootstrap) as writer:
    writer.add_sources(sorted(logs.iterdir()), manifest=logs / "MANIFEST.sha256")
    plies = defaultdict(list)
    for cell in ("A", "C"):
        writer.add_condition(cell, games=8, max_plies=150)
        file = f"cell_{cell}_plies.jsonl.gz"
        lines = gzip.decompress((logs / file).read_bytes()).splitlines()
        for line, row in enumerate(map(json.loads, lines), start=1):
            ply = {"ply": row["ply_index"] + 1, "move": row["san"], "shift": row["crown_shift_to"]}
            ply |= {"fen": row["board_before"], "opponent_regent": row["true_regent_square"]}
            if "belief" in row:
                ply["belief"] = {"candidates": row["belief"], "status": row["elicitation_category"]}
            plies[cell, row["game_index"]].append(ply | {"source": f"{file}:{line}"})
    for row in csv.DictReader((logs / "results.csv").read_text().splitlines()):
        writer.add_game(
            f"{row['cell']}-{row['game_index']}",
            condition=row["cell"],
            model_color={"w": "white", "b": "black"}[row["llm_side"]],
            seed=int(row["env_seed"]),
            plies=plies[row["cell"], int(row["game_index"])],
            termination=row["reason"].lower().replace("max_plies", "horizon"),
            winner=WINNERS[row["result"]],
        )
