"""The result as plain data. Its shape is a promise to users: see docs/json.md."""

import copy
import math
from typing import Any

from clfreport.results.analysis import Analysis
from clfreport.results.change import Change
from clfreport.results.comparison import Comparison
from clfreport.results.folds import Folds
from clfreport.results.model import Candidate, ModelResult
from clfreport.results.slices import Slice
from clfreport.stats.compare import Difference, Disagreement
from clfreport.stats.decisions import SILENT_CELLS
from clfreport.stats.estimate import Estimate
from clfreport.stats.metrics import BINARY
from clfreport.stats.tally import Counts
from clfreport.text import advice, findings, structure, verdict
from clfreport.text.phrases import NO_ANSWER

SCHEMA_VERSION = 1
DENSE_CLASSES = 250  # past this, the confusion matrix lists only the cells that have cases
type Data = dict[str, Any]


def _count(value: float) -> float:
    value = round(float(value), 9) if value > 1e-3 else float(value)  # shares of a repeat do not add up exactly
    return int(value) if value == int(value) else value


def _estimate(estimate: Estimate) -> Data:
    data: Data = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    return data | {"reason": estimate.reason} if estimate.value is None else data


def _estimates(estimates: dict[str, Estimate]) -> Data:
    return {name: _estimate(estimate) for name, estimate in estimates.items()}


def _confusion(model: ModelResult, order: list[str]) -> Data:
    rows: Data = {name: {} for name in order}
    for actual, predicted, mass in model.cells():
        rows[actual][NO_ANSWER if predicted is None else predicted] = _count(mass)
    if len(order) > DENSE_CLASSES or model.sample.labels is not None:
        return rows
    empty_row = dict.fromkeys([*order, NO_ANSWER] if model.confusion.unanswered else order, 0)
    return {name: empty_row | row for name, row in rows.items()}


def _cells(counts: Counts | Disagreement) -> Data:
    return {name: _count(cell) for name, cell in counts._asdict().items() if name not in SILENT_CELLS}


def _folds(folds: Folds) -> Data:
    return {
        "mean": _estimates({name: folds.mean(name) for name in folds.metrics}),
        "each": {fold: _estimates({name: one[name] for name in folds.metrics}) for fold, one in folds.each.items()},
    }


def _choice(choice: Candidate | None) -> Data:
    if choice is None:
        return {"threshold": None, "reason": "no threshold meets the target"}
    fitted = choice.cross_fitted
    metrics = {name: BINARY[name].statistic(fitted) for name in ("precision", "recall", "f1", "share_flagged")}
    costs = {} if choice.cross_fitted_cost is None else {"cost_per_case": float(choice.cross_fitted_cost)}
    flags = math.isfinite(choice.threshold)
    return {
        **({"threshold": choice.threshold} if flags else {"threshold": None, "reason": "flagging nothing is best"}),
        "counts": _cells(choice.counts),
        "cross_fitted": {"counts": _cells(fitted.counts), "metrics": _estimates(metrics), **costs},
    }


def _assured(model: ModelResult, rule: str) -> Data:
    if rule not in model.assured:
        return {}
    found = model.assured[rule]
    if found is None:
        return {"assured": {"threshold": None, "counts": None, "reason": verdict.no_assurance(model, rule)}}
    return {"assured": {"threshold": found.threshold, "counts": _cells(found.counts)}}


def _model(model: ModelResult, order: list[str], whole: bool = True) -> Data:
    """A segment's entry leaves out the search for other thresholds."""
    per_class = {
        name: _estimates(estimates | {"support": Estimate(_count(support))})
        for name, estimates, support in zip(model.classes, model.per_class, model.by_class.positives, strict=True)
    }
    prevalence = model.options.prevalence
    return {
        "name": model.name,
        "n": model.sample.n,
        "unanswered": _count(model.unanswered),
        "score_kind": model.model.kind and model.model.kind.value,
        "threshold": model.threshold.value,
        "threshold_source": model.threshold.source and model.threshold.source.value,
        "confusion": _confusion(model, order),
        "metrics": _estimates({name: model[name] for name in model.metrics}),
        "per_class": {name: per_class[name] for name in order},
        "thresholds": {rule: _choice(c) | _assured(model, rule) for rule, c in model.choices.items()} if whole else {},
        "label_thresholds": {name: _choice(c) for name, c in model.label_choices.items()} if whole else {},
        "at_prevalence": _estimates(model.at_prevalence(prevalence)) if prevalence else None,
        "folds": model.folds and _folds(model.folds),
        "auc_error_bound": model.auc_error_bound,
    }


def _difference(found: Difference) -> Data:
    return _estimate(found.estimate) | {"p": found.p, "p_adjusted": found.p_adjusted}


def _comparison(pair: Comparison) -> Data:
    metrics = {name: _difference(d) for name, d in pair.metrics.items()}
    return {
        "a": pair.a.name,
        "b": pair.b.name,
        "paired": pair.paired,
        "metrics": metrics,
        "right_where_they_disagree": pair.disagreement and _cells(pair.disagreement),
    }


def _change(change: Change) -> Data:
    metrics = {
        name: _difference(d) | {"baseline": change.earlier.estimate(name).value} for name, d in change.metrics.items()
    }
    return {"baseline": change.earlier.name, "paired": change.paired, "metrics": metrics}


def _slice(found: Slice) -> Data:
    value, elsewhere, p = found.shortfall
    about = {"columns": list(found.columns), "condition": found.condition, "n": found.n, "metric": found.metric}
    return about | {"value": value, "elsewhere": elsewhere, "p_adjusted": p}


def to_dict(analysis: Analysis) -> Data:
    order, sample = analysis.predictions.target.order, analysis.focus.sample
    return {
        "schema_version": SCHEMA_VERSION,
        "task": analysis.task.name,
        "n": analysis.n,
        "repeats": round(sample.structure.repeats) if sample.structure.repeats > 1 else None,
        "clusters": sample.clusters and sample.clusters.count,
        "rows": structure.about_rows(analysis),
        "rows_left_out": analysis.rows_left_out,
        "reading": copy.deepcopy(dict(analysis.predictions.reading)),
        "classes": order,
        "positive": analysis.predictions.target.positive,
        "confidence_level": analysis.options.confidence_level,
        "costs": analysis.options.costs and list(analysis.options.costs),
        "focus": analysis.focus.name,
        "change": analysis.change and _change(analysis.change),
        "verdict": " ".join(verdict.paragraphs(analysis)).strip(),
        "advice": [{k: v for k, v in one._asdict().items() if v is not None} for one in advice.advise(analysis)],
        "models": [_model(model, order) for model in analysis.models],
        "comparisons": [_comparison(pair) for pair in analysis.comparisons],
        "segments": {
            breakdown.column: {
                group.name: {"n": group.n, "models": [m and _model(m, order, whole=False) for m in group.models]}
                for group in breakdown.groups
            }
            for breakdown in analysis.breakdowns
        },
        "slices": [_slice(found) for found in analysis.slices],
        "requirements": [
            {"condition": o.requirement.text, "model": o.model, "value": o.value, "passed": o.passed}
            for o in analysis.outcomes
        ],
        "findings": [{"code": f.code, "severity": f.severity, "text": f.text} for f in findings.find(analysis)],
    }
