"""JSON Lines, and JSON as records, as columns or as pandas saves it."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.json as arrow_json

from clfreport.data.errors import InputError
from clfreport.data.numerals import any_match
from clfreport.inputs.formats.memory import ArrowTable, flatten, from_columns
from clfreport.inputs.formats.table import HEAD_ROWS, Table, Wanted
from clfreport.inputs.formats.text import TextFile

BATCH_CHARACTERS = 1 << 23
KEY_SPACING = 1 << 16  # characters
DEEP = r"(?:[\[{][^\[\]{}\n]*){100}"


def _parse(text: str, name: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"Line {line} of {name} is not valid JSON: {error.msg}. Correct that line.") from None


def _from_records(records: list[Any], name: str) -> pa.Table:
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{name} should hold one object a row, with the column names as its keys.")
    keys = dict.fromkeys(key for record in records for key in record)
    return from_columns({key: [record.get(key) for record in records] for key in keys})


def _from_document(document: Any, name: str) -> pa.Table:
    if isinstance(document, list):
        return _from_records(document, name)
    if {"columns", "data"} <= document.keys():
        parts = document["columns"], document["data"]
        if not all(isinstance(part, list) for part in parts) or not all(isinstance(row, list) for row in parts[1]):
            raise InputError(f"In {name}, columns should be a list of names, and data a list of rows.")
        rows = (dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"])
        return _from_records(list(rows), name)
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    records = [value for value in lists.values() if isinstance(value[0], dict)]
    if len(records) == 1:
        return _from_records(records[0], name)
    if lists:
        return from_columns(lists)
    if not all(isinstance(value, dict) for value in document.values()):
        return _from_records([document], name)
    index = dict.fromkeys(key for value in document.values() for key in value)
    if not all(key.isdigit() for key in index) and len(index) < len(document):  # keyed by row
        return _from_records([{"id": key} | value for key, value in document.items()], name)
    return from_columns({key: [value.get(row) for row in index] for key, value in document.items()})


def _from_lines(text: str, name: str, first_line: int = 1) -> pa.Table:
    with suppress(pa.ArrowInvalid):  # Arrow is fast, but takes only columns of one type
        if not any_match(pa.chunked_array([[text]]), DEEP):  # and it has no limit on nesting
            return flatten(arrow_json.read_json(pa.BufferReader(text.encode())))
    lines = enumerate(io.StringIO(text, newline=None), first_line)
    return flatten(_from_records([_parse(line.rstrip(), name, at) for at, line in lines if line.strip()], name))


def _keys_throughout(file: TextFile) -> list[str]:
    """From a line every so often, and the last: a record may gain a key long after the file's start."""
    records = []
    with file.lines() as lines:
        while text := lines.read(KEY_SPACING) + lines.readline(BATCH_CHARACTERS):
            with suppress(ValueError):  # the whole read will name the line
                records.append(json.loads(text.rstrip().rpartition("\n")[2]))
    shapes = {tuple(record): record for record in records if isinstance(record, dict)}
    return list(flatten(_from_records(list(shapes.values()), file.origin.name)).column_names)


class JsonLinesTable(Table):
    def __init__(self, file: TextFile) -> None:
        self._file = file
        head = _from_lines(file.start, file.origin.name)[:HEAD_ROWS]
        for name in () if file.is_whole else _keys_throughout(file):
            if name not in head.column_names:
                head = head.append_column(name, pa.nulls(len(head)))
        super().__init__(file.origin, head, file.line_count)

    def _read(self, wanted: Wanted) -> pa.Table:
        return self._gathered(self._batches(wanted, 0))

    def _batches(self, wanted: Wanted, rows: int) -> Iterator[pa.Table]:
        line = 1
        with self._file.lines() as file:
            while text := file.read(BATCH_CHARACTERS) + file.readline(BATCH_CHARACTERS):
                table = _from_lines(text.lstrip("\ufeff"), self.origin.name, line)
                absent = pa.nulls(len(table))
                yield pa.table({name: table[name] if name in table.column_names else absent for name in wanted})
                line += text.count("\n")


def open_json(file: TextFile) -> Table:
    first, _, rest = file.start.strip().replace("\r", "\n").partition("\n")
    if first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{"):
        return JsonLinesTable(file)
    name = file.origin.name
    return ArrowTable(file.origin, _from_document(_parse(file.read(), name), name))
