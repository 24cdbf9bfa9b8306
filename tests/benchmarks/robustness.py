"""The robustness table beside a plain check, on a release of the paper's size.

python -m tests.benchmarks.robustness
"""

import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks import paper_sized
from tests.benchmarks.speed import run
from tests.builders import KIT

ROUNDS = 3


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "release")
        paper_sized.write(folder, paper_sized.play(100))
        commands = [*KIT, "check", folder, "-j1"], [*KIT, "tables", folder, "robustness", "-j1"]
        rounds = [[run(command)[0] for command in commands] for _ in range(ROUNDS)]
    check, table = map(median, zip(*rounds, strict=True))
    print(f"check {check:.2f} s; the robustness table {table:.2f} s, {table / check:.1f}× a check")


if __name__ == "__main__":
    main()
