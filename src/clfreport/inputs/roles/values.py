"""What the first rows say about a reading that the names propose."""

import math
from collections import Counter

import numpy as np

from clfreport.data.arrays import Floats
from clfreport.data.numerals import MISSING_OR_CLASS
from clfreport.data.schema import ModelColumns, Role, ScoreColumns
from clfreport.inputs.cells.relation import relate
from clfreport.inputs.cells.spelling import clear_pair, is_number
from clfreport.inputs.formats.table import HEAD_ROWS, Table

CLEAR = 3.3  # standard errors
LEAST_TIE = 0.2  # as a kappa, or as twice the AUC less 1
SCORE_ROLES = (Role.PROBABILITY, Role.SCORE, Role.CONFIDENCE, Role.LOGIT, Role.RAW)


def are_shares(values: Floats) -> bool:
    """Whether all lie in 0 to 1, give or take single-precision rounding."""
    low, high = np.fmin.reduce(values, None, initial=0), np.fmax.reduce(values, None, initial=0)
    return bool(low >= -1e-6 and high <= 1 + 1e-6)


def sum_to(values: Floats, total: float = 1) -> bool:
    """Whether each row's scores add up, allowing for rounding to two decimals."""
    sums = values.sum(axis=0) / total
    sums = sums[~np.isnan(sums)]
    slack = min(0.1, 0.0151 + 0.0025 * len(values))
    return len(values) > 1 and bool(len(sums)) and bool((abs(sums - 1) <= slack).all())


def are_distributions(values: Floats) -> bool:
    return (sum_to(values) and are_shares(values)) or sum_to(values, 100)


def has_fraction(values: Floats) -> bool:
    return bool((values % 1 > 0).any())


def are_words(labels: set[str]) -> bool:
    """Classes such as cat and dog tie two columns together. Any feature may hold numbers, or yes and no."""
    return not clear_pair(labels) and not all(map(is_number, labels))


def share_in(table: Table, name: str, classes: set[str]) -> float:
    """The share of a column's filled cells that are these classes."""
    cells = table.head_cells(name)
    return sum(cell in classes for cell in cells) / max(1, int((cells != "").sum()))


def are_twins(table: Table, first: str, second: str) -> bool:
    """Whether two columns are one column twice, as codes beside names are."""
    pairs = set(zip(table.head_cells(first), table.head_cells(second), strict=True))
    return 1 < len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs}) <= len(table.head) / 2


def follows(table: Table, name: str, scores: ScoreColumns) -> bool:
    """Whether a column's labels could have been derived from these scores."""
    values, cells = table.head_scores(scores, complete=False), table.head_cells(name)
    known = ~np.isnan(values).any(axis=0) & (cells != "")
    values, cells = values[:, known], cells[known]
    if len(values) > 2:
        return len(set(zip(values.argmax(axis=0), cells, strict=True))) == len(set(cells))
    if len(set(cells)) > 2:
        return len(values) == 1 and are_shares(values) and float(values.min()) >= 1 / len(set(cells)) - 0.05
    return bool(len(cells)) and relate(values[0], cells == cells[0]).fits


def is_derived(table: Table, name: str, scores: ScoreColumns) -> bool:
    """Whether labels follow scores even where those are unsure, as no truth does."""
    values, classes = table.head_scores(scores), table.head_labels(name) - set(MISSING_OR_CLASS)
    if not values.size or not are_shares(values) or not follows(table, name, scores):
        return False
    if len(values) == 1 and (len(classes) > 2 or values.min() >= 0.5):  # only a confidence is given
        return values.size >= 8 and scores.role in (Role.SCORE, Role.CONFIDENCE) and not scores.tags
    sure = np.maximum(values.max(axis=0), 1 - values[0]) if len(values) == 1 else values.max(axis=0)
    return len(classes) > 1 and int((sure < 0.6).sum()) >= 8


def _is_clear(effect: float, error: float, tries: int) -> bool:
    """The more columns are tried, the further one will stray by luck."""
    return effect >= max(LEAST_TIE, math.sqrt(CLEAR**2 + 2 * math.log(tries)) * error)


def agreement(table: Table, first: str, second: str, tries: int = 1) -> float:
    """Cohen's kappa between two columns of labels, or 0 if it is not clear of chance."""
    mine, theirs = table.head_cells(first), table.head_cells(second)
    counts, others = Counter(mine), Counter(theirs)
    chance = sum(counts[label] * others[label] for label in counts) / len(mine) ** 2
    overlap = sum(counts[label] * others[label] * (counts[label] + others[label]) for label in counts) / len(mine) ** 3
    kappa = (np.mean(mine == theirs) - chance) / max(1 - chance, 1e-9)
    error = math.sqrt(max(0, chance + chance**2 - overlap) / len(mine)) / max(1 - chance, 1e-9)
    return float(kappa) if _is_clear(kappa, error, tries) else 0


def separates(table: Table, name: str, scores: ScoreColumns, tries: int = 1) -> bool:
    """Whether some score clearly tells a column's commonest label from its others."""
    cells = table.head_cells(name)
    chosen = cells == Counter(cells).most_common(1)[0][0]
    for values in table.head_scores(scores, complete=False)[:50]:
        inside, outside = values[chosen], np.sort(values[~chosen])
        inside, outside = inside[~np.isnan(inside)], outside[~np.isnan(outside)]
        if len(inside) and len(outside):
            below = outside.searchsorted(inside) + outside.searchsorted(inside, "right")
            if _is_clear(
                abs(below.mean() / len(outside) - 1), math.sqrt((1 / len(inside) + 1 / len(outside)) / 3), tries
            ):
                return True
    return False


def is_tied(table: Table, name: str, model: ModelColumns) -> bool:
    """Whether a model's output has anything to do with a column."""
    tries = max(1, len(table.names) // 4)
    rarer = len(table.head) - max(Counter(table.head_cells(name)).values())
    if (rarer < 30 or len(table.head) < HEAD_ROWS) and table.rows > len(table.head) and table.fits():
        table = table.balanced(name, model.columns)
    by_labels = model.predicted and agreement(table, name, model.predicted, tries)
    return bool(by_labels or (model.scores and separates(table, name, model.scores, tries)))
