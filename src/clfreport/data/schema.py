"""Which columns of a table play which part."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Columns:
    """Where the truth is, or one model's labels, or its scores. An option writes it in one of four ways:

    "y_prob"                               one column
    {"p_cat": "cat", "p_dog": "dog"}       a column for each class or label
    {"pred": {"0": "dog", "1": "cat"}}     a column of codes, or of lists, with the class of each code or position
    ["pred_1", "pred_2"]                   a ranking, best first: a column a rank, or one column of lists
    """

    names: tuple[str, ...]
    classes: tuple[str, ...] = ()
    codes: Mapping[str, str] = frozendict()
    is_ranked: bool = False

    @classmethod
    def parse(cls, written: object) -> Self:
        """Raises TypeError on any other form."""
        match written:
            case str() | int():
                return cls((str(written),))
            case [_, *_]:
                return cls(tuple(map(str, written)), is_ranked=True)
            case Mapping() if written and all(isinstance(one, str | int | float) for one in written.values()):
                return cls(tuple(map(str, written)), tuple(map(str, written.values())))
            case Mapping() if len(written) == 1:
                ((name, codes),) = written.items()
                return cls((str(name),), codes=frozendict({str(code): str(to) for code, to in dict(codes).items()}))
        raise TypeError

    @property
    def written(self) -> object:
        """The inverse of `parse`."""
        if self.is_ranked:
            return list(self.names)
        if self.classes:
            return dict(zip(self.names, self.classes, strict=True))
        return {self.first: dict(self.codes)} if self.codes else self.first

    @property
    def first(self) -> str:
        return self.names[0]


@dataclass(frozen=True)
class ModelColumns:
    name: str
    predicted: Columns | None
    scores: Columns | None
    is_bystander: bool = False  # counted only for whether it answered, which decides the rows that count

    @property
    def columns(self) -> list[str]:
        return [name for part in (self.scores, self.predicted) if part for name in part.names]

    @property
    def label_column(self) -> str:
        """Where its labels are: in a column of their own, or else beside their scores."""
        return self.predicted.first if self.predicted else self.columns[0]

    @property
    def is_ranked(self) -> bool:
        return self.predicted is not None and self.predicted.is_ranked


@dataclass(frozen=True)
class Condition:
    column: str
    relation: str
    value: str
    option: str  # where or tune_on


@dataclass(frozen=True)
class Schema:
    """A table's options, with every name checked against its columns."""

    truth: Columns
    models: tuple[ModelColumns, ...]
    is_multilabel: bool
    listed_classes: frozenset[str]  # folded; a row with one of these is never a spacer or a total
    lists: frozenset[str]  # the columns of scores that hold several a cell
    count: str | None
    weight: str | None
    by: tuple[str, ...]
    where: tuple[Condition, ...]
    tune_on: tuple[Condition, ...]
    costs: Mapping[str, str]  # columns, by the name that an option gave
    splits: tuple[str, ...]  # columns that mark training and test rows
    orders: Mapping[str, tuple[str, ...]]  # the categories of the truth and of `by` columns, where they have an order
    witness: str | None  # a column with no part that is seldom blank, to tell a spacer row from an empty case
    keys: tuple[str, ...] = ()  # columns that may say how rows belong together
    features: tuple[str, ...] = ()  # columns to search for weak slices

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
        predicted = (name for model in self.models if model.predicted for name in model.predicted.names)
        return list(dict.fromkeys([*self.truth.names, *predicted, *self.marks]))
