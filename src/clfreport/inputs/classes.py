"""From labels as written to a checked set of classes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clfreport import wording
from clfreport.arrays import Ints
from clfreport.errors import InputError, listed, quote
from clfreport.inputs.cells import Labels, code_type
from clfreport.inputs.conventions import SPLIT_FLAGS, split_of, squash
from clfreport.inputs.limits import MAX_CLASSES, check_limit
from clfreport.inputs.predictions import Log
from clfreport.inputs.roles.truth import refuse_regression
from clfreport.inputs.rows import Rows
from clfreport.inputs.spelling import fold, folded, has_fractions, is_whole, missing_labels, spelling, tidy


def _predictions(rows: Rows) -> Iterator[tuple[str, Labels]]:
    return ((str(m.columns.predicted), m.predicted) for m in rows.models if m.predicted is not None)


def drop_incomplete(rows: Rows, log: Log) -> Rows:
    """Leave out, and count, the rows that lack a truth or any model's prediction."""
    predicted = [labels for _, labels in _predictions(rows)]
    missing = missing_labels(
        set(rows.truth.names) - {rows.roles.truth},
        {name for column, labels in _predictions(rows) for name in labels.names if name != column},
        scored={fold(tag) for model in rows.models for tag in model.tags},
        one_score=any(model.scores is not None and len(model.scores) <= 2 for model in rows.models),
    )
    no_truth, no_prediction = np.zeros((2, len(rows.truth.codes)), bool)
    for labels, lacking in [(rows.truth, no_truth), *((labels, no_prediction) for labels in predicted)]:
        if any(flags := [fold(name) in missing for name in labels.names]):
            lacking |= labels.map(flags)
    for column, labels in _predictions(rows):
        if column in labels.names and rows.roles.truth in rows.truth.names:  # the header of a joined file
            no_truth |= (labels.codes == labels.names.index(column)) & (
                rows.truth.codes == rows.truth.names.index(rows.roles.truth)
            )
    for model in rows.models:
        for scores in () if model.scores is None else model.scores:
            no_prediction |= np.isnan(scores)
        if model.top is not None:
            no_prediction |= model.top < 0
    if not rows.repeats:
        log.leave_out(rows.cases(no_truth), "no truth")
        log.leave_out(rows.cases(no_prediction & ~no_truth), "no prediction")
    keep = ~(no_truth | no_prediction)
    if rows.sizes:
        keep &= rows.sizes.mass > 0
    if not keep.any():
        raise InputError(
            f"There are no rows with both a truth (column {quote(rows.roles.truth)}) and a prediction. "
            "Check the file, or name other columns with the truth, predicted and score options."
        )
    return rows.take(keep)


def check_splits(rows: Rows, log: Log) -> None:
    for name, labels in rows.splits.items():
        values = labels.present()
        kinds = folded(values) if squash(name) in SPLIT_FLAGS else set(map(split_of, values)) - {None}
        if len(kinds) < 2:
            continue
        if name not in rows.roles.by and all(rule.column != name for rule in rows.roles.where):
            test = next((value for value in values if split_of(value) == "test"), values[-1])
            raise InputError(
                f"Column {quote(name)} marks rows from different splits ({listed(values)}), and pooling them "
                f"would flatter the model. Choose one with the where option, as in {name}={test}."
            )
        log.notices["pooled_splits"] = (
            f"The overall figures pool the splits in column {wording.named(name)}. Rows that the model was "
            "trained or tuned on make it look better than it is."
        )


def name_codes(rows: Rows, order: list[str]) -> Rows:
    """Apply the `classes` option: whole-number labels and list positions get their names."""
    known = folded(order)
    seen = [rows.truth, *(labels for _, labels in _predictions(rows))]
    codes = {int(key) for labels in seen for key in folded(labels.present()) - known if is_whole(key)}
    first = int(0 not in codes and len(order) in codes)
    names = {str(code): name for code, name in enumerate(order, first) if str(code) not in known}
    if unknown := sorted(code for code in codes if str(code) not in names):
        raise InputError(f"The classes option names {len(order)} classes, but there are also {listed(unknown)}.")

    def rename(labels: Labels) -> Labels:
        return Labels(labels.codes, tuple(names.get(fold(name), name) for name in labels.names))

    models = tuple(replace(m, predicted=m.predicted and rename(m.predicted)) for m in rows.models)
    return replace(rows, truth=rename(rows.truth), models=models)


def _check_single_label(column: str, labels: list[str]) -> None:
    known = folded(labels)
    for label in labels:
        parts = [fold(part) for part in re.split(r"[|;,]", label)]
        combined = len(set(parts)) > 1 and set(parts) <= known and not re.fullmatch(r"[\d\s,]+0", label)
        if combined or re.fullmatch(r"\s*(\[.*['\"].*\]|\[[\d\s.]*(,[\d\s.]+){2,}\]|\[\d*\])\s*", label):
            raise InputError(
                f"Column {quote(column)} holds {quote(label)}, which lists several classes. Multilabel data is "
                "not supported: make a yes/no column for one label, and name it with the truth option."
            )


def _check_classes(rows: Rows, truth: list[str]) -> None:
    keys, column = folded(truth), rows.roles.truth
    _check_single_label(column, truth)
    crowded = len(keys) > max(2, len(rows.truth.codes) / 2) and rows.sizes is None
    if has_fractions(keys) and (crowded or len(keys) > 20):
        raise refuse_regression(column)
    for name, labels in _predictions(rows):
        _check_single_label(name, predicted := labels.present())
        shared = keys & folded(predicted)
        numbers = sorted(map(int, keys)) if all(map(is_whole, keys)) else []
        if (
            crowded
            and len(numbers) > 20
            and len(shared) < len(keys) * 0.9
            and numbers[-1] - numbers[0] > 1.5 * len(keys)
        ):
            raise refuse_regression(column)
        if not shared and len(keys | folded(predicted)) > 2:
            raise InputError(
                f"The truth in column {quote(column)} ({listed(truth, 6)}) and the predictions in column "
                f"{quote(name)} ({listed(predicted, 6)}) share no label. If one holds codes, give the class "
                "names in their order with the classes option; or name other columns with truth and predicted."
            )


class Vocabulary:
    """The classes that labels name, across all files."""

    def __init__(self, files: list[Rows], log: Log) -> None:
        truths = [rows.truth.present() for rows in files]
        for rows, truth in zip(files, truths, strict=True):
            _check_classes(rows, truth)
        columns = truths + [labels.present() for rows in files for _, labels in _predictions(rows)]
        spellings: dict[str, dict[str, str]] = defaultdict(dict)
        for column in columns:
            for label in sorted(column, key=lambda label: (label != label.strip(), label.isupper(), label)):
                spellings[fold(label)].setdefault(spelling(label), tidy(label))
        # Spellings that never meet in one column are two tools' habits, not two classes.
        apart = all(len(set(map(spelling, column))) == len(folded(column)) for column in columns)
        self._key = fold if len(spellings) <= 2 or apart else spelling
        self._names: dict[str, str] = {}
        for label in (label for forms in spellings.values() for label in forms.values()):
            self._names.setdefault(self._key(label), label.strip() if self._key is fold else label)
        alike = [list(forms.values()) for forms in spellings.values() if len(forms) > 1]
        if alike and len(spellings) > 2:
            fate = "were read as one class" if apart else "were kept apart; correct the file if they are one class"
            log.notices["similar_labels"] = (
                "Labels that differ only in case or spaces, such as "
                f"{wording.joined([wording.named(label) for label in alike[0][:3]])}, {fate}."
            )
        self.classes = list(self._names.values())
        self.true_classes = {self.name(label) for truth in truths for label in truth}
        strays = sorted(set(self.classes) - self.true_classes, key=wording.natural_order)
        if strays and len(self.classes) > 2:
            log.notices["never_true"] = (
                f"{wording.counted(len(strays), 'predicted class', 'predicted classes')}, such as "
                f"{wording.named(wording.short(strays[0], 60))}, never occurred in the truth. Such a prediction counts "
                "as an error, so check that it is not a misspelling."
            )
        check_limit(len(self.classes), MAX_CLASSES, "classes", "Check the truth and predicted options.")

    def name(self, label: str) -> str:
        return self._names.get(self._key(label), "")

    def encode(self, labels: Labels, codes: dict[str, int]) -> Ints:
        """Each row's code. A class that `codes` lacks gets 0, the negative class."""
        table = [codes.get(self.name(label), 0) for label in labels.names]
        result: Ints = labels.map(table, code_type(max(codes.values())))
        return result
