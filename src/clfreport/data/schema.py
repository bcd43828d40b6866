"""Which column plays which part, and why."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


class Role(Enum):
    TRUTH = auto()
    LABEL = auto()  # the truth, except where a tool calls its own prediction the label
    MAYBE_TRUTH = auto()  # also a common name for a feature
    PREDICTED = auto()  # labels, or scores if the values say so
    PROBABILITY = auto()
    SCORE = auto()
    MAYBE_SCORE = auto()  # also a common name for a feature
    CONFIDENCE = auto()
    LOGIT = auto()
    RAW = auto()
    CLASS_STEM = auto()  # means a probability only beside a class name
    COUNT = auto()
    ID = auto()
    MAYBE_ID = auto()
    OTHER = auto()  # has two values, but is not the truth


@dataclass(frozen=True)
class ScoreColumns:
    """One column of scores, one column of lists, or one column a class."""

    names: tuple[str, ...]
    role: Role | None
    model: str = ""
    tags: tuple[str, ...] = ()  # the class that each column's name gives
    is_vector: bool = False


@dataclass(frozen=True)
class ModelColumns:
    name: str
    predicted: str | None
    scores: ScoreColumns | None


@dataclass(frozen=True)
class Condition:
    column: str
    relation: str
    value: str


@dataclass(frozen=True)
class Schema:
    truth: str
    models: tuple[ModelColumns, ...]
    id: str | None
    count: str | None
    weight: str | None
    by: tuple[str, ...]
    where: tuple[Condition, ...]
    splits: tuple[str, ...]  # columns that may mark training and test rows
    reasons: Mapping[str, str]  # why each column has its part

    @property
    def marks(self) -> list[str]:
        """The columns whose labels say which rows count."""
        return list(dict.fromkeys([*(rule.column for rule in self.where), *self.splits]))

    @property
    def labels(self) -> list[str]:
        """Every column that is read as labels."""
        predicted = (model.predicted for model in self.models if model.predicted)
        return list(dict.fromkeys([self.truth, *predicted, *self.marks]))
