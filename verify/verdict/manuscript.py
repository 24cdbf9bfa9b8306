"""Cells that the manuscript does not print, and numbers in it that no cell covers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from verify.release.claims.claim import Claim
from verify.release.claims.printed import NotANumber, Printed, parse_printed
from verify.release.manuscript.numbers import Mention, find_numbers
from verify.release.manuscript.text import Manuscript
from verify.terms.findings import Finding, Stage
from verify.terms.phrases import clip
from verify.verdict.cells.cell import Cell

Digits = tuple[float, float]  # a value, and its last printed place

_CONTEXT = 50


@dataclass(frozen=True)
class InManuscript(Stage):
    counts: Mapping[str, Any]  # its files, and how many numbers were compared


def find_in_manuscript(cells: Sequence[Cell], manuscripts: Sequence[Manuscript]) -> InManuscript:
    claims = [cell.claim for cell in cells]
    mentions = [(each, found) for each in manuscripts for found in find_numbers(each.text)]
    in_text = {_digits(reading) for _, found in mentions for reading in found.readings}
    numeric = [(claim, number) for claim in claims if (number := _number_of(claim))]
    absent = [_absent(c, n, in_text) for c, n in numeric if _digits(n) not in in_text]

    claimed = {_digits(number, sign) for _, number in numeric for sign in (1, -1)}
    results: dict[Digits, list[tuple[Manuscript, Mention]]] = {}
    for manuscript, found in mentions:
        if found.is_result:
            results.setdefault(_digits(found.readings[0]), []).append((manuscript, found))
    unclaimed = [
        _unclaimed(*places[0], len(places))
        for places in results.values()
        if claimed.isdisjoint(map(_digits, places[0][1].readings))
    ]
    counts = {
        "files": [each.file for each in manuscripts],
        "cells": len(numeric),
        "cells_found": len(numeric) - len(absent),
        "numbers": len(results),
        "numbers_unclaimed": len(unclaimed),
    }
    return InManuscript(counts, notes=(*absent, *unclaimed))


def _digits(number: Printed, sign: int = 1) -> Digits:
    return sign * number.value, number.last_place


def _number_of(claim: Claim) -> Printed | None:
    if claim.quantity is None and claim.problem is None:  # `stated`
        with suppress(NotANumber):
            return parse_printed(claim.row.printed, is_count=True)
    return claim.number


def _absent(claim: Claim, number: Printed, in_text: set[Digits]) -> Finding:
    sentences = [f"{claim.row.printed} is not in the manuscript."]
    if _digits(number, -1) in in_text:
        sentences.append("Its digits are, with another sign or none.")
    if claim.row.note:
        sentences.append(f"The row's note: {clip(claim.row.note, 200)}")
    return claim.finding("claim-not-in-manuscript", " ".join(sentences))


def _unclaimed(manuscript: Manuscript, found: Mention, times: int) -> Finding:
    around = manuscript.text[max(0, found.start - _CONTEXT) : found.end + _CONTEXT]
    page = manuscript.page_at(found.start)
    remarks = ([f"page {page}"] if page else []) + ([f"{times} times"] if times > 1 else [])
    remark = f" ({', '.join(remarks)})" if remarks else ""
    message = f"{found.text}{remark}: “…{' '.join(around.split())}…”"
    return Finding("number-not-claimed", message, manuscript.file, manuscript.line_at(found.start))
