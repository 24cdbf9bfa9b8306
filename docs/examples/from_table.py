"""An adapter for one table with a row a ply, which repeats its game's columns.

    python from_table.py TABLE.csv.gz OUT

Copy it, and change the names of fields and conditions to those of your logs.
"""

import csv
import gzip
import sys
from collections import defaultdict
from pathlib import Path

import verify

table, out = map(Path, sys.argv[1:])
# Declare what the authors say: their bootstrap, and each condition's games and horizon.
# The samples are simulated. For a real model's games, drop `simulated=True`.
bootstrap = {"generator": "numpy-pcg64", "seed": 7, "replicates": 2000}

# For Parquet: rows = pandas.read_parquet(table).to_dict("records")
with gzip.open(table, "rt", encoding="utf-8-sig", newline="") as text:
    rows = list(csv.DictReader(text))

# The writer takes numbers as text, and "" or NaN for what is missing. Only sorting needs `int`.
games = defaultdict(list)
for row in sorted(rows, key=lambda row: (row["arm"], int(row["game"]), int(row["ply"]))):
    games[row["arm"], row["game"]].append(row)

with verify.ReleaseWriter(out, name="study", simulated=True, bootstrap=bootstrap) as writer:
    writer.add_sources(table)
    for arm in ("A", "C"):
        writer.add_condition(arm, games=8, max_plies=150)
    for (arm, number), turns in games.items():
        plies = [
            {"ply": row["ply"], "move": row["move"], "shift": row["shift"], "belief": row["reply"]}
            for row in turns
        ]
        writer.add_game(
            f"{arm}-{number}",
            condition=arm,
            model_color=turns[0]["model_side"],
            seed=turns[0]["seed"],
            plies=plies,
            termination=turns[0]["ending"],
            winner=turns[0]["winner"],
            source=f"{table.name}, arm {arm}, game {number}",
        )
