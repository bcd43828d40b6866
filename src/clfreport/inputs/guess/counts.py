"""Whether a column says how many cases a row stands for."""

from clfreport.data import wording
from clfreport.data.errors import quote
from clfreport.inputs.cells.spelling import has_fractions
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.profile import Column, Profile, has_fraction
from clfreport.inputs.guess.vocabulary import COUNT_NAMES, VAGUE_COUNT_NAMES, hint_of


def _holds_counts(column: Column) -> bool:
    numbers = column.numbers
    return numbers is not None and not has_fraction(numbers) and not (numbers < 0).any() and bool((numbers > 1).any())


def _are_distinct(profile: Profile, names: list[str]) -> bool:
    profile.include(names)
    return len(set(zip(*(profile[name].cells for name in names), strict=True))) == len(profile)


def find_count(profile: Profile, cell: list[str], free: list[str], draft: Draft) -> str | None:
    """A table of counts has each `cell` once: each truth, prediction and named group. Beside it may be only figures."""
    table = profile.table
    names = [name for name in free if wording.squash(name) in COUNT_NAMES | VAGUE_COUNT_NAMES]
    profile.include([*names, *cell] if names else ())
    others = [name for name in free if name in table.named_columns and name not in names]
    names = [name for name in names if _holds_counts(profile[name])]
    if not names:
        return None
    are_labels = not any(has_fractions(profile[name].labels) for name in cell)
    are_figures = all(table.head_numbers(name) is not None and not hint_of(name) for name in others)
    if are_labels and are_figures and _are_distinct(profile, cell):
        return draft.only(names, str, "count", "the counts")
    sure = [name for name in names if wording.squash(name) in COUNT_NAMES]
    groups = [name for name in others if profile.may_hold_classes(name)]
    is_short = are_labels and len(profile) < thresholds.FEWEST_TO_JUDGE
    could_be = bool(sure) and groups == others and (is_short or _are_distinct(profile, [*cell, *groups]))
    # Scores that never come twice make any rows distinct.
    if could_be and (sure[0].lower().startswith("count") or not _are_distinct(profile, cell[1:])):
        text = f"Column {quote(sure[0])} could say how many cases each row stands for."
        draft.ask(text, {"count": sure[0]}, {"count": "none"})
    for name in names:
        draft.pass_over(name, "the rows are not the cells of a table of counts")
    return None
