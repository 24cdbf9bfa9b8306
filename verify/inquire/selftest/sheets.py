"""Changes to the claims, the conclusions and the bootstrap, each after what it can be made to."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

from verify.inquire.logged import design_document
from verify.inquire.selftest.planting import Fault, Planted, sealed
from verify.release.claims.claim import Claim
from verify.release.claims.ledger import read_ledger
from verify.release.claims.origins import CONCLUSIONS
from verify.release.claims.table import CLAIMS, COLUMNS
from verify.verdict.cells.stage import FEWEST_REPLICATES
from verify.verdict.conclusions.stage import Judged, JudgedPair
from verify.verdict.conclusions.values import Relation
from verify.verdict.report import Report

_CONTRARY: dict[Relation, Relation] = {"<": ">=", "<=": ">", "=": "<", ">=": "<", ">": "<="}


def numbers(clean: Report) -> list[Claim]:
    return [cell.claim for cell in clean.cells if cell.agrees and cell.claim.number]


def other_digit(clean: Report, target: Claim, random: Random, folder: Path) -> Planted:
    return _misprinted(clean, target, random, folder, steps=range(1, 10), is_above=False)


def plain_numbers(clean: Report) -> list[Claim]:
    """No band, inequality or `uncertain` excuses a wrong digit in these."""
    exact = (cell.claim for cell in clean.cells if cell.verdict == "match")
    return [c for c in exact if c.number and not (c.number.relation or c.is_uncertain)]


def above_header(clean: Report, target: Claim, random: Random, folder: Path) -> Planted:
    """The digit moves by 2 at least, since a value that ends in 5 may be rounded either way."""
    return _misprinted(clean, target, random, folder, steps=range(2, 9), is_above=True)


def _misprinted(
    clean: Report, target: Claim, random: Random, folder: Path, steps: range, is_above: bool
) -> Planted:
    old, name = target.row.printed, target.row.cell
    at = random.choice([digit.start() for digit in re.finditer("[0-9]", old)])
    new = f"{old[:at]}{(int(old[at]) + random.choice(steps)) % 10}{old[at + 1 :]}"
    wrong = [new if key == "printed" else getattr(target.row, key) for key in COLUMNS]
    others = [cell.claim.row for cell in clean.cells if cell.cell != name]
    rows = ([getattr(row, key) for key in COLUMNS] for row in others)
    _write(folder / CLAIMS, [wrong, COLUMNS, *rows] if is_above else [COLUMNS, wrong, *rows])
    copy = sealed(clean.release, folder)
    read = [claim for claim in read_ledger(copy).claims if claim.row.cell == name]
    return Planted(Fault(f"{old} → {new}", cell=name), copy, claims=read)


def conclusions_that_hold(clean: Report) -> list[Judged]:
    return [each for each in clean.conclusions if not each.is_uncertain and _reversible(each)]


def _reversible(judged: Judged) -> list[JudgedPair]:
    """Words have no order, and a test has no `not`."""
    return [
        each for each in judged.pairs if each.recomputed == "holds" and not each.pair.left.words
    ]


def flipped(clean: Report, target: Judged, random: Random, folder: Path) -> Planted:
    old, row = random.choice(_reversible(target)).pair, target.conclusion
    new = old._replace(relation=_CONTRARY[old.relation])
    test = " and ".join(str(new if each.pair is old else each.pair) for each in target.pairs)
    header = ["conclusion", "where", "statement", "test"]
    _write(folder / CONCLUSIONS, [header, [row.name, row.where, row.statement, test]])
    copy = sealed(clean.release, folder)
    fault = Fault(f"{old} → {new}", conclusion=row.name)
    return Planted(fault, copy, drawn=read_ledger(copy).drawn)


def resampled(clean: Report) -> list[Claim]:
    compared = (cell for cell in clean.cells if cell.agrees)
    return [cell.claim for cell in compared if cell.quantity.rests_on_draws]


def few_replicates(clean: Report, target: Claim, random: Random, folder: Path) -> Planted:
    design, few = design_document(clean.release), random.randrange(20, FEWEST_REPLICATES)
    design["bootstrap"] = (design.get("bootstrap") or {}) | {"replicates": few}
    fault = Fault(f"replicates {clean.release.design.bootstrap.replicates} → {few}")
    copy = sealed(clean.release, folder, design)
    return Planted(fault._replace(cell=target.row.cell), copy, claims=[target])


def _write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
