"""Which threshold should be used?"""

import math
from functools import partial
from typing import Any

import numpy as np

from clfreport import phrases, verdict, wording
from clfreport.arrays import Floats
from clfreport.page.parts import Beside, Cell, Chart, Content, Custom, Fold, Part, Point, Table
from clfreport.plots import decision
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.model import BinaryResult
from clfreport.sections import common
from clfreport.sections.probabilities import distributions
from clfreport.stats import thresholds
from clfreport.stats.decisions import FLAGGED, PRECISION, RECALL, f1_of
from clfreport.tally import Counts
from clfreport.wording import count

GRID = 270
COLUMNS = ["Caught", "Missed", "False alarms", "Cleared", "Recall", "Precision", "F1"]
CROSS_FITTED = (
    "A threshold tuned on some rows looks better on them than it will on new cases. So the tuned rows are "
    "cross-fitted: each tenth of the cases is judged at the threshold that the other nine tenths choose."
)


def _rule_names(model: BinaryResult) -> dict[str, str]:
    options = model.options
    return {
        "best_f1": "Best F1",
        "youden": "Best balance (Youden)",
        "lowest_cost": "Lowest cost",
        "min_recall": f"Recall of {(options.min_recall or 0) * 100:g}% or more",
        "min_precision": f"Precision of {(options.min_precision or 0) * 100:g}% or more",
    }


def _cut(model: BinaryResult, choice: thresholds.Choice) -> str:
    cut = thresholds.simplest(model.evidence.scores, choice.threshold)
    return wording.exact(cut) if math.isfinite(cut) else "flag nothing"


def _figures(model: BinaryResult, c: Counts) -> list[str]:
    deciding = model.deciding(c)
    rates = [
        phrases.value(model.metrics[m](deciding), model.metrics[m].is_share) for m in ("recall", "precision", "f1")
    ]
    costs = [count(1000 * model.costs.of(c) / c.total)] if model.costs else []
    return [*map(count, (c.tp, c.fn, c.fp, c.tn)), *rates, *costs]


def _header(model: BinaryResult) -> list[str]:
    return ["Threshold", *COLUMNS, *(["Cost per 1,000"] if model.costs else [])]


def _in_use(model: BinaryResult) -> str:
    return "file’s labels" if model.cut is None else wording.exact(model.cut)


def _candidates(model: BinaryResult) -> Table:
    names = _rule_names(model)
    rows: list[list[str | Cell]] = [["In use", _in_use(model), *_figures(model, model.counts)]]
    for rule, choice in model.choices.items():
        if choice:
            rows.append([Cell(names[rule], "cross-fitted"), _cut(model, choice), *_figures(model, choice.cross_fitted)])
    return Table("", ["Aim", *_header(model)], rows)


def _slider(model: BinaryResult, grid: Floats, counts: Counts) -> Custom:
    others = [at for at in range(len(grid)) if grid[at] != model.cut]
    rows = [[wording.exact(grid[at]), *_figures(model, Counts(*map(float, counts.at(at))))] for at in others]
    start = int(
        (counts.flagged[others] > model.counts.flagged if model.cut is None else grid[others] < model.cut).sum()
    )
    rows.insert(start, [f"{_in_use(model)} (in use)", *_figures(model, model.counts)])
    return Custom("slider", {"names": _header(model), "rows": rows, "start": start})


def _targets(model: BinaryResult) -> list[str]:
    said = []
    for rule in ("min_recall", "min_precision"):
        if rule in model.choices:
            aim, choice = _rule_names(model)[rule].lower(), model.choices[rule]
            if choice is None:
                said.append(f"No threshold reaches a {aim}.")
                continue
            recall, precision = _figures(model, choice.cross_fitted)[4:6]
            said.append(
                f"For a {aim}, use {_cut(model, choice)}; on new cases expect recall near {recall} and precision near"
                f" {precision}."
            )
    return said


def _cost(model: BinaryResult, costs: thresholds.Costs, grid: Floats, counts: Counts, **axis: Any) -> Beside:
    c, choice, scale = model.counts, model.choices["lowest_cost"], 1000 / model.counts.total
    assert choice
    plain = {
        "nothing": c.positives * costs.false_negative * scale,
        "everything": c.negatives * costs.false_positive * scale,
    }
    flags = math.isfinite(choice.threshold)
    chart = Chart(
        f"Cost is lowest at a threshold of {_cut(model, choice)}" if flags else "Flagging nothing costs least",
        "Cost per 1,000 cases against the threshold, beside the costs of flagging nothing and everything.",
        partial(
            decision.cost,
            thresholds=grid,
            costs=costs.of(counts) * scale,
            plain={f"Flag {what}: {count(level)}": level for what, level in plain.items()},
            in_use=model.cut,
            lowest=(choice.threshold, costs.of(choice.counts) * scale) if flags else None,
            **axis,
        ),
        Layout(height=2.7, legend_rows=3),
    )
    prices = (
        f"A miss costs {costs.false_negative:,.12g} and a false alarm {costs.false_positive:,.12g}. Right answers cost"
        " nothing."
    )
    return Beside(chart, [Point("The prices", prices)])


def build(analysis: Analysis) -> Content:
    model = common.ranking_leader(analysis)
    tally = model.evidence.scores
    grid = thresholds.grid(tally, GRID)
    counts = tally.counts(grid)
    lines = {
        "Recall": RECALL.of(counts),
        "Precision": PRECISION.of(counts),
        "F1": f1_of(counts),
        "Share flagged": FLAGGED.of(counts),
    }
    axis: dict[str, Any] = {
        "is_probability": tally.kind == "probability",
        "stretched": tally.kind == "probability" and common.is_rare(model),
    }
    best = model.choices["best_f1"]
    assert best
    chart = Chart(
        f"F1 peaks at a threshold of {_cut(model, best)}",
        "Recall, precision, F1 and the share of cases flagged, against the threshold.",
        partial(decision.trade_off, thresholds=grid, lines=lines, in_use=model.cut, **axis),
        Layout(height=2.7, legend_rows=2),
    )
    points: list[Part] = [
        Point(
            "How to read it",
            "A lower threshold flags more cases. It catches more positives (recall), and more of its alerts are false"
            " (precision).",
        )
    ]
    if not model.costs:
        points.append(
            Point(
                "Which error is worse?",
                "No costs were given, so this report assumes that neither a miss nor a false alarm is the worse one."
                " With their costs, it can find the cheapest threshold.",
            )
        )
    first, *folded = [
        *([_cost(model, model.costs, grid, counts, **axis)] if model.costs else []),
        Beside(chart, points),
    ]
    details: list[Part] = [Fold("Candidate thresholds", [_candidates(model), CROSS_FITTED])]
    details += [Fold("Recall and precision at every threshold", folded)] if folded else []
    details += [Fold("How the scores are spread", [distributions(model)])] if tally.kind == "ranking" else []
    fitted = best.cross_fitted
    lead = " ".join(verdict.saving(model) + _targets(model)) or (
        f"The threshold with the best F1, {_cut(model, best)}, would catch about {count(fitted.tp)} with"
        f" {wording.counted(fitted.fp, 'false alarm')}, against {count(model.counts.tp)} with {count(model.counts.fp)}"
        " now."
    )
    frame = {
        "threshold": grid,
        **counts._asdict(),
        **{name.lower().replace(" ", "_"): line for name, line in lines.items()},
    }
    frame |= {"cost_per_case": model.costs.of(counts) / np.asarray(counts.total)} if model.costs else {}
    return Content(common.whose(analysis) + lead, [first, _slider(model, grid, counts), *details], lambda: frame)


TOPIC = common.Topic("thresholds", "Which threshold?", build, common.ranking_leader)
