"""Whether probabilities mean what they say."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Floats, dot
from clfreport.data.options import ScoreKind
from clfreport.stats.estimate import Confidence, Estimate, Undefined
from clfreport.stats.influence import Influence
from clfreport.stats.intervals import Fit, Split, chi_squared_p, expit, generator, logit, proportion
from clfreport.stats.isotonic import isotonic, isotonic_rows
from clfreport.stats.losses import certain_and_wrong, probabilities
from clfreport.stats.ranking import check_both_classes
from clfreport.stats.steps import Scored, ScoreTally, Side

BAND_EDGES = np.array([0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99])
POOLS = 1 << 16
RESAMPLES = 300


class Block(NamedTuple):
    logits: Floats  # ascending
    mass: Floats | None
    sign: int  # +1 for positives and -1 for negatives


class Line(NamedTuple):
    parameters: Floats  # the intercept and the slope
    covariance: Floats  # of those that were fitted


@dataclass(frozen=True)
class Bands:
    """Cases grouped by their probability. Empty groups are left out."""

    low: Floats
    high: Floats
    mass: Floats
    positives: Floats
    expected: Floats

    @property
    def said(self) -> Floats:
        return self.expected / self.mass


def _derivatives(blocks: list[Block], line: Floats) -> tuple[float, Floats, Floats]:
    """The logistic loss of intercept + slope × logit, with its downhill gradient and its Hessian."""
    loss, gradient, hessian = 0.0, np.zeros(2), np.zeros((2, 2))
    for x, mass, sign in blocks:
        margin = x * (sign * line[1]) + sign * line[0]
        capped = np.minimum(margin, 600)
        wrong = 1 / (1 + np.exp(capped))
        losses, curvature = np.maximum(-margin, 0) - np.log(np.maximum(wrong, 1 - wrong)), wrong * (1 - wrong)
        if mass is not None:
            losses, wrong, curvature = losses * mass, wrong * mass, curvature * mass
        bent = curvature * x
        loss += losses.sum()
        gradient += sign * wrong.sum(), sign * dot(wrong, x)
        cross = bent.sum()
        hessian += (curvature.sum(), cross), (cross, dot(bent, x))
    return loss, gradient, hessian


def _newton(blocks: list[Block], line: Floats, free: int) -> Line:
    """Fit the first `free` of (intercept, slope). The error after a step is about that step squared."""
    best, step = np.inf, np.zeros(2)
    for _ in range(100):
        loss, gradient, hessian = _derivatives(blocks, line + step)
        if loss > best * (1 + 1e-12):
            step /= 2
            continue
        best, line, information = loss, line + step, hessian[:free, :free]
        if not np.linalg.det(information) > 1e-200:
            break
        step = np.append(np.linalg.solve(information, gradient[:free]), [0] * (2 - free))
        if abs(step).max() < 1e-5:
            return Line(line + step, np.linalg.inv(information).astype(float))
        step *= min(1, 10 / abs(step).max())
    raise Undefined("the scores are too extreme to fit a line to")


class Calibration:
    def __init__(self, tally: ScoreTally) -> None:
        self.tally, self._line = tally, cache(self._fit)
        self._sides = ((tally.positives, 1), (tally.negatives, -1))

    def _on_score_scale(self, shares: Floats) -> Floats:
        return logit(shares) if self.tally.kind is ScoreKind.LOGIT else shares

    def _bands(self, edges: Floats) -> Bands:
        """`edges` are the bands' lower ends, as probabilities, from 0."""
        mass, expected = np.zeros((2, 2, len(edges)))
        for row, (side, _) in enumerate(self._sides):
            said = probabilities(side.scores, self.tally.kind)
            mass[row], expected[row] = side.pooled(self._on_score_scale(edges), said)
        kept = mass.sum(axis=0) > 0
        ends = np.append(edges[1:], 1)
        return Bands(edges[kept], ends[kept], mass.sum(axis=0)[kept], mass[0, kept], expected.sum(axis=0)[kept])

    @cached_property
    def bands(self) -> Bands:
        return self._bands(BAND_EDGES)

    def _unit(self, side: Side) -> float:
        return side.square / side.total if side.total else 1

    def _inflation(self, said: Floats) -> Floats:
        """How much weights inflate the variance of a count at these probabilities; 1 without weights."""
        return self._unit(self.tally.positives) * (1 - said) + self._unit(self.tally.negatives) * said

    def observed(self, band: int, confidence: Confidence) -> Estimate:
        hits = self.bands.positives[band]
        misses = max(0, self.bands.mass[band] - hits)
        squares = Split(hits * self._unit(self.tally.positives), misses * self._unit(self.tally.negatives))
        return proportion(Split(hits, misses), squares, confidence)

    @cached_property
    def _band_variance(self) -> Floats:
        said = self.bands.said.clip(0.005, 0.995)  # a probability of 0 may be a rounded one
        rounded = (self.bands.low == 0) & (self.bands.said > 0)
        said = np.where(rounded, self.bands.said, said)
        return self.bands.mass * said * (1 - said) * self._inflation(said)

    def telling_band(self, miscalibrated: bool) -> int:
        """The band that shows a fault most clearly, or else the one that tests the probabilities best."""
        gaps = abs(self.bands.positives - self.bands.expected)
        return int((gaps / np.sqrt(self._band_variance + 1) if miscalibrated else self._band_variance).argmax())

    @cached_property
    def _isotonic(self) -> tuple[Floats, Floats, Floats]:
        """The lowest score, the mass and the share of positives of each pooled block, ascending."""
        steps = self.tally.steps
        lowest = min(side.scores[0] for side, _ in self._sides if len(side.scores))
        # Negatives just above a step always pool with it, so the steps are all that is needed.
        mass = steps.gained + np.diff(steps.fp, prepend=0)
        bottom = steps.negatives - steps.fp[-1:].sum()
        scores, mass, hits = steps.threshold[::-1], mass[::-1], steps.gained[::-1]
        if lowest < scores[:1].min(initial=np.inf) and bottom > 0:
            scores, mass, hits = np.append(lowest, scores), np.append(bottom, mass), np.append(0, hits)
        kept = mass > 0  # rounding can lose a tiny weight beside large ones
        pools = isotonic((hits[kept] / mass[kept]), mass[kept])
        return scores[kept][pools.starts], pools.weights, pools.means

    @property
    def recalibrated_brier(self) -> float:
        _, mass, share = self._isotonic
        return float(mass @ (share * (1 - share)) / mass.sum())

    def curve(self) -> tuple[Floats, Floats]:
        """The CORP reliability curve: flat across each block, and straight between them."""
        lows, _, shares = self._isotonic
        highs = [self.tally.highest_under(low) for low in (*lows[1:], np.inf)]
        return probabilities(np.column_stack([lows, highs]).ravel(), self.tally.kind), shares.repeat(2)

    def consistency_band(self, confidence: Confidence) -> tuple[Floats, Floats, Floats]:
        """Where the curve would fall if the probabilities were right, by simulating outcomes from them."""
        edges = probabilities(self.tally.quantiles(np.linspace(0, 1, 80)), self.tally.kind)
        fine = self._bands(np.unique(np.concatenate([edges, np.linspace(0, 1, 41)[:-1] ** 2])))
        said = fine.said.clip(0, 1)
        cases = np.maximum(1, np.round(fine.mass / self._inflation(said) / confidence.design_effect)).astype(np.int64)
        draws = generator().binomial(cases, said, (RESAMPLES, len(said))) / cases
        curves = isotonic_rows(draws, cases.astype(float))
        low, high = np.quantile(curves, [(1 - confidence.level) / 2, (1 + confidence.level) / 2], axis=0)
        return said, low, high

    def _logits(self, side: Side, sign: int) -> Block:
        """Many scores are pooled with their nearest neighbours, which moves the line by under 1e-6."""
        scores, mass, kind = side.scores, side.mass, self.tally.kind
        if len(scores) > POOLS:
            ends = scores[[0, -1]] if kind is ScoreKind.LOGIT else logit(scores[[0, -1]]).clip(-40, 40)
            evenly = np.linspace(ends[0], ends[1], POOLS // 2)
            by_width = evenly if kind is ScoreKind.LOGIT else expit(evenly)
            cuts = np.unique(np.concatenate([scores[:: 4 * len(scores) // POOLS], by_width, [0, 5e-324, 1]]))
            mass, sums = side.pooled(cuts, scores)
            scores, mass = sums[mass > 0] / mass[mass > 0], mass[mass > 0]
        x = scores if kind is ScoreKind.LOGIT else logit(scores.clip(0, 1))
        finite = np.isfinite(x)  # a case that is certain and right fits every rising line
        return Block(x[finite], None if mass is None else mass[finite], sign)

    @cached_property
    def _blocks(self) -> list[Block]:
        return [self._logits(side, sign) for side, sign in self._sides]

    def _fit(self, free: int) -> Line:
        check_both_classes(self.tally.positives.total, self.tally.negatives.total)
        if certain_and_wrong(self.tally):
            raise Undefined("a certain, wrong prediction has no place on the log-odds scale")
        ones, zeros = (block.logits for block in self._blocks)
        if not len(ones) or not len(zeros) or (free == 2 and (ones[0] >= zeros[-1] or zeros[0] >= ones[-1])):
            raise Undefined("the scores of the two classes do not overlap")
        base = logit(self.tally.positives.total / self.tally.total)
        middle = np.median(np.concatenate([ones, zeros]))
        start = np.array([base, 0.0] if free == 2 else [-middle if abs(middle) > 10 else 0, 1.0])
        line, covariance = _newton(self._blocks, start, free)
        effect = np.average(self._inflation(self.bands.said), weights=self._band_variance)
        return Line(line, covariance * effect)

    def fit(self, free: int) -> Fit:
        """The intercept with the slope held at 1 or, if both are free, the slope."""
        line = self._line(free)
        return Fit(line.parameters[free - 1], line.covariance[-1, -1])

    def influence(self, free: int, rows: Scored) -> Influence:
        (intercept, slope), covariance = self._line(free)
        logits = rows.scores if rows.kind is ScoreKind.LOGIT else logit(rows.scores.clip(1e-300, 1 - 1e-16))
        fitted = expit(intercept + slope * logits)
        leverage = covariance[-1, 0] + covariance[-1, -1] * logits if free == 2 else 1
        return Influence(leverage * (rows.is_positive - fitted), leverage**2 * fitted * (1 - fitted))

    def _bands_p_value(self, effect: float) -> float:
        gaps, variances = self.bands.positives - self.bands.expected, self._band_variance * effect
        starts, pending = [0], 0.0
        for band, cases in enumerate(variances / (self._inflation(self.bands.said) * effect) ** 2):
            pending += cases
            if pending >= 5:  # enough expected cases for a normal approximation
                starts, pending = [*starts, band + 1], 0.0
        groups = starts[:-1]  # the last group takes in the bands that are left over
        if not groups:  # Cantelli's bound holds for any distribution
            return variances.sum() / (variances.sum() + gaps.sum() ** 2)
        return chi_squared_p(
            len(groups), (np.add.reduceat(gaps, groups) ** 2 / np.add.reduceat(variances, groups)).sum()
        )

    def p_value(self, confidence: Confidence) -> float:
        """Against 'the probabilities are right': a test of the line and one of the bands, Bonferroni-combined."""
        p = self._bands_p_value(confidence.design_effect)
        with suppress(Undefined):
            gap = self._line(2).parameters - (0, 1)
            p = min(p, math.exp(-gap @ np.linalg.solve(self._line(2).covariance * confidence.design_effect, gap) / 2))
        return float(min(1, 2 * p))
