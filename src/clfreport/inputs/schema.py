"""From a complete set of options to a table's `Schema`. Nothing here guesses."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from clfreport.data.errors import InputError, quote
from clfreport.data.limits import MAX_MODELS, check_limit
from clfreport.data.options import Options
from clfreport.data.schema import Columns, Condition, ModelColumns, Schema
from clfreport.inputs.cells.columns import is_missing, is_wordy
from clfreport.inputs.cells.conditions import parse_condition
from clfreport.inputs.cells.numbers import is_vector
from clfreport.inputs.cells.rankings import holds_pairs
from clfreport.inputs.cells.spelling import fold
from clfreport.inputs.formats.table import Table

AUTO = "auto"


def conditions(table: Table, texts: tuple[str, ...], option: str) -> tuple[Condition, ...]:
    return tuple(parse_condition(text, option, table.column) for text in texts)


def by_columns(table: Table, options: Options) -> tuple[list[str], bool]:
    """The columns that the `by` option names, and whether it also asks for a search."""
    parts = [part for name in options.by for part in ([name] if table.find(name) else name.split(","))]
    named = [part for part in parts if part.strip().lower() != AUTO or table.find(part)]
    return table.columns(named, "by"), len(named) < len(parts)


def named_by(table: Table, options: Options, option: str) -> list[str]:
    """The columns that an option names."""
    value = getattr(options, option)
    return table.columns(value if isinstance(value, tuple) else [value], option)


def checked(table: Table, columns: Columns, option: str) -> Columns:
    return replace(columns, names=tuple(table.column(name, option) for name in columns.names))


def truth_columns(table: Table, options: Options) -> Columns | None:
    """Several plain names are a yes/no column for each label, and name the labels."""
    if isinstance(options.truth, Columns):
        return checked(table, options.truth, "truth")
    names = tuple(table.columns([options.truth], "truth"))
    if not names:
        return None
    return Columns(names, names if len(names) > 1 else ())


def model_columns(table: Table, options: Options) -> tuple[ModelColumns, ...]:
    """From the predicted and score options, each a dict by model or none."""
    labels, scores = (one if isinstance(one, Mapping) else {} for one in (options.predicted, options.score))
    models = []
    for name in dict.fromkeys([*scores, *labels]):
        own_labels, own_scores = labels.get(name), scores.get(name)
        if not own_labels and not own_scores:
            raise InputError(f"The model {quote(name)} needs a column in the predicted or the score option.")
        predicted = own_labels and checked(table, own_labels, "predicted")
        models.append(ModelColumns(name, predicted, own_scores and checked(table, own_scores, "score")))
    check_limit(len(models), MAX_MODELS, "models", "Choose some with the score or predicted option.")
    return tuple(models)


def _witness(table: Table, names: list[str]) -> str | None:
    """The fullest of the first few, and then the smallest, so that long texts stay unread."""
    filled = {name: np.mean(~is_missing(table.head[name])) for name in names[:20]}
    best = max(filled, key=lambda name: (filled[name].round(1), -table.head[name].nbytes), default=None)
    return best if best and filled[best] > 0.5 and not is_wordy(table.head[best]) else None


def schema_of(table: Table, options: Options, sample: pa.Table) -> Schema:
    """`sample` has some rows of the columns of scores, to show how their cells are laid out."""
    truth, models = truth_columns(table, options), model_columns(table, options)
    assert truth
    outputs = {name for model in models for name in model.columns}
    scores = (name for model in models if model.scores for name in model.scores.names)
    count, weight = table.optional(options.count, "count"), table.optional(options.weight, "weight")
    by = by_columns(table, options)[0]
    used = {*truth.names, *outputs, count, weight, *table.added_columns}
    return Schema(
        truth=truth,
        models=models,
        is_multilabel=bool(options.multilabel),
        listed_classes=frozenset(map(fold, options.class_order)),
        lists=frozenset(name for name in scores if is_vector(sample[name]) or holds_pairs(sample[name])),
        count=count,
        weight=weight,
        by=tuple(by),
        where=conditions(table, options.where, "where"),
        tune_on=conditions(table, options.tune_on, "tune_on"),
        costs={name: table.column(name, "cost") for name in options.costs or () if isinstance(name, str)},
        splits=tuple(table.columns(options.split, "split")),
        orders={name: order for name in (truth.first, *by) if (order := table.order_of(name))},
        witness=_witness(table, [name for name in table.names if name not in used]),
    )
