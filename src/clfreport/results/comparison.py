"""Every pair of models, compared."""

from dataclasses import dataclass, replace
from itertools import combinations

from clfreport.results.model import BinaryResult, ModelResult
from clfreport.stats import compare
from clfreport.stats.compare import Difference
from clfreport.stats.estimate import Estimate
from clfreport.stats.intervals import holm

MATERIAL_GAP = 0.005


@dataclass(frozen=True)
class Comparison:
    a: ModelResult
    b: ModelResult
    paired: bool
    metrics: dict[str, Difference]  # a minus b
    disagreement: tuple[float, float, float] | None

    def is_clear(self, metric: str) -> bool:
        p = self.metrics[metric].p_adjusted
        return p is not None and p < 1 - self.a.level

    def leader(self, metric: str) -> ModelResult:
        gap = (self.metrics[metric].estimate.value or 0) * self.a.metrics[metric].better
        return self.a if gap >= 0 else self.b


def auc_id(model: ModelResult) -> str:
    return "roc_auc" if isinstance(model, BinaryResult) else "roc_auc_macro"


def deciding_metric(models: list[ModelResult]) -> str:
    """For two classes accuracy would reward flagging nothing, so it decides only as a last resort."""
    order = ("roc_auc", "balanced_accuracy") if isinstance(models[0], BinaryResult) else ()
    return next((name for name in order if all(m[name].value is not None for m in models)), "accuracy")


def _compare(a: ModelResult, b: ModelResult) -> Comparison:
    sample, level = a.model.sample, a.level
    tests = compare.BINARY_TESTS if isinstance(a, BinaryResult) else compare.MULTICLASS_TESTS
    paired = sample is b.model.sample
    joint = compare.Joint(sample, a.predicted, b.predicted, len(a.classes), level) if paired else None

    def difference(metric: str) -> Difference:
        first, second = a[metric], b[metric]
        if first.value is None or second.value is None:
            return Difference(Estimate(None, reason=first.reason or second.reason))
        gap = first.value - second.value
        if joint is None:
            return compare.unpaired(first, second, level)
        if metric == "brier":
            return compare.paired_t(a.squared_errors(), b.squared_errors(), sample, level)
        if metric in tests:
            return tests[metric](joint, gap)
        return compare.paired_auc(gap, a.auc_influence(), b.auc_influence(), sample, level)

    metrics = {metric: difference(metric) for metric in (auc_id(a), *tests, "brier")}
    return Comparison(a, b, paired, metrics, joint.disagreement if joint else None)


def compare_all(models: list[ModelResult]) -> list[Comparison]:
    """Pairs come as (0, 1), (0, 2), (1, 2). Each metric's p-values are Holm-adjusted across them."""
    pairs = [_compare(a, b) for a, b in combinations(models, 2)]
    for metric in pairs[0].metrics if pairs else ():
        tested = [(pair, p) for pair in pairs if (p := pair.metrics[metric].p) is not None]
        for (pair, _), adjusted in zip(tested, holm([p for _, p in tested]), strict=True):
            pair.metrics[metric] = replace(pair.metrics[metric], p_adjusted=adjusted)
    return pairs
