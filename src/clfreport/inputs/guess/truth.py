"""Choose the truth. Names propose columns, and the values rule some out; how well the model does is never a reason."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from functools import cache

from clfreport.data import wording
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.schema import Columns
from clfreport.inputs.cells.spelling import decoder, fold, is_number, is_whole, label_key
from clfreport.inputs.guess import label_sets, rankings, thresholds
from clfreport.inputs.guess.association import agreement, are_words, is_derived, separation, twin_labels
from clfreport.inputs.guess.candidates import Search
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.outputs import BY_NAME, Output, Truth
from clfreport.inputs.guess.vocabulary import (
    CODE_WORDS,
    OUTPUT_ROLES,
    TRUTH_ROLES,
    Role,
    is_about_a_prediction,
    meaning_of,
    subject_of,
    unrepeated,
    with_role,
    without_subject,
    words,
)


def refuse_regression(column: str) -> InputError:
    return InputError(
        f"Column {quote(column)} holds measurements, not classes: this looks like regression output. "
        "If another column holds the true classes, name it with the truth option."
    )


class TruthSearch:
    """`names` are the columns that no option has a use for."""

    def __init__(self, search: Search, names: list[str], draft: Draft) -> None:
        self.search, self.profile, self.names, self.draft = search, search.profile, names, draft
        self.named = [name for name in with_role(search.named, *TRUTH_ROLES) if name in names]
        self.as_truth: Callable[[str], Truth] = cache(self._as_truth)
        self._outputs: dict[object, list[Output]] = {}

    # What one column would be as the truth

    def _joining(self, name: str) -> label_sets.Joining:
        own = self.profile[name].written.present()
        said = self.search.given.labels or with_role(self.search.named, Role.PREDICTED)
        others = [
            cell for one in said if not self.profile[one].holds_lists for cell in self.profile[one].written.present()
        ]
        return label_sets.joining({*own, *others}, own)

    def _as_truth(self, name: str) -> Truth:
        is_multilabel = self.draft.given.multilabel
        if is_multilabel is None:
            is_multilabel = self.profile[name].holds_lists or self._joining(name).come_alone
        if is_multilabel:
            return Truth(Columns((name,)), label_sets.labels_in(self.profile[name]), is_multilabel=True)
        column = self.profile[name]
        return Truth(Columns((name,)), {key: column.spellings[key] for key in sorted(column.labels)})

    def outputs(self, name: str) -> list[Output]:
        """Columns of one kind have the same outputs, which saves a search for each of a wide table's flags."""
        truth = self.as_truth(name)
        kind = name if meaning_of(name).role or self._is_mentioned(name) else (truth.labels, truth.is_multilabel)
        if kind not in self._outputs:
            self._outputs[kind] = self.search.outputs(truth)
        return self._outputs[kind]

    def _has_its_classes(self, name: str, output: Output) -> bool:
        truth, column = self.as_truth(name), self.profile[name]
        if truth.is_multilabel or output.columns.is_ranked:
            return True
        if output.is_labels:
            said = self.profile[output.name]
            return min(said.share_in(column.labels), column.share_in(said.labels)) >= thresholds.MOSTLY
        width = len(self.profile.scores(output.columns))
        return self.profile[output.name].holds_pairs or 2 <= len(column.labels) <= max(2, width)

    def fits(self, name: str) -> bool:
        """Whether the predictions are of this column's classes. Labels show that better than scores do."""
        if self.profile[name].is_measured:
            return False
        outputs = [one for one in self.outputs(name) if one.name != name]
        telling = [one for one in outputs if one.is_labels and one.reason] or outputs
        return any(self._has_its_classes(name, one) for one in telling)

    def is_a_prediction(self, name: str) -> bool:
        """Hugging Face and PyCaret 2 call their labels `label`, and a zero-shot pipeline its ranking `labels`."""
        if meaning_of(name).role is Role.TRUTH:
            return False
        if rankings.scores_beside(self.profile, name, self.search.named):
            return True
        outputs = [] if self.as_truth(name).is_multilabel else self.outputs(name)
        if any(one.is_labels and one.reason and not one.model for one in outputs):
            return False
        return any(self._gives(one, name) for one in outputs if not one.is_labels)

    def _gives(self, scores: Output, name: str) -> bool:
        values, column = self.profile.scores(scores.columns), self.profile[name]
        is_lone = len(values) == 1 and not scores.columns.classes and bool(scores.reason) and words(name) == ("label",)
        if is_lone and scores.meaning.role in (Role.SCORE, Role.CONFIDENCE) and self.profile[scores.name].holds_shares:
            is_confidence = len(column.labels) > 2 or not (values < 0.5).any()
            if is_confidence and len(self.profile) >= thresholds.FEWEST_UNSURE:
                return True
        return is_derived(column.cells, values)

    def strength(self, name: str) -> float:
        """How clearly the predictions go with the column: 0 if they do not, and 1 if they share words as classes."""
        truth, cells = self.as_truth(name), self.profile[name].cells
        strengths = [0.0]
        for output in self.outputs(name):
            said = self.profile[output.name].labels if output.is_labels else set(map(fold, output.columns.classes))
            if truth.is_multilabel:
                strengths.append(float(output.is_labels and are_words(truth.labels)))
            elif are_words(truth.labels) and said & truth.labels:
                strengths.append(1)
            elif output.is_labels:
                strengths.append(agreement(cells, self.profile.cells(output.columns)))
            else:
                strengths.append(separation(cells, self.profile.scores(output.columns)))
        return max(strengths)

    def _is_mentioned(self, name: str) -> bool:
        outputs = self.search.given.names or with_role(self.search.named, *OUTPUT_ROLES)
        return any(without_subject(meaning_of(one).tag, subject_of(name)) is not None for one in outputs[:50])

    # Codes beside names

    def _twins(self, name: str, among: Container[str]) -> list[str]:
        """Spark's SpeciesIndex has its names in Species."""
        stem = tuple(word for word in words(name) if word not in CODE_WORDS)
        others = [other for other in self.names if other != name and (other in among or words(other) == stem)]
        self.profile.include(others)
        return [name, *(other for other in others if twin_labels(self.profile[name].cells, self.profile[other].cells))]

    def _with_twins(self, twins: list[str]) -> Truth:
        """The names are the truth, and predictions that are in its codes are given those names."""

        def is_code(name: str) -> tuple[bool, bool]:
            return all(map(is_number, self.profile[name].labels)), not CODE_WORDS.isdisjoint(words(name))

        name = min(twins, key=lambda one: (is_code(one), not self.fits(one)))
        self.draft.copies = [other for other in twins if other != name]
        truth, column = self.as_truth(name), self.profile[name]
        for other in sorted(twins, key=lambda one: (not self.fits(one), not is_code(one)[1])):
            pairs = twin_labels(self.profile[other].cells, column.cells)
            if truth.is_multilabel or all(code == key for code, key in pairs.items()):
                continue
            if is_code(other) == is_code(name) and self.profile[other].labels == column.labels:
                self.draft.only([name, other], str, "truth", "the truth that the predictions are of")
            codes = {code: column.spellings[key] for code, key in pairs.items() if key in column.spellings}
            self.draft.pass_over(other, f"it is {quote(name)} again, in other codes")
            return replace(truth, codes=frozendict(sorted(codes.items(), key=lambda pair: _code_order(pair[0]))))
        return truth

    def _resolved(self, names: list[str], reason: str) -> Truth:
        """One column, perhaps written twice, must be left."""
        groups: list[list[str]] = []
        for name in names:
            if not any(name in group for group in groups):
                groups.append(self._twins(name, {*names, *self.named}))
        truth = self._with_twins(self.draft.only(groups, lambda group: group[0], "truth", "the truth"))
        self.draft.reasons["truth"] = reason
        return truth

    # The rules, surest first

    def _is_sure(self, name: str) -> bool:
        return meaning_of(unrepeated(name, self.names)).is_whole

    def _mentioned(self) -> list[str]:
        names = [name for name in with_role(self.names, None, *TRUTH_ROLES) if not self._is_sure(name)]
        names = [name for name in names if self._is_mentioned(name) and self.profile.may_hold_classes(name)]
        self.profile.include(names)
        return list(self._usable(names))

    def _by_whole_name(self) -> Truth | None:
        """A name that says true stands even if nothing fits it.

        It also outranks one that a feature may have, unless only that one goes with the predictions. Then it is asked.
        """
        roles = {name: meaning_of(unrepeated(name, self.names)).role for name in self.named if self._is_sure(name)}
        fitting = list(self._usable(list(roles)))
        explicit = [name for name, role in roles.items() if role is Role.TRUTH and not self.profile[name].is_measured]
        if explicit := [name for name in explicit if self.profile[name].labels]:
            rivals = [name for name in fitting if roles[name] is Role.CLASS and self.strength(name)]
            rivals = [] if rivals and any(map(self.strength, explicit)) else rivals
            fitting = [name for name in fitting if roles[name] is not Role.CLASS or name in rivals] or explicit
        elif fitting:
            fitting += self._mentioned()
        return self._resolved(fitting, BY_NAME) if fitting else None

    def _by_mention(self) -> Truth | None:
        """churn, beside pred_churn."""
        names = self._mentioned()
        return self._resolved(names, "a prediction’s name mentions it") if names else None

    def _usable(self, names: list[str]) -> Iterator[str]:
        for name in names:
            if self.is_a_prediction(name):
                self.draft.pass_over(name, "it follows the scores, so it is a prediction")
            elif not self.fits(name):
                self.draft.pass_over(name, "the predictions are not of its values")
            else:
                yield name

    def _in_columns(self) -> Truth | None:
        if self.draft.given.multilabel is False:
            return None
        found = label_sets.truth_in_columns(self.profile, self.names, self.search.given.names)
        if found is None:
            return None
        columns, others = found
        if others:
            text = f"Nothing predicts {listed(others, 3, wording.named)}, which no figure counts."
            self.draft.notice("labels_skipped", text)
        self.draft.reasons["truth"] = "each is a yes or no for a label that has a prediction"
        return of_columns(columns)

    def _is_plausible(self, name: str) -> bool:
        """Lists of numbers are features, and `correct` says who was right, unless they hold words."""
        truth = self.as_truth(name)
        needs_words = meaning_of(name).role is None and (truth.is_multilabel or is_about_a_prediction(name))
        return bool(truth.labels) and (not needs_words or are_words(truth.labels))

    def _by_values(self) -> Truth | None:
        """A column that goes with the predictions, if no other could be the truth.

        A hint in its name, as in actual_churn, sets aside the columns that have none and go with them less.
        """
        named = [name for name in self.names if name in self.profile.table.named_columns]
        names = [name for name in with_role(named, None, *TRUTH_ROLES) if self.profile.may_hold_classes(name)]
        self.profile.include(names)
        names = [name for name in names if self._is_plausible(name)]
        strengths = {name: self.strength(name) for name in names if self.fits(name) and not self.is_a_prediction(name)}
        ranked = sorted(strengths, key=lambda name: -strengths[name])
        if not ranked:
            return None
        best = ranked[0]
        twins = self._twins(best, strengths)
        rivals = [name for name in ranked if name not in twins]
        if meaning_of(best).role:
            rivals = [name for name in with_role(rivals, *TRUTH_ROLES) if strengths[name]]
        if strengths[best] and not rivals:
            taken = wording.named(best)
            self.draft.guessed(f"No column is named as the truth. {taken} was taken, since it fits the predictions.")
            return self._resolved(twins, "it alone has the predicted classes, and goes with them")
        about = "Found no column of true classes by its name. If another file has them, give it with truth_path."
        self.draft.ask(about, *({"truth": name} for name in ranked))
        return self.as_truth(best)

    def _unconfirmed(self) -> Truth | None:
        """A usual name whose values fit nothing. What follows will say why."""
        whole = [name for name in self.named if self._is_sure(name) and not self.is_a_prediction(name)]
        if whole and self.profile[whole[0]].is_measured:
            raise refuse_regression(whole[0])
        surest = with_role(whole, Role.LABEL) or whole
        return self._resolved(surest, BY_NAME) if surest else None

    def find(self) -> Truth:
        truth = (
            self._by_whole_name()
            or self._in_columns()
            or self._by_mention()
            or self._by_values()
            or self._unconfirmed()
        )
        if truth is None:
            table = self.profile.table
            raise InputError(
                f"Found no column of true classes in {table.origin.name}. {table.about_columns} "
                "Name it with the truth option, or give a file that holds it with truth_path."
            )
        return truth

    def given(self, columns: Columns) -> Truth:
        self.profile.include(columns.names)
        if columns.classes:
            return of_columns(columns)
        truth = self.as_truth(columns.first)
        return _decoded(truth, columns.codes) if columns.codes else truth

    def ask_if_joined(self, truth: Truth) -> None:
        """Parts that change places but never come alone may be labels, or routes such as LAX|JFK."""
        name = truth.columns.first
        if self.draft.given.multilabel is None and not truth.is_multilabel and self._joining(name).change_places:
            text = f"The cells of column {quote(name)} could each be one class, or several labels."
            self.draft.ask(text, {"multilabel": False}, {"multilabel": True})


def of_columns(columns: Columns) -> Truth:
    return Truth(columns, {label_key(label): label for label in columns.classes}, is_multilabel=True)


def _code_order(code: str) -> tuple[int, str]:
    return int(code) if is_whole(code) else 0, code


def _decoded(truth: Truth, codes: Mapping[str, str]) -> Truth:
    names = map(decoder(codes), truth.spellings.values())
    by_key = frozendict({fold(code): name for code, name in codes.items()})
    return Truth(replace(truth.columns, codes=codes), {fold(name): name for name in names}, by_key)


def without_numbers(truth: Truth) -> Truth:
    """Weka writes its classes as 1:well and 2:sick."""
    codes = {label: re.sub(r"^\d+:(?=\D)", "", label) for label in truth.spellings.values()}
    are_numbered = bool(codes) and all(code != name for code, name in codes.items())
    is_one_to_one = len(set(codes.values())) == len(codes)
    return _decoded(truth, codes) if are_numbered and is_one_to_one and not truth.is_multilabel else truth
