"""Finds the parts of a release that the check did not read, or that have a misleading name.

Each is reported as a gap, so that it cannot pass for checked.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from recipes.grammar.options import SCORING_READINGS
from recipes.observed.responses import NO_BELIEF
from recipes.quantity import parse_of
from verify.files import Unreadable, read_lines, read_text
from verify.findings import Finding, Stage, VerifyError
from verify.release import sheet
from verify.release.claims import (
    CLAIMS,
    CONCLUSIONS,
    Claim,
    ClaimRow,
    claims_layout,
    parse_claim,
    read_rows,
)
from verify.release.conclusions import conclusions_layout
from verify.release.design import DESIGN, Design
from verify.release.ledger import Ledger
from verify.release.opened import PAPER, Release, known_releases
from verify.release.validation import InvalidJson, decode_exactly, passes
from verify.text import count, describe_reading, some
from verify.verdict.cells import Cell
from verify.verdict.files import Files
from verify.verdict.logs import Logs

_FIRST_LINES = 20
_PROSE = (".md", ".rst", ".tex", ".html", ".py", ".pdf")  # These may quote a game or a header.


def find_omissions(
    release: Release, files: Files, logs: Logs, ledger: Ledger, cells: Sequence[Cell]
) -> Stage:
    """Collect the gaps that no earlier stage could see alone."""
    design = release.design
    gaps = (
        *design.gaps,
        *_ruled_out_defaults(cells),
        *_misnamed_cells(cells, design.conditions),
        *_unread_files(release, files, has_own_claims=not ledger.is_given),
        *_unread_text(logs),
        *_skipped_beliefs(logs, design),
    )
    return Stage(gaps=gaps)


def _ruled_out_defaults(cells: Sequence[Cell]) -> Iterator[Finding]:
    for key, reading in SCORING_READINGS.items():
        names = [
            cell.cell
            for cell in cells
            if cell.is_computed_as_ruled_out(key) and key not in cell.claim.own_options
        ]
        if names:
            message = (
                f"{DESIGN} declares that {describe_reading(key, reading.other)}. The paper rules "
                f"that out. It applies to {count(len(names), 'number')}: {some(names, 3)}."
            )
            yield Finding("ruled-out-default", message, DESIGN, cells=tuple(names))


def _misnamed_cells(cells: Sequence[Cell], conditions: Collection[str]) -> Iterator[Finding]:
    for cell in cells:
        claim = cell.claim
        if claim.origin == "paper" or claim.problem:
            continue
        message = _names_another_condition(claim, conditions) or _differs_from_the_papers(claim)
        if message:
            yield claim.finding("misnamed-cell", message)


def _names_another_condition(claim: Claim, conditions: Collection[str]) -> str | None:
    """Say so if a cell's name has a condition that it does not use, and none that it does."""
    if claim.quantity is None:
        return None
    name = claim.row.cell
    written = _conditions_of(claim.row)
    papers_row = _papers_rows().get(name)
    if papers_row and written == _conditions_of(papers_row):
        return None  # It is the paper's name, and a condition only happens to share a part of it.
    parts = name.split("/")
    sides = [side for part in parts for side in part.split("-vs-")]
    used = written.union(claim.quantity.of.conditions)  # They differ under --map.
    named = [part for part in parts if part in conditions]
    if named and used.isdisjoint(parts + sides):
        return f"The name {name} says {some(named)}, but its row computes {claim.quantity.of}."
    return None


def _differs_from_the_papers(claim: Claim) -> str | None:
    """Say so if a cell has the name and conditions of one of the paper's, but another meaning."""
    row = _papers_rows().get(claim.row.cell)
    if row is None:
        return None
    papers = parse_claim(row, {}, None)
    if papers.is_uncertain:  # An uncertain row is only our own guess.
        return None
    options = f" with {row.options}" if row.options else ""
    known = f"In the paper, {row.cell} is {row.field} of {row.recipe} of {row.of}{options}."
    if claim.quantity is None:
        return f"{known} Here no recipe computes it."
    own, theirs = _conditions_of(claim.row), _conditions_of(row)
    is_wider_extreme = claim.quantity.of.form in ("min", "max") and own > theirs
    if (own == theirs or is_wider_extreme) and _meaning(claim) != _meaning(papers):
        return f"{known} Here its row computes something else."
    return None


def _conditions_of(row: ClaimRow) -> set[str]:
    """Return a row's conditions as it writes them, before any `--map`."""
    return set(parse_of(row.of).conditions)


def _meaning(claim: Claim) -> object:
    """Return what two rows must share to mean the same: all but their readings and conditions."""
    assert claim.quantity
    quantity = claim.quantity
    options = {key: quantity.options[key] for key in quantity.recipe.options}
    form, pools = parse_of(claim.row.of)
    sides = list(map(set, pools)) if form == "vs" else form  # X vs Y is not Y vs X.
    return quantity.recipe.name, quantity.field, options, sides


@cache
def _papers_rows() -> dict[str, ClaimRow]:
    """Return the rows of the paper's ledger that a recipe computes, by name."""
    rows, _ = read_rows(known_releases()[PAPER] / CLAIMS, CLAIMS)
    return {row.cell: row for row in rows if row.recipe != "stated"}


def _unread_files(release: Release, files: Files, has_own_claims: bool) -> Iterator[Finding]:
    accounted_for = {DESIGN, CLAIMS, CONCLUSIONS, *files.orphan_logs, *files.unusable}
    for name in files.unnamed:
        if name in accounted_for:
            continue
        path = release.folder.files[name]
        if _starts_with_a_game(path, release.max_size) or _is_json_of_games(path):
            message = f"{name} holds games, but no condition names it. They were not replayed."
            yield Finding("unread-file", message, name)
        elif has_own_claims:
            noun = _rows_in(path)
            if noun:
                message = f"{name} holds {noun}, which were not checked. Only {noun}.csv is read."
                yield Finding("unread-file", message, name)


def _starts_with_a_game(path: Path, limit: int) -> bool:
    """Tell whether one of a file's first lines is a game. A title may stand above it."""
    lines = 1 if path.suffix.lower() in _PROSE else _FIRST_LINES
    with suppress(Unreadable, VerifyError):
        for _, line in islice(read_lines(path, limit, trust_name=False), lines):
            with suppress(InvalidJson, UnicodeDecodeError):
                if b'"plies"' in line and passes(decode_exactly(line.decode()), "game"):
                    return True
    return False


def _is_json_of_games(path: Path) -> bool:
    """Tell whether a .json file is one game, or a list that starts with one."""
    if path.suffix.lower() != ".json":
        return False
    with suppress(Unreadable, VerifyError, InvalidJson):
        content = decode_exactly(read_text(path))
        return passes(content[0] if isinstance(content, list) and content else content, "game")
    return False


def _rows_in(path: Path) -> str | None:
    """Return "claims" or "conclusions" if a file has the header of one of those tables."""
    with suppress(Unreadable, VerifyError):
        lines = [] if path.suffix.lower() in _PROSE else sheet.read_lines(path, path.name)
        for layout in (claims_layout(), conclusions_layout()):
            with suppress(sheet.NoHeader):
                sheet.find_header(lines, layout)
                return layout.noun
    return None


def _unread_text(logs: Logs) -> Iterator[Finding]:
    for name, totals in logs.totals.items():
        unread = totals.counts["unread_texts"]
        if unread:
            message = (
                f"In {count(unread, 'reply', 'replies')} of {name}, `text` holds a belief that the "
                "record lacks or differs from. Only the record was scored. Log the text as `raw` "
                "to have it checked."
            )
            yield Finding("unread-text", message, condition=name)


def _skipped_beliefs(logs: Logs, design: Design) -> Iterator[Finding]:
    for name, condition in logs.conditions.items():
        kinds = condition.corpus.decisions["belief"]
        stated = int((kinds != NO_BELIEF).sum())
        if not design.conditions[name].beliefs and 0 < stated < len(kinds):
            message = (
                f"Only {stated:,} of the model's {count(len(kinds), 'move')} in {name} have a "
                "belief. `beliefs: false` excuses the others, so the scores may be based on a "
                "selection."
            )
            yield Finding("beliefs-skipped", message, condition=name)
        games = logs.totals[name].counts["other_side_believes"]
        if games:
            message = (
                f"In {count(games, 'game')} of {name}, only the opponent has beliefs, and they are "
                "not scored. Check `model_color`."
            )
            yield Finding("beliefs-skipped", message, condition=name)
