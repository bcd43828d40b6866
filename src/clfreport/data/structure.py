"""What a row is: which rows are one case again, and which are not independent."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtri, stdtrit

from clfreport.data.arrays import Floats, Ints, add_by, dot


@dataclass(frozen=True)
class Structure:
    """What the model, fold, repeat and cluster options come to."""

    model_columns: tuple[str, ...] = ()
    fold_columns: tuple[str, ...] = ()
    repeats: float = 1  # rows for each case
    is_linked: bool = True  # whether it is known which rows are the same case
    cluster_column: str | None = None
    unit: str = ""  # what the clusters are, in the plural; empty where they are the cases

    @property
    def is_plain(self) -> bool:
        return self == Structure()


class ClusterSums(NamedTuple):
    """The rows' influences on a statistic, and their sizes: by cluster, and as sums of squares."""

    totals: Floats
    sizes: Floats
    spread: float
    size_spread: float

    def less(self, other: ClusterSums, spread: float) -> ClusterSums:
        """For the difference of two statistics, whose rows have this spread."""
        size_spread = (math.sqrt(self.size_spread) + math.sqrt(other.size_spread)) ** 2
        return ClusterSums(self.totals - other.totals, self.sizes + other.sizes, spread, size_spread)

    def design_effect(self, level: float) -> float:
        """How many of these rows are worth one independent row: see docs/methods.md."""
        if not self.sizes.any():
            return 1
        shares, if_identical = self.sizes / self.sizes.sum(), max(1, dot(self.sizes, self.sizes) / self.size_spread)
        if not self.spread:
            return if_identical
        totals, tail = self.totals / np.maximum(1 - shares, 0.05), (1 + level) / 2
        allowance = (stdtrit(max(1 / dot(shares, shares) - 1, 2), tail) / ndtri(tail)) ** 2
        least = if_identical if np.count_nonzero(shares) < 3 else 1  # one or two clusters cannot show their spread
        return float(max(least, allowance * dot(totals, totals) / self.spread))


@dataclass(frozen=True)
class Clusters:
    """Each row's cluster, numbered from 0, with its total weight and total squared weight."""

    codes: Ints
    mass: Floats | None = None
    square: Floats | None = None

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.codes)))

    def _weighted(self, values: Floats) -> Floats:
        return values if self.mass is None else values * self.mass

    def _sum_of_squares(self, values: Floats) -> float:
        return dot(values, values) if self.square is None else float(np.einsum("i,i,i", values, values, self.square))

    def add_up(self, influence: Floats, size: Floats) -> tuple[ClusterSums, Floats]:
        """`influence` is how much each row moves a statistic, and `size` how much it could. Also gives it centred."""
        totals, sizes = (add_by(self.codes, self._weighted(values)) for values in (influence, size))
        centre = totals.sum() / sizes.sum() if sizes.any() else 0
        influence = influence - size * centre
        return ClusterSums(totals - sizes * centre, sizes, *map(self._sum_of_squares, (influence, size))), influence
