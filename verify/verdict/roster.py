"""Checks a condition's games against each other, release.json and their rules document."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from recipes.observed.settings import ABSENT, changed_values, is_same
from verify.files import Unreadable, read_bytes
from verify.findings import Code, Finding
from verify.limits import LIMITS
from verify.release.design import DESIGN, ConditionDesign, is_played_by_kit, rules_digest
from verify.release.opened import Release
from verify.text import count, quote, some
from verify.verdict.files import Files
from verify.verdict.game import BaseReplay, describe_source
from verify.verdict.opponent import Conduct, Trials, trials_of

GamePlaces = dict[str, tuple[str, int]]  # the file and line at which each name was first seen


class GameSummary(NamedTuple):
    """What is kept of a game to compare it with other games, and with the design."""

    game: str
    line: int
    seed: int | None
    model_white: bool
    config: dict[str, Any]
    revisions: dict[str, Any]
    source: str | None
    plies: int
    is_from_kit: bool
    turns: bytes  # a digest of the shifts and moves
    play: bytes  # a digest of the turns and the stated probabilities
    wording: bytes  # a digest of the turns and the replies, word for word
    has_responses: bool
    breach: Finding | None  # of the opponent's policy, where that was watched
    trials: Trials


def summarise(replay: BaseReplay) -> GameSummary:
    """Summarise a game after its replay."""
    logged = replay.logged
    # All logged plies count, or two games that break at the same ply would look alike.
    moved = [ply for ply in logged["plies"] if ply["move"]]
    turns = " ".join([(ply.get("shift") or "") + ply["move"] for ply in moved]).lower()
    if replay.context.variant == "chess" and logged.get("start"):
        turns = f"{logged['start']} {turns}"
    # The hash of numbers, unlike that of text, is the same in every process.
    stated = hash(tuple([frozenset(belief.named.items()) for belief in replay.beliefs]))
    # The replies are long, so they get a quick checksum. It only parts games with the same turns.
    replies = zlib.crc32("\0".join(replay.responses).encode(errors="surrogatepass"))
    return GameSummary(
        game=logged["game"],
        line=replay.line,
        seed=None if logged.get("seed") is None else int(logged["seed"]),
        model_white=logged["model_color"] == "white",
        config=logged.get("config") or {},
        revisions=logged.get("revisions") or {},
        source=describe_source(logged),
        plies=replay.game.plies,
        is_from_kit=is_played_by_kit(logged.get("revisions")),
        turns=_digest(turns),
        play=_digest(turns, str(stated)),
        wording=_digest(turns, str(replies)),
        has_responses=bool(replay.responses),
        breach=replay.breach(),
        trials=trials_of(replay.opposing_turns),
    )


def _digest(*texts: str) -> bytes:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).digest()[:16]


class Roster:
    """The games of one condition so far. `places` is shared by all conditions."""

    def __init__(self, design: ConditionDesign, places: GamePlaces) -> None:
        self.design = design
        self.config, self.revisions = design.config, design.revisions
        self.games = self.white = 0
        self.seeds: Counter[int | None] = Counter()
        self.counts: Counter[str] = Counter()
        self.conduct = Conduct(design)
        self._places = places

    def add(self, summary: GameSummary, file: str) -> list[Finding]:
        """Count a game, and return the ways in which it disagrees with its condition."""

        def at_game(code: Code, message: str) -> Finding:
            place = file, summary.line, summary.game
            return Finding(code, message, *place, condition=self.design.name, source=summary.source)

        findings = []
        self.games += 1
        self.counts["kit_games"] += summary.is_from_kit
        self.white += summary.model_white
        self.seeds[summary.seed] += 1
        first = self._places.get(summary.game)
        if first:
            message = f"The game at {first[0]}:{first[1]} has the same name."
            findings.append(at_game("duplicate-game", message))
        self._places.setdefault(summary.game, (file, summary.line))
        if summary.breach:
            self.conduct.breaches.append(summary.breach)
        # A later game with the same seed may repeat the opponent's draws.
        if summary.seed is None or self.seeds[summary.seed] == 1:
            self.conduct.trials.update(summary.trials)
        else:
            self.conduct.repeated_seeds += 1
        for key, code in (("config", "config-mismatch"), ("revisions", "revision-mismatch")):
            difference = self._compare_embedded(key, getattr(summary, key))
            if difference:
                findings.append(at_game(code, difference))
        return findings

    def against_design(self, unread: int | None) -> Iterator[Finding]:
        """Compare the number of games, their colours and their seeds with the declared ones."""
        design = self.design
        if contradicts(design.games, self.games, unread):
            message = (
                f"{DESIGN} declares {count(design.games or 0, 'game')} for {design.name}. "
                f"The logs hold {self.games:,}."
            )
            yield Finding("game-count", message, condition=design.name)
        if contradicts(design.model_white, self.white, unread):
            message = (
                f"{DESIGN} declares {count(design.model_white or 0, 'game')} of {design.name} "
                f"with the model as White. The logs hold {self.white:,}."
            )
            yield Finding("color-balance", message, condition=design.name)
        if design.seeds is not None:
            declared = Counter[int | None](design.seeds)
            surplus, absent = self.seeds - declared, declared - self.seeds
            if surplus or contradicts(absent.total(), 0, unread):
                lists = {
                    "These seeds are logged but not declared": surplus,
                    "These seeds are declared but not logged": absent,
                }
                message = " ".join(
                    f"{label}: {some(map(quote, seeds.elements()))}."
                    for label, seeds in lists.items()
                    if seeds
                )
                yield Finding("seed-schedule", message, condition=design.name)

    def _compare_embedded(self, key: str, embedded: dict[str, Any]) -> str | None:
        """Say how a game's `config` or `revisions` differs from its condition's, if it does."""
        expected = getattr(self, key)
        if expected is None:  # Undeclared, the first game stands for the declaration.
            setattr(self, key, embedded)
            return None
        self.counts[key] += bool(expected or embedded)
        if is_same(embedded, expected):
            return None
        origin = "the first game" if getattr(self.design, key) is None else DESIGN
        changes = describe_changes({key: embedded}, {key: expected})
        return f"This game differs from {origin}: {changes}."


def contradicts(declared: int | None, found: int, unread: int | None) -> bool:
    """Tell whether a count of games rules out the declared one.

    Up to `unread` further lines might have been games. None means any number.
    """
    most = float("inf") if unread is None else found + unread
    return declared is not None and not found <= declared <= most


def describe_changes(found: Mapping[str, Any], expected: Mapping[str, Any]) -> str:
    """List the first few settings that are not as expected. The text is empty if all are."""
    changes = []
    for path, *values in changed_values(expected, found, ABSENT):
        was, is_now = ("absent" if value is ABSENT else quote(value) for value in values)
        changes.append(f"{'.'.join(path)} is {is_now}, not {was}")
    return some(changes, 3)


class RulesDocument(NamedTuple):
    """The rules document that a condition's prompts carried."""

    lines: list[bytes] | None = None
    lack: str | None = None  # why a declared document has no `lines`
    fault: Finding | None = None
    is_compared: bool = False


def compare_rules(
    release: Release, files: Files, design: ConditionDesign, revisions: Mapping[str, Any] | None
) -> RulesDocument:
    """Read a condition's rules document, and compare it with the digest that its games record."""
    name, file = design.name, design.rules
    if file is None:
        return RulesDocument()
    lack = f"The rules document of {name} is missing or unreadable."
    if file in files.unusable:
        return RulesDocument(lack=lack)
    try:
        document = read_bytes(release.folder.files[file])
    except Unreadable as error:
        unreadable = Finding("file-unreadable", str(error), file, condition=name)
        return RulesDocument(lack=lack, fault=unreadable)
    message = None if revisions is None else _digest_fault(document, revisions)
    fault = Finding("rules-digest", message, file, condition=name) if message else None
    compared = RulesDocument(fault=fault, is_compared=revisions is not None)
    lines = document.splitlines()
    if len(lines) > LIMITS.rules_lines:
        return compared._replace(lack=f"{file} is over the limit of {LIMITS.rules_lines:,} lines.")
    return compared._replace(lines=lines)


def _digest_fault(document: bytes, revisions: Mapping[str, Any]) -> str | None:
    embedded, digest = revisions.get("rules"), rules_digest(document)
    if isinstance(embedded, str) and embedded.lower() == digest:
        return None
    found = "absent" if embedded is None else quote(embedded)
    return f"The document's SHA-256 is {digest}, but revisions.rules is {found}."
