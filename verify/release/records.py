"""A line of a log to a logged game: valid against the schema, and not yet believed."""

from contextlib import suppress
from typing import Any

import orjson

from verify.release.near_names import ignored_key_message
from verify.release.validation import InvalidJson, decode_exactly, leaves, passes, schema, validate
from verify.terms.limits import LIMITS
from verify.terms.phrases import quote

Record = dict[str, Any]

_GAME = schema("game")
_KNOWN_KEYS = {
    "a game": _GAME["properties"].keys(),
    "a result": _GAME["properties"]["result"]["properties"].keys(),
    **{
        f"a {part}": _GAME["$defs"][part]["properties"].keys()
        for part in ("ply", "belief", "probe")
    },
}
_MOST_UNKNOWN_KEYS = 100


def parse_game(line: bytes, condition: str | None) -> Record:
    """With no `condition`, any is taken. Raises InvalidJson, or UnicodeDecodeError."""
    return parse_with_slips(line, condition)[0]


def parse_with_slips(line: bytes, condition: str | None) -> tuple[Record, list[str]]:
    """The game, and a message for each unknown key in it that is close to a known one."""
    game = decode_line(line)
    if not (has_only_known_keys := passes(game, "game", is_closed=True)):
        validate(game, "game")
    leaves([game.get("config"), game.get("revisions")])
    if condition not in (None, game["condition"]):
        raise InvalidJson(
            f"Game {quote(game['game'])} says that its condition is {quote(game['condition'])}, "
            f"but this log is {condition}'s."
        )
    return game, [] if has_only_known_keys else _ignored_keys(game)


def decode_line(line: bytes) -> Any:
    # orjson reserves a dozen times a line's size, and crashes where it cannot have that.
    if len(line) <= LIMITS.json_tokens:
        with suppress(orjson.JSONDecodeError):
            if not _may_be_rounded(game := orjson.loads(line)):
                return game
    return decode_exactly(line.decode())


def _may_be_rounded(game: Any) -> bool:
    """orjson reads an integer past 64 bits as a float, which could make two seeds look alike."""
    if not isinstance(game, dict):
        return False
    compared = leaves([game.get("seed"), game.get("config"), game.get("revisions")])
    return any(type(value) is float and abs(value) >= 2**63 for value in compared)


def foreign_keys(belief: Record) -> list[str]:
    """Those of a belief that has none that the kit reads, and so would pass for a failed one."""
    if belief.keys().isdisjoint(("raw", "text", "candidates", "status")):
        return [key for key in belief if key not in _KNOWN_KEYS["a belief"]]
    return []


def _ignored_keys(game: Record) -> list[str]:
    plies = game["plies"]
    records = {
        "a game": [game],
        "a result": [game["result"]],
        "a ply": plies,
        "a belief": [ply["belief"] for ply in plies if ply.get("belief")],
        "a probe": [probe for ply in plies for probe in ply.get("probes") or ()],
    }
    return [
        message
        for part, known in _KNOWN_KEYS.items()
        for key in sorted(set().union(*records[part]) - known)[:_MOST_UNKNOWN_KEYS]
        if (message := ignored_key_message(key, known, part))
    ]
