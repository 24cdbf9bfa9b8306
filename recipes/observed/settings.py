"""Equality of settings as JSON means it: 1.0 is 1, and true is not."""

from typing import Any


def is_same(first: Any, second: Any) -> bool:
    return bool(first == second) and _booleans_agree(first, second)


def _booleans_agree(first: Any, second: Any) -> bool:
    """Of two values that Python holds equal."""
    if isinstance(first, dict):
        return all(_booleans_agree(value, second[key]) for key, value in first.items())
    if isinstance(first, list):
        return all(map(_booleans_agree, first, second))
    return isinstance(first, bool) == isinstance(second, bool)


def differing_keys(first: Any, second: Any) -> list[str]:
    """Between two groups of settings. A group that is not an object is one setting."""
    x, y = (group if isinstance(group, dict) else {"": group} for group in (first, second))
    return [key for key in x | y if not is_same(x.get(key), y.get(key))]
