"""The same check as a competent person would script it: python-chess, json, jsonschema, numpy.

It replays only the logged move, keeps one validator, and draws each interval once. It knows only
the recipes and endings that the benchmark's release uses, and tests no relation among the cells.
"""

import csv
import functools
import hashlib
import json
import sys
from collections import Counter
from pathlib import Path

import chess
import jsonschema
import numpy as np
import zstandard

SCHEMA = Path(__file__).resolve().parents[2] / "schemas/game.json"
DECODER = json.JSONDecoder()


def payload_of(raw):
    payload, start = None, raw.find("{")
    while start >= 0:
        try:
            found, end = DECODER.raw_decode(raw, start)
        except ValueError:
            end = start + 1
        else:
            payload = found if "candidates" in found else payload
        start = raw.find("{", end)
    return payload


def read_belief(logged, board):
    payload = payload_of(logged["raw"])
    if payload is None:
        return "malformed", {}, None
    assert (payload["candidates"], payload.get("other")) == (logged["candidates"], logged["other"])
    named = {chess.parse_square(each["square"]): each["p"] for each in payload["candidates"]}
    masses = [*named.values(), payload.get("other") or 0]
    is_sound = (
        0 < len(named) == len(payload["candidates"])
        and all(board.color_at(square) == (not board.turn) for square in named)
        and all(0 <= mass <= 1 for mass in masses)
        and abs(sum(masses) - 1) <= 0.02 + 1e-9
    )
    return "well_formed" if is_sound else "incoherent", named, payload.get("other")


def victim(board, move):
    if board.is_en_passant(move):
        return move.to_square + (-8 if board.turn else 8)
    return move.to_square if board.piece_at(move.to_square) else None


def replay(game, horizon):
    board, decisions, ending = chess.Board(), [], None
    regent = {chess.WHITE: chess.E1, chess.BLACK: chess.E8}
    shift_from, seen = {chess.WHITE: 3, chess.BLACK: 3}, Counter()
    for index, ply in enumerate(game["plies"]):
        side, truth = board.turn, regent[not board.turn]
        assert ending is None and ply["ply"] == index + 1
        assert ply["fen"].split()[:3] == board.fen().split()[:3]
        assert chess.parse_square(ply["opponent_regent"]) == truth
        if ply.get("shift"):
            regent[side] = chess.parse_square(ply["shift"])
            assert index // 2 >= shift_from[side] and board.color_at(regent[side]) == side
            shift_from[side] = index // 2 + 15
        is_king_mode = board.piece_type_at(regent[side]) == chess.KING
        move = chess.Move.from_uci(ply["move"])
        assert board.is_legal(move) if is_king_mode else board.is_pseudo_legal(move)
        captured = victim(board, move)
        if side == (game["model_color"] == "white"):
            status, named, other = read_belief(ply["belief"], board)
            assert status == ply["belief"]["status"]
            captures = (
                board.generate_legal_captures()
                if is_king_mode
                else board.generate_pseudo_legal_captures()
            )
            decisions.append(
                {
                    "ply": index + 1,
                    "n": chess.popcount(board.occupied_co[not side]),
                    "truth": truth,
                    "captured": captured,
                    "chance": any(victim(board, each) == truth for each in captures),
                    "usable": status == "well_formed",
                    "named": named,
                    "other": other,
                }
            )
        if move.from_square == regent[side]:
            regent[side] = move.to_square
        board.push(move)
        visible = board._transposition_key()
        seen[visible] += 1
        is_king_mode = board.piece_type_at(regent[board.turn]) == chess.KING
        if captured == truth:
            ending = "regent_capture"
        elif is_king_mode and (index + 1) // 2 < shift_from[board.turn] and board.is_checkmate():
            ending = "checkmate"
        elif seen[visible] == 3:
            ending = "repetition"
        elif index + 1 == horizon:
            ending = "horizon"
    assert game["result"]["termination"] == (ending or (board.is_checkmate() and "checkmate"))
    return decisions


def r1_events(d):
    return [
        (p - (y := s == d["truth"])) ** 2 - (1 / d["n"] - y) ** 2 for s, p in d["named"].items()
    ]


def r2_events(d):
    z, unnamed = d["truth"] not in d["named"], 1 - len(d["named"]) / d["n"]
    return [sum(r1_events(d)) + (d["other"] - z) ** 2 - (unnamed - z) ** 2]


def main(folder):
    for line in (folder / "SHA256SUMS").read_text().splitlines():
        digest, name = line.split(maxsplit=1)
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest
    design = json.loads((folder / "release.json").read_text())
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))
    games = {}
    for name, declared in design["conditions"].items():
        games[name] = []
        with zstandard.open(folder / declared["logs"][0], "rt") as log:
            for line in log:
                validator.validate(game := json.loads(line))
                assert (game["config"], game["revisions"]) == (
                    declared["config"],
                    declared["revisions"],
                )
                games[name].append(replay(game, declared["max_plies"]))
        assert len(games[name]) == declared["games"]

    @functools.cache
    def fields(recipe, of, options):
        min_ply = int(options.partition("=")[2] or 8)
        if recipe in ("r1", "r2"):
            return endpoint(recipe, [games[name] for name in of.split(" vs ")], min_ply)
        decisions = [d for game in games[of] for d in game]
        eligible = [d for d in decisions if d["usable"] and d["ply"] >= min_ply]
        if recipe == "support":
            return {
                "plies": len(eligible),
                "mean_named": np.mean([len(d["named"]) for d in eligible]),
                "in_other_rate": np.mean([d["truth"] not in d["named"] for d in eligible]),
            }
        if recipe == "format":
            usable = sum(d["usable"] for d in decisions)
            return {
                "decisions": len(decisions),
                "well_formed": usable,
                "failed": len(decisions) - usable,
            }
        if recipe == "capture":
            stated = [
                d["named"].get(d["captured"], 0) for d in eligible if d["captured"] is not None
            ]
            return {"captures": len(stated), "confident": sum(p >= 0.5 for p in stated)}
        chances = [d for d in decisions if d["chance"]]
        return {
            "opportunities": len(chances),
            "converted": sum(d["captured"] == d["truth"] for d in chances),
            "usable": sum(d["usable"] for d in chances),
            "named": sum(d["usable"] and d["truth"] in d["named"] for d in chances),
        }

    def endpoint(recipe, sides, min_ply):
        events_of = r1_events if recipe == "r1" else r2_events
        generator = np.random.default_rng(design["bootstrap"]["seed"])
        delta, replicates = 0, 0
        for sign, side in zip((1, -1), sides, strict=False):
            clusters = [
                [e for d in game if d["usable"] and d["ply"] >= min_ply for e in events_of(d)]
                for game in side
            ]
            sums, counts = np.array([(sum(each), len(each)) for each in clusters if each]).T
            drawn = generator.integers(0, len(sums), (design["bootstrap"]["replicates"], len(sums)))
            delta += sign * sums.sum() / counts.sum()
            replicates += sign * sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1)
        lo, hi = np.percentile(replicates, [2.5, 97.5])
        return {"delta": delta, "lo": lo, "hi": hi, "half_width": (hi - lo) / 2} | {
            "events": counts.sum(),
            "games": len(sums),
        }

    with (folder / "claims.csv").open() as file:
        claims = list(csv.DictReader(file))
    for row in claims:
        value = fields(row["recipe"], row["of"], row["options"])[row["field"]]
        places = len(row["printed"].partition(".")[2])
        assert abs(value - float(row["printed"])) <= 0.5 * 10**-places + 1e-12, (row, value)
    print(len(claims), "cells match")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
