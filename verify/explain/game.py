"""Finds a game in the logs and replays it, keeping all that a reader may want to see of each ply.

Every position comes from the engine, and none from what the log stores.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from recipes.grammar.fields import RowRecipe
from recipes.grammar.options import nearest
from recipes.observed.corpus import Corpus, Decision, ReplayedGame, observe_outcome
from recipes.observed.responses import NO_BELIEF, Belief, read_probe
from recipes.quantity import parse_quantity
from replay import san
from replay.board import OPPONENT, SQUARE_NAMES, SQUARES_IN_ANY_CASE, Square, squares_of
from replay.chess import ChessGame
from replay.game import Ending, Game
from replay.uci import PASS, parse_uci
from verify.explain.records import is_probability, mode_of, named_game, payload_of
from verify.findings import Finding, VerifyError
from verify.release.design import DESIGN
from verify.release.ledger import Ledger, release_defaults
from verify.release.manifest import MANIFEST
from verify.release.opened import Release
from verify.release.validation import Record
from verify.text import as_text, clip, count, quote, some
from verify.verdict.chess import replay_of
from verify.verdict.game import BaseReplay, LogContext, Replay
from verify.verdict.reader import LinePlace, Log, games_of, logs_of, read_game
from verify.verdict.report import Report
from verify.verdict.request import Request
from verify.verdict.run import check
from verify.version import VERSION

ToldPly = dict[str, Any]  # one turn, as `schemas/replay.json` describes it
ToldResponse = dict[str, Any]  # its belief, or one of its probes

# The JSON of a game of ordinary chess leaves these out.
_REGENT_KEYS = ("regents", "shift", "belief", "r1", "r2", "opportunity", "probes")
_MOST_STATED = 40  # candidates that are shown of a response that is not well-formed


@dataclass(repr=False)
class GameStory:
    """One replayed game.

    Each ply's `fen` and `regents` are as they stood before its turn. `final` has them at the end.
    """

    release: Release
    game: str
    condition: str
    file: str
    line: int
    findings: list[Finding]
    model_color: str | None = None
    plies: list[ToldPly] = field(default_factory=list)
    final: dict[str, Any] = field(default_factory=dict)
    result: dict[str, Any] | None = None  # as replayed; None for a broken game
    logged_result: dict[str, Any] | None = None
    is_ended_by_rules: bool = False  # and not only by the end of its log

    def __repr__(self) -> str:
        sizes = f"{count(len(self.plies), 'ply', 'plies')}, {count(len(self.findings), 'finding')}"
        return f"<Game {clip(self.game, 50)!r}: {sizes}>"

    @property
    def exit_code(self) -> int:
        """The exit status that `replay` gives for this game."""
        return 1 if self.findings else 0

    @property
    def has_regents(self) -> bool:
        """Whether this is a game of Regent Chess, and not of ordinary chess."""
        return self.release.design.conditions[self.condition].variant == "regent"

    @cached_property
    def has_beliefs(self) -> bool:
        """Whether the model is asked for beliefs, or states some all the same."""
        is_asked = self.release.design.conditions[self.condition].beliefs
        return self.has_regents and (is_asked or any(ply["belief"] for ply in self.plies))

    @property
    def start(self) -> str:
        """The FEN of the first position. It is empty if the line is no game."""
        first = self.plies[0] if self.plies else self.final
        return str(first.get("fen", ""))

    @cached_property
    def first_scored_ply(self) -> int:
        """The first ply whose belief counts in R1 and R2, counted from 1."""
        options = parse_quantity("r1", self.condition, release_defaults(self.release), "lo").options
        return int(options["min_ply"]) + 1 - int(options["first_ply"])

    @property
    def captured_regent(self) -> str | None:
        """The side that lost its Regent on the last ply that was played."""
        if self.result is None or self.result["termination"] != "regent_capture":
            return None
        return OPPONENT[self.result["winner"]]

    def require_ply(self, ply: int | None) -> None:
        """Refuse a ply that the game lacks. One past a whole game's last is its final position."""
        if ply is not None and not 1 <= ply <= len(self.plies) + bool(self.result):
            reach = f"plies 1 to {len(self.plies)}" if self.plies else "no ply"
            raise VerifyError(f"There is no ply {ply}: the replay of {self.game} has {reach}.")

    def to_json(self) -> dict[str, Any]:
        """Return the game in the format `regent-replay/1`."""
        left_out = () if self.has_regents else _REGENT_KEYS

        def kept(state: dict[str, Any]) -> dict[str, Any]:
            return {key: value for key, value in state.items() if key not in left_out}

        return {
            "format": "regent-replay/1",
            "version": VERSION,
            "fingerprint": self.release.fingerprint,
            "simulated": self.release.design.simulated,
            "game": self.game,
            "condition": self.condition,
            "variant": self.release.design.conditions[self.condition].variant,
            "file": self.file,
            "line": self.line,
            "model_color": self.model_color,
            "plies": list(map(kept, self.plies)),
            "final": kept(self.final),
            "result": self.result,
            "logged_result": self.logged_result,
            "findings": [finding.to_json() for finding in self.findings],
        }


class _NamedLine(NamedTuple):
    """A line of a log that names a game."""

    name: str
    context: LogContext
    number: int
    line: bytes

    def read(self) -> Record | Finding:
        return read_game(self.line, self.number, self.context)

    @property
    def place(self) -> LinePlace:
        return self.context.file, self.number


def find_game(release: Release, name: str) -> GameStory:
    """Find and replay a game. It gets the findings that `check` gives it and its log's digest."""
    seen: list[str] = []
    damaged: list[str] = []
    firsts: dict[str, _NamedLine] = {}  # A condition's games are compared with its first one.
    games = _named_lines(release, damaged)
    for game in games:
        condition = game.context.condition
        if game.name == name:
            story = _tell_game(release, game.context, game.number, name, game.read())
            story.findings = _checked_findings(release, game, firsts.get(condition, game))
            story.findings += [_duplicate(story, later) for later in games if later.name == name]
            return story
        seen.append(game.name)
        if condition not in firsts and not isinstance(game.read(), Finding):
            firsts[condition] = game
    if not release.design.files:
        raise VerifyError(f"The logs of {release.source} are not published: it has no games.")
    unread = f" It may be in what could not be read: {some(damaged)}." if damaged else ""
    raise VerifyError(f"There is no game {name!r}. {nearest(name, seen)}{unread}")


def games_at(release: Release, findings: Iterable[Finding]) -> Iterator[GameStory]:
    """Replay the games that these findings are about, with one pass over each log."""
    wanted: dict[tuple[str, str], dict[LinePlace, str]] = {}  # by condition and file: the names
    for finding in findings:
        if finding.game is not None and finding.condition and finding.file and finding.line:
            names = wanted.setdefault((finding.condition, finding.file), {})
            names[finding.file, finding.line] = finding.game
    for (condition, file), names in wanted.items():
        log = Log(release, condition, file, only_lines=names)
        for number, line in islice(log.lines(), len(names)):
            logged = read_game(line, number, log.context)
            yield _tell_game(release, log.context, number, names[file, number], logged)


def games_named(report: Report, condition: str, names: Sequence[str]) -> Iterator[GameStory]:
    """Replay some games of a condition that the check replayed whole, parsing no other line."""
    in_order = report.logs.conditions[condition].corpus.names
    wanted = {index for index, name in enumerate(in_order) if name in names}
    games = games_of(report.release, condition, lambda index, _file, _line: index in wanted)
    for record, line, context in islice(games, len(wanted)):
        if record["game"] in names:
            yield _tell_game(report.release, context, line, record["game"], record)


def _tell_game(
    release: Release, context: LogContext, line: int, name: str, logged: Record | Finding
) -> GameStory:
    """Replay one line of a log, and record each turn."""
    story = GameStory(release, name, context.condition, context.file, line, [])
    if isinstance(logged, Finding):
        story.findings.append(logged)
        return story
    replay = replay_of(logged, line, context)
    for number, record in enumerate(logged["plies"], start=1):
        story.plies.append(_tell_turn(replay, number, record))
        if replay.is_broken:
            break
    replay.finish()
    if replay.ending:
        story.result = {"winner": replay.ending.winner, "termination": replay.ending.termination}
    story.is_ended_by_rules = replay.game.ending is not None
    breach = replay.breach()
    story.findings = [*replay.findings, breach] if breach else replay.findings
    story.model_color = logged["model_color"]
    story.final = _state(replay.game)
    story.logged_result = {key: logged["result"].get(key) for key in ("winner", "termination")}
    reason = logged["result"].get("reason")
    if reason:
        story.logged_result["reason"] = as_text(reason)
    if isinstance(replay, Replay):
        _add_contributions(story, replay)
    return story


def _state(game: Game | ChessGame) -> dict[str, Any]:
    sides = game.sides if isinstance(game, Game) else {}
    regents = {color: SQUARE_NAMES[side.regent] for color, side in sides.items()}
    return {"fen": game.fen, "regents": regents}


def _tell_turn(replay: BaseReplay, number: int, record: Record) -> ToldPly:
    """Play the next ply, and return what happened in it."""
    game, decided = replay.game, len(replay.decisions)
    position, mode = game.position, mode_of(record, replay)
    text, shift = record["move"], record.get("shift")
    told = {"ply": number, "side": position.turn, **_state(game)}
    played = replay.turn(record) and text is not None
    told |= {
        "shift": shift.lower() if shift in SQUARES_IN_ANY_CASE else shift,
        "move": text.lower() if played else text,
        "played": played,
        "san": san.PASS if played and text == PASS else None,
        "captured": None,
        **dict.fromkeys(("belief", "r1", "r2", "opportunity")),
        "move_status": record.get("move_status"),
        "probes": [],
    }
    if played and text != PASS:
        move = parse_uci(text)
        told["san"] = san.write_san(position, move, mode)
        captured = position.captured_square(move)
        if captured is not None:
            told["captured"] = SQUARE_NAMES[captured]
    if len(replay.decisions) > decided:
        decision, belief = replay.decisions[-1], replay.beliefs[-1]
        live = squares_of(position.board, OPPONENT[position.turn])
        if decision.any_chance:
            told["opportunity"] = "taken" if decision.captured == decision.truth else "missed"
        if belief.kind != NO_BELIEF:
            status = belief.status(replay.context.dead_squares)
            told["belief"] = _tell_belief(record["belief"], belief, status, decision, live)
        told["probes"] = [_tell_probe(probe, live) for probe in record.get("probes") or ()]
    return told


def _tell_belief(
    logged: Record, belief: Belief, status: str, decision: Decision, live: Sequence[Square]
) -> ToldResponse:
    told: ToldResponse = {
        "status": status,
        "flaw": belief.flaw if status != "well_formed" else None,
        "truncated": decision.truncated,
        "candidates": {SQUARE_NAMES[square]: p for square, p in belief.named.items()},
        "other": belief.other,
        "truth": SQUARE_NAMES[decision.truth],
        "raw": _response_text(logged),
    }
    payload = payload_of(logged) if status != "well_formed" else None
    if payload is not None:
        lines = _as_stated(payload, live)
        if payload.get("other") is not None:
            lines.append(_stated_line("other", payload["other"], None))
        told["as_stated"] = lines
    return told


def _tell_probe(logged: Record, live: Sequence[Square]) -> ToldResponse:
    payload = payload_of(logged)
    probe = read_probe(payload, logged.get("order") or 0, live)
    told = {
        "order": probe.order,
        "outcome": probe.outcome,
        "candidates": {SQUARE_NAMES[square]: p for square, p in probe.named.items()},
        "raw": _response_text(logged),
    }
    if payload is not None and probe.outcome != "well_formed":
        lines = _as_stated(payload, live)
        if probe.outcome == "omitted":
            named = {line["square"].lower() for line in lines}
            omitted = [SQUARE_NAMES[square] for square in live if SQUARE_NAMES[square] not in named]
            lines += [{"square": name, "p": None, "flaw": "left out"} for name in omitted]
        told["as_stated"] = lines
    return told


def _as_stated(payload: Mapping[str, Any], live: Sequence[Square]) -> list[dict[str, Any]]:
    """List the candidates of a response that is not well-formed, each with its own mistake."""
    candidates = payload["candidates"]
    if not isinstance(candidates, list):
        return [{"square": quote(candidates), "p": None, "flaw": "not a list of candidates"}]
    lines, seen = [], set()
    for candidate in candidates[:_MOST_STATED]:
        entry = candidate if isinstance(candidate, dict) else {"square": quote(candidate)}
        name = clip(as_text(entry.get("square")), 40)
        square = SQUARES_IN_ANY_CASE.get(name)
        flaw = None
        if square is None:
            flaw = "not a square"
        elif square in seen:
            flaw = "named twice"
        elif square not in live:
            flaw = "no opposing piece here"
        seen.add(square)
        lines.append(_stated_line(name, entry.get("p"), flaw))
    return lines


def _stated_line(square: str, p: Any, flaw: str | None) -> dict[str, Any]:
    if is_probability(p):
        return {"square": square, "p": p, "flaw": flaw}
    return {"square": square, "p": clip(quote(p), 20), "flaw": flaw or "not a number from 0 to 1"}


def _response_text(logged: Record) -> str | None:
    text = logged.get("raw") if logged.get("raw") is not None else logged.get("text")
    return None if text is None else as_text(text)


def _add_contributions(story: GameStory, replay: Replay) -> None:
    """Give each scored ply its events and its sum of model − uniform, from the recipes."""
    outcome = observe_outcome(replay.game, Ending("unfinished"), "white", len(replay.decisions))
    corpus = Corpus.from_games(
        [ReplayedGame.of(story.game, outcome, replay.decisions, replay.beliefs)]
    )
    for name in ("r1", "r2"):
        quantity = parse_quantity(name, story.condition, release_defaults(story.release), "delta")
        assert isinstance(quantity.recipe, RowRecipe)
        rows = quantity.recipe.select(corpus, quantity.options)
        for ply, delta in zip(rows["ply"].tolist(), rows["delta"].tolist(), strict=True):
            told = story.plies[ply - 1]
            so_far = told[name] or {"events": 0, "delta": 0.0}
            told[name] = {"events": so_far["events"] + 1, "delta": so_far["delta"] + delta}


def _checked_findings(release: Release, game: _NamedLine, first: _NamedLine) -> list[Finding]:
    """Check just these two lines, and keep what is said of the game and the files it needs."""
    request = Request(only=[game.context.condition], only_lines={first.place, game.place})
    report = check(release, Ledger(), (), request)
    needed = (DESIGN, MANIFEST, game.context.file)
    of_files = [finding for finding in report.stages.files.findings if finding.file in needed]
    of_game = [finding for finding in report.findings if (finding.file, finding.line) == game.place]
    return of_files + of_game


def _named_lines(release: Release, damaged: list[str]) -> Iterator[_NamedLine]:
    """Yield every line that names a game, and add to `damaged` each place that cannot be read."""
    for condition in release.design.conditions:
        for log in logs_of(release, condition):
            for number, line in log.lines():
                game = named_game(line)
                if game is None:
                    damaged.append(f"{log.file}:{number}")
                else:
                    yield _NamedLine(game["game"], log.context, number, line)
            if log.fault:
                damaged.append(log.file)


def _duplicate(story: GameStory, later: _NamedLine) -> Finding:
    message = f"The game at {story.file}:{story.line} has the same name, and is the one shown."
    condition = later.context.condition
    return Finding("duplicate-game", message, *later.place, later.name, condition=condition)
