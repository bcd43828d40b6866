"""Tables that are already in memory: pandas, Polars, Arrow, and lists of values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Ints
from clfreport.data.errors import InputError
from clfreport.data.origins import Origin
from clfreport.data.wording import unique_names
from clfreport.inputs.cells.numbers import is_spark_vector
from clfreport.inputs.formats.table import HEAD_ROWS, Table, Wanted, check_columns


def to_arrow(values: Any) -> pa.Array | pa.ChunkedArray:
    """A column whose cells have mixed types becomes text."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if type(values).__module__.startswith("polars"):
        return values.to_arrow()
    if hasattr(values, "__array__") and not type(values).__module__.startswith("pandas"):
        values = np.asarray(values)
        if values.ndim == 2 and values.shape[1] != 1:
            return pa.FixedSizeListArray.from_arrays(to_arrow(values.ravel()), values.shape[1])
        values = values.reshape(len(values))
        if values.dtype.kind in "fiu" and values.dtype.isnative:  # NaN stays NaN, which saves a pass
            return pa.array(values)
    try:
        return pa.array(values, from_pandas=True)
    except pa.ArrowException, OverflowError, TypeError, UnicodeError:
        texts = [None if value is None else str(value).encode(errors="replace") for value in values]
        return pa.array(texts, pa.binary()).cast(pa.string())


def _as_text(cells: pa.Array) -> pa.Array:
    if isinstance(cells, pa.DictionaryArray):
        return _as_text(cells.dictionary).take(cells.indices)
    values = pa.chunked_array([cells]).to_pandas()
    return pa.array(values.astype(str).to_numpy(object), pa.string(), mask=values.isna().to_numpy())


def flatten(table: pa.Table) -> pa.Table:
    """Nested records become columns named parent.child."""
    names, columns = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_struct(column.type) and not is_spark_vector(column.type):
            inner = flatten(pa.table([column], [name]).flatten())
            names += inner.column_names
            columns += inner.columns
        elif isinstance(getattr(column.type, "value_type", column.type), pa.ExtensionType):  # intervals and periods
            names.append(name)
            columns.append(_as_text(column.combine_chunks()))
        else:
            names.append(name)
            columns.append(column)
    return pa.table(columns, unique_names(names))


def parents(wanted: Wanted, names: list[str]) -> list[str]:
    """The stored columns that `flatten` makes the wanted ones from."""
    stems = {name[:at] for name in wanted for at, mark in enumerate(name + ".") if mark == "."}
    return [name for at, name in enumerate(names) if (name.strip() or f"Unnamed: {at}") in stems]


class ArrowTable(Table):
    def __init__(self, origin: Origin, table: pa.Table) -> None:
        self._table = flatten(table)
        super().__init__(origin, self._table.slice(0, HEAD_ROWS), len(table))

    def _read(self, wanted: Wanted) -> pa.Table:
        return self._table.select(list(wanted))

    def fits(self, numbers: int = 1) -> bool:
        return True


class PandasTable(Table):
    """Converts only the columns that are needed."""

    def __init__(self, origin: Origin, frame: Any) -> None:
        check_columns(frame.shape[1])
        self._frame = frame
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        self._columns_by_name = dict(
            zip(unique_names(frame.columns), (series for _, series in frame.items()), strict=True)
        )
        head = {name: to_arrow(series.iloc[:HEAD_ROWS]) for name, series in self._columns_by_name.items()}
        super().__init__(origin, flatten(pa.table(head)), len(frame))

    def _read(self, wanted: Wanted) -> pa.Table:
        names = parents(wanted, list(self._columns_by_name))
        return flatten(pa.table({name: to_arrow(self._columns_by_name[name]) for name in names}))

    def rows_at(self, positions: Ints) -> Any:
        return self._frame.iloc[positions]

    def fits(self, numbers: int = 1) -> bool:
        return True


def from_columns(columns: Mapping[Any, Any]) -> pa.Table:
    check_columns(len(columns))
    arrays = {str(name): to_arrow(values) for name, values in columns.items()}
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(array):,}" for name, array in arrays.items())
        raise InputError(f"The columns differ in length: {lengths}. Each needs one value a case.")
    return pa.table(arrays)


def from_object(origin: Origin, source: Any) -> Table:
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return PandasTable(origin, source)
    if isinstance(source, Mapping):
        return ArrowTable(origin, from_columns(source))
    if hasattr(source, "__arrow_c_stream__") and hasattr(source, "schema"):
        return ArrowTable(origin, pa.table(source))
    raise InputError(
        f"Cannot read predictions from a {type(source).__name__}. Give a path, a pandas, Polars, Arrow or "
        "Spark table, or arrays as in evaluate(truth=y, score=p)."
    )
