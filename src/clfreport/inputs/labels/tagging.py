"""One list of labels for all the files, where a row has several."""

from collections.abc import Callable

import numpy as np

from clfreport.data import sets, wording
from clfreport.data.arrays import Bools, Floats, Ints, Labels
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.limits import MAX_CLASSES, check_limit
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS
from clfreport.data.options import Options
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.sets import LabelSets, Sparse
from clfreport.inputs.cells.spelling import fold, folded, is_whole, label_key
from clfreport.inputs.labels.answers import OFTEN, RARE_CLASS, is_plainly_no_class
from clfreport.inputs.labels.vocabulary import check_limits

MADE_UP = "(made up)"
NO_LABEL, NO_ANSWER = -1, -2  # the codes of a word such as none, and of a sentence or an error


def as_sets(labels: Labels) -> LabelSets:
    if not isinstance(labels, LabelSets):
        raise InputError("Some of the files have several labels a row, and some have one. Save them alike.")
    return labels


def _namer(files: list[Rows], order: list[str]) -> Callable[[str], str]:
    """The `classes` option names labels that are positions."""
    true = {label for rows in files for label in as_sets(rows.truth).labels if label}
    if not order or not all(map(is_whole, true)) or true <= set(order):
        return str
    return lambda label: order[int(label)] if label.isdigit() and int(label) < len(order) else label


def _true_labels(rows: Rows) -> list[str]:
    """Those that occur, or that have a column or a position of their own."""
    truth = as_sets(rows.truth)
    if not truth.members.nnz:
        raise InputError(f"No row has any true label, as in {quote(rows.schema.truth)}. Check the truth option.")
    are_positions = truth.labels == tuple(map(str, range(len(truth.labels))))
    return list(truth.labels) if are_positions or rows.schema.sets[rows.schema.truth].tags else truth.labels_present()


class Tagging:
    """A label that is never true stays if it could be one, by the rule for classes. The rest are pooled, unnamed."""

    def __init__(self, files: list[Rows], options: Options) -> None:
        self._declared, self._name = options.class_order, _namer(files, options.class_order)
        true = [self._name(label) for rows in files for label in _true_labels(rows)]
        check_limits(true, files[0].schema.truth)
        scored = [self._name(tag) for rows in files for model in rows.models for tag in model.tags]
        known: dict[str, str] = {}
        for label in self._declared or [*true, *scored]:
            known.setdefault(label_key(label), label)
        if unknown := [label for label in true if label_key(label) not in known]:
            raise InputError(f"The classes option names {len(known)} labels, but the truth also has {listed(unknown)}.")
        kept, made_up = ({}, set()) if self._declared else self._strays(files, known)
        self.labels = list((known | kept).values())
        if not self._declared and not files[0].schema.sets[files[0].schema.truth].tags:
            self.labels.sort(key=wording.natural_order)
        check_limit(len(self.labels), MAX_CLASSES, "labels", "Check the truth and predicted options.")
        self._codes = {label_key(label): code for code, label in enumerate(self.labels)}
        self._codes |= dict.fromkeys(made_up, len(self.labels))
        self.labels += [MADE_UP] if made_up else []

    def _strays(self, files: list[Rows], known: dict[str, str]) -> tuple[dict[str, str], set[str]]:
        """The keys of labels that are only predicted: those that keep their names, and those that were made up."""
        look = folded(known.values())
        rarest = min(min(np.unique(as_sets(rows.truth).members.indices, return_counts=True)[1]) for rows in files)
        kept, seen = dict[str, str](), set[str]()
        for said in (as_sets(labels) for rows in files for labels in rows.predicted.values()):
            names = list(map(self._name, said.labels))
            is_stray = np.array(
                [label_key(n) not in known and fold(n) not in MISSING + MISSING_OR_CLASS for n in names], bool
            )
            is_junk = np.array(
                [stray and is_plainly_no_class(fold(n), look) for n, stray in zip(names, is_stray, strict=True)], bool
            )
            cases = (said.members @ is_junk == 0) @ said.members  # the rest of a sentence is no label either
            for at in np.flatnonzero(is_stray & (cases > 0)):
                seen.add(label_key(names[at]))
                if rarest < RARE_CLASS or cases[at] >= min(rarest, OFTEN * len(said.codes)):
                    kept.setdefault(label_key(names[at]), names[at])
        return kept, seen - kept.keys()

    def code(self, label: str) -> int:
        is_nothing = fold(label) in MISSING + MISSING_OR_CLASS
        return self._codes.get(label_key(self._name(label)), NO_LABEL if is_nothing else NO_ANSWER)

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
        if model.scores is None or (not model.tags and len(model.scores) == len(self._declared)):
            return model.scores
        places = {self.code(tag): at for at, tag in enumerate(model.tags or map(str, range(len(model.scores))))}
        order = [places.get(code, -1) for code, label in enumerate(self.labels) if label != MADE_UP]
        if -1 in order:
            return None
        scores = model.scores if order == list(range(len(model.scores))) else model.scores[order]
        return np.vstack([scores, scores.min(axis=0)]) if MADE_UP in self.labels else scores
