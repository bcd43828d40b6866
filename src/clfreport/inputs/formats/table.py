"""What the rest of the input layer sees of any source of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
lazy from tqdm import tqdm

from clfreport.data.arrays import Bools, Floats, Ints, Labels
from clfreport.data.errors import InputError, listed, quote, suggestion
from clfreport.data.limits import MAX_COLUMNS, check_limit
from clfreport.data.numerals import any_match, parse_numbers
from clfreport.data.origins import Origin
from clfreport.data.reading import NO_COLUMN
from clfreport.data.schema import Condition
from clfreport.data.wording import squash
from clfreport.inputs.cells.columns import abridged, is_text, is_wordy, order_of, plain, to_labels
from clfreport.inputs.cells.conditions import meets
from clfreport.inputs.cells.numbers import numbers_in
from clfreport.inputs.cells.spelling import folded, is_number, is_whole
from clfreport.inputs.formats.sampling import SAMPLE_ROWS, sample_rows
lazy from clfreport.inputs.formats.counting import Request, count_batches

HEAD_ROWS = 2_000
WIDER_FOR_CONDITIONS = 50  # times the rows are sampled from a stream, since the conditions may leave few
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
    """A look at the first rows; a sample of the rest, and whole columns, on request."""

    sheet: str | None = None  # of a workbook
    added_columns: tuple[str, ...] = ()  # those that no file holds

    def __init__(self, origin: Origin, head: pa.Table, rows: int) -> None:
        """`rows` may be an estimate."""
        check_columns(head.num_columns)
        self.origin, self.head, self.rows = origin, head, rows
        self.names: list[str] = head.column_names
        self.named_columns = {name for name in self.names if not name.startswith(("Unnamed: ", "__index_level_"))}
        self._columns: dict[tuple[str, Kind], pa.ChunkedArray] = {}
        self._labels: dict[str, Labels] = {}
        self.head_labels: Callable[[str], set[str]] = cache(self._head_labels)
        self.head_numbers: Callable[[str], Floats | None] = cache(lambda name: numbers_in(self.head[name]))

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

    def labels(self, name: str, keep: bool = False) -> Labels:
        """Like `take`, for a column of labels."""
        if name not in self._labels:
            self._labels[name] = to_labels(self.take(name, Kind.LABEL, keep=True), name)
        if keep:
            return self._labels[name]
        self._columns.pop((name, Kind.LABEL), None)
        return self._labels.pop(name)

    def keep_only(self, wanted: Wanted) -> None:
        """Let go of the other columns that were fetched."""
        self._columns = {key: column for key, column in self._columns.items() if key in wanted.items()}
        self._labels = {name: labels for name, labels in self._labels.items() if name in wanted}

    def sample(self, wanted: Wanted, where: Sequence[Condition]) -> pa.Table:
        """Rows from all over the table that meet the conditions. Every label of each column is among them."""
        wanted = wanted | {rule.column: Kind.LABEL for rule in where}
        if self.fits(list(wanted.values()).count(Kind.NUMBER)):
            self.fetch(wanted)
            whole = pa.table({name: self._columns[name, kind] for name, kind in wanted.items()})
            return _sampled(whole, wanted, where, SAMPLE_ROWS, lambda name: self.labels(name, keep=True))
        share = SAMPLE_ROWS / max(1, self.rows) * (WIDER_FOR_CONDITIONS if where else 1)
        pieces = [_sampled(batch, wanted, (), 1 + int(share * len(batch))) for batch in self.batches(wanted)]
        return self._sample_of(concatenated(pieces), wanted, where)

    @staticmethod
    def _sample_of(rows: pa.Table, wanted: Wanted, where: Sequence[Condition]) -> pa.Table:
        return _sampled(rows, wanted, where, SAMPLE_ROWS)

    def _head_labels(self, name: str) -> set[str]:
        """The folded labels of the first rows."""
        column = self.head[name]
        return set() if pa.types.is_nested(column.type) else folded(to_labels(column, name).present())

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
            nearest = suggestion(name, self.names) if self.has_header else ""
            raise InputError(
                f"The {option} option names {quote(name)}, but {self.origin.name} has no such column."
                f"{nearest} {self.about_columns}"
            )
        return found

    def columns(self, names: Iterable[str | None], option: str) -> list[str]:
        """Like `column`, where one text may list several names with commas, and none names no column."""
        parts = [part.strip() for name in names if name for part in ([name] if self.find(name) else name.split(","))]
        parts = [part for part in parts if part in self.names or part.lower() != NO_COLUMN]
        return list(dict.fromkeys(self.column(part, option) for part in parts))

    def optional(self, name: str | None, option: str) -> str | None:
        """Like `column`, for an option that may be left out or be none."""
        is_none = name is None or (name.lower() == NO_COLUMN and name not in self.names)
        return None if is_none else self.column(str(name), option)

    @property
    def has_header(self) -> bool:
        """False if the names look like a row of data: one is a fraction, or is common in its own column."""

        def is_data(name: str) -> bool:
            if is_number(name) and not is_whole(name):
                return True
            column = self.head[name]
            return not pa.types.is_nested(column.type) and int(to_labels(column, name).where(name.__eq__).sum()) > 1

        return not any(map(is_data, self.names[:200]))

    @property
    def about_columns(self) -> str:
        """For a message, which must never show a row."""
        if self.has_header:
            return f"Its columns are {listed(self.names)}."
        return "Its first line looks like data, so add a line of column names above it."


def _sampled(
    rows: pa.Table, wanted: Wanted, where: Sequence[Condition], size: int, read: Callable[[str], Labels] | None = None
) -> pa.Table:
    """Conditions that leave no rows are reported later, with the column's values."""
    names = [name for name, kind in wanted.items() if kind is Kind.LABEL and not pa.types.is_nested(rows[name].type)]
    labels = {name: read(name) if read else to_labels(rows[name], name) for name in names}
    met = [labels[rule.column].map(meets(rule, labels[rule.column].names), bool) for rule in where]
    keep = np.all(met, axis=0) if met else None
    return sample_rows(rows.select(list(wanted)), labels, keep if keep is not None and keep.any() else None, size)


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
