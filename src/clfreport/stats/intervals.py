"""Ways to put an interval on a value."""

import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from clfreport.data.arrays import Floats
from clfreport.stats.estimate import Confidence, Estimate
from clfreport.stats.tally import effective_size

SEED = 20_070


def generator() -> np.random.Generator:
    """Always the same draws, so that the same input gives the same page."""
    return np.random.default_rng(SEED)


def two_sided_p(difference: float, error: float) -> float:
    return math.erfc(abs(difference) / error / math.sqrt(2)) if error > 0 else float(difference == 0)


def chi_squared_p(freedom: int, value: float) -> float:
    """The upper tail, which is a finite sum for whole degrees of freedom (Abramowitz and Stegun 26.4.4 and 26.4.5)."""
    half = max(value / 2, 1e-300)
    powers = np.arange(freedom % 2 / 2, freedom / 2)
    terms = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return terms + (math.erfc(math.sqrt(half)) if freedom % 2 else 0)


def expit[Number: (float, Floats)](logits: Number) -> Number:
    with np.errstate(over="ignore"):
        return cast(Number, 1 / (1 + np.exp(-logits)))


def logit[Number: (float, Floats)](shares: Number) -> Number:
    with np.errstate(divide="ignore"):
        return cast(Number, np.log(np.divide(shares, 1 - shares)))


def ratio[Number: (float, Floats)](top: Number, bottom: Number) -> Number:
    """NaN where the bottom is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return cast(Number, np.where(bottom > 0, np.divide(top, bottom), np.nan))


def wilson(share: float, size: float, confidence: Confidence) -> Estimate:
    z2, size = confidence.z**2, confidence.worth(size)
    centre = (share * size + z2 / 2) / (size + z2)
    half = math.sqrt(z2 * (size * share * (1 - share) + z2 / 4)) / (size + z2)
    return Estimate.within(share, max(0, centre - half), min(1, centre + half))


class Fit(NamedTuple):
    value: float
    variance: float


class Split(NamedTuple):
    """The total weight of the cases that count towards a proportion, and of those that count against it."""

    hits: float
    misses: float


def proportion(mass: Split, square: Split, confidence: Confidence) -> Estimate:
    """Wilson's interval. `square` is the same split of the squared weights."""
    total = mass.hits + mass.misses
    share = float(mass.hits / total)
    size = effective_size(total, square.hits + square.misses)
    if 0 < share < 1:  # Kish's size is too large when the rarer outcome has the heavier weights
        variance = (square.hits * (1 - share) ** 2 + square.misses * share**2) / total**2
        size = min(size, share * (1 - share) / variance)
    return wilson(share, size, confidence)


def on_logit_scale(value: float, variance: float, confidence: Confidence) -> Estimate:
    if not 0 < value < 1:
        return Estimate(value, value, value)
    half = confidence.z * confidence.error(variance) / (value * (1 - value))
    return Estimate.within(value, expit(logit(value) - half), expit(logit(value) + half))


def wald(value: float, variance: float, confidence: Confidence) -> Estimate:
    half = confidence.z * confidence.error(variance)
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


def from_draws(value: float, draws: Floats, confidence: Confidence, bootstrap: bool = False) -> Estimate:
    """A bootstrap repeats the value's bias. Its draws are moved onto the value, and stretched to undo that bias."""
    draws = np.sort(draws[~np.isnan(draws)])
    if not len(draws):
        return Estimate(float(value))
    tail = int((1 - confidence.level) / 2 * len(draws))
    bias = draws.mean() - value if bootstrap else 0
    return Estimate.within(value, draws[tail] - max(bias, 2 * bias), draws[-1 - tail] - min(bias, 2 * bias))


def resample_cells(mass: Floats, square: Floats, confidence: Confidence) -> Floats:
    """A multinomial bootstrap of counts: one row a replicate. Its cost does not grow with the cases."""
    square = square * confidence.design_effect
    sizes = mass * mass / square
    replicates = int(np.clip(1_500_000 // len(mass), 200, 2_000))
    draws = generator().multinomial(max(1, round(sizes.sum())), sizes / sizes.sum(), replicates)
    return draws * (square / mass)


def holm(p_values: Sequence[float], untested: int = 0) -> list[float]:
    """`untested` counts the tests that could have been chosen too."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * (np.arange(len(order), 0, -1) + untested))
    return [float(p) for p in np.minimum(adjusted, 1)]
