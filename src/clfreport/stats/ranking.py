"""How well scores rank positives above negatives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clfreport.data import parallel
from clfreport.data.arrays import Bools, Floats, Ints, add_by, dot
from clfreport.data.predictions import Sizes
from clfreport.data.structure import Clusters
from clfreport.stats.decisions import NO_NEGATIVES, NO_POSITIVES, Decisions
from clfreport.stats.estimate import Confidence, Estimate, Statistic, Undefined
from clfreport.stats.influence import Cells, Influence, within_classes
from clfreport.stats.intervals import Fit, on_logit_scale, ratio, wilson
from clfreport.stats.steps import Scored, Steps
from clfreport.stats.tally import Counts, cells_of

SMALL_CLASS = 100
FEW_MISORDERED = 3  # cases' worth; below it, DeLong's variance rests on too few


@dataclass(eq=False)
class Ranked(Decisions):
    """Decisions with scores. It keeps the steps and not the scores, which a thousand classes would multiply."""

    rows: Callable[[], Scored]  # called only when scores are needed; raises Undefined if there are none

    @cached_property
    def steps(self) -> Steps:
        return self.rows().tally.steps

    @cached_property
    def auc(self) -> Fit:
        return delong(self.steps)

    @property
    def row_steps(self) -> Ints:
        """For each row, the first step that flags it, or one past the last."""
        scores, rising = self.rows().scores, self.steps.threshold[::-1]
        steps = np.empty(len(scores), np.int32)

        def fill(piece: slice) -> None:  # a search is far quicker for sorted scores, and a sort is quick in cache
            order = scores[piece].argsort()
            steps[piece][order] = len(rising) - rising.searchsorted(scores[piece][order], "right")

        parallel.each(fill, parallel.pieces(len(scores), 1 << 18), len(scores))
        return steps

    @property
    def auc_influence(self) -> Floats:
        """How much one unit of each row's weight takes from the AUC: the other class that it is out of order with."""
        rows, steps, at = self.rows(), self.steps, self.row_steps
        wrong = np.append(steps.positives, steps.positives - steps.tp).take(at)  # the positives that are not above it
        positives = np.flatnonzero(rows.is_positive)
        if steps.tied.any():
            ties = np.flatnonzero(rows.scores == np.append(steps.threshold, np.nan).take(at))
            wrong[ties] -= steps.gained[at[ties]] / 2
        wrong[positives] = (steps.fp - steps.tied / 2)[at[positives]]
        return wrong / (steps.positives * steps.negatives)

    def near(self, threshold: float, counts: Counts) -> Decisions:
        """Other counts of the same cases, from about this threshold, with each class's typical weight."""
        units = (self.squares.positives / self.counts.positives, self.squares.negatives / self.counts.negatives) * 3
        squares = Counts(*(cell * unit for cell, unit in zip(counts, units, strict=True)))

        def cells(clusters: Clusters) -> Cells:
            rows = self.rows()
            return Cells(
                cells_of(rows.is_positive.view(np.int8), (rows.scores >= threshold).view(np.int8), 1, 2), clusters
            )

        return Decisions(counts, squares, self.confidence, self.clusters, cells)


def check_both_classes(positives: float, negatives: float) -> None:
    if not positives or not negatives:
        raise Undefined(NO_NEGATIVES if positives else NO_POSITIVES)


def delong(steps: Steps) -> Fit:
    """The AUC and its variance, from each case's share of wrongly ordered pairs."""
    check_both_classes(steps.positives, steps.negatives)

    def sums(piece: slice) -> tuple[float, float, float]:
        gained, tied = steps.rise(steps.tp, piece), steps.tied[piece]
        above = steps.fp[piece] - tied / 2  # negatives that outrank this step's positives
        below = steps.positives - steps.tp[piece] + gained  # positives that the negatives just above it outrank
        between = steps.rise(steps.fp, piece) - tied
        return (
            dot(gained, above),
            dot(gained, above**2),
            dot(between, below**2) + dot(tied, (below - gained / 2) ** 2),
        )

    wrong, by_positive, by_negative = np.sum(parallel.each(sums, parallel.pieces(len(steps.tp)), len(steps.tp)), axis=0)
    error = wrong / steps.positives / steps.negatives
    spreads = (
        (by_positive / steps.positives / steps.negatives**2, steps.positive_size),
        (by_negative / steps.negatives / steps.positives**2, steps.negative_size),
    )
    variance = sum(max(0, square - error**2) / max(1, size - 1) for square, size in spreads)
    return Fit(float(np.clip(1 - error, 0, 1)), float(variance))


def newcombe_variance(auc: float, positives: float, negatives: float) -> float:
    shape = 1 + ((positives + negatives) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    return auc * (1 - auc) * shape / (positives * negatives)


def newcombe(auc: float, positives: float, negatives: float, confidence: Confidence) -> Estimate:
    """Newcombe (2006), method 5: the AUCs whose own variance would make the observed one plausible."""
    sizes, z2 = (float(confidence.worth(positives)), float(confidence.worth(negatives))), confidence.z**2

    def limit(outer: float) -> float:
        inner = float(auc)
        for _ in range(30):
            middle = (inner + outer) / 2
            is_plausible = (auc - middle) ** 2 <= z2 * newcombe_variance(middle, *sizes)
            inner, outer = (middle, outer) if is_plausible else (inner, middle)
        return inner

    return Estimate.within(auc, limit(0), limit(1))


def _auc_interval(ranked: Ranked, auc: float, confidence: Confidence) -> Estimate:
    steps, variance = ranked.steps, ranked.auc.variance
    estimate = on_logit_scale(auc, variance, confidence)
    size = confidence.worth(min(steps.positive_size, steps.negative_size))
    if size < SMALL_CLASS or size * min(auc, 1 - auc) < FEW_MISORDERED or not variance:
        return estimate.widened(newcombe(auc, steps.positive_size, steps.negative_size, confidence))
    return estimate


def _average_precision(ranked: Ranked) -> float:
    """The step sum, without trapezoids."""
    steps = ranked.steps
    if not steps.positives:
        raise Undefined(NO_POSITIVES)

    def area(piece: slice) -> float:
        return dot(steps.rise(steps.tp, piece), steps.tp[piece] / (steps.tp[piece] + steps.fp[piece]))

    value = sum(parallel.each(area, parallel.pieces(len(steps.tp)), len(steps.tp))) / steps.positives
    return value if value <= 1 - 1e-12 else 1


def _unseen_negative(steps: Steps) -> float:
    """What one more negative at the top would take off, beyond what an unweighted one would. Samples often lack it."""
    flagged, unit = steps.tp + steps.fp, steps.positives / steps.positive_size
    heavy = max(unit, steps.negatives / steps.negative_size) if steps.negatives else unit
    return dot(steps.gained, steps.tp / (flagged + unit) - steps.tp / (flagged + heavy)) / steps.positives


def _boyd(ranked: Ranked, value: float, confidence: Confidence) -> Estimate:
    """It counts only the positives, so it is too narrow where a few heavy negatives decide the precision."""
    size, sizes = ranked.steps.positive_size, ranked.rows().sizes
    variance = value * (1 - value) / size
    if sizes is not None and np.ptp(sizes.square / sizes.mass) > 1e-12 * sizes.mass.max():
        variance = max(variance, dot(sizes.square, _influence_on_average_precision(ranked).values ** 2))
        variance += _unseen_negative(ranked.steps) ** 2
    return wilson(1, size, confidence) if value == 1 else on_logit_scale(value, variance, confidence)


def _influence_on_auc(ranked: Ranked) -> Influence:
    rows = ranked.rows()
    return within_classes(ranked.auc_influence, rows.is_positive.view(np.int8), rows.sizes)


def _influence_on_average_precision(ranked: Ranked) -> Influence:
    rows, steps = ranked.rows(), ranked.steps
    flagged, truth = steps.tp + steps.fp, rows.is_positive
    precision = np.append(steps.tp / flagged, 0)

    def from_there_on(terms: Floats) -> Floats:
        return np.append(np.cumsum((terms * steps.gained / flagged)[::-1])[::-1], 0)

    own = precision - _average_precision(ranked) + from_there_on(np.ones(len(flagged)))
    by_step = (np.outer([0, 1], own) - from_there_on(precision[:-1])) / steps.positives
    sizes = 1 / np.maximum([steps.negatives, steps.positives], 1e-100) ** 2
    return Influence(by_step[truth.view(np.int8), ranked.row_steps], sizes.take(truth))


AUC_METHOD = "DeLong on the logit scale; with under 100 in a class, the outer limits of that and Newcombe’s"
AUC: Statistic[Ranked] = Statistic(lambda e: e.auc.value, _auc_interval, _influence_on_auc, AUC_METHOD)
AVERAGE_PRECISION = Statistic(_average_precision, _boyd, _influence_on_average_precision, "Logit (Boyd, Eng and Page)")


GINI: Statistic[Ranked] = Statistic(
    lambda e: 2 * e.auc.value - 1,
    lambda e, _, confidence: _auc_interval(e, e.auc.value, confidence).map(lambda auc: 2 * auc - 1),
    _influence_on_auc,
    "From the AUC’s",
)


def ks(ranked: Ranked) -> float:
    steps = ranked.steps
    check_both_classes(steps.positives, steps.negatives)
    ahead = steps.tp / steps.positives - steps.fp / steps.negatives
    behind = steps.gained / steps.positives - steps.tied / steps.negatives - ahead  # just above each step
    return float(max(ahead.max(), behind.max()))


def tie_bound(steps: Steps, binned_scores: Floats) -> float:
    """The most that binning can have moved the AUC: half the share of pairs that tie within a bin."""
    binned = np.isin(steps.threshold, binned_scores)
    return float(steps.gained[binned] @ steps.tied[binned] / 2 / steps.positives / steps.negatives)


class Overlap(NamedTuple):
    """Row by row, the wrongly ordered pairs. Negatives under every positive are in none, and are left out."""

    positives: Ints
    negatives: Ints  # by ascending score
    first: Ints  # for each positive, where the negatives that tie with it begin and end
    last: Ints

    @classmethod
    def of(cls, scores: Floats, is_positive: Bools) -> Overlap:
        positives = np.flatnonzero(is_positive)
        positives = positives[scores[positives].argsort()]
        negatives = np.flatnonzero((scores >= scores[positives[0]]) & ~is_positive)
        negatives = negatives[scores[negatives].argsort()]
        others, own = scores[negatives], scores[positives]
        return cls(positives, negatives, others.searchsorted(own), others.searchsorted(own, "right"))

    def above_positives(self, mass: Floats) -> Floats:
        """For each positive, the mass of the negatives that outrank it; a tie counts half."""
        below = np.append(0, np.cumsum(mass[self.negatives]))
        return below[-1] - (below[self.first] + below[self.last]) / 2

    def below_negatives(self, mass: Floats) -> Floats:
        size, own = len(self.negatives) + 1, mass[self.positives] / 2
        return np.cumsum(np.bincount(self.first, own, size) + np.bincount(self.last, own, size))[:-1]


def row_mass(rows: int, sizes: Sizes | None) -> Floats:
    return np.ones(rows) if sizes is None else sizes.mass


def deviations(influences: Floats, truth: Ints, sizes: Sizes | None) -> Floats:
    """The rows' influences about their true class's mean, scaled so that the squares add up to DeLong's variance."""
    totals = add_by(truth, sizes.mass if sizes else None)
    size = np.nan_to_num(ratio(totals**2, add_by(truth, sizes.square))) if sizes else totals
    means = np.nan_to_num(ratio(add_by(truth, influences * sizes.mass if sizes else influences), totals))
    scaled = (influences - means.take(truth)) * np.sqrt(size / np.maximum(1, size - 1)).take(truth)
    return scaled * np.sqrt(sizes.square) if sizes else scaled
