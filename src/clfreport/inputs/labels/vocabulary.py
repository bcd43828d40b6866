"""From labels as written to a checked set of classes."""

import re
from collections import defaultdict
from dataclasses import replace

from clfreport.data import wording
from clfreport.data.arrays import Bools, Ints, Labels, code_type, combined, first_rows
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.limits import MAX_CLASSES, MAX_LABEL_CHARACTERS, check_limit
from clfreport.data.predictions import Remarks, Target, notice
from clfreport.data.rows import Rows
from clfreport.inputs.cells.spelling import fold, folded, has_fractions, is_whole, spelling, tidy
from clfreport.inputs.labels.answers import relabelled
from clfreport.inputs.roles.truth import refuse_regression


def name_codes(rows: Rows, order: list[str]) -> Rows:
    """Apply the `classes` option: whole-number labels get their names."""
    known, true = folded(order), folded(rows.truth.present())
    seen = true.union(*(folded(labels.present()) for labels in rows.predicted.values()))
    first = 1 if "0" not in seen and str(len(order)) in seen - known else 0
    names = {str(code): name for code, name in enumerate(order, first) if str(code) not in known}
    if all(map(is_whole, known)) and true <= known:  # the labels are these numbers, not positions among them
        names = {}
    if unknown := sorted(true - known - set(names)):
        raise InputError(f"The classes option names {len(order)} classes, but the truth also has {listed(unknown)}.")

    def rename(name: str) -> str:
        return names.get(fold(name), name)

    return replace(relabelled(rows, rename), truth=Labels(rows.truth.codes, tuple(map(rename, rows.truth.names))))


def _check_single_label(column: str, labels: list[str]) -> None:
    known = folded(labels)
    for label in labels:
        parts = [fold(part) for part in re.split(r"[|;,]", label)]
        combined = len(set(parts)) > 1 and set(parts) <= known and not re.fullmatch(r"[\d\s,]+0", label)
        if combined or re.fullmatch(r"\s*(\[.*['\"].*\]|\[[\d\s.]*(,[\d\s.]+){2,}\]|\[\d*\])\s*", label):
            raise InputError(
                f"Column {quote(column)} holds {quote(label)}, which may be one class or several labels. "
                "Rename the class or, if rows have several labels, save each row's as a list in both columns."
            )


def check_limits(labels: list[str], column: str) -> None:
    remedy = "If it holds no classes, name the right column with the truth, predicted or score option."
    check_limit(
        len(labels) // 2, MAX_CLASSES, f"classes or more in column {quote(column)}", remedy
    )  # spellings may merge
    check_limit(max(map(len, labels)), MAX_LABEL_CHARACTERS, f"characters in a cell of column {quote(column)}", remedy)


def check_classes(rows: Rows) -> None:
    truth = rows.truth.present()
    check_limits(truth, rows.schema.truth)
    keys, column = folded(truth), rows.schema.truth
    _check_single_label(column, truth)
    crowded = len(keys) > max(2, len(rows) / 2) and rows.sizes is None
    if has_fractions(keys) and (crowded or len(keys) > 20):
        raise refuse_regression(column)
    for name, labels in rows.predicted.items():
        predicted = [label for label in labels.present() if label]
        shared = keys & folded(predicted)
        numbers = sorted(map(int, keys)) if all(map(is_whole, keys)) else []
        scattered = len(numbers) > 20 and numbers[-1] - numbers[0] > 1.5 * len(keys)
        if crowded and scattered and len(shared) < len(keys) * 0.9:
            raise refuse_regression(column)
        if predicted and not shared and len(keys | folded(predicted)) > 2:
            _check_single_label(name, predicted)
            raise InputError(
                f"The truth in column {quote(column)} ({listed(truth, 6)}) and the predictions in column "
                f"{quote(name)} ({listed(predicted, 6)}) share no label. If one holds codes, give the class "
                "names in their order with the classes option; or name other columns with truth and predicted."
            )


class Vocabulary:
    """The classes that labels name, across all files."""

    def __init__(self, files: list[Rows]) -> None:
        truths = [rows.truth.present() for rows in files]
        predicted = [labels.present() for rows in files for labels in rows.predicted.values()]
        columns = truths + [list(filter(None, labels)) for labels in predicted]
        spellings: dict[str, dict[str, str]] = defaultdict(dict)
        for column in columns:
            for label in sorted(column, key=lambda label: (label != label.strip(), label.isupper(), label)):
                spellings[fold(label)].setdefault(spelling(label), tidy(label))
        # Spellings that never meet in the truth are a tool's or a model's habits, not two classes.
        apart = all(len(set(map(spelling, column))) == len(folded(column)) for column in truths)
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

    def encode(self, labels: Labels, target: Target) -> Ints:
        codes, no_answer = target.codes, len(target.classes)
        table = [codes.get(self.name(label), 0) if label else no_answer for label in labels.names]
        return labels.map(table, code_type(no_answer))

    def is_class(self, labels: Labels, name: str) -> Bools:
        return labels.where(lambda label: self.name(label) == name)


def read_outlier_codes(rows: Rows) -> Rows:
    """Beside a truth of 0 and 1, predictions of only -1 and 1 are in another code: -1 is the class it goes with."""
    if folded(rows.truth.present()) != {"0", "1"}:
        return rows
    models, is_one = list(rows.models), rows.truth.where(lambda name: fold(name) == "1")
    for position, model in enumerate(models):
        labels = model.predicted
        if not labels or folded(labels.present()) != {"-1", "1"}:
            continue
        minus, plus = (labels.map([fold(name) == code for name in labels.names], bool) for code in ("-1", "1"))
        gap = rows.cases(is_one & minus) / rows.cases(minus) - rows.cases(is_one & plus) / rows.cases(plus)
        share = rows.cases(is_one) / rows.cases(minus | plus | is_one)
        if gap**2 <= 9 * share * (1 - share) * (1 / rows.cases(minus) + 1 / rows.cases(plus)):
            raise InputError(
                f"Column {quote(model.columns.predicted)} has -1 and 1, but the truth has 0 and 1. -1 could mark an "
                "outlier, class 0 or no answer. Recode the column or, for no answer, set the classes option to 0,1."
            )
        codes = {"-1": "1", "1": "0"} if gap > 0 else {"-1": "0"}
        models[position] = replace(
            model, predicted=Labels(labels.codes, tuple(codes.get(fold(n), n) for n in labels.names))
        )
        text = f"In column {wording.named(str(model.columns.predicted))}, -1 was read as class {codes['-1']}"
        rows = rows.noting(notice("recoded", f"{text}, since it goes with that class, and 1 as the other."))
    return replace(rows, models=tuple(models))


def shown_names(files: list[Rows]) -> dict[str, str]:
    """Better class names, by folded label: those of a second truth column, or Weka's without their numbers."""
    pairs: set[tuple[str, str]] = set()
    for rows in files:
        if rows.schema.names:
            names = rows.marks[rows.schema.names]
            first = first_rows(combined(rows.truth.codes, names.codes))
            pairs |= {
                (fold(rows.truth.names[rows.truth.codes[at]]), names.names[names.codes[at]].strip()) for at in first
            }
        else:
            pairs |= {(fold(label), re.sub(r"^\d+:(?=\D)", "", label)) for label in rows.truth.present()}
    shown = dict(pairs)
    is_one_to_one = len(shown) == len(pairs) == len(set(shown.values()) - {""})
    return shown if is_one_to_one and all(code != fold(name) for code, name in pairs) else {}
