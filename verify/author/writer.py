"""`ReleaseWriter`: takes games from other logs, and writes them as a sealed release.

Moves and values are put in the format's own spelling. What is wrong in them stays wrong.
"""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from types import TracebackType
from typing import Any, NoReturn

from recipes.grammar.options import nearest
from replay.board import OPPONENT, SQUARES_IN_ANY_CASE, Color
from replay.chess import parse_start
from replay.moves import Mode, mode_with_regent
from replay.position import START, Position
from replay.refusals import IllegalMove
from replay.uci import PASS, write_uci
from verify.author.seal import is_simulated, seal_folder, write_design
from verify.author.values import convert_response, given, integer, name_of, plain, present
from verify.files import Unreadable, inner_name, read_text, sha256_of
from verify.findings import VerifyError
from verify.play.spellings import NotAMove, read_move
from verify.release.claims import CLAIMS
from verify.release.design import DESIGN, FORMAT, parse_design
from verify.release.manifest import MANIFEST, parse_manifest
from verify.release.validation import InvalidJson, Record, keys_of
from verify.text import some
from verify.writing import json_text, require_vacant, written_aside

File = str | PathLike[str]


class ReleaseWriter:
    """Writes a sealed release when its `with` block ends, and nothing if the block raises.

    It repairs nothing and derives nothing, so a fault in the source reaches `check` as a finding.
    """

    def __init__(
        self,
        folder: File,
        *,
        name: str,
        title: str | None = None,
        simulated: bool = False,
        caveat: str | None = None,
        bootstrap: Mapping[str, Any] | None = None,
        readings: Mapping[str, str] | None = None,
        claims: File | None = None,
    ) -> None:
        self.fingerprint: str | None = None  # once it is written
        self._folder, self._claims = Path(folder), plain(claims) or None
        self._aside: Path | None = None
        self._conditions: dict[str, dict[str, Any]] = {}
        self._sources: dict[Path, str] = {}
        self._design = {"format": FORMAT, "name": name_of(name)} | present(
            "the release",
            title=title,
            simulated=simulated,
            caveat=caveat,
            bootstrap=bootstrap,
            readings=readings,
        )
        if "bootstrap" in self._design:
            keys = ("generator", "seed", "replicates")
            self._design["bootstrap"] = given(bootstrap, keys, "bootstrap")

    def __enter__(self) -> "ReleaseWriter":
        require_vacant(self._folder)
        with ExitStack() as stack:
            self._aside = stack.enter_context(written_aside(self._folder))
            (self._aside / "games").mkdir(parents=True)
            self._landing = stack.pop_all()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        at: TracebackType | None,
    ) -> None:
        try:
            if error is None:
                with self._landing:
                    self._finish()
            else:
                # This discards the folder. Given `error` itself, it would report the caller's
                # OSError as a failure to write.
                self._landing.__exit__(VerifyError, VerifyError(), None)
        finally:
            self._aside = None

    def add_sources(self, files: File | Iterable[File], *, manifest: File | None = None) -> None:
        """Record these files' SHA-256. With the source's own `manifest`, they must match it."""
        paths = [files] if isinstance(files, str | PathLike) else files
        digests = {Path(os.path.abspath(path)): _digest(path) for path in paths}  # noqa: PTH100
        if manifest is not None:
            _require_listed(digests, Path(os.path.abspath(manifest)))  # noqa: PTH100
        self._sources |= digests

    def add_condition(
        self,
        name: str,
        *,
        status: str | None = None,
        games: int | None = None,
        model_white: int | None = None,
        seeds: Iterable[int] | None = None,
        max_plies: int | None = None,
        beliefs: bool | None = None,
        config: Mapping[str, Any] | None = None,
        revisions: Mapping[str, Any] | None = None,
        rules: File | None = None,
        opponent: str | None = None,
        served_as: str | None = None,
        variant: str | None = None,
    ) -> None:
        """Declare what a condition's games are checked against. `rules` is a file to copy in."""
        name, rules = str(name_of(name)), plain(rules) or None
        place = f"condition {name}"
        if name.lower() in map(str.lower, self._conditions):
            raise VerifyError(f"There is already a condition {name!r}, letter case aside.")
        if isinstance(seeds, Iterable) and not isinstance(seeds, str):
            seeds = [integer(plain(seed), "seeds", place) for seed in seeds]
        has_beliefs = plain(variant) != "chess"  # by default
        declared = present(
            place,
            logs=[log_of(name)],
            status=status,
            games=games,
            model_white=model_white,
            seeds=seeds,
            max_plies=max_plies,
            beliefs=has_beliefs if beliefs is None else beliefs,
            config=config,
            rules=None if rules is None else f"rules/{name}{Path(rules).suffix}",
            revisions=revisions,
            opponent=opponent,
            served_as=served_as,
            variant=variant,
        )
        declared.setdefault("beliefs", has_beliefs)
        self._conditions |= self._valid_design({name: declared})["conditions"]
        self._path(log_of(name)).touch()
        if rules is not None:
            self._copy(rules, declared["rules"])

    def add_game(
        self,
        game: str,
        *,
        condition: str,
        model_color: str,
        plies: Iterable[Mapping[str, Any]],
        termination: str | None,
        winner: str | None = None,
        reason: str | None = None,
        start: str | None = None,
        seed: int | None = None,
        config: Mapping[str, Any] | None = None,
        revisions: Mapping[str, Any] | None = None,
        source: object = None,
        calls: Iterable[Mapping[str, Any]] | None = None,
    ) -> None:
        """Append a game to its condition's log. A ply has the keys that the format gives it."""
        game, condition = name_of(game), str(name_of(condition))
        if condition not in self._conditions:
            hint = nearest(condition, self._conditions)
            raise VerifyError(f"Game {game} needs add_condition({condition!r}) first. {hint}")
        place = f"game {game}"
        record = {"game": game, "condition": condition} | present(
            place,
            seed=seed,
            model_color=model_color,
            config=config,
            revisions=revisions,
            source=source,
            start=start,
        )
        believer = record.get("model_color") if self._conditions[condition]["beliefs"] else None
        record["plies"] = convert_plies(plies, game, believer, _position_at(record.get("start")))
        record["result"] = {"winner": None, "termination": None} | present(
            place, winner=winner, termination=termination, reason=reason
        )
        record |= present(place, calls=None if calls is None else list(calls))
        if is_simulated(record):
            self._design["simulated"] = True
        append_game(self._path(""), record)

    def add_file(self, name: str, content: bytes) -> None:
        """Add a further file to the release. It is sealed with the rest."""
        is_own = name.lower() in map(str.lower, (DESIGN, MANIFEST)) or name.startswith("games/")
        if is_own or inner_name(name) != name or self._path(name).exists():
            raise VerifyError(f"{name!r} is taken, or is no plain path within the release.")
        self._path(name).parent.mkdir(parents=True, exist_ok=True)
        self._path(name).write_bytes(content)

    def _finish(self) -> None:
        if self._sources:
            root = os.path.commonpath([path.parent for path in self._sources])
            self._design["converted_from"] = {
                path.relative_to(root).as_posix(): digest for path, digest in self._sources.items()
            }
        write_design(self._path(""), self._valid_design(self._conditions))
        if self._claims is not None:
            self._copy(self._claims, CLAIMS)
        self.fingerprint = seal_folder(self._path("")).fingerprint

    def _valid_design(self, conditions: Mapping[str, Any]) -> Any:
        """Return release.json with these conditions, or raise VerifyError if it is unusable."""
        document = json.loads(_encoded(self._design | {"conditions": conditions}, DESIGN))
        try:
            parse_design(document)
        except InvalidJson as error:
            raise VerifyError(f"{DESIGN} would be unusable. {error}") from None
        return document

    def _copy(self, file: File, name: str) -> None:
        _digest(file)  # so that a file which cannot be read is named as the cause
        self._path(name).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, self._path(name))

    def _path(self, name: str) -> Path:
        if self._aside is None:
            raise VerifyError("Use the writer inside `with verify.ReleaseWriter(…) as writer:`.")
        return self._aside / name


def log_of(condition: str) -> str:
    """Return the name of a condition's log within a release that the kit writes."""
    return f"games/{condition}.jsonl"


def append_game(root: Path, game: Record) -> None:
    """Add a game to the end of its condition's log in a folder."""
    line = _encoded(game, f"Game {game['game']}") + "\n"
    # A log is not kept open, since there may be more conditions than open files allowed.
    with (root / log_of(game["condition"])).open("ab") as log:
        log.write(line.encode())


def convert_plies(
    plies: Iterable[Mapping[str, Any]],
    game: str,
    believer: str | None = None,
    start: Position | None = START,
) -> list[dict[str, Any]]:
    """Return a game's plies in the format's spelling: numbered, and with their moves in UCI.

    `believer` is the colour whose moves each have a belief, if there is one. With no `start`,
    the moves cannot be followed, and are kept as they are.
    """
    speller = _Speller(start)
    first_mover: Color = start.turn if start else "white"
    records = []
    for count, ply in enumerate(plies, start=1):
        place, position = f"ply {count} of game {game}", speller.position
        record: dict[str, Any] = {"ply": count} | given(ply, keys_of("ply"), place)
        if "move" not in ply:
            raise VerifyError(f"There is no `move` in {place}. A turn with none has move=None.")
        record["move"] = speller.in_uci(record.get("move"), record.get("shift"))
        mover = first_mover if count % 2 else OPPONENT[first_mover]
        if "belief" in record:
            belief = convert_response(record["belief"], "belief", place, position)
            # Where a belief is due, a blank one is the model's answer. Elsewhere it fills a table.
            is_due = mover == believer and record["move"] not in (None, PASS)
            if is_due or (record["belief"] != "" and belief):
                record["belief"] = belief
            else:
                del record["belief"]
        if "probes" in record:
            probes = record["probes"]
            if not isinstance(probes, Iterable) or isinstance(probes, str):
                raise VerifyError(f"`probes` in {place} must be a list of responses.")
            record["probes"] = [
                convert_response(probe, "probe", place, position) for probe in probes
            ]
        records.append(record)
    return records


class _Speller:
    """Follows the position and the modes only as far as SAN needs, and judges nothing.

    After a move that cannot be played, later moves are kept as they are: the check stops there.
    """

    def __init__(self, start: Position | None) -> None:
        self.position = start
        self.modes: dict[Color, Mode] = {"white": "king", "black": "king"}

    def in_uci(self, text: object, shift: object) -> object:
        """Play the next turn, and return its move in UCI or, if it is no legal move, as it is."""
        position, self.position = self.position, None
        if position is None or not isinstance(text, str):
            return text
        if isinstance(shift, str) and shift in SQUARES_IN_ANY_CASE:
            self.modes[position.turn] = mode_with_regent(position.board[SQUARES_IN_ANY_CASE[shift]])
        try:
            move = read_move(text, position, self.modes[position.turn])
        except (NotAMove, IllegalMove):
            return text
        self.position = position.after_pass() if move is None else position.after(move)
        return PASS if move is None else write_uci(move)


def _position_at(start: object) -> Position | None:
    """Return a game's first position, or None if its `start` cannot be played from."""
    try:
        return START if start is None else parse_start(str(start)).position
    except ValueError:
        return None


def _encoded(record: object, what: str) -> str:
    def refuse(value: object) -> NoReturn:
        raise TypeError(f"a {type(value).__name__} is not JSON")

    try:
        return json_text(record, default=refuse, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise VerifyError(f"{what} cannot be written: {error}.") from None


def _digest(file: File) -> str:
    try:
        return sha256_of(Path(file))
    except OSError as error:
        raise VerifyError(f"{file} cannot be read: {error.strerror}.") from None


def _require_listed(digests: Mapping[Path, str], manifest_path: Path) -> None:
    """Raise VerifyError unless the source's own manifest lists these files with these digests."""
    try:
        manifest = parse_manifest(read_text(manifest_path), manifest_path.name)
    except Unreadable as error:
        raise VerifyError(f"{manifest_path} cannot be used. {error}") from None
    if manifest.findings:
        fault = manifest.findings[0]
        raise VerifyError(f"{manifest_path}:{fault.line} cannot be used. {fault.message}")
    listed = {manifest_path.parent / name: digest for name, digest in manifest.digests.items()}
    wrong = [
        f"{path.name} ({'another digest' if path in listed else 'not listed'})"
        for path, digest in digests.items()
        if path != manifest_path and listed.get(path) != digest
    ]
    wrong += [f"{path.name} (missing)" for path in listed if not path.is_file()]
    if wrong:
        raise VerifyError(f"The source does not match {manifest_path}: {some(wrong)}.")
