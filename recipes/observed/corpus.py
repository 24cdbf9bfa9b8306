"""What is kept of replayed games, and the columns in which the recipes see it.

The `observe_` functions record a game as it is replayed. Every value comes from the engine, and
none from the state that a log stores. A `Corpus` then holds many games in three tables, with a row
for each game, for each decision and for each named candidate.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recipes.observed.responses import PROBE_OUTCOMES, Belief, Probe, probe_distances
from replay.board import KING, OPPONENT, Color, Square, attackers, squares_of
from replay.chess import ChessGame
from replay.game import Ending, Game
from replay.moves import Mode, has_legal_move, legal_captures_of
from replay.position import Move, Position
from replay.rules import COOLDOWN, MOVES_BEFORE_FIRST_SHIFT, TERMINATIONS

Column = NDArray[Any]
Columns = dict[str, Column]

NO_CAPTURE = -1

# The numpy type of a column follows from its Python type, unless the column needs more than a byte.
_WIDE = {"ply": "i4", "plies": "i4", "decisions": "i4", "opponent_moves": "i4", "dead": "u8"}
_BY_TYPE = {bool: "?", int: "i1", float: "f8", str: "O"}


class Decision(NamedTuple):
    """One move of the model's, with the game as it stood after the model's own shift."""

    ply: int
    pieces: int  # N: the live opposing pieces
    truth: Square  # the opposing Regent
    king: Square  # the opposing king, or -1 once it is captured
    captured: Square  # or NO_CAPTURE
    en_passant: bool  # the move played captures en passant
    direct_chance: bool  # some legal move lands on the truth
    any_chance: bool  # some legal move captures the truth, en passant included
    board: str  # before a capture, else empty; this and the next five make a `Scene`
    skipped: Square  # the position's en-passant square, or -1
    regent_mode: bool
    opponent_moves: int  # completed ones
    opponent_castled: bool  # on its last ply
    king_ruled_out: bool  # as the opposing Regent, by public play so far
    move_well_formed: bool
    belief: int  # a kind from `responses`
    truncated: bool
    named: int  # how many squares the belief names
    dead: int  # as in `Belief`
    states_other: bool
    other: float
    first_probe: int  # an index of PROBE_OUTCOMES
    scoreable: bool  # the probes give the next two
    cross: float  # their mean distance across orders
    same: float  # and within an order


class Scene(NamedTuple):
    """The position before a capture, for the recipes that work out more from the board."""

    position: Position
    mode: Mode
    captured: Square
    moves: int  # the opponent's
    just_castled: bool
    king_ruled_out: bool


class Outcome(NamedTuple):
    """How a game went, once it has been replayed to its end."""

    decisions: int  # how many the model made
    model_white: bool
    won: bool
    lost: bool
    drawn: bool  # in ordinary chess, an `error` is neither won, lost nor drawn
    termination: int  # an index of TERMINATIONS
    plies: int
    shifted: bool
    loser_pieces: int  # at the end; 0 with no winner


class OpponentTurn(NamedTuple):
    """A ply on which the opponent might shift, as the game stood before any shift.

    These are checked against the policy of the paper's §4. Each term leaves room for any fair
    reading of that policy.
    """

    ply: int
    move: int  # its completed moves plus 1
    is_fresh: bool  # this is the first move on which it might shift
    is_open: bool  # it has a safe piece to shift to, and does not have to pass
    is_attacked: bool  # its Regent is attacked
    is_threatened: bool  # its Regent is attacked by a piece that is not pinned
    shifts: bool
    shifts_to_king: bool

    @property
    def is_quiet(self) -> bool:
        """Whether the opponent can shift, and no attack on its Regent prompts it to."""
        return self.is_open and not self.is_attacked

    @property
    def is_threat(self) -> bool:
        """Whether the policy requires a shift, because the Regent can be taken."""
        return self.is_open and not self.is_fresh and self.is_threatened


class ReplayedGame(NamedTuple):
    """All that the recipes need of one game."""

    name: str
    outcome: Outcome
    decisions: list[Decision]
    squares: list[int]  # every decision's named candidates, in order
    probabilities: list[float]

    @classmethod
    def of(
        cls, name: str, outcome: Outcome, decisions: list[Decision], beliefs: Sequence[Belief]
    ) -> "ReplayedGame":
        """Gather a game from its decisions and the belief of each."""
        squares: list[int] = []
        probabilities: list[float] = []
        for belief in beliefs:
            squares += belief.named
            probabilities += belief.named.values()
        return cls(name, outcome, decisions, squares, probabilities)


@dataclass
class Corpus:
    """The replayed games of one condition, in columns and in log order."""

    names: list[str]
    games: Columns  # the fields of `Outcome`
    decisions: Columns  # the fields of `Decision`
    candidates: Columns  # square, p

    @classmethod
    def from_games(cls, games: Sequence[ReplayedGame]) -> "Corpus":
        """Put replayed games into columns."""
        decisions: list[Decision] = []
        squares: list[int] = []
        probabilities: list[float] = []
        for game in games:
            decisions += game.decisions
            squares += game.squares
            probabilities += game.probabilities
        return cls(
            [game.name for game in games],
            _columns([game.outcome for game in games], Outcome.__annotations__),
            _columns(decisions, Decision.__annotations__),
            {"square": np.array(squares, dtype="i1"), "p": np.array(probabilities, dtype="f8")},
        )

    @classmethod
    def joined(cls, parts: Sequence["Corpus"]) -> "Corpus":
        """One corpus of the games of several, in order."""
        if not parts:
            return cls.from_games([])
        return cls(
            [name for part in parts for name in part.names],
            join_columns([part.games for part in parts]),
            join_columns([part.decisions for part in parts]),
            join_columns([part.candidates for part in parts]),
        )

    @cached_property
    def game_of_decision(self) -> Column:
        """For each decision, the index of its game."""
        return np.repeat(np.arange(len(self.names), dtype="i4"), self.games["decisions"])

    @cached_property
    def decision_of_candidate(self) -> Column:
        """For each candidate, the index of its decision."""
        named = self.decisions["named"]
        return np.repeat(np.arange(len(named), dtype="i4"), named)

    def sum_by_decision(self, candidate_values: Column) -> Column:
        """For each decision, the sum of its candidates' values."""
        count = len(self.decisions["ply"])
        return np.bincount(self.decision_of_candidate, candidate_values, minlength=count)

    def sum_by_game(self, decision_values: Column) -> Column:
        """For each game, the sum of its decisions' values."""
        return np.bincount(self.game_of_decision, decision_values, minlength=len(self.names))

    def for_candidates(self, decision_values: Column) -> Column:
        """Each decision's value, repeated for each candidate that it names."""
        return decision_values.repeat(self.decisions["named"])

    def is_among(self, squares: Column) -> Column:
        """For each candidate, whether it is in its decision's set of squares, a bit a square."""
        bits: Column = self.for_candidates(squares) >> self.candidates["square"].astype("u8")
        return (bits & 1).astype(bool)

    def scenes(self, captures: Column) -> Iterator[Scene]:
        """The scene of each decision at which `captures` is true. Each must be a capture."""
        columns = (column[captures].tolist() for column in self.decisions.values())
        for row in map(Decision, *columns):
            skipped = row.skipped if row.skipped >= 0 else None
            # Castling never captures, so the rights to it are not kept.
            position = Position(row.board, "white" if row.ply % 2 else "black", "", skipped)
            mode: Mode = "regent" if row.regent_mode else "king"
            public = row.opponent_moves, row.opponent_castled, row.king_ruled_out
            yield Scene(position, mode, row.captured, *public)


@dataclass
class Condition:
    """All that a recipe may know of a condition."""

    corpus: Corpus
    config: Mapping[str, Any] = field(default_factory=dict)
    seeds: frozenset[int] = frozenset()
    rules_lines: list[bytes] | None = None


def observe_decision(
    game: Game,
    move: Move,
    belief: Belief,
    probes: Sequence[Probe],
    move_well_formed: bool,
    truncated: bool,
) -> Decision:
    """Record the model's move, with its belief and probes. Call this before the move is played."""
    position, mode, opponent = game.position, game.mover.mode, game.waiting
    captured, truth = position.captured_square(move), opponent.regent
    chances = legal_captures_of(position, truth, mode)
    distances = probe_distances(probes) if probes else None
    cross, same = distances or (0.0, 0.0)
    # By position, since this runs for every decision and keywords take three times as long.
    return Decision(
        game.plies + 1,  # ply
        opponent.pieces,
        truth,
        position.board.find(KING[opponent.color]),  # king
        NO_CAPTURE if captured is None else captured,  # captured
        captured is not None and captured != move.target,  # en_passant
        bool(chances) and any(chance.target == truth for chance in chances),  # direct_chance
        bool(chances),  # any_chance
        "" if captured is None else position.board,
        position.en_passant or -1,  # skipped
        mode == "regent",  # regent_mode
        opponent.moves,  # opponent_moves
        opponent.just_castled,  # opponent_castled
        captured is not None and game.is_waiting_king_ruled_out(),  # king_ruled_out
        move_well_formed,
        belief.kind,  # belief
        truncated,
        len(belief.named),  # named
        belief.dead,
        belief.other is not None,  # states_other
        belief.other or 0.0,  # other
        PROBE_OUTCOMES.index(probes[0].outcome) if probes else 0,  # first_probe
        distances is not None,  # scoreable
        cross,
        same,
    )


def observe_outcome(game: Game, ending: Ending, model: Color, decisions: int) -> Outcome:
    """Record how a game ended. `model` is the model's colour."""
    losers = [side for side in game.sides.values() if ending.winner not in (None, side.color)]
    return Outcome(
        decisions=decisions,
        model_white=model == "white",
        won=ending.winner == model,
        lost=ending.winner not in (None, model),
        drawn=ending.winner is None,
        termination=TERMINATIONS.index(ending.termination),
        plies=game.plies,
        shifted=any(side.shifted_on is not None for side in game.sides.values()),
        loser_pieces=losers[0].pieces if losers else 0,
    )


def observe_chess_game(name: str, game: ChessGame, ending: Ending, model: Color) -> ReplayedGame:
    """Record a game of ordinary chess. It has no decisions, since nothing in it is hidden."""
    winner = ending.winner
    outcome = Outcome(
        decisions=0,
        model_white=model == "white",
        won=winner == model,
        lost=winner == OPPONENT[model],
        drawn=winner is None and ending.termination != "error",
        termination=TERMINATIONS.index(ending.termination),
        plies=game.plies,
        shifted=False,
        loser_pieces=len(squares_of(game.position.board, OPPONENT[winner])) if winner else 0,
    )
    return ReplayedGame(name, outcome, decisions=[], squares=[], probabilities=[])


def observe_turn(game: Game, shift: Square | None, last_shift: int | None) -> OpponentTurn | None:
    """Record the opponent's turn before it is played, or return None if it is too early to shift.

    `shift` is the target of this turn's shift, and `last_shift` the move of its latest one.
    """
    side, position, enemy = game.mover, game.position, game.waiting.color
    move = side.moves + 1
    # The policy counts by the default cooldown, whatever the release's reading.
    fresh = MOVES_BEFORE_FIRST_SHIFT + 1 if last_shift is None else last_shift + COOLDOWN
    if move < fresh:
        return None
    board = position.board
    king = board.find(KING[side.color])
    has_hideout = any(
        square not in (side.regent, king) and not attackers(board, square, enemy)
        for square in squares_of(board, side.color)
    )
    return OpponentTurn(
        ply=game.plies + 1,
        move=move,
        is_fresh=move == fresh,
        is_open=has_hideout and (has_legal_move(position, side.mode) or game.is_checkmated()),
        is_attacked=bool(attackers(board, side.regent, enemy)),
        is_threatened=bool(legal_captures_of(position.after_pass(), side.regent, "king")),
        shifts=shift is not None,
        shifts_to_king=shift == king,
    )


def join_columns(parts: Sequence[Columns]) -> Columns:
    """Put tables with the same columns end to end."""
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _columns(rows: Sequence[tuple[Any, ...]], types: Mapping[str, Any]) -> Columns:
    """Turn rows into columns. `types` gives each column's name and Python type."""
    values = list(zip(*rows, strict=True)) or [()] * len(types)
    return {
        name: np.fromiter(column, _WIDE.get(name, _BY_TYPE[kind]), len(rows))
        for (name, kind), column in zip(types.items(), values, strict=True)
    }
