"""The input layer's front door. Data passes once through formats, roles, rows and labels."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from clfreport.data.arrays import Ints
from clfreport.data.errors import InputError
from clfreport.data.limits import MAX_MODELS, check_limit
from clfreport.data.options import Options
from clfreport.data.origins import Home
from clfreport.data.predictions import Predictions, Remarks, notice
from clfreport.data.rows import Rows
from clfreport.data.schema import Schema
from clfreport.data.wording import unique_names
from clfreport.inputs.cells.columns import to_labels
from clfreport.inputs.cells.sets import find_separator
from clfreport.inputs.cells.spelling import is_number
from clfreport.inputs.formats.stored import read_stored
from clfreport.inputs.formats.table import Kind, Table, TooLarge
from clfreport.inputs.labels import interpret
from clfreport.inputs.roles import find_schema
from clfreport.inputs.rows.ids import shared_id
from clfreport.inputs.rows.join import JoinedTable
from clfreport.inputs.rows.pairing import pair_files
from clfreport.inputs.rows.source import HeldSource
from clfreport.inputs.rows.structure import structured_rows
from clfreport.inputs.sources import Input, baseline_model, baseline_source, reading
lazy from clfreport.inputs.rows.condense import condense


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
        models = (model.named(file if alone else f"{file}: {model.columns.name}") for model in rows.models)
        yield replace(rows, models=tuple(models))


def _rows_at(own: Input, truths: Input | None, options: Options, positions: Ints) -> Any:
    table = JoinedTable(own.open(), truths.open(), options) if truths else own.open()
    with reading(own.name):
        return table.rows_at(positions)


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
    with reading(table.origin.name):
        if truths:
            table = JoinedTable(table, truths, options)
            options, remarks = replace(options, truth=table.truth, id=table.id), table.remarks
        schema = find_schema(table, options)
        if truths and not options.truth and not schema.sets:
            raise InputError(f"Found no predictions for the labels of {truths.origin.name}. Name one with truth.")
        scores = [model.scores for model in schema.models if model.scores]
        numbers = sum(len(table.head_scores(one)) if one.is_vector else len(one.names) for one in scores)
        if table.fits(numbers + len(schema.features)):
            return [rows.noting(remarks) for rows in structured_rows(_held(table, schema, options), options)]
        if schema.sets:
            raise InputError(
                f"{table.origin.name} has several labels a row, and is too large to hold. Evaluate a sample or, "
                "if each label has a column, name one with the truth option."
            )
        if schema.features:
            text = "No weak slices were searched for, since the rows are too many to hold. Name the by columns."
            remarks += notice("breakdown_skipped", text)
        return [rows.noting(remarks) for rows in condense(table, replace(schema, features=()), options)]


def _read_all(inputs: list[Input], truths: Input | None, options: Options) -> Iterator[Rows]:
    tables, truth_table = [one.open() for one in inputs], truths.open() if truths else None
    ids = shared_id(tables, options) if len(tables) > 1 else [options.id]
    for position, name in enumerate(_file_names(tables)):
        own = replace(options, id=ids[position] if ids else None)
        try:
            parts = _read(tables[position], own, truth_table)
        except TooLarge:
            parts = _read(tables[position], own, truth_table)
        home = partial(
            Home, position, None if parts[0].is_counted else partial(_rows_at, inputs[position], truths, own)
        )
        parts = [
            replace(rows, models=tuple(replace(m, home=home(m.columns.columns)) for m in rows.models)) for rows in parts
        ]
        yield from _named_after(name, parts) if len(tables) > 1 else parts


def load(sources: Mapping[str, object], options: Options, baseline: object = None) -> Predictions:
    """`sources` are paths or tables, by the name to use for one that has no file name."""
    check_limit(len(sources), MAX_MODELS, "sources", "Compare fewer at a time.")
    inputs = [Input(source, name, options) for name, source in sources.items()]
    truths = Input(options.truth_path, "", replace(options, sheet=None)) if options.truth_path else None
    earlier = baseline_source(baseline, inputs, options)
    with reading("the baseline"):
        stored = read_stored(earlier.origin, earlier.source) if earlier and earlier not in inputs else None
    if earlier and not stored and earlier not in inputs:
        inputs.append(earlier)
    origins = tuple(one.origin for one in (*inputs, truths, earlier if stored else None) if one)
    files, pairing = pair_files(list(_read_all(inputs, truths, options)))
    predictions = interpret(files, options, pairing, origins)
    if stored or baseline is None:
        return replace(predictions, baseline=stored)
    position = inputs.index(earlier) if earlier else None
    return replace(predictions, baseline=baseline_model(predictions.models, position, options))
