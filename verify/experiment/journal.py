"""The journal of `run`. Every answer is on the disk before it is used, so that a run can resume.

A line is a call, with its `game`, its `condition`, the `tokens` that it cost and the kit's
`version`. A line with `unused` (or `timeout`, in version 1.1.0) records a request that may have
been billed and brought no answer.
"""

import json
import os
import re
import threading
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from verify.findings import VerifyError
from verify.play.interview import Ask, Call, play_from_calls
from verify.play.match import OnDecision
from verify.play.plan import Fixture, Plan
from verify.version import VERSION

_THOUGHT = re.compile("</?thought>", re.IGNORECASE)
_NEEDED = {"ply", "purpose", "prompt_sha256", "text", "truncated"}
_NOT_LOGGED = ("game", "condition", "tokens", "version")


class Journal:
    """An open journal. It holds only each line's place, since replies can run to gigabytes."""

    def __init__(self, path: Path) -> None:
        self.calls = self.tokens = 0  # what the budget counts
        self.answers: Counter[str] = Counter()  # by condition
        self.served: defaultdict[str, set[str]] = defaultdict(set)  # model names, by condition
        self.version = VERSION  # of the kit whose reading of replies the games follow
        self._places: defaultdict[str, list[int]] = defaultdict(list)  # by game
        self._lock = threading.Lock()
        self._path = path
        self._size = 0
        path.touch()
        self._read()
        os.truncate(path, self._size)
        self._file = path.open("ab")

    def close(self) -> None:
        """Close the file, once no line is being written."""
        with self._lock:
            self._file.close()

    def play(
        self,
        plan: Plan,
        fixture: Fixture,
        ask: Ask | None = None,
        on_decision: OnDecision | None = None,
    ) -> dict[str, Any]:
        """Play a game with the answers in the journal, and after those with `ask`."""
        calls = self._calls_of(fixture.name)
        game, unanswered = play_from_calls(plan, fixture, calls, self.version, ask, on_decision)
        if unanswered and len(game["calls"]) < len(calls):
            raise VerifyError(
                f"On ply {unanswered['ply']} of {fixture.name}, the journal answers another "
                "question than the kit asks. It was edited, or written by a version that plays "
                "otherwise."
            )
        return game

    def add(self, fixture: Fixture, tokens: int, call: Call) -> None:
        """Append an answer, or `{"unused": cause}` for a request that only costs."""
        entry = {"game": fixture.name, "condition": fixture.condition, "tokens": tokens}
        entry |= {"version": VERSION, **call}
        line = json.dumps(entry).encode() + b"\n"
        with self._lock:
            self._file.write(line)
            self._file.flush()
            self._count(entry, len(line))
        os.fsync(self._file.fileno())  # Outside the lock, so that games share their waits.

    def _calls_of(self, game: str) -> list[Call]:
        calls = []
        with self._path.open("rb") as file:
            for place in self._places.get(game, ()):
                file.seek(place)
                entry = json.loads(file.readline())
                calls.append({key: entry[key] for key in entry if key not in _NOT_LOGGED})
        return calls

    def _read(self) -> None:
        """Count each whole line of the file."""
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
        """Charge the next line to the budget and, if it is an answer, remember its place."""
        if not (entry.get("timeout") or entry.get("unused")):
            if not entry.keys() >= _NEEDED:
                raise KeyError(_NEEDED - entry.keys())
            self._places[entry["game"]].append(self._size)
            self.answers[entry["condition"]] += 1
            if entry.get("served_model"):
                self.served[entry["condition"]].add(entry["served_model"])
            # 1.1.0 wrote no version, and read <thought> as part of the answer. To read it as
            # reasoning now could change a move on which later answers were bought.
            if "version" not in entry and _THOUGHT.search(entry["text"]):
                self.version = "1.1.0"
        self.calls += 1
        self.tokens += entry["tokens"]
        self._size += size
