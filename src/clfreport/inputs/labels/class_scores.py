"""Scores that come one a class: which class each is for."""

from dataclasses import replace
from functools import cache

import numpy as np

from clfreport.data.arrays import Floats, Ints
from clfreport.data.errors import InputError, listed
from clfreport.data.rows import ModelRows
from clfreport.inputs.cells.spelling import Matcher, fold, is_whole, tidy
from clfreport.inputs.labels.answers import is_empty
from clfreport.inputs.labels.vocabulary import Vocabulary


def top_class(scores: Floats) -> Ints:
    """Each row's highest score, the first on a tie. NumPy's argmax would copy the whole matrix."""
    top, best = np.zeros(scores.shape[1], np.int16), scores[0].copy()
    for position in range(1, len(scores)):
        np.copyto(top, position, where=scores[position] > best)
        np.maximum(best, scores[position], out=best)
    return top


def _shown_by_predictions(model: ModelRows, width: int, vocabulary: Vocabulary) -> list[str] | None:
    """The order of the classes, if the predicted label is nearly always that of the highest score."""
    model = model.take(~is_empty(model))
    top = model.top if model.scores is None else top_class(model.scores)
    if model.predicted is None or top is None:
        return None
    clear = (
        np.ones(len(top), bool) if model.scores is None else (model.scores == model.scores.max(axis=0)).sum(axis=0) == 1
    )
    names = model.predicted.names
    pairs, times = np.unique(
        top[clear].astype(np.int64) * len(names) + model.predicted.codes[clear], return_counts=True
    )
    order: dict[int, str] = {}
    agreeing = 0
    for at in np.argsort(-times):
        position, name = int(pairs[at]) // len(names), vocabulary.name(names[pairs[at] % len(names)])
        agreeing += int(times[at]) if order.setdefault(position, name) == name else 0
    unseen = [name for name in vocabulary.classes if name not in order.values()]
    if (
        agreeing < 0.95 * times.sum()
        or len(order) != len(set(order.values()))
        or not width - len(order) == len(unseen) <= 1
    ):
        return None
    return [order.get(position) or unseen[0] for position in range(width)]


def _classes_of(model: ModelRows, vocabulary: Vocabulary, order: list[str]) -> list[str]:
    match = Matcher(vocabulary.classes)
    tags = list(model.tags) or [str(position) for position in range(0 if model.scores is None else len(model.scores))]
    numbered = [fold(tag) for tag in tags] == list(map(str, range(len(tags))))
    if order and (not model.tags or not any(map(match, tags))) and all(map(is_whole, map(fold, tags))):
        if len(order) != len(tags):
            raise InputError(f"The classes option names {len(order)} classes, but there are {len(tags)} scores.")
        first = min(int(fold(tag)) for tag in tags)
        tags, numbered = [order[(int(fold(tag)) - first) % len(order)] for tag in tags], False
    found = [match(tag) or tidy(tag) for tag in tags]
    shown = cache(lambda: _shown_by_predictions(model, len(tags), vocabulary))
    if numbered and not model.tags and shown():  # positions in a list say nothing of their own
        return shown() or found
    is_lone = len(tags) == 1 and match(tags[0])
    if is_lone or (vocabulary.true_classes <= set(found) and len(set(found)) == len(found)):
        return found
    codes = all(is_whole(fold(name)) for name in vocabulary.classes)
    if numbered and codes and not model.tags and len(vocabulary.classes) == len(tags):
        return sorted(vocabulary.classes, key=lambda name: int(fold(name)))
    if not numbered and any(map(match, tags)) and len(set(found)) == len(found):
        return found
    if order := shown() or []:
        return order
    assert model.columns.scores
    raise InputError(
        f"Cannot tell which class each of the {len(tags)} scores in {listed(model.columns.scores.names, 6)} is "
        f"for: the classes are {listed(vocabulary.classes, 6)}, and scores are matched by name, never by "
        "position. Give the class names in the order of their codes with the classes option, as in cat,dog,fox."
    )


def name_scores(model: ModelRows, vocabulary: Vocabulary, order: list[str]) -> ModelRows:
    """The model with each tag replaced by the class that it names."""
    if not model.tags and (model.scores is None or len(model.scores) == 1):
        return model
    return replace(model, tags=tuple(_classes_of(model, vocabulary, order)))
