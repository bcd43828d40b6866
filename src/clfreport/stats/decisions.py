"""What a binary confusion matrix says."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from clfreport.data.arrays import Floats
from clfreport.data.structure import Clusters
from clfreport.stats.estimate import Confidence, Estimate, Evidence, Statistic, Undefined
from clfreport.stats.influence import NO_CLUSTERS, Cells, Influence, gradient
from clfreport.stats.intervals import Split, combine, from_draws, generator, proportion, ratio
from clfreport.stats.tally import Counts

type Formula = Callable[[Counts], Any]  # gives a number for one matrix, and an array for an array of them
DRAWS = 4_000
SILENT_CELLS = ("silent_positives", "silent_negatives")
NO_POSITIVES, NO_NEGATIVES = "there are no positive cases", "there are no negative cases"
NONE_FLAGGED, ALL_FLAGGED = "the model flagged nothing", "the model flagged everything"


@dataclass(eq=False)
class Decisions(Evidence):
    """The matrix, of the cases' weights and of their squared weights."""

    counts: Counts[float]
    squares: Counts[float]
    confidence: Confidence
    clusters: Clusters | None
    find_cells: Callable[[Clusters], Cells]  # each row's place in `counts`
    _draws: dict[Confidence, Counts[Floats]] = field(default_factory=dict, init=False)

    @cached_property
    def cells(self) -> Cells:
        return self.find_cells(self.clusters or NO_CLUSTERS)

    def influence(self, formula: Formula, sizes: Floats | None = None) -> Influence:
        """Without `sizes`, the two classes have the same say."""
        slopes = gradient(lambda cells: formula(Counts(*cells.T)), np.array(self.counts, float))
        by_class = np.nan_to_num(ratio(np.ones(2), np.array([self.counts.positives, self.counts.negatives]) ** 2))
        return Influence(slopes, np.tile(by_class, 3) if sizes is None else sizes, self.cells)

    def draws(self, confidence: Confidence) -> Counts[Floats]:
        """Dirichlet(counts + ½), unnormalised. A weighted cell is a number of cases of its typical weight."""
        if confidence not in self._draws:
            mass, square = np.array(self.counts, float), np.array(self.squares, float) * confidence.design_effect
            cells = 6 if self.counts.unanswered else 4
            mass, square, same_truth = mass[:cells], square[:cells], [2, 3, 0, 1, 0, 1][:cells]
            unit = np.where(square > 0, ratio(square, mass), np.nan)  # rounding can leave a mass with no square
            unit = np.where(unit > 0, unit, np.nan_to_num(unit[same_truth], nan=square.sum() / mass.sum()))
            self._draws[confidence] = Counts(*(generator().standard_gamma(mass / unit + 0.5, (DRAWS, cells)) * unit).T)
        return self._draws[confidence]


@dataclass(frozen=True)
class Share:
    """A proportion: some cells of the matrix, out of those and some others."""

    hits: tuple[str, ...]
    misses: tuple[str, ...]
    empty: str = "there are no cases"

    def split(self, counts: Counts) -> Split:
        return Split(*(sum(getattr(counts, cell) for cell in cells) for cells in (self.hits, self.misses)))

    def of[Number: (float, Floats)](self, counts: Counts[Number]) -> Number:
        hits, misses = self.split(counts)
        return cast(Number, ratio(hits, hits + misses))

    def value(self, decisions: Decisions) -> float:
        hits, misses = self.split(decisions.counts)
        if hits + misses <= 0:
            raise Undefined(self.empty)
        return hits / (hits + misses)

    def wilson(self, decisions: Decisions, confidence: Confidence) -> Estimate:
        return proportion(self.split(decisions.counts), self.split(decisions.squares), confidence)

    def influence(self, decisions: Decisions) -> Influence:
        return decisions.influence(self.of, np.isin(Counts._fields, self.hits + self.misses).astype(float))

    @property
    def statistic(self) -> Statistic[Decisions]:
        return Statistic(self.value, lambda e, _, confidence: self.wilson(e, confidence), self.influence, "Wilson")


ACCURACY = Share(("tp", "tn"), ("fp", "fn", *SILENT_CELLS))
ANSWERED = Share(("tp", "fp", "fn", "tn"), SILENT_CELLS)
ACCURACY_WHEN_ANSWERED = Share(("tp", "tn"), ("fp", "fn"), "the model answered nothing")
PRECISION = Share(("tp",), ("fp",), NONE_FLAGGED)
RECALL = Share(("tp",), ("fn", "silent_positives"), NO_POSITIVES)
SPECIFICITY = Share(("tn",), ("fp", "silent_negatives"), NO_NEGATIVES)
NPV = Share(("tn",), ("fn",), ALL_FLAGGED)
FALSE_POSITIVE_RATE = Share(("fp",), ("tn", "silent_negatives"), NO_NEGATIVES)
FLAGGED = Share(("tp", "fp"), ("fn", "tn", *SILENT_CELLS))
PREVALENCE = Share(("tp", "fn", "silent_positives"), ("fp", "tn", "silent_negatives"))
JACCARD = Share(("tp",), ("fp", "fn", "silent_positives"), "there are no positive cases, and the model flagged nothing")


def f1_of[Number: (float, Floats)](c: Counts[Number]) -> Number:
    return ratio(2 * c.tp, c.positives + c.flagged)


def f2_of[Number: (float, Floats)](c: Counts[Number]) -> Number:
    return ratio(5 * c.tp, 4 * c.positives + c.flagged)


def balanced_accuracy_of[Number: (float, Floats)](c: Counts[Number]) -> Number:
    return (RECALL.of(c) + SPECIFICITY.of(c)) / 2


def _beyond_chance[Number: (float, Floats)](c: Counts[Number]) -> Number:
    return (c.tp + c.tn) * c.total - c.positives * c.flagged - c.negatives * c.cleared


def mcc_of[Number: (float, Floats)](c: Counts[Number]) -> Number:
    """No answer counts as a third kind of prediction, as it does for kappa."""
    spread = c.flagged * c.cleared + (c.flagged + c.cleared) * c.unanswered
    return ratio(_beyond_chance(c), 2 * np.sqrt(c.positives * c.negatives * spread))


def kappa_of[Number: (float, Floats)](c: Counts[Number]) -> Number:
    return ratio(_beyond_chance(c), c.flagged * c.negatives + c.positives * c.cleared + c.total * c.unanswered)


def net_benefit_of[Number: (float, Floats)](c: Counts[Number], risk: Number) -> Number:
    return (c.tp - c.fp * risk / (1 - risk)) / c.total


def at_prevalence(c: Counts, prevalence: float | Floats) -> Counts:
    """The matrix, as shares, where positives have another prevalence and each class fares as it does here."""
    scales = ratio(np.asarray(prevalence), c.positives), ratio(1 - np.asarray(prevalence), c.negatives)
    return Counts(*(cell * scales[position % 2] for position, cell in enumerate(c)))


def jaccard_to_f1[Number: (float, Floats)](share: Number) -> Number:
    return 2 * share / (1 + share)


F1: Statistic[Decisions] = Statistic(
    lambda e: jaccard_to_f1(JACCARD.value(e)),
    lambda e, _, confidence: JACCARD.wilson(e, confidence).map(jaccard_to_f1),
    JACCARD.influence,
    "Wilson on TP / (TP + FP + FN), transformed",
)
BALANCED_ACCURACY: Statistic[Decisions] = Statistic(
    lambda e: (RECALL.value(e) + SPECIFICITY.value(e)) / 2,
    lambda e, _, confidence: combine([(0.5, share.wilson(e, confidence)) for share in (RECALL, SPECIFICITY)]),
    lambda e: e.influence(balanced_accuracy_of),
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
        value,
        lambda e, found, level: from_draws(found, formula(e.draws(level)), level),
        lambda e: e.influence(formula),
        "Dirichlet draws",
    )


def likelihood_ratio(among_positives: str, among_negatives: str) -> Statistic[Decisions]:
    def formula(c: Counts) -> Any:
        return ratio(getattr(c, among_positives) * c.negatives, getattr(c, among_negatives) * c.positives)

    def value(decisions: Decisions) -> float:
        c = decisions.counts
        if not c.positives or not getattr(c, among_negatives):
            raise Undefined("no negative case got that answer" if c.positives else NO_POSITIVES)
        return float(formula(c))

    return replace(drawn(formula), value=value)
