"""The usual scales, and the order of a `by` column's groups."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from clfreport.data import wording
from clfreport.data.wording import squash
from clfreport.inputs.cells.spelling import has_fractions, is_number, tidy
from clfreport.inputs.guess.vocabulary import words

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
