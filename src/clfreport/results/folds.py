"""Each fold's results, and their mean."""

import math
from functools import cache, cached_property

from clfreport.data import parallel, wording
from clfreport.data.arrays import Labels, rows_by_code
from clfreport.results.model import ModelResult
from clfreport.stats.estimate import Estimate
from clfreport.stats.intervals import combine

MATERIAL_GAP = 0.02  # between the pooled AUC and the folds' mean
LEAST_DEFINED = 0.8  # the share of the folds that a mean needs


class Folds:
    def __init__(self, whole: ModelResult, folds: Labels) -> None:
        self.whole, self.mean = whole, cache(self._mean)
        rows = dict(zip(folds.names, rows_by_code(folds.codes, len(folds.names)), strict=True))
        self.each = {
            name: whole.part(rows[name]) for name in sorted(rows, key=wording.natural_order) if len(rows[name])
        }
        self.metrics = [name for name, metric in whole.metrics.items() if metric.topic in ("main", "ranking")]
        self.metrics += [name for name in ("brier", "log_loss") if name in whole.metrics]

    def _mean(self, metric: str) -> Estimate:
        """No narrower than the pooled interval, since folds may share cases or clusters."""
        found = parallel.each(lambda fold: fold[metric], self.each.values(), len(self.whole.sample.truth))
        estimates = [estimate for estimate in found if estimate.low is not None]
        if len(estimates) < LEAST_DEFINED * len(self.each) or not self.whole.has(metric):
            return Estimate(None, reason=self.whole[metric].reason or "too many folds lack it")
        mean = combine([(1 / len(estimates), estimate) for estimate in estimates])
        pooled, low, high = self.whole[metric].parts
        moved = self.whole[metric].map(lambda end: end + mean.parts[0] - pooled)
        least, most = (0 if low >= 0 else -1), (1 if high <= 1 else math.inf)
        value, low, high = mean.widened(moved).parts
        return Estimate.within(value, max(low, least), min(high, most))

    @cached_property
    def disagree(self) -> bool:
        """Whether the folds' scores are on such different scales that pooling them misleads."""
        pooled, mean = self.whole[self.whole.task.auc].value, self.mean(self.whole.task.auc)
        if pooled is None or mean.value is None:
            return False
        value, low, high = mean.parts
        return abs(pooled - value) >= MATERIAL_GAP and not low <= pooled <= high
