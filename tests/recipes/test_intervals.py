import random

import numpy as np
import pytest
import scipy.stats
from pytest import approx

from recipes.intervals import (
    GENERATORS,
    MISS_RATE,
    Bootstrap,
    Clusters,
    banded_intervals,
    bound_band,
    declared_intervals,
    own_replicates,
)
from recipes.paper.feasibility import RECIPE as FEASIBILITY


def clusters(n, seed=0):
    generator = np.random.default_rng(seed)
    counts = generator.integers(1, 60, n).astype(float)
    return Clusters(generator.normal(0.02, 0.1, n) * counts, counts)


def by_definition(sample, draw, replicates):
    sides = []
    for sums, counts in sample:
        drawn = np.array([draw(len(sums)) for _ in range(replicates * len(sums))])
        drawn = drawn.reshape(replicates, -1)
        with np.errstate(invalid="ignore"):
            sides.append(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1))
    return np.nanpercentile(sides[0] - (sides[1] if len(sides) > 1 else 0), [2.5, 97.5])


@pytest.mark.parametrize(("n", "replicates"), [(2, 50), (37, 999), (150, 3000)])
def test_an_interval_equals_scipys(n, replicates):
    sample = clusters(n)
    theirs = scipy.stats.bootstrap(
        sample,
        lambda sums, counts, axis: sums.sum(axis) / counts.sum(axis),
        paired=True,
        n_resamples=replicates,
        method="percentile",
        rng=np.random.default_rng(7),
    )
    [ours] = declared_intervals([(sample,)], Bootstrap("numpy-pcg64", 7, replicates))
    assert ours[:2] == approx(tuple(theirs.confidence_interval), abs=1e-13)


@pytest.mark.parametrize("sizes", [(1,), (8,), (33,), (5, 64), (300, 7)])
@pytest.mark.parametrize("generator", GENERATORS)
def test_either_generator_equals_its_slow_definition(generator, sizes):
    sample = tuple(clusters(n, seed=n) for n in sizes)
    slow = random.Random(41).randrange
    if generator == "numpy-pcg64":
        slow = np.random.default_rng(41).integers
    [ours] = declared_intervals([sample], Bootstrap(generator, 41, 251))
    assert ours[:2] == approx(by_definition(sample, slow, 251), abs=1e-13)


def test_a_replicate_with_no_event_is_dropped_with_its_pair():
    sample = (Clusters(np.array([1.0, 0, 3]), np.array([2.0, 0, 4])), clusters(9))
    [ours] = declared_intervals([sample], Bootstrap("python-random", 3, 400))
    assert ours[:2] == approx(by_definition(sample, random.Random(3).randrange, 400), abs=1e-13)


def test_numpys_stream_is_still_the_one_that_releases_were_sealed_with():
    assert GENERATORS["numpy-pcg64"](7)(100, 8).tolist() == [94, 62, 68, 89, 57, 77, 83, 22]


def test_an_interval_has_the_same_bits_alone_and_in_a_batch():
    samples = [(clusters(n, seed),) for seed in range(9) for n in (40, 41)]
    bootstrap = Bootstrap("numpy-pcg64", 1, 500)
    alone = [declared_intervals([sample], bootstrap)[0] for sample in samples]
    assert declared_intervals(samples, bootstrap) == alone


@pytest.mark.parametrize(("percentile", "k"), [(0.025, 25), (0.975, 975)])
def test_a_band_has_the_ranks_of_the_beta_binomial(percentile, k):
    own = 20_000
    fewest = scipy.stats.betabinom(own, k, 1000 - k + 1).ppf(MISS_RATE / 2)
    most = scipy.stats.betabinom(own, k + 1, 1000 - k).ppf(1 - MISS_RATE / 2)
    assert bound_band(np.arange(1.0, own + 1), percentile, 1000) == (fewest, most + 1)


def test_the_kit_resamples_more_than_the_release_did():
    assert [own_replicates(b) for b in (1, 10_000, 10**6)] == [20_000, 40_000, 10**6]


def test_bounds_from_other_seeds_fall_within_their_bands():
    sample = (clusters(30),)
    [own] = banded_intervals([sample], 300)
    for seed in range(100):
        [theirs] = declared_intervals([sample], Bootstrap("python-random", seed, 300))
        assert all(low <= x <= high for x, (low, high) in zip(theirs[:2], own.bands, strict=True))


@pytest.mark.parametrize(
    ("lo", "hi", "label"),
    [
        (2e-12, 1, "replicates"),
        (1e-12, 1, "unresolved"),
        (-1, -1e-12, "unresolved"),
        (-1, -2e-12, "contradicts"),
    ],
)
def test_a_bound_within_a_trillionth_of_zero_is_zero(lo, hi, label):
    assert FEASIBILITY.fields["label"].from_bounds(lo, hi, {"margin": -0.15}) == label


def test_the_kits_own_interval_is_the_same_every_time():
    sample = (clusters(9),)
    assert banded_intervals([sample], 200) == banded_intervals([sample], 200)
