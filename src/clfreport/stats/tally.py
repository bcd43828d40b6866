"""Rows to counts. Nearly every statistic reads these, so weights, segments and Spark need none of their own."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clfreport.data.arrays import Floats, Ints, add_by
from clfreport.data.predictions import Sizes


class Counts[Number: (float, Floats)](NamedTuple):
    """A binary confusion matrix, or an array of them."""

    tp: Number
    fp: Number
    fn: Number
    tn: Number
    silent_positives: Any = 0  # cases that got no answer
    silent_negatives: Any = 0

    @property
    def positives(self) -> Number:
        return self.tp + self.fn + self.silent_positives

    @property
    def negatives(self) -> Number:
        return self.fp + self.tn + self.silent_negatives

    @property
    def flagged(self) -> Number:
        return self.tp + self.fp

    @property
    def total(self) -> Number:
        return self.positives + self.negatives

    @property
    def cleared(self) -> Number:
        return self.fn + self.tn

    @property
    def unanswered(self) -> Number:
        return self.silent_positives + self.silent_negatives

    def at(self: Counts, index: object) -> Counts:
        return Counts(*(cell[index] if np.ndim(cell) else cell for cell in self))

    def one(self: Counts, position: int) -> Counts[float]:
        return Counts(*map(float, self.at(position)))


def against_the_rest(right: Floats, actual: Floats, predicted: Floats, silent: Floats) -> Counts[Floats]:
    """One binary matrix a class, from a matrix's diagonal, margins and column of no answers. Classes come last."""
    answered = actual - silent
    rest = np.maximum(0, answered.sum(axis=-1, keepdims=True) - answered - (predicted - right))
    return Counts(right, predicted - right, answered - right, rest, silent, silent.sum(axis=-1, keepdims=True) - silent)


def cells_of(truth: Ints, predicted: Ints, code: int, classes: int) -> Ints:
    """Each row's place in the `Counts` of one class against the rest."""
    places = np.where(predicted == code, 0, np.where(predicted == classes, 4, 2))
    return places + (truth != code)


def counts_by_class(cells: Floats, actual: Ints, predicted: Ints, classes: int) -> Counts[Floats]:
    """For each row of cell totals, one binary matrix a class."""
    offsets = np.arange(len(cells))[:, None] * classes

    def margin(codes: Ints, values: Floats) -> Floats:
        return add_by((offsets + codes).ravel(), values.ravel(), offsets.size * classes).reshape(-1, classes)

    right, silent = (margin(actual[rows], cells[:, rows]) for rows in (actual == predicted, predicted == classes))
    answered = predicted < classes
    said = margin(predicted, cells) if answered.all() else margin(predicted[answered], cells[:, answered])
    return against_the_rest(right, margin(actual, cells), said, silent)


def effective_size(mass: float, square: float) -> float:
    """Kish's effective sample size. Without weights it is the number of cases."""
    return float(mass * mass / square) if square else 0.0


@dataclass(frozen=True)
class Confusion:
    """Truth by predicted, for the cells that have cases: total weight, and total squared weight.

    The predicted code after the last class stands for no answer.
    """

    actual: Ints
    predicted: Ints
    mass: Floats
    square: Floats
    classes: int

    @classmethod
    def of(cls, truth: Ints, predicted: Ints, classes: int, sizes: Sizes | None) -> Confusion:
        width = classes + 1
        if classes == 2 and sizes is None and predicted.max(initial=0) < 2:
            tp, positives, flagged = map(np.count_nonzero, (truth & predicted, truth, predicted))
            cells: Ints = np.array([0, 1, width, width + 1])
            mass = square = np.array([len(truth) - positives - flagged + tp, flagged - tp, positives - tp, tp], float)
        else:
            cells, mass, square = count_cells(truth.astype(np.int64) * width + predicted, classes * width, sizes)
        actual, chosen = np.divmod(cells[mass > 0], width)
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
        """The full grid for some classes, then a column for predictions of any other, and one for no answer."""
        place = np.append(np.full(self.classes, len(classes)), len(classes) + 1)
        place[classes] = np.arange(len(classes))
        grid = np.zeros((len(classes) + 1, len(classes) + 2))
        np.add.at(grid, (place[self.actual], place[self.predicted]), self.mass)
        return grid[:-1]

    @property
    def unanswered(self) -> float:
        return float(self.mass[self.predicted == self.classes].sum())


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
