"""release.json: the conditions, the readings and the bootstrap that a release declares."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from recipes.grammar.options import SCORING_READINGS
from recipes.intervals import DEFAULT_REPLICATES, Bootstrap
from recipes.quantity import CONDITION_NAME
from replay.rules import RULE_READINGS, Rules, Variant
from verify.files import Unreadable, inner_name, read_genuine_text
from verify.findings import Finding, Stage, VerifyError
from verify.release.validation import (
    ONE_VALUE_A_KEY,
    InvalidJson,
    decode_exactly,
    ignored_keys,
    leaves,
    schema,
    validate,
)
from verify.text import quote

DESIGN = "release.json"
FORMAT = "regent-release/1"
COORDINATES = ("identifier", "serving_period", "instrument", "inference")  # the paper's §9
TIER1 = "tier1"  # the opponent of the paper's §4
OPPONENTS = (TIER1, "tier1-hard", "tier2")  # those whose policy the kit knows
READINGS = RULE_READINGS | SCORING_READINGS

_SEPARATOR = re.compile(r"[\s_\u2010-\u2015\u2212-]")  # a space, or any kind of hyphen
_OUR_HARNESS = re.compile(r"verify-release( \S+)?")


@dataclass(frozen=True)
class ConditionDesign:
    """What a release declares of one condition. A value of None was not declared."""

    name: str
    logs: tuple[str, ...]
    status: str | None
    games: int | None
    model_white: int | None
    seeds: tuple[int, ...] | None
    max_plies: int | None
    beliefs: bool
    config: dict[str, Any] | None
    rules: str | None
    revisions: dict[str, Any] | None
    opponent: Any = None  # Only one of OPPONENTS can be checked.
    served_as: str | None = None  # the model that answered, where it is not the `identifier`
    is_identifier_inferred: bool = False  # spelt by whoever wrote the design down, so not compared
    variant: Variant = "regent"

    @property
    def files(self) -> tuple[str, ...]:
        """The condition's logs and, if it has any logs, its rules document."""
        return self.logs if self.rules is None or not self.logs else (*self.logs, self.rules)

    @property
    def has_known_policy(self) -> bool:
        """Whether the opponent's shifts can be checked against a policy.

        The paper does not describe its Tier-2, so our policy binds only games that the kit played.
        """
        if self.opponent == "tier2":
            return is_played_by_kit(self.revisions)
        return self.opponent in OPPONENTS

    @property
    def confers_label(self) -> bool:
        """Whether the condition's status lets its results be given a label."""
        return self.status in ("confirmatory", "descriptive")


@dataclass(frozen=True)
class Design:
    """The content of a valid release.json."""

    name: str
    title: str | None
    simulated: bool
    caveat: str | None
    bootstrap: Bootstrap
    readings: dict[str, str]  # only those that are not the default
    declared_readings: frozenset[str]  # every key that `readings` states, even at its default
    conditions: dict[str, ConditionDesign]
    is_converted: bool  # It has `converted_from`.
    sources: dict[str, str]  # the files that the logs were converted from, with their SHA-256
    gaps: tuple[Finding, ...]  # keys that look misspelt, where the known key is absent
    notes: tuple[Finding, ...]  # keys that look misspelt, beside the known key

    @cached_property
    def files(self) -> dict[str, None]:
        """Every file that a condition names, in order."""
        return dict.fromkeys(
            name for condition in self.conditions.values() for name in condition.files
        )

    def reading(self, key: str) -> str:
        """Return the reading that is declared for this key, or its default."""
        return self.readings.get(key, READINGS[key].default)

    def rules_of(self, condition: str) -> Rules:
        """Return the rules under which a condition's games are replayed."""
        return Rules.from_readings(self.readings, self.conditions[condition].max_plies)


def read_design(path: Path, shown_as: str) -> Design:
    """Read a release.json, or raise VerifyError with the reason why it cannot be used."""
    try:
        return parse_design(decode_exactly(read_genuine_text(path), ONE_VALUE_A_KEY))
    except (Unreadable, InvalidJson) as error:
        raise VerifyError(f"{shown_as} cannot be used. {error}") from None


def parse_design(document: Any) -> Design:
    """Turn a decoded release.json into a Design, or raise InvalidJson."""
    leaves(document)  # This refuses deep nesting.
    validate(document, "release")
    bootstrap = document.get("bootstrap") or {}
    seed = _whole(bootstrap.get("seed"))
    if seed is not None and seed < 0 and bootstrap.get("generator") == "numpy-pcg64":
        raise InvalidJson(f"bootstrap.seed is {seed}, but numpy-pcg64 takes no negative seed.")
    replicates = _whole(bootstrap.get("replicates")) or DEFAULT_REPLICATES
    readings = {key: value for key, value in (document.get("readings") or {}).items() if value}
    ignored = _ignored_keys(document)
    return Design(
        name=document["name"],
        title=document.get("title"),
        simulated=bool(document.get("simulated")),
        caveat=document.get("caveat"),
        bootstrap=Bootstrap(bootstrap.get("generator"), seed, replicates),
        readings={key: value for key, value in readings.items() if value != READINGS[key].default},
        declared_readings=frozenset(readings),
        conditions={
            name: _condition(name, declared) for name, declared in document["conditions"].items()
        },
        sources=_sources(document.get("converted_from")),
        is_converted=document.get("converted_from") is not None,
        gaps=ignored.gaps,
        notes=ignored.notes,
    )


def opponent_name(declared: Any) -> Any:
    """Spell a known opponent's name in our way: `Tier-1` is `tier1`. Any other value stays."""
    if not isinstance(declared, str):
        return declared
    known = {_SEPARATOR.sub("", name): name for name in OPPONENTS}
    return known.get(_SEPARATOR.sub("", declared).lower(), declared)


def is_played_by_kit(revisions: Mapping[str, Any] | None) -> bool:
    """Tell whether a game's `revisions` name this kit, of any version, as its harness."""
    return bool(_OUR_HARNESS.fullmatch(str((revisions or {}).get("harness"))))


def rules_digest(document: bytes) -> str:
    """Return the SHA-256 of a rules document with LF line ends, as in the paper's A.5."""
    return hashlib.sha256(document.replace(b"\r\n", b"\n").replace(b"\r", b"\n")).hexdigest()


def _condition(name: str, declared: dict[str, Any]) -> ConditionDesign:
    if not CONDITION_NAME.fullmatch(name):
        raise InvalidJson(f"{quote(name)} is not a valid name for a condition.")
    seeds, rules = declared.get("seeds"), declared.get("rules")
    served_as, beliefs = declared.get("served_as"), declared.get("beliefs")
    variant: Variant = declared.get("variant") or "regent"
    is_regent = variant == "regent"
    return ConditionDesign(
        name=name,
        logs=tuple(inner_name(log) or log for log in declared["logs"]),
        status=declared.get("status"),
        games=_whole(declared.get("games")),
        model_white=_whole(declared.get("model_white")),
        seeds=None if seeds is None else tuple(map(int, seeds)),
        max_plies=_whole(declared.get("max_plies")),
        beliefs=is_regent if beliefs is None else beliefs,
        config=declared.get("config"),
        rules=None if rules is None else inner_name(rules) or rules,
        revisions=declared.get("revisions"),
        opponent=opponent_name(declared.get("opponent")) if is_regent else None,
        served_as=served_as if isinstance(served_as, str) else None,
        is_identifier_inferred=declared.get("identifier_inferred") is True,
        variant=variant,
    )


def _sources(recorded: Any) -> dict[str, str]:
    """Read `converted_from`. The format lets a key hold anything, so other shapes are ignored."""
    entries = recorded.items() if isinstance(recorded, dict) else ()
    return {name: digest for name, digest in entries if isinstance(digest, str)}


def _whole(number: float | None) -> int | None:
    """Turn a float into an int. A schema accepts 150.0 as an integer."""
    return None if number is None else int(number)


def _ignored_keys(document: dict[str, Any]) -> Stage:
    top = schema("release")
    objects = [
        ("the top level", document, top),
        ("bootstrap", document.get("bootstrap") or {}, top["properties"]["bootstrap"]),
    ]
    for name, declared in document["conditions"].items():
        objects.append((f"condition {name}", declared, top["$defs"]["condition"]))
    gaps: list[Finding] = []
    notes: list[Finding] = []
    for place, found, shape in objects:
        for key in ignored_keys(found, shape["properties"], place):
            is_lost = found.get(key.known) is None
            (gaps if is_lost else notes).append(Finding("key-ignored", key.message, DESIGN))
    return Stage(gaps=tuple(gaps), notes=tuple(notes))
