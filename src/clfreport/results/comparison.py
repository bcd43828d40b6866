"""Every pair of models, compared."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from clfreport.data import parallel
from clfreport.data.arrays import Floats
from clfreport.data.structure import ClusterSums
from clfreport.results.model import ModelResult
from clfreport.stats import compare, grades, ranking
from clfreport.stats.compare import Deviations, Difference, Disagreement, Joint
from clfreport.stats.decisions import Formula
from clfreport.stats.estimate import Confidence, Estimate, Undefined
from clfreport.stats.intervals import holm
from clfreport.stats.metrics import COST

type Shared = dict[tuple[ModelResult, object], Any]  # what is made once a model, for all its pairs
BY_DELTA = ("main", "ranking", "rates", "weighted", "rare")  # topics whose influences are true derivatives
MATERIAL_GAP = 0.01  # of a metric that runs to 1
MATERIAL_COST = 0.05  # of the cost


def margin(model: ModelResult, metric: str) -> float:
    """The smallest gap that matters."""
    return MATERIAL_COST * (model[metric].value or 1) if metric == COST else MATERIAL_GAP


def _once[Made](shared: Shared, model: ModelResult, key: object, make: Callable[[ModelResult], Made]) -> Made:
    if (model, key) not in shared:
        shared[model, key] = make(model)
    return shared[model, key]


def _confidence(a: ModelResult, b: ModelResult, metric: str, shared: Shared) -> Confidence:
    """With the design effect of the difference in a metric."""
    clusters = a.sample.clusters
    if not clusters:
        return a.confidence

    def add_up(model: ModelResult) -> tuple[ClusterSums, Deviations]:
        influence = model.metrics[metric].statistic.influence(model.evidence).by_row()
        sums, centred = clusters.add_up(influence.values, influence.sizes)
        return sums, Deviations.of(centred if clusters.square is None else centred * np.sqrt(clusters.square))

    (mine, my_rows), (theirs, their_rows) = (_once(shared, model, metric, add_up) for model in (a, b))
    level = a.confidence.level
    return Confidence(level, mine.less(theirs, my_rows.variance_less(their_rows)).design_effect(level))


class Comparison:
    """Differences are a minus b."""

    def __init__(self, a: ModelResult, b: ModelResult) -> None:
        self.a, self.b, self.paired = a, b, a.sample is b.sample
        self.metrics: dict[str, Difference] = {}

    def test(self, metrics: Iterable[str], shared: Shared) -> None:
        self.metrics |= {metric: self.difference(metric, shared) for metric in metrics}
        for large in ("joint", "_both_scored"):  # there may be hundreds of pairs
            vars(self).pop(large, None)

    @cached_property
    def disagreement(self) -> Disagreement | None:
        return self.joint.disagreement if self.paired else None

    @cached_property
    def joint(self) -> Joint:
        return Joint(self.a.sample, self.a.predicted, self.b.predicted, self.a.confusion)

    @cached_property
    def _both_scored(self) -> tuple[ModelResult, ModelResult]:
        unscored = [model.model.unscored for model in (self.a, self.b) if model.model.unscored is not None]
        if not unscored:
            return self.a, self.b
        rows = ~np.any(unscored, axis=0)
        if not rows.any():
            raise Undefined("no case has a score from both")
        return self.a.part(rows), self.b.part(rows)

    def difference(self, metric: str, shared: Shared) -> Difference:
        try:
            return self._difference(metric, shared)
        except Undefined as undefined:
            return Difference(Estimate(None, reason=str(undefined)))

    def _difference(self, metric: str, shared: Shared) -> Difference:
        first, second = self.a.judged(metric), self.b.judged(metric)
        _ = first.parts, second.parts
        test = self.a.task.tests.get(metric) or (self.a.metrics[metric].topic in BY_DELTA and delta_test(metric))
        if not test or not self.paired or first is not self.a[metric] or second is not self.b[metric]:
            return compare.unpaired(first, second, Confidence(self.a.confidence.level))
        a, b = self._both_scored if self.a.metrics[metric].needs_scores else (self.a, self.b)
        shared = shared if a is self.a else {}
        gap, confidence = a[metric].parts[0] - b[metric].parts[0], _confidence(a, b, metric, shared)
        return test(Paired(a, b, lambda: self.joint, gap, confidence, shared))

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
    shared: Shared

    def variance(self, deviations: Callable[[ModelResult], Deviations]) -> float:
        mine, theirs = (_once(self.shared, model, deviations, deviations) for model in (self.a, self.b))
        return mine.variance_less(theirs)


type Test = Callable[[Paired], Difference]


def _auc_deviations(model: Any) -> Deviations:
    return Deviations.of(ranking.deviations(model.evidence.auc_influence, model.sample.truth, model.sample.sizes))


def delong_test(pair: Paired) -> Difference:
    mass, square = pair.a.confusion.by_class.positives, pair.a.confusion.squares_by_class.positives
    cases = mass[mass > 0] ** 2 / square[mass > 0]
    return compare.paired_auc(pair.gap, pair.variance(_auc_deviations), cases, pair.confidence)


def t_test(by_row: Callable[[Any], Floats]) -> Test:
    """For the mean of something that a model's result gives for each row."""

    def deviations(model: ModelResult) -> Deviations:
        return Deviations.of_mean(by_row(model), model.sample.sizes)

    return lambda pair: compare.paired_t(pair.gap, pair.variance(deviations), pair.a.confusion.size, pair.confidence)


brier_test = t_test(lambda model: model.evidence.squared_errors)
cost_test = t_test(lambda model: model.evidence.row_costs(model.costs))
distance_test = t_test(lambda model: grades.steps_off(model.evidence))


def delta_test(metric: str, unseen: Callable[[Any], float] = lambda _: 0) -> Test:
    def test(pair: Paired) -> Difference:
        a, b = (model.metrics[metric].statistic.influence(model.evidence) for model in (pair.a, pair.b))
        return compare.paired_delta(pair.gap, (a - b).values, pair.a.sample, pair.confidence, unseen(pair.a.evidence))

    return test


def mcnemar_test(truth: int | None = None) -> Test:
    return lambda pair: pair.joint().mcnemar(pair.confidence, truth)


def bootstrap_test(formula: Formula) -> Test:
    """`formula` takes one binary matrix a class."""
    return lambda pair: pair.joint().bootstrap(pair.gap, formula, pair.confidence)


def compare_all(models: Sequence[ModelResult], among: int) -> list[Comparison]:
    """Pairs come as (0, 1), (0, 2), (1, 2). Each metric's p-values are Holm-adjusted across every pair `among` all."""
    pairs, tests = [Comparison(a, b) for a, b in combinations(models, 2)], list(models[0].task.tests)
    # With clusters every test keeps rows for each model. Otherwise only the first and the last few do.
    passes = [[test] for test in tests] if models[0].sample.clusters else [tests[:1], tests[1:]]
    for some in passes:  # so that one test's rows are let go before another's are made
        parallel.each(partial(Comparison.test, metrics=some, shared={}), pairs, len(models[0].sample.truth))
    for metric in models[0].task.tests:
        tested = {pair: p for pair in pairs if (p := pair.metrics[metric].p) is not None}
        for pair, adjusted in zip(tested, holm(list(tested.values()), math.comb(among, 2) - len(pairs)), strict=True):
            pair.metrics[metric] = replace(pair.metrics[metric], p_adjusted=adjusted)
    return pairs
