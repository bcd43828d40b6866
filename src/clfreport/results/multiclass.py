"""One model's results on many classes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from clfreport.results.model import ModelResult
from clfreport.stats import decisions
from clfreport.stats.estimate import Estimate
from clfreport.stats.metrics import PER_CLASS
from clfreport.stats.multiclass import Multiclass


class Mistake(NamedTuple):
    actual: int
    predicted: int
    cases: float


class MulticlassResult(ModelResult):
    @cached_property
    def evidence(self) -> Multiclass:
        return Multiclass(self.model, self.confusion, self.confidence)

    @cached_property
    def per_class(self) -> list[dict[str, Estimate]]:
        return [{name: metric.statistic(one) for name, metric in PER_CLASS.items()} for one in self.evidence.per_class]

    @cached_property
    def weakest(self) -> list[int]:
        """The true classes by rising recall, the larger first on a tie."""
        counts = self.evidence.counts
        order = np.lexsort((-counts.positives, decisions.RECALL.of(counts)))
        return [int(code) for code in order if counts.positives[code]]

    @cached_property
    def confusions(self) -> list[Mistake]:
        """The commonest comes first."""
        cells = self.confusion
        wrong = np.flatnonzero(cells.actual != cells.predicted)
        wrong = wrong[np.argsort(-cells.mass[wrong], kind="stable")]
        return list(map(Mistake, *(part[wrong].tolist() for part in (cells.actual, cells.predicted, cells.mass))))
