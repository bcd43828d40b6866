"""Array types, and the few operations on them that every layer needs to be quick."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clfreport.data import parallel

type Floats = NDArray[np.float64]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Index = Ints | Bools


def dot(a: Floats, b: Floats) -> float:
    """BLAS is avoided, since its threads cost more than they give here and make sums vary with their number."""
    return float(np.einsum("i,i", a, b))


def add_by(codes: Ints, values: Floats | None, length: int = 0) -> Floats:
    """The sum of the values under each code, or without values their number."""
    return np.bincount(codes, values, length).astype(float, copy=False)


def renumber(codes: Ints) -> Ints:
    """The same groups, numbered from 0 without gaps."""
    if codes.max(initial=0) > 4 * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def combined(first: Ints, *others: Ints) -> Ints:
    """One code for each combination of codes that occurs."""
    codes = renumber(first)
    for other in others:
        codes = renumber(codes.astype(np.int64) * (int(other.max(initial=0)) + 1) + other)
    return codes


def rows_by_code(codes: Ints, length: int = 0) -> list[Ints]:
    """The rows that have each code, in their order."""
    ends = np.bincount(codes, minlength=length).cumsum()
    return np.split(codes.astype(code_type(len(ends))).argsort(kind="stable"), ends[:-1])


def occurrence(codes: Ints) -> Ints:
    """For each row, how many rows above it have its code."""
    counts = np.bincount(codes)
    result = np.zeros(len(codes), np.int64)
    if counts.max(initial=0) > 1:
        order = codes.astype(code_type(len(counts))).argsort(kind="stable")
        result[order] = np.arange(len(codes)) - np.repeat(counts.cumsum() - counts, counts)
    return result


def first_rows(codes: Ints) -> Ints:
    """The first row that has each code."""
    first = np.full(int(codes.max(initial=-1)) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def code_type(classes: int) -> np.dtype:
    """The smallest signed type that holds 0 to `classes`."""
    return np.min_scalar_type(-classes - 1)


class Span(NamedTuple):
    low: float
    high: float


def span_of(values: Floats, rows: Bools) -> Span:
    """The lowest and highest value of some rows. With no rows, it runs from infinity to minus infinity."""

    def of_piece(piece: slice) -> Span:
        chosen = values[piece].compress(rows[piece])
        return Span(chosen.min(initial=np.inf), chosen.max(initial=-np.inf))

    spans = parallel.each(of_piece, parallel.pieces(len(values)), len(values))
    return Span(min(span.low for span in spans), max(span.high for span in spans))


@dataclass(frozen=True)
class Labels:
    """A column of text, as positions in its distinct values. A null is the empty text."""

    codes: Ints
    names: tuple[str, ...]

    def __getitem__(self, rows: Index) -> Labels:
        return Labels(self.codes[rows], self.names)

    def renamed(self, change: Callable[[str], str]) -> Self:
        return replace(self, names=tuple(map(change, self.names)))

    def map(self, values: ArrayLike, dtype: DTypeLike | None = None) -> np.ndarray:
        """For each row, the one of `values` that stands at its name's position."""
        table = np.asarray(values, dtype)
        result = np.empty(len(self.codes), table.dtype)

        def fill(piece: slice) -> None:  # take() widens its indices, which is cheap only in cache
            table.take(self.codes[piece], out=result[piece], mode="clip")

        parallel.each(fill, parallel.pieces(len(result)), len(result))
        return result

    def where(self, test: Callable[[str], bool]) -> Bools:
        flags = [test(name) for name in self.names]
        return self.map(flags, bool) if any(flags) else np.zeros(len(self.codes), bool)

    def present(self) -> list[str]:
        if len(self.names) <= 8:
            return [name for code, name in enumerate(self.names) if (self.codes == code).any()]
        return [self.names[code] for code in np.flatnonzero(np.bincount(self.codes))]
