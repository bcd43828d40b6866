"""Results for each group of a `by` column, and which groups are weak."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Ints
from clfreport.data.predictions import Sample
from clfreport.results.model import ModelResult
from clfreport.stats import weak_groups
from clfreport.stats.intervals import holm
from clfreport.stats.weak_groups import Shortfall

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
    shortfall: Shortfall


def _rows_by_group(sample: Sample, column: str) -> list[Ints]:
    labels = sample.segments[column].labels
    ends = np.bincount(labels.codes, minlength=len(labels.names)).cumsum()
    return np.split(labels.codes.argsort(kind="stable"), ends[:-1])


def break_down(models: Sequence[ModelResult], column: str, same_cases: bool) -> Breakdown:
    samples = {result.model.sample for result in models}
    rows_by_group = {sample: _rows_by_group(sample, column) for sample in samples}
    segments = models[0].model.sample.segments[column]
    groups = []
    for code, name in enumerate(segments.labels.names):
        parts = {sample: sample.take(rows_by_group[sample][code]) for sample in samples}
        results: list[ModelResult | None] = []
        for result in models:
            rows = rows_by_group[result.model.sample][code]
            results.append(result.on(result.model.take(rows, parts[result.model.sample])) if len(rows) else None)
        sizes = [part.n for part in parts.values()]
        if any(sizes):
            groups.append(Group(name, max(sizes) if same_cases else sum(sizes), results))
    return Breakdown(column, segments.kind, groups)


def rankable(breakdown: Breakdown, position: int, metric: str) -> dict[str, ModelResult]:
    shown = {group.name: group.shown(position) for group in breakdown.groups}
    return {name: m for name, m in shown.items() if m and m.has(metric) and m.cases_behind(metric) >= MIN_IN_CLASS}


def _tests(breakdown: Breakdown, position: int, metric: str) -> Iterator[Weakness]:
    groups = rankable(breakdown, position, metric)
    if len(groups) < 2:
        return
    if metric == "roc_auc":
        shortfalls = weak_groups.in_auc([model.evidence.two_class.steps for model in groups.values()])
    else:
        figures = [(model[metric].value, model.cases_behind(metric)) for model in groups.values()]
        shortfalls = weak_groups.in_shares(*np.array(figures).T)
    for (name, model), shortfall in zip(groups.items(), shortfalls, strict=True):
        yield Weakness(breakdown.column, name, model, metric, shortfall)


def find_weak(breakdowns: list[Breakdown], models: Sequence[ModelResult]) -> list[Weakness]:
    """Holm-adjusted over every column, group, model and metric tried. The widest gap comes first."""
    tried = itertools.product(breakdowns, range(len(models)), models[0].task.group_tests)
    tests = [test for arguments in tried for test in _tests(*arguments)]
    adjusted = holm([test.shortfall.p for test in tests])
    clear = [test for test, p in zip(tests, adjusted, strict=True) if p < 1 - models[0].confidence.level]
    return sorted((test for test in clear if test.shortfall.gap >= MATERIAL_GAP), key=lambda test: -test.shortfall.gap)
