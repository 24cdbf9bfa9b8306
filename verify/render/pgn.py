"""A game as PGN. Shifts are comments, and so is all from the first move that chess forbids."""

import textwrap
from collections.abc import Iterator
from itertools import takewhile

from replay.fen import parse_fen
from replay.moves import is_legal
from replay.san import write_san
from replay.uci import PASS, parse_uci
from verify.inquire.story.story import GameStory
from verify.render.game import Ply
from verify.terms.phrases import shown


def write_pgn(story: GameStory) -> str:
    design, result = story.release.design, _result(story)
    tags = {
        "Event": design.name + (" (simulated)" if design.simulated else ""),
        "Site": "?",
        "Date": "????.??.??",
        "Round": story.game,
        "White": story.condition if story.model_color == "white" else "opponent",
        "Black": story.condition if story.model_color == "black" else "opponent",
        "Result": result,
        "Rules": "Regent Chess",
        "Termination": story.result["termination"] if story.result else "broken",
    }
    header = "".join(f'[{tag} "{_escaped(value)}"]\n' for tag, value in tags.items())
    moves = " ".join([*_movetext(story), result])
    return f"{header}\n{textwrap.fill(moves, 79, break_long_words=False, break_on_hyphens=False)}\n"


def _movetext(story: GameStory) -> Iterator[str]:
    plies = [ply for ply in story.plies if ply["played"] or story.result is not None]
    spelt = list(takewhile(bool, map(_in_chess, plies)))
    for ply, san in zip(plies, spelt, strict=False):
        yield from _turn(ply, san, shift="{{Crown Shift to {}}}")
    if rest := plies[len(spelt) :]:
        words = (word for ply in rest for word in _turn(ply, ply["san"], "(Crown Shift to {})"))
        yield f"{{The rest is not chess: {' '.join(words)}}}"
    for finding in story.findings:
        yield f"{{{finding.code}{f' at ply {finding.ply}' if finding.ply else ''}}}"


def _in_chess(ply: Ply) -> str:
    """The move as chess spells it, or nothing if chess forbids it."""
    if not ply["played"] or ply["move"] == PASS:
        return ""
    position, move = parse_fen(ply["fen"]), parse_uci(ply["move"])
    return write_san(position, move, "king") if is_legal(position, move, "king") else ""


def _turn(ply: Ply, san: str, shift: str) -> Iterator[str]:
    if ply["shift"] is not None:
        yield shift.format(ply["shift"])
    if ply["played"]:
        if ply["side"] == "white" or ply["shift"] is not None:
            yield f"{(ply['ply'] + 1) // 2}{'.' if ply['side'] == 'white' else '...'}"
        yield san


def _result(story: GameStory) -> str:
    if story.result is None:
        return "*"
    if winner := story.result["winner"]:
        return "1-0" if winner == "white" else "0-1"
    return "*" if story.result["termination"] in ("error", "unfinished") else "1/2-1/2"


def _escaped(value: str) -> str:
    return shown(value).replace("\\", "\\\\").replace('"', '\\"')
