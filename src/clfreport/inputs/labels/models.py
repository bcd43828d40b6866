"""A model's labels and scores, in terms of the task's classes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Bools, Floats
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.options import Options, ScoreKind
from clfreport.data.predictions import Model, Remarks, Sample, Target, notice
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.schema import Role
from clfreport.inputs.cells.relation import relate
from clfreport.inputs.labels.class_scores import top_class
from clfreport.inputs.labels.scores import Scores
from clfreport.inputs.labels.target import conventional_positive
from clfreport.inputs.labels.vocabulary import Vocabulary

DESCRIPTIONS = {ScoreKind.PROBABILITY: "probability", ScoreKind.LOGIT: "log-odds", ScoreKind.RANKING: "raw score"}


def softmax(logits: Floats) -> Floats:
    shares: Floats = logits - logits.max(axis=0)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=0)
    return shares


def with_scores(model: Model, scores: Scores, values: Floats, kind: ScoreKind, how: str) -> Model:
    part = "Scores" if values.ndim > 1 else "Score"
    source = f"{listed(scores.columns.names, 3, wording.named)} ({how})"
    return replace(model, scores=values, kind=kind, columns={**model.columns, part: source})


def _complement(shares: Floats) -> Floats:
    return (1 - shares).round(15)  # the error of the subtraction would break ties


def _for_the_positive_class(model: Model, scores: Scores, positive: str, classes: list[str]) -> Model:
    tags, kind, values = scores.tags, scores.kind, scores.values[0]
    how = f"{DESCRIPTIONS[kind]} of the positive class"
    if len(classes) > 2 and not tags and model.predicted is not None:
        if scores.is_confidence or not relate(values, model.predicted.view(bool)).rising:
            return replace(model, no_scores=f"{scores.source} is not a score for {quote(positive)} alone")
    elif len(classes) > 2 and tags and positive not in tags:
        return replace(model, no_scores=f"no score column is for {quote(positive)}")
    if len(tags) == len(classes) == 2 and kind is not ScoreKind.PROBABILITY:
        values = scores.values[tags.index(positive)] - scores.values[1 - tags.index(positive)]
    elif len(tags) > 1 and kind is ScoreKind.LOGIT:
        values, kind = softmax(scores.values)[tags.index(positive)], ScoreKind.PROBABILITY
    elif len(tags) > 1:
        values = scores.values[tags.index(positive)]
    elif scores.is_confidence and model.predicted is not None:
        values = np.where(model.predicted, values, _complement(values))
        how = f"confidence in the predicted class, turned into the {how}"
    elif scores.subject and scores.subject != positive and (tags or positive != conventional_positive(classes)):
        values = _complement(values) if kind is ScoreKind.PROBABILITY else -values
        how = f"score for the other class, turned into the {how}"
    return with_scores(model, scores, values, kind, how)


def _for_each_class(model: Model, scores: Scores, target: Target, true_classes: set[str]) -> Model:
    values, kind = scores.values, scores.kind
    if not scores.tags:
        said = scores.is_confidence or scores.columns.role is Role.CONFIDENCE
        could_be = len(true_classes) > 2 and values.min() >= 1 / len(target.classes) - 0.05
        if kind is not ScoreKind.PROBABILITY or not (said or could_be):
            return replace(model, no_scores=f"{scores.source} is not the confidence in the predicted class")
        return with_scores(model, scores, values[0], ScoreKind.CONFIDENCE, "confidence in the predicted class")
    if lacking := sorted(true_classes - set(scores.tags), key=wording.natural_order):
        return replace(model, no_scores=f"there is no score column for {listed(lacking, 3)}")
    if kind is ScoreKind.LOGIT:
        values, kind = softmax(values), ScoreKind.PROBABILITY
    if scores.tags != target.classes:
        ordered = np.full((len(target.classes), values.shape[1]), min(0, values.min()), float)
        ordered[list(map(target.codes.__getitem__, scores.tags))] = values
        values = ordered
    if model.predicted is None:
        model = replace(model, predicted=top_class(values))
    return with_scores(model, scores, values, kind, f"{DESCRIPTIONS[scores.kind]} of each class")


def _from_scores(model: Model, scores: Scores, target: Target, true_classes: set[str]) -> Model:
    """Rows that are not usable get no score and, without a label, no answer."""
    usable = scores.usable
    scored = model if usable is None else model.take(usable, model.sample)
    if target.positive is not None:
        scored = _for_the_positive_class(scored, scores, target.positive, target.found)
    else:
        scored = _for_each_class(scored, scores, target, true_classes)
    if usable is None:
        return scored
    values, predicted = None, model.predicted
    if scored.scores is not None:
        values = np.full((*scored.scores.shape[:-1], len(usable)), np.nan)
        values[..., usable] = scored.scores
    if predicted is None and scored.predicted is not None:
        predicted = np.full(len(usable), len(target.classes), scored.predicted.dtype)
        predicted[usable] = scored.predicted
    return replace(
        scored, predicted=predicted, scores=values, unscored=None if values is None else ~usable, binned=model.binned
    )


def make_model(rows: ModelRows, scores: Scores | None, sample: Sample, target: Target, vocabulary: Vocabulary) -> Model:
    model = Model(rows.columns.name, sample, binned=rows.binned)
    if rows.predicted:
        columns = {"Predicted class": wording.named(str(rows.columns.predicted))}
        model = replace(model, predicted=vocabulary.encode(rows.predicted, target), columns=columns)
    elif rows.top is not None:
        codes = target.codes
        by_position = np.array([*(codes.get(tag, 0) for tag in rows.tags), len(target.classes)])
        model = replace(model, predicted=by_position[rows.top])
    if rows.top is not None:
        return replace(model, no_scores="a score for every class and row is too much to hold at this size")
    if scores:
        model = _from_scores(model, scores, target, vocabulary.true_classes)
    if model.scores is None and model.predicted is None:
        why = model.no_scores if scores else f"{quote(model.name)} has none"
        raise InputError(f"Cannot use the scores, since {why}. Name others with the score option.")
    return model


def check_threshold(model: Model, options: Options) -> None:
    for name in ("threshold", "tune_on"):
        if model.scores is None and name in options.given():
            raise InputError(f"The {name} option needs scores, but {model.no_scores}. Name them with score.")
    if model.kind is ScoreKind.PROBABILITY and not 0 <= (options.threshold or 0) <= 1:
        raise InputError(
            f"The scores are probabilities, so the threshold option takes 0 to 1, not {options.threshold:g}. "
            "Write 30% as 0.3."
        )


def unused_scores(model: Model) -> Remarks:
    if model.scores is not None:
        return Remarks()
    return notice("scores_not_used", f"The scores were not used, because {model.no_scores}.")


class Encoded(NamedTuple):
    target: Target
    files: list[Rows]
    models: list[list[Model]]  # each file's, on all its rows that have a truth
    dropped: list[Bools]  # each file's rows that are left out for want of an answer
    remarks: Remarks
