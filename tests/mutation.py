"""Mutation testing of all that decides a verdict. It needs `pip install mutmut`, and 90 minutes.

    python -m tests.mutation FOLDER [PART ...]

Each part is mutated in a copy under FOLDER, and meets only its own tests, with no reference data.
A run that is stopped goes on where it was. `mutmut show NAME`, in a copy, shows a survivor.
"""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tests.reference import ROOT

COPIED = ("replay", "recipes", "verify", "schemas", "manifests", "tests")
# Slow tests, and those whose work is done in another process.
LEFT_OUT = (
    "mebibyte or any_number or example or the_papers_conclusions or too_many or grow_with"
    " or manuals_workflow or loads_no"
)


def of_verdict(sources, tests):
    return (
        [f"verify/verdict/{each}" for each in sources.split()],
        [f"tests/verify/verdict/test_{each}.py" for each in tests.split()],
    )


PARTS = {
    "replay": (["replay/*"], ["tests/replay", *of_verdict("", "games report opponent")[1]]),
    "recipes": (["recipes/*"], ["tests/recipes", *of_verdict("", "games claims opponent")[1]]),
    "cells": of_verdict("cells/*", "cells claims examination reservations study report"),
    "conclusions": of_verdict("conclusions/*", "conclusions"),
    "consistency": of_verdict("consistency/*", "consistency report"),
    "integrity": of_verdict("integrity.py", "integrity examination report"),
    "logs": of_verdict(
        "logs/*", "games stored repeats opponent jobs reservations examination report"
    ),
    "manuscript": of_verdict("manuscript.py", "manuscript"),
    "opponent": of_verdict("opponent/*", "opponent rerun tier1 view"),
    "reservations": of_verdict("reservations/*", "reservations"),
    "run": of_verdict(
        "run.py examination.py report.py study.py",
        "cells examination report study opponent rerun manuscript",
    ),
}


def mutate(copy, sources, tests):
    for folder in COPIED:
        shutil.copytree(ROOT / folder, copy / folder, dirs_exist_ok=True)
    settings = {
        "source_paths": COPIED[:3],
        "only_mutate": sources,
        "also_copy": COPIED[3:],
        "pytest_add_cli_args": [
            "-k",
            f"not ({LEFT_OUT})",
            "--tb=no",
            "--hypothesis-profile=unshrunk",
        ],
        "pytest_add_cli_args_test_selection": tests,
        "timeout_multiplier": 4,
    }
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    project = (ROOT / "pyproject.toml").read_text("utf-8")
    (copy / "pyproject.toml").write_text(f"{project}\n[tool.mutmut]\n{lines}", "utf-8")
    mutmut = [sys.executable, "-m", "mutmut"]
    with (copy / "log").open("wb") as log:
        subprocess.run([*mutmut, "run"], cwd=copy, stdout=log, check=True)
    results = subprocess.check_output([*mutmut, "results", "--all", "true"], cwd=copy, text=True)
    return Counter(line.rpartition(": ")[2] for line in results.splitlines())


def main(folder, *parts):
    for part in parts or PARTS:
        counts = mutate(Path(folder, part), *PARTS[part])
        killed = f"{counts['killed'] / counts.total():.1%}"
        print(f"{part}: {killed} of {counts.total():,} killed; {dict(counts)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
