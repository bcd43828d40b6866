"""Given the truth, find each model's columns. Labels and scores belong together if their names give one model."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from clfreport.data.errors import InputError, listed
from clfreport.data.options import Options
from clfreport.data.schema import Hint, ModelColumns, Role, ScoreColumns
from clfreport.inputs.cells.hints import hint_of
from clfreport.inputs.cells.names import Meaning, names_a_model, recognise, unrepeated, with_role, words
from clfreport.inputs.cells.spelling import fold
from clfreport.inputs.formats.table import Table
from clfreport.inputs.roles.scores import find_scores, holds_scores, preference, single
from clfreport.inputs.roles.values import (
    are_shares,
    are_twins,
    are_words,
    follows,
    has_fraction,
    is_tied,
    separates,
    share_in,
)

LEAST_SHARED = 0.2  # of a column's cells must be classes; a language model may often give none


def two_candidates(names: Sequence[str], what: str, option: str) -> InputError:
    return InputError(f"The columns {listed(names)} could each be {what}. Name one with the {option} option.")


def target_of(name: str) -> str:
    """The words that say which target a truth column is for."""
    return " ".join(words(recognise(name).tag))


class Search:
    """The models that a table has if one column is its truth. `rivals` are the other columns that could be."""

    def __init__(self, table: Table, options: Options, free: list[str], truth: str, rivals: list[str]) -> None:
        self.table, self.truth, self.target = table, truth, target_of(truth)
        self.given_labels = table.columns(options.predicted, "predicted")
        self.given_scores = table.columns(options.score, "score")
        self.classes = table.head_labels(truth)
        if len(self.classes) < 2:
            self.classes = table.distinct([truth])[truth]
        if not self.given_scores and all(holds_scores(table, name, self.classes) for name in self.given_labels):
            self.given_labels, self.given_scores = [], self.given_labels
        others = {target_of(name) for name in rivals if not are_twins(table, truth, name)} - {"", self.target}
        self.free = [name for name in free if name != truth and not any(self._mentions(name, o) for o in others)]
        self.labels = self.given_labels or self._find_labels()
        known = self.classes.union(map(fold, options.class_order), *map(table.head_labels, self.labels))
        self.scores = find_scores(table, self.given_scores or self.free, known, truth, bool(self.given_scores))
        self.labels = [name for name in self.labels if all(name not in found.names for found in self.scores)]
        if not self.labels:
            self.labels = [name for name in self.free if self._is_prediction_by_another_name(name)][:1]

    def _mentions(self, name: str, target: str) -> bool:
        return bool(recognise(name).role) and f" {target} " in f" {target_of(name)} "

    def key(self, tag: str) -> str:
        """The model that a tag names, once the truth's own words are out. Plain names give the model ""."""
        text = f" {' '.join(words(tag))} "
        return text.replace(f" {self.target or ' '.join(words(self.truth))} ", " ", 1).strip()

    def _key_of(self, label: str) -> str:
        role, tag, _ = recognise(unrepeated(label, self.table.named_columns))
        return self.key(tag) if role else ""

    def _find_labels(self) -> list[str]:
        """A column with a plain name is kept even if it shares no label, so that this is reported."""
        named = [
            name for name in with_role(self.free, Role.PREDICTED) if not holds_scores(self.table, name, self.classes)
        ]
        fitting = [name for name in named if share_in(self.table, name, self.classes) >= LEAST_SHARED]
        if len(self.classes) > 20:  # the first rows may not show all of many classes
            fitting = [name for name in named if self.table.head_labels(name) & self.classes]
        varied = [name for name in named if len(self.table.head_labels(name)) > 1 or len(self.classes) == 1]
        return fitting or [name for name in varied if not self._key_of(name)]

    def _is_prediction_by_another_name(self, name: str) -> bool:
        """Hugging Face and PyCaret 2 call it label, mlr3 response, and BigML gives it the truth's own name."""
        is_repeat = name == f"{self.truth}.1" and not recognise(self.truth).role
        if (
            not (is_repeat or recognise(name) == Meaning(Role.LABEL))
            or share_in(self.table, name, self.classes) < LEAST_SHARED
        ):
            return False
        if "response" in words(name) or not self.scores:
            return recognise(self.truth).role in (Role.TRUTH, Role.LABEL)
        return any(follows(self.table, name, scores) for scores in self.scores)

    def _label(self, key: str) -> str | None:
        names = [name for name in self.labels if self._key_of(name) == key]
        if any(not np.array_equal(self.table.head_cells(names[0]), self.table.head_cells(name)) for name in names[1:]):
            raise two_candidates(names, "the predicted labels", "predicted")
        return names[0] if names else None

    def _best(self, found: list[ScoreColumns]) -> ScoreColumns | None:
        ranks = [preference(self.table, scores) for scores in found]
        best = [scores for scores, rank in zip(found, ranks, strict=True) if rank == min(ranks)]
        if len(best) > 1:
            raise two_candidates([scores.names[0] for scores in best], "the score", "score")
        return best[0] if best else None

    def _owner(self, scores: ScoreColumns, keys: list[str]) -> str | None:
        """The model that a score belongs to, or None if it is a feature. `keys` are the models that have labels."""
        table, key, values = self.table, self.key(scores.model), self.table.head_scores(scores)
        label = self.labels[0] if len(self.labels) == 1 else None
        alone, beside_plain = len(self.scores) == 1, any(not self.key(other.model) for other in self.scores)
        fits = label and (follows(table, label, scores) or separates(table, label, scores))
        if key in keys or not key:
            if label and not fits and scores.role is Role.SCORE and len(table.head) >= 100 and not are_shares(values):
                return None
            return keys[0] if label and alone else key
        if fits and alone:
            return keys[0]
        if scores.tags or (recognise(scores.names[0]).leads and not alone and has_fraction(values)):
            return key
        if self.labels or beside_plain:
            return keys[0] if label and not beside_plain and follows(table, label, scores) else None
        is_sure = alone or scores.role in (Role.PROBABILITY, Role.LOGIT, Role.PREDICTED)
        return key if is_sure or (are_shares(values) and separates(table, self.truth, scores)) else None

    def _as_given(self) -> list[ModelColumns]:
        """The file's labels go with a named score only if they are that model's."""
        if self.given_labels and len(self.labels) != len(self.scores):
            raise InputError(
                f"The predicted option gives {len(self.labels)} models and the score option {len(self.scores)}. "
                "Give one of each for every model, in the same order."
            )
        models = []
        for position, scores in enumerate(self.scores):
            key, alone = self.key(scores.model), len(self.scores) == 1
            label = self.labels[position] if self.given_labels else self._label(key) if key or alone else None
            fitting = [name for name in self.labels if alone and follows(self.table, name, scores)]
            models.append(self._model(label or (fitting[0] if len(fitting) == 1 else None), scores))
        return models

    def _model(self, label: str | None, scores: ScoreColumns | None) -> ModelColumns:
        tag = (scores.model if scores else "") or (recognise(label).tag if label else "")
        if self.key(tag) and not tag.isdigit():
            return ModelColumns(tag, label, scores)
        return ModelColumns(
            "model" if scores and scores.names[1:] else (scores.names[0] if scores else str(label)), label, scores
        )

    def _unnamed(self) -> list[ModelColumns]:
        """Columns that are named only for their models: all that could be, if the table holds no features."""
        names = [
            name
            for name in self.free
            if name in self.table.named_columns and hint_of(name) in (None, Hint.MODEL, Hint.METHOD, Hint.TASK)
        ]
        models = [
            ModelColumns(n, None, single(self.table, n)) for n in names if holds_scores(self.table, n, self.classes)
        ]
        models += [ModelColumns(n, n, None) for n in names if share_in(self.table, n, self.classes) >= 0.6]
        models = [m for m in models if m.predicted or len(self.classes) == 2]
        has_features = len(models) < sum(self.table.head_numbers(name) is not None for name in names)
        tied = [model for model in models if is_tied(self.table, self.truth, model)]
        by_words = are_words(self.classes)
        known = [
            model for model in models if names_a_model(model.name) or (model in tied and by_words and model.predicted)
        ]
        return known if has_features or not (known or len(tied) >= max(2, len(models) * 0.7)) else models

    def models(self, may_guess: bool) -> list[ModelColumns]:
        if self.given_scores:
            return self._as_given()
        keys = list(map(self._key_of, self.labels))
        by_key: dict[str | None, list[ScoreColumns]] = defaultdict(list)
        for scores in self.scores:
            by_key[self._owner(scores, keys)].append(scores)
        if self.given_labels:
            alone = len(keys) == 1
            return [
                self._model(name, self._best(by_key[key]) if key or alone else None)
                for name, key in zip(self.labels, keys, strict=True)
            ]
        models = [
            self._model(self._label(k), self._best(by_key[k])) for k in dict.fromkeys([*keys, *by_key]) if k is not None
        ]
        models = models or (self._unnamed() if may_guess else [])
        return sorted(models, key=lambda model: self.table.names.index(model.columns[0]))
