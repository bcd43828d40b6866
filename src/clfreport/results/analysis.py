"""All the results for one set of predictions."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from clfreport.inputs.predictions import Predictions
from clfreport.options import Options
from clfreport.results.comparison import Comparison, compare_all, deciding_metric
from clfreport.results.model import BinaryResult, ModelResult, MulticlassResult
from clfreport.results.requirements import Outcome, Requirement
from clfreport.results.segments import Breakdown, Weakness, break_down, find_weak


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(1 << 24):  # large pieces seldom wait for the interpreter's lock
            digest.update(piece)
    return digest.hexdigest()


class Analysis:
    def __init__(self, predictions: Predictions, options: Options, requirements: list[Requirement]) -> None:
        self.predictions, self.options, self.log = predictions, options, predictions.log
        self.classes, self.is_binary, self.n = predictions.classes, predictions.is_binary, predictions.n
        kind = BinaryResult if self.is_binary else MulticlassResult
        self.models: list[ModelResult] = [kind(model, self.classes, options) for model in predictions.models]
        self.paths = [origin.path for origin in self.log.origins if origin.path]
        self._stamps = {path: _stamp(path) for path in self.paths}
        self._requirements = requirements
        self.outcomes = [Outcome(rule, m.name, rule.estimate(m)) for rule in requirements for m in self.models]

    def alone(self, position: int) -> "Analysis":
        model = self.predictions.models[position]
        analysis = Analysis(
            replace(self.predictions, models=(model,), n=model.sample.n), self.options, self._requirements
        )
        analysis._stamps = self._stamps
        return analysis

    @property
    def has_several(self) -> bool:
        return len(self.models) > 1

    @property
    def rows_left_out(self) -> int:
        return sum(self.log.left_out.values())

    @cached_property
    def deciding_metric(self) -> str:
        return deciding_metric(self.models)

    @cached_property
    def ranked(self) -> list[ModelResult]:
        if not self.has_several:
            return self.models
        return sorted(self.models, key=lambda model: -(model[self.deciding_metric].value or 0))

    @property
    def leader(self) -> ModelResult:
        """The model that sections about one model describe."""
        return self.ranked[0]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return compare_all(self.models)

    def comparison(self, a: ModelResult, b: ModelResult) -> Comparison:
        return next(pair for pair in self.comparisons if {pair.a, pair.b} == {a, b})

    @cached_property
    def breakdowns(self) -> list[Breakdown]:
        sample = self.models[0].model.sample
        return [break_down(self.models, column, sample.n == self.n) for column in sample.segments]

    @cached_property
    def weaknesses(self) -> list[Weakness]:
        return find_weak(self.breakdowns, self.models)

    @cached_property
    def hashes(self) -> "Future[dict[Path, str]]":
        """SHA-256 of each file that is still as it was read. Computed in a thread, from the first time it is asked."""
        pool = ThreadPoolExecutor(1)
        hashes = pool.submit(
            lambda: {p: _sha256(p) for p, stamp in self._stamps.items() if stamp and stamp == _stamp(p)}
        )
        pool.shutdown(wait=False)
        return hashes
