"""The kinds of fault, and how each is planted in one game. The list was fixed before measuring."""

import json
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from recipes.observed.payload import find_payload
from replay.board import EMPTY, SQUARE_NAMES, squares_of
from replay.fen import write_placement
from replay.game import Game
from replay.moves import legal_moves
from replay.rules import TERMINATIONS
from replay.uci import PASS, parse_uci, write_uci
from verify.release.records import Record
from verify.terms.phrases import quote
from verify.verdict.logs.replaying import LogContext, Replay


class Site(NamedTuple):
    """A game to change in place, and the ply at which to do so."""

    game: Record
    context: LogContext
    ply: int | None
    random: Random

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


class Kind(NamedTuple):
    about: str
    is_sure: bool  # A check of a release that declares its design must catch and locate it.
    plant: Callable[[Site], str] | None = None  # says what it changed
    at_ply: Callable[[Record, bool], Any] | None = (
        None  # (a ply, is it a decision) → can it be here
    )
    in_game: Callable[[Record], Any] = bool
    copies: int = 1  # of the game, in the log


def _move(site: Site) -> str:
    """Another legal move is the hardest to see. Where there is none, the move is reversed."""
    game, move = site.before(), parse_uci(site.record["move"])
    if shift := site.record.get("shift"):
        game.shift(SQUARE_NAMES.index(shift.lower()))
    others = sorted(set(legal_moves(game.position, game.mover.mode)) - {move})
    reverse = move._replace(origin=move.target, target=move.origin)
    return site.replace(site.record, "move", [write_uci(each) for each in others or [reverse]])


def _shift(site: Site) -> str:
    game = site.before()
    own = [SQUARE_NAMES[square] for square in squares_of(game.position.board, game.mover.color)]
    return site.replace(site.record, "shift", [*own, None])


def _regent(site: Site) -> str:
    game = site.before()
    live = [SQUARE_NAMES[square] for square in squares_of(game.position.board, game.waiting.color)]
    return site.replace(site.record, "opponent_regent", live if len(live) > 1 else SQUARE_NAMES)


def _position(site: Site) -> str:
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


def _stated(ply: Record) -> list[Any]:
    return [at[key] for at, key in _masses(_payload(ply.get("belief") or {}))]


def _probability(site: Site) -> str:
    """In the logged candidates, or where there are none, in the raw text."""
    belief = site.record["belief"]
    payload = belief if _masses(belief) else _payload(belief)
    change = site.replace(*site.random.choice(_masses(payload)), [n / 100 for n in range(101)])
    if payload is not belief:
        belief["raw"] = json.dumps(payload)
    return change


def _forged_belief(site: Site) -> str:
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


def _with_status(ply: Record) -> list[Record]:
    responses = [ply.get("belief") or {}, *(ply.get("probes") or ())]
    return [response for response in responses if response.get("status")]


def _status(site: Site) -> str:
    response = site.random.choice(_with_status(site.record))
    return site.replace(response, "status", ["well_formed", "incoherent", "malformed"])


def _flag(site: Site) -> str:
    record = site.record
    if record.get("belief") is not None and site.random.random() < 0.5:
        return site.replace(record["belief"], "truncated", [not record["belief"].get("truncated")])
    was_usable = record.get("move_status") in (None, "well_formed")
    return site.replace(record, "move_status", ["illegal" if was_usable else "well_formed"])


def _result(site: Site) -> str:
    choices = {"winner": ["white", "black", None], "termination": TERMINATIONS}
    key = site.random.choice(list(choices))
    return site.replace(site.game["result"], key, list(choices[key]))


def _embedded(part: str) -> Callable[[Site], str]:
    def plant(site: Site) -> str:
        within = site.game[part]
        key = site.random.choice(list(within))
        while isinstance(within[key], dict) and within[key]:
            within = within[key]
            key = site.random.choice(list(within))
        return site.replace(within, key, [f"{site.random.getrandbits(32):08x}"])

    return plant


DIGIT = "printed digit"

KINDS = {
    "move": Kind(
        "another legal move", False, _move, lambda ply, _: ply["move"] not in (None, PASS)
    ),
    "shift": Kind("to another piece, or left out", False, _shift, lambda ply, _: ply.get("shift")),
    "stored Regent": Kind(
        "another live piece", True, _regent, lambda ply, _: ply.get("opponent_regent")
    ),
    "stored position": Kind("one piece elsewhere", True, _position, lambda ply, _: ply.get("fen")),
    "probability": Kind(
        "one number of a belief", False, _probability, lambda ply, own: own and _stated(ply)
    ),
    "forged belief": Kind(
        "two numbers swapped, in raw too",
        False,
        _forged_belief,
        lambda ply, own: own and len(set(_stated(ply))) > 1,
    ),
    "status": Kind(
        "of a belief or probe", True, _status, lambda ply, own: own and _with_status(ply)
    ),
    "flag": Kind("truncated or move_status", False, _flag, lambda _, own: own),
    "result": Kind("winner or termination", True, _result),
    "revision": Kind(
        "one embedded value", True, _embedded("revisions"), in_game=lambda g: g.get("revisions")
    ),
    "configuration": Kind(
        "one embedded value", True, _embedded("config"), in_game=lambda g: g.get("config")
    ),
    "dropped game": Kind("a line left out", True, lambda _: "left out", copies=0),
    "doubled game": Kind("a line twice", True, lambda _: "logged twice", copies=2),
    DIGIT: Kind("of a compared cell", True),
}


def places_in(game: Record, kind: Kind) -> Iterator[int | None]:
    """The plies at which the fault can be planted; None for one in the game as a whole."""
    if kind.plant is None or not kind.in_game(game):
        return
    if kind.at_ply is None:
        yield None
        return
    parity = int(game["model_color"] == "white")
    for number, ply in enumerate(game["plies"], start=1):
        if kind.at_ply(ply, number % 2 == parity and ply["move"] not in (None, PASS)):
            yield number
