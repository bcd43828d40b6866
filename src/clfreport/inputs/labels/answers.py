"""Which rows have a truth, and which predictions are answers."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import reduce

import numpy as np

from clfreport.data.arrays import Bools, Labels, add_by
from clfreport.data.errors import InputError, quote
from clfreport.data.predictions import left_out
from clfreport.data.rows import ModelRows, Rows
from clfreport.inputs.cells.spelling import Matcher, clear_pair, fold, folded, is_whole, missing_labels

PADDING = "-100"
NON_ANSWERS = re.compile(
    r"(abstain|refus|reject|declin|error|exception|fail|invalid|time.?out|skip|unpars).*"
    r"|(i |i'|sorry|as an |cannot|can't).*"
    r"|unknown|unk|unsure|not sure|uncertain|unclear|undecided|undetermined|indeterminate|inconclusive|maybe|idk"
    r"|no.?(answer|response|prediction|label)|-\d+"
)
PUNCTUATION = set('.,;:!?|[]{}<>*"\n')
OFTEN, RARE_CLASS = 0.05, 5


def _cases_by_label(rows: Rows, labels: Labels) -> Counter[str]:
    counts: Counter[str] = Counter()
    for code, cases in enumerate(add_by(labels.codes, rows.sizes.cases if rows.sizes else None)):
        if cases:
            counts[fold(labels.names[code])] += cases
    return counts


def _missing(rows: Rows) -> set[str]:
    return missing_labels(
        set(rows.truth.names) - {rows.schema.truth},
        {name for column, labels in rows.predicted.items() for name in labels.names if name != column},
        scored={fold(tag) for model in rows.models for tag in model.tags},
        one_score=any(model.scores is not None and len(model.scores) <= 2 for model in rows.models),
    )


def relabelled(rows: Rows, change: Callable[[str], str]) -> Rows:
    def each(model: ModelRows) -> ModelRows:
        labels = model.predicted
        return replace(model, predicted=labels and replace(labels, names=tuple(map(change, labels.names))))

    return replace(rows, models=tuple(map(each, rows.models)))


def is_empty(model: ModelRows) -> Bools:
    no_label = model.predicted is not None and model.predicted.where("".__eq__)
    return np.asarray(no_label | model.lacks_scores)


def keep_cases(rows: Rows) -> Rows:
    """Leave out, and count, the rows that have no truth. Every way of writing nothing becomes the empty label."""
    missing, truth_name = _missing(rows), rows.schema.truth
    no_truth = rows.truth.where(lambda name: fold(name) in missing)
    for column, labels in rows.predicted.items():
        no_truth |= labels.where(column.__eq__) & rows.truth.where(truth_name.__eq__)  # a joined file's header
    padding = rows.truth.where(lambda name: fold(name) == PADDING)
    rows = relabelled(rows, lambda name: "" if fold(name) in missing else name)
    predicted = ~reduce(np.logical_and, map(is_empty, rows.models))
    unused = np.zeros(len(rows), bool)
    for name in rows.schema.splits:  # a training split that was never scored is not a model's silence
        marks = rows.marks[name]
        unused |= ~marks.map(np.bincount(marks.codes[predicted], minlength=len(marks.names)) > 0)
    keep = np.ones(len(rows), bool) if rows.sizes is None else rows.sizes.mass > 0
    for lacking, reason in (
        (no_truth, "no truth"),
        (padding, "a truth of −100, which marks padding"),
        (unused, "no prediction"),
    ):
        if lacking.any():
            rows = rows.noting(left_out(0 if rows.is_recount else rows.cases(lacking & keep & rows.reported), reason))
            keep &= ~lacking
    if not (keep & predicted).any():
        raise InputError(
            f"There are no rows with both a truth (column {quote(truth_name)}) and a prediction. "
            "Check the file, or name other columns with the truth, predicted and score options."
        )
    return rows.take(keep)


def is_plainly_no_class(label: str, classes: Collection[str]) -> bool:
    """An error, a word like abstain, a negative code, or text that is far from what the classes look like."""
    most_words, longest = max(len(name.split()) for name in classes), max(map(len, classes))
    is_sentence = len(label.split()) > most_words + 1 or len(label) > 2 * longest + 20
    odd_marks = PUNCTUATION.intersection(label) - set("".join(classes))
    is_code = is_whole(label) and any(name.startswith("-") for name in classes)
    return bool(is_sentence or odd_marks or (NON_ANSWERS.fullmatch(label) and not is_code))


def find_non_answers(files: list[Rows], declared: list[str]) -> set[str]:
    """The folded labels that are predicted but are no class. One that is never true stays if it could be a class."""
    true = folded(name for rows in files for name in rows.truth.present())
    strays = {key for rows in files for labels in rows.predicted.values() for key in folded(labels.present())} - true
    if declared or not strays:
        return strays - folded(declared)
    is_scored = Matcher(tag for rows in files for model in rows.models for tag in model.tags)
    rarest = min(sum((_cases_by_label(rows, rows.truth) for rows in files), Counter[str]()).values())
    often = {
        key
        for rows in files
        for counts in (_cases_by_label(rows, labels) for labels in rows.predicted.values())
        for key in strays.intersection(counts)
        if counts[key] >= min(rarest, OFTEN * counts.total())
    }
    could_be = strays if rarest < RARE_CLASS or len(true) == 1 else often
    classes = {key for key in could_be if clear_pair({key, *true}) or not is_plainly_no_class(key, true)}
    return {key for key in strays - classes if not is_scored(key)}


def rows_to_drop(silent: list[Bools], declines: bool, policy: str | None) -> Bools:
    """Unless told otherwise, only rows that no model predicted, and only if no model ever declines to answer."""
    if policy == "drop":
        return reduce(np.logical_or, silent)
    if policy == "wrong" or declines:
        return np.zeros(len(silent[0]), bool)
    return reduce(np.logical_and, silent)


def without(rows: Rows, non_answers: set[str]) -> Rows:
    """The rows with the text of every non-answer gone, so that it can be shown nowhere."""
    return relabelled(rows, lambda name: "" if fold(name) in non_answers else name)
