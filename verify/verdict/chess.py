"""Checks one logged game of ordinary chess, and chooses the replay for a game's variant.

Only checkmate, stalemate and the limit on plies stop such a game. Any other result is judged
against the last position. Nothing in the game is hidden, so it has no decisions to score.

Besides the counts of any replay, it keeps two for the warnings:
- `won_past_draw`: the game is logged with a winner, after a position that was an automatic draw.
- `unexplained_stops`: it is unfinished, with neither a winner nor a reason.
"""

from collections.abc import Iterable

from recipes.observed.corpus import ReplayedGame, observe_chess_game
from replay.board import KING, OPPONENT, Square
from replay.chess import STANDARD_START, ChessGame, parse_start
from replay.game import Ending
from replay.moves import Mode
from replay.refusals import IllegalMove, IllegalShift
from replay.uci import PASS, parse_uci
from verify.findings import Code
from verify.release.validation import Record
from verify.verdict.game import STOPPED_MID_TURN, BaseReplay, LogContext, Replay, describe_result


def replay_of(logged: Record, line: int, context: LogContext) -> BaseReplay:
    """Prepare the replay of a game that the reader has passed, under its condition's variant."""
    kind = ChessReplay if context.variant == "chess" else Replay
    return kind(logged, line, context)


class ChessReplay(BaseReplay):
    """The replay of a game of ordinary chess."""

    game: ChessGame

    def __init__(self, logged: Record, line: int, context: LogContext) -> None:
        super().__init__(logged, line, context)
        fen = logged.get("start")
        start = STANDARD_START if fen is None else parse_start(fen)
        self.game = ChessGame(start, context.rules.max_plies)

    @property
    def mode(self) -> Mode:
        """King Mode, whose moves are those of ordinary chess."""
        return "king"

    def turn(self, record: Record) -> bool:
        """Play one ply's move. Return false if the replay cannot go on."""
        self._ply += 1
        if record["ply"] != self._ply:
            return self._stop_misnumbered(record)
        position = self.game.position
        try:
            self._move(record)
        except IllegalShift as error:
            return self._refuse("illegal-shift", str(error))
        except IllegalMove as error:
            return self._refuse("illegal-move", str(error))
        self._positions.append(position)
        if self.context.expects_beliefs and position.turn == self._model:
            self._require_belief(record)
        return True

    def _move(self, record: Record) -> None:
        text = record["move"]
        if record.get("shift") is not None:
            raise IllegalShift("The ply has a `shift`, which ordinary chess does not allow.")
        if text is None:
            self._require_null_allowed()
        elif text == PASS:
            side = self.game.position.turn.title()
            raise IllegalMove(f"{side} passes, which ordinary chess does not allow.")
        else:
            try:
                move = parse_uci(text)
            except ValueError:
                raise IllegalMove(self._why_not_uci(text)) from None
            self.game.play(move)

    def _require_null_allowed(self) -> None:
        is_last = self._ply == len(self.logged["plies"])
        is_allowed = is_last and self.logged["result"]["termination"] in STOPPED_MID_TURN
        if not is_allowed or self.game.ending is not None:
            raise IllegalMove(
                "The move is null. Only a game's last move may be null, in a game logged as "
                "error, unfinished or forfeit."
            )

    def _refuse(self, code: Code, message: str) -> bool:
        """Stop at a ply that cannot be played.

        Only now is it asked whether the game had ended, since that takes a search for a legal move.
        """
        ending = self.game.ending
        if ending is not None:
            return self._stop_after_the_end(ending)
        self._positions.append(self.game.position)  # A wrong stored position may explain the fault.
        return self._stop(code, message)

    def _require_belief(self, record: Record) -> None:
        if record["move"] is not None and record.get("belief") is None:
            message = "The condition declares `beliefs`, but the model moves and states none."
            self._report("belief-missing", message)

    def _judge_result(self) -> Ending:
        result = self.logged["result"]
        winner = result.get("winner")
        ending, is_as_logged = self.game.judge_result(result["termination"], winner)
        if not is_as_logged:
            self._report_result(self._objection(result["termination"], ending))
        if winner and self.game.has_passed_a_draw:
            self.counts["won_past_draw"] += 1
        if ending.termination == "unfinished" and not winner and not result.get("reason"):
            self.counts["unexplained_stops"] += 1
        return ending

    def _objection(self, termination: str | None, scored: Ending) -> str:
        """Say why a logged result does not hold."""
        if scored.termination != "unfinished":
            return f"replays as {describe_result(*scored)}"
        if termination is None or not self.game.holds(termination):
            return "its last position does not show that"
        if termination == "forfeit":
            return f"the side that forfeits is the one to move, {self.game.position.turn.title()}"
        return "that termination has no winner"

    def _observe(self, ending: Ending) -> ReplayedGame:
        return observe_chess_game(self.logged["game"], self.game, ending, self._model)

    def _waiting_regents(self) -> Iterable[Square]:
        """Return the waiting king's squares, which a harness of Regent Chess may still store."""
        return [board.index(KING[OPPONENT[turn]]) for board, turn, _, _ in self._positions]
