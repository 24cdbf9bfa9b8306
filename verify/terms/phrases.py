"""Small pieces of the sentences that messages share."""

import json
from collections.abc import Iterable
from typing import Any


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Iterable[object], most: int = 5) -> str:
    listed = [str(item) for item in items]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def clip(text: str, most: int = 120) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quote(value: Any) -> str:
    """A JSON value, short enough for a message."""
    try:
        return clip(json.dumps(value, ensure_ascii=False))
    except RecursionError:
        return "a deeply nested value"


def number(value: float | str | None, digits: int = 6) -> str:
    if value is None:
        return "undefined"
    if isinstance(value, str):
        return value
    return f"{value:,}" if isinstance(value, int) else f"{value:.{digits}g}"


def shown(text: object) -> str:
    """Control characters, line ends and marks that reorder text are spelled out, not obeyed."""
    plain = str(text)
    if plain.isprintable():
        return plain
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in plain)
