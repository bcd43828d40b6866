"""Statistics of several labels a case. Each label is a binary tally, and a row is a cluster of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial, reduce

import numpy as np

from clfreport.data import parallel, sets
from clfreport.data.arrays import Bools, Floats, Ints, add_by, dot
from clfreport.data.options import ScoreKind
from clfreport.data.predictions import Model
from clfreport.data.sets import Sparse
from clfreport.data.structure import Clusters
from clfreport.stats import ranking
from clfreport.stats.binary import Binary
from clfreport.stats.decisions import F1, Formula, balanced_accuracy_of, f1_of, jaccard_to_f1
from clfreport.stats.estimate import Confidence, Estimate, Evidence, Statistic, Undefined
from clfreport.stats.influence import STEP, Cells, Influence
from clfreport.stats.intervals import combine, generator, ratio, wilson
from clfreport.stats.multiclass import Multiclass
from clfreport.stats.ranking import Ranked
from clfreport.stats.steps import Scored
from clfreport.stats.tally import Counts, effective_size

type Terms = Callable[[Counts[Floats]], Floats]  # one term a label


class Multilabel(Evidence):
    def __init__(self, model: Model, exact: Multiclass) -> None:
        """`exact` is the task of giving the whole set."""
        self._model, self.exact, self.sizes = model, exact, model.sample.sizes
        self.confidence, self.clusters = exact.confidence, exact.clusters
        assert model.sample.labels is not None and model.labels is not None
        self.true: Sparse = model.sample.labels
        self.given: Sparse = model.labels
        self.hits = self.true.multiply(self.given).tocsr()
        self.mass = ranking.row_mass(self.true.shape[0], self.sizes)
        self.square = self.sizes.square if self.sizes else self.mass
        self.counts = self._add_up(self.mass)
        self.squares = self._add_up(self.square) if self.sizes else self.counts
        self.influence_on_mean = cache(self._influence_on_mean)

    def _add_up(self, weights: Floats) -> Counts[Floats]:
        tp, true, given = (weights @ part for part in (self.hits, self.true, self.given))
        cells = tp, given - tp, true - tp, weights.sum() - true - given + tp
        return Counts(*(np.where(cell > 1e-12 * weights.sum(), cell, 0) for cell in cells))

    @property
    def two_class(self) -> Binary:
        raise Undefined("the positive option checks one label's probabilities")

    @property
    def certain_and_wrong(self) -> float:
        return self.two_class.certain_and_wrong

    @cached_property
    def _by_label(self) -> tuple[Sparse, Sparse]:
        return self.true.tocsc(), self.given.tocsc()

    def _flags(self, side: int, code: int) -> Bools:
        labels, flags = self._by_label[side], np.zeros(len(self.mass), bool)
        flags[labels.indices[labels.indptr[code] : labels.indptr[code + 1]]] = True
        return flags

    def _scored(self, code: int) -> Scored:
        return Scored(self.exact.scores[code], self._flags(0, code), self.sizes, self._model.kind or ScoreKind.RANKING)

    def _cells(self, code: int, clusters: Clusters) -> Cells:
        return Cells(np.where(self._flags(1, code), 0, 2) + ~self._flags(0, code), clusters)

    @cached_property
    def per_class(self) -> list[Ranked]:
        return [
            Ranked(
                self.counts.one(code),
                self.squares.one(code),
                self.confidence,
                self.clusters,
                partial(self._cells, code),
                partial(self._scored, code),
            )
            for code in range(self.true.shape[1])
        ]

    def slopes(self, part: Terms) -> Floats:
        """How much a unit of each row's weight adds to a sum over the labels."""
        slopes = []
        for name, cell in zip(Counts._fields, self.counts[:4], strict=False):
            up, down = (part(self.counts._replace(**{name: cell * (1 + step)})) for step in (STEP, -STEP))
            slopes.append(np.nan_to_num(ratio(up - down, 2 * STEP * cell)))
        tp, fp, fn, tn = slopes
        return tn.sum() + self.true @ (fn - tn) + self.given @ (fp - tn) + self.hits @ (tp - fp - fn + tn)

    def size(self, share: float, influence: Influence) -> float:
        """The number of independent yes/no cases that would give a share this variance, allowing for an unseen miss."""
        sizes = influence.sizes
        rows, cells = (dot(self.mass, sizes) ** 2 / dot(self.square, part) for part in (sizes**2, sizes))
        variance = dot(self.square, influence.values**2) * rows / max(1, rows - 1)
        return share * (1 - share) / (variance + 0.5 / cells**2) if 0 < share < 1 else rows

    @cached_property
    def set_f1(self) -> Floats:
        """For each row. Two empty sets agree."""
        both = sets.sizes_of(self.true) + sets.sizes_of(self.given)
        return np.where(both > 0, 2 * sets.sizes_of(self.hits) / np.maximum(both, 1), self.exact.predicted == 0)

    @cached_property
    def ranked(self) -> list[Ranked]:
        """The labels that some cases have and some lack."""
        _ = self.exact.scores
        found = [one for one in self.per_class if one.counts.positives and one.counts.negatives]
        if not found:
            raise Undefined("no label is true of some cases and not of others")
        return found

    def _influence_on_mean(self, statistic: Statistic[Ranked]) -> Influence:
        def add_up(labels: list[Ranked]) -> Floats:
            return reduce(np.add, (statistic.influence(one).values for one in labels))

        halves = filter(None, (self.ranked[::2], self.ranked[1::2]))
        total = np.sum(parallel.each(add_up, halves, self.exact.scores.size), axis=0)
        return Influence.of_mean(total / len(self.ranked))


def _wilson(influence: Callable[[Multilabel], Influence]) -> Callable[[Multilabel, float, Confidence], Estimate]:
    return lambda e, share, confidence: wilson(min(share, 1), e.size(share, influence(e)), confidence)


def pooled(top: Terms, bottom: Terms, empty: str, counts_labels: bool = True) -> Statistic[Multilabel]:
    """One sum over the labels, divided by another. With `counts_labels`, the second counts the rows' labels."""

    def value(evidence: Multilabel) -> float:
        if not bottom(evidence.counts).sum():
            raise Undefined(empty)
        return top(evidence.counts).sum() / bottom(evidence.counts).sum()

    def influence(evidence: Multilabel) -> Influence:
        share, total = value(evidence), bottom(evidence.counts).sum()
        values = evidence.slopes(lambda c: top(c) - share * bottom(c)) / total
        values[abs(values) * total < STEP / 100] = 0
        return Influence(values, evidence.slopes(bottom).round()) if counts_labels else Influence.of_mean(values)

    return Statistic(value, _wilson(influence), influence, "Wilson, with the row as a cluster")


def _occurs(c: Counts[Floats]) -> Floats:
    return (c.positives + c.fp > 0).astype(float)


def mean_of(formula: Formula) -> Statistic[Multilabel]:
    """Over the labels that are true or predicted."""
    return pooled(lambda c: np.nan_to_num(formula(c)) * _occurs(c), _occurs, NO_LABELS, counts_labels=False)


def _with_labels(
    mean: Statistic[Multilabel], each: Statistic, labels: Callable[[Multilabel], list[Ranked]], bias: float
) -> Statistic[Multilabel]:
    """A rare label's own value is off by about `bias` of one case. Averaging narrows the interval, but not that."""

    def interval(evidence: Multilabel, value: float, confidence: Confidence) -> Estimate:
        own = [each.interval(one, each.value(one), confidence) for one in labels(evidence)]
        estimate = mean.interval(evidence, value, confidence).widened(combine([(1 / len(own), one) for one in own]))
        shift = bias * float(_one_case(labels(evidence)).mean())
        return estimate.widened(estimate.map(lambda end: min(max(end - shift, 0), 1)))

    return replace(mean, interval=interval, method="Outer limits of Wilson over the rows and MOVER over the labels")


def _one_case(labels: list[Ranked]) -> Floats:
    """About how far one more case would move each label's own value."""
    return np.array([1 / (1 + effective_size(one.counts.positives, one.squares.positives)) for one in labels])


def _occurring(evidence: Multilabel) -> list[Ranked]:
    return [one for one in evidence.per_class if one.counts.positives + one.counts.fp]


def unseen_variance(evidence: Multilabel) -> float:
    """Of a mean over labels. The rows of a nearly empty label cannot show how much it varies."""
    moves = _one_case(_occurring(evidence))
    return dot(moves, moves) / 2 / len(moves) ** 2


def _over_ranked(each: Statistic[Ranked], bias: float) -> Statistic[Multilabel]:
    def influence(evidence: Multilabel) -> Influence:
        return evidence.influence_on_mean(each)

    mean = Statistic(lambda e: float(np.mean([each.value(one) for one in e.ranked])), _wilson(influence), influence)
    return _with_labels(mean, each, lambda e: e.ranked, bias)


def _mean_set_f1(evidence: Multilabel) -> float:
    return dot(evidence.mass, evidence.set_f1) / evidence.mass.sum()


def _influence_on_set_f1(evidence: Multilabel) -> Influence:
    return Influence.of_mean((evidence.set_f1 - _mean_set_f1(evidence)) / evidence.mass.sum())


def _skill(c: Counts[Floats]) -> Floats:
    return np.nan_to_num(c.positives * balanced_accuracy_of(c))


NO_LABELS = "no label is true or predicted"
PRECISION = pooled(lambda c: c.tp, lambda c: c.flagged, "the model gave no label")
RECALL = pooled(lambda c: c.tp, lambda c: c.positives, "no label is true")
JACCARD = pooled(lambda c: c.tp, lambda c: c.positives + c.fp, NO_LABELS)
HAMMING = pooled(lambda c: c.fp + c.fn, lambda c: c.total, NO_LABELS)
BALANCED_ACCURACY = pooled(
    _skill, lambda c: c.positives * (c.negatives > 0), "every case has the same labels", counts_labels=False
)


def _influence_on_micro_f1(evidence: Multilabel) -> Influence:
    found = JACCARD.influence(evidence)
    return Influence(found.values * 2 / (1 + JACCARD.value(evidence)) ** 2, found.sizes)


MICRO_F1: Statistic[Multilabel] = Statistic(
    lambda e: jaccard_to_f1(JACCARD.value(e)),
    lambda e, _, confidence: JACCARD.interval(e, JACCARD.value(e), confidence).map(jaccard_to_f1),
    _influence_on_micro_f1,
    "Wilson on TP / (TP + FP + FN) with the row as a cluster, transformed",
)
MACRO_F1 = _with_labels(mean_of(f1_of), F1, _occurring, bias=-0.25)
SAMPLES_F1 = Statistic(
    _mean_set_f1, _wilson(_influence_on_set_f1), _influence_on_set_f1, "Wilson, from the rows’ spread"
)
MACRO_AUC = _over_ranked(ranking.AUC, bias=-0.03)
MACRO_AVERAGE_PRECISION = _over_ranked(ranking.AVERAGE_PRECISION, bias=0.4)


# What a model with no skill gets: it gives every case the same labels.


def _best_f1_of_one_set(evidence: Multilabel) -> tuple[float, Ints]:
    """Micro F1, and the commonest labels that give it."""
    c = evidence.counts
    order = np.argsort(-c.positives)
    f1 = 2 * c.positives[order].cumsum() / (c.positives.sum() + c.total.cumsum())
    return float(f1.max()), order[: f1.argmax() + 1]


def micro_f1_without_skill(evidence: Multilabel) -> float:
    return _best_f1_of_one_set(evidence)[0]


def samples_f1_without_skill(evidence: Multilabel) -> float:
    sizes, labels = sets.sizes_of(evidence.true), _best_f1_of_one_set(evidence)[1]
    hits = evidence.true @ np.isin(np.arange(evidence.true.shape[1]), labels)
    best = max(dot(evidence.mass, 2 * hits / (sizes + len(labels))), evidence.mass[sizes == 0].sum())
    return float(best / evidence.mass.sum())


def share_of_commonest_set(evidence: Multilabel) -> float:
    marks = evidence.true @ generator().integers(1 << 38, size=evidence.true.shape[1]).astype(float)
    if evidence.sizes is None:  # a plain sort is far quicker than one that keeps track of rows
        return float(np.unique(marks, return_counts=True)[1].max() / len(marks))
    return float(add_by(np.unique(marks, return_inverse=True)[1], evidence.mass).max() / evidence.mass.sum())
