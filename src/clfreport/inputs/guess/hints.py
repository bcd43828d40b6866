"""A usual word inside a longer name, as in `prob_new` or `rain_probability`, is only a hint. These rules confirm one.

Each takes a hint and the columns that count so far, and returns it with its model and its reason, or None.
"""

from clfreport.inputs.guess.association import are_words
from clfreport.inputs.guess.evidence import Evidence
from clfreport.inputs.guess.outputs import Output
from clfreport.inputs.guess.vocabulary import VAGUE_ROLES, is_about_a_prediction, names_a_model


class Hints:
    def __init__(self, evidence: Evidence, outputs: list[Output], has_positive: bool) -> None:
        self.evidence = evidence
        self.counted = [one for one in outputs if one.reason]
        self.open = [one for one in outputs if not one.reason]
        self._is_one_against_one = has_positive or len(evidence.truth.spellings) <= 2

    def confirm(self) -> None:
        """A hint that comes to count may confirm others, so the surest rules are tried again each time."""
        for rule in (self.completes_a_model, self.is_on_a_pattern, self.is_a_model):
            found = {hint.name: output for hint in self.open if (output := rule(hint))}
            if found:
                self.counted += found.values()
                self.open = [hint for hint in self.open if hint.name not in found]
                return self.confirm()
        return None

    def completes_a_model(self, hint: Output) -> Output | None:
        """prob_match, if y_pred is cut from it and has no other score. Two cuts of one score are two models."""
        for other in self.counted:
            is_complete = any(one.key == other.key and one.is_labels == hint.is_labels for one in self.counted)
            if is_complete or not self.evidence.belong_together(hint, other):
                continue
            cuts = [one for one in self.open if one.is_labels and self.evidence.belong_together(one, other)]
            if len(cuts) < 2:
                return hint.of_model(other.model, "the labels follow the scores")
        return None

    def _have_one_pattern(self, first: Output, second: Output) -> bool:
        if first is second or not first.model or not second.model or is_about_a_prediction(first.model):
            return False
        are_alike = self.evidence.holds_shares(first) == self.evidence.holds_shares(second)
        return first.meaning.stem == second.meaning.stem and first.is_labels == second.is_labels and are_alike

    def is_on_a_pattern(self, hint: Output) -> Output | None:
        """prob_new beside prob_old, however poor it is."""
        if any(self._have_one_pattern(hint, one) for one in self.counted):
            return hint.of_model(hint.model, "it is named on the same pattern as another")
        return None

    def is_a_model(self, hint: Output) -> Output | None:
        """A model in its own right goes with the truth, or is named after a known kind of model."""
        evidence = self.evidence
        if evidence.is_lone_score(hint) and not self._is_one_against_one:
            return None
        if not (self._may_stand_beside_others(hint) if self.counted else self._may_stand_alone(hint)):
            return None
        if names_a_model(hint.model) and hint.meaning.role not in VAGUE_ROLES:
            return hint.of_model(hint.model, "it is named after a model")
        if evidence.goes_with_truth(hint) or (hint.is_labels and are_words(evidence.truth.labels)):
            return hint.of_model(hint.model, "its name is a hint, and it goes with the truth")
        return None

    def _may_stand_beside_others(self, hint: Output) -> bool:
        """A feature may go with the truth too, so the name must be a model's: prob_xgb, but not rain_probability."""
        plain = [one for one in self.counted if not one.model]
        is_a_copy = hint.is_labels and any(one.is_labels and self.evidence.are_the_same(one, hint) for one in plain)
        if is_a_copy or is_about_a_prediction(hint.model):
            return False
        if hint.meaning.role in VAGUE_ROLES:
            return names_a_model(hint.model) and self.evidence.holds_shares(hint)
        extends_a_name = any(hint.meaning.stem.replace("*", "").split() == one.meaning.stem.split() for one in plain)
        return not plain or hint.meaning.leads or extends_a_name or names_a_model(hint.model)

    def _may_stand_alone(self, hint: Output) -> bool:
        """Of the hints that go with the truth, a vague one yields to any other, unless it alone holds shares."""
        if hint.meaning.role not in VAGUE_ROLES and not is_about_a_prediction(hint.model):
            return True
        rivals = [one for one in self.open if one is not hint and self.evidence.goes_with_truth(one)]
        if is_about_a_prediction(hint.model):  # but any word may name a class, as in prob_match
            return not rivals and hint.meaning.stem.startswith("prob") and len(hint.key) == 1 and "true" not in hint.key
        are_all_vague = all(one.meaning.role in VAGUE_ROLES for one in rivals)
        return are_all_vague and (self.evidence.holds_shares(hint) or not rivals)
