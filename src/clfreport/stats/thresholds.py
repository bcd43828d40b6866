"""Choose a threshold by a rule, and estimate how it would do on new cases."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clfreport.data import parallel
from clfreport.data.arrays import Bools, Floats, Ints, add_by
from clfreport.data.options import ScoreKind
from clfreport.stats import assurance
from clfreport.stats.decisions import Formula
from clfreport.stats.estimate import Confidence
from clfreport.stats.intervals import generator, ratio
from clfreport.stats.ranking import Ranked
from clfreport.stats.steps import ScoreTally, Steps
from clfreport.stats.tally import Counts

FOLDS, REPEATS = 10, 5
CROSS_FIT_STEPS = 3_000
SLACK = 1e-12


class Costs(NamedTuple):
    false_positive: float
    false_negative: float

    def of[Number: (float, Floats)](self, counts: Counts[Number]) -> Number:
        """A case with no answer costs as much as a wrong one."""
        return (counts.fp + counts.silent_negatives) * self.false_positive + (
            counts.fn + counts.silent_positives
        ) * self.false_negative

    def without_a_model(self, counts: Counts[float]) -> dict[str, float]:
        """The cost of flagging nothing, and of flagging everything."""
        return {what: self.of(lazy) for what, lazy in without_a_model(counts).items()}


def without_a_model(c: Counts[float]) -> dict[str, Counts[float]]:
    return {"nothing": Counts(0, 0, c.positives, c.negatives), "everything": Counts(c.positives, c.negatives, 0, 0)}


def clearness(
    prices: tuple[Any, Any], new: Counts, old: Counts, units: tuple[float, float], nested: bool = True
) -> Any:
    """A saving in standard errors. `prices` and `units` (a case's weight) are for a negative and for a positive.

    Between two cuts of one score, only the cases that change sides count. Their variance is at least that of
    breaking even, which a few cases of one class would not show.
    """
    caught, alarms = new.tp - old.tp, old.tn - new.tn
    moved = (abs(alarms), abs(caught))
    if not nested:
        moved = new.fp + old.negatives - old.tn, new.fn + old.positives - old.tp
    seen = moved[0] * units[0] * prices[0] ** 2 + moved[1] * units[1] * prices[1] ** 2
    even = (moved[0] + moved[1]) * (prices[0] * units[0] + prices[1] * units[1]) / (prices[0] + prices[1] + SLACK)
    return np.nan_to_num(
        ratio(caught * prices[1] - alarms * prices[0], np.sqrt(np.maximum(seen, even * prices[0] * prices[1])))
    )


@dataclass(frozen=True)
class Rule:
    """The threshold with the highest merit wins, the highest threshold on a tie."""

    id: str
    merit: Formula  # minus infinity where a target is missed
    may_flag_nothing: bool = False
    is_priced: bool = False  # so it reads the counts that are weighted by what an error costs


BEST_F1 = Rule("best_f1", lambda c: c.tp / (c.positives + c.flagged + SLACK))
YOUDEN = Rule("youden", lambda c: c.tp * c.negatives - c.fp * c.positives)


def lowest_cost(costs: Costs) -> Rule:
    return Rule("lowest_cost", lambda c: -costs.of(c), may_flag_nothing=True, is_priced=True)


@dataclass(frozen=True)
class Aim:
    """Something that a threshold can be asked to achieve."""

    id: str  # its option
    metric: str
    is_met: Callable[[Counts, float], Any]
    assure: Callable[[Steps, float, Confidence], int | None]
    sets_a_floor: bool = True  # under the threshold; recall sets a ceiling

    def rule(self, goal: float) -> Rule:
        """The most catches that meet it or, for recall, the fewest false alarms."""
        return Rule(self.id, lambda c: np.where(self.is_met(c, goal), c.tp if self.sets_a_floor else -c.fp, -np.inf))


AIMS = (
    Aim("min_recall", "recall", lambda c, x: c.tp >= (x - SLACK) * c.positives, assurance.for_recall, False),
    Aim(
        "min_precision",
        "precision",
        lambda c, x: (c.tp >= (x - SLACK) * c.flagged) & (c.tp > 0),
        assurance.for_precision,
    ),
    Aim("min_specificity", "specificity", lambda c, x: c.tn >= (x - SLACK) * c.negatives, assurance.for_specificity),
    Aim("max_flagged", "share_flagged", lambda c, x: c.flagged <= (x + SLACK) * c.total, assurance.for_flagged),
)


@dataclass(frozen=True)
class Choice:
    threshold: float  # infinite to flag nothing
    counts: Counts  # on the rows that chose it
    cross_fitted: Counts
    cross_fitted_priced: Counts


def best_step(steps: Steps, rule: Rule, allowed: Bools | None = None) -> int | None:
    """A step's position, -1 to flag nothing, or None if no threshold meets the rule's target."""
    best, most = None, -np.inf
    if rule.may_flag_nothing and allowed is None:
        best, most = -1, rule.merit(Counts(0, 0, steps.positives, steps.negatives))
    for piece in parallel.pieces(len(steps.tp)):
        merit = rule.merit(steps.counts(piece))
        merit = merit if allowed is None else np.where(allowed[piece], merit, -np.inf)
        if merit.max() > most:
            best, most = piece.start + int(merit.argmax()), merit.max()
    return best


def _deal_cases(ranked: Ranked, kept: Ints, repeats: int, rng: np.random.Generator) -> Floats:
    """For each class, fold and step: the weight of the cases that the step adds. The first step flags nothing."""
    steps, dealt = ranked.steps, []
    sides = (steps.tp, steps.positives, steps.positive_size), (steps.fp, steps.negatives, steps.negative_size)
    for flagged, total, size in sides:
        mass = np.maximum(0, np.diff(np.append(0, flagged[kept]), prepend=0, append=total))
        unit = total / ranked.confidence.worth(size)
        cases = np.where(mass > 0, np.maximum(1, np.round(mass / unit)), 0).astype(np.int64)
        splits = [rng.multinomial(cases, np.full(FOLDS, 1 / FOLDS)).T for _ in range(repeats)]
        dealt.append(np.concatenate(splits) * (mass / np.maximum(1, cases)))
    return np.array(dealt)


def _deal_rows(ranked: Ranked, kept: Ints, repeats: int, rng: np.random.Generator) -> Floats:
    """The same, row by row, with all of a cluster's rows in one fold."""
    rows, width = ranked.rows(), len(kept) + 2
    units = ranked.clusters.codes if ranked.clusters else np.arange(len(rows.scores))
    step = (1 + kept.searchsorted(np.arange(len(ranked.steps.tp) + 1))).take(ranked.row_steps)
    splits = []
    for _ in range(repeats):
        fold = (rng.permutation(int(units.max()) + 1) % FOLDS)[units]
        places = (~rows.is_positive * FOLDS + fold) * width + step
        splits.append(
            add_by(places, rows.sizes.mass if rows.sizes else None, 2 * FOLDS * width).reshape(2, FOLDS, width)
        )
    return np.concatenate(splits, axis=1)


class CrossFit:
    """Each fold is scored at the threshold that the other folds choose."""

    def __init__(self, ranked: Ranked, kept: Ints, by_row: bool) -> None:
        """The folds are the same for the same rows, whatever their weights."""
        self._repeats = REPEATS if len(ranked.steps.tp) < CROSS_FIT_STEPS else 1  # with many cases, one split is steady
        tp, fp = (_deal_rows if by_row else _deal_cases)(ranked, kept, self._repeats, generator()).cumsum(axis=-1)
        held = tp[:, :-1], fp[:, :-1], tp[:, -1:] - tp[:, :-1], fp[:, -1:] - fp[:, :-1]
        self._held, self._rest = held, Counts(*(cell[:FOLDS].sum(axis=0) - cell for cell in held))

    def steps_for(self, rule: Rule) -> Ints:
        first = 0 if rule.may_flag_nothing else 1
        merit = rule.merit(self._rest)[:, first:]
        return np.where(np.isneginf(merit).all(axis=1), 0, merit.argmax(axis=1) + first)

    def counts(self, chosen: Ints) -> Counts:
        return Counts(*(float(cell[np.arange(len(chosen)), chosen].sum() / self._repeats) for cell in self._held))


def choose(ranked: Ranked, priced: Ranked, rules: list[Rule], whole_cases: bool) -> dict[str, Choice | None]:
    """`priced` has the same rows, weighted by what an error costs; or is `ranked`, unless a cost is a column."""
    steps, kept = ranked.steps, ranked.steps.thinned(CROSS_FIT_STEPS)
    folds = CrossFit(ranked, kept, by_row=bool(ranked.clusters) or priced is not ranked)
    priced_folds = folds if priced is ranked else CrossFit(priced, kept, by_row=True)

    def choice(rule: Rule) -> Choice | None:
        step = best_step(priced.steps if rule.is_priced else steps, rule)
        if step is None:
            return None
        chosen = (priced_folds if rule.is_priced else folds).steps_for(rule)
        fitted = folds.counts(chosen)
        if whole_cases:
            tp, fp = round(fitted.tp), round(fitted.fp)
            fitted = Counts(float(tp), float(fp), steps.positives - tp, steps.negatives - fp)
        bill = fitted if priced is ranked else priced_folds.counts(chosen)
        if step < 0:
            return Choice(math.inf, Counts(0, 0, fitted.positives, fitted.negatives), fitted, bill)
        return Choice(float(steps.threshold[step]), Counts(*map(float, steps.counts(step))), fitted, bill)

    return {rule.id: choice(rule) for rule in rules}


def simplest_above(under: float, threshold: float) -> float:
    """The number with the fewest digits that flags exactly the same cases, given the highest score that is not."""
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
