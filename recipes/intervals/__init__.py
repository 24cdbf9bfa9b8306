"""Intervals that resample whole games."""

from typing import Any

from numpy.typing import NDArray

Numbers = NDArray[Any]
