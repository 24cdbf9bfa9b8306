"""Changes to one game. Each says what it changed."""

import json
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

from recipes.observed.payload import find_payload
from replay.board import EMPTY, OPPONENT, SQUARE_NAMES, squares_of
from replay.fen import write_placement
from replay.game import Game
from replay.moves import legal_moves
from replay.rules import TERMINATIONS
from replay.uci import PASS, parse_uci, write_uci
from verify.inquire.logged import turn_only
from verify.release.records import Record
from verify.terms.phrases import count, quote
from verify.verdict.logs.repeats import LONG_PLIES
from verify.verdict.logs.replaying import LogContext, Replay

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
        assert self.ply is not None
        record: Record = self.game["plies"][self.ply - 1]
        return record

    def before(self) -> Game:
        """The game as it stood before this turn."""
        replay = Replay(self.game, 0, self.context)
        for record in self.game["plies"][: (self.ply or 1) - 1]:
            replay.turn(record)
        return replay.game

    def replace(self, within: Record, key: str, choices: Sequence[Any]) -> str:
        old = within.get(key)
        plain = old.lower() if isinstance(old, str) else old
        within[key] = self.random.choice([each for each in choices if each != plain])
        return f"{key} {quote(old)} → {quote(within[key])}"


def other_move(site: Site) -> str:
    """Another legal move is the hardest to see. Where there is none, the move is reversed."""
    game, move = site.before(), parse_uci(site.record["move"])
    if shift := site.record.get("shift"):
        game.shift(SQUARE_NAMES.index(shift.lower()))
    others = sorted(set(legal_moves(game.position, game.mover.mode)) - {move})
    reverse = move._replace(origin=move.target, target=move.origin)
    return site.replace(site.record, "move", [write_uci(each) for each in others or [reverse]])


def other_shift(site: Site) -> str:
    game = site.before()
    own = [SQUARE_NAMES[square] for square in squares_of(game.position.board, game.mover.color)]
    return site.replace(site.record, "shift", [*own, None])


def other_regent(site: Site) -> str:
    game = site.before()
    live = [SQUARE_NAMES[square] for square in squares_of(game.position.board, game.waiting.color)]
    return site.replace(site.record, "opponent_regent", live if len(live) > 1 else SQUARE_NAMES)


def other_position(site: Site) -> str:
    board = list(site.before().position.board)
    origin = site.random.choice([square for square in range(64) if board[square] != EMPTY])
    target = site.random.choice([square for square in range(64) if board[square] == EMPTY])
    board[origin], board[target] = EMPTY, board[origin]
    site.record["fen"] = " ".join(
        [write_placement("".join(board)), *site.record["fen"].split()[1:]]
    )
    return f"the stored piece on {SQUARE_NAMES[origin]} → {SQUARE_NAMES[target]}"


def _payload(belief: Record) -> Any:
    return belief if belief.get("raw") is None else find_payload(belief["raw"])


def _masses(payload: Any) -> list[tuple[Record, str]]:
    """Where a payload holds its numbers."""
    listed = payload.get("candidates") if payload else None
    named = (
        [(each, "p") for each in listed if isinstance(each, dict)] if type(listed) is list else []
    )
    places = [*named, (payload, "other")] if named else []
    return [
        (at, key) for at, key in places if type(at.get(key)) in (int, float) and 0 <= at[key] <= 1
    ]


def stated(ply: Record) -> list[Any]:
    return [at[key] for at, key in _masses(_payload(ply.get("belief") or {}))]


def other_probability(site: Site) -> str:
    """In the logged candidates, or where there are none, in the raw text."""
    belief = site.record["belief"]
    payload = belief if _masses(belief) else _payload(belief)
    change = site.replace(*site.random.choice(_masses(payload)), [n / 100 for n in range(101)])
    if payload is not belief:
        belief["raw"] = json.dumps(payload)
    return change


def forged_belief(site: Site) -> str:
    """Two probabilities change places wherever they are logged, so that nothing disagrees."""
    belief = site.record["belief"]
    masses = _masses(payload := _payload(belief))
    at, key = site.random.choice(masses)
    there, its_key = site.random.choice([each for each in masses if each[0][each[1]] != at[key]])
    at[key], there[its_key] = there[its_key], at[key]
    if payload is not belief:
        belief["raw"] = json.dumps(payload)
        if belief.get("candidates") is not None:
            belief.update(candidates=payload["candidates"], other=payload.get("other"))
    return f"{there[its_key]} and {at[key]} change places"


def with_status(ply: Record) -> list[Record]:
    responses = [ply.get("belief") or {}, *(ply.get("probes") or ())]
    return [response for response in responses if response.get("status")]


def other_status(site: Site) -> str:
    response = site.random.choice(with_status(site.record))
    return site.replace(response, "status", ["well_formed", "incoherent", "malformed"])


def other_flag(site: Site) -> str:
    record = site.record
    if record.get("belief") is not None and site.random.random() < 0.5:
        return site.replace(record["belief"], "truncated", [not record["belief"].get("truncated")])
    was_usable = record.get("move_status") in (None, "well_formed")
    return site.replace(record, "move_status", ["illegal" if was_usable else "well_formed"])


def other_result(site: Site) -> str:
    choices = {"winner": ["white", "black", None], "termination": TERMINATIONS}
    key = site.random.choice(list(choices))
    return site.replace(site.game["result"], key, list(choices[key]))


def other_embedded(part: str) -> Callable[[Site], str]:
    def plant(site: Site) -> str:
        within = site.game[part]
        key = site.random.choice(list(within))
        while isinstance(within[key], dict) and within[key]:
            within = within[key]
            key = site.random.choice(list(within))
        return site.replace(within, key, [f"{site.random.getrandbits(32):08x}"])

    return plant


def dropped(site: Site) -> str:
    site.lines.clear()
    return "left out"


def doubled(site: Site) -> str:
    site.lines.append(site.game)
    return "logged twice"


def is_decision(game: Record, ply: Record) -> bool:
    return _is_models(game, ply) and has_move(ply)


def has_move(ply: Record) -> bool:
    return ply["move"] not in (None, PASS)


def _is_models(game: Record, ply: Record) -> bool:
    return bool(ply["ply"] % 2 == (game["model_color"] == "white"))


def _opposing_shifts(game: Record) -> list[Record]:
    return [ply for ply in game["plies"] if ply.get("shift") and not _is_models(game, ply)]


def _without_opposing_shifts(game: Record) -> list[Record]:
    """Nor with the stored Regents, which would give it away."""
    return [
        ply | {"opponent_regent" if _is_models(game, ply) else "shift": None}
        for ply in game["plies"]
    ]


def replays_without_shifts(game: Record, context: LogContext) -> bool:
    """In any other game the rules alone show the deletion."""
    if not _opposing_shifts(game):
        return False
    bare = [turn_only(ply) for ply in _without_opposing_shifts(game)]
    unwatched = context._replace(expects_beliefs=False, watches_opponent=False)
    replay = Replay(game | {"plies": bare}, 0, unwatched)
    replay.run()
    return not replay.findings


def deleted_shifts(site: Site) -> str:
    deleted = len(_opposing_shifts(site.game))
    site.game["plies"] = _without_opposing_shifts(site.game)
    return f"{count(deleted, 'shift')} of the opponent's left out"


def is_long_and_answered(game: Record, _: LogContext) -> bool:
    """Other games can coincide."""
    plies = game["plies"]
    is_long = sum(ply["move"] is not None for ply in plies) >= LONG_PLIES
    return is_long and any(is_decision(game, ply) and stated(ply) for ply in plies)


def copied(site: Site) -> str:
    """release.json declares the copy too."""
    game, design, seed = site.game, site.design, site.random.getrandbits(48)
    site.lines.append(game | {"game": f"copy-{seed}", "seed": seed})
    gains = {"games": 1, "model_white": int(game["model_color"] == "white"), "seeds": [seed]}
    for key, gain in gains.items():
        if design.get(key) is not None:
            design[key] += gain
    return f"logged again as copy-{seed}"


def is_lost(game: Record, _: LogContext) -> bool:
    return bool(game["result"].get("winner") == OPPONENT[game["model_color"]] and game["plies"])


def cut_short(site: Site) -> str:
    plies = site.game["plies"]
    cut = site.random.randint(1, min(_MOST_PLIES_CUT, len(plies)))
    site.game.update(plies=plies[:-cut], result={"winner": None, "termination": "unfinished"})
    return f"unfinished after ply {len(plies) - cut} of {len(plies)}"
