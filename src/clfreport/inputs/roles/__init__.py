"""Decide which column plays which part: names propose, and the values confirm or rule out."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from clfreport.data.errors import InputError, quote
from clfreport.data.limits import MAX_MODELS, check_limit
from clfreport.data.options import Options
from clfreport.data.schema import GIVEN, GUESSED, NAMED, Hint, Role, Schema
from clfreport.inputs.cells.columns import is_missing, is_text, is_wordy, plain
from clfreport.inputs.cells.conditions import parse_condition
from clfreport.inputs.cells.hints import ID_WORDS, hint_of
from clfreport.inputs.cells.names import SPLIT_FLAGS, Meaning, recognise, split_of, squash, words
from clfreport.inputs.formats.folder import PART
from clfreport.inputs.formats.table import Table
from clfreport.inputs.roles.features import searchable
from clfreport.inputs.roles.label_sets import Cells, find_label_sets, narrowed
from clfreport.inputs.roles.truth import find_reading, names_of_codes


def _given_hints(table: Table, options: Options) -> dict[str, Hint]:
    models = table.columns([name for name in options.model if name.lower() != "none"], "model")
    folds = table.columns([name for name in options.fold if name.lower() != "none"], "fold")
    return dict.fromkeys(models, Hint.MODEL) | dict.fromkeys(folds, Hint.FOLD)


def _hints(table: Table, names: list[str], options: Options) -> dict[str, Hint | None]:
    """An option replaces the search for its kind of column."""
    settled = [Hint.MODEL, Hint.METHOD] if options.model else []
    settled += [Hint.FOLD, Hint.SEED, Hint.RUN] if options.fold else []
    hints: dict[str, Hint | None] = {}
    for name in names:
        hint = None if name == PART else hint_of(name)
        first = {str(cell).lower() for cell in table.head[name][:5].to_pylist()}
        if all(re.match(r"(fold|bootstrap|resample|repeat)[ _]?\d", cell) for cell in first):
            hint = Hint.FOLD  # tidymodels calls its folds id and id2
        is_plain = not pa.types.is_nested(table.head[name].type)
        if is_plain and hint not in settled and (hint or name in table.named_columns or name == PART):
            hints[name] = hint
    return hints


def _find_count(table: Table, rest: list[str]) -> str | None:
    """Only in a table that holds nothing else, since `n` or `total` may be a feature."""
    if len(rest) != 1 or recognise(rest[0]) != Meaning(Role.COUNT):
        return None
    values = table.head_numbers(rest[0])
    if values is None or (values % 1 > 0).any() or (values < 0).any():
        return None
    others = [name for name in table.named_columns if name != rest[0]]
    rows = list(zip(*(map(str, table.head[name].to_pylist()) for name in others), strict=True))
    classes = min(len(table.head_labels(name)) for name in others)
    is_tally = len(set(rows)) == len(rows) <= 4 * classes**2
    return rest[0] if is_tally or re.fullmatch("counts?|freq.*", squash(rest[0])) else None


def _marks_splits(table: Table, name: str) -> bool:
    first = plain(table.head[name][:20])
    marked = [split_of(value) for value in set(first.drop_null().to_pylist()) if value] if is_text(first) else []
    return squash(name) in SPLIT_FLAGS or 2 * sum(map(bool, marked)) > len(marked)


def _witness(table: Table, names: list[str]) -> str | None:
    """The fullest of the first few, and then the smallest, so that long texts stay unread."""
    filled = {name: np.mean(~is_missing(table.head[name])) for name in names[:20] if name != PART}
    best = max(filled, key=lambda name: (filled[name].round(1), -table.head[name].nbytes), default=None)
    return best if best and filled[best] > 0.5 and not is_wordy(table.head[best]) else None


def find_schema(table: Table, options: Options, cells: Cells | None = None) -> Schema:
    if not len(table.head):
        raise InputError(f"{table.origin.name} has no rows, only column names.")
    asked = {"id": options.id, "count": options.count, "weight": options.weight}
    asked["cluster"] = None if str(options.cluster).lower() == "none" else options.cluster
    given = {option: table.column(name, option) for option, name in asked.items() if name}
    outputs = [*table.columns(options.predicted, "predicted"), *table.columns(options.score, "score")]
    truths = table.columns(filter(None, [options.truth]), "truth")
    if both := [name for name in truths if name in outputs]:
        raise InputError(f"Column {quote(both[0])} cannot be both the truth and the prediction.")
    named = [part for name in options.by for part in ([name] if table.find(name) else name.split(","))]
    searches = [name for name in named if name.strip().lower() == "auto" and not table.find(name)]
    by = table.columns([name for name in named if name not in searches], "by")
    where = tuple(parse_condition(text, "where", table.column) for text in options.where)
    tune_on = tuple(parse_condition(text, "tune_on", table.column) for text in options.tune_on)
    costs = {name: table.column(name, "cost") for name in options.costs or () if isinstance(name, str)}
    given_hints = _given_hints(table, options)
    reasons = dict.fromkeys([*given.values(), *truths, *given_hints, *outputs], GIVEN)
    free = [name for name in table.names if name not in reasons]
    reserved = {*by, *(rule.column for rule in where + tune_on), *costs.values()}
    reading = find_label_sets(table, options, [name for name in free if name not in reserved], truths, cells)
    reading = reading or find_reading(table, options, free, next(iter(truths), None), reserved)
    for name in (reading.truth, *(name for columns in reading.sets.values() for name in columns.names)):
        reasons.setdefault(name, reading.reason)
    models = reading.models
    check_limit(len(models), MAX_MODELS, "models", "Choose some with the score or predicted option.")
    if len({model.name for model in models}) < len(models):
        models = [replace(model, name=model.columns[0]) for model in models]
    for model in models:
        for name in model.columns:
            reasons.setdefault(name, NAMED if recognise(name).role or name != model.name else GUESSED)
    if reading.sets and options.positive:
        reading = narrowed(reading._replace(models=models), options.positive)
        models = reading.models
    free = [name for name in free if name not in reasons]
    names = None if reading.sets else names_of_codes(table, reading.truth, free)
    count = given.get("count") or _find_count(
        table, [name for name in free if name in table.named_columns and name not in by]
    )
    splits = tuple(name for name in free if _marks_splits(table, name))
    hints = _hints(table, [name for name in free if name not in (count, names, *splits)], options) | given_hints
    ids = [name for name, hint in hints.items() if hint is Hint.CASE and ID_WORDS.intersection(words(name))]
    id_name, cluster = given.get("id") or (ids[0] if len(ids) == 1 else None), given.get("cluster")
    for key, hint in ((cluster, Hint.PERSON), (id_name, Hint.CASE)):
        if key:
            hints.setdefault(key, Hint.PERSON if hint_of(key) is Hint.PERSON else hint)
    weight = given.get("weight")
    orders = {name: order for name in (reading.truth, *by) if (order := table.order_of(name))}
    return Schema(
        reading.truth,
        tuple(models),
        id_name,
        count,
        weight,
        cluster,
        tuple(by),
        where,
        tune_on,
        costs,
        tuple(searchable(table, [n for n in free if n not in (count, names, *splits)], hints) if searches else ()),
        splits,
        names,
        hints,
        reasons,
        orders,
        reading.sets,
        _witness(table, [name for name in free if name not in (count, names)]),
    )
