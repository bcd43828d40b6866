"""Decide which column plays which part, from the names and the first rows."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from clfreport.errors import InputError, listed, quote
from clfreport.inputs import cells
from clfreport.inputs.conventions import Role, recognise, split_of, squash
from clfreport.inputs.limits import MAX_MODELS, check_limit
from clfreport.inputs.relation import relate
from clfreport.inputs.score_columns import (
    ScoreColumns,
    are_shares,
    class_columns,
    find_scores,
    given_scores,
    holds_scores,
    preference,
)
from clfreport.inputs.spelling import Matcher, fold, has_fractions
from clfreport.inputs.table import Table
from clfreport.inputs.where import Condition, parse_conditions
from clfreport.options import Options


@dataclass(frozen=True)
class ModelColumns:
    name: str
    predicted: str | None
    scores: ScoreColumns | None


@dataclass(frozen=True)
class Roles:
    truth: str
    models: tuple[ModelColumns, ...]
    id: str | None
    count: str | None
    weight: str | None
    by: tuple[str, ...]
    where: tuple[Condition, ...]
    splits: tuple[str, ...]  # columns that may mark training and test rows


def with_role(names: list[str], *roles: Role) -> list[str]:
    return [name for name in names if recognise(name).role in roles]


def two_candidates(names: list[str], what: str, option: str) -> InputError:
    return InputError(f"The columns {listed(names)} could each be {what}. Name one with the {option} option.")


def refuse_regression(column: str) -> InputError:
    return InputError(
        f"Column {quote(column)} holds measurements, not classes: this looks like regression output. "
        "If another column holds the true classes, name it with the truth option."
    )


class _Finder:
    def __init__(self, table: Table, options: Options, truth: str | None) -> None:
        def column(option: str) -> str | None:
            name = getattr(options, option)
            return None if name is None else table.column(name, option)

        self.table = table
        self.truth = truth or column("truth")
        self.predicted = table.columns(options.predicted, "predicted")
        self.scores = table.columns(options.score, "score")
        self.id, self.count, self.weight = column("id"), column("count"), column("weight")
        self.by = table.columns(options.by, "by")
        self.where = parse_conditions(options.where, table)
        self.extra_classes = {fold(name) for names in options.classes for name in names.split(",")}
        if self.truth in (*self.predicted, *self.scores):
            raise InputError(f"Column {quote(self.truth)} cannot be both the truth and the prediction.")
        taken = {self.truth, self.id, self.count, self.weight, *self.predicted, *self.scores}
        self.free = [name for name in table.names if name not in taken]

    def roles(self) -> Roles:
        truth = self.truth or self._find_truth()
        self.free = [name for name in self.free if name != truth]
        labels = self.table.head_labels(truth)
        if has_fractions(labels) and len(labels) > 20:
            raise refuse_regression(truth)
        models = self._models(truth)
        used = {truth, *(model.predicted for model in models)}
        used |= {name for model in models if model.scores for name in model.scores.names}
        rest = [name for name in self.free if name not in used]
        ids = with_role(rest, Role.ID)
        return Roles(
            truth=truth,
            models=models,
            id=self.id or (ids[0] if len(ids) == 1 else None),
            count=self.count or self._find_count(rest),
            weight=self.weight,
            by=tuple(self.by),
            where=self.where,
            splits=tuple(filter(self._marks_splits, rest)),
        )

    def _label_columns(self, labels: set[str]) -> list[str]:
        """Columns of predicted labels. One with a longer name must share a label with the truth."""
        return self.predicted or [
            name
            for name in with_role(self.free, Role.PREDICTED)
            if not holds_scores(self.table, name, labels)
            if not recognise(name).tag or _overlap(self.table.head_labels(name), labels, 0.5)
        ]

    def _find_truth(self) -> str:
        """The column named as the truth, else the one that a prediction's name gives, else the one that fits."""
        named = with_role(self.free, Role.TRUTH, Role.LABEL)
        named += [name for name in self.free if name.endswith(".1") and name[:-2] in named]
        labels = with_role(named, Role.LABEL)
        if len(named) == 1 and labels and self._confidence_without_labels(labels[0]):
            self.free.remove(labels[0])
            self.predicted, named = labels, []
        tags = (recognise(name).tag for name in self.predicted or with_role(self.free, Role.PREDICTED))
        mentioned = [name for tag in tags if tag and (name := self.table.find(tag)) in self.free and name]
        found = named or list(dict.fromkeys(mentioned)) or self._fitting_columns()
        if len(found) == 2 and (predicted := self._prediction_among(found)):
            self.predicted = [predicted]
            found.remove(predicted)
        if len(found) > 1:
            raise two_candidates(found, "the truth", "truth")
        if not found:
            raise InputError(
                f"Found no column of true classes in {self.table.origin.name}, among {listed(self.table.names)}. "
                "Name it with the truth option, or give a file that holds it with truth_path."
            )
        return found[0]

    def _fitting_columns(self) -> list[str]:
        reserved = {*self.by, *(condition.column for condition in self.where)}
        names = [name for name in self.free if name not in reserved and not name.startswith("Unnamed: ")]
        hinted = with_role(names, Role.MAYBE_TRUTH)
        predicted = self.predicted or [
            name for name in with_role(names, Role.PREDICTED) if not holds_scores(self.table, name, set())
        ]
        if hinted and not predicted:
            return hinted
        known = set().union(*self.table.distinct(predicted).values())
        most = max(2 * len(known), len(self.table.names)) + 2
        names = [
            name
            for name in names
            if recognise(name).role in (None, Role.MAYBE_TRUTH, Role.CLASS_STEM)
            if 0 < len(self.table.head_labels(name)) <= most
            and not has_fractions(self.table.head_labels(name))
            if not self._marks_splits(name) or _overlap(self.table.head_labels(name), known, 0.5)
        ]
        labels = {
            name: found - set(cells.MISSING_OR_CLASS) for name, found in self.table.distinct(names).items()
        }
        names = [name for name in names if len(labels[name]) > 1]
        if predicted:
            fitting = [name for name in names if _same_classes(labels[name], known)]
        else:
            fitting = [name for name in names if self._has_class_columns(name, labels[name])]
            fitting = fitting or [name for name in names if len(labels[name]) == 2]
        return with_role(fitting, Role.MAYBE_TRUTH) or fitting or hinted

    def _has_class_columns(self, truth: str, labels: set[str]) -> bool:
        names = [name for name in self.scores or self.free if name != truth]
        groups = class_columns(self.table, names, labels, truth)
        vectors = [scores for scores in self._score_columns(truth, labels) if scores.is_vector]
        widths = [len(group.names) for group in groups] + [len(v.head(self.table)) for v in vectors]
        return any(max(2, width) == len(labels) for width in widths)

    def _score_columns(self, truth: str, labels: set[str]) -> list[ScoreColumns]:
        if self.scores:
            return given_scores(self.table, self.scores, labels, truth)
        names = [name for name in self.free if name != truth and name not in self.predicted]
        return find_scores(self.table, names, labels, truth)

    def _confidence_without_labels(self, column: str) -> bool:
        """Hugging Face pipelines and PyCaret 2 call their prediction `label`, beside its confidence."""
        labels = self.table.head_labels(column) - set(cells.MISSING_OR_CLASS)
        found = self._score_columns(column, labels)
        if self._label_columns(labels) or len(found) != 1 or found[0].tags or found[0].is_vector:
            return False
        values = found[0].head(self.table)
        alone = values.size >= 8 and len(labels) > 1 and (len(labels) > 2 or values.min() >= 0.5)
        return bool(alone and are_shares(values) and found[0].role in (Role.SCORE, Role.CONFIDENCE))

    def _prediction_among(self, pair: list[str]) -> str | None:
        """Of two candidates for the truth, the one that is really the prediction, if that is clear."""
        labels = self.table.head_labels(pair[0]) | self.table.head_labels(pair[1])
        repeated = pair[1] == f"{pair[0]}.1"  # BigML names its prediction after the truth
        suspects = pair[1:] if repeated else with_role(pair, Role.LABEL)
        if len(suspects) != 1 or self._label_columns(labels):
            return None
        truth = pair[pair[0] == suspects[0]]
        if found := self._score_columns(truth, labels):
            return suspects[0] if any(self._follows(suspects[0], scores) for scores in found) else None
        return suspects[0] if not repeated and re.search("tru|actual|gold", truth.lower()) else None

    def _follows(self, column: str, scores: ScoreColumns) -> bool:
        """Whether a column's labels could have been derived from these scores."""
        parts = [self.table.head_numbers(name) for name in scores.names]
        if scores.is_vector or any(part is None for part in parts):
            return False
        values, labels = np.array(parts), cells.to_labels(self.table.head[column], column)
        keys = labels.map([fold(name) for name in labels.names])
        known = ~np.isnan(values).any(axis=0) & ~np.isin(keys, cells.MISSING)
        values, keys = values[:, known], keys[known]
        if not len(keys):
            return False
        if len(values) > 2:
            match = Matcher(keys)
            return bool((np.array([match(tag) for tag in scores.tags])[values.argmax(axis=0)] == keys).all())
        return are_shares(values) if len(set(keys)) > 2 else relate(values[0], keys == keys[0]).fits

    def _models(self, truth: str) -> tuple[ModelColumns, ...]:
        labels = self.table.head_labels(truth)
        if len(labels) < 2:
            labels = self.table.distinct([truth])[truth]
        named = [name for name in with_role(self.free, Role.LABEL) if not self.predicted]
        if named and (label := self._prediction_among([truth, named[0]])):
            self.predicted = [label]
        predicted = self._label_columns(labels)
        labels = labels.union(self.extra_classes, *map(self.table.head_labels, predicted))
        scores = self._score_columns(truth, labels)
        predicted = [name for name in predicted if all(name not in found.names for found in scores)]
        if not predicted and not scores:
            raise InputError(
                f"Found no predictions in {self.table.origin.name}, among {listed(self.table.names)}. "
                "Name a column of labels with the predicted option, or one of scores with the score option."
            )
        pairs = self._pair(truth, predicted, scores)
        check_limit(len(pairs), MAX_MODELS, "models", "Choose some with the score or predicted option.")
        names = [_model_name(truth, *pair) for pair in pairs]
        if len(set(names)) < len(names):
            names = [found.names[0] if found else str(label) for label, found in pairs]
        return tuple(ModelColumns(name, *pair) for name, pair in zip(names, pairs, strict=True))

    def _pair(
        self, truth: str, predicted: list[str], scores: list[ScoreColumns]
    ) -> list[tuple[str | None, ScoreColumns | None]]:
        """Each model's labels and scores. Columns belong together when their names give the same model."""
        if self.predicted and self.scores:
            if len(predicted) != len(scores):
                raise InputError(
                    f"The predicted option gives {len(predicted)} models and the score option {len(scores)}. "
                    "Give one of each for every model, in the same order."
                )
            return list(zip_longest(predicted, scores))
        labels_of: dict[str, list[str]] = defaultdict(list)
        scores_of: dict[str, list[ScoreColumns]] = defaultdict(list)
        for name in predicted:
            labels_of[_model_key(recognise(name).tag, truth)].append(name)
        for found in scores:
            key = _model_key(found.model, truth)
            doubtful = found.role is Role.MAYBE_SCORE and not found.tags and key not in labels_of
            if not doubtful or self.scores or (not predicted and self._all_doubtful(scores)):
                scores_of["" if doubtful else key].append(found)
        if self.scores:
            return [(self._labels_for(found, labels_of, truth), found) for found in scores]
        if len(labels_of) == len(scores_of) == 1 and len(self.predicted) < 2:
            keys = *labels_of, *scores_of
            label, best = self._one_label(predicted), self._best(scores_of[keys[1]])
            if keys[0] == keys[1] or "" in keys or (label and best and self._follows(label, best)):
                foreign = self.predicted and not recognise(predicted[0]).role and best and not best.tags
                return [(label, None if foreign and best and not self._follows(predicted[0], best) else best)]
        if self.predicted:
            keys_of = {name: key for key, names in labels_of.items() for name in names}
            return [
                (name, self._best(scores_of[keys_of[name]]) if keys_of[name] else None) for name in predicted
            ]
        place = {key: self.table.names.index(found[0].names[0]) for key, found in scores_of.items()}
        place |= {
            key: self.table.names.index(names[0]) for key, names in labels_of.items() if key not in place
        }
        return [
            (self._one_label(labels_of[key]), self._best(scores_of[key]))
            for key in sorted(place, key=place.__getitem__)
        ]

    @staticmethod
    def _all_doubtful(scores: list[ScoreColumns]) -> bool:
        return all(found.role is Role.MAYBE_SCORE for found in scores)

    def _labels_for(self, scores: ScoreColumns, labels_of: dict[str, list[str]], truth: str) -> str | None:
        """The file's labels go with a named score only if they are that model's."""
        key = _model_key(scores.model, truth)
        alone = len(self.scores) == len(scores.names)
        if key in labels_of and (key or (alone and scores.role and scores.role is not Role.MAYBE_SCORE)):
            return self._one_label(labels_of[key])
        fitting = [name for names in labels_of.values() for name in names if self._follows(name, scores)]
        return fitting[0] if alone and len(fitting) == 1 else None

    @staticmethod
    def _one_label(names: list[str]) -> str | None:
        if len(names) > 1:
            raise two_candidates(names, "the predicted labels", "predicted")
        return names[0] if names else None

    def _best(self, candidates: list[ScoreColumns]) -> ScoreColumns | None:
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        ranks = [preference(self.table, scores) for scores in candidates]
        best = [scores for scores, rank in zip(candidates, ranks, strict=True) if rank == min(ranks)]
        if len(best) > 1:
            raise two_candidates([scores.names[0] for scores in best], "the score", "score")
        return best[0]

    def _find_count(self, rest: list[str]) -> str | None:
        """Only in a table that holds nothing else, since `n` or `total` may be a feature."""
        rest = [name for name in rest if not name.startswith("Unnamed: ") and name not in self.by]
        if len(rest) != 1 or not with_role(rest, Role.COUNT):
            return None
        values = self.table.head_numbers(rest[0])
        if values is None or (values % 1 > 0).any() or (values < 0).any():
            return None
        others = [name for name in self.table.names if name != rest[0] and not name.startswith("Unnamed: ")]
        rows = list(zip(*(map(str, self.table.head[name].to_pylist()) for name in others), strict=True))
        is_tally = len(set(rows)) == len(rows) and len(rows) <= 4 * len(set(map(min, rows))) ** 2
        return rest[0] if is_tally or re.match("count|freq", squash(rest[0])) else None

    def _marks_splits(self, name: str) -> bool:
        if squash(name) in ("istrain", "istest", "istraining"):
            return True
        if not cells.is_text(first := cells.plain(self.table.head[name][:20])):
            return False
        marked = [split_of(value) for value in set(first.drop_null().to_pylist())]
        return 2 * sum(map(bool, marked)) > len(marked)


def _overlap(labels: set[str], others: set[str], share: float) -> bool:
    return (
        bool(labels & others)
        and len(labels & others) >= share * min(len(labels), len(others))
        and (len(labels) <= 2 * len(others) + 2 or len(others) > 20)
    )


def _same_classes(labels: set[str], predicted: set[str]) -> bool:
    predicted = predicted - set(cells.MISSING_OR_CLASS)
    if len(predicted) <= 2:
        return len(labels) == 2 and predicted <= labels
    return len(labels & predicted) > 0.6 * len(labels | predicted)


def _model_key(tag: str, truth: str) -> str:
    return "" if squash(tag) in (squash(truth), "positive", "pos") else squash(tag)


def _model_name(truth: str, predicted: str | None, scores: ScoreColumns | None) -> str:
    tag = (scores.model if scores else "") or (recognise(predicted).tag if predicted else "")
    if _model_key(tag, truth):
        return tag
    return scores.names[0] if scores and len(scores.names) == 1 else predicted or "model"


def find_roles(table: Table, options: Options, truth: str | None = None) -> Roles:
    """`truth` is the column that a truth file supplied."""
    if not len(table.head):
        raise InputError(f"{table.origin.name} has no rows, only column names.")
    return _Finder(table, options, truth).roles()
