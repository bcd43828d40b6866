"""What the topics share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clfreport import phrases, wording
from clfreport.page.parts import Cell, Content, Table
from clfreport.results.analysis import Analysis
from clfreport.results.model import BinaryResult, ModelResult, MulticlassResult
from clfreport.stats.estimate import Estimate, Undefined
from clfreport.tally import Counts, Steps

MOST_CURVES = 8
LEGEND_NAME = 18  # characters, in a legend of two columns
CURVE_POINTS = 360
RARE = 0.1


class NotAsked(Undefined):
    """A topic that does not apply to this kind of report, so that its absence needs no explaining."""


@dataclass(frozen=True)
class Topic:
    key: str
    title: str
    build: Callable[[Analysis], Content]
    needs: Callable[[Analysis], object] = lambda _: None  # raises Undefined with what is lacking
    always_listed: bool = False  # on the page even when skipped

    def lacks(self, analysis: Analysis) -> Undefined | None:
        try:
            self.needs(analysis)
        except Undefined as lacking:
            return lacking
        return None


def binary_leader(analysis: Analysis) -> BinaryResult:
    if not isinstance(analysis.leader, BinaryResult):
        raise NotAsked("it is for two classes; the positive option sets one class against the rest")
    return analysis.leader


def ranking_leader(analysis: Analysis) -> BinaryResult:
    model = binary_leader(analysis)
    _ = model["roc_auc"].parts
    return model


def by_task(
    binary: Callable[[Analysis, BinaryResult], Content], many: Callable[[Analysis, MulticlassResult], Content]
) -> Callable[[Analysis], Content]:
    def build(analysis: Analysis) -> Content:
        model: Any = analysis.leader
        return binary(analysis, model) if analysis.is_binary else many(analysis, model)

    return build


def whose(analysis: Analysis, model: ModelResult | None = None) -> str:
    """With several models, says which one a section describes."""
    return f"{(model or analysis.leader).name}: " if analysis.has_several else ""


def is_rare(model: ModelResult) -> bool:
    counts = model.probability_task.counts
    return isinstance(model, BinaryResult) and bool(counts.positives < RARE * counts.total)


def curve_counts(steps: Steps, most: int = CURVE_POINTS) -> tuple[Any, Counts]:
    """Thresholds and counts along the ROC curve, from flagging nothing to everything, thinned for drawing."""
    kept = steps.thinned(most)
    tp, fp, at = steps.tp[kept], steps.fp[kept], steps.threshold[kept]
    before = np.where(kept > 0, steps.tp[kept - 1], 0), fp - steps.tied[kept], np.nextafter(at, np.inf)
    ends = (0, steps.positives), (0, steps.negatives), (np.inf, -np.inf)
    tp, fp, at = (
        np.concatenate([[first], np.column_stack(pair).ravel(), [last]])
        for pair, (first, last) in zip(zip(before, (tp, fp, at), strict=True), ends, strict=True)
    )
    return at, Counts(tp, fp, steps.positives - tp, steps.negatives - fp)


def estimate_cell(estimate: Estimate, is_share: bool = True, tone: str = "") -> Cell:
    if estimate.value is None:
        return Cell(phrases.UNDEFINED, tone="faint")
    return Cell(phrases.value(estimate, is_share), phrases.interval(estimate, is_share), tone)


def metric_cell(model: ModelResult, name: str, tone: str = "") -> Cell:
    return estimate_cell(model[name], model.metrics[name].is_share, tone)


def metric_table(caption: str, model: ModelResult, names: Iterable[str]) -> Table:
    rows: list[list[str | Cell]] = []
    for name in names:
        metric, estimate = model.metrics[name], model[name]
        meaning = metric.meaning + (f" Undefined here: {estimate.reason}." if estimate.value is None else "")
        value = Cell(phrases.metric(model, name), tone="faint" if estimate.value is None else "")
        interval = phrases.interval(estimate, metric.is_share)
        rows.append([Cell(metric.label, meaning), value, interval, phrases.baseline(model, name)])
    return Table(caption, ["Metric", "Value", f"{phrases.level(model)} interval", "No skill"], rows, wordy=True)


def record(estimate: Estimate, **keys: object) -> dict[str, object]:
    return {**keys, "value": estimate.value, "low": estimate.low, "high": estimate.high}


def metric_records(models: Iterable[ModelResult], names: Iterable[str]) -> list[dict[str, object]]:
    names = list(names)
    return [
        record(model[name], model=model.name, metric=name) | {"baseline": model.baseline(name)}
        for model in models
        for name in names
    ]


def in_topic(model: ModelResult, *topics: str) -> list[str]:
    return [name for name, metric in model.metrics.items() if metric.topic in topics]


def short_names(names: Iterable[str], most: int) -> list[str]:
    """Shortened for a figure, and numbered if that makes any alike."""
    shown = [wording.short(name, most) for name in names]
    if len(set(shown)) == len(shown):
        return shown
    return [f"{wording.short(name, most - 3)} {position}" for position, name in enumerate(shown, 1)]


def legend_rows(entries: int, columns: int = 2) -> int:
    return -(-entries // columns)


def drawn(analysis: Analysis, usable: Callable[[ModelResult], object]) -> list[ModelResult]:
    """The models that share a figure, best first."""
    return [model for model in analysis.ranked if usable(model)][:MOST_CURVES]


def left_off(analysis: Analysis, models: list[ModelResult]) -> list[str]:
    others = [wording.named(model.name) for model in analysis.ranked if model not in models]
    return [f"Not drawn, for lack of room or of suitable scores: {wording.joined(others)}."] if others else []
