"""The result of a check: its verdict, and all that the verdict is based on."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, NoReturn, get_args

from recipes.calculator import Calculator, Spread
from recipes.grammar.fields import Value
from recipes.grammar.rows import is_eligible
from recipes.quantity import parse_quantity
from verify.findings import Finding, Stage
from verify.release.design import READINGS
from verify.release.ledger import Ledger, release_defaults
from verify.release.opened import Release
from verify.text import clip, count
from verify.verdict.cells import Cell, Cells, CellVerdict
from verify.verdict.conclusions import Conclusions, Judged
from verify.verdict.design import Studies
from verify.verdict.files import Files
from verify.verdict.logs import Logs
from verify.verdict.manuscript import InManuscript
from verify.verdict.opponent import Opponents
from verify.verdict.rederive import Rederived
from verify.verdict.relations import Relations
from verify.verdict.reservations import CUTS, endings_of
from verify.version import VERSION

Verdict = Literal["verified", "failed", "incomplete"]

EXIT_CODES: dict[Verdict, int] = {"verified": 0, "failed": 1, "incomplete": 3}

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


class Stages(NamedTuple):
    """The results of the stages, in the order of the report. A stage that did not run is None."""

    files: Files
    logs: Logs
    opponents: Opponents
    rederived: Rederived | None
    studies: Studies
    ledger: Ledger
    cells: Cells
    omissions: Stage
    reservations: Stage
    relations: Relations | None = None
    conclusions: Conclusions | None = None
    manuscript: InManuscript | None = None

    @property
    def run(self) -> list[Stage]:
        """The stages that ran."""
        return [stage for stage in self if stage is not None]

    def allowing(self, codes: Collection[str]) -> "Stages":
        """Return the stages with the gaps of these codes turned into reservations."""
        changed = {}
        for name, stage in self._asdict().items():
            if stage is not None and any(gap.code in codes for gap in stage.gaps):
                allowed = tuple(gap for gap in stage.gaps if gap.code in codes)
                gaps = tuple(gap for gap in stage.gaps if gap.code not in codes)
                changed[name] = replace(stage, gaps=gaps, reservations=stage.reservations + allowed)
        return self._replace(**changed)

    def verdict(self, is_strict: bool, allowed: Collection[str]) -> Verdict:
        """Decide the verdict. This is the only place where that is done."""
        if any(stage.findings for stage in self.run):
            return "failed"
        if any(stage.gaps for stage in self.run):
            return "incomplete"
        reserved = {reservation.code for stage in self.run for reservation in stage.reservations}
        return "incomplete" if is_strict and not reserved.issubset(allowed) else "verified"


class Explanation(NamedTuple):
    """One reading that would account for many faults at once."""

    reading: str  # key=value; for the rules, perhaps several with spaces between
    kind: Literal["scoring", "rules"]
    accounts_for: int  # mismatching cells, or games that do not replay
    out_of: int
    could_be_chance: bool
    message: str


class CellCause(NamedTuple):
    """What may have caused one mismatch."""

    explained_by: tuple[str, ...] = ()  # the readings under which it would match
    could_be_chance: bool = False
    band: Spread | None = None  # what other seeds give, if the printed value lies within that
    sentences: tuple[str, ...] = ()


class Causes(NamedTuple):
    """What is learnt after the verdict. It can add words to a finding, and nothing else."""

    of_cells: Mapping[str, CellCause] = {}
    explanations: tuple[Explanation, ...] = ()
    notes: tuple[Finding, ...] = ()  # They open the report's notes.
    folded: Mapping[str, tuple[Finding, ...]] = {}  # by condition: what follows from a conversion


@dataclass(frozen=True, repr=False)
class Report:
    """The result of a check. `verdict` is `verified`, `failed` or `incomplete`."""

    release: Release
    stages: Stages
    causes: Causes = field(default_factory=Causes)
    is_strict: bool = False
    allowed: tuple[str, ...] = ()  # the codes given with --allow
    is_partial: bool = False  # only some cells were asked for
    overrides: Mapping[str, str] = field(default_factory=dict)
    fields: Mapping[str, Value] | None = None  # of a quantity that no claim names
    population: Sequence[Mapping[str, Any]] = ()  # of that quantity

    def __repr__(self) -> str:
        sizes = f"{count(len(self.findings), 'finding')}, {count(len(self.cells), 'cell')}"
        return f"<Report on {clip(self.release.design.name, 30)!r}: {self.headline}; {sizes}>"

    def __bool__(self) -> NoReturn:
        # Or `assert verify.check(…)` would pass for a failed check.
        raise TypeError('A report is neither true nor false. Test `report.verdict == "verified"`.')

    @property
    def verdict(self) -> Verdict:
        """`verified`, `failed` or `incomplete`."""
        return self.stages.verdict(self.is_strict, self.allowed)

    @property
    def headline(self) -> str:
        """The verdict, with the number of reservations."""
        if not self.reservations:
            return self.verdict
        return f"{self.verdict}, with {count(len(self.reservations), 'reservation')}"

    @property
    def exit_code(self) -> int:
        """The exit status that the command line gives for this report."""
        if self.fields:  # Values were asked for, so it is no gap that none was compared.
            stages = self.stages._replace(cells=replace(self.stages.cells, gaps=()))
            return EXIT_CODES[stages.verdict(self.is_strict, self.allowed)]
        return EXIT_CODES[self.verdict]

    @cached_property
    def findings(self) -> list[Finding]:
        """The errors: each way in which the release contradicts itself, the rules or its logs."""
        stages = self.stages
        if all(finding.file in stages.files.unusable for finding in stages.ledger.findings):
            stages = stages._replace(ledger=Ledger())  # The first stage has said why already.
        return [self._with_cause(finding) for stage in stages.run for finding in stage.findings]

    @property
    def log_findings(self) -> list[Finding]:
        """The errors in the files and games, which cast doubt on any number from them."""
        stages = self.stages
        of_logs = (stages.files, stages.logs, stages.opponents, stages.rederived)
        return [finding for stage in of_logs if stage for finding in stage.findings]

    @cached_property
    def gap_details(self) -> list[Finding]:
        """What was not checked, each with its code and place."""
        return [gap for stage in self.stages.run for gap in stage.gaps]

    @property
    def gaps(self) -> list[str]:
        """What was not checked, as sentences."""
        return [gap.message for gap in self.gap_details]

    @cached_property
    def reservations(self) -> list[Finding]:
        """The warnings: results that are right but weak."""
        return [reservation for stage in self.stages.run for reservation in stage.reservations]

    @cached_property
    def notes(self) -> list[Finding]:
        """Information that does not bear on the verdict."""
        of_stages = (note for stage in self.stages.run for note in stage.notes)
        return [*self.causes.notes, *self.release.notes, *self.release.design.notes, *of_stages]

    @cached_property
    def cells(self) -> list[Cell]:
        """Each claimed number, with its computed value and its verdict."""
        return [self._cell_with_cause(cell) for cell in self.stages.cells.cells]

    @property
    def conclusions(self) -> list[Judged]:
        """Each conclusion, judged as printed and from the logs."""
        return list(self.stages.conclusions.judged if self.stages.conclusions else ())

    @property
    def logs(self) -> Logs:
        """The replayed games."""
        return self.stages.logs

    @property
    def calculator(self) -> Calculator:
        """Computes any quantity from the replayed games."""
        return self.stages.cells.calculator

    @cached_property
    def conditions(self) -> dict[str, dict[str, int]]:
        """For each condition with logs, how many games and decisions its numbers are based on."""
        r1 = parse_quantity("r1", "any", release_defaults(self.release), "plies").options
        sizes = {}
        for name, condition in self.logs.conditions.items():
            corpus, endings = condition.corpus, endings_of(condition.corpus)
            sizes[name] = {
                "games": len(corpus.names),
                "ended_by_rules": sum(n for ending, n in endings.items() if ending not in CUTS),
                "decisions": len(corpus.decisions["ply"]),
                "eligible": int(is_eligible(corpus, r1).sum()),
            }
        return sizes

    @property
    def explanations(self) -> list[Explanation]:
        """The readings that would account for many errors at once."""
        return list(self.causes.explanations)

    @property
    def counts(self) -> Counter[str]:
        """How many files, games, plies and so on were compared. `COUNTS` lists the keys."""
        return self.logs.counts + Counter(files=self.stages.files.compared)

    @property
    def caveats(self) -> list[str]:
        """What the release, and the source of any given claims, say about their own limits."""
        caveats = [self.release.design.caveat, *self.stages.ledger.caveats]
        return list(dict.fromkeys(filter(None, caveats)))

    @property
    def claim_sources(self) -> dict[str, str]:
        """The SHA-256 of each file that was given with `--claims`."""
        return dict(self.stages.ledger.sources)

    @property
    def relations(self) -> Counter[str] | None:
        """How many cross-checks of each kind were made. None in a partial check."""
        return self.stages.relations.tested if self.stages.relations else None

    @property
    def manuscript(self) -> dict[str, Any] | None:
        """How many numbers were found in the manuscript. None if none was given."""
        return dict(self.stages.manuscript.counts) if self.stages.manuscript else None

    @property
    def fingerprint(self) -> str | None:
        """The SHA-256 of SHA256SUMS, which identifies the release."""
        return self.release.fingerprint

    @property
    def cell_counts(self) -> dict[str, int]:
        """How many cells have each verdict."""
        counted = Counter(cell.verdict for cell in self.cells)
        return {verdict: counted[verdict] for verdict in get_args(CellVerdict)}

    def _with_cause(self, finding: Finding) -> Finding:
        cause = self.causes.of_cells.get(finding.cell or "")
        if cause is None or finding.code != "claim-mismatch":
            return finding
        return replace(finding, message=" ".join([finding.message, *cause.sentences]))

    def _cell_with_cause(self, cell: Cell) -> Cell:
        cause = self.causes.of_cells.get(cell.cell)
        if cause is None or cell.verdict != "mismatch":
            return cell
        return replace(
            cell,
            explained_by=list(cause.explained_by),
            could_be_chance=cause.could_be_chance,
            is_within_band=cause.band is not None,
            band=cause.band or cell.band,
        )

    def to_json(self) -> dict[str, Any]:
        """Return the report in the format `regent-report/1`."""
        design, rederived = self.release.design, self.stages.rederived
        found = self.stages.manuscript.blank_cells if self.stages.manuscript else {}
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
                "claims_from": [source._asdict() for source in self.stages.ledger.read_from],
                "map": dict(self.stages.ledger.names),
                "bootstrap": design.bootstrap._asdict(),
                "conditions": self.conditions,
                "opponent_not_checked": list(self.stages.opponents.unchecked),
                "opponent_rerun": rederived and rederived.opponent_counts(),
                "derived_calls": rederived and rederived.call_counts(),
                "strict": self.is_strict,
                "allowed": list(self.allowed),
                "served_as": {
                    name: condition.served_as
                    for name, condition in design.conditions.items()
                    if condition.served_as
                },
                "set": dict(self.overrides),
                "partial": self.is_partial,
            },
            "gaps": self.gaps,
            "gap_details": [gap.to_json() for gap in self.gap_details],
            "findings": [finding.to_json() for finding in self.findings],
            "reservations": [reservation.to_json() for reservation in self.reservations],
            "explanations": [explanation._asdict() for explanation in self.explanations],
            "notes": [note.to_json() for note in self.notes],
            "opponents": dict(self.stages.opponents.audits),
            "conclusions": [conclusion.to_json() for conclusion in self.conclusions],
            "cells": [
                cell.to_json() | {"in_manuscript": found.get(cell.cell)} for cell in self.cells
            ],
        }
        if self.fields is not None:
            document |= {"fields": dict(self.fields), "population": list(self.population)}
        return document
