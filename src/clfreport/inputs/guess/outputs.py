"""The columns that could be a model's labels or its scores, for one truth."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clfreport.data.schema import Columns
from clfreport.inputs.cells.numbers import are_percentages, is_vector
from clfreport.inputs.cells.spelling import fold, has_fractions
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.profile import Column, Profile
from clfreport.inputs.guess.vocabulary import (
    PLACEHOLDER_CLASSES,
    Meaning,
    Role,
    meaning_of,
    subject_of,
    unrepeated,
    words,
)

BY_NAME = "its name is a usual one"


class Given(NamedTuple):
    """The columns that the predicted and score options name. None leaves that kind of column to be found."""

    labels: list[str] | None
    scores: list[str] | None

    @property
    def names(self) -> list[str]:
        return [*(self.labels or ()), *(self.scores or ())]

    def is_labels(self, name: str) -> bool:
        return name in (self.labels or ())

    def is_scores(self, name: str) -> bool:
        return name in (self.scores or ())


@dataclass(frozen=True)
class Truth:
    columns: Columns
    spellings: Mapping[str, str]  # of each class, by its folded label
    codes: Mapping[str, str] = frozendict()  # the class of each code, where a second column has the truth in codes
    is_multilabel: bool = False

    @cached_property
    def labels(self) -> frozenset[str]:
        """All that a prediction may say."""
        return frozenset([*self.spellings, *self.codes])

    @property
    def subject(self) -> str:
        return "" if self.columns.classes else subject_of(self.columns.first)


@dataclass(frozen=True)
class Output:
    """Some columns that could be one model's labels, or its scores."""

    columns: Columns
    is_labels: bool
    meaning: Meaning  # its tag names the model
    reason: str = ""  # why it counts; empty while it is only a hint
    ranked_scores: Columns | None = None  # beside ranked labels

    @property
    def name(self) -> str:
        return self.columns.first

    @property
    def model(self) -> str:
        return self.meaning.tag

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for the columns of one model."""
        return words(self.model)

    def of_model(self, model: str, reason: str) -> Output:
        return replace(self, meaning=self.meaning._replace(tag=model), reason=reason)


def holds_scores(column: Column, truth: Truth) -> bool:
    """Whether a column with a name such as `prediction` holds scores rather than labels."""
    if column.vectors is not None or column.holds_pairs:
        return not frozenset() < column.labels <= truth.labels
    if column.numbers is None or column.labels <= truth.labels:
        return False
    are_many = len(truth.spellings) == 2 and len(column.labels) > thresholds.MOST_CODES
    return has_fractions(column.labels) or are_many


def holds_classes(column: Column, truth: Truth) -> bool:
    return column.share_in(truth.labels) >= thresholds.LEAST_SHARED


def _can_be_score(column: Column, meaning: Meaning) -> bool:
    """Under a name that is not whole, only shares and percentages are taken for probabilities."""
    if column.vectors is not None or column.holds_pairs:
        return True
    if column.numbers is None or np.isnan(column.numbers).all():
        return meaning.is_whole and (column.is_mostly_numbers or is_vector(column.values))  # its fault is reported
    if meaning.role is Role.RAW:
        return bool(np.nanmin(column.numbers) < 0 < np.nanmax(column.numbers)) or column.holds_shares
    if meaning.is_whole:
        return True
    if meaning.role in (Role.PROBABILITY, Role.CONFIDENCE) and are_percentages(column.numbers):
        return len(column.labels) > thresholds.MOST_CODES
    return column.holds_shares or (meaning.role in (Role.SCORE, Role.LOGIT) and len(column.labels) > 2)


def single(profile: Profile, name: str, truth: Truth) -> Output | None:
    """None if the column's values cannot play the part that its name gives."""
    column, meaning = profile[name], meaning_of(unrepeated(name, profile.table.named_columns))
    reason = BY_NAME if meaning.is_whole else ""
    if meaning.role is Role.PREDICTED and not holds_scores(column, truth):
        # Under a whole name, labels that are no class are reported.
        is_varied = meaning.is_whole and len(column.labels) >= min(2, len(truth.spellings)) > 0
        return Output(Columns((name,)), True, meaning, reason) if is_varied or holds_classes(column, truth) else None
    if fold(meaning.tag) in PLACEHOLDER_CLASSES or not _can_be_score(column, meaning):
        return None
    return Output(Columns((name,)), False, meaning, reason)
