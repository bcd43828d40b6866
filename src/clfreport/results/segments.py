"""Results for each group of a `by` column, and which groups are weak."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Floats, Ints, rows_by_code
from clfreport.data.options import ScoreKind
from clfreport.data.predictions import Sample
from clfreport.results.model import ModelResult
from clfreport.stats import weak_groups
from clfreport.stats.decisions import RECALL, SPECIFICITY
from clfreport.stats.intervals import expit, holm, logit
from clfreport.stats.weak_groups import Shortfall

MIN_CASES = 30  # in a group, to show and rank it
MIN_IN_CLASS = 5  # behind one metric of a group
MATERIAL_GAP = 0.05
MOST_SHIFT = 3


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


def judgeable(breakdown: Breakdown, metric: str, of: str | None) -> dict[str, ModelResult]:
    """One model's groups that have enough cases for a metric, or for that of one class."""
    if of is None:
        return rankable(breakdown, 0, metric)
    shown = {group.name: model for group in breakdown.groups if (model := group.shown(0))}
    return {name: m for name, m in shown.items() if m.by_class.positives[m.classes.index(of)] >= MIN_IN_CLASS}


def _at_one_base_rate(groups: list[ModelResult], metric: str) -> Floats:
    """Each group's recall or specificity once its threshold has moved, in log-odds, as far as its base rate has.

    Where positives are rarer, a sound model gives lower scores, and so has lower recall at the same threshold.
    """
    tasks = [model.scored.evidence.two_class for model in groups]
    positives, negatives = np.array([(task.counts.positives, task.counts.negatives) for task in tasks]).T
    shifts = (np.log(positives / negatives) - np.log(positives.sum() / negatives.sum())).clip(-MOST_SHIFT, MOST_SHIFT)
    kind, cuts = groups[0].model.kind, [model.cut for model in groups]
    if kind not in (ScoreKind.PROBABILITY, ScoreKind.LOGIT) or None in cuts:
        rates = np.array([[model[name].value for name in ("recall", "specificity")] for model in groups]).T
        return weak_groups.moved_without_scores(rates, np.array([positives, negatives]), shifts)[
            int(metric != "recall")
        ]
    is_logit, given = kind is ScoreKind.LOGIT, np.array(cuts, float)
    moved = given + shifts if is_logit else expit(logit(given) + shifts)
    share = RECALL if metric == "recall" else SPECIFICITY
    return np.array([share.of(task.scores.counts(cut)) for task, cut in zip(tasks, moved, strict=True)])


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
        if metric in ("recall", "specificity") and all(m.scored.has("balanced_accuracy") for m in groups.values()):
            left = weak_groups.in_shares(_at_one_base_rate(list(groups.values()), metric), rows / effects)
            shortfalls = [
                seen._replace(p=max(seen.p, rest.p) if rest.gap >= MATERIAL_GAP else 1)
                for seen, rest in zip(shortfalls, left, strict=True)
            ]
    for (name, model), shortfall in zip(groups.items(), shortfalls, strict=True):
        yield Weakness(breakdown.column, name, model, metric, shortfall)


def find_weak(breakdowns: list[Breakdown], positions: list[int], leader: ModelResult) -> list[Weakness]:
    """Holm-adjusted over every column, group, model and metric tried. The widest gap comes first."""
    tried = itertools.product(breakdowns, positions, leader.task.group_tests)
    tests = [test for arguments in tried for test in _tests(*arguments)]
    adjusted = holm([test.shortfall.p for test in tests])
    clear = [test for test, p in zip(tests, adjusted, strict=True) if p < 1 - leader.confidence.level]
    return sorted((test for test in clear if test.shortfall.gap >= MATERIAL_GAP), key=lambda test: -test.shortfall.gap)
