"""One model's results."""

from functools import cached_property
from typing import Any

import numpy as np

from clfreport.arrays import Floats, Ints
from clfreport.inputs.predictions import Model
from clfreport.inputs.relation import extremes
from clfreport.options import Options
from clfreport.stats import decisions, losses, ranking, thresholds
from clfreport.stats.binary import Binary
from clfreport.stats.estimate import Estimate, Undefined, attempt
from clfreport.stats.metrics import BINARY, MULTICLASS, PER_CLASS, Metric
from clfreport.stats.multiclass import Multiclass
from clfreport.tally import Confusion, Counts, ScoreTally, effective_size

DEFAULT_THRESHOLDS = {"probability": 0.5, "logit": 0.0}


class ModelResult:
    metrics: dict[str, Metric]

    def __init__(self, model: Model, classes: tuple[str, ...], options: Options) -> None:
        self.model, self.name, self.classes, self.options = model, model.name, classes, options
        self.level = options.confidence_level
        self._estimates: dict[str, Estimate] = {}

    def __getitem__(self, metric: str) -> Estimate:
        if metric not in self._estimates:
            self._estimates[metric] = self.metrics[metric](self.evidence)
        return self._estimates[metric]

    def baseline(self, metric: str) -> float | None:
        return self.metrics[metric].no_skill(self.evidence)

    def on(self, model: Model) -> "ModelResult":
        """The same model, decided the same way, on other rows."""
        return type(self)(model, self.classes, self.options)

    @property
    def evidence(self) -> Any:
        raise NotImplementedError

    @property
    def predicted(self) -> Ints:
        assert self.model.predicted is not None
        return self.model.predicted

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.of(self.model.sample.truth, self.predicted, len(self.classes), self.model.sample.sizes)

    @property
    def probability_task(self) -> Binary:
        """The binary task whose probabilities are checked."""
        raise NotImplementedError

    @property
    def per_class(self) -> list[dict[str, Estimate]]:
        raise NotImplementedError

    def auc_influence(self) -> Floats:
        raise NotImplementedError

    def squared_errors(self) -> Floats:
        raise NotImplementedError


class MulticlassResult(ModelResult):
    metrics = MULTICLASS

    @cached_property
    def evidence(self) -> Multiclass:
        return Multiclass(self.model, self.confusion, self.level)

    @property
    def probability_task(self) -> Binary:
        return self.evidence.top_class

    @cached_property
    def per_class(self) -> list[dict[str, Estimate]]:
        return [{name: metric(one) for name, metric in PER_CLASS.items()} for one in self.evidence.per_class]

    @cached_property
    def weakest(self) -> list[int]:
        """The true classes by rising recall, the larger first on a tie."""
        counts = self.evidence.counts
        order = np.lexsort((-counts.positives, decisions.RECALL.of(counts)))
        return [int(code) for code in order if counts.positives[code]]

    @cached_property
    def confusions(self) -> list[tuple[int, int, float]]:
        """(actual, predicted, cases), the commonest first."""
        cells = self.confusion
        wrong = np.flatnonzero(cells.actual != cells.predicted)
        wrong = wrong[np.argsort(-cells.mass[wrong], kind="stable")]
        return list(zip(*(part[wrong].tolist() for part in (cells.actual, cells.predicted, cells.mass)), strict=True))

    def auc_influence(self) -> Floats:
        return self.evidence.auc_influences[0]

    def squared_errors(self) -> Floats:
        return self.evidence.squared_errors


class BinaryResult(ModelResult):
    metrics = BINARY

    def on(self, model: Model) -> "BinaryResult":
        result = BinaryResult(model, self.classes, self.options)
        result.decision = self.decision
        return result

    @cached_property
    def _tally(self) -> ScoreTally:
        model = self.model
        if model.scores is None:
            raise Undefined(model.no_scores)
        return ScoreTally.of(model.scores, model.sample.truth.view(bool), model.sample.sizes, str(model.kind))

    @cached_property
    def decision(self) -> tuple[float | None, str]:
        """The threshold in use, and where it came from: given, labels, default or youden."""
        if self.options.threshold is not None:
            return self.options.threshold, "given"
        if self.model.predicted is not None:
            return None, "labels"
        if self.model.kind in DEFAULT_THRESHOLDS:
            return DEFAULT_THRESHOLDS[self.model.kind], "default"
        steps = self._tally.steps
        step = thresholds.best_step(steps, thresholds.YOUDEN)
        return (0.0, "default") if step is None else (float(steps.threshold[step]), "youden")

    @cached_property
    def predicted(self) -> Ints:
        threshold = self.decision[0]
        if threshold is None or self.model.scores is None:
            return super().predicted
        return (self.model.scores >= threshold).view(np.int8)

    @cached_property
    def cut(self) -> float | None:
        """The threshold in use or, for the file's own labels, a round one that gives the same labels."""
        threshold, source = self.decision
        if threshold is not None:
            return thresholds.simplest(self._tally, threshold) if source == "youden" else threshold
        if (scores := self.model.scores) is None:
            return None
        lowest, _, _, highest = extremes(scores, self.predicted.view(bool))
        usual = DEFAULT_THRESHOLDS.get(str(self.model.kind), 0.0)
        if highest <= usual <= lowest:  # scikit-learn gives a score of exactly 0.5 to the negative class
            return usual
        return thresholds.simplest(self._tally, float(lowest)) if highest < lowest < np.inf else None

    @cached_property
    def evidence(self) -> Binary:
        counts, squares = (
            Counts(*map(float, c.at(1))) for c in (self.confusion.by_class, self.confusion.squares_by_class)
        )
        return Binary(counts, squares, self.level, lambda: self._tally, lambda: self.cut)

    @property
    def counts(self) -> Counts:
        return self.evidence.counts

    def cases(self, part: str) -> float:
        """The effective number of positives, negatives, flagged cases or the total."""
        return float(effective_size(getattr(self.counts, part), getattr(self.evidence.squares, part)))

    @property
    def probability_task(self) -> Binary:
        return self.evidence

    @cached_property
    def per_class(self) -> list[dict[str, Estimate]]:
        counts, squares = (Counts(*reversed(cells)) for cells in (self.counts, self.evidence.squares))
        negative = decisions.Decisions(counts, squares, self.level)
        other = {name: self[name] if name == "roc_auc" else metric(negative) for name, metric in PER_CLASS.items()}
        return [other, {name: self[name] for name in PER_CLASS}]

    @property
    def costs(self) -> thresholds.Costs | None:
        """A cost that is not given beside one that is counts as 1."""
        given = self.options.cost_false_positive, self.options.cost_false_negative
        return None if given == (None, None) else thresholds.Costs(*(1.0 if c is None else c for c in given))

    @cached_property
    def choices(self) -> dict[str, thresholds.Choice | None]:
        """Empty without scores for both classes. None stands for a target that no threshold meets."""
        if self["roc_auc"].value is None:
            return {}
        rules = [thresholds.BEST_F1, thresholds.YOUDEN]
        rules += [thresholds.lowest_cost(self.costs)] if self.costs else []
        rules += [thresholds.min_recall(self.options.min_recall)] if self.options.min_recall else []
        rules += [thresholds.min_precision(self.options.min_precision)] if self.options.min_precision else []
        return thresholds.choose(self.evidence.steps, rules, whole_cases=not self.options.weight)

    def deciding(self, counts: Counts) -> decisions.Decisions:
        """Other counts of the same cases, with each class's typical weight."""
        mass, square = self.counts, self.evidence.squares
        units = (square.positives / mass.positives, square.negatives / mass.negatives) * 2
        squares = Counts(*(cell * unit for cell, unit in zip(counts, units, strict=True)))
        return decisions.Decisions(counts, squares, self.level)

    def at_prevalence(self, prevalence: float) -> dict[str, Estimate]:
        def estimate(share: decisions.Share) -> Estimate:
            return self.evidence.simulate(lambda counts: share.of(decisions.at_prevalence(counts, prevalence)))

        return {"precision": attempt(estimate, decisions.PRECISION), "npv": attempt(estimate, decisions.NPV)}

    @property
    def auc_error_bound(self) -> float | None:
        """None unless scores were binned."""
        binned, scores = self.model.binned, self.model.scores
        if binned is None or scores is None or not binned.any() or self["roc_auc"].value is None:
            return None
        return ranking.tie_bound(self.evidence.steps, np.unique(scores[binned]))

    @cached_property
    def _influence(self) -> Floats:
        assert self.model.scores is not None
        return ranking.influence(self.model.scores, self.model.sample.truth, self.model.sample.sizes)

    def auc_influence(self) -> Floats:
        return self._influence

    def squared_errors(self) -> Floats:
        assert self.model.scores is not None
        return losses.squared_error(self.model.scores, self.model.sample.truth.view(bool), str(self.model.kind))  # type: ignore[arg-type]
