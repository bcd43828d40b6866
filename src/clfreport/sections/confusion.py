"""The confusion matrix, read both ways."""

from dataclasses import replace
from functools import partial

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Floats, Ints
from clfreport.data.wording import count, counted
from clfreport.plots import heatmap
from clfreport.plots.style import WIDTH, Layout
from clfreport.results.analysis import Analysis
from clfreport.results.binary import BinaryResult
from clfreport.results.model import ModelResult
from clfreport.results.multiclass import Mistake, MulticlassResult
from clfreport.sections.common import Topic
from clfreport.sections.parts import Beside, Chart, Content, Part, Point, Table
from clfreport.text import numbers, phrases
from clfreport.text.phrases import NO_ANSWER, whose

MOST_CLASSES, MOST_CONFUSED, LISTED_CONFUSIONS = 20, 12, 8
SHADING = "Green is right and red is wrong, shaded by the share of the row."
BY_DISTANCE = "Green is right, shaded by the share of the row. Red is wrong, and darker the more grades off it is."


def _cells(model: ModelResult) -> list[dict[str, object]]:
    return [{"actual": actual, "predicted": said or NO_ANSWER, "count": mass} for actual, said, mass in model.cells()]


def _reading(model: BinaryResult, metric: str, sentence: str) -> str:
    label = phrases.metric_name(model, metric)
    if not model.has(metric):
        return f"{model.metrics[metric].label} is undefined: {model[metric].reason}."
    return sentence.format(phrases.metric(model, metric), f"({label})")


def _four_cells(analysis: Analysis[BinaryResult]) -> Content:
    model = analysis.focus
    c, names = model.counts, list(reversed(model.classes))
    margins = {model.metrics[m].label: phrases.metric(model, m) for m in ("recall", "specificity", "precision", "npv")}
    errors = [counted(c.fn, "miss", "misses"), counted(c.fp, "false alarm")]
    matrix = np.array([[c.tp, c.fn, c.silent_positives], [c.fp, c.tn, c.silent_negatives]])
    if c.unanswered:
        errors.append(f"{count(c.unanswered)} without an answer")
    chart = Chart(
        f"{wording.joined(errors)} in {counted(c.total, 'case')}",
        f"A two-by-two heatmap: {count(c.tp)} true positives, {count(c.fn)} false negatives, "
        f"{count(c.fp)} false positives and {count(c.tn)} true negatives.",
        partial(heatmap.binary_heatmap, counts=matrix if c.unanswered else matrix[:, :2], names=names, margins=margins),
        Layout(height=2.7, left=0.55, right=1.1, bottom=0.6, top=0.5),
    )
    given_prediction = [
        _reading(model, "precision", "When it flags a case, it is right {} of the time {}."),
        _reading(model, "npv", "When it clears a case, it is right {} of the time {}."),
        "Nobody knows the truth when they act, so this is the reading to act on.",
    ]
    given_truth = [
        _reading(model, "recall", "It catches {} of the positive cases {}."),
        _reading(model, "specificity", "It leaves alone {} of the negative cases {}."),
    ]
    points: list[Part] = [
        Point("Down a column: given the prediction", " ".join(given_prediction)),
        Point("Along a row: given the truth", " ".join(given_truth)),
        Point("Colours", SHADING),
    ]
    cells = "six" if c.unanswered else "four"
    lead = f"{whose(analysis)}Every case falls in one of {cells} cells, by what was true and what the model said."
    return Content(lead, [Beside(chart, points)], partial(_cells, model))


def _of_weakest(model: MulticlassResult) -> list[Mistake]:
    return [mistake for mistake in model.confusions if mistake.actual == model.weakest[0]][:3]


def _shown_classes(model: MulticlassResult) -> Ints:
    """All that occur, if a reader can take them in; otherwise those in the commonest confusions."""
    counts = model.evidence.counts
    present = np.flatnonzero(counts.positives + counts.fp)
    if len(present) <= MOST_CLASSES:
        return present
    confused = (code for one in model.confusions[: 20 * MOST_CONFUSED] for code in (one.actual, one.predicted))
    candidates = dict.fromkeys(
        [model.weakest[0], *(one.predicted for one in _of_weakest(model)), *confused, *model.weakest]
    )
    return np.sort(list(candidates)[:MOST_CONFUSED])


def _distances(shown: Ints, columns: int, grades: int) -> Floats:
    """As a share of the scale. The columns past the grades are at the far end."""
    apart = abs(np.subtract.outer(shown, shown)) / (grades - 1)
    return np.pad(apart, ((0, 0), (0, columns - len(shown))), constant_values=1)


def _class_grid(analysis: Analysis[MulticlassResult], by_distance: bool = False) -> Content:
    model = analysis.focus
    counts, shown = model.evidence.counts, _shown_classes(model)
    hidden = np.count_nonzero(counts.positives + counts.fp) - len(shown)
    rows = wording.short_names((model.classes[code] for code in shown), 16)
    extra = {"(others)": bool(hidden), NO_ANSWER: bool(model.unanswered)}
    columns = rows + [name for name in extra if extra[name]]
    matrix = model.confusion.matrix(shown)[:, [True] * len(rows) + list(extra.values())]
    left, top = (0.083 * max(map(wording.width, names)) + 0.45 for names in (rows, columns))
    upright = top - 0.45 > (WIDTH - left) / len(columns) - 0.03
    errors = (counts.positives - counts.tp).sum()
    title, unanswered = "No case is misclassified", model.confusion.unanswered
    if unanswered > max((mistake.cases for mistake in model.confusions), default=0):
        title = f"The commonest error is no answer: {count(unanswered)} of {counted(errors, 'error')}"
    elif model.confusions:
        actual, predicted, cases = model.confusions[0]
        pair = [phrases.class_label(model, code, 30) for code in (actual, predicted)]
        title = f"The commonest error is {pair[0]} taken for {pair[1]}: {count(cases)} of {counted(errors, 'error')}"
    distances = _distances(shown, len(columns), len(model.classes)) if by_distance else None
    chart = Chart(
        title,
        f"A heatmap of true class by predicted class, for {len(shown)} classes.",
        partial(heatmap.class_heatmap, counts=matrix, rows=rows, columns=columns, upright=upright, distances=distances),
        Layout(min(0.95 * len(rows), max(3.4, 0.2 * len(rows))), left, 0.08, 0.1, top if upright else 0.5),
    )
    how = "Along a row is what became of a class’s cases; down a column, what a prediction turned out to be."
    parts = [Point("How to read it", f"{how} {BY_DISTANCE if by_distance else SHADING}")]
    if hidden:
        unseen = counted(float(errors - (matrix.sum() - np.trace(matrix))), "error")
        text = f"These are the {len(shown)} weakest or most confused classes. The other {hidden:,} account for"
        parts.append(Point("What is left out", f"{text} {unseen}."))
    lead = f"{whose(analysis)}Every case falls in one cell, by its true class and the class that the model gave it."
    ranked = [_commonest(model)] if model.confusions else []
    has_room = max(map(wording.width, model.classes)) <= 12 and not hidden
    layout: list[Part] = [Beside(chart, [*parts, *ranked])] if has_room else [Beside(chart, parts), *ranked]
    return Content(lead, layout, partial(_cells, model))


def _commonest(model: MulticlassResult) -> Table:
    names, totals = [*map(wording.named, wording.short_names(model.classes, 60))], model.evidence.counts.positives
    rows = [
        [f"{names[actual]} for {names[predicted]}", count(n), numbers.rate(n / totals[actual])]
        for actual, predicted, n in dict.fromkeys([*model.confusions[:LISTED_CONFUSIONS], *_of_weakest(model)])
    ]
    caption = f"The commonest errors, and the weakest class’s: {len(rows)} of {counted(len(model.confusions), 'kind')}"
    return Table(caption, ["It took", "Cases", "Share of the class"], rows)


FOUR_CELLS = Topic("confusion", "Confusion matrix", _four_cells)
CLASS_GRID = replace(FOUR_CELLS, build=_class_grid)


GRADE_GRID = replace(FOUR_CELLS, build=partial(_class_grid, by_distance=True))
