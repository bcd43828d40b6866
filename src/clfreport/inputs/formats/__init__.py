"""Open any supported source as a `Table`."""

import os
import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from clfreport.data import urls
from clfreport.data.errors import InputError
from clfreport.data.options import Options
from clfreport.data.origins import Origin
from clfreport.inputs.formats.folder import FolderTable, find_parts
from clfreport.inputs.formats.memory import ArrowTable, from_object
from clfreport.inputs.formats.numpy_files import is_archive_of_arrays, read_numpy
from clfreport.inputs.formats.remote import download
from clfreport.inputs.formats.table import Table
lazy from clfreport.inputs.formats.columnar import FeatherTable, ParquetTable
lazy from clfreport.inputs.formats.delimited import DelimitedTable
lazy from clfreport.inputs.formats.excel import read_workbook
lazy from clfreport.inputs.formats.jsonfile import open_json
lazy from clfreport.inputs.formats.spark import SparkTable
lazy from clfreport.inputs.formats.text import TextFile

# JSON's own start, or a stray line and then a record, so that the error names that line.
JSON_START = re.compile(r'\s*(?:\{|\[[{\s\]]|\S.*\n\{"[^\t\n]*\}\r?\n)')


def locate(source: Any, name: str = "the data") -> Origin:
    """`name` is for a table that has no file."""
    source = urls.local(source)
    if urls.is_url(source):
        return download(source)
    if not isinstance(source, str | os.PathLike):
        return Origin(name)
    path = urls.to_path(source)
    if not path.exists():
        raise InputError(f"There is no file {path}. Check the path; the current folder is {Path.cwd()}.")
    return Origin(path.resolve().name if path.is_dir() else path.name, path.absolute())


def open_table(origin: Origin, source: Any, options: Options) -> Table:
    if origin.path:
        return _open_file(origin, options)
    if type(source).__module__.startswith("pyspark.sql"):
        return SparkTable(origin, source)
    return from_object(origin, source)


def _open_file(origin: Origin, options: Options) -> Table:
    """The first bytes give the format, since extensions are often wrong. Readers load only when needed."""
    path = origin.path
    assert path
    if path.is_dir():
        return FolderTable(origin, [_open_file(Origin(part.name, part), options) for part in find_parts(path)])
    if not path.is_file():
        raise InputError(f"{origin.name} is a pipe or a device. Save the predictions as a file first.")
    with pa.OSFile(str(path)) as file:
        magic = file.read(6)
    if magic.startswith((b"PAR1", b"ARROW1")):
        return ParquetTable(origin) if magic.startswith(b"PAR1") else FeatherTable(origin)
    if magic.startswith(b"\xff\xff\xff\xff"):
        with pa.OSFile(str(path)) as file:
            return ArrowTable(origin, pa.ipc.open_stream(file).read_all())
    if magic == b"\x93NUMPY" or (magic.startswith(b"PK") and is_archive_of_arrays(path)):
        return read_numpy(origin)
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(origin, options)
    text = TextFile(origin, magic, options.encoding)
    return open_json(text) if JSON_START.match(text.start) else DelimitedTable(text, options)
