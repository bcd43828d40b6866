"""The rules for rows, which are the same whether they are held or counted."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Bools, Labels
from clfreport.data.errors import InputError, quote
from clfreport.data.limits import MAX_CLASSES, MAX_LABEL_CHARACTERS, check_limit
from clfreport.data.predictions import Sizes, left_out
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.schema import ModelColumns, Schema
from clfreport.inputs.cells.columns import plain, to_labels
from clfreport.inputs.cells.numbers import to_numbers
from clfreport.inputs.cells.spelling import fold, folded, has_fractions, missing_labels
from clfreport.inputs.formats.table import Kind
from clfreport.inputs.roles.scores import single
from clfreport.inputs.rows.source import Source
from clfreport.inputs.rows.where import keep_where


def _checked(labels: Labels, name: str) -> Labels:
    remedy = "If it holds no classes, name the right column with the truth, predicted or score option."
    if len(labels.names) > 2 * MAX_CLASSES:  # spellings may yet merge
        check_limit(len(labels.present()), MAX_CLASSES, f"classes in column {quote(name)}", remedy)
    longest = max(map(len, labels.names), default=0)
    check_limit(longest, MAX_LABEL_CHARACTERS, f"characters in a cell of column {quote(name)}", remedy)
    return labels


def _read_model(source: Source, columns: ModelColumns, labels: Mapping[str, Labels]) -> ModelRows:
    model = source.scores(columns, columns.scores) if columns.scores else ModelRows(columns)
    name = columns.predicted
    if not name:
        return model
    began_whole = not columns.scores and source.table.head_labels(name) <= {"0", "1"}
    if began_whole and has_fractions(folded(labels[name].names[:1000])):  # they were scores after all
        scores = labels[name].map(to_numbers(pa.chunked_array([labels[name].names]), name))
        return ModelRows(ModelColumns(columns.name, None, single(source.table, name)), scores=scores[None])
    return replace(model, predicted=_checked(labels[name], name))


def _lacks_scores(model: ModelRows) -> Bools | bool:
    if model.top is not None:
        return model.top < 0
    return model.scores is not None and reduce(np.logical_or, map(np.isnan, model.scores))


def _drop_spacers(rows: Rows, source: Source) -> Rows:
    """A row with nothing in it is no case, and so is not counted as left out."""
    empty = rows.truth.where(lambda name: not name.strip())
    if not empty.any():
        return rows
    for model in rows.models:
        empty &= model.predicted.where(lambda name: not name.strip()) if model.predicted else _lacks_scores(model)
    return rows.take(~(empty & source.is_empty_elsewhere()))


def _check_sizes(sizes: Sizes, schema: Schema) -> None:
    if not ((sizes.cases % 1 == 0) & (sizes.cases >= 0) & (sizes.mass >= 0)).all():
        needs = {"a whole number": schema.count, "a number": schema.weight}
        wanted = " and ".join(f"{what} in column {quote(name)}" for what, name in needs.items() if name)
        raise InputError(
            f"Every row needs {wanted}, neither missing nor negative. "
            "Correct the rows, or change the count or weight option."
        )


def read_rows(source: Source) -> Rows:
    schema = source.schema
    labels = {name: to_labels(source.column(name, Kind.LABEL), name) for name in schema.labels}
    rows = Rows(
        schema,
        _checked(labels[schema.truth], schema.truth),
        tuple(_read_model(source, model, labels) for model in schema.models),
        source.sizes(),
        source.ids(),
        {name: plain(source.column(name, Kind.TEXT)) for name in schema.by},
        {name: labels[name] for name in schema.marks},
        source.is_counted,
    )
    pa.default_memory_pool().release_unused()
    rows = keep_where(_drop_spacers(rows, source))
    if rows.sizes:
        _check_sizes(rows.sizes, schema)
    return rows


def drop_incomplete(rows: Rows) -> Rows:
    """Leave out, and count, the rows that lack a truth or any model's prediction."""
    truth_name = rows.schema.truth
    missing = missing_labels(
        set(rows.truth.names) - {truth_name},
        {name for column, labels in rows.predicted.items() for name in labels.names if name != column},
        scored={fold(tag) for model in rows.models for tag in model.tags},
        one_score=any(model.scores is not None and len(model.scores) <= 2 for model in rows.models),
    )
    no_truth, no_prediction = np.zeros((2, len(rows)), bool)
    no_truth |= rows.truth.where(lambda name: fold(name) in missing)
    for column, labels in rows.predicted.items():
        no_prediction |= labels.where(lambda name: fold(name) in missing)
        no_truth |= labels.where(column.__eq__) & rows.truth.where(truth_name.__eq__)  # a joined file's header
    for model in rows.models:
        no_prediction |= _lacks_scores(model)
    if not rows.is_recount:
        rows = rows.noting(left_out(rows.cases(no_truth), "no truth"))
        rows = rows.noting(left_out(rows.cases(no_prediction & ~no_truth), "no prediction"))
    keep = ~(no_truth | no_prediction)
    if rows.sizes:
        keep &= rows.sizes.mass > 0
    if not keep.any():
        raise InputError(
            f"There are no rows with both a truth (column {quote(truth_name)}) and a prediction. "
            "Check the file, or name other columns with the truth, predicted and score options."
        )
    return rows.take(keep)
