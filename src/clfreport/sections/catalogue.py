"""Every topic, by the name that a task uses for it."""

from dataclasses import replace
from functools import partial

from clfreport.results.analysis import Analysis
from clfreport.results.task import Task
from clfreport.sections import (
    comparison,
    confusion,
    f1,
    folds,
    gains,
    labels,
    methods,
    metrics,
    per_class,
    prevalence,
    probabilities,
    roc,
    segments,
    summary,
    thresholds,
)
from clfreport.sections.common import NotAsked, Topic

TOPICS = {
    "summary": summary.TOPIC,
    "comparison": comparison.TOPIC,
    "four_cells": confusion.FOUR_CELLS,
    "class_grid": confusion.CLASS_GRID,
    "grade_grid": confusion.GRADE_GRID,
    "metrics": metrics.TOPIC,
    "class_metrics": metrics.WITH_AVERAGES,
    "classes": per_class.TOPIC,
    "label_grid": labels.HEATMAP,
    "label_metrics": metrics.OF_LABELS,
    "labels": labels.TABLE,
    "label_thresholds": labels.THRESHOLDS,
    "roc": roc.TOPIC,
    "class_roc": roc.BY_CLASS,
    "f1": f1.TOPIC,
    "class_f1": f1.BY_CLASS,
    "probabilities": probabilities.TOPIC,
    "thresholds": thresholds.TOPIC,
    "gains": gains.TOPIC,
    "prevalence": prevalence.TOPIC,
    "folds": folds.TOPIC,
    "segments": segments.TOPIC,
}


def topics_of(task: Task) -> dict[str, Topic]:
    """The standard report's topics by key, in order."""
    subjects = [TOPICS[name] for name in task.sections.split()]
    last = Topic(
        "methods",
        "Methods and provenance",
        partial(methods.build, topics=subjects),
        folded=lambda _: "Data, options and formulas",
    )
    return {topic.key: topic for topic in (*subjects, last)}


def find_topic(key: str, task: Task) -> Topic:
    """A topic of another task says that it does not apply."""

    def refuse(_: Analysis) -> None:
        raise NotAsked(task.other_sections)

    return topics_of(task).get(key) or next(replace(t, needs=refuse) for t in TOPICS.values() if t.key == key)
