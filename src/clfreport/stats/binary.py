"""Everything that is known of one model on a two-class task."""

from collections.abc import Callable
from functools import cached_property

from clfreport.stats import losses
from clfreport.stats.calibration import Calibration
from clfreport.stats.decisions import PREVALENCE, Decisions, net_benefit_of
from clfreport.stats.estimate import Estimate, Undefined, attempt
from clfreport.tally import Counts, ScoreTally, Steps

NOT_PROBABILITIES = "the scores rank the cases but are not probabilities"
ALPHA = 0.05
# A fault matters from this share of the base rate's Brier score, or from a line this far off.
MATERIAL_LOSS, MATERIAL_SHIFT, MATERIAL_SLOPES = 0.01, 0.25, (0.8, 1.25)


class Binary(Decisions):
    def __init__(
        self,
        counts: Counts,
        squares: Counts,
        level: float,
        scores: Callable[[], ScoreTally],
        threshold: Callable[[], float | None] = lambda: None,
    ) -> None:
        """`scores` raises Undefined when there are none. Both functions are called only when needed."""
        super().__init__(counts, squares, level)
        self._scores, self._threshold = scores, threshold

    @cached_property
    def scores(self) -> ScoreTally:
        return self._scores()

    @property
    def steps(self) -> Steps:
        return self.scores.steps

    @property
    def probabilities(self) -> ScoreTally:
        if self.scores.kind == "ranking":
            raise Undefined(NOT_PROBABILITIES)
        return self.scores

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration(self.probabilities, self.level)

    @cached_property
    def brier(self) -> Estimate:
        return losses.brier(self.probabilities, self.level)

    @property
    def base_rate_brier(self) -> float:
        share = float(PREVALENCE.of(self.counts))
        return share * (1 - share)

    def uncertainty(self) -> Estimate:
        _ = self.probabilities
        _, low, high = PREVALENCE(self).parts
        ends = [share * (1 - share) for share in (low, high, min(max(0.5, low), high))]
        return Estimate.within(self.base_rate_brier, min(ends), max(ends))

    def miscalibration(self) -> Estimate:
        return Estimate(max(0, self.brier.parts[0] - self.calibration.recalibrated_brier))

    def discrimination(self) -> Estimate:
        return Estimate(max(0, self.base_rate_brier - self.calibration.recalibrated_brier))

    def brier_skill(self) -> Estimate:
        loss = self.brier.parts[0]
        if not self.base_rate_brier:
            raise Undefined("there is only one class")
        return Estimate(1 - loss / self.base_rate_brier)

    def net_benefit(self) -> Estimate:
        kind, threshold = self.probabilities.kind, self._threshold()
        if threshold is None:
            raise Undefined("the file's labels are not one cut of its scores")
        risk = float(losses.probabilities(threshold, kind))  # type: ignore[arg-type]
        if not 0 <= risk < 1:
            raise Undefined("the threshold is not a probability under 1")
        return self.simulate(lambda counts: net_benefit_of(counts, risk))

    @cached_property
    def is_miscalibrated(self) -> bool:
        """Both clear of chance and large enough to matter."""
        calibration = self.calibration
        slope = attempt(lambda: calibration.slope).value
        shift = attempt(lambda: calibration.intercept).value
        material = (
            (self.miscalibration().value or 0) >= MATERIAL_LOSS * self.base_rate_brier
            or abs(shift or 0) >= MATERIAL_SHIFT
            or (slope is not None and not MATERIAL_SLOPES[0] <= slope <= MATERIAL_SLOPES[1])
        )
        return material and calibration.p_value() < ALPHA
