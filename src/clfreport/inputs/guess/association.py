"""What the values of two columns say about each other. Nothing here decides."""

import math
from collections import Counter
from collections.abc import Collection

import numpy as np

from clfreport.data.arrays import Floats
from clfreport.inputs.cells.numbers import are_shares, sum_to
from clfreport.inputs.cells.spelling import is_closed
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.relation import relate

type Cells = np.ndarray  # folded labels
MOST_SCORES_TRIED = 50


def are_words(labels: Collection[str]) -> bool:
    """Classes such as cat and dog tie two columns together. Any feature may hold numbers, or yes and no."""
    return not is_closed(labels)


def are_distributions(values: Floats) -> bool:
    return (sum_to(values) and are_shares(values)) or sum_to(values, 100)


def twin_labels(first: Cells, second: Cells) -> dict[str, str]:
    """If two columns are one column twice, as codes beside names are, the second's label for each of the first's."""
    pairs = set(zip(first, second, strict=True))
    is_one_to_one = len(pairs) == len(set(first)) == len(set(second))
    is_no_id = len(pairs) <= max(2, len(first) / 2)
    return {mine: theirs for mine, theirs in pairs if mine} if is_one_to_one and is_no_id and len(pairs) > 1 else {}


def _if_clear(effect: float, error: float) -> float:
    return effect if effect >= max(thresholds.LEAST_ASSOCIATION, thresholds.CLEAR_Z * error) else 0.0


def agreement(first: Cells, second: Cells) -> float:
    """Cohen's kappa, or 0 if it is small or not clear of chance (Fleiss, Cohen and Everitt 1969)."""
    filled = (first != "") & (second != "")
    rows = max(1, int(filled.sum()))
    mine, theirs = Counter(first[filled]), Counter(second[filled])
    chance = sum(mine[label] * theirs[label] for label in mine) / rows**2
    overlap = sum(mine[label] * theirs[label] * (mine[label] + theirs[label]) for label in mine) / rows**3
    room = max(1 - chance, 1e-9)
    kappa = (np.count_nonzero(filled & (first == second)) / rows - chance) / room
    return _if_clear(float(kappa), math.sqrt(max(0, chance + chance**2 - overlap) / rows) / room)


def _gini(scores: Floats, is_inside: np.ndarray) -> float:
    known = ~np.isnan(scores)
    inside, outside = scores[known & is_inside], np.sort(scores[known & ~is_inside])
    if not len(inside) or not len(outside):
        return 0.0
    below = outside.searchsorted(inside) + outside.searchsorted(inside, "right")
    error = math.sqrt((1 / len(inside) + 1 / len(outside)) / 3)
    return _if_clear(abs(float(below.mean()) / len(outside) - 1), error)


def separation(cells: Cells, scores: Floats) -> float:
    """Twice the AUC less 1, of the score that best tells the commonest label from the rest; 0 if none is clear."""
    filled = cells != ""
    if not filled.any():
        return 0.0
    is_commonest = cells[filled] == Counter(cells[filled]).most_common(1)[0][0]
    return max(_gini(one[filled], is_commonest) for one in scores[:MOST_SCORES_TRIED])


def _complete(cells: Cells, scores: Floats) -> tuple[Cells, Floats]:
    known = ~np.isnan(scores).any(axis=0) & (cells != "")
    return cells[known], scores[:, known]


def top_labels(cells: Cells, scores: Floats) -> dict[int, str]:
    """The label that goes with each position, if the label is nearly always that of the highest score."""
    cells, scores = _complete(cells, scores)
    is_clear = (scores == scores.max(axis=0, initial=-np.inf)).sum(axis=0) == 1
    pairs = Counter(zip(scores[:, is_clear].argmax(axis=0).tolist(), cells[is_clear], strict=True))
    labels: dict[int, str] = {}
    for (position, label), _ in pairs.most_common():
        labels.setdefault(position, label)
    agreeing = sum(pairs[pair] for pair in labels.items())
    is_one_to_one = len(set(labels.values())) == len(labels)
    return labels if is_one_to_one and agreeing >= thresholds.NEARLY_ALWAYS * pairs.total() else {}


def could_be_confidence(scores: Floats, classes: int) -> bool:
    """The highest of some probabilities is at least 1 / classes."""
    return are_shares(scores) and bool(np.fmin.reduce(scores, None, initial=1) >= 1 / classes - thresholds.ROUNDING)


def is_cut_from(cells: Cells, scores: Floats) -> bool:
    """Whether the labels are the classes with the highest score, or those above and below a threshold."""
    cells, scores = _complete(cells, scores)
    labels = len(set(cells))
    if labels < 2 or len(scores) > 2:
        return labels > 1 and bool(top_labels(cells, scores))
    relation = relate(scores[1] - scores[0] if len(scores) == 2 else scores[0], cells == cells[0])
    return labels == 2 and (relation.rising or relation.falling)


def follows(cells: Cells, scores: Floats) -> bool:
    """Whether the labels are cut from the scores, or a lone score could be the confidence in them."""
    if is_cut_from(cells, scores):
        return True
    cells, scores = _complete(cells, scores)
    labels = len(set(cells))
    if labels < 2 or len(scores) > 1:
        return False
    return could_be_confidence(scores, labels) if labels > 2 else relate(scores[0], cells == cells[0]).confidence


def is_derived(cells: Cells, scores: Floats) -> bool:
    """Whether labels are cut from probabilities even where those are unsure, as no truth is."""
    cells, scores = _complete(cells, scores)
    if not are_shares(scores) or not is_cut_from(cells, scores):
        return False
    sureness = np.maximum(scores[0], 1 - scores[0]) if len(scores) == 1 else scores.max(axis=0)
    return int((sureness < thresholds.UNSURE).sum()) >= thresholds.FEWEST_UNSURE


def _ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")).astype(float)


def are_one_score(first: Floats, second: Floats) -> bool:
    """Whether two lone scores are forms of one, as a logit or a confidence is of a probability."""
    known = ~np.isnan(first + second)
    forms = [[one[known], abs(one[known] - (0.5 if are_shares(one) else 0))] for one in (first, second)]
    pairs = [(_ranks(mine), _ranks(theirs)) for mine in forms[0] for theirs in forms[1]]
    correlations = (abs(np.corrcoef(*pair)[0, 1]) for pair in pairs if known.any() and all(map(np.ptp, pair)))
    return bool(max(correlations, default=0) >= thresholds.LEAST_RANK_CORRELATION)
