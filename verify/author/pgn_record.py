"""Turn a game of PGN into the format's record: its start, its plies and its result.

Nothing is repaired. A word that is no legal move is kept for the check to report, and a result
that the PGN does not give never passes for a draw.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from replay.board import OPPONENT
from replay.chess import ChessGame, Start, parse_start
from replay.position import START, Position
from replay.refusals import IllegalMove
from replay.uci import write_uci
from verify.author.pgn import PgnGame, plain_result
from verify.files import Unreadable
from verify.play.spellings import NotAMove, read_move
from verify.release.validation import Record, schema
from verify.text import clip, quote

_WINNERS = {"1-0": "white", "0-1": "black", "1/2-1/2": None}
_STATED_ENDINGS = ("checkmate", "stalemate", "insufficient_material", "repetition", "fifty_moves")
_BARE_MOVE_NUMBER = re.compile("[1-9][0-9]{0,3}")  # as in "1 e4 e5 2 Nf3"
_LONGEST_REASON = 1000


class _Played(NamedTuple):
    moves: list[str]  # the legal moves with which the game begins, in UCI
    position: Position | None  # after them. None if the game cannot be played from its start.
    rest: list[str]  # the words from the first one that is no legal move


def record_of(game: PgnGame, is_forfeit: bool) -> Record:
    """Return a game's `start`, `plies` and `result`. Raise Unreadable if it is too long."""
    start = game.tags.get("fen")
    moves, position, rest = _play(game.words, start)
    last_words = []
    if position and _is_closing_remark(game, rest, is_forfeit):
        last_words, rest = rest, []
    moves += rest
    most = schema("game")["properties"]["plies"]["maxItems"]
    if len(moves) > most:
        raise Unreadable(f"The game is longer than the limit of {most:,} plies.", game.line)

    result = _result(game, position, is_forfeit, is_whole=not rest)
    reason = _reason(game, result["termination"], last_words)
    return {
        **({"start": start} if start else {}),
        "plies": [{"ply": ply, "move": move} for ply, move in enumerate(moves, start=1)],
        "result": result | {"reason": reason} if reason else result,
    }


def _play(words: list[str], start: str | None) -> _Played:
    """Play a game's words for as long as they are legal moves."""
    try:
        position = parse_start(start).position if start else START
    except ValueError:
        return _Played([], None, words)
    moves: list[str] = []
    for index, word in enumerate(words):
        move = None
        with suppress(NotAMove, IllegalMove):
            move = read_move(word, position, "king")
        if move:
            moves.append(write_uci(move))
            position = position.after(move)
        elif not _BARE_MOVE_NUMBER.fullmatch(word):
            return _Played(moves, position, words[index:])
    return _Played(moves, position, [])


def _is_closing_remark(game: PgnGame, rest: list[str], is_forfeit: bool) -> bool:
    """Tell whether the words after the legal moves say how the game ended, and are not moves."""
    if is_forfeit:
        first = len(game.words) - len(rest)
        return sum(before > first for before in game.move_numbers) <= 1
    # Programs repeat the tag Result after the moves, even where it is prose.
    return game.result is None and rest == game.tags.get("result", "").split()


def _result(game: PgnGame, position: Position | None, is_forfeit: bool, is_whole: bool) -> Record:
    """Return the winner and the termination. `is_whole` says that every move was legal."""
    given = _given_results(game)
    if len(given) == 1 and given[0] in _WINNERS:
        winner = _WINNERS[given[0]]
    elif position and is_forfeit:
        winner = OPPONENT[position.turn]
    else:
        ending = ChessGame(Start(position)).ending if position and is_whole else None
        if ending is None:
            return {"winner": None, "termination": "error"}
        winner = ending.winner
    if is_forfeit:
        return {"winner": winner, "termination": "forfeit"}
    stated = game.tags.get("termination", "").lower()
    return {"winner": winner, "termination": stated if stated in _STATED_ENDINGS else None}


def _given_results(game: PgnGame) -> list[str]:
    """Return the different results that the tag and the end of the moves give."""
    tag = game.tags.get("result", "")
    return list(dict.fromkeys(filter(None, [plain_result(tag) or tag, game.result])))


def _reason(game: PgnGame, termination: str | None, last_words: list[str]) -> str:
    """Gather what the PGN says of the ending, apart from what `termination` already states."""
    parts = [] if termination in _STATED_ENDINGS else [game.tags.get("termination", "")]
    tag = game.tags.get("result", "")
    if termination == "error":
        given = " and as ".join(map(quote, _given_results(game)))
        parts.append(f"The PGN gives the result as {given}." if given else "The PGN has no result.")
    elif not plain_result(tag):
        parts.append(tag)
    if not set(last_words) <= set(tag.split()):
        parts.append(" ".join(last_words))
    return clip(" — ".join(filter(None, parts)), _LONGEST_REASON)
