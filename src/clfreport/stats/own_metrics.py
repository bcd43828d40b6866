"""A user's own metric: a function of the four confusion counts."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from clfreport.data.errors import InputError, quote
from clfreport.stats import multilabel
from clfreport.stats.decisions import Decisions, Formula
from clfreport.stats.estimate import Confidence, Estimate, Statistic, Undefined
from clfreport.stats.intervals import from_draws
from clfreport.stats.metrics import BUILT_IN, COST, Metric, metric_id
from clfreport.stats.multiclass import Multiclass, macro
from clfreport.stats.tally import Counts

type OfCounts = Callable[..., float]
type Given = Mapping[str, OfCounts] | Iterable[OfCounts] | OfCounts


def _formula(name: str, function: OfCounts) -> Formula:
    def one(tp: float, fp: float, fn: float, tn: float) -> float:
        try:
            value = float(function(tp=float(tp), fp=float(fp), fn=float(fn), tn=float(tn)))
        except ArithmeticError, ValueError:
            return np.nan
        except TypeError as error:
            raise InputError(f"The metric {quote(name)} must take tp, fp, fn and tn, and give a number.") from error
        return value if np.isfinite(value) else np.nan

    def formula(c: Counts) -> Any:
        with np.errstate(all="ignore"):  # no answer counts as the wrong one
            return np.vectorize(one, [float])(c.tp, c.fp + c.silent_negatives, c.fn + c.silent_positives, c.tn)

    return formula


def _defined(value: Any) -> float:
    if np.isnan(value):
        raise Undefined("the function gives no number for these counts")
    return float(value)


def _interval(formula: Formula, decisions: Decisions, confidence: Confidence) -> Estimate:
    """The draws keep the number of cases, since the function may be a total."""
    draws = decisions.draws(confidence)
    scaled = Counts(*(cell * decisions.counts.total / draws.total for cell in draws))
    return from_draws(float(np.nan_to_num(formula(decisions.counts))), formula(scaled), confidence)


def of_two_classes(formula: Formula) -> Statistic[Decisions]:
    return Statistic(
        lambda e: _defined(formula(e.counts)),
        lambda e, _, confidence: _interval(formula, e, confidence),
        lambda e: e.influence(formula),
        "Dirichlet draws",
    )


def averaged_over_classes(formula: Formula) -> Statistic:
    """The mean of the classes' limits is wide enough however their errors go together."""

    def interval(evidence: Multiclass, value: float, confidence: Confidence) -> Estimate:
        present = [one for one in evidence.per_class if one.counts.positives + one.counts.fp]
        _, low, high = np.mean([_interval(formula, one, confidence).parts for one in present], axis=0)
        return Estimate.within(value, low, high)

    return Statistic(
        lambda e: macro(formula)(e.counts),
        interval,
        lambda e: e.influence(macro(formula), True),
        "Mean over the classes of their Dirichlet limits",
    )


def averaged_over_labels(formula: Formula) -> Statistic:
    mean = multilabel.mean_of(formula)
    return replace(averaged_over_classes(formula), value=mean.value, influence=mean.influence)


def name_metrics(given: Given) -> dict[str, OfCounts]:
    several = [given] if callable(given) else given
    functions = dict(several) if isinstance(several, Mapping) else {getattr(f, "__name__", ""): f for f in several}
    taken = {COST, *(name for name, metric in BUILT_IN.items() if metric.topic != "rare")}
    for name, function in functions.items():
        if not callable(function) or not re.fullmatch("[a-z][a-z0-9_]*", name) or metric_id(name) in taken:
            raise InputError(
                f"A metric of your own needs a function and a new name in lower case, not {quote(name)}. "
                "Write metrics={'f2': lambda tp, fp, fn, tn: ...}."
            )
    return functions


def own_metrics(functions: Mapping[str, OfCounts], statistic: Callable[[Formula], Statistic]) -> dict[str, Metric]:
    return {
        name: Metric(
            name,
            name.replace("_", " ").capitalize(),
            (function.__doc__ or "The author’s own measure.").strip().partition("\n")[0],
            r"f(TP, FP, FN, TN)",
            statistic(_formula(name, function)),
            is_share=False,
            better=0,
            topic="own",
        )
        for name, function in functions.items()
    }
