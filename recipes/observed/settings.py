"""Compares JSON values, such as the settings of two conditions.

Python's `==` is not enough, because it holds `true` equal to 1. Here 1.0 is 1, and `true` is not.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

ABSENT = object()  # Stands for a missing key, where that must differ from a null.


class ChangedValue(NamedTuple):
    """A place at which two JSON values differ, and what each of them has there."""

    path: tuple[str, ...]  # the keys that lead to it
    first: Any
    second: Any


def is_same(first: Any, second: Any) -> bool:
    """Whether two JSON values are equal, at every depth."""
    return bool(first == second) and _booleans_agree(first, second)


def changed_values(first: Any, second: Any, missing: Any = None) -> Iterator[ChangedValue]:
    """Every place at which two JSON values differ. Objects are entered, and lists are not.

    A key that one side lacks has the value `missing` there, so by default it equals a null.
    """
    if isinstance(first, dict) and isinstance(second, dict):
        for key in first | second:
            inner = changed_values(first.get(key, missing), second.get(key, missing), missing)
            for change in inner:
                yield change._replace(path=(key, *change.path))
    elif not is_same(first, second):
        yield ChangedValue((), first, second)


def differing_keys(first: Any, second: Any) -> list[str]:
    """The keys at which two groups of settings differ. A missing key equals a null.

    A group that is not an object counts as one setting.
    """
    x = first if isinstance(first, dict) else {"": first}
    y = second if isinstance(second, dict) else {"": second}
    return [key for key in x | y if not is_same(x.get(key), y.get(key))]


def _booleans_agree(first: Any, second: Any) -> bool:
    """Whether two values that Python holds equal have their booleans in the same places."""
    if isinstance(first, dict):
        return all(_booleans_agree(value, second[key]) for key, value in first.items())
    if isinstance(first, list):
        return all(map(_booleans_agree, first, second))
    return isinstance(first, bool) == isinstance(second, bool)
