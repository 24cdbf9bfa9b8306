"""Checks one logged game, by playing it through the engine turn by turn.

Every position and Regent that a recipe sees comes from the engine. What the log stores beside its
moves is only compared with that. An illegal turn stops the replay, and the game is then broken.

`Replay` is for Regent Chess. `BaseReplay` is what it shares with the replay of ordinary chess.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from recipes.observed.corpus import (
    Decision,
    OpponentTurn,
    ReplayedGame,
    observe_decision,
    observe_outcome,
    observe_turn,
)
from recipes.observed.responses import (
    UNSTATED,
    Belief,
    Probe,
    find_payload,
    read_belief,
    read_probe,
)
from replay.board import OPPONENT, PIECES, SQUARE_NAMES, SQUARES_IN_ANY_CASE, Square, squares_of
from replay.chess import ChessGame
from replay.game import Ending, Game
from replay.moves import Mode
from replay.position import Move, Position
from replay.refusals import IllegalMove, IllegalShift
from replay.rules import REGENT_TERMINATIONS, Rules, Variant
from replay.san import is_san, parse_san
from replay.uci import PASS, parse_uci, write_uci
from verify.findings import Code, Finding
from verify.release.validation import Record, foreign_keys
from verify.text import as_text, clip, quote, some
from verify.verdict.opponent import first_breach
from verify.verdict.stored import content_fault, first_position_fault, hides_payload, spelling_of

# A game that is logged with one of these may end with a record whose move is null.
STOPPED_MID_TURN = ("error", "unfinished", "forfeit")


class LogContext(NamedTuple):
    """All that is needed from the release to check the games of one log."""

    file: str
    condition: str
    rules: Rules
    expects_beliefs: bool
    dead_squares: str
    watches_opponent: bool = False
    variant: Variant = "regent"


class BaseReplay(ABC):
    """The replay of one game, with its findings and the decisions that the recipes score.

    Call `run`. Or, to watch each turn, call `turn` while it returns true and then `finish`.
    `findings` and `counts` are complete only after that.
    """

    game: Game | ChessGame

    def __init__(self, logged: Record, line: int, context: LogContext) -> None:
        self.logged, self.line, self.context = logged, line, context
        self.findings: list[Finding] = []
        self.counts: Counter[str] = Counter()
        self.is_broken = False
        self.ending: Ending | None = None  # as it is scored; None until `finish`, or if broken
        # These stay empty in ordinary chess.
        self.decisions: list[Decision] = []
        self.beliefs: list[Belief] = []
        self.responses: list[str] = []  # each one's `raw`, or else its payload
        self.opposing_turns: list[OpponentTurn] = []

        self._ply = 0
        self._model = logged["model_color"]
        self._positions: list[Position] = []  # before each ply that the game has reached

    @property
    @abstractmethod
    def mode(self) -> Mode:
        """The mode in which the side to move plays."""

    @abstractmethod
    def turn(self, record: Record) -> bool:
        """Play one ply's record. Return false if the replay cannot go on."""

    def run(self) -> ReplayedGame | None:
        """Replay the whole game. Return None if it is broken."""
        for record in self.logged["plies"]:
            if not self.turn(record):
                break
        return self.finish()

    def finish(self) -> ReplayedGame | None:
        """Compare the stored state and the result with the replay. Return None if it is broken."""
        reached = self.logged["plies"][: len(self._positions)]
        stored = self._compare_positions(reached) + self._compare_regents(reached)
        self.findings = sorted(stored + self.findings, key=lambda finding: finding.ply or 0)
        if self.is_broken:
            return None
        self.ending = self._judge_result()
        if self.ending.termination == "unfinished" and self.ending.winner:
            self.counts["winners_on_trust"] += 1
        return self._observe(self.ending)

    def breach(self) -> Finding | None:
        """Return the opponent's first breach of its policy, if it was watched.

        It is not among `findings`, since a later stage decides which conditions the policy binds.
        """
        breach = first_breach(self.opposing_turns)
        if breach is None:
            return None
        ply, message = breach
        return self._finding("opponent-policy", message, ply)

    @abstractmethod
    def _judge_result(self) -> Ending:
        """Return the ending to score, and report a logged result that differs from it."""

    @abstractmethod
    def _observe(self, ending: Ending) -> ReplayedGame:
        """Return what the recipes need of the whole game."""

    @abstractmethod
    def _waiting_regents(self) -> Iterable[Square]:
        """Return the square of the waiting side's Regent in each of `_positions`."""

    def _compare_positions(self, records: Sequence[Record]) -> list[Finding]:
        """Report only the first wrong position, since later ones mostly follow from it."""
        fens = [record.get("fen") for record in records]
        self.counts["positions"] = len(fens) - fens.count(None)
        fault = first_position_fault(fens, self._positions) if self.counts["positions"] else None
        if fault is None:
            return []
        ply, message = fault
        return [self._finding("position-mismatch", message, ply)]

    def _compare_regents(self, records: Sequence[Record]) -> list[Finding]:
        """Report only the first wrong Regent."""
        names = [record.get("opponent_regent") for record in records]
        self.counts["regents"] = len(names) - names.count(None)
        if not self.counts["regents"]:
            return []
        for index, (name, regent) in enumerate(zip(names, self._waiting_regents(), strict=True)):
            if name is not None and SQUARES_IN_ANY_CASE.get(name) != regent:
                side, square = OPPONENT[self._positions[index].turn].title(), SQUARE_NAMES[regent]
                message = f"{side}'s Regent is stored as {quote(name)}, but is on {square}."
                return [self._finding("regent-mismatch", message, index + 1)]
        return []

    def _why_not_uci(self, text: str) -> str:
        """Say that a move is not UCI. If it is legal as SAN, say how to write it."""
        if not is_san(text[:20]):
            return f"{quote(text)} is not a move in UCI, such as e2e4 or e7e8q."
        try:
            move = parse_san(self.game.position, text[:20], self.mode)
        except IllegalMove as error:
            return f"{quote(text)} is not UCI. Read as SAN, {error}"
        return f"{quote(text)} is not UCI. In UCI, write {write_uci(move)}."

    def _stop_misnumbered(self, record: Record) -> bool:
        return self._stop("ply-sequence", f"Ply {self._ply} is numbered {quote(record['ply'])}.")

    def _stop_after_the_end(self, ending: Ending) -> bool:
        ended = f"The game ended on ply {self.game.plies} ({describe_result(*ending)})"
        return self._stop("result-mismatch", f"{ended}, but the log goes on.")

    def _stop(self, code: Code, message: str) -> bool:
        """Report a fault that breaks the game. Return false, for `turn` to pass on."""
        self._report(code, message)
        self.is_broken = True
        return False

    def _report_result(self, objection: str) -> None:
        """Report a wrong result. `objection` ends the sentence that says what is logged."""
        termination = self.logged["result"]["termination"]
        logged = describe_result(termination, self.logged["result"].get("winner"))
        message = f"The game is logged as {logged}, but {objection}."
        if termination == "horizon" and self.context.rules.max_plies is None:
            message += " If games stop at a move limit, declare it as the condition's `max_plies`."
        if self.context.variant == "regent" and termination not in REGENT_TERMINATIONS:
            message += ' If this is ordinary chess, declare the condition\'s `variant` as "chess".'
        self.findings.append(self._finding("result-mismatch", message, None))

    def _report(self, code: Code, message: str) -> None:
        self.findings.append(self._finding(code, message, self._ply))

    def _finding(self, code: Code, message: str, ply: int | None) -> Finding:
        ply_source = describe_source(self.logged["plies"][ply - 1]) if ply else None
        return Finding(
            code,
            message,
            file=self.context.file,
            line=self.line,
            game=self.logged["game"],
            ply=ply,
            condition=self.context.condition,
            source=ply_source or describe_source(self.logged),
        )


class Replay(BaseReplay):
    """The replay of a game of Regent Chess."""

    game: Game

    def __init__(self, logged: Record, line: int, context: LogContext) -> None:
        super().__init__(logged, line, context)
        self.game = Game(context.rules)
        self._regents: list[Square] = []  # the waiting side's, in each of `_positions`
        self._opposing_shift: int | None = None  # the move of the opponent's latest shift

    @property
    def mode(self) -> Mode:
        """King Mode or Regent Mode, as the mover's latest shift decided."""
        return self.game.mover.mode

    def turn(self, record: Record) -> bool:
        """Play one ply's shift and move. Return false if the replay cannot go on."""
        game = self.game
        self._ply += 1
        if record["ply"] != self._ply:
            return self._stop_misnumbered(record)
        if game.ending is not None:
            return self._stop_after_the_end(game.ending)
        self._positions.append(game.position)
        self._regents.append(game.waiting.regent)
        shift, watched = record.get("shift"), None
        if self.context.watches_opponent and game.mover.color != self._model:
            watched = observe_turn(game, SQUARES_IN_ANY_CASE.get(shift or ""), self._opposing_shift)
        try:
            if shift is not None:
                if shift not in SQUARES_IN_ANY_CASE:
                    raise IllegalShift(f"The shift's target {quote(shift)} is not a square.")
                game.shift(SQUARES_IN_ANY_CASE[shift])
            self._move(record)
        except IllegalShift as error:
            return self._stop("illegal-shift", str(error))
        except IllegalMove as error:
            return self._stop("illegal-move", str(error))
        if watched and record["move"] is not None:
            self.opposing_turns.append(watched)
            if watched.shifts:
                self._opposing_shift = watched.move
        return True

    def _judge_result(self) -> Ending:
        result = self.logged["result"]
        logged = Ending(result["termination"], result.get("winner"))
        ending = self.game.ending or self.game.allowed_stop(logged)
        if ending is None:
            self._report_result("the rules have not ended it that way")
            return Ending("unfinished")
        if ending != logged:
            self._report_result(f"replays as {describe_result(*ending)}")
        return ending

    def _observe(self, ending: Ending) -> ReplayedGame:
        outcome = observe_outcome(self.game, ending, self._model, len(self.decisions))
        return ReplayedGame.of(self.logged["game"], outcome, self.decisions, self.beliefs)

    def _waiting_regents(self) -> Iterable[Square]:
        return self._regents

    def _move(self, record: Record) -> None:
        game, text = self.game, record["move"]
        if text is None:
            self._require_null_allowed(record)
        elif text == PASS:
            game.play_pass()
        else:
            try:
                move = parse_uci(text)
            except ValueError:
                hint = "" if is_san(text[:20]) else f" A pass is written {PASS}."
                raise IllegalMove(self._why_not_uci(text) + hint) from None
            after = game.judge(move)
            if game.mover.color == self._model:
                self._decide(record, move)
            game.advance(move, after)

    def _require_null_allowed(self, record: Record) -> None:
        if record.get("shift") is not None:
            is_allowed = self.game.ending is not None
        else:
            is_allowed = self.logged["result"]["termination"] in STOPPED_MID_TURN
        if not is_allowed or self._ply < len(self.logged["plies"]):
            raise IllegalMove(
                "The move is null. Only a game's last move may be null: after a shift into "
                "checkmate, or with no shift in a game logged as error, unfinished or forfeit."
            )

    def _decide(self, record: Record, move: Move) -> None:
        """Record one of the model's moves, with its belief and probes."""
        logged = record.get("belief")
        if logged is None:
            belief = UNSTATED
            self.counts["decisions_without_belief"] += 1
            if self.context.expects_beliefs:
                self._report("belief-missing", "The model moves, but states no belief.")
        else:
            belief = self._read_belief(logged)
        probes = self._read_probes(record["probes"]) if record.get("probes") else ()
        is_substituted = record.get("substituted") is True
        move_well_formed = record.get("move_status") in (None, "well_formed") and not is_substituted
        truncated = logged is not None and logged.get("truncated") is True
        self.beliefs.append(belief)
        self.decisions.append(
            observe_decision(self.game, move, belief, probes, move_well_formed, truncated)
        )

    def _read_belief(self, logged: Record) -> Belief:
        keys = foreign_keys(logged)
        if keys:
            message = f"The belief has no key that can be read, only {some(map(quote, keys))}."
            self._report("belief-missing", message)
        opposing = PIECES[self.game.waiting.color]
        belief = read_belief(self._payload(logged), self.game.position.board, opposing)
        status = belief.status(self.context.dead_squares)
        if logged.get("status") not in (None, status):
            why = f": {belief.flaw}" if status != "well_formed" else ""
            message = f"The belief is logged as {logged['status']}, but is {status}{why}."
            self._report("belief-status", message)
        return belief

    def _read_probes(self, records: list[Record]) -> list[Probe]:
        live = squares_of(self.game.position.board, self.game.waiting.color)
        probes = []
        for number, logged in enumerate(records, start=1):
            probe = read_probe(self._payload(logged), logged.get("order") or 0, live)
            probes.append(probe)
            if logged.get("status") not in (None, probe.status):
                cause = f" ({probe.outcome})" if probe.outcome != probe.status else ""
                message = f"Probe {number} is logged as {logged['status']}, but is {probe.status}"
                self._report("belief-status", f"{message}{cause}.")
        return probes

    def _payload(self, response: Record) -> Mapping[str, Any] | None:
        """Return what a belief or probe states. Where there is `raw` text, that decides."""
        raw, has_candidates = response.get("raw"), response.get("candidates") is not None
        if raw is None:
            self.counts["unread_texts"] += hides_payload(response)
            if not has_candidates:
                return None
            self.responses.append(spelling_of(response))
            return response
        self.responses.append(raw)
        payload = find_payload(raw)
        self.counts["raw_responses"] += 1
        if payload is None:
            self.counts["unread_texts"] += hides_payload(response)
        fault = content_fault(response, payload) if has_candidates else None
        if fault:
            self._report("belief-content", fault)
        return payload


def describe_source(record: Record) -> str | None:
    """Return where a game or ply stood in the logs that it was converted from, if it says."""
    source = record.get("source")
    if source is None:
        return None
    return clip(as_text(source), 300)


def describe_result(termination: str | None, winner: str | None) -> str:
    """Describe a result as the log gives it. In ordinary chess the termination may be null."""
    if termination is None:
        return f"won by {winner.title()}" if winner else "a draw"
    return f"{termination}, " + (f"won by {winner.title()}" if winner else "with no winner")
