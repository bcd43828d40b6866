"""Checked predictions: what the input layer hands on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, cast

import numpy as np

from clfreport.data import sets, urls, wording
from clfreport.data.arrays import Bools, Floats, Index, Ints, Labels, code_type, renumber
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.options import DEFAULT_THRESHOLDS, ScoreKind
from clfreport.data.origins import Home, Origin, Stored
from clfreport.data.reading import Reading
from clfreport.data.schema import Schema
from clfreport.data.sets import Sparse
from clfreport.data.structure import Clusters, Structure

MISSING_GROUP = "(missing)"
LABELS_ONLY = "the predictions have labels but no scores"


class Sizes(NamedTuple):
    """For each row: its cases, their total weight, and their total squared weight."""

    cases: Floats
    mass: Floats
    square: Floats

    @property
    def are_even(self) -> bool:
        """Whether every row is one case of the same weight, as with plain repeats."""
        return not np.ptp(self.mass) and bool(np.allclose(self.square, self.mass[0] ** 2, rtol=1e-12, atol=0))

    def take(self, rows: Index) -> Sizes:
        return Sizes(self.cases[rows], self.mass[rows], self.square[rows])


def positions_after(positions: Ints | None, rows: Index) -> Ints:
    """Where some rows stood in their table. None stands for a table's own rows, in order."""
    if positions is not None:
        return positions[rows]
    return np.flatnonzero(rows) if rows.dtype == bool else cast(Ints, rows)


@dataclass(frozen=True)
class Segments:
    labels: Labels  # named in the order to show them
    kind: Literal["category", "listed", "trend"]  # no order; an order to keep; a rise or fall to draw


@dataclass(frozen=True)
class Feature:
    """A column to search for weak slices, cut into a few levels."""

    codes: Ints
    conditions: Mapping[str, Bools]  # in words, with the levels that meet each


@dataclass(frozen=True, eq=False)
class Sample:
    """The cases that one or more models were tried on."""

    truth: Ints
    sizes: Sizes | None = None
    positions: Ints | None = None
    segments: Mapping[str, Segments] = frozendict()
    structure: Structure = field(default_factory=Structure)
    cluster_codes: Ints | None = None
    folds: Labels | None = None
    labels: Sparse | None = None  # where a case has several; `truth` is then 0, which stands for the right set
    prices: Floats | None = None  # what an error on each row costs, where a cost is a column
    features: Mapping[str, Feature] = frozendict()
    unknown: Sparse | None = None  # 1 where a case's truth for a label is not known; `labels` has 0 there

    @property
    def n(self) -> int:
        return len(self.truth) if self.sizes is None else round(self.sizes.cases.sum())

    def cases(self, rows: Bools) -> float:
        return float(np.count_nonzero(rows) if self.sizes is None else self.sizes.cases[rows].sum())

    @cached_property
    def clusters(self) -> Clusters | None:
        if self.cluster_codes is None:
            return None
        codes = renumber(self.cluster_codes)
        if self.sizes is None or self.sizes.are_even:  # a design effect does not depend on their scale
            return Clusters(codes)
        return Clusters(codes, self.sizes.mass, self.sizes.square)

    def take(self, rows: Index) -> Sample:
        """A part of the sample is not broken down again, so it has no segments or folds."""
        sizes = self.sizes and self.sizes.take(rows)
        clusters = None if self.cluster_codes is None else self.cluster_codes[rows]
        positions, labels = positions_after(self.positions, rows), None if self.labels is None else self.labels[rows]
        prices = None if self.prices is None else self.prices[rows]
        return Sample(
            self.truth[rows],
            sizes,
            positions,
            structure=self.structure,
            cluster_codes=clusters,
            labels=labels,
            prices=prices,
            unknown=None if self.unknown is None else self.unknown[rows],
        )


@dataclass(frozen=True)
class Model:
    """One model's output. Classes are codes; for a binary task, 1 is the positive class.
    The code after the last class stands for no answer, and NaN for no score.

    `scores` are for the positive class. For many classes they are the confidence in the predicted
    class, or else one array a class.
    """

    name: str
    sample: Sample
    predicted: Ints | None = None
    scores: Floats | None = None
    kind: ScoreKind | None = None
    no_scores: str = LABELS_ONLY
    unscored: Bools | None = None
    binned: Bools | None = None  # rows whose score stands for a narrow range of scores
    columns: Mapping[str, str] = frozendict()
    labels: Sparse | None = None  # where a case has several; `predicted` is then 0 for the right set and 1 for another
    cuts: Floats | None = None  # each label's threshold, if the labels were cut from the scores
    tuning: Model | None = None  # the same model, on the rows that choose its threshold
    home: Home | None = None
    true_rank: Ints | None = None  # where only the best `ranks` guesses are known: the truth's place among them
    ranks: int = 0

    def giving(self, labels: Sparse, is_silent: Bools) -> Model:
        """A label whose truth is not known is neither right nor wrong, so it is not kept."""
        labels = sets.without(sets.only(labels, ~is_silent), self.sample.unknown)
        is_wrong = sets.sizes_of(labels != self.sample.labels) > 0
        codes = np.where(is_silent, labels.shape[1], is_wrong).astype(code_type(labels.shape[1]))
        return replace(self, labels=labels, predicted=codes)

    @property
    def usual_threshold(self) -> float | None:
        """Raw scores that have both signs are margins, and are cut at 0."""
        if self.kind is ScoreKind.RANKING and self.scores is not None:
            has_both_signs = np.nanmin(self.scores) < 0 < np.nanmax(self.scores)
            return 0.0 if has_both_signs else None
        return DEFAULT_THRESHOLDS.get(self.kind)

    def cut_at(self, cuts: Floats) -> Model:
        assert self.scores is not None
        labels = sets.from_flags(map(np.greater_equal, self.scores, cuts, strict=True), len(self.sample.truth))
        is_silent = np.zeros(len(self.sample.truth), bool) if self.unscored is None else self.unscored
        return replace(self.giving(labels, is_silent), cuts=cuts)

    def take(self, rows: Index, sample: Sample) -> Model:
        return replace(
            self,
            sample=sample,
            predicted=None if self.predicted is None else self.predicted[rows],
            scores=None if self.scores is None else self.scores[..., rows],
            unscored=None if self.unscored is None else self.unscored[rows],
            binned=None if self.binned is None else self.binned[rows],
            labels=None if self.labels is None else self.labels[rows],
            true_rank=None if self.true_rank is None else self.true_rank[rows],
        )


@dataclass(frozen=True)
class Remarks:
    """What a step of reading has to tell the reader."""

    left_out: Counter[str] = field(default_factory=Counter)  # cases, by reason
    notices: dict[str, str] = field(default_factory=dict)  # sentences, by finding code
    skipped: dict[str, str] = field(default_factory=dict)  # reasons, by what was skipped

    def __add__(self, other: Remarks) -> Remarks:
        return Remarks(self.left_out + other.left_out, self.notices | other.notices, self.skipped | other.skipped)


def notice(code: str, text: str) -> Remarks:
    return Remarks(notices={code: text})


def left_out(cases: int, reason: str) -> Remarks:
    return Remarks(Counter({reason: cases}))


class Pairing(StrEnum):
    SAME_ROWS = "The models were scored on the same rows, so the tests are paired."
    BY_ID = "The models’ rows were paired by id, so the tests are paired."
    BY_POSITION = "The models’ rows were paired by position, since their truths agree, so the tests are paired."
    OTHER_ROWS = "The models were scored on different rows, so the tests are unpaired."
    UNLINKED = "The models’ rows cannot be lined up, so the tests are unpaired, which is cautious."
    NEW_OUTCOMES = "The files share ids but not outcomes, so they are taken as different cases and compared unpaired."
    COUNTED = (
        "The rows are too many to pair, so the tests are unpaired. On shared rows this is cautious: "
        "it can miss a difference, but does not invent one."
    )


GUESSED = "guessed_columns"  # the finding for a column that was chosen by its values alone
RARER = "the rarer class"  # the one reason for a positive class that is a guess


@dataclass(frozen=True)
class Target:
    found: list[str]  # every class in the data
    positive: str | None = None
    reason: str = ""
    kind: str = "multiclass"  # the task, unless there is a positive class

    @property
    def task(self) -> str:
        return self.kind if self.positive is None else "binary"

    @property
    def classes(self) -> tuple[str, ...]:
        """For a binary task, the negative class and then the positive one."""
        if self.positive is None:
            return tuple(self.found)
        others = [name for name in self.found if name != self.positive]
        return others[0] if len(others) == 1 else f"not {self.positive}", self.positive

    @property
    def order(self) -> list[str]:
        """The classes as a reader should see them listed."""
        return self.found if len(self.found) == len(self.classes) else sorted(self.classes, key=wording.natural_order)

    @property
    def codes(self) -> dict[str, int]:
        """A class that is not here has the code 0."""
        return {name: code for code, name in enumerate(self.found)} if self.positive is None else {self.positive: 1}


@dataclass(frozen=True)
class Predictions:
    target: Target
    models: tuple[Model, ...]
    with_blanks: tuple[Model, ...]  # the same, with the rows that were left out for an empty prediction
    n: int
    pairing: Pairing
    origins: tuple[Origin, ...]
    schemas: tuple[Schema, ...]
    remarks: Remarks
    reading: Reading
    baseline: int | Stored | None = None  # a model's position, or an earlier result


def find_model(models: Sequence[Model], name: str, option: str) -> int:
    """By its name or, where only one would fit, by its column, its file or its name within that."""
    names, wanted = [model.name for model in models], {name, Path(name).stem}
    forms = [{*model.name.split(": "), *(model.home.columns if model.home else ())} for model in models]
    found = [names.index(name)] if name in names else [at for at, own in enumerate(forms) if own & wanted]
    if len(found) != 1:
        raise InputError(f"The {option} option names {quote(urls.shown(name))}, but the models are {listed(names)}.")
    return found[0]
