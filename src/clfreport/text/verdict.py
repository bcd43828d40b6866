"""The answer to "is this model any good?", in counts of real things."""

import math

from clfreport.data import wording
from clfreport.data.wording import count
from clfreport.results.analysis import Analysis
from clfreport.results.comparison import MATERIAL_GAP
from clfreport.results.model import ModelResult
from clfreport.results.requirements import Outcome
from clfreport.text import numbers, phrases, structure, voice_of


def saving(model: ModelResult) -> list[str]:
    """What the errors cost now, beside the best use of no model and the best threshold."""
    costs, c = model.costs, model.evidence.two_class.counts
    if not costs:
        return []
    per_thousand = 1000 / c.total
    now = costs.of(c) * per_thousand
    plain, lazy = min((cost, what) for what, cost in costs.without_a_model(c).items())
    sentences = [
        f"Its errors cost {count(now)} per 1,000 cases, against {count(plain * per_thousand)} for flagging {lazy}."
    ]
    if choice := model.choices.get("lowest_cost"):
        saved = (costs.of(model.scored.evidence.two_class.counts) - costs.of(choice.cross_fitted.counts)) * per_thousand
        move = (
            f"A threshold of {numbers.exact(choice.rounded)}" if math.isfinite(choice.rounded) else "Flagging nothing"
        )
        sentences.append(
            f"{move} would save about {count(saved)} of the {count(now)} ({numbers.rate(saved / now)})."
            if saved > 0.01 * now
            else "No other threshold would clearly save anything."
        )
    return sentences


def about_comparison(analysis: Analysis) -> list[str]:
    best, *others = analysis.tested
    metric = analysis.deciding_metric
    label, score = phrases.metric_name(best, metric), phrases.judged(best, metric)

    def names(models: list[ModelResult]) -> str:
        if len(models) > 3:
            return (
                f"{len(models)} other models" if len(models) < len(analysis.models) - 1 else f"all {len(models)} others"
            )
        return wording.joined([f"{wording.named(model.name)} ({phrases.judged(model, metric)})" for model in models])

    beaten = [other for other in others if analysis.comparison(best, other).is_clear(metric)]
    level = [other for other in others if other not in beaten]
    leader = f"{wording.named(best.name)} ({score})"
    if level:
        sentences = [f"On {label}, {leader} against {names(level)} is too close to call with this many cases."]
        sentences += [f"It clearly beats {names(beaten)}."] if beaten else []
    else:
        sentences = [f"On {label}, {leader} clearly beats {names(beaten)}."]
        if abs(analysis.comparison(best, others[0]).metrics[metric].estimate.value or 0) < MATERIAL_GAP:
            sentences.append("The lead is real, but too small to matter for most uses.")
    for other in others if metric == "roc_auc" else ():
        pair = analysis.comparison(best, other)
        if pair.is_clear("balanced_accuracy") and pair.leader("balanced_accuracy") is other:
            sentences.append(f"At the thresholds in use, though, {wording.named(other.name)} makes better decisions.")
            break
    return sentences


def paragraphs(analysis: Analysis) -> list[str]:
    model = analysis.leader
    counts = voice_of(analysis.task).verdict(model)
    counts = structure.about_folds(model) + counts + structure.about_answers(model) + structure.about_blanks(analysis)
    if analysis.options.weight:
        counts.append("The counts are weighted.")
    own = [" ".join(sentences) for sentences in (counts, saving(model)) if sentences]
    if not analysis.has_several:
        return own
    return [" ".join(about_comparison(analysis)), f"{model.name}: {' '.join(own)}"]


def about_outcome(outcome: Outcome, analysis: Analysis) -> str:
    """Shown in enough digits that a narrow miss does not look like a pass."""
    value, bound = outcome.value, outcome.requirement.bound
    found = f"{phrases.UNDEFINED}, as {outcome.estimate.reason or 'it has no interval'}"
    if value is not None:
        places = next((p for p in range(2, 12) if round(value, p) != round(bound, p) or value == bound), 12)
        found = numbers.number(value, max(places, numbers.decimals(outcome.estimate.low, outcome.estimate.high)))
    if outcome.without_blanks:
        without = numbers.number(getattr(outcome.without_blanks, outcome.requirement.part))
        found += f" if empty predictions count as wrong, and {without} if the unanswered option drops them"
    whose = f" for {wording.named(outcome.model)}" if analysis.has_several else ""
    return f"{outcome.requirement.text}{whose}: found {found}"
