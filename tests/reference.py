"""Slow, plain versions of the statistics, written apart from the package."""

import numpy as np
from scipy import stats

Z = stats.norm.ppf(0.975)


def placements(truth, score):
    """DeLong's components, the slow way."""
    wins = np.sign(score[truth == 1][:, None] - score[truth == 0]) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


def delong_variance(*sides):
    return sum(side.var(ddof=1) / len(side) for side in sides)


def logit_interval(value, variance):
    half = Z * np.sqrt(variance) / (value * (1 - value))
    return tuple(stats.logistic.cdf(stats.logistic.ppf(value) + np.array([-half, half])))


def bootstrap_interval(statistic, *columns, resamples=1_000):
    """Percentiles over resampled rows."""
    rows = np.random.default_rng(0).integers(len(columns[0]), size=(resamples, len(columns[0])))
    return tuple(np.quantile([statistic(*(column[at] for column in columns)) for at in rows], [0.025, 0.975]))


def per_class(truth, predicted):
    """Each class's precision, recall, F1 and share of the cases."""
    classes = np.arange(max(truth.max(), predicted.max()) + 1)[:, None]
    actual, said = truth == classes, predicted == classes
    hits, actual, said = ((actual & said).sum(axis=1), actual.sum(axis=1), said.sum(axis=1))
    return {
        "precision": hits / said,
        "recall": hits / actual,
        "f1": 2 * hits / (actual + said),
        "share": actual / len(truth),
    }
