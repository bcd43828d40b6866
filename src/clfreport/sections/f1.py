"""The F1 contour over recall and precision."""

from functools import partial
from string import ascii_uppercase

import numpy as np

from clfreport import phrases, wording
from clfreport.arrays import Floats, Ints
from clfreport.page.parts import Beside, Chart, Content, Fold, Part, Point
from clfreport.plots import curves
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.model import BinaryResult, ModelResult, MulticlassResult
from clfreport.sections import common
from clfreport.stats import thresholds
from clfreport.stats.decisions import PRECISION, RECALL, f1_of
from clfreport.tally import Counts

LABELLED, LABELLED_AMONG_MANY = 26, 10
HARMONIC = Point(
    "Why the lines bend",
    "Each thin line joins the points with the same F1. F1 is the harmonic mean of precision and recall, so the "
    "lower of the two holds it down: 100% and 10% give 0.18, not 0.55.",
)


def _point(counts: Counts) -> curves.Point | None:
    return (float(RECALL.of(counts)), float(PRECISION.of(counts))) if counts.positives and counts.flagged else None


def _curve(label: str, model: ModelResult, most: int) -> curves.Curve:
    now = _point(model.evidence.counts)
    if model["average_precision"].value is None:
        return curves.Curve(label, None, None, now)
    counts = common.curve_counts(model.evidence.steps, most)[1]
    counts = counts.at(counts.flagged > 0)
    recall, precision = RECALL.of(counts), PRECISION.of(counts)
    return curves.Curve(label, np.append(0, recall), np.append(precision[0], precision), now)


def _records(models: list[ModelResult], lines: list[curves.Curve]) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for model, line in zip(models, lines, strict=True):
        places = [("in use", *line.point)] if line.point else []
        if line.x is not None and line.y is not None:
            places += [("curve", x, y) for x, y in zip(line.x, line.y, strict=True)]
        rows += [{"model": model.name, "point": kind, "recall": x, "precision": y} for kind, x, y in places]
    return rows


def _binary(analysis: Analysis, model: BinaryResult) -> Content:
    models = common.drawn(analysis, lambda _: True)
    names = common.short_names((m.name for m in models), common.LEGEND_NAME)
    labels = [f"{name} ({phrases.metric(m, 'f1')})" for name, m in zip(names, models, strict=True)]
    labels = labels if analysis.has_several else ["Precision and recall at every threshold"]
    lines = [
        _curve(label, m, common.CURVE_POINTS // min(3, len(models))) for label, m in zip(labels, models, strict=True)
    ]
    now = phrases.metric(model, "f1")
    title, best = f"F1 is {now}", None
    lead = (
        f"With recall at {phrases.metric(model, 'recall')} and precision at {phrases.metric(model, 'precision')}, F1 is"
        f" {phrases.metric_in_full(model, 'f1')}."
    )
    points: list[Part] = [HARMONIC]
    if lines[0].point is None:
        lead = f"The model has no point on this chart, because {model['recall'].reason or model['precision'].reason}."
    if choice := model.choices.get("best_f1"):
        cut = wording.exact(thresholds.simplest(model.evidence.scores, choice.threshold))
        here, expected = (phrases.value(model.deciding(c).f1(), False) for c in (choice.counts, choice.cross_fitted))
        gains = f1_of(choice.cross_fitted) > f1_of(model.counts) + 0.01
        title += (
            f"; a threshold of {cut} could give about {expected}" if gains else ", and no threshold clearly does better"
        )
        if not analysis.has_several and (place := _point(choice.counts)):
            best = place, f"Best on these rows: F1 {here} at {cut}"
        text = (
            f"On these rows F1 peaks at {here}, at a threshold of {cut}. A peak is partly luck: on cases that played no"
            f" part in choosing the threshold, F1 was {expected}."
        )
        points.append(Point("The best point", text))
    elif model.model.scores is None:
        points.append(
            Point("One point, no curve", "A curve needs scores. Labels alone show the model at one threshold.")
        )
    points.append(
        Point(
            "What it does not say",
            "F1 ignores the negatives that were rightly cleared, and weighs a miss and a false alarm alike.",
        )
    )
    entries = len(lines) if analysis.has_several else (lines[0].x is not None) + bool(lines[0].point) + bool(best)
    chart = Chart(
        common.whose(analysis) + title,
        f"Lines of equal F1 over recall and precision. {lead}",
        partial(curves.f1_contour, curves=lines, point_label=f"Now: F1 {now}", best=best),
        Layout(right=0.5, legend_rows=common.legend_rows(entries, 2 if analysis.has_several else 1)),
    )

    return Content(
        common.whose(analysis) + lead,
        [Beside(chart, [*points, *common.left_off(analysis, models)])],
        partial(_records, models, lines),
    )


def _class_points(counts: Counts) -> tuple[Ints, Floats]:
    """The classes that occur, by rising F1, and their recalls and precisions."""
    codes = np.flatnonzero(counts.positives + counts.fp)
    codes = codes[np.argsort(f1_of(counts)[codes], kind="stable")]
    return codes, np.nan_to_num([share.of(counts)[codes] for share in (RECALL, PRECISION)])


def _overlaid(analysis: Analysis) -> Beside:
    models = common.drawn(analysis, lambda _: True)
    names = common.short_names((model.name for model in models), common.LEGEND_NAME)
    points = {
        f"{name} ({phrases.metric(model, 'f1_macro')})": _class_points(model.evidence.counts)[1]
        for name, model in zip(names, models, strict=True)
    }
    best = max(models, key=lambda model: model["f1_macro"].value or 0)
    chart = Chart(
        f"{wording.short(best.name, 40)} has the highest macro F1",
        f"One point for each class and model, among lines of equal F1: {'; '.join(points)}.",
        partial(curves.f1_models, models=points),
        Layout(height=3.7, right=0.55, top=0.2, legend_rows=common.legend_rows(len(points))),
    )
    how = "Each point is one class under one model; the legend has its macro F1. Nearer the top right is better."
    return Beside(chart, [Point("How to read it", how), *common.left_off(analysis, models)])


def _multiclass(analysis: Analysis, model: MulticlassResult) -> Content:
    counts = model.evidence.counts
    codes, (recall, precision) = _class_points(counts)
    imperfect = int(np.count_nonzero(recall * precision < 1))
    named = len(codes) if len(codes) <= LABELLED else min(imperfect, LABELLED_AMONG_MANY)
    labels, key = common.short_names((model.classes[code] for code in codes[:named]), 22), []
    if sum(map(len, labels)) > 50 or max(map(len, labels), default=0) > 14:  # names would bury the points
        key = [f"{letter}: {name}" for letter, name in zip(ascii_uppercase, labels, strict=False)]
        labels = list(ascii_uppercase[:named])
    lowest, highest = (phrases.value(model.per_class[code]["f1"], False) for code in (codes[0], codes[-1]))
    chart = Chart(
        (
            f"{phrases.class_name(model.classes[codes[0]], 30)} has the lowest F1: {lowest}"
            if lowest != highest
            else f"Every class has an F1 of {lowest}"
        ),
        f"One point a class over recall and precision, among lines of equal F1, which runs from {lowest} to {highest}.",
        partial(curves.f1_classes, recall=recall, precision=precision, labels=labels, key=key),
        Layout(height=3.7, right=0.55, top=0.2, legend_rows=common.legend_rows(len(key))),
    )
    how = "Each point is a class. A class to the left is often missed; one low down is often predicted wrongly."
    if 0 < named < len(codes):
        how += " Only those with the lowest F1 are named."
    if not (counts.positives[codes].all() and counts.flagged[codes].all()):
        how += " An undefined precision or recall is drawn at 0."
    average = (
        "Macro F1 averages the classes’ own F1. It is not the F1 of their average precision and recall, so it has no"
        " point here."
    )
    lead = f"{common.whose(analysis)}The classes’ F1 averages {phrases.metric_in_full(model, 'f1_macro')}."
    frame = {
        "class": [model.classes[code] for code in codes],
        "recall": recall,
        "precision": precision,
        "f1": f1_of(counts)[codes],
    }
    parts: list[Part] = [Beside(chart, [Point("How to read it", how), HARMONIC, Point("The average", average)])]
    if analysis.has_several:
        parts = [_overlaid(analysis), Fold(f"The classes by name, for {model.name}", parts)]
    return Content(lead, parts, lambda: frame)


TOPIC = common.Topic("f1", "F1 contour", common.by_task(_binary, _multiclass))
