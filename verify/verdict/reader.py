"""The one reader of a release's logs.

A log is streamed and never held whole. Reading stops at the first fault in the file, after every
whole line before it has been given, and the fault is kept in `Log.fault`.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from replay.chess import parse_start
from replay.fen import parse_fen
from replay.rules import Variant
from verify.files import Line, Unreadable, read_genuine_text, read_lines
from verify.findings import Finding
from verify.limits import MIB
from verify.release.design import DESIGN
from verify.release.opened import Release
from verify.release.validation import (
    IgnoredKey,
    InvalidJson,
    Record,
    decode_exactly,
    parse_with_slips,
)
from verify.text import quote
from verify.verdict.game import LogContext

LinePlace = tuple[str, int]  # a log's file, and a line in it

_BATCH_BYTES = MIB // 2
_LINE_OVERHEAD = 1024  # Counted for each line, so that a batch of tiny lines is bounded too.
_ONLY_IN_CHESS = 'which is allowed only where the condition declares `variant` as "chess".'


class Batch(NamedTuple):
    """Some lines of one log, with all that a worker needs to check them."""

    context: LogContext
    lines: list[Line]


class LoggedGame(NamedTuple):
    """A game that fits the schema, and has not been replayed yet."""

    record: Record
    line: int
    context: LogContext


class Log:
    """One log file of one condition.

    With `trust_name`, a file whose compression is not what its name says is unreadable.
    With `only_lines`, every other line is skipped.
    """

    def __init__(
        self,
        release: Release,
        condition: str,
        file: str,
        trust_name: bool = False,
        only_lines: Collection[LinePlace] | None = None,
    ) -> None:
        design, declared = release.design, release.design.conditions[condition]
        self.file = file
        self.fault: Unreadable | None = None
        self.context = LogContext(
            file=file,
            condition=condition,
            rules=design.rules_of(condition),
            expects_beliefs=declared.beliefs,
            dead_squares=design.reading("dead_squares"),
            watches_opponent=declared.has_known_policy,
            variant=declared.variant,
        )
        self._release, self._trust_name, self._only_lines = release, trust_name, only_lines

    def lines(self) -> Iterator[Line]:
        """Yield each line that is not blank, with its number."""
        path = self._release.folder.files.get(self.file)
        try:
            if path is None:
                raise Unreadable("The log is missing.")
            for number, line in read_lines(path, self._release.max_size, self._trust_name):
                if self._only_lines is None or (self.file, number) in self._only_lines:
                    yield number, line
        except Unreadable as fault:
            self.fault = fault

    def games(self) -> Iterator[LoggedGame]:
        """Yield each valid game, and pass over the lines that the check reports as invalid."""
        for number, line in self.lines():
            record = read_game(line, number, self.context)
            if not isinstance(record, Finding):
                yield LoggedGame(record, number, self.context)

    def batches(self) -> Iterator[Batch]:
        """Yield the lines in batches of a size that is worth sending to a worker."""
        lines: list[Line] = []
        size = 0
        for number, line in self.lines():
            lines.append((number, line))
            size += len(line) + _LINE_OVERHEAD
            if size >= _BATCH_BYTES:
                yield Batch(self.context, lines)
                lines, size = [], 0
        yield Batch(self.context, lines)


def logs_of(
    release: Release, condition: str, only_lines: Collection[LinePlace] | None = None
) -> list[Log]:
    """Return a condition's logs, in the order in which release.json names them."""
    files = release.design.conditions[condition].logs
    return [Log(release, condition, file, only_lines=only_lines) for file in files]


def games_of(
    release: Release, condition: str, is_wanted: Callable[[int, str, int], bool] = lambda *_: True
) -> Iterator[LoggedGame]:
    """Yield a condition's valid games. The check has already reported any that cannot be read.

    `is_wanted` takes a game's index in the condition, from 0, and its file and line.
    """
    lines = ((log, line) for log in logs_of(release, condition) for line in log.lines())
    for index, (log, (number, line)) in enumerate(lines):
        if is_wanted(index, log.file, number):
            record = read_game(line, number, log.context)
            if not isinstance(record, Finding):
                yield LoggedGame(record, number, log.context)


def read_game(line: bytes, number: int, context: LogContext) -> Record | Finding:
    """Parse one line of a log, or return the finding that says why it is no game."""
    return read_game_and_keys(line, number, context)[0]


def read_game_and_keys(
    line: bytes, number: int, context: LogContext
) -> tuple[Record | Finding, list[IgnoredKey]]:
    """Parse one line of a log, and also describe its keys that look misspelt."""
    try:
        game, ignored_keys = parse_with_slips(line, context.condition)
        _require_variant(game, context.variant)
        return game, ignored_keys
    except InvalidJson as error:
        code, message = "schema", str(error)
        if line.strip() in (b"{", b"[") or line.startswith(b"[{"):
            message += " A log holds one whole game a line, with no indentation or list around it."
    except UnicodeDecodeError as error:
        code, message = "file-unreadable", f"The line is not UTF-8, at byte {error.start + 1}."
    return Finding(code, message, context.file, number, condition=context.condition), []


def design_document(release: Release) -> Record:
    """Return release.json as it is written, with the keys that the kit ignores."""
    document: Record = decode_exactly(read_genuine_text(release.folder.files[DESIGN]))
    return document


def turn_only(ply: Record) -> Record:
    """Return a ply without its stored state and replies, which cost most to replay."""
    return {key: ply.get(key) for key in ("ply", "shift", "move")}


def _require_variant(game: Record, variant: Variant) -> None:
    """Raise InvalidJson if a game's `start` or termination does not fit its condition's variant."""
    start = game.get("start")
    if variant == "chess":
        if start is not None:
            _require_playable(start)
    elif game["result"]["termination"] is None:
        raise InvalidJson(f"result.termination is null, {_ONLY_IN_CHESS}")
    elif _is_fen(start):
        raise InvalidJson(f"The game gives a starting position in `start`, {_ONLY_IN_CHESS}")


def _require_playable(start: object) -> None:
    if not isinstance(start, str):
        raise InvalidJson(f"start is {quote(start)}, but must be a FEN.")
    try:
        parse_start(start)
    except ValueError as error:
        raise InvalidJson(f"start is {quote(start)}. {error}") from None


def _is_fen(value: object) -> bool:
    """Tell whether `start` is a position. Regent Chess ignores any other value, such as a time."""
    if not isinstance(value, str):
        return False
    try:
        parse_fen(value)
    except ValueError:
        return False
    return True
