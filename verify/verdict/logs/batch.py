"""A batch of lines, examined. A pure function of its input, so any process can do it."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from recipes.observed.corpus import Corpus
from verify.files.lines import Line
from verify.release.records import Record, ignored_keys, parse_game
from verify.release.validation import InvalidJson
from verify.terms.findings import Finding
from verify.verdict.logs.replaying import LogContext, Replay, describe_source


class Batch(NamedTuple):
    context: LogContext
    lines: list[Line]


class Header(NamedTuple):
    """What is compared between games, and with the design."""

    game: str
    line: int
    seed: int | None
    model_white: bool
    config: dict[str, Any]
    revisions: dict[str, Any]
    source: str | None
    play: bytes  # a digest of the moves, shifts and beliefs


@dataclass
class Examined:
    context: LogContext
    corpus: Corpus = field(default_factory=lambda: Corpus.from_games([]))
    headers: list[Header] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    ignored_keys: dict[str, int] = field(default_factory=dict)  # message → the first line


def examine_batch(batch: Batch) -> Examined:
    context = batch.context
    result, replayed = Examined(context), []
    for number, line in batch.lines:
        logged = read_game(line, number, context)
        if isinstance(logged, Finding):
            result.findings.append(logged)
            result.counts["invalid_lines"] += 1
            continue
        replay = Replay(logged, number, context)
        if game := replay.run():
            replayed.append(game)
        result.findings += replay.findings
        result.headers.append(header_of(replay))
        result.counts.update(replay.counts)
        result.counts.update(
            games=1,
            broken_games=replay.is_broken,
            plies=replay.game.plies,
            decisions=len(replay.decisions),
        )
        for message in ignored_keys(logged):
            result.ignored_keys.setdefault(message, number)
    result.corpus = Corpus.from_games(replayed)
    return result


def read_game(line: bytes, number: int, context: LogContext) -> Record | Finding:
    try:
        return parse_game(line, context.condition)
    except InvalidJson as error:
        message = str(error)
        if line.strip() in (b"{", b"[") or line.startswith(b"[{"):
            message += " A log holds one whole game a line, with no indentation or list around it."
        return Finding("schema", message, context.file, number, condition=context.condition)
    except UnicodeDecodeError as error:
        message = f"The line is not UTF-8, at byte {error.start + 1}."
        return Finding(
            "file-unreadable", message, context.file, number, condition=context.condition
        )


def header_of(replay: Replay) -> Header:
    logged = replay.logged
    turns = " ".join([f"{ply.get('shift')} {ply['move']}" for ply in logged["plies"]])
    # The hash of numbers, unlike that of text, is the same in every process.
    stated = hash(tuple(chain.from_iterable(belief.named.values() for belief in replay.beliefs)))
    return Header(
        game=logged["game"],
        line=replay.line,
        seed=None if logged.get("seed") is None else int(logged["seed"]),
        model_white=logged["model_color"] == "white",
        config=logged.get("config") or {},
        revisions=logged.get("revisions") or {},
        source=describe_source(logged),
        play=hashlib.sha256(f"{turns} {stated}".encode(errors="replace")).digest()[:16],
    )
