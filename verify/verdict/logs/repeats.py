"""Games that repeat earlier ones. A bootstrap takes each as new, and so narrows its interval."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from verify.terms.findings import Finding, Stage
from verify.terms.phrases import count, some
from verify.verdict.logs.batch import Header

LONG_PLIES = 20  # Shorter games can coincide.
MOST_ALIKE = 1 / 5
ANY_CONDITION = ""


class _Original(NamedTuple):
    game: str
    seed: int | None


class Repeats:
    """Give it every game of the release, in log order."""

    def __init__(self) -> None:
        self._originals: dict[bytes, _Original] = {}  # by wording, in any condition
        self._worded: dict[tuple[str, bytes], _Original] = {}
        self._played: dict[tuple[str, bytes], _Original] = {}
        self._copies: dict[str, list[str]] = defaultdict(list)
        self._excusable: dict[str, list[str]] = defaultdict(list)
        self._alike: dict[str, list[str]] = defaultdict(list)
        self._notes: dict[str, list[Finding]] = defaultdict(list)

    def add(self, header: Header, condition: str, file: str) -> None:
        this = _Original(header.game, header.seed)
        is_long = header.plies >= LONG_PLIES
        alike = self._played.setdefault((condition, header.play), this)
        anywhere = self._played.setdefault((ANY_CONDITION, header.play), this) if is_long else this
        twin = self._twin(header, condition, this) if is_long else None
        if alike is not this or (anywhere is not this and not twin):
            self._alike[condition].append(header.game)
        if alike is not this and alike.seed == header.seed:
            message = f"It has the seed and plies of {alike.game}."
        elif twin:
            message = f"It has the turns and responses of {twin.game}."
        else:
            return
        place = file, header.line, header.game
        note = Finding("game-repeated", message, *place, condition=condition, source=header.source)
        self._notes[condition].append(note)

    def _twin(self, header: Header, condition: str, this: _Original) -> _Original | None:
        here = self._worded.setdefault((condition, header.wording), this)
        anywhere = self._originals.setdefault(header.wording, this)
        if anywhere is this:
            return None
        # A deterministic model repeats a seed's game in another condition, and engines repeat any.
        is_rerun = here is this and header.seed is not None and header.seed == anywhere.seed
        twin = anywhere if here is this else here
        pairs = self._excusable if is_rerun or not header.has_responses else self._copies
        pairs[condition].append(f"{header.game} repeats {twin.game}")
        return twin

    def conclude(self, condition: str, games: int) -> Stage:
        copies, said = self._copies[condition], " ".join(self._doubts(condition, games))
        gap = (
            f"In {condition}, {count(len(copies), 'game')} cannot be counted as new, having the "
            f"turns and responses of another, word for word: {some(copies, 10)}."
        )
        return Stage(
            gaps=(gap,) if copies else (),
            reservations=(Finding("repeated-game", said, condition=condition),) if said else (),
            notes=tuple(self._notes[condition]),
        )

    def _doubts(self, condition: str, games: int) -> Iterator[str]:
        if pairs := self._excusable[condition]:
            yield f"It has {count(len(pairs), 'game')} played before, turn for turn: {some(pairs)}."
        if len(alike := self._alike[condition]) > MOST_ALIKE * games:
            yield (
                f"An earlier game has the turns and stated probabilities of {len(alike):,} of its "
                f"{games:,}: {some(alike)}."
            )
