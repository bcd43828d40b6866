"""Rows that have several labels each: the models in terms of those, or of classes where that is all they are."""

from dataclasses import replace

import numpy as np

from clfreport.data import sets, wording
from clfreport.data.arrays import Floats, Labels, code_type
from clfreport.data.errors import InputError, listed
from clfreport.data.options import Options, ScoreKind
from clfreport.data.predictions import Model, Remarks, Sample, Target
from clfreport.data.rows import ModelRows, Rows
from clfreport.inputs.labels.answers import rows_to_drop
from clfreport.inputs.labels.classes import find_positive
from clfreport.inputs.labels.models import (
    DESCRIPTIONS,
    Encoded,
    Scores,
    check_threshold,
    refuse_binary_options,
    unused_scores,
    with_scores,
)
from clfreport.inputs.labels.tagging import Tagging, as_sets

NO_CLASS = "no answer"


def _one_each(files: list[Rows]) -> bool:
    counts = [(sets.sizes_of(as_sets(rows.truth).members), rows.predicted.values()) for rows in files]
    return all(as_sets(rows.truth).unknown is None for rows in files) and all(
        (true == 1).all() and all(sets.sizes_of(as_sets(one).members).max() <= 1 for one in said)
        for true, said in counts
    )


def _as_classes(rows: Rows, tagging: Tagging, positive: str | None) -> Rows:
    names = tagging.labels if positive is None else [f"not {positive}", positive]

    def convert(labels: Labels) -> Labels:
        unknown, is_blank = tagging.unknown(labels), labels.where("".__eq__)
        members, is_silent = tagging.encode(labels, excused=None if positive is None else unknown)
        if positive is None:
            codes = np.where(sets.sizes_of(members) > 0, members @ np.arange(len(names)), len(names))
        else:
            is_chosen = np.array(tagging.labels) == positive
            codes = members @ is_chosen
            is_blank |= unknown is not None and unknown @ is_chosen > 0
        codes = np.where(is_blank, len(names) + 1, np.where(is_silent, len(names), codes))
        return Labels(codes.astype(code_type(len(names) + 1)), (*names, NO_CLASS, ""))

    def each(model: ModelRows) -> ModelRows:
        scores, tags = tagging.scores(model), tuple(tagging.labels)
        if scores is not None and positive is not None:
            scores, tags = scores[tags.index(positive)][None], (positive,)
        if scores is None and model.predicted is None:
            raise _no_scores(model, tagging)
        predicted = model.predicted and convert(model.predicted)
        return replace(model, predicted=predicted, scores=scores, tags=() if scores is None else tags)

    return replace(rows, truth=convert(rows.truth), models=tuple(map(each, rows.models)))


def as_single_labels(files: list[Rows], tagging: Tagging, options: Options) -> tuple[list[Rows], Options] | None:
    """For one label against the rest, and for sets that always hold one label, as one-hot columns do."""
    one_each = _one_each(files) and len(tagging.labels) > 1
    if not one_each and options.positive is None and len(tagging.labels) > 1:
        return None
    positive = None if one_each else find_positive(options.positive or tagging.labels[0], tagging.labels)
    classes = (f"not {positive}", positive) if positive else tuple(tagging.labels)
    options = replace(options, positive=positive or options.positive, classes=classes)
    return [_as_classes(rows, tagging, positive) for rows in files], options


def _no_scores(model: ModelRows, tagging: Tagging) -> InputError:
    assert model.columns.scores
    return InputError(
        f"Cannot find a score for each of the labels {listed(tagging.labels, 6)} in "
        f"{listed(model.columns.scores.names, 3)}. Give the labels in the order of the scores with the classes option."
    )


def _with_scores(model: Model, written: ModelRows, values: Floats, kind: ScoreKind) -> Model:
    if model.sample.unknown is not None:  # no figure reads a score where the truth is unknown, so none is missed
        is_excused = np.isnan(values) & (model.sample.unknown.T.toarray() > 0)
        values = np.where(is_excused, np.fmin.reduce(values, axis=None), values)
    unscored = np.isnan(values).any(axis=0)
    if unscored.all():
        return model
    kind = ScoreKind.PROBABILITY if kind is ScoreKind.CONFIDENCE else kind
    scores = Scores.of(written, np.where(unscored, np.nan, values) if unscored.any() else values, kind)
    model = with_scores(model, scores, scores.values, kind, f"{DESCRIPTIONS[kind]} of each label")
    return replace(model, unscored=unscored if unscored.any() else None)


def _model(written: ModelRows, sample: Sample, tagging: Tagging, options: Options) -> Model:
    model, values = Model(written.columns.name, sample), tagging.scores(written)
    if values is not None and (kind := options.kind_of(model.name)):
        model = _with_scores(model, written, values, kind)
    elif written.scores is not None:
        model = replace(model, no_scores="some label has no score of its own")
    check_threshold(model, options)
    if written.predicted and written.columns.predicted and options.threshold is None:
        names = written.columns.predicted.names
        model = replace(model, columns={"Predicted labels": listed(names, 3, wording.named), **model.columns})
        return model.giving(*tagging.encode(written.predicted, sample.unknown))
    if model.scores is None:
        raise _no_scores(written, tagging)
    cut = model.usual_threshold if options.threshold is None else options.threshold
    if cut is None:
        raise InputError("The scores are not probabilities, so give the threshold option to say when a label applies.")
    return model.cut_at(np.full(len(tagging.labels), float(cut)))


def tag(files: list[Rows], tagging: Tagging, options: Options) -> Encoded:
    remarks = Remarks()
    refuse_binary_options(tagging.labels, options, but=("threshold", "tune_on"))
    models, dropped = [], []
    for rows in files:
        true, unknown = tagging.encode(rows.truth)[0], tagging.unknown(rows.truth)
        sample = Sample(np.zeros(len(rows), np.int8), rows.sizes, labels=true, unknown=unknown)
        own = [_model(written, sample, tagging, options) for written in rows.models]
        silent = np.array([model.predicted == len(tagging.labels) for model in own])
        declines = any(
            written.predicted and (flags & ~written.predicted.where("".__eq__)).any()
            for flags, written in zip(silent, rows.models, strict=True)
        )
        dropped.append(rows_to_drop(list(silent), declines, options.unanswered))
        models.append(own)
        for model, written in zip(own, rows.models, strict=True):
            remarks += unused_scores(model) if written.scores is not None else Remarks()
    return Encoded(Target(tagging.labels, kind="multilabel"), files, models, dropped, remarks)
