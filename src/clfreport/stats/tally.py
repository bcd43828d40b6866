"""Rows to counts. Nearly every statistic reads these, so weights, segments and Spark need none of their own."""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, cast

import numpy as np

from clfreport.data.arrays import Floats, Index, Ints, Number, add_by
from clfreport.data.predictions import Sizes


class Counts(NamedTuple, Generic[Number]):
    """A binary confusion matrix, or an array of them."""

    tp: Number
    fp: Number
    fn: Number
    tn: Number

    @property
    def positives(self) -> Number:
        return self.tp + self.fn

    @property
    def negatives(self) -> Number:
        return self.fp + self.tn

    @property
    def flagged(self) -> Number:
        return self.tp + self.fp

    @property
    def total(self) -> Number:
        return self.tp + self.fp + self.fn + self.tn

    def at(self: "Counts", index: object) -> "Counts":
        return Counts(*(np.asarray(cell)[cast(Index, index)] for cell in self))

    def one(self: "Counts", position: int) -> "Counts[float]":
        return Counts(*map(float, self.at(position)))


def against_the_rest(right: Floats, actual: Floats, predicted: Floats) -> Counts[Floats]:
    """One binary matrix a class, from a matrix's diagonal and margins. Classes are the last axis."""
    rest = np.maximum(0, actual.sum(axis=-1, keepdims=True) - actual - (predicted - right))
    return Counts(right, predicted - right, actual - right, rest)


def counts_by_class(cells: Floats, actual: Ints, predicted: Ints, classes: int) -> Counts[Floats]:
    """For each row of cell totals, one binary matrix a class."""
    offsets = np.arange(len(cells))[:, None] * classes

    def margin(codes: Ints, values: Floats) -> Floats:
        return add_by((offsets + codes).ravel(), values.ravel(), offsets.size * classes).reshape(-1, classes)

    hits = actual == predicted
    return against_the_rest(margin(actual[hits], cells[:, hits]), margin(actual, cells), margin(predicted, cells))


def effective_size(mass: float, square: float) -> float:
    """Kish's effective sample size. Without weights it is the number of cases."""
    return float(mass * mass / square) if square else 0.0


@dataclass(frozen=True)
class Confusion:
    """Truth by predicted, for the cells that have cases: total weight, and total squared weight."""

    actual: Ints
    predicted: Ints
    mass: Floats
    square: Floats
    classes: int

    @classmethod
    def of(cls, truth: Ints, predicted: Ints, classes: int, sizes: Sizes | None) -> "Confusion":
        if classes == 2 and sizes is None:
            tp, positives, flagged = map(np.count_nonzero, (truth & predicted, truth, predicted))
            cells: Ints = np.arange(4)
            mass = square = np.array([len(truth) - positives - flagged + tp, flagged - tp, positives - tp, tp], float)
        else:
            cells, mass, square = count_cells(truth.astype(np.int64) * classes + predicted, classes**2, sizes)
        actual, chosen = np.divmod(cells[mass > 0], classes)
        return cls(actual, chosen, mass[mass > 0], square[mass > 0], classes)

    def by_class_of(self, cells: Floats) -> Counts[Floats]:
        return counts_by_class(cells, self.actual, self.predicted, self.classes)

    @cached_property
    def by_class(self) -> Counts[Floats]:
        return self.by_class_of(self.mass[None]).at(0)

    @cached_property
    def squares_by_class(self) -> Counts[Floats]:
        return self.by_class_of(self.square[None]).at(0)

    @cached_property
    def size(self) -> float:
        return effective_size(self.mass.sum(), self.square.sum())

    def matrix(self, classes: Ints) -> Floats:
        """The full grid for some classes, with a last column for predictions of any other."""
        place = np.full(self.classes, len(classes))
        place[classes] = np.arange(len(classes))
        grid = np.zeros((len(classes) + 1,) * 2)
        np.add.at(grid, (place[self.actual], place[self.predicted]), self.mass)
        return grid[:-1]


def count_cells(cells: Ints, possible: int, sizes: Sizes | None) -> tuple[Ints, Floats, Floats]:
    """The cells that occur, with their total weight and total squared weight."""
    names: Ints
    if possible > 4 * len(cells):
        names, cells = np.unique(cells, return_inverse=True)
    else:
        names = np.arange(possible)
    mass = add_by(cells, sizes.mass if sizes else None, len(names))
    square = add_by(cells, sizes.square, len(names)) if sizes else mass
    return names[mass > 0], mass[mass > 0], square[mass > 0]
