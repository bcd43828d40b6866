"""How often a model is right in each slice and elsewhere, and how much of a gap its soundness would not explain."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from clfreport.data.arrays import Bools, Floats, Ints, add_by, dot
from clfreport.data.options import DEFAULT_THRESHOLDS, ScoreKind
from clfreport.results import segments
from clfreport.results.model import ModelResult
from clfreport.results.segments import MOST_SHIFT
from clfreport.stats import weak_groups
from clfreport.stats.influence import Influence, within_classes
from clfreport.stats.intervals import expit, logit
from clfreport.stats.slices import SliceCounts
from clfreport.stats.weak_groups import fisher_log_p

MOST_CLASSES = 12  # the rarer ones count as one
FEWEST_BEHIND = 10  # cases that a slice's metric rests on
OFFSETS = np.linspace(-MOST_SHIFT, MOST_SHIFT, 13)  # from the threshold, in log-odds
# Within a slice of columns that predict the truth, even the best model has lost their help. This much of a gap is
# put down to that, for each unit of their strength.
CREDIT = 0.4


class Rates(NamedTuple):
    """For each slice: a share of right answers and its effective size, there and elsewhere."""

    share: Floats
    size: Floats
    others: Floats
    other_size: Floats
    adjusted_gap: Floats  # what is left of the gap once the mix of classes is allowed for

    def log_p(self, at: int, effect: float = 1) -> float:
        share = max(self.share[at], self.others[at] - self.adjusted_gap[at])
        size, other_size = self.size[at] / effect, self.other_size[at] / effect
        return fisher_log_p(share * size, size, self.others[at] * other_size, other_size)

    @property
    def z(self) -> Floats:
        pooled = (self.share * self.size + self.others * self.other_size) / (self.size + self.other_size)
        gap = np.minimum(self.others - self.share, self.adjusted_gap)
        is_eligible = (gap >= segments.MATERIAL_GAP) & (np.minimum(self.size, self.other_size) >= 1)
        return np.where(is_eligible, gap / np.sqrt(pooled * (1 - pooled) * (1 / self.size + 1 / self.other_size)), 0)


def _size(mass: Floats, square: Floats) -> Floats:
    """As for any weighted proportion. Wrong and right are the last axis."""
    total, share = mass.sum(axis=-1), mass[..., 1] / mass.sum(axis=-1)
    variance = (square[..., 1] * (1 - share) ** 2 + square[..., 0] * share**2) / total**2
    return np.fmin(total**2 / square.sum(axis=-1), share * (1 - share) / variance)


class Search:
    """A row's cell is its true class, whether it was right and, for probabilities, how far it is from the threshold."""

    def __init__(self, model: ModelResult) -> None:
        self.model, self.sample, self.tests = model, model.sample, model.task.slice_tests
        self.is_right = model.predicted == self.sample.truth
        is_by_class = None not in self.tests.values()
        sizes = np.bincount(model.kinds, minlength=2)
        strata = np.arange(2) if is_by_class else np.argsort(np.argsort(-sizes)).clip(max=MOST_CLASSES - 1)
        kind, cut, scores = model.model.kind, model.cut, model.model.scores
        bands: Any = 0
        self.has_bands = is_by_class and kind in DEFAULT_THRESHOLDS and cut is not None
        if self.has_bands and scores is not None and cut is not None:
            edges = cut + OFFSETS if kind is ScoreKind.LOGIT else expit(logit(np.clip(cut, 0, 1)) + OFFSETS)
            bands = sum((scores >= edge).view(np.int8) for edge in edges)
        self.shape = (int(strata.max()) + 1, len(OFFSETS) + 1 if self.has_bands else 1, 2)
        self.strata = strata.astype(np.int16)[model.kinds]
        self.cells = ((self.strata * self.shape[1] + bands) * 2 + self.is_right).astype(np.int16)
        sized = self.sample.sizes
        self.weights = [None] if sized is None else [sized.mass, sized.square]
        self.strength = cache(self._strength)

    def _strength(self, column: str) -> float:
        """About the spread of the truth's log-odds across a column's levels, less what chance gives."""
        step, width = 1 + len(self.strata) // 200_000, self.shape[0]
        places = self.sample.features[column].codes[::step].astype(np.int32) * width + self.strata[::step]
        table = add_by(places, None, (int(places.max()) // width + 1) * width).reshape(-1, width)
        table = table[table.any(axis=1)][:, table.any(axis=0)]
        total, mix = table.sum(), table.sum(axis=0) / table.sum()
        expected = np.outer(table.sum(axis=1), mix)
        excess = ((table - expected) ** 2 / expected).sum() - (len(table) - 1) * (len(mix) - 1)
        return math.sqrt(math.log1p(2 * excess / total / (1 - dot(mix, mix)))) if excess > 1e-9 else 0

    def credit(self, counts: SliceCounts) -> Floats:
        return CREDIT * counts.each(lambda columns: math.hypot(*map(self.strength, columns)))

    def tally(self, counts: SliceCounts, rows: Ints | slice = slice(None)) -> Floats:
        """By weight and squared weight, then by slice. The last slice is every row."""
        cells, length = self.cells[rows], math.prod(self.shape)
        whole = [add_by(cells, None if part is None else part[rows], length) for part in self.weights]
        parts = [
            np.vstack([counts.count(self.cells, part, rows), own])
            for part, own in zip(self.weights, whole, strict=True)
        ]
        return np.array(parts).reshape(len(parts), -1, *self.shape)

    def rates(self, tally: Floats, truth: int | None, credit: Floats | float = 0) -> Rates:
        inside = tally[:, :-1]
        outside = np.maximum(0, tally[:, -1:] - inside)
        (mass, square), (other_mass, other_square) = (
            (side.sum(axis=(2, 3)) if truth is None else side[:, :, truth].sum(axis=2))[[0, -1]]
            for side in (inside, outside)
        )
        share, others = mass[:, 1] / mass.sum(axis=1), other_mass[:, 1] / other_mass.sum(axis=1)
        if truth is None:
            gap = self._at_one_mix(inside[0].sum(axis=2), outside[0].sum(axis=2))
        else:
            gap = self._at_one_base_rate(np.array([inside[0], outside[0]]), truth)
        size = np.where(
            mass.sum(axis=1) ** 2 / square.sum(axis=1) >= FEWEST_BEHIND * self.sample.structure.repeats,
            _size(mass, square),
            0,
        )
        return Rates(share, size, others, _size(other_mass, other_square), gap - credit)

    @staticmethod
    def _at_one_mix(inside: Floats, outside: Floats) -> Floats:
        """Against what its own mix of classes would get elsewhere."""
        mix, other_mix = (side.sum(axis=2) / side.sum(axis=(1, 2))[:, None] for side in (inside, outside))
        own = inside[..., 1] / inside.sum(axis=2)
        elsewhere = np.where(other_mix > 0, outside[..., 1] / outside.sum(axis=2), own)
        return np.nansum(mix * (elsewhere - own), axis=1)

    def _at_one_base_rate(self, sides: Floats, truth: int) -> Floats:
        """With the threshold moved inside and outside the slice, as far as each side's base rate has."""
        totals = sides.sum(axis=(3, 4))
        odds = np.log(totals[..., 1] / totals[..., 0])
        shifts = np.nan_to_num(odds - np.log(totals[..., 1].sum(axis=0) / totals[..., 0].sum(axis=0))).clip(
            -MOST_SHIFT, MOST_SHIFT
        )
        if self.has_bands:
            below = sides[:, :, truth].sum(axis=-1).cumsum(axis=-1)[..., :-1] / totals[..., truth, None]
            nearness = np.maximum(0, 1 - abs(shifts[..., None] - OFFSETS) / (OFFSETS[1] - OFFSETS[0]))
            moved = (nearness * (1 - below if truth else below)).sum(axis=-1)
        else:
            rates, sizes = (np.moveaxis(x, -1, 0)[::-1] for x in (sides[..., 1].sum(axis=3) / totals, totals))
            moved = weak_groups.moved_without_scores(rates, sizes, shifts)[1 - truth]
        return moved[1] - moved[0]

    def design_effect(self, rows: Bools, among: Bools, truth: int | None) -> float:
        def influence() -> Influence:
            counted = among if truth is None else among & (self.sample.truth == truth)
            sides = np.where(counted, rows.view(np.int8), 2)
            found = within_classes(self.is_right.astype(float), sides, self.sample.sizes)
            scale = np.sqrt(found.sizes) * np.array([-1, 1, 0])[sides]
            return Influence(found.values * scale, scale**2)

        return self.model.evidence.allowing_for(influence).design_effect
