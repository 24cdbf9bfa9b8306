"""`diff` beside one check, on releases of a multiple of the paper's size. Linux or macOS.

    python -m tests.benchmarks.diff [TIMES]

TIMES is 10 by default. Each figure is the wall time of one whole process.
"""

import json
import shutil
import sys
import tempfile
from multiprocessing import Process
from pathlib import Path

import zstandard

from tests.benchmarks import paper_sized
from tests.benchmarks.speed import row, run
from tests.builders import KIT
from verify.author.seal import seal_folder


def corrected(games):
    games[len(games) // 2]["plies"][-1]["move_status"] = "malformed"
    return games[1:]


def rewritten(games):
    for game in games:
        game["plies"][-1]["move_status"] = "malformed"
    return games


# How the second version differs.
VERSIONS = {
    "a few games corrected": corrected,
    "every game changed at its end": rewritten,
    "every game changed, in reverse order": lambda games: rewritten(games)[::-1],
}


def write(scratch, times):
    """Write a release, and each of VERSIONS beside it."""
    paper_sized.write(scratch / "old", paper_sized.play(100), times)
    for name, change in VERSIONS.items():
        for path in (shutil.copytree(scratch / "old", scratch / name) / "games").iterdir():
            with zstandard.open(path, "rt") as log:
                games = change([json.loads(line) for line in log])
            with zstandard.open(path, "wt") as log:
                log.writelines(json.dumps(game) + "\n" for game in games)
        seal_folder(scratch / name, force=True)


def main(times):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # In a process of its own: a child's peak memory starts from its parent's.
        writing = Process(target=write, args=(scratch, times))
        writing.start()
        writing.join()
        print("| | measured |\n|---|---|")
        for jobs in ("-j1", "-j2"):
            one, _ = run([*KIT, "check", scratch / "old", jobs], paper_sized.exit_status(times))
            for version in VERSIONS:
                seconds, size = run([*KIT, "diff", scratch / "old", scratch / version, jobs], 1)
                figure = f"{seconds / one:.2f}× a check of {one:.1f} s, {size:.0f} MB"
                row(f"{version}, {jobs}", figure)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
