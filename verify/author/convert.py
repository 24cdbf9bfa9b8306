"""`convert`: write the PGN files of a source as a sealed release of ordinary chess.

The games are streamed: each is appended to the logs of its conditions as soon as it is read. The
release appears whole, or not at all.
"""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from replay.board import Color
from verify.author.pgn import PgnGame, read_games
from verify.author.pgn_record import record_of
from verify.author.seal import seal_folder, write_design
from verify.author.selection import Selection
from verify.author.writer import append_game, log_of
from verify.files import Folder, Forbidden, Unreadable, is_litter, read_bytes, read_lines, sha256_of
from verify.findings import VerifyError
from verify.release.claims import CLAIMS
from verify.release.design import FORMAT
from verify.release.validation import Record
from verify.sources.access import Access, without_tokens
from verify.sources.local import NoRelease
from verify.sources.opening import open_source
from verify.text import count
from verify.writing import require_vacant, written_aside

_PGN_NAME = re.compile(r"\.pgn(\.gz|\.zst)?$", re.IGNORECASE)
_COLORS: tuple[Color, ...] = ("white", "black")


class Converted(NamedTuple):
    """A release that `convert` has written."""

    games: dict[str, int]  # in each condition
    left_out: int  # games that no condition took
    unread: list[str]  # a message for each part of the source that could not be looked into
    fingerprint: str


def convert(
    source: str,
    out: Path,
    access: Access,
    *,
    conditions: Sequence[str] = (),
    forfeits: Sequence[str] = (),
    claims: Path | None = None,
    name: str | None = None,
) -> Converted:
    """Convert every PGN file in a file, folder, archive or link. The keywords are the options."""
    selection = Selection(conditions, forfeits)
    require_vacant(out)
    claims_content = None if claims is None else _read_claims(claims)
    with _source_files(source, access) as (files, refused), written_aside(out) as aside:
        shown = without_tokens(source)
        paths = _pgn_files(shown, files, refused)
        logs = _Logs(aside, selection)
        for file, path in paths.items():
            logs.add_file(file, path, access)
        logs.require_games(shown)

        write_design(aside, logs.design(name or out.resolve().name, paths))
        if claims_content is not None:
            (aside / CLAIMS).write_bytes(claims_content)
        fingerprint = seal_folder(aside).fingerprint
    unread = [f"{file} was not read. {reason}" for file, reason in refused.items()]
    return Converted(dict(logs.games), logs.left_out, unread, fingerprint)


class _Logs:
    """The logs that are being written, and what they hold so far."""

    def __init__(self, folder: Path, selection: Selection) -> None:
        self.folder = folder
        self.selection = selection
        self.games = Counter(dict.fromkeys(selection.names, 0))
        self.as_white: Counter[str] = Counter()
        self.games_read = 0
        self.left_out = 0
        (folder / "games").mkdir(parents=True)

    def add_file(self, file: str, path: Path, access: Access) -> None:
        """Add the games of one PGN file, whose name within the source is `file`."""
        try:
            for game in read_games(read_lines(path, access.max_size, trust_name=False)):
                self._add_game(game, file)
                self.games_read += 1
                access.progress("Converting games", self.games_read, None)
        except Unreadable as error:
            place = f"{file}:{error.line}" if error.line else file
            raise VerifyError(f"{place} cannot be converted. {error}") from None

    def require_games(self, source: str) -> None:
        """Raise VerifyError if the source had no game, or a condition took none."""
        if not self.games_read:
            raise VerifyError(f"The PGN in {source} holds no game.")
        for condition, games in self.games.items():
            if not games:
                raise VerifyError(
                    f"No game fits the condition {condition}. A pattern must fit the whole value, "
                    f"and * stands for any text. The players are {self.selection.players}."
                )

    def design(self, name: str, paths: Mapping[str, Path]) -> Record:
        """Return release.json."""
        design: Record = {"format": FORMAT, "name": name}
        if self.left_out:
            read = count(self.games_read, "game")
            design["caveat"] = f"The conversion left out {self.left_out:,} of the source's {read}."
        design["converted_from"] = {file: sha256_of(path) for file, path in paths.items()}
        design["conditions"] = {
            condition: {
                "variant": "chess",
                "logs": [log_of(condition)],
                "games": games,
                "model_white": self.as_white[condition],
            }
            for condition, games in self.games.items()
        }
        return design

    def _add_game(self, game: PgnGame, file: str) -> None:
        """Log a game once for each condition that takes one of its sides."""
        sides = []
        for color in _COLORS:
            for condition in self.selection.conditions_of(game.tags, color, file):
                sides.append((condition, color))
        if not sides:
            self.left_out += 1
            return
        record = record_of(game, self.selection.is_forfeit(game.tags))
        for condition, color in sides:
            self.games[condition] += 1
            self.as_white[condition] += color == "white"
            side = {
                "game": f"{condition}-{self.games[condition]:04}",
                "condition": condition,
                "model_color": color,
                "source": f"{file}:{game.line}",
            }
            append_game(self.folder, side | record)


def _read_claims(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except Unreadable as error:
        raise VerifyError(f"--claims: {path} cannot be used. {error}") from None


@contextmanager
def _source_files(source: str, access: Access) -> Iterator[tuple[dict[str, Path], dict[str, str]]]:
    """Give a source's files by name, and the reasons why any others cannot be had."""
    path = Path(source)
    if source and os.path.isdir(path):  # noqa: PTH112  (a URL may be too long)
        folder = Folder(path)
        if folder.forbidden:
            raise Forbidden(path / folder.forbidden[0])
        yield folder.files, folder.refused
    elif _PGN_NAME.search(source) and os.path.isfile(path):  # noqa: PTH113
        yield {path.name: path}, {}
    else:
        with tempfile.TemporaryDirectory(prefix="verify-release-") as scratch:
            raw = Path(scratch) / "raw"
            refused = _copy_raw_files(source, access._replace(raw_out=raw))
            yield Folder(raw).files, refused


def _copy_raw_files(source: str, access: Access) -> dict[str, str]:
    """Copy an archive or a link as `fetch --out` does. Return why any file was not copied."""
    try:
        open_source(source, access)
    except NoRelease as raw:
        if not raw.copied:
            raise
        return {note.file: note.message for note in raw.notes if note.file}
    raise VerifyError(
        f"{without_tokens(source)} already holds a release, which `check` reads as it is. To "
        "convert PGN files that lie beside it, download or unpack them, and give their folder."
    )


def _pgn_files(
    source: str, files: Mapping[str, Path], refused: Mapping[str, str]
) -> dict[str, Path]:
    for name, reason in refused.items():
        if _is_pgn(name):
            raise VerifyError(f"{name} in {source} cannot be converted. {reason}")
    paths = {name: files[name] for name in sorted(files) if _is_pgn(name)}
    if not paths:
        raise VerifyError(f"{source} has no file whose name ends in .pgn, .pgn.gz or .pgn.zst.")
    return paths


def _is_pgn(name: str) -> bool:
    return bool(_PGN_NAME.search(name)) and not is_litter(name)
