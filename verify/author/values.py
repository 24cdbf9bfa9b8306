"""Turn the values that csv, pandas and Parquet give into those of the format.

How a table stores a value is no fault of the logs, so it is undone here. What the model itself
wrote is left as it is, even where it is wrong.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from os import PathLike, fspath
from typing import Any

import numpy as np

from recipes.grammar.options import nearest
from recipes.observed.responses import find_payload, read_belief, read_probe
from replay.board import OPPONENT, PIECES, squares_of
from replay.position import Position
from verify.findings import VerifyError
from verify.play.replies import as_payload, is_pair
from verify.release.validation import InvalidJson, Record, decode_exactly, keys_of
from verify.text import quote
from verify.verdict.stored import content_fault

_INTEGERS = ("ply", "seed", "order", "games", "model_white", "max_plies", "replicates")
_BOOLEANS = ("truncated", "substituted", "beliefs", "simulated")
_MAY_BE_EMPTY = ("raw", "belief", "candidates", "other")  # A model may have written nothing.
_WHOLE = re.compile(r"[-+]?[0-9]{1,300}")
_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_EXACT_FLOATS = 2**53


def given(values: object, known: Collection[str], place: str) -> dict[str, Any]:
    """Return a mapping's values in the format's types, leaving out those that are missing.

    An unknown key is refused, since a mistyped key would be a check that silently never runs.
    """
    try:
        values = plain(values)
    except RecursionError:
        raise VerifyError(f"A value in {place} is nested too deeply, or holds itself.") from None
    if not isinstance(values, Mapping):
        raise VerifyError(f"Expected a mapping for {place}, not a {type(values).__name__}.")
    record = {}
    for key, value in values.items():
        if key not in known:
            hint = nearest(str(key), known)
            raise VerifyError(f"{quote(str(key))} is not known in {place}. {hint}")
        if value is None or (value == "" and key not in _MAY_BE_EMPTY):
            continue
        if key in _INTEGERS + _BOOLEANS and number(value) is None:  # `csv` writes NaN as text.
            continue
        if key in _INTEGERS:
            value = integer(value, key, place)
        elif key in _BOOLEANS:
            value = _boolean(value, key, place)
        record[key] = value
    return record


def present(place: str, **values: object) -> dict[str, Any]:
    """Return keyword arguments in the format's types, leaving out those that are missing."""
    return given(values, values, place)


def plain(value: Any) -> Any:
    """Convert a value to JSON's types where possible. NaN and `pandas.NA` become None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float | Decimal):
        return None if value != value else float(value)
    if isinstance(value, np.floating):
        return plain(float(str(value)))  # A float32 of 0.6 widens to 0.6000000238.
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return plain(list(value) if value.ndim else value[()])
    if isinstance(value, list | tuple):
        return [plain(member) for member in value]
    if hasattr(value, "items"):  # A row of a data frame is no Mapping.
        return {plain(key): plain(member) for key, member in value.items()}
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if type(value).__name__ in ("NAType", "NaTType"):  # The kit does not depend on pandas.
        return None
    return fspath(value) if isinstance(value, PathLike) else value


def number(value: Any) -> Any:
    """Read text that spells a number, or None for blank text and "nan". Other values stay."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    if text.lower() in ("", "nan"):
        return None
    if _WHOLE.fullmatch(text):
        return int(text)
    return float(text) if _NUMBER.fullmatch(text) else value


def integer(value: Any, key: str, place: str) -> int:
    """Read a value as an integer, or raise VerifyError that names its key and place."""
    read = number(value)
    if isinstance(read, int) and not isinstance(read, bool):
        return read
    if not isinstance(read, float) or not read.is_integer():
        raise VerifyError(f"`{key}` in {place} is {quote(value)}, but must be an integer.")
    if abs(read) >= _EXACT_FLOATS:
        raise VerifyError(
            f"`{key}` in {place} is {quote(value)}, a float so large that it may have lost its "
            "last digits. Read that column as text, or as integers."
        )
    return int(read)


def name_of(value: Any) -> Any:
    """Return a name as text. A table gives a name that is all digits as a number."""
    value = plain(value)
    if type(value) is float and value.is_integer():
        value = int(value)
    return str(value) if type(value) is int else value


def convert_response(response: object, part: str, place: str, position: Position | None) -> Record:
    """Turn a belief or probe, as a table stored it, into the format's record.

    An odd shape is taken for the table's doing, unless `raw` or the status shows that the model
    wrote it so.
    """
    if isinstance(response, str):
        return {"raw": response}
    record = given(response, keys_of(part), f"the {part} of {place}")
    if "candidates" not in record and "other" not in record:
        return record
    read = _with_numbers(as_payload(_unstored(record)), written=None)
    if isinstance(record.get("raw"), str):
        written = find_payload(record["raw"])
        for reading in chain([read], _as_written(record, written)):
            if "candidates" in reading and not content_fault(reading, written):
                return reading
        return read
    if record.get("status") == "incoherent":
        # The status says nothing of the spelling where the numbers are incoherent anyway.
        is_explained = "text" not in record and _is_incoherent(read, part, position)
        return read if is_explained else as_payload(record)
    return read


def _boolean(value: Any, key: str, place: str) -> bool:
    read = number(value)
    if isinstance(read, str):
        read = {"true": True, "false": False}.get(read.strip().lower())
    if read not in (True, False):
        raise VerifyError(f"`{key}` in {place} is {quote(value)}, but must be true, false, 1 or 0.")
    return bool(read)


def _as_written(record: Record, written: Record | None) -> Iterator[Record]:
    """Yield the shapes in which a model may have written a response, the stored one last."""
    for shape in (as_payload(_unstored(record)), as_payload(record), _unstored(record), record):
        yield _with_numbers(shape, written)
    yield record


def _unstored(record: Record) -> Record:
    """Undo the ways in which tables store candidates.

    A CSV file holds them as JSON text. Parquet gives every row each square that any row names, or
    gives a mapping as its pairs.
    """
    candidates = record.get("candidates")
    if isinstance(candidates, str) and candidates[:1] in ("[", "{"):
        with suppress(InvalidJson):
            return _unstored(record | {"candidates": decode_exactly(candidates)})
    if isinstance(candidates, dict):
        stated = {square: p for square, p in candidates.items() if number(p) is not None}
        is_all_padding = candidates and not stated and record.get("status") == "malformed"
        return record | {"candidates": None if is_all_padding else stated}
    if isinstance(candidates, list) and "other" not in record:
        for entry in candidates:
            if is_pair(entry) and str(entry[0]).lower() == "other":
                rest = [candidate for candidate in candidates if candidate is not entry]
                return record | {"candidates": rest, "other": entry[1]}
    return record


def _with_numbers(record: Record, written: Record | None) -> Record:
    """Read probabilities given as text, except those that the model wrote as text in `written`."""
    written = written or {}
    own = written.get("candidates")
    own_pairs = []
    if type(own) is list:
        own_pairs = [(entry.get("square"), entry["p"]) for entry in own if _has_p(entry)]

    def with_number(entry: Any) -> Any:
        if not _has_p(entry) or (entry.get("square"), entry["p"]) in own_pairs:
            return entry
        return entry | {"p": number(entry["p"])}

    read = dict(record)
    candidates = record.get("candidates")
    if isinstance(candidates, list):
        read["candidates"] = [with_number(entry) for entry in candidates]
    elif candidates == "":
        del read["candidates"]
    if "other" in record and record["other"] != written.get("other"):
        read["other"] = number(record["other"])
    return {key: value for key, value in read.items() if value is not None}


def _has_p(entry: object) -> bool:
    return isinstance(entry, dict) and "p" in entry


def _is_incoherent(response: Record, part: str, position: Position | None) -> bool:
    """Tell whether the check would call a belief or probe incoherent in this position."""
    if position is None or "candidates" not in response:
        return False
    opponent = OPPONENT[position.turn]
    if part == "probe":
        status = read_probe(response, 0, squares_of(position.board, opponent)).status
    else:
        status = read_belief(response, position.board, PIECES[opponent]).status("incoherent")
    return status == "incoherent"
