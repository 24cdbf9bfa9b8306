"""Where a percentile bound falls when the seed is unknown.

A bound from B replicates lies between their k-th and (k+1)-th smallest. Whatever their
distribution, the number of the kit's own M replicates below that k-th smallest is
beta-binomial(M, k, B − k + 1). Its tails give a band that allows for the error of both runs.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from recipes.intervals import Numbers

MISS_RATE = 1e-4


class Band(NamedTuple):
    low: float
    high: float


def own_replicates(replicates: int) -> int:
    """M. Any number gives a valid band; up to B = 250,000 this one widens it by 12% at most."""
    return min(max(4 * replicates, 20_000), 1_000_000)


def bound_band(ordered: Numbers, percentile: float, replicates: int) -> Band:
    """From the kit's own replicates, sorted."""
    k = int(percentile * (replicates - 1)) + 1
    fewest, _ = _count_below(len(ordered), k, replicates)
    _, most = _count_below(len(ordered), min(k + 1, replicates), replicates)
    return Band(float(ordered[max(fewest - 1, 0)]), float(ordered[min(most, len(ordered) - 1)]))


@lru_cache(maxsize=256)
def _count_below(own: int, k: int, replicates: int) -> tuple[int, int]:
    """The beta-binomial's two tail quantiles, from the ratios of its successive terms.

    `scipy.stats.betabinom` gives the same, but takes longer to import than a check takes to run.
    """
    count = np.arange(own, dtype=float)
    ratios = (own - count) * (count + k) / ((count + 1) * (own - count + replicates - k))
    logs = np.concatenate([[0.0], np.cumsum(np.log(ratios))])
    cumulative = np.cumsum(np.exp(logs - logs.max()))
    fewest, most = np.searchsorted(cumulative / cumulative[-1], [MISS_RATE / 2, 1 - MISS_RATE / 2])
    return int(fewest), int(most)
