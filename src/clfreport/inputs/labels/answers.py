"""Which rows have a truth, and which are left out for want of an answer."""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce

import numpy as np

from clfreport.data.arrays import Bools
from clfreport.data.errors import InputError, quote
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS
from clfreport.data.predictions import left_out
from clfreport.data.rows import Rows
from clfreport.inputs.cells.spelling import PADDING, fold


def is_header_again(rows: Rows) -> Bools:
    """The rows that repeat the column names, as where files were joined end to end."""
    is_name = rows.truth.where(rows.schema.truth.first.__eq__)
    repeats = (labels.where(column.__eq__) for column, labels in rows.predicted.items() if is_name.any())
    return is_name & reduce(np.logical_or, repeats, np.False_)


def keep_cases(rows: Rows, classes: Collection[str]) -> Rows:
    """Leave out, and count, the rows that have no truth. Every way of writing nothing becomes the empty label."""
    listed = set(map(fold, classes)) - {""}
    missing = set(MISSING + MISSING_OR_CLASS) - listed
    no_truth = rows.truth.where(lambda name: fold(name) in missing) | is_header_again(rows)
    padding = rows.truth.where(lambda name: fold(name) == PADDING and PADDING not in listed)
    models = (model.relabelled(lambda name: "" if fold(name) in missing else name) for model in rows.models)
    rows = replace(rows, models=tuple(models))
    predicted = ~reduce(np.logical_and, (model.is_empty for model in rows.models))
    unused = np.zeros(len(rows), bool)
    for name in rows.schema.splits:  # a training split that was never scored is not a model's silence
        marks = rows.marks[name]
        unused |= ~marks.map(np.bincount(marks.codes[predicted], minlength=len(marks.names)) > 0)
    keep = np.ones(len(rows), bool) if rows.sizes is None else rows.sizes.mass > 0
    for lacking, reason in (
        (no_truth, "no truth"),
        (padding, "a truth of −100, which marks padding"),
        (unused, "no prediction"),
    ):
        if lacking.any():
            rows = rows.noting(left_out(0 if rows.is_recount else rows.cases(lacking & keep & rows.reported), reason))
            keep &= ~lacking
    if not (keep & (predicted | rows.schema.is_multilabel)).any():  # a row need not score its unknown labels
        raise no_rows(rows)
    return rows.take(keep)


def no_rows(rows: Rows) -> InputError:
    return InputError(
        f"There are no rows with both a truth (column {quote(rows.schema.truth.first)}) and a prediction. "
        "Check the file, or name other columns with the truth, predicted and score options."
    )


def rows_to_drop(silent: list[Bools], declines: bool, policy: str | None) -> Bools:
    """Unless told otherwise, only rows that no model predicted, and only if no model ever declines to answer."""
    if policy == "drop":
        return reduce(np.logical_or, silent)
    if policy == "wrong" or declines:
        return np.zeros(len(silent[0]), bool)
    return reduce(np.logical_and, silent)
