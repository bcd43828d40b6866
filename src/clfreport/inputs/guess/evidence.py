"""What a table's values say of its candidate columns, once the truth is known."""

import numpy as np

from clfreport.inputs.guess.association import Cells, agreement, follows, separation
from clfreport.inputs.guess.outputs import Output, Truth, holds_classes
from clfreport.inputs.guess.profile import Profile


class Evidence:
    def __init__(self, profile: Profile, truth: Truth) -> None:
        self.profile, self.truth = profile, truth

    def _true(self) -> Cells:
        return self.profile.cells(self.truth.columns)

    def goes_with_truth(self, output: Output) -> bool:
        if output.is_labels:
            return bool(agreement(self._true(), self.profile.cells(output.columns)))
        return bool(separation(self._true(), self.profile.scores(output.columns)))

    def says_classes(self, labels: Output) -> bool:
        return labels.columns.is_ranked or holds_classes(self.profile[labels.name], self.truth)

    def holds_shares(self, output: Output) -> bool:
        return self.profile[output.name].holds_shares

    def is_lone_score(self, output: Output) -> bool:
        if output.is_labels or self.profile[output.name].holds_pairs:
            return False
        return len(self.profile.scores(output.columns)) == 1

    def are_the_same(self, first: Output, second: Output) -> bool:
        """Of two columns of labels."""
        return np.array_equal(self.profile.cells(first.columns), self.profile.cells(second.columns))

    def are_unrelated(self, labels: Output, scores: Output) -> bool:
        """It cannot show if the labels or the scores never vary, or a lone score is beside many classes."""
        said, values = self.profile.cells(labels.columns), self.profile.scores(scores.columns)
        can_show = len(set(said) - {""}) > 1 and (len(values) > 1 or len(self.truth.spellings) == 2)
        if not can_show or np.nanmin(values) == np.nanmax(values) or labels.columns.is_ranked or follows(said, values):
            return False
        could_be_confidence = len(values) == 1 and np.nanmedian(values) > 0.5 and self.holds_shares(scores)
        return not could_be_confidence and not separation(said, values)

    def belong_together(self, first: Output, second: Output) -> bool:
        """Whether one is labels that follow the other's scores."""
        labels, scores = (first, second) if first.is_labels else (second, first)
        if not labels.is_labels or scores.is_labels:
            return False
        if self.truth.is_multilabel:
            return True
        said, values = self.profile.cells(labels.columns), self.profile.scores(scores.columns)
        if not follows(said, values):
            return False
        if scores.reason or len(values) > 1 or len(set(said) - {""}) <= 2:
            return True
        # Among many classes nearly any shares could be a confidence, so they must be higher where it is right.
        return bool(separation(np.where(said == self._true(), "right", "wrong"), values))
