"""The answer to "is this model any good?", in counts of real things."""

import math

from clfreport.data import wording
from clfreport.data.predictions import RARER
from clfreport.data.wording import count
from clfreport.results.analysis import Analysis
from clfreport.results.model import Candidate, ModelResult
from clfreport.results.requirements import Outcome
from clfreport.stats.assurance import fewest_cases
from clfreport.text import change, numbers, phrases, structure, voice_of


def workload(model: ModelResult, choice: Candidate) -> str:
    """What a run at another threshold gives on these cases."""
    new, now = choice.counts, model.scored.evidence.two_class.counts
    return (
        f"Here it would catch {count(new.tp)} instead of {count(now.tp)}, and alerts would go from "
        f"{count(now.flagged)} to {count(new.flagged)}."
    )


def no_assurance(model: ModelResult, rule: str) -> str:
    aim, goal = next(pair for pair in model.aims.items() if pair[0].id == rule)
    text = f"No threshold is sure to give {phrases.aim(model, aim)} on new cases."
    if aim.metric in ("recall", "specificity"):
        has = model.cases_behind(aim.metric) * model.sample.structure.repeats / model.design_effect(aim.metric)
        more = fewest_cases(goal, 1 - model.confidence.level) - math.floor(has + 1e-9)
        if 0 < more < math.inf:
            kind = "positive" if aim.metric == "recall" else "negative"
            return f"{text} That takes {wording.counted(more, f'more {kind} case')}."
    return f"{text} That takes more cases, a better model or a lower target."


def about_costs(model: ModelResult) -> list[str]:
    """What the errors cost now, beside the best use of no model."""
    costs = model.costs
    if not costs:
        return []
    c, cases = model.evidence.two_class.priced.counts, model.evidence.two_class.counts.total
    plain, lazy = min((cost, what) for what, cost in costs.without_a_model(c).items())
    now, without = (count(1000 * cost / cases) for cost in (costs.of(c), plain))
    return [f"Its errors cost {now} per 1,000 cases, against {without} for flagging {lazy}."]


def about_comparison(analysis: Analysis) -> list[str]:
    best, *others = analysis.tested
    metric = analysis.deciding_metric
    label, score = phrases.plainly(best, metric), phrases.judged(best, metric)

    def names(models: list[ModelResult]) -> str:
        if len(models) > 3:
            return (
                f"{len(models)} other models" if len(models) < len(analysis.models) - 1 else f"all {len(models)} others"
            )
        return wording.joined([f"{wording.named(model.name)} ({phrases.judged(model, metric)})" for model in models])

    level = analysis.level_with_leader
    beaten = [other for other in others if other not in level]
    leader = f"{wording.named(best.name)} ({score})"
    if level:
        sentences = [f"On {label}, {leader} and {names(level)} are too close to call with this many cases."]
        if all(analysis.comparison(best, other).are_alike(metric) for other in level):
            sentences = [f"On {label}, {leader} and {names(level)} are alike: any gap is too small to matter."]
        sentences += [f"{wording.named(best.name)} clearly beats {names(beaten)}."] if beaten else []
    else:
        sentences = [f"On {label}, {leader} clearly beats {names(beaten)}."]
        if analysis.comparison(best, others[0]).are_alike(metric):
            sentences.append("The lead is real, but too small to matter for most uses.")
    for other in others if metric == "roc_auc" else ():
        pair = analysis.comparison(best, other)
        if pair.is_clear("balanced_accuracy") and pair.leader("balanced_accuracy") is other:
            sentences.append(f"At the thresholds in use, though, {wording.named(other.name)} makes better decisions.")
            break
    return sentences


def _worth(model: ModelResult) -> str:
    if model.is_useless:
        return "is useless here, no better than guessing"
    is_open = model.has("balanced_accuracy") and model.baseline("balanced_accuracy") != 1
    return "is not yet shown to beat guessing" if is_open and not model.beats_guessing and not model.ranks_well else ""


def paragraphs(analysis: Analysis) -> list[str]:
    """The answer in one sentence, and then the rest."""
    model, target = analysis.focus, analysis.predictions.target
    answer, *more = voice_of(analysis.task).verdict(model)
    more += structure.about_folds(model) + structure.about_answers(model) + structure.about_blanks(analysis)
    more += about_costs(model) + ["The counts are weighted."] * bool(analysis.options.weight)
    if target.reason == RARER:
        more.append(f"{wording.named(str(target.positive))} was taken as the class to detect only because it is rarer.")
    worth = _worth(model)
    if analysis.change:
        first, *rest = change.about(analysis.change)
        lowered = f"It {worth}: {answer[0].lower()}{answer[1:]}" if worth else answer
        return [first, " ".join([*rest, lowered, *more])]
    if analysis.has_focus and analysis.has_several:
        own = f"{wording.named(model.name)}{f' {worth}' if worth else ''}: {answer[0].lower()}{answer[1:]}"
        return [own, " ".join([*more, *about_comparison(analysis)])]
    if not analysis.has_several:
        return [f"This model {worth}: {answer[0].lower()}{answer[1:]}" if worth else answer, " ".join(more)]
    first, *rest = about_comparison(analysis)
    own = " ".join([f"The figures here are for {wording.named(model.name)}.", answer, *more])
    if worth:
        return [f"Even the best, {wording.named(model.name)}, {worth}.", " ".join([first, *rest]), own]
    return [first, " ".join([*rest, own])]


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
    found += f" where {outcome.where}" if outcome.where else ""
    whose = f" for {wording.named(outcome.model)}" if analysis.has_several else ""
    return f"{outcome.requirement.text}{whose}: found {found}"
