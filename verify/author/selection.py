"""Decides which side of a PGN game goes into which condition, and which games are forfeits.

These are the meanings of `convert --condition` and `convert --forfeit`.
"""

import fnmatch
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from recipes.quantity import CONDITION_NAME
from replay.board import OPPONENT, Color
from verify.findings import VerifyError
from verify.limits import LIMITS
from verify.text import quote, some

DEFAULT_FORFEITS = ("Termination=*illegal*", "Termination=forfeit*", "Result=*illegal*")

_KEY = r"\w[\w.-]*"
_PAIR = re.compile(rf"\s*({_KEY})=(.*)", re.DOTALL)
_BEFORE_A_PAIR = re.compile(rf",(?=\s*{_KEY}=)")
_NOT_IN_A_NAME = re.compile("[^A-Za-z0-9_.-]+")
_PLAYERS_SHOWN = 50


class _Pair(NamedTuple):
    """One KEY=PATTERN of an option."""

    key: str
    pattern: re.Pattern[str]

    def fits(self, values: Mapping[str, str], tags: Mapping[str, str]) -> bool:
        """Tell whether the key's value, or else the tag of that name, fits the pattern."""
        value = values.get(self.key, tags.get(self.key.lower()))
        return value is not None and bool(self.pattern.fullmatch(value))


class Selection:
    """Sorts the sides of games into conditions: as the options say, or one for each player."""

    def __init__(self, conditions: Sequence[str], forfeits: Sequence[str]) -> None:
        self._forfeits = [_forfeit(option) for option in (*DEFAULT_FORFEITS, *forfeits)]
        self._rules: dict[str, list[list[_Pair]]] = {}  # A condition takes what any rule fits.
        for option in conditions:
            name, pairs = _condition(option)
            for other in self._rules:
                if other != name and other.lower() == name.lower():
                    raise VerifyError(
                        f"--condition: {other} and {name} differ only in letter case."
                    )
            self._rules.setdefault(name, []).append(pairs)
        self._players: dict[str, None] = {}  # those that were seen, in order
        self._player_of: dict[str, str] = {}  # by the name of a condition, in lower case

    @property
    def names(self) -> list[str]:
        """The conditions that the options name."""
        return list(self._rules)

    @property
    def players(self) -> str:
        """The players that were seen, for a message."""
        return some(map(quote, self._players), _PLAYERS_SHOWN)

    def is_forfeit(self, tags: Mapping[str, str]) -> bool:
        """Tell whether a game's tags mark it as a forfeit."""
        return any(pair.fits({}, tags) for pair in self._forfeits)

    def conditions_of(self, tags: Mapping[str, str], color: Color, path: str) -> list[str]:
        """Return the conditions that take one side of a game."""
        player = tags.get(color) or "?"
        if not self._rules:
            return [self._own_condition(player)]
        if len(self._players) < LIMITS.players:
            self._players[player] = None
        opponent = tags.get(OPPONENT[color]) or "?"
        values = {"player": player, "opponent": opponent, "color": color, "path": path}
        names = []
        for name, rules in self._rules.items():
            if any(all(pair.fits(values, tags) for pair in rule) for rule in rules):
                names.append(name)
        return names

    def _own_condition(self, player: str) -> str:
        """Return the name of a player's own condition. No other player may have that name."""
        name = _NOT_IN_A_NAME.sub("-", player).strip("_.-") or "unknown"
        first = self._player_of.setdefault(name.lower(), player)
        if first != player:
            raise VerifyError(
                f"The players {quote(first)} and {quote(player)} would both be named {name}. "
                "Name the conditions yourself, as in --condition 'NAME:player=PATTERN'."
            )
        if len(self._player_of) > LIMITS.players:
            raise VerifyError(
                f"The games have more players than the limit of {LIMITS.players:,}. Choose "
                "those that you need, as in --condition 'NAME:player=PATTERN'."
            )
        return name


def _condition(option: str) -> tuple[str, list[_Pair]]:
    name, _, rule = option.partition(":")
    pairs = [_pair(text) for text in _BEFORE_A_PAIR.split(rule)]
    if None in pairs:
        raise VerifyError(
            f"--condition takes NAME:KEY=PATTERN, such as 'gpt:player=GPT-4*', not {option!r}."
        )
    if not CONDITION_NAME.fullmatch(name):
        raise VerifyError(
            f"--condition: {name!r} cannot name a condition. A name begins with a letter or a "
            "digit, and may also have _ . and -."
        )
    return name, list(filter(None, pairs))


def _forfeit(option: str) -> _Pair:
    pair = _pair(option)
    if pair is None:
        raise VerifyError(
            f"--forfeit takes TAG=PATTERN, such as 'Termination=no reply', not {option!r}."
        )
    return pair


def _pair(text: str) -> _Pair | None:
    match = _PAIR.fullmatch(text)
    if match is None:
        return None
    wildcards = match[2].replace("[", "[[]")  # Only * and ? are special.
    return _Pair(match[1], re.compile(fnmatch.translate(wildcards), re.IGNORECASE))
