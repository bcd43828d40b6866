"""Words for a model that gives each case a grade."""

from dataclasses import replace

from clfreport.data import wording
from clfreport.results.analysis import Analysis
from clfreport.results.multiclass import MulticlassResult
from clfreport.stats import grades
from clfreport.text import numbers, phrases, sorting

MATERIAL_LEAN = 0.05  # from an even split of the errors


def _lean(model: MulticlassResult) -> list[str]:
    share = grades.TOO_HIGH(model.evidence)
    if share.value is None:
        return []
    value, low, high = share.parts
    if low <= 0.5 <= high or abs(value - 0.5) < MATERIAL_LEAN:
        return []
    side = "high" if value > 0.5 else "low"
    return [f"It grades too {side}: {numbers.rate(max(value, 1 - value))} of its wrong grades are on that side."]


def _verdict(model: MulticlassResult) -> list[str]:
    answer, *more = sorting.VOICE.verdict(model)
    near = (
        f"It is within one grade on {phrases.metric(model, 'within_one')} of cases, against "
        f"{phrases.baseline(model, 'within_one')} for giving all the same one."
    )
    return [answer, near, *_lean(model), *more[:1]]


def _facts(analysis: Analysis) -> dict[str, str]:
    names = wording.short_names(analysis.classes, 20)
    return {"Grades": " < ".join(names if len(names) <= 8 else [*names[:3], "…", names[-1]])}


VOICE = replace(sorting.VOICE, verdict=_verdict, facts=_facts)
