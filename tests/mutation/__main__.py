"""Mutation testing of all that decides a verdict. It needs `pip install mutmut`, and Linux.

    python -m tests.mutation FOLDER [--source=PATH] [--since=COMMIT] [--survivors] [TEST ...]

The work is done in a copy of the project under FOLDER, which has no reference data beside it.
FOLDER also keeps each mutant's fate, and `survivors.txt` shows the mutants that no test killed.
Other arguments go to pytest. `plugin.py` gives the method, and the options.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.reference import ROOT

COPIED = ("replay", "recipes", "verify", "schemas", "manifests", "docs", "tests")
DEFAULT_TESTS = [
    "tests/replay",
    "tests/recipes",
    *(f"tests/verify/{package}" for package in ("release", "manuscript", "play", "verdict")),
    *(f"tests/verify/test_{name}.py" for name in ("files", "writing", "workers")),
]
PYTEST_OPTIONS = [
    "-p", "tests.mutation.plugin",
    "-m", "not slow",
    "-o", f"testpaths={' '.join(DEFAULT_TESTS)}",
    "--quiet",
    "--capture=no",
    "--tb=no",
    "--assert=plain",
    "--hypothesis-profile=unshrunk",
]  # fmt: skip


def main(folder, *arguments):
    """Copy the project, and run pytest there with the plugin that tries the mutants."""
    copy = Path(folder, "copy").resolve()
    for name in COPIED:
        shutil.rmtree(copy / name, ignore_errors=True)
        shutil.copytree(ROOT / name, copy / name)
    project = (ROOT / "pyproject.toml").read_text("utf-8")
    mutmut_settings = '[tool.mutmut]\nsource_paths = ["verify"]\n'  # mutmut fails without any
    (copy / "pyproject.toml").write_text(f"{project}\n{mutmut_settings}", "utf-8")
    command = [sys.executable, "-m", "pytest", *PYTEST_OPTIONS, *arguments]
    environment = os.environ | {"GIT_DIR": str(ROOT / ".git")}
    return subprocess.call(command, cwd=copy, env=environment)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
