"""Checked predictions: what the input layer hands on."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from clfreport.arrays import Bools, Floats, Index, Ints
from clfreport.inputs.cells import Labels
from clfreport.inputs.table import Origin


class Sizes(NamedTuple):
    """For each row: its cases, their total weight, and their total squared weight."""

    cases: Floats
    mass: Floats
    square: Floats

    def take(self, rows: Index) -> "Sizes":
        return Sizes(*(part[rows] for part in self))


@dataclass(frozen=True)
class Segments:
    labels: Labels  # named in the order to show them
    kind: str  # "category", "number" or "date"


@dataclass(frozen=True)
class Sample:
    """The cases that one or more models were tried on."""

    truth: Ints
    sizes: Sizes | None = None
    segments: dict[str, Segments] = field(default_factory=dict)

    @property
    def n(self) -> int:
        return len(self.truth) if self.sizes is None else round(self.sizes.cases.sum())

    def cases_by_class(self, classes: int) -> Floats:
        return np.bincount(self.truth, self.sizes.cases if self.sizes else None, classes).astype(float)

    def take(self, rows: Index) -> "Sample":
        return Sample(self.truth[rows], self.sizes.take(rows) if self.sizes else None)


@dataclass(frozen=True)
class Model:
    """One model's output. Classes are codes; for a binary task, 1 is the positive class.

    `scores` are for the positive class. For many classes they are the confidence in the predicted
    class, or else one array a class.
    """

    name: str
    sample: Sample
    predicted: Ints | None = None
    scores: Floats | None = None
    kind: str | None = None
    no_scores: str = "the predictions have labels but no scores"
    binned: Bools | None = None  # rows whose score stands for a narrow range of scores
    columns: dict[str, str] = field(default_factory=dict)

    def take(self, rows: Index, sample: Sample) -> "Model":
        return replace(
            self,
            sample=sample,
            predicted=None if self.predicted is None else self.predicted[rows],
            scores=None if self.scores is None else self.scores[..., rows],
            binned=None if self.binned is None else self.binned[rows],
        )


@dataclass
class Log:
    """What reading had to say."""

    origins: list[Origin] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)  # by reason
    notices: dict[str, str] = field(default_factory=dict)  # by finding code
    skipped: dict[str, str] = field(default_factory=dict)  # what, and why
    pairing: str = "The models were scored on the same rows, so the tests are paired."
    positive_reason: str = ""

    def leave_out(self, rows: float | np.number, reason: str) -> None:
        if rows:
            self.left_out[reason] = self.left_out.get(reason, 0) + int(rows)


@dataclass(frozen=True)
class Predictions:
    classes: tuple[str, ...]  # (negative, positive) for a binary task
    models: tuple[Model, ...]
    n: int
    log: Log

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2
