"""Statistics of several labels a case. Each label is a binary tally, and a row is a cluster of them.

A row whose truth for a label is unknown is in no cell of that label's tally.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from clfreport.data import parallel, sets
from clfreport.data.arrays import Bools, Floats, add_by, dot, first_rows
from clfreport.data.options import ScoreKind
from clfreport.data.predictions import Model, Sample
from clfreport.data.sets import Sparse
from clfreport.data.structure import Clusters
from clfreport.stats import ranking
from clfreport.stats.binary import Binary
from clfreport.stats.decisions import F1, FLAGGED, PREVALENCE, Formula, balanced_accuracy_of, f1_of, jaccard_to_f1
from clfreport.stats.estimate import Confidence, Estimate, Evidence, Statistic, Undefined
from clfreport.stats.influence import STEP, Cells, Influence
from clfreport.stats.intervals import combine, generator, ratio, wilson
from clfreport.stats.multiclass import Multiclass
from clfreport.stats.ranking import Ranked
from clfreport.stats.steps import Scored
from clfreport.stats.tally import Counts, effective_size

type Terms = Callable[[Counts[Floats]], Floats]  # one term a label
SETS_TRIED = 20  # of the commonest, for the exact match of no skill


def unknown_in(sample: Sample) -> Sparse | None:
    """None if every label is known, as it may be in a part of a sample that has unknown ones."""
    return sample.unknown if sample.unknown is not None and sample.unknown.nnz else None


def _flags(by_label: Sparse, code: int) -> Bools:
    """One column of a matrix that is stored by column."""
    flags = np.zeros(by_label.shape[0], bool)
    flags[by_label.indices[by_label.indptr[code] : by_label.indptr[code + 1]]] = True
    return flags


class Multilabel(Evidence):
    def __init__(self, model: Model, exact: Multiclass) -> None:
        """`exact` is the task of giving the whole set."""
        self._model, self.exact, self.sizes = model, exact, model.sample.sizes
        self.confidence, self.clusters = exact.confidence, exact.clusters
        assert model.sample.labels is not None and model.labels is not None
        self.true: Sparse = model.sample.labels
        self.given: Sparse = model.labels
        self.unknown = unknown_in(model.sample)
        self.hits = self.true.multiply(self.given).tocsr()
        self.mass = ranking.row_mass(self.true.shape[0], self.sizes)
        self.square = self.sizes.square if self.sizes else self.mass
        self.counts = self._add_up(self.mass)
        self.squares = self._add_up(self.square) if self.sizes else self.counts
        self.influence_on_mean = cache(self._influence_on_mean)

    def known_by_label(self, by_row: Floats) -> Floats:
        """For each label, a sum over the rows where it is known."""
        total = np.full(self.true.shape[1], by_row.sum())
        return total if self.unknown is None else total - by_row @ self.unknown

    def known_by_row(self, by_label: Floats) -> Floats | float:
        """For each row, a sum over its known labels."""
        return by_label.sum() if self.unknown is None else by_label.sum() - self.unknown @ by_label

    def _add_up(self, weights: Floats) -> Counts[Floats]:
        tp, true, given = (weights @ part for part in (self.hits, self.true, self.given))
        cells = tp, given - tp, true - tp, self.known_by_label(weights) - true - given + tp
        return Counts(*(np.where(cell > 1e-12 * weights.sum(), cell, 0) for cell in cells))

    @property
    def two_class(self) -> Binary:
        raise Undefined("the positive option checks one label's probabilities")

    @property
    def certain_and_wrong(self) -> float:
        return self.two_class.certain_and_wrong

    @cached_property
    def _true_by_label(self) -> Sparse:
        return self.true.tocsc()

    @cached_property
    def _given_by_label(self) -> Sparse:
        return self.given.tocsc()

    @cached_property
    def _unknown_by_label(self) -> Sparse:
        assert self.unknown is not None
        return self.unknown.tocsc()

    def _known_rows(self, code: int) -> Bools | slice:
        """With nothing unknown it is a slice, which copies nothing."""
        return slice(None) if self.unknown is None else ~_flags(self._unknown_by_label, code)

    def _known_sample(self, code: int) -> Sample:
        """The weights and clusters of the rows where a label is known."""
        sample = self._model.sample
        rows = self._known_rows(code)
        if isinstance(rows, slice):
            return sample
        return Sample(sample.truth, sample.sizes, cluster_codes=sample.cluster_codes).take(rows)

    def _clusters_of(self, code: int) -> Clusters | None:
        return self._known_sample(code).clusters if self.clusters and self.counts.one(code).total else None

    def _scored(self, code: int) -> Scored:
        rows = self._known_rows(code)
        scores = self.exact.scores[code][rows]
        is_true = _flags(self._true_by_label, code)[rows]
        sizes = self.sizes and self._known_sample(code).sizes
        return Scored(scores, is_true, sizes, self._model.kind or ScoreKind.RANKING)

    def _cells(self, code: int, clusters: Clusters) -> Cells:
        places = np.where(_flags(self._given_by_label, code), 0, 2) + ~_flags(self._true_by_label, code)
        return Cells(places[self._known_rows(code)], clusters)

    @cached_property
    def per_class(self) -> list[Ranked]:
        """Each label, on the rows where it is known."""
        return [
            Ranked(
                self.counts.one(code),
                self.squares.one(code),
                self.confidence,
                self._clusters_of(code),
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
        return self.by_row(Counts(tp, fp, fn, tn))

    def by_row(self, values: Counts[Floats]) -> Floats:
        """For each row, a sum over its known labels of the value of the cell that it is in."""
        tp, fp, fn, tn = values[:4]
        return self.known_by_row(tn) + self.true @ (fn - tn) + self.given @ (fp - tn) + self.hits @ (tp - fp - fn + tn)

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
    def rankable(self) -> list[int]:
        """The labels that some cases have and some lack."""
        return np.flatnonzero((self.counts.positives > 0) & (self.counts.negatives > 0)).tolist()

    @cached_property
    def ranked(self) -> list[Ranked]:
        _ = self.exact.scores
        if not self.rankable:
            raise Undefined("no label is true of some cases and not of others")
        return [self.per_class[code] for code in self.rankable]

    def _influence_on_mean(self, statistic: Statistic[Ranked]) -> Influence:
        labels = dict(zip(self.rankable, self.ranked, strict=True))

        def add_up(codes: list[int]) -> Floats:
            total = np.zeros(len(self.mass))
            for code in codes:
                total[self._known_rows(code)] += statistic.influence(labels[code]).values
            return total

        halves = filter(None, (self.rankable[::2], self.rankable[1::2]))
        total = np.sum(parallel.each(add_up, halves, self.exact.scores.size), axis=0)
        return Influence.of_mean(total / len(labels))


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
HAMMING = pooled(lambda c: c.fp + c.fn, lambda c: c.total, "no label is known")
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


def recall_without_skill(evidence: Multilabel) -> float:
    """Each label is given as often as the model gives it, but at random."""
    c = evidence.counts
    found = dot(c.positives, np.nan_to_num(FLAGGED.of(c)))
    return found / c.positives.sum() if c.positives.any() else 0


def hamming_without_skill(evidence: Multilabel) -> float:
    c = evidence.counts
    return float(np.nan_to_num(ratio(np.minimum(c.positives, c.negatives).sum(), c.total.sum())))


def average_precision_without_skill(evidence: Multilabel) -> float:
    shares = PREVALENCE.of(evidence.counts)[evidence.rankable]
    return float(shares.mean()) if len(shares) else 0


def _best_f1_of_one_set(evidence: Multilabel) -> tuple[float, Bools]:
    """Micro F1, and the labels that give it: those that are most often true where they are known."""
    c = evidence.counts
    order = np.argsort(-PREVALENCE.of(c))
    f1 = np.nan_to_num(ratio(2 * c.positives[order].cumsum(), c.positives.sum() + c.total[order].cumsum()))
    return float(f1.max()), np.isin(np.arange(len(order)), order[: f1.argmax() + 1])


def micro_f1_without_skill(evidence: Multilabel) -> float:
    return _best_f1_of_one_set(evidence)[0]


def _set_f1_of_one_set(evidence: Multilabel, is_given: Bools) -> Floats:
    """For each row, on its known labels."""
    given = is_given.astype(float)
    both = sets.sizes_of(evidence.true) + evidence.known_by_row(given)
    return np.where(both > 0, 2 * (evidence.true @ given) / np.maximum(both, 1), 1)


def samples_f1_without_skill(evidence: Multilabel) -> float:
    of_best_set = dot(evidence.mass, _set_f1_of_one_set(evidence, _best_f1_of_one_set(evidence)[1]))
    of_empty_set = evidence.mass[sets.sizes_of(evidence.true) == 0].sum()
    return float(max(of_best_set, of_empty_set) / evidence.mass.sum())


def exact_match_without_skill(evidence: Multilabel) -> float:
    marks = evidence.true @ generator().integers(1 << 38, size=evidence.true.shape[1]).astype(float)
    if evidence.sizes is None and evidence.unknown is None:  # a plain sort is far quicker than one that tracks rows
        return float(np.unique(marks, return_counts=True)[1].max() / len(marks))
    kinds = np.unique(marks, return_inverse=True)[1]
    weights = add_by(kinds, evidence.mass)
    if evidence.unknown is None:
        return float(weights.max() / evidence.mass.sum())
    # One set now matches rows of several kinds, and there are too many sets to try them all.
    commonest = evidence.true[first_rows(kinds)[np.argsort(-weights)[:SETS_TRIED]]].toarray() > 0
    mostly_true = evidence.counts.positives > evidence.counts.negatives
    matches = (_set_f1_of_one_set(evidence, one) == 1 for one in (*commonest, mostly_true))
    return float(max(evidence.mass[rows].sum() for rows in matches) / evidence.mass.sum())
