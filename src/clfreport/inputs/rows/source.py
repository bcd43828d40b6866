"""Where the row rules get their columns: a table that is held, or the counts of one that is too large."""

import re
from abc import ABC, abstractmethod
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Bools, Floats, Labels
from clfreport.data.predictions import Sizes
from clfreport.data.rows import ModelRows
from clfreport.data.schema import ModelColumns, Schema, ScoreColumns
from clfreport.inputs.cells import sets
from clfreport.inputs.cells.columns import is_missing, to_labels
from clfreport.inputs.cells.numbers import to_numbers, to_vectors
from clfreport.inputs.formats.table import Kind, Table, Wanted


def kinds_of(schema: Schema) -> Wanted:
    """How to read each column that has a part."""
    kinds = dict.fromkeys(schema.keys, Kind.KEY) | dict.fromkeys(schema.costs.values(), Kind.NUMBER)
    kinds |= dict.fromkeys(schema.by, Kind.TEXT)
    kinds |= dict.fromkeys(chain(*map(schema.columns_of, schema.labels)), Kind.LABEL)
    kinds |= dict.fromkeys(filter(None, [schema.count, schema.weight]), Kind.NUMBER)
    for columns in filter(None, (model.scores for model in schema.models)):
        kinds |= dict.fromkeys(columns.names, Kind.TEXT if columns.is_vector else Kind.NUMBER)
    return kinds


class Source(ABC):
    is_counted = False

    def __init__(self, table: Table, schema: Schema) -> None:
        self.table, self.schema = table, schema
        self.kinds = kinds_of(schema)
        self.features: Wanted = {}

    @abstractmethod
    def column(self, name: str, kind: Kind) -> pa.ChunkedArray: ...

    @abstractmethod
    def scores(self, model: ModelColumns, columns: ScoreColumns) -> ModelRows: ...

    @abstractmethod
    def sizes(self) -> Sizes | None: ...

    def labels(self, name: str) -> Labels:
        return to_labels(self.column(name, Kind.LABEL), name)

    def available(self, names: list[str]) -> list[str]:
        """Those of the columns that `column` can give, read in one pass."""
        self.table.fetch(dict.fromkeys(names, Kind.KEY))
        return names

    @abstractmethod
    def is_empty_elsewhere(self) -> Bools | bool:
        """Whether each row is blank in the column that stands for those with no part."""


def _kind_of(table: Table, name: str) -> Kind:
    """Numbers with a leading zero are codes."""
    is_number = table.head_numbers(name) is not None and not any(re.match(r"0\d", x) for x in table.head_labels(name))
    return Kind.NUMBER if is_number and len(table.head_labels(name)) > 2 else Kind.LABEL


class HeldSource(Source):
    def __init__(self, table: Table, schema: Schema) -> None:
        super().__init__(table, schema)
        self.features = {name: self.kinds.get(name) or _kind_of(table, name) for name in schema.features}
        table.fetch(self.kinds | self.features)

    def column(self, name: str, kind: Kind) -> pa.ChunkedArray:
        return self.table.take(name, kind, keep=name in self.features or kind is Kind.KEY)

    def labels(self, name: str) -> Labels:
        columns = self.schema.sets.get(name)
        if columns is None:
            return super().labels(name)
        cells = {own: self.column(own, Kind.LABEL) for own in columns.names}
        absent = np.full(len(cells[columns.names[0]]), self.table.lacks(columns.names[0])) | self._spacers
        if columns.tags:
            return sets.from_columns(cells.items(), columns.tags, absent)
        return sets.from_cells(cells[name], name, columns.separator, absent)

    @cached_property
    def _spacers(self) -> Bools | bool:
        """With no other column to show it, an empty row is a case that has no labels."""
        return bool(self.schema.witness) and self.is_empty_elsewhere()

    def _numbers(self, name: str) -> Floats:
        return to_numbers(self.column(name, Kind.NUMBER), name)

    def scores(self, model: ModelColumns, columns: ScoreColumns) -> ModelRows:
        first, *others = columns.names
        if columns.is_vector:
            return ModelRows(model, None, *to_vectors(self.column(first, Kind.TEXT), first))
        scores = self._numbers(first)[None]
        if others:  # filled one column at a time, so that the scores are never held twice
            own, scores = scores[0], np.empty((len(columns.names), scores.size))
            scores[0] = own
            for position, name in enumerate(others, 1):
                scores[position] = self._numbers(name)
        return ModelRows(model, None, scores, columns.tags)

    def sizes(self) -> Sizes | None:
        cases = self._numbers(self.schema.count) if self.schema.count else None
        if not self.schema.weight:
            return None if cases is None else Sizes(cases, cases, cases)
        weight = self._numbers(self.schema.weight)
        cases = np.ones(len(weight)) if cases is None else cases
        return Sizes(cases, cases * weight, cases * weight * weight)

    def is_empty_elsewhere(self) -> Bools | bool:
        return not self.schema.witness or is_missing(self.column(self.schema.witness, Kind.KEY))
