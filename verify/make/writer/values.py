"""Values as csv, pandas and Parquet hand them over. How a table stores one is no fault."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from os import PathLike, fspath
from typing import Any

import numpy as np

from recipes.grammar.options import nearest
from verify.release.validation import schema
from verify.terms.errors import VerifyError
from verify.terms.phrases import quote

_INTEGERS = ("ply", "seed", "order", "games", "model_white", "max_plies", "replicates")
_BOOLEANS = ("truncated", "substituted", "beliefs", "simulated")
_MAY_BE_EMPTY = ("raw", "belief", "candidates", "other")  # A model may have written nothing.
_WHOLE = re.compile(r"[-+]?[0-9]{1,300}")
_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_EXACT_FLOATS = 2**53


def keys_of(part: str) -> Collection[str]:
    """Those that the format gives a ply, a belief or a probe."""
    known: Collection[str] = schema("game")["$defs"][part]["properties"]
    return known


def given(values: object, known: Collection[str], place: str) -> dict[str, Any]:
    """Without what is missing. A mistyped key would be a check that silently never runs."""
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
        record[key] = _boolean(value, key, place) if key in _BOOLEANS else value
    return record


def present(place: str, **values: object) -> dict[str, Any]:
    return given(values, values, place)


def plain(value: Any) -> Any:
    """In JSON's own types as far as it has any, with None for NaN and `pandas.NA`."""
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
        return [plain(each) for each in value]
    if hasattr(value, "items"):  # A row of a data frame is no Mapping.
        return {plain(key): plain(each) for key, each in value.items()}
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if type(value).__name__ in ("NAType", "NaTType"):  # The kit does not depend on pandas.
        return None
    return fspath(value) if isinstance(value, PathLike) else value


def number(value: Any) -> Any:
    """Text that spells a number or a gap is that; anything else stays."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    if text.lower() in ("", "nan"):
        return None
    if _WHOLE.fullmatch(text):
        return int(text)
    return float(text) if _NUMBER.fullmatch(text) else value


def integer(value: Any, key: str, place: str) -> int:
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
    """A table gives a name that is all digits as a number."""
    value = plain(value)
    if type(value) is float and value.is_integer():
        value = int(value)
    return str(value) if type(value) is int else value


def _boolean(value: Any, key: str, place: str) -> bool:
    read = number(value)
    if isinstance(read, str):
        read = {"true": True, "false": False}.get(read.strip().lower())
    if read not in (True, False):
        raise VerifyError(f"`{key}` in {place} is {quote(value)}, but must be true, false, 1 or 0.")
    return bool(read)
