"""A model's labels and scores, in terms of the task's classes."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Bools, Floats, Ints, Labels, code_type, span_of
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.options import Options, ScoreKind
from clfreport.data.predictions import Model, Remarks, Sample, Target, notice
from clfreport.data.rows import ModelRows, Rows
from clfreport.inputs.cells.numbers import are_percentages, are_shares
from clfreport.inputs.labels.classes import Classified

DESCRIPTIONS = {ScoreKind.PROBABILITY: "probability", ScoreKind.LOGIT: "log-odds", ScoreKind.RANKING: "raw score"}
BINARY_OPTIONS = """threshold tune_on prevalence min_recall min_precision min_specificity max_flagged
    cost_false_positive cost_false_negative"""


class Encoded(NamedTuple):
    target: Target
    files: list[Rows]
    models: list[list[Model]]  # each file's, on all its rows that have a truth
    dropped: list[Bools]  # each file's rows that are left out for want of an answer
    remarks: Remarks


class Scores(NamedTuple):
    columns: tuple[str, ...]
    values: Floats  # one array a column
    kind: ScoreKind
    tags: tuple[str, ...] = ()  # the class of each array; a lone score without one is for the positive class

    @classmethod
    def of(cls, model: ModelRows, values: Floats, kind: ScoreKind) -> Scores:
        """Percentages become shares."""
        assert model.columns.scores
        scores = cls(model.columns.scores.names, values, kind, model.tags)
        if kind in (ScoreKind.LOGIT, ScoreKind.RANKING):
            return scores
        ends = np.array([np.fmin.reduce(values, None), np.fmax.reduce(values, None)])
        if are_percentages(ends):
            return scores._replace(values=values / 100)
        if not are_shares(ends):
            raise InputError(
                f"The scores in {scores.source} run from {ends[0]:g} to {ends[1]:g}, so they cannot be a {kind}. "
                "Set score_kind to logit or ranking."
            )
        return scores if ends[0] >= 0 and ends[1] <= 1 else scores._replace(values=values.clip(0, 1))

    @property
    def source(self) -> str:
        return listed(self.columns, 3)


def softmax(logits: Floats) -> Floats:
    shares: Floats = logits - logits.max(axis=0)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=0)
    return shares


def top_class(scores: Floats) -> Ints:
    """Each row's highest score, the first on a tie. NumPy's argmax would copy the whole matrix."""
    top, best = np.zeros(scores.shape[1], np.int16), scores[0].copy()
    for position in range(1, len(scores)):
        np.copyto(top, position, where=scores[position] > best)
        np.maximum(best, scores[position], out=best)
    return top


def with_scores(model: Model, scores: Scores, values: Floats, kind: ScoreKind, how: str) -> Model:
    part = "Scores" if values.ndim > 1 else "Score"
    source = f"{listed(scores.columns, 3, wording.named)} ({how})"
    return replace(model, scores=values, kind=kind, columns={**model.columns, part: source})


def _complement(shares: Floats) -> Floats:
    return (1 - shares).round(15)  # the error of the subtraction would break ties


def _is_cut(scores: Floats, flagged: Bools) -> bool:
    return span_of(scores, flagged).low >= span_of(scores, ~flagged).high


def _for_the_positive_class(model: Model, scores: Scores, positive: str, classes: list[str]) -> Model:
    tags, kind, values = scores.tags, scores.kind, scores.values[0]
    is_confidence = kind is ScoreKind.CONFIDENCE
    kind = ScoreKind.PROBABILITY if is_confidence else kind
    how = f"{DESCRIPTIONS[kind]} of the positive class"
    if len(classes) > 2 and not tags and model.predicted is not None:
        if is_confidence or not _is_cut(values, model.predicted.view(bool)):
            return replace(model, no_scores=f"{scores.source} is not a score for {quote(positive)} alone")
    elif len(classes) > 2 and tags and positive not in tags:
        return replace(model, no_scores=f"no score column is for {quote(positive)}")
    if len(tags) == len(classes) == 2 and kind is not ScoreKind.PROBABILITY:
        values = scores.values[tags.index(positive)] - scores.values[1 - tags.index(positive)]
    elif len(tags) > 1 and kind is ScoreKind.LOGIT:
        values, kind = softmax(scores.values)[tags.index(positive)], ScoreKind.PROBABILITY
    elif len(tags) > 1:
        values = scores.values[tags.index(positive)]
    elif is_confidence and model.predicted is not None:
        values = np.where(model.predicted, values, _complement(values))
        how = f"confidence in the predicted class, turned into the {how}"
    elif tags and tags[0] != positive:
        values = _complement(values) if kind is ScoreKind.PROBABILITY else -values
        how = f"score for the other class, turned into the {how}"
    return with_scores(model, scores, values, kind, how)


def _for_each_class(model: Model, scores: Scores, target: Target, true_classes: set[str]) -> Model:
    values, kind = scores.values, scores.kind
    if kind is ScoreKind.CONFIDENCE:
        return with_scores(model, scores, values[0], kind, "confidence in the predicted class")
    if not scores.tags:
        return replace(model, no_scores=f"{scores.source} is not the confidence in the predicted class")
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


def _with_own_scores(model: Model, written: ModelRows, kind: ScoreKind, target: Target, true: set[str]) -> Model:
    """Rows that lack a label or a score get no score and, without a label, no answer."""
    assert written.scores is not None
    if kind is ScoreKind.CONFIDENCE and (model.predicted is None or len(written.scores) > 1):
        raise InputError(
            "A confidence needs one score column and the predicted labels that it is about. "
            "Name them with the score and predicted options, or change score_kind."
        )
    usable = ~written.is_empty
    is_whole = bool(usable.all())
    scores = Scores.of(written, written.scores if is_whole else written.scores[:, usable], kind)
    scored = model if is_whole else model.take(usable, model.sample)
    if target.positive is not None:
        scored = _for_the_positive_class(scored, scores, target.positive, target.found)
    else:
        scored = _for_each_class(scored, scores, target, true)
    if is_whole:
        return scored
    values, predicted = None, model.predicted
    if scored.scores is not None:
        values = np.full((*scored.scores.shape[:-1], len(usable)), np.nan)
        values[..., usable] = scored.scores
    if predicted is None and scored.predicted is not None:
        predicted = np.full(len(usable), len(target.classes), scored.predicted.dtype)
        predicted[usable] = scored.predicted
    unscored = None if values is None else ~usable
    return replace(scored, predicted=predicted, scores=values, unscored=unscored, binned=model.binned)


def _encoded(labels: Labels, target: Target) -> Ints:
    codes, no_answer = target.codes, len(target.classes)
    return labels.map([codes.get(name, 0) if name else no_answer for name in labels.names], code_type(no_answer))


def _true_rank(written: ModelRows, truth: Labels) -> Ints:
    """The last value stands for a truth that is not among the guesses."""
    places = {name: code for code, name in enumerate(truth.names)}
    true = truth.map([places[name] for name in truth.names])
    ranks = np.full(len(true), len(written.ranking), np.int16)
    for rank, labels in reversed(list(enumerate(written.ranking))):
        ranks[labels.map([places.get(name, -1) if name else -1 for name in labels.names]) == true] = rank
    return ranks


def _model(written: ModelRows, rows: Rows, sample: Sample, target: Target, true: set[str], options: Options) -> Model:
    model = Model(written.columns.name, sample, binned=written.binned)
    if written.predicted:
        columns = {"Predicted class": wording.named(written.columns.label_column)}
        model = replace(model, predicted=_encoded(written.predicted, target), columns=columns)
    elif written.top is not None:
        names = (*written.tags, "")  # -1 is the last
        model = replace(model, predicted=_encoded(Labels(written.top % len(names), names), target))
    if written.top is not None:
        return replace(model, no_scores="a score for every class and row is too much to hold at this size")
    kind = options.kind_of(model.name) if has_scores(written) else None
    if kind:
        model = _with_own_scores(model, written, kind, target, true)
    if model.scores is None and model.predicted is None:
        why = model.no_scores if kind else f"{quote(model.name)} has none"
        raise InputError(f"Cannot use the scores, since {why}. Name others with the score option.")
    if written.ranking and target.positive is None:
        model = replace(model, true_rank=_true_rank(written, rows.truth), ranks=len(written.ranking))
    check_threshold(model, options)
    return model


def has_scores(model: ModelRows) -> bool:
    return model.scores is not None and not model.is_empty.all()


def check_threshold(model: Model, options: Options) -> None:
    for name in ("threshold", "tune_on"):
        if model.scores is None and name in options.given():
            raise InputError(f"The {name} option needs scores, but {model.no_scores}. Name them with score.")
    if model.kind is ScoreKind.PROBABILITY and not 0 <= (options.threshold or 0) <= 1:
        raise InputError(
            f"The scores are probabilities, so the threshold option takes 0 to 1, not {options.threshold:g}. "
            "Write 30% as 0.3."
        )


def refuse_binary_options(classes: list[str], options: Options, but: Collection[str] = ()) -> None:
    for name in BINARY_OPTIONS.split():
        if name in options.given() and name not in but:
            raise InputError(
                f"The {name} option needs two classes, but there are {len(classes)}: {listed(classes, 6)}. "
                "Name the class to detect with the positive option."
            )


def unused_scores(model: Model) -> Remarks:
    if model.scores is not None:
        return Remarks()
    return notice("scores_not_used", f"The scores were not used, because {model.no_scores}.")


def encode(classified: Classified, options: Options, reason: str) -> Encoded:
    """`reason` says why the positive class is the one that it is."""
    positive = classified.positive or options.positive
    target = Target(classified.classes, positive, reason, "ordered" if options.ordered else "multiclass")
    if positive is None:
        refuse_binary_options(target.found, options)
    remarks, models = classified.remarks, []
    for rows in classified.files:
        sample = Sample(_encoded(rows.truth, target), rows.sizes)
        models.append([_model(one, rows, sample, target, classified.true_classes, options) for one in rows.models])
        for model, written in zip(models[-1], rows.models, strict=True):
            remarks += unused_scores(model) if has_scores(written) else Remarks()
    return Encoded(target, classified.files, models, classified.dropped, remarks)
