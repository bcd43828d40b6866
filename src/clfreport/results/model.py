"""What every model's results have."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import StrEnum
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from clfreport.data.arrays import Bools, Floats, Index, Ints
from clfreport.data.options import Options
from clfreport.data.predictions import Model, Sample
from clfreport.results.task import Task
from clfreport.stats.binary import Binary
from clfreport.stats.decisions import Decisions
from clfreport.stats.estimate import Confidence, Estimate
from clfreport.stats.multiclass import Multiclass
from clfreport.stats.multilabel import Multilabel
from clfreport.stats.tally import Confusion, Counts
from clfreport.stats.thresholds import Aim, Costs
lazy from clfreport.results.folds import Folds

MATERIAL_SKILL, REAL_SKILL = 0.02, 0.15  # above guessing


class Source(StrEnum):
    GIVEN = "given"
    LABELS = "labels"
    DEFAULT = "default"
    CHOSEN_HERE = "youden"
    TUNED = "tuned"


class Threshold(NamedTuple):
    value: float | None
    source: Source | None


class Candidate(NamedTuple):
    """The threshold that a rule chooses."""

    threshold: float  # infinite to flag nothing
    rounded: float  # the shortest number that flags the same cases
    counts: Counts[float]
    cross_fitted: Decisions
    cross_fitted_cost: float | None = None  # for each case
    cross_fitted_priced: Counts[float] | None = None


def costs_in(options: Options) -> Costs | None:
    """Where a cost is a column, the rows carry the prices and these are 1."""
    if not options.costs:
        return None
    alarm, miss = options.costs
    return Costs(1, 1) if isinstance(alarm, str) or isinstance(miss, str) else Costs(alarm, miss)


class ModelResult(ABC):
    def __init__(self, task: Task, model: Model, classes: tuple[str, ...], options: Options) -> None:
        self.task, self.model, self.classes, self.options = task, model, classes, options
        self.name, self.metrics, self.sample = model.name, task.metrics, model.sample
        # If it is not known which rows are the same case, they are taken to be copies.
        structure = model.sample.structure
        self.confidence = Confidence(options.confidence_level, 1 if structure.is_linked else structure.repeats)
        self._estimates: dict[str, Estimate] = {}
        self.design_effect, self.baseline = cache(self._design_effect), cache(self._baseline)

    @property
    @abstractmethod
    def evidence(self) -> Binary | Multiclass | Multilabel: ...

    @property
    @abstractmethod
    def per_class(self) -> list[dict[str, Estimate]]: ...

    def __getitem__(self, metric: str) -> Estimate:
        if metric not in self._estimates:
            self._estimates[metric] = self.metrics[metric].statistic(self.behind(metric).evidence)
        return self._estimates[metric]

    @cached_property
    def scored(self) -> Self:
        """The results on the cases that have a score. All that needs scores is computed from these."""
        unscored = self.model.unscored
        if unscored is None or not unscored.any():
            return self
        if unscored.all():
            return self.on(replace(self.model, predicted=self.predicted, scores=None, kind=None, unscored=None))
        return self.part(~unscored)

    @cached_property
    def folds(self) -> Folds | None:
        return Folds(self, self.sample.folds) if self.sample.folds else None

    def judged(self, metric: str) -> Estimate:
        """What the verdict goes by: the pooled figure, but for an AUC whose folds disagree, their mean."""
        if metric == self.task.auc and self.folds and self.folds.disagree:
            return self.folds.mean(metric)
        return self[metric]

    def estimate(self, metric: str, of: str | None = None) -> Estimate:
        """Of the whole model, or of one class."""
        return self.judged(metric) if of is None else self.per_class[self.classes.index(of)][metric]

    def behind(self, metric: str) -> Self:
        return self.scored if self.metrics[metric].needs_scores else self

    def _design_effect(self, metric: str) -> float:
        return self.metrics[metric].statistic.confidence(self.behind(metric).evidence).design_effect

    @property
    def unanswered(self) -> float:
        """The cases that got no answer, whatever their weight."""
        return self.sample.cases(self.predicted == len(self.classes)) if self.confusion.unanswered else 0

    @abstractmethod
    def _worst_scores(self, scores: Floats) -> Floats:
        """For each row, scores as wrong as any that the model gave."""

    def at_worst(self) -> Self:
        """The results if each missing score had been as wrong as can be."""
        model = self.model
        if model.scores is None or self.scored is self or self.scored.model.scores is None:
            return self
        scores = np.where(np.isnan(model.scores), self._worst_scores(self.scored.model.scores), model.scores)
        # No answer becomes some wrong class.
        predicted = np.where(self.predicted == len(self.classes), self.sample.truth == 0, self.predicted).astype(
            self.predicted.dtype
        )
        return self.on(replace(model, scores=scores, predicted=predicted, unscored=None))

    def has(self, metric: str) -> bool:
        return self[metric].value is not None

    def _baseline(self, metric: str) -> float | None:
        no_skill = self.metrics[metric].baseline
        return float(no_skill(self.behind(metric).evidence)) if no_skill else None

    def on(self, model: Model) -> Self:
        """The same model, decided the same way, on other rows."""
        return type(self)(self.task, model, self.classes, self.options)

    def part(self, rows: Index, sample: Sample | None = None) -> Self:
        return self.on(self.model.take(rows, sample or self.sample.take(rows)))

    @property
    def predicted(self) -> Ints:
        assert self.model.predicted is not None
        return self.model.predicted

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.of(self.sample.truth, self.predicted, len(self.classes), self.sample.sizes)

    @property
    def by_class(self) -> Counts[Floats]:
        return self.confusion.by_class

    def cells(self) -> Iterator[tuple[str, str | None, float]]:
        """The confusion matrix's rows, columns and counts. None stands for no answer."""
        cells, said = self.confusion, (*self.classes, None)
        for actual, predicted, mass in zip(cells.actual, cells.predicted, cells.mass, strict=True):
            yield self.classes[actual], said[predicted], mass

    @property
    def kinds(self) -> Ints:
        """Each row's kind of case, of which some are harder than others."""
        return self.sample.truth

    def mistakes(self, truth: int | None, predicted: int | None) -> Bools:
        """The rows that it got wrong, perhaps of one true class or with one prediction."""
        rows = self.predicted != self.sample.truth
        rows &= True if truth is None else self.sample.truth == truth
        return rows & (True if predicted is None else self.predicted == predicted)

    def answers_at(self, rows: Ints) -> tuple[list[Any], list[Any]]:
        """The truth and the prediction, by name."""
        names = np.array([*self.classes, None], object)
        return list(names[self.sample.truth[rows]]), list(names[self.predicted[rows]])

    @abstractmethod
    def sureness(self, rows: Ints, scores: Floats) -> Floats:
        """How confident it was of its answer, given the scores of those rows."""

    @property
    def has_whole_cases(self) -> bool:
        return not self.options.weight and self.sample.structure.repeats == 1

    def cases_behind(self, metric: str) -> float:
        """The effective number of cases that a metric rests on."""
        return self.confusion.size / self.sample.structure.repeats

    @property
    def costs(self) -> Costs | None:
        return costs_in(self.options)

    @cached_property
    def _skill(self) -> tuple[Estimate, float]:
        """And what guessing gets. A threshold that was chosen on these rows would flatter the decisions."""
        name = self.task.auc if self.threshold.source is Source.CHOSEN_HERE else "balanced_accuracy"
        return self.judged(name), self.baseline(name) or 0

    @property
    def beats_guessing(self) -> bool:
        found, chance = self._skill
        return (found.low or 0) > chance and (found.value or 0) >= chance + MATERIAL_SKILL

    @property
    def ranks_well(self) -> bool:
        """Whether some other threshold would beat guessing, if this one does not."""
        return self.could_move and (self.judged(self.task.auc).low or 0) > 0.5 + MATERIAL_SKILL

    @property
    def is_useless(self) -> bool:
        """Not clearly better than guessing, on enough cases that real skill would have shown."""
        found, chance = self._skill
        best = (self.judged(self.task.auc).high or 0) if self.could_move else 0
        could_be_good = found.high is None or found.high > chance + REAL_SKILL or best > 0.5 + 1.5 * REAL_SKILL
        return chance < 1 and not self.beats_guessing and not self.ranks_well and not could_be_good

    # A task that has no threshold keeps these defaults.

    def tuned(self) -> Self:
        """With the threshold that the `tune_on` rows choose."""
        return self

    @property
    def aims(self) -> Mapping[Aim, float]:
        """The targets that options set for a threshold, each as a share."""
        return {}

    @property
    def could_move(self) -> bool:
        """Whether it has a threshold that could be moved."""
        return bool(self.choices)

    @property
    def assured(self) -> Mapping[str, Candidate | None]:
        return {}

    @property
    def saving(self) -> float:
        return 0

    @property
    def costs_more_than_none(self) -> bool:
        return False

    @property
    def threshold(self) -> Threshold:
        return Threshold(None, None)

    @property
    def cut(self) -> float | None:
        return None

    @property
    def choices(self) -> Mapping[str, Candidate | None]:
        return {}

    @property
    def auc_error_bound(self) -> float | None:
        return None

    @property
    def label_choices(self) -> Mapping[str, Candidate]:
        return {}

    def at_prevalence(self, prevalence: float) -> dict[str, Estimate]:
        return {}
