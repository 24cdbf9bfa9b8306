"""Claims that match and yet say little, or something else than they seem to."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from recipes.calculator import Calculator
from recipes.grammar.fields import TIE, Difference
from recipes.grammar.intervals import Bound, Ruling
from recipes.grammar.options import SCORING_READINGS, split_options
from recipes.quantity import parse_of
from verify.release.claims.claim import Claim, parse_claim
from verify.release.claims.table import CLAIMS, Row, read_rows
from verify.release.known import PAPER, known_releases
from verify.terms.findings import Finding
from verify.terms.phrases import count, some
from verify.verdict.cells.cell import Cell
from verify.verdict.conclusions.stage import Judged
from verify.verdict.logs.stage import Logs

NEAR_ZERO = 0.001
ANY_SIZE = 1_000_000
READS = {"question": ("instrument", "inference"), "same_period": ("serving_period",)}  # of `config`


def ruled_out_readings(cells: Sequence[Cell]) -> Iterator[Finding]:
    for key, reading in SCORING_READINGS.items():
        under = [c.cell for c in cells if reading.ruled_out and _is_under(c, key, reading.other)]
        if under:
            message = (
                f"The paper rules out {key}={reading.other}, under which the kit computed "
                f"{count(len(under), 'cell')}: {some(under, 3)}."
            )
            yield Finding("ruled-out-reading", message, cells=tuple(under))


def _is_under(cell: Cell, key: str, value: str) -> bool:
    if not cell.population or key not in cell.quantity.recipe.readings:
        return False
    # The paper prints some uncorrected counts beside the corrected ones, and says so.
    is_papers = cell.claim.origin == "paper" and key in split_options(cell.claim.row.options)
    return cell.quantity.options[key] == value and not is_papers


def weak_claims(
    cells: Sequence[Cell], conclusions: Sequence[Judged], calculator: Calculator
) -> Iterator[Finding]:
    leant_on = {name for each in conclusions for pair in each.pairs for name in pair.cells}
    for cell in cells:
        if cell.agrees and (why := _wide_range(cell) or _easy_word(cell, calculator)):
            yield cell.claim.finding("weak-claim", f"Printed {cell.printed}, which {why}.")
        elif cell.is_sound and cell.cell in leant_on and (why := _easy_word(cell, calculator)):
            yield cell.claim.finding("weak-claim", f"A conclusion uses it, and it {why}.")


def _wide_range(cell: Cell) -> str | None:
    number, value = cell.claim.number, cell.computed
    if number is None or not isinstance(value, int | float):
        return None
    if number.relation and cell.claim.origin == "paper":
        return None
    low, high = number.range
    is_signed = isinstance(cell.quantity.declared, Difference | Bound)
    if is_signed and low < -TIE and high > TIE and abs(value) >= NEAR_ZERO - TIE:
        return f"would match either sign, though the value is {cell.in_unit(value)}"
    is_rate = cell.quantity.kind == "rate"
    if number.matches(0) and number.matches(1 if is_rate else ANY_SIZE):
        return "nearly any value would match"
    is_bare = is_rate and not number.relation and number.last_place >= 1
    if is_bare and abs(value - number.value) > TIE:
        return f"half of all rates would match. The value is {cell.show(value)}"
    return None


def _easy_word(cell: Cell, calculator: Calculator) -> str | None:
    quantity = cell.quantity
    if isinstance(quantity.declared, Ruling):
        margin, papers = quantity.options["margin"], quantity.recipe.options["margin"].default
        if margin < papers - TIE:
            return f"rests on a margin of {margin:g}, where the paper's is {papers:g}"
    for name in quantity.of.conditions:
        config = calculator.conditions[name].config
        if lacking := [key for key in READS.get(quantity.field, ()) if config.get(key) is None]:
            return f"rests on silence: the config of {name} has no {' or '.join(lacking)}"
    return None


def misnamed_cells(cells: Sequence[Cell], conditions: Collection[str]) -> Iterator[Finding]:
    for claim in (cell.claim for cell in cells):
        if claim.origin == "paper" or claim.problem:
            continue
        why = _names_another_condition(claim, conditions)
        if not why and (row := _papers_rows().get(claim.row.cell)):
            why = _differs_from_the_papers(claim, parse_claim(row, {}, None))
        if why:
            yield claim.finding("misnamed-cell", why)


@cache
def _papers_rows() -> dict[str, Row]:
    rows, _ = read_rows(known_releases()[PAPER] / CLAIMS, CLAIMS)
    return {row.cell: row for row in rows if row.recipe != "stated"}


def _names_another_condition(claim: Claim, conditions: Collection[str]) -> str | None:
    if claim.quantity is None:
        return None
    parts = claim.row.cell.split("/")
    used = {*claim.quantity.of.conditions, *parse_of(claim.row.of).conditions}  # --map parts them.
    if used.isdisjoint(parts) and (named := [part for part in parts if part in conditions]):
        return f"Its name says {some(named)}, but it is computed of {claim.quantity.of}."
    return None


def _differs_from_the_papers(claim: Claim, papers: Claim) -> str | None:
    def meaning(of: Claim) -> object:
        assert of.quantity
        options = {key: of.quantity.options[key] for key in of.quantity.recipe.options}
        form, pools = parse_of(of.row.of)
        sides = list(map(set, pools)) if form == "vs" else form
        return of.quantity.recipe.name, of.quantity.field, options, sides

    row = papers.row
    known = f"{row.field} of {row.recipe} of {row.of}{row.options and ' with ' + row.options}"
    if claim.quantity is None:
        return f"It is only stated, but in the paper's ledger this name computes {known}."
    own, theirs = (set(parse_of(each.of).conditions) for each in (claim.row, row))
    is_extreme = claim.quantity.of.form in ("min", "max")
    if (own == theirs or (is_extreme and own > theirs)) and meaning(claim) != meaning(papers):
        return f"In the paper's ledger this name means {known}. Here it computes something else."
    return None


def mostly_stated(cells: Sequence[Cell]) -> Iterator[Finding]:
    stated = sum(cell.verdict == "stated" for cell in cells)
    if stated > sum(cell.verdict not in ("stated", "unprinted") for cell in cells):
        message = (
            f"{stated:,} of {count(len(cells), 'cell')} are only stated, and were not compared."
        )
        yield Finding("mostly-stated", message)


def unclaimed_conditions(cells: Sequence[Cell], logs: Logs) -> Iterator[Finding]:
    claims = [cell.claim for cell in cells if not cell.claim.is_unprinted]
    used = {name for claim in claims if claim.quantity for name in claim.quantity.of.conditions}
    for name, census in logs.censuses.items():
        if census.counts["games"] and name not in used:
            message = f"No cell claims anything of its {count(census.counts['games'], 'game')}."
            yield Finding("unclaimed-condition", message, condition=name)
