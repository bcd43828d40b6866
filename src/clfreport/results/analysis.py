"""All the results for one set of predictions."""

import copy
import hashlib
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self, cast

from clfreport.data import parallel
from clfreport.data.errors import InputError
from clfreport.data.options import Options
from clfreport.data.origins import Stored
from clfreport.data.predictions import Predictions, find_model
from clfreport.results.change import Change, Earlier, EarlierModel, EarlierResult
from clfreport.results.comparison import Comparison, compare_all
from clfreport.results.model import ModelResult
from clfreport.results.requirements import Outcome, Requirement, parse_requirements
from clfreport.results.segments import Breakdown, Weakness, break_down, find_weak
from clfreport.results.slices import Slice, find_slices
from clfreport.results.task import Task
from clfreport.stats.metrics import PER_CLASS

MOST_TESTED, TESTED_AMONG_MANY = 30, 10
NEARLY_ALL = 0.99


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(1 << 24):  # large pieces seldom wait for the interpreter's lock
            digest.update(piece)
    return digest.hexdigest()


class Analysis[Result: ModelResult]:
    def __init__(self, task: Task, predictions: Predictions, options: Options) -> None:
        self.task, self.predictions, self.options = task, predictions, options
        self.classes, self.remarks = predictions.target.classes, predictions.remarks
        results = [task.result(task, model, self.classes, options).tuned() for model in predictions.models]
        self.models = cast(list[Result], results)
        self.paths = [origin.path for origin in predictions.origins if origin.path]
        self._stamps = {origin: origin.stamp() for origin in predictions.origins}
        self.has_focus = bool(options.focus) or predictions.baseline is not None
        self.n = self.focus.sample.n if self.has_focus else predictions.n
        self.earlier = self._earlier(self.models)
        judged = [self.focus] if self.has_focus else self.models
        rules = parse_requirements(options.require, task.metrics)
        self.outcomes = [self._judge(rule, model) for rule in rules for model in judged]

    def _earlier(self, models: Sequence[ModelResult]) -> Earlier | None:
        baseline = self.predictions.baseline
        if isinstance(baseline, Stored):
            return EarlierResult(baseline, self.focus, self.predictions.target)
        return None if baseline is None else EarlierModel(models[baseline])

    def _judge(self, rule: Requirement, model: Result) -> Outcome:
        """A requirement must also hold if every empty prediction, and every missing score, is wrong."""
        outcome = rule.judge(model, self.earlier)
        if not outcome.passed:
            return outcome
        strict = self._at_worst if {**PER_CLASS, **model.metrics}[rule.metric].needs_scores else self.with_blanks
        if strict[self.models.index(model)] is model:
            return outcome
        harder = rule.judge(strict[self.models.index(model)], self._earlier(strict))
        return outcome if harder.passed else replace(harder, without_blanks=outcome.estimate)

    @cached_property
    def _at_worst(self) -> list[Result]:
        return [model.at_worst() for model in self.with_blanks]

    @cached_property
    def with_blanks(self) -> list[Result]:
        """Each model's results if the rows that were left out for an empty prediction count as wrong."""
        pairs = zip(self.models, self.predictions.with_blanks, strict=True)
        return [result if everyone is result.model else result.on(everyone) for result, everyone in pairs]

    @cached_property
    def scored(self) -> Self:
        """The same models in the same order, each on the cases that it has a score for."""
        if all(model.scored is model for model in self.models):
            return self
        scored = copy.copy(self)
        scored.models = [model.scored for model in self.models]
        vars(scored).update(ranked=[model.scored for model in self.ranked], scored=scored, focus=self.focus.scored)
        return scored

    def alone(self, position: int) -> Analysis:
        model = self.predictions.models[position]
        with_blanks = self.predictions.with_blanks[position : position + 1]
        alone = replace(self.predictions, models=(model,), with_blanks=with_blanks, n=model.sample.n, baseline=None)
        plain = tuple(
            rule.text for rule in parse_requirements(self.options.require, self.task.metrics) if rule.scope != "change"
        )
        analysis: Analysis = Analysis(self.task, alone, replace(self.options, focus=None, baseline=None, require=plain))
        analysis._stamps = self._stamps
        return analysis

    @property
    def has_several(self) -> bool:
        return len(self.models) > 1

    @property
    def rows_left_out(self) -> int:
        return sum(self.remarks.left_out.values())

    @cached_property
    def deciding_metric(self) -> str:
        """A metric that needs scores would reward a model for withholding them on the hard cases."""

        def is_fair(model: ModelResult, metric: str) -> bool:
            return model.has(metric) and model.behind(metric).sample.n >= NEARLY_ALL * model.sample.n

        def suits_all(metric: str) -> bool:
            return all(parallel.each(partial(is_fair, metric=metric), self.models, self.predictions.n))

        return next(filter(suits_all, self.task.deciding))

    @cached_property
    def ranked(self) -> list[Result]:
        if not self.has_several:
            return self.models
        better = self.task.metrics[self.deciding_metric].better
        return sorted(self.models, key=lambda model: -better * (model.judged(self.deciding_metric).value or 0))

    @property
    def tested(self) -> list[Result]:
        """The models that are compared and checked, best first."""
        if len(self.models) <= MOST_TESTED:
            return self.ranked
        return [model for model in self.ranked if model in self.focus_first[:TESTED_AMONG_MANY]]

    @property
    def leader(self) -> Result:
        return self.ranked[0]

    @cached_property
    def focus(self) -> Result:
        """The model that the page is about: the one that was named, or else the best that is not the baseline."""
        baseline = self.predictions.baseline
        others = [model for position, model in enumerate(self.models) if position != baseline]
        if not self.options.focus:
            return others[0] if len(others) == 1 else next(model for model in self.ranked if model in others)
        if isinstance(baseline, int) and self.options.focus == self.models[baseline].name:
            raise InputError("The focus and the baseline are the same model. Name another for one of them.")
        return others[find_model([result.model for result in others], self.options.focus, "focus")]

    @property
    def focus_first(self) -> list[Result]:
        """Then its baseline, and then the rest, best first."""
        baseline = self.predictions.baseline
        first = [self.focus, self.models[baseline]] if isinstance(baseline, int) else [self.focus]
        return list(dict.fromkeys([*first, *self.ranked]))

    @cached_property
    def change(self) -> Change | None:
        names = [self.deciding_metric, *self.task.deciding, *self.task.leaderboard]
        return Change(self.focus, self.earlier, names) if self.earlier else None

    @cached_property
    def slices(self) -> list[Slice]:
        return find_slices(self.focus)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return compare_all([model for model in self.models if model in self.tested], len(self.models))

    def comparison(self, a: ModelResult, b: ModelResult) -> Comparison:
        return next(pair for pair in self.comparisons if {pair.a, pair.b} == {a, b})

    @property
    def level_with_leader(self) -> list[Result]:
        """The tested models that the leader does not clearly beat."""
        best, *others = self.tested
        return [other for other in others if not self.comparison(best, other).is_clear(self.deciding_metric)]

    @cached_property
    def breakdowns(self) -> list[Breakdown]:
        sample = self.models[0].sample
        return [break_down(self.models, column, sample.n == self.predictions.n) for column in sample.segments]

    @cached_property
    def weaknesses(self) -> list[Weakness]:
        return find_weak(self.breakdowns, [self.models.index(model) for model in self.tested], self.leader)

    @cached_property
    def hashes(self) -> Future[dict[Path, str]]:
        """SHA-256 of each file that is still as it was read. Computed in a thread, from the first time it is asked."""
        pool = ThreadPoolExecutor(1)
        unchanged = [one.path for one, stamp in self._stamps.items() if one.path and stamp and stamp == one.stamp()]
        hashes = pool.submit(lambda: {path: _sha256(path) for path in unchanged})
        pool.shutdown(wait=False)
        return hashes
