"""The `where` option, and the refusal to pool training and test rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Bools
from clfreport.data.errors import InputError, Question, asking, listed, quote
from clfreport.data.numerals import MISSING
from clfreport.data.predictions import notice
from clfreport.data.rows import Rows
from clfreport.data.schema import Condition
from clfreport.inputs.cells.conditions import meets
from clfreport.inputs.cells.spelling import fold, folded, split_of


def _meeting(rows: Rows, rules: Iterable[Condition]) -> Bools:
    keep = np.ones(len(rows), bool)
    for rule in rules:
        labels = rows.marks[rule.column]
        met = labels.map(meets(rule, labels.names), bool)
        if not met.any():
            raise InputError(
                f"The {rule.option} option {quote(rule.column + rule.relation + rule.value)} leaves no rows. "
                f"That column holds {listed(labels.present())}."
            )
        keep &= met
    return keep


def keep_where(rows: Rows) -> Rows:
    """A `where` condition also narrows the rows that tune, unless it is on a column that chooses them."""
    where, tune_on = rows.schema.where, rows.schema.tune_on
    keep = _meeting(rows, where)
    if where and not keep.any():
        raise InputError("Together, the where conditions leave no rows.")
    if not tune_on:
        return rows.take(keep)
    shared = [rule for rule in where if all(rule.column != other.column for other in tune_on)]
    tuning = _meeting(rows, [*tune_on, *shared])
    if not tuning.any() or not (keep & ~tuning).any():
        raise InputError("The tune_on option must choose some of the rows, and leave some to report on.")
    return replace(rows, tuning=tuning).take(keep | tuning)


def also_where(given: Sequence[str], condition: str) -> dict[str, object]:
    """The where option with one more condition."""
    return {"where": [*given, condition] if given else condition}


def check_splits(rows: Rows) -> Rows:
    """Values such as test1 and test2 are one split."""
    for name in rows.schema.splits:
        values = [value for value in rows.marks[name][rows.reported].present() if fold(value) not in MISSING]
        splits = set(map(split_of, values)) - {None} or folded(values)
        if len(splits) < 2:
            continue
        if name not in rows.schema.by and all(rule.column != name for rule in rows.schema.where):
            text = (
                f"Column {quote(name)} marks rows from different splits ({listed(values)}), and pooling them "
                "would flatter the model."
            )
            values.sort(key=lambda value: split_of(value) != "test")
            given = [rule.column + rule.relation + rule.value for rule in rows.schema.where]
            raise asking([Question(text, [also_where(given, f"{name}={value}") for value in values[:3]])])
        text = (
            f"The overall figures pool the splits in column {wording.named(name)}. Rows that the model was "
            "trained or tuned on make it look better than it is."
        )
        rows = rows.noting(notice("pooled_splits", text))
    return rows
