"""A game as PGN. Shifts are comments, so a chess program reads it until a rule of chess breaks."""

import textwrap
from collections.abc import Iterator

from verify.inquire.story.story import GameStory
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
    for ply in story.plies:
        if not ply["played"] and story.result is None:
            break
        if ply["shift"] is not None:
            yield f"{{Crown Shift to {ply['shift']}}}"
        if not ply["played"]:
            break
        if ply["side"] == "white" or ply["shift"] is not None:
            yield f"{(ply['ply'] + 1) // 2}{'.' if ply['side'] == 'white' else '...'}"
        yield ply["san"]
    for finding in story.findings:
        yield f"{{{finding.code}{f' at ply {finding.ply}' if finding.ply else ''}}}"


def _result(story: GameStory) -> str:
    if story.result is None:
        return "*"
    if winner := story.result["winner"]:
        return "1-0" if winner == "white" else "0-1"
    return "*" if story.result["termination"] in ("error", "unfinished") else "1/2-1/2"


def _escaped(value: str) -> str:
    return shown(value).replace("\\", "\\\\").replace('"', '\\"')
