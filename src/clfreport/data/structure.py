"""What a row is: which rows are one case again, and which are not independent."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from clfreport.data.arrays import Floats, Ints, add_by, dot
from clfreport.data.caching import cached_property


@dataclass(frozen=True)
class Structure:
    """Decided once, from all the rows."""

    model_columns: tuple[str, ...] = ()
    fold_columns: tuple[str, ...] = ()
    repeats: float = 1  # rows for each case
    is_linked: bool = True  # whether it is known which rows are the same case
    cluster_column: str | None = None
    unit: str = ""  # what the clusters are, in the plural; empty where they are the cases
    reasons: Mapping[str, str] = field(default_factory=dict)  # for models, folds, repeats and clusters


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

    def design_effect(self, influence: Floats, size: Floats, level: float) -> float:
        """How many of these rows are worth one independent row, for a statistic: see docs/methods.md.

        `influence` is how much each row moves the statistic, and `size` how much it could.
        """
        from scipy.special import ndtri, stdtrit

        sizes = add_by(self.codes, self._weighted(size))
        if not sizes.any():
            return 1
        shares = sizes / sizes.sum()
        totals = add_by(self.codes, self._weighted(influence))
        centre = totals.sum() / sizes.sum()
        influence, totals = influence - size * centre, totals - sizes * centre
        spread, concentration = self._sum_of_squares(influence), dot(shares, shares)
        if_identical = max(1, dot(sizes, sizes) / self._sum_of_squares(size))
        if not spread:
            return if_identical
        totals /= np.maximum(1 - shares, 0.05)
        tail = (1 + level) / 2
        allowance = (stdtrit(max(1 / concentration - 1, 2), tail) / ndtri(tail)) ** 2
        least = if_identical if np.count_nonzero(sizes) < 3 else 1  # one or two clusters cannot show their spread
        return float(max(least, allowance * dot(totals, totals) / spread))
