"""From labels as written to a checked set of classes."""

import re
from collections import defaultdict
from dataclasses import replace

from clfreport.data import wording
from clfreport.data.arrays import Bools, Ints, Labels, code_type
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.limits import MAX_CLASSES, check_limit
from clfreport.data.predictions import Remarks, notice
from clfreport.data.rows import Rows
from clfreport.inputs.cells.spelling import fold, folded, has_fractions, is_whole, spelling, tidy
from clfreport.inputs.roles.truth import refuse_regression


def name_codes(rows: Rows, order: list[str]) -> Rows:
    """Apply the `classes` option: whole-number labels and list positions get their names."""
    known = folded(order)
    seen = [rows.truth, *rows.predicted.values()]
    codes = {int(key) for labels in seen for key in folded(labels.present()) - known if is_whole(key)}
    first = 1 if 0 not in codes and len(order) in codes else 0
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
    keys, column = folded(truth), rows.schema.truth
    _check_single_label(column, truth)
    crowded = len(keys) > max(2, len(rows) / 2) and rows.sizes is None
    if has_fractions(keys) and (crowded or len(keys) > 20):
        raise refuse_regression(column)
    for name, labels in rows.predicted.items():
        predicted = labels.present()
        _check_single_label(name, predicted)
        shared = keys & folded(predicted)
        numbers = sorted(map(int, keys)) if all(map(is_whole, keys)) else []
        scattered = len(numbers) > 20 and numbers[-1] - numbers[0] > 1.5 * len(keys)
        if crowded and scattered and len(shared) < len(keys) * 0.9:
            raise refuse_regression(column)
        if not shared and len(keys | folded(predicted)) > 2:
            raise InputError(
                f"The truth in column {quote(column)} ({listed(truth, 6)}) and the predictions in column "
                f"{quote(name)} ({listed(predicted, 6)}) share no label. If one holds codes, give the class "
                "names in their order with the classes option; or name other columns with truth and predicted."
            )


class Vocabulary:
    """The classes that labels name, across all files."""

    def __init__(self, files: list[Rows]) -> None:
        truths = [rows.truth.present() for rows in files]
        for rows, truth in zip(files, truths, strict=True):
            _check_classes(rows, truth)
        columns = truths + [labels.present() for rows in files for labels in rows.predicted.values()]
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
        self.remarks = Remarks()
        if alike and len(spellings) > 2:
            fate = "were read as one class" if apart else "were kept apart; correct the file if they are one class"
            examples = wording.joined([wording.named(label) for label in alike[0][:3]])
            text = f"Labels that differ only in case or spaces, such as {examples}, {fate}."
            self.remarks += notice("similar_labels", text)
        self.classes = list(self._names.values())
        self.true_classes = {self.name(label) for truth in truths for label in truth}
        strays = sorted(set(self.classes) - self.true_classes, key=wording.natural_order)
        if strays and len(self.classes) > 2:
            text = (
                f"{wording.counted(len(strays), 'predicted class', 'predicted classes')}, such as "
                f"{wording.named(wording.short(strays[0], 60))}, never occurred in the truth. Such a prediction counts "
                "as an error, so check that it is not a misspelling."
            )
            self.remarks += notice("never_true", text)
        check_limit(len(self.classes), MAX_CLASSES, "classes", "Check the truth and predicted options.")

    def name(self, label: str) -> str:
        return self._names.get(self._key(label), "")

    def encode(self, labels: Labels, codes: dict[str, int]) -> Ints:
        """Each row's code. A class that `codes` lacks gets 0, the negative class."""
        table = [codes.get(self.name(label), 0) for label in labels.names]
        return labels.map(table, code_type(max(codes.values())))

    def is_class(self, labels: Labels, name: str) -> Bools:
        return labels.where(lambda label: self.name(label) == name)
