"""Choose rows from all over a table, so that its order does not matter."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Bools, Ints, Labels, occurrence
from clfreport.data.limits import MAX_CLASSES
from clfreport.inputs.cells.columns import plain

SAMPLE_ROWS = 4_000
ROWS_FOR_RARE_LABELS = 200  # a column, shared among its labels
GOLDEN = (5**0.5 - 1) / 2  # steps of this share never fall in with a table's own period


def _spread(rows: int, size: int) -> Ints:
    if rows <= size:
        return np.arange(rows)
    return np.unique((np.arange(size) * GOLDEN % 1 * rows).astype(np.int64))


def _rare_rows(labels: Labels, chosen: Ints, keep: Bools | None) -> Ints:
    """Rows for the labels of which the chosen rows have too few."""
    quota = max(1, ROWS_FOR_RARE_LABELS // max(1, len(labels.names)))
    is_rare = np.bincount(labels.codes[chosen], minlength=len(labels.names)) < quota
    if len(labels.names) > 2 * MAX_CLASSES or not is_rare.any():
        return chosen[:0]
    rows = np.flatnonzero(labels.map(is_rare) if keep is None else labels.map(is_rare) & keep)
    return rows[occurrence(labels.codes[rows]) < quota]


def _filled(column: pa.ChunkedArray) -> Labels:
    return Labels(np.asarray(column.is_valid()).view(np.int8), ("blank", "filled"))


def _take(column: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    """Chunk by chunk, since Arrow would first join them all."""
    parts, start = [], 0
    for chunk in column.chunks:
        own = rows[rows.searchsorted(start) : rows.searchsorted(start + len(chunk))] - start
        parts.append((chunk.cast(pa.large_string()) if pa.types.is_string_view(chunk.type) else chunk).take(own))
        start += len(chunk)
    return plain(pa.chunked_array(parts)) if parts else column


def sample_rows(table: pa.Table, labels: Mapping[str, Labels], keep: Bools | None, size: int) -> pa.Table:
    """About `size` of the rows to keep; and more, so that each label, and each column that is mostly blank, shows."""
    kept = None if keep is None else np.flatnonzero(keep)
    chosen = _spread(len(table), size) if kept is None else kept[_spread(len(kept), size)]
    gappy = [name for name in table.column_names if name not in labels and table[name].null_count]
    everything = [*labels.values(), *(_filled(table[name]) for name in gappy)]
    rows = np.unique(np.concatenate([chosen, *(_rare_rows(one, chosen, keep) for one in everything)]))

    def column(name: str) -> pa.ChunkedArray:
        if name not in labels:
            return _take(table[name], rows)
        used, places = np.unique(labels[name].codes[rows], return_inverse=True)
        return pa.chunked_array([pa.array([labels[name].names[code] for code in used], pa.string()).take(places)])

    return pa.table({name: column(name) for name in table.column_names})
