"""Isotonic regression, by pooling adjacent violators. Importing SciPy's would be a tenth of a small report's time."""

import math
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Floats, Ints


class Pools(NamedTuple):
    starts: Ints
    weights: Floats
    means: Floats  # rising


def isotonic(values: Floats, weights: Floats) -> Pools:
    """Whole falling runs are pooled at once while that gains much. Then the rest are pooled one by one."""
    starts, sums, before = np.arange(len(values)), values * weights, math.inf
    while len(sums) < 0.998 * before:
        means, before = sums / weights, len(sums)
        rises = np.flatnonzero(np.append(True, means[1:] > means[:-1]))
        starts, sums, weights = starts[rises], np.add.reduceat(sums, rises), np.add.reduceat(weights, rises)
    if len(sums) == before:
        return Pools(starts, weights, means)
    pools: list[tuple[int, float, float]] = []
    for start, total, weight in zip(starts.tolist(), sums.tolist(), weights.tolist(), strict=True):
        while pools and pools[-1][1] * weight >= total * pools[-1][2]:
            start, more, heavier = pools.pop()
            total, weight = total + more, weight + heavier
        pools.append((start, total, weight))
    starts, sums, weights = map(np.array, zip(*pools, strict=True))
    return Pools(starts, weights, sums / weights)


def isotonic_rows(shares: Floats, weights: Floats) -> Floats:
    """The fit to each row. Rows are lifted clear of each other, so that one call serves all."""
    lifts = 2.0 * np.arange(len(shares))[:, None]
    pools = isotonic((shares + lifts).ravel(), np.tile(weights, len(shares)))
    return pools.means.repeat(np.diff(pools.starts, append=shares.size)).reshape(shares.shape) - lifts
