"""Find the columns that hold scores, and group those that give one score a class."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from clfreport.data.arrays import dot
from clfreport.data.numerals import MISSING_OR_CLASS
from clfreport.data.schema import Role, ScoreColumns
from clfreport.inputs.cells.names import PLACEHOLDER_CLASSES, Meaning, recognise, squash, unrepeated, with_role
from clfreport.inputs.cells.numbers import is_vector
from clfreport.inputs.cells.spelling import Matcher, fold, is_number
from clfreport.inputs.formats.table import Table
from clfreport.inputs.roles.values import SCORE_ROLES, are_distributions, are_shares, has_fraction

CLASS_STEMS = ("", "class", "x", "label")  # beside a class's name, these say no more than the name does
_BOUNDARY = re.compile(r"""[\s_.:=(\["']+|(?<=\w)-|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)""")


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


def single(table: Table, name: str) -> ScoreColumns:
    role, tag, _ = recognise(unrepeated(name, table.named_columns))
    return ScoreColumns((name,), role, tag, is_vector=is_vector(table.head[name]))


def holds_scores(table: Table, name: str, classes: set[str]) -> bool:
    """Whether a column with a name such as `prediction` holds scores rather than labels."""
    if is_vector(table.head[name]):
        return not recognise(name).tag and not set() < table.head_labels(name) <= classes
    values = table.head_numbers(name)
    if values is None or table.head_labels(name) <= classes | set(MISSING_OR_CLASS):
        return False
    if recognise(name).tag:
        return has_fraction(values) and are_shares(values)
    return has_fraction(values) or (len(classes) == 2 and len(table.head_labels(name)) > 10 and float(values.max()) > 2)


def _stem(before: str, after: str, truth: str, table: Table) -> Meaning | None:
    """What the rest of a name says, if it can belong to a class's score. A bare class name has no role."""
    stem = (before + after).strip(""" _.:=()[]"'-""")
    if squash(stem) in (*CLASS_STEMS, squash(truth)):
        return Meaning(None)
    meaning = recognise(stem)
    if not meaning.role and stem in table.named_columns:  # a model's labels, and then its scores
        return meaning
    is_glued = (
        squash(meaning.tag) not in ("", squash(truth)) and before[-1:].isalpha()
    )  # prob_model0 and prob_v1 end in no class
    return meaning if meaning.role in (*SCORE_ROLES, Role.PREDICTED) and not is_glued else None


def _confirmed(table: Table, group: dict[str, str], siblings: dict[str, str], role: Role | None) -> dict[str, str]:
    """Which of the columns whose names match classes, and of their siblings, the values bear out."""
    values, everything = table.head_stack(group), group | siblings
    if role in (None, Role.PREDICTED) and not has_fraction(values):  # they are features or labels
        return {}
    for columns in (everything, group):
        if are_distributions(table.head_stack(columns)):
            return columns
    if role is None:
        are_bare = all(name == tag and not is_number(tag) for name, tag in group.items())
        return group if are_bare and are_shares(values) else {}
    if len(group) == 1 and len(siblings) == 1:
        return {}
    if role in (Role.LOGIT, Role.RAW):
        return everything
    # The scores of two classes oppose each other, while those of two models agree.
    centred = np.nan_to_num(values - np.nanmean(np.nan_to_num(values), axis=1, keepdims=True))
    agree = len(group) == 2 and dot(*centred) > 0.2 * math.sqrt(math.prod(dot(one, one) for one in centred))
    return {} if (agree and len(table.head) > 10) or (len(group) == 1 and siblings) else group


def _could_be_sibling(table: Table, name: str, role: Role | None) -> bool:
    values = table.head_numbers(name)
    return values is not None and (bool(role) or (are_shares(values) and (has_fraction(values) or not values.any())))


def _class_columns(table: Table, names: list[str], classes: set[str], truth: str) -> Iterator[ScoreColumns]:
    """Groups of columns that are named after classes, such as prob_cat and prob_dog."""
    match = Matcher(classes)
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in (name for name in names if unrepeated(name, table.named_columns) == name):
        for before, tag, after in _class_splits(name):
            is_role = tag == name and recognise(name).role in SCORE_ROLES  # a column called p or score
            if (
                match(tag)
                and not is_role
                and _stem(before, after, truth, table)
                and table.head_numbers(name) is not None
            ):
                groups[before, after][name] = tag
                break
    matched = {name for group in groups.values() for name in group}
    for (before, after), group in groups.items():
        role, model, _ = _stem(before, after, truth, table) or Meaning(None)
        siblings = {
            name: name[len(before) : len(name) - len(after)]
            for name in names
            if name not in matched and name.startswith(before) and name.endswith(after)
            if len(name) > len(before + after) and _could_be_sibling(table, name, role)
        }
        tags = {n: t for n, t in _confirmed(table, group, siblings, role).items() if fold(t) not in PLACEHOLDER_CLASSES}
        if tags:
            yield ScoreColumns(tuple(tags), role or Role.PROBABILITY, model, tuple(tags.values()))


def _adding_up(table: Table, names: list[str]) -> Iterator[ScoreColumns]:
    """Columns that add up to 1 are a class each, even if their names match no label."""
    by_form = defaultdict(list)
    for name in names:
        by_form[name.replace(recognise(name).tag, "*")].append(name)
    for group in by_form.values():
        values = table.head_stack(group)
        are_ranks = len(table.head) > 10 and (np.diff(values, axis=0) <= 0).all() and len(group) > 2
        if are_distributions(values) and has_fraction(values) and not are_ranks:
            yield ScoreColumns(tuple(group), Role.PROBABILITY, tags=tuple(recognise(name).tag for name in group))


def _could_be_score(table: Table, name: str, classes: set[str]) -> bool:
    """A column that is mostly numbers is kept, so that a word among its scores is reported."""
    role, tag, _ = recognise(name)
    if role is Role.PREDICTED or fold(tag) in PLACEHOLDER_CLASSES:
        return role is Role.PREDICTED and holds_scores(table, name, classes)
    values, labels = table.head_numbers(name), table.head_labels(name)
    if values is not None:
        return not tag or not np.isnan(values).all()
    return is_vector(table.head[name]) or 2 * sum(map(is_number, labels)) >= len(labels) > 0


def find_scores(table: Table, names: list[str], classes: set[str], truth: str, given: bool) -> list[ScoreColumns]:
    """Every candidate among `names`, in their order. Names that were given are scores whatever they say."""
    found = list(_class_columns(table, names, classes, truth))

    def rest() -> list[str]:
        taken = {name for scores in found for name in scores.names}
        return [
            name for name in (names if given else with_role(names, *SCORE_ROLES, Role.PREDICTED)) if name not in taken
        ]

    found += _adding_up(table, [name for name in rest() if recognise(name).tag])
    found += [single(table, name) for name in rest() if given or _could_be_score(table, name, classes)]
    return sorted(found, key=lambda scores: names.index(scores.names[0]))


def preference(table: Table, scores: ScoreColumns) -> int:
    """Among one model's scores, lower is better: a probability beats a raw score."""
    values = table.head_scores(scores)
    if scores.role in (Role.LOGIT, Role.RAW):
        return 5 if scores.role is Role.LOGIT else 7
    if len(values) > 1 and are_distributions(values):
        return 1 if scores.is_vector else 0
    if not values.size and table.head_numbers(scores.names[0]) is not None:
        return 9  # an empty column
    if scores.role is Role.PROBABILITY or scores.tags:
        return 2
    return 3 if are_shares(values) else 6
