"""Finds the games that were added, removed or changed between two versions of a release.

The two versions' logs stream past side by side, and games are paired by name. Only a game whose
other version has not come yet is kept in memory, and it is kept compressed.
"""

import hashlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import zstandard

from recipes.observed.settings import is_same
from verify.explain.records import named_game
from verify.release.opened import Release
from verify.release.validation import Record
from verify.verdict.reader import logs_of
from verify.verdict.request import Request
from verify.workers import map_in_order, usable_cores

_OLD, _NEW = 0, 1  # the two sides


class ChangedGame(NamedTuple):
    """A game that both versions have, with other content."""

    game: str
    ply: int | None  # the first that differs; None if the plies are the same


@dataclass
class GameChanges:
    """All that differs between the games of two versions."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: list[ChangedGame] = field(default_factory=list)
    reordered: list[str] = field(default_factory=list)  # conditions
    unread: list[str] = field(default_factory=list)  # why a log was not read to its end


class _LogLine(NamedTuple):
    """One line of a log, and where it stands."""

    text: bytes
    place: str  # its file and line
    condition: str
    ordinal: int  # its place among the condition's lines


def compare_games(old: Release, new: Release, request: Request) -> GameChanges:
    """Compare every game of two versions. Each condition is one task for a worker."""
    names = list(old.design.conditions | new.design.conditions)
    pair_condition = partial(_pair_condition, old, new)
    pairings = map_in_order(pair_condition, names, request.jobs or usable_cores())
    whole = _Pairing()
    for done, pairing in enumerate(pairings, start=1):
        whole.absorb(pairing)
        request.progress("Comparing conditions", done, len(names))
    return whole.finish()


class _Pairing:
    """The games that have been paired so far, and those that wait for their other version."""

    def __init__(self) -> None:
        self.changes = GameChanges()
        # For each side, its waiting lines by `_key`, with their text compressed
        self._waiting: tuple[dict[str | bytes, deque[_LogLine]], ...] = ({}, {})
        # By condition, the old and the new ordinal of each pair
        self._ordinals: dict[str, list[tuple[int, int]]] = {}

    def walk(self, old_lines: Iterator[_LogLine], new_lines: Iterator[_LogLine]) -> None:
        """Read both versions of a condition to their ends."""
        while True:
            old, new = next(old_lines, None), next(new_lines, None)
            if old is None and new is None:
                return
            if old and new and old.text == new.text:
                self._note_ordinals(old, new)
                continue
            old_game = named_game(old.text) if old else None
            new_game = named_game(new.text) if new else None
            if old and new and _key(old, old_game) == _key(new, new_game):
                self._compare(old, old_game, new, new_game)
            else:
                self._catch_up(_OLD, old, old_game, old_lines)
                self._catch_up(_NEW, new, new_game, new_lines)

    def absorb(self, other: "_Pairing") -> None:
        """Add one condition's pairing. A game that is left over in it may have moved to another."""
        self.changes.changed += other.changes.changed
        self.changes.unread += other.changes.unread
        self._ordinals |= other._ordinals
        for side, waiting in enumerate(other._waiting):
            for line in chain.from_iterable(waiting.values()):
                text = zstandard.decompress(line.text)
                self._pair_or_wait(side, line._replace(text=text), named_game(text))

    def finish(self) -> GameChanges:
        """Return the changes. A game that still waits was removed or added."""
        self.changes.removed = self._left_over(_OLD)
        self.changes.added = self._left_over(_NEW)
        for name, pairs in self._ordinals.items():
            if sorted(pairs) != sorted(pairs, key=lambda pair: pair[_NEW]):
                self.changes.reordered.append(name)
        return self.changes

    def _catch_up(
        self, side: int, line: _LogLine | None, game: Record | None, rest: Iterator[_LogLine]
    ) -> None:
        """Read on in one side for as long as it is behind, which is while its games find a pair."""
        while line and self._pair_or_wait(side, line, game):
            line = next(rest, None)
            game = named_game(line.text) if line else None

    def _pair_or_wait(self, side: int, line: _LogLine, game: Record | None) -> bool:
        """Compare a game with its waiting pair, or else let it wait. Return whether it had one."""
        key = _key(line, game)
        others = self._waiting[_NEW if side == _OLD else _OLD]
        if key not in others:
            packed = line._replace(text=zstandard.compress(line.text, level=1))
            self._waiting[side].setdefault(key, deque()).append(packed)
            return False
        other = others[key].popleft()
        if not others[key]:
            del others[key]
        text = zstandard.decompress(other.text)
        other_game = game if text == line.text else named_game(text)
        if side == _OLD:
            self._compare(line, game, other, other_game)
        else:
            self._compare(other, other_game, line, game)
        return True

    def _compare(
        self, old: _LogLine, old_game: Record | None, new: _LogLine, new_game: Record | None
    ) -> None:
        self._note_ordinals(old, new)
        # Lines that name no game are paired only if they have the same bytes.
        if old_game is None or new_game is None or old_game is new_game:
            return
        ply = _first_differing_ply(old_game, new_game)
        if ply is not None or not _is_alike(_without_plies(old_game), _without_plies(new_game)):
            self.changes.changed.append(ChangedGame(new_game["game"], ply))

    def _note_ordinals(self, old: _LogLine, new: _LogLine) -> None:
        if old.condition == new.condition:
            self._ordinals.setdefault(old.condition, []).append((old.ordinal, new.ordinal))

    def _left_over(self, side: int) -> list[str]:
        """Return the names of a side's waiting games, and the places of lines that name none."""
        names = []
        for key, lines in self._waiting[side].items():
            names += [key if isinstance(key, str) else line.place for line in lines]
        return names


def _pair_condition(old: Release, new: Release, condition: str) -> _Pairing:
    pairing = _Pairing()
    unread = pairing.changes.unread
    pairing.walk(_lines(old, condition, unread), _lines(new, condition, unread))
    return pairing


def _lines(release: Release, condition: str, unread: list[str]) -> Iterator[_LogLine]:
    """Yield a condition's lines, and add to `unread` each log that cannot be read to its end."""
    if condition not in release.design.conditions:
        return
    ordinal = 0
    for log in logs_of(release, condition):
        for number, text in log.lines():
            ordinal += 1
            yield _LogLine(text, f"{log.file}:{number}", condition, ordinal)
        if log.fault:
            unread.append(f"{log.file} of {release.source}: {log.fault}")


def _key(line: _LogLine, game: Record | None) -> str | bytes:
    """Return what a line is paired by: its game's name, or else the digest of its bytes."""
    return str(game["game"]) if game else hashlib.sha256(line.text).digest()


def _first_differing_ply(old: Record, new: Record) -> int | None:
    pairs = zip_longest(_plies(old), _plies(new))
    for number, (before, after) in enumerate(pairs, start=1):
        if not _is_alike(before, after):
            return number
    return None


def _plies(game: Record) -> list[Any]:
    plies = game.get("plies")
    return plies if isinstance(plies, list) else []


def _without_plies(game: Record) -> Record:
    return game | {"plies": []} if isinstance(game.get("plies"), list) else game


def _is_alike(old: Any, new: Any) -> bool:
    """Tell whether two parts of a game say the same. Most are equal, which is quicker to see."""
    try:
        return is_same(old, new) or is_same(_content(old), _content(new))
    except RecursionError:
        return False


def _content(value: Any) -> Any:
    """Drop the keys that say nothing of a game: null ones, and `source`, which names a file."""
    if isinstance(value, list):
        return [_content(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: item if key in ("config", "revisions") else _content(item)
        for key, item in value.items()
        if item is not None and key != "source"
    }
