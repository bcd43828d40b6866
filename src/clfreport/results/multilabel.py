"""One model's results where a case has several labels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from clfreport.data.arrays import Bools, Floats, Ints, span_of
from clfreport.data.options import DEFAULT_THRESHOLDS, Options, ScoreKind
from clfreport.data.predictions import Model
from clfreport.data.sets import Sparse, sizes_of
from clfreport.results.model import Candidate, Source, Threshold
from clfreport.results.multiclass import ByClassResult, Mistake
from clfreport.results.slice_rates import MOST_CLASSES
from clfreport.results.task import Task
from clfreport.stats import multilabel, thresholds
from clfreport.stats.decisions import f1_of
from clfreport.stats.estimate import Estimate
from clfreport.stats.intervals import ratio
from clfreport.stats.metrics import PARTLY_KNOWN, PER_CLASS
from clfreport.stats.multiclass import Multiclass
from clfreport.stats.multilabel import Multilabel
from clfreport.stats.tally import Counts

FEWEST_TO_TUNE = 10  # cases with a label, and without it
MATERIAL_GAIN = 0.01
NEVER_KNOWN = Estimate(None, reason="this label is known for no case")


def names_in(labels: Sparse, classes: tuple[str, ...]) -> list[list[str]]:
    return [[classes[code] for code in sorted(codes)] for codes in labels.tolil().rows]


class MultilabelResult(ByClassResult):
    def __init__(self, task: Task, model: Model, classes: tuple[str, ...], options: Options) -> None:
        self.has_unknown = multilabel.unknown_in(model.sample) is not None
        if self.has_unknown:  # so that every table and tile that names these metrics says what they cover
            headline = {**task.headline, "accuracy": "flattered: known labels only"}
            task = replace(task, metrics={**task.metrics, **PARTLY_KNOWN}, headline=headline)
        super().__init__(task, model, classes, options)

    @cached_property
    def evidence(self) -> Multilabel:
        return Multilabel(self.model, Multiclass(self.model, self.confusion, self.confidence))

    @property
    def by_class(self) -> Counts[Floats]:
        return self.evidence.counts

    @cached_property
    def per_class(self) -> list[dict[str, Estimate]]:
        found = super().per_class
        for code in self.never_known:
            found[code] = dict.fromkeys(PER_CLASS, NEVER_KNOWN)
        return found

    @property
    def row_cases(self) -> Floats:
        """How many cases each row stands for, whatever their weight."""
        return self.sample.sizes.cases if self.sample.sizes else np.ones(len(self.sample.truth))

    @cached_property
    def unknown_cases(self) -> Floats:
        """For each label, whatever their weight."""
        unknown = self.evidence.unknown
        return np.zeros(len(self.classes)) if unknown is None else self.row_cases @ unknown

    @property
    def never_known(self) -> list[int]:
        return np.flatnonzero(self.by_class.total == 0).tolist()

    @property
    def known_only_where_true(self) -> list[int]:
        """The labels whose false alarms would all go unseen."""
        c = self.by_class
        return np.flatnonzero((self.unknown_cases > 0) & (c.positives > 0) & (c.negatives == 0)).tolist()

    def cells(self) -> Iterator[tuple[str, str | None, float]]:
        for code, label in enumerate(self.classes):
            for cell in Counts._fields[:4]:
                yield label, cell, getattr(self.by_class, cell)[code]

    def cases_behind(self, metric: str) -> float:
        rows = super().cases_behind(metric)
        if metric != "f1_micro" or not self.has(metric):
            return rows
        size = self.evidence.size(self[metric].parts[0], multilabel.MICRO_F1.influence(self.evidence))
        return size / self.sample.structure.repeats

    def _worst_scores(self, scores: Floats) -> Floats:
        return np.where(self.evidence.true.T.toarray(), scores.min(), scores.max())

    @property
    def cut(self) -> float | None:
        """If all the labels share one."""
        cuts = self.model.cuts
        return float(cuts[0]) if cuts is not None and (cuts == cuts[0]).all() else None

    @property
    def threshold(self) -> Threshold:
        if self.model.cuts is None:
            return Threshold(None, Source.LABELS)
        if self.options.tune_on:
            return Threshold(self.cut, Source.TUNED)
        return Threshold(self.cut, Source.DEFAULT if self.options.threshold is None else Source.GIVEN)

    def on(self, model: Model) -> Self:
        cuts = self.model.cuts
        if cuts is not None and model.scores is not None and model.cuts is not cuts:
            model = model.cut_at(cuts)
        return super().on(model)

    def tuned(self) -> Self:
        if self.model.tuning is None:
            return self
        chosen, usual = self.on(self.model.tuning).label_choices, DEFAULT_THRESHOLDS.get(self.model.kind, 0.0)
        cuts = np.array([chosen[label].threshold if label in chosen else usual for label in self.classes])
        return type(self)(self.task, self.model.cut_at(cuts), self.classes, self.options)

    @property
    def kinds(self) -> Ints:
        if not self.has_unknown:
            return sizes_of(self.evidence.true)
        # A row with few or easy labels known is easily matched, which must not make the other rows look weak.
        return (self._chance_of_match() * MOST_CLASSES).astype(int).clip(max=MOST_CLASSES - 1)

    def _chance_of_match(self) -> Floats:
        """For each row, if each of its known labels were right as often as that label usually is."""
        c = self.by_class
        shares = np.nan_to_num([ratio(c.tp, c.positives), ratio(c.tn, c.negatives)], nan=1)
        if_true, if_false = np.log(shares.clip(min=1e-9))
        return np.exp(self.evidence.by_row(Counts(tp=if_true, fp=if_false, fn=if_true, tn=if_false)))

    def mistakes(self, truth: int | None, predicted: int | None) -> Bools:
        """Narrowed to the rows where one label was missed, or falsely given."""
        rows, e = self.predicted != 0, self.evidence
        for code, labels in ((truth, e.true), (predicted, e.given)):
            if code is not None:
                rows &= (labels - e.hits) @ (np.arange(len(self.classes)) == code) > 0
        return rows

    def answers_at(self, rows: Ints) -> tuple[list[Any], list[Any]]:
        return names_in(self.evidence.true[rows], self.classes), names_in(self.evidence.given[rows], self.classes)

    def sureness(self, rows: Ints, scores: Floats) -> Floats:
        """Of its most confident wrong label."""
        wrong = (self.evidence.given - self.evidence.true)[rows].tocoo()
        own = scores[wrong.col, wrong.row]
        against = 1 - own if self.model.kind is ScoreKind.PROBABILITY else -own
        found = np.full(len(rows), np.nan)
        np.fmax.at(found, wrong.row, np.where(wrong.data > 0, own, against))
        return found

    @property
    def could_move(self) -> bool:
        return self.has(self.task.auc)

    @cached_property
    def weakest(self) -> list[int]:
        """The labels that are true or predicted, by rising F1; on a tie, the one with more errors first."""
        c = self.by_class
        return [int(code) for code in np.lexsort((-c.fn - c.fp, f1_of(c))) if c.positives[code] + c.fp[code]]

    @cached_property
    def swaps(self) -> list[Mistake]:
        """Cases that lack one true label and have a false one. The commonest comes first."""
        e = self.evidence
        pairs = ((e.true - e.hits).multiply(e.mass[:, None]).T @ (e.given - e.hits)).tocoo()
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))[:1000]
        return [Mistake(int(pairs.row[at]), int(pairs.col[at]), pairs.data[at]) for at in order if pairs.data[at]]

    def share_of_misses(self, swap: Mistake) -> float:
        """Of the misses where the label that was given instead is known, since no other could show the swap."""
        e = self.evidence
        is_missed = (e.true - e.hits) @ (np.arange(len(self.classes)) == swap.actual)
        return swap.cases / e.known_by_label(e.mass * is_missed)[swap.predicted]

    @cached_property
    def label_choices(self) -> Mapping[str, Candidate]:
        """The threshold with the best F1, for each label that has enough cases to choose one."""
        if self.scored is not self:
            return self.scored.label_choices

        def choose(code: int) -> Candidate | None:
            one = self.evidence.per_class[code]
            if min(one.steps.positive_size, one.steps.negative_size) < FEWEST_TO_TUNE * self.sample.structure.repeats:
                return None
            best = thresholds.choose(one, one, [thresholds.BEST_F1], self.has_whole_cases)["best_f1"]
            assert best
            scores = one.rows().scores
            rounded = thresholds.simplest_above(span_of(scores, scores < best.threshold).high, best.threshold)
            return Candidate(best.threshold, rounded, best.counts, one.near(best.threshold, best.cross_fitted))

        chosen = map(choose, range(len(self.classes))) if self.could_move else ()
        return {label: choice for label, choice in zip(self.classes, chosen, strict=False) if choice}

    @cached_property
    def tuned_f1(self) -> float:
        """The macro F1 to expect on new cases, with each label at its own threshold."""
        f1 = f1_of(self.scored.by_class)
        for code, label in enumerate(self.classes):
            if label in self.label_choices:
                f1[code] = f1_of(self.label_choices[label].cross_fitted.counts)
        return float(np.nanmean(f1))

    @property
    def gains_from_tuning(self) -> bool:
        if not self.label_choices or not self.ranks_well:
            return False
        value, _, high = self.scored["f1_macro"].parts
        return self.tuned_f1 > max(high, value + MATERIAL_GAIN)
