"""Decide which of the candidate columns count, and which of them belong to one model."""

import numpy as np

from clfreport.data import wording
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.reading import AS_GIVEN, NO_COLUMN
from clfreport.inputs.cells.numbers import are_shares
from clfreport.inputs.guess import thresholds, unnamed
from clfreport.inputs.guess.association import are_distributions, are_one_score
from clfreport.inputs.guess.candidates import Search
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.evidence import Evidence
from clfreport.inputs.guess.hints import Hints
from clfreport.inputs.guess.outputs import Output, Truth
from clfreport.inputs.guess.vocabulary import VAGUE_ROLES, Role

type Pair = tuple[Output | None, Output | None]  # a model's labels and its scores
PREFERRED = (Role.PROBABILITY, Role.PREDICTED, None, Role.SCORE, Role.CONFIDENCE, Role.LOGIT, Role.RAW)


def _as_option(output: Output) -> object:
    return list(output.columns.names) if output.columns.names[1:] else output.name


def _as_options(outputs: list[Output]) -> dict[str, object]:
    """The scores, or else the labels. Each then finds its model's other column."""
    scores = [one for one in outputs if not one.is_labels]
    names = [name for one in scores or outputs for name in one.columns.names]
    return {"score" if scores else "predicted": names if names[1:] else names[0]}


class ModelSearch:
    def __init__(self, search: Search, truth: Truth, draft: Draft) -> None:
        self.search, self.profile, self.truth, self.draft = search, search.profile, truth, draft
        self.evidence = Evidence(search.profile, truth)

    def find(self) -> list[Pair]:
        hints = Hints(self.evidence, self.search.outputs(self.truth), self.draft.is_given("positive"))
        hints.confirm()
        counted, unsure = hints.counted, hints.open
        if not self.truth.is_multilabel:
            counted, unsure = self._with_unnamed(counted, unsure)
        for one in unsure:
            self.draft.pass_over(one.name, "its name is only a hint, and its values do not confirm it")
        for one in counted:
            self.draft.pass_over(one.name, "another column plays that part for its model")
        if not counted:
            return self._by_model([self._ask_for_predictions(unsure)])
        if self.search.given.names:
            return self._as_given(counted)
        pairs = self._by_model(counted)
        if not self.truth.is_multilabel and len(self.profile) >= thresholds.FEWEST_TO_JUDGE:
            self._ask_if_a_name_misleads(pairs, unsure)
        return pairs

    def _ask_if_a_name_misleads(self, pairs: list[Pair], unsure: list[Output]) -> None:
        """A column with a usual name may be a feature, if it has nothing to do with the rest of a model."""
        evidence = self.evidence
        outputs = [one for pair in pairs for one in pair if one]
        plain = [one for one in outputs if not one.model]
        if len(plain) == 2 and evidence.are_unrelated(*plain):
            labels, scores = plain
            text = f"The labels in {quote(labels.name)} have nothing to do with the scores in {quote(scores.name)}."
            both = {"predicted": _as_option(labels), "score": _as_option(scores)}
            self.draft.ask(text, both | {"predicted": NO_COLUMN}, both | {"score": NO_COLUMN}, both)
            return
        named = [one for one in outputs + unsure if one.model and one.meaning.role not in VAGUE_ROLES]
        others = [one for one in named if plain and evidence.goes_with_truth(one)]
        if others and not any(map(evidence.goes_with_truth, plain)):
            text = f"Column {quote(plain[0].name)} has nothing to do with the truth, but {quote(others[0].name)} has."
            self.draft.ask(f"{text} Which are the predictions?", _as_options(others), _as_options(plain))

    def _with_unnamed(self, counted: list[Output], unsure: list[Output]) -> tuple[list[Output], list[Output]]:
        search, evidence = self.search, self.evidence
        if search.given.labels is None and not any(one.is_labels and not one.model for one in counted):
            counted = counted + unnamed.labels_by_another_name(search, evidence, counted, self.draft.copies)
        if (
            search.given.scores is None
            and len(counted) == 1
            and counted[0].is_labels
            and not counted[0].columns.is_ranked
        ):
            counted = counted + unnamed.scores_behind(counted[0], search, evidence)
        if counted or search.given.labels is not None or search.given.scores is not None:
            return counted, unsure
        found, is_sure = unnamed.named_only_for_models(search, evidence)
        if not found or not is_sure:
            return [], unsure + found
        taken = listed([one.name for one in found], 6, wording.named)
        self.draft.guessed(f"No column is named as a prediction. {taken} fit, and were taken as models.")
        return found, unsure

    def _ask_for_predictions(self, unsure: list[Output]) -> Output:
        table = self.profile.table
        if not unsure:
            each = f" for each of {listed(self.truth.columns.names)}" if self.truth.columns.classes else ""
            raise InputError(
                f"Found no predictions{each} in {table.origin.name}. {table.about_columns} "
                "Name a column of labels with the predicted option, or one of scores with the score option."
            )
        likely = [one for one in unsure if self.evidence.goes_with_truth(one)] or unsure
        answers = [_as_options([one]) for one in likely]
        if len(likely) > 1:
            answers.insert(0, _as_options(likely))
        self.draft.ask(f"Found no predictions of {quote(self.truth.columns.first)} that are sure.", *answers)
        return likely[0]

    # Which columns go together

    def _by_model(self, counted: list[Output]) -> list[Pair]:
        order = {name: at for at, name in enumerate(self.profile.table.names)}
        groups: dict[tuple[str, ...], list[Output]] = {}
        for one in sorted(counted, key=lambda one: order[one.name]):
            groups.setdefault(one.key, []).append(one)
        if len(groups) == len(counted) == 2 and self.evidence.belong_together(*counted):
            groups = {(): counted}  # y_pred, and then xgb_prob_cat and xgb_prob_dog
        pairs: list[Pair] = []
        for group in groups.values():
            labels = self._labels_among([one for one in group if one.is_labels])
            pairs.append((labels, self._scores_among([one for one in group if not one.is_labels], labels)))
        return pairs

    def _as_given(self, counted: list[Output]) -> list[Pair]:
        """Each column that an option names is a model. It takes the file's other column only if that is its own."""
        given = [one for one in counted if one.reason == AS_GIVEN]
        labels, scores = [one for one in given if one.is_labels], [one for one in given if not one.is_labels]
        if labels and scores:
            if len(labels) != len(scores):
                raise InputError(
                    f"The predicted option gives {len(labels)} models and the score option {len(scores)}. "
                    "Give one of each for every model, in the same order."
                )
            return list(zip(labels, scores, strict=True))
        others = [one for one in counted if one.reason != AS_GIVEN]
        if labels:
            return [(one, self._scores_among(self._own(one, others, len(given)), one)) for one in labels]
        return [(self._labels_among(self._own(one, others, len(given))), one) for one in scores]

    def _own(self, given: Output, others: list[Output], models: int) -> list[Output]:
        """The columns of the same model's name or, if it is the only model, those that follow from it."""
        named = [one for one in others if one.key == given.key and (given.model or models == 1)]
        if named or models > 1:
            return named
        following = [one for one in others if self.evidence.belong_together(given, one)]
        return following if len({one.key for one in following}) == 1 else []

    # One model's columns

    def _labels_among(self, candidates: list[Output]) -> Output | None:
        """The same labels twice, as codes beside names or as the top of a ranking, are no question."""
        if not candidates:
            return None
        candidates = sorted(candidates, key=lambda one: (not one.columns.is_ranked, bool(one.columns.codes)))
        if not self.truth.is_multilabel:
            first, *others = [one for one in candidates if self.evidence.says_classes(one)] or candidates
            candidates = [first, *(one for one in others if not self.evidence.are_the_same(first, one))]
        return self.draft.only(candidates, _as_option, "predicted", "the predicted labels")

    def _scores_among(self, candidates: list[Output], labels: Output | None) -> Output | None:
        """Several forms of one score are no question, nor are several of which the labels follow one."""
        if labels and not self.truth.is_multilabel:
            fitting = [one for one in candidates if self.evidence.belong_together(labels, one)]
            best = [one for one in candidates if len(one.columns.classes) > 1]
            candidates = best or fitting or candidates
        if not candidates:
            return None
        first, *others = sorted(candidates, key=self._preference)
        rivals = [one for one in others if not self._adds_nothing(one, first)]
        return self.draft.only([first, *rivals], _as_option, "score", "the score")

    def _preference(self, scores: Output) -> tuple[bool, bool, bool, int]:
        """Lower is better: probabilities, for every class, in columns of their own."""
        values = self.profile.scores(scores.columns)
        are_probabilities = are_shares(values) or are_distributions(values)
        role = PREFERRED.index(scores.meaning.role if scores.meaning.role in PREFERRED else None)
        return not are_probabilities, self.evidence.is_lone_score(scores), len(scores.columns.names) == 1, role

    def _adds_nothing(self, other: Output, best: Output) -> bool:
        """Two probabilities that rank alike still differ, as a calibrated one does from a raw one."""
        is_preferred = self._preference(best) < self._preference(other)
        if not (self.evidence.is_lone_score(best) and self.evidence.is_lone_score(other)):
            return is_preferred
        mine, theirs = self.profile.scores(best.columns)[0], self.profile.scores(other.columns)[0]
        return are_one_score(mine, theirs) if is_preferred else np.array_equal(mine, theirs, equal_nan=True)
