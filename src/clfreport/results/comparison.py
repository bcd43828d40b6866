"""Every pair of models, compared."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from clfreport.results.model import ModelResult
from clfreport.stats import compare
from clfreport.stats.compare import Difference, Joint
from clfreport.stats.decisions import Formula
from clfreport.stats.estimate import Estimate
from clfreport.stats.intervals import holm

MATERIAL_GAP = 0.005


class Comparison:
    """Differences are a minus b."""

    def __init__(self, a: ModelResult, b: ModelResult) -> None:
        self.a, self.b, self.sample, self.confidence = a, b, a.model.sample, a.confidence
        self.paired = self.sample is b.model.sample
        self.metrics = {metric: self._difference(metric) for metric in a.task.tests}
        self.disagreement = self.joint.disagreement if self.paired else None
        vars(self).pop("joint", None)  # its replicates are large, and there may be hundreds of pairs

    @cached_property
    def joint(self) -> Joint:
        return Joint(self.sample, self.a.predicted, self.b.predicted, len(self.a.classes), self.confidence)

    def _difference(self, metric: str) -> Difference:
        first, second = self.a[metric], self.b[metric]
        if first.value is None or second.value is None:
            return Difference(Estimate(None, reason=first.reason or second.reason))
        if not self.paired:
            return compare.unpaired(first, second, self.confidence)
        return self.a.task.tests[metric](self, first.value - second.value)

    def is_clear(self, metric: str) -> bool:
        p = self.metrics[metric].p_adjusted
        return p is not None and p < 1 - self.confidence.level

    def leader(self, metric: str) -> ModelResult:
        gap = (self.metrics[metric].estimate.value or 0) * self.a.metrics[metric].better
        return self.a if gap >= 0 else self.b


Test = Callable[[Comparison, float], Difference]  # given the difference in value


def delong_test(pair: Comparison, gap: float) -> Difference:
    return compare.paired_auc(
        gap, pair.a.evidence.auc_influence, pair.b.evidence.auc_influence, pair.sample, pair.confidence
    )


def brier_test(pair: Comparison, _: float) -> Difference:
    return compare.paired_t(
        pair.a.evidence.squared_errors, pair.b.evidence.squared_errors, pair.sample, pair.confidence
    )


def mcnemar_test(truth: int | None = None) -> Test:
    return lambda pair, _: pair.joint.mcnemar(truth)


def bootstrap_test(formula: Formula) -> Test:
    """`formula` takes one binary matrix a class."""
    return lambda pair, gap: pair.joint.bootstrap(gap, formula)


def compare_all(models: Sequence[ModelResult]) -> list[Comparison]:
    """Pairs come as (0, 1), (0, 2), (1, 2). Each metric's p-values are Holm-adjusted across them."""
    pairs = [Comparison(a, b) for a, b in combinations(models, 2)]
    for metric in models[0].task.tests:
        tested = {pair: p for pair in pairs if (p := pair.metrics[metric].p) is not None}
        for pair, adjusted in zip(tested, holm(list(tested.values())), strict=True):
            pair.metrics[metric] = replace(pair.metrics[metric], p_adjusted=adjusted)
    return pairs
