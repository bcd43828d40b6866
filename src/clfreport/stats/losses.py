"""Proper scoring rules: the Brier score and log loss."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from clfreport.data import parallel, wording
from clfreport.data.arrays import Bools, Floats, dot
from clfreport.data.options import ScoreKind
from clfreport.data.predictions import Sizes
from clfreport.stats.estimate import Confidence, Estimate, Evidence, Statistic, Undefined
from clfreport.stats.influence import Influence
from clfreport.stats.intervals import expit
from clfreport.stats.steps import ScoreTally, Side

type Loss = Callable[[Floats, bool, ScoreKind], Floats]  # scores, whether these cases are positive, the scores' kind


def probabilities(scores: Floats, kind: ScoreKind) -> Floats:
    return expit(scores) if kind is ScoreKind.LOGIT else scores


def squared_error(scores: Floats, positive: bool | Bools, kind: ScoreKind) -> Floats:
    return (probabilities(scores, kind) - positive) ** 2


def surprise(scores: Floats, positive: bool, kind: ScoreKind) -> Floats:
    if kind is ScoreKind.LOGIT:
        return np.logaddexp(0, -scores if positive else scores)
    with np.errstate(divide="ignore"):
        return -np.log(scores if positive else 1 - scores)


class Moments(NamedTuple):
    """Weighted sums of a loss, and the same under squared weights."""

    total: float = 0
    first: float = 0
    square_total: float = 0
    square_first: float = 0
    square_second: float = 0

    @classmethod
    def of(cls, losses: Floats, mass: Floats | None, square: Floats | None) -> Moments:
        if mass is None or square is None:
            first = losses.sum()
            return cls(len(losses), first, len(losses), first, dot(losses, losses))
        return cls(mass.sum(), dot(mass, losses), square.sum(), dot(square, losses), dot(square, losses**2))

    @classmethod
    def of_rows(cls, losses: Floats, sizes: Sizes | None) -> Moments:
        return cls.of(losses, sizes.mass, sizes.square) if sizes else cls.of(losses, None, None)

    @classmethod
    def added(cls, parts: Iterable[Moments]) -> Moments:
        return cls(*map(math.fsum, zip(*parts, strict=True)))

    @property
    def mean(self) -> float:
        return float(self.first / self.total)

    @property
    def size(self) -> float:
        return float(self.total**2 / self.square_total)

    @property
    def variance(self) -> float:
        """Of the mean."""
        spread = self.square_second - 2 * self.mean * self.square_first + self.mean**2 * self.square_total
        return float(max(0, spread) / self.total**2 * self.size / max(1, self.size - 1))


def mean_loss[Known: Evidence](
    moments: Callable[[Known], Moments],
    by_row: Callable[[Known], Floats],
    most: float = math.inf,
    heavy: Callable[[Known], float] | None = None,
) -> Statistic[Known]:
    """Wald on the log scale. The upper limit allows for one more bad miss, which a small sample often lacks."""

    def interval(evidence: Known, mean: float, confidence: Confidence) -> Estimate:
        found = moments(evidence)
        bad_miss = most if math.isfinite(most) else math.log(found.size + 1)
        bad_miss = heavy(evidence) if heavy else bad_miss
        error, extra = confidence.error(found.variance), bad_miss / (confidence.worth(found.size) + 1)
        low = mean * math.exp(-confidence.z * error / mean) if mean > 0 else 0
        raised = mean + extra / 2
        high = raised * math.exp(confidence.z * math.sqrt(error**2 + extra**2 / 2) / raised)
        return Estimate.within(mean, low, min(high, most))

    method = "Wald on the log scale, allowing for one more bad miss"
    return Statistic(lambda e: moments(e).mean, interval, lambda e: Influence.of_mean(by_row(e)), method)


def moments_of(tally: ScoreTally, loss: Loss) -> Moments:
    def of_piece(job: tuple[Side, slice]) -> Moments:
        side, piece = job
        mass = None if side.mass is None else side.mass[piece]
        square = None if mass is None else mass * (side.square / side.total)
        return Moments.of(loss(side.scores[piece], side is tally.positives, tally.kind), mass, square)

    sides = (tally.positives, tally.negatives)
    jobs = [(side, piece) for side in sides for piece in parallel.pieces(len(side.scores))]
    return Moments.added(parallel.each(of_piece, jobs, sum(len(side.scores) for side in sides)))


def certain_and_wrong(tally: ScoreTally) -> float:
    if tally.kind is not ScoreKind.PROBABILITY:
        return 0
    positives = tally.positives
    at_zero = positives.from_position(0) - positives.at_least(np.nextafter(0, 1))
    return float(at_zero + tally.negatives.at_least(1.0))


def check_finite(certain: float) -> None:
    if certain:
        raise Undefined(f"it is infinite: the model was certain and wrong on {wording.counted(certain, 'case')}")
