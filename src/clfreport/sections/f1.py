"""The F1 contour over recall and precision."""

from dataclasses import replace
from functools import partial
from string import ascii_uppercase

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Floats, Ints
from clfreport.plots import curves
from clfreport.plots.style import Layout, legend_rows
from clfreport.results.analysis import Analysis
from clfreport.results.binary import BinaryResult
from clfreport.results.multiclass import ByClassResult
from clfreport.sections import common
from clfreport.sections.parts import Beside, Chart, Content, Fold, Part, Point
from clfreport.stats.decisions import F1, PRECISION, RECALL, f1_of
from clfreport.stats.estimate import Undefined
from clfreport.stats.tally import Counts
from clfreport.text import numbers, phrases
from clfreport.text.phrases import whose

LABELLED, LABELLED_AMONG_MANY = 26, 10
HARMONIC = Point(
    "Why the lines bend",
    "Each thin line joins points with the same F1. The lower of precision and recall holds it down: 100% and 10% "
    "give 0.18.",
)
ONE_POINT = Point("One point, no curve", "A curve needs scores. Labels alone show the model at one threshold.")
SILENT = "F1 ignores the negatives that were rightly cleared, and weighs a miss and a false alarm alike."


def _point(counts: Counts) -> curves.Point | None:
    return (float(RECALL.of(counts)), float(PRECISION.of(counts))) if counts.positives and counts.flagged else None


def _curve(label: str, model: BinaryResult, most: int) -> curves.Curve:
    now = _point(model.evidence.counts)
    if not model.has("average_precision"):
        return curves.Curve(label, np.empty(0), np.empty(0), now)
    _, counts = common.curve_counts(model.scored.evidence.steps, most)
    counts = counts.at(counts.flagged > 0)
    recall, precision = counts.tp / model.counts.positives, PRECISION.of(counts)
    return curves.Curve(label, np.append(0, recall), np.append(precision[0], precision), now)


def _records(models: list[BinaryResult], lines: list[curves.Curve]) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for model, line in zip(models, lines, strict=True):
        places = [("in use", *line.point)] if line.point else []
        places += [("curve", x, y) for x, y in zip(line.x, line.y, strict=True)]
        rows += [{"model": model.name, "point": kind, "recall": x, "precision": y} for kind, x, y in places]
    return rows


def _curves(analysis: Analysis[BinaryResult]) -> Content:
    model, models = analysis.focus, common.drawn(analysis)
    labels = common.legend_labels(models, "f1") if analysis.has_several else ["Precision and recall at every threshold"]
    lines = list(map(partial(_curve, most=common.CURVE_POINTS // min(3, len(models))), labels, models, strict=True))
    now = phrases.metric(model, "f1")
    title, best = f"F1 is {now}", None
    lead = (
        f"With recall at {phrases.metric(model, 'recall')} and precision at {phrases.metric(model, 'precision')}, F1 is"
        f" {phrases.metric_in_full(model, 'f1')}."
    )
    points: list[Part] = [HARMONIC]
    if lines[0].point is None:
        lead = f"The model has no point on this chart, because {model['recall'].reason or model['precision'].reason}."
    choice = model.choices.get("best_f1")
    if choice and model.scored is model:
        cut = numbers.exact(choice.rounded)
        here, expected = (
            phrases.value(F1(one), False)
            for one in (model.deciding(choice.counts, choice.threshold), choice.cross_fitted)
        )
        if model.has_better_f1:
            title += f"; a threshold of {cut} could give about {expected}"
        else:
            title += ", and no threshold clearly does better"
        place = _point(choice.counts)
        if place and not analysis.has_several:
            best = place, f"Best on these rows: F1 {here} at {cut}"
        text = (
            f"On these rows F1 peaks at {here}, at a threshold of {cut}. A peak is partly luck: on cases that played no"
            f" part in choosing the threshold, F1 was {expected}."
        )
        points += [Point("The best point", text)] if model.has_better_f1 else []
    elif model.model.scores is None:
        points.append(ONE_POINT)
    entries = len(lines) if analysis.has_several else sum(map(bool, [lines[0].x.size, lines[0].point, best]))
    chart = Chart(
        whose(analysis) + title,
        f"Lines of equal F1 over recall and precision. {lead}",
        partial(curves.f1_contour, curves=lines, point_label=f"Now: F1 {now}", best=best),
        Layout(right=0.5, legend_rows=legend_rows(entries, 2 if analysis.has_several else 1)),
    )
    parts = [Beside(chart, [*points, Point("What it does not say", SILENT), *common.left_off(analysis, models)])]
    return Content(whose(analysis) + lead, parts, partial(_records, models, lines))


def _by_rising_f1(counts: Counts[Floats]) -> Ints:
    codes = np.flatnonzero(counts.positives + counts.fp)
    return codes[np.lexsort((-(counts.fn + counts.fp)[codes], f1_of(counts)[codes]))]


def _class_points(counts: Counts[Floats]) -> Floats:
    return np.nan_to_num([share.of(counts)[_by_rising_f1(counts)] for share in (RECALL, PRECISION)])


def _overlaid(analysis: Analysis[ByClassResult]) -> Beside:
    models = common.drawn(analysis)
    labels = common.legend_labels(models, "f1_macro")
    points = {label: _class_points(model.evidence.counts) for label, model in zip(labels, models, strict=True)}
    best = max(models, key=lambda model: model["f1_macro"].value or 0)
    chart = Chart(
        f"{wording.short(best.name, 40)} has the highest macro F1",
        f"One point for each {analysis.task.noun} and model, among lines of equal F1: {'; '.join(points)}.",
        partial(curves.f1_models, models=points),
        Layout(height=3.7, right=0.55, top=0.2, legend_rows=legend_rows(len(points))),
    )
    how = f"Each point is one {analysis.task.noun} under one model; the legend has its macro F1. Top right is best."
    return Beside(chart, [Point("How to read it", how), *common.left_off(analysis, models)])


def _classes(analysis: Analysis[ByClassResult]) -> Content:
    model, counts = analysis.focus, analysis.focus.evidence.counts
    noun, nouns = analysis.task.noun, analysis.task.nouns
    codes, (recall, precision) = _by_rising_f1(counts), _class_points(counts)
    names = [model.classes[code] for code in codes]
    imperfect = int(np.count_nonzero(recall * precision < 1))
    named = len(codes) if len(codes) <= LABELLED else min(imperfect, LABELLED_AMONG_MANY)
    never_right = int(np.count_nonzero(recall == 0))
    named = 0 if len(codes) > LABELLED and never_right > 3 else named  # they would all name one point
    labels, key = wording.short_names(names[:named], 22), []
    if (
        sum(map(wording.width, labels)) > 50 or max(map(wording.width, labels), default=0) > 14
    ):  # names would bury the points
        key = [f"{letter}: {name}" for letter, name in zip(ascii_uppercase, labels, strict=False)]
        labels = list(ascii_uppercase[:named])
    worst = phrases.class_label(model, codes[0], 30)
    lowest, highest = (phrases.value(model.per_class[code]["f1"], False) for code in (codes[0], codes[-1]))
    title = f"{worst} has the lowest F1: {lowest}" if lowest != highest else f"Every {noun} has an F1 of {lowest}"
    chart = Chart(
        f"{never_right:,} of {len(codes):,} {nouns} are never found" if never_right > 3 else title,
        f"One point a {noun} over recall and precision, with lines of equal F1, which runs from {lowest} to {highest}.",
        partial(curves.f1_classes, recall=recall, precision=precision, labels=labels, key=key),
        Layout(height=3.7, right=0.55, top=0.2, legend_rows=legend_rows(len(key))),
    )
    how = f"Each point is a {noun}. A {noun} to the left is often missed; one low down is often predicted wrongly."
    if 0 < named < len(codes):
        how += " Only those with the lowest F1 are named."
    if not (counts.positives[codes].all() and counts.flagged[codes].all()):
        how += " An undefined precision or recall is drawn at 0."
    average = (
        f"Macro F1 averages the {nouns}’ own F1. It is not the F1 of their average precision and recall, so it has no"
        " point here."
    )
    lead = f"{whose(analysis)}The {nouns}’ F1 averages {phrases.metric_in_full(model, 'f1_macro')}."
    frame = {"class": names, "recall": recall, "precision": precision, "f1": f1_of(counts)[codes]}
    parts: list[Part] = [Beside(chart, [Point("How to read it", how), HARMONIC, Point("The average", average)])]
    if analysis.has_several:
        parts = [_overlaid(analysis), Fold(f"The {nouns} by name, for {model.name}", parts)]
    return Content(lead, parts, lambda: frame)


def _needs_cases(analysis: Analysis) -> None:
    if not all(model.by_class.positives.any() for model in common.drawn(analysis)):
        raise Undefined(f"no {analysis.task.noun} is true")


TOPIC = common.Topic("f1", "F1 contour", _curves)
BY_CLASS = replace(TOPIC, build=_classes, needs=_needs_cases)
