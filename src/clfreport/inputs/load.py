"""The input layer's front door. Data passes once through formats, roles, rows and labels."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from clfreport.data.errors import InputError
from clfreport.data.limits import MAX_MODELS, check_limit
from clfreport.data.options import Options
from clfreport.data.predictions import Predictions, Remarks
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.schema import Schema
from clfreport.data.wording import unique_names
from clfreport.inputs.cells.columns import to_labels
from clfreport.inputs.cells.sets import find_separator
from clfreport.inputs.cells.spelling import is_number
from clfreport.inputs.formats import open_table
from clfreport.inputs.formats.table import Kind, Table
from clfreport.inputs.labels import interpret
from clfreport.inputs.roles import find_schema
from clfreport.inputs.rows.ids import shared_id
from clfreport.inputs.rows.join import JoinedTable
from clfreport.inputs.rows.pairing import pair_files
from clfreport.inputs.rows.source import HeldSource
from clfreport.inputs.rows.structure import structured_rows


@contextmanager
def _reading(name: object) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError, pa.ArrowException) as error:
        cause = str(getattr(error, "strerror", None) or error).splitlines()[0][:200]
        raise InputError(f"Cannot read {name}: {cause}. Check that the file is complete and readable.") from error


def _file_names(tables: list[Table]) -> list[str]:
    """Short names that tell the files apart: their stems, or else their folders too."""
    paths = [table.origin.path for table in tables]
    stems = [path.stem if path else table.origin.name for path, table in zip(paths, tables, strict=True)]
    if len(set(stems)) < len(stems):
        stems = [f"{Path(path).parent.name} {stem}" if path else stem for path, stem in zip(paths, stems, strict=True)]
    return unique_names(stems)


def _named_after(file: str, parts: list[Rows]) -> Iterator[Rows]:
    alone = len(parts) == len(parts[0].models) == 1
    for rows in parts:
        names = (file if alone else f"{file}: {model.columns.name}" for model in rows.models)
        yield replace(rows, models=tuple(map(ModelRows.named, rows.models, names)))


def _open(source: object, options: Options, name: str) -> Table:
    with _reading(source if isinstance(source, str | os.PathLike) else name):
        return open_table(source, options, name)


def _held(table: Table, schema: Schema, options: Options) -> HeldSource:
    """The first rows of a sorted file may have one label each, and later rows several."""
    source = HeldSource(table, schema)

    def cells(name: str) -> Collection[str]:
        column = table.take(name, Kind.LABEL, keep=True)
        return () if pa.types.is_nested(column.type) else to_labels(column, name).names

    if schema.sets or all(map(is_number, table.head_labels(schema.truth))) or not find_separator(cells(schema.truth)):
        return source
    return HeldSource(table, find_schema(table, options, cells))


def _read(table: Table, options: Options, truths: Table | None) -> list[Rows]:
    remarks = Remarks()
    with _reading(table.origin.name):
        if truths:
            table = JoinedTable(table, truths, options)
            options, remarks = replace(options, truth=table.truth, id=table.id), table.remarks
        schema = find_schema(table, options)
        if truths and not options.truth and not schema.sets:
            raise InputError(f"Found no predictions for the labels of {truths.origin.name}. Name one with truth.")
        scores = [model.scores for model in schema.models if model.scores]
        if table.fits(sum(len(table.head_scores(one)) if one.is_vector else len(one.names) for one in scores)):
            return [rows.noting(remarks) for rows in structured_rows(_held(table, schema, options), options)]
        if schema.sets:
            raise InputError(
                f"{table.origin.name} has several labels a row, and is too large to hold. Evaluate a sample or, "
                "if each label has a column, name one with the truth option."
            )
        from clfreport.inputs.rows.condense import condense

        return condense(table, schema, options)


def _read_several(tables: list[Table], options: Options, truths: Table | None) -> Iterator[Rows]:
    ids = shared_id(tables, options)
    for position, name in enumerate(_file_names(tables)):
        own = replace(options, id=ids[position] if ids else None)
        yield from _named_after(name, _read(tables[position], own, truths))


def load(sources: Mapping[str, object], options: Options) -> Predictions:
    """`sources` are paths or tables, by the name to use for one that has no file name."""
    check_limit(len(sources), MAX_MODELS, "sources", "Compare fewer at a time.")
    tables = [_open(source, options, name) for name, source in sources.items()]
    truths = _open(options.truth_path, replace(options, sheet=None), "") if options.truth_path else None
    origins = tuple(table.origin for table in (*tables, truths) if table)
    files = _read(tables[0], options, truths) if len(tables) == 1 else list(_read_several(tables, options, truths))
    del tables, truths  # a table in memory may hold a copy of the data
    files, pairing = pair_files(files)
    return interpret(files, options, pairing, origins)
