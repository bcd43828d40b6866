"""What changed from the baseline, in words."""

from clfreport.data import wording
from clfreport.results.change import Change, EarlierModel
from clfreport.results.comparison import margin
from clfreport.text import phrases
from clfreport.text.voice import Advice


def _both(change: Change, metric: str) -> tuple[str, str]:
    model = change.model
    return phrases.judged(model, metric), phrases.value(change.earlier.estimate(metric), model.metrics[metric].is_share)


def gap(change: Change, metric: str) -> str:
    is_share = change.model.metrics[metric].is_share
    return phrases.with_interval(change.metrics[metric].estimate, is_share, signed=True) + (
        " points" if is_share else ""
    )


def about(change: Change) -> list[str]:
    """The first sentence is the answer."""
    model, metric, baseline = change.model, change.deciding, f"the baseline, {wording.named(change.earlier.name)}"
    if metric is None:
        return [f"It cannot be held against {baseline}: no measure is defined for both."]
    subject = wording.named(model.name) if isinstance(change.earlier, EarlierModel) else "This model"
    (now, before), direction = _both(change, metric), change.direction(metric)
    how = {1: "is clearly better than", -1: "is clearly worse than"}.get(direction, "is not clearly different from")
    sentences = [f"{subject} {how} {baseline}, on {phrases.plainly(model, metric)}: {now} against {before}."]
    if change.is_negligible(metric):
        sentences.append("Any change there is too small to matter for most uses.")
    for side, word in ((-1, "worse"), (1, "better")):
        moved = [name for name in change.metrics if name != metric and change.direction(name) == side != direction]
        said = [f"{phrases.metric_name(model, name)} ({' against '.join(_both(change, name))})" for name in moved[:3]]
        sentences += [f"It is clearly {word} on {wording.joined(said)}."] if said else []
    return sentences + (
        [] if change.paired else ["The two are not matched case by case, so other cases may explain a change."]
    )


def advise(change: Change) -> Advice | None:
    model, metric = change.model, change.deciding
    if metric is None:
        return None
    direction, matters = change.direction(metric), not change.is_negligible(metric)
    worse = [name for name in change.metrics if change.direction(name) < 0 and not change.is_negligible(name)]
    if direction < 0 and matters:
        text = (
            "Keep the baseline."
            if change.paired
            else "Do not ship it until you know why it fell: try both on the same cases."
        )
        return Advice("choose_model", text, model=change.earlier.name)
    if worse:
        names = wording.joined([phrases.metric_name(model, name) for name in worse[:3]])
        return Advice("choose_model", f"Before it replaces the baseline, decide whether the loss in {names} matters.")
    if direction > 0 and change.paired:
        return Advice("choose_model", f"Use {wording.named(model.name)}.", model=model.name)
    _, low, high = change.metrics[metric].estimate.parts
    at_worst = min(low * model.metrics[metric].better, high * model.metrics[metric].better)
    if at_worst > -margin(model, metric):
        return Advice("keep", "It has lost nothing that matters against the baseline.")
    label = phrases.metric_name(model, metric)
    return Advice(
        "collect_more", f"To rule out a loss, test it on more cases: the change in {label} is {gap(change, metric)}."
    )
