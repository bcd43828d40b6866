"""One model's results on two classes."""

import math
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from clfreport.data import wording
from clfreport.data.arrays import Floats, Ints, span_of
from clfreport.data.errors import InputError
from clfreport.data.options import DEFAULT_THRESHOLDS, ScoreKind
from clfreport.data.predictions import Model
from clfreport.data.structure import Clusters
from clfreport.results.model import Candidate, ModelResult, Source, Threshold
from clfreport.stats import decisions, losses, ranking, thresholds
from clfreport.stats.binary import Binary
from clfreport.stats.decisions import Decisions
from clfreport.stats.estimate import Confidence, Estimate, Undefined
from clfreport.stats.influence import Cells
from clfreport.stats.metrics import PER_CLASS
from clfreport.stats.steps import Scored, ScoreTally
from clfreport.stats.tally import Counts, cells_of, effective_size
from clfreport.stats.thresholds import Aim

MATERIAL_SAVING = 0.01
RESTS_ON = {
    "recall": ["positives"],
    "specificity": ["negatives"],
    "false_positive_rate": ["negatives"],
    "precision": ["flagged"],
    "roc_auc": ["positives", "negatives"],
}


class BinaryResult(ModelResult):
    def on(self, model: Model) -> Self:
        result = super().on(model)
        vars(result)["threshold"] = self.threshold
        return result

    @cached_property
    def _rows(self) -> Scored:
        model = self.model
        if model.scores is None or model.kind is None:
            raise Undefined(model.no_scores)
        return Scored(model.scores, model.sample.truth.view(bool), model.sample.sizes, model.kind)

    @cached_property
    def _scores(self) -> ScoreTally:
        """Without the rows that have no score. The threshold may depend on it, so it cannot come from `scored`."""
        if self.model.unscored is None:
            return self._rows.tally
        rows, kept = self._rows, ~self.model.unscored
        return Scored(rows.scores[kept], rows.is_positive[kept], rows.sizes and rows.sizes.take(kept), rows.kind).tally

    @cached_property
    def threshold(self) -> Threshold:
        if self.options.threshold is not None:
            return Threshold(self.options.threshold, Source.GIVEN)
        if self.model.predicted is not None:
            return Threshold(None, Source.LABELS)
        if (usual := self.model.usual_threshold) is not None:
            return Threshold(usual, Source.DEFAULT)
        steps = self._scores.steps
        step = thresholds.best_step(steps, thresholds.YOUDEN)
        if step is None:
            return Threshold(0.0, Source.DEFAULT)
        return Threshold(float(steps.threshold[step]), Source.CHOSEN_HERE)

    @cached_property
    def predicted(self) -> Ints:
        if self.threshold.value is None or self.model.scores is None:
            return super().predicted
        flagged = (self.model.scores >= self.threshold.value).view(np.int8)
        return flagged if self.model.unscored is None else np.where(self.model.unscored, np.int8(2), flagged)

    def _worst_scores(self, scores: Floats) -> Floats:
        return np.where(self.sample.truth, scores.min(), scores.max())

    def sureness(self, rows: Ints, scores: Floats) -> Floats:
        """The probability of the class that it gave or, for other scores, the distance from the threshold."""
        flagged = self.predicted[rows] == 1
        if self.model.kind is ScoreKind.RANKING:
            return abs(scores - (self.cut if self.cut is not None else np.nanmedian(self._rows.scores)))
        shares = losses.probabilities(scores, self._rows.kind)
        return np.where(flagged, shares, 1 - shares)

    def tuned(self) -> Self:
        if self.model.tuning is not None:
            tuning = type(self)(self.task, self.model.tuning, self.classes, self.options).scored
            cut = tuning._best_threshold(self.aims)
            if cut is None:  # flagging nothing is best
                cut = math.floor(max(np.nanmax(self._rows.scores), tuning._rows.scores.max())) + 1
            vars(self)["threshold"] = Threshold(cut, Source.TUNED)
        return self

    def _best_threshold(self, aims: Mapping[Aim, float]) -> float | None:
        """Among those that meet every target: the cheapest, or else the best for the first target, or for F1."""
        if not self.has("roc_auc"):
            raise InputError(
                "The tune_on rows need both classes, with scores, to choose a threshold. Give it more rows."
            )
        steps, rule = self.evidence.steps, next((aim.rule(goal) for aim, goal in aims.items()), thresholds.BEST_F1)
        met = [aim.is_met(steps.counts(slice(None)), goal) for aim, goal in aims.items()]
        if self.costs:
            steps, rule = self.evidence.priced.steps, thresholds.lowest_cost(self.costs)
        step = thresholds.best_step(steps, rule, np.all(met, axis=0) if met else None)
        if step is None:
            names = wording.joined([aim.id for aim in aims])
            raise InputError(f"No threshold meets {names} on the tune_on rows. Relax that, or improve the model.")
        return None if step < 0 else float(steps.threshold[step])

    @property
    def aims(self) -> Mapping[Aim, float]:
        goals = {aim: getattr(self.options, aim.id) for aim in thresholds.AIMS}
        cases = self.sample.sizes.mass.sum() if self.sample.sizes else self.sample.n
        return {aim: goal if goal <= 1 else min(1, goal / cases) for aim, goal in goals.items() if goal}

    def simplest(self, threshold: float) -> float:
        return thresholds.simplest_above(self._scores.highest_under(threshold), threshold)

    @cached_property
    def cut(self) -> float | None:
        """The threshold in use or, for the file's own labels, a round one that gives the same labels."""
        value, source = self.threshold
        if value is not None:
            return self.simplest(value) if source is Source.CHOSEN_HERE else value
        if self.scored is not self:
            return self.scored.cut
        if self.model.scores is None:
            return None
        flagged = self.predicted.view(bool)
        lowest, highest = span_of(self.model.scores, flagged).low, span_of(self.model.scores, ~flagged).high
        usual = DEFAULT_THRESHOLDS.get(self.model.kind, 0.0)
        if highest <= usual <= lowest:  # scikit-learn gives a score of exactly 0.5 to the negative class
            return usual
        return self.simplest(float(lowest)) if highest < lowest < np.inf else None

    @cached_property
    def evidence(self) -> Binary:
        counts, squares = self.confusion.by_class.one(1), self.confusion.squares_by_class.one(1)
        sample = self.sample
        rest = self._cells, lambda: self._rows, lambda: self.cut
        return Binary(counts, squares, self.confidence, sample.clusters, *rest, sample.prices, sample.sizes)

    def _cells(self, clusters: Clusters, code: int = 1) -> Cells:
        return Cells(cells_of(self.sample.truth, self.predicted, code, 2), clusters)

    @property
    def counts(self) -> Counts[float]:
        return self.evidence.counts

    def cases(self, part: str) -> float:
        """The effective number of positives, negatives, flagged cases or the total."""
        size = effective_size(getattr(self.counts, part), getattr(self.evidence.squares, part))
        return size / self.sample.structure.repeats

    def cases_behind(self, metric: str) -> float:
        return min(map(self.cases, RESTS_ON.get(metric, ["total"])))

    @cached_property
    def per_class(self) -> list[dict[str, Estimate]]:
        counts, squares = self.confusion.by_class.one(0), self.confusion.squares_by_class.one(0)
        negative = Decisions(counts, squares, self.confidence, self.sample.clusters, partial(self._cells, code=0))
        other = {name: self[name] if name == "roc_auc" else PER_CLASS[name].statistic(negative) for name in PER_CLASS}
        return [other, {name: self[name] for name in PER_CLASS}]

    @cached_property
    def choices(self) -> Mapping[str, Candidate | None]:
        """Empty without scores for both classes. None stands for a target that no threshold meets."""
        if self.scored is not self:
            return self.scored.choices
        if not self.has("roc_auc"):
            return {}
        rules = [thresholds.BEST_F1, thresholds.YOUDEN]
        rules += [thresholds.lowest_cost(self.costs)] if self.costs else []
        rules += [aim.rule(goal) for aim, goal in self.aims.items()]
        chosen = thresholds.choose(self.evidence, self.evidence.priced, rules, self.has_whole_cases)
        return {rule: self._candidate(one) if one else None for rule, one in chosen.items()}

    def _candidate(self, choice: thresholds.Choice) -> Candidate:
        threshold, priced = choice.threshold, choice.cross_fitted_priced
        cost = self.costs.of(priced) / self.counts.total if self.costs else None
        fitted = self.deciding(choice.cross_fitted, threshold)
        return Candidate(threshold, self.simplest(threshold), choice.counts, fitted, cost, priced)

    @cached_property
    def assured(self) -> Mapping[str, Candidate | None]:
        """For each target, a threshold that will meet it on new cases, or None if these cases cannot show one."""
        if self.scored is not self:
            return self.scored.assured
        found: dict[str, Candidate | None] = {}
        for aim, goal in self.aims.items():
            if self.choices:
                steps = self.evidence.steps
                step = aim.assure(steps, goal, Confidence(self.confidence.level, self._widest_effect))
                found[aim.id] = None if step is None else self._at(float(steps.threshold[step]))
        return found

    def _at(self, threshold: float) -> Candidate:
        counts = Counts(*map(float, self.evidence.scores.counts(threshold)))
        return Candidate(threshold, self.simplest(threshold), counts, self.deciding(counts, threshold))

    @property
    def _widest_effect(self) -> float:
        return max(self.design_effect("recall"), self.design_effect("specificity"))

    def clearness(self, prices: tuple[Any, Any], new: Counts, old: Counts, of: Decisions | None = None) -> Any:
        """By how many standard errors some decisions cost less than others. They are counted as `of` counts."""
        of = of or self.evidence
        mass, square, effect = of.counts, of.squares, self._widest_effect
        units = effect * square.negatives / (mass.negatives or 1), effect * square.positives / (mass.positives or 1)
        is_apart = old is mass and self.cut is None and 0 < new.flagged < new.total
        return thresholds.clearness(prices, new, old, units, nested=not is_apart)

    def cost_at(self, thresholds: ArrayLike) -> Any:
        """For each case."""
        assert self.costs
        tally = self.evidence.scores if self.sample.prices is None else self._priced_scores
        return self.costs.of(tally.counts(thresholds)) / self.counts.total

    @cached_property
    def _priced_scores(self) -> ScoreTally:
        return self.evidence.priced.rows().tally

    @cached_property
    def saving(self) -> float:
        """What the cheapest threshold saves on new cases, if that is clear of chance and beats having no model."""
        if self.scored is not self:
            return self.scored.saving
        choice, costs = self.choices.get("lowest_cost"), self.costs
        if not choice or not choice.cross_fitted_priced or not costs:
            return 0
        new, now = choice.cross_fitted_priced, self.evidence.priced
        saved, rivals = (
            costs.of(now.counts) - costs.of(new),
            [now.counts, *thresholds.without_a_model(now.counts).values()],
        )
        is_clear = all(self.clearness(costs, new, rival, now) > self.confidence.z for rival in rivals)
        return saved if is_clear and saved > MATERIAL_SAVING * costs.of(now.counts) else 0

    @property
    def costs_more_than_none(self) -> bool:
        costs, now = self.costs, self.evidence.priced
        if not costs or not self.has("balanced_accuracy"):
            return False
        lazy = thresholds.without_a_model(now.counts).values()
        return any(self.clearness(costs, new, now.counts, now) > self.confidence.z for new in lazy)

    @cached_property
    def has_better_f1(self) -> bool:
        """At another threshold. F1 rises when a catch is priced at 1 - F1/2 and a false alarm at F1/2."""
        choice = self.choices.get("best_f1")
        if not choice or self.scored is not self:
            return False
        new = choice.cross_fitted.counts
        half = float(decisions.f1_of(new)) / 2
        is_material = 2 * half > decisions.f1_of(self.counts) + 0.01
        return bool(is_material and self.clearness((half, 1 - half), new, self.counts) > self.confidence.z)

    def deciding(self, counts: Counts, threshold: float) -> Decisions:
        return self.evidence.near(threshold, counts)

    def at_prevalence(self, prevalence: float) -> dict[str, Estimate]:
        def estimate(share: decisions.Share) -> Estimate:
            return decisions.drawn(lambda counts: share.of(decisions.at_prevalence(counts, prevalence)))(self.evidence)

        return {"precision": estimate(decisions.PRECISION), "npv": estimate(decisions.NPV)}

    @cached_property
    def auc_error_bound(self) -> float | None:
        """None unless scores were binned."""
        binned, scores = self.model.binned, self.model.scores
        if binned is None or scores is None or not binned.any() or not self.has("roc_auc"):
            return None
        return ranking.tie_bound(self._scores.steps, np.unique(scores[binned]))
