"""Parquet and Feather files."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.dataset as ds

from clfreport.data.predictions import Origin
from clfreport.inputs.formats.memory import flatten, parents
from clfreport.inputs.formats.table import HEAD_ROWS, Table, Wanted, check_columns


class ColumnarTable(Table):
    def __init__(self, origin: Origin, kind: str) -> None:
        assert origin.path
        self._data = ds.dataset([origin.path.as_posix()], format=kind)
        check_columns(len(self._data.schema))
        self._gently = {"batch_readahead": 1, "fragment_readahead": 1}  # reading ahead would hold much of the file
        (first,) = self._data.get_fragments()
        if kind == "parquet":
            self._gently["fragment_scan_options"] = ds.ParquetFragmentScanOptions(
                pre_buffer=False, use_buffered_stream=True, buffer_size=1 << 16
            )
            if first.num_row_groups > 1 and first.row_groups[0].num_rows >= HEAD_ROWS:
                first = first.subset(row_group_ids=[0])  # or Arrow would scan on through them all
        head = first.scanner(self._data.schema, **self._gently).head(HEAD_ROWS)
        super().__init__(origin, flatten(head), self._data.count_rows())

    def _read(self, wanted: Wanted) -> pa.Table:
        return flatten(self._data.to_table(columns=parents(wanted, self._data.schema.names), **self._gently))

    def _batches(self, wanted: Wanted, rows: int) -> Iterator[pa.Table]:
        columns = parents(wanted, self._data.schema.names)
        for batch in self._data.to_batches(columns=columns, batch_size=rows, use_threads=False, **self._gently):
            yield flatten(pa.table(batch))
