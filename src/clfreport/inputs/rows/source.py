"""Where the row rules get their columns: a table that is held, or the counts of one that is too large."""

from abc import ABC, abstractmethod

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Bools, Floats
from clfreport.data.predictions import Sizes
from clfreport.data.rows import ModelRows
from clfreport.data.schema import ModelColumns, Schema, ScoreColumns
from clfreport.inputs.cells.columns import is_blank
from clfreport.inputs.cells.numbers import to_numbers, to_vectors
from clfreport.inputs.formats.table import Kind, Table


class Source(ABC):
    is_counted = False

    def __init__(self, table: Table, schema: Schema) -> None:
        self.table, self.schema = table, schema

    @abstractmethod
    def column(self, name: str, kind: Kind) -> pa.ChunkedArray: ...

    @abstractmethod
    def scores(self, model: ModelColumns, columns: ScoreColumns) -> ModelRows: ...

    @abstractmethod
    def sizes(self) -> Sizes | None: ...

    def available(self, names: list[str]) -> list[str]:
        """Those of the columns that `column` can give, read in one pass."""
        self.table.fetch(dict.fromkeys(names, Kind.TEXT))
        return names

    def is_empty_elsewhere(self) -> Bools | bool:
        """Whether each row is blank in the columns that have no part. Counted rows cannot show otherwise."""
        return True


class HeldSource(Source):
    def __init__(self, table: Table, schema: Schema) -> None:
        super().__init__(table, schema)
        wanted = dict.fromkeys([*schema.by, *schema.keys], Kind.TEXT)
        wanted |= dict.fromkeys(schema.labels, Kind.LABEL)
        wanted |= dict.fromkeys(filter(None, [schema.count, schema.weight]), Kind.NUMBER)
        for columns in filter(None, (model.scores for model in schema.models)):
            wanted |= dict.fromkeys(columns.names, Kind.TEXT if columns.is_vector else Kind.NUMBER)
        table.fetch(wanted)
        self._used = set(wanted)

    def column(self, name: str, kind: Kind) -> pa.ChunkedArray:
        return self.table.take(name, kind, keep=kind is Kind.TEXT and name in self.schema.hints)

    def _numbers(self, name: str) -> Floats:
        return to_numbers(self.column(name, Kind.NUMBER), name)

    def scores(self, model: ModelColumns, columns: ScoreColumns) -> ModelRows:
        first, *others = columns.names
        if columns.is_vector:
            return ModelRows(model, None, *to_vectors(self.column(first, Kind.TEXT), first))
        scores = self._numbers(first)[None]
        if others:  # filled one column at a time, so that the scores are never held twice
            scores = np.resize(scores, (len(columns.names), scores.size))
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
        others = [name for name in self.table.names if name not in self._used][:5]
        witnesses = self.available([*others, *self.schema.by, *self.schema.keys])
        return np.all([is_blank(self.column(name, Kind.TEXT)) for name in witnesses], axis=0)
