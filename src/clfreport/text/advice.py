"""What to do. Each piece of advice rests on a test, or on a finding that does."""

from collections.abc import Iterator

from clfreport.data import wording
from clfreport.data.wording import count
from clfreport.results.analysis import Analysis
from clfreport.results.comparison import margin
from clfreport.results.model import Candidate, ModelResult
from clfreport.text import change, findings, numbers, phrases, verdict, voice_of
from clfreport.text.voice import Advice

MOST = 3
TOO_WIDE, NARROW_ENOUGH = 0.1, 0.05  # half the range of balanced accuracy


def _more_cases(model: ModelResult, times: float) -> float:
    """To have so many times the cases, to two digits."""
    return float(f"{model.sample.n * (times - 1):.2g}")


def _collect_more(model: ModelResult) -> Advice:
    _, low, high = model["balanced_accuracy"].parts if model.has("balanced_accuracy") else (0, 0, 0)
    if high - low <= 2 * NARROW_ENOUGH:
        return Advice("collect_more", "Test it on more cases, of every class, before deciding.")
    more = _more_cases(model, ((high - low) / 2 / NARROW_ENOUGH) ** 2)
    kind = "" if model.sample.clusters is None else ", from new sources,"
    return Advice("collect_more", f"Test it on about {count(max(more, 10))} more cases{kind} before deciding.")


def _move(model: ModelResult, choice: Candidate, why: str) -> Advice:
    text = f"Change the threshold to {numbers.exact(choice.rounded)} {why}. {verdict.workload(model, choice)}"
    return Advice("change_threshold", text, choice.rounded)


def _for_targets(model: ModelResult) -> Iterator[Advice]:
    for aim, goal in model.scored.aims.items():
        assured, now = model.assured[aim.id], model[aim.metric]
        if (now.high or 1) <= goal if aim.metric == "share_flagged" else (now.low or 0) >= goal:
            continue
        if assured and assured.counts.flagged != model.scored.evidence.two_class.counts.flagged:
            yield _move(model, assured, f"to be {phrases.level(model)} sure of {phrases.aim(model, aim)} on new cases")
        elif not assured:
            yield Advice("collect_more", verdict.no_assurance(model, aim.id))


def _about_threshold(model: ModelResult) -> list[Advice]:
    """A target comes before the costs, since it is a condition."""
    if model.assured:
        recall, cuts = model.assured.get("min_recall"), [one.threshold for one in model.assured.values() if one]
        if recall and recall.threshold < max(cuts):
            return [
                Advice("do_not_rely", "Relax a target or improve the model: no one threshold is sure to meet both.")
            ]
        return sorted(_for_targets(model), key=lambda one: -(one.threshold or 0))[:1]
    if model.saving:
        saved = count(1000 * model.saving / model.scored.evidence.two_class.counts.total)
        choice = model.choices["lowest_cost"]
        return [_move(model, choice, f"to save about {saved} per 1,000 cases")] if choice else []
    return voice_of(model.task).moves(model)


def _about_worth(model: ModelResult, codes: set[str]) -> Iterator[Advice]:
    moves = _about_threshold(model)
    if "reversed_scores" in codes:
        yield Advice("do_not_rely", "Do not rely on it until you know which class its scores are for.")
    elif model.is_useless:
        yield Advice("do_not_rely", "Do not rely on it. Improve the model, and test it again.")
    elif not model.beats_guessing and not model.ranks_well:
        yield _collect_more(model)
    elif model.costs_more_than_none and not model.saving:
        yield Advice("do_not_rely", "Do not rely on it at these costs: it costs more than having no model.")
    else:
        if "suspiciously_perfect" in codes:
            yield Advice("check_for_leak", "Check that it could not see the answers, and try it on fresh cases.")
        choice = model.choices.get("best_f1")
        if not moves and not model.beats_guessing and choice and not model.costs and not model.assured:
            moves = [_move(model, choice, "so that its decisions beat guessing")]
        yield from moves
        _, low, high = model["balanced_accuracy"].parts
        if high - low > 2 * TOO_WIDE and all(move.code != "collect_more" for move in moves):
            yield _collect_more(model)


def _about_models(analysis: Analysis) -> Advice | None:
    best, metric = analysis.leader, analysis.deciding_metric
    pairs = [analysis.comparison(best, other) for other in analysis.tested[1:]]
    if not pairs or not all(pair.has(metric) for pair in pairs):
        return None
    close = [analysis.comparison(best, other) for other in analysis.level_with_leader]
    if not close:
        return Advice("choose_model", f"Use {wording.named(best.name)}.", model=best.name)
    if all(pair.are_alike(metric) for pair in close):
        return Advice("choose_model", "Choose among the leaders on other grounds, such as cost or speed.")
    _, low, high = close[0].metrics[metric].estimate.parts
    more = _more_cases(best, max(2, ((high - low) / 2 / margin(best, metric)) ** 2))
    return Advice("collect_more", f"To choose between the leaders, test them on about {count(more)} more cases.")


def _keep(model: ModelResult) -> Advice:
    text = "Nothing here calls for a change."
    if model.costs or model.options.require:
        return Advice("keep", text)
    if model.choices and model.ranks_well and (model["recall"].high or 1) < 0.5:
        text = (
            "Decide what a miss and a false alarm cost. It misses most cases, and a lower threshold would catch more,"
        )
        return Advice("keep", f"{text} with more false alarms.")
    return Advice("keep", f"{text} That is no approval: only costs or requirements can say what is good enough.")


def advise(analysis: Analysis) -> list[Advice]:
    model = analysis.focus
    codes = {finding.code for finding in findings.about_model(analysis, model)}
    found = list(_about_worth(model, codes))
    if found and found[0].code == "do_not_rely":
        return found[:1]
    choice = change.advise(analysis.change) if analysis.change else _about_models(analysis)
    if choice and choice.code != "keep" and all(one.code != choice.code for one in found):
        found.insert(0, choice)
    if "miscalibrated" in codes:
        found.append(Advice("recalibrate", "Recalibrate its probabilities before anyone uses them as risks."))
    if weak := next((one for one in analysis.weaknesses if one.model.name == model.name), None):
        where = f"{weak.column} is {wording.named(weak.group)}"
        found.append(Advice("watch_group", f"Check its answers by hand where {where}."))
    elif analysis.slices:
        found.append(Advice("watch_group", f"Check its answers by hand where {analysis.slices[0].condition}."))
    if any(not outcome.passed and outcome.model == model.name for outcome in analysis.outcomes):
        found = [one for one in found if one.model != model.name]  # never "use it"
        found = found or [Advice("do_not_rely", "Do not rely on it yet: it misses a requirement.")]
    return found[:MOST] or [choice or _keep(model)]
