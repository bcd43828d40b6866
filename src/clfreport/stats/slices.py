"""Count the right and wrong answers in every slice of a table at once."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Bools, Floats, Ints, add_by
from clfreport.data.predictions import Feature


class Conjunction(NamedTuple):
    columns: tuple[str, ...]
    conditions: tuple[str, ...]


class SliceCounts:
    """For each slice, the weight of its rows in each of some cells."""

    def __init__(self, features: Mapping[str, Feature], groups: Sequence[tuple[str, ...]], cells: int) -> None:
        self._features, self._groups, self._cells = features, groups, cells
        self._members = {name: np.array(list(one.conditions.values()), float) for name, one in features.items()}
        self._starts = np.cumsum([0, *(math.prod(len(self._members[name]) for name in group) for group in groups)])

    def __getitem__(self, position: int) -> Conjunction:
        at = int(self._starts.searchsorted(position, "right")) - 1
        texts = [list(self._features[name].conditions) for name in self._groups[at]]
        places = np.unravel_index(position - self._starts[at], [len(own) for own in texts])
        return Conjunction(self._groups[at], tuple(own[place] for own, place in zip(texts, places, strict=True)))

    def rows_of(self, slice_: Conjunction) -> Bools:
        parts = zip(map(self._features.__getitem__, slice_.columns), slice_.conditions, strict=True)
        return reduce(np.logical_and, (feature.conditions[text][feature.codes] for feature, text in parts))

    def each(self, value: Callable[[tuple[str, ...]], float]) -> Floats:
        """For each slice, something that depends only on its columns."""
        return np.repeat([float(value(group)) for group in self._groups], np.diff(self._starts))

    def count(self, cells: Ints, weights: Floats | None, rows: Ints | slice = slice(None)) -> Floats:
        """One histogram of levels by cell for each column or pair. The slices are sums of its levels."""
        codes = {name: self._features[name].codes[rows] for group in self._groups for name in group}
        cells, weights, parts = cells[rows], None if weights is None else weights[rows], []
        for first, groups in itertools.groupby(self._groups, key=lambda group: group[0]):
            members = self._members[first]
            places, size = codes[first].astype(np.int32) * self._cells + cells, members.shape[1] * self._cells
            for _, *second in groups:
                others = self._members[second[0]] if second else np.ones((1, 1))
                keys = codes[second[0]] * np.int32(size) + places if second else places
                table = add_by(keys, weights, size * others.shape[1]).reshape(others.shape[1], -1, self._cells)
                parts.append(np.einsum("ia,jac->ijc", members, np.tensordot(others, table, 1)).reshape(-1, self._cells))
        return np.concatenate(parts)
