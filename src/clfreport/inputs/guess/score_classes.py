"""Which class each of a model's scores is for."""

from dataclasses import replace

import numpy as np

from clfreport.data.errors import InputError, listed, quote
from clfreport.data.schema import Columns
from clfreport.inputs.cells.spelling import Matcher, clear_pair, fold, is_whole, tidy
from clfreport.inputs.guess.association import top_labels
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.outputs import Truth
from clfreport.inputs.guess.profile import Profile
from clfreport.inputs.guess.relation import relate


class ScoreClasses:
    """`said` are the model's labels, if it has any."""

    def __init__(self, profile: Profile, truth: Truth, draft: Draft, columns: Columns, labels: Columns | None) -> None:
        self.profile, self.truth, self.draft, self.columns, self.labels = profile, truth, draft, columns, labels
        self.scores = profile.scores(columns)
        self.said = profile.cells(labels) if labels else None
        own = profile[labels.first].spellings if labels and not labels.codes else {}
        self.spellings = {**own, **truth.spellings}
        self._match = Matcher(self.spellings.values())

    def _named(self, tag: str) -> str | None:
        return self.truth.codes.get(fold(tag)) or self._match(tag)

    def _shown(self, default: list[str] | None) -> list[str] | None:
        """The order that the labels show. A class that is never predicted takes the one place that is left."""
        seen = {} if self.said is None else top_labels(self.said, self.scores)
        if not seen or (default and all(fold(default[at]) == label for at, label in seen.items())):
            return default
        unseen = [name for key, name in self.truth.spellings.items() if key not in seen.values()]
        if len(self.scores) - len(seen) != len(unseen) or len(unseen) > 1:
            return None if default is None or len(self.scores) > 2 else default
        return [self.spellings.get(seen[at], seen[at]) if at in seen else unseen[0] for at in range(len(self.scores))]

    def _counted_order(self) -> list[str] | None:
        """The classes as a list would count them: its positions, or else whole numbers in order."""
        positions = list(map(str, range(len(self.scores))))
        named = [self._named(position) or position for position in positions]
        if set(self.truth.spellings.values()) <= set(named):
            return named
        if len(self.truth.spellings) == len(positions) and all(map(is_whole, self.truth.spellings)):
            return sorted(self.truth.spellings.values(), key=int)
        return None

    def _is_in_text_order(self, order: list[str]) -> bool:
        """Classes that were text when the model was fitted run 0, 1, 10, 11, 2."""
        known = ~np.isnan(self.scores).any(axis=0)
        top, true = self.scores[:, known].argmax(axis=0), self.profile.cells(self.truth.columns)[known]
        by_number, by_text = (np.array(list(map(fold, one)), object)[top] == true for one in (order, sorted(order)))
        return all(map(is_whole, order)) and bool(by_text.sum() > by_number.sum())

    def _ask_for_order(self, *orders: list[str]) -> list[str]:
        names = listed(self.columns.names, 6)
        text = (
            f"Cannot tell which class each of the {len(self.scores)} scores in {names} is for, and scores are "
            "matched by name, never by position. List the classes in the order of their codes, and check that order."
        )
        if len(orders[0]) < len(self.scores):
            raise InputError(f"{text} The truth names only {listed(orders[0])}, so classes= must add the others.")
        self.draft.ask(text, *({"classes": order} for order in orders))
        return orders[0]

    def _of_list(self) -> Columns:
        if self.draft.is_given("classes"):
            return self.columns
        default = self._counted_order()
        order = self._shown(default)
        if order and order is default and self.said is None and self._is_in_text_order(order):
            order = self._ask_for_order(sorted(order), order)
        order = order or self._ask_for_order(sorted(self.truth.spellings.values()))
        return replace(self.columns, codes=frozendict({str(at): name for at, name in enumerate(order)}))

    def _of_columns(self) -> Columns:
        tags = self.columns.classes
        named = [self._named(tag) or tidy(tag) for tag in tags]
        are_distinct = len(set(named)) == len(named)
        is_numbered = all(is_whole(fold(tag)) for tag in tags)
        if are_distinct and (set(self.truth.spellings.values()) <= set(named) or len(tags) == 1):
            return replace(self.columns, classes=tuple(named))
        if self.draft.is_given("classes"):
            return self.columns
        if are_distinct and not is_numbered and any(map(self._named, tags)):
            return replace(self.columns, classes=tuple(named))
        guess = sorted(self.truth.spellings.values()) if is_numbered else list(tags)
        return replace(self.columns, classes=tuple(self._shown(None) or self._ask_for_order(guess)[: len(tags)]))

    def _of_lone_score(self) -> Columns:
        """Labels that are cut from a score show its class. One that is for the usual positive class needs none."""
        classes = sorted(self.spellings if len(self.truth.spellings) < 2 else self.truth.spellings)
        if self.said is None or len(classes) != 2 or self.draft.given.score_kind == "confidence":
            return self.columns
        pair = clear_pair(classes)
        first, second = pair or classes
        known = np.isin(self.said, classes) & ~np.isnan(self.scores[0])
        if len(set(self.said[known])) < 2:
            return self.columns
        relation = relate(self.scores[0][known], self.said[known] == second)
        is_plain_cut = relation.rising or (relation.falling and not pair)
        if not self.draft.is_given("score_kind") and (relation.both_high or (relation.confidence and not is_plain_cut)):
            return self.columns
        if relation.rising or relation.lean > 0:
            positive = self._match(self.draft.given.positive or second)
            return self.columns if pair and positive == self.spellings[second] else self._for(second)
        return self._for(first) if relation.falling or (relation.lean < 0 and not pair) else self.columns

    def _for(self, key: str) -> Columns:
        columns, given = replace(self.columns, classes=(self.spellings[key],)), self.draft.given
        is_pinned = given.score and given.score_kind and given.positive
        if is_pinned and self.labels and self._match(str(given.positive)) not in (None, self.spellings[key]):
            text = f"The labels show that {quote(columns.first)} is the score of {quote(self.spellings[key])}."
            predicted = {columns.first: self.labels.written}
            answers = (
                {"predicted": predicted, "score": {columns.first: one.written}} for one in (columns, self.columns)
            )
            self.draft.ask(text, *answers)
        return columns

    def find(self) -> Columns:
        if self.truth.is_multilabel or self.columns.is_ranked or self.profile[self.columns.first].holds_pairs:
            return self.columns
        if self.columns.classes:
            return self._of_columns()
        return self._of_list() if len(self.scores) > 1 else self._of_lone_score()
