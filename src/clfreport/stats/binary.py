"""What is known of the probabilities of a two-class task."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from clfreport.data.arrays import Floats, Ints, add_by
from clfreport.data.options import ScoreKind
from clfreport.data.predictions import Sizes
from clfreport.stats import losses
from clfreport.stats.calibration import Calibration
from clfreport.stats.decisions import PREVALENCE, Decisions, drawn, net_benefit_of
from clfreport.stats.estimate import Confidence, Estimate, Statistic, Undefined
from clfreport.stats.influence import Influence
from clfreport.stats.intervals import wald
from clfreport.stats.losses import Moments
from clfreport.stats.ranking import Ranked
from clfreport.stats.steps import ScoreTally
from clfreport.stats.tally import Counts

NOT_PROBABILITIES = "the scores rank the cases but are not probabilities"
ALPHA = 0.05
# A fault matters from this share of the base rate's Brier score, or from a line this far off.
MATERIAL_LOSS, MATERIAL_SHIFT, LEAST_SLOPE, MOST_SLOPE = 0.01, 0.25, 0.8, 1.25


@dataclass(eq=False)
class Binary(Ranked):
    cut: Callable[[], float | None] = lambda: None  # the threshold that gives these decisions
    prices: Floats | None = None  # what an error on each row costs, where a cost is a column
    sizes: Sizes | None = None

    @cached_property
    def scores(self) -> ScoreTally:
        return self.rows().tally

    @property
    def probabilities(self) -> ScoreTally:
        if self.scores.kind is ScoreKind.RANKING:
            raise Undefined(NOT_PROBABILITIES)
        return self.scores

    @property
    def two_class(self) -> Self:
        """The two-class task whose probabilities are checked."""
        return self

    @property
    def row_steps(self) -> Ints:
        """Kept if there are clusters, since several statistics then need it."""
        return self._kept_row_steps if self.clusters else super().row_steps

    @cached_property
    def _kept_row_steps(self) -> Ints:
        return super().row_steps

    @property
    def squared_errors(self) -> Floats:
        rows = self.rows()
        return losses.squared_error(rows.scores, rows.is_positive, rows.kind)

    @property
    def certain_and_wrong(self) -> float:
        return losses.certain_and_wrong(self.scores)

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration(self.probabilities)

    @cached_property
    def brier(self) -> Moments:
        return losses.moments_of(self.probabilities, losses.squared_error)

    @property
    def surprises(self) -> Floats:
        rows = self.rows()
        return np.where(rows.is_positive, *(losses.surprise(rows.scores, side, rows.kind) for side in (True, False)))

    @cached_property
    def log_loss(self) -> Moments:
        losses.check_finite(self.certain_and_wrong)
        return losses.moments_of(self.probabilities, losses.surprise)

    @property
    def base_rate_brier(self) -> float:
        share = PREVALENCE.value(self)
        return share * (1 - share)

    def uncertainty(self) -> float:
        _ = self.probabilities
        return self.base_rate_brier

    def miscalibration(self) -> float:
        return max(0, self.brier.mean - self.calibration.recalibrated_brier)

    def discrimination(self) -> float:
        return max(0, self.base_rate_brier - self.calibration.recalibrated_brier)

    def brier_skill(self) -> float:
        if not self.uncertainty():
            raise Undefined("there is only one class")
        return 1 - self.brier.mean / self.base_rate_brier

    @cached_property
    def priced(self) -> Ranked:
        """Where a cost is a column: the same decisions, with each row weighted by what its error would cost."""
        if self.prices is None:
            return self
        cases, mass, square = self.sizes or np.ones((3, len(self.prices)))
        sizes = Sizes(cases, mass * self.prices, square * self.prices**2)
        counts, squares = (Counts(*add_by(self.cells.codes, part, 6).tolist()) for part in sizes[1:])
        return Ranked(
            counts, squares, self.confidence, self.clusters, self.find_cells, lambda: replace(self.rows(), sizes=sizes)
        )

    def row_costs(self, costs: tuple[float, float] = (1, 1)) -> Floats:
        """`costs` are of a false alarm and of a miss."""
        by_cell = np.array([0, *costs, 0, *costs[::-1]], float)[self.cells.codes]
        return by_cell if self.prices is None else by_cell * self.prices

    def heavy_price(self) -> float:
        """The price that a unit of cost typically comes from, in the dearer class."""
        mass, square = self.priced.counts, self.priced.squares
        unit = max(square.positives / (mass.positives or 1), square.negatives / (mass.negatives or 1)) or 1
        return float(unit * self.counts.total / self.squares.total)

    def net_benefit(self) -> Statistic[Decisions]:
        kind, threshold = self.probabilities.kind, self.cut()
        if threshold is None:
            raise Undefined("the file's labels are not one cut of its scores")
        risk = float(losses.probabilities(np.array(threshold), kind))
        if not 0 <= risk < 1:
            raise Undefined("the threshold is not a probability under 1")
        return drawn(partial(net_benefit_of, risk=risk))

    @cached_property
    def calibration_confidence(self) -> Confidence:
        """For the test and the bands: the wider of what the line's height and its slope call for."""

        def residuals() -> Influence:
            rows = self.rows()
            said = losses.probabilities(rows.scores, rows.kind)
            return Influence(rows.is_positive - said, np.maximum(said * (1 - said), 1e-6))

        found = [self.allowing_for(residuals)]
        with suppress(Undefined):
            found.append(SLOPE.confidence(self))
        return max(found, key=lambda confidence: confidence.design_effect)

    def observed(self, band: int) -> Estimate:
        return self.calibration.observed(band, self.calibration_confidence)

    @property
    def is_calibrated(self) -> bool:
        """Whether the intervals rule out a line that is far enough off to matter."""
        with suppress(Undefined):
            shift, slope = INTERCEPT(self).parts, SLOPE(self).parts
            return max(map(abs, shift)) < MATERIAL_SHIFT and LEAST_SLOPE < min(slope) <= max(slope) < MOST_SLOPE
        return False

    @cached_property
    def is_miscalibrated(self) -> bool:
        """Both clear of chance and large enough to matter."""
        material = self.miscalibration() >= MATERIAL_LOSS * self.base_rate_brier
        with suppress(Undefined):
            material |= abs(self.calibration.fit(1).value) >= MATERIAL_SHIFT
            material |= not LEAST_SLOPE <= self.calibration.fit(2).value <= MOST_SLOPE
        return material and self.calibration.p_value(self.calibration_confidence) < ALPHA


def _uncertainty_interval(binary: Binary, value: float, confidence: Confidence) -> Estimate:
    _, low, high = PREVALENCE.wilson(binary, confidence).parts
    ends = [share * (1 - share) for share in (low, high, min(max(0.5, low), high))]
    return Estimate.within(value, min(ends), max(ends))


def _fitted(free: int) -> Statistic[Binary]:
    return Statistic(
        lambda e: e.calibration.fit(free).value,
        lambda e, _, confidence: wald(*e.calibration.fit(free), confidence),
        lambda e: e.calibration.influence(free, e.rows()),
        "Wald",
    )


def _expected_share(binary: Binary) -> float:
    expected = float(binary.calibration.bands.expected.sum()) / binary.scores.total
    if not expected:
        raise Undefined("it expects no positive")
    return expected


OBSERVED_EXPECTED: Statistic[Binary] = Statistic(
    lambda e: PREVALENCE.value(e) / _expected_share(e),
    lambda e, _, confidence: PREVALENCE.wilson(e, confidence).map(lambda share: share / _expected_share(e)),
    PREVALENCE.influence,
    "Wilson on the observed share",
)
BRIER: Statistic[Binary] = losses.mean_loss(lambda e: e.brier, lambda e: e.squared_errors, most=1)
LOG_LOSS: Statistic[Binary] = losses.mean_loss(lambda e: e.log_loss, lambda e: e.surprises)
COST_BY_ROW: Statistic[Binary] = losses.mean_loss(
    lambda e: Moments.of_rows(e.row_costs(), e.sizes), Binary.row_costs, heavy=Binary.heavy_price
)
UNCERTAINTY = Statistic(Binary.uncertainty, _uncertainty_interval, PREVALENCE.influence, "Wilson, transformed")
SLOPE, INTERCEPT = _fitted(2), _fitted(1)
NET_BENEFIT: Statistic[Binary] = Statistic(
    lambda e: e.net_benefit().value(e),
    lambda e, *rest: e.net_benefit().interval(e, *rest),
    lambda e: e.net_benefit().influence(e),
    "Dirichlet draws",
)
