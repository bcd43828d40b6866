"""What a model's scores are: their kind and, for a lone score, the class that it is for."""

from dataclasses import dataclass, replace

import numpy as np

from clfreport.data.arrays import Bools, Floats
from clfreport.data.errors import InputError, listed
from clfreport.data.options import ScoreKind
from clfreport.data.rows import ModelRows
from clfreport.data.schema import Role, ScoreColumns
from clfreport.inputs.cells.relation import relate
from clfreport.inputs.cells.spelling import clear_pair, fold, folded
from clfreport.inputs.labels.answers import is_empty
from clfreport.inputs.labels.vocabulary import Vocabulary
from clfreport.inputs.roles.values import are_shares, sum_to


@dataclass(frozen=True)
class Scores:
    columns: ScoreColumns
    values: Floats  # one array a column
    kind: ScoreKind
    tags: tuple[str, ...]  # the class of each array, if known from its name
    usable: Bools | None  # the rows that the values are for, unless that is all of them
    subject: str | None = None  # the class of a lone score, if known
    is_confidence: bool = False  # a lone score that is for whichever class was predicted

    @property
    def is_lone(self) -> bool:
        return len(self.values) == 1

    @property
    def source(self) -> str:
        return listed(self.columns.names, 3)


def with_kind(values: Floats, columns: ScoreColumns, given: ScoreKind | None) -> tuple[Floats, ScoreKind]:
    """Scores as a probability, a logit or a mere ranking. Percentages become shares."""
    by_name = {Role.LOGIT: ScoreKind.LOGIT, Role.RAW: ScoreKind.RANKING}
    said = given or (columns.role and by_name.get(columns.role))
    if said in (ScoreKind.LOGIT, ScoreKind.RANKING):
        return values, said
    low, high = values.min(), values.max()
    named_a_share = given or columns.role in (Role.PROBABILITY, Role.CONFIDENCE)
    if low >= 0 and 2 < high <= 100 and (named_a_share or sum_to(values[:, :1000], 100)):
        values, low, high = values / 100, low / 100, high / 100
    if are_shares(np.array([low, high])):
        values = values if low >= 0 and high <= 1 else values.clip(0, 1)
        return values, ScoreKind.PROBABILITY if len(values) < 2 or given or sum_to(values) else ScoreKind.RANKING
    if given:
        raise InputError(
            f"The scores in {listed(columns.names, 3)} run from {low:g} to {high:g}, so they cannot be a {given}. "
            "Set score_kind to logit or ranking."
        )
    are_log_probabilities = high <= 0 and sum_to(np.exp(values[:, :1000]))
    are_two_outputs = len(values) == 2 and low < 0 < high  # a network's; a margin is one number
    return values, ScoreKind.LOGIT if are_log_probabilities or are_two_outputs else ScoreKind.RANKING


def read_scores(model: ModelRows, vocabulary: Vocabulary, classes: list[str], given: ScoreKind | None) -> Scores | None:
    columns = model.columns.scores
    usable = ~is_empty(model)
    if model.scores is None or not columns or not usable.any():
        return None
    model = model if usable.all() else model.take(usable)
    assert model.scores is not None
    subject = model.tags[0] if len(model.tags) == 1 else None
    scores = Scores(
        columns, *with_kind(model.scores, columns, given), model.tags, None if usable.all() else usable, subject
    )
    if given is ScoreKind.CONFIDENCE:
        if model.predicted is None or not scores.is_lone:
            raise InputError(
                "A confidence needs one score column and the predicted labels that it is about. "
                "Name them with the score and predicted options, or change score_kind."
            )
        return replace(scores, subject=None, is_confidence=True)
    if not scores.is_lone or scores.tags or model.predicted is None or len(classes) != 2:
        return scores
    pair = clear_pair(folded(classes))
    first, second = sorted(classes, key=lambda name: pair.index(fold(name))) if pair else classes
    relation = relate(scores.values[0], vocabulary.is_class(model.predicted, second))
    if not given and scores.kind is ScoreKind.PROBABILITY:
        named = columns.role is Role.CONFIDENCE
        plain_cut = relation.rising or (relation.falling and not pair)
        if relation.confidence and (named or not plain_cut):
            return replace(scores, is_confidence=True)
        if not relation.fits and (named or relation.both_high):
            raise InputError(
                f"The scores in {scores.source} do not match the predicted labels, either as the probability of "
                "one class or as the confidence in the predicted class. Say which they are with score_kind: "
                "probability or confidence."
            )
    if relation.rising or relation.lean > 0:
        return replace(scores, subject=second)
    if relation.falling:  # the labels are a cut of it, which shows its class as surely as a name would
        return replace(scores, subject=first, tags=(first,))
    return replace(scores, subject=first if relation.lean < 0 else None)
