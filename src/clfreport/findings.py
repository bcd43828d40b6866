"""Turn results into coded sentences. One that claims an effect needs it clear of chance and large enough to matter."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from clfreport import phrases, wording
from clfreport.results.analysis import Analysis
from clfreport.results.model import BinaryResult, ModelResult
from clfreport.stats import decisions, losses
from clfreport.stats.estimate import Undefined

SEVERITIES = CRITICAL, WARNING, NOTE = "critical", "warning", "note"
FEW_CASES = 30
MATERIAL_SKILL = 0.02
NEAR_PERFECT = 0.999


@dataclass(frozen=True)
class Finding:
    code: str
    severity: str
    text: str


def _no_better_than_baseline(model: ModelResult) -> str | None:
    value, low, _ = model["balanced_accuracy"].parts
    chance = model.baseline("balanced_accuracy") or 0
    if chance == 1 or (low > chance and value >= chance + MATERIAL_SKILL):
        return None
    text = (
        "Its decisions are not clearly better than guessing: balanced accuracy is "
        f"{phrases.metric_in_full(model, 'balanced_accuracy')}, and guessing gets {wording.rate(chance)}."
    )
    ranks_well = isinstance(model, BinaryResult) and (model["roc_auc"].low or 0) > 0.6
    return text + " Its scores do separate the classes, so another threshold would do better." * ranks_well


def _reversed_scores(model: ModelResult) -> str | None:
    name = "roc_auc" if isinstance(model, BinaryResult) else "roc_auc_macro"
    value, _, high = model[name].parts
    if high >= 0.5 or value > 0.45:
        return None
    return (
        f"The scores run backwards: AUC is {phrases.metric(model, name)}, under the 0.5 of chance. They may "
        "be the scores of another class. They are reported as they are, not flipped."
    )


def _suspiciously_perfect(model: ModelResult) -> str | None:
    if isinstance(model, BinaryResult):
        enough = min(map(model.cases, ("positives", "negatives"))) >= FEW_CASES / 2
        best = max(model[name].value or 0 for name in ("roc_auc", "balanced_accuracy"))
    else:
        enough, best = model.confusion.size >= 100, model["balanced_accuracy"].value or 0
    if not enough or best < NEAR_PERFECT:
        return None
    return (
        "The results are all but perfect, which is rare. Check that these rows were not used in training and "
        "that no input gives the answer away."
    )


def _threshold_chosen_here(model: ModelResult) -> str | None:
    if not isinstance(model, BinaryResult) or model.decision[1] != "youden":
        return None
    text = "The scores came with no threshold, so the one that best splits these rows was used, which flatters it."
    if choice := model.choices.get("youden"):
        recall, precision = (share.of(choice.cross_fitted) for share in (decisions.RECALL, decisions.PRECISION))
        expected = f"recall near {wording.rate(recall)}" + (
            f" and precision near {wording.rate(precision)}" if precision >= 0 else ""
        )
        text += f" On new cases, expect {expected}."
    return text


def calibration_example(model: ModelResult) -> str:
    task = model.probability_task
    band = task.calibration.telling_band(task.is_miscalibrated)
    said, seen = wording.rate(task.calibration.bands.said[band]), task.calibration.observed(band)
    happens = "it happens" if isinstance(model, BinaryResult) else "it is right"
    return f"when it says about {said}, {happens} {phrases.value(seen)} of the time"


def _miscalibrated(model: ModelResult) -> str | None:
    if not model.probability_task.is_miscalibrated:
        return None
    return f"Its probabilities cannot be taken at face value: {calibration_example(model)}."


def _certain_and_wrong(model: ModelResult) -> str | None:
    binary = isinstance(model, BinaryResult)
    if not (cases := losses.certain_and_wrong(model.evidence.scores) if binary else model.evidence.certain_and_wrong):
        return None
    return (
        f"In {wording.counted(cases, 'case')} it gave the true class a probability of 0. If the scores were "
        "rounded, save more digits; if not, its certainty cannot be trusted."
    )


MODEL_CHECKS: dict[str, tuple[str, Callable[[ModelResult], str | None]]] = {
    "reversed_scores": (CRITICAL, _reversed_scores),
    "no_better_than_baseline": (CRITICAL, _no_better_than_baseline),
    "suspiciously_perfect": (WARNING, _suspiciously_perfect),
    "threshold_chosen_here": (WARNING, _threshold_chosen_here),
    "miscalibrated": (WARNING, _miscalibrated),
    "certain_and_wrong": (WARNING, _certain_and_wrong),
}


def _about_models(analysis: Analysis) -> Iterator[Finding]:
    for model in analysis.ranked:
        for code, (severity, check) in MODEL_CHECKS.items():
            try:
                text = check(model)
            except Undefined:
                continue
            if text:
                yield Finding(code, severity, f"{model.name}: {text}" if analysis.has_several else text)


def _few_positives(analysis: Analysis) -> Iterator[Finding]:
    model = min(analysis.models, key=lambda result: result.confusion.size)
    if isinstance(model, BinaryResult):
        cases, side = min((model.cases(side), side) for side in ("positives", "negatives"))
        kind = f"{phrases.positive(model) if side == 'positives' else 'negative'} case"
        effective = ", in effect," if analysis.options.weight else ""
        if not cases:
            yield Finding("few_positives", CRITICAL, f"There is no {kind}, so much cannot be measured.")
        elif round(cases) < FEW_CASES:
            text = (
                f"The results rest{effective} on only {wording.counted(round(cases), kind)}. Read the intervals, not"
                " the values."
            )
            yield Finding("few_positives", WARNING, text)
    else:
        sizes = model.model.sample.cases_by_class(len(model.classes))
        if small := int(((sizes > 0) & (sizes < 10)).sum()):
            text = (
                f"{wording.counted(small, 'class has', 'classes have')} fewer than 10 cases, too few to judge one by"
                " one."
            )
            yield Finding("few_positives", WARNING, text)


def _about_rows(analysis: Analysis) -> Iterator[Finding]:
    if left_out := analysis.rows_left_out:
        reasons = wording.joined([f"{count:,} with {why}" for why, count in analysis.log.left_out.items()])
        share = left_out / (left_out + analysis.n)
        text = f"{wording.counted(left_out, 'row')} ({wording.rate(share)}) left out of every figure: {reasons}."
        yield Finding("rows_left_out", WARNING if share >= 0.01 else NOTE, text)
    for code, text in analysis.log.notices.items():
        yield Finding(code, WARNING, text)


def _weak_segments(analysis: Analysis) -> Iterator[Finding]:
    seen = set()
    for column, group, model, metric, others in analysis.weaknesses:
        if (column, group, model.name) not in seen:
            seen.add((column, group, model.name))
            elsewhere = wording.rate(others) if model.metrics[metric].is_share else wording.number(others)
            text = (
                f"It is weaker where {column} is {wording.named(group)}: {phrases.metric_name(model, metric)} is "
                f"{phrases.metric(model, metric)} there and {elsewhere} elsewhere."
            )
            yield Finding("weak_segment", WARNING, f"{model.name}: {text}" if analysis.has_several else text)


def find(analysis: Analysis) -> list[Finding]:
    """The most serious first."""
    found = [f for source in (_about_models, _few_positives, _about_rows, _weak_segments) for f in source(analysis)]
    return sorted(found, key=lambda finding: SEVERITIES.index(finding.severity))
