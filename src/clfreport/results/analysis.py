"""All the results for one set of predictions."""

import copy
import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Generic, Self, TypeVar, cast

from clfreport.data.options import Options
from clfreport.data.predictions import Predictions
from clfreport.results.comparison import Comparison, compare_all
from clfreport.results.model import ModelResult, Task
from clfreport.results.requirements import judge, parse_requirements
from clfreport.results.segments import Breakdown, Weakness, break_down, find_weak

MOST_TESTED, TESTED_AMONG_MANY = 30, 10
NEARLY_ALL = 0.99
Result = TypeVar("Result", bound=ModelResult)


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(1 << 24):  # large pieces seldom wait for the interpreter's lock
            digest.update(piece)
    return digest.hexdigest()


class Analysis(Generic[Result]):
    def __init__(self, task: Task, predictions: Predictions, options: Options) -> None:
        self.task, self.predictions, self.options = task, predictions, options
        self.classes, self.n, self.remarks = predictions.target.classes, predictions.n, predictions.remarks
        self.models = cast(list[Result], [task.result(task, m, self.classes, options) for m in predictions.models])
        self.paths = [origin.path for origin in predictions.origins if origin.path]
        self._stamps = {path: _stamp(path) for path in self.paths}
        rules = parse_requirements(options.require, task.metrics)
        self.outcomes = [
            judge(rule, *pair) for rule in rules for pair in zip(self.models, self.with_blanks, strict=True)
        ]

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
        vars(scored).update(ranked=[model.scored for model in self.ranked], scored=scored)
        return scored

    def alone(self, position: int) -> "Analysis":
        model = self.predictions.models[position]
        with_blanks = self.predictions.with_blanks[position : position + 1]
        alone = replace(self.predictions, models=(model,), with_blanks=with_blanks, n=model.sample.n)
        analysis: Analysis = Analysis(self.task, alone, self.options)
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

        return next(name for name in self.task.deciding if all(is_fair(model, name) for model in self.models))

    @cached_property
    def ranked(self) -> list[Result]:
        if not self.has_several:
            return self.models
        better = self.task.metrics[self.deciding_metric].better
        return sorted(self.models, key=lambda model: -better * (model.judged(self.deciding_metric).value or 0))

    @property
    def tested(self) -> list[Result]:
        """The models that are compared and checked, best first."""
        return self.ranked if len(self.models) <= MOST_TESTED else self.ranked[:TESTED_AMONG_MANY]

    @property
    def leader(self) -> Result:
        """The model that sections about one model describe."""
        return self.ranked[0]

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
        return [break_down(self.models, column, sample.n == self.n) for column in sample.segments]

    @cached_property
    def weaknesses(self) -> list[Weakness]:
        return find_weak(self.breakdowns, [self.models.index(model) for model in self.tested], self.leader)

    @cached_property
    def hashes(self) -> "Future[dict[Path, str]]":
        """SHA-256 of each file that is still as it was read. Computed in a thread, from the first time it is asked."""
        pool = ThreadPoolExecutor(1)
        unchanged = [path for path, stamp in self._stamps.items() if stamp and stamp == _stamp(path)]
        hashes = pool.submit(lambda: {path: _sha256(path) for path in unchanged})
        pool.shutdown(wait=False)
        return hashes
