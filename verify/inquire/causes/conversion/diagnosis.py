"""The notes `likely-conversion`, and the findings that follow from each."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from recipes.observed.responses import INCOHERENT
from verify.inquire.causes.conversion.order import sorted_as_text
from verify.inquire.causes.conversion.slips import SLIPS, Slip
from verify.inquire.causes.conversion.specimens import UNEXPLAINED, Specimen, specimens, spread
from verify.inquire.causes.conversion.wanted import example_of, example_of_incoherence
from verify.terms.findings import Finding
from verify.terms.phrases import count
from verify.verdict.report import Causes, Report

FEWEST_GAMES = 3

Place = tuple[str | None, int | None]  # a game's file and line


def explain_conversion(report: Report) -> Causes:
    by_condition: dict[str | None, list[Finding]] = {}
    for finding in report.findings:
        by_condition.setdefault(finding.condition, []).append(finding)
    notes: list[Finding] = []
    folding = _Folding(report)
    for name in report.stages.logs.conditions:
        case = _Case(report, name, by_condition.get(name, []))
        for note, slip in case.diagnose():
            notes.append(note)
            if slip is not None:
                folding.add_slip(name, slip, case.findings)
    for name, cells in sorted_as_text(report).items():
        message = (
            f"The games of {name} stand in the order 1, 10, 11, …, 2. In the order of their "
            f"numbers, {count(len(cells), 'mismatching cell')} of the seeded bootstrap would "
            "match. Have the adapter add the games by int(number), not by their names as text."
        )
        notes.append(_note(message, name, "games-sorted-as-text"))
        folding.add_cells(name, {cell.cell for cell in cells})
    return report.causes._replace(notes=(*notes, *report.causes.notes), folded=folding.folded)


def _note(message: str, condition: str, slip: str | None = None) -> Finding:
    return Finding("likely-conversion", message, condition=condition, slip=slip)


class _Case:
    """One condition."""

    def __init__(self, report: Report, name: str, findings: list[Finding]) -> None:
        self.report, self.name, self.findings = report, name, findings
        self.corpus = report.stages.logs.conditions[name].corpus
        # A reading of the rules that lets every game replay is the better account.
        has_reading = any(each.kind == "rules" for each in report.explanations)
        excused = ("illegal-shift", "illegal-move", "result-mismatch") if has_reading else ()
        of_games = [each for each in findings if each.game is not None or each.code == "schema"]
        whole = set(self.corpus.names)
        broken = {(each.file, each.line) for each in of_games if each.game not in whole}
        self.games = len(self.corpus.names) + len(broken)
        self.failing: dict[str, dict[Place, Finding]] = {}
        for each in of_games:
            if each.code not in (*excused, "opponent-mismatch"):  # The kit's logs need no adapter.
                self.failing.setdefault(each.code, {}).setdefault((each.file, each.line), each)
        self._samples: dict[tuple[Place, ...], list[Specimen]] = {}

    def diagnose(self) -> Iterator[tuple[Finding, Slip | None]]:
        explained: set[str] = set()
        remaining = list(SLIPS)
        while remaining:
            slip = remaining.pop(0)
            if (fit := self._fit(slip)) is None:
                continue
            # Nearly the right place for a shift or a belief may leave no finding either.
            rivals = (each for each in remaining if each.is_rival_of(slip))
            fits = {slip: fit} | {e: f for e in rivals if (f := self._fit(e)) is not None}
            slip = min(fits, key=fits.__getitem__)
            seen = ", or ".join(each.seen for each in fits if fits[each] == fits[slip])
            affected, _ = self._sample(slip.symptoms)
            message = (
                f"{self._share(affected)} have one fault, likely the adapter's and not the "
                f"authors': {seen}. Undoing that clears it in the games tried. {slip.advice}"
            )
            yield _note(message, self.name, slip.name), slip
            explained |= slip.symptoms | slip.entails
            remaining = [each for each in remaining if not each.symptoms & slip.symptoms]
        if doubt := self._unexplained(explained):
            yield _note(doubt, self.name), None

    def _is_most(self, games: float) -> bool:
        return games >= FEWEST_GAMES and 2 * games > self.games

    def _share(self, games: int) -> str:
        return f"{games:,} of the {self.games:,} games of {self.name}"

    def _fit(self, slip: Slip) -> float | None:
        """The share of beliefs that then name a dead square, if it clears most of the games."""
        affected, sample = self._sample(slip.symptoms)
        cleared = []
        for tried, game in enumerate(sample, start=1):
            if outcome := slip.undone(game):
                cleared.append(outcome)
            if not self._is_most(affected * (len(cleared) + len(sample) - tried) / len(sample)):
                return None
        if not cleared:
            return None
        return sum(each.dead for each in cleared) / max(1, sum(each.named for each in cleared))

    def _sample(self, symptoms: Collection[str]) -> tuple[int, list[Specimen]]:
        """How many games show these, and a few of them if they are most."""
        places = {place for code in symptoms for place in self.failing.get(code, ())}
        if not self._is_most(len(places)):
            return self._incoherent if UNEXPLAINED in symptoms else (len(places), [])
        chosen = tuple(spread(sorted(places)))
        if chosen not in self._samples:
            self._samples[chosen] = specimens(
                self.report.release, self.name, lambda _, file, line: (file, line) in chosen
            )
        return len(places), self._samples[chosen]

    @cached_property
    def _incoherent(self) -> tuple[int, list[Specimen]]:
        corpus = self.corpus
        incoherent = corpus.sum_by_game(corpus.decisions["belief"] == INCOHERENT)
        [indices] = (2 * incoherent > corpus.games["decisions"]).nonzero()
        if not self._is_most(len(indices)):
            return len(indices), []
        chosen = spread(indices.tolist())
        sample = specimens(self.report.release, self.name, lambda index, *_: index in chosen)
        return len(indices), sample

    def _unexplained(self, explained: set[str]) -> str | None:
        doubt = (
            "No known slip fits, but a fault in most games often comes from the adapter: look "
            "at the source before you blame its authors."
        )
        for code, places in self.failing.items():
            if code not in explained and self._is_most(len(places)):
                example = example_of(self.report.release, self.name, next(iter(places.values())))
                return f"{self._share(len(places))} fail alike ({code}). {doubt} {example}"
        if explained or not self.report.findings:
            return None
        affected, sample = self._incoherent
        bare = [game for game in sample if UNEXPLAINED in game.as_logged.codes]
        if not bare or not self._is_most(affected * len(bare) / len(sample)):
            return None
        example = example_of_incoherence(bare[0].logged)
        return f"In {self._share(affected)}, most beliefs are incoherent. {doubt} {example}"


class _Folding:
    """A finding that follows from two conditions' slips is folded under the first."""

    def __init__(self, report: Report) -> None:
        self.folded: dict[str, tuple[Finding, ...]] = {}
        self._report = report
        self._taken: set[int] = set()

    def add_slip(self, name: str, slip: Slip, findings: Sequence[Finding]) -> None:
        codes = slip.symptoms | slip.entails
        self._add(name, [finding for finding in findings if finding.code in codes])
        if "claim-mismatch" in codes:
            wrong = (cell for cell in self._report.cells if cell.verdict == "mismatch")
            self.add_cells(name, {c.cell for c in wrong if name in c.quantity.of.conditions})

    def add_cells(self, name: str, cells: set[str]) -> None:
        following = [
            finding
            for finding in self._report.findings
            if (finding.code == "claim-mismatch" and finding.cell in cells)
            or (finding.code == "conclusion-fails" and not cells.isdisjoint(finding.cells))
        ]
        self._add(name, following)

    def _add(self, name: str, findings: list[Finding]) -> None:
        if new := [finding for finding in findings if id(finding) not in self._taken]:
            self._taken.update(map(id, new))
            self.folded[name] = (*self.folded.get(name, ()), *new)
