"""Turn results into coded sentences. One that claims an effect needs it clear of chance and large enough to matter."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from clfreport.data import wording
from clfreport.data.predictions import GUESSED
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult, Source
from clfreport.stats.decisions import PRECISION, RECALL
from clfreport.stats.estimate import Undefined
from clfreport.text import numbers, phrases, structure, voice_of
from clfreport.text.voice import CRITICAL, NOTE, SEVERITIES, WARNING, Finding

MANY_MODELS = 10


def _no_better_than_baseline(model: ModelResult) -> str | None:
    _ = model["balanced_accuracy"].parts
    chance = model.baseline("balanced_accuracy") or 0
    if chance == 1 or model.beats_guessing:
        return None
    if model.threshold.source is Source.CHOSEN_HERE:
        auc = phrases.with_interval(model.judged(model.task.auc), False)
        return f"Its scores are not clearly better than guessing: AUC is {auc}, and guessing gets 0.5."
    text = (
        "Its decisions are not clearly better than guessing: balanced accuracy is "
        f"{phrases.metric_in_full(model, 'balanced_accuracy')}, and guessing gets {numbers.rate(chance)}."
    )
    return text + " Its scores do separate the classes, so another threshold would do better." * model.ranks_well


def _reversed_scores(model: ModelResult) -> str | None:
    name = model.task.auc
    value, _, high = model.judged(name).parts
    if high >= 0.5 or value > 0.45:
        return None
    return (
        f"The scores run backwards: AUC is {phrases.judged(model, name)}, under the 0.5 of chance. They may "
        "be the scores of another class. They are reported as they are, not flipped."
    )


def _suspiciously_perfect(model: ModelResult) -> str | None:
    if not voice_of(model.task).is_too_good(model):
        return None
    return (
        "The results are all but perfect, which is rare. Check that these rows were not used in training and "
        "that no input gives the answer away."
    )


def _threshold_chosen_here(model: ModelResult) -> str | None:
    if model.threshold.source is not Source.CHOSEN_HERE:
        return None
    text = "The scores came with no threshold, so the one that best splits these rows was used, which flatters it."
    if choice := model.choices.get("youden"):
        expected = f"recall near {numbers.rate(RECALL.value(choice.cross_fitted))}"
        if choice.cross_fitted.counts.flagged:
            expected += f" and precision near {numbers.rate(PRECISION.value(choice.cross_fitted))}"
        text += f" On new cases, expect {expected}."
    return text


def calibration_example(model: ModelResult) -> str:
    task = model.scored.evidence.two_class
    band = task.calibration.telling_band(task.is_miscalibrated)
    said, seen = numbers.rate(task.calibration.bands.said[band]), task.observed(band)
    return f"when it says about {said}, {voice_of(model.task).happens} {phrases.value(seen)} of the time"


def _miscalibrated(model: ModelResult) -> str | None:
    if not model.scored.evidence.two_class.is_miscalibrated:
        return None
    return f"Its probabilities cannot be taken at face value: {calibration_example(model)}."


def _certain_and_wrong(model: ModelResult) -> str | None:
    cases = model.scored.evidence.certain_and_wrong
    if not cases:
        return None
    return (
        f"In {wording.counted(cases, 'case')} it gave the true class a probability of 0. If the scores were "
        "rounded, save more digits; if not, its certainty cannot be trusted."
    )


def _unanswered(model: ModelResult) -> str | None:
    if not model.unanswered:
        return None
    text = f"{wording.counted(model.unanswered, 'case')} got no usable answer."
    if model.has("accuracy_when_answered"):
        when_answered, overall = phrases.metric(model, "accuracy_when_answered"), phrases.metric(model, "accuracy")
        text += f" It is right on {when_answered} of those that it answers, and so on {overall} of all."
    return text


def _folds_disagree(model: ModelResult) -> str | None:
    if not model.folds or not model.folds.disagree:
        return None
    auc = model.task.auc
    return (
        f"The folds’ scores are on different scales: AUC averages {phrases.judged(model, auc)} within a fold, but is "
        f"{phrases.metric(model, auc)} pooled. Go by the first, and trust no figure at one shared threshold."
    )


MODEL_CHECKS: dict[str, tuple[str, Callable[[ModelResult], str | None]]] = {
    "reversed_scores": (CRITICAL, _reversed_scores),
    "no_better_than_baseline": (CRITICAL, _no_better_than_baseline),
    "suspiciously_perfect": (WARNING, _suspiciously_perfect),
    "threshold_chosen_here": (WARNING, _threshold_chosen_here),
    "unanswered": (WARNING, _unanswered),
    "folds_disagree": (WARNING, _folds_disagree),
    "miscalibrated": (WARNING, _miscalibrated),
    "certain_and_wrong": (WARNING, _certain_and_wrong),
}


def about_model(analysis: Analysis, model: ModelResult) -> Iterator[Finding]:
    for code, (severity, check) in MODEL_CHECKS.items():
        with suppress(Undefined):
            if text := check(model):
                yield Finding(code, severity, phrases.whose(analysis, model) + text, model.name)


def _about_models(analysis: Analysis) -> Iterator[Finding]:
    for model in analysis.tested:
        yield from about_model(analysis, model)
    smallest = min(analysis.models, key=lambda result: result.confusion.size)
    if finding := voice_of(analysis.task).few_cases(smallest):
        yield finding


def _about_rows(analysis: Analysis) -> Iterator[Finding]:
    if finding := structure.few_clusters(analysis):
        yield finding
    if len(analysis.models) > MANY_MODELS and not analysis.options.focus:
        text = f"The best of {len(analysis.models):,} models is partly the luckiest, so its figures flatter it."
        yield Finding("winner_of_many", WARNING, f"{text} Try it on new cases before relying on them.")
    if left_out := analysis.rows_left_out:
        reasons = wording.joined([f"{count:,} with {why}" for why, count in analysis.remarks.left_out.items()])
        share = left_out / (left_out + analysis.predictions.n * analysis.focus.sample.structure.repeats)
        text = f"{wording.counted(left_out, 'row')} ({numbers.rate(share)}) left out of every figure: {reasons}."
        yield Finding("rows_left_out", WARNING if share >= 0.01 else NOTE, text)
    yield from voice_of(analysis.task).findings(analysis)
    for code, text in analysis.remarks.notices.items():
        yield Finding(code, NOTE if code == GUESSED else WARNING, text)


def _weak_segments(analysis: Analysis) -> Iterator[Finding]:
    seen = set()
    for column, group, model, metric, shortfall in analysis.weaknesses:
        if (column, group, model.name) not in seen:
            seen.add((column, group, model.name))
            elsewhere = (numbers.rate if model.metrics[metric].is_share else numbers.number)(shortfall.others)
            text = (
                f"It is weaker where {column} is {wording.named(group)}: {phrases.metric_name(model, metric)} is "
                f"{phrases.metric(model, metric)} there and {elsewhere} elsewhere."
            )
            yield Finding("weak_segment", WARNING, phrases.whose(analysis, model) + text, model.name)


def _weak_slices(analysis: Analysis) -> Iterator[Finding]:
    for found in analysis.slices:
        text = f"It is weaker where {phrases.about_slice(found)}."
        yield Finding("weak_segment", WARNING, phrases.whose(analysis) + text, analysis.focus.name)


def find(analysis: Analysis) -> list[Finding]:
    """The most serious first."""
    found = [f for source in (_about_models, _about_rows, _weak_segments, _weak_slices) for f in source(analysis)]
    return sorted(found, key=lambda finding: SEVERITIES.index(finding.severity))
