"""What the rest of the input layer sees of any source of rows."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
lazy from tqdm import tqdm

from clfreport.data.arrays import Bools, Floats, Ints
from clfreport.data.errors import InputError, listed, quote, suggestion
from clfreport.data.limits import MAX_COLUMNS, check_limit
from clfreport.data.numerals import MISSING, any_match, parse_numbers
from clfreport.data.origins import Origin
from clfreport.data.schema import ScoreColumns
from clfreport.inputs.cells.columns import abridged, is_text, is_wordy, order_of, plain, to_labels
from clfreport.inputs.cells.names import squash
from clfreport.inputs.cells.numbers import to_numbers, to_vectors
from clfreport.inputs.cells.spelling import fold, folded
lazy from clfreport.inputs.formats.counting import Request, count_batches

HEAD_ROWS = 2_000
BATCH_VALUES = 6_000_000
# Rows are held in memory while this estimate of the working space stays under the budget.
MEMORY_BUDGET = 2_000_000_000
BYTES_PER_ROW, BYTES_PER_NUMBER = 40, 10


class TooLarge(Exception):
    """A table has turned out not to fit in memory. It now knows that."""


class Kind(Enum):
    """How to read a column of a format that has no types of its own."""

    LABEL = auto()
    NUMBER = auto()
    TEXT = auto()
    KEY = auto()  # text that only has to tell rows apart, so a long one is abridged


type Wanted = dict[str, Kind]


class Table(ABC):
    """A look at the first rows, and whole columns on request."""

    def __init__(self, origin: Origin, head: pa.Table, rows: int) -> None:
        """`rows` may be an estimate."""
        check_columns(head.num_columns)
        self.origin, self.head, self.rows = origin, head, rows
        self.names: list[str] = head.column_names
        self.named_columns = {name for name in self.names if not name.startswith(("Unnamed: ", "__index_level_"))}
        self._columns: dict[tuple[str, Kind], pa.ChunkedArray] = {}
        self.head_labels: Callable[[str], set[str]] = cache(lambda name: set(self.head_cells(name)) - {""})
        self.head_cells: Callable[[str], np.ndarray] = cache(self._head_cells)
        self.head_numbers: Callable[[str], Floats | None] = cache(self._head_numbers)

    @abstractmethod
    def _read(self, wanted: Wanted) -> pa.Table: ...

    def _batches(self, wanted: Wanted, rows: int) -> Iterator[pa.Table]:
        whole = self._read(wanted)
        return (whole.slice(start, rows) for start in range(0, len(whole), rows))

    def _gathered(self, pieces: Iterable[pa.Table]) -> pa.Table:
        """A compressed file's first rows may say little of its size, so the estimate is checked as it is read."""
        tables, rows = [], 0
        for piece in pieces:
            tables.append(piece)
            rows += len(piece)
            self.rows = max(self.rows, rows)
            if not self.fits(0):
                raise TooLarge
        return concatenated(tables)

    def batches(self, wanted: Wanted, width: int = 0) -> Iterator[pa.Table]:
        """The rows in pieces, with a progress bar. `width` counts the numbers inside list cells."""
        label = f"Reading {self.origin.name}"
        with tqdm(desc=label, total=self.rows, unit=" rows", unit_scale=True, delay=1, leave=False) as bar:
            row_bytes = self.head.select(list(wanted)).nbytes // max(1, len(self.head))
            for batch in self._batches(wanted, 1 + BATCH_VALUES // max(3, len(wanted), width, row_bytes // 8)):
                yield batch
                bar.update(len(batch))

    def fits(self, numbers: int = 1) -> bool:
        return self.rows * (BYTES_PER_ROW + BYTES_PER_NUMBER * numbers) <= MEMORY_BUDGET

    def count(self, request: Request) -> pa.Table | None:
        """One row a cell, or None if there are more cells than the request allows."""
        wanted = {name: request.kinds.get(name, Kind.KEY) for name in request.columns}
        return count_batches(self.batches(wanted, len(request.sources)), request)

    def fetch(self, wanted: Wanted) -> None:
        """Read columns in one pass, for `take` to hand out."""
        new = {name: kind for name, kind in wanted.items() if (name, kind) not in self._columns}
        long: Wanted = {name: kind for name, kind in new.items() if kind is Kind.KEY and is_wordy(self.head[name])}
        if long:
            pieces = [pa.table({name: abridged(batch[name]) for name in long}) for batch in self.batches(long)]
            self._columns |= {(name, Kind.KEY): concatenated(pieces)[name] for name in long}
        if new := {name: kind for name, kind in new.items() if name not in long}:
            table = self._read(new)
            self._columns |= {(name, kind): table[name] for name, kind in new.items()}

    def take(self, name: str, kind: Kind, keep: bool = False) -> pa.ChunkedArray:
        """A whole column. The table lets go of it, unless it will be wanted again."""
        self.fetch({name: kind})
        return self._columns[name, kind] if keep else self._columns.pop((name, kind))

    def distinct(self, names: list[str]) -> dict[str, set[str]]:
        """The folded labels of whole columns. The head of a sorted file does not show them all."""
        wanted = dict.fromkeys(names, Kind.LABEL)
        if self.fits() or not names:
            self.fetch(wanted)
            return {name: folded(to_labels(self._columns[name, Kind.LABEL], name).present()) for name in names}
        found: dict[str, set[str]] = {name: set() for name in names}
        for batch in self.batches(wanted):
            for name in names:
                found[name] |= folded(to_labels(batch[name], name).present())
        return found

    def balanced(self, name: str, others: Iterable[str]) -> Table:
        """With a head that shows a column's rarer labels, which that of a sorted or a wide file may not."""
        wanted = dict.fromkeys(others, Kind.TEXT) | {name: Kind.LABEL}
        self.fetch(wanted)
        whole = pa.table({column: self._columns[column, kind] for column, kind in wanted.items()})
        codes = to_labels(whole[name], name).codes
        is_common = codes == np.bincount(codes).argmax()
        rows = np.concatenate([np.flatnonzero(side)[: HEAD_ROWS // 2] for side in (is_common, ~is_common)])
        other = copy.copy(self)
        Table.__init__(other, self.origin, whole.take(rows), self.rows)
        return other

    def _head_cells(self, name: str) -> np.ndarray:
        """The first rows as folded labels. A missing one is empty."""
        if pa.types.is_nested(self.head[name].type):
            return np.full(len(self.head), "", object)
        labels = to_labels(self.head[name], name)
        return labels.map(["" if fold(label) in MISSING else fold(label) for label in labels.names], object)

    def _head_numbers(self, name: str) -> Floats | None:
        try:
            return to_numbers(self.head[name], name)
        except InputError, pa.ArrowException:
            return None

    def head_scores(self, columns: ScoreColumns, complete: bool = True) -> Floats:
        """The first rows, by default only those that have every score, as one array a column."""
        first = columns.names[0]
        values = to_vectors(self.head[first], first)[0] if columns.is_vector else self.head_stack(columns.names)
        return values[:, ~np.isnan(values).any(axis=0)] if complete else values

    def head_stack(self, names: Iterable[str]) -> Floats:
        blank = np.full(len(self.head), np.nan)
        return np.array([blank if found is None else found for found in map(self.head_numbers, names)])

    def rows_at(self, positions: Ints) -> Any:
        """Some rows with every column, as a DataFrame in that order."""
        parts, start, ordered = [], 0, np.sort(positions)
        for batch in self.batches(dict.fromkeys(self.names, Kind.TEXT)):
            own = ordered[(ordered >= start) & (ordered < start + len(batch))] - start
            parts.append(pa.table({name: plain(batch[name]).take(own) for name in self.names}))
            start += len(batch)
        table = concatenated(parts).take(ordered.searchsorted(positions))
        columns = {name: self._typed(table[name], name) for name in self.names}
        return pa.table(columns).to_pandas().set_index(positions).rename_axis("row")

    def _typed(self, column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
        """Text becomes numbers where nothing is lost by it, as a code's leading zeros or last digits would be."""
        if not is_text(column) or self.head_numbers(name) is None or any_match(column, r"^0\d|^\d{16}"):
            return column
        with suppress(InputError):
            column = parse_numbers(column, name)
            with suppress(pa.ArrowInvalid):
                return column.cast(pa.int64())
        return column

    def lacks(self, name: str) -> Bools | bool:
        """The rows that have no cell at all in a column, rather than an empty one."""
        return False

    def order_of(self, name: str) -> tuple[str, ...]:
        return order_of(self.head[name])

    def find(self, name: str) -> str | None:
        """The column that a user means, whatever its case and spacing."""
        if name in self.names:
            return name
        alike = [column for column in self.names if squash(name) and squash(column) == squash(name)]
        return alike[0] if len(alike) == 1 else None

    def column(self, name: str, option: str) -> str:
        found = self.find(name)
        if found is None:
            raise InputError(
                f"The {option} option names {quote(name)}, but {self.origin.name} has no such column."
                f"{suggestion(name, self.names)} Its columns are {listed(self.names)}."
            )
        return found

    def columns(self, names: Iterable[str], option: str) -> list[str]:
        """Like `column`, where one text may list several names with commas."""
        parts = (part for name in names for part in ([name] if self.find(name) else name.split(",")))
        return list(dict.fromkeys(self.column(part.strip(), option) for part in parts))


def check_columns(count: int) -> None:
    check_limit(count, MAX_COLUMNS, "columns", "Save only the truth and the predictions.")


def concatenated(tables: list[pa.Table]) -> pa.Table:
    """A column whose type differs from part to part, as when one holds only whole numbers, may have to be text."""

    def column(name: str) -> pa.ChunkedArray:
        with suppress(pa.ArrowTypeError, pa.ArrowInvalid):
            return pa.concat_tables([table.select([name]) for table in tables], promote_options="permissive")[0]
        return pa.chunked_array([chunk for table in tables for chunk in plain(table[name]).cast(pa.string()).chunks])

    if all(table.schema == tables[0].schema for table in tables):
        return pa.concat_tables(tables)
    return pa.table({name: column(name) for name in tables[0].column_names})
