"""A value with its interval, or the reason that there is none."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


class Undefined(Exception):
    """A quantity has no value for this data. The message is the reason."""


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @classmethod
    def within(cls, value: Any, low: Any, high: Any) -> "Estimate":
        """An interval always holds its value."""
        return cls(float(value), float(min(low, value)), float(max(high, value)))

    @property
    def parts(self) -> tuple[float, float, float]:
        """(value, low, high), for building on. Raises Undefined without them."""
        if self.value is None or self.low is None or self.high is None:
            raise Undefined(self.reason or "it has no interval")
        return self.value, self.low, self.high

    def map(self, rising: Callable[[float], float]) -> "Estimate":
        return Estimate.within(*map(rising, self.parts))

    def widened(self, other: "Estimate") -> "Estimate":
        value, low, high = self.parts
        return Estimate(value, min(low, other.parts[1]), max(high, other.parts[2]))


def attempt(compute: Callable[..., Estimate], *arguments: Any) -> Estimate:
    try:
        return compute(*arguments)
    except Undefined as undefined:
        return Estimate(None, reason=str(undefined))
