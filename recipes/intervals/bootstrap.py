"""Percentile intervals that resample whole games.

Every interval starts a fresh generator, so intervals with the same numbers of clusters share
their draws. They are resampled together, in blocks that bound the memory.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recipes.intervals import Numbers
from recipes.intervals.bands import Band, bound_band, own_replicates
from recipes.intervals.generators import GENERATORS, Draw

PERCENTILES = (0.025, 0.975)
DEFAULT_REPLICATES = 1000
OWN_SEED = 260922478

_DRAWS_A_BLOCK = 1 << 16
_REPLICATES_IN_MEMORY = 1 << 23


class Bootstrap(NamedTuple):
    generator: str | None = None
    seed: int | None = None
    replicates: int = DEFAULT_REPLICATES

    @property
    def is_seeded(self) -> bool:
        return self.generator is not None and self.seed is not None


class Clusters(NamedTuple):
    """The games that are resampled, in log order."""

    sums: Numbers
    counts: Numbers


Sample = tuple[Clusters, ...]  # one pool, or the two sides of a contrast


class Interval(NamedTuple):
    lo: float
    hi: float
    bands: tuple[Band, Band] | None = None  # where each bound may fall from another seed


def declared_intervals(samples: Sequence[Sample], bootstrap: Bootstrap) -> list[Interval | None]:
    """The intervals from the release's own generator and seed."""
    assert bootstrap.generator is not None and bootstrap.seed is not None
    generator, seed = GENERATORS[bootstrap.generator], bootstrap.seed
    intervals: list[Interval | None] = [None] * len(samples)
    for index, ordered in _resample(samples, lambda: generator(seed), bootstrap.replicates):
        intervals[index] = Interval(*_bounds(ordered))
    return intervals


def banded_intervals(samples: Sequence[Sample], replicates: int) -> list[Interval | None]:
    """The kit's own intervals, with the band of each bound for a run of `replicates`."""
    own = own_replicates(replicates)
    intervals: list[Interval | None] = [None] * len(samples)
    for index, ordered in _resample(samples, lambda: GENERATORS["numpy-pcg64"](OWN_SEED), own):
        kept = max(1, round(replicates * len(ordered) / own))
        lower, upper = (bound_band(ordered, percentile, kept) for percentile in PERCENTILES)
        intervals[index] = Interval(*_bounds(ordered), bands=(lower, upper))
    return intervals


def _bounds(ordered: Numbers) -> tuple[float, float]:
    """Linear interpolation between neighbours in the sorted replicates."""

    def at(percentile: float) -> float:
        below, fraction = divmod(percentile * (len(ordered) - 1), 1)
        pair = ordered[int(below) : int(below) + 2]
        return float(pair[0] + fraction * (pair[-1] - pair[0]))

    return at(PERCENTILES[0]), at(PERCENTILES[1])


def _resample(
    samples: Sequence[Sample], fresh: Callable[[], Draw], replicates: int
) -> Iterator[tuple[int, Numbers]]:
    """The index and the sorted replicates of each sample that has any."""
    by_size = defaultdict(list)
    for index, sample in enumerate(samples):
        if all(side.counts.any() for side in sample):
            by_size[tuple(len(side.sums) for side in sample)].append(index)
    at_once = max(1, _REPLICATES_IN_MEMORY // replicates)
    for alike in by_size.values():
        for start in range(0, len(alike), at_once):
            batch = alike[start : start + at_once]
            draw = fresh()
            # A contrast draws all of X's replicates, then all of Y's, and subtracts them in pairs.
            x, *y = (
                _replicates(side, draw, replicates)
                for side in zip(*(samples[index] for index in batch), strict=True)
            )
            for index, values in zip(batch, x - y[0] if y else x, strict=True):
                if len(kept := values[~np.isnan(values)]):
                    yield index, np.sort(kept)


def _replicates(batch: Sequence[Clusters], draw: Draw, replicates: int) -> Numbers:
    """Σ sums / Σ counts, a row for each of `batch`. NaN marks a replicate with no event."""
    n = len(batch[0].sums)
    columns = [clusters.sums for clusters in batch] + [clusters.counts for clusters in batch]
    matrix = np.array([_exactly_summable(column) for column in columns]).T
    rows = max(8, _DRAWS_A_BLOCK // n)
    row_starts = np.repeat(np.arange(rows) * n, n)
    totals = np.empty((replicates, len(columns)))
    for start in range(0, replicates, rows):
        size = min(rows, replicates - start) * n
        drawn = draw(n, size)
        drawn += row_starts[:size]
        times_drawn = np.bincount(drawn, minlength=size).reshape(-1, n)
        totals[start : start + rows] = times_drawn.astype(float) @ matrix
    with np.errstate(invalid="ignore"):
        return (totals[:, : len(batch)] / totals[:, len(batch) :]).T


def _exactly_summable(column: Numbers) -> Numbers:
    """Rounded, near the 14th digit, so that any n draws add up with no rounding at all.

    The matrix product then gives the same bits on every machine and in any batch.
    """
    _, exponent = np.frexp(len(column) * float(np.abs(column).max()))
    step = 2.0 ** max(int(exponent) - 52, -1000)
    rounded: Numbers = np.round(column / step) * step
    return rounded
