"""The `truth_path` option: predictions beside the columns of a second file."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from clfreport.data import wording
from clfreport.data.arrays import Bools
from clfreport.data.errors import InputError, listed
from clfreport.data.origins import Origin
from clfreport.data.predictions import Remarks, notice
from clfreport.inputs.cells.columns import plain, to_ids, to_labels
from clfreport.inputs.formats.table import Kind, Table, Wanted
from clfreport.inputs.rows.ids import check_same_truth, count_repeats, find_ids, truth_keys


class Join(NamedTuple):
    id: str
    truth: list[str]  # the truth file's columns that hold it
    renamed: Mapping[str, str]  # new names for predictions that are named as the truth is


class JoinedTable(Table):
    """Predictions beside the columns of a truth file. Rows that have no partner stay, half empty."""

    def __init__(self, predictions: Table, truths: Table, join: Join) -> None:
        both = f"{predictions.origin.name} and {truths.origin.name}"
        own_id, their_id, true = predictions.column(join.id, "id"), truths.column(join.id, "id"), join.truth
        mine, theirs = to_ids(predictions.take(own_id, Kind.TEXT)), to_ids(truths.take(their_id, Kind.TEXT))
        found = find_ids(mine, theirs)
        if not (found >= 0).any():
            raise InputError(
                f"{both} have no id in common: one has {listed(mine[:3].to_pylist())}, the other "
                f"{listed(theirs[:3].to_pylist())}. Check the files and the id option."
            )
        first = find_ids(theirs, theirs)
        self.remarks = Remarks()
        if repeats := count_repeats(theirs):
            for name in true:
                column = truths.take(name, Kind.LABEL)
                column = pa.chunked_array([map(str, column.to_pylist())]) if pa.types.is_nested(column.type) else column
                keys = truth_keys(to_labels(column, name))[0]
                check_same_truth(theirs, keys, np.where(first >= 0, keys[first], -1), truths.origin.name)
            text = f"In the truth file, {wording.counted(repeats, 'row')} repeated an id and its truth."
            self.remarks = notice("repeated_ids", f"{text} Each id was used once.")
        alone = np.setdiff1d(first[first >= 0], found)
        left = np.concatenate([np.arange(len(found)), np.full(len(alone), -1)])
        right = np.concatenate([found, alone])
        self._rows = {predictions: pa.array(left, mask=left < 0), truths: pa.array(right, mask=right < 0)}
        copies = {predictions.find(name) for name in true}
        self._sources = {name: (predictions, name) for name in predictions.names if name not in copies}
        self._sources |= {new: (predictions, name) for name, new in join.renamed.items()}
        self._sources |= {name: (truths, name) for name in truths.names if name not in (*self._sources, their_id)}
        self._sources |= {name: (truths, name) for name in true}
        head = {
            name: table.head[source] if table is predictions else self._column(name, Kind.TEXT)
            for name, (table, source) in self._sources.items()
        }
        head = {name: column[: len(predictions.head)] for name, column in head.items()}
        super().__init__(Origin(predictions.origin.name), pa.table(head), len(left))

    def _column(self, name: str, kind: Kind) -> pa.ChunkedArray:
        table, source = self._sources[name]
        return plain(table.take(source, kind)).take(self._rows[table])

    def _read(self, wanted: Wanted) -> pa.Table:
        for table in self._rows:
            table.fetch({own: wanted[n] for n, (home, own) in self._sources.items() if home is table and n in wanted})
        return pa.table({name: self._column(name, kind) for name, kind in wanted.items()})

    def lacks(self, name: str) -> Bools | bool:
        return np.asarray(self._rows[self._sources[name][0]].is_null())

    def order_of(self, name: str) -> tuple[str, ...]:
        table, source = self._sources[name]
        return table.order_of(source)

    def fits(self, numbers: int = 1) -> bool:
        return True
