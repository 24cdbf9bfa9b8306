"""What the check says of a planted copy, and did not say of the untouched release.

Its own stages run on the condition, the cell or the conclusion that was changed. The rest is as
it was in the clean check, and is taken from there.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from recipes.calculator import Calculator
from verify.inquire.selftest.planting import Planted
from verify.release.claims.claim import UNPRINTED, Claim
from verify.release.claims.printed import parse_printed
from verify.release.opened import Release
from verify.terms.findings import Finding, Stage
from verify.verdict.cells.cell import Cell
from verify.verdict.cells.findings import claim_gaps
from verify.verdict.cells.stage import Cells, judge_claims
from verify.verdict.conclusions.stage import judge_conclusions
from verify.verdict.examination import examine
from verify.verdict.logs.stage import Logs
from verify.verdict.opponent.stage import audit_opponent, declaring_tier1
from verify.verdict.report import Report
from verify.verdict.reservations.stage import find_reservations


@dataclass(frozen=True, kw_only=True)
class News(Stage):
    """Gaps and reservations are sought only where there is no finding."""

    unchecked: tuple[str, ...] = ()  # the cells that a gap counts, and does not name


def recheck(clean: Report, planted: Planted, reprints: bool, opponent: str | None) -> News:
    stages, name = clean.stages, planted.fault.condition
    logs, claims, of_logs = stages.logs, planted.claims, Stage()
    if name is not None:
        logs, of_logs = _replayed(clean, planted.copy, name, opponent)
        if of_logs.findings:
            return News(findings=of_logs.findings)
        claims = [
            c for c in stages.ledger.claims if c.quantity and name in c.quantity.of.conditions
        ]
    calculator, bootstrap = stages.cells.calculator, planted.copy.design.bootstrap
    if name is not None or bootstrap != calculator.bootstrap:
        calculator = Calculator(logs.conditions, bootstrap)
    changed = _judged(claims, logs, calculator, reprints)
    before = {cell.cell: cell for cell in clean.cells}
    cells = list((before | {cell.cell: cell for cell in changed.cells}).values())
    conclusions = judge_conclusions(planted.drawn or stages.ledger.drawn, cells)
    if findings := changed.findings + (() if reprints else conclusions.findings):
        return News(findings=findings)
    unchecked = tuple(
        cell.cell
        for cell in changed.cells
        if cell.verdict == "unchecked" != before[cell.cell].verdict
    )
    weak = find_reservations(clean.release, stages.files, logs, stages.ledger, changed, None)
    known = set(map(_identity, clean.reservations))
    reservations = of_logs.reservations + weak.reservations
    return News(
        gaps=(*of_logs.gaps, *(claim_gaps(cells) if unchecked else ())),
        reservations=tuple(each for each in reservations if _identity(each) not in known),
        unchecked=unchecked,
    )


def _replayed(clean: Report, copy: Release, name: str, opponent: str | None) -> tuple[Logs, Stage]:
    """All the logs, with this condition's from the copy; and what is said of those."""
    tier1 = declaring_tier1(copy.design, *clean.stages.ledger.designs)
    _, files, own, _ = examine(copy, [name], watched=[name] if opponent else tier1)
    opponents = audit_opponent(own, tier1, of_every_believer=bool(opponent))
    old = clean.stages.logs
    # A gap is a sentence, which may be worded anew though it is the same gap.
    had_repeats = any(n.code == "game-repeated" and n.condition == name for n in old.notes)
    said = Stage(
        findings=files.findings + own.findings + opponents.findings,
        gaps=() if had_repeats else tuple(gap for gap in own.gaps if gap not in old.gaps),
        reservations=own.reservations + opponents.reservations,
    )
    conditions, censuses = {**old.conditions, **own.conditions}, {**old.censuses, **own.censuses}
    return replace(old, conditions=conditions, censuses=censuses), said


def _judged(claims: Sequence[Claim], logs: Logs, calculator: Calculator, reprints: bool) -> Cells:
    judged = judge_claims(claims, logs, calculator)
    if not reprints:
        return judged
    return judge_claims([_reprinted(cell) for cell in judged.cells], logs, calculator)


def _reprinted(cell: Cell) -> Claim:
    if cell.verdict != "mismatch" and not cell.is_doubted:
        return cell.claim
    value, number = cell.computed, None
    if value is None or isinstance(value, str):
        text = value or UNPRINTED
    else:
        number = parse_printed(text := f"{value:.8f}", is_count=False)
    return replace(cell.claim, row=cell.claim.row._replace(printed=text), number=number)


def _identity(reservation: Finding) -> tuple[object, ...]:
    """Without its words: one more cut game is no new reservation."""
    place = reservation.condition, reservation.cell
    return reservation.code, reservation.test, *place
