"""The ROC curve and its AUC."""

from dataclasses import replace
from functools import partial

import numpy as np

from clfreport.data import wording
from clfreport.plots import curves
from clfreport.plots.style import Layout, legend_rows
from clfreport.results.analysis import Analysis
from clfreport.results.binary import BinaryResult
from clfreport.results.model import ModelResult
from clfreport.results.multiclass import ByClassResult
from clfreport.sections import common
from clfreport.sections.parts import Beside, Chart, Content, Fold, Part, Point
from clfreport.stats.decisions import FALSE_POSITIVE_RATE, RECALL
from clfreport.stats.steps import Steps
from clfreport.stats.tally import Counts
from clfreport.text import phrases
from clfreport.text.phrases import whose

CLASS_CURVES = 6
SILENT = Point(
    "What it does not say",
    "AUC sees only the order of the scores, not whether the probabilities are right. When positives are rare, "
    "a small share of the negatives can still be most of the alerts.",
)


def _models[Result: ModelResult](analysis: Analysis[Result]) -> list[Result]:
    models = common.drawn(analysis, lambda model: model.has(analysis.task.auc))
    _ = models or common.needs_ranking(analysis)
    return models


def _curve(label: str, steps: Steps, now: Counts | None, most: int) -> curves.Curve:
    _, counts = common.curve_counts(steps, most)
    point = (float(FALSE_POSITIVE_RATE.of(now)), float(RECALL.of(now))) if now else None
    return curves.Curve(label, FALSE_POSITIVE_RATE.of(counts), RECALL.of(counts), point)


def _frame(named: dict[str, Steps], column: str) -> dict[str, object]:
    parts = {name: common.curve_counts(steps, 10_000) for name, steps in named.items()}
    return {
        column: np.repeat(list(parts), [len(at) for at, _ in parts.values()]),
        "threshold": np.concatenate([at for at, _ in parts.values()]),
        "false_positive_rate": np.concatenate([FALSE_POSITIVE_RATE.of(c) for _, c in parts.values()]),
        "recall": np.concatenate([RECALL.of(c) for _, c in parts.values()]),
    }


def _chart(title: str, lines: list[curves.Curve], zoom: bool = False) -> Chart:
    description = "ROC curve: recall against false-positive rate. " + "; ".join(c.label for c in lines)
    layout = Layout(legend_rows=legend_rows(max(3, len(lines) + 1)))
    return Chart(
        title, description, partial(curves.roc, curves=lines, point_label="Threshold in use", zoom=zoom), layout
    )


def _pooling(model: ModelResult) -> list[Point]:
    if not model.folds or not model.folds.disagree:
        return []
    mean = phrases.judged(model, model.task.auc)
    return [Point("Pooled folds", f"This curve mixes folds on different scales. Within a fold, AUC averages {mean}.")]


def _by_model(analysis: Analysis[BinaryResult]) -> Content:
    models = _models(analysis)
    best, labels = models[0], common.legend_labels(models, "roc_auc") if analysis.has_several else ["The model"]
    most = common.CURVE_POINTS // min(3, len(models))
    lines = [_curve(label, m.evidence.steps, m.evidence.counts, most) for label, m in zip(labels, models, strict=True)]
    title = f"{whose(analysis, best)}AUC is {phrases.metric_in_full(best, 'roc_auc')}, where chance is 0.5"
    how = (
        "Each point is one threshold. A lower one gives more catches, and more false alarms. The nearer the top left, "
        "the better. AUC is the area under the curve."
    )
    points: list[Part] = [Point("How to read it", how), SILENT, *common.left_off(analysis, models)]
    points += _pooling(best)
    if best.auc_error_bound is not None:
        text = "The rows were too many to hold, so their scores were binned. That moves the AUC by at most"
        points.append(Point("Binned scores", f"{text} {best.auc_error_bound * 1.05:.1e}."))
    lead = (
        f"{whose(analysis, best)}Given one {phrases.positive(best)} case and one other at random, it scores the "
        f"first higher {phrases.value(best['roc_auc'])} of the time."
    )
    frame = partial(_frame, {model.name: model.evidence.steps for model in models}, "model")
    return Content(lead, [Beside(_chart(title, lines), points)], frame)


def _averaged(analysis: Analysis, models: list[ByClassResult]) -> Beside:
    """Several models on many classes: one curve each, the mean of its classes' curves."""
    rates, lines = np.linspace(0, 1, 100) ** 3, []
    for label, model in zip(common.legend_labels(models, "roc_auc_macro"), models, strict=True):
        own = (
            _curve("", one.steps, None, 120)
            for one in model.evidence.per_class
            if one.counts.positives and one.counts.negatives
        )
        recall = np.mean([np.interp(rates, c.x, c.y) for c in own], axis=0)
        lines.append(curves.Curve(label, np.append(0, rates), np.append(0, recall)))
    best = max(models, key=lambda model: model["roc_auc_macro"].value or 0)
    how = f"Each model’s curve is the average of its {analysis.task.nouns}’ curves, with its macro AUC in the legend."
    chart = _chart(f"{wording.short(best.name, 40)} has the highest macro AUC", lines, zoom=True)
    return Beside(chart, [Point("How to read it", how), *common.left_off(analysis, models)])


def _by_class(analysis: Analysis[ByClassResult]) -> Content:
    models = _models(analysis)
    model, noun, nouns = models[0], analysis.task.noun, analysis.task.nouns
    aucs = {code: one["roc_auc"] for code, one in enumerate(model.per_class) if one["roc_auc"].value is not None}
    order = sorted(aucs, key=lambda code: aucs[code].value or 0)
    shown = sorted(order) if len(order) <= CLASS_CURVES else order[:CLASS_CURVES]
    names = wording.short_names((model.classes[code] for code in shown), common.LEGEND_NAME)
    lines = [
        _curve(f"{name} ({phrases.value(aucs[code], False)})", model.evidence.per_class[code].steps, None, 120)
        for name, code in zip(names, shown, strict=True)
    ]
    hardest = phrases.class_label(model, order[0], 30)
    title = f"{hardest} is the hardest {noun} to tell from the rest: AUC {phrases.value(aucs[order[0]], False)}"
    how = (
        f"Each curve sets one {noun}’s cases against all the others, with its AUC in the legend. The nearer the top"
        " left corner, the better."
    )
    points: list[Part] = [Point("How to read it", how), SILENT, *_pooling(model)]
    if len(order) > len(shown):
        text = f"These are the {len(shown)} lowest of {len(order):,} curves. The table of {nouns} has each AUC."
        points.append(Point("What is left out", text))
    lead = (
        f"{whose(analysis, model)}On average it scores a {noun}’s own case above another case"
        f" {phrases.value(model['roc_auc_macro'])} of the time: macro AUC is"
        f" {phrases.metric_in_full(model, 'roc_auc_macro')}."
    )
    steps = {model.classes[code]: model.evidence.per_class[code].steps for code in aucs}
    parts: list[Part] = [Beside(_chart(title, lines, zoom=True), points)]
    if len(models) > 1:
        parts = [_averaged(analysis, models), Fold(f"{noun.title()} by {noun}, for {model.name}", parts)]
    return Content(lead, parts, partial(_frame, steps, "class"))


TOPIC = common.Topic("roc", "ROC curve", _by_model, _models, always_listed=True, uses_scores=True)
BY_CLASS = replace(TOPIC, build=_by_class)
