"""Rows to counts. Nearly every statistic reads these, so weights, segments and Spark need none of their own."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clfreport import parallel
from clfreport.arrays import Bools, Floats, Ints
from clfreport.inputs.predictions import Sizes

SEARCH_BLOCK = 1 << 12


class Counts(NamedTuple):
    """A binary confusion matrix. Each cell is a number, or an array of them."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @property
    def positives(self) -> Any:
        return self.tp + self.fn

    @property
    def negatives(self) -> Any:
        return self.fp + self.tn

    @property
    def flagged(self) -> Any:
        return self.tp + self.fp

    @property
    def total(self) -> Any:
        return self.tp + self.fp + self.fn + self.tn

    def at(self, index: Any) -> "Counts":
        return Counts(*(cell[index] for cell in self))

    @classmethod
    def against_the_rest(cls, right: Any, actual: Any, predicted: Any) -> "Counts":
        """One binary matrix a class, from a matrix's diagonal and margins. Classes are the last axis."""
        rest = np.maximum(0, actual.sum(axis=-1, keepdims=True) - actual - (predicted - right))
        return cls(right, predicted - right, actual - right, rest)


def effective_size(mass: Any, square: Any) -> Any:
    """Kish's effective sample size. Without weights it is the number of cases."""
    return mass * mass / square if square else 0.0


@dataclass(frozen=True)
class Confusion:
    """Truth by predicted, for the cells that have cases: total weight, and total squared weight."""

    actual: Ints
    predicted: Ints
    mass: Floats
    square: Floats
    classes: int

    @classmethod
    def of(cls, truth: Ints, predicted: Ints, classes: int, sizes: Sizes | None) -> "Confusion":
        if classes == 2 and sizes is None:
            tp, positives, flagged = map(np.count_nonzero, (truth & predicted, truth, predicted))
            cells: Ints = np.arange(4)
            mass = square = np.array([len(truth) - positives - flagged + tp, flagged - tp, positives - tp, tp], float)
        else:
            cells, mass, square = count_cells(truth.astype(np.int64) * classes + predicted, classes**2, sizes)
        actual, chosen = np.divmod(cells[mass > 0], classes)
        return cls(actual, chosen, mass[mass > 0], square[mass > 0], classes)

    def _by_class(self, values: Floats) -> Counts:
        hits = np.where(self.actual == self.predicted, values, 0)
        margins = ((self.actual, hits), (self.actual, values), (self.predicted, values))
        return Counts.against_the_rest(*(np.bincount(side, part, self.classes) for side, part in margins))

    @cached_property
    def by_class(self) -> Counts:
        return self._by_class(self.mass)

    @cached_property
    def squares_by_class(self) -> Counts:
        return self._by_class(self.square)

    @cached_property
    def size(self) -> float:
        return float(effective_size(self.mass.sum(), self.square.sum()))

    def matrix(self, classes: Ints) -> Floats:
        """The full grid for some classes, with a last column for predictions of any other."""
        place = np.full(self.classes, len(classes))
        place[classes] = np.arange(len(classes))
        grid = np.zeros((len(classes) + 1,) * 2)
        np.add.at(grid, (place[self.actual], place[self.predicted]), self.mass)
        return grid[:-1]


def count_cells(cells: Ints, possible: int, sizes: Sizes | None) -> tuple[Ints, Floats, Floats]:
    """The cells that occur, with their total weight and total squared weight."""
    names: Ints
    if possible > 4 * len(cells):
        names, cells = np.unique(cells, return_inverse=True)
    else:
        names = np.arange(possible)
    mass = np.bincount(cells, None if sizes is None else sizes.mass, len(names)).astype(float)
    square = mass if sizes is None else np.bincount(cells, sizes.square, len(names)).astype(float)
    return names[mass > 0], mass[mass > 0], square[mass > 0]


def _select(values: Floats, rows: Bools) -> Floats:
    """values[rows], about twice as fast when the mask has no pattern."""
    chosen, done = np.empty(np.count_nonzero(rows)), 0
    for piece in parallel.pieces(len(rows)):
        positions = np.flatnonzero(rows[piece])
        values[piece].take(positions, out=chosen[done : done + len(positions)], mode="clip")
        done += len(positions)
    return chosen


@dataclass(frozen=True)
class Side:
    """One class's scores, in ascending order."""

    scores: Floats
    mass: Floats | None  # None when each score is one case
    total: float
    square: float

    @classmethod
    def of(cls, scores: Floats, rows: Bools, sizes: Sizes | None) -> "Side":
        scores = _select(scores, rows)
        if sizes is None:
            scores.sort()
            return cls(scores, None, len(scores), len(scores))
        order = scores.argsort()
        mass = sizes.mass[rows][order]
        return cls(scores[order], mass, float(mass.sum()), float(sizes.square[rows].sum()))

    @property
    def size(self) -> float:
        return float(effective_size(self.total, self.square))

    @cached_property
    def _mass_from(self) -> Floats:
        assert self.mass is not None
        return np.append(np.cumsum(self.mass[::-1])[::-1], 0)

    def from_position(self, positions: Any) -> Floats:
        if self.mass is None:
            return np.subtract(len(self.scores), positions, dtype=float)
        return self._mass_from[positions]

    def at_least(self, thresholds: Any) -> Floats:
        return self.from_position(self.scores.searchsorted(thresholds))

    def pooled(self, cuts: Floats, values: Floats) -> tuple[Floats, Floats]:
        """The mass, and the weighted sum of `values`, of the scores from each cut up to the next."""
        starts = self.scores.searchsorted(cuts)
        filled, sums = np.diff(starts, append=len(self.scores)) > 0, np.zeros(len(cuts))
        sums[filled] = np.add.reduceat(values if self.mass is None else values * self.mass, starts[filled])
        return -np.diff(self.from_position(starts), append=0) * filled, sums


@dataclass(frozen=True)
class Steps:
    """The counts at each distinct score of a positive, highest first.

    The ROC curve turns only at these scores and every best threshold is one of them, so for a rare
    class this table is far shorter than the data and loses nothing.
    """

    threshold: Floats
    tp: Floats
    fp: Floats
    tied: Floats  # negatives at exactly the threshold
    positives: float
    negatives: float
    positive_size: float
    negative_size: float

    @classmethod
    def of(cls, positives: Side, negatives: Side) -> "Steps":
        scores, others = positives.scores, negatives.scores
        is_first = np.append(True, scores[1:] != scores[:-1])[: len(scores)]
        first = None if is_first.all() else np.flatnonzero(is_first)
        threshold = scores if first is None else scores[first]
        tp, fp, tied = np.empty(len(threshold)), np.empty(len(threshold)), np.zeros(len(threshold))

        def fill(piece: slice) -> None:
            cuts = threshold[piece]
            below = _search(others, cuts)
            tp[piece] = positives.from_position(np.arange(len(cuts)) + piece.start if first is None else first[piece])
            fp[piece] = negatives.from_position(below)
            ties = np.flatnonzero(others.take(below, mode="clip") == cuts) if len(others) else below[:0]
            tied[piece][ties] = fp[piece][ties] - negatives.from_position(others.searchsorted(cuts[ties], "right"))

        parallel.each(fill, parallel.pieces(len(threshold)), len(threshold))
        totals = positives.total, negatives.total, positives.size, negatives.size
        return cls(threshold[::-1], tp[::-1], fp[::-1], tied[::-1], *totals)

    @cached_property
    def gained(self) -> Floats:
        """Positives at exactly each threshold."""
        return np.diff(self.tp, prepend=0)

    def rise(self, running: Floats, piece: slice) -> Floats:
        """How much `tp` or `fp` grows at each of some steps."""
        return np.diff(running[piece], prepend=running[piece.start - 1] if piece.start else 0)

    def counts(self, index: Any = slice(None)) -> Counts:
        tp, fp = self.tp[index], self.fp[index]
        return Counts(tp, fp, self.positives - tp, self.negatives - fp)

    def caught_in_top(self, shares: Floats) -> Floats:
        """The share of positives among the top shares of cases. Tied cases are taken in proportion."""
        wanted, flagged = shares * (self.positives + self.negatives), self.tp + self.fp
        at = flagged.searchsorted(wanted).clip(max=len(flagged) - 1)
        gained = self.tp[at] - np.where(at > 0, self.tp[at - 1], 0)
        unreached = ((flagged[at] - wanted) / (gained + self.tied[at])).clip(0, 1)
        return (self.tp[at] - gained * unreached) / self.positives

    def thinned(self, most: int) -> Ints:
        """Positions of about `most` steps, spread evenly along the ROC curve and densely at its ends."""
        if len(self.tp) <= most:
            return np.arange(len(self.tp))
        marks = np.linspace(0, 1, most // 3)
        by_recall = self.tp.searchsorted(marks * self.positives)
        by_alarms = self.fp.searchsorted(marks**2 * self.negatives)
        first = np.geomspace(1, len(self.tp), most // 3).astype(int) - 1
        last = len(self.tp) - 1 - first
        return np.unique(np.concatenate([by_recall, by_alarms, first, last]).clip(0, len(self.tp) - 1))


def _search(haystack: Floats, needles: Floats) -> Ints:
    """searchsorted for sorted needles: each block of them needs only a short stretch of the haystack."""
    starts = [*haystack.searchsorted(needles[::SEARCH_BLOCK]), len(haystack)]
    blocks = zip(parallel.pieces(len(needles), SEARCH_BLOCK), starts, starts[1:], strict=False)
    return np.concatenate([haystack[start:end].searchsorted(needles[block]) + start for block, start, end in blocks])


@dataclass(frozen=True)
class ScoreTally:
    positives: Side
    negatives: Side
    kind: str

    @classmethod
    def of(cls, scores: Floats, is_positive: Bools, sizes: Sizes | None, kind: str) -> "ScoreTally":
        sides = parallel.each(lambda rows: Side.of(scores, rows, sizes), (is_positive, ~is_positive), len(scores))
        return cls(sides[0], sides[1], kind)

    @cached_property
    def steps(self) -> Steps:
        return Steps.of(self.positives, self.negatives)

    @property
    def total(self) -> float:
        return self.positives.total + self.negatives.total

    @property
    def size(self) -> float:
        return float(effective_size(self.total, self.positives.square + self.negatives.square))

    def counts(self, thresholds: Any) -> Counts:
        tp, fp = self.positives.at_least(thresholds), self.negatives.at_least(thresholds)
        return Counts(tp, fp, self.positives.total - tp, self.negatives.total - fp)

    def quantiles(self, shares: Floats) -> Floats:
        """Scores spread through each class, so that a rare one is covered too."""
        sides = [side.scores for side in (self.positives, self.negatives) if len(side.scores)]
        return np.unique(np.concatenate([side[(shares * (len(side) - 1)).astype(int)] for side in sides]))

    def highest_under(self, threshold: float) -> float:
        sides = (self.positives.scores, self.negatives.scores)
        return max((side[at - 1] for side in sides if (at := side.searchsorted(threshold))), default=-np.inf)
