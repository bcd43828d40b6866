"""Gather every set of columns that could be a prediction of one truth."""

from collections.abc import Sequence
from dataclasses import replace

from clfreport.data.reading import AS_GIVEN
from clfreport.data.schema import Columns
from clfreport.inputs.cells.spelling import fold
from clfreport.inputs.guess import label_sets, rankings
from clfreport.inputs.guess.association import twin_labels
from clfreport.inputs.guess.class_columns import adding_up, class_columns
from clfreport.inputs.guess.outputs import Given, Output, Truth, holds_scores, single
from clfreport.inputs.guess.profile import Profile
from clfreport.inputs.guess.vocabulary import (
    OUTPUT_ROLES,
    TRUTH_ROLES,
    Meaning,
    Role,
    meaning_of,
    subject_of,
    with_role,
    without_subject,
)


class Search:
    """`free` are the columns that no option names, and `named` those of them whose names have a usual word."""

    def __init__(
        self, profile: Profile, free: list[str], given: Given, classes: list[str], also: Sequence[str]
    ) -> None:
        """`also` are other columns to read in the same pass."""
        self.profile, self.free, self.given, self._classes = profile, free, given, classes
        self.named = [name for name in free if self._is_worth_reading(name)]
        profile.include([*also, *given.names, *self.named])

    def _is_worth_reading(self, name: str) -> bool:
        """Long texts stay unread, unless their name is sure or they are lists."""
        meaning = meaning_of(name)
        if meaning.role is Role.OTHER or not (meaning.role or rankings.may_rank(name)):
            return False
        first = self.profile.first_rows(name)
        is_sure = meaning.is_whole and meaning.role is not Role.CLASS
        return is_sure or not first.is_wordy or first.holds_lists or first.holds_pairs

    def outputs(self, truth: Truth) -> list[Output]:
        """In the order of the options, and then of the table's columns."""
        found = self._of_labels(truth) if truth.is_multilabel else self._of_classes(truth)
        found = self._for_this_truth([one for one in map(self._as_given, found) if one], truth)
        order = {name: at for at, name in enumerate(dict.fromkeys([*self.given.names, *self.profile.table.names]))}
        return sorted(found, key=lambda one: order[one.name])

    def _left(self, names: list[str], truth: Truth, found: list[Output]) -> list[str]:
        """Those of the names, and of the given columns, that have no part yet."""
        taken = {name for one in found for part in (one.columns, one.ranked_scores) if part for name in part.names}
        taken.update(truth.columns.names)
        return [name for name in dict.fromkeys([*self.given.names, *names]) if name not in taken]

    def _of_labels(self, truth: Truth) -> list[Output]:
        found = list(label_sets.outputs_in_columns(self.profile, self._left(self.free, truth, []), truth, self.given))
        found += label_sets.outputs_in_cells(self.profile, self._left(self.named, truth, found), truth, self.given)
        return found

    def _of_classes(self, truth: Truth) -> list[Output]:
        profile, named = self.profile, with_role(self.named, *OUTPUT_ROLES)
        found = list(rankings.in_columns(profile, self._left(self.named, truth, []), truth))
        found += rankings.in_cells(profile, self._left(self.named, truth, found), truth)
        free = self.free if self.given.scores is None else []
        found += class_columns(profile, self._left(free, truth, found), truth, self._all_classes(truth))
        if self.given.scores or all(one.is_labels for one in found):
            found += adding_up(profile, self._left(named, truth, found), self.given)
        found += filter(None, [self._single(name, truth) for name in self._left(named, truth, found)])
        return [self._decoded(one, truth) for one in found]

    def _all_classes(self, truth: Truth) -> set[str]:
        """A class may have a score though it is only predicted, or only listed."""
        names = [name for name in with_role(self.named, Role.PREDICTED) if meaning_of(name).is_whole]
        columns = (self.profile[name] for name in (self.given.labels or names))
        said = (column.labels for column in columns if not holds_scores(column, truth))
        return set(truth.labels).union(map(fold, self._classes), *said)

    def _single(self, name: str, truth: Truth) -> Output | None:
        if name not in self.given.names:
            return single(self.profile, name, truth)
        meaning = meaning_of(name) if meaning_of(name).role in OUTPUT_ROLES else Meaning(None, name, "*")
        may_be_scores = self.given.scores is None and holds_scores(self.profile[name], truth)
        return Output(Columns((name,)), self.given.is_labels(name) and not may_be_scores, meaning)

    def _decoded(self, output: Output, truth: Truth) -> Output:
        """Labels that are in the truth's codes get its names."""
        if not output.is_labels or not truth.codes:
            return output
        labels = self.profile[output.name].labels
        are_codes = len(labels.intersection(truth.codes)) >= len(labels.intersection(truth.spellings))
        return replace(output, columns=replace(output.columns, codes=truth.codes)) if are_codes else output

    def _as_given(self, output: Output) -> Output | None:
        """An option ends the search for its kind of column."""
        if output.name not in self.given.names:
            return output if (self.given.labels if output.is_labels else self.given.scores) is None else None
        scores = output.ranked_scores
        keeps_scores = scores is not None and (self.given.scores is None or self.given.is_scores(scores.first))
        return replace(output, reason=AS_GIVEN, ranked_scores=scores if keeps_scores else None)

    def _for_this_truth(self, found: list[Output], truth: Truth) -> list[Output]:
        """A name that mentions the truth is sure. One that mentions another truth is none of this one's."""
        rivals = {subject_of(name) for name in self._other_truths(truth)} - {"", truth.subject}
        kept = []
        for one in found:
            model = without_subject(one.model, truth.subject)
            if model is not None:
                kept.append(one.of_model(model, one.reason or "its name mentions the truth’s"))
            elif one.reason == AS_GIVEN or all(without_subject(one.model, rival) is None for rival in rivals):
                kept.append(one)
        return kept

    def _other_truths(self, truth: Truth) -> list[str]:
        if truth.is_multilabel:
            return []
        own = self.profile[truth.columns.first].cells
        names = with_role(self.named, *TRUTH_ROLES)
        names = [name for name in names if meaning_of(name).leads or meaning_of(name).role is Role.TRUTH]
        return [name for name in names if not twin_labels(own, self.profile[name].cells)]
