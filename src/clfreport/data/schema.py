"""Which column plays which part, and why."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


class Role(Enum):
    """What a column's name proposes. Of several in one name, the first here wins: `pred_prob` is a probability."""

    OTHER = auto()  # something about a prediction, such as whether it was right
    RAW = auto()
    LOGIT = auto()
    CONFIDENCE = auto()
    PROBABILITY = auto()
    SCORE = auto()
    PREDICTED = auto()  # labels, or scores if the values say so
    TRUTH = auto()
    LABEL = auto()  # the truth, except where a tool calls its own prediction so
    MAYBE_TRUTH = auto()  # also a common name for a feature
    COUNT = auto()


class Hint(Enum):
    """What a column's name suggests about how rows belong together. Its values have the last word."""

    MODEL = auto()
    METHOD = auto()  # a model, but also a common name for a feature
    FOLD = auto()
    SEED = auto()
    RUN = auto()  # a seed, but also a common name for a feature
    TASK = auto()
    OCCASION = auto()  # tells one subject's rows apart, as a visit or a slice does
    CASE = auto()
    INDEX = auto()  # a row number, which may start again in each part of a table
    ID = auto()  # of a case, or of something that has many
    PERSON = auto()


@dataclass(frozen=True)
class ScoreColumns:
    """One column of scores, one column of lists, or one column a class."""

    names: tuple[str, ...]
    role: Role | None
    model: str = ""
    tags: tuple[str, ...] = ()  # the class that each column's name gives
    is_vector: bool = False


@dataclass(frozen=True)
class SetColumns:
    """Where a row's labels are: in one cell, or in one yes/no column a label."""

    names: tuple[str, ...]
    tags: tuple[str, ...] = ()  # the label of each column
    separator: str = ""  # between the labels of a cell that is not a list
    others: tuple[str, ...] = ()  # columns for labels that nothing predicts


@dataclass(frozen=True)
class ModelColumns:
    name: str
    predicted: str | None
    scores: ScoreColumns | None
    is_bystander: bool = False  # counted only for whether it answered, which decides the rows that count

    @property
    def columns(self) -> list[str]:
        return [*(self.scores.names if self.scores else ()), *filter(None, [self.predicted])]


@dataclass(frozen=True)
class Condition:
    column: str
    relation: str
    value: str
    option: str  # where or tune_on


GIVEN, NAMED, GUESSED = "as given", "by its name", "a guess from its values"


@dataclass(frozen=True)
class Schema:
    truth: str
    models: tuple[ModelColumns, ...]
    id: str | None
    count: str | None
    weight: str | None
    cluster: str | None  # as given; otherwise the rows decide
    by: tuple[str, ...]
    where: tuple[Condition, ...]
    tune_on: tuple[Condition, ...]
    costs: Mapping[str, str]  # columns, by the name that an option gave
    features: tuple[str, ...]  # columns to search for weak slices
    splits: tuple[str, ...]  # columns that may mark training and test rows
    names: str | None  # a column that has the truth again, with the classes' names in place of their codes
    hints: Mapping[str, Hint | None]  # columns that may say how rows belong together
    reasons: Mapping[str, str]  # why each column has its part
    orders: Mapping[str, tuple[str, ...]]  # the categories of the truth and of `by` columns, where they have an order
    sets: Mapping[str, SetColumns]  # for several labels a row: the truth and each prediction, by its first column
    witness: str | None  # a column with no part that is seldom blank, to tell a spacer row from an empty case

    def columns_of(self, name: str) -> tuple[str, ...]:
        return self.sets[name].names if name in self.sets else (name,)

    def hinted(self, *hints: Hint | None) -> list[str]:
        return [name for name, hint in self.hints.items() if hint in hints]

    @property
    def keys(self) -> list[str]:
        """The columns whose names alone make them worth reading, to see how rows belong together."""
        blocks = self.hinted(Hint.MODEL, Hint.METHOD, Hint.FOLD, Hint.SEED, Hint.RUN)
        ids = [*self.hinted(Hint.CASE, Hint.ID, Hint.PERSON), *filter(None, [self.cluster])]
        return [*blocks, *ids, *(self.hinted(Hint.INDEX) if blocks else ())]

    @property
    def carried(self) -> list[str]:
        """The columns that go with the rows as they were written."""
        return list(dict.fromkeys([*self.by, *self.costs.values()]))

    @property
    def marks(self) -> list[str]:
        """The columns whose labels say which rows count."""
        return list(dict.fromkeys([*(rule.column for rule in self.where + self.tune_on), *self.splits]))

    @property
    def labels(self) -> list[str]:
        """Every column that is read as labels."""
        predicted = (model.predicted for model in self.models if model.predicted)
        return list(dict.fromkeys([self.truth, *predicted, *self.marks, *filter(None, [self.names])]))
