"""Obey the `classes` option where a row has several labels."""

from collections.abc import Callable

import numpy as np

from clfreport.data import sets
from clfreport.data.arrays import Bools, Floats, Ints, Labels
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.limits import MAX_CLASSES, check_limit
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.sets import LabelSets, Sparse
from clfreport.inputs.cells.spelling import fold, folded, is_plainly_no_class, is_whole, label_key
from clfreport.inputs.labels.classes import check_limits

MADE_UP = "(made up)"  # among the classes, it pools the short labels that are not listed
NO_LABEL, NO_ANSWER = -1, -2  # the codes of a word such as none, and of a sentence or an error


def as_sets(labels: Labels) -> LabelSets:
    if not isinstance(labels, LabelSets):
        raise InputError("Some of the files have several labels a row, and some have one. Save them alike.")
    return labels


def true_labels(rows: Rows) -> list[str]:
    """Those that occur, or that have a column or a position of their own."""
    truth, column = as_sets(rows.truth), rows.schema.truth.first
    if not truth.members.nnz:
        raise InputError(f"No row has any true label, as in {quote(column)}. Check the truth option.")
    are_positions = truth.labels == tuple(map(str, range(len(truth.labels))))
    labels = list(truth.labels) if are_positions or rows.schema.truth.classes else truth.labels_present()
    check_limits(labels, column)
    return labels


def _namer(true: list[str], order: list[str]) -> Callable[[str], str]:
    """The `classes` option names labels that are positions."""
    if not all(map(is_whole, true)) or set(true) <= set(order):
        return str
    return lambda label: order[int(label)] if label.isdigit() and int(label) < len(order) else label


class Tagging:
    def __init__(self, files: list[Rows], labels: list[str]) -> None:
        check_limit(len(labels), MAX_CLASSES, "labels", "Check the truth and predicted options.")
        true = [label for rows in files for label in true_labels(rows)]
        self.labels, self._name = labels, _namer(true, labels)
        self._codes = {label_key(label): code for code, label in enumerate(labels)}
        self._usual = folded(label for label in labels if label != MADE_UP)
        if unknown := [label for label in map(self._name, true) if label_key(label) not in self._codes]:
            raise InputError(
                f"The classes option names {len(labels)} labels, but the truth also has {listed(unknown)}."
            )

    def code(self, label: str) -> int:
        key = label_key(self._name(label))
        if key in self._codes:
            return self._codes[key]
        if fold(label) in MISSING + MISSING_OR_CLASS:
            return NO_LABEL
        return NO_ANSWER if is_plainly_no_class(fold(label), self._usual) else self._codes.get(MADE_UP, NO_ANSWER)

    def _codes_of(self, own: LabelSets) -> Ints:
        return np.array([self.code(label) for label in own.labels], int)

    def _in_order(self, cells: Sparse, codes: Ints) -> Sparse:
        if np.array_equal(codes, np.arange(len(self.labels))):
            return cells
        known = np.flatnonzero(codes >= 0)
        return (cells @ sets.from_pairs(known, codes[known], (len(codes), len(self.labels)))).sign()

    def unknown(self, labels: Labels) -> Sparse | None:
        """1 where a row says neither yes nor no to a label."""
        own = as_sets(labels)
        return None if own.unknown is None else self._in_order(own.unknown, self._codes_of(own))

    def encode(self, labels: Labels, excused: Sparse | None = None) -> tuple[Sparse, Bools]:
        """And the rows that hold something that is no label, or that lack an answer which is not `excused`."""
        own = as_sets(labels)
        codes, lacking = self._codes_of(own), self.unknown(labels)
        is_silent = own.where("".__eq__) | (own.members @ (codes == NO_ANSWER) > 0)
        if lacking is not None:
            is_silent |= sets.sizes_of(sets.without(lacking, excused)) > 0
        return self._in_order(own.members, codes), is_silent

    def scores(self, model: ModelRows) -> Floats | None:
        """One array a label, or None if some label has none. Labels that were made up get the lowest score."""
        if model.scores is None or (not model.tags and len(model.scores) == len(self.labels)):
            return model.scores
        places = {self.code(tag): at for at, tag in enumerate(model.tags or map(str, range(len(model.scores))))}
        order = [places.get(code, -1) for code, label in enumerate(self.labels) if label != MADE_UP]
        if -1 in order:
            return None
        scores = model.scores if order == list(range(len(model.scores))) else model.scores[order]
        return np.vstack([scores, scores.min(axis=0)]) if MADE_UP in self.labels else scores
