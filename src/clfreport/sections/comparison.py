"""Is one model better than another?"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from clfreport.data import wording
from clfreport.plots import intervals
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.change import Change, EarlierModel
from clfreport.results.comparison import Comparison
from clfreport.results.model import ModelResult
from clfreport.sections import common
from clfreport.sections.parts import Beside, Cell, Chart, Content, Fold, Part, Point, Row, Table
from clfreport.stats.estimate import Estimate
from clfreport.stats.intervals import combine
from clfreport.text import change as change_text
from clfreport.text import numbers, phrases

EVERY_PAIR_UP_TO = 6
TONES = {1: "good", 0: "", -1: "bad"}
STORED = "A stored result has no rows, so the tests are unpaired, and it keeps the threshold that it had."


def _needs(analysis: Analysis) -> None:
    if not analysis.has_several and not analysis.change:
        raise common.NotAsked("there is one model; give several files or several score columns to compare")


def _leaderboard(analysis: Analysis, models: Sequence[ModelResult], names: list[str]) -> Table:
    rows = [[Cell(m.name, phrases.threshold(m)), *(common.metric_cell(m, n) for n in names)] for m in models]
    caption = f"Leaderboard, with {phrases.level(analysis.leader)} intervals"
    return Table(caption, ["Model", *(analysis.leader.metrics[name].label for name in names)], rows)


def _the_rest(analysis: Analysis, names: list[str]) -> list[Part]:
    rest = analysis.ranked[len(analysis.tested) :]
    summary = f"The other {len(rest):,} models, which are ranked but not tested"
    return [Fold(summary, [_leaderboard(analysis, rest, names)])] if rest else []


def _difference(pair: Comparison, first: ModelResult, name: str) -> Cell:
    found, is_share = pair.metrics[name], first.metrics[name].is_share
    if found.estimate.value is None or found.p_adjusted is None:
        return Cell(phrases.UNDEFINED, tone="faint")
    estimate = found.estimate if pair.a is first or found.estimate.low is None else combine([(-1, found.estimate)])
    tone = ("good" if pair.leader(name) is first else "bad") if pair.is_clear(name) else ""
    return _gap(estimate, found.p_adjusted, is_share, tone)


def _gap(estimate: Estimate, p: float, is_share: bool, tone: str) -> Cell:
    value = phrases.value(estimate, is_share, signed=True) + (" pts" if is_share else "")
    limits = phrases.interval(estimate, is_share, signed=True)
    return Cell(value, f"{limits}\np {numbers.p_value(p)}", tone)


def _pairs(analysis: Analysis) -> list[tuple[ModelResult, ModelResult]]:
    firsts = analysis.tested if len(analysis.models) <= EVERY_PAIR_UP_TO else analysis.tested[:1]
    return [(first, second) for at, first in enumerate(firsts) for second in analysis.tested[at + 1 :]]


def _differences(analysis: Analysis, names: list[str]) -> list[Part]:
    rows: list[Row] = [
        [Cell(a.name, f"minus {b.name}"), *(_difference(analysis.comparison(a, b), a, name) for name in names)]
        for a, b in _pairs(analysis)
    ]
    key = (
        "Bold differences are clear of chance: green where the first model is better, red where it is worse. p is how"
        " often luck alone would give so large a gap, adjusted for the number of pairs (Holm). The intervals are not"
        " adjusted."
    )
    return [Table("", ["Pair", *(analysis.leader.metrics[name].label for name in names)], rows), key]


def _disagreements(analysis: Analysis) -> list[Part]:
    rows = []
    for a, b in _pairs(analysis):
        pair = analysis.comparison(a, b)
        if split := pair.disagreement:
            right = (split.only_a, split.only_b) if pair.a is a else (split.only_b, split.only_a)
            rows.append([f"{a.name} and {b.name}", *map(wording.count, (sum(split), *right))])
    header = ["Pair", "They disagree on", "First is right", "Second is right"]
    return [Fold("Who is right where they disagree", [Table("", header, rows, wordy=True)])] if rows else []


def _among_models(analysis: Analysis) -> Content:
    best, deciding = analysis.leader, analysis.deciding_metric
    metric = best.metrics[deciding]
    offered = dict.fromkeys([deciding, *analysis.task.leaderboard])
    names = [name for name in offered if any(model.has(name) for model in analysis.tested)]
    if any(model.unanswered for model in analysis.tested):
        names.append("answered")
    labels = wording.short_names((model.name for model in analysis.tested), 22)
    runner_up = analysis.comparison(best, analysis.ranked[1])
    gap = _difference(runner_up, best, deciding)
    chart = Chart(
        f"{wording.short(best.name, 40)} leads on {phrases.metric_name(best, deciding)}, "
        + ("by more than chance explains" if runner_up.is_clear(deciding) else "but that may be luck"),
        "; ".join(
            f"{model.name}: {phrases.with_interval(model.judged(deciding), metric.is_share)}"
            for model in analysis.tested
        ),
        partial(
            intervals.forest,
            names=labels,
            estimates=np.array([model.judged(deciding).parts for model in analysis.tested]),
            label=f"{metric.label}, with its {phrases.level(best)} interval",
            is_share=metric.is_share,
        ),
        Layout(height=0.4 + 0.32 * len(labels), left=0.2 + 0.085 * max(map(wording.width, labels))),
    )
    tested = "The verdict comes from a test of the difference, since overlapping intervals are not a test."
    rest = f"A section about one model describes {wording.named(analysis.focus.name)}."
    points = [
        Point("How they were compared", f"{analysis.predictions.pairing} {tested}"),
        Point("The rest of this report", rest),
    ]
    if any(model.scored is not model for model in analysis.tested):
        text = "A model’s AUC and Brier score cover the cases that it scored; a difference, those that both did."
        points.append(Point("Missing scores", text))
    parts = [
        Beside(chart, points),
        _leaderboard(analysis, analysis.tested, names),
        *_the_rest(analysis, names),
        Fold("Differences between the models", _differences(analysis, [n for n in names if n in analysis.task.tests])),
        *_disagreements(analysis),
    ]
    limits = gap.note.partition("\n")[0]
    lead = (
        f"The gap in {phrases.metric_name(best, deciding)} between {wording.named(best.name)} and"
        f" {wording.named(analysis.ranked[1].name)}, the next best, is {gap.text}{f' ({limits})' if limits else ''}."
    )

    def records() -> list[dict[str, object]]:
        return [
            common.record(found.estimate, a=pair.a.name, b=pair.b.name, metric=name)
            | {"p": found.p, "p_adjusted": found.p_adjusted}
            for pair in analysis.comparisons
            for name, found in pair.metrics.items()
        ]

    return Content(lead, parts, records)


def _since_baseline(analysis: Analysis, change: Change) -> Content:
    model, metric = change.model, change.deciding
    rows: list[Row] = [
        [
            model.metrics[name].label,
            common.estimate_cell(change.earlier.estimate(name), model.metrics[name].is_share),
            common.metric_cell(model, name),
            _gap(found.estimate, found.p_adjusted or 0, model.metrics[name].is_share, TONES[change.direction(name)]),
        ]
        for name, found in change.metrics.items()
    ]
    header = ["Measure", f"Baseline ({change.earlier.n:,} cases)", f"Now ({model.sample.n:,})", "Change"]
    how = analysis.predictions.pairing if isinstance(change.earlier, EarlierModel) else STORED
    key = "Bold changes are clear of chance: green is better and red worse. p is how often luck gives one so large."
    parts: list[Part] = [Table("", header, rows), f"{key} {how}"]
    if len(analysis.models) > 1 + isinstance(change.earlier, EarlierModel):
        parts.append(Fold("All the models", _among_models(analysis).parts))
    lead = "No measure is defined for both."
    if metric:
        lead = f"The change in {phrases.metric_name(model, metric)} is {change_text.gap(change, metric)}."

    def records() -> list[dict[str, object]]:
        return [
            common.record(found.estimate, metric=name) | {"p": found.p, "p_adjusted": found.p_adjusted}
            for name, found in change.metrics.items()
        ]

    return Content(lead, parts, records, "What changed?")


def build(analysis: Analysis) -> Content:
    return _since_baseline(analysis, analysis.change) if analysis.change else _among_models(analysis)


TOPIC = common.Topic("comparison", "Which model is better?", build, _needs)
