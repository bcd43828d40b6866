"""Proper scoring rules: the Brier score and log loss."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from clfreport import parallel, wording
from clfreport.arrays import Floats, dot
from clfreport.stats.estimate import Estimate, Undefined
from clfreport.stats.intervals import expit, z_of
from clfreport.tally import ScoreTally, Side

Loss = Callable[[Floats, bool, str], Floats]  # scores, whether these cases are positive, the scores' kind


def probabilities(scores: Floats, kind: str) -> Floats:
    return expit(scores) if kind == "logit" else scores


def squared_error(scores: Floats, positive: bool | Floats, kind: str) -> Floats:
    return (probabilities(scores, kind) - positive) ** 2


def surprise(scores: Floats, positive: bool, kind: str) -> Floats:
    if kind == "logit":
        return np.logaddexp(0, -scores if positive else scores)
    with np.errstate(divide="ignore"):
        return -np.log(scores if positive else 1 - scores)


class Moments(NamedTuple):
    """Weighted sums of a loss. `spread` is the same under squared weights."""

    total: float = 0
    first: float = 0
    square_total: float = 0
    square_first: float = 0
    square_second: float = 0

    @classmethod
    def of(cls, losses: Floats, mass: Floats | None, square: Floats | None) -> "Moments":
        if mass is None or square is None:
            first = losses.sum()
            return cls(len(losses), first, len(losses), first, dot(losses, losses))
        return cls(mass.sum(), dot(mass, losses), square.sum(), dot(square, losses), dot(square, losses**2))

    @classmethod
    def added(cls, parts: Iterable["Moments"]) -> "Moments":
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


def mean_loss(moments: Moments, bad_miss: float, level: float) -> Estimate:
    """Wald on the log scale. The upper limit allows for one more bad miss, which a small sample often lacks."""
    mean, z, extra = moments.mean, z_of(level), bad_miss / (moments.size + 1)
    low = mean * math.exp(-z * math.sqrt(moments.variance) / mean) if mean > 0 else 0
    raised = mean + extra / 2
    high = raised * math.exp(z * math.sqrt(moments.variance + extra**2 / 2) / raised)
    return Estimate.within(mean, low, high)


def _moments(tally: ScoreTally, loss: Loss) -> Moments:
    def of_piece(job: tuple[Side, slice]) -> Moments:
        side, piece = job
        mass = None if side.mass is None else side.mass[piece]
        square = None if mass is None else mass * (side.square / side.total)
        return Moments.of(loss(side.scores[piece], side is tally.positives, tally.kind), mass, square)

    sides = (tally.positives, tally.negatives)
    jobs = [(side, piece) for side in sides for piece in parallel.pieces(len(side.scores))]
    return Moments.added(parallel.each(of_piece, jobs, sum(len(side.scores) for side in sides)))


def brier(tally: ScoreTally, level: float) -> Estimate:
    return mean_loss(_moments(tally, squared_error), 1, level).map(lambda loss: min(loss, 1))


def certain_and_wrong(tally: ScoreTally) -> float:
    if tally.kind != "probability":
        return 0
    positives = tally.positives
    at_zero = positives.from_position(0) - positives.at_least(np.nextafter(0, 1))
    return float(at_zero + tally.negatives.at_least(1.0))


def check_finite(certain: float) -> None:
    if certain:
        raise Undefined(f"it is infinite: the model was certain and wrong on {wording.counted(certain, 'case')}")


def log_loss(tally: ScoreTally, level: float) -> Estimate:
    check_finite(certain_and_wrong(tally))
    return mean_loss(_moments(tally, surprise), math.log(tally.size + 1), level)
