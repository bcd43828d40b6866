"""Every pair of models, compared."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from clfreport.data.arrays import Floats
from clfreport.data.caching import cached_property
from clfreport.results.model import ModelResult
from clfreport.stats import compare, grades
from clfreport.stats.compare import Difference, Joint
from clfreport.stats.decisions import Formula
from clfreport.stats.estimate import Confidence, Estimate, Undefined
from clfreport.stats.intervals import holm
from clfreport.stats.metrics import COST

BY_DELTA = ("main", "ranking", "rates", "weighted", "rare")  # topics whose influences are true derivatives
MATERIAL_GAP = 0.01  # of a metric that runs to 1
MATERIAL_COST = 0.05  # of the cost


def margin(model: ModelResult, metric: str) -> float:
    """The smallest gap that matters."""
    return MATERIAL_COST * (model[metric].value or 1) if metric == COST else MATERIAL_GAP


class Comparison:
    """Differences are a minus b."""

    def __init__(self, a: ModelResult, b: ModelResult) -> None:
        self.a, self.b, self.paired = a, b, a.sample is b.sample
        self.metrics = {metric: self.difference(metric) for metric in a.task.tests}
        self.disagreement = self.joint.disagreement if self.paired else None
        for large in ("joint", "_both_scored"):  # there may be hundreds of pairs
            vars(self).pop(large, None)

    @cached_property
    def joint(self) -> Joint:
        return Joint(self.a.sample, self.a.predicted, self.b.predicted, len(self.a.classes))

    @cached_property
    def _both_scored(self) -> tuple[ModelResult, ModelResult]:
        unscored = [model.model.unscored for model in (self.a, self.b) if model.model.unscored is not None]
        if not unscored:
            return self.a, self.b
        rows = ~np.any(unscored, axis=0)
        if not rows.any():
            raise Undefined("no case has a score from both")
        return self.a.part(rows), self.b.part(rows)

    def difference(self, metric: str) -> Difference:
        try:
            return self._difference(metric)
        except Undefined as undefined:
            return Difference(Estimate(None, reason=str(undefined)))

    def _difference(self, metric: str) -> Difference:
        first, second = self.a.judged(metric), self.b.judged(metric)
        _ = first.parts, second.parts
        test = self.a.task.tests.get(metric) or (self.a.metrics[metric].topic in BY_DELTA and delta_test(metric))
        if not test or not self.paired or first is not self.a[metric] or second is not self.b[metric]:
            return compare.unpaired(first, second, Confidence(self.a.confidence.level))
        a, b = self._both_scored if self.a.metrics[metric].needs_scores else (self.a, self.b)
        gap, statistic = a[metric].parts[0] - b[metric].parts[0], a.metrics[metric].statistic
        confidence = a.evidence.allowing_for(lambda: statistic.influence(a.evidence) - statistic.influence(b.evidence))
        return test(Paired(a, b, lambda: self.joint, gap, confidence))

    def is_clear(self, metric: str) -> bool:
        p = self.metrics[metric].p_adjusted
        return p is not None and p < 1 - self.a.confidence.level

    def has(self, metric: str) -> bool:
        return self.metrics[metric].estimate.low is not None

    def are_alike(self, metric: str) -> bool:
        """Whether the range rules out a gap that matters."""
        return self.has(metric) and max(map(abs, self.metrics[metric].estimate.parts)) < margin(self.a, metric)

    def leader(self, metric: str) -> ModelResult:
        gap = (self.metrics[metric].estimate.value or 0) * self.a.metrics[metric].better
        return self.a if gap >= 0 else self.b


class Paired(NamedTuple):
    """Two models on the same rows, and their difference in one metric."""

    a: ModelResult
    b: ModelResult
    joint: Callable[[], Joint]
    gap: float
    confidence: Confidence

    def by_row(self, values: Callable[[Any], Floats]) -> tuple[Floats, Floats]:
        return values(self.a.evidence), values(self.b.evidence)


Test = Callable[[Paired], Difference]


def delong_test(pair: Paired) -> Difference:
    a, b = pair.by_row(lambda evidence: evidence.auc_influence)
    return compare.paired_auc(pair.gap, a, b, pair.a.sample, pair.confidence)


def brier_test(pair: Paired) -> Difference:
    a, b = pair.by_row(lambda evidence: evidence.squared_errors)
    return compare.paired_t(a, b, pair.a.sample, pair.confidence)


def cost_test(pair: Paired) -> Difference:
    a, b = pair.by_row(lambda evidence: evidence.row_costs(pair.a.costs))
    return compare.paired_t(a, b, pair.a.sample, pair.confidence)


def delta_test(metric: str, unseen: Callable[[Any], float] = lambda _: 0) -> Test:
    def test(pair: Paired) -> Difference:
        a, b = (model.metrics[metric].statistic.influence(model.evidence) for model in (pair.a, pair.b))
        return compare.paired_delta(pair.gap, (a - b).values, pair.a.sample, pair.confidence, unseen(pair.a.evidence))

    return test


def distance_test(pair: Paired) -> Difference:
    a, b = pair.by_row(grades.steps_off)
    return compare.paired_t(a, b, pair.a.sample, pair.confidence)


def mcnemar_test(truth: int | None = None) -> Test:
    return lambda pair: pair.joint().mcnemar(pair.confidence, truth)


def bootstrap_test(formula: Formula) -> Test:
    """`formula` takes one binary matrix a class."""
    return lambda pair: pair.joint().bootstrap(pair.gap, formula, pair.confidence)


def compare_all(models: Sequence[ModelResult], among: int) -> list[Comparison]:
    """Pairs come as (0, 1), (0, 2), (1, 2). Each metric's p-values are Holm-adjusted across every pair `among` all."""
    pairs = [Comparison(a, b) for a, b in combinations(models, 2)]
    for metric in models[0].task.tests:
        tested = {pair: p for pair in pairs if (p := pair.metrics[metric].p) is not None}
        for pair, adjusted in zip(tested, holm(list(tested.values()), math.comb(among, 2) - len(pairs)), strict=True):
            pair.metrics[metric] = replace(pair.metrics[metric], p_adjusted=adjusted)
    return pairs
