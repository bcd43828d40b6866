"""What changed from a baseline: another model, or a result that was stored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from clfreport.data.errors import InputError, listed, quote
from clfreport.data.origins import Stored
from clfreport.data.predictions import Target
from clfreport.inputs.cells.spelling import fold, folded
from clfreport.results.comparison import Comparison, margin
from clfreport.results.model import ModelResult
from clfreport.stats import compare
from clfreport.stats.compare import Difference
from clfreport.stats.estimate import Confidence, Estimate
from clfreport.stats.intervals import holm
from clfreport.stats.metrics import COST


class Earlier(ABC):
    name: str
    n: int

    @abstractmethod
    def estimate(self, metric: str, of: str | None = None) -> Estimate:
        """`of` is a class."""

    def difference(self, model: ModelResult, metric: str, of: str | None = None) -> Difference:
        """The model's value, less this one's."""
        now, before = model.estimate(metric, of), self.estimate(metric, of)
        if now.value is None or before.value is None:
            return Difference(Estimate(None, reason=now.reason or f"for the baseline, {before.reason}"))
        if now.low is None or before.low is None:
            return Difference(Estimate(now.value - before.value))
        return compare.unpaired(now, before, Confidence(model.confidence.level))

    def is_paired(self, model: ModelResult) -> bool:
        return False


class EarlierModel(Earlier):
    def __init__(self, model: ModelResult) -> None:
        self.model, self.name, self.n = model, model.name, model.sample.n
        self._pair = cache(lambda other: Comparison(other, model))

    def estimate(self, metric: str, of: str | None = None) -> Estimate:
        return self.model.estimate(metric, of)

    def difference(self, model: ModelResult, metric: str, of: str | None = None) -> Difference:
        if of is not None or model[metric].low is None or self.model[metric].low is None:
            return super().difference(model, metric, of)
        return self._pair(model).difference(metric, {})

    def is_paired(self, model: ModelResult) -> bool:
        return model.sample is self.model.sample


def _read_estimate(stored: Mapping[str, Any]) -> Estimate:
    value, low, high = (None if stored[part] is None else float(stored[part]) for part in ("value", "low", "high"))
    return Estimate(value, low, high)


class EarlierResult(Earlier):
    """Of a result with several models, the one that its page was about."""

    def __init__(self, stored: Stored, like: ModelResult, target: Target) -> None:
        self.name, self._like, result = stored.name, like, stored.result
        try:
            self._check(result, target)
            self._level = Confidence(float(result["confidence_level"]))
            self._model = self._choose(result)
            self.n = int(self._model["n"])
            self._estimates = {
                (metric, of): _read_estimate(one)
                for of, found in {None: self._model["metrics"], **self._model["per_class"]}.items()
                for metric, one in found.items()
                if metric != COST or result.get("costs") == list(like.options.costs or ())
            }
        except InputError:
            raise
        except KeyError, TypeError, ValueError, AttributeError:
            raise InputError(f"The baseline {stored.name} is not a whole result. Store it again.") from None

    def _check(self, result: Mapping[str, Any], target: Target) -> None:
        if result["task"] != self._like.task.name or not folded(result["classes"]) & folded(target.classes):
            raise InputError(
                f"The baseline {self.name} is for another task, with the classes {listed(result['classes'], 6)}. "
                f"These are {listed(target.classes, 6)}."
            )
        if fold(result["positive"] or "") != fold(target.positive or ""):
            raise InputError(
                f"The baseline {self.name} detects {quote(result['positive'])}, and this model "
                f"{quote(target.positive)}. Set the positive option to match."
            )

    def _choose(self, result: Mapping[str, Any]) -> Mapping[str, Any]:
        def merit(model: Mapping[str, Any]) -> tuple[bool, list[float]]:
            ranking = ("roc_auc", "balanced_accuracy") if result["positive"] else ("accuracy",)  # as 0.1 ranked them
            return model["name"] == result.get("focus"), [model["metrics"][name]["value"] or 0 for name in ranking]

        return max(result["models"], key=merit)

    def estimate(self, metric: str, of: str | None = None) -> Estimate:
        found = self._estimates.get((metric, of), Estimate(None))
        if found.value is None:
            return Estimate(
                None, reason="the stored result does not have it" + (" at these costs" if metric == COST else "")
            )
        if found.low is None:
            return found
        value, scale = found.value, self._like.confidence.z / self._level.z
        return found.map(lambda end: value + scale * (end - value))


class Change:
    """The model in focus against its baseline. The first metric decides; the others' tests are Holm-adjusted."""

    def __init__(self, model: ModelResult, earlier: Earlier, names: Iterable[str]) -> None:
        self.model, self.earlier, self.paired = model, earlier, earlier.is_paired(model)
        found = {name: earlier.difference(model, name) for name in dict.fromkeys(names)}
        tested = {name: one.p for name, one in found.items() if one.p is not None and one.estimate.low is not None}
        adjusted = dict(zip(tested, holm(list(tested.values())), strict=True)) | dict(islice(tested.items(), 1))
        self.metrics = {name: replace(found[name], p_adjusted=p) for name, p in adjusted.items()}

    @property
    def deciding(self) -> str | None:
        return next(iter(self.metrics), None)

    def direction(self, metric: str) -> int:
        """+1 if it is clearly better, -1 if it is clearly worse, and otherwise 0."""
        found = self.metrics[metric]
        if found.p_adjusted is None or found.p_adjusted >= 1 - self.model.confidence.level:
            return 0
        return int(np.sign(found.estimate.parts[0])) * self.model.metrics[metric].better

    def is_negligible(self, metric: str) -> bool:
        return max(map(abs, self.metrics[metric].estimate.parts)) < margin(self.model, metric)
