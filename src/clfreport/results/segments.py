"""Results for each group of a `by` column, and which groups are weak."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Ints, rows_by_code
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
        return model if model and model.sample.n >= MIN_CASES else None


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
    return rows_by_code(labels.codes, len(labels.names))


def _group(sample: Sample, rows: Ints, column: str) -> Sample:
    """A group that is one cluster, such as a site, speaks only for itself, so its rows are taken as independent."""
    group = sample.take(rows)
    is_one_cluster = column == sample.structure.cluster_column and sample.structure.repeats == 1
    return replace(group, cluster_codes=None) if is_one_cluster else group


def break_down(models: Sequence[ModelResult], column: str, same_cases: bool) -> Breakdown:
    samples = {result.sample for result in models}
    rows_by_group = {sample: _rows_by_group(sample, column) for sample in samples}
    segments = models[0].sample.segments[column]
    groups = []
    for code, name in enumerate(segments.labels.names):
        parts = {sample: _group(sample, rows_by_group[sample][code], column) for sample in samples}
        results: list[ModelResult | None] = []
        for result in models:
            rows = rows_by_group[result.sample][code]
            results.append(result.part(rows, parts[result.sample]) if len(rows) else None)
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
    effects = np.array([model.design_effect(metric) for model in groups.values()])
    if metric == "roc_auc":
        shortfalls = weak_groups.in_auc([model.scored.evidence.two_class.steps for model in groups.values()], effects)
    else:
        shares = np.array([model[metric].value for model in groups.values()])
        rows = [model.cases_behind(metric) * model.sample.structure.repeats for model in groups.values()]
        shortfalls = weak_groups.in_shares(shares, rows / effects)
    for (name, model), shortfall in zip(groups.items(), shortfalls, strict=True):
        yield Weakness(breakdown.column, name, model, metric, shortfall)


def find_weak(breakdowns: list[Breakdown], positions: list[int], leader: ModelResult) -> list[Weakness]:
    """Holm-adjusted over every column, group, model and metric tried. The widest gap comes first."""
    tried = itertools.product(breakdowns, positions, leader.task.group_tests)
    tests = [test for arguments in tried for test in _tests(*arguments)]
    adjusted = holm([test.shortfall.p for test in tests])
    clear = [test for test, p in zip(tests, adjusted, strict=True) if p < 1 - leader.confidence.level]
    return sorted((test for test in clear if test.shortfall.gap >= MATERIAL_GAP), key=lambda test: -test.shortfall.gap)
