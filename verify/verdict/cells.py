"""Compares each claimed number with the value that the replayed games give.

A claim with its verdict is a cell. Only `match` and `compatible` count as verified.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import isfinite, log10
from typing import Any, Literal

from recipes.calculator import Calculator, Spread
from recipes.grammar.fields import TIE, Bound, Difference, RowRecipe, RulesTally, Value
from recipes.grammar.options import SCORING_READINGS
from recipes.intervals import Band
from recipes.quantity import Quantity, in_words
from verify.findings import Finding, Stage
from verify.release.claims import Claim
from verify.text import clip, count, number, some
from verify.verdict.logs import Logs
from verify.workers import Progress, no_progress

_NEAR_ZERO = 0.001  # The sign of a smaller difference need not be printed.
_MOST_DECIMALS = 15
_ANY_SIZE = 1_000_000
FEWEST_REPLICATES = 200  # With fewer, a release could shop for the interval that it wants.

CellVerdict = Literal[
    "match", "compatible", "mismatch", "unchecked", "stated", "invalid", "unprinted"
]


@dataclass(frozen=True, repr=False)
class Cell:
    """A claimed number, with the value from the logs and a verdict."""

    claim: Claim
    verdict: CellVerdict
    computed: Value = None  # in natural units: 0.243, not 24.3
    reason: str | None = None  # why it is unchecked or invalid
    population: list[dict[str, Any]] = field(default_factory=list)
    band: Spread | None = None
    provisional: Value = None  # of an unchecked cell: its value without the broken games
    is_sound: bool = False  # `computed` is this study's value, so conclusions may use it.
    is_borne_out: bool = False  # The logs give the printed value, if only with few replicates.
    is_doubted: bool = False  # It would mismatch, but its row is marked `uncertain`.
    # The consequences of a mismatch:
    last_places: float | None = None  # its size, in units of the last printed place
    changes: list[str] = field(default_factory=list)  # "sign", "label", "ruling" or another word
    conclusions: list[str] = field(default_factory=list)  # those that its own error changes
    joint_conclusions: list[str] = field(default_factory=list)  # only together with other errors
    # Its likely causes, which a report adds after the verdict:
    explained_by: list[str] = field(default_factory=list)
    could_be_chance: bool = False
    is_within_band: bool = False

    def __repr__(self) -> str:
        return f"<Cell {clip(self.cell, 50)!r}: {self.verdict}>"

    @property
    def quantity(self) -> Quantity:
        """What the cell computes. A `stated` or `invalid` cell has none."""
        assert self.claim.quantity is not None
        return self.claim.quantity

    @property
    def cell(self) -> str:
        """The cell's name."""
        return self.claim.row.cell

    @property
    def printed(self) -> str:
        """The value as the paper prints it."""
        return self.claim.row.printed

    @property
    def agrees(self) -> bool:
        """Whether the printed value was verified."""
        return self.verdict in ("match", "compatible")

    @property
    def is_ours(self) -> bool:
        """Whether it is one of the kit's measures of robustness, and not one of the paper's."""
        return self.claim.quantity is not None and self.claim.quantity.is_ours

    @property
    def _hundredths(self) -> str:
        return "%" if "%" in self.printed else "pp"

    def is_computed_as_ruled_out(self, key: str) -> bool:
        """Tell whether the cell was computed under a reading that the paper rules out."""
        if not self.population or key not in self.quantity.recipe.readings:
            return False
        reading = SCORING_READINGS[key]
        return reading.ruled_out and self.quantity.options[key] == reading.other

    def show(self, value: Value) -> str:
        """Format a value with enough digits to tell it from the printed one."""
        printed_digits = sum(map(str.isdigit, self.printed))
        return number(value, max(6, min(17, printed_digits + 1)))

    def in_unit(self, value: Value) -> str:
        """Format a value in the printed one's unit, such as 24.3%, or a label in plain words."""
        printed = self.claim.number
        if isinstance(value, int | float) and printed and printed.is_hundredths:
            return self.show(100.0 * value) + self._hundredths
        return self.show(in_words(self.quantity, value))

    def as_in_paper(self, value: Value) -> str:
        """Format a value with the printed one's sign, unit and decimals.

        More decimals are added while the result would pass for a printed value that it is not.
        """
        printed = self.claim.number
        if printed is None or not isinstance(value, int | float):
            return self.in_unit(value)
        if printed.relation and isinstance(value, float):  # "<0" says nothing of precision.
            return self.in_unit(value)
        scale = 100 if printed.is_hundredths else 1
        unit = "×" if self.printed.endswith(("×", "x")) else ""
        if printed.is_hundredths:
            unit = self._hundredths
        decimals = min(max(0, round(-log10(printed.last_place * scale))), _MOST_DECIMALS)
        while decimals < _MOST_DECIMALS and not printed.matches(value):
            rounded = round(value * scale, decimals)
            looks_like_zero = rounded == 0 and value != 0
            if not printed.matches(rounded / scale) and not looks_like_zero:
                break
            decimals += 1
        is_signed = self.printed.startswith(("+", "-", "−")) and self.quantity.kind != "count"
        return f"{value * scale:{'+' if is_signed else ''},.{decimals}f}{unit}"

    def describe_band(self) -> str | None:
        """Describe the values that other resampling seeds give."""
        if isinstance(self.band, Band):
            return " to ".join(map(self.in_unit, self.band))
        return None if self.band is None else " or ".join(map(self.in_unit, sorted(self.band)))

    def to_json(self) -> dict[str, Any]:
        """Return the cell as the JSON report holds it."""
        row = self.claim.row
        band = None if self.band is None else sorted(self.band)
        return {
            "cell": self.cell,
            "printed": self.printed,
            "computed": self.computed,
            "verdict": self.verdict,
            "explained_by": self.explained_by,
            **{key: getattr(row, key) for key in ("recipe", "of", "options", "field", "where")},
            "reason": self.reason,
            "population": self.population,
            "band": band,
            "provisional": self.provisional,
            "last_places": self.last_places,
            "changes": self.changes,
            "could_be_chance": self.could_be_chance,
            "within_band": self.is_within_band,
            "conclusions": self.conclusions,
            "joint_conclusions": self.joint_conclusions,
            "beyond_the_paper": self.is_ours,
        }


@dataclass(frozen=True)
class Cells(Stage):
    """The result of comparing the claims with the logs."""

    cells: tuple[Cell, ...]
    calculator: Calculator


def judge_claims(
    claims: Sequence[Claim],
    logs: Logs,
    calculator: Calculator,
    progress: Progress = no_progress,
    foreign: Collection[str] = (),
) -> Cells:
    """Compare each claim with the logs. Those of `foreign` conditions are of another study."""
    progress("Resampling games", 0, None)
    quantities = [claim.quantity for claim in claims if claim.quantity]
    calculator.resample(
        quantity
        for quantity in quantities
        if not gap_of(quantity, logs) or is_provisional(quantity, logs)
    )
    cells = []
    for done, claim in enumerate(claims):
        progress("Recomputing cells", done, len(claims))
        cells.append(_judge(claim, logs, calculator, foreign))
    return stage_of(_with_twins(cells), calculator)


def stage_of(cells: Sequence[Cell], calculator: Calculator) -> Cells:
    """Sum up judged cells as findings, gaps and notes."""
    return Cells(
        tuple(cells),
        calculator,
        findings=tuple(_findings(cells)),
        gaps=tuple(_gaps(cells)),
        notes=(*_notes_on_rounding(cells), *_notes_on_doubts(cells)),
    )


def _judge(claim: Claim, logs: Logs, calculator: Calculator, foreign: Collection[str]) -> Cell:
    """Compare one claim with the logs. Each early return is a reason not to pass it."""
    quantity = claim.quantity
    if quantity is None:
        return Cell(claim, "invalid" if claim.problem else "stated", reason=claim.problem)
    cell = Cell(claim, "unprinted" if claim.is_unprinted else "unchecked")
    chess = [name for name in quantity.of.conditions if name in logs.chess]
    if chess and isinstance(quantity.recipe, RowRecipe) and quantity.recipe.name != "games":
        why = f"The recipe {quantity.recipe.name} is not for ordinary chess ({some(chess)})."
        return replace(cell, reason=why)
    gap = gap_of(quantity, logs)
    if gap:
        provisional = calculator.value(quantity) if is_provisional(quantity, logs) else None
        return replace(cell, reason=gap, provisional=provisional)
    is_unseeded = quantity.is_resampled and not calculator.bootstrap.is_seeded
    cell = replace(
        cell,
        computed=calculator.value(quantity),
        population=calculator.population(quantity),
        band=calculator.spread(quantity) if is_unseeded else None,
    )
    others = [name for name in quantity.of.conditions if name in foreign]
    if others:
        return replace(cell, reason=f"The logs of {some(others)} are of another study.")
    if quantity.rests_on_draws and not quantity.is_resampled and not calculator.bootstrap.is_seeded:
        return replace(cell, reason="It depends on the resampling, for which no seed is declared.")
    if claim.is_printed and not agrees(claim, quantity, calculator):
        return _disagreement(cell)
    cell = replace(cell, is_borne_out=claim.is_printed)
    if quantity.rests_on_draws and calculator.bootstrap.replicates < FEWEST_REPLICATES:
        few = count(calculator.bootstrap.replicates, "replicate")
        return replace(cell, reason=f"It is based on {few}, and needs {FEWEST_REPLICATES}.")
    if not claim.is_printed:
        reason = None if claim.is_unprinted else "No printed value is known."
        return replace(cell, reason=reason, is_sound=True)
    emptiness = _why_agreement_is_empty(cell)
    if emptiness:
        reason = f"It is printed as {cell.printed}, which {emptiness}. Its agreement shows nothing."
        return replace(cell, reason=reason, is_sound=True)
    return replace(cell, verdict="compatible" if is_unseeded else "match", is_sound=True)


def is_exact_count(claim: Claim) -> bool:
    """Tell whether a claim prints a count in full, and so stands for one value and no range."""
    printed = claim.number
    if printed is None or claim.quantity is None:
        return False
    return claim.quantity.kind == "count" and not printed.relation and printed.last_place <= 1


def why_too_wide(cell: Cell) -> str | None:
    """Say in what way very different values would match a printed number too, if they would."""
    printed, value = cell.claim.number, cell.computed
    if printed is None or not isinstance(value, int | float):
        return None
    low, high = printed.range
    is_signed = isinstance(cell.quantity.declared, Difference | Bound)
    if is_signed and low < -TIE and high > TIE and abs(value) >= _NEAR_ZERO - TIE:
        return f"would match either sign, though the value is {cell.in_unit(value)}"
    is_rate = cell.quantity.kind == "rate"
    if printed.matches(0) and printed.matches(1 if is_rate else _ANY_SIZE):
        return "nearly any value would match"
    is_bare_rate = is_rate and not printed.relation and printed.last_place >= 1
    if is_bare_rate and abs(value - printed.value) > TIE:
        return f"half of all rates would match, though the value is {cell.show(value)}"
    return None


def _why_agreement_is_empty(cell: Cell) -> str | None:
    """Say why a printed number's agreement with the logs shows nothing, if that is so.

    A loose inequality may be what its author means, so it is refused only if it cannot be false.
    """
    printed = cell.claim.number
    if printed is None or not printed.relation:
        return why_too_wide(cell)
    least, greatest = cell.quantity.possible_range
    hardest = least if printed.relation[0] == ">" else greatest
    return "every possible value meets" if isfinite(hardest) and printed.matches(hardest) else None


def _disagreement(cell: Cell) -> Cell:
    """Judge a cell that differs from the logs. An uncertain row is left unchecked."""
    if not cell.claim.is_uncertain:
        return replace(cell, verdict="mismatch", is_sound=True)
    reason = (
        f"{describe_difference(cell)} The row is marked uncertain, so the mistake may be in "
        "the row."
    )
    return replace(cell, reason=reason, is_doubted=True)


def _with_twins(cells: list[Cell]) -> list[Cell]:
    """Point each blank cell to another that prints its quantity. The value is never copied."""
    twins = {cell.claim.quantity: cell for cell in reversed(cells) if cell.claim.is_printed}
    result = []
    for cell in cells:
        twin = twins.get(cell.quantity) if cell.claim.quantity and not cell.printed else None
        if twin:
            reason = f"{cell.reason} Its twin {twin.cell} is printed as {twin.printed}."
            cell = replace(cell, reason=reason)
        result.append(cell)
    return result


def gap_of(quantity: Quantity, logs: Logs) -> str | None:
    """Say why the logs cannot give this quantity, if they cannot."""
    for name in quantity.of.conditions:
        if name in logs.lacking:
            return logs.lacking[name]
        if name not in logs.conditions:
            return f"The release has no condition {name}."
        if isinstance(quantity.declared, RulesTally) and name in logs.lacking_rules:
            return logs.lacking_rules[name]
    return None


def is_provisional(quantity: Quantity, logs: Logs) -> bool:
    """Tell whether the logs could give this quantity but for some broken games."""
    names = quantity.of.conditions
    lacking = [name for name in names if name in logs.lacking or name not in logs.conditions]
    has_rows = isinstance(quantity.recipe, RowRecipe)
    return has_rows and bool(lacking) and logs.only_lack_games.issuperset(lacking)


def agrees(claim: Claim, quantity: Quantity, calculator: Calculator) -> bool:
    """Tell whether the printed value is right for `quantity`, as far as can be known."""
    if quantity.is_resampled and not calculator.bootstrap.is_seeded:
        return is_within(claim, calculator.spread(quantity))
    return claim.matches(calculator.value(quantity))


def is_within(claim: Claim, spread: Spread | None) -> bool:
    """Tell whether some resampling seed could give the printed value."""
    if isinstance(spread, Band):
        return claim.number is not None and claim.number.meets(*spread)
    return any(map(claim.matches, spread or ()))


def _findings(cells: Sequence[Cell]) -> Iterator[Finding]:
    for cell in cells:
        if cell.claim.problem:
            yield cell.claim.finding("claim-invalid", cell.claim.problem)
    for cell in cells:
        if cell.verdict == "mismatch":
            yield cell.claim.finding("claim-mismatch", describe_difference(cell))


def describe_difference(cell: Cell) -> str:
    """Say what is printed, and what the logs give."""
    where, printed = clip(cell.claim.row.where, 60), cell.in_unit(cell.printed)
    if re.match(r"(Table|Figure|Section|Appendix) [^;,]+$", where):
        said = f"{where} prints {printed}."
    else:
        said = f"The paper prints {printed} ({where})." if where else f"The paper prints {printed}."
    if cell.computed is None:
        return f"{said} The logs give no value, since it is undefined on them."
    return f"{said} The logs give {cell.as_in_paper(cell.computed)}."


def _gaps(cells: Sequence[Cell]) -> Iterator[Finding]:
    unchecked = [cell for cell in cells if cell.verdict == "unchecked"]
    if unchecked:
        blank = sum(not cell.printed for cell in unchecked)
        of_them = f", {blank:,} of them with no printed value" if blank else ""
        message = f"{count(len(unchecked), 'number')} could not be checked{of_them}."
        yield Finding("cells-unchecked", message, cells=tuple(cell.cell for cell in unchecked))
    if not any(cell.agrees or cell.verdict == "mismatch" for cell in cells):
        yield Finding("nothing-compared", "No printed number was compared with the logs.")


def _notes_on_rounding(cells: Sequence[Cell]) -> Iterator[Finding]:
    """Point out matching numbers whose rounding makes their test a loose one."""
    rounded = []
    last_places: dict[tuple[str, str], Counter[float]] = defaultdict(Counter)  # by recipe and field
    for cell in cells:
        printed, quantity = cell.claim.number, cell.claim.quantity
        if printed and quantity and not printed.relation and quantity.kind != "count":
            of_its_kind = last_places[quantity.recipe.name, quantity.field]
            of_its_kind[printed.last_place] += 1
            rounded.append((cell, printed, of_its_kind))
    for cell, printed, of_its_kind in rounded:
        if not cell.agrees or not isinstance(cell.computed, float):
            continue
        shown = f"The paper prints {cell.printed}. The logs give {cell.in_unit(cell.computed)}."
        if printed.value == 0 and abs(cell.computed) > TIE:
            yield cell.claim.finding("printed-zero", f"{shown} That is not zero.")
        finer = sum(times for place, times in of_its_kind.items() if place < printed.last_place)
        others = of_its_kind.total() - 1
        if 2 * finer > others:
            message = f"{shown} Most numbers of its kind have more decimals, and so a tighter test."
            yield cell.claim.finding("few-decimals", message)


def _notes_on_doubts(cells: Sequence[Cell]) -> Iterator[Finding]:
    for cell in cells:
        if cell.is_doubted and cell.reason:
            yield cell.claim.finding("mapping-uncertain", cell.reason)
