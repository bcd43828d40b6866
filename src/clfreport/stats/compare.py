"""Differences between two models, with tests."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import betainc, stdtr, stdtrit

from clfreport.data.arrays import Bools, Floats, Ints, add_by, dot
from clfreport.data.predictions import Sample, Sizes
from clfreport.stats import ranking
from clfreport.stats.decisions import Formula
from clfreport.stats.estimate import Confidence, Estimate
from clfreport.stats.intervals import combine, from_draws, resample_cells, two_sided_p, wald
from clfreport.stats.tally import Confusion, Counts, count_cells, counts_by_class

FEW_IN_CLASS = 30


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    p: float | None = None
    p_adjusted: float | None = None


def unpaired(a: Estimate, b: Estimate, confidence: Confidence) -> Difference:
    """The interval is built from the two models' own, and the test agrees with it."""
    estimate = combine([(1, a), (-1, b)])
    value, low, high = estimate.parts
    return Difference(estimate, two_sided_p(value, (value - low if value > 0 else high - value) / confidence.z))


class Deviations(NamedTuple):
    """Each row's part in a statistic's error, scaled so that the squares add up to its variance.

    They are made once a model, so that each of hundreds of pairs needs only one product.
    """

    values: NDArray[np.float32]
    variance: float

    @classmethod
    def of(cls, scaled: Floats) -> Deviations:
        values = scaled.astype(np.float32)
        return cls(values, _product(values, values))

    @classmethod
    def of_mean(cls, values: Floats, sizes: Sizes | None) -> Deviations:
        total = len(values) if sizes is None else sizes.mass.sum()
        return cls.of(ranking.deviations(values / total, np.zeros(len(values), np.int8), sizes))

    def variance_less(self, other: Deviations) -> float:
        variance = self.variance + other.variance - 2 * _product(self.values, other.values)
        return variance if variance > 1e-12 * self.variance else 0


def _product(a: NDArray[np.float32], b: NDArray[np.float32]) -> float:
    return float(np.einsum("i,i", a, b, dtype=float))


def paired_auc(value: float, variance: float, cases: Floats, confidence: Confidence) -> Difference:
    """DeLong's test. `cases` are the effective sizes of the classes."""
    cases = confidence.worth(1) * cases
    if cases.min() < FEW_IN_CLASS:  # DeLong's variance is too often too small there
        variance += float((1 / cases**2).sum()) / 16 / confidence.design_effect
    if value and not variance:
        return Difference(Estimate(value), 1.0)
    return Difference(wald(value, variance, confidence), two_sided_p(value, confidence.error(variance)))


def paired_t(value: float, variance: float, size: float, confidence: Confidence) -> Difference:
    freedom, error = max(1, size - 1), confidence.error(variance)
    half = stdtrit(freedom, (1 + confidence.level) / 2) * error
    p = 2 * stdtr(freedom, -abs(value) / error) if error else float(abs(value) < 1e-12 or size < 6)
    return Difference(Estimate.within(value, value - half, value + half), float(p))


def paired_delta(value: float, influence: Floats, sample: Sample, confidence: Confidence, unseen: float) -> Difference:
    """From each row's influence on the difference, allowing for one more row like the most telling one."""
    mass = ranking.row_mass(len(influence), sample.sizes)
    terms = (influence - dot(mass, influence) / mass.sum()) ** 2 * (sample.sizes.square if sample.sizes else 1)
    variance = float(terms.sum() + terms.max()) + unseen
    if not variance:
        return Difference(Estimate(value) if value else Estimate(0, 0, 0), 1.0)
    return Difference(wald(value, variance, confidence), two_sided_p(value, confidence.error(variance)))


class Disagreement(NamedTuple):
    """Who is right, on the cases where two models differ."""

    only_a: float
    only_b: float
    neither: float


class Joint:
    """The counts of each combination of truth and two models' predictions."""

    def __init__(self, sample: Sample, a: Ints, b: Ints, of_a: Confusion) -> None:
        """Only the rows where they differ are counted. The others are what is then left of the first's matrix."""
        classes, width, rows = of_a.classes, of_a.classes + 1, np.flatnonzero(a != b)
        places = (sample.truth[rows].astype(np.int64) * width + a[rows]) * width + b[rows]
        apart, *own = count_cells(places, width**3, sample.sizes and sample.sizes.take(rows))
        whole = of_a.actual * width + of_a.predicted
        home = whole.searchsorted(apart // width)
        rest = [
            total - add_by(home, part, len(whole)) for total, part in zip((of_a.mass, of_a.square), own, strict=True)
        ]
        is_left = (rest[0] > 1e-9 * of_a.mass) & (rest[1] > 0)
        cells = np.concatenate([apart, (whole * width + of_a.predicted)[is_left]])
        order = cells.argsort()
        self._mass, self._square = (np.append(part, left[is_left])[order] for part, left in zip(own, rest, strict=True))
        self._truth, self._a, self._b = np.unravel_index(cells[order], (width,) * 3)
        self._classes, self._replicates = classes, dict[Confidence, list[Counts]]()

    def _only_right(self, values: Floats, among: Bools | bool = True) -> tuple[float, float]:
        a, b = (self._a == self._truth) & among, (self._b == self._truth) & among
        return float(values[a & ~b].sum()), float(values[b & ~a].sum())

    @property
    def disagreement(self) -> Disagreement:
        a, b = self._only_right(self._mass)
        return Disagreement(a, b, max(0, float(self._mass[self._a != self._b].sum()) - a - b))

    def mcnemar(self, confidence: Confidence, truth: int | None = None) -> Difference:
        """The exact test, with the interval of Bonett and Price (2012), on all cases or one true class."""
        among = np.ones(len(self._truth), bool) if truth is None else self._truth == truth
        total, (a, b) = self._mass[among].sum(), self._only_right(self._mass, among)
        value = (a - b) / total
        unit = sum(self._only_right(self._square, among)) / (a + b) if a + b else self._square.sum() / self._mass.sum()
        a, b, size = (confidence.worth(part / unit) for part in (a, b, total))
        size += 2
        centre = (a - b) / size
        _, low, high = wald(centre, max(0, (a + b + 2) / size - centre**2) / size, Confidence(confidence.level)).parts
        p = min(1.0, 2 * betainc(max(a, b), min(a, b) + 1, 0.5)) if a + b else 1.0
        return Difference(Estimate.within(value, max(-1, low), min(1, high)), float(p))

    def _resample(self, confidence: Confidence) -> list[Counts]:
        if confidence not in self._replicates:
            cells = resample_cells(self._mass, self._square, confidence)
            sides = (self._a, self._b)
            self._replicates[confidence] = [counts_by_class(cells, self._truth, side, self._classes) for side in sides]
        return self._replicates[confidence]

    def bootstrap(self, value: float, formula: Formula, confidence: Confidence) -> Difference:
        a, b = self._resample(confidence)
        draws = formula(a) - formula(b)
        if np.isnan(draws).all():
            return Difference(Estimate(value), 1.0)
        # A bootstrap cannot see disagreements that the sample lacks, so allow for one more each way.
        sizes = np.bincount(self._truth, self._mass**2 / self._square)
        unseen = 2 / (confidence.worth(sizes[sizes > 0].min()) * np.count_nonzero(sizes)) ** 2
        variance = float(np.nanvar(draws)) + unseen
        estimate = from_draws(value, draws, confidence, bootstrap=True).widened(
            wald(value, variance, Confidence(confidence.level))
        )
        return Difference(estimate.map(lambda gap: min(max(gap, -1), 1)), two_sided_p(value, math.sqrt(variance)))
