"""CSV and its relatives. A strict read comes first, so that tolerance costs a clean file nothing."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from clfreport.errors import InputError, quote
from clfreport.inputs.formats.header import SEARCHED_ROWS, find_header
from clfreport.inputs.formats.text import TextFile
from clfreport.inputs.limits import MAX_ROW_BYTES
from clfreport.inputs.table import HEAD_ROWS, Kind, Table, Wanted, check_columns
from clfreport.options import Options
from clfreport.wording import unique_names

SEPARATORS = "\t;|, "  # a header that holds several is split on the first
TYPES = {Kind.LABEL: pa.dictionary(pa.int32(), pa.string()), Kind.NUMBER: pa.float64(), Kind.TEXT: pa.string()}


def _sniff(header: str) -> Any:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    return sniffer.sniff(header, SEPARATORS)


def _loose_cells(line: str) -> list[str]:
    """Split without knowing the dialect: enough to tell a header from a title."""
    cells = re.split(r"[\t;|,]", line)
    if len(cells) == 1:
        cells = re.findall(r'"[^"]*"', line) or (line.split() if re.fullmatch(r"[\w. ]+", line) else cells)
    return [cell.strip('" ') for cell in cells]


class DelimitedTable(Table):
    def __init__(self, file: TextFile, options: Options) -> None:
        self._file, self.origin = file, file.origin
        lines = re.split(r"\r\n|\r|\n", file.start)
        if not file.start.strip():
            raise InputError(f"{self.origin.name} has no rows: the file is empty.")
        if not file.is_whole and len(lines) == 1:
            raise self._too_long()
        top = find_header([_loose_cells(line) for line in lines[:SEARCHED_ROWS]], options)
        if not any(_loose_cells(lines[top])):
            raise InputError(f"Found no column names in the first {SEARCHED_ROWS} lines of {self.origin.name}.")
        check_columns(len(_loose_cells(lines[top])))
        try:
            dialect = _sniff(lines[top][:4000])
            self._separator, self._spaced = dialect.delimiter, dialect.skipinitialspace
        except csv.Error:
            self._separator, self._spaced = ",", False
        self._skipped = top + 1
        rest = [line + "\n" for line in lines[top + 1 :]]
        end = HEAD_ROWS if len(rest) > HEAD_ROWS or not file.is_whole else len(rest)
        body = "".join(rest[: self._whole_rows(rest[:end]) or end]) + "\n"
        self._header = unique_names(self._fit_header(self._cells(lines[top])[0], body))
        self._has_line_breaks = any(line.count('"') % 2 for line in lines)
        everything = dict.fromkeys(self._header, Kind.TEXT)
        with self._reading(everything, "utf-8", skip=0) as (settings, mended):
            head = self._finish([arrow_csv.read_csv(io.BytesIO(body.encode()), **settings), *mended()])
        super().__init__(file.origin, head, file.line_count)

    def _reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=self._spaced)

    def _whole_rows(self, lines: Iterable[str]) -> int:
        """How many of the lines come before a quote that they do not close."""
        reader, ends = self._reader(chain(lines, ["\n"])), deque([0, 0], 2)
        try:
            ends.extend(reader.line_num for _ in reader)
        except csv.Error:
            return ends[1]
        return ends[0]

    def _check_quotes(self) -> None:
        """Arrow takes all that follows an unclosed quote as one cell, and the rows in it would be lost."""
        if self._file.count(b'"') % 2:
            with self._file.lines() as lines:
                whole = self._whole_rows(lines)
            with self._file.lines() as lines:
                if next(islice(lines, whole, None), None):
                    raise InputError(f"Line {whole + 1} of {self.origin.name} opens a quote that is never closed.")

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

    def _settings(self, types: dict[str, Any], encoding: str, skip: int, **parse: Any) -> dict[str, Any]:
        return {
            "read_options": arrow_csv.ReadOptions(
                column_names=self._header,
                skip_rows=skip,
                encoding=encoding,
                block_size=MAX_ROW_BYTES if parse or len(self._header) > 100 else 1 << 21,
            ),
            "parse_options": arrow_csv.ParseOptions(delimiter=self._separator, **parse),
            "convert_options": arrow_csv.ConvertOptions(column_types=types, include_columns=list(types)),
        }

    @contextmanager
    def _reading(self, wanted: Wanted, encoding: str, skip: int) -> Iterator[Any]:
        """Tolerant settings, and a function that gives the ragged rows met so far, mended."""
        ragged: list[str] = []

        def set_aside(row: Any) -> str:
            ragged.append(row.text)
            return "skip"

        def mended() -> list[pa.Table]:
            # Threads meet them in any order, and every pass over the file must give the same one.
            texts = sorted(ragged.pop() for _ in range(len(ragged)))
            rows = [row for row in map(self._mend, texts) if "".join(row).strip()]
            columns = {name: [row[self._header.index(name)] for row in rows] for name in wanted}
            return [pa.table(columns)] if rows else []

        types = dict.fromkeys(wanted, pa.string())
        try:
            yield (
                self._settings(types, encoding, skip, newlines_in_values=True, invalid_row_handler=set_aside),
                mended,
            )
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

    def _finish(self, parts: list[pa.Table]) -> pa.Table:
        table = pa.concat_tables(parts)
        if not self._spaced:
            return table
        return pa.table([pc.utf8_trim(column, ' "') for column in table.columns], table.column_names)

    def _read(self, wanted: Wanted) -> pa.Table:
        if not self._spaced and not self._has_line_breaks:
            if wanted.get(self._header[-1]) is not Kind.NUMBER:  # or its conversion is the check
                self._check_quotes()
            types = {name: TYPES[kind] for name, kind in wanted.items()}
            with suppress(pa.ArrowInvalid, UnicodeError), self._file.open() as stream:
                return arrow_csv.read_csv(stream, **self._settings(types, self._file.encoding, self._skipped))
        self._check_quotes()
        encoding = self._file.read()[1]  # the first accent may come late
        with self._reading(wanted, encoding, self._skipped) as (settings, mended), self._file.open() as stream:
            return self._finish([arrow_csv.read_csv(stream, **settings), *mended()])

    def _batches(self, wanted: Wanted, rows: int) -> Iterator[pa.Table]:
        self._check_quotes()
        reading = self._reading(wanted, self._file.encoding, self._skipped)
        with reading as (settings, mended), self._file.open() as stream:
            for batch in arrow_csv.open_csv(stream, **settings):
                yield self._finish([pa.table(batch), *mended()])
