"""The order of the classes, and whether they are grades."""

from collections.abc import Collection
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from clfreport.data.errors import InputError, listed
from clfreport.data.limits import MAX_GRADES, check_limit
from clfreport.data.options import Options
from clfreport.data.rows import Rows
from clfreport.inputs.cells.names import squash
from clfreport.inputs.cells.spelling import Matcher, fold, is_number, is_whole, tidy

SCALES = [
    "low, medium, high",
    "none, low, medium, high, critical",
    "very low, low, medium, high, very high",
    "very low, low, moderate, high, very high",
    "low, intermediate, high",
    "low, mid, high",
    "very negative, negative, neutral, positive, very positive",
    "neg, neu, pos",
    "none, mild, moderate, severe, critical",
    "normal, mild, moderate, severe, proliferative",
    "small, medium, large",
    "easy, medium, hard",
    "poor, fair, good, very good, excellent",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "never, rarely, sometimes, often, always",
]


def usual_scale(labels: Collection[str]) -> list[str]:
    """A scale that has all of three or more labels, spelled as they are where they occur."""
    spelled = {squash(label): label for label in labels}
    for steps in (scale.split(", ") for scale in SCALES):
        if len(labels) == len(spelled) > 2 and spelled.keys() <= set(map(squash, steps)):
            return [spelled.get(squash(step), step) for step in steps]
    return []


def _even_steps(labels: Collection[str]) -> list[str]:
    """Numbers in order, with the steps between them that never occur, if those are few."""
    spelled = {Fraction(label.replace(",", ".")): label for label in labels}
    values = sorted(spelled)
    step = min((high - low for low, high in pairwise(values)), default=Fraction(1))
    places = [(value - values[0]) / step for value in values]
    if all(place.denominator == 1 for place in places) and places[-1] < 2 * len(values) - 1:
        values = [values[0] + place * step for place in range(int(places[-1]) + 1)]
    return [spelled.get(value) or f"{float(value):.12g}" for value in values]


class Scale(NamedTuple):
    """The classes that there could be, in order. Empty if nothing gives them one."""

    steps: list[str]
    is_graded: bool

    def arrange(self, found: list[str]) -> list[str]:
        """Grades that never occur stay between those that do, since distances count them."""
        match = Matcher(self.steps)
        place = {name: self.steps.index(step) for name in found if (step := match(name))}
        if not self.is_graded or len(found) < 3:
            return sorted(found, key=lambda name: place.get(name, len(self.steps)))
        if len(set(place.values())) < len(found):
            raise InputError(
                f"The classes {listed(found, 8)} have no known order. List them, lowest first, with the classes option."
            )
        names = {at: name for name, at in place.items()}
        check_limit(max(names) - min(names) + 1, MAX_GRADES, "grades", "Set the ordered option to false.")
        return [names.get(at, self.steps[at]) for at in range(min(names), max(names) + 1)]


def find_scale(files: list[Rows], options: Options) -> Scale:
    categories = list(files[0].schema.orders.get(files[0].schema.truth, ()))
    is_graded = bool(categories) if options.ordered is None else options.ordered
    if options.class_order or categories:
        return Scale(options.class_order or [tidy(name) for name in categories], is_graded)
    true = list({fold(label): tidy(label).strip() for rows in files for label in rows.truth.present()}.values())
    if not is_graded or not all(map(is_number, true)):
        return Scale(usual_scale(true), is_graded)
    said = {fold(label) for rows in files for labels in rows.predicted.values() for label in labels.present()}
    values = [int(label) for label in true if is_whole(label)]
    beside = {str(max(values) + 1), str(max(0, min(values) - 1))} if len(values) == len(true) else set()
    return Scale(_even_steps({*true, *(said & beside)}), is_graded)
