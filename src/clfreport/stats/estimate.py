"""A value, its interval, and the one place where the two meet."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import NoReturn

from clfreport.data.structure import Clusters
from clfreport.stats.influence import Influence


class Undefined(Exception):
    """A quantity has no value for this data. The message is the reason."""


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @classmethod
    def within(cls, value: float, low: float, high: float) -> Estimate:
        """An interval always holds its value."""
        return cls(float(value), float(min(low, value)), float(max(high, value)))

    @property
    def parts(self) -> tuple[float, float, float]:
        """(value, low, high), for building on. Raises Undefined without them."""
        if self.value is None or self.low is None or self.high is None:
            raise Undefined(self.reason or "it has no interval")
        return self.value, self.low, self.high

    def map(self, rising: Callable[[float], float]) -> Estimate:
        return Estimate.within(*map(rising, self.parts))

    def widened(self, other: Estimate) -> Estimate:
        value, low, high = self.parts
        return Estimate(value, min(low, other.parts[1]), max(high, other.parts[2]))


@cache
def _z(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


@dataclass(frozen=True)
class Confidence:
    """What every interval and test is made to. A design effect of D makes D rows worth one."""

    level: float
    design_effect: float = 1

    @property
    def z(self) -> float:
        return _z(self.level)

    def worth(self, size: float) -> float:
        return size / self.design_effect

    def error(self, variance: float) -> float:
        return math.sqrt(variance * self.design_effect)


class Evidence:
    """What statistics are computed from."""

    confidence: Confidence
    clusters: Clusters | None

    def allowing_for(self, influence: Callable[[], Influence]) -> Confidence:
        """Where clusters reach the interval of any one statistic."""
        if not self.clusters:
            return self.confidence
        return Confidence(self.confidence.level, influence().design_effect(self.clusters, self.confidence.level))


def _no_interval(*_: object) -> NoReturn:
    raise Undefined("it has no interval")


@dataclass(frozen=True)
class Statistic[Known: Evidence]:
    value: Callable[[Known], float]  # raises Undefined where there is none
    interval: Callable[[Known, float, Confidence], Estimate] = _no_interval
    influence: Callable[[Known], Influence] = _no_interval
    method: str = "None"  # the interval's name

    def confidence(self, evidence: Known) -> Confidence:
        return evidence.allowing_for(lambda: self.influence(evidence))

    def __call__(self, evidence: Known) -> Estimate:
        try:
            value = float(self.value(evidence))
        except Undefined as undefined:
            return Estimate(None, reason=str(undefined))
        with suppress(Undefined):
            _, low, high = self.interval(evidence, value, self.confidence(evidence)).parts
            return Estimate.within(value, low, high)
        return Estimate(value)

    def on[Outer: Evidence](self, part: Callable[[Outer], Known]) -> Statistic[Outer]:
        """The same statistic, of a part of some other evidence."""
        return Statistic(
            lambda e: self.value(part(e)),
            lambda e, *rest: self.interval(part(e), *rest),
            lambda e: self.influence(part(e)),
            self.method,
        )
