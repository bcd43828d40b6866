"""Decide which column plays which part, from the names and the first rows."""

import re
from collections.abc import Iterable

import pyarrow as pa

from clfreport.data.errors import InputError, quote
from clfreport.data.options import Options
from clfreport.data.schema import ORDERS, Condition, Hint, Role, Schema
from clfreport.inputs.cells.hints import hint_of
from clfreport.inputs.cells.names import recognise, squash, with_role
from clfreport.inputs.cells.spelling import ISO_DATE, has_fractions, is_number
from clfreport.inputs.formats.table import Table
from clfreport.inputs.roles.models import find_models
from clfreport.inputs.roles.search import Search
from clfreport.inputs.roles.truth import find_truth, refuse_regression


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
        hint = hint_of(name)
        first = {str(cell).lower() for cell in table.head[name][:5].to_pylist()}
        if all(re.match(r"(fold|bootstrap|resample|repeat)[ _]?\d", cell) for cell in first):
            hint = Hint.FOLD  # tidymodels calls its folds id and id2
        is_plain = not pa.types.is_nested(table.head[name].type)
        if is_plain and hint not in settled and (hint or name in table.named_columns):
            hints[name] = hint
    return hints


def _find_count(table: Table, rest: list[str]) -> str | None:
    """Only in a table that holds nothing else, since `n` or `total` may be a feature."""
    if len(rest) != 1 or not with_role(rest, Role.COUNT):
        return None
    values = table.head_numbers(rest[0])
    if values is None or (values % 1 > 0).any() or (values < 0).any():
        return None
    others = [name for name in table.named_columns if name != rest[0]]
    rows = list(zip(*(map(str, table.head[name].to_pylist()) for name in others), strict=True))
    classes = min(len(table.head_labels(name)) for name in others)
    is_tally = len(set(rows)) == len(rows) <= 4 * classes**2
    return rest[0] if is_tally or re.fullmatch("counts?|freq.*", squash(rest[0])) else None


def _conditions(texts: Iterable[str], table: Table) -> tuple[Condition, ...]:
    conditions = []
    for text in texts:
        parts = re.fullmatch(r"\s*(.+?)\s*(==|!=|>=|<=|=|>|<)\s*(.*?)\s*", text)
        if not parts:
            raise InputError(f"The where option takes a condition such as split=test, not {quote(text)}.")
        column, relation, value = parts[1], parts[2], parts[3].strip("'\"")
        if relation in ORDERS and not is_number(value) and not ISO_DATE.fullmatch(value):
            raise InputError(f"The where option {quote(text)} needs a number, or a date such as 2026-03-31.")
        conditions.append(Condition(table.column(column, "where"), relation, value))
    return tuple(conditions)


def find_schema(table: Table, options: Options) -> Schema:
    if not len(table.head):
        raise InputError(f"{table.origin.name} has no rows, only column names.")
    asked = {"id": options.id, "count": options.count, "weight": options.weight, "truth": options.truth}
    asked["cluster"] = None if str(options.cluster).lower() == "none" else options.cluster
    given = {option: table.column(name, option) for option, name in asked.items() if name}
    by, where = table.columns(options.by, "by"), _conditions(options.where, table)
    given_hints = _given_hints(table, options)
    search = Search(table, options, taken={*given.values(), *given_hints})
    reasons = dict.fromkeys([*given.values(), *given_hints, *search.predicted, *search.scores], "as given")
    truth = given.get("truth")
    if truth in (*search.predicted, *search.scores):
        raise InputError(f"Column {quote(truth)} cannot be both the truth and the prediction.")
    truth = truth or find_truth(search, reserved={*by, *(condition.column for condition in where)})
    if has_fractions(table.head_labels(truth)) and len(table.head_labels(truth)) > 20:
        raise refuse_regression(truth)
    search.claim(truth)
    models = find_models(search, truth)
    for model in models:
        search.claim(*filter(None, [model.predicted]), *(model.scores.names if model.scores else ()))
    spare = [name for name in search.free if name in table.named_columns and name not in by]
    count = given.get("count") or _find_count(table, spare)
    splits = tuple(filter(search.marks_splits, search.free))
    search.claim(*filter(None, [count]), *splits)
    hints = _hints(table, search.free, options) | given_hints
    ids = [name for name in with_role(search.free, Role.ID) if hints.get(name) is Hint.CASE]
    id_name = given.get("id") or (ids[0] if len(ids) == 1 else None)
    cluster = given.get("cluster")
    for name, hint in ((cluster, Hint.PERSON), (id_name, Hint.CASE)):
        if name:
            hints.setdefault(name, Hint.PERSON if hint_of(name) is Hint.PERSON else hint)
    for name in set(table.names).difference(search.free, reasons):
        reasons[name] = "by its name" if recognise(name).role else "by its values"
    return Schema(truth, models, id_name, count, given.get("weight"), cluster, tuple(by), where, splits, hints, reasons)
