"""The known name that an unknown one may be a slip for."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import lru_cache

from recipes.grammar.options import nearest
from verify.terms.phrases import quote

_HINT_COMPARISONS = 20_000


class Hints:
    """`nearest` for a file's mistakes. Each hint reads every known name, so late ones get none."""

    def __init__(self, known: Collection[str]) -> None:
        self.known = known
        self._given: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        if name not in self._given and len(self._given) * len(self.known) < _HINT_COMPARISONS:
            self._given[name] = nearest(name, self.known)
        return self._given.get(name, "")


@lru_cache(maxsize=4096)
def near_key(key: str, known: tuple[str, ...]) -> str | None:
    """The known key that `key` may be a slip for."""
    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(key.lower()[:100], by_lower, n=1, cutoff=0.75)
    return by_lower[close[0]] if close else None


def ignored_key_message(key: str, known: Iterable[str], within: str) -> str | None:
    close = near_key(key, tuple(known))
    return close and f'{quote(key)} in {within} was ignored. Did you mean "{close}"?'
