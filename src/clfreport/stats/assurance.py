"""Thresholds that will meet a target on new cases, at the report's level of confidence."""

import math

import numpy as np
lazy from scipy.special import bdtr, betainc

from clfreport.data.arrays import Floats
from clfreport.stats.estimate import Confidence
from clfreport.stats.steps import Steps

STARTS = (1, 3, 10, 30)  # times the fewest alerts that could pass
MOST_TESTS = 3_000


def fewest_cases(target: float, risk: float) -> float:
    """With fewer, even a clean record could be luck."""
    return math.ceil(math.log(risk) / math.log(target)) if target < 1 else math.inf


def _most_errors(size: float, target: float, confidence: Confidence) -> float | None:
    """The largest share of errors that would be very unlikely if the rate of success were only the target."""
    size = math.floor(confidence.worth(size) + 1e-9)
    if size < fewest_cases(target, 1 - confidence.level):
        return None
    expected = size * (1 - target)
    tried = np.arange(max(0, math.floor(expected - 8 * math.sqrt(expected))), math.ceil(expected) + 1)
    return float(tried[bdtr(tried, size, 1 - target) <= 1 - confidence.level].max(initial=0) / size)


def for_recall(steps: Steps, target: float, confidence: Confidence) -> int | None:
    """The step of the k-th lowest positive, for the largest k that is very likely below the target's quantile."""
    missed = _most_errors(steps.positive_size, target, confidence)
    if missed is None:
        return None
    return min(int(steps.tp.searchsorted((1 - missed - 1e-12) * steps.positives)), len(steps.tp) - 1)


def _last_within(running: Floats, total: float, share: float | None) -> int | None:
    step = -1 if share is None else int(running.searchsorted((share + 1e-12) * total, "right")) - 1
    return step if step >= 0 else None


def for_specificity(steps: Steps, target: float, confidence: Confidence) -> int | None:
    return _last_within(steps.fp, steps.negatives, _most_errors(steps.negative_size, target, confidence))


def for_flagged(steps: Steps, most: float, confidence: Confidence) -> int | None:
    total = steps.positives + steps.negatives
    size = total**2 / (steps.positives**2 / steps.positive_size + steps.negatives**2 / steps.negative_size)
    return _last_within(steps.tp + steps.fp, total, 1 if most >= 1 else _most_errors(size, 1 - most, confidence))


def for_precision(steps: Steps, target: float, confidence: Confidence) -> int | None:
    """Binomial tests down the thresholds in a fixed order, from a few starts that share the risk."""
    kept, risk = steps.thinned(MOST_TESTS), (1 - confidence.level) / len(STARTS)
    tp, fp = steps.tp[kept], steps.fp[kept]
    squares = tp * steps.positives / steps.positive_size + fp * steps.negatives / steps.negative_size
    alerts = confidence.worth(1) * (tp + fp) ** 2 / squares
    # Each step ends on a positive by its making, so that one is no evidence.
    hits, misses = alerts * tp / (tp + fp) - 1, alerts * fp / (tp + fp)
    passes = (hits > 0) & (betainc(np.maximum(hits, 1e-9), misses + 1, target) <= risk)
    ends = []
    for times in STARTS:
        start = int(np.argmax(np.append(alerts > times * fewest_cases(target, risk), True)))
        run = int(np.argmin(np.append(passes[start:], False)))
        ends += [int(kept[start + run - 1])] if run else []
    return max(ends, default=None)
