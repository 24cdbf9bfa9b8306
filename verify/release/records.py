"""A line of a log to a logged game: valid against the schema, and not yet believed."""

from typing import Any

import orjson

from verify.release.validation import (
    InvalidJson,
    decode_exactly,
    ignored_key_message,
    leaves,
    schema,
    validate,
)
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
    try:
        game = orjson.loads(line)
    except orjson.JSONDecodeError:
        game = decode_exactly(line.decode())
    else:
        if _may_be_rounded(game):
            game = decode_exactly(line.decode())
    validate(game, "game")
    leaves([game.get("config"), game.get("revisions")])
    if condition not in (None, game["condition"]):
        raise InvalidJson(
            f"Game {quote(game['game'])} says that its condition is {quote(game['condition'])}, "
            f"but this log is {condition}'s."
        )
    valid: Record = game
    return valid


def _may_be_rounded(game: Any) -> bool:
    """orjson reads an integer past 64 bits as a float, which could make two seeds look alike."""
    if not isinstance(game, dict):
        return False
    compared = leaves([game.get("seed"), game.get("config"), game.get("revisions")])
    return any(type(value) is float and abs(value) >= 2**63 for value in compared)


def ignored_keys(game: Record) -> list[str]:
    """A message for each unknown key that is close to a known one."""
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
