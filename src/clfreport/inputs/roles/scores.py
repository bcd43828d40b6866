"""Find the columns that hold scores, and group those that give one score a class."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from clfreport.data.arrays import Floats
from clfreport.data.schema import Role, ScoreColumns
from clfreport.inputs.cells.names import PLACEHOLDER_CLASSES, is_class_stem, recognise, squash
from clfreport.inputs.cells.numbers import is_vector
from clfreport.inputs.cells.spelling import MISSING_OR_CLASS, Matcher, fold, is_number
from clfreport.inputs.formats.table import Table

SCORE_ROLES = {Role.PROBABILITY, Role.SCORE, Role.MAYBE_SCORE, Role.CONFIDENCE, Role.LOGIT, Role.RAW}
_BOUNDARY = re.compile(r"""[\s_.:=(\["']+|(?<=\w)-|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)""")


def are_shares(values: Floats) -> bool:
    """Whether all lie in 0 to 1, give or take single-precision rounding."""
    return bool(
        np.fmin.reduce(values, None, initial=0) >= -1e-6 and np.fmax.reduce(values, None, initial=0) <= 1 + 1e-6
    )


def sum_to(values: Floats, total: float = 1) -> bool:
    """Whether each row's scores add up, allowing for rounding to two decimals."""
    sums = values.sum(axis=0) / total
    sums = sums[~np.isnan(sums)]
    slack = min(0.1, 0.0151 + 0.0025 * len(values))
    return len(values) > 1 and bool(len(sums)) and bool((abs(sums - 1) <= slack).all())


def _are_distributions(values: Floats) -> bool:
    return (sum_to(values) and are_shares(values)) or sum_to(values, 100)


def _class_splits(name: str) -> Iterator[tuple[str, str, str]]:
    """Each way to read a name as (text before, class, text after), longest class first."""
    yield "", name, ""
    gaps = list(_BOUNDARY.finditer(name))
    for gap in gaps:
        yield name[: gap.end()], name[gap.end() :], ""
        if name.endswith(closer := {"(": ")", "[": "]", '"': '"', "'": "'", "=": ")"}.get(gap[0][-1:], "\0")):
            yield name[: gap.end()], name[gap.end() : -1], closer
    for gap in reversed(gaps):
        yield "", name[: gap.start()], name[gap.start() :]


def _stem(before: str, after: str, truth: str) -> tuple[Role, str] | None:
    """The role and model that the rest of a name gives, if it can belong to a class's score."""
    stem = (before + after).strip(""" _.:=()[]"'-""")
    if squash(stem) in ("", squash(truth)) or (is_class_stem(stem) and recognise(stem).role is not Role.PROBABILITY):
        return Role.CLASS_STEM, ""
    role, model, _ = recognise(stem)
    return (role, model) if role and role in SCORE_ROLES | {Role.PREDICTED} else None


def _accept(table: Table, group: dict[str, str], siblings: dict[str, str], role: Role) -> dict[str, str]:
    """Which of the columns whose names match classes, and of their siblings, the values bear out."""
    values, everything = table.head_stack(group), group | siblings
    fractions = bool((values % 1 > 0).any())
    needs_fractions = role in (Role.CLASS_STEM, Role.PREDICTED)  # or they may be features or labels
    if needs_fractions and not fractions:
        return {}
    if siblings and _are_distributions(table.head_stack(everything)):
        return everything
    if _are_distributions(values):
        return group
    if role is Role.CLASS_STEM:
        bare = all(name == tag and not is_number(tag) for name, tag in group.items())
        return group if bare and are_shares(values) else {}
    if role in (Role.LOGIT, Role.RAW) and not (len(group) == 1 and len(siblings) == 1):
        return everything
    return group if len(group) > 1 or not siblings else {}


def class_columns(table: Table, names: list[str], labels: set[str], truth: str) -> list[ScoreColumns]:
    """Groups of columns that are named after classes, such as prob_cat and prob_dog."""
    match = Matcher(labels)
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in names:
        if recognise(name).role and not recognise(name).tag and not match(name):
            continue
        for before, tag, after in _class_splits(name):
            if match(tag) and _stem(before, after, truth) and table.head_numbers(name) is not None:
                groups[before, after][name] = tag
                break
    matched = {name for group in groups.values() for name in group}
    found = []
    for (before, after), group in groups.items():
        role, model = _stem(before, after, truth) or (Role.CLASS_STEM, "")
        siblings = {
            name: name[len(before) : len(name) - len(after)]
            for name in names
            if name not in matched and name.startswith(before) and name.endswith(after)
            if len(name) > len(before + after) and _could_be_sibling(table, name, role)
        }
        accepted = _accept(table, group, siblings, role)
        accepted = {name: tag for name, tag in accepted.items() if fold(tag) not in PLACEHOLDER_CLASSES}
        if accepted:
            found.append(ScoreColumns(tuple(accepted), role, model, tuple(accepted.values())))
    return found


def _could_be_sibling(table: Table, name: str, role: Role) -> bool:
    values = table.head_numbers(name)
    if values is None or role is not Role.CLASS_STEM:
        return values is not None
    return are_shares(values) and bool((values % 1 > 0).any() or not values.any())


def _unmatched_groups(table: Table, names: list[str]) -> Iterator[ScoreColumns]:
    """Columns that add up to 1 are a class each, even if their names match no label."""
    by_form = defaultdict(list)
    for name in names:
        if recognise(name).role in SCORE_ROLES | {Role.PREDICTED} and recognise(name).tag:
            by_form[recognise(name).form].append(name)
    for group in by_form.values():
        values = table.head_stack(group)
        ranks = len(table.head) > 10 and (np.diff(values, axis=0) <= 0).all() and len(group) > 2
        if _are_distributions(values) and (values % 1 > 0).any() and not ranks:
            yield ScoreColumns(tuple(group), Role.PROBABILITY, tags=tuple(recognise(n).tag for n in group))


def single(table: Table, name: str) -> ScoreColumns:
    role, model, _ = recognise(name)
    return ScoreColumns((name,), role, model, is_vector=is_vector(table.head[name]))


def holds_scores(table: Table, name: str, labels: set[str]) -> bool:
    """Whether a column with a name such as `prediction` holds scores rather than labels."""
    if is_vector(table.head[name]):
        return not recognise(name).tag
    values = table.head_numbers(name)
    if values is None or table.head_labels(name) <= labels | set(MISSING_OR_CLASS):
        return False
    fractions = bool((values % 1 > 0).any())
    if recognise(name).tag:
        return fractions and are_shares(values)
    return fractions or (len(labels) == 2 and len(table.head_labels(name)) > 10 and values.max() > 2)


def find_scores(table: Table, names: list[str], labels: set[str], truth: str) -> list[ScoreColumns]:
    """Every candidate among `names`, in the file's order."""
    found = class_columns(table, names, labels, truth)
    found += _unmatched_groups(table, _rest(names, found))
    for name in _rest(names, found):
        role, tag, _ = recognise(name)
        if role is Role.PREDICTED and holds_scores(table, name, labels):
            found.append(single(table, name))
        elif role in SCORE_ROLES and fold(tag) not in PLACEHOLDER_CLASSES:
            values = table.head_numbers(name)
            has_numbers = values is not None and not np.isnan(values).all()
            # A plain name is kept whatever it holds, so that a word among the scores is reported.
            if not tag or has_numbers or _mostly_numbers(table, name) or is_vector(table.head[name]):
                found.append(single(table, name))
    return sorted(found, key=lambda scores: names.index(scores.names[0]))


def _mostly_numbers(table: Table, name: str) -> bool:
    labels = table.head_labels(name)
    return sum(map(is_number, labels)) > len(labels) / 2


def given_scores(table: Table, names: list[str], labels: set[str], truth: str) -> list[ScoreColumns]:
    """The columns that the user named: a model each, unless together they are one score a class."""
    found = class_columns(table, names, labels, truth)
    if not found and _are_distributions(table.head_stack(names)):
        return [ScoreColumns(tuple(names), None, tags=tuple(recognise(name).tag or name for name in names))]
    found += [single(table, name) for name in _rest(names, found)]
    return sorted(found, key=lambda scores: names.index(scores.names[0]))


def _rest(names: list[str], found: list[ScoreColumns]) -> list[str]:
    taken = {name for scores in found for name in scores.names}
    return [name for name in names if name not in taken]


def preference(table: Table, scores: ScoreColumns) -> int:
    """Lower is better: a probability beats a raw score."""
    values = table.head_scores(scores)
    if scores.role is Role.MAYBE_SCORE and not scores.tags:
        return 8
    if scores.role in (Role.LOGIT, Role.RAW):
        return 5 if scores.role is Role.LOGIT else 7
    if len(values) > 1 and _are_distributions(values):
        return 1 if scores.is_vector else 0
    if not values.size and not scores.is_vector and table.head_numbers(scores.names[0]) is not None:
        return 9  # an empty column
    if scores.role is Role.PROBABILITY or scores.tags:
        return 2
    return 3 if are_shares(values) else 6
