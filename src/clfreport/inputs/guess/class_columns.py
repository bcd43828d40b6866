"""Find the scores that come in a column for each class."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from clfreport.data.arrays import Floats, dot
from clfreport.data.schema import Columns
from clfreport.data.wording import squash
from clfreport.inputs.cells.numbers import are_shares
from clfreport.inputs.cells.spelling import Matcher, fold, is_number
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.association import are_distributions
from clfreport.inputs.guess.outputs import Given, Output, Truth
from clfreport.inputs.guess.profile import Profile, has_fraction
from clfreport.inputs.guess.vocabulary import (
    CLASS_STEMS,
    OUTPUT_ROLES,
    PLACEHOLDER_CLASSES,
    SCORE_ROLES,
    Meaning,
    Role,
    meaning_of,
    unrepeated,
)

_BOUNDARY = re.compile(r"""[\s_.:=(\["']+|(?<=\w)-|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)""")
_CLOSERS = {"(": ")", "[": "]", '"': '"', "'": "'", "=": ")"}


def _class_splits(name: str) -> Iterator[tuple[str, str, str]]:
    """Each way to read a name as (text before, class, text after), longest class first."""
    yield "", name, ""
    gaps = list(_BOUNDARY.finditer(name))
    for gap in gaps:
        yield name[: gap.end()], name[gap.end() :], ""
        closer = _CLOSERS.get(gap[0][-1:])
        if closer and name.endswith(closer):
            yield name[: gap.end()], name[gap.end() : -1], closer
    for gap in reversed(gaps):
        yield "", name[: gap.start()], name[gap.start() :]


def _stem(before: str, after: str, truth: Truth, names: Sequence[str]) -> Meaning | None:
    """What the rest of a name says, if it can belong to a class's score. A bare class name has no role."""
    stem, own = (before + after).strip(""" _.:=()[]"'-"""), squash(truth.columns.first)
    if squash(stem) in (*CLASS_STEMS, own):
        return Meaning(None)
    meaning = meaning_of(stem)
    if not meaning.role and stem in names:  # a model's labels, and then its scores
        return meaning
    is_glued = squash(meaning.tag) not in ("", own) and before[-1:].isalpha()  # prob_model0 ends in no class
    return meaning if meaning.role in OUTPUT_ROLES and not is_glued else None


def _named_after_classes(
    profile: Profile, names: list[str], truth: Truth, classes: set[str]
) -> dict[tuple[str, str], dict[str, str]]:
    """The columns whose names hold a class, by the text before and after it."""
    match, table = Matcher(classes), profile.table
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in names:
        is_plain_score = meaning_of(name).is_whole and meaning_of(name).role in SCORE_ROLES
        splits = () if unrepeated(name, table.named_columns) != name else _class_splits(name)
        for before, tag, after in splits:
            if match(tag) and not (is_plain_score and tag == name) and _stem(before, after, truth, table.names):
                groups[before, after] |= {name: tag} if table.head_numbers(name) is not None else {}
                break
    return {frame: group for frame, group in groups.items() if group}


def _rise_together(values: Floats) -> bool:
    """The scores of two classes oppose each other, while those of two models agree."""
    first, second = np.nan_to_num(values - np.nan_to_num(values).mean(axis=1, keepdims=True))
    return dot(first, second) > thresholds.LEAST_ASSOCIATION * math.sqrt(dot(first, first) * dot(second, second))


def _confirmed(profile: Profile, group: dict[str, str], siblings: dict[str, str], role: Role | None) -> dict[str, str]:
    """Which of the columns whose names match classes, and of the others on their pattern, the values bear out."""
    values, everything = profile.stack(group), group | siblings
    if role in (None, Role.PREDICTED) and not has_fraction(values):  # they are features or labels
        return {}
    for columns in (everything, group):
        if are_distributions(profile.stack(columns)):
            return columns
    if role is None:
        are_bare = all(name == tag and not is_number(tag) for name, tag in group.items())
        return group if are_bare and are_shares(values) else {}
    if len(group) == 1:  # prob_1 beside prob_2 is a model
        return {} if any(map(is_number, siblings.values())) else group
    if role in (Role.LOGIT, Role.RAW):
        return everything
    return {} if len(group) == 2 and _rise_together(values) else group


def class_columns(profile: Profile, names: list[str], truth: Truth, classes: set[str]) -> Iterator[Output]:
    """Groups of columns that are named after classes, such as prob_cat and prob_dog."""
    groups = _named_after_classes(profile, names, truth, classes)
    matched = {name for group in groups.values() for name in group}
    for (before, after), group in groups.items():
        meaning = _stem(before, after, truth, profile.table.names) or Meaning(None)
        alike = [name for name in names if name.startswith(before) and name.endswith(after) and name not in matched]
        alike = [name for name in alike if len(name) > len(before + after) and meaning_of(name).role is not Role.OTHER]
        profile.include(group)
        if meaning.role is None:  # any column of shares could be a bare class's, so look only if one is lacking
            is_whole = are_distributions(profile.stack(group)) or len(group) < 2
            alike = [] if is_whole else list(filter(profile.may_hold_shares, alike))
        profile.include(alike)
        numeric = (name for name in alike if profile[name].numbers is not None)
        siblings = {name: name[len(before) : len(name) - len(after)] for name in numeric}
        found = _confirmed(profile, group, siblings, meaning.role)
        tags = {name: tag for name, tag in found.items() if fold(tag) not in PLACEHOLDER_CLASSES}
        is_unclear = [tag.lower() for tag in tags.values()] == ["true"]  # of the class True, or of the true class?
        if tags and not is_unclear:
            is_sure = len(tags) > 1 or meaning.is_whole
            columns = Columns(tuple(tags), tuple(tags.values()))
            reason = "they are named after the classes" if len(tags) > 1 else "it is named after a class"
            yield Output(columns, False, meaning._replace(role=meaning.role or Role.PROBABILITY), reason * is_sure)


def adding_up(profile: Profile, names: list[str], given: Given) -> Iterator[Output]:
    """Columns on one pattern that add up to 1 are a class each, even if their names match no label."""
    by_stem = defaultdict(list)
    for name in names:
        if meaning_of(name).tag and (meaning_of(name).role or name in given.names):
            by_stem[meaning_of(name).stem].append(name)
    for group in by_stem.values():
        if are_distributions(profile.stack(group)) and has_fraction(profile.stack(group)):
            columns = Columns(tuple(group), tuple(meaning_of(name).tag for name in group))
            yield Output(columns, False, Meaning(Role.PROBABILITY), "they add up to 1")
