"""Guess the classes, from all the rows: which labels are one, which are none, and their order."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Labels, add_by
from clfreport.data.errors import listed, quote
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS
from clfreport.data.reading import AS_GIVEN
from clfreport.data.rows import Rows
from clfreport.inputs.cells.spelling import (
    PADDING,
    Matcher,
    clear_pair,
    fold,
    folded,
    has_fractions,
    is_closed,
    is_plainly_no_class,
    is_whole,
    label_key,
    missing_among,
    spelling,
    tidy,
)
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.class_order import arranged, steps_of
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.truth import refuse_regression
from clfreport.inputs.labels.answers import is_header_again, no_rows
from clfreport.inputs.labels.classes import check_limits, refuse_unshared
from clfreport.inputs.labels.tagging import MADE_UP, as_sets, true_labels

MAY_BE_MISSING = MISSING + MISSING_OR_CLASS
_PRINTED_LIST = re.compile(r"\s*(\[.*['\"].*\]|\[[\d\s.]*(,[\d\s.]+){2,}\]|\[\d*\])\s*")


def _cases_by_label(rows: Rows, labels: Labels) -> Counter[str]:
    counts: Counter[str] = Counter()
    for code, cases in enumerate(add_by(labels.codes, rows.sizes.cases if rows.sizes else None)):
        counts[fold(labels.names[code])] += cases
    return counts


def _is_no_slip(cases: float, rows: float, rarest: float, classes: int) -> bool:
    """Whether a label that is never true is predicted often enough to be a class. A third class changes the task."""
    if rarest < thresholds.RARE_CLASS or classes == 1 or cases >= min(rarest, thresholds.OFTEN * rows):
        return True
    return classes > 2 and cases >= thresholds.FEWEST_PREDICTIONS


def _names(labels: Iterable[str], keep_apart: bool = False) -> list[str]:
    """The plainest spelling of each class. With `keep_apart`, case and marks tell classes apart."""
    names: dict[str, str] = {}
    for label in sorted(labels, key=lambda label: (label.isupper(), label.strip())):
        names.setdefault(spelling(label) if keep_apart else fold(label), tidy(label).strip())
    return sorted(names.values(), key=wording.natural_order)


def _with_its_other_class(only: str, positive: str | None) -> list[str]:
    """A batch may lack one of its two classes. It is supplied by convention or by the positive option."""
    if not (pair := clear_pair({fold(only)})):
        return [only, positive] if positive and not Matcher([only])(positive) else [only]
    other = next(side for side in pair if side != fold(only))
    if only.isalpha() and other.isdigit():
        other = "true" if other == "1" else "false"
    if only.isupper():
        return [only, other.upper()]
    return [only, other.title() if only.istitle() else other]


def _cases_of(rows: Rows) -> Rows:
    is_case = ~is_header_again(rows)
    return rows.take(is_case if rows.sizes is None else is_case & (rows.sizes.mass > 0))


class ClassSearch:
    def __init__(self, files: list[Rows], draft: Draft) -> None:
        self.files, self.draft = list(map(_cases_of, files)), draft
        self.column = files[0].schema.truth.first
        self.true = {label for rows in self.files for label in rows.truth.present()}
        check_limits(self.true, self.column)
        self.predicted = {label for _, _, labels in self._predictions() for label in labels.present()}
        self.tags = [tag for rows in files for model in rows.models for tag in model.tags]

    def _predictions(self) -> Iterator[tuple[Rows, str, Labels]]:
        return ((rows, column, labels) for rows in self.files for column, labels in rows.predicted.items())

    @cached_property
    def _true_cases(self) -> Counter[str]:
        return sum((_cases_by_label(rows, rows.truth) for rows in self.files), Counter[str]())

    def guess(self) -> list[str]:
        true, is_graded = self._true_classes(), bool(self.draft.options.ordered)
        if not true:
            raise no_rows(self.files[0])
        self._ask_if_sets(true)
        self._refuse_regression(folded(true))
        self._refuse_other_labels(true)
        by_code = () if is_closed(true) else list(self.draft.codes.values())
        categories = self.files[0].schema.orders.get(self.column, by_code)
        steps = steps_of(true, folded(self.predicted), categories, is_graded)
        found = [*true, *self._predicted_only(true, folded(steps) if is_graded else ())]
        is_found = Matcher(found)
        found += _names(tag for tag in self.tags if not is_found(tag))
        if len(found) == 1:
            found = _with_its_other_class(found[0], self.draft.given.positive)
        return arranged(sorted(found, key=wording.natural_order), steps, is_graded)

    def _true_classes(self) -> list[str]:
        """Spellings that meet in the truth are different classes, unless there would be only two without them."""
        doubtful = [label for label in _names(self.true) if fold(label) in MISSING_OR_CLASS]
        missing = {*MISSING, PADDING, *(fold(label) for label in doubtful if not self._is_a_class(label))}
        labels = [label for label in self.true if fold(label) not in missing]
        merged, apart = _names(labels), _names(labels, keep_apart=True)
        if len(merged) == len(apart):
            return merged
        if len(merged) > 2:
            return apart
        if not clear_pair(folded(merged)) and set(map(spelling, self.predicted)) >= set(map(spelling, apart)):
            text = f"The labels {listed(apart)} could be {len(merged)} classes, or {len(apart)}."
            self.draft.ask(text, {"classes": apart}, {"classes": merged})
        return merged

    def _overlap(self, key: str) -> tuple[int, int]:
        """The cases in which a label is both true and predicted, and those in which it is either."""
        both = either = 0
        for rows, _, labels in self._predictions():
            is_true, is_said = (one.where(lambda name: fold(name) == key) for one in (rows.truth, labels))
            both += rows.cases(is_true & is_said)
            either += rows.cases(is_true | is_said)
        return both, either

    def _is_a_class(self, label: str) -> bool:
        """NA, None, ? and - may be classes. A class is predicted, sometimes rightly and sometimes not."""
        key, others = fold(label), _names(one for one in self.true if fold(one) not in MAY_BE_MISSING)
        if key in folded(self.tags):
            return True
        both, either = self._overlap(key)
        has_one_score = any(m.scores is not None and len(m.scores) <= 2 for rows in self.files for m in rows.models)
        if is_closed(others) or (len(others) == 2 and has_one_score):
            is_unclear = max(2, thresholds.OFTEN * self._true_cases.total()) <= both < either
        elif 0 < both < either or key not in missing_among([*others, label]):
            return True
        else:
            is_unclear = both > 0 and key != "na"  # R writes NA for both where a case was skipped
        if is_unclear:
            text = f"In column {quote(self.column)}, {quote(label)} could be a class, or mean no truth."
            self.draft.ask(text, {"classes": [*others, label]}, {"classes": others})
        return False

    def _predicted_only(self, true: list[str], steps: Collection[str]) -> list[str]:
        """A label that is never true is a class if it could be one. The rest are no answer."""
        keys, is_scored = folded(true), Matcher(self.tags)
        strays = [label for label in self.predicted if fold(label) not in keys and fold(label) not in MISSING]
        if not strays:
            return []
        rarest = min(self._true_cases[key] for key in keys)
        counts = [_cases_by_label(rows, labels) for rows, _, labels in self._predictions()]
        missing = missing_among(true) if len(keys) > 2 else MAY_BE_MISSING

        def is_a_class(key: str) -> bool:
            if is_scored(key) or key in steps:
                return True
            could_be = clear_pair({key, *keys}) or not (key in missing or is_plainly_no_class(key, keys))
            return bool(could_be) and any(_is_no_slip(own[key], own.total(), rarest, len(keys)) for own in counts)

        return _names(label for label in strays if is_a_class(fold(label)))

    def _ask_if_sets(self, true: list[str]) -> None:
        known = folded(true)
        for label in [] if self.draft.is_given("multilabel") else true:
            parts = {fold(part) for part in re.split(r"[|;,]", label)}
            is_joined = len(parts) > 1 and parts <= known and not re.fullmatch(r"[\d\s,]+0", label)
            if is_joined or _PRINTED_LIST.fullmatch(label):
                text = f"Column {quote(self.column)} holds {quote(label)}, which may be one class or several labels."
                self.draft.ask(text, {"multilabel": False}, {"multilabel": True})
                return

    def _refuse_regression(self, keys: set[str]) -> None:
        """Whole numbers are measurements if most rows have their own, with gaps, and few are predicted exactly."""
        rows = self.files[0]
        is_crowded = len(keys) > max(2, len(rows) / 2) and rows.sizes is None
        are_many = len(keys) > thresholds.MOST_FRACTIONS
        if has_fractions(keys) and (is_crowded or are_many):
            raise refuse_regression(self.column)
        if is_crowded and are_many and self.predicted and all(map(is_whole, keys)):
            has_gaps = max(map(int, keys)) - min(map(int, keys)) > thresholds.WIDEST_CLASS_RANGE * len(keys)
            if has_gaps and len(keys & folded(self.predicted)) < thresholds.NEARLY_ALL * len(keys):
                raise refuse_regression(self.column)

    def _refuse_other_labels(self, true: list[str]) -> None:
        """Codes on one side and names on the other need an order, which only the user knows."""
        for rows, column, labels in self._predictions():
            said = _names(label for label in labels.present() if fold(label) not in MAY_BE_MISSING)
            if not said or folded(true) & folded(said) or len(true) + len(said) <= 2:
                continue
            error = refuse_unshared(rows, column, said)
            names = [side for side in (true, said) if not all(map(is_whole, folded(side)))]
            if len(names) == 1:
                self.draft.ask(f"{error} Check the order.", {"classes": names[0]})
            raise error


def _labels_of_sets(files: list[Rows]) -> list[str]:
    """A label that is never true stays if it could be one, by the rule for classes. The rest are pooled, unnamed."""
    tags = [tag for rows in files for model in rows.models for tag in model.tags]
    known: dict[str, str] = {}
    for label in [*(label for rows in files for label in true_labels(rows)), *tags]:
        known.setdefault(label_key(label), label)
    usual, kept, has_slips = folded(known.values()), dict[str, str](), False
    rarest = min(min(np.unique(as_sets(rows.truth).members.indices, return_counts=True)[1]) for rows in files)
    for said in (as_sets(labels) for rows in files for labels in rows.predicted.values()):
        strays = [label_key(name) not in known and fold(name) not in MAY_BE_MISSING for name in said.labels]
        junk = [
            is_stray and is_plainly_no_class(fold(name), usual)
            for name, is_stray in zip(said.labels, strays, strict=True)
        ]
        cases = (said.members @ np.array(junk, bool) == 0) @ said.members  # the rest of a sentence is no label either
        for at in np.flatnonzero(np.array(strays, bool) & (cases > 0)):
            if _is_no_slip(cases[at], len(said.codes), int(rarest), len(known) + 1):
                kept.setdefault(label_key(said.labels[at]), said.labels[at])
            else:
                has_slips = True
    labels = list((known | kept).values())
    if not files[0].schema.truth.classes:
        labels.sort(key=wording.natural_order)
    return [*labels, MADE_UP] if has_slips else labels


def guess_classes(files: list[Rows], draft: Draft) -> None:
    schema = files[0].schema
    has_order = schema.truth.first in schema.orders
    draft.choose("ordered", has_order, "its categories have an order" if has_order else "nothing says they are grades")
    if draft.is_given("classes"):
        draft.complete("classes", draft.given.class_order, AS_GIVEN)
        return
    is_multilabel = any(rows.schema.is_multilabel for rows in files)
    classes = _labels_of_sets(files) if is_multilabel else ClassSearch(files, draft).guess()
    draft.choose("classes", classes, "they are true, or have a score, or are often predicted")
