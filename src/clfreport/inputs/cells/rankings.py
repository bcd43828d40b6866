"""Ranked predictions. Every way of saving one is read into labels with scores, best first."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfreport.data.arrays import Floats, Ints, Labels, code_type, occurrence
from clfreport.data.errors import InputError, quote
from clfreport.data.limits import MAX_CLASSES, check_limit
from clfreport.data.numerals import MISSING, any_match
from clfreport.inputs.cells.columns import is_text, plain, to_labels
from clfreport.inputs.cells.numbers import number_lists, to_numbers
from clfreport.inputs.cells.sets import as_lists, separator_in
from clfreport.inputs.cells.spelling import fold

_PRINTED_PAIRS = r"""^\s*(\[?\s*\{[^{}]*:|\[\s*[(\[]\s*["'\d])"""


class Ranking(NamedTuple):
    """One array a rank. The last name is empty, and stands where a row has fewer."""

    codes: Ints
    names: tuple[str, ...]
    scores: Floats | None

    @property
    def labels(self) -> tuple[Labels, ...]:
        return tuple(Labels(codes, self.names) for codes in self.codes)

    @property
    def lengths(self) -> Ints:
        return np.count_nonzero(self.codes < len(self.names) - 1, axis=0)

    @property
    def is_complete(self) -> bool:
        """Whether each row that has a prediction scores every class."""
        classes = len(self.names) - 1
        return self.scores is not None and classes > 1 and bool(np.isin(self.lengths, (0, classes)).all())

    def by_class(self) -> Floats:
        """One array for each name but the empty one. What a row leaves out is as low as any score, or 0."""
        assert self.scores is not None
        rows = np.arange(self.codes.shape[1])
        scores = np.full((len(self.names), len(rows)), np.fmin.reduce(self.scores, None, initial=0))
        scores[self.codes, rows] = self.scores
        scores[:, self.lengths == 0] = np.nan
        return scores[:-1]


def _ranked(rows: Ints, items: Labels, scores: Floats | None, length: int) -> Ranking:
    """From each item's row, label and score. A row that lacks a score keeps its order."""
    names = dict.fromkeys(name.strip() for name in items.present() if fold(name) not in MISSING)
    places = {name: code for code, name in enumerate(names)}
    codes = items.map([places.get(name.strip(), -1) for name in items.names], np.int32)
    falling = np.zeros(len(rows))
    if scores is not None:
        lacks_a_score = np.bincount(rows, np.isnan(scores) & (codes >= 0), length) > 0
        falling = np.where(lacks_a_score[rows], 0, -scores)
    order = np.lexsort((falling, rows))
    order = order[codes[order] >= 0]
    ranks = occurrence(rows[order])
    depth = int(ranks.max(initial=0)) + 1
    check_limit(depth, MAX_CLASSES, "ranked labels in a row", "Save only the best few.")
    ranked_codes = np.full((depth, length), len(names), code_type(len(names)))
    ranked_codes[ranks, rows[order]] = codes[order]
    if scores is None:
        return Ranking(ranked_codes, (*names, ""), None)
    ranked_scores = np.full((depth, length), np.nan)
    ranked_scores[ranks, rows[order]] = scores[order]
    return Ranking(ranked_codes, (*names, ""), ranked_scores)


def from_columns(labels: Sequence[Labels], scores: Floats | None) -> Ranking:
    """From a column a rank."""
    length = len(labels[0].codes)
    starts = np.cumsum([0, *(len(one.names) for one in labels[:-1])])
    codes = np.concatenate([one.codes + start for one, start in zip(labels, starts, strict=True)])
    items = Labels(codes, tuple(name for one in labels for name in one.names))
    return _ranked(np.tile(np.arange(length), len(labels)), items, None if scores is None else scores.ravel(), length)


def from_class_scores(scores: Floats, classes: Sequence[str]) -> Ranking:
    """From a column a class, where each row fills only its best few."""
    codes, rows = np.nonzero(~np.isnan(scores))
    return _ranked(rows, Labels(codes, tuple(classes)), scores[codes, rows], scores.shape[1])


def _rows_of(lists: pa.ChunkedArray) -> Ints:
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    return np.repeat(np.arange(len(lists)), lengths)


def from_lists(labels: pa.ChunkedArray, scores: pa.ChunkedArray | None, name: str) -> Ranking:
    """From a list of labels in each cell, and perhaps a list of their scores."""
    cells = () if pa.types.is_nested(labels.type) else to_labels(labels, name).names
    lists, places = as_lists(labels, name, separator_in(cells, spaces_join_words=True))
    lists = lists if isinstance(places, slice) else lists.take(places)
    rows, values = _rows_of(lists), None
    if scores is not None:
        numbers = number_lists(plain(scores))
        if not np.array_equal(rows, _rows_of(numbers)):
            raise InputError(f"The lists in column {quote(name)} need one score for each label. Correct the rows.")
        values = to_numbers(pc.list_flatten(numbers), name)
    return _ranked(rows, to_labels(pc.list_flatten(lists), name), values, len(labels))


def holds_pairs(column: pa.ChunkedArray) -> bool:
    """Whether each cell names the classes of its scores: as a mapping, or as a list of records or of pairs."""
    column = plain(column)
    if is_text(column):
        return any_match(column, _PRINTED_PAIRS) and not any_match(column, r"^\s*(\{\W*type\W|\[\[[^'\"]*\]\]\s*$)")
    return pa.types.is_map(column.type) or pa.types.is_struct(getattr(column.type, "value_type", pa.null()))


def _parsed(cell: str) -> Any:
    text = re.sub(r"np\.\w+\(([^)]*)\)", r"\1", cell)
    with suppress(ValueError):
        return json.loads(text)
    return ast.literal_eval(text.strip())


def _pairs_in(cell: Any) -> list[tuple[str, float]]:
    if isinstance(cell, dict):
        is_one_record = any(isinstance(value, str) for value in cell.values())
        cell = [cell] if is_one_record else list(cell.items())
    pairs = []
    for item in cell or ():
        parts = list(item.values() if isinstance(item, dict) else item)
        label = next((part for part in parts if isinstance(part, str)), parts[0])
        score = next((part for part in parts if isinstance(part, float)), parts[-1])
        pairs.append((str(label), float(score)))
    return pairs


def from_pairs(column: pa.ChunkedArray, name: str) -> Ranking:
    column = plain(column)
    cells = column.to_pylist()
    try:
        if is_text(column):
            cells = [None if fold(cell or "") in MISSING else _parsed(cell) for cell in cells]
        pairs = list(map(_pairs_in, cells))
    except ValueError, SyntaxError, TypeError, IndexError:
        raise InputError(
            f"Column {quote(name)} should hold labels with their scores in every row. "
            "Correct it, or name another column with the score option."
        ) from None
    rows = np.repeat(np.arange(len(pairs)), list(map(len, pairs)))
    items = to_labels(pa.chunked_array([[label for own in pairs for label, _ in own]], pa.string()), name)
    return _ranked(rows, items, np.array([score for own in pairs for _, score in own], float), len(pairs))
