"""Which threshold should be used?"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Floats
from clfreport.data.options import ScoreKind
from clfreport.data.wording import count
from clfreport.plots import decision
from clfreport.plots.style import WIDTH, Layout
from clfreport.results.analysis import Analysis
from clfreport.results.binary import BinaryResult
from clfreport.results.model import Candidate
from clfreport.sections import common
from clfreport.sections.parts import Beside, Chart, Content, Fold, Part, Point, Row, Slider, Table
from clfreport.sections.probabilities import distributions
from clfreport.stats import thresholds
from clfreport.stats.decisions import F1, FLAGGED, PRECISION, RECALL, f1_of
from clfreport.stats.estimate import Confidence
from clfreport.stats.metrics import COST
from clfreport.stats.tally import Counts
from clfreport.text import numbers, phrases, verdict
from clfreport.text.phrases import whose

GRID = 270
COLUMNS = ["Caught", "Missed", "False alarms", "Cleared", "Recall", "Precision", "F1"]
HOW = (
    "A lower threshold flags more cases. It catches more positives (recall), and more of its alerts are false"
    " (precision)."
)
NO_COSTS = "Give the costs of a miss and of a false alarm, and this report can find the cheapest threshold."
CROSS_FITTED = (
    "A threshold tuned on some rows looks better on them than it will on new cases. So the second table is "
    "cross-fitted: each tenth of the cases is judged at the threshold that the other nine tenths choose."
)


def _rule_names(model: BinaryResult) -> dict[str, str]:
    aims = {aim.id: phrases.aim(model, aim).removeprefix("a ").capitalize() for aim in model.aims}
    return {"best_f1": "Best F1", "youden": "Best balance (Youden)", "lowest_cost": "Lowest cost", **aims}


def _cut(choice: Candidate) -> str:
    return numbers.exact(choice.rounded) if math.isfinite(choice.rounded) else "flag nothing"


def _figures(model: BinaryResult, c: Counts, cost: float | None) -> list[str]:
    # The intervals only say how many digits to show, so one design effect serves every threshold.
    confidence = Confidence(model.confidence.level, model.design_effect("accuracy"))
    deciding = replace(model.deciding(c, 0), clusters=None, confidence=confidence)
    rates = [phrases.value(RECALL.statistic(deciding)), phrases.value(PRECISION.statistic(deciding))]
    costs = [] if cost is None else [count(1000 * cost)]
    return [*map(count, (c.tp, c.fn, c.fp, c.tn)), *rates, phrases.value(F1(deciding), False), *costs]


def _figures_at(model: BinaryResult, c: Counts, threshold: float) -> list[str]:
    return _figures(model, c, model.cost_at(threshold) if model.costs else None)


def _figures_in_use(model: BinaryResult) -> list[str]:
    return _figures(model, model.counts, model[COST].value if model.costs else None)


def _header(model: BinaryResult) -> list[str]:
    return ["Threshold", *COLUMNS, *(["Cost per 1,000"] if model.costs else [])]


def _in_use(model: BinaryResult) -> str:
    return "file’s labels" if model.cut is None else numbers.exact(model.cut)


def _recommended(model: BinaryResult) -> dict[str, Candidate]:
    """By aim. For a target, that is the threshold that will hold on new cases."""
    names = _rule_names(model)
    return {names[rule]: choice for rule, choice in {**model.choices, **model.assured}.items() if choice}


def _candidates(model: BinaryResult) -> list[Part]:
    rows: list[Row] = [["In use", _in_use(model), *_figures_in_use(model)]]
    rows += [
        [aim, _cut(choice), *_figures_at(model, choice.counts, choice.threshold)]
        for aim, choice in _recommended(model).items()
    ]
    names = _rule_names(model)
    expected: list[Row] = [
        [names[rule], _cut(choice), *_figures(model, choice.cross_fitted.counts, choice.cross_fitted_cost)]
        for rule, choice in model.choices.items()
        if choice and rule not in model.assured
    ]
    header = ["Aim", *_header(model)]
    return [
        Table("On these cases", header, rows),
        Table("Expected on as many new cases", header, expected),
        CROSS_FITTED,
    ]


def _slider(model: BinaryResult, grid: Floats, counts: Counts, chart: Chart) -> Slider:
    others = [at for at in range(len(grid)) if grid[at] != model.cut]
    rows = [[numbers.exact(grid[at]), *_figures_at(model, counts.one(at), grid[at])] for at in others]
    lower = counts.flagged[others] > model.counts.flagged if model.cut is None else grid[others] < model.cut
    start = int(lower.sum())
    rows.insert(start, [f"{_in_use(model)} (in use)", *_figures_in_use(model)])
    stops = np.insert(grid[others], start, grid[min(start, len(grid) - 1)] if model.cut is None else model.cut)
    across = common.score_axis(model).across(stops, grid).clip(0, 1)
    left, right = chart.layout.left / WIDTH, chart.layout.right / WIDTH
    return Slider(_header(model), rows, start, (100 * (left + across * (1 - left - right))).round(1).tolist())


def _lead(model: BinaryResult) -> str:
    said = [f"It flags a case at a {phrases.threshold(model)}."] if model.options.tune_on else []
    for target in model.aims:
        rule, assured = target.id, model.assured[target.id]
        aim = f"To be {phrases.level(model)} sure of {phrases.aim(model, target)} on new cases"
        said += (
            [f"{aim}, use {_cut(assured)}.", verdict.workload(model, assured)]
            if assured
            else [verdict.no_assurance(model, rule)]
        )
    cheapest, best = model.choices.get("lowest_cost"), model.choices["best_f1"]
    if cheapest and model.saving:
        saved = count(1000 * model.saving / model.counts.total)
        said += [
            f"A threshold of {_cut(cheapest)} would save about {saved} per 1,000 new cases.",
            verdict.workload(model, cheapest),
        ]
    elif cheapest:
        said.append("No other threshold would clearly cost less than both this one and having no model.")
    elif not model.aims and best and model.has_better_f1:
        said += [f"A threshold of {_cut(best)} gives a clearly better F1.", verdict.workload(model, best)]
    return " ".join(said) or "No other threshold gives a clearly better F1."


def _cost(model: BinaryResult, costs: thresholds.Costs, grid: Floats) -> Beside:
    c, choice, scale = model.evidence.priced.counts, model.choices["lowest_cost"], 1000 / model.counts.total
    assert choice
    plain = {f"Flag {what}: {count(cost * scale)}": cost * scale for what, cost in costs.without_a_model(c).items()}
    flags = math.isfinite(choice.threshold)
    chart = Chart(
        "On these cases, "
        + (f"cost is lowest at a threshold of {_cut(choice)}" if flags else "flagging nothing costs least"),
        "Cost per 1,000 cases against the threshold, beside the costs of flagging nothing and everything.",
        partial(
            decision.cost,
            thresholds=grid,
            costs=1000 * model.cost_at(grid),
            plain=plain,
            in_use=model.cut,
            lowest=(choice.threshold, 1000 * model.cost_at(choice.threshold)) if flags else None,
            axis=common.score_axis(model),
        ),
        Layout(height=2.7, legend_rows=3),
    )
    alarm, miss = (f"its {wording.named(c)}" if isinstance(c, str) else f"{c:,.12g}" for c in model.options.costs or ())
    prices = f"A miss costs {miss} and a false alarm {alarm}."
    return Beside(chart, [Point("The prices", f"{prices} Right answers cost nothing.")])


def build(analysis: Analysis[BinaryResult]) -> Content:
    model = analysis.focus
    tally = model.evidence.scores
    stops = [choice.rounded for choice in _recommended(model).values() if math.isfinite(choice.rounded)]
    grid = np.union1d(thresholds.grid(tally, GRID), stops)
    counts = tally.counts(grid)
    lines = {
        "Recall": RECALL.of(counts),
        "Precision": PRECISION.of(counts),
        "F1": f1_of(counts),
        "Share flagged": FLAGGED.of(counts),
    }
    best = model.choices["best_f1"]
    assert best
    chart = Chart(
        f"On these cases, F1 peaks at a threshold of {_cut(best)}",
        "Recall, precision, F1 and the share of cases flagged, against the threshold.",
        partial(decision.trade_off, thresholds=grid, lines=lines, in_use=model.cut, axis=common.score_axis(model)),
        Layout(height=2.7, legend_rows=2),
    )
    how = Point("How to read it", HOW)
    first = Beside(chart, [how, Point("Which error is worse?", NO_COSTS)])
    details = [Fold("Candidate thresholds", _candidates(model))]
    if model.costs:
        first = _cost(model, model.costs, grid)
        details.append(Fold("Recall and precision at every threshold", [Beside(chart, [how])]))
    details += [Fold("How the scores are spread", [distributions(model)])] if tally.kind is ScoreKind.RANKING else []
    frame = {"threshold": grid, "tp": counts.tp, "fp": counts.fp, "fn": counts.fn, "tn": counts.tn} | {
        name.lower().replace(" ", "_"): lines[name] for name in lines
    }
    frame |= {"cost_per_case": model.cost_at(grid)} if model.costs else {}
    return Content(
        whose(analysis) + _lead(model), [first, _slider(model, grid, counts, first.chart), *details], lambda: frame
    )


TOPIC = common.Topic("thresholds", "Which threshold?", build, common.needs_ranking, uses_scores=True)
