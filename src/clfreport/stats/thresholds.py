"""Choose a threshold by a rule, and estimate how it would do on new cases."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clfreport.data import parallel
from clfreport.data.arrays import Floats, Number
from clfreport.data.options import ScoreKind
from clfreport.stats.decisions import Formula
from clfreport.stats.intervals import generator
from clfreport.stats.steps import ScoreTally, Steps
from clfreport.stats.tally import Counts

FOLDS, REPEATS = 10, 5
CROSS_FIT_STEPS = 3_000
SLACK = 1e-12


class Costs(NamedTuple):
    false_positive: float
    false_negative: float

    def of(self, counts: Counts[Number]) -> Number:
        return counts.fp * self.false_positive + counts.fn * self.false_negative

    def without_a_model(self, counts: Counts[float]) -> dict[str, float]:
        """The cost of flagging nothing, and of flagging everything."""
        return {"nothing": counts.positives * self.false_negative, "everything": counts.negatives * self.false_positive}


@dataclass(frozen=True)
class Rule:
    """The threshold with the highest merit wins, the highest threshold on a tie."""

    id: str
    merit: Formula  # minus infinity where a target is missed
    may_flag_nothing: bool = False


BEST_F1 = Rule("best_f1", lambda c: c.tp / (c.positives + c.flagged + SLACK))
YOUDEN = Rule("youden", lambda c: c.tp * c.negatives - c.fp * c.positives)


def lowest_cost(costs: Costs) -> Rule:
    return Rule("lowest_cost", lambda c: -costs.of(c), may_flag_nothing=True)


def min_recall(target: float) -> Rule:
    return Rule("min_recall", lambda c: np.where(c.tp >= (target - SLACK) * c.positives, -c.fp, -np.inf))


def min_precision(target: float) -> Rule:
    return Rule("min_precision", lambda c: np.where((c.tp >= (target - SLACK) * c.flagged) & (c.tp > 0), c.tp, -np.inf))


@dataclass(frozen=True)
class Choice:
    threshold: float  # infinite to flag nothing
    counts: Counts  # on the rows that chose it
    cross_fitted: Counts


def best_step(steps: Steps, rule: Rule) -> int | None:
    """A step's position, -1 to flag nothing, or None if no threshold meets the rule's target."""
    best, most = None, -np.inf
    if rule.may_flag_nothing:
        best, most = -1, rule.merit(Counts(0, 0, steps.positives, steps.negatives))
    for piece in parallel.pieces(len(steps.tp)):
        merit = rule.merit(steps.counts(piece))
        if merit.max() > most:
            best, most = piece.start + int(merit.argmax()), merit.max()
    return best


def _folds(mass: Floats, unit: float, rng: np.random.Generator) -> Floats:
    """Deal each step's cases out to folds at random, and give each fold's running total."""
    cases = np.where(mass > 0, np.maximum(1, np.round(mass / unit)), 0).astype(np.int64)
    dealt = rng.multinomial(cases, np.full(FOLDS, 1 / FOLDS)).T * (mass / np.maximum(1, cases))
    return dealt.cumsum(axis=1)


class CrossFit:
    """Each fold is scored at the threshold that the other folds choose."""

    def __init__(self, steps: Steps) -> None:
        kept = steps.thinned(CROSS_FIT_STEPS)
        rng = generator()
        sides = ((steps.tp, steps.positives, steps.positive_size), (steps.fp, steps.negatives, steps.negative_size))
        repeats = REPEATS if len(steps.tp) < CROSS_FIT_STEPS else 1  # with many cases, one split is steady
        held = []
        for flagged, total, size in sides:
            mass = np.maximum(0, np.diff(np.append(0, flagged[kept]), prepend=0, append=total))
            held.append(np.concatenate([_folds(mass, total / size, rng) for _ in range(repeats)]))
        tp, fp = held
        self._repeats = repeats
        self._held = Counts(tp[:, :-1], fp[:, :-1], tp[:, -1:] - tp[:, :-1], fp[:, -1:] - fp[:, :-1])
        self._rest = Counts(*(cell[:FOLDS].sum(axis=0) - cell for cell in self._held))

    def __call__(self, rule: Rule) -> Counts:
        first = 0 if rule.may_flag_nothing else 1
        merit = rule.merit(self._rest)[:, first:]
        chosen = np.where(np.isneginf(merit).all(axis=1), 0, merit.argmax(axis=1) + first)
        return Counts(*(float(cell[np.arange(len(chosen)), chosen].sum() / self._repeats) for cell in self._held))


def choose(steps: Steps, rules: list[Rule], whole_cases: bool) -> dict[str, Choice | None]:
    cross_fit = CrossFit(steps)

    def choice(rule: Rule) -> Choice | None:
        step = best_step(steps, rule)
        if step is None:
            return None
        fitted = cross_fit(rule)
        if whole_cases:
            tp, fp = round(fitted.tp), round(fitted.fp)
            fitted = Counts(float(tp), float(fp), steps.positives - tp, steps.negatives - fp)
        if step < 0:
            return Choice(math.inf, Counts(0, 0, fitted.positives, fitted.negatives), fitted)
        return Choice(float(steps.threshold[step]), Counts(*map(float, steps.counts(step))), fitted)

    return {rule.id: choice(rule) for rule in rules}


def simplest(tally: ScoreTally, threshold: float) -> float:
    """The number with the fewest digits that flags exactly the same cases."""
    under = tally.highest_under(threshold)
    size = max(abs(threshold), 1e-300)
    for digits in range(1 if math.isfinite(under) else 3, 16) if math.isfinite(threshold) else ():
        places = digits - 1 - math.floor(math.log10(size))
        for rounded in (round(threshold, places), round(threshold - 10.0**-places / 2, places)):
            if under < rounded <= threshold:
                return rounded
    return threshold


def grid(tally: ScoreTally, size: int) -> Floats:
    """About `size` round thresholds, spread over the scores of both classes and over their range."""
    scores = tally.quantiles(np.linspace(0, 1, size // 3))
    low, high = (0, 1) if tally.kind is ScoreKind.PROBABILITY else (scores[0], scores[-1])
    scores = np.append(scores, np.linspace(low, high, size // 3 + 1))
    places = 3 - math.floor(math.log10(scores[-size // 3 - 1 :].max() - low or 1))
    digits = [
        float(f"{score:.3g}") if tally.kind is ScoreKind.PROBABILITY and score < 0.1 else round(score, places)
        for score in scores
    ]
    return np.unique(digits)
