from itertools import combinations
from statistics import fmean

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from recipes.observed.responses import Probe, probe_distances

PROBES = st.builds(
    lambda order, p: Probe("well_formed", order, {0: p, 1: (1 - p) / 2, 2: (1 - p) / 2}),
    st.integers(0, 2),
    st.sampled_from([0, 0.5, 1]) | st.floats(0, 1),
)


@given(st.lists(PROBES, min_size=1, max_size=30))
def test_few_probes_or_many_give_the_mean_over_their_pairs(probes):
    distances = {True: [], False: []}
    for x, y in combinations(probes, 2):
        distances[x.order == y.order].append(sum(abs(x.named[s] - y.named[s]) for s in x.named) / 2)
    cross, same = distances[False], distances[True]
    expected = approx((fmean(cross), fmean(same)), abs=1e-12) if cross and same else None
    assert probe_distances(probes) == expected


def test_many_probes_with_no_order_repeated_are_not_scoreable():
    assert probe_distances([Probe("well_formed", order, {0: 1}) for order in range(20)]) is None
