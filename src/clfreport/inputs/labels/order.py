"""The order of classes and of groups, and whether the classes are grades."""

import re
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from clfreport.data import wording
from clfreport.data.errors import InputError, listed
from clfreport.data.limits import MAX_GRADES, check_limit
from clfreport.data.options import Options
from clfreport.data.rows import Rows
from clfreport.inputs.cells.names import squash, words
from clfreport.inputs.cells.spelling import Matcher, fold, folded, has_fractions, is_number, is_whole, tidy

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


CALENDAR = [
    "monday, tuesday, wednesday, thursday, friday, saturday, sunday",
    "january, february, march, april, may, june, july, august, september, october, november, december",
]
TIMES = {"hour", "day", "week", "wk", "month", "quarter", "year", "period", "wave", "w", "q"}
AMOUNTS = {
    "age",
    "decile",
    "quintile",
    "quartile",
    "band",
    "bin",
    "level",
    "grade",
    "stage",
    "visit",
    "visits",
    "count",
}
_RANGE = re.compile(r"\d\s*(-|–|to|,)\s*\D?\d|\d\D?\s*(\+|(and|or) \w+)$|^\s*([<>≤≥]|under|over)", re.IGNORECASE)
_BELOW = re.compile(r"\s*([<≤]|under)|.*(under|less)$", re.IGNORECASE)


def usual_scale(labels: Collection[str], scales: Sequence[str] = SCALES) -> list[str]:
    """A scale that has all of three or more labels, spelled as they are where they occur."""
    spelled = {squash(label): label for label in labels}
    for steps in (scale.split(", ") for scale in scales):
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


def _by_numbers(label: str) -> tuple[list[float], bool]:
    """A year comes first wherever it is written, and 1k is 1,000."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", label.lower())
    found = re.findall(r"((?<![\w.])-)?(\d+(?:\.\d+)?)([km]\b)?", text)
    values = [float(sign + digits) * {"k": 1e3, "m": 1e6}.get(unit, 1) for sign, digits, unit in found]
    if _RANGE.search(label):
        return values[:1], not _BELOW.match(label)
    return sorted(values, key=lambda value: not 1900 < value < 2200), True


def order_groups(
    groups: Collection[str], column: str, declared: Sequence[str]
) -> tuple[list[str], Literal["category", "listed", "trend"]]:
    """The groups of a `by` column in their order, and what kind of order that is."""
    brief = [", ".join(step[:3] for step in scale.split(", ")) for scale in CALENDAR]
    steps = [tidy(name).strip() for name in declared] or usual_scale(groups, [*SCALES, *CALENDAR, *brief])
    if steps and set(groups) <= set(steps):
        return [step for step in steps if step in groups], "trend"
    names = sorted(groups, key=wording.natural_order)
    if len(names) < 3 or not all(re.search(r"\d", name) for name in names):
        return names, "category"
    frames = {tuple(word for word in words(name) if not word.isdigit()) for name in names}
    is_series = len(frames) == 1 and bool((TIMES | AMOUNTS).intersection([*words(column), *min(frames)]))
    if is_series or all(map(_RANGE.search, names)) or has_fractions(names):
        return sorted(names, key=_by_numbers), "trend"
    return names, "listed" if all(map(is_number, names)) and len(names) <= 12 else "category"


class Scale(NamedTuple):
    """The classes that there could be, in order. Empty if nothing gives them one."""

    steps: list[str]
    is_graded: bool

    def arrange(self, found: list[str]) -> list[str]:
        """Grades that never occur stay between those that do, since distances count them."""
        steps = self.steps
        if self.is_graded and all(map(is_number, found)) and not folded(found) <= folded(steps):
            steps = _even_steps(found)
        match = Matcher(steps)
        place = {name: steps.index(step) for name in found if (step := match(name))}
        if not self.is_graded or len(found) < 3:
            return sorted(found, key=lambda name: place.get(name, len(steps)))
        if len(set(place.values())) < len(found):
            raise InputError(
                f"The classes {listed(found, 8)} have no known order. List them, lowest first, with the classes option."
            )
        names = {at: name for name, at in place.items()}
        check_limit(max(names) - min(names) + 1, MAX_GRADES, "grades", "Set the ordered option to false.")
        return [names.get(at, steps[at]) for at in range(min(names), max(names) + 1)]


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
