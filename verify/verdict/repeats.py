"""Finds games that repeat earlier ones. A bootstrap counts each as new, and so looks too sure.

A repeat can be honest: a deterministic model plays a seed's game again in another condition,
engines repeat each other, and short games coincide. Those give the reservation `repeated-game`.
Repeats that cannot be counted as new games give the gap `copied-games`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.findings import Finding, Stage
from verify.text import count, some
from verify.verdict.roster import GameSummary

LONG_PLIES = 20  # Shorter games can coincide.
MOST_ALIKE = 1 / 5  # the share of a condition's games that may repeat others


class _SeenGame(NamedTuple):
    name: str
    condition: str
    seed: int | None
    source: str | None
    model_white: bool


class _Repeat(NamedTuple):
    game: str
    original: str
    is_innocent: bool

    def __str__(self) -> str:
        return f"{self.game} repeats {self.original}"


@dataclass
class _RepeatsInCondition:
    word_for_word: list[_Repeat] = field(default_factory=list)  # long games, replies and all
    alike: list[_Repeat] = field(default_factory=list)  # in turns, and if short in probabilities
    notes: list[Finding] = field(default_factory=list)
    seeds: set[int | None] = field(default_factory=set)


class _FirstGames:
    """The first game with each digest: in each condition, and in the whole release."""

    def __init__(self) -> None:
        self._first: dict[tuple[str | None, bytes], _SeenGame] = {}

    def original_of(self, game: _SeenGame, digest: bytes, in_any: bool) -> _SeenGame | None:
        """Record a game, and return an earlier one like it. Its own condition is tried first."""
        here = self._first.setdefault((game.condition, digest), game)
        anywhere = self._first.setdefault((None, digest), game) if in_any else game
        if here is not game:
            return here
        return None if anywhere is game else anywhere


class Repeats:
    """Collects the repeats of a release. Give it every game, in log order."""

    def __init__(self) -> None:
        self._by_turns = _FirstGames()
        self._by_play = _FirstGames()  # by the turns and the stated probabilities
        self._by_wording = _FirstGames()  # by the turns and the replies' text
        self._conditions: dict[str, _RepeatsInCondition] = defaultdict(_RepeatsInCondition)
        self._first_listings: dict[tuple[str, bytes], _SeenGame] = {}  # by source and turns
        # By condition: the records of ordinary chess that only list an earlier record's game again.
        self.listed_again: Counter[str] = Counter()

    def add(self, summary: GameSummary, condition: str, file: str, is_chess: bool) -> None:
        """Compare a game with all earlier ones. Only a long game can repeat another condition's."""
        game = _SeenGame(summary.game, condition, summary.seed, summary.source, summary.model_white)
        found = self._conditions[condition]
        # The kit derives such a game again from its seed, which no copy would survive.
        has_own_seed = (
            summary.is_from_kit and game.seed is not None and game.seed not in found.seeds
        )
        found.seeds.add(game.seed)
        if is_chess and game.source is not None:
            first = self._first_listings.setdefault((game.source, summary.turns), game)
            self.listed_again[condition] += _is_other_side_or_listing(game, first)

        same_play = self._by_play.original_of(game, summary.play, in_any=False)
        alike, twin = same_play, None
        if summary.plies >= LONG_PLIES:
            alike = self._by_turns.original_of(game, summary.turns, in_any=True)
            twin = self._by_wording.original_of(game, summary.wording, in_any=True)
        if alike is None or (is_chess and _is_other_side_or_listing(game, alike)):
            return

        is_innocent = has_own_seed or _is_rerun(game, alike)
        found.alike.append(_Repeat(game.name, alike.name, is_innocent))
        if twin:
            is_innocent = has_own_seed or _is_rerun(game, twin) or not summary.has_responses
            found.word_for_word.append(_Repeat(game.name, twin.name, is_innocent))
        if same_play and same_play.seed == game.seed:
            message = f"This game has the seed and the moves of {same_play.name}."
        elif twin:
            message = f"This game repeats {twin.name} word for word."
        else:
            return
        place = file, summary.line, game.name
        note = Finding("game-repeated", message, *place, condition=condition, source=game.source)
        found.notes.append(note)

    def conclude(self, condition: str, games: int, has_beliefs: bool) -> Stage:
        """Report on one condition, after all its games have been added."""
        found = self._conditions[condition]
        copies = [repeat for repeat in found.word_for_word if not repeat.is_innocent]
        suspects = [repeat for repeat in found.alike if not repeat.is_innocent]
        message = None
        if copies:
            message = (
                f"In {condition}, {count(len(copies), 'game')} cannot be counted as new, having "
                f"the turns and responses of another, word for word: {some(copies, 10)}."
            )
        elif has_beliefs and len(suspects) > MOST_ALIKE * games:
            copies = suspects
            message = (
                f"In {condition}, {len(copies):,} of {count(games, 'game')} repeat an earlier "
                f"one, and cannot be counted as new: {some(copies)}."
            )
        if message:
            gap = Finding("copied-games", message, condition=condition, games=_names_in(copies))
            return Stage(gaps=(gap,), notes=tuple(found.notes))
        doubts = " ".join(_doubts(found, condition, games))
        reservations = (Finding("repeated-game", doubts, condition=condition),) if doubts else ()
        return Stage(reservations=reservations, notes=tuple(found.notes))


def _names_in(repeats: list[_Repeat]) -> tuple[str, ...]:
    """Return the names of the games and of their originals, each once."""
    names: list[str] = []
    for repeat in repeats:
        names += repeat.game, repeat.original
    return tuple(dict.fromkeys(names))


def _is_rerun(game: _SeenGame, original: _SeenGame) -> bool:
    """Tell whether a game was played again from the same seed, in another condition."""
    is_same_seed = game.seed is not None and game.seed == original.seed
    return is_same_seed and game.condition != original.condition


def _is_other_side_or_listing(game: _SeenGame, original: _SeenGame) -> bool:
    """Tell whether one game of a PGN file is only listed again, for another player or condition."""
    is_same_game = game.source is not None and game.source == original.source
    is_same_listing = (
        game.condition == original.condition and game.model_white == original.model_white
    )
    return is_same_game and not is_same_listing


def _doubts(found: _RepeatsInCondition, condition: str, games: int) -> Iterator[str]:
    """Yield the sentences of the warning about repeats that may be honest."""
    if found.word_for_word:
        repeats = found.word_for_word
        verb = "was" if len(repeats) == 1 else "were"
        yield (
            f"In {condition}, {count(len(repeats), 'game')} {verb} played before, turn for turn: "
            f"{some(repeats)}."
        )
    if len(found.alike) > MOST_ALIKE * games:
        names = some(repeat.game for repeat in found.alike)
        yield (
            f"{len(found.alike):,} of the {count(games, 'game')} of {condition} have the moves of "
            f"an earlier game: {names}."
        )
