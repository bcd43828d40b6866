"""The rules for rows, which are the same whether they are held or counted."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Labels
from clfreport.data.errors import InputError, quote
from clfreport.data.predictions import Sizes
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.schema import ModelColumns, Schema
from clfreport.inputs.cells.columns import plain
from clfreport.inputs.cells.numbers import to_numbers
from clfreport.inputs.cells.spelling import folded, has_fractions
from clfreport.inputs.formats.table import Kind
from clfreport.inputs.roles.scores import single
from clfreport.inputs.rows.source import Source
from clfreport.inputs.rows.where import keep_where

TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum|all|overall|summe|gesamt", re.IGNORECASE)


def _read_model(source: Source, columns: ModelColumns, labels: Mapping[str, Labels]) -> ModelRows:
    model = source.scores(columns, columns.scores) if columns.scores else ModelRows(columns)
    name = columns.predicted
    if not name:
        return model
    began_whole = not columns.scores and not source.schema.sets and source.table.head_labels(name) <= {"0", "1"}
    if began_whole and has_fractions(folded(labels[name].names[:1000])):  # they were scores after all
        scores = labels[name].map(to_numbers(pa.chunked_array([labels[name].names]), name))
        return ModelRows(ModelColumns(columns.name, None, single(source.table, name)), scores=scores[None])
    return replace(model, predicted=labels[name])


def _drop_spacers(rows: Rows, source: Source) -> Rows:
    """A row with nothing in it is no case, and so is not counted as left out."""
    empty = rows.truth.where(lambda name: not name.strip())
    if not empty.any():
        return rows
    for model in rows.models:
        empty &= model.predicted.where(lambda name: not name.strip()) if model.predicted else model.lacks_scores
    return rows.take(~(empty & source.is_empty_elsewhere()))


def _drop_totals(rows: Rows, source: Source) -> Rows:
    """A total or a footnote is no case. It is one last row or, among counts, adds up to the rest."""

    def is_total(label: str) -> bool:
        return bool(TOTAL.fullmatch(label.strip()))

    totals = reduce(np.logical_or, (labels.where(is_total) for labels in (rows.truth, *rows.predicted.values())))
    if rows.sizes and rows.schema.count and totals.any():
        rest = rows.sizes.cases[~totals].sum()
        return rows.take(~totals) if rest and rows.sizes.cases[totals].sum() % rest == 0 else rows
    if len(rows) < 3 or rows.is_counted or np.count_nonzero(totals) > 1:
        return rows
    is_total_row = bool(totals[-1])
    if not is_total_row and np.count_nonzero(rows.truth.codes == rows.truth.codes[-1]) == 1:
        last = len(rows) - 1 if rows.positions is None else int(rows.positions[-1])
        is_total_row = is_total(str(source.column(source.table.names[0], Kind.TEXT)[last]))
        is_total_row |= (
            all(labels.where(lambda name: not name)[-1] for labels in rows.predicted.values())
            and all(model.scores is None or np.isnan(model.scores[:, -1]).all() for model in rows.models)
            and len(rows) > 20
        )
    return rows.take(np.arange(len(rows) - 1)) if is_total_row else rows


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
    labels = {name: source.labels(name) for name in schema.labels}
    rows = Rows(
        schema,
        labels[schema.truth],
        tuple(_read_model(source, model, labels) for model in schema.models),
        source.sizes(),
        {name: plain(source.column(name, Kind.TEXT)) for name in schema.carried},
        {name: labels[name] for name in (*schema.marks, *filter(None, [schema.names]))},
        source.is_counted,
        features={name: source.column(name, kind) for name, kind in source.features.items()},
    )
    pa.default_memory_pool().release_unused()
    rows = keep_where(_drop_totals(_drop_spacers(rows, source), source))
    if rows.sizes:
        _check_sizes(rows.sizes, schema)
    return rows
