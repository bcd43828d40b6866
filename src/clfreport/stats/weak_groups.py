"""Tests of whether one group does worse than the others."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtr, ndtri

from clfreport.data.arrays import Floats
from clfreport.stats.intervals import two_sided_p
from clfreport.stats.ranking import SMALL_CLASS, delong, newcombe_variance
from clfreport.stats.steps import Steps


class Shortfall(NamedTuple):
    value: float
    others: float
    p: float  # one-sided

    @property
    def gap(self) -> float:
        return self.others - self.value


def fisher_log_p(hits: float, cases: float, other_hits: float, other_cases: float) -> float:
    """The log of the chance of so few hits in a group, given all the hits: Fisher's exact test, one-sided."""
    k, n, others = round(hits), max(1, round(cases)), max(1, round(other_cases))
    k = min(k, n)
    total, good = n + others, k + min(round(other_hits), others)
    mean = n * good / total
    reach = 12 * math.sqrt(mean * (1 - good / total) * others / total) + 12
    if k > mean + reach:
        return 0
    lower = np.arange(k, max(0, good - others, math.floor(min(k, mean) - reach)), -1, dtype=float)
    ratios = lower * (others - good + lower) / ((good - lower + 1) * (n - lower + 1))  # of each term to the one above
    first = _log_choose(n, k) + _log_choose(others, good - k) - _log_choose(total, good)
    return min(0, first + float(np.logaddexp.reduce(np.append(0, np.log(ratios).cumsum()))))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def in_shares(shares: Floats, sizes: Floats) -> list[Shortfall]:
    """Each group against the rest. `sizes` are effective sample sizes."""
    cases = np.maximum(1, sizes.round())
    hits = (shares * cases).round()
    rest = hits.sum() - hits, cases.sum() - cases
    p = np.exp(list(map(fisher_log_p, hits, cases, *rest, strict=True)))
    return [Shortfall(*map(float, row)) for row in zip(shares, rest[0] / rest[1], p, strict=True)]


def _lower_tail(gap: float, error: float) -> float:
    return two_sided_p(gap, error) / 2 if gap < 0 else 1.0


def in_auc(groups: list[Steps], design_effects: Floats) -> list[Shortfall]:
    """Against the other groups' own AUCs. The pooled AUC is no yardstick: it gains from base rates that differ."""
    aucs, variances = np.array([delong(steps) for steps in groups]).T
    weights = np.array([1 / (1 / steps.positive_size + 1 / steps.negative_size) for steps in groups])
    typical = float(np.average(aucs, weights=weights))
    expected = [newcombe_variance(typical, s.positive_size, s.negative_size) for s in groups]
    small = [min(steps.positive_size, steps.negative_size) for steps in groups] / design_effects < SMALL_CLASS
    variances = np.where(small, np.maximum(variances, expected), variances) * design_effects
    rest = weights.sum() - weights
    others = (weights @ aucs - weights * aucs) / rest
    spread = np.maximum(0, weights**2 @ variances - weights**2 * variances) / rest**2
    return [
        Shortfall(float(auc), float(other), _lower_tail(auc - other, math.sqrt(variance)))
        for auc, other, variance in zip(aucs, others, variances + spread, strict=True)
    ]


def moved_without_scores(rates: Floats, sizes: Floats, shifts: Floats) -> Floats:
    """Recall and specificity after a shift of the threshold in log-odds, if each class's scores were normal."""
    margins = ndtri((rates * sizes + 0.5) / (sizes + 1))
    weights = 1 / (1 / sizes).sum(axis=0)
    separation = np.maximum(0.5, (margins.sum(axis=0) * weights).sum(axis=0) / weights.sum(axis=0))
    return ndtr(margins + np.array([-shifts, shifts]) / separation)
