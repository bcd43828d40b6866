"""Find the columns of a table whose rows have several labels each."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from clfreport.data.errors import InputError, listed
from clfreport.data.numerals import MISSING_OR_CLASS
from clfreport.data.options import Options
from clfreport.data.schema import GIVEN, NAMED, Hint, ModelColumns, Role, ScoreColumns, SetColumns
from clfreport.data.sets import LabelSets
from clfreport.inputs.cells.columns import is_text, plain
from clfreport.inputs.cells.hints import hint_of
from clfreport.inputs.cells.names import frames_of, recognise, split_of, with_role, words
from clfreport.inputs.cells.numbers import is_vector, to_vectors
from clfreport.inputs.cells.sets import JOINERS, are_printed_lists, find_separator, from_cells, yes_no_pair
from clfreport.inputs.cells.spelling import CLEAR_PAIRS, Matcher, label_key
from clfreport.inputs.formats.table import Table
from clfreport.inputs.roles.models import target_of, two_candidates
from clfreport.inputs.roles.truth import Reading, proposals
from clfreport.inputs.roles.values import SCORE_ROLES, are_twins, has_fraction, share_in

TRUTH_ROLES = (Role.TRUTH, Role.LABEL, Role.MAYBE_TRUTH)
type Cells = Callable[[str], Collection[str]]  # a column's distinct texts


class Family(NamedTuple):
    """Columns whose names differ only in a label, such as prob_bug and prob_urgent."""

    stem: str
    columns: dict[str, tuple[str, str]]  # by the label's key: its column and its spelling

    @property
    def role(self) -> Role | None:
        return recognise(self.stem).role

    def of(self, keys: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        names, tags = zip(*map(self.columns.__getitem__, keys), strict=True)
        return names, tags


def _families(names: Iterable[str]) -> list[Family]:
    """Those with the longest stems come first."""
    found: dict[tuple[str, str], dict[str, tuple[str, str]]] = defaultdict(dict)
    for name in names:
        for before, label, after in frames_of(name):
            found[before, after].setdefault(label_key(label), (name, label))
    families = [Family(" ".join(frame).strip(), columns) for frame, columns in found.items() if len(columns) > 1]
    return sorted(families, key=lambda family: -len(family.stem))


def is_yes_no(table: Table, name: str) -> bool:
    labels = table.head_labels(name) - set(MISSING_OR_CLASS)
    return not pa.types.is_nested(table.head[name].type) and bool(yes_no_pair(labels))


def _is_mostly_yes_no(table: Table, name: str) -> bool:
    """So that a stray cell is reported, and not taken as a sign of another kind of table."""
    return is_yes_no(table, name) or any(share_in(table, name, set(pair)) >= 0.95 for pair in CLEAR_PAIRS)


def _holds_scores(table: Table, names: Sequence[str], role: Role | None) -> bool:
    """Under a score's name, a word in one column is reported too."""
    return (any if role else all)(table.head_numbers(name) is not None for name in names)


class Outputs:
    """A table's predictions of some labels, each under the name of its model."""

    def __init__(self, table: Table, options: Options, free: list[str]) -> None:
        self.table = table
        self.predicted, self.score = (
            table.columns(options.predicted, "predicted"),
            table.columns(options.score, "score"),
        )
        self.names = [*self.predicted, *self.score] or free
        self.labels: dict[str, SetColumns] = {}
        self.scores: dict[str, list[ScoreColumns]] = defaultdict(list)

    @cached_property
    def families(self) -> list[Family]:
        is_given = bool(self.predicted or self.score)
        found = _families(self.names)
        return [one for one in found if is_given or one.role in (*SCORE_ROLES, Role.PREDICTED) or not one.stem]

    def add(self, model: str, role: Role | None, names: tuple[str, ...], tags: tuple[str, ...]) -> None:
        may_be_labels = role not in SCORE_ROLES and names[0] not in self.score
        if may_be_labels and all(is_yes_no(self.table, name) for name in names):
            if role or names[0] in self.predicted:
                self.labels.setdefault(model, SetColumns(names, tags))
        elif _holds_scores(self.table, names, role):
            self.scores[model].append(ScoreColumns(names, role, model, tags))

    def add_families(self, keys: Collection[str], truth: Collection[str], whole: bool = False) -> None:
        """With `whole`, a family's other labels are kept, since the first rows need not show them all."""
        taken = set(truth)
        for family in self.families:
            if family.columns.keys() >= set(keys):
                names, tags = family.of(family.columns if whole and family.stem else keys)
                if taken.isdisjoint(names):
                    self.add(recognise(family.stem).tag, family.role, names, tags)
                    taken.update(names)

    def reading(self, truth: SetColumns, reason: str) -> Reading | None:
        if len(self.labels) == len(self.scores) == 1:
            self.scores = dict(zip(self.labels, self.scores.values(), strict=True))
        order = [Role.PROBABILITY, Role.CONFIDENCE, Role.SCORE, Role.PREDICTED, None, Role.LOGIT, Role.RAW, *Role]
        models = [
            ModelColumns(
                name or "model",
                self.labels[name].names[0] if name in self.labels else None,
                min(self.scores.get(name, ()), key=lambda one: order.index(one.role), default=None),
            )
            for name in dict.fromkeys([*self.labels, *self.scores])
        ]
        models.sort(key=lambda model: self.table.names.index(model.columns[0]))
        sets = {columns.names[0]: columns for columns in (truth, *self.labels.values())}
        return Reading(truth.names[0], models, reason, sets) if models else None


def _are_labels(table: Table, names: Sequence[str], tags: Sequence[str]) -> bool:
    """Rather than the same truth again for each model, split or fold."""
    if any(split_of(tag) or hint_of(tag) in (Hint.FOLD, Hint.SEED) for tag in tags):
        return False
    if not all(_is_mostly_yes_no(table, name) for name in names):
        return False
    return not all(are_twins(table, names[0], name) and not _opposed(table, names[0], name) for name in names[1:])


def _opposed(table: Table, first: str, second: str) -> bool:
    return bool(table.head_cells(first)[0] != table.head_cells(second)[0])


def _in_columns(table: Table, options: Options, names: list[str], given: list[str]) -> Reading | None:
    """Targets that are not all yes or no are several tasks, and give no reading."""
    outputs = Outputs(table, options, names)
    truths = [
        family
        for family in _families(given or names)
        if given or not family.stem or (family.role in TRUTH_ROLES and not recognise(family.stem).tag)
    ]
    shared = [
        (truth, [key for key in truth.columns if key in output.columns])
        for truth in truths
        for output in outputs.families
        if output.stem != truth.stem
    ]
    for truth, keys in sorted(shared, key=lambda pair: -len(pair[1])):
        if len(keys) >= max(2, len(given)) and _are_labels(table, *truth.of(keys)):
            columns, tags = truth.of(keys)
            outputs.add_families(keys, columns)
            rest = {key: name for key, (name, _) in truth.columns.items() if truth.stem and key not in keys}
            others = [name for name in rest.values() if is_yes_no(table, name)]
            predicted = {label_key(recognise(name).tag) for name in with_role(names, Role.PREDICTED)}
            if any(key in predicted and name not in others for key, name in rest.items()):
                break
            if reading := outputs.reading(SetColumns(columns, tags, others=tuple(others)), GIVEN if given else NAMED):
                return reading
        elif len(keys) > 1 and truth.stem:
            break
    for columns in (tuple(outputs.predicted), tuple(outputs.score)) if given else ():
        if len(columns) == len(given):
            outputs.add("", None, columns, tuple(given))
    reading = outputs.reading(SetColumns(tuple(given), tuple(given)), GIVEN) if given else None
    if given and not reading:
        raise InputError(
            f"Found no predictions for each of {listed(given)}. Name a column for each, in the same order, "
            "with the predicted or score option."
        )
    return reading


def _head_sets(table: Table, name: str, separator: str) -> LabelSets:
    return from_cells(table.head[name], name, separator, np.zeros(len(table.head), bool))


def _is_score_list(table: Table, name: str) -> bool:
    with suppress(InputError, pa.ArrowException):
        if is_vector(table.head[name]):
            return recognise(name).role in SCORE_ROLES or has_fraction(to_vectors(table.head[name], name)[0])
    return False


def _is_list(table: Table, name: str, cells: Cells) -> bool:
    return pa.types.is_nested(table.head[name].type) or are_printed_lists(cells(name))


def _in_cells(table: Table, options: Options, names: list[str], truth: str, cells: Cells) -> Reading | None:
    outputs = Outputs(table, options, [name for name in names if name != truth])
    said = outputs.predicted or ([] if outputs.score else with_role(outputs.names, Role.PREDICTED))
    is_list = _is_list(table, truth, cells)
    if not is_list and not any(mark in cell for cell in cells(truth) for mark in JOINERS):
        return None
    texts = [cell for name in (truth, *said) if not are_printed_lists(cells(name)) for cell in cells(name)]
    true = _head_sets(table, truth, "").labels if is_list else ()
    separator = find_separator({*texts, *true})
    if not is_list and not (separator and separator in "".join(cells(truth))):
        return None
    keys = set(map(label_key, _head_sets(table, truth, separator).labels)) - {""}
    outputs.add_families(keys, [truth], whole=True)
    in_families = {name for one in chain(*outputs.scores.values()) for name in one.names}
    in_families |= {name for one in outputs.labels.values() for name in one.names}
    own_words = f" {target_of(truth) or ' '.join(words(truth))} "
    for name in dict.fromkeys([*said, *(outputs.score or with_role(outputs.names, *SCORE_ROLES))]):
        role, tag, _ = recognise(name)
        model = "" if f" {' '.join(words(tag))} " == own_words else tag
        if name in in_families:
            continue
        if _is_score_list(table, name) or (name in outputs.score and is_vector(table.head[name])):
            outputs.scores[model].append(ScoreColumns((name,), role, model, is_vector=True))
        elif name in said:
            given = set(map(label_key, _head_sets(table, name, separator).labels)) - {""}
            if given & keys or name in outputs.predicted or not (tag or given):
                outputs.labels.setdefault(model, SetColumns((name,), separator=separator))
    return outputs.reading(SetColumns((truth,), separator=separator), GIVEN if options.truth else NAMED)


def _head_texts(table: Table, name: str) -> Collection[str]:
    column = plain(table.head[name])
    return column.drop_null().unique().to_pylist() if is_text(column) else ()


def find_label_sets(
    table: Table, options: Options, names: list[str], given: list[str], cells: Cells | None = None
) -> Reading | None:
    """None if each row has one class. `cells` may give more of a column than its first rows."""
    if len(given) > 1:
        return _in_columns(table, options, names, given)
    tiers = proposals(names, table.columns([*options.predicted, *options.score], "predicted or score") or names)
    truths = given or next(filter(None, tiers), with_role(names, None)[:50])
    cells = cache(cells or partial(_head_texts, table))
    readings = [found for truth in truths if (found := _in_cells(table, options, names, truth, cells))]
    if not readings and not given and any(_is_list(table, truth, cells) for truth in truths):  # codes beside names
        others = [name for name in with_role(names, *TRUTH_ROLES) if name not in truths]
        readings = [found for truth in others if (found := _in_cells(table, options, names, truth, cells))]
    if len(readings) > 1:
        raise two_candidates([reading.truth for reading in readings], "the truth", "truth")
    if readings or given or tiers[0]:
        return next(iter(readings), None)
    return _in_columns(table, options, names, []) if any(tiers) or with_role(names, *TRUTH_ROLES) else None


def narrowed(reading: Reading, label: str) -> Reading:
    """To one label's columns, so that another's blanks cost it no row."""
    truth = reading.sets[reading.truth]
    found = Matcher(truth.tags)(label)
    if found is None or any(not columns.tags for columns in reading.sets.values()):
        return reading
    at = slice(truth.tags.index(found), truth.tags.index(found) + 1)
    sets = {name: SetColumns(columns.names[at], columns.tags[at]) for name, columns in reading.sets.items()}
    models = [
        replace(model, scores=model.scores and replace(model.scores, names=model.scores.names[at], tags=(found,)))
        for model in reading.models
    ]
    return reading._replace(models=models, sets=sets)
