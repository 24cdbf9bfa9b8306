"""The result of a check: its verdict, and all that the verdict rests on."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from recipes.grammar.fields import Value
from verify.release.design import READINGS
from verify.release.opened import Release
from verify.terms.findings import Finding
from verify.terms.version import VERSION
from verify.verdict.cells.cell import VERDICTS, Cell
from verify.verdict.explanation import Explanation

EXIT_CODES = {"verified": 0, "failed": 1, "incomplete": 3}

# What was compared. Each appears in every report, a zero too.
COUNTS = (
    "files",
    "rules_documents",
    "revisions",
    "config",
    "games",
    "broken_games",
    "invalid_lines",
    "plies",
    "positions",
    "regents",
    "raw_responses",
    "decisions",
    "decisions_without_belief",
    "winners_on_trust",
)


@dataclass
class Report:
    release: Release
    findings: list[Finding]
    notes: list[Finding]
    cells: list[Cell]
    counts: Counter[str]
    gaps: list[str]  # what was not checked, each in a sentence
    caveats: list[str] = field(default_factory=list)
    explanations: list[Explanation] = field(default_factory=list)
    relations: Counter[str] | None = None  # instances tested, by relation; None if none was tried
    manuscript: dict[str, Any] | None = None  # its files, and how many numbers were compared
    claim_sources: dict[str, str] = field(default_factory=dict)
    overrides: dict[str, str] = field(default_factory=dict)
    is_partial: bool = False  # only some cells were asked for
    fields: dict[str, Value] | None = None  # of a quantity that no claim names
    population: list[dict[str, Any]] = field(default_factory=list)  # of that quantity

    @property
    def verdict(self) -> str:
        if self.findings:
            return "failed"
        return "incomplete" if self.gaps else "verified"

    @property
    def exit_code(self) -> int:
        if self.fields and not self.findings:
            return 0  # Values were asked for, and there was nothing to compare them with.
        return EXIT_CODES[self.verdict]

    @property
    def fingerprint(self) -> str | None:
        return self.release.fingerprint

    @property
    def cell_counts(self) -> dict[str, int]:
        counted = Counter(cell.verdict for cell in self.cells)
        return {verdict: counted[verdict] for verdict in VERDICTS}

    @property
    def claims_arguments(self) -> list[str]:
        """What a command needs in order to see the same claims, with the same options."""
        pairs = [("--claims", source) for source in self.claim_sources]
        pairs += [("--set", f"{key}={value}") for key, value in self.overrides.items()]
        return [word for pair in pairs for word in pair]

    def to_json(self) -> dict[str, Any]:
        design = self.release.design
        document: dict[str, Any] = {
            "format": "regent-report/1",
            "version": VERSION,
            "verdict": self.verdict,
            "fingerprint": self.fingerprint,
            "release": {"name": design.name, "title": design.title, "simulated": design.simulated},
            "basis": {
                **{name: self.counts[name] for name in COUNTS},
                "cells": self.cell_counts,
                "relations": sum((self.relations or {}).values()),
                "by_relation": dict(self.relations or {}),
                "manuscript": self.manuscript,
                "readings": [
                    {"reading": key, "value": value, "ruled_out": READINGS[key].ruled_out}
                    for key, value in design.readings.items()
                ],
                "caveats": self.caveats,
                "converted_from": design.sources,
                "claims": self.claim_sources,
                "set": self.overrides,
                "partial": self.is_partial,
            },
            "gaps": self.gaps,
            "findings": [finding.to_json() for finding in self.findings],
            "explanations": [explanation._asdict() for explanation in self.explanations],
            "notes": [note.to_json() for note in self.notes],
            "cells": [cell.to_json() for cell in self.cells],
        }
        if self.fields is not None:
            document |= {"fields": self.fields, "population": self.population}
        return document
