"""The input layer's front door. At each step a guess completes the options, and strict code then obeys them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from clfreport.data import wording
from clfreport.data.arrays import Ints
from clfreport.data.limits import MAX_MODELS, check_limit
from clfreport.data.options import Options
from clfreport.data.origins import Home
from clfreport.data.predictions import Predictions, Remarks
from clfreport.data.reading import Reading
from clfreport.data.rows import Rows
from clfreport.data.schema import Schema
from clfreport.inputs.formats.stored import read_stored
from clfreport.inputs.formats.table import Table, TooLarge
from clfreport.inputs.guess.classes import guess_classes
from clfreport.inputs.guess.columns import guess_columns
from clfreport.inputs.guess.draft import Draft, asking_once
from clfreport.inputs.guess.features import searchable
from clfreport.inputs.guess.files import guess_join, shared_id
from clfreport.inputs.guess.key_columns import Hints, find_hints, key_columns
from clfreport.inputs.guess.scores import guess_kinds, guess_positive
from clfreport.inputs.guess.structure import guess_structure
from clfreport.inputs.labels import label_sets
from clfreport.inputs.labels.answers import keep_cases
from clfreport.inputs.labels.assembly import to_predictions
from clfreport.inputs.labels.classes import classify
from clfreport.inputs.labels.models import Encoded, encode
from clfreport.inputs.labels.tagging import Tagging
from clfreport.inputs.rows.join import Join, JoinedTable
from clfreport.inputs.rows.keys import Keys
from clfreport.inputs.rows.pairing import pair_files
from clfreport.inputs.rows.rules import read_rows
from clfreport.inputs.rows.source import HeldSource, Source
from clfreport.inputs.rows.structure import structured_rows
from clfreport.inputs.rows.where import check_splits
from clfreport.inputs.schema import by_columns, schema_of
from clfreport.inputs.sources import Input, baseline_model, baseline_source, reading
lazy from clfreport.inputs.guess.counted import counted_sources


def _file_names(tables: list[Table]) -> list[str]:
    """Short names that tell the files apart: their stems, or else their folders too."""
    paths = [table.origin.path for table in tables]
    stems = [path.stem if path else table.origin.name for path, table in zip(paths, tables, strict=True)]
    if len(set(stems)) < len(stems):
        stems = [f"{Path(path).parent.name} {stem}" if path else stem for path, stem in zip(paths, stems, strict=True)]
    return wording.unique_names(stems)


def _named_after(file: str, parts: list[Rows]) -> Iterator[Rows]:
    alone = len(parts) == len(parts[0].models) == 1
    for rows in parts:
        models = (model.named(file if alone else f"{file}: {model.columns.name}") for model in rows.models)
        yield replace(rows, models=tuple(models))


def _rows_at(own: Input, truths: Input | None, join: Join | None, positions: Ints) -> Any:
    table = JoinedTable(own.open(), truths.open(), join) if truths and join else own.open()
    with reading(own.name):
        return table.rows_at(positions)


def _structured(sources: list[Source], hints: Hints, draft: Draft) -> list[Rows]:
    """Several sources are the same rows, counted once for each model."""
    first, *others = (Keys(read_rows(source), source) for source in sources)
    if not len(first.rows):
        return [first.rows]
    unit = guess_structure(first, hints, draft)
    unpaired = Remarks(skipped={"Paired tests": "they need every row in memory"})
    again = (rows for keys in others for rows in structured_rows(keys, draft.options, unit))
    parts = structured_rows(first, draft.options, unit)
    return [*parts, *(replace(rows, ids=None, is_recount=True).noting(unpaired) for rows in again)]


def _read(table: Table, draft: Draft) -> list[Rows]:
    sample = guess_columns(table, draft)
    schema = schema_of(table, draft.options, sample)
    used = {*schema.truth.names, *draft.copies, schema.count, schema.weight, *schema.splits}
    used.update(name for model in schema.models for name in model.columns)
    free = [name for name in table.names if name not in used]
    hints = find_hints(table, free, draft)
    features = searchable(table, free, hints) if by_columns(table, draft.options)[1] else ()
    schema = replace(schema, keys=tuple(key_columns(hints)), features=tuple(features))
    if table.fits(_numbers_a_row(schema, sample)):
        return _structured([HeldSource(table, schema)], hints, draft)
    return _structured(counted_sources(table, schema, sample, hints, draft), hints, draft)


def _numbers_a_row(schema: Schema, sample: pa.Table) -> int:
    """A list's are reckoned by its size."""
    names = [name for model in schema.models if model.scores for name in model.scores.names]
    in_lists = sum(sample[name].nbytes for name in schema.lists) // (8 * max(1, len(sample)))
    return len(names) + in_lists + len(schema.features)


def _read_file(own: Input, table: Table, truths: Input | None, draft: Draft, position: int) -> list[Rows]:
    with reading(table.origin.name):
        if table.sheet:
            draft.choose("sheet", table.sheet, "it has the usual column names")
        join = None
        if truths:
            truth_table = truths.open()
            join = guess_join(table, truth_table, draft)
            table = JoinedTable(table, truth_table, join)
            draft.remarks += table.remarks
        try:
            parts = _read(table, draft)
        except TooLarge:  # the table now knows that it must be counted
            parts = _read(table, draft)
    home = partial(Home, position, None if parts[0].is_counted else partial(_rows_at, own, truths, join))
    return [
        replace(rows, models=tuple(replace(m, home=home(m.columns.columns)) for m in rows.models)).noting(draft.remarks)
        for rows in parts
    ]


def _read_all(inputs: list[Input], truths: Input | None, drafts: list[Draft]) -> Iterator[Rows]:
    tables = [one.open() for one in inputs]
    if len(tables) > 1 and (id_name := shared_id(tables, drafts[0].given)):
        for draft in drafts:
            draft.settle("id", id_name, "every file has it")
    for position, name in enumerate(_file_names(tables)):
        parts = _read_file(inputs[position], tables[position], truths, drafts[position], position)
        yield from _named_after(name, parts) if len(tables) > 1 else parts


def _encoded(files: list[Rows], draft: Draft) -> Encoded:
    guess_classes(files, draft)
    files = [check_splits(keep_cases(rows, draft.options.class_order)) for rows in files]
    options = draft.options
    if any(rows.schema.is_multilabel for rows in files):
        tagging = Tagging(files, options.class_order)
        single = label_sets.as_single_labels(files, tagging, options)
        if single is None:
            guess_kinds(files, None, draft)
            return label_sets.tag(files, tagging, draft.options)
        files, options = single
        files = [keep_cases(rows, options.class_order) for rows in files]  # this label may be unknown for some
    classified = classify(files, options)
    guess_kinds(classified.files, classified.classes, draft)
    guess_positive(classified, draft)
    return encode(classified, draft.options, draft.reasons.get("positive", ""))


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
    with asking_once() as questions:
        drafts = [Draft(one.origin.name, options, questions) for one in inputs]
        files, pairing = pair_files(list(_read_all(inputs, truths, drafts)))
        encoded = _encoded(files, drafts[0])
    choices = Reading([draft.finished(shared=drafts[0]) for draft in drafts])
    predictions = to_predictions(encoded, drafts[0].options, pairing, origins, choices)
    if stored or baseline is None:
        return replace(predictions, baseline=stored)
    position = inputs.index(earlier) if earlier else None
    return replace(predictions, baseline=baseline_model(predictions.models, position, options))
