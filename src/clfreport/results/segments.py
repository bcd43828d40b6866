"""Results for each group of a `by` column, and which groups are weak."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clfreport.arrays import Ints
from clfreport.inputs.predictions import Sample
from clfreport.results.model import BinaryResult, ModelResult
from clfreport.stats import weak_groups
from clfreport.stats.intervals import holm

MIN_CASES = 30  # in a group, to show and rank it
MIN_IN_CLASS = 5  # behind one metric of a group
MATERIAL_GAP = 0.05


@dataclass(frozen=True)
class Group:
    name: str
    n: int
    models: list[ModelResult | None]  # None where a model's file has no such rows

    def shown(self, position: int) -> ModelResult | None:
        """A model's result, if the group is large enough to show and rank."""
        model = self.models[position]
        return model if model and model.model.sample.n >= MIN_CASES else None


@dataclass(frozen=True)
class Breakdown:
    column: str
    kind: str
    groups: list[Group]


class Weakness(NamedTuple):
    column: str
    group: str
    model: ModelResult
    metric: str
    others: float


def _rows_by_group(sample: Sample, column: str) -> list[Ints]:
    labels = sample.segments[column].labels
    ends = np.bincount(labels.codes, minlength=len(labels.names)).cumsum()
    return np.split(labels.codes.argsort(kind="stable"), ends[:-1])


def break_down(models: list[ModelResult], column: str, same_cases: bool) -> Breakdown:
    samples = {id(result.model.sample): result.model.sample for result in models}
    parts = {
        key: [(rows, sample.take(rows)) for rows in _rows_by_group(sample, column)] for key, sample in samples.items()
    }
    segments = models[0].model.sample.segments[column]
    groups = []
    for code, name in enumerate(segments.labels.names):
        pieces = [parts[id(result.model.sample)][code] for result in models]
        results = [
            result.on(result.model.take(rows, sample)) if len(rows) else None
            for result, (rows, sample) in zip(models, pieces, strict=True)
        ]
        sizes = [part[code][1].n for part in parts.values()]
        if n := max(sizes) if same_cases else sum(sizes):
            groups.append(Group(name, n, results))
    return Breakdown(column, segments.kind, groups)


def cases_behind(model: ModelResult, metric: str) -> float:
    """The effective number of cases that a metric rests on."""
    if not isinstance(model, BinaryResult):
        return model.confusion.size
    parts = {
        "recall": ["positives"],
        "specificity": ["negatives"],
        "false_positive_rate": ["negatives"],
        "precision": ["flagged"],
        "roc_auc": ["positives", "negatives"],
    }.get(metric, ["total"])
    return min(map(model.cases, parts))


def rankable(breakdown: Breakdown, position: int, metric: str) -> list[tuple[str, ModelResult]]:
    shown = ((group.name, group.shown(position)) for group in breakdown.groups)
    return [
        (name, model)
        for name, model in shown
        if model and model[metric].value is not None and cases_behind(model, metric) >= MIN_IN_CLASS
    ]


def _tests(breakdown: Breakdown, position: int, binary: bool) -> Iterator[tuple[Weakness, weak_groups.Shortfall]]:
    for metric in ("roc_auc", "recall", "specificity") if binary else ("accuracy",):
        if len(groups := rankable(breakdown, position, metric)) < 2:
            continue
        if metric == "roc_auc":
            shortfalls = weak_groups.in_auc([model.evidence.steps for _, model in groups])
        else:
            figures = [(model[metric].value, cases_behind(model, metric)) for _, model in groups]
            shortfalls = weak_groups.in_shares(*np.array(figures).T)
        for (name, model), shortfall in zip(groups, shortfalls, strict=True):
            yield Weakness(breakdown.column, name, model, metric, shortfall.others), shortfall


def find_weak(breakdowns: list[Breakdown], models: list[ModelResult]) -> list[Weakness]:
    """Holm-adjusted over every column, group, model and metric tried. The widest gap comes first."""
    binary = isinstance(models[0], BinaryResult)
    tests = [test for b in breakdowns for position in range(len(models)) for test in _tests(b, position, binary)]
    weak = [
        (shortfall.value - shortfall.others, weakness)
        for (weakness, shortfall), p in zip(tests, holm([shortfall.p for _, shortfall in tests]), strict=True)
        if p < 1 - models[0].level and shortfall.others - shortfall.value >= MATERIAL_GAP
    ]
    return [weakness for _, weakness in sorted(weak, key=lambda item: item[0])]
