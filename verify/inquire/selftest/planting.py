"""One fault in a temporary copy of the files that it touches, sealed again."""

import csv
import gzip
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import zstandard

from verify.files.compression import compression_of
from verify.files.diagnosis import sha256_of
from verify.files.lines import read_lines
from verify.files.output import copy_files
from verify.inquire.selftest.faults import DIGIT, KINDS, Site, places_in
from verify.release.claims.claim import Claim
from verify.release.claims.table import CLAIMS, COLUMNS
from verify.release.design import DESIGN
from verify.release.manifest import MANIFEST, write_manifest
from verify.release.opened import Release
from verify.release.records import parse_game
from verify.verdict.logs.stage import log_context


class Place(NamedTuple):
    condition: str
    file: str
    line: int


class Fault(NamedTuple):
    kind: str
    change: str
    condition: str | None = None
    game: str | None = None
    ply: int | None = None
    cell: str | None = None


def places_by_kind(release: Release) -> dict[str, list[Place]]:
    found: dict[str, list[Place]] = {name: [] for name in KINDS}
    for condition, design in release.design.conditions.items():
        for file in design.logs:
            for number, line in read_lines(release.folder.files[file], release.max_size):
                game, place = parse_game(line, condition), Place(condition, file, number)
                for name, kind in KINDS.items():
                    if any(True for _ in places_in(game, kind)):
                        found[name].append(place)
    return found


def plant_in_game(
    release: Release, name: str, place: Place, random: Random, copy: Path
) -> tuple[Fault, Release]:
    kind, path = KINDS[name], release.folder.files[place.file]
    faults = []

    def lines() -> Iterator[bytes]:
        for number, line in read_lines(path, release.max_size):
            if number != place.line:
                yield line
                continue
            game = parse_game(line, place.condition)
            ply = random.choice(list(places_in(game, kind)))
            site = Site(game, log_context(release, place.condition, place.file), ply, random)
            assert kind.plant is not None
            faults.append(Fault(name, kind.plant(site), place.condition, game["game"], ply))
            yield from [json.dumps(game).encode()] * kind.copies

    logs = release.design.conditions[place.condition].files
    copy_files(release.folder.files, [DESIGN, *logs], copy)
    opener = {"gzip": gzip.open, "zstd": zstandard.open, None: open}[compression_of(path)]
    with opener(copy / place.file, "wb") as log:  # type: ignore[operator]
        for line in lines():
            log.write(line + b"\n")
    return faults[0], _sealed(release, copy)


def plant_in_claims(
    release: Release, claims: list[Claim], target: Claim, random: Random, copy: Path
) -> tuple[Fault, Release]:
    old = target.row.printed
    at = random.choice([digit.start() for digit in re.finditer("[0-9]", old)])
    new = old[:at] + random.choice([d for d in "0123456789" if d != old[at]]) + old[at + 1 :]
    rows = (each.row._replace(printed=new) if each is target else each.row for each in claims)
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS, *([getattr(row, key) for key in COLUMNS] for row in rows)])
    copy_files(release.folder.files, [DESIGN], copy)
    (copy / CLAIMS).write_bytes(text.getvalue().encode())
    return Fault(DIGIT, f"{old} → {new}", cell=target.row.cell), _sealed(release, copy)


def _sealed(original: Release, copy: Path) -> Release:
    files = (path for path in copy.rglob("*") if path.is_file())
    digests = {path.relative_to(copy).as_posix(): sha256_of(path) for path in files}
    (copy / MANIFEST).write_bytes(write_manifest(digests))
    release = Release.from_folder(copy, original.source)
    release.max_size = original.max_size
    return release
