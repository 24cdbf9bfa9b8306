"""Printed numbers in the terminal: what each one is, and what the logs give for it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from recipes.calculator import estimate
from recipes.grammar.fields import Label, Lower, Upper, Value
from recipes.quantity import Quantity, fields_of
from verify.release.claims import Claim
from verify.release.printed import as_printed
from verify.render.layout import bold, colored, columns, facts, labelled, more_line, wrap
from verify.render.sentences import CELL_WORDS, interval_text, value_in_words
from verify.text import count, number
from verify.verdict.cells import Cell
from verify.verdict.report import Report

_IN_FULL = 4  # More cells than this are shown as a table.
_DEFINITIONS = ("quantity", "recipe", "note")  # facts that can be looked up elsewhere
_POPULATION_NOUNS = {"games": "game", "plies": "ply", "events": "event"}


def cell_lines(report: Report, has_definitions: bool = True) -> list[str]:
    """Return a few recomputed cells in full, or many as a table."""
    if len(report.cells) > _IN_FULL:
        return list(_cell_table(report.cells))
    lines: list[str] = []
    for cell in report.cells:
        shown = [
            (label, text)
            for label, text in cell_facts(cell, _describe_interval(cell, report))
            if has_definitions or label not in _DEFINITIONS
        ]
        lines += ["", f"{bold(cell.cell)}  {colored(cell.verdict, CELL_WORDS[cell.verdict])}"]
        lines += facts(shown, "  ")
    return lines[1:]


def cell_facts(cell: Cell, interval: str = "") -> Iterator[tuple[str, str]]:
    """Yield all that is known of a cell, as labels and texts."""
    row, quantity = cell.claim.row, cell.claim.quantity
    where = f"  ({row.where})" if row.where else ""
    known = {
        "printed": cell.claim.is_printed and row.printed + where,
        "from logs": describe_computed(cell),
        "95% interval": interval,
        "other seeds": cell.band and cell.describe_band(),
        "why": cell.reason,
        "provisional": cell.provisional is not None and _provisional(cell),
        "based on": describe_population(cell.population),
        "quantity": quantity and _describe_quantity(quantity),
        "recipe": quantity and quantity.recipe.sentence,
        "note": row.note,
    }
    return ((label, text) for label, text in known.items() if text)


def field_lines(
    report: Report, quantity: Quantity, provisional: Mapping[str, Value]
) -> Iterator[str]:
    """Yield every field of a quantity that no claim names, or else its provisional ones."""
    fields = fields_of(quantity.recipe, quantity.of.form)
    yield from labelled(f"{quantity.recipe.name} of {quantity.of}:", quantity.recipe.sentence)
    if provisional:
        yield from wrap(
            "These values are provisional: they leave out the games that do not replay."
        )
    values = report.fields or provisional
    if values:
        yield from wrap(f"Based on {describe_population(report.population)}.")
        rows = [
            (key, number(value_in_words(quantity.with_field(key), value)), fields[key].about)
            for key, value in values.items()
        ]
        yield from columns([("field", "value", "meaning"), *rows], indent="  ")


def claim_lines(claims: Sequence[Claim]) -> list[str]:
    """Return claims as a table, under the names of their columns in claims.csv."""
    header = ("cell", "printed", "recipe", "of", "field", "options", "where")
    rows = [[getattr(claim.row, name) for name in header] for claim in claims]
    return columns([header, *rows])


def uncompared_cell_lines(report: Report) -> Iterator[str]:
    """Yield every cell that neither matches nor is an error, and why."""
    for cell in report.cells:
        if cell.verdict not in ("match", "mismatch", "invalid"):
            words = CELL_WORDS[cell.verdict].capitalize()
            yield from labelled(f"{cell.cell}:", f"{words}. {_describe_uncompared(cell)}")


def unchecked_cell_lines(report: Report, most: int) -> Iterator[str]:
    """Yield a few printed numbers that were not checked although the logs give some value."""
    cells = [cell for cell in report.cells if cell.verdict == "unchecked" and cell.claim.is_printed]
    cells = [cell for cell in cells if cell.population or cell.provisional is not None]
    for cell in cells[:most]:
        yield from wrap(f"{cell.cell}: {_describe_uncompared(cell)}", "  ", "    ")
    yield from (f"  {line}" for line in more_line(len(cells) - most))


def blank_cell_lines(report: Report, most: int | None) -> list[str]:
    """Return what the logs give for each blank cell. Those that the manuscript lacks come first."""
    found = report.stages.manuscript.blank_cells if report.stages.manuscript else {}
    cells = [cell for cell in report.cells if cell.cell in found]
    cells.sort(key=lambda cell: found[cell.cell])
    rows = [
        (cell.cell, as_printed(cell.quantity, cell.computed), "yes" if found[cell.cell] else "no")
        for cell in cells[:most]
    ]
    if not rows:
        return []
    header = ("blank number", "from logs", "in the manuscript")
    return columns([header, *rows]) + more_line(len(cells) - len(rows))


def describe_options(quantity: Quantity) -> str:
    """Return the options that are not at their defaults, as a claim would give them."""
    return " ".join(f"{key}={value}" for key, value in quantity.changed_options.items())


def describe_scope(quantity: Quantity) -> str:
    """Name a quantity's conditions, with any changed options: "A with min_ply=14"."""
    options = describe_options(quantity)
    return f"{quantity.of} with {options}" if options else str(quantity.of)


def describe_population(population: Sequence[Mapping[str, Any]]) -> str:
    """Say how many games, plies and events lie behind each side of a quantity."""
    sides = []
    for side in population:
        sizes = [
            count(side[key], noun, key) for key, noun in _POPULATION_NOUNS.items() if key in side
        ]
        sides.append(f"{side['of']}: {', '.join(sizes)}")
    return "; ".join(sides)


def describe_computed(cell: Cell) -> str:
    """Return the value that the logs give, in the printed unit. Empty if they give none."""
    if not cell.population:
        return ""
    plain = value_in_words(cell.quantity, cell.computed)
    return cell.in_unit(cell.computed) if plain == cell.computed else f"{plain} ({cell.computed})"


def _cell_table(cells: Sequence[Cell]) -> Iterator[str]:
    rows = [
        (
            cell.cell,
            cell.printed,
            describe_computed(cell),
            CELL_WORDS[cell.verdict],
            _describe_reason(cell) or describe_population(cell.population),
        )
        for cell in cells
    ]
    yield from columns([("number", "printed", "from logs", "result", "based on"), *rows])
    recipes = dict.fromkeys(cell.quantity.recipe for cell in cells if cell.claim.quantity)
    if recipes:
        yield ""
    for recipe in recipes:
        yield from labelled(f"{recipe.name}:", recipe.sentence)


def _describe_interval(cell: Cell, report: Report) -> str:
    """Return the interval that a cell is the centre or a part of, and its direction."""
    if not cell.population or cell.quantity.of.form in ("min", "max"):
        return ""
    lower, upper = cell.quantity.find(Lower), cell.quantity.find(Upper)
    if not (lower and upper) or estimate(lower) != estimate(cell.quantity):
        return ""
    low, high = report.calculator.value(lower), report.calculator.value(upper)
    if not (isinstance(low, float) and isinstance(high, float)):
        return ""
    label = cell.quantity.find(Label)
    if label:
        direction = value_in_words(label, report.calculator.value(label))
    elif low <= 0 <= high:
        direction = "spans zero"
    else:
        direction = "above zero" if low > 0 else "below zero"
    own = "" if report.calculator.bootstrap.is_seeded else " (the kit's own resampling)"
    return f"{interval_text(low, high)}, {direction}{own}"


def _describe_quantity(quantity: Quantity) -> str:
    subject = f"{quantity.recipe.name} of {describe_scope(quantity)}"
    return f"{subject}: {quantity.field}, {quantity.declared.about}"


def _describe_uncompared(cell: Cell) -> str:
    if cell.is_doubted:  # Its reason gives both values.
        return _describe_reason(cell)
    parts = [
        f"Printed {cell.printed}." if cell.claim.is_printed else "",
        f"The logs give {describe_computed(cell)}." if cell.population else "",
        _describe_reason(cell),
    ]
    return " ".join(filter(None, parts))


def _describe_reason(cell: Cell) -> str:
    """Say why a cell is not a plain match or mismatch."""
    if cell.provisional is not None:
        return f"{cell.reason} Provisional: {_provisional(cell)}."
    return cell.reason or (f"Other seeds give {cell.describe_band()}." if cell.band else "")


def _provisional(cell: Cell) -> str:
    return f"{cell.show(cell.provisional)} without the broken games"
