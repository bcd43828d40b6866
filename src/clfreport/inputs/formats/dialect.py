"""How a delimited file is written: its separator, its header's line and its quotes."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from clfreport.data.numerals import any_match
from clfreport.data.options import Options
from clfreport.inputs.formats.header import SEARCHED_ROWS, find_header, known_names

SEPARATORS = "\t;,| "


class Dialect(NamedTuple):
    separator: str
    spaced: bool  # a space follows each separator
    header_line: int


def _split(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line.removeprefix("# ")], delimiter=separator, skipinitialspace=True), [])
    return line.split(separator)


def find_dialect(lines: list[str], options: Options) -> Dialect:
    """The separator under which the rows are as wide as the header. One that is merely in a name is not."""
    lines = lines[: SEARCHED_ROWS + 20]
    merits = {}
    for separator in SEPARATORS:
        rows = [_split(line, separator) for line in lines]
        top = find_header(rows, options)
        widths = [len(row) for row in rows[top + 1 :] if len(row) > 1]
        fitting = sum(abs(width - len(rows[top])) <= 1 for width in widths)
        is_table = len(rows[top]) > 1 and (separator != " " or not any(mark in lines[top] for mark in "\t;,|"))
        spaced = lines[top].count(f"{separator} ") >= (1 if separator == " " else max(1, len(rows[top]) - 1))
        merits[Dialect(separator, spaced, top)] = is_table, min(2, known_names(rows[top], options)), fitting
    return max(merits, key=merits.__getitem__)


def find_quoting(lines: Iterable[str], separator: str, width: int) -> dict[str, Any]:
    """Arrow's options for quotes that are escaped with a backslash, as Spark's are, or that are only text."""
    escaped = re.compile(rf'(^|{re.escape(separator)})"[^"]*\\"[^"\r\n{re.escape(separator)}]')
    unbalanced = False
    for line in lines:
        if '\\"' in line and escaped.search(line):
            return {"escape_char": "\\"}
        if separator == "\t" and '"' in line:
            if line.count(separator) != width - 1 or line.startswith('""'):  # not a whole row, so the quote is real
                return {}
            unbalanced |= line.count('"') % 2 == 1
    return {"quote_char": False} if unbalanced else {}


def find_thousands(head: pa.Table) -> dict[str, bool]:
    """Where semicolons separate, 1.250 may have a thousands mark. For each such column, whether that is sure."""
    has_decimal_commas = any(any_match(column, r"^-?\d+,\d+$") for column in head.columns)
    found = {}
    for name, column in zip(head.column_names, head.columns, strict=True):
        could_be = pc.all(pc.match_substring_regex(column, r"^(-?[1-9]\d{0,2}(\.\d{3})*|0|)$")).as_py()
        if could_be and any_match(column, r"\."):
            found[name] = has_decimal_commas or any_match(column, r"^-?\d+$|\..*\.")
    return found


def without_thousands(table: pa.Table, names: list[str]) -> pa.Table:
    for name in names:
        table = table.set_column(table.column_names.index(name), name, pc.replace_substring(table[name], ".", ""))
    return table
