"""The rules for rows, which are the same whether they are held or counted."""

import re
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Bools, add_by
from clfreport.data.errors import InputError, quote
from clfreport.data.limits import SMALLEST_WEIGHT
from clfreport.data.numerals import MISSING
from clfreport.data.predictions import Sizes
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.schema import Schema
from clfreport.inputs.cells.columns import plain
from clfreport.inputs.cells.spelling import fold
from clfreport.inputs.formats.table import Kind
from clfreport.inputs.rows.source import Source
from clfreport.inputs.rows.where import keep_where

FEWEST_ABOVE_A_FOOTER = 20  # rows; in a shorter table, a last row with no prediction is a case
TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum|all|overall|summe|gesamt", re.IGNORECASE)


def _is_nothing(label: str) -> bool:
    return label.strip().lower() in MISSING


def _lack_predictions(rows: Rows) -> Bools:
    def is_blank(model: ModelRows) -> Any:
        return model.predicted.where(_is_nothing) if model.predicted else model.lacks_scores

    return reduce(np.logical_and, map(is_blank, rows.models))


def _drop_spacers(rows: Rows, source: Source) -> Rows:
    """A row with nothing in it is no case, and so is not counted as left out."""
    empty = rows.truth.where(lambda label: _is_nothing(label) and fold(label) not in rows.schema.listed_classes)
    if not empty.any():
        return rows
    return rows.take(~(empty & _lack_predictions(rows) & source.is_empty_elsewhere()))


def _drop_totals(rows: Rows, source: Source) -> Rows:
    """A total or a footnote is no case. It is one last row or, among counts, adds up to the rest."""

    def is_total(label: str) -> bool:
        return bool(TOTAL.fullmatch(label.strip())) and fold(label) not in rows.schema.listed_classes

    totals = reduce(np.logical_or, (labels.where(is_total) for labels in (rows.truth, *rows.predicted.values())))
    if rows.sizes and rows.schema.count and totals.any():
        rest = rows.sizes.cases[~totals].sum()
        return rows.take(~totals) if rest and rows.sizes.cases[totals].sum() % rest == 0 else rows
    if rows.entries is not None:  # which row was last is not known, so any one odd row will do
        entries = np.nan_to_num(rows.entries, nan=1)  # a footer has no weight
        alone = add_by(rows.truth.codes, entries)[rows.truth.codes] == 1
        footers = (totals & (entries == 1)) | (alone & _lack_predictions(rows))
        return rows.take(~footers) if np.count_nonzero(footers) == 1 else rows
    if len(rows) < 3 or rows.is_counted or np.count_nonzero(totals) > 1:
        return rows
    is_total_row = bool(totals[-1])
    if not is_total_row and np.count_nonzero(rows.truth.codes == rows.truth.codes[-1]) == 1:
        last = len(rows) - 1 if rows.positions is None else int(rows.positions[-1])
        is_total_row = is_total(str(source.column(source.table.names[0], Kind.KEY)[last]))
        is_total_row |= bool(_lack_predictions(rows)[-1]) and len(rows) > FEWEST_ABOVE_A_FOOTER
    return rows.take(np.arange(len(rows) - 1)) if is_total_row else rows


def _checked(sizes: Sizes, schema: Schema) -> Sizes:
    if not ((sizes.cases % 1 == 0) & (sizes.cases >= 0) & (sizes.mass >= 0)).all():
        needs = {"a whole number": schema.count, "a number": schema.weight}
        wanted = " and ".join(f"{what} in column {quote(name)}" for what, name in needs.items() if name)
        raise InputError(
            f"Every row needs {wanted}, neither missing nor negative. "
            "Correct the rows, or change the count or weight option."
        )
    heaviest = sizes.mass.max(initial=0)
    if sizes.cases.sum() > 2**53 or 0 < heaviest < SMALLEST_WEIGHT:
        raise InputError(f"The counts add up to over 2⁵³, or every weight is under {SMALLEST_WEIGHT:g}. Rescale them.")
    is_tiny = (sizes.mass > 0) & (sizes.mass < heaviest * SMALLEST_WEIGHT)
    if not is_tiny.any():
        return sizes
    mass = np.where(is_tiny, heaviest * SMALLEST_WEIGHT, sizes.mass)  # as good as nothing, but its square is not 0
    return Sizes(sizes.cases, mass, np.where(is_tiny, mass**2 / np.maximum(1, sizes.cases), sizes.square))


def read_rows(source: Source) -> Rows:
    schema = source.schema
    rows = Rows(
        schema,
        source.answers(schema.truth),
        tuple(map(source.model, schema.models)),
        source.sizes(),
        {name: plain(source.column(name, Kind.TEXT if name in schema.by else Kind.NUMBER)) for name in schema.carried},
        {name: source.labels(name) for name in schema.marks},
        source.is_counted,
        features={name: source.column(name, kind) for name, kind in source.features.items()},
    )
    source.labels.cache_clear()
    pa.default_memory_pool().release_unused()
    rows = keep_where(_drop_totals(_drop_spacers(rows, source), source))
    return replace(rows, sizes=rows.sizes and _checked(rows.sizes, schema))
