"""What the topics share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Floats
from clfreport.data.options import ScoreKind
from clfreport.plots.probability import ScoreAxis
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult
from clfreport.sections.parts import Beside, Cell, Content, Fold, Part, Row, Table
from clfreport.stats.estimate import Estimate, Undefined
from clfreport.stats.steps import Steps
from clfreport.stats.tally import Counts
from clfreport.text import phrases, voice_of
from clfreport.text.phrases import whose

MOST_CURVES = 8
LEGEND_NAME = 18  # characters, in a legend of two columns
CURVE_POINTS = 360
RARE = 0.1


class NotAsked(Undefined):
    """A topic that does not apply to this report, so that its absence needs no explaining."""


@dataclass(frozen=True)
class Topic:
    key: str
    title: str
    build: Callable[[Analysis], Content]
    needs: Callable[[Analysis], object] = lambda _: None  # raises Undefined with what is lacking
    always_listed: bool = False  # on the page even when skipped
    uses_scores: bool = False  # so it describes only the cases that have one
    folded: Callable[[Analysis], str] = lambda _: ""  # if all but its lead goes in a fold, the fold's name

    def content(self, analysis: Analysis) -> Content:
        content = self._on_its_cases(analysis)
        parts = [_named(part, analysis) for part in content.parts] if analysis.has_several else content.parts
        if caveat := voice_of(analysis.task).caveats(analysis).get(self.key):
            parts = [*parts, caveat]
        name = self.folded(analysis)
        return content._replace(parts=[Fold(name, parts)] if name else parts)

    def _on_its_cases(self, analysis: Analysis) -> Content:
        if not self.uses_scores or analysis.scored is analysis:
            return self.build(analysis)
        content = self.build(analysis.scored)
        partly = [model for model in drawn(analysis) if model.scored is not model]
        shares = [f"{whose(analysis, m)}{m.scored.sample.n:,} of {m.sample.n:,}" for m in partly]
        note = f"This covers only the cases that have a score ({'; '.join(shares)}), which may be the easier ones."
        return content._replace(parts=[note, *content.parts]) if partly else content

    def lacks(self, analysis: Analysis) -> Undefined | None:
        try:
            self.needs(analysis.scored if self.uses_scores else analysis)
        except Undefined as lacking:
            return lacking
        return None


def _named(part: Part, analysis: Analysis) -> Part:
    """A chart whose title names no model is about the one in focus."""
    if isinstance(part, Fold):
        return part._replace(parts=[_named(inner, analysis) for inner in part.parts])
    starts = tuple(
        name + mark for m in analysis.tested for name in (m.name, wording.short(m.name, 40)) for mark in ": "
    )
    if not isinstance(part, Beside) or part.chart.title.startswith(starts):
        return part
    return part._replace(chart=replace(part.chart, title=whose(analysis) + part.chart.title))


def needs_ranking(analysis: Analysis) -> object:
    return analysis.focus[analysis.task.auc].parts


def is_rare(model: ModelResult) -> bool:
    counts = model.evidence.two_class.counts
    return bool(counts.positives < RARE * counts.total)


def curve_counts(steps: Steps, most: int = CURVE_POINTS) -> tuple[Floats, Counts[Floats]]:
    """Thresholds and counts along the ROC curve, from flagging nothing to everything, thinned for drawing."""
    kept = steps.thinned(most)
    tp, fp, at = steps.tp[kept], steps.fp[kept], steps.threshold[kept]

    def path(first: float, before: Floats, after: Floats, last: float) -> Floats:
        return np.concatenate([[first], np.column_stack([before, after]).ravel(), [last]])

    tp = path(0, np.where(kept > 0, steps.tp[kept - 1], 0), tp, steps.positives)
    fp = path(0, fp - steps.tied[kept], fp, steps.negatives)
    at = path(np.inf, np.nextafter(at, np.inf), at, -np.inf)
    return at, Counts(tp, fp, steps.positives - tp, steps.negatives - fp)


def estimate_cell(estimate: Estimate, is_share: bool = True, tone: str = "") -> Cell:
    if estimate.value is None:
        return Cell(phrases.UNDEFINED, tone="faint")
    return Cell(phrases.value(estimate, is_share), phrases.interval(estimate, is_share), tone)


def metric_cell(model: ModelResult, name: str, tone: str = "") -> Cell:
    return estimate_cell(model.judged(name), model.metrics[name].is_share, tone)


def metric_table(caption: str, model: ModelResult, names: Iterable[str]) -> Table:
    rows: list[Row] = []
    for name in names:
        metric, estimate = model.metrics[name], model[name]
        meaning = metric.meaning
        if estimate.value is None:
            meaning += f" Undefined here: {estimate.reason}."
        elif model.behind(name) is not model:
            meaning += f" Of the {model.scored.sample.n:,} cases that have a score."
        elif model.judged(name) is not estimate:
            meaning += (
                f" Pooled over folds on different scales; within a fold it averages {phrases.judged(model, name)}."
            )
        value = Cell(phrases.metric(model, name), tone="faint" if estimate.value is None else "")
        interval = phrases.interval(estimate, metric.is_share)
        rows.append(
            [
                Cell(f"{metric.label} ({metric.also})" if metric.also else metric.label, meaning),
                value,
                interval,
                phrases.baseline(model, name),
            ]
        )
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


def drawn[Result: ModelResult](
    analysis: Analysis[Result], usable: Callable[[Result], bool] = lambda _: True
) -> list[Result]:
    """The models that share a figure, the one in focus first."""
    return list(islice(filter(usable, analysis.focus_first), MOST_CURVES))


def legend_labels(models: Sequence[ModelResult], metric: str) -> list[str]:
    names = wording.short_names((model.name for model in models), LEGEND_NAME)
    return [f"{name} ({phrases.metric(model, metric)})" for name, model in zip(names, models, strict=True)]


def left_off(analysis: Analysis, models: Sequence[ModelResult]) -> list[str]:
    others = [wording.named(model.name) for model in analysis.ranked if model not in models]
    which = wording.joined(others) if len(others) <= MOST_CURVES else f"{len(others):,} other models"
    return [f"Not drawn, for lack of room or of suitable scores: {which}."] if others else []


def score_axis(model: ModelResult) -> ScoreAxis:
    is_probability = model.evidence.two_class.scores.kind is ScoreKind.PROBABILITY
    return ScoreAxis(is_probability, stretched=is_probability and is_rare(model))
