"""What a lone score says about two-class predicted labels."""

from typing import NamedTuple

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


def relate(scores: Floats, chosen: Bools) -> Relation:
    inside, outside = scores[chosen], scores[~chosen]
    if not len(inside) or not len(outside):
        low, high = scores.min(), scores.max()
        below = bool(low >= 0 and high < 0.5)  # then the score is for the class that is never predicted
        return Relation(below and not len(inside), below and not len(outside), bool(low >= 0.5 and high <= 1))
    (low_in, high_in), (low_out, high_out) = ((side.min(), side.max()) for side in (inside, outside))
    shares = min(low_in, low_out) >= 0 and max(high_in, high_out) <= 1 + ROUNDING
    varies = max(high_in, high_out) > min(low_in, low_out)
    relation = Relation(
        rising=bool(varies and low_in >= high_out),
        falling=bool(varies and low_out >= high_in),
        confidence=bool(shares and low_in + low_out >= 1 - ROUNDING),
    )
    if relation.fits:
        return relation
    means = inside.mean(), outside.mean()
    return relation._replace(lean=float(means[0] - means[1]), both_high=bool(shares and min(means) > 0.5))
