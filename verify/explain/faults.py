"""The changes that `selftest` makes to one game, and which games and plies can take each.

Each change edits a `Site` in place, and returns a few words on what it changed.
"""

import json
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

from replay.board import EMPTY, OPPONENT, SQUARE_NAMES, squares_of
from replay.fen import write_placement
from replay.moves import legal_moves
from replay.rules import REGENT_TERMINATIONS
from replay.uci import PASS, parse_uci, write_uci
from verify.explain.records import is_probability, mode_of, payload_of
from verify.release.design import is_played_by_kit
from verify.release.validation import Record
from verify.text import count, quote
from verify.verdict.chess import replay_of
from verify.verdict.game import STOPPED_MID_TURN, BaseReplay, LogContext, Replay
from verify.verdict.reader import turn_only
from verify.verdict.repeats import LONG_PLIES

_MOST_PLIES_CUT = 10


class Site(NamedTuple):
    """A game to change in place, and the ply at which to do so."""

    game: Record
    context: LogContext
    ply: int | None
    random: Random
    design: Record  # its condition's part of release.json
    lines: list[Record]  # what the log is to hold in its place

    @property
    def record(self) -> Record:
        """The record of the chosen ply."""
        assert self.ply is not None
        record: Record = self.game["plies"][self.ply - 1]
        return record

    def before(self) -> BaseReplay:
        """Return the replay of the game up to this turn."""
        replay = replay_of(self.game, 0, self.context)
        for record in self.game["plies"][: (self.ply or 1) - 1]:
            replay.turn(record)
        return replay

    def replace(self, within: Record, key: str, choices: Sequence[Any]) -> str:
        """Give a key one of the choices other than its present value."""
        old = within.get(key)
        plain = old.lower() if isinstance(old, str) else old
        within[key] = self.random.choice([value for value in choices if value != plain])
        return f"{key} {quote(old)} → {quote(within[key])}"


def other_move(site: Site) -> str:
    """Log another legal move, which is hardest to see. If there is none, reverse the move."""
    replay, move = site.before(), parse_uci(site.record["move"])
    legal = legal_moves(replay.game.position, mode_of(site.record, replay))
    others = sorted(set(legal) - {move})
    reverse = move._replace(origin=move.target, target=move.origin)
    return site.replace(site.record, "move", list(map(write_uci, others or [reverse])))


def other_shift(site: Site) -> str:
    """Shift to another piece, or leave the shift out."""
    position = site.before().game.position
    own = [SQUARE_NAMES[square] for square in squares_of(position.board, position.turn)]
    return site.replace(site.record, "shift", [*own, None])


def other_regent(site: Site) -> str:
    """Store the opposing Regent on another live piece."""
    position = site.before().game.position
    live = [SQUARE_NAMES[square] for square in squares_of(position.board, OPPONENT[position.turn])]
    return site.replace(site.record, "opponent_regent", live if len(live) > 1 else SQUARE_NAMES)


def other_position(site: Site) -> str:
    """Move one piece of the stored position to an empty square."""
    board = list(site.before().game.position.board)
    origin = site.random.choice([square for square in range(64) if board[square] != EMPTY])
    target = site.random.choice([square for square in range(64) if board[square] == EMPTY])
    board[origin], board[target] = EMPTY, board[origin]
    _, *other_fields = site.record["fen"].split()
    site.record["fen"] = " ".join([write_placement("".join(board)), *other_fields])
    return f"the stored piece on {SQUARE_NAMES[origin]} → {SQUARE_NAMES[target]}"


def _masses(payload: Record | None) -> list[tuple[Record, str]]:
    """Return each object and key at which a payload holds a probability."""
    if payload is None or not isinstance(payload.get("candidates"), list):
        return []
    places = [(entry, "p") for entry in payload["candidates"] if isinstance(entry, dict)]
    if places:
        places.append((payload, "other"))
    return [(holder, key) for holder, key in places if is_probability(holder.get(key))]


def stated_probabilities(ply: Record) -> list[Any]:
    """Return the probabilities that a ply's belief states."""
    return [holder[key] for holder, key in _masses(payload_of(ply.get("belief") or {}))]


def states_unequal_numbers(ply: Record) -> bool:
    """Tell whether a ply's belief has two probabilities that it would change to swap."""
    return len(set(stated_probabilities(ply))) > 1


def other_probability(site: Site) -> str:
    """Change one probability in the logged candidates or, if there are none, in the raw text."""
    belief = site.record["belief"]
    payload = belief if _masses(belief) else payload_of(belief)
    holder, key = site.random.choice(_masses(payload))
    change = site.replace(holder, key, [percent / 100 for percent in range(101)])
    if payload is not belief:
        belief["raw"] = json.dumps(payload)
    return change


def forged_belief(site: Site) -> str:
    """Swap two probabilities wherever the belief holds them, so that it agrees with itself."""
    belief = site.record["belief"]
    payload = payload_of(belief)
    assert payload is not None
    masses = _masses(payload)
    first, first_key = site.random.choice(masses)
    different = [(holder, key) for holder, key in masses if holder[key] != first[first_key]]
    second, second_key = site.random.choice(different)
    first[first_key], second[second_key] = second[second_key], first[first_key]
    if payload is not belief:
        belief["raw"] = json.dumps(payload)
        if belief.get("candidates") is not None:
            belief.update(candidates=payload["candidates"], other=payload.get("other"))
    return f"{second[second_key]} and {first[first_key]} change places"


def responses_with_status(ply: Record) -> list[Record]:
    """Return a ply's belief and probes that have a logged status."""
    responses = [ply.get("belief") or {}, *(ply.get("probes") or ())]
    return [response for response in responses if response.get("status")]


def other_status(site: Site) -> str:
    """Change the logged status of a belief or probe."""
    response = site.random.choice(responses_with_status(site.record))
    return site.replace(response, "status", ["well_formed", "incoherent", "malformed"])


def other_flag(site: Site) -> str:
    """Flip `truncated` or `move_status`."""
    record = site.record
    if record.get("belief") is not None and site.random.random() < 0.5:
        return site.replace(record["belief"], "truncated", [not record["belief"].get("truncated")])
    was_usable = record.get("move_status") in (None, "well_formed")
    return site.replace(record, "move_status", ["illegal" if was_usable else "well_formed"])


def is_ended_by_the_board(game: Record, context: LogContext) -> bool:
    """Tell whether the moves decide a game's result. Any other result is taken on trust."""
    if context.variant == "regent":
        return game["result"]["termination"] not in STOPPED_MID_TURN
    replay = replay_of(game, 0, context)
    replay.run()
    return replay.ending is not None and replay.ending.termination in ("checkmate", "stalemate")


def other_result(site: Site) -> str:
    """Change the winner, or in Regent Chess perhaps the termination."""
    choices: dict[str, list[str | None]] = {"winner": ["white", "black", None]}
    if site.context.variant == "regent":
        choices["termination"] = [
            name for name in REGENT_TERMINATIONS if name not in STOPPED_MID_TURN
        ]
    key = site.random.choice(list(choices))
    return site.replace(site.game["result"], key, choices[key])


def other_embedded(part: str) -> Callable[[Site], str]:
    """Return a change to one value of a game's `config` or `revisions`."""

    def plant(site: Site) -> str:
        within = site.game[part]
        key = site.random.choice(list(within))
        while isinstance(within[key], dict) and within[key]:
            within = within[key]
            key = site.random.choice(list(within))
        return site.replace(within, key, [f"{site.random.getrandbits(32):08x}"])

    return plant


def dropped(site: Site) -> str:
    """Leave the game out."""
    site.lines.clear()
    return "left out"


def doubled(site: Site) -> str:
    """Log the game twice."""
    site.lines.append(site.game)
    return "logged twice"


def has_calls(game: Record, _: LogContext) -> bool:
    """Tell whether `run` played this game, and logged the calls that it can be derived from."""
    revisions = game.get("revisions") or {}
    return is_played_by_kit(revisions) and bool(revisions.get("plan") and game.get("calls"))


def is_decision(game: Record, ply: Record) -> bool:
    """Tell whether a ply is a move of the model's."""
    return _is_models(game, ply) and has_move(ply)


def has_move(ply: Record) -> bool:
    """Tell whether a ply moves a piece."""
    return ply["move"] not in (None, PASS)


def _is_models(game: Record, ply: Record) -> bool:
    """Tell whether a ply of Regent Chess is the model's turn."""
    return bool(ply["ply"] % 2 == (game["model_color"] == "white"))


def _opposing_shifts(game: Record) -> list[Record]:
    return [ply for ply in game["plies"] if ply.get("shift") and not _is_models(game, ply)]


def _without_opposing_shifts(game: Record) -> list[Record]:
    """Return the plies without the opponent's shifts, and the stored Regents that show them."""
    return [
        ply | {"opponent_regent" if _is_models(game, ply) else "shift": None}
        for ply in game["plies"]
    ]


def replays_without_shifts(game: Record, context: LogContext) -> bool:
    """Tell whether a game obeys the rules without the opponent's shifts, so they are not missed."""
    if not _opposing_shifts(game):
        return False
    bare = [turn_only(ply) for ply in _without_opposing_shifts(game)]
    unwatched = context._replace(expects_beliefs=False, watches_opponent=False)
    replay = Replay(game | {"plies": bare}, 0, unwatched)
    replay.run()
    return not replay.findings


def deleted_shifts(site: Site) -> str:
    """Leave out all of the opponent's shifts."""
    deleted = len(_opposing_shifts(site.game))
    site.game["plies"] = _without_opposing_shifts(site.game)
    return f"{count(deleted, 'shift')} of the opponent's left out"


def is_long_and_answered(game: Record, _: LogContext) -> bool:
    """Tell whether a copy of this game could not pass for a coincidence."""
    plies = game["plies"]
    is_long = sum(ply["move"] is not None for ply in plies) >= LONG_PLIES
    return is_long and any(is_decision(game, ply) and stated_probabilities(ply) for ply in plies)


def copied(site: Site) -> str:
    """Log a game again under a new name and seed, and declare it in release.json."""
    game, design, seed = site.game, site.design, site.random.getrandbits(48)
    site.lines.append(game | {"game": f"copy-{seed}", "seed": seed})
    gains = {"games": 1, "model_white": int(game["model_color"] == "white"), "seeds": [seed]}
    for key, gain in gains.items():
        if design.get(key) is not None:
            design[key] += gain
    return f"logged again as copy-{seed}"


def is_lost(game: Record, _: LogContext) -> bool:
    """Tell whether the model lost this game."""
    return bool(game["result"].get("winner") == OPPONENT[game["model_color"]] and game["plies"])


def cut_short(site: Site) -> str:
    """Stop a game a few plies early, as unfinished."""
    plies = site.game["plies"]
    cut = site.random.randint(1, min(_MOST_PLIES_CUT, len(plies)))
    site.game.update(plies=plies[:-cut], result={"winner": None, "termination": "unfinished"})
    return f"unfinished after ply {len(plies) - cut} of {len(plies)}"
