"""Rows that have several labels each: one list of labels for all of them, and each model in its terms."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from clfreport.data import sets, wording
from clfreport.data.arrays import Bools, Floats, Labels, code_type
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.limits import MAX_CLASSES, check_limit
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS
from clfreport.data.options import DEFAULT_THRESHOLDS, Options, ScoreKind
from clfreport.data.predictions import Model, Remarks, Sample, Target, notice
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.schema import Role, SetColumns
from clfreport.data.sets import LabelSets, Sparse
from clfreport.inputs.cells.spelling import fold, folded, is_whole
from clfreport.inputs.labels.answers import is_plainly_no_class, rows_to_drop
from clfreport.inputs.labels.models import DESCRIPTIONS, Encoded, check_threshold, unused_scores, with_scores
from clfreport.inputs.labels.scores import Scores, with_kind
from clfreport.inputs.labels.target import as_given, refuse_binary_options
from clfreport.inputs.labels.vocabulary import check_limits

NO_CLASS = "no answer"


def _sets(labels: Labels) -> LabelSets:
    if not isinstance(labels, LabelSets):
        raise InputError("Some of the files have several labels a row, and some have one. Save them alike.")
    return labels


def _namer(files: list[Rows], order: list[str]) -> Callable[[str], str]:
    """The `classes` option names labels that are positions."""
    true = {label for rows in files for label in _sets(rows.truth).labels if label}
    if not order or not all(map(is_whole, true)) or true <= set(order):
        return str
    return lambda label: order[int(label)] if label.isdigit() and int(label) < len(order) else label


def _own_labels(labels: LabelSets, columns: SetColumns) -> list[str]:
    """Those that occur, or that have a column or a position of their own."""
    is_dense = columns.tags or labels.labels == tuple(map(str, range(len(labels.labels))))
    return list(labels.labels) if is_dense else labels.labels_present()


class Tagging:
    """The labels of all the files. One that is only predicted stays, unless it is plainly no label."""

    def __init__(self, files: list[Rows], options: Options) -> None:
        self._name = _namer(files, order := options.class_order)
        true = [
            self._name(label)
            for rows in files
            for label in _own_labels(_sets(rows.truth), rows.schema.sets[rows.schema.truth])
        ]
        if not all(_sets(rows.truth).members.nnz for rows in files):
            raise InputError(
                f"No row has any true label, as in {quote(files[0].schema.truth)}. Check the truth option."
            )
        check_limits(true, files[0].schema.truth)
        self._is_declared, true_keys = bool(order), set(map(_key, true))
        if order and (unknown := [label for label in true if _key(label) not in set(map(_key, order))]):
            raise InputError(f"The classes option names {len(order)} labels, but the truth also has {listed(unknown)}.")
        scored = [self._name(tag) for rows in files for model in rows.models for tag in model.tags]
        said = {
            self._name(label)
            for rows in files
            for one in rows.predicted.values()
            for label in _sets(one).labels_present()
        }
        strays = sorted(label for label in said if _key(label) not in true_keys and fold(label) not in MISSING_OR_CLASS)
        look = folded(true)
        strays = [label for label in strays if not is_plainly_no_class(fold(label), look)]
        names = {_key(label): label for label in reversed([*true, *scored, *strays])}
        has_columns = bool(files[0].schema.sets[files[0].schema.truth].tags)
        found = dict.fromkeys(names[_key(label)] for label in (*true, *scored, *strays))
        self.labels = order or (list(found) if has_columns else sorted(found, key=wording.natural_order))
        check_limit(len(self.labels), MAX_CLASSES, "labels", "Check the truth and predicted options.")
        self._codes = {_key(label): code for code, label in enumerate(self.labels)}

    def code(self, label: str) -> int:
        """-1 for a word such as none, and -2 for anything else that is no label."""
        return self._codes.get(_key(self._name(label)), -1 if fold(label) in MISSING + MISSING_OR_CLASS else -2)

    def encode(self, labels: Labels) -> tuple[Sparse, Bools]:
        """And the rows that are unknown, or hold something that is no label."""
        own = _sets(labels)
        codes = np.array([self.code(label) for label in own.labels], int)
        is_silent = own.where("".__eq__) | (own.members @ (codes == -2) > 0)
        if np.array_equal(codes, np.arange(len(self.labels))):
            return own.members, is_silent
        known = np.flatnonzero(codes >= 0)
        return (own.members @ sets.from_pairs(known, codes[known], (len(codes), len(self.labels)))).sign(), is_silent

    def scores(self, model: ModelRows) -> Floats | None:
        """One array a label, or None if some label has none."""
        if model.scores is None:
            return None
        tags = model.tags or map(str, range(len(model.scores)))
        places = {self.code(tag): at for at, tag in enumerate(tags)}
        if not model.tags and len(model.scores) == len(self.labels) and self._is_declared:
            return model.scores
        if not places.keys() >= set(range(len(self.labels))):
            return None
        order = [places[code] for code in range(len(self.labels))]
        return model.scores if order == list(range(len(model.scores))) else model.scores[order]


def _key(label: str) -> str:
    """Column names often have _ where a label has a space."""
    return re.sub(r"(?<=.)[\s_-]+", "", fold(label))


def _one_each(files: list[Rows]) -> bool:
    counts = [(sets.sizes_of(_sets(rows.truth).members), rows.predicted.values()) for rows in files]
    return all(
        (true == 1).all() and all(sets.sizes_of(_sets(one).members).max() <= 1 for one in said) for true, said in counts
    )


def _as_classes(rows: Rows, tagging: Tagging, positive: str | None) -> Rows:
    names = tagging.labels if positive is None else [f"not {positive}", positive]

    def convert(labels: Labels) -> Labels:
        members, is_silent = tagging.encode(labels)
        if positive is None:
            codes = np.where(sets.sizes_of(members) > 0, members @ np.arange(len(names)), len(names))
        else:
            codes = members @ (np.array(tagging.labels) == positive)
        codes = np.where(labels.where("".__eq__), len(names) + 1, np.where(is_silent, len(names), codes))
        return Labels(codes.astype(code_type(len(names) + 1)), (*names, NO_CLASS, ""))

    def each(model: ModelRows) -> ModelRows:
        scores, tags = tagging.scores(model), tuple(tagging.labels)
        if scores is not None and positive is not None:
            scores, tags = scores[tags.index(positive)][None], (positive,)
        if scores is None and model.predicted is None:
            raise _no_scores(model, tagging)
        predicted = model.predicted and convert(model.predicted)
        return replace(model, predicted=predicted, scores=scores, tags=() if scores is None else tags)

    return replace(rows, truth=convert(rows.truth), models=tuple(map(each, rows.models)))


def as_single_labels(files: list[Rows], options: Options) -> tuple[list[Rows], Options] | None:
    """For one label against the rest, and for sets that always hold one label, as one-hot columns do."""
    tagging = Tagging(files, options)
    one_each = _one_each(files) and len(tagging.labels) > 1
    if not one_each and options.positive is None and len(tagging.labels) > 1:
        return None
    positive = None if one_each else as_given(options.positive or tagging.labels[0], tagging.labels)
    classes = (f"not {positive}", positive) if positive else tuple(tagging.labels)
    options = replace(options, positive=positive or options.positive, classes=classes)
    return [_as_classes(rows, tagging, positive) for rows in files], options


def _no_scores(model: ModelRows, tagging: Tagging) -> InputError:
    assert model.columns.scores
    return InputError(
        f"Cannot find a score for each of the labels {listed(tagging.labels, 6)} in "
        f"{listed(model.columns.scores.names, 3)}. Give the labels in the order of the scores with the classes option."
    )


def _with_scores(model: Model, written: ModelRows, values: Floats, options: Options) -> Model:
    columns = written.columns.scores
    assert columns
    unscored = np.asarray(written.lacks_scores)
    if unscored.all():
        return model
    filled = np.where(unscored, values[:, [unscored.argmin()]], values) if unscored.any() else values
    flat, kind = with_kind(filled.reshape(1, -1), columns, options.score_kind)  # they need not add up to 1
    values = np.where(unscored, np.nan, flat.reshape(values.shape)) if unscored.any() else flat.reshape(values.shape)
    if kind is ScoreKind.RANKING and flat.min() < 0 < flat.max() and not options.score_kind:
        kind = ScoreKind.RANKING if columns.role is Role.RAW else ScoreKind.LOGIT
    model = with_scores(
        model, Scores(columns, values, kind, (), None), values, kind, f"{DESCRIPTIONS[kind]} of each label"
    )
    return replace(model, unscored=unscored if unscored.any() else None)


def _model(written: ModelRows, rows: Rows, sample: Sample, tagging: Tagging, options: Options) -> Model:
    model, values = Model(written.columns.name, sample), tagging.scores(written)
    if values is not None:
        model = _with_scores(model, written, values, options)
    elif written.scores is not None:
        model = replace(model, no_scores="some label has no score of its own")
    check_threshold(model, options)
    if written.predicted and options.threshold is None:
        names = rows.schema.columns_of(str(written.columns.predicted))
        model = replace(model, columns={"Predicted labels": listed(names, 3, wording.named), **model.columns})
        return model.giving(*tagging.encode(written.predicted))
    if model.scores is None:
        raise _no_scores(written, tagging)
    has_sides = np.nanmin(model.scores) < 0 < np.nanmax(model.scores)
    cut = (
        options.threshold
        if options.threshold is not None
        else DEFAULT_THRESHOLDS.get(model.kind, 0 if has_sides else None)
    )
    if cut is None:
        raise InputError("The scores are not probabilities, so give the threshold option to say when a label applies.")
    return model.cut_at(np.full(len(tagging.labels), float(cut)))


def tag(files: list[Rows], options: Options) -> Encoded:
    tagging, remarks = Tagging(files, options), Remarks()
    refuse_binary_options(tagging.labels, options, but=("threshold", "tune_on"))
    models, dropped = [], []
    for rows in files:
        sample = Sample(np.zeros(len(rows), np.int8), rows.sizes, labels=tagging.encode(rows.truth)[0])
        own = [_model(written, rows, sample, tagging, options) for written in rows.models]
        silent = np.array([model.predicted == len(tagging.labels) for model in own])
        declines = any(
            written.predicted and (flags & ~written.predicted.where("".__eq__)).any()
            for flags, written in zip(silent, rows.models, strict=True)
        )
        dropped.append(rows_to_drop(list(silent), declines, options.unanswered))
        models.append(own)
        for model, written in zip(own, rows.models, strict=True):
            remarks += unused_scores(model) if written.scores is not None else Remarks()
        if others := rows.schema.sets[rows.schema.truth].others:
            text = f"Nothing predicts {listed(others, 3, wording.named)}, which no figure counts."
            remarks += notice("labels_skipped", text)
    return Encoded(Target(tagging.labels, kind="multilabel"), files, models, dropped, remarks)
