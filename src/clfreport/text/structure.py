"""What a row was taken to be, in words."""

from collections.abc import Iterable

from clfreport.data import wording
from clfreport.data.predictions import Pairing, Sample
from clfreport.data.wording import counted
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult
from clfreport.text import numbers, phrases
from clfreport.text.voice import NOTE, WARNING, Finding

FEW_CLUSTERS, VERY_FEW_CLUSTERS = 40, 10


def _columns(names: Iterable[str]) -> str:
    return wording.joined([wording.named(name) for name in names])


def repeats(sample: Sample) -> str:
    times = sample.structure.repeats
    return f"{times:,.0f}" if times == round(times) else f"about {times:,.1f}"


def about_rows(analysis: Analysis) -> str:
    """One line for the first screen."""
    sample, structure = analysis.focus.sample, analysis.focus.sample.structure
    is_repeated = structure.repeats > 1
    source = f" from {sample.clusters.count:,} {structure.unit}" if sample.clusters and structure.unit else ""
    said = counted(sample.n, "row" if source and not is_repeated else "case") + source
    if is_repeated:
        said += f", each predicted {repeats(sample)} times"
    elif not source:
        said += ", taken as independent"
    if structure.model_columns:
        said = f"{len(analysis.models):,} models, by {_columns(structure.model_columns)}, on {said}"
    if analysis.focus.folds:
        said += f", in {len(analysis.focus.folds.each):,} folds"
    if is_repeated or source:
        said += "; the ranges allow for that" + (", and counts are for one repeat" if is_repeated else "")
    is_new = analysis.predictions.pairing is Pairing.NEW_OUTCOMES
    return f"{said}. {Pairing.NEW_OUTCOMES}" if is_new else f"{said}."


def are_independent(sample: Sample) -> bool:
    return not sample.clusters and sample.structure.repeats == 1


def is_plain(analysis: Analysis) -> bool:
    return analysis.focus.sample.structure.is_plain and analysis.predictions.pairing is not Pairing.NEW_OUTCOMES


def about_columns(analysis: Analysis) -> str:
    return (
        f"The truth is in {phrases.truth_columns(analysis)}, and the predictions in {phrases.model_columns(analysis)}."
    )


def few_clusters(analysis: Analysis) -> Finding | None:
    sample = analysis.focus.sample
    if not sample.clusters or not sample.structure.unit or sample.clusters.count > FEW_CLUSTERS:
        return None
    only = f"The rows come from only {sample.clusters.count} {sample.structure.unit}"
    if sample.clusters.count < VERY_FEW_CLUSTERS:
        return Finding("few_clusters", WARNING, f"{only}, so this report cannot tell much about any others.")
    return Finding("few_clusters", NOTE, f"{only}. With so few, the ranges are rough, and may be a little narrow.")


def about_blanks(analysis: Analysis) -> list[str]:
    """The figures that the verdict would have if empty predictions counted as wrong."""
    model = analysis.focus
    everyone = analysis.with_blanks[analysis.models.index(model)]
    if everyone is model:
        return []
    blanks = everyone.sample.n - model.sample.n
    return [
        f"That leaves out {counted(blanks, 'case')} with an empty prediction: counted as wrong, accuracy is "
        f"{phrases.metric(everyone, 'accuracy')}, not {phrases.metric(model, 'accuracy')}."
    ]


def about_answers(model: ModelResult) -> list[str]:
    if not model.unanswered:
        return []
    share = numbers.rate(1 - (model["answered"].value or 0))
    return [f"The {share} of cases with no usable answer count as wrong."]


def about_folds(model: ModelResult) -> list[str]:
    if not model.folds or not model.folds.disagree:
        return []
    mean = phrases.with_interval(model.judged(model.task.auc), is_share=False)
    return [f"Within a fold, its {phrases.metric_name(model, model.task.auc)} averages {mean}."]
