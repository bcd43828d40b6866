"""What a binary confusion matrix says."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from clfreport.data.arrays import Floats, Number
from clfreport.stats.estimate import Confidence, Estimate, Evidence, Statistic, Undefined
from clfreport.stats.intervals import Split, combine, from_draws, generator, proportion, ratio
from clfreport.stats.tally import Counts

Formula = Callable[[Counts], Any]  # gives a number for one matrix, and an array for an array of them
DRAWS = 4_000
NO_POSITIVES, NO_NEGATIVES = "there are no positive cases", "there are no negative cases"
NONE_FLAGGED, ALL_FLAGGED = "the model flagged nothing", "the model flagged everything"


@dataclass(eq=False)
class Decisions(Evidence):
    """The matrix, of the cases' weights and of their squared weights."""

    counts: Counts[float]
    squares: Counts[float]
    confidence: Confidence
    _draws: dict[Confidence, Counts[Floats]] = field(default_factory=dict, init=False)

    def draws(self, confidence: Confidence) -> Counts[Floats]:
        """Dirichlet(counts + ½), unnormalised. A weighted cell is a number of cases of its typical weight."""
        if confidence not in self._draws:
            mass, square = np.array(self.counts, float), np.array(self.squares, float) * confidence.design_effect
            same_truth = [2, 3, 0, 1]
            unit = ratio(square, mass)
            unit = np.where(mass > 0, unit, np.nan_to_num(unit[same_truth], nan=square.sum() / mass.sum()))
            self._draws[confidence] = Counts(*(generator().standard_gamma(mass / unit + 0.5, (DRAWS, 4)) * unit).T)
        return self._draws[confidence]


@dataclass(frozen=True)
class Share:
    """A proportion: some cells of the matrix, out of those and some others."""

    hits: tuple[str, ...]
    misses: tuple[str, ...]
    empty: str = "there are no cases"

    def split(self, counts: Counts) -> Split:
        return Split(*(sum(getattr(counts, cell) for cell in cells) for cells in (self.hits, self.misses)))

    def of(self, counts: Counts[Number]) -> Number:
        hits, misses = self.split(counts)
        return cast(Number, ratio(hits, hits + misses))

    def value(self, decisions: Decisions) -> float:
        hits, misses = self.split(decisions.counts)
        if hits + misses <= 0:
            raise Undefined(self.empty)
        return hits / (hits + misses)

    def wilson(self, decisions: Decisions, confidence: Confidence) -> Estimate:
        return proportion(self.split(decisions.counts), self.split(decisions.squares), confidence)

    @property
    def statistic(self) -> Statistic[Decisions]:
        return Statistic(self.value, lambda e, _, confidence: self.wilson(e, confidence), "Wilson")


ACCURACY = Share(("tp", "tn"), ("fp", "fn"))
PRECISION = Share(("tp",), ("fp",), NONE_FLAGGED)
RECALL = Share(("tp",), ("fn",), NO_POSITIVES)
SPECIFICITY = Share(("tn",), ("fp",), NO_NEGATIVES)
NPV = Share(("tn",), ("fn",), ALL_FLAGGED)
FALSE_POSITIVE_RATE = Share(("fp",), ("tn",), NO_NEGATIVES)
FLAGGED = Share(("tp", "fp"), ("fn", "tn"))
PREVALENCE = Share(("tp", "fn"), ("fp", "tn"))
JACCARD = Share(("tp",), ("fp", "fn"), "there are no positive cases, and the model flagged nothing")


def f1_of(c: Counts[Number]) -> Number:
    return ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn)


def balanced_accuracy_of(c: Counts[Number]) -> Number:
    return (RECALL.of(c) + SPECIFICITY.of(c)) / 2


def mcc_of(c: Counts[Number]) -> Number:
    return ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(c.positives * c.negatives * c.flagged * (c.fn + c.tn)))


def kappa_of(c: Counts[Number]) -> Number:
    return ratio(2 * (c.tp * c.tn - c.fp * c.fn), c.flagged * c.negatives + c.positives * (c.fn + c.tn))


def net_benefit_of(c: Counts[Number], risk: Number) -> Number:
    return (c.tp - c.fp * risk / (1 - risk)) / c.total


def at_prevalence(c: Counts, prevalence: float | Floats) -> Counts:
    """The matrix, as shares, where positives have another prevalence and the two recalls hold."""
    recall, specificity, rest = RECALL.of(c), SPECIFICITY.of(c), 1 - prevalence
    return Counts(recall * prevalence, (1 - specificity) * rest, (1 - recall) * prevalence, specificity * rest)


def jaccard_to_f1(share: float) -> float:
    return 2 * share / (1 + share)


F1: Statistic[Decisions] = Statistic(
    lambda e: jaccard_to_f1(JACCARD.value(e)),
    lambda e, _, confidence: JACCARD.wilson(e, confidence).map(jaccard_to_f1),
    "Wilson on TP / (TP + FP + FN), transformed",
)
BALANCED_ACCURACY: Statistic[Decisions] = Statistic(
    lambda e: (RECALL.value(e) + SPECIFICITY.value(e)) / 2,
    lambda e, _, confidence: combine([(0.5, share.wilson(e, confidence)) for share in (RECALL, SPECIFICITY)]),
    "Wilson intervals combined (MOVER)",
)


def drawn(formula: Formula) -> Statistic[Decisions]:
    """Any function of the matrix."""

    def value(decisions: Decisions) -> float:
        c = decisions.counts
        if np.isnan(formula(c)):
            gaps = {NO_POSITIVES: c.positives, NO_NEGATIVES: c.negatives, NONE_FLAGGED: c.flagged}
            raise Undefined(next((reason for reason, size in gaps.items() if not size), ALL_FLAGGED))
        return formula(c)

    return Statistic(
        value, lambda e, found, level: from_draws(found, formula(e.draws(level)), level), "Dirichlet draws"
    )
