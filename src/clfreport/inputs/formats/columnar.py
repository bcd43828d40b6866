"""Parquet and Feather files."""

from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq
lazy import pyarrow.dataset as ds

from clfreport.data.origins import Origin
from clfreport.inputs.formats.memory import flatten, parents
from clfreport.inputs.formats.table import HEAD_ROWS, Table, Wanted, check_columns

GENTLY = {"batch_readahead": 1, "fragment_readahead": 1}  # reading ahead would hold much of the file


class ParquetTable(Table):
    def __init__(self, origin: Origin) -> None:
        self._path = str(origin.path)
        with self._open() as file:
            schema, rows = file.schema_arrow, file.metadata.num_rows
            check_columns(len(schema))
            head = pa.Table.from_batches(islice(file.iter_batches(HEAD_ROWS), 1), schema)
        self._stored = schema.names
        super().__init__(origin, flatten(head), rows)

    def _open(self) -> pq.ParquetFile:
        return pq.ParquetFile(self._path, buffer_size=1 << 16, pre_buffer=False)  # or it would hold whole columns

    def _read(self, wanted: Wanted) -> pa.Table:
        with self._open() as file:
            return flatten(file.read(parents(wanted, self._stored)))

    def _batches(self, wanted: Wanted, rows: int) -> Iterator[pa.Table]:
        with self._open() as file:
            for batch in file.iter_batches(rows, columns=parents(wanted, self._stored)):
                yield flatten(pa.Table.from_batches([batch]))


class FeatherTable(Table):
    def __init__(self, origin: Origin) -> None:
        assert origin.path
        self._data = ds.dataset([origin.path.as_posix()], format="ipc")
        check_columns(len(self._data.schema))
        super().__init__(origin, flatten(self._data.head(HEAD_ROWS, **GENTLY)), self._data.count_rows())

    def _read(self, wanted: Wanted) -> pa.Table:
        return flatten(self._data.to_table(columns=parents(wanted, self._data.schema.names), **GENTLY))

    def _batches(self, wanted: Wanted, rows: int) -> Iterator[pa.Table]:
        columns = parents(wanted, self._data.schema.names)
        for batch in self._data.to_batches(columns=columns, batch_size=rows, use_threads=False, **GENTLY):
            yield flatten(pa.table(batch))
