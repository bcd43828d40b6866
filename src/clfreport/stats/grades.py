"""Statistics of classes that have an order. A class's code is its grade, and no answer is the furthest grade."""

import math
from collections.abc import Callable

import numpy as np

from clfreport.data.arrays import Bools, Floats, Ints, add_by
from clfreport.stats import losses
from clfreport.stats.decisions import DRAWS
from clfreport.stats.estimate import Confidence, Estimate, Statistic, Undefined
from clfreport.stats.influence import Influence
from clfreport.stats.intervals import Split, from_draws, generator, proportion, ratio, wald
from clfreport.stats.losses import Moments
from clfreport.stats.multiclass import Multiclass

MOST_GAMMAS = 4_000_000


def _graded(actual: Ints, predicted: Ints, grades: int) -> Ints:
    return np.where(predicted < grades, predicted, np.where(actual < grades / 2, grades - 1, 0))


def _distances(grades: int) -> Floats:
    return abs(np.subtract.outer(np.arange(grades, dtype=float), np.arange(grades)))


def _grid(evidence: Multiclass, values: Floats) -> Floats:
    """Values of the confusion matrix's cells, by true grade and given grade."""
    cells = evidence.confusion
    places = cells.actual * cells.classes + _graded(cells.actual, cells.predicted, cells.classes)
    return add_by(places, values, cells.classes**2).reshape(cells.classes, -1)


def _by_row(evidence: Multiclass, grid: Floats) -> Floats:
    return grid[evidence.truth, _graded(evidence.truth, evidence.predicted, len(grid))]


def _kappa_of(grids: Floats) -> Floats:
    prices, true, given = _distances(grids.shape[-1]) ** 2, grids.sum(axis=-1), grids.sum(axis=-2)
    by_chance = (true @ prices * given).sum(axis=-1) / true.sum(axis=-1)
    return 1 - ratio((grids * prices).sum(axis=(-2, -1)), by_chance)


def _kappa(evidence: Multiclass) -> float:
    value = float(_kappa_of(_grid(evidence, evidence.confusion.mass)))
    if math.isnan(value):
        raise Undefined("only one grade is true or predicted")
    return value


def _kappa_slopes(evidence: Multiclass) -> Floats:
    grid = _grid(evidence, evidence.confusion.mass)
    prices, true, given = _distances(len(grid)) ** 2, grid.sum(axis=1), grid.sum(axis=0)
    by_chance = true @ prices @ given / grid.sum()
    on_chance = (np.add.outer(prices @ given, true @ prices) - by_chance) / grid.sum()
    return ((1 - _kappa(evidence)) * on_chance - prices) / by_chance


def _kappa_interval(evidence: Multiclass, value: float, confidence: Confidence) -> Estimate:
    """The prior is two cases in all. Half a case in each of K² cells would drag the draws towards 0."""
    mass, square = (_grid(evidence, part) for part in (evidence.confusion.mass, evidence.confusion.square))
    cases = mass / mass.sum() * confidence.worth(evidence.confusion.size)
    draws = generator().standard_gamma(cases + 2 / mass.size, (min(DRAWS, MOST_GAMMAS // mass.size), *mass.shape))
    estimate = from_draws(value, _kappa_of(draws), confidence)
    if abs(value) > 1 - 1e-9:
        return estimate
    variance = float((square * _kappa_slopes(evidence) ** 2).sum())
    return estimate.widened(wald(math.atanh(value), variance / (1 - value**2) ** 2, confidence).map(math.tanh))


def _moments(evidence: Multiclass, grid: Floats) -> Moments:
    cells = evidence.confusion
    return Moments.of(grid.ravel(), _grid(evidence, cells.mass).ravel(), _grid(evidence, cells.square).ravel())


def steps_off(evidence: Multiclass) -> Floats:
    return _by_row(evidence, _distances(evidence.confusion.classes))


def _share(hits: Callable[[Ints], Bools], among: Callable[[Ints], Bools] | None = None) -> Statistic[Multiclass]:
    """Of the cases, by how many grades too high they were put. No answer is never a hit."""

    def sides(actual: Ints, predicted: Ints, grades: int) -> tuple[Bools, Bools]:
        gap, answered = predicted.astype(int) - actual, predicted < grades
        is_hit = hits(gap) & answered
        return is_hit, ~is_hit if among is None else among(gap) & answered & ~is_hit

    def split(evidence: Multiclass, values: Floats) -> Split:
        cells = evidence.confusion
        return Split(*(float(values[side].sum()) for side in sides(cells.actual, cells.predicted, cells.classes)))

    def value(evidence: Multiclass) -> float:
        found = split(evidence, evidence.confusion.mass)
        if not sum(found):
            raise Undefined("there are no such cases")
        return found.hits / sum(found)

    def influence(evidence: Multiclass) -> Influence:
        is_hit, is_miss = sides(evidence.truth, evidence.predicted, evidence.confusion.classes)
        counts = (is_hit | is_miss).astype(float)
        return Influence((is_hit - value(evidence) * counts) / sum(split(evidence, evidence.confusion.mass)), counts)

    def interval(evidence: Multiclass, _: float, confidence: Confidence) -> Estimate:
        cells = evidence.confusion
        return proportion(split(evidence, cells.mass), split(evidence, cells.square), confidence)

    return Statistic(value, interval, influence, "Wilson")


def of_one_answer(evidence: Multiclass, loss: Callable[[Floats], Floats | Bools]) -> float:
    """The least mean loss, by distance, of giving every case the same grade."""
    true = evidence.counts.positives
    return float((true @ loss(_distances(len(true)))).min() / true.sum())


QUADRATIC_KAPPA: Statistic[Multiclass] = Statistic(
    _kappa,
    _kappa_interval,
    lambda e: Influence.of_mean(_by_row(e, _kappa_slopes(e))),
    "Outer limits of the delta method on Fisher’s z and Dirichlet draws",
)
WITHIN_ONE = _share(lambda gap: abs(gap) <= 1)
TOO_HIGH = _share(lambda gap: gap > 0, among=lambda gap: gap != 0)
MEAN_DISTANCE: Statistic[Multiclass] = losses.mean_loss(
    lambda e: _moments(e, _distances(e.confusion.classes)), steps_off
)
