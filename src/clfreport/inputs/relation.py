"""What a lone score says about two-class predicted labels."""

from typing import NamedTuple

import numpy as np

from clfreport import parallel
from clfreport.arrays import Bools, Floats

ROUNDING = 1e-4


class Relation(NamedTuple):
    """Each reading that fits every row, and the way that the scores lean if none does."""

    rising: bool  # the chosen class is predicted above some cut
    falling: bool  # below some cut
    confidence: bool  # the score is the probability of whichever class is predicted
    lean: float = 0  # the mean score where the chosen class is predicted, less the mean elsewhere
    both_high: bool = False

    @property
    def fits(self) -> bool:
        return self.rising or self.falling or self.confidence


def extremes(scores: Floats, chosen: Bools) -> tuple[float, float, float, float]:
    """The lowest and highest score of the chosen rows, then of the others. Infinite where there are none."""

    def of_piece(piece: slice) -> list[float]:
        sides = (scores[piece].compress(rows) for rows in (chosen[piece], ~chosen[piece]))
        return [end for side in sides for end in (side.min(initial=np.inf), -side.max(initial=-np.inf))]

    ends = np.min(parallel.each(of_piece, parallel.pieces(len(scores)), len(scores)), axis=0)
    return ends[0], -ends[1], ends[2], -ends[3]


def relate(scores: Floats, chosen: Bools) -> Relation:
    low_in, high_in, low_out, high_out = extremes(scores, chosen)
    if (always := low_out > high_out) or low_in > high_in:
        low, high = min(low_in, low_out), max(high_in, high_out)
        below = bool(low >= 0 and high < 0.5)  # then the score is for the class that is never predicted
        return Relation(below and not always, below and bool(always), bool(low >= 0.5 and high <= 1))
    shares = min(low_in, low_out) >= 0 and max(high_in, high_out) <= 1 + ROUNDING
    varies = max(high_in, high_out) > min(low_in, low_out)
    relation = Relation(
        rising=bool(varies and low_in >= high_out),
        falling=bool(varies and low_out >= high_in),
        confidence=bool(shares and low_in + low_out >= 1 - ROUNDING),
    )
    if relation.fits:
        return relation
    means = scores[chosen].mean(), scores[~chosen].mean()
    return relation._replace(lean=float(means[0] - means[1]), both_high=bool(shares and min(means) > 0.5))
