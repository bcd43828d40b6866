"""Each class against the rest."""

from functools import partial

from clfreport.data import wording
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult
from clfreport.results.multiclass import ByClassResult, MulticlassResult
from clfreport.sections.common import Topic, estimate_cell, record
from clfreport.sections.parts import Content, Fold, Part, Row, Table
from clfreport.stats.metrics import PER_CLASS
from clfreport.text import phrases
from clfreport.text.phrases import whose

SHOWN, LISTED = 12, 1_000


def class_table(caption: str, model: ByClassResult, codes: list[int]) -> Table:
    names = [name for name in PER_CLASS if any(one[name].value is not None for one in model.per_class)]
    rows: list[Row] = [
        [
            model.classes[code],
            wording.count(model.evidence.counts.positives[code]),
            *(estimate_cell(model.per_class[code][name], PER_CLASS[name].is_share) for name in names),
        ]
        for code in codes
    ]
    return Table(caption, [model.task.noun.title(), "Cases", *(PER_CLASS[name].label for name in names)], rows)


def class_records(model: ModelResult) -> list[dict[str, object]]:
    pairs = zip(model.classes, model.per_class, strict=True)
    return [record(one[metric], **{"class": name, "metric": metric}) for name, one in pairs for metric in one]


def build(analysis: Analysis[MulticlassResult]) -> Content:
    model = analysis.focus
    every = list(range(len(model.classes)))
    least, most = (phrases.value(model.per_class[model.weakest[end]]["recall"]) for end in (0, -1))
    lead = f"It finds {least} of the cases of every class."
    if least != most:
        weakest = phrases.class_label(model, model.weakest[0], 40)
        lead = f"It finds {least} of the cases of {weakest}, its weakest class, and up to {most} of the others."
    interval = f"with {phrases.level(model)} intervals"
    parts: list[Part] = [class_table(f"Each class against the rest, {interval}", model, every)]
    if len(every) > 2 * SHOWN:
        listed = every if len(every) <= LISTED else sorted(model.weakest[:LISTED])
        which = "All" if listed is every else f"The weakest {len(listed):,} of"
        parts = [
            class_table(f"The {SHOWN} classes with the lowest recall, {interval}", model, model.weakest[:SHOWN]),
            Fold(f"{which} {len(every):,} classes", [class_table("", model, listed)]),
        ]

    return Content(whose(analysis) + lead, parts, partial(class_records, model))


TOPIC = Topic("classes", "Class by class", build)
