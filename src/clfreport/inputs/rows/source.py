"""Where the row rules get their columns: a table that is held, or the counts of one that is too large."""

import re
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Bools, Floats, Labels
from clfreport.data.predictions import Sizes
from clfreport.data.rows import ModelRows
from clfreport.data.schema import Columns, ModelColumns, Schema
from clfreport.data.sets import LabelSets
from clfreport.inputs.cells import rankings, sets
from clfreport.inputs.cells.columns import is_missing, to_labels
from clfreport.inputs.cells.numbers import to_numbers, to_vectors
from clfreport.inputs.cells.rankings import Ranking
from clfreport.inputs.cells.spelling import decoder, fold
from clfreport.inputs.formats.table import Kind, Table, Wanted


def kinds_of(schema: Schema) -> Wanted:
    """How to read each column that has a part."""
    kinds = dict.fromkeys(schema.keys, Kind.KEY) | dict.fromkeys(schema.costs.values(), Kind.NUMBER)
    kinds |= dict.fromkeys(schema.by, Kind.TEXT)
    kinds |= dict.fromkeys(schema.labels, Kind.LABEL)
    kinds |= dict.fromkeys(filter(None, [schema.count, schema.weight]), Kind.NUMBER)
    for columns in filter(None, (model.scores for model in schema.models)):
        kinds |= {name: Kind.TEXT if name in schema.lists else Kind.NUMBER for name in columns.names}
    return kinds


def score_classes(columns: Columns, width: int) -> tuple[str, ...]:
    """The class of each of a model's scores, as far as its option says."""
    if columns.codes:
        return tuple(decoder(columns.codes)(str(position)) for position in range(width))
    return columns.classes


class Source(ABC):
    is_counted = False

    def __init__(self, table: Table, schema: Schema) -> None:
        self.table, self.schema = table, schema
        self.kinds = kinds_of(schema)
        self.features: Wanted = {}
        self.labels = cache(self._labels)

    @abstractmethod
    def column(self, name: str, kind: Kind) -> pa.ChunkedArray: ...

    @abstractmethod
    def scores(self, model: ModelColumns, columns: Columns) -> ModelRows: ...

    @abstractmethod
    def sizes(self) -> Sizes | None: ...

    @abstractmethod
    def is_empty_elsewhere(self) -> Bools | bool:
        """Whether each row is blank in the column that stands for those with no part."""

    def _labels(self, name: str) -> Labels:
        return to_labels(self.column(name, Kind.LABEL), name)

    def answers(self, columns: Columns) -> Labels:
        """The truth, or a model's labels."""
        return self.labels(columns.first).renamed(decoder(columns.codes))

    def model(self, model: ModelColumns) -> ModelRows:
        rows = self.scores(model, model.scores) if model.scores else ModelRows(model)
        return replace(rows, predicted=self.answers(model.predicted)) if model.predicted else rows

    def available(self, names: list[str]) -> list[str]:
        """Those of the columns that `column` can give, read in one pass."""
        self.table.fetch(dict.fromkeys(names, Kind.KEY))
        return names


def _kind_of(table: Table, name: str) -> Kind:
    """Numbers with a leading zero are codes."""
    is_number = table.head_numbers(name) is not None and not any(re.match(r"0\d", x) for x in table.head_labels(name))
    return Kind.NUMBER if is_number and len(table.head_labels(name)) > 2 else Kind.LABEL


def _from_ranking(model: ModelColumns, ranking: Ranking) -> ModelRows:
    """A ranking of every class is a score a class. Of any other, only the best label's score is of use."""
    if ranking.is_complete:
        return ModelRows(model, scores=ranking.by_class(), tags=ranking.names[:-1])
    scores = None if ranking.scores is None else ranking.scores[:1]
    return ModelRows(model, ranking.labels[0], scores, ranking=ranking.labels)


class HeldSource(Source):
    def __init__(self, table: Table, schema: Schema) -> None:
        super().__init__(table, schema)
        self.features = {name: self.kinds.get(name) or _kind_of(table, name) for name in schema.features}
        table.keep_only(self.kinds | self.features)
        table.fetch(self.kinds | self.features)

    def column(self, name: str, kind: Kind) -> pa.ChunkedArray:
        return self.table.take(name, kind, keep=name in self.features or kind is Kind.KEY)

    def _labels(self, name: str) -> Labels:
        return self.table.labels(name, keep=name in self.features)

    def answers(self, columns: Columns) -> Labels:
        return self._sets(columns) if self.schema.is_multilabel else super().answers(columns)

    def _sets(self, columns: Columns) -> LabelSets:
        cells = {name: self.column(name, Kind.LABEL) for name in columns.names}
        absent = np.full(len(cells[columns.first]), self.table.lacks(columns.first)) | self._spacers
        if columns.classes:
            return sets.from_columns(cells.items(), columns.classes, absent)
        return sets.from_cells(cells[columns.first], columns.first, self._separator, absent)

    @cached_property
    def _separator(self) -> str:
        """The truth's, or where it has none the predictions'. Asked for before the truth is let go of."""
        parts = [self.schema.truth, *(model.predicted for model in self.schema.models if model.predicted)]
        names = [part.first for part in parts if not pa.types.is_nested(self.table.head[part.first].type)]
        return next(filter(None, (sets.separator_in(self.table.labels(name, keep=True).names) for name in names)), "")

    @cached_property
    def _spacers(self) -> Bools | bool:
        """With no other column to show it, an empty row is a case that has no labels."""
        return bool(self.schema.witness) and self.is_empty_elsewhere()

    def model(self, model: ModelColumns) -> ModelRows:
        if model.predicted and model.predicted.is_ranked:
            return _from_ranking(model, self._ranking(model.predicted, model.scores))
        rows = self.scores(model, model.scores) if model.scores else ModelRows(model)
        if not model.predicted:
            return rows
        predicted = self.answers(model.predicted)
        if rows.predicted and not _are_the_same(predicted, rows.predicted):  # its score is for another label
            return ModelRows(model, predicted)
        return replace(rows, predicted=predicted)

    def _ranking(self, labels: Columns, scores: Columns | None) -> Ranking:
        if len(labels.names) > 1:
            return rankings.from_columns(
                list(map(self.labels, labels.names)), self._stacked(scores) if scores else None
            )
        lists = self.column(scores.first, Kind.TEXT) if scores else None
        return rankings.from_lists(self.column(labels.first, Kind.LABEL), lists, labels.first)

    def _numbers(self, name: str) -> Floats:
        return to_numbers(self.column(name, Kind.NUMBER), name)

    def _stacked(self, columns: Columns) -> Floats:
        first, *others = columns.names
        own = self._numbers(first)
        if not others:
            return own[None]
        scores = np.empty((len(columns.names), len(own)))
        scores[0] = own
        for position, name in enumerate(others, 1):  # one at a time, so that the scores are never held twice
            scores[position] = self._numbers(name)
        return scores

    def scores(self, model: ModelColumns, columns: Columns) -> ModelRows:
        if columns.first in self.schema.lists:
            return self._scores_in_cells(model, columns)
        scores = self._stacked(columns)
        if columns.classes and not self.schema.is_multilabel and _are_best_few(scores):
            return _from_ranking(model, rankings.from_class_scores(scores, columns.classes))
        return ModelRows(model, scores=scores, tags=columns.classes)

    def _scores_in_cells(self, model: ModelColumns, columns: Columns) -> ModelRows:
        cells = self.column(columns.first, Kind.TEXT)
        if not rankings.holds_pairs(cells):
            scores = to_vectors(cells, columns.first)
            return ModelRows(model, scores=scores, tags=score_classes(columns, len(scores)))
        ranking = rankings.from_pairs(cells, columns.first)
        if self.schema.is_multilabel:
            return ModelRows(model, scores=ranking.by_class(), tags=ranking.names[:-1])
        return _from_ranking(model, ranking)

    def sizes(self) -> Sizes | None:
        cases = self._numbers(self.schema.count) if self.schema.count else None
        if not self.schema.weight:
            return None if cases is None else Sizes(cases, cases, cases)
        weight = self._numbers(self.schema.weight)
        cases = np.ones(len(weight)) if cases is None else cases
        return Sizes(cases, cases * weight, cases * weight * weight)

    def is_empty_elsewhere(self) -> Bools | bool:
        return not self.schema.witness or is_missing(self.column(self.schema.witness, Kind.KEY))


def _are_best_few(scores: Floats) -> bool:
    """Whether no row has a score for every class, though each class has one somewhere."""
    if len(scores) < 2 or not np.isnan(scores[:, 0]).any():
        return False
    is_blank = np.isnan(scores)
    return bool(is_blank.any(axis=0).all() and not is_blank.all(axis=1).any())


def _are_the_same(first: Labels, second: Labels) -> bool:
    keys = {key: code for code, key in enumerate({fold(name) for name in first.names + second.names})}
    mine, theirs = (labels.map([keys[fold(name)] for name in labels.names]) for labels in (first, second))
    return np.array_equal(mine, theirs)
