"""The order of the classes, and the grades between them that never occur."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import pairwise

from clfreport.data.errors import InputError, listed
from clfreport.inputs.cells.spelling import Matcher, folded, is_number, is_whole, tidy
from clfreport.inputs.labels.order import usual_scale


def _even_steps(labels: Collection[str]) -> list[str]:
    """Numbers in order, with the steps between them that never occur, if those are few."""
    spelled = {Fraction(label.replace(",", ".")): label for label in labels}
    values = sorted(spelled)
    step = min((high - low for low, high in pairwise(values)), default=Fraction(1))
    places = [(value - values[0]) / step for value in values]
    if all(place.denominator == 1 for place in places) and places[-1] < 2 * len(values) - 1:
        values = [values[0] + place * step for place in range(int(places[-1]) + 1)]
    return [spelled.get(value) or f"{float(value):.12g}" for value in values]


def steps_of(true: list[str], predicted: set[str], categories: Sequence[str], is_graded: bool) -> list[str]:
    """The classes that there could be, in order. Empty if nothing gives them one. `predicted` are folded."""
    if categories:
        return [tidy(name) for name in categories]
    if not is_graded or not all(map(is_number, true)):
        return usual_scale(true)
    values = [int(label) for label in true if is_whole(label)]
    beside = {str(max(values) + 1), str(max(0, min(values) - 1))} if len(values) == len(true) else set()
    return _even_steps({*true, *(beside & predicted)})


def arranged(found: list[str], steps: list[str], is_graded: bool) -> list[str]:
    """Grades that never occur stay between those that do, since distances count them."""
    if is_graded and all(map(is_number, found)) and not folded(found) <= folded(steps):
        steps = _even_steps(found)
    match, places = Matcher(steps), {step: at for at, step in enumerate(steps)}
    place = {name: places[step] for name in found if (step := match(name))}
    if not is_graded or len(found) < 3:
        return sorted(found, key=lambda name: place.get(name, len(steps)))
    if len(set(place.values())) < len(found):
        raise InputError(
            f"The classes {listed(found, 8)} have no known order. List them, lowest first, with the classes option."
        )
    names = {at: name for name, at in place.items()}
    return [names.get(at, steps[at]) for at in range(min(names), max(names) + 1)]
