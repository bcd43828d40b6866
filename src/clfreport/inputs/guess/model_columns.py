"""From each model's candidate columns to its entries in the predicted and score options."""

from dataclasses import replace

from clfreport.data import wording
from clfreport.data.errors import quote
from clfreport.data.reading import AS_GIVEN
from clfreport.data.schema import Columns, ModelColumns
from clfreport.inputs.guess import rankings
from clfreport.inputs.guess.association import agreement
from clfreport.inputs.guess.candidates import Search
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.models import ModelSearch
from clfreport.inputs.guess.outputs import Output, Truth
from clfreport.inputs.guess.profile import Profile
from clfreport.inputs.guess.score_classes import ScoreClasses


def _name(labels: Output | None, scores: Output | None) -> str:
    """The words that its columns' names share, or else the name of its column."""
    main = scores or labels
    assert main
    is_shared = not labels or labels.key == main.key
    if main.model and is_shared and not main.model.isdigit():
        return main.model
    return "model" if main.columns.names[1:] else main.name


def _outlier_codes(profile: Profile, truth: Truth, labels: Columns, draft: Draft) -> Columns:
    """Beside a truth of 0 and 1, predictions of only -1 and 1 are in another code: -1 is the class it goes with."""
    if truth.labels != {"0", "1"} or profile[labels.first].labels != {"-1", "1"}:
        return labels
    if draft.is_given("classes") or draft.is_given("unanswered"):
        return labels
    readings = [replace(labels, codes=frozendict({"-1": minus, "1": plus})) for minus, plus in ("10", "01")]
    true = profile.cells(truth.columns)
    for one in readings:
        if agreement(true, profile.cells(one)):
            text = f"In column {wording.named(labels.first)}, -1 was read as class {one.codes['-1']}"
            draft.notice("recoded", f"{text}, since it goes with that class, and 1 as the other.")
            return one
    text = (
        f"Column {quote(labels.first)} has -1 and 1, but the truth has 0 and 1: -1 could be either class, or no answer."
    )
    draft.ask(text, *({"predicted": {labels.first: one.written}} for one in readings), {"classes": "0,1"})
    return readings[0]


def _ranked_model(profile: Profile, labels: Output, name: str, draft: Draft) -> ModelColumns:
    if not draft.is_given("multilabel") and not labels.ranked_scores and rankings.lengths_vary(profile, labels.columns):
        text = f"The lists in column {quote(labels.name)} could be sets of labels, or rank the best guesses."
        draft.ask(text, {"multilabel": True}, {"multilabel": False})
    return ModelColumns(name, labels.columns, labels.ranked_scores)


def _model(profile: Profile, truth: Truth, draft: Draft, labels: Output | None, scores: Output | None) -> ModelColumns:
    """A score for every class holds all that a ranking does."""
    name = _name(labels, scores)
    has_every_class = scores is not None and len(scores.columns.classes) > 1
    if labels and labels.columns.is_ranked and not has_every_class:
        return _ranked_model(profile, labels, name, draft)
    if labels and labels.columns.is_ranked and len(labels.columns.names) == 1:
        labels = None
    predicted = _first_rank(labels.columns) if labels else None
    if predicted and not truth.is_multilabel:
        predicted = _outlier_codes(profile, truth, predicted, draft)
    if not scores:
        return ModelColumns(name, predicted, None)
    with_classes = ScoreClasses(profile, truth, draft, _first_rank(scores.columns), predicted).find()
    return ModelColumns(name, predicted, with_classes)


def _first_rank(columns: Columns) -> Columns:
    return Columns(columns.names[:1], codes=columns.codes) if columns.is_ranked else columns


def choose_models(search: Search, truth: Truth, draft: Draft) -> None:
    pairs = ModelSearch(search, truth, draft).find()
    models = [_model(search.profile, truth, draft, *pair) for pair in pairs]
    if len({model.name for model in models}) < len(models):
        models = [replace(model, name=model.columns[0]) for model in models]
    for side, option in enumerate(("predicted", "score")):
        columns = {model.name: (model.predicted, model.scores)[side] for model in models}
        reasons = dict.fromkeys(one.reason for pair in pairs if (one := pair[side] or pair[0]))
        if any(columns.values()):
            draft.complete(option, columns, "; ".join(reasons))
        else:
            draft.complete(option, None, AS_GIVEN if draft.is_given(option) else "no column fits")
