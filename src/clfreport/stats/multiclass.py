"""Everything that is known of one model on a task with many classes."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from clfreport.arrays import Floats, Ints
from clfreport.inputs.predictions import Model
from clfreport.stats import losses, ranking
from clfreport.stats.binary import NOT_PROBABILITIES, Binary
from clfreport.stats.decisions import RECALL, Decisions
from clfreport.stats.estimate import Estimate, Undefined
from clfreport.stats.intervals import combine, from_draws, on_logit_scale, proportion, ratio, resample_cells, wilson
from clfreport.tally import Confusion, Counts, ScoreTally, Steps

Formula = Callable[[Counts], Any]  # of one binary matrix a class, classes on the last axis
ONE_CLASS = "only one class is true or predicted"


def macro(per_class: Formula) -> Formula:
    """The mean over the classes found in truth or predictions; an undefined value counts as 0."""
    return lambda c: np.nansum(per_class(c), axis=-1) / (c.positives + c.fp > 0).sum(axis=-1)


def weighted(per_class: Formula) -> Formula:
    return lambda c: np.nansum(per_class(c) * c.positives, axis=-1) / c.positives.sum(axis=-1)


def mean_recall_of(c: Counts) -> Any:
    return np.nansum(RECALL.of(c), axis=-1) / (c.positives > 0).sum(axis=-1)


def _beyond_chance(c: Counts) -> tuple[Any, Any, Any]:
    total, chance = c.positives.sum(axis=-1), (c.positives * c.flagged).sum(axis=-1)
    return c.tp.sum(axis=-1) * total - chance, total**2, chance


def kappa_of(c: Counts) -> Any:
    gain, square, chance = _beyond_chance(c)
    return ratio(gain, square - chance)


def mcc_of(c: Counts) -> Any:
    gain, square, _ = _beyond_chance(c)
    spreads = [np.maximum(0, square - (side**2).sum(axis=-1)) for side in (c.positives, c.flagged)]
    return ratio(gain, np.sqrt(spreads[0] * spreads[1]))


def counts_by_class(cells: Floats, actual: Ints, predicted: Ints, classes: int) -> Counts:
    """For each row of cell totals, one binary matrix a class."""
    offsets = np.arange(len(cells))[:, None] * classes

    def margin(codes: Ints, values: Floats) -> Floats:
        return np.bincount((offsets + codes).ravel(), values.ravel(), offsets.size * classes).reshape(-1, classes)  # type: ignore[return-value]

    hits = actual == predicted
    return Counts.against_the_rest(
        margin(actual[hits], cells[:, hits]), margin(actual, cells), margin(predicted, cells)
    )


class OneClass(Decisions):
    """One class against the rest. It keeps the steps and not the scores, which a thousand classes would multiply."""

    def __init__(self, counts: Counts, squares: Counts, level: float, steps: Callable[[], Steps]) -> None:
        super().__init__(counts, squares, level)
        self._steps = steps

    @cached_property
    def steps(self) -> Steps:
        return self._steps()


class Multiclass:
    def __init__(self, model: Model, confusion: Confusion, level: float) -> None:
        self._model, self._truth, self._sizes = model, model.sample.truth, model.sample.sizes
        self.confusion, self.counts, self.level = confusion, confusion.by_class, level

    @cached_property
    def per_class(self) -> list[OneClass]:
        both = (
            zip(*(cell.tolist() for cell in side), strict=True)
            for side in (self.counts, self.confusion.squares_by_class)
        )
        return [
            OneClass(Counts(*counts), Counts(*squares), self.level, partial(self._steps, code))
            for code, (counts, squares) in enumerate(zip(*both, strict=True))
        ]

    def _steps(self, code: int) -> Steps:
        return ScoreTally.of(self.scores[code], self._truth == code, self._sizes, "ranking").steps

    @property
    def scores(self) -> Floats:
        if self._model.scores is None:
            raise Undefined(self._model.no_scores)
        if self._model.kind == "confidence":
            raise Undefined("there is a score only for the predicted class")
        return self._model.scores

    @property
    def probabilities(self) -> Floats:
        if self._model.kind == "ranking":
            raise Undefined(NOT_PROBABILITIES)
        return self.scores

    @cached_property
    def _hit_counts(self) -> tuple[Counts, Counts]:
        sides = (self.counts, self.confusion.squares_by_class)
        hits, squares = (Counts(c.tp.sum(), c.fn.sum(), 0, 0) for c in sides)
        return hits, squares

    def accuracy(self) -> Estimate:
        hits, misses, *_ = zip(*self._hit_counts, strict=True)
        return proportion(hits, misses, self.level, "")

    def mean_recall(self, over_predicted_too: bool = False) -> Estimate:
        true = [one for one in self.per_class if one.counts.positives]
        count = np.count_nonzero(self.counts.positives + self.counts.fp) if over_predicted_too else len(true)
        estimate = combine([(1 / count, RECALL(one)) for one in true]).map(lambda share: min(share, 1))
        return estimate.widened(self.bootstrap(macro(RECALL.of) if over_predicted_too else mean_recall_of))

    @cached_property
    def _replicates(self) -> Counts:
        cells = self.confusion
        return counts_by_class(resample_cells(cells.mass, cells.square), cells.actual, cells.predicted, cells.classes)

    def bootstrap(self, formula: Formula, lowest: float = 0) -> Estimate:
        """No narrower than a plain proportion's interval, since a bootstrap of no errors has no width."""
        if np.isnan(value := float(formula(self.counts))):
            raise Undefined(ONE_CLASS)
        estimate = from_draws(value, formula(self._replicates), self.level, bootstrap=True)
        floor = wilson(min(1, abs(value)), self.confusion.size, self.level)
        floor = floor if value >= 0 else combine([(-1, floor)])
        return estimate.widened(floor).map(lambda share: min(max(share, lowest), 1))

    def _score_of(self, codes: Ints) -> Floats:
        return self.scores[codes, np.arange(len(codes))]

    @cached_property
    def _true_scores(self) -> Floats:
        return self._score_of(self._truth)

    def _moments(self, values: Floats) -> losses.Moments:
        return losses.Moments.of(values, *(self._sizes[1:] if self._sizes else (None, None)))

    @cached_property
    def squared_errors(self) -> Floats:
        squares = np.einsum("kn,kn->n", self.probabilities, self.probabilities)
        return np.maximum(0, squares - 2 * self._true_scores + 1)

    def brier(self) -> Estimate:
        return losses.mean_loss(self._moments(self.squared_errors), 2, self.level).map(lambda loss: min(loss, 2))

    @property
    def certain_and_wrong(self) -> float:
        if self._model.kind != "probability":
            return losses.certain_and_wrong(self.top_class.scores) if self._model.kind == "confidence" else 0
        return self._moments((self._true_scores == 0).astype(float)).first

    def log_loss(self) -> Estimate:
        _ = self.probabilities
        losses.check_finite(self.certain_and_wrong)
        surprise = losses.surprise(self._true_scores, True, "probability")
        return losses.mean_loss(self._moments(surprise), math.log(self.confusion.size + 1), self.level)

    @cached_property
    def _rivals(self) -> tuple[Ints, Ints]:
        """For each row, the classes that score above the true one, and those that score at least as high."""
        above, level = np.zeros((2, len(self._truth)), np.int16)
        for scores in self.scores:
            above += scores > self._true_scores
            level += scores >= self._true_scores
        return above, level

    def top_k(self, k: int) -> Estimate:
        """A tie for the last place gets the share of credit that a coin would give it."""
        above, level = self._rivals
        if k >= self.confusion.classes:
            raise Undefined(f"there are only {self.confusion.classes} classes")
        m = self._moments(((k - above) / (level - above)).clip(0, 1))
        return proportion(
            (m.first, m.square_first), (max(0, m.total - m.first), m.square_total - m.square_first), self.level, ""
        )

    @cached_property
    def auc_influences(self) -> tuple[Floats, Floats]:
        """How much a unit of each row's weight takes from the macro AUC, and from Hand and Till's."""
        scores, totals = self.scores, self.counts.positives
        if len(true := np.flatnonzero(totals)) < 2:
            raise Undefined("there is only one true class")
        mass = ranking.row_mass(len(self._truth), self._sizes)
        own_total = totals[self._truth]
        evened = mass / own_total / (len(true) - 1)  # Hand and Till give every other class the same say
        plain, pairwise, outranked = np.zeros((3, len(mass)))
        for code in true:
            overlap = ranking.Overlap.of(scores[code], self._truth == code)
            rest, below = totals.sum() - totals[code], overlap.below_negatives(mass) / totals[code]
            plain[overlap.positives] += overlap.above_positives(mass) / rest / totals[code]
            plain[overlap.negatives] += below / rest
            pairwise[overlap.positives] = overlap.above_positives(evened) / totals[code]
            outranked[overlap.negatives] += below
        return plain / len(true), (pairwise + outranked / own_total / (len(true) - 1)) / len(true)

    def mean_auc(self, pairwise: bool) -> Estimate:
        influences = self.auc_influences[pairwise]
        # Each wrongly ordered pair is counted at both of its rows.
        auc = float(np.clip(1 - ranking.row_mass(len(influences), self._sizes) @ influences / 2, 0, 1))
        variance = ranking.variance_from(influences, self._truth, self._sizes)
        sizes = ratio(self.counts.positives**2, self.confusion.squares_by_class.positives)
        estimate = on_logit_scale(auc, variance, self.level)
        if np.nanmin(sizes) >= ranking.SMALL_CLASS and variance:
            return estimate
        even = np.count_nonzero(sizes > 0) ** 2 / np.nansum(1 / sizes)
        return estimate.widened(ranking.newcombe(auc, even, even, self.level))

    @cached_property
    def top_class(self) -> Binary:
        """'Is the predicted class right?' as a binary task, scored by the model's confidence in it."""
        return Binary(*self._hit_counts, self.level, self._confidence)

    def _confidence(self) -> ScoreTally:
        model = self._model
        assert model.predicted is not None
        if model.kind == "confidence" and model.scores is not None:
            confidence = model.scores
        else:
            _ = self.probabilities
            confidence = self._score_of(model.predicted)
        return ScoreTally.of(confidence, model.predicted == self._truth, self._sizes, "probability")
