"""Plants one fault in a temporary copy of a release, and seals the copy again.

A copy starts with only the files that the fault touches. `with_files` adds the others.
"""

import csv
import gzip
import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import zstandard

from verify.explain.faults import Site
from verify.files import compression_of, sha256_of
from verify.release.claims import CLAIMS, COLUMNS, CONCLUSIONS, Claim
from verify.release.design import DESIGN
from verify.release.ledger import Ledger, read_ledger
from verify.release.manifest import MANIFEST, write_manifest
from verify.release.opened import Release
from verify.release.validation import Record, parse_game
from verify.verdict.cells import FEWEST_REPLICATES
from verify.verdict.conclusions import Judged, JudgedPair, Relation
from verify.verdict.plans import find_plans
from verify.verdict.reader import Log, design_document
from verify.verdict.report import Report
from verify.verdict.request import Request
from verify.writing import copy_files, json_text

_CONTRARY: dict[Relation, Relation] = {"<": ">=", "<=": ">", "=": "<", ">=": "<", ">": "<="}


class GameTarget(NamedTuple):
    """A game that can take a kind of fault."""

    condition: str
    file: str
    line: int
    plies: Sequence[int | None]  # that can take the fault; None is the game as a whole


class Fault(NamedTuple):
    """What was changed, and where."""

    change: str
    condition: str | None = None
    game: str | None = None
    ply: int | None = None
    cell: str | None = None
    conclusion: str | None = None


class Planted(NamedTuple):
    """A copy with a fault in it, and what to check it with."""

    fault: Fault
    copy: Release
    ledger: Ledger  # as the check reads it from the copy
    conditions: Collection[str] | None  # those in which the fault should show; None for all


def plant_in_game(
    clean: Report, change: Callable[[Site], str], target: GameTarget, random: Random, folder: Path
) -> Planted:
    """Copy one log, with a change to one of its games."""
    release, design = clean.release, design_document(clean.release)
    log = Log(release, target.condition, target.file)
    compression = compression_of(release.folder.files[target.file])
    opener = {"gzip": gzip.open, "zstd": zstandard.open, None: open}[compression]
    (folder / target.file).parent.mkdir(parents=True, exist_ok=True)
    with opener(folder / target.file, "wb") as copy:  # type: ignore[operator]
        for number, line in log.lines():
            if number != target.line:
                copy.write(line + b"\n")
                continue
            game = parse_game(line, target.condition)
            site = Site(
                game=game,
                context=log.context,
                ply=random.choice(target.plies),
                random=random,
                design=design["conditions"][target.condition],
                lines=[game],
            )
            described = change(site)
            changed_game = site.lines[-1] if site.lines else game
            fault = Fault(described, target.condition, changed_game["game"], site.ply)
            copy.write("".join(json_text(record) + "\n" for record in site.lines).encode())
    return Planted(fault, _sealed(release, folder, design), clean.stages.ledger, [target.condition])


def with_files(copy: Release, original: Release, conditions: Collection[str] | None) -> Release:
    """Complete a copy with the original's other files, but for the logs of other conditions."""
    unwanted: set[str] = set()
    if conditions is not None:
        needed = {file for name in conditions for file in copy.design.conditions[name].files}
        unwanted = original.design.files.keys() - needed
    missing = original.folder.files.keys() - copy.folder.files.keys() - unwanted
    copy_files(original.folder.files, missing, copy.folder.root)
    return _sealed(original, copy.folder.root, design_document(copy))


def matching_numbers(clean: Report) -> list[Claim]:
    """Return the claims whose printed number agrees with the logs."""
    return [cell.claim for cell in clean.cells if cell.agrees and cell.claim.number]


def plain_numbers(clean: Report) -> list[Claim]:
    """Return the claims in which no noise, inequality or `uncertain` excuses a wrong digit."""
    claims = [cell.claim for cell in clean.cells if cell.verdict == "match"]
    certain = [claim for claim in claims if not claim.is_uncertain]
    return [claim for claim in certain if claim.number and not claim.number.relation]


def other_digit(clean: Report, target: Claim, random: Random, folder: Path) -> Planted:
    """Change one digit of a printed number."""
    return _misprint(clean, target, random, folder, steps=range(1, 10), is_above=False)


def above_header(clean: Report, target: Claim, random: Random, folder: Path) -> Planted:
    """Change one digit of a printed number, and move its row above the header.

    The digit moves by at least 2, since a value that ends in 5 may be rounded either way.
    """
    return _misprint(clean, target, random, folder, steps=range(2, 9), is_above=True)


def conclusions_that_hold(clean: Report) -> list[Judged]:
    """Return the conclusions that have a true comparison which can be turned around."""
    return [
        judged for judged in clean.conclusions if not judged.is_uncertain and _reversible(judged)
    ]


def flipped(clean: Report, target: Judged, random: Random, folder: Path) -> Planted:
    """Turn one comparison of a conclusion around."""
    old, row = random.choice(_reversible(target)).pair, target.conclusion
    new = old._replace(relation=_CONTRARY[old.relation])
    test = " and ".join(str(new if judged.pair is old else judged.pair) for judged in target.pairs)
    header = ["conclusion", "where", "statement", "test"]
    _write_csv(folder / CONCLUSIONS, [header, [row.name, row.where, row.statement, test]])
    copy = _sealed(clean.release, folder)
    ledger = replace(clean.stages.ledger, conclusion_rows=read_ledger(copy).conclusion_rows)
    return Planted(Fault(f"{old} → {new}", conclusion=row.name), copy, ledger, None)


def resampled_numbers(clean: Report) -> list[Claim]:
    """Return the matching claims that are based on resampling."""
    return [cell.claim for cell in clean.cells if cell.agrees and cell.quantity.rests_on_draws]


def few_replicates(clean: Report, target: Claim, random: Random, folder: Path) -> Planted:
    """Declare too few bootstrap replicates to trust an interval."""
    design, few = design_document(clean.release), random.randrange(20, FEWEST_REPLICATES)
    design["bootstrap"] = (design.get("bootstrap") or {}) | {"replicates": few}
    change = f"replicates {clean.release.design.bootstrap.replicates} → {few}"
    copy = _sealed(clean.release, folder, design)
    return Planted(Fault(change, cell=target.row.cell), copy, clean.stages.ledger, _used_by(target))


def planned_conditions(clean: Report) -> list[str]:
    """Return the conditions whose games the check can derive from a plan in the release."""
    return list(find_plans(clean.release, clean.logs, Request()).playable)


def against_plan(clean: Report, condition: str, random: Random, folder: Path) -> Planted:
    """Call a condition confirmatory after the fact, or edit the plan that its games name."""
    release, design = clean.release, design_document(clean.release)
    file = find_plans(release, clean.logs, Request()).files[condition]
    declared = design["conditions"][condition]
    plan = json.loads(release.folder.files[file].read_bytes().decode(errors="replace"))
    planned_status = plan["conditions"][condition]["status"]
    if planned_status != "confirmatory" and random.random() < 0.5:
        change, declared["status"] = f"status {planned_status} → confirmatory", "confirmatory"
    else:
        change = f"one more game in {file}"
        plan["conditions"][condition]["games"] += 1
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(json_text(plan).encode())
    copy = _sealed(release, folder, design)
    return Planted(Fault(change, condition), copy, clean.stages.ledger, [condition])


def _misprint(
    clean: Report, target: Claim, random: Random, folder: Path, steps: range, is_above: bool
) -> Planted:
    """Raise one digit of a claim by one of `steps`, and put its row first or above the header."""
    old, name = target.row.printed, target.row.cell
    at = random.choice([digit.start() for digit in re.finditer("[0-9]", old)])
    new = f"{old[:at]}{(int(old[at]) + random.choice(steps)) % 10}{old[at + 1 :]}"
    wrong = [new if key == "printed" else getattr(target.row, key) for key in COLUMNS]
    others = [cell.claim.row for cell in clean.cells if cell.cell != name]
    rows = ([getattr(row, key) for key in COLUMNS] for row in others)
    _write_csv(folder / CLAIMS, [wrong, COLUMNS, *rows] if is_above else [COLUMNS, wrong, *rows])
    copy = _sealed(clean.release, folder)
    ledger = replace(read_ledger(copy), conclusion_rows=clean.stages.ledger.conclusion_rows)
    return Planted(Fault(f"{old} → {new}", cell=name), copy, ledger, _used_by(target))


def _used_by(claim: Claim) -> Collection[str]:
    return claim.quantity.of.conditions if claim.quantity else ()


def _reversible(judged: Judged) -> list[JudgedPair]:
    """Return the true comparisons of numbers. Words have no order, and a test has no `not`."""
    holding = [compared for compared in judged.pairs if compared.recomputed == "holds"]
    return [compared for compared in holding if not compared.pair.left.words]


def _sealed(original: Release, folder: Path, design: Record | None = None) -> Release:
    """Give a copy this design, or else the original's, and seal it with the files that it has."""
    (folder / DESIGN).write_bytes(json_text(design or design_document(original)).encode())
    (folder / MANIFEST).unlink(missing_ok=True)
    files = (path for path in folder.rglob("*") if path.is_file())
    digests = {path.relative_to(folder).as_posix(): sha256_of(path) for path in files}
    (folder / MANIFEST).write_bytes(write_manifest(digests))
    copy = Release.from_folder(folder, original.source)
    copy.max_size = original.max_size
    return copy


def _write_csv(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """Write rows as they are. `write_csv` would change text that looks like a formula."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
