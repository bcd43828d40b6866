"""The standard report's topics, in order."""

from typing import Any

from clfreport.page.parts import Content, Section
from clfreport.results.analysis import Analysis
from clfreport.sections import (
    comparison,
    confusion,
    f1,
    gains,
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
from clfreport.sections.common import Topic

_MODULES = (
    summary,
    comparison,
    confusion,
    metrics,
    per_class,
    roc,
    f1,
    probabilities,
    thresholds,
    gains,
    prevalence,
    segments,
)
_SUBJECTS: list[Topic] = [module.TOPIC for module in _MODULES]
_METHODS = Topic("methods", "Methods and provenance", lambda analysis: methods.build(analysis, _SUBJECTS))
TOPICS = {topic.key: topic for topic in (*_SUBJECTS, _METHODS)}


def make_section(key: str, analysis: Analysis, evaluation: Any) -> Section:
    topic = TOPICS[key]
    _ = analysis.hashes  # begun now, so that the last section need not wait
    if lacking := topic.lacks(analysis):
        content = Content(f"Skipped, because {lacking}.", [])
        return Section(key, topic.title, content, str(lacking), not topic.always_listed, evaluation)
    return Section(key, topic.title, topic.build(analysis), evaluation=evaluation)
