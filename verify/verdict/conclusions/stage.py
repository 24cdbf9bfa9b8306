"""Each conclusion's test, judged on the printed numbers and on the recomputed ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from verify.release.claims.conclusions import Conclusion, Drawn
from verify.release.near_names import Hints
from verify.terms.findings import Finding, Stage
from verify.terms.phrases import clip, count, some
from verify.verdict.cells.cell import Cell
from verify.verdict.conclusions.tests import InvalidTest, Pair, parse_test
from verify.verdict.conclusions.values import decide

Judgement = Literal["holds", "fails", "cannot-tell", "unchecked", "invalid"]


class JudgedPair(NamedTuple):
    pair: Pair
    printed: Judgement
    recomputed: Judgement
    is_excused: bool  # It would fail, but rests on a guess.

    @property
    def cells(self) -> list[str]:
        return [cell.cell for cell in self.pair.cells]

    @property
    def is_at_fault(self) -> bool:
        """Where the logs were compared, they decide."""
        return self.recomputed == "fails" or (self.printed, self.recomputed) == (
            "fails",
            "unchecked",
        )

    def to_json(self) -> dict[str, Any]:
        judgements = {"printed": self.printed, "recomputed": self.recomputed}
        return {"pair": str(self.pair), "cells": self.cells, **judgements}


@dataclass(frozen=True, repr=False)
class Judged:
    conclusion: Conclusion
    printed: Judgement = "invalid"
    recomputed: Judgement = "invalid"
    pairs: tuple[JudgedPair, ...] = ()
    problem: str = ""

    def __repr__(self) -> str:
        judgements = f"{self.printed} as printed, {self.recomputed} as recomputed"
        return f"<Conclusion {clip(self.conclusion.name, 30)!r}: {judgements}>"

    @property
    def is_uncertain(self) -> bool:
        cells = (cell for judged in self.pairs for cell in judged.pair.cells)
        return self.conclusion.is_uncertain or any(cell.claim.is_uncertain for cell in cells)

    @property
    def is_at_fault(self) -> bool:
        return any(pair.is_at_fault for pair in self.pairs)

    def to_json(self) -> dict[str, Any]:
        row = self.conclusion
        return {
            "conclusion": row.name,
            **{key: getattr(row, key) for key in ("rank", "where", "statement", "test")},
            "uncertain": self.is_uncertain,
            "printed": self.printed,
            "recomputed": self.recomputed,
            "pairs": [pair.to_json() for pair in self.pairs],
        }


@dataclass(frozen=True)
class Conclusions(Stage):
    judged: tuple[Judged, ...] = ()


def judge_conclusions(drawn: Drawn, cells: Sequence[Cell]) -> Conclusions:
    by_name = {cell.cell: cell for cell in reversed(cells)}
    hints = Hints(by_name)
    judged = [_judge(conclusion, by_name, hints) for conclusion in drawn.conclusions]
    open_ones = [
        j.conclusion.name for j in judged if j.recomputed == "unchecked" and not j.is_at_fault
    ]
    gap = f"{count(len(open_ones), 'conclusion')} could not be checked: {some(open_ones, 3)}."
    return Conclusions(
        tuple(judged),
        findings=(*drawn.findings, *(finding for each in judged for finding in _findings(each))),
        gaps=(gap,) if open_ones else (),
        reservations=drawn.reservations,
        notes=(*drawn.notes, *(note for each in judged for note in _notes(each))),
    )


def _judge(conclusion: Conclusion, cells: Mapping[str, Cell], hints: Hints) -> Judged:
    if conclusion.flaw:
        return Judged(conclusion, problem=conclusion.flaw)
    try:
        parsed = parse_test(conclusion.test, cells, hints)
    except InvalidTest as error:
        return Judged(conclusion, problem=str(error).strip())
    pairs = tuple(_judge_pair(pair, conclusion.is_uncertain) for pair in parsed)
    printed = _together([pair.printed for pair in pairs], "cannot-tell")
    recomputed = _together([pair.recomputed for pair in pairs], "unchecked")
    return Judged(conclusion, printed, recomputed, pairs)


def _judge_pair(pair: Pair, is_uncertain: bool) -> JudgedPair:
    left, relation, right = pair
    is_guess = is_uncertain or any(cell.claim.is_uncertain for cell in pair.cells)
    printed = decide(left.values.printed, relation, right.values.printed)
    recomputed = decide(left.values.recomputed, relation, right.values.recomputed)

    def judgement(is_true: bool | None, otherwise: Judgement) -> Judgement:
        if is_true is None or (is_guess and not is_true):
            return otherwise
        return "holds" if is_true else "fails"

    is_excused = is_guess and False in (printed, recomputed)
    return JudgedPair(
        pair, judgement(printed, "cannot-tell"), judgement(recomputed, "unchecked"), is_excused
    )


def _together(judgements: list[Judgement], otherwise: Judgement) -> Judgement:
    if "fails" in judgements:
        return "fails"
    return "holds" if set(judgements) == {"holds"} else otherwise


def _findings(judged: Judged) -> Iterator[Finding]:
    if judged.problem:
        yield judged.conclusion.finding("conclusion-invalid", judged.problem)
    if failing := [pair for pair in judged.pairs if pair.is_at_fault]:
        said = (f"{each.pair} fails {_sides(each)} ({_values(each.pair)})" for each in failing)
        cells = tuple(dict.fromkeys(name for each in failing for name in each.cells))
        yield judged.conclusion.finding("conclusion-fails", f"{some(said)}.", cells=cells)


def _notes(judged: Judged) -> Iterator[Finding]:
    if excused := [each.pair for each in judged.pairs if each.is_excused]:
        said = some(f"{pair} would fail ({_values(pair)})" for pair in excused)
        message = f"{said}. It is marked uncertain, so the fault may be in its mapping."
        yield judged.conclusion.finding("mapping-uncertain", message)


def _sides(judged: JudgedPair) -> str:
    sides = {"as printed": judged.printed, "as recomputed": judged.recomputed}
    return " and ".join(side for side, judgement in sides.items() if judgement == "fails")


def _values(pair: Pair) -> str:
    def of(cell: Cell) -> str:
        if cell.verdict == "invalid":
            return "invalid"
        computed = cell.describe_band() or cell.in_unit(cell.computed)
        sides = [f"printed {clip(cell.printed)}"] if cell.claim.is_printed else []
        return ", ".join([*sides, f"computed {computed}"] if cell.is_sound else sides) or "unknown"

    return "; ".join(f"{clip(cell.cell)}: {of(cell)}" for cell in pair.cells)
