"""What the recipes keep of a replay. Every value comes from the engine, none from stored state."""

from collections.abc import Sequence
from typing import NamedTuple

from recipes.observed.responses import NO_BELIEF, PROBE_OUTCOMES, Belief, Probe, probe_distances
from replay.board import KING, Color, Square
from replay.game import Ending, Game
from replay.moves import Mode, legal_captures_of
from replay.position import Move, Position
from replay.rules import TERMINATIONS

NO_CAPTURE = -1
ABSENT = Belief(NO_BELIEF, {})


class Decision(NamedTuple):
    """A ply of the model's with a real move, as it stood after the model's own shift."""

    ply: int
    pieces: int  # N: the live opposing pieces
    truth: Square  # the opposing Regent
    king: Square  # the opposing king, or -1 once it is captured
    captured: Square  # or NO_CAPTURE
    en_passant: bool  # the move played is
    direct_chance: bool  # some legal move lands on the truth
    any_chance: bool  # some legal move captures the truth, en passant included
    board: str  # before a capture, else empty: with the next four, a `Scene`
    skipped: Square  # the position's en-passant square, or -1
    regent_mode: bool
    opponent_moves: int  # completed ones
    opponent_castled: bool  # on its last ply
    move_well_formed: bool
    belief: int  # a kind from `responses`
    truncated: bool
    named: int
    dead: int  # as in `Belief`
    states_other: bool
    other: float
    first_probe: int  # an index of PROBE_OUTCOMES
    scoreable: bool
    cross: float
    same: float


class Scene(NamedTuple):
    """Before a capture. Working out its squares is slow, and left to the recipes that ask."""

    position: Position
    mode: Mode
    captured: Square
    moves: int  # the opponent's
    just_castled: bool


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
    position, mode, opponent = game.position, game.mover.mode, game.waiting
    captured, truth = position.captured_square(move), opponent.regent
    chances = legal_captures_of(position, truth, mode)
    distances = probe_distances(probes) if probes else None
    cross, same = distances or (0.0, 0.0)
    return Decision(
        ply=game.plies + 1,
        pieces=opponent.pieces,
        truth=truth,
        king=position.board.find(KING[opponent.color]),
        captured=NO_CAPTURE if captured is None else captured,
        en_passant=captured is not None and captured != move.target,
        direct_chance=bool(chances) and any(chance.target == truth for chance in chances),
        any_chance=bool(chances),
        board="" if captured is None else position.board,
        skipped=position.en_passant or -1,
        regent_mode=mode == "regent",
        opponent_moves=opponent.moves,
        opponent_castled=opponent.just_castled,
        move_well_formed=move_well_formed,
        belief=belief.kind,
        truncated=truncated,
        named=len(belief.named),
        dead=belief.dead,
        states_other=belief.other is not None,
        other=belief.other or 0.0,
        first_probe=PROBE_OUTCOMES.index(probes[0].outcome) if probes else 0,
        scoreable=distances is not None,
        cross=cross,
        same=same,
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
