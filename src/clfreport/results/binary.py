"""One model's results on two classes."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from clfreport.data.arrays import Floats, Ints, span_of
from clfreport.data.options import DEFAULT_THRESHOLDS
from clfreport.data.predictions import Model
from clfreport.data.structure import Clusters
from clfreport.results.model import Candidate, ModelResult, Source, Threshold
from clfreport.stats import assurance, decisions, ranking, thresholds
from clfreport.stats.binary import Binary
from clfreport.stats.decisions import Decisions
from clfreport.stats.estimate import Confidence, Estimate, Undefined
from clfreport.stats.influence import Cells
from clfreport.stats.metrics import PER_CLASS
from clfreport.stats.steps import Scored, ScoreTally
from clfreport.stats.tally import Counts, cells_of, effective_size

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
        if self.model.kind in DEFAULT_THRESHOLDS:
            return Threshold(DEFAULT_THRESHOLDS[self.model.kind], Source.DEFAULT)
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
        return Binary(
            counts, squares, self.confidence, self.sample.clusters, self._cells, lambda: self._rows, lambda: self.cut
        )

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
        rules += [thresholds.min_recall(self.options.min_recall)] if self.options.min_recall else []
        rules += [thresholds.min_precision(self.options.min_precision)] if self.options.min_precision else []
        chosen = thresholds.choose(self.evidence, rules, self.has_whole_cases)
        return {
            rule: Candidate(
                one.threshold, self.simplest(one.threshold), one.counts, self.deciding(one.cross_fitted, one.threshold)
            )
            if one
            else None
            for rule, one in chosen.items()
        }

    @cached_property
    def assured(self) -> Mapping[str, Candidate | None]:
        """For each target, a threshold that will meet it on new cases, or None if these cases cannot show one."""
        if self.scored is not self:
            return self.scored.assured
        found: dict[str, Candidate | None] = {}
        for name, find in {"recall": assurance.for_recall, "precision": assurance.for_precision}.items():
            if f"min_{name}" in self.choices:
                steps, confidence = self.evidence.steps, Confidence(self.confidence.level, self._widest_effect)
                step = find(steps, getattr(self.options, f"min_{name}"), confidence)
                found[f"min_{name}"] = None if step is None else self._at(float(steps.threshold[step]))
        return found

    def _at(self, threshold: float) -> Candidate:
        counts = Counts(*map(float, self.evidence.scores.counts(threshold)))
        return Candidate(threshold, self.simplest(threshold), counts, self.deciding(counts, threshold))

    @property
    def _widest_effect(self) -> float:
        return max(self.design_effect("recall"), self.design_effect("specificity"))

    def clearness(self, prices: tuple[Any, Any], new: Counts, old: Counts) -> Any:
        """By how many standard errors some decisions cost less than others."""
        mass, square, effect = self.counts, self.evidence.squares, self._widest_effect
        units = effect * square.negatives / mass.negatives, effect * square.positives / mass.positives
        is_apart = old is self.counts and self.cut is None and 0 < new.flagged < new.total
        return thresholds.clearness(prices, new, old, units, nested=not is_apart)

    @cached_property
    def saving(self) -> float:
        """What the cheapest threshold saves on new cases, if that is clear of chance and beats having no model."""
        if self.scored is not self:
            return self.scored.saving
        choice, costs = self.choices.get("lowest_cost"), self.costs
        if not choice or not costs:
            return 0
        new, rivals = choice.cross_fitted.counts, [self.counts, *thresholds.without_a_model(self.counts).values()]
        saved = costs.of(self.counts) - costs.of(new)
        is_clear = all(self.clearness(costs, new, rival) > self.confidence.z for rival in rivals)
        return saved if is_clear and saved > MATERIAL_SAVING * costs.of(self.counts) else 0

    @property
    def costs_more_than_none(self) -> bool:
        costs, lazy = self.costs, thresholds.without_a_model(self.counts).values()
        if not costs or not self.has("balanced_accuracy"):
            return False
        return any(self.clearness(costs, new, self.counts) > self.confidence.z for new in lazy)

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
