"""Find the columns of a table whose rows have several labels each."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from clfreport.data.errors import InputError
from clfreport.data.schema import Columns
from clfreport.inputs.cells.sets import from_cells, separator_in, yes_no_pair
from clfreport.inputs.cells.spelling import CLEAR_PAIRS, is_number, label_key, split_of
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.outputs import BY_NAME, Given, Output, Truth
from clfreport.inputs.guess.profile import Column, Profile, has_fraction
from clfreport.inputs.guess.vocabulary import (
    OUTPUT_ROLES,
    SCORE_ROLES,
    TRUTH_ROLES,
    Hint,
    Meaning,
    Role,
    frames_of,
    hint_of,
    meaning_of,
    unrepeated,
)


class Joining(NamedTuple):
    """Signs that a mark joins labels. The parts of a name such as "Home, garden" show neither."""

    come_alone: bool
    change_places: bool


def joining(cells: Collection[str], truths: Collection[str]) -> Joining:
    """`cells` are those of the truth and of the predictions."""
    separator = separator_in(truths)
    if not separator or all(map(is_number, filter(None, cells))):
        return Joining(False, False)
    lists = [[part.strip().casefold() for part in cell.split(separator)] for cell in cells]
    alone = {parts[0] for parts in lists if len(parts) == 1}
    several = [parts for parts in lists if len(set(parts)) > 1]
    first, later = {parts[0] for parts in several}, {part for parts in several for part in parts[1:]}
    move = len(first & later) >= max(2, thresholds.LEAST_MOVING * len(first))
    mostly_alone = sum(map(alone.issuperset, several)) >= thresholds.MOSTLY * len(several) > 0
    return Joining(mostly_alone or (move and bool(alone & (first | later))), move)


def labels_in(column: Column) -> dict[str, str]:
    """The labels inside a column's cells, by their keys."""
    separator = separator_in(column.written.present())
    with suppress(InputError, pa.ArrowException):  # reported later, if it turns out to have a part
        found = from_cells(column.values, column.name, separator, np.zeros(len(column.values), bool))
        return {label_key(label): label for label in found.labels if label_key(label)}
    return {}


class Family(NamedTuple):
    """Columns whose names differ only in a label, such as prob_bug and prob_urgent."""

    stem: str
    columns: dict[str, tuple[str, str]]  # by the label's key: its column and its spelling

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.stem) if self.stem.strip(".1") else Meaning(None)

    def of(self, keys: Iterable[str]) -> Columns:
        names, labels = zip(*map(self.columns.__getitem__, keys), strict=True)
        return Columns(names, labels)

    @property
    def is_bare(self) -> bool:
        """A name that comes twice ends in .1."""
        return not self.stem.strip(".1")


def _families(names: Collection[str]) -> list[Family]:
    """Those with the longest stems come first."""
    found: dict[tuple[str, str], dict[str, tuple[str, str]]] = defaultdict(dict)
    for name in names:
        for before, label, after in frames_of(name):
            found[before, after].setdefault(label_key(label), (name, label))
    families = [Family(" ".join(frame).strip(), columns) for frame, columns in found.items() if len(columns) > 1]
    return sorted(families, key=lambda family: -len(family.stem))


def is_yes_no(column: Column) -> bool:
    return not pa.types.is_nested(column.values.type) and bool(yes_no_pair(column.labels))


def _is_mostly_yes_no(column: Column) -> bool:
    """So that a stray cell is reported, and not taken as a sign of another kind of table."""
    return is_yes_no(column) or any(
        column.share_in(frozenset(pair)) >= thresholds.NEARLY_ALWAYS for pair in CLEAR_PAIRS
    )


def _are_labels(profile: Profile, columns: Columns) -> bool:
    """Rather than other kinds of target, or the same truth again for each model, split or fold."""
    if any(split_of(label) or hint_of(label) in (Hint.FOLD, Hint.SEED) for label in columns.classes):
        return False
    if not all(_is_mostly_yes_no(profile.first_rows(name)) for name in columns.names):
        return False
    profile.include(columns.names)
    first, *others = (profile[name].cells for name in columns.names)
    return any(not np.array_equal(first, other) for other in others)


def truth_in_columns(profile: Profile, names: list[str], outputs: list[str]) -> tuple[Columns, list[str]] | None:
    """A yes/no column for each label that has a prediction; and the columns of the labels that have none."""
    families = _families(list(dict.fromkeys([*names, *outputs])))
    truths = [one for one in families if not one.stem or (one.meaning.role in TRUTH_ROLES and one.meaning.is_whole)]
    predictions = [one for one in families if one.meaning.role in OUTPUT_ROLES or one.is_bare]
    shared = [
        (truth, [key for key, (name, _) in truth.columns.items() if key in output.columns and name not in outputs])
        for truth in truths
        for output in predictions
        if output.stem != truth.stem
    ]
    for truth, keys in sorted(shared, key=lambda pair: -len(pair[1])):
        if len(keys) > 1 and _are_labels(profile, truth.of(keys)):
            rest = {key: name for key, (name, _) in truth.columns.items() if truth.stem and key not in keys}
            others = [name for name in rest.values() if is_yes_no(profile.first_rows(name))]
            predicted = {label_key(meaning_of(name).tag) for name in names if meaning_of(name).role is Role.PREDICTED}
            is_one_task = not any(key in predicted and name not in others for key, name in rest.items())
            return (truth.of(keys), others) if is_one_task else None
        if len(keys) > 1 and truth.meaning.role in (Role.TRUTH, Role.LABEL):  # they are separate tasks
            return None
    return None


def _in_columns(profile: Profile, columns: Columns, meaning: Meaning, given: Given) -> Output | None:
    profile.include(columns.names)
    may_be_labels = meaning.role not in SCORE_ROLES and not given.is_scores(columns.first)
    if may_be_labels and all(is_yes_no(profile[name]) for name in columns.names):
        is_named = meaning.role is not None or given.is_labels(columns.first)
        return Output(columns, True, meaning, "there is one for each label") if is_named else None
    are_numbers = [profile[name].numbers is not None for name in columns.names]
    if all(are_numbers) or (meaning.role and any(are_numbers)):  # a word in one of them is then reported
        return Output(columns, False, meaning, "there is one for each label")
    return None


def outputs_in_columns(profile: Profile, names: list[str], truth: Truth, given: Given) -> Iterator[Output]:
    """Beside a truth in cells, a family's other labels are kept: they may be predicted, though never true."""
    keys, taken = list(truth.spellings), set[str]()
    for family in _families(names):
        if keys and family.columns.keys() >= set(keys):
            columns = family.of(keys if truth.columns.classes or family.is_bare else family.columns)
            is_output = family.meaning.role in OUTPUT_ROLES or family.is_bare or columns.first in given.names
            if is_output and taken.isdisjoint(columns.names):
                taken.update(columns.names)
                yield from filter(None, [_in_columns(profile, columns, family.meaning, given)])
    for listed in (given.labels, given.scores):  # in the order of the truth's
        if listed and len(listed) == len(truth.columns.classes) and taken.isdisjoint(listed):
            columns = Columns(tuple(listed), truth.columns.classes)
            yield from filter(None, [_in_columns(profile, columns, Meaning(None), given)])


def outputs_in_cells(profile: Profile, names: list[str], truth: Truth, given: Given) -> Iterator[Output]:
    for name in names:
        column, meaning = profile[name], meaning_of(unrepeated(name, profile.table.named_columns))
        is_labels, is_scores = given.is_labels(name), given.is_scores(name)
        if meaning.role not in OUTPUT_ROLES and not is_labels and not is_scores:
            continue
        reason = BY_NAME if meaning.is_whole else "it holds the truth’s labels"
        are_numbers = column.vectors is not None and (
            is_scores or meaning.role in SCORE_ROLES or has_fraction(column.vectors)
        )
        if column.holds_pairs or are_numbers:
            yield Output(Columns((name,)), False, meaning, reason)
        elif is_labels or (meaning.role is Role.PREDICTED and _predicts(column, meaning, truth)):
            yield Output(Columns((name,)), True, meaning, reason)


def _predicts(column: Column, meaning: Meaning, truth: Truth) -> bool:
    """Beside a truth in columns, a lone yes or no is for one label only."""
    labels = labels_in(column)
    is_always_empty = meaning.is_whole and not labels and not truth.columns.classes
    return bool(labels.keys() & truth.labels) or is_always_empty or not truth.labels
