"""Decide which column plays which part, from the names and the first rows."""

import re
from collections.abc import Iterable

from clfreport.data.errors import InputError, quote
from clfreport.data.options import Options
from clfreport.data.schema import ORDERS, Condition, Role, Schema
from clfreport.inputs.cells.names import recognise, squash, with_role
from clfreport.inputs.cells.spelling import ISO_DATE, has_fractions, is_number
from clfreport.inputs.formats.table import Table
from clfreport.inputs.roles.models import find_models
from clfreport.inputs.roles.search import Search
from clfreport.inputs.roles.truth import find_truth, refuse_regression


def _find_id(table: Table, rest: list[str]) -> str | None:
    """tidymodels calls its folds `id`."""
    ids = with_role(rest, Role.ID)
    are_folds = len(ids) == 1 and all(re.match("fold|boot|resample|repeat", v) for v in table.head_labels(ids[0]))
    return ids[0] if len(ids) == 1 and not are_folds else None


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
    given = {option: table.column(name, option) for option, name in asked.items() if name}
    by, where = table.columns(options.by, "by"), _conditions(options.where, table)
    search = Search(table, options, taken=set(given.values()))
    reasons = dict.fromkeys([*given.values(), *search.predicted, *search.scores], "as given")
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
    id_name = given.get("id") or _find_id(table, search.free)
    count = given.get("count") or _find_count(table, spare)
    splits = tuple(filter(search.marks_splits, search.free))
    search.claim(*filter(None, [id_name, count]), *splits)
    for name in set(table.names).difference(search.free, reasons):
        reasons[name] = "by its name" if recognise(name).role else "by its values"
    return Schema(truth, models, id_name, count, given.get("weight"), tuple(by), where, splits, reasons)
