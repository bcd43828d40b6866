"""The columns that have no part yet, and the questions that finding the truth and the models both ask of them."""

import re

import numpy as np

from clfreport.data.errors import InputError, listed
from clfreport.data.options import Options
from clfreport.data.schema import Role, ScoreColumns
from clfreport.inputs.cells.columns import is_text, plain, to_labels
from clfreport.inputs.cells.names import SPLIT_FLAGS, recognise, split_of, squash, with_role
from clfreport.inputs.cells.spelling import MISSING, Matcher, fold
from clfreport.inputs.formats.table import Table
from clfreport.inputs.roles.relation import relate
from clfreport.inputs.roles.scores import are_shares, find_scores, given_scores, holds_scores


def two_candidates(names: list[str], what: str, option: str) -> InputError:
    return InputError(f"The columns {listed(names)} could each be {what}. Name one with the {option} option.")


def mostly_shared(labels: set[str], classes: set[str]) -> bool:
    """Whether a column's labels could be these classes. The first rows may not show all of many."""
    shared = len(labels & classes)
    few_enough = len(labels) <= 2 * len(classes) + 2 or len(classes) > 20
    return shared > 0 and 2 * shared >= min(len(labels), len(classes)) and few_enough


class Search:
    def __init__(self, table: Table, options: Options, taken: set[str]) -> None:
        self.table, self.options = table, options
        # The columns known to hold predictions: those that the user named, and later any `label` found to.
        self.predicted = table.columns(options.predicted, "predicted")
        self.scores = table.columns(options.score, "score")
        self.free = table.names
        self.claim(*taken, *self.predicted, *self.scores)

    def claim(self, *names: str) -> None:
        claimed = set(names)
        self.free = [name for name in self.free if name not in claimed]

    def take_as_predicted(self, name: str) -> None:
        self.predicted = [name]
        self.claim(name)

    def label_columns(self, classes: set[str]) -> list[str]:
        """Columns of predicted labels. One with a longer name must share labels with the truth."""
        return self.predicted or [
            name
            for name in with_role(self.free, Role.PREDICTED)
            if not holds_scores(self.table, name, classes)
            if not recognise(name).tag or mostly_shared(self.table.head_labels(name), classes)
        ]

    def score_columns(self, truth: str, classes: set[str]) -> list[ScoreColumns]:
        if self.scores:
            return given_scores(self.table, self.scores, classes, truth)
        return find_scores(self.table, [name for name in self.free if name != truth], classes, truth)

    def prediction_among(self, pair: list[str]) -> str | None:
        """Of two candidates for the truth, the one that is really the prediction, if that is clear."""
        classes = self.table.head_labels(pair[0]) | self.table.head_labels(pair[1])
        repeated = pair[1] == f"{pair[0]}.1"  # BigML names its prediction after the truth
        suspects = pair[1:] if repeated else with_role(pair, Role.LABEL)
        if len(suspects) != 1 or self.label_columns(classes):
            return None
        truth = next(name for name in pair if name not in suspects)
        if found := self.score_columns(truth, classes):
            return suspects[0] if any(self.follows(suspects[0], scores) for scores in found) else None
        return suspects[0] if not repeated and re.search("tru|actual|gold", truth.lower()) else None

    def follows(self, column: str, scores: ScoreColumns) -> bool:
        """Whether a column's labels could have been derived from these scores."""
        parts = [self.table.head_numbers(name) for name in scores.names]
        if scores.is_vector or any(part is None for part in parts):
            return False
        values, labels = np.array(parts), to_labels(self.table.head[column], column)
        keys = labels.map([fold(name) for name in labels.names])
        known = ~np.isnan(values).any(axis=0) & ~np.isin(keys, MISSING)
        values, keys = values[:, known], keys[known]
        if not len(keys):
            return False
        if len(values) > 2:
            match = Matcher(keys)
            return bool((np.array([match(tag) for tag in scores.tags])[values.argmax(axis=0)] == keys).all())
        return are_shares(values) if len(set(keys)) > 2 else relate(values[0], keys == keys[0]).fits

    def marks_splits(self, name: str) -> bool:
        if squash(name) in SPLIT_FLAGS:
            return True
        first = plain(self.table.head[name][:20])
        if not is_text(first):
            return False
        marked = [split_of(value) for value in set(first.drop_null().to_pylist()) if value]
        return 2 * sum(map(bool, marked)) > len(marked)
