"""What `replay` prints: a game ply by ply, one of its boards, or its PGN."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from replay.board import SQUARES
from replay.fen import parse_fen
from replay.moves import is_legal
from replay.position import START
from replay.san import write_san
from replay.uci import PASS, parse_uci
from verify.explain.game import GameStory, ToldPly, ToldResponse
from verify.render import turns
from verify.render.layout import bold, colored, columns, wrap
from verify.render.terminal import finding_lines, heading
from verify.text import count, escape_controls, some

_REPLY_CHARACTERS = 4_000
_REPLY_LINES = 40


def game_lines(story: GameStory, ply: int | None) -> Iterator[str]:
    """Yield the lines that show a game: all its plies, or the board before one of them."""
    yield from heading(story.release)
    yield ""
    yield bold(f"Game {story.game}") + escape_controls(f" ({story.file}:{story.line})")
    yield from wrap(turns.describe_players(story))
    if ply is not None:
        yield from _board_lines(story, ply)
    elif story.plies:
        yield from _table(story)
        yield from _remark_lines(story)
        if story.result is None:
            yield from _board_lines(story, len(story.plies))
    yield from finding_lines(story.findings, story.release)
    yield ""
    yield from wrap(turns.describe_ending(story))
    if story.findings:
        yield f"{colored('failed')}: this game has {count(len(story.findings), 'error')}."
    else:
        yield f"{colored('ok')}: this game has no error."


def write_pgn(story: GameStory) -> str:
    """Return a game as PGN. Shifts are comments, and so is all from a move that chess forbids."""
    design, result = story.release.design, _pgn_result(story)
    tags = {
        "Event": design.name + (" (simulated)" if design.simulated else ""),
        "Site": "?",
        "Date": "????.??.??",
        "Round": story.game,
        "White": story.condition if story.model_color == "white" else "opponent",
        "Black": story.condition if story.model_color == "black" else "opponent",
        "Result": result,
    }
    if story.has_regents:
        tags["Rules"] = "Regent Chess"
    if _has_own_start(story):
        tags |= {"SetUp": "1", "FEN": story.start}
    tags["Termination"] = story.result["termination"] if story.result else "broken"
    if story.logged_result and "reason" in story.logged_result:
        tags["Reason"] = story.logged_result["reason"]
    header = "".join(f'[{tag} "{_pgn_string(value)}"]\n' for tag, value in tags.items())
    moves = " ".join([*_movetext(story), result])
    return f"{header}\n{textwrap.fill(moves, 79, break_long_words=False, break_on_hyphens=False)}\n"


def _has_own_start(story: GameStory) -> bool:
    if not story.start:
        return False
    return parse_fen(story.start) != START or story.start.split()[4:] != ["0", "1"]


def _table(story: GameStory) -> Iterator[str]:
    if _has_own_start(story):
        yield f"It starts from {story.start}"
    yield ""
    if not story.has_regents:
        moves = [(ply["ply"], ply["side"].title(), _move_cell(ply)) for ply in story.plies]
        yield from columns([("ply", "side", "move"), *moves])
        return
    header = ("ply", "move", "shift", "Regents", "R1", "R2", "chance", "belief")
    rows = [
        (
            ply["ply"],
            _move_cell(ply),
            ply["shift"],
            "{white} {black}".format(**ply["regents"]),
            ply["r1"] and turns.score_text(ply["r1"]),
            ply["r2"] and turns.score_text(ply["r2"]),
            ply["opportunity"],
            ply["belief"] and _belief_on_one_line(ply["belief"]),
        )
        for ply in story.plies
    ]
    yield from columns([header, *rows])
    yield ""
    yield "Regents: White's and Black's, before the turn. Chance: to capture the Regent."
    if story.has_beliefs:
        score = turns.describe_game_score(story) or ""
        yield from wrap(f"In a belief, * marks the truth. {turns.SCORES_DEFINED} {score}")


def _move_cell(ply: ToldPly) -> str:
    move = turns.logged_move(ply)
    return move if ply["played"] else f"({move})"


def _remark_lines(story: GameStory) -> Iterator[str]:
    """Yield each remark on the game's turns once, after the plies that it is about."""
    plies_of: dict[str, list[int]] = defaultdict(list)
    for ply in story.plies:
        for remark in (*turns.remarks(story, ply), *turns.crown_remarks(story, ply)):
            plies_of[remark].append(ply["ply"])
    if plies_of:
        yield ""
    for remark, plies in plies_of.items():
        noun = "Ply" if len(plies) == 1 else "Plies"
        yield from wrap(f"{noun} {some(plies, 12)}: {remark}", hanging="  ")


def _belief_on_one_line(belief: ToldResponse) -> str:
    if belief["status"] != "well_formed":
        return turns.describe_belief(belief)
    truth = belief["truth"] if belief["truth"] in belief["candidates"] else "other"
    stated = ", ".join(
        f"{'*' if square == truth else ''}{square} {probability}"
        for square, probability, _ in turns.stated_squares(belief)
    )
    return f"{stated} (cut off)" if belief["truncated"] else stated


def _board_lines(story: GameStory, number: int) -> Iterator[str]:
    is_final = number > len(story.plies)
    ply = story.final if is_final else story.plies[number - 1]
    board = parse_fen(ply["fen"]).board
    lost = story.captured_regent if is_final else None
    standing = [square for side, square in ply["regents"].items() if side != lost]
    yield ""
    yield "At the end:" if is_final else f"Before ply {number}, {ply['side'].title()} to move:"
    for rank in "87654321":
        row = f"  {rank} "
        for square in (file + rank for file in "abcdefgh"):
            piece = board[SQUARES[square]]
            row += f"[{piece}]" if square in standing else f" {piece} "
        yield row.rstrip()
    yield "     a  b  c  d  e  f  g  h"
    if story.has_regents:
        places = (
            f"{side.title()} {'captured on ' if side == lost else ''}{square}"
            for side, square in ply["regents"].items()
        )
        yield f"  Regents, in brackets: {', '.join(places)}"
    yield f"  FEN: {ply['fen']}"
    if not is_final:
        yield from _turn_lines(story, ply)


def _turn_lines(story: GameStory, ply: ToldPly) -> Iterator[str]:
    is_spelt = ply["played"] and ply["move"] != PASS
    move = f"{ply['san']} ({ply['move']})" if is_spelt else turns.logged_move(ply)
    sentences = [
        turns.describe_shift(ply) if story.has_regents else None,
        f"{turns.describe_turn(story, ply, move)}.",
        *turns.remarks(story, ply),
        *turns.crown_remarks(story, ply),
        turns.describe_opportunity(ply),
    ]
    belief = ply["belief"]
    if belief:
        sentences.append(f"Belief: {_belief_on_one_line(belief)}; the truth is {belief['truth']}")
        if belief["status"] != "well_formed":
            for square, probability, flaw in turns.stated_squares(belief):
                sentences.append(f"- {square} {probability}" + (f": {flaw}" if flaw else ""))
        sentences += turns.describe_scoring(story, ply)
    for sentence in filter(None, sentences):
        yield from wrap(sentence, "  ", "    ")
    if belief and belief["raw"]:
        reply = turns.both_ends(belief["raw"], _REPLY_CHARACTERS, _REPLY_LINES)
        yield from (f"  | {escape_controls(line)}" for line in reply.split("\n"))


def _movetext(story: GameStory) -> Iterator[str]:
    plies = [ply for ply in story.plies if ply["played"] or (story.result and ply["shift"])]
    in_chess = list(takewhile(bool, map(_in_chess, plies)))
    for ply, san in zip(plies, in_chess, strict=False):
        yield from _pgn_turn(ply, san, shift="{{Crown Shift to {}}}")
    rest: list[str] = []
    for ply in plies[len(in_chess) :]:
        rest += _pgn_turn(ply, ply["san"], shift="(Crown Shift to {})")
    if rest:
        yield f"{{The rest is not chess: {' '.join(rest)}}}"
    for finding in story.findings:
        where = f" at ply {finding.ply}" if finding.ply else ""
        yield f"{{{finding.code}{where}}}"


def _in_chess(ply: ToldPly) -> str:
    """Spell a move as chess does, or return nothing if chess forbids it."""
    if not ply["played"] or ply["move"] == PASS:
        return ""
    position, move = parse_fen(ply["fen"]), parse_uci(ply["move"])
    return write_san(position, move, "king") if is_legal(position, move, "king") else ""


def _pgn_turn(ply: ToldPly, san: str, shift: str) -> Iterator[str]:
    if ply["shift"] is not None:
        yield shift.format(ply["shift"])
    if not ply["played"]:
        return
    move_number = ply["fen"].split()[-1]
    if ply["side"] == "white":
        yield f"{move_number}."
    elif ply["shift"] is not None or ply["ply"] == 1:
        yield f"{move_number}..."
    yield san


def _pgn_result(story: GameStory) -> str:
    if story.result is None:
        return "*"
    if story.result["winner"]:
        return "1-0" if story.result["winner"] == "white" else "0-1"
    return "*" if story.result["termination"] in ("error", "unfinished") else "1/2-1/2"


def _pgn_string(value: str) -> str:
    return escape_controls(value).replace("\\", "\\\\").replace('"', '\\"')
