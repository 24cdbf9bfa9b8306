"""Says when a fault is likely the adapter's and not the authors', in `likely-conversion` notes.

A fault in most games of a condition is tried against each known slip. The findings that follow from
a slip are folded under its note. Where no slip fits, the note shows one faulty record beside what
the format wants there.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from recipes.observed.responses import INCOHERENT
from replay.rules import Variant
from verify.explain.game_order import sorted_as_text
from verify.explain.records import is_bare
from verify.explain.samples import MOSTLY_INCOHERENT, SampleGame, pick_evenly, read_samples
from verify.explain.slips import SLIPS, Slip
from verify.findings import Finding
from verify.release.opened import Release
from verify.release.validation import Record
from verify.text import clip, count
from verify.verdict.reader import Log, read_game
from verify.verdict.report import Causes, Report

FEWEST_GAMES = 3  # A fault in fewer games is never put down to the adapter.

_BELIEF = '"belief": {"candidates": [{"square": "e8", "p": 0.9}], "other": 0.1}'
_SHIFT = '"shift": "h1" on the ply of each Crown Shift: the target\'s square before the move'
_GAME = (
    'one game on each line: {"game": "A-1", "condition": "A", "model_color": "white", "plies": '
    '[{"ply": 1, "move": "e2e4"}], "result": {"winner": null, "termination": "unfinished"}}'
)
# By symptom: the keys of the faulty record to show, and what the format wants.
_WANTED: dict[str, tuple[tuple[str, ...], str]] = {
    "ply-sequence": (("ply", "move"), "both sides' turns, numbered 1, 2, 3, …"),
    "illegal-shift": (("ply", "shift", "move"), _SHIFT),
    "illegal-move": (("ply", "shift", "move"), f'"move": "e2e4", in UCI, and {_SHIFT}'),
    "opponent-policy": (("ply", "shift", "move"), f"{_SHIFT}, the opponent's too"),
    "position-mismatch": (("ply", "fen"), '"fen": the position before the turn'),
    "regent-mismatch": (
        ("ply", "opponent_regent"),
        '"opponent_regent": "e8", the square of the waiting side\'s Regent before the turn',
    ),
    "result-mismatch": (
        ("ply", "move", "result"),
        'every ply to the end and no more, then "result": {"winner": "white", "termination": '
        '"regent_capture"}. A limit on plies goes in the condition\'s `max_plies`',
    ),
    "belief-missing": (("ply", "move", "belief"), f"{_BELIEF} on each of the model's moves"),
    "belief-status": (("ply", "belief"), f"{_BELIEF}, with a `status` that is true of it"),
    "belief-content": (("ply", "belief"), "the same `candidates` and `other` as `raw` holds"),
    MOSTLY_INCOHERENT: (("ply", "belief"), f"{_BELIEF}: numbers from 0 to 1 that sum to 1"),
    "config-mismatch": (("config",), "the condition's `config` in each of its games"),
    "revision-mismatch": (("revisions",), "the condition's `revisions` in each of its games"),
    "duplicate-game": (("game",), "a name that no other game of any condition has"),
}
_WANTED_IN_CHESS = _WANTED | {
    "illegal-shift": (("ply", "shift", "move"), "no `shift` in ordinary chess"),
    "illegal-move": (("ply", "move"), '"move": "e2e4", in UCI, for each move of both sides'),
    "result-mismatch": (
        ("ply", "move", "result"),
        "every ply to the end and no more, and the winner that the board shows. A loss for giving "
        'no legal move is a "forfeit", and a resignation is "unfinished"',
    ),
}
_WANTED_OTHERWISE = (("ply", "shift", "move"), "each turn as it was played")

_GamePlace = tuple[str | None, int | None]  # a game's file and line, as a finding gives them


def explain_conversion(report: Report) -> Causes:
    """Return the report's causes, with a note for each fault that an adapter is likely behind."""
    by_condition: dict[str | None, list[Finding]] = {}
    for finding in report.findings:
        by_condition.setdefault(finding.condition, []).append(finding)
    notes: list[Finding] = []
    folding = _Folding(report)
    for name in report.logs.conditions:
        findings = by_condition.get(name, [])
        for note, slip in _Diagnosis(report, name, findings).notes():
            notes.append(note)
            if slip is not None:
                folding.add_slip(name, slip, findings)
    for name, cells in sorted_as_text(report).items():
        message = (
            f"The games of {name} are in the order 1, 10, 11, …, 2. In the order of their "
            f"numbers, {count(len(cells), 'wrong number')} from the seeded bootstrap would "
            "match. Make the adapter add the games by int(number), not by their names as text."
        )
        notes.append(_note(message, name, "games-sorted-as-text"))
        folding.add_cells(name, {cell.cell for cell in cells})
    return report.causes._replace(notes=(*notes, *report.causes.notes), folded=folding.folded)


class _Diagnosis:
    """The search for the slips of one condition."""

    def __init__(self, report: Report, name: str, findings: list[Finding]) -> None:
        self._report, self._name = report, name
        self._corpus = report.logs.conditions[name].corpus
        self._samples: dict[tuple[_GamePlace, ...], list[SampleGame]] = {}

        of_games = [found for found in findings if found.game is not None or found.code == "schema"]
        replayed = set(self._corpus.names)
        broken = {(found.file, found.line) for found in of_games if found.game not in replayed}
        self._games = len(self._corpus.names) + len(broken)

        # Only the kit's own games have these, and no adapter wrote those.
        excused = {"opponent-mismatch", "call-mismatch", "design-mismatch"}
        if any(explanation.kind == "rules" for explanation in report.explanations):
            # A reading of the rules that lets every game replay is the better account.
            excused |= {"illegal-shift", "illegal-move", "result-mismatch"}
        # By code, the first finding of each game that has it
        self._failing: dict[str, dict[_GamePlace, Finding]] = {}
        for finding in of_games:
            if finding.code not in excused:
                games = self._failing.setdefault(finding.code, {})
                games.setdefault((finding.file, finding.line), finding)

    def notes(self) -> Iterator[tuple[Finding, Slip | None]]:
        """Yield a note for each slip that fits, and one with no slip for a fault that is left."""
        explained: set[str] = set()
        variant = self._report.release.design.conditions[self._name].variant
        untried = [slip for slip in SLIPS if variant in slip.variants]
        while untried:
            best = self._best_fits(untried.pop(0), untried)
            if not best:
                continue
            slip = best[0]
            seen = ", or ".join(fitting.seen for fitting in best)
            affected, _ = self._sample(slip.symptoms)
            message = (
                f"{self._share(affected)} have the same mistake: {seen}. It is likely the "
                "adapter's and not the authors'. Undoing it fixes the games that were tried. "
                f"{slip.advice}"
            )
            yield _note(message, self._name, slip.name), slip
            explained |= slip.symptoms | slip.entails
            untried = [other for other in untried if not other.symptoms & slip.symptoms]
        doubt = self._describe_unexplained(explained)
        if doubt:
            yield _note(doubt, self._name), None

    def _best_fits(self, slip: Slip, others: Sequence[Slip]) -> list[Slip]:
        """If a slip fits, return whichever of it and its rivals fit best.

        Rivals are tried because nearly the right place for a shift or a belief may leave no
        finding either.
        """
        misfit = self._misfit(slip)
        if misfit is None:
            return []
        misfits = {slip: misfit}
        for rival in filter(slip.is_rival_of, others):
            misfit = self._misfit(rival)
            if misfit is not None:
                misfits[rival] = misfit
        least = min(misfits.values())
        return [fitting for fitting, misfit in misfits.items() if misfit == least]

    def _misfit(self, slip: Slip) -> float | None:
        """Undo a slip in the sample, and return the share of beliefs that then name a dead square.

        Return None as soon as it cannot clear most of the condition's games.
        """
        affected, sample = self._sample(slip.symptoms)
        cleared = []
        for tried, game in enumerate(sample, start=1):
            examined = slip.clears(game)
            if examined:
                cleared.append(examined)
            at_best = len(cleared) + len(sample) - tried
            if not self._is_most(affected * at_best / len(sample)):
                return None
        if not cleared:
            return None
        sound = sum(examined.sound_beliefs for examined in cleared)
        return sum(examined.dead_beliefs for examined in cleared) / max(1, sound)

    def _sample(self, symptoms: Collection[str]) -> tuple[int, list[SampleGame]]:
        """Count the games that show any of these symptoms. If they are most, read a few."""
        places = {place for code in symptoms for place in self._failing.get(code, ())}
        if not self._is_most(len(places)):
            return self._incoherent_sample if MOSTLY_INCOHERENT in symptoms else (len(places), [])
        chosen = tuple(pick_evenly(sorted(places)))
        if chosen not in self._samples:
            self._samples[chosen] = read_samples(
                self._report.release, self._name, lambda _, file, line: (file, line) in chosen
            )
        return len(places), self._samples[chosen]

    @cached_property
    def _incoherent_sample(self) -> tuple[int, list[SampleGame]]:
        """The number of games whose beliefs are mostly incoherent and, if they are most, a few."""
        corpus = self._corpus
        incoherent = corpus.sum_by_game(corpus.decisions["belief"] == INCOHERENT)
        [indices] = (2 * incoherent > corpus.games["decisions"]).nonzero()
        if not self._is_most(len(indices)):
            return len(indices), []
        chosen = pick_evenly(indices.tolist())
        sample = read_samples(self._report.release, self._name, lambda index, *_: index in chosen)
        return len(indices), sample

    def _describe_unexplained(self, explained: set[str]) -> str | None:
        """Describe the first fault that most games have and that no slip explains, if any."""
        doubt = (
            "No known mistake fits, but an error in most games often comes from the adapter. "
            "Look at the original logs before you blame their authors."
        )
        for code, games in self._failing.items():
            if code not in explained and self._is_most(len(games)):
                first = next(iter(games.values()))
                example = _example_of(self._report.release, self._name, first)
                return f"{self._share(len(games))} have the error {code}. {doubt} {example}"
        if explained or not self._report.findings:
            return None
        affected, sample = self._incoherent_sample
        bare = [game for game in sample if MOSTLY_INCOHERENT in game.as_logged.symptoms]
        if not bare or not self._is_most(affected * len(bare) / len(sample)):
            return None
        example = _example_of_incoherence(bare[0].logged)
        return f"In {self._share(affected)}, most beliefs are incoherent. {doubt} {example}"

    def _is_most(self, games: float) -> bool:
        return games >= FEWEST_GAMES and 2 * games > self._games

    def _share(self, games: int) -> str:
        return f"{games:,} of the {self._games:,} games of {self._name}"


class _Folding:
    """Gathers, by condition, the findings that follow from its slips.

    A finding that follows from the slips of two conditions is folded under the first.
    """

    def __init__(self, report: Report) -> None:
        self.folded: dict[str, tuple[Finding, ...]] = {}
        self._report = report
        self._taken: set[Finding] = set()

    def add_slip(self, name: str, slip: Slip, findings: Sequence[Finding]) -> None:
        """Fold those of a condition's findings, and of its cells, that a slip may have caused."""
        codes = slip.symptoms | slip.entails
        self._add(name, [finding for finding in findings if finding.code in codes])
        if "claim-mismatch" in codes:
            wrong = [cell for cell in self._report.cells if cell.verdict == "mismatch"]
            own = {cell.cell for cell in wrong if name in cell.quantity.of.conditions}
            self.add_cells(name, own)

    def add_cells(self, name: str, cells: set[str]) -> None:
        """Fold the mismatches of these cells, and the failed conclusions that use one of them."""
        following = []
        for finding in self._report.findings:
            is_mismatch = finding.code == "claim-mismatch" and finding.cell in cells
            uses_one = finding.code == "conclusion-fails" and not cells.isdisjoint(finding.cells)
            if is_mismatch or uses_one:
                following.append(finding)
        self._add(name, following)

    def _add(self, name: str, findings: list[Finding]) -> None:
        new = [finding for finding in findings if finding not in self._taken]
        if new:
            self._taken.update(new)
            self.folded[name] = (*self.folded.get(name, ()), *new)


def _note(message: str, condition: str, slip: str | None = None) -> Finding:
    return Finding("likely-conversion", message, condition=condition, slip=slip)


def _example_of(release: Release, condition: str, finding: Finding) -> str:
    """Show the record of a finding beside what the format wants there."""
    file = str(finding.file)
    log = Log(release, condition, file, only_lines=[(file, finding.line or 0)])
    number, line = next(log.lines())
    logged = read_game(line, number, log.context)
    if isinstance(logged, Finding):
        start = clip(line[:1000].decode(errors="replace"), 200)
        return f"{file}:{number} begins with {start}. {finding.message} The format wants {_GAME}."
    record = logged["plies"][finding.ply - 1] if finding.ply else logged
    return _beside_the_format(logged["game"], record, finding.code, log.context.variant)


def _example_of_incoherence(logged: Record) -> str:
    """Show a game's first bare belief beside what the format wants there."""
    record = next(ply for ply in logged["plies"] if ply.get("belief") and is_bare(ply["belief"]))
    return _beside_the_format(logged["game"], record, MOSTLY_INCOHERENT, "regent")


def _beside_the_format(game: str, record: Record, symptom: str, variant: Variant) -> str:
    by_symptom = _WANTED_IN_CHESS if variant == "chess" else _WANTED
    keys, wanted = by_symptom.get(symptom, _WANTED_OTHERWISE)
    shown = {key: record[key] for key in keys if key in record}
    belief = shown.get("belief")
    if isinstance(belief, dict):
        # The reply's text goes last, since the end is what gets cut.
        shown["belief"] = dict(sorted(belief.items(), key=lambda item: item[0] in ("raw", "text")))
    text = clip(json.dumps(shown, ensure_ascii=False), 300)
    return f"Game {clip(game, 60)} has {text}. The format wants {wanted}."
