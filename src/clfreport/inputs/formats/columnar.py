"""Parquet and Feather files, and folders of Parquet parts."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds

from clfreport.data.errors import InputError
from clfreport.data.predictions import Origin
from clfreport.inputs.formats.memory import flatten, parents
from clfreport.inputs.formats.table import HEAD_ROWS, Table, Wanted, check_columns

PART_SUFFIXES = {".parquet", ".parq", ".pq", ""}


def _parts(path: Path) -> list[Path]:
    """The file itself, or a folder's parts without the markers and checksums that Spark leaves."""
    if path.is_file():
        return [path]
    files = (file for file in sorted(path.rglob("*")) if file.is_file() and file.suffix.lower() in PART_SUFFIXES)
    return [file for file in files if not any(p.startswith((".", "_")) for p in file.relative_to(path).parts)]


class ColumnarTable(Table):
    def __init__(self, origin: Origin, kind: str) -> None:
        assert origin.path
        parts = [part.as_posix() for part in _parts(origin.path)]
        if not parts:
            raise InputError(f"The folder {origin.name} has no rows: it holds no Parquet file.")
        folder = {"partitioning": "hive", "partition_base_dir": origin.path.as_posix()}
        data = ds.dataset(parts, format=kind, **(folder if origin.path.is_dir() else {}))
        check_columns(len(data.schema))
        # Parts may differ in type, as when one holds only whole numbers.
        schemas = [data.schema, *(fragment.physical_schema for fragment in data.get_fragments())]
        self._data = data.replace_schema(pa.unify_schemas(schemas, promote_options="permissive"))
        # Reading ahead would hold whole parts in memory.
        self._gently = {"batch_readahead": 1, "fragment_readahead": 1}
        if kind == "parquet":
            self._gently["fragment_scan_options"] = ds.ParquetFragmentScanOptions(
                pre_buffer=False, use_buffered_stream=True, buffer_size=1 << 16
            )
        heads = [self._data.schema.empty_table()]
        for part in self._data.get_fragments():  # one by one, or Arrow would scan on through them all
            if sum(map(len, heads)) >= HEAD_ROWS:
                break
            first = part.subset(row_group_ids=[0]) if kind == "parquet" and part.num_row_groups > 1 else part
            heads.append(first.scanner(self._data.schema, **self._gently).head(HEAD_ROWS))
        super().__init__(origin, flatten(pa.concat_tables(heads)[:HEAD_ROWS]), self._data.count_rows())

    def _read(self, wanted: Wanted) -> pa.Table:
        return flatten(self._data.to_table(columns=parents(wanted, self._data.schema.names), **self._gently))

    def _batches(self, wanted: Wanted, rows: int) -> Iterator[pa.Table]:
        columns = parents(wanted, self._data.schema.names)
        for batch in self._data.to_batches(columns=columns, batch_size=rows, use_threads=False, **self._gently):
            yield flatten(pa.table(batch))
