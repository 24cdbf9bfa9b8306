"""The kit beside the floor and a plain script, in one run. It needs Linux or macOS.

    python -m tests.benchmarks.speed [--scale]

Each figure is the median wall time of whole processes, which take turns.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from multiprocessing import Process
from pathlib import Path
from statistics import median

from tests.benchmarks import paper_sized
from tests.builders import KIT
from tests.reference import ROOT

HERE = Path(__file__).parent
ROUNDS = 5


def run(command, expected=0):
    """Run a command. Return its seconds, and its peak resident megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == expected, command
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, megabytes


def row(what, figure):
    print(f"| {what} | {figure} |", flush=True)


def side_by_side(clean, wrong):
    """Print the table of ratios, and return the seconds of a check on one core."""
    # -P keeps chess.py, in this folder, from hiding python-chess.
    commands = {
        "floor": ([sys.executable, HERE / "floor.py", clean],),
        "plain script": ([sys.executable, "-P", HERE / "plain.py", clean],),
        "check, one core": ([*KIT, "check", clean, "-j1"],),
        "check, two cores": ([*KIT, "check", clean, "-j2"],),
        "replay": ([*KIT, "replay", clean, "K-100"],),
        "recompute": ([*KIT, "recompute", clean, "K/r1/lo", "-j1"],),
        "every cell wrong": ([*KIT, "check", wrong, "-j1"], 1),
    }
    rounds = [{name: run(*call)[0] for name, call in commands.items()} for _ in range(ROUNDS)]
    seconds = {name: median(times[name] for times in rounds) for name in commands}
    print("; ".join(f"{name} {value:.2f} s" for name, value in seconds.items()), end="\n\n")
    floor, plain, one, two, replay, recompute, explained = seconds.values()
    print("| | measured |\n|---|---|")
    row("against the plain script, one core", f"{plain / one:.2f}× faster")
    row("against the plain script, two cores", f"{plain / two:.2f}× faster")
    row("against the floor, one core", f"{one / floor:.1f}× the time")
    row("`replay` of the last game", f"{replay / one:.2f} of a check")
    row("`recompute` of a bound", f"{recompute / one:.2f} of a check")
    row("explaining 300 mismatches", f"{explained / one:.1f}× a check")
    return one


def main(scales):
    for package in ("replay", "recipes", "verify"):  # as an install does
        compileall.compile_dir(ROOT / package, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        clean, wrong = Path(scratch, "clean"), Path(scratch, "wrong")
        played = paper_sized.play(100)
        rows, values = paper_sized.write(clean, played)
        shutil.copytree(clean, wrong)
        paper_sized.write_claims(wrong, rows, [v + (1 if type(v) is int else 3e-4) for v in values])
        plies = sum(len(game["plies"]) for games in played.values() for game in games)
        print(f"1,100 games, {plies:,} plies, {len(rows)} cells, 10,000 replicates")
        one = side_by_side(clean, wrong)
        for times in (10, 100) if scales else ():
            # In a process of its own: a child's peak memory starts from its parent's.
            writing = Process(
                target=paper_sized.write, args=(Path(scratch, str(times)), played, times)
            )
            writing.start()
            writing.join()
            check = [*KIT, "check", Path(scratch, str(times)), "-j1"]
            seconds, megabytes = run(check, paper_sized.exit_status(times))
            row(f"{times} times the games", f"{seconds / one:.1f}× the time, {megabytes:.0f} MB")


if __name__ == "__main__":
    main("--scale" in sys.argv)
