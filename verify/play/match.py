"""One seeded game between a model and the opponent, in the form that the writer takes."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import PurePath
from random import Random
from typing import Any, NamedTuple

from replay.board import SQUARE_NAMES, Color
from replay.game import Ending, Game
from replay.moves import legal_moves
from replay.refusals import IllegalShift
from replay.rules import Rules
from replay.uci import PASS, write_uci
from verify.findings import VerifyError
from verify.play.opponents import opponent_of_game
from verify.play.replies import (
    REASONING_TAGS,
    Tags,
    Turn,
    Unusable,
    logged_belief,
    read_move,
    read_shift,
    read_turn,
)
from verify.play.view import Factory, Player, View, view_of
from verify.release.design import TIER1
from verify.text import clip

OnDecision = Callable[[dict[str, Any]], None]  # is given each ply's record that holds a belief


class Said(NamedTuple):
    """What one side gave on its turn."""

    move: Any  # the reply, not yet read
    stated: Mapping[str, Any]  # `belief` and `probes`, as the log takes them


def play_match(
    model: Callable[[View], Said | None],
    color: Color,
    seed: int,
    max_plies: int | None,
    opponent_name: str = TIER1,
    tags: Tags = REASONING_TAGS,
    on_decision: OnDecision | None = None,
) -> dict[str, Any]:
    """Play one game with the model as `color`. If the model gives None, it is left unfinished."""
    # The opponent has random numbers of its own, so an unusable reply cannot change its draws.
    opponent, fallback = opponent_of_game(opponent_name, seed), Random(f"{seed} fallback")
    game = Game(Rules.from_readings({}, max_plies))
    plies: list[dict[str, Any]] = []
    history: list[str] = []
    while (ending := game.ending) is None:
        view = view_of(game, history)
        said = model(view) if view.color == color else Said(opponent.move(view), {})
        if said is None:
            ending = Ending("unfinished")
            break
        record: dict[str, Any] = {
            "fen": game.fen,
            "opponent_regent": SQUARE_NAMES[game.waiting.regent],
        }
        record |= _take_turn(game, read_turn(said.move, tags), fallback)
        if record["move"] is None and "shift" not in record:
            ending = Ending("checkmate", game.waiting.color)
            break
        if record["move"] not in (None, PASS):  # Only a move is a decision.
            record |= said.stated
        if on_decision and "belief" in record:
            on_decision(record)
        plies.append(record)
        history.append(record["move"])
    return {"seed": seed, "model_color": color, "plies": plies, **ending._asdict()}


def play_game(
    factory: Factory,
    color: Color,
    seed: int,
    max_plies: int,
    asks_beliefs: bool,
    opponent: str = TIER1,
) -> dict[str, Any]:
    """Play one game with a player in Python as the model."""
    player = _call_player("was made", factory, Random(f"{seed} player"))
    if not all(callable(getattr(player, method, None)) for method in ("belief", "move")):
        raise VerifyError(
            "the factory made no player with the methods `belief` and `move`. For a function "
            "from prompt to text, name `verify.prompted_player(function)`."
        )

    def model(view: View) -> Said:
        # The belief comes first, so that it cannot depend on the move.
        stated = {"belief": logged_belief(_ask(player, "belief", view))} if asks_beliefs else {}
        return Said(_ask(player, "move", view), stated)

    return play_match(model, color, seed, max_plies, opponent)


def _take_turn(game: Game, turn: Turn, fallback: Random) -> dict[str, Any]:
    """Play a turn and return its record. What cannot be played gives way to a random legal move.

    A legal shift stands even if the move after it does not. A checkmated side has the move None.
    """
    record: dict[str, Any] = {"move": None}
    try:
        if turn.shift is not None:
            target = read_shift(turn.shift)
            game.shift(target)
            record["shift"] = SQUARE_NAMES[target]
        move = read_move(turn.move, game)
    except (Unusable, IllegalShift) as error:
        record["move_status"] = error.status if isinstance(error, Unusable) else "illegal"
        moves = sorted(legal_moves(game.position, game.mover.mode))
        move = fallback.choice(moves) if moves else None
        if move is not None:
            record["substituted"] = True
    if move is not None:
        game.play(move)
        record["move"] = write_uci(move)
    elif not game.is_checkmated():
        game.play_pass()
        record["move"] = PASS
    return record


def _ask(player: Player, method: str, view: View) -> Any:
    """Call a player's method. A reply of an unknown type is the wrapper's fault, so it stops."""
    reply = _call_player(f"gave its {method} on ply {view.ply}", getattr(player, method), view)
    if reply is not None and not isinstance(reply, str | Mapping):
        kind = type(reply).__name__
        raise VerifyError(f"the player's {method} is of type {kind}, not text or a mapping.")
    return reply


def _call_player(doing: str, function: Callable[..., Any], *arguments: object) -> Any:
    """Call the user's code, and turn whatever it raises into a message with its file and line."""
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise VerifyError(
            f"the player raised {type(error).__name__} as it {doing}, at "
            f"{PurePath(frame.filename).name}:{frame.lineno}: {clip(str(error), 500)}"
        ) from None
