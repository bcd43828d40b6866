"""How well scores rank positives above negatives."""

import math
from typing import NamedTuple

import numpy as np

from clfreport import parallel
from clfreport.arrays import Bools, Floats, Ints, dot
from clfreport.inputs.predictions import Sizes
from clfreport.stats.decisions import NO_NEGATIVES, NO_POSITIVES
from clfreport.stats.estimate import Estimate, Undefined
from clfreport.stats.intervals import on_logit_scale, ratio, wilson, z_of
from clfreport.tally import Steps, effective_size

SMALL_CLASS = 100


def check_both_classes(positives: float, negatives: float) -> None:
    if not positives or not negatives:
        raise Undefined(NO_NEGATIVES if positives else NO_POSITIVES)


def delong(steps: Steps) -> tuple[float, float]:
    """The AUC and its variance, from each case's share of wrongly ordered pairs."""
    check_both_classes(steps.positives, steps.negatives)

    def sums(piece: slice) -> tuple[float, float, float]:
        gained, tied = steps.rise(steps.tp, piece), steps.tied[piece]
        above = steps.fp[piece] - tied / 2  # negatives that outrank this step's positives
        below = steps.positives - steps.tp[piece] + gained  # positives that the negatives just above it outrank
        between = steps.rise(steps.fp, piece) - tied
        return (
            dot(gained, above),
            dot(gained, above**2),
            dot(between, below**2) + dot(tied, (below - gained / 2) ** 2),
        )

    wrong, by_positive, by_negative = np.sum(parallel.each(sums, parallel.pieces(len(steps.tp)), len(steps.tp)), axis=0)
    error = wrong / steps.positives / steps.negatives
    spreads = (
        (by_positive / steps.positives / steps.negatives**2, steps.positive_size),
        (by_negative / steps.negatives / steps.positives**2, steps.negative_size),
    )
    variance = sum(max(0, square - error**2) / max(1, size - 1) for square, size in spreads)
    return float(np.clip(1 - error, 0, 1)), float(variance)


def newcombe_variance(auc: float, positives: float, negatives: float) -> float:
    shape = 1 + ((positives + negatives) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    return auc * (1 - auc) * shape / (positives * negatives)


def newcombe(auc: float, positives: float, negatives: float, level: float) -> Estimate:
    """Newcombe (2006), method 5: the AUCs whose own variance would make the observed one plausible."""
    from scipy.optimize import brentq

    def excess(theta: float) -> float:
        return (auc - theta) ** 2 - z_of(level) ** 2 * newcombe_variance(theta, positives, negatives)

    inner = min(max(auc, 1e-14), 1 - 1e-14)
    low = brentq(excess, 0, inner) if auc > 0 else 0
    high = brentq(excess, inner, 1) if auc < 1 else 1
    return Estimate.within(auc, low, high)


def roc_auc(steps: Steps, level: float) -> Estimate:
    auc, variance = delong(steps)
    estimate = on_logit_scale(auc, variance, level)
    if min(steps.positive_size, steps.negative_size) < SMALL_CLASS or not variance:
        return estimate.widened(newcombe(auc, steps.positive_size, steps.negative_size, level))
    return estimate


def average_precision(steps: Steps, level: float) -> Estimate:
    """The step sum, with the logit interval of Boyd, Eng and Page (2013)."""
    if not steps.positives:
        raise Undefined(NO_POSITIVES)

    def area(piece: slice) -> float:
        return dot(steps.rise(steps.tp, piece), steps.tp[piece] / (steps.tp[piece] + steps.fp[piece]))

    value = min(1.0, sum(parallel.each(area, parallel.pieces(len(steps.tp)), len(steps.tp))) / steps.positives)
    if value > 1 - 1e-12:
        return wilson(1.0, steps.positive_size, level)
    return on_logit_scale(value, value * (1 - value) / steps.positive_size, level)


def tie_bound(steps: Steps, binned_scores: Floats) -> float:
    """The most that binning can have moved the AUC: half the share of pairs that tie within a bin."""
    binned = np.isin(steps.threshold, binned_scores)
    return float(steps.gained[binned] @ steps.tied[binned] / 2 / steps.positives / steps.negatives)


class Overlap(NamedTuple):
    """Row by row, the wrongly ordered pairs. Negatives under every positive are in none, and are left out."""

    positives: Ints
    negatives: Ints  # by ascending score
    first: Ints  # for each positive, where the negatives that tie with it begin and end
    last: Ints

    @classmethod
    def of(cls, scores: Floats, is_positive: Bools) -> "Overlap":
        positives = np.flatnonzero(is_positive)
        positives = positives[scores[positives].argsort()]
        negatives = np.flatnonzero((scores >= scores[positives[0]]) & ~is_positive)
        negatives = negatives[scores[negatives].argsort()]
        others, own = scores[negatives], scores[positives]
        return cls(positives, negatives, others.searchsorted(own), others.searchsorted(own, "right"))

    def above_positives(self, mass: Floats) -> Floats:
        """For each positive, the mass of the negatives that outrank it; a tie counts half."""
        below = np.append(0, np.cumsum(mass[self.negatives]))
        return below[-1] - (below[self.first] + below[self.last]) / 2

    def below_negatives(self, mass: Floats) -> Floats:
        size, own = len(self.negatives) + 1, mass[self.positives] / 2
        return np.cumsum(np.bincount(self.first, own, size) + np.bincount(self.last, own, size))[:-1]


def row_mass(rows: int, sizes: Sizes | None) -> Floats:
    return np.ones(rows) if sizes is None else sizes.mass


def influence(scores: Floats, truth: Ints, sizes: Sizes | None) -> Floats:
    """How much one unit of each row's weight takes from the AUC."""
    overlap, mass = Overlap.of(scores, truth == 1), row_mass(len(truth), sizes)
    result = np.zeros(len(truth))
    result[overlap.positives] = overlap.above_positives(mass)
    result[overlap.negatives] = overlap.below_negatives(mass)
    return result / math.prod(np.bincount(truth, mass))


def variance_from(influences: Floats, truth: Ints, sizes: Sizes | None) -> float:
    """DeLong's variance: the spread of the rows' influences within each true class."""
    mass = row_mass(len(truth), sizes)
    square = mass if sizes is None else sizes.square
    totals, squares = np.bincount(truth, mass), np.bincount(truth, square)
    means = np.nan_to_num(ratio(np.bincount(truth, mass * influences), totals))
    spreads = np.bincount(truth, square * (influences - means[truth]) ** 2)
    size = np.array([effective_size(*pair) for pair in zip(totals, squares, strict=True)])
    return float(spreads @ (size / np.maximum(1, size - 1)))
