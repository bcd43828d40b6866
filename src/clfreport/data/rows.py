"""A table's rows as they were written, before any label is understood."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Bools, Floats, Index, Ints, Labels
from clfreport.data.origins import Home
from clfreport.data.predictions import Remarks, Sizes, positions_after
from clfreport.data.schema import ModelColumns, Schema
from clfreport.data.structure import Structure


@dataclass(frozen=True)
class ModelRows:
    columns: ModelColumns
    predicted: Labels | None = None
    scores: Floats | None = None  # one array a column
    tags: tuple[str, ...] = ()  # the class that each array's name gives
    top: Ints | None = None  # in place of one score a class: which was highest, or -1
    binned: Bools | None = None
    home: Home | None = None
    ranking: tuple[Labels, ...] = ()  # its best guesses, best first, where not every class has a score

    @property
    def lacks_scores(self) -> Bools | bool:
        if self.top is not None:
            return self.top < 0
        return self.scores is not None and reduce(np.logical_or, map(np.isnan, self.scores))

    @cached_property
    def is_empty(self) -> Bools:
        """The rows that lack a label or a score."""
        no_label = self.predicted is not None and self.predicted.where("".__eq__)
        return np.asarray(no_label | self.lacks_scores)

    def named(self, name: str) -> ModelRows:
        return replace(self, columns=replace(self.columns, name=name))

    def take(self, rows: Index) -> ModelRows:
        return replace(
            self,
            predicted=self.predicted and self.predicted[rows],
            scores=None if self.scores is None else self.scores[:, rows],
            top=None if self.top is None else self.top[rows],
            binned=None if self.binned is None else self.binned[rows],
            ranking=tuple(labels[rows] for labels in self.ranking),
        )

    def relabelled(self, change: Callable[[str], str]) -> ModelRows:
        predicted = self.predicted and self.predicted.renamed(change)
        return replace(self, predicted=predicted, ranking=tuple(labels.renamed(change) for labels in self.ranking))


@dataclass(frozen=True)
class Rows:
    schema: Schema
    truth: Labels
    models: tuple[ModelRows, ...]
    sizes: Sizes | None
    carried: Mapping[str, pa.ChunkedArray]
    marks: Mapping[str, Labels]
    is_counted: bool  # each row is a count of rows that were too many to hold
    is_recount: bool = False  # the same cases as the Rows before, counted for another model
    ids: pa.ChunkedArray | None = None  # to line these rows up with another model's
    positions: Ints | None = None
    remarks: Remarks = field(default_factory=Remarks)
    structure: Structure = field(default_factory=Structure)
    folds: Labels | None = None
    case_codes: Ints | None = None  # where cases are repeated
    cluster_codes: Ints | None = None
    tuning: Bools | None = None  # the rows that choose the threshold, and are not scored
    features: Mapping[str, pa.ChunkedArray] = frozendict()

    def __len__(self) -> int:
        return len(self.truth.codes)

    @property
    def predicted(self) -> dict[str, Labels]:
        """Each column of predicted labels."""
        return {model.columns.label_column: model.predicted for model in self.models if model.predicted}

    @property
    def entries(self) -> Floats | None:
        """How many of the table's rows each row stands for, where that is not one."""
        return self.sizes.cases if self.sizes and self.is_counted and not self.schema.count else None

    @property
    def reported(self) -> Bools:
        return np.ones(len(self), bool) if self.tuning is None else ~self.tuning

    def cases(self, rows: Bools) -> int:
        return int(np.count_nonzero(rows) if self.sizes is None else self.sizes.cases[rows].sum())

    def noting(self, remarks: Remarks) -> Rows:
        return replace(self, remarks=self.remarks + remarks)

    def take(self, rows: Index) -> Rows:
        if rows.dtype == bool and rows.all():
            return self
        kept = positions_after(None, rows)
        return replace(
            self,
            truth=self.truth[kept],
            models=tuple(model.take(kept) for model in self.models),
            sizes=self.sizes and self.sizes.take(kept),
            ids=None if self.ids is None else self.ids.take(kept),
            carried={name: column.take(kept) for name, column in self.carried.items()},
            marks={name: labels[kept] for name, labels in self.marks.items()},
            positions=positions_after(self.positions, kept),
            folds=self.folds and self.folds[kept],
            case_codes=None if self.case_codes is None else self.case_codes[kept],
            cluster_codes=None if self.cluster_codes is None else self.cluster_codes[kept],
            tuning=None if self.tuning is None else self.tuning[kept],
            features={name: column.take(kept) for name, column in self.features.items()},
        )
