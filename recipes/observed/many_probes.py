"""Total variation over all pairs of many probes, without taking each pair."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import comb, fsum

Answer = Mapping[int, float]  # each live square's p


def distances_by_sorting(probes: Sequence[tuple[int, Answer]]) -> tuple[float, float] | None:
    """The mean across orders, and within an order. Each probe is its order and its answer."""
    by_order = defaultdict(list)
    for order, answer in probes:
        by_order[order].append(answer)
    same_pairs = sum(comb(len(answers), 2) for answers in by_order.values())
    cross_pairs = comb(len(probes), 2) - same_pairs
    if not cross_pairs or not same_pairs:
        return None
    same = fsum(map(_over_all_pairs, by_order.values()))
    cross = _over_all_pairs([answer for _, answer in probes]) - same
    return cross / cross_pairs, same / same_pairs


def _over_all_pairs(answers: Sequence[Answer]) -> float:
    """Among n sorted values, k(n − k) pairs lie across the step after the k-th."""
    return fsum(
        k * (len(answers) - k) * (above - below) / 2
        for square in answers[0]
        for k, (below, above) in enumerate(pairwise(sorted(each[square] for each in answers)), 1)
    )
