"""The small table of scores that opens a report, in the terminal and on the page.

It shows R1 as the check compared it, and adds no interval that the release does not claim. Where
a release has no beliefs, it shows the results of the games.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from recipes.grammar.fields import Label, Value
from recipes.quantity import Quantity
from verify.explain.study import Study
from verify.explain.tables import results
from verify.release.design import READINGS
from verify.release.printed import as_printed
from verify.render.sentences import (
    CELL_WORDS,
    has_beliefs,
    interval_text,
    label_words,
    without_guessing,
)
from verify.verdict.cells import Cell, CellVerdict
from verify.verdict.report import Report

MOST_ROWS = 8
R1_CAPTION = "R1: the model's Brier loss minus a uniform guess's. Lower is better."
_MARKS: dict[CellVerdict, str] = {"mismatch": "✗", "unchecked": "?"}
_R1_HEADINGS = ("condition", "model", "printed", "from logs", "95% interval", "vs guessing")


class ScoreRow(NamedTuple):
    """One condition's line of the table."""

    condition: str
    texts: Sequence[str]  # one under each heading
    cell: Cell | None = None  # its R1

    @property
    def mark(self) -> str:
        """The sign after a printed R1 that the logs' value beside it does not confirm."""
        cell = self.cell
        if cell is None or not (cell.population and cell.claim.is_printed):
            return ""
        return _MARKS.get(cell.verdict, "")


class ScoreTable(NamedTuple):
    """The table, and how many more conditions it has no room for."""

    caption: str
    headings: Sequence[str]
    rows: Sequence[ScoreRow]
    left_out: int

    @property
    def legend(self) -> list[str]:
        """What each mark in the table means, such as "✗ does not match"."""
        used = {row.mark for row in self.rows}
        return [f"{mark} {CELL_WORDS[verdict]}" for verdict, mark in _MARKS.items() if mark in used]


def score_table(report: Report, most_rows: int = MOST_ROWS) -> ScoreTable | None:
    """Return the table, with the main conclusions' conditions first. None if it has no row."""
    study = Study(report)
    caption, headings, rows = _r1_rows(study)
    if not rows and not has_beliefs(report.release):
        caption, headings, rows = _result_rows(study)
    if not rows:
        return None
    main = _conditions_of_main_conclusions(report)
    shown = sorted(rows, key=lambda row: row.condition not in main)[:most_rows]
    filled = [index for index in range(len(headings)) if any(row.texts[index] for row in shown)]
    return ScoreTable(
        caption,
        [headings[index] for index in filled],
        [row._replace(texts=[row.texts[index] for index in filled]) for row in shown],
        len(rows) - len(shown),
    )


def _r1_rows(study: Study) -> tuple[str, Sequence[str], list[ScoreRow]]:
    claimed = _claimed_r1(study.report.cells)
    chosen: dict[str, Cell] = {}
    for quantity, cell in claimed.items():
        if quantity.field == "delta":
            chosen.setdefault(quantity.of.conditions[0], cell)
    has_logs = any(cell.population for cell in chosen.values())
    rows = []
    for name in study.designs:
        if name not in chosen:
            continue
        cell = chosen[name]
        identifier = study.config(name).get("identifier")
        texts = [
            name,
            identifier if isinstance(identifier, str) else "",
            cell.printed.replace("−", "-") if cell.claim.is_printed else "",
            _from_logs(cell) if has_logs else "",
            *_interval(cell.quantity, claimed, has_logs),
        ]
        rows.append(ScoreRow(name, texts, cell))
    source = "" if has_logs else " These are the printed values, not checked against logs."
    if study.report.stages.studies.foreign:
        source = " These logs are of another study than the printed values."
    return R1_CAPTION + source, _R1_HEADINGS, rows


def _claimed_r1(cells: Sequence[Cell]) -> dict[Quantity, Cell]:
    """Return the cells of each single condition's whole R1.

    Of a quantity that is claimed twice, a mismatch is taken, or else a printed value.
    """
    claimed: dict[Quantity, Cell] = {}
    ranked = sorted(cells, key=lambda cell: (cell.verdict != "mismatch", not cell.claim.is_printed))
    for cell in ranked:
        quantity = cell.claim.quantity
        if quantity is None or quantity.recipe.name != "r1" or len(quantity.of.conditions) != 1:
            continue
        changed = quantity.changed_options.keys()
        # Only a reading that the whole release declares leaves it the release's plain R1.
        if changed <= READINGS.keys() - cell.claim.own_options and quantity.of.form == "pool":
            claimed.setdefault(quantity, cell)
    return claimed


def _from_logs(cell: Cell) -> str:
    if not cell.population:
        return "not checked"
    if cell.claim.number:
        return cell.as_in_paper(cell.computed)
    return as_printed(cell.quantity, cell.computed)


def _interval(r1: Quantity, claimed: Mapping[Quantity, Cell], has_logs: bool) -> tuple[str, str]:
    """Return the claimed interval and what it says, from the logs or else as printed."""

    def value(field: str) -> Value:
        cell = claimed.get(r1.with_field(field))
        if cell is None:
            return None
        if has_logs:
            return cell.computed
        number = cell.claim.number
        if number:
            return None if number.relation else number.value
        return cell.printed if cell.claim.is_printed else None

    low, high, label = value("lo"), value("hi"), value("label")
    if isinstance(low, float) and isinstance(high, float):
        rule = r1.with_field("label").declared
        assert isinstance(rule, Label)
        label = label or rule.from_bounds(low, high, r1.options)
    return interval_text(low, high), without_guessing(label_words(label))


def _result_rows(study: Study) -> tuple[str, Sequence[str], list[ScoreRow]]:
    [table] = results(study)
    rows = []
    for [name], entries in table.rows:
        quantities = [entry.quantity for entry in entries if entry]
        if all(map(study.has_logs_for, quantities)):
            texts = [as_printed(quantity, study.computed(quantity)) for quantity in quantities]
            rows.append(ScoreRow(name, [name, *texts]))
    headings = [*table.stubs, *(column.heading for column in table.columns)]
    return "Results from the logs. The score counts a draw as half a win.", headings, rows


def _conditions_of_main_conclusions(report: Report) -> set[str]:
    conditions: set[str] = set()
    for judged in report.conclusions:
        if judged.conclusion.rank != "main":
            continue
        for pair in judged.pairs:
            for cell in pair.pair.cells:
                conditions.update(cell.quantity.of.conditions if cell.claim.quantity else ())
    return conditions
