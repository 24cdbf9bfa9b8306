"""OUT.partial, where an experiment keeps what a stop must not lose."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from verify.files.output import require_vacant
from verify.terms.errors import VerifyError

PLAN, JOURNAL = "plan.json", "journal.jsonl"


def partial_of(out: Path) -> Path:
    out = out.resolve()
    return out.with_name(f"{out.name}.partial")


@contextmanager
def locked(aside: Path) -> Iterator[None]:
    """The system frees the lock of a process that is killed."""
    if not (aside / "lock").exists() and not (aside / PLAN).exists():
        require_vacant(aside)
    aside.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(aside / "lock", timeout=2):
            yield
    except Timeout:
        raise VerifyError(f"Another run is at work in {aside}.") from None


def earlier_plan(aside: Path) -> dict[str, Any] | None:
    """None until a game or an answer has been kept, since a new plan then loses nothing."""
    kept = [*aside.glob("[0-9]*.json"), *aside.glob(JOURNAL)]
    if not any(path.stat().st_size for path in kept):
        return None
    try:
        return dict(json.loads((aside / PLAN).read_bytes()))
    except (OSError, TypeError, ValueError):
        raise VerifyError(
            f"{aside / PLAN} is missing or damaged, so it is not known what that folder holds. "
            "Restore the file, or remove the folder to start again."
        ) from None
