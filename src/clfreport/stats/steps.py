"""Each class's sorted scores, and the counts at every threshold that matters."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from clfreport.data import parallel
from clfreport.data.arrays import Bools, Floats, Ints
from clfreport.data.options import ScoreKind
from clfreport.data.predictions import Sizes
from clfreport.stats.tally import Counts, effective_size

SEARCH_BLOCK = 1 << 12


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
    def of(cls, scores: Floats, rows: Bools, sizes: Sizes | None) -> Side:
        scores = _select(scores, rows)
        if sizes is None:
            scores.sort()
            return cls(scores, None, len(scores), len(scores))
        mass = _select(sizes.mass, rows)
        if len(mass) and np.ptp(mass):
            order = scores.argsort()
            scores, mass = scores[order], mass[order]
        else:
            scores.sort()
        return cls(scores, mass, float(mass.sum()), float(_select(sizes.square, rows).sum()))

    @property
    def size(self) -> float:
        return effective_size(self.total, self.square)

    @cached_property
    def _mass_from(self) -> Floats:
        assert self.mass is not None
        return np.append(np.cumsum(self.mass[::-1])[::-1], 0)

    def from_position(self, positions: ArrayLike) -> Floats:
        if self.mass is None:
            return len(self.scores) - np.asarray(positions, float)
        return self._mass_from[np.asarray(positions)]

    def at_least(self, thresholds: ArrayLike) -> Floats:
        return self.from_position(self.scores.searchsorted(np.asarray(thresholds)))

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
    def of(cls, positives: Side, negatives: Side) -> Steps:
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

    def counts(self, index: int | slice) -> Counts:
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
class Scored:
    """The rows of a two-class task."""

    scores: Floats
    is_positive: Bools
    sizes: Sizes | None
    kind: ScoreKind

    @cached_property
    def tally(self) -> ScoreTally:
        side = partial(Side.of, self.scores, sizes=self.sizes)
        positives, negatives = parallel.each(side, (self.is_positive, ~self.is_positive), len(self.scores))
        return ScoreTally(positives, negatives, self.kind)


@dataclass(frozen=True)
class ScoreTally:
    positives: Side
    negatives: Side
    kind: ScoreKind

    @cached_property
    def steps(self) -> Steps:
        return Steps.of(self.positives, self.negatives)

    @property
    def total(self) -> float:
        return self.positives.total + self.negatives.total

    @property
    def size(self) -> float:
        return effective_size(self.total, self.positives.square + self.negatives.square)

    def counts(self, thresholds: ArrayLike) -> Counts:
        tp, fp = self.positives.at_least(thresholds), self.negatives.at_least(thresholds)
        return Counts(tp, fp, self.positives.total - tp, self.negatives.total - fp)

    def quantiles(self, shares: Floats) -> Floats:
        """Scores spread through each class, so that a rare one is covered too."""
        sides = [side.scores for side in (self.positives, self.negatives) if len(side.scores)]
        return np.unique(np.concatenate([side[(shares * (len(side) - 1)).astype(int)] for side in sides]))

    def highest_under(self, threshold: float) -> float:
        sides = (self.positives.scores, self.negatives.scores)
        return max(side[: side.searchsorted(threshold)][-1:].max(initial=-np.inf) for side in sides)
