"""Ways to put an interval on a value."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np

from clfreport.arrays import Floats
from clfreport.stats.estimate import Estimate, Undefined
from clfreport.tally import effective_size

SEED = 20_070


def generator() -> np.random.Generator:
    """Always the same draws, so that the same input gives the same page."""
    return np.random.default_rng(SEED)


@cache
def z_of(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


def two_sided_p(difference: float, error: float) -> float:
    return math.erfc(abs(difference) / error / math.sqrt(2)) if error > 0 else float(difference == 0)


def expit(logits: Any) -> Any:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits))


def logit(shares: Any) -> Any:
    with np.errstate(divide="ignore"):
        return np.log(np.divide(shares, 1 - shares))


def ratio(top: Any, bottom: Any) -> Any:
    """NaN where the bottom is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(bottom > 0, np.divide(top, bottom), np.nan)


def wilson(share: float, size: float, level: float) -> Estimate:
    z2 = z_of(level) ** 2
    centre = (share * size + z2 / 2) / (size + z2)
    half = math.sqrt(z2 * (size * share * (1 - share) + z2 / 4)) / (size + z2)
    return Estimate.within(share, max(0, centre - half), min(1, centre + half))


def proportion(hits: tuple[float, float], misses: tuple[float, float], level: float, empty: str) -> Estimate:
    """Wilson's interval. `hits` and `misses` are each (total weight, total squared weight)."""
    total = hits[0] + misses[0]
    if total <= 0:
        raise Undefined(empty)
    share = float(hits[0] / total)
    size = effective_size(total, hits[1] + misses[1])
    if 0 < share < 1:  # Kish's size is too large when the rarer outcome has the heavier weights
        variance = (hits[1] * (1 - share) ** 2 + misses[1] * share**2) / total**2
        size = min(size, share * (1 - share) / variance)
    return wilson(share, size, level)


def on_logit_scale(value: float, variance: float, level: float) -> Estimate:
    if not 0 < value < 1:
        return Estimate(value, value, value)
    half = z_of(level) * math.sqrt(variance) / (value * (1 - value))
    return Estimate.within(value, expit(logit(value) - half), expit(logit(value) + half))


def wald(value: float, variance: float, level: float) -> Estimate:
    half = z_of(level) * math.sqrt(variance)
    return Estimate.within(value, value - half, value + half)


def combine(terms: Sequence[tuple[float, Estimate]]) -> Estimate:
    """A weighted sum of independent estimates, by recovering each one's variance from its limits (MOVER)."""
    value = down = up = 0.0
    for weight, estimate in terms:
        middle, *limits = (weight * part for part in estimate.parts)
        value += middle
        down += (middle - min(limits)) ** 2
        up += (max(limits) - middle) ** 2
    return Estimate(value, value - math.sqrt(down), value + math.sqrt(up))


def from_draws(value: Any, draws: Floats, level: float, bootstrap: bool = False) -> Estimate:
    """A bootstrap repeats the value's bias. Its draws are moved onto the value, and stretched to undo that bias."""
    draws = np.sort(draws[~np.isnan(draws)])
    if not len(draws):
        return Estimate(float(value))
    tail = int((1 - level) / 2 * len(draws))
    bias = draws.mean() - value if bootstrap else 0
    return Estimate.within(value, draws[tail] - max(bias, 2 * bias), draws[-1 - tail] - min(bias, 2 * bias))


def resample_cells(mass: Floats, square: Floats) -> Floats:
    """A multinomial bootstrap of counts: one row a replicate. Its cost does not grow with the cases."""
    sizes = mass * mass / square
    replicates = int(np.clip(1_500_000 // len(mass), 200, 2_000))
    draws = generator().multinomial(max(1, round(sizes.sum())), sizes / sizes.sum(), replicates)
    return draws * (square / mass)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(adjusted, 1)]
