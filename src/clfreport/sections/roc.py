"""The ROC curve and its AUC."""

from functools import partial

import numpy as np

from clfreport import phrases
from clfreport.page.parts import Beside, Chart, Content, Part, Point
from clfreport.plots import curves
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.comparison import auc_id
from clfreport.results.model import BinaryResult, ModelResult, MulticlassResult
from clfreport.sections import common
from clfreport.stats.decisions import FALSE_POSITIVE_RATE, RECALL
from clfreport.tally import Counts, Steps

CLASS_CURVES = 6
SILENT = Point(
    "What it does not say",
    "AUC sees only the order of the scores, not whether the probabilities are right. When positives are rare, "
    "a small share of the negatives can still be most of the alerts.",
)


def _models(analysis: Analysis) -> list[ModelResult]:
    models = common.drawn(analysis, lambda model: model[auc_id(model)].value is not None)
    _ = (models[0] if models else analysis.leader)[auc_id(analysis.leader)].parts
    return models


def _curve(label: str, steps: Steps, now: Counts | None, most: int) -> curves.Curve:
    counts = common.curve_counts(steps, most)[1]
    point = now and (float(FALSE_POSITIVE_RATE.of(now)), float(RECALL.of(now)))
    return curves.Curve(label, FALSE_POSITIVE_RATE.of(counts), RECALL.of(counts), point or None)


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
    rows = common.legend_rows(len(lines) + 1 + (len(lines) == 1))
    return Chart(
        title,
        description,
        partial(curves.roc, curves=lines, point_label="Threshold in use", zoom=zoom),
        Layout(legend_rows=rows),
    )


def _binary(analysis: Analysis, models: list[ModelResult]) -> Content:
    best = models[0]
    assert isinstance(best, BinaryResult)
    names = common.short_names((model.name for model in models), 19)
    labels = [f"{name} ({phrases.metric(m, 'roc_auc')})" for name, m in zip(names, models, strict=True)]
    labels = labels if analysis.has_several else ["The model"]
    most = common.CURVE_POINTS // min(3, len(models))
    lines = [_curve(label, m.evidence.steps, m.evidence.counts, most) for label, m in zip(labels, models, strict=True)]
    auc = best["roc_auc"]
    title = f"{common.whose(analysis, best)}AUC is {phrases.metric_in_full(best, 'roc_auc')}, where chance is 0.5"
    points: list[Part] = [
        Point(
            "How to read it",
            "Each point on a curve is the confusion matrix at one threshold. Lowering the threshold moves up and "
            "to the right: more catches, and more false alarms. The nearer the top left corner, the better. "
            "AUC is the area under the curve, and the dot is the threshold in use.",
        ),
        SILENT,
        *common.left_off(analysis, models),
    ]
    if (bound := best.auc_error_bound) is not None:
        text = (
            "The rows were too many to hold, so their scores were binned. That moves the AUC by at most"
            f" {bound * 1.05:.1e}."
        )
        points.append(Point("Binned scores", text))
    lead = (
        f"{common.whose(analysis, best)}Given one {phrases.positive(best)} case and one other at random, it scores the "
        f"first higher {phrases.value(auc)} of the time."
    )
    frame = partial(_frame, {model.name: model.evidence.steps for model in models}, "model")
    return Content(lead, [Beside(_chart(title, lines), points)], frame)


def _multiclass(analysis: Analysis, model: MulticlassResult) -> Content:
    aucs = {code: one["roc_auc"] for code, one in enumerate(model.per_class) if one["roc_auc"].value is not None}
    order = sorted(aucs, key=lambda code: aucs[code].value or 0)
    shown = sorted(order) if len(order) <= CLASS_CURVES else order[:CLASS_CURVES]
    names = common.short_names((model.classes[code] for code in shown), 19)
    lines = [
        _curve(f"{name} ({phrases.value(aucs[code], False)})", model.evidence.per_class[code].steps, None, 120)
        for name, code in zip(names, shown, strict=True)
    ]
    hardest = phrases.class_name(model.classes[order[0]], 30)
    title = f"{hardest} is the hardest class to tell from the rest: AUC {phrases.value(aucs[order[0]], False)}"
    how = (
        "Each curve sets one class against all the others, with its AUC in the legend. The nearer the top left corner,"
        " the better."
    )
    points: list[Part] = [Point("How to read it", how), SILENT]
    if len(order) > len(shown):
        points.append(
            Point(
                "What is left out",
                f"These are the {len(shown)} lowest of {len(order):,} curves. The table of classes has each AUC.",
            )
        )
    lead = (
        f"{common.whose(analysis, model)}On average it scores a class’s own case above another case"
        f" {phrases.value(model['roc_auc_macro'])} of the time: macro AUC is"
        f" {phrases.metric_in_full(model, 'roc_auc_macro')}."
    )
    steps = {model.classes[code]: model.evidence.per_class[code].steps for code in aucs}
    return Content(lead, [Beside(_chart(title, lines, zoom=True), points)], partial(_frame, steps, "class"))


def build(analysis: Analysis) -> Content:
    models = _models(analysis)
    return _multiclass(analysis, models[0]) if isinstance(models[0], MulticlassResult) else _binary(analysis, models)


TOPIC = common.Topic("roc", "ROC curve", build, _models, always_listed=True)
