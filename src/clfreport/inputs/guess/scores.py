"""Guess what each model's scores are, and which class is the one to detect."""

import numpy as np

from clfreport.data.arrays import Floats
from clfreport.data.errors import listed, quote
from clfreport.data.options import ScoreKind
from clfreport.data.predictions import RARER
from clfreport.data.rows import ModelRows, Rows
from clfreport.inputs.cells.numbers import are_percentages, are_shares, sum_to
from clfreport.inputs.cells.spelling import clear_pair, folded
from clfreport.inputs.guess.association import could_be_confidence
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.relation import relate
from clfreport.inputs.guess.vocabulary import Role, meaning_of
from clfreport.inputs.labels.classes import Classified, conventional_positive
from clfreport.inputs.labels.models import has_scores

type Guess = tuple[ScoreKind, str]


def _names(model: ModelRows) -> tuple[str, ...]:
    assert model.columns.scores
    return model.columns.scores.names


def _by_range(scores: Floats, role: Role | None, must_add_up: bool) -> Guess:
    """`must_add_up` is for a score a class."""
    ends = np.array([np.fmin.reduce(scores, None), np.fmax.reduce(scores, None)])
    if role is Role.LOGIT:
        return ScoreKind.LOGIT, "its name says so"
    if are_shares(ends) and role is not Role.RAW:
        if must_add_up and not sum_to(scores):
            return ScoreKind.RANKING, "the classes’ scores do not add up to 1"
        return ScoreKind.PROBABILITY, "its values run from 0 to 1"
    if are_percentages(ends) and (sum_to(scores, 100) if must_add_up else role in (Role.PROBABILITY, Role.CONFIDENCE)):
        return ScoreKind.PROBABILITY, "its values are percentages"
    if must_add_up and ends[1] <= 0 and sum_to(np.exp(scores[:, :: 1 + scores.shape[1] // 1_000])):
        return ScoreKind.LOGIT, "they are the logarithms of probabilities"
    if must_add_up and ends[0] < 0 < ends[1]:
        return ScoreKind.LOGIT, "they are raw outputs, one a class"
    return ScoreKind.RANKING, "its values are not probabilities"


def _is_confidence(model: ModelRows, classes: list[str], role: Role | None, draft: Draft) -> bool:
    """Whether a lone probability is for whichever class was predicted."""
    assert model.scores is not None
    if model.predicted is None or len(model.scores) > 1 or (model.tags and role is not Role.CONFIDENCE):
        return False
    if model.ranking:
        return True
    usable = ~model.is_empty
    model = model if usable.all() else model.take(usable)
    assert model.scores is not None and model.predicted
    scores = model.scores[0] if are_shares(model.scores) else model.scores[0] / 100
    if len(classes) != 2:
        return not model.tags and (role is Role.CONFIDENCE or could_be_confidence(scores, max(2, len(classes))))
    second = conventional_positive(classes) or classes[1]
    relation = relate(scores, model.predicted.where(second.__eq__))
    if not relation.fits and (role is Role.CONFIDENCE or relation.both_high):
        text = (
            f"The scores in {listed(_names(model))} do not match the predicted labels, either as the probability of "
            "one class or as the confidence in the predicted class."
        )
        draft.ask(text, {"score_kind": "probability"}, {"score_kind": "confidence"}, {"score": "none"})
    is_plain_cut = relation.rising or (relation.falling and not clear_pair(folded(classes)))
    return relation.confidence and (role is Role.CONFIDENCE or not is_plain_cut)


def guess_kinds(files: list[Rows], classes: list[str] | None, draft: Draft) -> None:
    """`classes` is None where a row has several labels."""
    guesses: dict[str, Guess] = {}
    for model in (model for rows in files for model in rows.models):
        if model.scores is None or not (has_scores(model) or classes is None):
            continue
        if given := draft.given.kind_of(model.columns.name):
            guesses[model.columns.name] = given, "as given"
            continue
        role = meaning_of(_names(model)[0]).role
        kind, reason = _by_range(model.scores, role, classes is not None and len(model.scores) > 1)
        if classes and kind is ScoreKind.PROBABILITY and _is_confidence(model, classes, role, draft):
            kind, reason = ScoreKind.CONFIDENCE, "it fits the labels as the probability of whichever is predicted"
        guesses[model.columns.name] = kind, reason
    if guesses:
        kinds = {name: kind for name, (kind, _) in guesses.items()}
        reason = "; ".join(dict.fromkeys(reason for _, reason in guesses.values()))
        draft.complete("score_kind", kinds if len(set(kinds.values())) > 1 else next(iter(kinds.values())), reason)


def _among_many(classified: Classified, lone: list[ModelRows], draft: Draft) -> tuple[str | None, str]:
    for model in lone:
        if model.tags and (model.predicted is None or (draft.is_given("score") and not draft.is_given("predicted"))):
            return model.tags[0], "the score’s class"
        if model.predicted is None:
            truth, classes = classified.files[0].schema.truth.first, classified.classes
            text = (
                f"Column {quote(truth)} has {len(classes):,} classes ({listed(classes, 6)}), but there is one score, "
                f"{listed(_names(model))}, and no predicted class. Regression output is not supported. "
                "Which class is the score for?"
            )
            draft.ask(text, *({"positive": name} for name in classes))
            return classes[0], ""
    return None, ""


def _between_two(classified: Classified, lone: list[ModelRows], draft: Draft) -> tuple[str, str]:
    classes = classified.classes
    if usual := conventional_positive(classes):
        return usual, "by convention"
    if (code := conventional_positive(list(draft.codes))) and draft.codes[code] in classes:
        return draft.codes[code], "its code is the usual one"
    for model in lone:
        if model.tags:
            return model.tags[0], "the score’s class"
    for model in lone:
        if draft.options.kind_of(model.columns.name) is not ScoreKind.CONFIDENCE:
            text = f"Cannot tell which class a high score in {listed(_names(model))} stands for."
            draft.ask(text, *({"positive": name} for name in classes))
    cases = {name: sum(rows.cases(rows.truth.where(name.__eq__)) for rows in classified.files) for name in classes}
    return min(classes, key=cases.__getitem__), RARER


def guess_positive(classified: Classified, draft: Draft) -> None:
    if classified.positive is not None:
        draft.complete("positive", classified.positive, "as given" if draft.is_given("positive") else "the only label")
        return
    lone = [
        m
        for rows in classified.files
        for m in rows.models
        if m.scores is not None and len(m.scores) == 1 and has_scores(m)
    ]
    choose = _between_two if len(classified.classes) <= 2 else _among_many
    positive, reason = choose(classified, lone, draft)
    if positive is not None:
        draft.complete("positive", positive, reason)
