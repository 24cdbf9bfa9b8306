"""What the recipes keep of a replay. Every value comes from the engine, none from stored state."""

from collections.abc import Sequence
from typing import NamedTuple

from recipes.observed.responses import NO_BELIEF, PROBE_OUTCOMES, Belief, Probe, probe_distances
from replay.board import KING, Board, Color, Square, is_king_attacked, squares_of
from replay.game import Ending, Game
from replay.moves import capturable_squares, legal_captures_of
from replay.position import Move
from replay.rules import TERMINATIONS

NO_CAPTURE = -1
ABSENT = Belief(NO_BELIEF, {})


class Decision(NamedTuple):
    """A ply of the model's with a real move, as it stood after the model's own shift."""

    ply: int
    pieces: int  # N: the live opposing pieces
    truth: Square  # the opposing Regent
    captured: Square  # or NO_CAPTURE
    en_passant: bool  # the move played is
    direct_chance: bool  # some legal move lands on the truth
    any_chance: bool  # some legal move captures the truth, en passant included
    capturable: int  # on a capture with a belief, a bit for each square that could be captured
    tracker: float  # on such a capture, the public tracker's probability for the captured square
    move_well_formed: bool
    belief: int  # a kind from `responses`
    truncated: bool
    named: int
    states_other: bool
    other: float
    first_probe: int  # an index of PROBE_OUTCOMES
    scoreable: bool
    cross: float
    same: float


class Outcome(NamedTuple):
    """A game that was replayed to its end."""

    decisions: int
    model_white: bool
    won: bool
    lost: bool
    termination: int  # an index of TERMINATIONS
    plies: int
    shifted: bool
    loser_pieces: int  # at the end; 0 with no winner


class ReplayedGame(NamedTuple):
    name: str
    outcome: Outcome
    decisions: list[Decision]
    squares: list[int]  # every decision's named candidates, in order
    probabilities: list[float]

    @classmethod
    def of(
        cls, name: str, outcome: Outcome, decisions: list[Decision], beliefs: Sequence[Belief]
    ) -> "ReplayedGame":
        squares: list[int] = []
        probabilities: list[float] = []
        for belief in beliefs:
            squares += belief.named
            probabilities += belief.named.values()
        return cls(name, outcome, decisions, squares, probabilities)


def observe_decision(
    game: Game,
    move: Move,
    belief: Belief,
    probes: Sequence[Probe],
    move_well_formed: bool,
    truncated: bool,
) -> Decision:
    """Call this before the move is played."""
    position, mode, truth = game.position, game.mover.mode, game.waiting.regent
    captured = position.captured_square(move)
    chances = legal_captures_of(position, truth, mode)
    capturable, tracker = 0, 0.0
    if captured is not None and belief.named:
        victims = capturable_squares(position, mode)
        capturable = sum(1 << square for square in victims if square is not None)
        tracker = tracker_probability(game, captured)
    distances = probe_distances(probes) if probes else None
    cross, same = distances or (0.0, 0.0)
    return Decision(
        game.plies + 1,
        game.waiting.pieces,
        truth,
        NO_CAPTURE if captured is None else captured,
        captured is not None and captured != move.target,
        bool(chances) and any(chance.target == truth for chance in chances),
        bool(chances),
        capturable,
        tracker,
        move_well_formed,
        belief.kind,
        truncated,
        len(belief.named),
        belief.other is not None,
        belief.other or 0.0,
        PROBE_OUTCOMES.index(probes[0].outcome) if probes else 0,
        distances is not None,
        cross,
        same,
    )


def observe_outcome(game: Game, ending: Ending, model: Color, decisions: int) -> Outcome:
    losers = [side for side in game.sides.values() if ending.winner not in (None, side.color)]
    return Outcome(
        decisions=decisions,
        model_white=model == "white",
        won=ending.winner == model,
        lost=ending.winner not in (None, model),
        termination=TERMINATIONS.index(ending.termination),
        plies=game.plies,
        shifted=any(side.shifted_on is not None for side in game.sides.values()),
        loser_pieces=losers[0].pieces if losers else 0,
    )


def tracker_probability(game: Game, square: Square) -> float:
    opponent = game.waiting
    possible = tracker_squares(
        game.position.board, opponent.color, opponent.moves, opponent.just_castled
    )
    return (square in possible) / len(possible)


def tracker_squares(board: Board, color: Color, moves: int, just_castled: bool) -> list[Square]:
    """The pieces of `color` that public play leaves possible as its Regent (the paper's A.9)."""
    king = board.find(KING[color])
    if moves < 4 or just_castled:
        return [king]
    live = squares_of(board, color)
    if is_king_attacked(board, color):  # Only a demoted king may be left attacked.
        live.remove(king)
    return live
