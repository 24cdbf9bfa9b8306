"""Every answer, on the disk before it is used. Replaying them is how a run resumes."""

import json
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from verify.make.experiment.results import Fixture
from verify.terms.errors import VerifyError

Call = dict[str, Any]  # an entry of a game's `calls`

_NEEDED = {"ply", "purpose", "prompt_sha256", "text", "truncated"}


class Journal:
    """A line is a call with its `game` and the `tokens` that it cost, or else a `timeout`.

    Only each line's place is held in memory, since a study's replies can run to gigabytes.
    """

    def __init__(self, path: Path) -> None:
        self.calls = self.tokens = 0  # what the budget counts
        self.answers: Counter[str] = Counter()  # by condition
        self._places: defaultdict[str, list[int]] = defaultdict(list)  # by game
        self._lock = threading.Lock()
        self._path = path
        self._size = 0
        path.touch()
        self._read()
        os.truncate(path, self._size)
        self._file = path.open("ab")

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def calls_of(self, game: str) -> Iterator[Call]:
        calls = []
        with self._path.open("rb") as file:
            for place in self._places.get(game, ()):
                file.seek(place)
                calls.append(json.loads(file.readline()))
        for call in calls:
            del call["game"], call["condition"], call["tokens"]
        return iter(calls)

    def add(self, fixture: Fixture, tokens: int, call: Call | None) -> None:
        """With no `call`, a timeout: the server may have charged for it."""
        entry = {"game": fixture.name, "condition": fixture.condition, "tokens": tokens}
        entry |= call or {"timeout": True}
        line = json.dumps(entry).encode() + b"\n"
        with self._lock:
            self._file.write(line)
            self._file.flush()
            self._count(entry, len(line))
        os.fsync(self._file.fileno())  # Outside the lock, so that games share their waits.

    def _read(self) -> None:
        with self._path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.endswith(b"\n"):  # A kill tore it, so its answer was never used.
                    return
                try:
                    self._count(json.loads(line), len(line))
                except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                    raise VerifyError(
                        f"{self._path}:{number} is damaged. Remove that line and all after it, "
                        "and their calls will be made again."
                    ) from None

    def _count(self, entry: dict[str, Any], size: int) -> None:
        if not entry.get("timeout"):
            if missing := _NEEDED - entry.keys():
                raise KeyError(missing)
            self._places[entry["game"]].append(self._size)
            self.answers[entry["condition"]] += 1
        self.calls += 1
        self.tokens += entry["tokens"]
        self._size += size
