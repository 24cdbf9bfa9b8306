"""Plays one logged game of the kit again, and finds the first ply on which the log differs.

With a plan, the seed and the logged calls decide the whole game. Without one, the seed and the
model's logged turns decide every turn of the opponent.
"""

from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

from recipes.observed.settings import is_same
from replay.uci import PASS
from verify.findings import Code
from verify.play.interview import Call, Played, play_from_calls
from verify.play.match import Said, play_match
from verify.play.opponents import OPPONENT_CLASSES
from verify.play.plan import Fixture, Plan
from verify.play.view import View
from verify.release.validation import Record
from verify.text import clip, count, quote

# The finish reason that every version of the kit has logged as `truncated`, by transport.
_CUT_OFF = {"openai": "length", "gemini": "MAX_TOKENS"}
_SHOWN_BEFORE = 40  # characters


class Departure(NamedTuple):
    """The first place at which a log differs from the game that was derived."""

    code: Code
    ply: int
    message: str


class Derivation(NamedTuple):
    """What came of playing one game again."""

    turns: int  # of the opponent, that are as logged
    calls: int = 0
    departure: Departure | None = None
    is_whole: bool = True  # False if the model's logged turns cannot be played by the kit's rules


def derive_opponent(logged: Record, opponent: str, max_plies: int | None) -> Derivation:
    """Play the model's logged turns against the opponent of the game's seed."""
    plies = logged["plies"]
    if plies and _turn_of(plies[-1]) == (None, None):  # The game broke off before that turn.
        plies = plies[:-1]

    def model(view: View) -> Said | None:
        return Said(_as_reply(plies[view.ply - 1]), {}) if view.ply <= len(plies) else None

    derived = play_match(model, logged["model_color"], int(logged["seed"]), max_plies, opponent)
    stated = list(plies)
    if logged["result"]["termination"] == "checkmate":
        # The mated side's turn leaves no record, yet the opponent might have escaped by a shift.
        stated.append({"move": None})
    turns = 0
    for ply, (ours, theirs) in enumerate(zip(derived["plies"], stated, strict=False), start=1):
        is_same_turn = _turn_of(ours) == _turn_of(theirs)
        if _is_models(logged, ply):
            if not is_same_turn:
                return Derivation(turns, is_whole=False)
        elif is_same_turn:
            turns += 1
        else:
            return Derivation(turns, departure=_other_turn(ply, theirs, ours, opponent))
    if len(derived["plies"]) < len(plies):
        return Derivation(turns, is_whole=False)
    return Derivation(turns, departure=_awarded_win(logged["result"], len(plies) + 1))


def derive_from_calls(logged: Record, plan: Plan, fixture: Fixture, version: str) -> Derivation:
    """Play a game of a plan with its logged calls for answers, as that version read replies."""
    condition = plan.conditions[fixture.condition]
    calls = logged["calls"]
    usable = list(takewhile(lambda call: not _flaw_of(call, condition.transport), calls))
    played = play_from_calls(plan, fixture, usable, version)
    plies, used = played.game["plies"], played.game["calls"]
    turns = 0
    for ply, ours in enumerate(plies, start=1):
        theirs = logged["plies"][ply - 1] if ply <= len(logged["plies"]) else None
        if not _is_models(logged, ply):
            if theirs is None or _turn_of(theirs) != _turn_of(ours):
                departure = _other_turn(ply, theirs or {"move": None}, ours, condition.opponent)
                return Derivation(turns, departure=departure)
            turns += 1
        difference = _difference(theirs, ours)
        if difference:
            return Derivation(turns, departure=Departure("call-mismatch", ply, difference))
    difference = _difference_at_the_end(logged, played, condition.transport)
    if difference is None:
        return Derivation(turns, len(used))
    ply = len(plies) + 1 if played.unanswered else max(1, len(plies))
    return Derivation(turns, departure=Departure("call-mismatch", ply, difference))


def _is_models(logged: Record, ply: int) -> bool:
    return ply % 2 == (1 if logged["model_color"] == "white" else 0)


def _as_reply(ply: Record) -> Record:
    return {"shift": ply.get("shift"), "move": ply["move"]}


def _turn_of(ply: Record) -> tuple[str | None, str | None]:
    shift, move = ply.get("shift"), ply["move"]
    return shift and shift.lower(), move and move.lower()


def _describe_turn(ply: Record) -> str:
    shift, move = _turn_of(ply)
    shifts = f"shifts to {clip(shift, 20)}" if shift else "does not shift"
    moves = "has no move" if move in (None, PASS) else f"plays {clip(str(move), 20)}"
    return f"{shifts} and {moves}"


def _other_turn(ply: int, logged: Record, derived: Record, opponent: str) -> Departure:
    message = (
        f"The opponent {_describe_turn(logged)}. From the game's seed, the kit's "
        f"{OPPONENT_CLASSES[opponent].title} {_describe_turn(derived)}."
    )
    return Departure("opponent-mismatch", ply, message)


def _awarded_win(result: Record, ply: int) -> Departure | None:
    """Report a win that the board did not give. The replay takes such a winner on trust."""
    if result.get("winner") is None or result["termination"] not in ("forfeit", "unfinished"):
        return None
    message = (
        f"The logged result is {_ending(result)}. In the kit's own games no side "
        "forfeits or resigns, so play would have gone on from here."
    )
    return Departure("opponent-mismatch", ply, message)


def _flaw_of(call: Any, transport: str) -> str | None:
    """Say why an entry of `calls` cannot be one that the kit logged."""
    if not isinstance(call, dict) or not isinstance(call.get("text"), str):
        return "has no `text`"
    is_cut, reason = call.get("truncated"), call.get("finish_reason")
    if not isinstance(is_cut, bool):
        return "has no `truncated`"
    contradicting = ("stop", "STOP") if is_cut else (_CUT_OFF[transport],)
    if reason in contradicting:
        return f"has `truncated` {quote(is_cut)}, but the finish reason {quote(reason)}"
    return None


def _difference(logged: Record | None, derived: Record) -> str | None:
    """Say how a logged ply differs from the one that the calls give."""
    if logged is None:
        return (
            f"The log ends before this ply, but by its calls the model {_describe_turn(derived)}."
        )
    theirs, ours = _stated(logged), _stated(derived)
    for key in ours | theirs:
        if not is_same(theirs.get(key), ours.get(key)):
            found, due = _contrasted(theirs.get(key), ours.get(key))
            return f"In the log, {key} is {found}. By the logged calls, it is {due}."
    return None


def _contrasted(found: Any, due: Any) -> list[str]:
    """Show two values for a message. Long texts are shown from just before they differ."""
    if not (isinstance(found, str) and isinstance(due, str)):
        return ["absent" if value is None else quote(value) for value in (found, due)]
    alike = sum(takewhile(bool, map(eq, found, due)))  # the length of their common beginning
    start = max(0, alike - _SHOWN_BEFORE)
    return [f"“{'…' if start else ''}{clip(text[start:])}”" for text in (found, due)]


def _stated(ply: Record) -> dict[str, Any]:
    """Return all of a ply that its calls decide, with defaults filled in and names for people."""
    stated: dict[str, Any] = {}
    if ply.get("belief") is not None:
        stated |= _stated_reply("the belief", ply["belief"])
    probes = ply.get("probes") or ()
    stated["the number of probes"] = len(probes)
    for number, probe in enumerate(probes, start=1):
        stated |= _stated_reply(f"probe {number}", probe)
    stated["the shift"], stated["the move"] = _turn_of(ply)
    stated["`move_status`"] = ply.get("move_status") or "well_formed"
    stated["`substituted`"] = bool(ply.get("substituted"))
    return stated


def _stated_reply(name: str, reply: Record) -> dict[str, Any]:
    values = {
        "raw": reply.get("raw"),
        "text": reply.get("text") or None,
        "truncated": bool(reply.get("truncated")),
        "order": reply.get("order") or 0,
    }
    if values["raw"] is None:  # Otherwise the replay has checked them against `raw`.
        values["candidates"] = reply.get("candidates")
    return {f"`{key}` of {name}": value for key, value in values.items() if value is not None}


def _difference_at_the_end(logged: Record, played: Played, transport: str) -> str | None:
    """Say how the log differs after the last derived ply: in its calls, length or result."""
    game, calls = played.game, logged["calls"]
    used = len(game["calls"])
    if used < len(calls) and played.unanswered:
        flaw = _flaw_of(calls[used], transport) or _other_question(calls[used], played.unanswered)
        return f"Call {used + 1} {flaw}."
    if used < len(calls):
        return f"The game ends after {count(used, 'call')}, but {len(calls):,} are logged."
    is_longer = len(logged["plies"]) > len(game["plies"])
    if is_longer and played.unanswered:
        return f"No call is logged for the {played.unanswered['purpose']} question of this ply."
    if is_longer:
        return f"By its calls the game ends here ({game['termination']}), but the log goes on."
    found, due = _ending(logged["result"]), _ending(game)
    if found != due:
        return f"The logged result is {found}. By the logged calls, it is {due}."
    return None


def _other_question(call: Call, asked: Call) -> str:
    key = next(key for key in asked if call.get(key) != asked[key])
    return (
        f"has the `{key}` {quote(call.get(key))}, but the plan's next question has "
        f"{quote(asked[key])}"
    )


def _ending(result: Record) -> str:
    termination, winner = result["termination"], result.get("winner")
    return f"{termination}, won by {winner.title()}" if winner else termination
