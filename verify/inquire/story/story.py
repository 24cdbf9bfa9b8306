"""A game ply by ply, with all that a reader may want to see. Only the engine supplies positions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from recipes.grammar.recipe import RowRecipe
from recipes.observed.corpus import Corpus
from recipes.observed.decisions import Decision, ReplayedGame, observe_outcome
from recipes.observed.payload import find_payload
from recipes.observed.responses import NO_BELIEF, Belief, read_probe
from recipes.quantity import parse_quantity
from replay import san
from replay.board import OPPONENT, SQUARE_NAMES, SQUARES_IN_ANY_CASE, Square, squares_of
from replay.game import Ending, Game
from replay.rules import TERMINATIONS
from replay.uci import PASS, parse_uci
from verify.release.claims.ledger import release_defaults
from verify.release.opened import Release
from verify.release.records import Record
from verify.terms.errors import VerifyError
from verify.terms.findings import Finding
from verify.terms.phrases import clip, count, quote
from verify.terms.version import VERSION
from verify.verdict.logs.replaying import LogContext, Replay


@dataclass(repr=False)
class GameStory:
    """Each ply's `fen` and `regents` are as they stood before its turn; `final` is after all."""

    release: Release
    game: str
    condition: str
    file: str
    line: int
    findings: list[Finding]
    model_color: str | None = None
    plies: list[dict[str, Any]] = field(default_factory=list)
    final: dict[str, Any] = field(default_factory=dict)
    result: dict[str, Any] | None = None  # as replayed; None for a broken game
    logged_result: dict[str, Any] | None = None

    def __repr__(self) -> str:
        sizes = f"{count(len(self.plies), 'ply', 'plies')}, {count(len(self.findings), 'finding')}"
        return f"<Game {clip(self.game, 50)!r}: {sizes}>"

    @property
    def exit_code(self) -> int:
        return 1 if self.findings else 0

    @property
    def first_scored_ply(self) -> int:
        options = parse_quantity("r1", self.condition, release_defaults(self.release), "lo").options
        return int(options["min_ply"]) + 1 - int(options["first_ply"])

    @property
    def captured_regent(self) -> str | None:
        """The side that lost its Regent on the last ply that was played."""
        if self.result is None or self.result["termination"] != "regent_capture":
            return None
        return OPPONENT[self.result["winner"]]

    def require_ply(self, ply: int | None) -> None:
        """One past a whole game's last ply stands for its final position."""
        if ply is not None and not 1 <= ply <= len(self.plies) + bool(self.result):
            reach = f"plies 1 to {len(self.plies)}" if self.plies else "no ply"
            raise VerifyError(f"There is no ply {ply}: the replay of {self.game} has {reach}.")

    def to_json(self) -> dict[str, Any]:
        told = ("game", "condition", "file", "line", "model_color", "plies", "final", "result")
        return {
            "format": "regent-replay/1",
            "version": VERSION,
            "fingerprint": self.release.fingerprint,
            "simulated": self.release.design.simulated,
            **{key: getattr(self, key) for key in (*told, "logged_result")},
            "findings": [finding.to_json() for finding in self.findings],
        }


def tell_game(
    release: Release, context: LogContext, line: int, name: str, logged: Record | Finding
) -> GameStory:
    story = GameStory(release, name, context.condition, context.file, line, [])
    if isinstance(logged, Finding):
        story.findings.append(logged)
        return story
    replay = Replay(logged, line, context)
    for number, record in enumerate(logged["plies"], start=1):
        story.plies.append(_tell_turn(replay, number, record))
        if replay.is_broken:
            break
    if replayed := replay.finish():
        model, outcome = logged["model_color"], replayed.outcome
        winner = model if outcome.won else OPPONENT[model] if outcome.lost else None
        story.result = {"winner": winner, "termination": TERMINATIONS[outcome.termination]}
    story.findings = [*replay.findings, *filter(None, [replay.breach()])]
    story.model_color = logged["model_color"]
    story.final = _state(replay.game)
    story.logged_result = {key: logged["result"].get(key) for key in ("winner", "termination")}
    _add_contributions(story, replay)
    return story


def _state(game: Game) -> dict[str, Any]:
    return {
        "fen": game.fen,
        "regents": {color: SQUARE_NAMES[side.regent] for color, side in game.sides.items()},
    }


def _tell_turn(replay: Replay, number: int, record: Record) -> dict[str, Any]:
    game, decided = replay.game, len(replay.decisions)
    position, mover, text, shift = game.position, game.mover, record["move"], record.get("shift")
    told = {"ply": number, "side": mover.color, **_state(game)}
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
        told["san"] = san.write_san(position, move, mover.mode)
        if (captured := position.captured_square(move)) is not None:
            told["captured"] = SQUARE_NAMES[captured]
    if len(replay.decisions) > decided:
        decision, belief = replay.decisions[-1], replay.beliefs[-1]
        if decision.any_chance:
            told["opportunity"] = "taken" if decision.captured == decision.truth else "missed"
        if belief.kind != NO_BELIEF:
            status = belief.status(replay.context.dead_squares)
            told["belief"] = _tell_belief(record["belief"], belief, status, decision)
        live = squares_of(position.board, OPPONENT[mover.color])
        told["probes"] = [_tell_probe(each, live) for each in record.get("probes") or ()]
    return told


def _tell_belief(logged: Record, belief: Belief, status: str, decision: Decision) -> dict[str, Any]:
    return {
        "status": status,
        "flaw": belief.flaw if status != "well_formed" else None,
        "truncated": decision.truncated,
        "candidates": {SQUARE_NAMES[square]: p for square, p in belief.named.items()},
        "other": belief.other,
        "truth": SQUARE_NAMES[decision.truth],
        "raw": _response_text(logged),
    }


def _tell_probe(logged: Record, live: Sequence[Square]) -> dict[str, Any]:
    stored = None if logged.get("candidates") is None else logged
    payload = stored if logged.get("raw") is None else find_payload(logged["raw"])
    probe = read_probe(payload, logged.get("order") or 0, live)
    return {
        "order": probe.order,
        "outcome": probe.outcome,
        "candidates": {SQUARE_NAMES[square]: p for square, p in probe.named.items()},
        "raw": _response_text(logged),
    }


def _response_text(logged: Record) -> str | None:
    text = logged.get("raw") if logged.get("raw") is not None else logged.get("text")
    return text if text is None or isinstance(text, str) else quote(text)


def _add_contributions(story: GameStory, replay: Replay) -> None:
    """Each scored ply's events, and their sum of model − uniform, from the recipes themselves."""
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
