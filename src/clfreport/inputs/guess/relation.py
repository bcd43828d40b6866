"""What a lone score says about two-class predicted labels."""

from typing import NamedTuple

from clfreport.data.arrays import Bools, Floats, span_of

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
    inside, outside = span_of(scores, chosen), span_of(scores, ~chosen)
    low, high = min(inside.low, outside.low), max(inside.high, outside.high)
    always = bool(chosen.all())
    if always or not chosen.any():
        below = bool(low >= 0 and high < 0.5)  # then the score is for the class that is never predicted
        return Relation(below and not always, below and always, bool(low >= 0.5 and high <= 1))
    shares = low >= 0 and high <= 1 + ROUNDING
    relation = Relation(
        rising=bool(high > low and inside.low >= outside.high),
        falling=bool(high > low and outside.low >= inside.high),
        confidence=bool(shares and inside.low + outside.low >= 1 - ROUNDING),
    )
    if relation.fits:
        return relation
    mean_in, mean_out = scores[chosen].mean(), scores[~chosen].mean()
    return relation._replace(lean=float(mean_in - mean_out), both_high=bool(shares and min(mean_in, mean_out) > 0.5))
