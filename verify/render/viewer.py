"""A game as the viewer takes it: positions and sentences. The page itself knows no rule."""

import json
from collections.abc import Sequence
from typing import Any

from replay.board import SQUARES
from replay.fen import parse_fen
from verify.inquire.story.search import games_at
from verify.inquire.story.story import GameStory
from verify.render.game import describe_result
from verify.terms.findings import Finding
from verify.terms.phrases import clip, shown
from verify.verdict.report import Report

# In a report, so that it stays small enough to send.
MOST_GAMES = 20
MOST_BYTES = 1_200_000
MOST_RAW = 2_000

Place = tuple[str | None, int | None]  # a game's file and line


def failing_games(report: Report) -> dict[Place, dict[str, Any]]:
    """The first games with a finding. Those with a ply at fault come first."""
    about: dict[Place, list[Finding]] = {}
    for finding in sorted(report.findings, key=lambda each: each.ply is None):
        if finding.game is not None:
            about.setdefault((finding.file, finding.line), []).append(finding)
    first = [findings[0] for findings in about.values()][:MOST_GAMES]
    games, size = {}, 0
    for story in games_at(report.release, first):
        data = viewer_data(story, about[story.file, story.line], MOST_RAW)
        if size + (own := len(json.dumps(data))) <= MOST_BYTES:
            games[story.file, story.line], size = data, size + own
    return {place: games[place] for place in about if place in games}


def viewer_data(
    story: GameStory, findings: Sequence[Finding], most_raw: int | None = None
) -> dict[str, Any]:
    frames = [_frame(ply, most_raw) for ply in story.plies]
    if story.result is not None:
        frames.append({"board": parse_fen(story.final["fen"]).board, **story.final})
    return {
        "name": shown(clip(story.game)),
        "model": story.model_color,
        "result": describe_result(story),
        "frames": frames,
        "findings": [{"ply": f.ply, "code": f.code, "message": shown(f.message)} for f in findings],
    }


def _frame(ply: dict[str, Any], most_raw: int | None) -> dict[str, Any]:
    frame = {
        **{key: ply[key] for key in ("ply", "side", "regents", "played", "opportunity")},
        "board": parse_fen(ply["fen"]).board,
        "move": shown(clip(ply["san"] or ply["move"] or "no move", 20)),
        "squares": [s for s in (str(ply["move"])[:2], str(ply["move"])[2:4]) if s in SQUARES],
        "shift": ply["shift"] and shown(clip(ply["shift"], 20)),
        "scores": {
            name.upper(): f"{ply[name]['delta']:+.4f}" for name in ("r1", "r2") if ply[name]
        },
    }
    if belief := ply["belief"]:
        raw = belief["raw"] and clip(belief["raw"], most_raw or len(belief["raw"]))
        lines = raw and "\n".join(map(shown, raw.replace("\r\n", "\n").expandtabs(4).split("\n")))
        frame["belief"] = belief | {"raw": lines}
    return {key: value for key, value in frame.items() if value}
