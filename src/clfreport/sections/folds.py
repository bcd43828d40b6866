"""How much do the folds differ?"""

from functools import partial

import numpy as np

from clfreport.data import wording
from clfreport.plots import intervals
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.sections import common
from clfreport.sections.parts import Beside, Chart, Content, Point
from clfreport.text import phrases
from clfreport.text.phrases import whose

NAMED = 12


def _needs(analysis: Analysis) -> None:
    if not analysis.focus.folds:
        raise common.NotAsked("the rows come from no cross-validation folds")


def build(analysis: Analysis) -> Content:
    model, folds = analysis.focus, analysis.focus.folds
    assert folds
    name = next((name for name in model.task.deciding if folds.mean(name).value is not None), "accuracy")
    metric, label = model.metrics[name], phrases.metric_name(model, name)
    each = {fold: one[name] for fold, one in folds.each.items() if one.has(name)}
    ordered = sorted(each.values(), key=lambda estimate: estimate.value or 0)
    least, most, mean = (phrases.value(one, metric.is_share) for one in (ordered[0], ordered[-1], folds.mean(name)))
    names = wording.short_names((f"Fold {fold}" if fold.isdigit() else fold for fold in each), 16)
    draw = partial(
        intervals.forest if len(each) <= NAMED else partial(intervals.trend, joined=False),
        names=names,
        estimates=np.array([estimate.parts for estimate in each.values()]),
        label=f"{metric.label}, with its {phrases.level(model)} interval" if len(each) <= NAMED else metric.label,
        is_share=metric.is_share,
        overall=model[name].value,
        weak=(),
    )
    layout = Layout(0.3 + 0.2 * len(each), left=0.2 + 0.085 * max(map(wording.width, names)), legend_rows=1)
    chart = Chart(
        f"From fold to fold, {label} runs from {least} to {most}",
        f"{metric.label} and its interval for each of {len(each)} folds.",
        draw,
        layout if len(each) <= NAMED else Layout(1.9, bottom=0.9, legend_rows=1),
    )
    how = "A fold holds only some of the cases, so folds differ by chance alone, by about as much as their lines show."
    if folds.disagree:
        how = "Pooling ranks one fold’s scores against another’s, which are on another scale. The mean does not."
    lead = f"Over {len(each)} folds, {label} averages {mean}. On all their rows it is {phrases.metric(model, name)}."

    def records() -> list[dict[str, object]]:
        return [common.record(one[m], fold=fold, metric=m) for fold, one in folds.each.items() for m in folds.metrics]

    return Content(whose(analysis) + lead, [Beside(chart, [Point("How to read it", how)])], records)


TOPIC = common.Topic("folds", "Fold by fold", build, _needs)
