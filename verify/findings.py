"""What a check reports: findings, gaps, reservations and notes, which all have one shape.

`verify.codes` lists every code with its level and meaning.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from verify.text import clip, count, some

Code = str  # a key of `verify.codes.CODES`


class VerifyError(Exception):
    """The job could not start or go on. A fault in a release is a `Finding`, never this."""


@dataclass(frozen=True, slots=True, repr=False)
class Finding:
    """One thing that a check reports, with a code and as much of its place as is known."""

    code: Code
    message: str
    file: str | None = None
    line: int | None = None
    game: str | None = None
    ply: int | None = None
    condition: str | None = None
    cell: str | None = None
    source: str | None = None  # where the record stood in the logs that it was converted from
    relation: str | None = None
    cells: tuple[str, ...] = ()
    conclusion: str | None = None
    test: str | None = None  # of the opponent's rates
    slip: str | None = None  # of a conversion
    games: tuple[str, ...] = ()  # where it is about several

    def __repr__(self) -> str:
        place = self.game or self.cell or self.file or self.condition
        return f"<Finding {self.code}{f' in {clip(place, 40)!r}' if place else ''}>"

    def to_json(self) -> dict[str, Any]:
        """Return the finding as the JSON report holds it."""
        always = ("code", "message", "file", "line", "game", "ply", "condition", "cell")
        document = {key: getattr(self, key) for key in always}
        for key in ("source", "relation", "conclusion", "test", "slip", "cells", "games"):
            value = getattr(self, key)
            if value:
                document[key] = list(value) if isinstance(value, tuple) else value
        return document


@dataclass(frozen=True, kw_only=True)
class Stage:
    """What one stage of the check reports. Each stage's subclass adds what later stages need."""

    findings: tuple[Finding, ...] = ()  # The release is wrong.
    gaps: tuple[Finding, ...] = ()  # Something was not checked.
    reservations: tuple[Finding, ...] = ()  # All was checked, and the result is right but weak.
    notes: tuple[Finding, ...] = ()


def by_code(findings: Iterable[Finding]) -> dict[Code, list[Finding]]:
    """Group findings by their code, in the order in which the codes first appear."""
    groups: dict[Code, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.code, []).append(finding)
    return groups


def describe_log_findings(findings: Sequence[Finding]) -> str:
    """Say in one sentence how many errors some logs have, and of which kinds."""
    return f"These logs have {count(len(findings), 'error')} ({some(by_code(findings))})."
