"""Compares the claims with the manuscript, to find what either one lacks.

A number that was compared with the logs must be printed, and with one sign only. Otherwise the
check has not shown that the paper prints it, which is a gap. A decimal that no cell claims may be
a stale copy of one that does, which is a reservation.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from verify.findings import Finding, Stage
from verify.manuscript.document import UNREADABLE, Manuscript, TextOrigin
from verify.manuscript.numbers import Mention, decimal_commas, find_numbers
from verify.release.claims import Claim
from verify.release.printed import NotANumber, Printed, as_printed, parse_printed
from verify.text import clip, count, some
from verify.verdict.cells import Cell

_CONTEXT = 50  # characters quoted on each side of a number
_DISTINCTIVE_DIGITS = 3  # With fewer, two numbers often share their digits by chance.


@dataclass(frozen=True)
class InManuscript(Stage):
    """The result of comparing the claims with the manuscript."""

    counts: Mapping[str, Any]  # its files, and how many numbers were compared
    blank_cells: Mapping[str, bool]  # by name: whether the text has the recomputed number
    files_read: tuple[Path, ...]  # with those that were included


class _Digits(NamedTuple):
    """What two spellings of a number share: 24.3% and 0.243 are both 243 × 10^-3."""

    significand: int
    exponent: int

    @classmethod
    def of(cls, number: Printed) -> "_Digits":
        return cls(round(number.value / number.last_place), round(math.log10(number.last_place)))

    @property
    def opposite(self) -> "_Digits":
        return _Digits(-self.significand, self.exponent)

    @property
    def unsigned(self) -> "_Digits":
        return _Digits(abs(self.significand), self.exponent)


class _Sighting(NamedTuple):
    """A number in one of the manuscript's files."""

    manuscript: Manuscript
    mention: Mention

    @property
    def text(self) -> str:
        return " ".join(self.mention.text.replace(UNREADABLE, "").split())

    @property
    def origin(self) -> TextOrigin:
        return self.manuscript.place_at(self.mention.start)

    @property
    def unsure_command(self) -> str:
        """Return the LaTeX command that may not print this number, or "" if there is none."""
        for position in range(self.mention.start, self.mention.end):
            command = self.manuscript.place_at(position).command
            if command:
                return command
        return ""


class _TextNumbers:
    """The numbers of the whole manuscript, by their digits. Most tables keep the first sighting."""

    def __init__(self, manuscripts: Sequence[Manuscript], cells: Sequence[Cell]) -> None:
        self.printed: dict[_Digits, _Sighting] = {}
        self.surely_printed: set[_Digits] = set()  # outside any command that may hide them
        self.with_written_sign: dict[_Digits, _Sighting] = {}
        self.with_unreadable_sign: dict[_Digits, _Sighting] = {}
        self.in_any_unit: dict[_Digits, _Sighting] = {}
        self.results: dict[_Digits, list[_Sighting]] = {}  # decimals and percentages
        self.is_whole = not any(manuscript.unread for manuscript in manuscripts)
        self.files_read = tuple(path for read in manuscripts for path in read.files_read)

        commas = decimal_commas(cell.printed for cell in cells)
        for manuscript in manuscripts:
            for mention in find_numbers(manuscript, commas):
                self._add(_Sighting(manuscript, mention))

    def _add(self, sighting: _Sighting) -> None:
        mention = sighting.mention
        readings = [_Digits.of(reading) for reading in mention.readings]
        for digits in readings:
            if mention.sign == UNREADABLE:
                self.with_unreadable_sign.setdefault(digits, sighting)
                continue
            self.printed.setdefault(digits, sighting)
            if digits not in self.surely_printed and not sighting.unsure_command:
                self.surely_printed.add(digits)
            if mention.sign:
                self.with_written_sign.setdefault(digits, sighting)
        self.in_any_unit.setdefault(_Digits.of(mention.bare), sighting)
        if mention.is_result:
            self.results.setdefault(readings[0], []).append(sighting)

    def describe(self, sighting: _Sighting) -> str:
        """Return a number and its place, as in "0.0180, on line 12"."""
        origin = sighting.origin
        place = f"page {origin.page}" if origin.page else f"line {origin.line}"
        if len(self.files_read) > 1:
            place += f" of {Path(origin.file).name}"
        return f"{sighting.text}, on {place}"


def find_in_manuscript(cells: Sequence[Cell], manuscripts: Sequence[Manuscript]) -> InManuscript:
    """Look for each cell's number in the text, and each number of the text in the cells."""
    text = _TextNumbers(manuscripts, cells)
    numeric: list[tuple[Cell, Printed]] = []
    blank: dict[str, _Digits] = {}
    for cell in cells:
        printed, recomputed = _printed_number(cell.claim), _blank_number(cell)
        if printed:
            numeric.append((cell, printed))
        elif recomputed:
            blank[cell.cell] = _Digits.of(recomputed)
    claimed = {_Digits.of(number) for _, number in numeric} | set(blank.values())

    unread = [part for manuscript in manuscripts for part in manuscript.unread]
    gaps: list[Finding] = list(dict.fromkeys(unread))
    notes: list[Finding] = []
    covered = set(claimed)  # with the opposite signs that are reported in another way
    for cell, number in numeric:
        digits = _Digits.of(number)
        is_compared = cell.agrees or cell.verdict == "mismatch"
        if digits not in text.surely_printed:
            (gaps if is_compared else notes).append(_absent(cell.claim, number, text))
        elif is_compared and digits.opposite in text.printed and digits.opposite not in claimed:
            is_signed = digits.opposite in text.with_written_sign
            if _is_distinctive(number):
                (gaps if is_signed else notes).append(_sign_differs(cell.claim, digits, text))
            elif is_signed:
                continue  # The other number is reported as one that no cell claims.
        covered.add(digits.opposite)

    unclaimed = [same for same in text.results.values() if not _is_covered(same[0], covered)]
    blank_cells = {name: digits in text.surely_printed for name, digits in blank.items()}
    counts = {
        "files": [manuscript.file for manuscript in manuscripts],
        "cells": len(numeric),
        "cells_found": sum(_Digits.of(number) in text.surely_printed for _, number in numeric),
        "blank_cells": len(blank_cells),
        "blank_cells_found": sum(blank_cells.values()),
        "numbers": len(text.results),
        "numbers_unclaimed": len(unclaimed),
    }
    return InManuscript(
        counts,
        blank_cells,
        text.files_read,
        gaps=tuple(gaps),
        reservations=(_unclaimed_reservation(unclaimed),) if unclaimed else (),
        notes=(*notes, *map(_unclaimed_note, unclaimed)),
    )


def _printed_number(claim: Claim) -> Printed | None:
    """Return the number that a claim prints, or None if it prints none."""
    if claim.quantity is None and claim.problem is None:  # `stated`
        with suppress(NotANumber):
            return parse_printed(claim.row.printed, is_count=True)
    return claim.number


def _blank_number(cell: Cell) -> Printed | None:
    """Return the number that `tables` would print in a blank cell."""
    if not cell.printed and isinstance(cell.computed, int | float):
        with suppress(NotANumber):
            return parse_printed(as_printed(cell.quantity, cell.computed), is_count=True)
    return None


def _without_unit(number: Printed) -> _Digits:
    """Return the digits as they are typed, with no sign: 24.3% gives those of 24.3."""
    significand, exponent = _Digits.of(number).unsigned
    return _Digits(significand, exponent + 2 if number.is_hundredths else exponent)


def _is_distinctive(number: Printed) -> bool:
    """Tell whether a number has enough significant digits. The zeros that end 100 are none."""
    significand, exponent = _without_unit(number)
    digits = str(significand) if exponent else str(significand).rstrip("0")
    return len(digits) >= _DISTINCTIVE_DIGITS


def _is_covered(sighting: _Sighting, covered: set[_Digits]) -> bool:
    return any(_Digits.of(reading) in covered for reading in sighting.mention.readings)


def _absent(claim: Claim, number: Printed, text: _TextNumbers) -> Finding:
    """Say that a claimed number was not found, and what the text has that is closest to it."""
    digits, printed = _Digits.of(number), claim.row.printed
    if text.is_whole:
        sentences = [f"The manuscript does not print {printed}."]
    else:
        sentences = [f"What could be read of the manuscript does not print {printed}."]

    if digits in text.printed:
        sighting = text.printed[digits]
        sentences = [
            f"The manuscript may not print {printed}. Its source has {text.describe(sighting)}.",
            f"The check cannot tell what {clip(sighting.unsure_command)} prints.",
            "Give the PDF instead.",
        ]
    elif digits.unsigned in text.with_unreadable_sign:
        closest = text.describe(text.with_unreadable_sign[digits.unsigned])
        sentences = [
            f"The manuscript may not print {printed}. It prints {closest}.",
            "The character before those digits has no text, so the sign cannot be read.",
        ]
    elif digits.opposite in text.printed:
        closest = text.describe(text.printed[digits.opposite])
        sentences.append(f"It prints {closest}. The sign differs.")
    elif _without_unit(number) in text.in_any_unit:
        closest = text.describe(text.in_any_unit[_without_unit(number)])
        sentences.append(f"It prints {closest}. The unit differs.")
    else:
        sentences.append("If the paper leaves this number out, write `unprinted` in its row.")

    if claim.row.note:
        sentences.append(f"The row's note says: {clip(claim.row.note, 200)}")
    return claim.finding("claim-not-in-manuscript", " ".join(sentences))


def _sign_differs(claim: Claim, digits: _Digits, text: _TextNumbers) -> Finding:
    """Say that a number which was found also stands with the opposite sign, or with none."""
    signed = text.with_written_sign.get(digits.opposite)
    other = text.describe(signed or text.printed[digits.opposite])
    remark = "No row claims the opposite sign." if signed else "That copy has no sign."
    message = f"The manuscript prints {claim.row.printed}. It also prints {other}. {remark}"
    return claim.finding("sign-differs", message)


def _unclaimed_note(same: list[_Sighting]) -> Finding:
    """Quote the first place of a number that no cell claims."""
    first = same[0]
    origin, mention = first.origin, first.mention
    around = first.manuscript.text[max(0, mention.start - _CONTEXT) : mention.end + _CONTEXT]
    times = f" {len(same):,} times" if len(same) > 1 else ""
    source = f"Page {origin.page}" if origin.page else "The text"
    message = (
        f"{first.text} is printed{times}, but no row claims it. "
        f"{source} reads “…{' '.join(around.split())}…”"
    )
    return Finding("number-not-claimed", message, origin.file, origin.line)


def _unclaimed_reservation(unclaimed: list[list[_Sighting]]) -> Finding:
    firsts = [same[0] for same in unclaimed]
    how_many = count(len(firsts), "decimal or percentage", "decimals or percentages")
    listed = some(first.text for first in firsts)
    message = f"The manuscript prints {how_many} that no row claims: {listed}."
    return Finding("number-not-claimed", message, firsts[0].origin.file, firsts[0].origin.line)
