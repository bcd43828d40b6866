"""What a binary confusion matrix says."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clfreport.stats.estimate import Estimate, Undefined
from clfreport.stats.intervals import combine, from_draws, generator, proportion, ratio
from clfreport.tally import Counts

DRAWS = 4_000
NO_POSITIVES, NO_NEGATIVES = "there are no positive cases", "there are no negative cases"
NONE_FLAGGED, ALL_FLAGGED = "the model flagged nothing", "the model flagged everything"


@dataclass(frozen=True)
class Share:
    """A proportion: some cells of the matrix, out of those and some others."""

    hits: tuple[str, ...]
    misses: tuple[str, ...]
    empty: str = "there are no cases"

    def split(self, counts: Counts) -> list[Any]:
        return [sum(getattr(counts, cell) for cell in cells) for cells in (self.hits, self.misses)]

    def of(self, counts: Counts) -> Any:
        hits, misses = self.split(counts)
        return ratio(hits, hits + misses)

    def __call__(self, decisions: "Decisions") -> Estimate:
        hits, misses = zip(self.split(decisions.counts), self.split(decisions.squares), strict=True)
        return proportion(hits, misses, decisions.level, self.empty)


ACCURACY = Share(("tp", "tn"), ("fp", "fn"))
PRECISION = Share(("tp",), ("fp",), NONE_FLAGGED)
RECALL = Share(("tp",), ("fn",), NO_POSITIVES)
SPECIFICITY = Share(("tn",), ("fp",), NO_NEGATIVES)
NPV = Share(("tn",), ("fn",), ALL_FLAGGED)
FALSE_POSITIVE_RATE = Share(("fp",), ("tn",), NO_NEGATIVES)
FLAGGED = Share(("tp", "fp"), ("fn", "tn"))
PREVALENCE = Share(("tp", "fn"), ("fp", "tn"))
JACCARD = Share(("tp",), ("fp", "fn"), "there are no positive cases, and the model flagged nothing")


def f1_of(c: Counts) -> Any:
    return ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn)


def balanced_accuracy_of(c: Counts) -> Any:
    return (RECALL.of(c) + SPECIFICITY.of(c)) / 2


def mcc_of(c: Counts) -> Any:
    return ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(c.positives * c.negatives * c.flagged * (c.fn + c.tn)))


def kappa_of(c: Counts) -> Any:
    return ratio(2 * (c.tp * c.tn - c.fp * c.fn), c.flagged * c.negatives + c.positives * (c.fn + c.tn))


def net_benefit_of(c: Counts, risk: Any) -> Any:
    return (c.tp - c.fp * risk / (1 - risk)) / c.total


def at_prevalence(c: Counts, prevalence: Any) -> Counts:
    """The matrix, as shares, where positives have another prevalence and the two recalls hold."""
    recall, specificity, rest = RECALL.of(c), SPECIFICITY.of(c), 1 - prevalence
    return Counts(recall * prevalence, (1 - specificity) * rest, (1 - recall) * prevalence, specificity * rest)


class Decisions:
    def __init__(self, counts: Counts, squares: Counts, level: float) -> None:
        self.counts, self.squares, self.level = counts, squares, level

    def f1(self) -> Estimate:
        return JACCARD(self).map(lambda share: 2 * share / (1 + share))

    def balanced_accuracy(self) -> Estimate:
        return combine([(0.5, RECALL(self)), (0.5, SPECIFICITY(self))])

    @cached_property
    def _draws(self) -> Counts:
        """Dirichlet(counts + ½), unnormalised. A weighted cell is a number of cases of its typical weight."""
        mass, square = np.array(self.counts, float), np.array(self.squares, float)
        same_truth = [2, 3, 0, 1]
        unit = ratio(square, mass)
        unit = np.where(mass > 0, unit, np.nan_to_num(unit[same_truth], nan=square.sum() / mass.sum()))
        return Counts(*(generator().standard_gamma(mass / unit + 0.5, (DRAWS, 4)) * unit).T)

    def simulate(self, formula: Callable[[Counts], Any]) -> Estimate:
        if np.isnan(value := formula(self.counts)):
            c = self.counts
            gaps = {NO_POSITIVES: c.positives, NO_NEGATIVES: c.negatives, NONE_FLAGGED: c.flagged}
            raise Undefined(next((reason for reason, size in gaps.items() if not size), ALL_FLAGGED))
        return from_draws(value, formula(self._draws), self.level)
