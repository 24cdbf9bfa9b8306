"""The pieces of sentences that messages share: counts, lists, quotations and suggestions."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from recipes.grammar.options import nearest

# What it means to take the other value of each reading, as a clause.
_OTHER_READINGS = {
    "first_ply=0": "plies are counted from 0",
    "dead_squares=r1_only": "a belief that names a square with no opposing piece is still scored",
    "top_rank=unique": "a tie for the highest probability does not count as ranking first",
    "en_passant=ignored": "en passant does not count as a chance to capture",
    "probabilities=renormalised": "each belief is rescaled to sum to 1",
    "comparator=sixteen": "the uniform guess is spread over 16 pieces, however many are left",
    "averaging=games": "each game is averaged first, so that all games weigh the same",
    "clusters=all": "games with no scored belief are resampled too",
    "cooldown=16": "a side waits 16 moves between two shifts",
    "pawn_resets_clocks=yes": "a pawn move restarts the counts towards a draw",
    "backstop=whole_game": "a game is drawn 150 plies after its start",
}


def describe_reading(key: str, value: str) -> str:
    """Write a reading as a clause with its code: "plies are counted from 0 (first_ply=0)"."""
    code = f"{key}={value}"
    clause = _OTHER_READINGS.get(code, "the kit's default is used")
    return f"{clause} ({code})"


def count(number: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun: "1 game", "1,200 games"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Iterable[object], most: int = 5) -> str:
    """List the first few items, and count the rest."""
    listed = [str(item) for item in items]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def clip(text: str, most: int = 120) -> str:
    """Shorten text to at most this many characters, ending in an ellipsis."""
    return text if len(text) <= most else text[: most - 1] + "…"


def quote(value: Any) -> str:
    """Write a value as JSON, short enough for a message."""
    try:
        return clip(json.dumps(value, ensure_ascii=False))
    except RecursionError:
        return "a deeply nested value"


def as_text(value: Any) -> str:
    """Return text as it is, and any other value as `quote` writes it."""
    return value if isinstance(value, str) else quote(value)


def number(value: float | str | None, digits: int = 6) -> str:
    """Write a computed value with this many significant digits."""
    if value is None:
        return "undefined"
    if isinstance(value, str):
        return value
    return f"{value:,}" if isinstance(value, int) else f"{value:.{digits}g}"


def escape_controls(text: object) -> str:
    """Spell out control characters, line ends and marks that reorder text, so none is obeyed."""
    plain = str(text)
    if plain.isprintable():
        return plain
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in plain)


_HINT_COMPARISONS = 20_000


class Hints:
    """Suggests known names for a file's mistakes, until that would take too long."""

    def __init__(self, known: Collection[str]) -> None:
        self.known = known
        self._given: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        if name not in self._given and len(self._given) * len(self.known) < _HINT_COMPARISONS:
            self._given[name] = nearest(name, self.known)
        return self._given.get(name, "")
