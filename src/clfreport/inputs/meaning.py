"""Decide the task, the positive class and what each model's scores mean."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from clfreport import wording
from clfreport.arrays import Bools, Floats
from clfreport.errors import InputError, listed, quote
from clfreport.inputs.class_scores import kind_of, softmax, top_class, top_labels
from clfreport.inputs.classes import Vocabulary
from clfreport.inputs.conventions import Role
from clfreport.inputs.predictions import Log, Model, Sample
from clfreport.inputs.relation import relate
from clfreport.inputs.rows import ModelRows, Rows
from clfreport.inputs.spelling import Matcher, clear_pair, fold, folded
from clfreport.options import Options

CONFIDENCE = object()  # a score's subject, when it is whichever class was predicted
BINARY_OPTIONS = (
    "threshold",
    "prevalence",
    "min_recall",
    "min_precision",
    "cost_false_positive",
    "cost_false_negative",
)
DESCRIPTIONS = {"probability": "probability", "logit": "log-odds", "ranking": "raw score"}


@dataclass(frozen=True)
class Reading:
    """A model's scores with their kind. A lone score has a subject: a class, CONFIDENCE, or None if unknown."""

    rows: ModelRows
    scores: Floats | None = None
    kind: str | None = None
    subject: object = None

    @property
    def is_lone(self) -> bool:
        return self.scores is not None and len(self.scores) == 1

    @property
    def source(self) -> str:
        return listed(self.rows.columns.scores.names, 3) if self.rows.columns.scores else ""

    def described(self, how: str) -> str:
        """The score columns and their meaning, for the page."""
        assert self.rows.columns.scores
        return f"{listed(self.rows.columns.scores.names, 3, wording.named)} ({how})"


class Interpreter:
    def __init__(self, files: list[Rows], vocabulary: Vocabulary, options: Options, log: Log) -> None:
        self._files, self._vocabulary, self._options, self._log = files, vocabulary, options, log
        tags = [tag for rows in files for model in rows.models for tag in model.tags]
        self._found = sorted({*vocabulary.classes, *tags}, key=wording.natural_order)
        self._pair = clear_pair(folded(self._found)) if len(self._found) <= 2 else None
        if self._pair and len(self._found) == 1:
            self._found = sorted([*self._found, self._partner(self._found[0])], key=wording.natural_order)
        elif len(self._found) == 1 and options.positive and not Matcher(self._found)(options.positive):
            self._found.append(options.positive)  # a batch without a single positive case
        self._readings = [[self._read(model) for model in rows.models] for rows in files]
        self._positive = self._choose_positive([reading for file in self._readings for reading in file])
        self.classes = tuple(self._found)
        self._codes = {name: code for code, name in enumerate(self.classes)}
        if self._positive is not None:
            others = [name for name in self._found if name != self._positive]
            self.classes = (others[0] if len(others) == 1 else f"not {self._positive}", self._positive)
            self._codes = {self._positive: 1}
        elif given := [name for name in BINARY_OPTIONS if name in options.given()]:
            raise InputError(
                f"The {given[0]} option needs two classes, but there are {len(self.classes)}: "
                f"{listed(self.classes, 6)}. Name the class to detect with the positive option."
            )

    def _partner(self, only: str) -> str:
        assert self._pair
        other = self._pair[self._pair[0] == fold(only)]
        if only.isalpha() and other.isdigit():
            other = "true" if other == "1" else "false"
        return other.upper() if only.isupper() else other.title() if only.istitle() else other

    def _predicts(self, model: ModelRows, name: str) -> Bools:
        assert model.predicted is not None
        return self._vocabulary.encode(model.predicted, {name: 1}).view(bool)

    def _read(self, model: ModelRows) -> Reading:
        if model.scores is None or not (columns := model.columns.scores):
            return Reading(model)
        given = self._options.score_kind
        scores, kind = kind_of(model.scores, columns.role, given, columns.names)
        reading = Reading(model, scores, kind, model.tags[0] if len(model.tags) == 1 else None)
        if given == "confidence":
            if model.predicted is None or not reading.is_lone:
                raise InputError(
                    "A confidence needs one score column and the predicted labels that it is about. "
                    "Name them with the score and predicted options, or change score_kind."
                )
            return replace(reading, subject=CONFIDENCE)
        if not reading.is_lone or model.tags or model.predicted is None or len(self._found) != 2:
            return reading
        return replace(reading, subject=self._subject(reading, may_be_confidence=not given and kind == "probability"))

    def _subject(self, reading: Reading, may_be_confidence: bool) -> object:
        """Check a lone score against the predicted labels."""
        assert reading.scores is not None and reading.rows.columns.scores
        pair = self._pair
        first, second = sorted(self._found, key=lambda name: pair.index(fold(name))) if pair else self._found
        relation = relate(reading.scores[0], self._predicts(reading.rows, second))
        named = reading.rows.columns.scores.role is Role.CONFIDENCE
        plain_cut = relation.rising or (relation.falling and not pair)
        if may_be_confidence and relation.confidence and (named or not plain_cut):
            return CONFIDENCE
        if may_be_confidence and not relation.fits and (named or relation.both_high):
            raise InputError(
                f"The scores in {reading.source} do not match the predicted labels, either as the probability of "
                "one class or as the confidence in the predicted class. Say which they are with score_kind: "
                "probability or confidence."
            )
        if relation.rising or relation.lean > 0:
            return second
        return first if relation.falling or relation.lean < 0 else None

    def _choose_positive(self, readings: list[Reading]) -> str | None:
        if (given := self._options.positive) is not None:
            self._log.positive_reason = "as given"
            return self._match(given)
        lone = [reading for reading in readings if reading.is_lone]
        subjects = [reading.subject for reading in lone if isinstance(reading.subject, str)]
        if len(self._found) > 2:
            unlabelled = [r for r in lone if r.rows.predicted is None or (self._options.score and r.rows.tags)]
            if unlabelled and not unlabelled[0].rows.tags:
                raise InputError(
                    f"Column {quote(self._files[0].roles.truth)} has {len(self._found):,} classes "
                    f"({listed(self._found, 6)}), but there is one score, {unlabelled[0].source}, and no predicted "
                    "class. Name the score's class with the positive option, or the labels with the predicted "
                    "option. Regression output is not supported."
                )
            self._log.positive_reason = "the score’s class"
            return unlabelled[0].rows.tags[0] if unlabelled else None
        if self._pair:
            self._log.positive_reason = "by convention"
            return next(name for name in self._found if fold(name) == self._pair[1])
        if subjects:
            self._log.positive_reason = "the score’s class"
            return subjects[0]
        if any(reading.subject is None for reading in lone):
            raise InputError(
                f"Cannot tell which class a high score in {lone[0].source} stands for: {listed(self._found)}. "
                "Name it with the positive option."
            )
        self._log.positive_reason = "the rarer class"
        return min(self._found, key=self._cases)

    def _cases(self, name: str) -> int:
        return sum(rows.cases(self._vocabulary.encode(rows.truth, {name: 1}).view(bool)) for rows in self._files)

    def _match(self, given: str) -> str:
        found = given if given in self._found else Matcher(self._found)(given)
        if found is None and self._pair and given in ("True", "False"):  # YAML reads yes and no so
            found = next(name for name in self._found if fold(name) == self._pair[given == "True"])
        if found is None:
            raise InputError(f"The positive option names {quote(given)}, but the classes are {listed(self._found)}.")
        return found

    def models(self, samples: Iterable[Sample]) -> list[Model]:
        return [self._model(reading, s) for file, s in zip(self._readings, samples, strict=True) for reading in file]

    def truth(self, rows: Rows) -> np.ndarray:
        return self._vocabulary.encode(rows.truth, self._codes)

    def _model(self, reading: Reading, sample: Sample) -> Model:
        rows = reading.rows
        model = Model(rows.columns.name, sample, binned=rows.binned)
        if rows.predicted is not None:
            columns = {"Predicted class": wording.named(str(rows.columns.predicted))}
            model = replace(model, predicted=self._vocabulary.encode(rows.predicted, self._codes), columns=columns)
        if top := top_labels(rows):
            predicted = (
                top.map([self._codes.get(tag, 0) for tag in top.names]) if rows.predicted is None else model.predicted
            )
            return replace(
                model, predicted=predicted, no_scores="a score for every class and row is too much to hold at this size"
            )
        if reading.scores is not None:
            model = (self._many if self._positive is None else self._binary)(model, reading, reading.scores)
        if model.scores is None and model.predicted is None:
            raise InputError(f"Cannot use the scores, since {model.no_scores}. Name others with the score option.")
        if model.scores is None and reading.scores is not None:
            self._log.notices["scores_not_used"] = f"The scores were not used, because {model.no_scores}."
        if model.scores is None and self._options.threshold is not None:
            raise InputError(f"The threshold option needs scores, but {model.no_scores}. Name them with score.")
        return model

    def _binary(self, model: Model, reading: Reading, scores: Floats) -> Model:
        tags, kind, subject, positive = (reading.rows.tags, str(reading.kind), reading.subject, str(self._positive))
        how = f"{DESCRIPTIONS[kind]} of {wording.named(positive)}"
        if len(self._found) > 2 and not tags and model.predicted is not None:
            if subject is CONFIDENCE or not relate(scores[0], model.predicted.view(bool)).rising:
                return replace(model, no_scores=f"{reading.source} is not a score for {quote(positive)} alone")
        elif len(self._found) > 2 and tags and positive not in tags:
            return replace(model, no_scores=f"no score column is for {quote(positive)}")
        if len(tags) == 2 and kind != "probability" and len(self._found) == 2:
            values = scores[tags.index(positive)] - scores[1 - tags.index(positive)]
        elif len(tags) > 1:
            values = (softmax(scores) if kind == "logit" else scores)[tags.index(positive)]
            kind = "probability" if kind == "logit" else kind
        elif subject is CONFIDENCE:
            # Rounding undoes the error of the subtraction, which would break ties.
            values = np.where(model.predicted, scores[0], (1 - scores[0]).round(15))  # type: ignore[arg-type]
            how = f"confidence in the predicted class, turned into the {how}"
        elif subject not in (None, positive) and (tags or not self._pair or fold(positive) != self._pair[1]):
            values = (1 - scores[0]).round(15) if kind == "probability" else -scores[0]
            how = f"score for {wording.named(str(subject))}, turned into the {how}"
        else:
            values = scores[0]
        return replace(model, scores=values, kind=kind, columns=model.columns | {"Score": reading.described(how)})

    def _many(self, model: Model, reading: Reading, scores: Floats) -> Model:
        tags, kind = reading.rows.tags, str(reading.kind)
        if not tags:
            assert reading.rows.columns.scores
            said = reading.subject is CONFIDENCE or reading.rows.columns.scores.role is Role.CONFIDENCE
            could_be = len(self._vocabulary.true_classes) > 2 and scores.min() >= 1 / len(self.classes) - 0.05
            if kind != "probability" or not (said or could_be):
                return replace(model, no_scores=f"{reading.source} is not the confidence in the predicted class")
            columns = model.columns | {"Score": reading.described("confidence in the predicted class")}
            return replace(model, scores=scores[0], kind="confidence", columns=columns)
        if lacking := sorted(self._vocabulary.true_classes - set(tags), key=wording.natural_order):
            return replace(model, no_scores=f"there is no score column for {listed(lacking, 3)}")
        columns = model.columns | {"Scores": reading.described(f"{DESCRIPTIONS[kind]} of each class")}
        if kind == "logit":
            scores, kind = softmax(scores), "probability"
        if tags != self.classes:
            unordered, scores = (scores, np.full((len(self.classes), scores.shape[1]), min(0, scores.min()), float))
            scores[[self._codes[tag] for tag in tags]] = unordered
        predicted = top_class(scores) if model.predicted is None else model.predicted
        return replace(model, predicted=predicted, scores=scores, kind=kind, columns=columns)
