"""Predictions in columns that no word marks as one. Only their values can show them."""

from collections.abc import Iterator

import numpy as np

from clfreport.data.schema import Columns
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.association import are_distributions, are_words, is_cut_from
from clfreport.inputs.guess.candidates import Search
from clfreport.inputs.guess.evidence import Evidence
from clfreport.inputs.guess.outputs import Output
from clfreport.inputs.guess.vocabulary import (
    TOOLS_LABELS,
    Hint,
    Meaning,
    Role,
    hint_of,
    is_about_a_prediction,
    names_a_model,
    unrepeated,
    with_role,
)


def _unnamed(search: Search, evidence: Evidence) -> list[str]:
    names = [name for name in with_role(search.free, None) if name in search.profile.table.named_columns]
    return [name for name in names if name not in evidence.truth.columns.names and not is_about_a_prediction(name)]


def labels_by_another_name(
    search: Search, evidence: Evidence, counted: list[Output], copies: list[str]
) -> list[Output]:
    """Hugging Face and PyCaret 2 call them label, mlr3 response, and BigML gives them the truth's name."""
    truth = evidence.truth.columns.first
    names = [name for name in with_role(search.named, Role.LABEL, Role.CLASS) if name.lower() in TOOLS_LABELS]
    names += [name for name in _unnamed(search, evidence) if unrepeated(name, [truth]) == truth]
    names = [name for name in names if name != truth and name not in copies]
    search.profile.include(names)
    reason = "it is a tool’s name for its labels"
    found = [Output(Columns((name,)), True, Meaning(Role.PREDICTED), reason) for name in names]
    found = [one for one in found if evidence.says_classes(one)]
    if counted:
        return [one for one in found if any(not own.model and evidence.belong_together(one, own) for own in counted)]
    return [one for one in found if are_words(evidence.truth.labels) or evidence.goes_with_truth(one)]


def _runs_of_shares(search: Search, evidence: Evidence) -> Iterator[tuple[str, ...]]:
    """Neighbouring columns, one for each class; and then, for two classes, each alone."""
    names = [name for name in _unnamed(search, evidence) if search.profile.may_hold_shares(name)]
    classes = len(evidence.truth.spellings)
    for width in (classes, 1) if classes == 2 else (classes,):
        yield from (tuple(names[start : start + width]) for start in range(len(names) - width + 1))


def scores_behind(labels: Output, search: Search, evidence: Evidence) -> list[Output]:
    """Shares from which the labels are cut. In a short table, that could be luck unless they also add up to 1."""
    profile, first_labels = search.profile, search.profile.first_rows(labels.name).cells
    for names in _runs_of_shares(search, evidence):
        first_scores = np.array([profile.table.head_numbers(name) for name in names], float)
        if len(set(first_labels) - {""}) > 1 and not is_cut_from(first_labels, first_scores):
            continue
        profile.include(names)
        scores = profile.stack(names)
        is_no_luck = len(profile) >= thresholds.FEWEST_TO_JUDGE or are_distributions(scores)
        if is_no_luck and profile[names[0]].holds_shares and is_cut_from(profile.cells(labels.columns), scores):
            columns = Columns(names, names if len(names) > 1 else ())
            return [Output(columns, False, Meaning(Role.PROBABILITY, labels.model), "the labels follow the scores")]
    return []


def named_only_for_models(search: Search, evidence: Evidence) -> tuple[list[Output], bool]:
    """Columns such as xgb or BERT, and others that go with the truth; and whether it is sure that they are models.

    A feature may go with the truth too. So those others must hold its words, or be in a table with no features.
    """
    profile, truth = search.profile, evidence.truth
    names = [name for name in _unnamed(search, evidence) if hint_of(name) in (None, Hint.MODEL, Hint.METHOD, Hint.TASK)]
    likely = [name for name in names if profile.may_hold_classes(name) or profile.may_hold_shares(name)]
    profile.include(likely)
    found = []
    for name in likely:
        is_labels = profile[name].share_in(truth.labels) >= thresholds.MOSTLY and not profile[name].holds_shares
        if is_labels or (profile[name].holds_shares and len(truth.spellings) == 2):
            found.append(Output(Columns((name,)), is_labels, Meaning(None, name, "*"), "it is named for its model"))
    has_features = len(found) < sum(profile.table.head_numbers(name) is not None for name in names)
    found = [one for one in found if names_a_model(one.name) or evidence.goes_with_truth(one)]
    are_known = all(names_a_model(one.name) for one in found)
    hold_its_words = are_words(truth.labels) and all(one.is_labels for one in found)
    return found, are_known or hold_its_words or (len(found) > 1 and not has_features)
