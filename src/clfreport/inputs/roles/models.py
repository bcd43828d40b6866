"""Find each model's columns. Labels and scores belong together when their names give the same model."""

from collections import defaultdict

from clfreport.data.errors import InputError, listed
from clfreport.data.limits import MAX_MODELS, check_limit
from clfreport.data.schema import ModelColumns, Role, ScoreColumns
from clfreport.inputs.cells.names import recognise, squash, with_role
from clfreport.inputs.cells.spelling import fold
from clfreport.inputs.roles.scores import holds_scores, preference
from clfreport.inputs.roles.search import Search, two_candidates

Pair = tuple[str | None, ScoreColumns | None]


class _Candidates:
    """Columns by the model that their names give. Plain names such as y_pred give the model ""."""

    def __init__(self, search: Search, truth: str, predicted: list[str], scores: list[ScoreColumns]) -> None:
        self.search, self.truth = search, truth
        self.labels: dict[str, list[str]] = defaultdict(list)
        self.scores: dict[str, list[ScoreColumns]] = defaultdict(list)
        for name in predicted:
            self.labels[self.key(recognise(name).tag)].append(name)
        sure = [found for found in scores if found.role is not Role.MAYBE_SCORE or found.tags]
        plain = [squash(found.names[0]) for found in sure if not self.key(found.model)]
        for found in scores:
            key = self.key(found.model)
            if key in self.labels or (found in sure and (not key or self._is_sibling(found, plain))):
                self.scores[key].append(found)
            elif not sure and not predicted:
                self.scores[""].append(found)

    @staticmethod
    def _is_sibling(found: ScoreColumns, plain: list[str]) -> bool:
        """Beside y_prob, y_prob_new is a second model, but rain_probability is a feature."""
        return not plain or bool(found.tags) or any(squash(found.names[0]).startswith(name) for name in plain)

    def key(self, tag: str) -> str:
        return "" if squash(tag) == squash(self.truth) else squash(tag)

    def label(self, key: str) -> str | None:
        names = self.labels.get(key, [])
        if len(names) > 1:
            raise two_candidates(names, "the predicted labels", "predicted")
        return names[0] if names else None

    def score(self, key: str) -> ScoreColumns | None:
        found = self.scores.get(key, [])
        if len(found) > 1:
            ranks = [preference(self.search.table, scores) for scores in found]
            found = [scores for scores, rank in zip(found, ranks, strict=True) if rank == min(ranks)]
        if len(found) > 1:
            raise two_candidates([scores.names[0] for scores in found], "the score", "score")
        return found[0] if found else None

    def labels_for(self, scores: ScoreColumns, alone: bool) -> str | None:
        """The file's labels go with a named score only if they are that model's."""
        key = self.key(scores.model)
        if key in self.labels and (key or (alone and scores.role not in (None, Role.MAYBE_SCORE))):
            return self.label(key)
        fitting = [name for names in self.labels.values() for name in names if self.search.follows(name, scores)]
        return fitting[0] if alone and len(fitting) == 1 else None

    def lone_pair(self) -> Pair | None:
        """One column of labels and one score are one model, unless their names or values say otherwise."""
        if len(self.labels) != 1 or len(self.scores) != 1 or len(self.search.predicted) > 1:
            return None
        keys = *self.labels, *self.scores
        label, scores = self.label(keys[0]), self.score(keys[1])
        assert label and scores
        names_agree = (keys[0] == keys[1] or "" in keys) and (recognise(label).role or scores.tags)
        return (label, scores) if names_agree or self.search.follows(label, scores) else None

    def pairs(self) -> list[Pair]:
        if lone := self.lone_pair():
            return [lone]
        if given := self.search.predicted:
            keys = [self.key(recognise(name).tag) for name in given]
            return [(name, self.score(key) if key else None) for name, key in zip(given, keys, strict=True)]
        pairs = [(self.label(key), self.score(key)) for key in {*self.labels, *self.scores}]
        return sorted(pairs, key=lambda pair: self.search.table.names.index(_first_column(pair)))

    def name(self, pair: Pair) -> str:
        label, scores = pair
        tag = (scores.model if scores else "") or (recognise(label).tag if label else "")
        if self.key(tag) and not tag.isdigit():
            return tag
        return "model" if scores and len(scores.names) > 1 else _first_column(pair)


def _first_column(pair: Pair) -> str:
    label, scores = pair
    return scores.names[0] if scores else str(label)


def _check_repeats(search: Search) -> None:
    for role, option in ((Role.PREDICTED, "predicted"), (Role.SCORE, "score"), (Role.PROBABILITY, "score")):
        for name in with_role(search.free, role):
            if f"{name}.1" in search.free and f"{name}.0" not in search.free and not getattr(search.options, option):
                raise two_candidates([name, f"{name}.1"], "the model's output", option)


def _pairs_as_given(predicted: list[str], scores: list[ScoreColumns]) -> list[Pair]:
    if len(predicted) != len(scores):
        raise InputError(
            f"The predicted option gives {len(predicted)} models and the score option {len(scores)}. "
            "Give one of each for every model, in the same order."
        )
    return list(zip(predicted, scores, strict=True))


def find_models(search: Search, truth: str) -> tuple[ModelColumns, ...]:
    table = search.table
    _check_repeats(search)
    classes = table.head_labels(truth)
    if len(classes) < 2:
        classes = table.distinct([truth])[truth]
    if search.predicted and not search.scores and all(holds_scores(table, n, classes) for n in search.predicted):
        search.predicted, search.scores = [], search.predicted
    labels = [] if search.predicted else with_role(search.free, Role.LABEL)
    if labels and (label := search.prediction_among([truth, labels[0]])):
        search.take_as_predicted(label)
    predicted = search.label_columns(classes)
    given = (fold(name) for name in search.options.class_order)
    scores = search.score_columns(truth, classes.union(given, *map(table.head_labels, predicted)))
    predicted = [name for name in predicted if all(name not in found.names for found in scores)]
    candidates = _Candidates(search, truth, predicted, scores)
    if search.predicted and search.scores:
        pairs = _pairs_as_given(predicted, scores)
    elif search.scores:
        pairs = [(candidates.labels_for(found, alone=len(scores) == 1), found) for found in scores]
    else:
        pairs = candidates.pairs()
    if not pairs:
        raise InputError(
            f"Found no predictions in {table.origin.name}, among {listed(table.names)}. "
            "Name a column of labels with the predicted option, or one of scores with the score option."
        )
    check_limit(len(pairs), MAX_MODELS, "models", "Choose some with the score or predicted option.")
    names = list(map(candidates.name, pairs))
    if len(set(names)) < len(names):
        names = list(map(_first_column, pairs))
    return tuple(ModelColumns(name, *pair) for name, pair in zip(names, pairs, strict=True))
