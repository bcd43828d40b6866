"""Decide which column plays which part, from the names and the first rows."""

import re
from dataclasses import dataclass

from clfreport.errors import InputError, quote
from clfreport.inputs.conventions import Role, squash, with_role
from clfreport.inputs.roles.models import ModelColumns, find_models
from clfreport.inputs.roles.search import Search
from clfreport.inputs.roles.truth import find_truth, refuse_regression
from clfreport.inputs.spelling import has_fractions
from clfreport.inputs.table import Table
from clfreport.inputs.where import Condition, parse_conditions
from clfreport.options import Options


@dataclass(frozen=True)
class Roles:
    truth: str
    models: tuple[ModelColumns, ...]
    id: str | None
    count: str | None
    weight: str | None
    by: tuple[str, ...]
    where: tuple[Condition, ...]
    splits: tuple[str, ...]  # columns that may mark training and test rows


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


def find_roles(table: Table, options: Options, truth: str | None = None) -> Roles:
    """`truth` is the column that a truth file supplied."""
    if not len(table.head):
        raise InputError(f"{table.origin.name} has no rows, only column names.")
    given = {name: table.column(value, name) for name in ("id", "count", "weight") if (value := getattr(options, name))}
    by, where = table.columns(options.by, "by"), parse_conditions(options.where, table)
    truth = truth or (options.truth and table.column(options.truth, "truth"))
    search = Search(table, options, taken={*given.values(), *filter(None, [truth])})
    if truth in (*search.predicted, *search.scores):
        raise InputError(f"Column {quote(truth)} cannot be both the truth and the prediction.")
    truth = truth or find_truth(search, reserved={*by, *(condition.column for condition in where)})
    if has_fractions(labels := table.head_labels(truth)) and len(labels) > 20:
        raise refuse_regression(truth)
    search.claim(truth)
    models = find_models(search, truth)
    for model in models:
        search.claim(*filter(None, [model.predicted]), *(model.scores.names if model.scores else ()))
    spare = [name for name in search.free if name in table.named_columns and name not in by]
    return Roles(
        truth=truth,
        models=models,
        id=given.get("id") or _find_id(table, search.free),
        count=given.get("count") or _find_count(table, spare),
        weight=given.get("weight"),
        by=tuple(by),
        where=where,
        splits=tuple(filter(search.marks_splits, search.free)),
    )
