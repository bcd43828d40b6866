"""Find ranked predictions, which could pass for rival models or for several labels."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa

from clfreport.data.errors import InputError
from clfreport.data.schema import Columns
from clfreport.inputs.cells import rankings
from clfreport.inputs.cells.rankings import Ranking
from clfreport.inputs.cells.spelling import fold, has_fractions
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.outputs import Output, Truth
from clfreport.inputs.guess.profile import Profile, has_fraction
from clfreport.inputs.guess.vocabulary import RANK_WORDS, SCORE_ROLES, Meaning, Role, meaning_of, words

_LABEL_ROLES = (Role.PREDICTED, Role.LABEL, Role.CLASS)


def _meaning(name: str) -> Meaning:
    """Without the words for a rank, which name a prediction if nothing else does."""
    rest = [word for word in words(name) if word not in RANK_WORDS and not word.isdigit()]
    has_rank_word = not RANK_WORDS.isdisjoint(words(name))
    return meaning_of(" ".join(rest) or ("prediction" if has_rank_word else ""))


def may_rank(name: str) -> bool:
    return _meaning(name).role in (*_LABEL_ROLES, *SCORE_ROLES)


def _numbered(names: list[str]) -> Iterator[tuple[str, ...]]:
    """Columns whose names differ only in a number, from 1 up. The first may lack its number."""
    for name in names:
        for two in re.finditer(r"(?<!\d)2(?!\d)", name):
            before, after = name[: two.start()], name[two.end() :]
            firsts = [f"{before}1{after}", before.rstrip(" _.") + after]
            group = [first for first in firsts if first in names][:1]
            while group and f"{before}{len(group) + 1}{after}" in names:
                group.append(f"{before}{len(group) + 1}{after}")
            if group:
                yield tuple(group)


def _falls(scores: np.ndarray) -> bool:
    return has_fraction(scores) and not (np.diff(scores, axis=0) > 0).any()


def _all_differ(profile: Profile, names: tuple[str, ...]) -> bool:
    rows = [[cell for cell in row if cell] for row in zip(*(profile[name].cells for name in names), strict=True)]
    differing = sum(len(set(row)) == len(row) for row in rows)
    return differing >= thresholds.NEARLY_ALWAYS * len(rows) and not has_fractions(profile[names[0]].labels)


def in_columns(profile: Profile, names: list[str], truth: Truth) -> Iterator[Output]:
    """Numbered columns whose labels differ in each row, and those whose scores fall. Rival models' do neither."""
    groups = list(_numbered([name for name in names if may_rank(name)]))
    profile.include(name for group in groups for name in group)
    falling = [group for group in groups if _meaning(group[0]).role in SCORE_ROLES and _falls(profile.stack(group))]
    for group in groups:
        meaning = _meaning(group[0])
        if meaning.role in _LABEL_ROLES and profile[group[0]].labels & truth.labels and _all_differ(profile, group):
            own = [one for one in falling if len(one) == len(group) and _meaning(one[0]).tag == meaning.tag]
            scores = Columns(own[0], is_ranked=True) if own else None
            falling = [one for one in falling if one not in own]
            yield Output(Columns(group, is_ranked=True), True, meaning, "they rank a row’s best guesses", scores)
    for group in falling:  # the first is the confidence in some other column's label
        yield Output(Columns(group, is_ranked=True), False, _meaning(group[0]), "it is the highest of ranked scores")


def _ranking(profile: Profile, labels: str, scores: str | None) -> Ranking | None:
    with suppress(InputError, pa.ArrowException):
        return rankings.from_lists(profile[labels].values, scores and profile[scores].values, labels)
    return None


def _lists_classes(ranking: Ranking, truth: Truth | None) -> bool:
    """Not numbers, nor yes or no for each class."""
    keys = [fold(name) for name in ranking.names[:-1]]
    has_repeats = (np.diff(np.sort(ranking.codes, axis=0), axis=0) == 0) & (
        np.sort(ranking.codes, axis=0)[1:] < len(keys)
    )
    if has_repeats.any() or has_fractions(keys) or set(keys) == {"0", "1"}:
        return False
    return truth is None or len(truth.labels.intersection(keys)) >= thresholds.LEAST_SHARED * len(truth.labels)


def scores_beside(profile: Profile, name: str, names: list[str]) -> str | None:
    """A column of lists that has a score for each label in this one's lists."""
    if not profile[name].holds_lists:
        return None
    for other in names:
        if _meaning(other).role in SCORE_ROLES and _meaning(other).tag == _meaning(name).tag:
            ranking = _ranking(profile, name, other) if profile[other].holds_lists else None
            if ranking and _lists_classes(ranking, None):
                return other
    return None


def in_cells(profile: Profile, names: list[str], truth: Truth) -> Iterator[Output]:
    """A list of the best few in each cell, perhaps beside a list of their scores."""
    for name in (name for name in names if _meaning(name).role in _LABEL_ROLES):
        column, scores = profile[name], scores_beside(profile, name, names)
        if (_meaning(name).role is not Role.PREDICTED and not scores) or column.labels & truth.labels:
            continue
        ranking = None if column.holds_pairs else _ranking(profile, name, scores)
        if ranking and _lists_classes(ranking, truth) and (column.holds_lists or _are_all_classes(ranking, truth)):
            ranked_scores = Columns((scores,), is_ranked=True) if scores else None
            reason = "each cell ranks the best guesses"
            yield Output(Columns((name,), is_ranked=True), True, _meaning(name), reason, ranked_scores)


def _are_all_classes(ranking: Ranking, truth: Truth) -> bool:
    """Joined text is a ranking only if it is no sentence."""
    is_class = np.array([fold(name) in truth.labels for name in ranking.names[:-1]])
    items = ranking.codes[ranking.codes < len(is_class)]
    return len(ranking.codes) > 1 and float(is_class[items].mean()) >= thresholds.NEARLY_ALWAYS


def lengths_vary(profile: Profile, columns: Columns) -> bool:
    ranking = _ranking(profile, columns.first, None) if len(columns.names) == 1 else None
    return ranking is not None and len(set(ranking.lengths.tolist()) - {0}) > 1
