"""Read the columns that have a role into arrays."""

from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import pyarrow as pa

from clfreport.arrays import Bools, Floats, Index, Ints
from clfreport.errors import InputError, quote
from clfreport.inputs import cells
from clfreport.inputs.cells import Labels
from clfreport.inputs.limits import MAX_CLASSES, MAX_LABEL_CHARACTERS, check_limit
from clfreport.inputs.predictions import Sizes
from clfreport.inputs.roles import Roles
from clfreport.inputs.roles.models import ModelColumns
from clfreport.inputs.roles.scores import ScoreColumns, single
from clfreport.inputs.spelling import folded, has_fractions
from clfreport.inputs.table import Kind, Table, Wanted


@dataclass(frozen=True)
class ModelRows:
    columns: ModelColumns
    predicted: Labels | None = None
    scores: Floats | None = None  # one array a column
    tags: tuple[str, ...] = ()  # the class that each array's name gives
    top: Ints | None = None  # in place of one score a class: which was highest, or -1
    binned: Bools | None = None

    def take(self, rows: Index) -> "ModelRows":
        parts = {name: getattr(self, name) for name in ("predicted", "top", "binned")}
        kept = {name: part[rows] for name, part in parts.items() if part is not None}
        return replace(self, scores=None if self.scores is None else self.scores[:, rows], **kept)


@dataclass(frozen=True)
class Rows:
    """One table's rows as they were written, before any label is understood."""

    roles: Roles
    truth: Labels
    models: tuple[ModelRows, ...]
    sizes: Sizes | None = None
    ids: pa.ChunkedArray | None = None
    by: dict[str, pa.ChunkedArray] = field(default_factory=dict)
    splits: dict[str, Labels] = field(default_factory=dict)
    repeats: bool = False  # the same cases as the Rows before, counted for another model

    def take(self, rows: Index) -> "Rows":
        if rows.dtype == bool and rows.all():
            return self
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        return replace(
            self,
            truth=self.truth[positions],
            models=tuple(model.take(positions) for model in self.models),
            sizes=self.sizes.take(positions) if self.sizes else None,
            ids=None if self.ids is None else self.ids.take(positions),
            by={name: column.take(positions) for name, column in self.by.items()},
            splits={name: labels[positions] for name, labels in self.splits.items()},
        )

    def cases(self, rows: Bools) -> int:
        return int(np.count_nonzero(rows) if self.sizes is None else self.sizes.cases[rows].sum())


def check_labels(labels: Labels, name: str) -> Labels:
    remedy = "If it holds no classes, name the right column with the truth, predicted or score option."
    if len(labels.names) > 2 * MAX_CLASSES:  # spellings may yet merge
        check_limit(len(labels.present()), MAX_CLASSES, f"classes in column {quote(name)}", remedy)
    longest = max(map(len, labels.names), default=0)
    check_limit(longest, MAX_LABEL_CHARACTERS, f"characters in a cell of column {quote(name)}", remedy)
    return labels


def bad_sizes(roles: Roles) -> InputError:
    rules = [f"a whole number in column {quote(roles.count)}"] * bool(roles.count)
    rules += [f"a number in column {quote(roles.weight)}"] * bool(roles.weight)
    return InputError(
        f"Every row needs {' and '.join(rules)}, neither missing nor negative. "
        "Correct the rows, or change the count or weight option."
    )


def where_mask(roles: Roles, labels: dict[str, Labels]) -> Bools:
    keep: Bools = reduce(np.logical_and, (rule.mask(labels[rule.column]) for rule in roles.where))
    if not keep.any():
        raise InputError("Together, the where conditions leave no rows.")
    return keep


def _score_kinds(scores: ScoreColumns | None) -> Wanted:
    return dict.fromkeys(scores.names, Kind.TEXT if scores.is_vector else Kind.NUMBER) if scores else {}


def _read_model(table: Table, columns: ModelColumns) -> ModelRows:
    predicted = None
    if name := columns.predicted:
        column = table.take(name, Kind.LABEL)
        predicted = cells.to_labels(column, name)
        began_whole = table.head_labels(name) <= {"0", "1"}
        if not columns.scores and began_whole and has_fractions(folded(predicted.names[:1000])):
            as_scores = ModelColumns(columns.name, None, single(table, name))
            return ModelRows(as_scores, scores=cells.to_numbers(column, name)[None])
        check_labels(predicted, name)
    if not (found := columns.scores):
        return ModelRows(columns, predicted)
    first = found.names[0]
    if found.is_vector:
        return ModelRows(columns, predicted, *cells.to_vectors(table.take(first, Kind.TEXT), first))
    scores = cells.to_numbers(table.take(first, Kind.NUMBER), first)[None]
    if len(found.names) > 1:
        scores = np.resize(scores, (len(found.names), scores.size))
        for position, other in enumerate(found.names[1:], 1):
            scores[position] = cells.to_numbers(table.take(other, Kind.NUMBER), other)
    return ModelRows(columns, predicted, scores, found.tags)


def _read_sizes(table: Table, roles: Roles, rows: int) -> Sizes | None:
    if not roles.count and not roles.weight:
        return None
    cases, weight = (
        cells.to_numbers(table.take(name, Kind.NUMBER), name) if name else np.ones(rows)
        for name in (roles.count, roles.weight)
    )
    return Sizes(cases, cases * weight, cases * weight * weight) if roles.weight else Sizes(cases, cases, cases)


def _spacer_rows(table: Table, rows: Rows, wanted: Wanted) -> Bools:
    """Rows with nothing in them, which are no cases and so are not counted as left out."""
    blank: Bools = rows.truth.map([not name.strip() for name in rows.truth.names], bool)
    if blank.any():
        others = [name for name in table.names if name not in wanted and name != rows.roles.truth][:5]
        witnesses = dict.fromkeys([*wanted, *others][:20], Kind.TEXT)
        table.fetch(witnesses)
        for name in witnesses:
            blank &= cells.is_blank(table.take(name, Kind.TEXT))
    return blank


def read_rows(table: Table, roles: Roles) -> Rows:
    filters = [rule.column for rule in roles.where]
    wanted = dict.fromkeys([*roles.by, *filter(None, [roles.id])], Kind.TEXT)
    wanted |= dict.fromkeys([*filters, *roles.splits, roles.truth], Kind.LABEL)
    wanted |= dict.fromkeys(filter(None, [roles.count, roles.weight]), Kind.NUMBER)
    for model in roles.models:
        wanted |= ({model.predicted: Kind.LABEL} if model.predicted else {}) | _score_kinds(model.scores)
    table.fetch(wanted)
    marks = {name: cells.to_labels(table.take(name, Kind.LABEL), name) for name in {*filters, *roles.splits}}
    truth = check_labels(cells.to_labels(table.take(roles.truth, Kind.LABEL), roles.truth), roles.truth)
    rows = Rows(
        roles,
        truth,
        tuple(_read_model(table, model) for model in roles.models),
        _read_sizes(table, roles, len(truth.codes)),
        cells.to_ids(table.take(roles.id, Kind.TEXT)) if roles.id else None,
        {name: cells.plain(table.take(name, Kind.TEXT)) for name in roles.by},
        {name: marks[name] for name in roles.splits},
    )
    pa.default_memory_pool().release_unused()
    keep = ~_spacer_rows(table, rows, wanted)
    rows = rows.take(keep & where_mask(roles, marks) if filters else keep)
    if (sizes := rows.sizes) and not ((sizes.cases % 1 == 0) & (sizes.cases >= 0) & (sizes.mass >= 0)).all():
        raise bad_sizes(roles)
    return rows
