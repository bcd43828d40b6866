"""Everything that is known of one model on a task with many classes. Classes are the last axis of its counts."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Floats, Ints, combined, dot
from clfreport.data.options import ScoreKind
from clfreport.data.predictions import Model
from clfreport.data.structure import Clusters
from clfreport.stats import losses, ranking
from clfreport.stats.binary import NOT_PROBABILITIES, Binary
from clfreport.stats.decisions import RECALL, Formula
from clfreport.stats.estimate import Confidence, Estimate, Evidence, Statistic, Undefined
from clfreport.stats.influence import NO_CLUSTERS, STEP, Cells, Influence, gradient, within_classes
from clfreport.stats.intervals import (
    Split,
    combine,
    from_draws,
    on_logit_scale,
    proportion,
    ratio,
    resample_cells,
    wilson,
)
from clfreport.stats.losses import Moments
from clfreport.stats.ranking import Ranked
from clfreport.stats.steps import Scored
from clfreport.stats.tally import Confusion, Counts, against_the_rest, cells_of


def macro(per_class: Formula) -> Formula:
    """The mean over the classes found in truth or predictions; an undefined value counts as 0."""
    return lambda c: np.nansum(per_class(c), axis=-1) / (c.positives + c.fp > 0).sum(axis=-1)


def weighted(per_class: Formula) -> Formula:
    return lambda c: np.nansum(per_class(c) * c.positives, axis=-1) / c.positives.sum(axis=-1)


def mean_recall_of(c: Counts[Floats]) -> Floats:
    return np.nansum(RECALL.of(c), axis=-1) / (c.positives > 0).sum(axis=-1)


def _beyond_chance(c: Counts[Floats]) -> tuple[Floats, Floats, Floats]:
    total, chance = c.positives.sum(axis=-1), (c.positives * c.flagged).sum(axis=-1)
    return c.tp.sum(axis=-1) * total - chance, total**2, chance


def kappa_of(c: Counts[Floats]) -> Floats:
    gain, square, chance = _beyond_chance(c)
    return ratio(gain, square - chance)


def mcc_of(c: Counts[Floats]) -> Floats:
    gain, square, _ = _beyond_chance(c)
    true, said = (np.maximum(0, square - (side**2).sum(axis=-1)) for side in (c.positives, c.flagged))
    unanswered = c.positives.sum(axis=-1) - c.flagged.sum(axis=-1)
    return ratio(gain, np.sqrt(true * np.maximum(0, said - unanswered**2)))


class AucInfluences(NamedTuple):
    macro: Floats
    hand_till: Floats


class Multiclass(Evidence):
    def __init__(self, model: Model, confusion: Confusion, confidence: Confidence) -> None:
        self._model, self.truth, self.sizes = model, model.sample.truth, model.sample.sizes
        self.confusion, self.confidence, self.clusters = confusion, confidence, model.sample.clusters
        self.counts, self.squares = confusion.by_class, confusion.squares_by_class
        self._replicates: dict[Confidence, Counts[Floats]] = {}

    @property
    def predicted(self) -> Ints:
        assert self._model.predicted is not None
        return self._model.predicted

    @cached_property
    def cells(self) -> Cells:
        """Each row's place among the cells of the confusion matrix."""
        return Cells(combined(self.truth, self.predicted), self.clusters or NO_CLUSTERS)

    def influence(self, formula: Formula, by_class: bool) -> Influence:
        """A cell moves the statistic through its row's total, its column's total and the diagonal."""
        c, actual, predicted = self.counts, self.confusion.actual, self.confusion.predicted

        def of_margins(margins: Floats) -> Floats:
            right, true, said = np.split(margins, 3, axis=-1)
            return formula(against_the_rest(right, true, said, np.zeros(1)))

        right, true, said = np.split(gradient(of_margins, np.concatenate([c.tp, c.positives, c.flagged])), 3)
        values = true[actual] + np.append(said, 0)[predicted] + right[actual] * (actual == predicted)
        sway = np.append(1 / np.maximum(c.positives + c.flagged, 1e-100) ** 2, 0)
        sizes = sway[actual] + sway[predicted] if by_class else np.ones(len(actual))
        return Influence(np.where(abs(values) * c.positives.sum() > STEP, values, 0), sizes, self.cells)

    def _cells_of_class(self, code: int, _: Clusters) -> Cells:
        added, confusion = self.cells.added, self.confusion
        return Cells(
            cells_of(confusion.actual, confusion.predicted, code, confusion.classes)[added.codes], added.clusters
        )

    def one_class(self, code: int) -> Ranked:
        counts, squares, cells = self.counts.one(code), self.squares.one(code), partial(self._cells_of_class, code)
        return Ranked(counts, squares, self.confidence, self.clusters, cells, partial(self._one_class, code))

    @cached_property
    def per_class(self) -> list[Ranked]:
        return list(map(self.one_class, range(self.confusion.classes)))

    def _one_class(self, code: int) -> Scored:
        return Scored(self.scores[code], self.truth == code, self.sizes, ScoreKind.RANKING)

    @cached_property
    def two_class(self) -> Binary:
        """'Is the predicted class right?' as a binary task, scored by the model's confidence in it."""
        counts, squares = (
            Counts(c.tp.sum(), c.fn.sum(), 0, 0, 0, c.silent_positives.sum()) for c in (self.counts, self.squares)
        )
        return Binary(counts, squares, self.confidence, self.clusters, self._right_or_wrong, cache(self._confidences))

    def _right_or_wrong(self, clusters: Clusters) -> Cells:
        actual, predicted = self.confusion.actual, self.confusion.predicted
        places = np.where(predicted == self.confusion.classes, 5, actual != predicted)
        return Cells(places[self.cells.codes], clusters)

    def _confidences(self) -> Scored:
        predicted, scores = self.predicted, self._model.scores
        if scores is None or self._model.kind is not ScoreKind.CONFIDENCE:
            scores = self.probabilities[predicted, np.arange(len(predicted))]
        return Scored(scores, predicted == self.truth, self.sizes, ScoreKind.PROBABILITY)

    def replicates(self, confidence: Confidence) -> Counts[Floats]:
        if confidence not in self._replicates:
            cells = resample_cells(self.confusion.mass, self.confusion.square, confidence)
            self._replicates[confidence] = self.confusion.by_class_of(cells)
        return self._replicates[confidence]

    @property
    def scores(self) -> Floats:
        if self._model.scores is None:
            raise Undefined(self._model.no_scores)
        if self._model.kind is ScoreKind.CONFIDENCE:
            raise Undefined("there is a score only for the predicted class")
        return self._model.scores

    @property
    def probabilities(self) -> Floats:
        if self._model.kind is ScoreKind.RANKING:
            raise Undefined(NOT_PROBABILITIES)
        return self.scores

    @cached_property
    def _true_scores(self) -> Floats:
        return self.scores[self.truth, np.arange(len(self.truth))]

    @cached_property
    def squared_errors(self) -> Floats:
        squares = np.einsum("kn,kn->n", self.probabilities, self.probabilities)
        return np.maximum(0, squares - 2 * self._true_scores + 1)

    @property
    def certain_and_wrong(self) -> float:
        if self._model.kind is not ScoreKind.PROBABILITY:
            return self.two_class.certain_and_wrong
        return Moments.of_rows((self._true_scores == 0).astype(float), self.sizes).first

    @cached_property
    def surprises(self) -> Floats:
        _ = self.probabilities
        losses.check_finite(self.certain_and_wrong)
        return losses.surprise(self._true_scores, True, ScoreKind.PROBABILITY)

    @cached_property
    def _rivals(self) -> Ints:
        """For each row, the classes that score above the true one, and those that score at least as high."""
        above, level = rivals = np.zeros((2, len(self.truth)), np.int16)
        for scores in self.scores:
            above += scores > self._true_scores
            level += scores >= self._true_scores
        return rivals

    def top_k(self, k: int) -> Floats:
        """Each row's credit. A tie for the last place gets the share that a coin would give it."""
        true_rank = self._model.true_rank
        above, level = self._rivals if true_rank is None else (true_rank, true_rank + 1)
        if k >= self.confusion.classes:
            raise Undefined(f"there are only {self.confusion.classes} classes")
        if true_rank is not None and k > self._model.ranks:
            raise Undefined(f"the predictions give only the best {self._model.ranks}")
        return ((k - above) / (level - above)).clip(0, 1)

    @property
    def auc_influence(self) -> Floats:
        return self.auc_influences.macro

    @cached_property
    def auc_influences(self) -> AucInfluences:
        """How much a unit of each row's weight takes from the macro AUC, and from Hand and Till's."""
        scores, totals = self.scores, self.counts.positives
        true = np.flatnonzero(totals)
        if len(true) < 2:
            raise Undefined("there is only one true class")
        mass = ranking.row_mass(len(self.truth), self.sizes)
        own_total = totals[self.truth]
        evened = mass / own_total / (len(true) - 1)  # Hand and Till give every other class the same say
        plain, pairwise, outranked = np.zeros((3, len(mass)))
        for code in true:
            overlap = ranking.Overlap.of(scores[code], self.truth == code)
            rest, below = totals.sum() - totals[code], overlap.below_negatives(mass) / totals[code]
            plain[overlap.positives] += overlap.above_positives(mass) / rest / totals[code]
            plain[overlap.negatives] += below / rest
            pairwise[overlap.positives] = overlap.above_positives(evened) / totals[code]
            outranked[overlap.negatives] += below
        return AucInfluences(plain / len(true), (pairwise + outranked / own_total / (len(true) - 1)) / len(true))


def top_k_accuracy(k: int) -> Statistic[Multiclass]:
    def interval(evidence: Multiclass, _: float, confidence: Confidence) -> Estimate:
        credit = Moments.of_rows(evidence.top_k(k), evidence.sizes)
        squares = Split(credit.square_first, credit.square_total - credit.square_first)
        return proportion(Split(credit.first, max(0, credit.total - credit.first)), squares, confidence)

    return Statistic(
        lambda e: Moments.of_rows(e.top_k(k), e.sizes).mean, interval, lambda e: Influence.of_mean(e.top_k(k)), "Wilson"
    )


def bootstrapped(formula: Formula, lowest: float = 0, by_class: bool = False) -> Statistic[Multiclass]:
    """No narrower than a plain proportion's interval, since a bootstrap of no errors has no width."""

    def value(evidence: Multiclass) -> float:
        if np.isnan(formula(evidence.counts)):
            raise Undefined("only one class is true or predicted")
        return formula(evidence.counts)

    def interval(evidence: Multiclass, found: float, confidence: Confidence) -> Estimate:
        estimate = from_draws(found, formula(evidence.replicates(confidence)), confidence, bootstrap=True)
        floor = wilson(min(1, abs(found)), evidence.confusion.size, confidence)
        floor = floor if found >= 0 else combine([(-1, floor)])
        return estimate.widened(floor).map(lambda share: min(max(share, lowest), 1))

    return Statistic(value, interval, lambda e: e.influence(formula, by_class), "Bootstrap of the counts")


def mean_recall(classes: Formula) -> Statistic[Multiclass]:
    """`classes` is above 0 for each class that the mean runs over."""

    def formula(c: Counts[Floats]) -> Floats:
        return np.nansum(RECALL.of(c), axis=-1) / (classes(c) > 0).sum(axis=-1)

    def interval(evidence: Multiclass, found: float, confidence: Confidence) -> Estimate:
        recalls = [RECALL.wilson(one, confidence) for one in evidence.per_class if one.counts.positives]
        weight = 1 / np.count_nonzero(classes(evidence.counts))
        combined = combine([(weight, recall) for recall in recalls]).map(lambda share: min(share, 1))
        return combined.widened(bootstrapped(formula).interval(evidence, found, confidence))

    return replace(
        bootstrapped(formula, by_class=True), interval=interval, method="Outer limits of MOVER and a bootstrap"
    )


def mean_auc(influences: Callable[[Multiclass], Floats]) -> Statistic[Multiclass]:
    def value(evidence: Multiclass) -> float:
        wrong_pairs = dot(ranking.row_mass(len(evidence.truth), evidence.sizes), influences(evidence))
        return np.clip(1 - wrong_pairs / 2, 0, 1)  # each pair is counted at both of its rows

    def interval(evidence: Multiclass, auc: float, confidence: Confidence) -> Estimate:
        deviations = ranking.deviations(influences(evidence), evidence.truth, evidence.sizes)
        variance = dot(deviations, deviations)
        sizes = ratio(evidence.counts.positives**2, evidence.squares.positives)
        estimate = on_logit_scale(auc, variance, confidence)
        if confidence.worth(np.nanmin(sizes)) >= ranking.SMALL_CLASS and variance:
            return estimate
        even = np.count_nonzero(sizes > 0) ** 2 / np.nansum(1 / sizes)
        return estimate.widened(ranking.newcombe(auc, even, even, confidence))

    method = "DeLong on the logit scale, widened for small classes"
    return Statistic(value, interval, lambda e: within_classes(influences(e), e.truth, e.sizes), method)


MACRO_AUC, HAND_TILL_AUC = mean_auc(lambda e: e.auc_influence), mean_auc(lambda e: e.auc_influences.hand_till)
BRIER: Statistic[Multiclass] = losses.mean_loss(
    lambda e: Moments.of_rows(e.squared_errors, e.sizes), lambda e: e.squared_errors, most=2
)
LOG_LOSS: Statistic[Multiclass] = losses.mean_loss(
    lambda e: Moments.of_rows(e.surprises, e.sizes), lambda e: e.surprises
)
