"""How much each row moves a statistic. From this comes the design effect of clusters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clfreport.data import parallel
from clfreport.data.arrays import Floats, Ints, add_by, combined, first_rows
from clfreport.data.predictions import Sizes
from clfreport.data.structure import Clusters

NO_CLUSTERS = Clusters(np.zeros(0, int))  # for cells that are wanted only row by row
STEP = 1e-6  # of a count, for a numerical derivative


@dataclass(frozen=True)
class Cells:
    """Rows that fall in a few cells, such as those of a matrix. Those in one cell and cluster are added up."""

    codes: Ints
    clusters: Clusters

    @cached_property
    def added(self) -> Cells:
        rows = self.clusters
        pairs = combined(rows.codes, self.codes)
        first = first_rows(pairs)
        return Cells(
            self.codes[first], Clusters(rows.codes[first], add_by(pairs, rows.mass), add_by(pairs, rows.square))
        )


@dataclass(frozen=True)
class Influence:
    """For each row or, given `cells`, for each cell: how much it moves the statistic, and how much it could."""

    values: Floats
    sizes: Floats
    cells: Cells | None = None

    @classmethod
    def of_mean(cls, values: Floats) -> Influence:
        return cls(values, np.ones(len(values)))

    def by_row(self) -> Influence:
        return Influence(self.values[self.cells.codes], self.sizes[self.cells.codes]) if self.cells else self

    def __sub__(self, other: Influence) -> Influence:
        mine, theirs = self.by_row(), other.by_row()
        return Influence(mine.values - theirs.values, mine.sizes + theirs.sizes)

    def design_effect(self, clusters: Clusters, level: float) -> float:
        if not self.cells:
            return clusters.add_up(self.values, self.sizes)[0].design_effect(level)
        added = self.cells.added
        return added.clusters.add_up(self.values[added.codes], self.sizes[added.codes])[0].design_effect(level)


def gradient(function: Callable[[Floats], Floats], counts: Floats) -> Floats:
    """Of a function that takes one row of counts at a time. It is 0 where a count is, since no row is there."""
    slopes, filled = np.zeros(len(counts)), np.flatnonzero(counts)
    for piece in parallel.pieces(len(filled), 64):
        moved = filled[piece]
        steps = np.zeros((len(moved), len(counts)))
        steps[np.arange(len(moved)), moved] = STEP * counts[moved]
        slopes[moved] = (function(counts + steps) - function(counts - steps)) / (2 * STEP * counts[moved])
    is_noise = ~(abs(slopes) * counts.sum() > STEP)
    return np.where(is_noise, 0, slopes)


def within_classes(values: Floats, truth: Ints, sizes: Sizes | None) -> Influence:
    """For a statistic that gives each true class the same say, whatever its size."""
    totals = np.maximum(add_by(truth, sizes.mass if sizes else None), 1e-100)
    means = add_by(truth, values * sizes.mass if sizes else values) / totals
    return Influence(values - means.take(truth), (1 / totals**2).take(truth))
