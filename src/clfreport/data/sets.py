"""Sets of labels, one a row, as sparse matrices."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy from scipy.sparse import csc_array, csr_array

from clfreport.data.arrays import Bools, Index, Ints, Labels

type Sparse = Any  # SciPy's csr_array: a row a case, a column a label, and 1 where the case has the label
FINGERPRINTS = 31


def from_pairs(rows: Ints, labels: Ints, shape: tuple[int, int]) -> Sparse:
    """A pair that comes twice gives a 2."""
    return csr_array((np.ones(len(rows)), (rows, labels)), shape)


def from_flags(flags: Iterable[Bools], rows: int) -> Sparse:
    """From one array a label."""
    found = [np.flatnonzero(one).astype(np.int32) for one in flags]
    ends = np.cumsum([0, *map(len, found)])
    return csc_array((np.ones(ends[-1]), np.concatenate(found), ends), (rows, len(found))).tocsr()


def sizes_of(sets: Sparse) -> Ints:
    return np.diff(sets.indptr)


def only(sets: Sparse, rows: Bools) -> Sparse:
    """With the other rows emptied."""
    if rows.all():
        return sets
    kept = sets.multiply(rows[:, None]).tocsr()
    kept.eliminate_zeros()
    return kept


def without(sets: Sparse, cells: Sparse | None) -> Sparse:
    """With some labels taken out of some rows."""
    return sets if cells is None else (sets - sets.multiply(cells)).tocsr()


@dataclass(frozen=True)
class LabelSets(Labels):
    """A column of sets. Its codes are only fingerprints, which is enough to see how rows belong together."""

    members: Sparse
    labels: tuple[str, ...]
    unknown: Sparse | None = None  # 1 where a row says neither yes nor no to a label

    @classmethod
    def of(cls, members: Sparse, labels: Sequence[str], keys: Sequence[str], unknown: Bools) -> LabelSets:
        """`keys` are the labels in a spelling that is the same in every file. `unknown` rows say nothing at all."""
        hashes = np.array([zlib.crc32(key.encode(errors="replace")) % 65_521 for key in keys], float)
        codes = np.where(unknown, 0, 1 + (members @ hashes) % FINGERPRINTS).astype(np.int8)
        names = ("", *(f"set {code}" for code in range(FINGERPRINTS)))
        return cls(codes, names, only(members, ~unknown), tuple(labels))

    def __getitem__(self, rows: Index) -> LabelSets:
        unknown = None if self.unknown is None else self.unknown[rows]
        return replace(self, codes=self.codes[rows], members=self.members[rows], unknown=unknown)

    def labels_present(self) -> list[str]:
        return [self.labels[code] for code in np.flatnonzero(np.bincount(self.members.indices))]
