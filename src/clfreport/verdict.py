"""The answer to "is this model any good?", in counts of real things."""

import math

from clfreport import phrases, wording
from clfreport.results.analysis import Analysis
from clfreport.results.comparison import MATERIAL_GAP
from clfreport.results.model import BinaryResult, ModelResult, MulticlassResult
from clfreport.results.requirements import Outcome
from clfreport.stats import thresholds
from clfreport.wording import count, counted


def _binary(model: BinaryResult) -> list[str]:
    c, kind = model.counts, f"{phrases.positive(model)} case"
    caught = f"Of {counted(c.positives, kind)} it caught {count(c.tp)} and missed {count(c.fn)}."
    false = "none was" if not c.fp else f"{count(c.fp)} {'was' if c.fp == 1 else 'were'}"
    alerts = f"Of its {counted(c.flagged, 'alert')}, {false} false." if c.flagged else "It raised no alerts."
    accuracy, baseline = phrases.metric(model, "accuracy"), phrases.baseline(model, "accuracy")
    lazy = f"flagging {'nothing' if c.negatives >= c.positives else 'everything'}"
    contrast = f"It is {accuracy} accurate; {lazy} would be {baseline} accurate."
    if accuracy == baseline:
        contrast = f"{lazy.capitalize()} would also be {baseline} accurate."
    return [caught if c.positives else f"There is no {kind} to catch.", alerts, contrast]


def saving(model: BinaryResult) -> list[str]:
    """What the errors cost now, beside the best use of no model and the best threshold."""
    if not (costs := model.costs):
        return []
    c, per_thousand = model.counts, 1000 / model.counts.total
    now = costs.of(c) * per_thousand
    plain, lazy = min(
        (c.positives * costs.false_negative, "nothing"), (c.negatives * costs.false_positive, "everything")
    )
    sentences = [
        f"Its errors cost {count(now)} per 1,000 cases, against {count(plain * per_thousand)} for flagging {lazy}."
    ]
    if choice := model.choices.get("lowest_cost"):
        saved = now - costs.of(choice.cross_fitted) * per_thousand
        cut = thresholds.simplest(model.evidence.scores, choice.threshold)
        move = f"A threshold of {wording.exact(cut)}" if math.isfinite(cut) else "Flagging nothing"
        sentences.append(
            f"{move} would save about {count(saved)} of the {count(now)} ({wording.rate(saved / now)})."
            if saved > 0.01 * now
            else "No other threshold would clearly save anything."
        )
    return sentences


def _multiclass(model: MulticlassResult) -> list[str]:
    c = model.evidence.counts

    def name(code: int) -> str:
        return phrases.class_name(model.classes[code], 40)

    sentences = [
        f"It got {count(c.tp.sum())} of {counted(c.positives.sum(), 'case')} right"
        f" ({phrases.metric(model, 'accuracy')}). Always answering {name(c.positives.argmax())} would get"
        f" {phrases.baseline(model, 'accuracy')}."
    ]
    weakest = [f"{name(k)} ({count(c.tp[k])} of {count(c.positives[k])} found)" for k in model.weakest[:2] if c.fn[k]]
    if weakest:
        sentences.append(f"It is weakest on {wording.joined(weakest)}.")
        mixed = [f"{name(a)} for {name(p)} ({counted(n, 'time')})" for a, p, n in model.confusions[:2]]
        sentences.append(f"Most often it takes {wording.joined(mixed)}.")
    return sentences


def about_model(model: ModelResult) -> list[str]:
    if isinstance(model, BinaryResult):
        return _binary(model)
    assert isinstance(model, MulticlassResult)
    return _multiclass(model)


def about_comparison(analysis: Analysis) -> list[str]:
    best, *others = analysis.ranked
    metric = analysis.deciding_metric
    label, score = phrases.metric_name(best, metric), phrases.metric(best, metric)

    def names(models: list[ModelResult]) -> str:
        if len(models) > 3:
            return f"{len(models)} other models" if len(models) < len(others) else f"all {len(models)} others"
        return wording.joined([f"{wording.named(model.name)} ({phrases.metric(model, metric)})" for model in models])

    beaten = [other for other in others if analysis.comparison(best, other).is_clear(metric)]
    level = [other for other in others if other not in beaten]
    leader = f"{wording.named(best.name)} ({score})"
    if level:
        sentences = [f"On {label}, {leader} against {names(level)} is too close to call with this many cases."]
        sentences += [f"It clearly beats {names(beaten)}."] if beaten else []
    else:
        slight = abs(analysis.comparison(best, others[0]).metrics[metric].estimate.value or 0) < MATERIAL_GAP
        sentences = [f"On {label}, {leader} clearly beats {names(beaten)}."]
        sentences += ["The lead is real, but too small to matter for most uses."] * slight
    for other in others if metric == "roc_auc" else ():
        pair = analysis.comparison(best, other)
        if pair.is_clear("balanced_accuracy") and pair.leader("balanced_accuracy") is other:
            return [
                *sentences,
                f"At the thresholds in use, though, {wording.named(other.name)} makes better decisions.",
            ]
    return sentences


def paragraphs(analysis: Analysis) -> list[str]:
    model = analysis.leader
    own = [" ".join(about_model(model)) + " The counts are weighted." * bool(analysis.options.weight)]
    if isinstance(model, BinaryResult) and model.costs:
        own.append(" ".join(saving(model)))
    if not analysis.has_several:
        return own
    return [" ".join(about_comparison(analysis)), f"{model.name}: {' '.join(own)}"]


def about_outcome(outcome: Outcome, analysis: Analysis) -> str:
    """Shown in enough digits that a narrow miss does not look like a pass."""
    value, bound = outcome.value, outcome.requirement.bound
    found = f"{phrases.UNDEFINED}, as {outcome.estimate.reason or 'it has no interval'}"
    if value is not None:
        places = next((p for p in range(2, 12) if round(value, p) != round(bound, p) or value == bound), 12)
        found = wording.number(value, max(places, wording.decimals(outcome.estimate.low, outcome.estimate.high)))
    whose = f" for {wording.named(outcome.model)}" if analysis.has_several else ""
    return f"{outcome.requirement.text}{whose}: found {found}"
