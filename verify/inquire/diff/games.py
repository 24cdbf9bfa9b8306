"""Two versions' games, paired by name as their logs stream past side by side."""

import hashlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import orjson
import zstandard

from recipes.observed.settings import is_same
from verify.files.lines import read_lines
from verify.files.text import Unreadable
from verify.release.opened import Release
from verify.release.records import parse_game
from verify.release.validation import InvalidJson, decode_exactly
from verify.verdict.logs.workers import map_in_order, usable_cores
from verify.verdict.run import Request


class Changed(NamedTuple):
    game: str
    ply: int | None  # the first that differs


@dataclass
class GameChanges:
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: list[Changed] = field(default_factory=list)
    reordered: list[str] = field(default_factory=list)  # conditions
    unread: list[str] = field(default_factory=list)  # why a log was not read to its end


class _Line(NamedTuple):
    text: bytes
    place: str
    condition: str
    ordinal: int


def compare_games(old: Release, new: Release, request: Request) -> GameChanges:
    names, pairing = list(old.design.conditions | new.design.conditions), _Pairing()
    walks = map_in_order(partial(_walked, old, new), names, request.jobs or usable_cores())
    for done, walked in enumerate(walks, start=1):
        pairing.absorb(walked)
        request.progress("Comparing conditions", done, len(names))
    return pairing.finish()


def _walked(old: Release, new: Release, condition: str) -> "_Pairing":
    pairing = _Pairing()
    pairing.walk([_lines(release, condition, pairing.changes.unread) for release in (old, new)])
    return pairing


def _lines(release: Release, condition: str, unread: list[str]) -> Iterator[_Line]:
    design, index = release.design.conditions.get(condition), 0
    for file in design.logs if design else ():
        try:
            if file not in release.folder.files:
                raise Unreadable("It is missing.")
            for number, text in read_lines(release.folder.files[file], release.max_size, False):
                yield _Line(text, f"{file}:{number}", condition, index := index + 1)
        except Unreadable as error:
            unread.append(f"{file} of {release.source}: {error}")


class _Pairing:
    """Only a game whose other version has not come yet is kept, and it is kept compressed."""

    def __init__(self) -> None:
        self.changes = GameChanges()
        self._waiting: tuple[dict[str | bytes, deque[_Line]], ...] = ({}, {})
        self._places: dict[str, list[tuple[int, int]]] = {}

    def walk(self, sides: list[Iterator[_Line]]) -> None:
        while any(lines := [next(side, None) for side in sides]):
            old, new = lines
            if old and new and old.text == new.text:
                self._note_places(old, new)
                continue
            games = [line and _decoded(line.text) for line in lines]
            if old and new and _key(old, games[0]) == _key(new, games[1]):
                self._compare(old, games[0], new, games[1])
                continue
            for side, line in enumerate(lines):
                game = games[side]
                # A side that meets a waiting game is behind, and reads on until it has caught up.
                while line and self._meets(side, line, game):
                    line = next(sides[side], None)
                    game = line and _decoded(line.text)

    def absorb(self, other: "_Pairing") -> None:
        """A game that is left over in one condition may have moved to another."""
        self.changes.changed += other.changes.changed
        self.changes.unread += other.changes.unread
        self._places |= other._places
        for side, kept in enumerate(other._waiting):
            for line in chain.from_iterable(kept.values()):
                text = zstandard.decompress(line.text)
                self._meets(side, line._replace(text=text), _decoded(text))

    def finish(self) -> GameChanges:
        changes = self.changes
        changes.removed, changes.added = (
            [key if isinstance(key, str) else line.place for key in kept for line in kept[key]]
            for kept in self._waiting
        )
        changes.reordered = [
            name
            for name, pairs in self._places.items()
            if sorted(pairs) != sorted(pairs, key=lambda pair: pair[1])
        ]
        return changes

    def _meets(self, side: int, line: _Line, game: Any) -> bool:
        key, others = _key(line, game), self._waiting[1 - side]
        if not others.get(key):
            packed = line._replace(text=zstandard.compress(line.text, level=1))
            self._waiting[side].setdefault(key, deque()).append(packed)
            return False
        other = others[key].popleft()
        if not others[key]:
            del others[key]
        text = zstandard.decompress(other.text)
        pair = [(line, game), (other, game if text == line.text else _decoded(text))]
        self._compare(*pair[side], *pair[1 - side])
        return True

    def _compare(self, old: _Line, old_game: Any, new: _Line, new_game: Any) -> None:
        self._note_places(old, new)
        if old_game is new_game or _is_identical(old_game, new_game):
            return
        ply = _first_differing_ply(old_game, new_game)
        if ply is not None or not _is_alike(_head(old_game), _head(new_game)):
            self.changes.changed.append(Changed(new_game["game"], ply))

    def _note_places(self, old: _Line, new: _Line) -> None:
        if old.condition == new.condition:
            self._places.setdefault(old.condition, []).append((old.ordinal, new.ordinal))


def _decoded(text: bytes) -> Any:
    """None for a line that names no game. One that fails the schema is still compared."""
    try:
        return parse_game(text, None)
    except (InvalidJson, UnicodeDecodeError):
        pass
    try:
        game = decode_exactly(text.decode())
    except (InvalidJson, UnicodeDecodeError):
        return None
    return game if isinstance(game, dict) and isinstance(game.get("game"), str) else None


def _key(line: _Line, game: Any) -> str | bytes:
    return str(game["game"]) if game else hashlib.sha256(line.text).digest()


def _first_differing_ply(old: dict[str, Any], new: dict[str, Any]) -> int | None:
    pairs = zip_longest(_plies(old), _plies(new))
    for number, (before, after) in enumerate(pairs, start=1):
        if not _is_identical(before, after) and not _is_alike(before, after):
            return number
    return None


def _plies(game: dict[str, Any]) -> list[Any]:
    return plies if isinstance(plies := game.get("plies"), list) else []


def _head(game: dict[str, Any]) -> dict[str, Any]:
    return game | {"plies": []} if isinstance(game.get("plies"), list) else game


def _is_identical(old: Any, new: Any) -> bool:
    """Quick, and true only of what is alike. `==` alone would take true for 1."""
    sort = orjson.OPT_SORT_KEYS
    try:
        return old == new and orjson.dumps(old, option=sort) == orjson.dumps(new, option=sort)
    except (orjson.JSONEncodeError, RecursionError):
        return False


def _is_alike(old: Any, new: Any) -> bool:
    try:
        return is_same(_content(old), _content(new))
    except RecursionError:
        return False


def _content(value: Any) -> Any:
    """A null key is an absent one, and `source` only names a file."""
    if isinstance(value, list):
        return [_content(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: each if key in ("config", "revisions") else _content(each)
        for key, each in value.items()
        if each is not None and key != "source"
    }
