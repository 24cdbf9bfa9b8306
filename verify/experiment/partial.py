"""OUT.partial, the folder in which `run` and `simulate` keep what a stop must not lose.

It holds a lock and plan.json. `run` adds its journal, and `simulate` a file for each game. The kit
removes only these, so any other file that somebody puts there is kept.
"""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from verify.findings import VerifyError
from verify.play.plan import PLAN
from verify.writing import require_vacant

JOURNAL = "journal.jsonl"
_LOCK = "lock"
_GAME = r"[1-9][0-9]*\.json"
_TEMPORARY = r"\.{}\.[0-9a-f]{{8}}\.partial"  # how `written_aside` names what is not yet whole


def partial_of(out: Path) -> Path:
    """Return the folder that belongs to an output."""
    out = out.resolve()
    return out.with_name(f"{out.name}.partial")


@contextmanager
def locked(out: Path) -> Iterator[Path]:
    """Make and give OUT.partial, and keep other processes out of it.

    A killed process loses the lock, and what it left half written is removed.
    """
    aside = partial_of(out)
    if not (aside / _LOCK).exists() and not (aside / PLAN).exists():
        require_vacant(aside)
    aside.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(aside / _LOCK, timeout=2):
            _remove_half_written(out.resolve(), aside)
            yield aside
    except Timeout:
        raise VerifyError(f"Another run is at work in {aside}.") from None


def game_files(aside: Path) -> list[Path]:
    """List the games that `simulate` has kept."""
    return [path for path in aside.glob("*.json") if re.fullmatch(_GAME, path.name)]


def clear(aside: Path, kept: Iterable[Path]) -> None:
    """Remove these files, the plan and the lock, and then the folder if nothing else is in it."""
    for path in (*kept, aside / PLAN, aside / _LOCK):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        aside.rmdir()


def earlier_plan(aside: Path) -> dict[str, Any] | None:
    """Return the plan of a stopped run, or None if it has kept no game or call to lose."""
    kept = [*game_files(aside), *aside.glob(JOURNAL)]
    if not any(path.stat().st_size for path in kept):
        return None
    try:
        return dict(json.loads((aside / PLAN).read_bytes()))
    except (OSError, TypeError, ValueError):
        raise VerifyError(
            f"{aside / PLAN} is missing or damaged, so it is not known what that folder holds. "
            "Restore the file, or remove the folder to start again."
        ) from None


def _remove_half_written(out: Path, aside: Path) -> None:
    release = _TEMPORARY.format(re.escape(out.name))
    # The writer makes a temporary folder of its own, for that of the release.
    folders = re.compile(f"{release}|{_TEMPORARY.format(release)}")
    for path in out.parent.iterdir():
        if folders.fullmatch(path.name):
            shutil.rmtree(path, ignore_errors=True)
    files = re.compile(_TEMPORARY.format(f"({_GAME}|{re.escape(PLAN)}|{re.escape(JOURNAL)})"))
    for path in aside.iterdir():
        if files.fullmatch(path.name):
            path.unlink(missing_ok=True)
