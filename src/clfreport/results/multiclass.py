"""One model's results on many classes."""

from abc import abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Floats, Ints
from clfreport.data.options import ScoreKind
from clfreport.results.model import ModelResult
from clfreport.stats import decisions
from clfreport.stats.estimate import Estimate
from clfreport.stats.metrics import PER_CLASS
from clfreport.stats.multiclass import Multiclass
from clfreport.stats.multilabel import Multilabel


class Mistake(NamedTuple):
    actual: int
    predicted: int
    cases: float


class ByClassResult(ModelResult):
    """What is the same whether a case has one of the classes or several."""

    @property
    @abstractmethod
    def evidence(self) -> Multiclass | Multilabel: ...

    @property
    @abstractmethod
    def weakest(self) -> list[int]: ...

    @cached_property
    def per_class(self) -> list[dict[str, Estimate]]:
        return [
            {name: metric.statistic(scored if metric.needs_scores else one) for name, metric in PER_CLASS.items()}
            for one, scored in zip(self.evidence.per_class, self.scored.evidence.per_class, strict=True)
        ]


class MulticlassResult(ByClassResult):
    @cached_property
    def evidence(self) -> Multiclass:
        return Multiclass(self.model, self.confusion, self.confidence)

    def _worst_scores(self, scores: Floats) -> Floats:
        if scores.ndim == 1:
            return np.full(len(self.sample.truth), scores.max())
        is_true = np.arange(len(scores))[:, None] == self.sample.truth
        others = (1 - scores.min()) / (len(scores) - 1) if self.model.kind is ScoreKind.PROBABILITY else scores.max()
        return np.where(is_true, scores.min(), others)

    def sureness(self, rows: Ints, scores: Floats) -> Floats:
        if scores.ndim == 1:
            return scores
        return np.vstack([scores, np.full(len(rows), np.nan)])[self.predicted[rows], np.arange(len(rows))]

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
        wrong = np.flatnonzero((cells.actual != cells.predicted) & (cells.predicted < cells.classes))
        wrong = wrong[np.argsort(-cells.mass[wrong], kind="stable")]
        return list(
            map(Mistake, *(part[wrong].tolist() for part in (cells.actual, cells.predicted, cells.mass)), strict=True)
        )
