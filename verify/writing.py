"""Write outputs safely.

An output appears whole or not at all. JSON follows RFC 8259, and text in a CSV file cannot be run
as a formula.
"""

import csv
import io
import json
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from verify.findings import VerifyError
from verify.text import escape_controls

_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]++|\\.)*+"|Infinity|NaN')
# A release may hold 1e999, which is read as infinity, and so is written back.
_SPELLINGS = {"Infinity": "1e999", "NaN": "null"}
_NUMBER = re.compile(r"[+-]?[0-9][0-9.,]*(e[+-]?[0-9]+)?(%|pp|×|x)?")


@contextmanager
def written_aside(target: Path) -> Iterator[Path]:
    """Give a path at which to make a file or folder. On success, it replaces the target."""
    target = Path(os.path.realpath(target))
    aside = target.parent / f".{target.name}.{secrets.token_hex(4)}.partial"
    try:
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise VerifyError(f"{target} is a device or a pipe. Name a regular file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield aside
        if aside.is_dir() and target.is_dir():
            target.rmdir()  # Windows renames onto no folder, not even an empty one.
        aside.replace(target)
    except OSError as error:
        raise VerifyError(f"{target} cannot be written: {error.strerror or error}.") from None
    finally:
        if aside.is_dir():
            shutil.rmtree(aside, ignore_errors=True)
        elif aside.exists():
            aside.unlink()


def write_whole(target: Path, content: bytes | str) -> None:
    """Write a file, so that it appears whole or not at all."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    with written_aside(target) as aside:
        aside.write_bytes(data)


def copy_files(paths: Mapping[str, Path], names: Iterable[str], target: Path) -> None:
    """Copy the named files into the folder `target`, each under its name."""
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(paths[name], target / name)


def require_vacant(folder: Path) -> None:
    """Raise VerifyError unless the folder is absent or empty."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise VerifyError(f"{folder} is there already and is not an empty folder. Name another.")


def require_distinct(output: Path, inputs: Iterable[str]) -> None:
    """Raise VerifyError if the output would replace an input, or a file read from its folder."""
    in_folder = ("claims.csv", "conclusions.csv", "release.json")
    for source in map(Path, inputs):
        read = [source / name for name in in_folder] if source.is_dir() else [source]
        if output.exists() and any(path.exists() and output.samefile(path) for path in read):
            raise VerifyError(f"{output} is read by this command. Write to another file.")


def json_text(document: object, **layout: Any) -> str:
    """Return a document as JSON, without the `Infinity` and `NaN` that RFC 8259 forbids."""
    text = json.dumps(document, **layout)
    if not any(constant in text for constant in _SPELLINGS):
        return text
    return _STRING_OR_CONSTANT.sub(lambda found: _SPELLINGS.get(found[0], found[0]), text)


def write_csv(rows: Iterable[Sequence[object]]) -> str:
    """Return rows as CSV, in which no text can be run as a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if not isinstance(value, str):
        return value
    text = escape_controls(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
