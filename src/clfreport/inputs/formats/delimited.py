"""CSV and its relatives. A strict read comes first, so that tolerance costs a clean file nothing."""

import _csv
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from clfreport.data.errors import InputError, quote
from clfreport.data.limits import MAX_ROW_BYTES
from clfreport.data.options import Options
from clfreport.data.wording import unique_names
from clfreport.inputs.formats.dialect import find_dialect, find_quoting, find_thousands, without_thousands
from clfreport.inputs.formats.header import SEARCHED_ROWS
from clfreport.inputs.formats.table import HEAD_ROWS, Kind, Table, Wanted, check_columns
from clfreport.inputs.formats.text import TextFile

TYPES = {Kind.LABEL: pa.dictionary(pa.int32(), pa.string()), Kind.NUMBER: pa.float64()}


class DelimitedTable(Table):
    def __init__(self, file: TextFile, options: Options) -> None:
        self._file, self.origin = file, file.origin
        self._quoting: dict[str, Any] = {}
        self._settle_quotes = cache(self._look_at_quotes)
        lines = re.split(r"\r\n|\r|\n", file.start)
        if not file.start.strip():
            raise InputError(f"{self.origin.name} has no rows: the file is empty.")
        if not file.is_whole and len(lines) == 1:
            raise self._too_long()
        self._separator, self._spaced, top = find_dialect(lines, options)
        names = self._cells(lines[top].removeprefix("# "))[0] if lines[top].strip() else []  # as NumPy writes it
        if not "".join(names).strip():
            raise InputError(f"Found no column names in the first {SEARCHED_ROWS} lines of {self.origin.name}.")
        check_columns(len(names))
        self._skipped = top + 1
        rest = [line + "\n" for line in lines[top + 1 :]]
        self._quoting = find_quoting(rest, self._separator, len(names))
        end = HEAD_ROWS if len(rest) > HEAD_ROWS or not file.is_whole else len(rest)
        body = "".join(rest[: self._whole_rows(rest[:end]) or end]) + "\n"
        self._header = unique_names(self._fit_header(names, body))
        self._has_line_breaks = any(line.count('"') % 2 for line in lines)
        head = pa.concat_tables(self._tolerantly(io.BytesIO(body.encode()), self._header, "utf-8", skip=0))
        self._thousands = find_thousands(head) if self._separator == ";" else {}
        super().__init__(
            file.origin, without_thousands(head, [n for n, sure in self._thousands.items() if sure]), file.line_count
        )

    def _reader(self, lines: Iterable[str]) -> _csv.Reader:
        quoting: Any = csv.QUOTE_MINIMAL if self._quoting.get("quote_char", True) else csv.QUOTE_NONE
        escape = self._quoting.get("escape_char")
        return csv.reader(
            lines, delimiter=self._separator, skipinitialspace=self._spaced, quoting=quoting, escapechar=escape
        )

    def _whole_rows(self, lines: Iterable[str]) -> int:
        """How many of the lines come before a quote that they do not close."""
        reader = self._reader(chain(lines, ["\n"]))
        before_last = last = 0
        try:
            for _ in reader:
                before_last, last = last, reader.line_num
        except csv.Error:
            return last
        return before_last

    def _look_at_quotes(self) -> None:
        """Arrow takes all that follows an unclosed quote as one cell, and the rows in it would be lost."""
        quotes, escaped = self._file.count(b'"', b'\\"')
        if escaped or (quotes and self._separator == "\t"):
            with self._file.lines() as lines:
                self._quoting = find_quoting(islice(lines, self._skipped, None), self._separator, len(self._header))
        if quotes % 2:
            with self._file.lines() as lines:
                whole = self._whole_rows(lines)
            with self._file.lines() as lines:
                if next(islice(lines, whole, None), None):
                    raise InputError(f"Line {whole + 1} of {self.origin.name} opens a quote that is never closed.")

    def _checked(self, table: pa.Table, wanted: Wanted, encoding: str) -> pa.Table:
        for name, kind in wanted.items():
            if kind is Kind.LABEL:
                self._file.check_legible(table[name], encoding)
            if self._thousands.get(name) is False and kind in TYPES:
                raise InputError(
                    f"Column {quote(name)} holds {quote(self.head[name][0])}, where the point could mark decimals or "
                    "thousands. Save the numbers with no thousands mark, or as whole numbers."
                )
        return without_thousands(table, [name for name in wanted if self._thousands.get(name)])

    def _cells(self, text: str, most: int = 1) -> list[list[str]]:
        reader = self._reader(io.StringIO(text))
        with suppress(csv.Error):  # a cell too long for this reader; Arrow can still read it
            return list(islice(reader, most))
        return [text.partition("\n")[0].split(self._separator)]

    def _fit_header(self, names: list[str], body: str) -> list[str]:
        """Allow for separators that trail only the header or only the rows, and for R's row names."""
        rows = [row for row in self._cells(body, 50) if "".join(row).strip()]
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names)
        if width < len(names):
            return names if "".join(names[width:]).strip() else names[:width]
        if not any("".join(row[len(names) :]).strip() for row in rows):
            return names + [""] * (width - len(names))
        has_row_names = width == len(names) + 1 and len({row[0] for row in rows}) == len(rows)
        return ["", *names] if has_row_names and self._separator != "," else names

    def _settings(self, types: dict[str, pa.DataType], encoding: str, skip: int, **parse: object) -> dict[str, object]:
        is_tolerant = "invalid_row_handler" in parse
        return {
            "read_options": arrow_csv.ReadOptions(
                column_names=self._header,
                skip_rows=skip,
                encoding=encoding,
                block_size=MAX_ROW_BYTES if is_tolerant or len(self._header) > 100 else 1 << 21,
                use_threads=not is_tolerant,  # only one thread can number the rows that it sets aside
            ),
            "parse_options": arrow_csv.ParseOptions(delimiter=self._separator, **self._quoting, **parse),
            "convert_options": arrow_csv.ConvertOptions(column_types=types, include_columns=list(types)),
        }

    def _tolerantly(self, stream: object, names: Collection[str], encoding: str, skip: int) -> Iterator[pa.Table]:
        """Columns as text. Arrow sets ragged rows aside, and each goes back in its place, mended."""
        ragged: deque[arrow_csv.InvalidRow] = deque()

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            ragged.append(row)
            return "skip"

        types = dict.fromkeys(names, pa.string())
        settings = self._settings(types, encoding, skip, newlines_in_values=True, invalid_row_handler=set_aside)
        next_row = skip + 1
        try:
            batches = arrow_csv.open_csv(stream, **settings)
            for table in chain(map(pa.table, batches), [batches.schema.empty_table()]):
                places: list[int] = []
                mended: list[dict[str, str]] = []
                while ragged and ragged[0].number <= next_row + len(table) + len(mended):
                    places.append(ragged[0].number - next_row - len(mended))
                    mended.append(dict(zip(self._header, self._mend(ragged.popleft().text), strict=True)))
                if mended:
                    order = np.insert(np.arange(len(table)), places, len(table) + np.arange(len(mended)))
                    table = pa.concat_tables([table, pa.Table.from_pylist(mended, table.schema)]).take(order)
                next_row += len(table)
                if self._spaced or "quote_char" in self._quoting:
                    table = pa.table([pc.utf8_trim(column, ' "') for column in table.columns], table.column_names)
                yield table
        except pa.ArrowInvalid as error:
            if "straddl" in str(error):
                raise self._too_long() from None
            raise

    def _too_long(self) -> InputError:
        return InputError(
            f"A row of {self.origin.name} is longer than the limit of {MAX_ROW_BYTES:,} bytes, or a quote "
            "is never closed. Save only the truth and the predictions."
        )

    def _mend(self, text: str) -> list[str]:
        """A short row lacks its last cells. A long one cannot be read, unless its extra cells are empty."""
        cells, width = self._cells(text)[0], len(self._header)
        if "".join(cells[width:]).strip():
            first = text.splitlines()[0]
            with self._file.lines() as lines:
                line = next((at for at, found in enumerate(lines, 1) if found.rstrip("\n") == first), "?")
            raise InputError(
                f"Line {line} of {self.origin.name} has {len(cells)} cells, but the header has {width}. "
                f"Correct the line, and put quotes around text that holds {quote(self._separator)}."
            )
        return cells[:width] + [""] * (width - len(cells))

    def _read(self, wanted: Wanted) -> pa.Table:
        is_plain = self._separator != "\t" and not self._has_line_breaks and not self._quoting
        if not is_plain or wanted.get(self._header[-1]) is not Kind.NUMBER:  # a last number shows that no quote is open
            self._settle_quotes()
        types = {
            name: TYPES.get(Kind.TEXT if name in self._thousands else kind, pa.string())
            for name, kind in wanted.items()
        }
        settings = self._settings(types, self._file.encoding, self._skipped, newlines_in_values=self._has_line_breaks)
        if not self._spaced and "quote_char" not in self._quoting:
            with suppress(pa.ArrowInvalid, UnicodeError), self._file.open() as stream:
                return self._checked(self._strictly(stream, settings), wanted, self._file.encoding)
        return self._gathered(self._batches(wanted, 0))

    def _strictly(self, stream: pa.NativeFile, settings: dict[str, object]) -> pa.Table:
        """Reading on all cores at once keeps every block that is still to be parsed, and cannot be stopped."""
        if self._has_line_breaks or self._file.compression:
            return self._gathered(map(pa.table, arrow_csv.open_csv(stream, **settings)))
        return arrow_csv.read_csv(stream, **settings)

    def _batches(self, wanted: Wanted, rows: int) -> Iterator[pa.Table]:
        encoding = self._file.whole_encoding
        self._settle_quotes()
        with self._file.open() as stream:
            for table in self._tolerantly(stream, wanted, encoding, self._skipped):
                yield self._checked(table, wanted, encoding)
