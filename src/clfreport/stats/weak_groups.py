"""Tests of whether one group does worse than the others."""

import math
from typing import NamedTuple

import numpy as np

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


def in_shares(shares: Floats, sizes: Floats) -> list[Shortfall]:
    """Fisher's exact test of each group against the rest. `sizes` are effective sample sizes."""
    from scipy.stats import hypergeom

    cases = np.maximum(1, sizes.round())
    hits = (shares * cases).round()
    others = (hits.sum() - hits) / (cases.sum() - cases)
    if cases.min() > 5_000:  # the exact sum grows with the cases, and adds nothing here
        pooled = hits.sum() / cases.sum()
        errors = np.sqrt(pooled * (1 - pooled) * (1 / cases + 1 / (cases.sum() - cases)))
        p = np.array([_lower_tail(*pair) for pair in zip(shares - others, errors, strict=True)])
    else:
        p = hypergeom.cdf(hits, cases.sum(), hits.sum(), cases)
    return [Shortfall(*map(float, row)) for row in zip(shares, others, p, strict=True)]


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
    from scipy.special import ndtr, ndtri

    margins = ndtri((rates * sizes + 0.5) / (sizes + 1))
    separation = max(0.5, float(np.average(margins.sum(axis=0), weights=1 / (1 / sizes).sum(axis=0))))
    return ndtr(margins + np.array([-shifts, shifts]) / separation)
